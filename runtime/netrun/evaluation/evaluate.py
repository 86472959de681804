"""`netrun.evaluate`: accuracy, latencies and effects of one reading model, or of several seeds of it."""

import os
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from attrs import evolve, frozen
from threadpoolctl import threadpool_limits

import netc
from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.corpus import TRAINING
from netc.ir.network import Network
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.engine.simulator import Simulator
from netrun.evaluation.effects import Contrast, contrasts, effect_findings
from netrun.evaluation.factorial import Design, read_design, run_design
from netrun.evaluation.findings import (
    COLUMNS,
    COLUMNS_OVER_SEEDS,
    SECTIONS,
    Finding,
    accuracy,
    averaged,
    finding,
    tally,
)
from netrun.evaluation.latencies import latency_findings
from netrun.evaluation.latency_tables import Columns
from netrun.evaluation.marking import read_aloud, syllable_counts
from netrun.evaluation.nonwords import Nonwords, names_for, read_word_sets
from netrun.evaluation.people import People, read_people, read_rival
from netrun.evaluation.statistics import difference, mean
from netrun.evaluation.stimuli import stimuli
from netrun.evaluation.subject import Subject
from netrun.evaluation.variables import OF_SOUNDS, lexical_variables, stress_typicality

FINDINGS, ITEMS = "findings", "items"  # kinds of result


@frozen
class Evaluation:
    findings: Table
    items: Table  # a row for each word and nonword, and for each seed if there are several
    subjects: list[Subject]
    people: People | None

    def first_items(self) -> pd.DataFrame:
        """Those of the first seed."""
        items = self.items.to_pandas()
        return items[items["seed"] == self.subjects[0].seed]


@frozen(eq=False)
class _Materials:
    """What is the same for every seed."""

    words: pd.DataFrame  # the training words, with their variables and people's latencies
    people: People | None
    rivals: pd.DataFrame  # other models' latencies for those words
    lists: list[Nonwords]
    design: Design | None
    stimuli: pd.DataFrame | None  # for the benchmark effects
    contrasts: list[Contrast]


def evaluate(
    network: Network | PathLike | None,
    *,
    latencies: PathLike | None = None,
    columns: Columns | None = None,
    nonwords: PathLike | Sequence[PathLike] = (),
    design: PathLike | None = None,
    factors: Sequence[str] = (),
    levels: Sequence[str] = (),
    compare: Sequence[PathLike] = (),
    effects: bool = False,
    weights: Sequence[PathLike] = (),
    latency: str | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Everything that the given data allow. With several `weights`, each is a simulated participant.

    `compare` names tables of other models' latencies, with the columns word and latency.
    With `effects`, the benchmark effects are measured on matched items from the corpus.
    """
    network = netc.load(network)
    conditions = Conditions(
        parameters=with_noise(parameters), lesions=lesions, seed=seed, threads=threads, latency=latency
    )
    subjects = []
    files: Sequence[PathLike | None] = weights
    for path in files or [None]:
        simulator = Simulator(network, evolve(conditions, weights=path))
        conditions = evolve(conditions, seed=simulator.seed)  # the participants share their lesions
        subjects.append(Subject(simulator))
    if len({subject.provenance.get("weights_hash") for subject in subjects}) < len(subjects):
        raise NetcError("the same weights are given twice, and would count as two participants")

    first = subjects[0]
    people = read_people(latencies, columns or Columns(), first.tasks) if latencies is not None else None
    paths = [nonwords] if isinstance(nonwords, str | os.PathLike) else nonwords
    lists = read_word_sets(paths, first.spoken, first.corpus.sets)
    plan = None
    if design is not None:
        (name,) = names_for([design], [*first.corpus.sets, *(words.name for words in lists)])
        plan = read_design(design, name, first.spoken, factors, levels)
    rivals = dict(zip(names_for(compare), map(read_rival, compare), strict=True))
    progress(0, len(subjects) + 1, "lexical variables")
    words = _training_words(first, people, conditions.threads)
    drawn = stimuli(first) if effects else None
    planned = [] if drawn is None else list(contrasts(drawn, first.tasks))
    materials = _Materials(
        words, people, _rival_latencies(rivals, words["word"], network), lists, plan, drawn, planned
    )

    findings: list[Finding] = []
    items: list[Row] = []
    for done, subject in enumerate(subjects, 1):
        progress(done, len(subjects) + 1, "reading")
        with threadpool_limits(1):  # the regressions are small, so more threads would only spin
            frames, found = _one_subject(subject, materials)
        findings += sorted(found, key=lambda one: list(SECTIONS).index(one.section))
        for frame in frames:
            items += _rows(frame.assign(seed=subject.seed) if len(subjects) > 1 else frame)

    about = first.provenance | {"latencies": people.name if people else ""}
    if people and columns and columns.half:
        about["half"] = columns.half
    headings: tuple[str, ...] = COLUMNS
    if len(subjects) > 1:
        for key in ("weights", "weights_hash", "seed"):
            about[key] = " ".join(str(subject.provenance[key]) for subject in subjects)
        findings = averaged(findings)
        headings = COLUMNS_OVER_SEEDS
    rows = [{heading: getattr(one, heading) for heading in headings} for one in findings]
    return Evaluation(
        Table(headings, rows, about, kind=FINDINGS), Table.of(items, about, kind=ITEMS), subjects, people
    )


def _rows(frame: pd.DataFrame) -> list[Row]:
    """As `to_dict("records")`, which takes several times as long."""
    columns = {name: column.tolist() for name, column in frame.items()}
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _training_words(subject: Subject, people: People | None, threads: int) -> pd.DataFrame:
    """What is known of the training words before the model reads them."""
    corpus = subject.corpus
    rows = corpus.distinct_rows()
    sounds = corpus.symbols(subject.spoken.column, rows)
    words = lexical_variables(corpus, subject.written, subject.spoken, rows, threads)
    words.insert(0, "word", [corpus.words[row] for row in rows])
    words.insert(1, "onset", subject.spoken.without_stress(tuple(word[0] for word in sounds)))
    words["stress_typicality"] = np.nan
    if not subject.spoken.vowels:  # nothing is known of how its words sound
        words[list(OF_SOUNDS)] = np.nan
    if people is None:
        return words
    times = people.latencies_of(words["word"])
    if times.isna().all(axis=None):
        raise NetcError(
            f"{people.name}: none of its words has a usable latency "
            f"and is a training word of {subject.provenance['network']}"
        )
    facts = people.facts_of(words["word"]).reindex(columns=["part_of_speech", "morphemes"])
    words["part_of_speech"] = facts["part_of_speech"].astype("string").fillna("")
    words["morphemes"] = facts["morphemes"].astype(float)
    if subject.spoken.stresses:
        words["stress_typicality"] = stress_typicality(
            sounds, subject.spoken, words["part_of_speech"].tolist()
        )
    return words.join(times.add_prefix("people_"))


def _rival_latencies(rivals: Mapping[str, People], words: pd.Series, network: Network) -> pd.DataFrame:
    latencies = pd.DataFrame(index=words.index)
    for name, rival in rivals.items():
        times = rival.latencies_of(words)["naming"]
        if times.isna().all():
            raise NetcError(
                f"{rival.name}: none of its words has a latency and is a training word of {network.name}"
            )
        latencies[f"model in {name}"] = times
    return latencies


def _one_subject(subject: Subject, materials: _Materials) -> tuple[list[pd.DataFrame], list[Finding]]:
    """The items of each set, and the findings."""
    people = materials.people
    findings = (
        [tally("table", what, count, people.name) for what, count in people.counts.items()] if people else []
    )
    sets = {}
    for name in filter(subject.corpus.rows, subject.corpus.sets):
        sets[name], found = _corpus_set(subject, name, materials.words)
        findings += found
    findings += latency_findings(subject, sets[TRAINING], people, materials.rivals)
    for nonwords in materials.lists:
        sets[nonwords.name], found = read_aloud(subject, nonwords)
        findings += found
    for name, items in sets.items():
        if name != TRAINING:
            findings += _lexicality(name, items, sets[TRAINING])
    frames = list(sets.values())
    if materials.design:
        items, found = run_design(subject, materials.design, materials.lists)
        frames.append(items)
        findings += found
    if materials.stimuli is not None:
        pairs, found = effect_findings(subject, materials.stimuli, materials.contrasts)
        frames += pairs
        findings += found
    return frames, findings


def _corpus_set(subject: Subject, name: str, words: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    items = subject.read_set(name)
    findings = [
        accuracy(name, "exactly right", items["correct"], "with stress" if subject.says_stress else "")
    ]
    if subject.says_stress:
        plain = items[["said", "target"]].map(subject.spoken.without_stress)
        findings.append(accuracy(name, "right but for stress", plain["said"] == plain["target"]))
    items.insert(1, "set", name)
    items.insert(2, "pronunciation", items.pop("said").map(" ".join))
    items["frequency"] = subject.corpus.frequency[subject.corpus.distinct_rows(name)].astype(float)
    items["syllables"] = syllable_counts(items["target"], subject.spoken)
    items["target"] = items["target"].map(" ".join)
    if name == TRAINING:
        items = items.assign(**words)
        if "decision" in subject.tasks:
            findings.append(accuracy(name, "called words", items["called_word"]))
            for column in ("called_word", "decision_latency"):  # they stand last in the table
                items[column] = items.pop(column)
    return items, findings


def _lexicality(name: str, novel: pd.DataFrame, training: pd.DataFrame) -> Iterator[Finding]:
    """A set against the training words that have as many syllables as most of its items."""
    usual = int(novel["syllables"].median())
    theirs = novel.loc[novel["syllables"] == usual, "latency"].to_numpy()
    ours = training.loc[training["syllables"] == usual, "latency"].to_numpy()
    note = "items of 1 syllable" if usual == 1 else f"items of {usual} syllables"
    yield finding("lexicality", name, "training words", mean(ours), note=note)
    yield finding("lexicality", name, "these items", mean(theirs), note=note)
    yield finding("lexicality", name, "difference", difference(theirs, ours), note="Welch's test")

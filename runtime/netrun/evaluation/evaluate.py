"""`netrun.evaluate`: accuracy, latencies and effects of one reading model, or of several seeds of it."""

import os
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

import netc
from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.network import Network
from netrun.evaluation import latencies as against
from netrun.evaluation.factorial import Design, read_design, run_design
from netrun.evaluation.findings import COLUMNS, MODEL, SECTIONS, averaged, finding, share, tally
from netrun.evaluation.latency_tables import Columns
from netrun.evaluation.nonwords import Nonwords, names_for, read_aloud, read_word_sets
from netrun.evaluation.people import People, read_people, read_rival
from netrun.evaluation.statistics import difference, mean
from netrun.evaluation.variables import lexical_variables, stress_typicality
from netrun.kernels.arrays import Array
from netrun.learning.model import Model
from netrun.engine.lesions import Lesion, read_lesions
from netrun.provenance import chosen_seed

FINDINGS, ITEMS = "findings", "items"  # kinds of result

_PAPERS_MEASURE = "doubt"


@frozen
class Evaluation:
    findings: Table
    items: Table  # a row for each word and nonword, and for each seed if there are several
    models: list[Model]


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
    """
    network, damage = netc.load(network), read_lesions(lesions)
    settings = (parameters, latency, threads, damage, chosen_seed(seed, matters=bool(damage)))
    models = [Model(network, path, *settings) for path in weights] or [Model(network, None, *settings)]
    first = models[0]
    people = read_people(latencies, columns or Columns(), first.tasks) if latencies is not None else None
    lists = [nonwords] if isinstance(nonwords, str | os.PathLike) else nonwords
    if len({model.provenance["weights_hash"] for model in models}) < len(models):
        raise NetcError("the same weights are given twice, and would count as two participants")
    alphabet, corpus_sets = first.reader.coding.alphabet, first.spec.corpus.sets
    sets = read_word_sets(lists, alphabet, corpus_sets)
    plan = None
    if design is not None:
        (name,) = names_for([design], [*corpus_sets, *(words.name for words in sets)])
        plan = read_design(design, name, alphabet, factors, levels)
    others = dict(zip(names_for(compare), map(read_rival, compare), strict=True))
    progress(0, len(models) + 1, "lexical variables")
    words = _training_words(first, people)
    rivals = {
        f"model in {name}": np.array(o.column(o.latencies["naming"], words["word"].tolist()), float)
        for name, o in others.items()
    }
    for other, times in zip(others.values(), rivals.values(), strict=True):
        if not np.isfinite(times).any():
            raise NetcError(
                f"{other.name}: none of its words has a latency and is a training word of {network.name}"
            )
    findings, items = [], list[Row]()
    for done, model in enumerate(models, 1):
        progress(done, len(models) + 1, "reading")
        rows, found = _one_model(model, words, people, rivals, sets, plan)
        findings.append(sorted(found, key=lambda row: list(SECTIONS).index(row["section"])))
        items += [row | {"seed": model.weights.seed} for row in rows] if len(models) > 1 else rows
    about = first.provenance | {"latencies": people.name if people else ""}
    if len(models) == 1:
        return Evaluation(
            Table(COLUMNS, findings[0], about, kind=FINDINGS), Table.of(items, about, kind=ITEMS), models
        )
    about |= {
        key: " ".join(str(model.provenance[key]) for model in models)
        for key in ("weights", "weights_hash", "seed")
    }
    return Evaluation(
        Table((*COLUMNS, "sd", "seeds"), averaged(findings), about, kind=FINDINGS),
        Table.of(items, about, kind=ITEMS),
        models,
    )


def _training_words(model: Model, people: People | None) -> dict[str, Array]:
    """What is known of the training words before the model reads them."""
    corpus, spoken = model.spec.corpus, model.reader.coding.alphabet
    rows, written = corpus.distinct_rows(), model.spec.codings[min(model.reader.inputs)].alphabet
    names, sounds = [corpus.words[row] for row in rows], corpus.symbols(spoken.column, rows)
    words = {
        "word": np.array(names),
        "onset": np.array([spoken.without_stress(word[:1])[0] for word in sounds]),
    }
    words |= lexical_variables(corpus, written, spoken, rows, model.threads)
    people = people or People("", {})
    tags = people.column(people.facts.get("part_of_speech", {}), names)
    words["stress_typicality"] = stress_typicality(
        sounds, spoken, tags if spoken.stresses else [None] * len(tags)
    )
    if people.latencies:
        words["part_of_speech"] = np.array([tag or "" for tag in tags])
        words["morphemes"] = np.array(people.column(people.facts.get("morphemes", {}), names), float)
        words |= {
            f"people_{task}": np.array(people.column(times, names), float)
            for task, times in people.latencies.items()
        }
        if not any(np.isfinite(words[f"people_{task}"]).any() for task in people.latencies):
            raise NetcError(
                f"{people.name}: none of its words has a usable latency and is a training word of {model.network.name}"
            )
    return words


def _one_model(
    model: Model,
    words: dict[str, Array],
    people: People | None,
    others: dict[str, Array],
    sets: list[Nonwords],
    plan: Design | None,
) -> tuple[list[Row], list[Row]]:
    corpus, coding = model.spec.corpus, model.reader.coding
    items: list[Row] = []
    findings = (
        [tally("table", what, count, people.name) for what, count in people.counts.items()] if people else []
    )
    for name in filter(corpus.rows, corpus.sets):
        rows = corpus.distinct_rows(name)
        readings, targets = model.read_rows(rows), corpus.symbols(coding.alphabet.column, rows)
        right, plain = model.right(rows, readings.said), coding.alphabet.without_stress
        findings.append(
            finding("accuracy", name, "exactly right", share(right), note="with stress" * coding.stress)
        )
        if coding.stress:
            marks = [
                plain(said) == plain(target) for said, target in zip(readings.said, targets, strict=True)
            ]
            findings.append(finding("accuracy", name, "right but for stress", share(marks)))
        columns = {
            "word": np.array([corpus.words[row] for row in rows]),
            "pronunciation": np.array([" ".join(said) for said in readings.said]),
            "target": np.array([" ".join(coding.spoken(target)) for target in targets]),
            "correct": np.array(right),
            "latency": model.latencies(readings),
            **readings.measures,
            "frequency": corpus.frequency[rows].astype(float),
            "syllables": np.array(
                [sum(symbol in coding.alphabet.vowel_of for symbol in word) for word in targets]
            ),
        }
        if name == corpus.sets[0]:
            columns |= words
            if "decision" in model.tasks:
                columns["called_word"], columns["decision_latency"] = model.decisions(readings)
                findings.append(
                    finding("accuracy", name, "called words", share(columns["called_word"].tolist()))
                )
            findings += _latency_findings(model, columns, people, others)
        items += [
            {"word": "", "set": name} | dict(zip(columns, cells, strict=True))
            for cells in zip(*(c.tolist() for c in columns.values()), strict=True)
        ]
    for nonwords in sets:
        rows_, found = read_aloud(model, nonwords)
        items, findings = items + rows_, findings + found
    findings += _lexicality(items, corpus.sets[0])
    if plan:
        rows_, found = run_design(model, plan, sets)
        items, findings = items + rows_, findings + found
    return items, findings


def _latency_findings(
    model: Model, columns: dict[str, Array], people: People | None, others: dict[str, Array]
) -> Iterator[Row]:
    # A spelling with several pronunciations is one item, since people have one latency for it.
    order = np.argsort(~columns["correct"], kind="stable")
    chosen = np.sort(order[np.unique(np.char.lower(columns["word"][order]), return_index=True)[1]])
    columns = {name: column[chosen] for name, column in columns.items()}
    others = {name: column[chosen] for name, column in others.items()}
    items = columns | {
        "right_naming": columns["correct"],
        "right_decision": columns.get("called_word", columns["correct"]),
    }
    rivals = {MODEL: columns["latency"], **others}
    for task in people.latencies if people else ():
        assert people
        yield from against.counts(items, people, task)
        if task == "decision":
            yield from against.variance(items, task, {MODEL: columns["decision_latency"]})
        else:
            beside = (
                {}
                if model.latency == (_PAPERS_MEASURE,)
                else {"model, by the paper's measure": columns[_PAPERS_MEASURE]}
            )
            yield from against.variance(items, task, rivals | beside)
    yield from against.effects(items, rivals)
    if people:
        yield from against.checks(items, people)


def _lexicality(items: list[Row], training: str) -> Iterator[Row]:
    """Each other set against the training words that have as many syllables as most of its items."""
    for name in dict.fromkeys(item["set"] for item in items if item["set"] != training):
        novel = [item for item in items if item["set"] == name]
        usual = int(np.median([item["syllables"] for item in novel]))
        theirs = np.array([item["latency"] for item in novel if item["syllables"] == usual])
        ours = np.array(
            [item["latency"] for item in items if item["set"] == training and item["syllables"] == usual]
        )
        note = f"items of {usual} syllable{'s' * (usual != 1)}"
        yield finding("lexicality", name, "training words", mean(ours), note=note)
        yield finding("lexicality", name, "these items", mean(theirs), note=note)
        yield finding("lexicality", name, "difference", difference(theirs, ours), note="Welch's test")

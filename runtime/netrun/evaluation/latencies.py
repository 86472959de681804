"""A model's latencies against people's and against lexical variables: the paper's Tables 1 and 2."""

from collections.abc import Iterator, Mapping

import numpy as np

from netc.base.errors import listing
from netc.base.results import Row
from netrun.evaluation.findings import MODEL, PEOPLE, finding, tally
from netrun.evaluation.latency_tables import CHECKED
from netrun.evaluation.people import People
from netrun.evaluation.statistics import Estimate, dummies, explained, interaction
from netrun.kernels.arrays import Array

Items = Mapping[str, Array]  # columns over the training words

YARDSTICK = ("log_frequency", "length", "old20")
VARIABLES = (
    *("log_frequency", "length", "syllables", "orthographic_n", "phonological_n", "old20", "pld20"),
    *("onset_consistency", "rime_consistency", "levenshtein_consistency", "stress_typicality"),
)
_WITH_FREQUENCY = (
    "length",
    "orthographic_n",
    "old20",
    "onset_consistency",
    "rime_consistency",
    "levenshtein_consistency",
)
_LENGTHS = ("monosyllabic", "bisyllabic", "trisyllabic", "longer")


def subsets(items: Items) -> dict[str, Array]:
    """The words of each length in syllables, and all together if there are several lengths."""
    syllables = items["syllables"].clip(1, len(_LENGTHS))
    found = {name: syllables == count for count, name in enumerate(_LENGTHS, 1) if (syllables == count).any()}
    return found | ({"all": syllables > 0} if len(found) > 1 else {})


def counts(items: Items, people: People, task: str) -> Iterator[Row]:
    timed = np.isfinite(items[f"people_{task}"])
    listed = len(people.latencies[task])
    trained = {word.lower() for word in items["word"].tolist()}
    unmatched = [word[:20] for word in people.latencies[task] if word.lower() not in trained]
    yield tally(task, "words with a latency in the table", listed)
    yield tally(task, "of those, not training words", listed - timed.sum(), listing(unmatched, "and", most=4))
    yield tally(task, "training words without a latency", (~timed).sum())
    yield tally(task, "matched", timed.sum())
    yield tally(task, "matched, but left out as the model's errors", (timed & ~items[f"right_{task}"]).sum())
    for fact in ("morphemes", "part_of_speech"):
        lacking = np.isnan(items[fact]) if fact == "morphemes" else items[fact] == ""
        yield tally(task, f"matched, with no {fact.replace('_', ' ')} in the table", (timed & lacking).sum())


def variance(items: Items, task: str, rivals: Mapping[str, Array]) -> Iterator[Row]:
    """`rivals` are latencies by source; all are compared on the words that all of them have."""
    human = items[f"people_{task}"]
    usable = np.isfinite([human, *rivals.values()]).all(axis=0) & items[f"right_{task}"]
    groups = subsets(items)
    groups |= {
        f"{name}, monomorphemic": members & (items["morphemes"] == 1) for name, members in groups.items()
    }
    for name, members in groups.items():
        chosen = members & usable
        y, onset = human[chosen], dummies(items["onset"][chosen])
        if not chosen.any():
            note = (
                "no matched word has a morpheme count of 1"
                if "mono" in name.partition(",")[2]
                else "no matched words"
            )
            yield finding(task, name, "without onset", Estimate(np.nan, n=0), note=note)
            continue
        for source, latency in rivals.items():
            yield finding(task, name, "without onset", explained(y, [latency[chosen]]), source)
        complete = np.isfinite([items[variable][chosen] for variable in YARDSTICK]).all(axis=0)
        yardstick = explained(y[complete], [items[variable][chosen][complete] for variable in YARDSTICK])
        yield finding(
            task, name, "without onset", yardstick, "regression", "on log frequency, length and OLD20"
        )
        if task == "naming":
            yield finding(
                task,
                name,
                "with onset",
                explained(y, [rivals[MODEL][chosen], *onset]),
                note="the first phoneme as a factor",
            )
            yield finding(task, name, "with onset", explained(y, onset), "onset alone")


def effects(items: Items, rivals: Mapping[str, Array]) -> Iterator[Row]:
    sources = {**rivals, PEOPLE: items["people_naming"]} if "people_naming" in items else rivals
    usable = np.isfinite(list(sources.values())).all(axis=0) & items["right_naming"]
    frequency = items["log_frequency"]
    for name, members in subsets(items).items():
        for variable in VARIABLES:
            chosen = members & usable & np.isfinite(items[variable])
            if len(np.unique(items[variable][chosen])) > 1:
                for source, latency in sources.items():
                    yield finding(
                        "effects",
                        name,
                        variable,
                        explained(latency[chosen], [items[variable][chosen]], signed=True),
                        source,
                    )
            elif variable == "stress_typicality" and name != _LENGTHS[0]:
                yield finding(
                    "effects",
                    name,
                    variable,
                    Estimate(np.nan, n=0),
                    note="needs stress, and parts of speech in the latency table",
                )
        for variable in _WITH_FREQUENCY:
            chosen = members & usable & np.isfinite(items[variable] + frequency)
            for source, latency in sources.items():
                estimate = interaction(latency[chosen], frequency[chosen], items[variable][chosen])
                yield finding("effects", name, f"frequency x {variable}", estimate, source)


def checks(items: Items, people: People) -> Iterator[Row]:
    for variable in CHECKED:
        if variable in people.facts:
            theirs = np.array(people.column(people.facts[variable], items["word"].tolist()), float)
            both = np.isfinite(theirs + items[variable])
            squared = explained(theirs[both], [items[variable][both]], signed=True)
            roots = (x and float(np.sign(x) * np.sqrt(abs(x))) for x in squared[:3])
            yield finding("checks", "training", variable, Estimate(*roots, squared.n, squared.p), "corpus")  # type: ignore[arg-type, call-arg]

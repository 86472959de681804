"""A model's latencies against people's and against lexical variables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from netc.base.errors import listing
from netrun.evaluation import yardstick
from netrun.evaluation.findings import AGREES, MODEL, OPPOSITE, PEOPLE, UNCLEAR, Finding, finding, tally
from netrun.evaluation.latency_tables import CHECKED
from netrun.evaluation.people import People
from netrun.evaluation.statistics import Estimate, correlation, dummies, effect, explained, interaction
from netrun.evaluation.subject import PAPERS_MEASURE, Subject
from netrun.kernels.arrays import Array

VARIABLES = (
    *("log_frequency", "length", "syllables", "orthographic_n", "phonological_n", "old20", "pld20"),
    *("onset_consistency", "rime_consistency", "levenshtein_consistency", "stress_typicality"),
)
_WITH_FREQUENCY = (
    *("length", "orthographic_n", "old20"),
    *("onset_consistency", "rime_consistency", "levenshtein_consistency"),
)
_LENGTHS = ("monosyllabic", "bisyllabic", "trisyllabic", "longer")
_SIGNIFICANT = 0.05
# The direction in studies of naming, for when no table of people's latencies is given
_USUAL_SIGNS = {
    **dict.fromkeys(
        ("log_frequency", "orthographic_n", "phonological_n", "onset_consistency", "rime_consistency"), -1
    ),
    **dict.fromkeys(("length", "syllables", "old20", "pld20"), 1),
}
_NO_WORDS = Estimate(np.nan, n=0)


@frozen(eq=False)
class _Comparison:
    """Some training words, and their latencies in one task. The frames share their index."""

    items: pd.DataFrame
    latencies: pd.DataFrame  # a column for each source

    def where(self, chosen: pd.Series) -> "_Comparison":
        chosen = chosen.loc[self.items.index]
        return _Comparison(self.items[chosen], self.latencies[chosen])

    def complete(self) -> "_Comparison":
        """Sources are compared on the words that all of them have."""
        return self.where(np.isfinite(self.latencies).all(axis=1))


def latency_findings(
    subject: Subject, items: pd.DataFrame, people: People | None, rivals: pd.DataFrame
) -> Iterator[Finding]:
    """`items` are the training words, and `rivals` has a column of latencies for each other model."""
    items = _one_for_each_spelling(items)
    weights = subject.fitted_values
    naming = rivals.loc[items.index]
    naming.insert(0, MODEL, items["latency"])
    if people and "naming" in people.latencies:
        sources = naming.assign(**{PEOPLE: items["people_naming"]})
        yield from _effects(_Comparison(items, sources))
        if PAPERS_MEASURE in items and subject.provenance.get("latency_measure") != PAPERS_MEASURE:
            sources["model, by the paper's measure"] = items[PAPERS_MEASURE]
        yield from _against_people("naming", _Comparison(items, sources), items["correct"], people, weights)
    else:
        yield from _effects(_Comparison(items, naming))
    if people and "decision" in people.latencies:
        sources = pd.DataFrame({MODEL: items["decision_latency"], PEOPLE: items["people_decision"]})
        yield from _against_people(
            "decision", _Comparison(items, sources), items["called_word"], people, weights
        )
    if people:
        yield from _checks(items, people)


def _one_for_each_spelling(items: pd.DataFrame) -> pd.DataFrame:
    """People have one latency for a spelling. Of its pronunciations, take the first that the model gave, if any."""
    right_first = items.sort_values("correct", ascending=False, kind="stable")
    return right_first[~right_first["word"].map(str.lower).duplicated()].sort_index()


def lengths(items: pd.DataFrame) -> dict[str, pd.Series]:
    """The words of each length in syllables, and all together if there are several lengths."""
    if not items["syllables"].any():  # the network has no vowels to count
        return {"all": items["syllables"] == 0}
    syllables = items["syllables"].clip(1, len(_LENGTHS))
    found = {name: syllables == count for count, name in enumerate(_LENGTHS, 1) if (syllables == count).any()}
    if len(found) > 1:
        found["all"] = syllables > 0
    return found


def _against_people(
    task: str, words: _Comparison, right: pd.Series, people: People, weights: int
) -> Iterator[Finding]:
    items = words.items
    timed = words.latencies[PEOPLE].notna()
    listed = people.latencies[task]
    trained = set(items["word"].map(str.lower))
    unmatched = listing([word[:20] for word in listed if word.lower() not in trained], "and", most=4)
    yield tally(task, "words with a latency in the table", len(listed))
    yield tally(task, "of those, not training words", len(listed) - timed.sum(), unmatched)
    yield tally(task, "training words without a latency", (~timed).sum())
    yield tally(task, "matched", timed.sum())
    yield tally(task, "matched, but left out as the model's errors", (timed & ~right).sum())
    matched = items[timed]
    yield tally(task, "matched, with no morphemes in the table", matched["morphemes"].isna().sum())
    yield tally(task, "matched, with no part of speech in the table", (matched["part_of_speech"] == "").sum())

    words = words.where(right).complete()
    fair = yardstick.predictions(words.items, words.latencies[PEOPLE], weights)
    words = _Comparison(words.items.assign(yardstick=fair), words.latencies)
    for name, members in lengths(items).items():
        yield from _variance(task, name, words.where(members), weights, "no matched words")
    for name, members in lengths(items).items():
        simple = words.where(members & (items["morphemes"] == 1))
        yield from _variance(
            task, f"{name}, monomorphemic", simple, weights, "no matched word has a morpheme count of 1"
        )


def _variance(task: str, name: str, words: _Comparison, weights: int, if_empty: str) -> Iterator[Finding]:
    if words.items.empty:
        yield finding(task, name, "without onset", _NO_WORDS, note=if_empty)
        return
    human = words.latencies[PEOPLE].to_numpy()
    predictors = {source: times.to_numpy()[:, None] for source, times in words.latencies.items()}
    del predictors[PEOPLE]
    predictors["regression"] = words.items[list(yardstick.USUAL)].to_numpy()
    predictors[f"{weights} weights"] = words.items[["yardstick"]].to_numpy()
    predictors[f"{weights} weights, refitted"] = yardstick.terms(words.items, weights)
    onsets = np.array(dummies(words.items["onset"].tolist())).reshape(-1, len(human)).T
    for source, columns in predictors.items():
        note = "on log frequency, length and OLD20" if source == "regression" else ""
        yield finding(task, name, "without onset", _explained(human, columns), source, note)
    if task == "naming":
        for source, columns in predictors.items():
            both = _explained(human, np.hstack([columns, onsets]))
            yield finding(task, name, "with onset", both, source, "the first phoneme as a factor")
        yield finding(task, name, "with onset", _explained(human, onsets), "onset alone")


def _explained(human: Array, columns: Array) -> Estimate:
    known = np.isfinite(columns).all(axis=1)
    return explained(human[known], list(columns[known].T))


def _effects(words: _Comparison) -> Iterator[Finding]:
    for name, members in lengths(words.items).items():
        chosen = words.where(members & words.items["correct"]).complete()
        sources: dict[str, Array] = {source: times.to_numpy() for source, times in chosen.latencies.items()}
        for variable in VARIABLES:
            values = chosen.items[variable].to_numpy()
            known = np.isfinite(values)
            if len(np.unique(values[known])) > 1:
                estimates = {
                    source: effect(latency[known], values[known]) for source, latency in sources.items()
                }
                yield from _signed(name, variable, estimates)
            elif variable == "stress_typicality" and name != _LENGTHS[0]:
                note = "needs stress, and parts of speech in the latency table"
                yield finding("effects", name, variable, _NO_WORDS, note=note)
        frequency = chosen.items["log_frequency"].to_numpy()
        for variable in _WITH_FREQUENCY:
            values = chosen.items[variable].to_numpy()
            known = np.isfinite(values) & np.isfinite(frequency)
            estimates = {
                source: interaction(latency[known], frequency[known], values[known])
                for source, latency in sources.items()
            }
            yield from _signed(name, f"frequency x {variable}", estimates)


def _signed(name: str, measure: str, estimates: dict[str, Estimate]) -> Iterator[Finding]:
    """Each source's effect, with whether its sign is people's. A sign counts only where the effect is significant."""
    theirs = _clear_size(estimates[PEOPLE]) if PEOPLE in estimates else _USUAL_SIGNS.get(measure, np.nan)
    for source, estimate in estimates.items():
        agreement = _clear_size(estimate) * theirs if source != PEOPLE else np.nan
        verdict = (
            AGREES if agreement > 0 else OPPOSITE if agreement < 0 else UNCLEAR if agreement == 0 else ""
        )
        yield evolve(finding("effects", name, measure, estimate, source), verdict=verdict)


def _clear_size(estimate: Estimate) -> float:
    return 0.0 if estimate.p is not None and estimate.p >= _SIGNIFICANT else estimate.value


def _checks(items: pd.DataFrame, people: People) -> Iterator[Finding]:
    facts = people.facts_of(items["word"])
    for variable in CHECKED:
        if variable in facts:
            theirs = facts[variable].to_numpy(float)
            ours = items[variable].to_numpy()
            known = np.isfinite(theirs) & np.isfinite(ours)
            yield finding("checks", "training", variable, correlation(theirs[known], ours[known]), "corpus")

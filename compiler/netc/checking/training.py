"""Checks the phases of a training recipe."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.layers import Draft
from netc.checking.parameters import Parameters
from netc.checking.settings import TICKS, Specification, choice, declare, known_settings
from netc.ir.corpus import Corpus
from netc.ir.parameters import Range
from netc.ir.recipe import Phase
from netc.syntax import tree
from netc.syntax.program import Program

_NUMBERS: Specification = {
    "updates": (None, Range(1, limits.UPDATES, whole=True)),
    "batch": (None, Range(1, limits.BATCH, whole=True)),
    "rate": (None, Range(0)),
    "final_rate": (None, Range(0)),
    "warmup": (0, Range(0, 1)),
    "radius": (0, Range(0, 0.5)),
    "momentum": (0.9, Range(0, 0.9999)),
    "weight_decay": (0, Range(0)),
    "clip": (0, Range(0)),
    "noise": (0, Range(0)),
    "margin": (0, Range(0, 0.49)),
    "ticks": (None, TICKS),
}
_FORMULAS = ("scale", "sample")
_ALL = "all"  # as a batch
_WORDS = {
    "error": ("cross_entropy", "squared"),
    "optimiser": ("sgd", "momentum", "adamw"),
    "schedule": ("linear", "cosine"),
}
_NOT_INHERITED = ("updates", "rate", "final_rate", "warmup")

Recipe = dict[str, dict[str, tree.Setting]]  # each phase's settings


def declare_phases(program: Program, parameters: Parameters, report: Report) -> Recipe:
    """A phase keeps the settings of the one before, and starts at the rate at which that one ended."""
    statements: dict[str, list[tree.Train]] = defaultdict(list)
    for statement in program.all(tree.Train):
        statements[statement.name.text].append(statement)
    recipe: Recipe = {}
    for name, parts in statements.items():
        at = parts[0].name
        own = known_settings(
            report, "training", (s for part in parts for s in part.settings), [*_NUMBERS, *_WORDS, *_FORMULAS]
        )
        given = {}
        if recipe:
            earlier, settings = list(recipe.items())[-1]
            given = {key: setting for key, setting in settings.items() if key not in _NOT_INHERITED}
            given |= {
                key: _same_as(f"{earlier}.{key}", at)
                for key in given
                if key in _NUMBERS and not _is_all(given[key])
            }
            given["rate"] = _same_as(f"{earlier}.final_rate", at)
        recipe[name] = given = {"final_rate": _same_as(f"{name}.rate", at), **given, **own}
        for needed in ("updates", "batch", "rate"):
            if needed not in given:
                report.error(at.span, f"this training has no '{needed}'", "it needs updates, batch and rate")
                parameters.declare(f"{name}.{needed}", 1, _NUMBERS[needed][1])
        if "ticks" in own and not program.has(tree.Settle):
            report.error(own["ticks"].name.span, "only a network that settles has ticks", "add: settle { }")
        numbers = {key: setting for key, setting in given.items() if not _is_all(setting)}
        declare(parameters, f"{name}.", numbers, _NUMBERS)
    return recipe


def _is_all(setting: tree.Setting) -> bool:
    words = [term.text if isinstance(term, tree.Name) else term for term in setting.value.terms]
    return setting.name.text == "batch" and words == [_ALL]


def _same_as(parameter: str, at: tree.Name) -> tree.Setting:
    return tree.Setting(at, tree.Formula((tree.Name(parameter, at.span),), at.span))


def with_frozen(
    phase: Phase, program: Program, places: Mapping[str, int], layers: Mapping[str, Draft], report: Report
) -> Phase:
    """`freeze` names layers, or whole parts, whose incoming weights a phase leaves alone."""
    frozen: list[int] = []
    for name in (
        name for train in program.all(tree.Train) if train.name.text == phase.name for name in train.frozen
    ):
        found = [place for layer, place in places.items() if name.text in (layer, layers[layer].part)]
        if not found:
            report.unknown(name.span, "layer or part", name.text, layers)
        frozen += found
    return replace(phase, frozen=tuple(sorted(set(frozen))))


def with_only(
    phase: Phase, program: Program, corpus: Corpus, tasks: Collection[str], report: Report
) -> Phase:
    """`only` names the splits, or the tasks, that a phase is kept to."""
    names = [
        name for train in program.all(tree.Train) if train.name.text == phase.name for name in train.only
    ]
    for name in names:
        if name.text not in tasks and name.text.casefold() not in corpus.splits:
            hint = 'name several splits, as in: corpus "words.csv" { train on early and late }'
            report.unknown(
                name.span, "task, or split of the training set,", name.text, [*tasks, *corpus.splits], hint
            )
    splits = (name.text.casefold() for name in names if name.text not in tasks)
    return replace(phase, splits=tuple(splits), uses=tuple(name.text for name in names if name.text in tasks))


def check_phases(recipe: Recipe, parameters: Parameters, report: Report) -> tuple[Phase, ...]:
    phases = []
    for name, given in recipe.items():
        words: dict[str, Any] = {
            key: choice(report, given.get(key), choices) for key, choices in _WORDS.items()
        }
        for key in _NUMBERS:
            if key != "momentum" or words["optimiser"] != "sgd":
                parameters.find(f"{name}.{key}")
            elif key in given and given[key].name.text == key:
                report.error(given[key].name.span, "plain sgd has no momentum", "add: optimiser = momentum")
        formulas = {key: parameters.with_columns(given[key].value) for key in _FORMULAS if key in given}
        takes_all = "batch" in given and _is_all(given["batch"])
        scale, sample = formulas.get("scale", (1.0,)), formulas.get("sample", ())
        phases.append(Phase(name, scale=scale, sample=sample, takes_all=takes_all, **words))
    return tuple(phases)

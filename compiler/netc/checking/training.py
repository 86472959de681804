"""Checks the phases of a training recipe."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.layers import Draft
from netc.checking.parameters import Parameters
from netc.checking.settings import Specification, choice, declare, known_settings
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
}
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
            report, "training", (s for part in parts for s in part.settings), [*_NUMBERS, *_WORDS, "scale"]
        )
        given = {}
        if recipe:
            earlier, settings = list(recipe.items())[-1]
            given = {key: setting for key, setting in settings.items() if key not in _NOT_INHERITED}
            given |= {key: _same_as(f"{earlier}.{key}", at) for key in given if key in _NUMBERS}
            given["rate"] = _same_as(f"{earlier}.final_rate", at)
        recipe[name] = given = {"final_rate": _same_as(f"{name}.rate", at), **given, **own}
        for needed in ("updates", "batch", "rate"):
            if needed not in given:
                report.error(at.span, f"this training has no '{needed}'", "it needs updates, batch and rate")
                parameters.declare(f"{name}.{needed}", 1, _NUMBERS[needed][1])
        declare(parameters, f"{name}.", given, _NUMBERS)
    return recipe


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


def check_phases(recipe: Recipe, parameters: Parameters, report: Report) -> tuple[Phase, ...]:
    phases = []
    for name, given in recipe.items():
        words: dict[str, Any] = {
            key: choice(report, given.get(key), choices) for key, choices in _WORDS.items()
        }
        for key in _NUMBERS:
            if key != "momentum" or words["optimiser"] != "sgd":
                parameters.index(f"{name}.{key}")
            elif key in given and given[key].name.text == key:
                report.error(given[key].name.span, "plain sgd has no momentum", "add: optimiser = momentum")
        scale = parameters.with_variables(given["scale"].value, ["frequency"]) if "scale" in given else (1.0,)
        phases.append(Phase(name, scale=scale, **words))
    return tuple(phases)

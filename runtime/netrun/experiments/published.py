"""The studies in networks/published: what a paper reports, and how to run it again."""

from importlib.util import find_spec
from pathlib import Path

import msgspec

from netc.base.errors import UsageError, unknown


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Column(_Record, frozen=True):
    name: str
    heading: str = ""  # by default, the name
    format: str = ""
    scale: int = 1


class Layout(_Record, frozen=True):
    """How the result is printed. With `ours` and `published`, each category is a column that holds both."""

    columns: list[Column]
    title: str = ""  # may name columns of the result, in braces
    ours: Column | None = None
    published: Column | None = None


class Category(_Record, frozen=True):
    name: str
    heading: str = ""  # by default, the name


class Condition(_Record, frozen=True):
    name: str
    network: str
    published: list[int | float]  # a figure for each category
    target: str = ""
    parameters: dict[str, float] = {}


class _Study(_Record, frozen=True, tag_field="method"):
    citation: str
    notes: list[str]
    layout: Layout


class Production(_Study, frozen=True):
    runs: int  # of each condition, by default
    label: str  # the column for the conditions' names
    categories: list[Category]
    conditions: list[Condition]


class Proportions(Production, frozen=True, tag="proportions"):
    """The paper gives each category's share of the responses."""


class ErrorCounts(Production, frozen=True, tag="error counts"):
    """The paper counts each category among a fixed number of errors."""

    errors_counted: int
    remainder: str  # the category for the errors that fit none of the others


class Reference(_Record, frozen=True):
    """One of the model's findings in an evaluation: either of a set, or the accuracy on one of the study's lists."""

    section: str = ""
    set: str = ""
    measure: str = ""
    list: str = ""


class Figure(_Record, frozen=True):
    name: str
    finding: Reference
    less: Reference | None = None
    networks: list[str] = []  # by default, all the study's
    published: dict[str, float] = {}  # by network, in percent or percentage points


class Findings(_Study, frozen=True, tag="findings"):
    """The paper states figures that `evaluate` finds too."""

    networks: list[str]
    lists: list[str]  # the options that give lists of nonwords
    figures: list[Figure]


class SlipEffects(_Study, frozen=True, tag="effects in slips"):
    """People's slips give directions, and no figures."""

    network: str
    runs: int  # of each phrase
    phrases: int  # in each cell of the design
    faster: dict[str, float]  # these three set parameters
    slower: dict[str, float]
    without_feedback: dict[str, float]
    fitted: list[str]  # effects


Study = Proportions | ErrorCounts | Findings | SlipEffects


def studies() -> dict[str, Path]:
    # The help lists them, and importlib.resources is slow to import.
    package = find_spec("netc.networks")
    assert package and package.origin
    return {path.stem: path for path in sorted(Path(package.origin).parent.glob("published/*.toml"))}


def read_study(name: str) -> Study:
    paths = studies()
    if name not in paths:
        raise UsageError(unknown("study", name, paths))
    study: Study = msgspec.toml.decode(paths[name].read_bytes(), type=Study)
    return study

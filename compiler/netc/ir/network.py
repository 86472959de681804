"""The compiled network: groups and projections, run in stages, with ports at its edge."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import field
from msgspec.structs import replace

from netc.base.errors import NetcError, normal
from netc.base.files import digest
from netc.base.results import html_table
from netc.ir.arrays import NONE, Floats, Ints, floats
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netc.ir.groups import Dropout, Group, Leaky, Radial, Settling
from netc.ir.layout import Layout
from netc.ir.parameters import Parameter, evaluate, names_in
from netc.ir.ports import LayerPort, Port
from netc.ir.projections import Bias, Dense, Links, Projection, Strongest, no_links
from netc.ir.recipe import Phase, PhaseNumbers
from netc.ir.records import Record
from netc.ir.stages import Stage, Ticks
from netc.ir.task import NONWORD, Task
from netc.ir.weights import Weights

P = TypeVar("P")

# Parameters that every network with a stage in ticks has.
RUN_SETTINGS = ("target", "competitor", "noise", "period", "delay", "limit")
SOA, PRIME_DURATION, PRIME_STRENGTH = PRIME_SETTINGS = ("prime.soa", "prime.duration", "prime.strength")
# Those of a network whose layers step with events; the second row, only if it settles.
CARRY, CRITERION = EXAMPLE_SETTINGS = ("examples.carry", "examples.criterion")
TICKS, DURATION, GRACE, CHANGE, LIMIT = SETTLE_SETTINGS = tuple(
    f"settle.{name}" for name in ("ticks", "duration", "grace", "change", "limit")
)
USE_SETTINGS = ("share", "duration", "grace", "release")
RIVAL_FORM = "forms.rival"
PHRASE_SETTINGS = tuple(f"phrase.{name}" for name in ("pause", "rise", "ahead", "early", "linger", "urge"))


class Dependency(Record, frozen=True):
    """A file that a network was compiled from, and how to find it again."""

    name: str  # as the import wrote it
    importer: int  # an earlier dependency; NONE for the main source
    digest: str


class Network(Record, frozen=True, eq=False, dict=True):
    """Groups are in the order of their stages, and nodes are numbered through the groups that have labels."""

    name: str
    dependencies: tuple[Dependency, ...]
    parameters: tuple[Parameter, ...]
    groups: tuple[Group, ...]
    projections: tuple[Projection, ...]
    stages: tuple[Stage, ...]
    ports: tuple[Port, ...]  # codings first, and then the other ports of layers
    task: Task
    links: Links = field(default_factory=no_links)
    spare_links: Links = field(default_factory=no_links)  # of settings that the source leaves at 0
    frequency: Floats = field(default_factory=lambda: floats([]))  # [node]
    familiarity: Floats = field(
        default_factory=lambda: floats([])
    )  # [node]: log frequency, scaled from 0 to 1
    corpus: Corpus = field(default_factory=Corpus)
    phases: tuple[Phase, ...] = ()
    parts: "tuple[Part, ...]" = ()
    weights: Weights | None = None
    folder: str = ""  # of the source, where its weights are kept; not meaningful once stored

    def __repr__(self) -> str:
        return f"<Network {self.name}>"

    def _repr_html_(self) -> str:
        sizes = self.layout.sizes(self.values())
        rows = [(group.name, group.kind, size) for group, size in zip(self.groups, sizes, strict=True)]
        return html_table(["group", "rule", "units"], rows, self.name)

    @property
    def source_hash(self) -> str:
        return digest(*(dependency.digest for dependency in self.dependencies))

    def values(self, overrides: Mapping[str, float] | None = None) -> dict[str, float]:
        """Every parameter's value, with some of them overridden."""
        for name in overrides or ():
            if name in ("noise", *PRIME_SETTINGS) and name not in self._usual_values:
                raise NetcError(
                    f"{self.name} does not run in time, so it has no {name}; try reading_aloud.net"
                )
        return evaluate(self.parameters, overrides or {}, self._usual_values)

    @cached_property
    def _usual_values(self) -> dict[str, float]:
        return evaluate(self.parameters, {})

    def port(self, kind: type[P]) -> P | None:
        """The first port of a kind."""
        return next((port for port in self.ports if isinstance(port, kind)), None)

    @cached_property
    def codings(self) -> tuple[Coding, ...]:
        return tuple(port for port in self.ports if isinstance(port, Coding))

    @cached_property
    def layer_ports(self) -> tuple[LayerPort, ...]:
        return tuple(port for port in self.ports if isinstance(port, LayerPort))

    @cached_property
    def ticks(self) -> Ticks:
        """The clock of the last stage, if that runs in time; else one with no states."""
        clock = self.stages[-1].clock
        return clock if isinstance(clock, Ticks) else Ticks()

    @property
    def decides(self) -> bool:
        """Whether it can call a string a nonword, by a formula or by a race."""
        return bool(self.task.decision) or any(area.response == NONWORD for area in self.ticks.areas)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.groups, self.projections, self.stages, self.layer_ports, len(self.corpus.rows()))

    @cached_property
    def names(self) -> list[str]:
        """Each node's label within its group."""
        return [label for group in self.groups for label in group.labels]

    @cached_property
    def labels(self) -> list[str]:
        """The nodes' full names, such as `phonemes.onset.l`."""
        return [f"{group.name}.{label}" for group in self.groups for label in group.labels]

    @cached_property
    def first_node(self) -> list[int]:
        """By group, and then the number of nodes."""
        return [0, *np.cumsum([len(group.labels) for group in self.groups]).tolist()]

    def nodes_of(self, group: int) -> range:
        return range(self.first_node[group], self.first_node[group + 1])

    @cached_property
    def group_of(self) -> Ints:
        """By node."""
        return np.repeat(np.arange(len(self.groups), dtype=np.int32), np.diff(self.first_node))

    @cached_property
    def layer_settings(self) -> list[str]:
        """The parameters that the layers' weights or readings can depend on."""
        indices = [self.task.threshold, *(group.size for group in self.groups)]
        formulas = [formula for phase in self.phases for formula in (phase.scale, phase.sample)]
        for group in self.groups[: len(self.layout.layers)]:
            match group.rule:
                case Dropout(rate) | Leaky(rate=rate):
                    indices.append(rate)
                case Settling(time_constant=time_constant, start=start):
                    indices += [time_constant, start]
                case Radial(width, gain):
                    indices.append(width)
                    formulas.append(gain)
        for projection in self.projections:
            match projection.form:
                case Dense(spread=setting) | Bias(start=setting) | Strongest(count=setting):
                    indices.append(setting)
        names = {self.parameters[index].name for index in indices if index != NONE}
        names.update(name for formula in formulas for name in names_in(formula))
        names.update(f"{phase.name}.{name}" for phase in self.phases for name in PhaseNumbers._fields)
        names.update(f"{use.name}.{name}" for use in self.task.uses for name in USE_SETTINGS)
        names.update(EXAMPLE_SETTINGS, SETTLE_SETTINGS)
        for parameter in reversed(self.parameters):  # each follows those that it is worked out from
            if parameter.name in names:
                names.update(names_in(parameter.formula))
        return [parameter.name for parameter in self.parameters if parameter.name in names]

    @cached_property
    def _spare_settings(self) -> list[int]:
        return np.unique(self.spare_links.parameter).tolist()  # type: ignore[no-any-return]

    def with_links_of(self, settings: Collection[str]) -> "Network":
        """The network with the links that these settings make, even where its source leaves them out."""
        names = set(map(normal, settings))
        given = [index for index in self._spare_settings if self.parameters[index].name in names]
        if not given:
            return self
        wanted = np.isin(self.spare_links.parameter, given)
        links = self.links.joined(self.spare_links.chosen(wanted))
        return replace(self, links=links, spare_links=self.spare_links.chosen(~wanted))


class Part(Record, frozen=True, eq=False):
    """A network whose groups are in another too, as `NAME.group`, and whose weights they start with."""

    name: str
    network: Network
    folder: str  # of its source, from that of the other; empty if it is bundled


class Trained(Record, frozen=True, eq=False):
    """What a weights file or checkpoint holds. With its network, it runs without the source."""

    weights: Weights
    network: Network | None


class Build(Record, frozen=True, eq=False):
    """What a compiled file holds."""

    network: Network
    source: str  # relative to the compiled file, so that a folder can be moved; or a bundled name
    bundled: bool
    compiler: str  # a hash of the code that made it
    warnings: str
    tables: str = ""  # how the user's tables were read

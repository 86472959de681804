"""The compiled network: one record for every family of model."""

from collections.abc import Collection, Mapping

from attrs import Factory, evolve, frozen

from netc.base.errors import normal
from netc.base.files import digest
from netc.base.results import html_table
from netc.ir.arrays import require
from netc.ir.circuit import Circuit
from netc.ir.layers import LayerGraph
from netc.ir.morphology import Morphology
from netc.ir.parameters import Parameter, check_parameters, evaluate
from netc.ir.trials import Trials
from netc.ir.weights import Weights

# Parameters that every localist network has, besides those of its pools.
RUN_SETTINGS = ("target", "competitor", "noise", "period", "delay", "limit")


@frozen
class Dependency:
    """A file that a network was compiled from, and how to find it again."""

    name: str  # as the import wrote it
    importer: int  # an earlier dependency; NONE for the main source
    digest: str


@frozen(eq=False, repr=False)
class Network:
    name: str
    dependencies: tuple[Dependency, ...]
    parameters: tuple[Parameter, ...]
    circuit: Circuit | None = None
    morphology: Morphology | None = None
    trials: Trials = Factory(Trials)
    layers: LayerGraph | None = None
    parts: "tuple[Part, ...]" = ()
    weights: Weights | None = None
    folder: str = ""  # of the source, where its weights are kept; not meaningful once stored

    def __attrs_post_init__(self) -> None:
        require(self.dependencies, "it names no source")
        require(
            all(0 <= d.importer < i for i, d in enumerate(self.dependencies) if i), "imports are circular"
        )
        check_parameters(self.parameters)
        if self.circuit:
            require({p.name for p in self.parameters}.issuperset(RUN_SETTINGS), "it lacks run settings")
            self.circuit.check(len(self.parameters))
            self.trials.check(len(self.circuit.names), len(self.circuit.pools), len(self.parameters))
        if self.layers:
            self.layers.check([parameter.name for parameter in self.parameters])
        if self.morphology:
            self.morphology.check(len(self.circuit.names) if self.circuit else 0)

    def __repr__(self) -> str:
        return f"<Network {self.name}>"

    def _repr_html_(self) -> str:
        if self.layers:
            sizes = zip(self.layers.layers, self.layers.sizes(list(self.values().values())), strict=True)
            return html_table(["layer", "units"], [(layer.name, size) for layer, size in sizes], self.name)
        pools = self.circuit.pools if self.circuit else ()
        return html_table(
            ["pool", "nodes"], [(pool.name, pool.stop - pool.start) for pool in pools], self.name
        )

    @property
    def source_hash(self) -> str:
        return digest(*(dependency.digest for dependency in self.dependencies))

    def values(self, overrides: Mapping[str, float] | None = None) -> dict[str, float]:
        """Every parameter's value, with some of them overridden."""
        return evaluate(self.parameters, overrides or {})

    def with_links_of(self, settings: Collection[str]) -> "Network":
        """The network with the links that these settings make, even where its source leaves them out."""
        if self.circuit is None:
            return self
        names = set(map(normal, settings))
        circuit = self.circuit.with_links_of([i for i, p in enumerate(self.parameters) if p.name in names])
        return self if circuit is self.circuit else evolve(self, circuit=circuit)


@frozen(eq=False)
class Part:
    """A network whose layers are in another too, as `NAME.layer`, and whose weights they start with."""

    name: str
    network: Network
    folder: str  # of its source, from that of the other; empty if it is bundled


TRAINED = "trained weights"


@frozen(eq=False)
class Trained:
    """What a weights file or checkpoint holds. With its network, it runs without the source."""

    weights: Weights
    network: Network | None

"""What follows from a network's wiring: who sends to whom, how large each group is, and which weights there are."""

from collections.abc import Iterable, Mapping, Sequence

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.groups import Activation, Attention, Blend, Dropout, Group, Instant, Maximum, Radial, Sum
from netc.ir.ports import LayerPort
from netc.ir.projections import Bias, Dense, Projection
from netc.ir.recipe import Phase
from netc.ir.stages import Clock, Events, Once, Stage, Ticks
from netc.ir.task import LENGTH, MEASURES, OF_SETTLING, STRENGTH

# Most of a logistic output's units should be off at any step. Started at 0.5, their large common error would
# saturate the layers below, and a short training would learn nothing.
_OUTPUT_BIAS = -4.0
_CODED_SPREAD = 0.5  # few units of a pattern are on, so its weights need not shrink with its size


class SizeError(NetcError):
    def __init__(self, message: str, group: int = 0) -> None:
        super().__init__(message)
        self.group = group


class Layout:
    def __init__(
        self,
        groups: Sequence[Group],
        projections: Sequence[Projection],
        stages: Sequence[Stage],
        ports: Sequence[LayerPort],
        training_words: int,
    ) -> None:
        self._groups = groups
        self._ports = ports
        self._training_words = training_words
        self.stage_of = [number for number, stage in enumerate(stages) for _ in stage.groups]
        self.clocks: list[Clock] = [stages[number].clock for number in self.stage_of]
        self.layers = range(
            sum(not isinstance(clock, Ticks) for clock in self.clocks)
        )  # the groups before the ticks
        self.events = next((clock for clock in self.clocks if isinstance(clock, Events)), None)
        self.incoming: list[list[Projection]] = [[] for _ in groups]
        self.biases: dict[int, Bias] = {}
        for projection in projections:
            if isinstance(projection.form, Bias):
                self.biases[projection.receiver] = projection.form
            else:
                self.incoming[projection.receiver].append(projection)

    def senders(self, group: int) -> list[int]:
        return [projection.sender for projection in self.incoming[group]]

    def source(self, projection: Projection) -> int:
        """The group that a projection comes from, whether or not through dropout."""
        sender = projection.sender
        return self.senders(sender)[0] if isinstance(self._groups[sender].rule, Dropout) else sender

    def feeders(self, groups: Iterable[int]) -> set[int]:
        """Some groups, and all that they depend on."""
        found = list(groups)
        for group in found:
            found += set(self.senders(group)).difference(found)
        return set(found)

    def learners(self, phase: Phase | None = None) -> set[int]:
        """The groups whose incoming weights are trained, in one phase or in any."""
        frozen = phase.frozen if phase else ()
        return {group for group, bias in self.biases.items() if not bias.frozen and group not in frozen}

    def sizes(self, values: Mapping[str, float]) -> list[int]:
        """Each group's units."""
        numbers = list(values.values())
        sizes: list[int] = []
        for index, group in enumerate(self._groups):
            match group.rule:
                case Dropout() | Attention():
                    size = sizes[self.senders(index)[0]]
                case Radial():
                    size = self._training_words
                case Sum() | Maximum():
                    size = 1
                case Blend(code):
                    size = self._own_size(self._groups[code], numbers)
                case _:
                    size = self._own_size(group, numbers)
            sizes.append(size)
            if index in self.layers:
                self._check_size(index, sizes)
        return sizes

    def _own_size(self, group: Group, numbers: Sequence[float]) -> int:
        if group.port != NONE:
            return len(self._ports[group.port].units)
        return len(group.labels) if group.size == NONE else int(numbers[group.size])

    def _check_size(self, index: int, sizes: Sequence[int]) -> None:
        group = self._groups[index]
        if not 1 <= sizes[index] <= limits.LAYER_WIDTH and not isinstance(group.rule, Radial):
            raise SizeError(
                f"'{group.name}' has {sizes[index]:,} units; a layer has 1 to {limits.LAYER_WIDTH:,}", index
            )
        if isinstance(group.rule, Attention) and sizes[self.senders(index)[1]] != sizes[index]:
            memory, query = (
                f"'{self._groups[sender].name}' has {sizes[sender]}" for sender in self.senders(index)
            )
            raise SizeError(
                f"'{group.name}' compares layers of one size, but {memory} units and {query}", index
            )

    def blocks(self, sizes: Sequence[int]) -> dict[str, tuple[int, int]]:
        """The shape of each block of weights, as senders by receivers."""
        shapes = {}
        for index, bias in self.biases.items():
            receivers = sizes[index] * self._groups[index].gates
            shapes[bias.block] = (1, receivers)
            for projection, dense in self.dense(index):
                shapes[dense.block] = (sizes[projection.sender], receivers)
        if sum(rows * columns for rows, columns in shapes.values()) > limits.WEIGHTS:
            raise SizeError(f"these layers have more than the limit of {limits.WEIGHTS:,} weights")
        return shapes

    def initial_weights(self, values: Mapping[str, float]) -> dict[str, float]:
        """For each block: the value at which a bias starts, or how far from 0 weights are drawn."""
        numbers = list(values.values())
        sizes = self.sizes(values)
        found = {}
        for index, bias in self.biases.items():
            group = self._groups[index]
            is_sparse = group.is_output and group.rule == Instant(Activation.LOGISTIC) and not self.events
            usual = _OUTPUT_BIAS if is_sparse else 0.0
            found[bias.block] = usual if bias.start == NONE else numbers[bias.start]
            for projection, dense in self.dense(index):
                is_coded = self._groups[projection.sender].port != NONE and not self.events
                usual = _CODED_SPREAD if is_coded else sizes[projection.sender] ** -0.5
                found[dense.block] = usual if dense.spread == NONE else numbers[dense.spread]
        return found

    def dense(self, group: int) -> list[tuple[Projection, Dense]]:
        return [(p, p.form) for p in self.incoming[group] if isinstance(p.form, Dense)]

    def takes_whole_words(self, group: Group) -> bool:
        return group.is_input and isinstance(port := self._ports[group.port], Coding) and port.whole

    def measures(self) -> list[str]:
        """What a formula for a latency, a decision or a target's input may use."""
        names = list(MEASURES)
        if self.events:
            return [*names, *OF_SETTLING] if self.events.settles else names
        for group, clock in zip(self._groups, self.clocks, strict=True):
            if group.is_output:
                names += [f"{group.name}.{measure}" for measure in MEASURES]
            if group.has_weights and isinstance(clock, Once):
                names.append(f"{group.name}.{STRENGTH}")
            if self.takes_whole_words(group):
                names.append(f"{group.name}.{LENGTH}")
            if isinstance(group.rule, Sum | Maximum):
                names.append(group.name)
        return names

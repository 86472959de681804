"""A lesion of a pool, layer or projection. It is applied to a copy, so no stored network changes."""

import numpy as np
from attrs import frozen

from netc.base.errors import UsageError, normal, unknown
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key

METHODS = ("remove_links", "remove_units", "scale_weights", "weight_noise", "activation_noise")
ON_UNITS = ("remove_units", "activation_noise")


@frozen
class Lesion:
    place: str  # a name, or SENDER->RECEIVER
    method: str
    severity: float

    def __attrs_post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(unknown("method of lesion", self.method, METHODS))
        if not 0 <= self.severity <= (1000 if self.method.endswith("noise") else 1):
            raise UsageError(
                f"the severity of {self.method} must be {'0 to 1,000' if self.method.endswith('noise') else 'from 0 to 1'}"
            )
        if self.method in ON_UNITS and "->" in self.place:
            raise UsageError(f"{self.method} needs a pool or a layer, and {self.place} is a projection")

    def __str__(self) -> str:
        return f"{self.place}:{self.method}:{self.severity:g}"

    @property
    def is_drawn(self) -> bool:
        """Whether each seed gives another damaged network."""
        return self.method not in ("scale_weights", "activation_noise")

    @property
    def sender(self) -> str:
        return self.place.rpartition("->")[0]

    @property
    def receiver(self) -> str:
        return self.place.rpartition("->")[2]

    def generator(self, seed: int, what: str) -> np.random.Generator:
        """Its draws do not depend on the severity, so a worse lesion includes a milder one."""
        return np.random.default_rng(stream_key(seed, "lesion", self.place, self.method, what))

    def removed(self, seed: int, what: str, count: int) -> Array:
        """Which of some units or links are removed: the severity's share of them, rounded at random."""
        generator = self.generator(seed, what)
        return generator.permutation(count) + generator.random() < self.severity * count

    def changed(self, weights: Array, seed: int, what: str, size: Array | float) -> Array:
        """The weights after a lesion of links. `size` is their typical size, which weight noise is a multiple of."""
        if self.method == "remove_links":
            return np.where(self.removed(seed, what, weights.size).reshape(weights.shape), 0, weights)
        if self.method == "scale_weights":
            return weights * np.float32(1 - self.severity)
        return (
            weights + self.severity * size * self.generator(seed, what).standard_normal(weights.shape)
        ).astype(np.float32)


def read_lesion(text: str, severity: float | None = None) -> Lesion:
    """From PLACE:METHOD:SEVERITY. A sweep gives the severity itself."""
    place, method, *rest = [*map(str.strip, normal(text).split(":")), ""][: max(2, text.count(":") + 1)]
    try:
        (value,) = map(float, rest) if rest or severity is None else (severity,)
    except ValueError:
        raise UsageError(
            f"'{text}' is not a lesion; write PLACE:METHOD:SEVERITY, as in words:remove_links:0.2"
        ) from None
    return Lesion(place.replace(" ", ""), method.replace("-", "_"), value)

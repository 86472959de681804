"""What a network is run under."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import Factory, field, frozen
from attrs.converters import optional

from netc.base.errors import NetcError, UsageError, unknown
from netc.ir.task import MEASURES, OF_SETTLING
from netrun.engine.lesions import Lesion, read_lesion
from netrun.threads import thread_count


def _lesions(lesions: Iterable[str | Lesion]) -> tuple[Lesion, ...]:
    listed = [lesions] if isinstance(lesions, str) else lesions
    return tuple(read_lesion(lesion) if isinstance(lesion, str) else lesion for lesion in listed)


@frozen(kw_only=True)
class Conditions:
    """It takes its values as the public functions do: lesions as text, and None for a default."""

    parameters: dict[str, float] = Factory(dict)  # those that differ from the source's
    lesions: tuple[Lesion, ...] = field(default=(), converter=_lesions)
    seed: int | None = None  # by default one is drawn, if anything is random
    weights: Path | None = field(default=None, converter=optional(Path))
    threads: int = field(default=None, converter=thread_count)
    pairs: bool = False  # whether each trial runs among its own stems alone
    latency: str | None = None  # a measure to use in place of the source's formula

    def __attrs_post_init__(self) -> None:
        if self.latency is not None and self.latency not in (*MEASURES, *OF_SETTLING):
            raise NetcError(unknown("latency measure", self.latency, [*MEASURES, *OF_SETTLING]))


def with_noise(parameters: Mapping[str, float] | None, noise: float | None = None) -> dict[str, float]:
    overrides = dict(parameters or {})
    if noise is not None and overrides.setdefault("noise", noise) is not noise:
        raise UsageError("the noise is given twice")
    return overrides

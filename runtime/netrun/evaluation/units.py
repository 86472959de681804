"""The unit of a column of latencies, and the values that are plausible in it."""

import math
from collections.abc import Callable, Sequence
from statistics import median

from attrs import frozen

from netc.base.errors import NetcError
from netc.base.tables import InputTable
from netrun.evaluation.latency_tables import Columns

_LARGEST_Z = 10
# A median that can only be in one unit. Between them lie slow seconds and the logarithms of milliseconds.
_SECONDS_BELOW, _MS_FROM, _MS_BELOW = 2, 100, 20_000
_LARGEST_LOG = 50

_TO_MS: dict[str, tuple[str, Callable[[float], float]]] = {
    "ms": ("in ms", float),
    "s": ("in seconds", lambda seconds: 1000 * seconds),
    "log10": ("in log10 ms", lambda log: 10 ** min(log, _LARGEST_LOG)),
    "ln": ("in ln ms", lambda log: math.exp(min(log, _LARGEST_LOG))),
}


@frozen
class Scale:
    name: str
    low: float  # of the plausible values, once converted
    high: float
    missing_up_to: float = 0  # codes such as -999
    to_ms: Callable[[float], float] | None = None

    @property
    def in_ms(self) -> bool:
        return self.to_ms is not None

    def value(self, time: float | None) -> float | None:
        if time is None or time <= self.missing_up_to:
            return None
        return self.to_ms(time) if self.to_ms else time


def scale_of(
    table: InputTable, column: str, times: Sequence[float | None], columns: Columns, are_trials: bool
) -> Scale:
    """Trials are trimmed in ms, so their unit must be certain. Means can be used on any scale."""
    present = [time for time in times if time is not None]
    if columns.unit == "other":
        return Scale("on a scale of its own", -math.inf, math.inf, -math.inf)
    if columns.unit:
        return _in_ms(columns.unit, columns)
    are_scores = _are_z_scores(present)
    typical = median([time for time in present if time > 0] or [_MS_FROM])
    if _MS_FROM <= typical < _MS_BELOW and not are_scores:
        return _in_ms("ms", columns)
    if not are_trials:
        if are_scores:
            return Scale("in z-scores", -_LARGEST_Z, _LARGEST_Z, -_LARGEST_Z)
        return Scale("on a scale of its own", typical / 10, typical * 10)
    if typical < _SECONDS_BELOW and not are_scores:
        return _in_ms("s", columns)
    shown = "lie on both sides of 0" if are_scores else f"have a median of {typical:.3g}"
    raise NetcError(
        f"{table.name}: the trials in '{table.headings[column]}' {shown}, so their unit is unclear; "
        "give --latency-unit ms, s, log10 or ln (of ms), or other to average them as they are"
    )


def _in_ms(unit: str, columns: Columns) -> Scale:
    name, to_ms = _TO_MS[unit]
    return Scale(name, *columns.trim, to_ms=to_ms)


def _are_z_scores(times: Sequence[float]) -> bool:
    """Whether a column is small numbers on both sides of 0, rather than times with a code for the missing."""
    small = [time for time in times if abs(time) < _LARGEST_Z]
    negative = [time for time in small if time < 0]
    most = 2 * len(small) > len(times)
    return most and (len(set(negative)) > 1 or any(time % 1 for time in negative))

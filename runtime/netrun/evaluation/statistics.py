"""Least squares, and the tests that are built on it."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from netrun.kernels.arrays import Array

_Z = float(special.ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    p: float | None = None


def _residual(y: Array, predictors: Sequence[Array]) -> tuple[float, int, Array]:
    """The residual sum of squares, the model's rank, and its coefficients after the intercept."""
    design = np.column_stack([np.ones(len(y)), *predictors])
    lengths = np.linalg.norm(design, axis=0).clip(1e-300)
    coefficients, _, rank, _ = np.linalg.lstsq(design / lengths, y, rcond=1e-10)
    return float(((y - design / lengths @ coefficients) ** 2).sum()), int(rank), coefficients[1:]


def _f_test(gain: float, terms: int, residual: float, spare: int) -> tuple[float, float]:
    if terms < 1 or spare < 1 or residual <= 0:
        return math.nan, math.nan
    ratio = max(0.0, gain) / terms / (residual / spare)
    return ratio, float(special.fdtrc(terms, spare, ratio))


def explained(y: Array, predictors: Sequence[Array], *, signed: bool = False) -> Estimate:
    """R² with Fisher's 95% interval and its F test. If `signed`, it takes the first predictor's sign."""
    n, total = len(y), float(((y - y.mean()) ** 2).sum()) if len(y) else 0.0
    if n < 4 or total == 0:
        return Estimate(math.nan, n=n)
    residual, rank, coefficients = _residual(y, predictors)
    if not 1 < rank < n - 1:
        return Estimate(math.nan, n=n)
    r = math.copysign(math.sqrt(max(0.0, 1 - residual / total)), coefficients[0] if signed else 1)
    centre, half = math.atanh(max(-1 + 1e-15, min(1 - 1e-15, r))), _Z / math.sqrt(n - rank - 1)
    value, low, high = (
        x * abs(x) if signed else max(0.0, x) ** 2
        for x in (r, math.tanh(centre - half), math.tanh(centre + half))
    )
    return Estimate(value, low, high, n, _f_test(total - residual, rank - 1, residual, n - rank)[1])


def interaction(y: Array, first: Array, second: Array) -> Estimate:
    """What the product of two variables adds to R² once both are in, with its sign and F test."""
    n, total = len(y), float(((y - y.mean()) ** 2).sum()) if len(y) else 0.0
    if n < 6 or total == 0 or first.std() == 0 or second.std() == 0:
        return Estimate(math.nan, n=n)
    before, low_rank, _ = _residual(y, [first, second])
    after, rank, coefficients = _residual(
        y, [first, second, (first - first.mean()) * (second - second.mean())]
    )
    return Estimate(
        math.copysign((before - after) / total, coefficients[2]),
        n=n,
        p=_f_test(before - after, rank - low_rank, after, n - rank)[1],
    )


def dummies(labels: Sequence[object] | Array) -> list[Array]:
    levels, codes = np.unique(np.asarray(labels), return_inverse=True)
    return [(codes == level).astype(float) for level in range(1, len(levels))]


def mean(values: Array) -> Estimate:
    """With Student's 95% interval."""
    n = len(values)
    if n < 2:
        return Estimate(float(values[0]) if n else math.nan, n=n)
    centre, half = (
        float(values.mean()),
        float(special.stdtrit(n - 1, 0.975) * values.std(ddof=1) / math.sqrt(n)),
    )
    return Estimate(centre, centre - half, centre + half, n)


def difference(first: Array, second: Array) -> Estimate:
    """The first mean less the second, with Welch's interval and test."""
    if min(len(first), len(second)) < 2 or first.std() + second.std() == 0:
        return Estimate(math.nan)
    a, b = first.var(ddof=1) / len(first), second.var(ddof=1) / len(second)
    freedom, error = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1)), math.sqrt(a + b)
    gap, half = float(first.mean() - second.mean()), float(special.stdtrit(freedom, 0.975) * error)
    return Estimate(
        gap,
        gap - half,
        gap + half,
        len(first) + len(second),
        float(2 * special.stdtr(freedom, -abs(gap) / error)),
    )


def anova(
    y: Array, factors: Mapping[str, Sequence[str]]
) -> dict[tuple[str, ...], tuple[float, int, int, float]]:
    """F, its two degrees of freedom and p for each main effect and interaction, by type II sums of squares."""
    terms = [term for size in range(1, len(factors) + 1) for term in combinations(factors, size)]
    columns = {
        term: dummies(["\0".join(cell) for cell in zip(*(factors[name] for name in term), strict=True)])
        for term in terms
    }
    residual, rank, _ = _residual(y, columns[terms[-1]])
    results = {}
    for term in terms:
        others = [column for other in terms if not set(term) <= set(other) for column in columns[other]]
        (without, low_rank, _), (within, high_rank, _) = (
            _residual(y, others),
            _residual(y, others + columns[term]),
        )
        ratio, p = _f_test(without - within, high_rank - low_rank, residual, len(y) - rank)
        results[term] = (ratio, high_rank - low_rank, len(y) - rank, p)
    return results

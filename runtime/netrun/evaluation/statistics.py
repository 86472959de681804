"""The estimates that an evaluation reports. Where the data allow none, the value is NaN.

statsmodels and scipy.stats take half a second to import, so the functions that need them import them.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, special

from netrun.kernels.arrays import Array

_UPPER_TAIL = 0.975  # of a 95% interval
_ROUNDING = 1e-10  # a relative difference below this is no difference


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    p: float | None = None


class FTest(NamedTuple):
    ratio: float
    df_effect: int
    df_error: int
    p: float


def _varies(values: Array) -> bool:
    return bool(np.ptp(values) > _ROUNDING * np.abs(values).max())


def _regression(y: Array, predictors: Sequence[Array]) -> Any:
    """Least squares with an intercept, on those of the predictors that the others do not determine."""
    from statsmodels.regression.linear_model import OLS

    design = np.array([np.ones(len(y)), *predictors], float).T
    design /= np.linalg.norm(design, axis=0).clip(1e-300)
    # Given redundant columns, as an empty cell makes, statsmodels may fit their rounding errors.
    triangle, order = linalg.qr(design, mode="raw", pivoting=True)[1:]
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _ROUNDING)
    return OLS(y, design[:, np.sort(order[:rank])], hasconst=True).fit(method="qr")


def _f_test(without: Any, within: Any, full: Any) -> FTest:
    """What one regression adds to another, against the error of the full model."""
    df_effect = int(without.df_resid - within.df_resid)
    df_error = int(full.df_resid)
    if df_effect < 1 or df_error < 1 or full.ssr <= 0:
        return FTest(math.nan, df_effect, df_error, math.nan)
    ratio = float(max(0.0, without.ssr - within.ssr) / df_effect / full.mse_resid)
    return FTest(ratio, df_effect, df_error, float(special.fdtrc(df_effect, df_error, ratio)))


def explained(y: Array, predictors: Sequence[Array]) -> Estimate:
    """R² with Fisher's 95% interval and its F test."""
    n = len(y)
    if n < 4 or not _varies(y):
        return Estimate(math.nan, n=n)
    fit = _regression(y, predictors)
    if fit.df_model < 1 or fit.df_resid < 2:
        return Estimate(math.nan, n=n)
    r_squared = max(0.0, float(fit.rsquared))
    with np.errstate(divide="ignore"):  # a perfect fit has an infinite z and F
        z = np.arctanh(math.sqrt(r_squared))
        p = float(fit.f_pvalue)
    half = special.ndtri(_UPPER_TAIL) / math.sqrt(fit.df_resid - 1)
    return Estimate(r_squared, max(0.0, math.tanh(z - half)) ** 2, math.tanh(z + half) ** 2, n, p)


def correlation(y: Array, x: Array) -> Estimate:
    """Pearson's r, with Fisher's 95% interval."""
    from scipy.stats import pearsonr

    if len(y) < 4 or not _varies(y) or not _varies(x):
        return Estimate(math.nan, n=len(y))
    result = pearsonr(x.astype(float), y.astype(float))
    low, high = result.confidence_interval()
    return Estimate(float(result.statistic), float(low), float(high), len(y), float(result.pvalue))


def effect(y: Array, x: Array) -> Estimate:
    """R², with the sign of the slope."""
    r = correlation(y, x)
    if r.low is None or r.high is None:
        return r
    return Estimate(r.value * abs(r.value), r.low * abs(r.low), r.high * abs(r.high), r.n, r.p)


def interaction(y: Array, first: Array, second: Array) -> Estimate:
    """What the product of two variables adds to R² once both are in, with its sign and F test."""
    if len(y) < 6 or not all(map(_varies, (y, first, second))):
        return Estimate(math.nan, n=len(y))
    product = (first - first.mean()) * (second - second.mean())
    before = _regression(y, [first, second])
    after = _regression(y, [first, second, product])
    gain = math.copysign(after.rsquared - before.rsquared, after.params[-1])
    return Estimate(gain, n=len(y), p=_f_test(before, after, after).p)


def dummies(labels: Sequence[object] | Array) -> list[Array]:
    """A column for each level of a factor but the first."""
    levels, codes = np.unique(np.asarray(labels), return_inverse=True)
    return [(codes == level).astype(float) for level in range(1, len(levels))]


def mean(values: Array) -> Estimate:
    """With Student's 95% interval."""
    n = len(values)
    if n < 2:
        return Estimate(float(values[0]) if n else math.nan, n=n)
    centre = float(values.mean())
    half = float(special.stdtrit(n - 1, _UPPER_TAIL) * values.std(ddof=1) / math.sqrt(n))
    return Estimate(centre, centre - half, centre + half, n)


def difference(first: Array, second: Array) -> Estimate:
    """The first mean less the second, with Welch's interval and test."""
    from statsmodels.stats.weightstats import CompareMeans

    if min(len(first), len(second)) < 2 or not (_varies(first) or _varies(second)):
        return Estimate(math.nan)
    samples = CompareMeans.from_data(first, second)
    low, high = samples.tconfint_diff(usevar="unequal")
    _, p, _ = samples.ttest_ind(usevar="unequal")
    gap = float(first.mean() - second.mean())
    return Estimate(gap, float(low), float(high), len(first) + len(second), float(p))


def anova(y: Array, factors: Mapping[str, Sequence[str]]) -> dict[tuple[str, ...], FTest]:
    """Each main effect and interaction, by type II sums of squares.

    It compares nested regressions, since statsmodels' `anova_lm` miscounts the degrees of freedom if a cell is empty.
    """
    terms = [term for size in range(1, len(factors) + 1) for term in combinations(factors, size)]
    columns = {}
    for term in terms:
        cells = zip(*(factors[name] for name in term), strict=True)
        columns[term] = dummies([repr(cell) for cell in cells])
    full = _regression(y, columns[terms[-1]])
    tests = {}
    for term in terms:
        others = [column for other in terms if not set(term) <= set(other) for column in columns[other]]
        tests[term] = _f_test(_regression(y, others), _regression(y, others + columns[term]), full)
    return tests

"""The regressions that a model's latencies have to beat. They know a word's frequency and form, and have no network."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from netc.ir.network import Network
from netrun.kernels.arrays import Array

USUAL = ("log_frequency", "length", "old20")
_VARIABLES = (*USUAL, "syllables")
_TERMS = [term for degree in (1, 2, 3) for term in combinations_with_replacement(_VARIABLES, degree)]
_LINE = 2  # weights: an intercept and a slope


def fitted_values(network: Network) -> int:
    """Its free parameters, and the line through people's latencies that any R² has."""
    return _LINE + sum(parameter.free is not None for parameter in network.parameters)


def terms(items: pd.DataFrame, weights: int) -> Array:
    """As [word, term]: the variables, their products in twos, and in threes, to make so many weights with an intercept."""
    centred = items[list(_VARIABLES)].astype(float)
    centred -= centred.mean()
    return np.array([centred[list(term)].prod(axis=1, skipna=False) for term in _TERMS[: weights - 1]]).T


def predictions(items: pd.DataFrame, latencies: pd.Series, weights: int) -> pd.Series:
    """Of one regression over all the words, as a model has one set of values for all."""
    design = np.column_stack([np.ones(len(items)), terms(items, weights)])
    known = np.isfinite(design).all(axis=1) & np.isfinite(latencies.to_numpy(float))
    found = np.linalg.lstsq(design[known], latencies[known], rcond=None)[0]
    return pd.Series(design @ found, items.index)

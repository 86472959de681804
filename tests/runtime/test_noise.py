"""The kernel's own noise: its distribution, and its independence along every axis."""

import numba
import numpy as np
import pytest
from scipy import stats

from netrun.kernels.lanes import WIDTH, load, store
from netrun.kernels.noise import LARGEST, normal_pair, random_bits, scramble, stream_key
from tick_reference import box_muller


@numba.njit
def transform(length, angle):
    z = np.empty((2, len(angle)), np.float32)
    for start in range(0, len(angle), WIDTH):
        even, odd = normal_pair(load(length, start), load(angle, start))
        store(z[0], start, even)
        store(z[1], start, odd)
    return z


@numba.njit
def draw(key, steps, nodes, runs):
    keys = np.array([scramble(key, run) for run in range(runs)])
    low, high = keys.astype(np.uint32), (keys >> np.uint64(32)).astype(np.uint32)
    z = np.empty((steps, nodes, runs), np.float32)
    for step, pair in np.ndindex(steps, nodes // 2):
        place = scramble(scramble(np.uint64(0), step), 2 * pair)
        for run in range(0, runs, WIDTH):
            even, odd = normal_pair(*random_bits(load(low, run), load(high, run), place))
            store(z[step, 2 * pair], run, even)
            store(z[step, 2 * pair + 1], run, odd)
    return z


def sample(seed=1, target="a", shape=(64, 64, 2048)):
    return draw(np.uint64(stream_key(seed, "noise", target)), *shape).astype(np.float64)


@pytest.fixture(scope="module")
def z():
    return sample()


def test_the_transform_is_right_out_to_the_last_bit():
    length = np.geomspace(1, 2**31 - 2**24, 100 * WIDTH).astype(np.uint32)
    angle = np.random.default_rng(0).integers(2**32, size=len(length), dtype=np.uint32)
    exact = np.array(box_muller(length, angle))
    assert 6.4 < abs(exact).max() < LARGEST
    np.testing.assert_allclose(transform(length, angle), exact, atol=1e-4)


def test_moments(z):
    for power, mean, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs((z**power).mean() - mean) < 4 * np.sqrt(variance / z.size)


@pytest.mark.parametrize("cut", [1, 2, 3, 4, 4.5])
def test_tails(z, cut):
    for count in ((z > cut).sum(), (z < -cut).sum()):
        assert stats.binomtest(int(count), z.size, stats.norm.sf(cut)).pvalue > 1e-4


def assert_independent(a, b):
    assert abs((a * b).mean()) < 4.5 / np.sqrt(a.size)
    assert abs(((a * a - 1) * (b * b - 1)).mean()) < 4.5 * 2 / np.sqrt(a.size)


@pytest.mark.parametrize("axis", range(3), ids=["steps", "nodes", "runs"])
@pytest.mark.parametrize("lag", [1, 2, 32])
def test_neighbours_are_independent(z, axis, lag):
    along = np.moveaxis(z, axis, 0)
    assert_independent(along[lag:], along[:-lag])


def test_no_pair_of_nodes_or_of_runs_is_correlated(z):
    for series in (z[:4].reshape(256, -1), z.reshape(-1, z.shape[2]).T[:256]):
        pairs = np.corrcoef(series)[np.triu_indices(256, 1)] * np.sqrt(series.shape[1])
        assert abs(pairs).max() < 5.5
        assert pairs.std() == pytest.approx(1, abs=0.02)


def test_targets_and_seeds_are_independent(z):
    assert_independent(z, sample(target="b"))
    assert_independent(z, sample(seed=2))

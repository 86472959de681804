"""Randomness as a pure function of seed, stream, run, step and node."""

import hashlib

import numpy as np

from netrun.kernels.functions import minus_two_log
from netrun.kernels.jit import inline
from netrun.kernels.lanes import Lanes, absolute, bits_of, counting, fma, from_bits, sqrt, to_float

# Chebyshev interpolants, lowest power first, each good to 1e-5.
_SINE = (1.57079513, -0.645925721, 0.0795000068, -0.00437058594)  # sin(t pi/2) / t, in t squared
_COSINE = (0.999993202, -1.23348283, 0.252575771, -0.0190927573)  # cos(t pi/2), in t squared
LARGEST = 6.6  # no normal number that we draw is further from 0


def stream_key(seed: int, *stream: str) -> int:
    """64 bits that start the random numbers for one purpose and item."""
    return int.from_bytes(hashlib.sha256("\0".join([str(seed), *stream]).encode()).digest()[:8], "little")


@inline
def scramble(key: np.uint64, counter: int) -> np.uint64:
    """The `counter`-th 64 random bits from a key (the SplitMix64 generator, which can jump)."""
    x = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inline
def random_bits(low: Lanes, high: Lanes, place: np.uint64) -> tuple[Lanes, Lanes]:
    """Two words a lane, from the halves of each run's key and a scrambled place. Both are well mixed already."""
    a = (low ^ np.uint32(place)) * 0x21F0AAAD
    a ^= a >> 16
    b = (a + (high ^ np.uint32(place >> np.uint64(32)))) * 0x735A2D97
    b ^= b >> 15
    return b, (a ^ b) * 0x2C1B3C6D


@inline
def squared_radius(bits: Lanes) -> Lanes:
    """-2 ln u, for the uniform u in 31 of the bits."""
    return absolute(minus_two_log(to_float((bits & 0x7FFFFFFF) | 1), 31))


@inline
def normal_pair(length: Lanes, angle: Lanes) -> tuple[Lanes, Lanes]:
    """Two independent standard normal numbers, by Box and Muller. The angle's last bit picks the half plane."""
    radius = from_bits(bits_of(sqrt(squared_radius(length))) ^ (angle << 31))
    t = to_float(angle) * 2.0**-31
    t2 = t * t
    s = _SINE
    c = _COSINE
    sine = fma(fma(fma(t2, s[3], s[2]), t2, s[1]), t2, s[0]) * t
    return radius * fma(fma(fma(t2, c[3], c[2]), t2, c[1]), t2, c[0]), radius * sine


@inline
def unit_bits(key: np.uint64, first_unit: int) -> tuple[Lanes, Lanes]:
    """Two random words for each of the units from `first_unit` on, given a scrambled key."""
    spread = (counting(first_unit) + np.uint32(key >> np.uint64(16))) * 0x1E3779B1
    spread ^= spread >> 15
    return random_bits(spread, spread * 0x05EBCA6B, key)

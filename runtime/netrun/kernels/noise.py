"""Randomness as a pure function of seed, stream, run, step and node."""

import hashlib

import numpy as np

from netrun.kernels.functions import log2
from netrun.kernels.jit import inline
from netrun.kernels.lanes import Lanes, absolute, bits_of, fma, from_bits, sqrt, to_float

# The normal quantile of an upper tail p, as a polynomial in sqrt(-log2 p) - 3. Good to 5e-5, out to 6.3 SD.
_QUANTILE = (
    2.88563514,
    1.30898831,
    -0.0314608603,
    0.00823005431,
    -0.00220761125,
    0.000442416485,
    -9.4680876e-05,
    7.5274007e-05,
    -3.28139731e-05,
    4.61080457e-06,
)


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
def random_bits(low: Lanes, high: Lanes, step: int, node: int) -> Lanes:
    """32 bits a lane, from the two halves of each run's key. Both inputs are well mixed already."""
    place = scramble(np.uint64(0), (step << 32) + node)
    x = (low ^ np.uint32(place)) * 0x21F0AAAD
    x = ((x ^ (x >> 16)) + (high ^ np.uint32(place >> np.uint64(32)))) * 0x735A2D97
    return x ^ (x >> 15)


@inline
def signed_depth(bits: Lanes) -> Lanes:
    """Half of the inverse normal distribution: 31 bits pick a tail area p, and this is ±(-log2 p)."""
    tail = fma(to_float(bits & 0x7FFFFFFF), 2.0**-32, 2.0**-33)
    return from_bits(bits_of(log2(tail)) ^ (bits & 0x80000000))


@inline
def quantile(depth: Lanes) -> Lanes:
    """The other half: the standard normal number that cuts off that tail."""
    s, c = sqrt(absolute(depth)) - 3.0, _QUANTILE
    s2 = s * s
    s4 = s2 * s2
    low = fma(fma(s, c[3], c[2]), s2, fma(s, c[1], c[0]))
    middle = fma(fma(s, c[7], c[6]), s2, fma(s, c[5], c[4]))
    z = fma(fma(fma(s, c[9], c[8]), s4, middle), s4, low)
    return from_bits(bits_of(z) ^ (bits_of(depth) & 0x80000000))

"""Elementary functions on lanes, since the C library's take one number at a time."""

import math

from netrun.kernels.jit import inline
from netrun.kernels.lanes import Lanes, bits_of, fma, from_bits, maximum, minimum, to_float

# Chebyshev interpolants, lowest power first. The tests bound their errors.
_EXP2 = (1.0, 0.693147188, 0.240221075, 0.0555035711, 0.00967603192, 0.00133908634)  # on -1/2..1/2
_LOG = (
    0.999994396,
    0.250400985,
    0.0788058576,
    0.0493033334,
    -0.0181394389,
    0.0259189898,
)  # -2 ln(1 - d/2) / d
_ROUNDER = 1.5 * 2**23  # adding this leaves a float's nearest whole number in its last bits
_LOG2_E, _TWO_LN_2 = math.log2(math.e), 2 * math.log(2)


@inline
def exp(x: Lanes) -> Lanes:
    """Held within about 1e-13..1e13, so that nothing downstream overflows or becomes subnormal."""
    power, c = minimum(43.0, maximum(-43.0, x * _LOG2_E)), _EXP2  # in this order, NaN stays NaN
    shifted = power + _ROUNDER
    f = power - (shifted - _ROUNDER)
    fraction = fma(fma(fma(fma(fma(f, c[5], c[4]), f, c[3]), f, c[2]), f, c[1]), f, c[0])
    return fraction * from_bits((bits_of(shifted) + 127) << 23)


@inline
def minus_two_log(x: Lanes, doublings: int) -> Lanes:
    """-2 ln(x / 2^doublings), for positive x, to within 1e-5."""
    bits, c = bits_of(x), _LOG
    d = 2.0 - from_bits((bits & 0x007FFFFF) | 0x3F800000)
    octaves = to_float((126 + doublings) - (bits >> 23)) * _TWO_LN_2
    return fma(fma(fma(fma(fma(fma(d, c[5], c[4]), d, c[3]), d, c[2]), d, c[1]), d, c[0]), d, octaves)


@inline
def logistic(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp(-x))


@inline
def tanh(x: Lanes) -> Lanes:
    return 1.0 - 2.0 / (1.0 + exp(x + x))

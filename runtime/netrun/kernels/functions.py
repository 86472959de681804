"""Elementary functions on lanes, since the C library's take one number at a time."""

from netrun.kernels.jit import inline
from netrun.kernels.lanes import Lanes, bits_of, fma, from_bits, to_float

# Polynomials are Chebyshev interpolants, lowest power first. The tests bound their errors.
_LOG2 = (2.44343872e-06, 1.44245353, -0.71731278, 0.454508492, -0.272697565, 0.117613084, -0.0245685347)


@inline
def log2(x: Lanes) -> Lanes:
    """For positive x, to within 4e-6."""
    bits, c = bits_of(x), _LOG2
    m = from_bits((bits & 0x007FFFFF) | 0x3F800000) - 1.0  # the mantissa, from 0 to 1
    m2 = m * m
    high = fma(fma(m2, c[6], fma(m, c[5], c[4])), m2, fma(m, c[3], c[2]))
    return fma(high, m2, fma(m, c[1], c[0])) + to_float((bits >> 23) - 127)

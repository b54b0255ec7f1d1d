"""A logarithm for lanes: the system's takes one value at a time."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, split_exponent

LN2 = np.log(2)


@kernel(forceinline=True)
def log2(value: Lanes) -> Lanes:
    """Within 2e-6, by the series of ln m = 2 artanh((m - 1) / (m + 1)). Finite at zero."""
    mantissa, exponent = split_exponent(value)
    s = (mantissa - 1) / (mantissa + 1)
    return exponent + 2 / LN2 * s * (1 + s * s * (1 / 3 + s * s * (1 / 5)))

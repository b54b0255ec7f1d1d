"""Bit operations that Numba lacks."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from forensics.kernels.jit import kernel


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    """How many bits of a uint64 are set."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@kernel(inline="always")
def pack_flags(flags: np.uint64) -> np.uint8:
    """Eight bytes, each 0 or 1, as the bits of one: the product adds them up in its top byte."""
    return np.uint8(flags * np.uint64(0x0102040810204080) >> np.uint64(56))

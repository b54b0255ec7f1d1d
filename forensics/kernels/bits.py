"""Bit operations that Numba lacks."""

from typing import Any

from llvmlite import ir
from numba import types

from forensics.kernels.instruction import instruction

_FLAGS = ir.VectorType(ir.IntType(8), 64)


@instruction
def count_ones(typing: Any, word: Any) -> Any:
    """How many bits of a uint64 are set."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@instruction
def pack_flags(typing: Any, flags: Any, start: Any) -> Any:
    """The 64 bytes of a uint8 array from `start` on, as the bits of a word, lowest first."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(context.make_array(flags)(context, builder, values[0]).data, values[1:])
        run = builder.load(builder.bitcast(first, _FLAGS.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", run, _FLAGS(None)), ir.IntType(64))

    return types.uint64(flags, types.intp), emit

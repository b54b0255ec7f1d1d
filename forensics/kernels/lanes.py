"""`Lanes`: a run of float32 values that a kernel holds in SIMD registers.

Arithmetic, `abs`, `min`, `max` and `round` work lane by lane, with a number standing for itself in
every lane; a comparison gives 1.0 or 0.0. Unlike a loop that the compiler vectorises, lanes add up
in an order that the source fixes, whatever the alignment. They exist only inside kernels, and
`load` and `store` check no bounds, so rows are padded to hold a whole run past their end.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from forensics.kernels.instruction import instruction

type Lanes = Any

_INT = ir.IntType(32)
_STORED = (types.float32, types.int32)
_FUSABLE = ("contract",)  # a product and a sum may become one instruction
_SQRT_HALF_BITS = 0x3F3504F3
_MANTISSA_BITS = 23


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.count))


def _pick(builder: Any, first: Any, second: Any, order: Any) -> Any:
    """The lanes of two runs laid end to end, in the given order."""
    order = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(order))


def _spread(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    if isinstance(kind, _LanesType):
        return value
    number = context.cast(builder, value, kind, types.float32)
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INT(0))
    return _pick(builder, single, single, [0] * count)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Where `array[index]` is, or `array.flat[index]` for a lone index."""
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    if isinstance(index_kind, types.Integer):
        return builder.gep(array.data, [values[1]])
    index = cgutils.unpack_tuple(builder, values[1])
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        kind, symbol = ir.FunctionType(lanes.type, [lanes.type]), f"{name}.v{lanes.type.count}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), [lanes])

    return emit


def _compare(relation: str) -> Callable[..., Any]:
    return lambda b, x, y: b.select(b.fcmp_ordered(relation, x, y), x.type(1.0), x.type(0.0))


def _lanewise(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Teach a Python operator or built-in to work on lanes."""

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, operands: Any, _: Any) -> Any:
            return next((kind(*operands) for kind in operands if type(kind) is _LanesType), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, operands = signature.return_type.count, zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *operand, count) for operand in operands))

    lower_builtin(function, _LanesType)(lower)
    for pair in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *pair)(lower)


_lanewise(operator.add, lambda b, x, y: b.fadd(x, y, flags=_FUSABLE))
_lanewise(operator.iadd, lambda b, x, y: b.fadd(x, y, flags=_FUSABLE))
_lanewise(operator.sub, lambda b, x, y: b.fsub(x, y, flags=_FUSABLE))
_lanewise(operator.isub, lambda b, x, y: b.fsub(x, y, flags=_FUSABLE))
_lanewise(operator.mul, lambda b, x, y: b.fmul(x, y, flags=_FUSABLE))
_lanewise(operator.truediv, lambda b, x, y: b.fdiv(x, y))
_lanewise(operator.eq, _compare("=="))
_lanewise(operator.lt, _compare("<"))
_lanewise(operator.ge, _compare(">="))
_lanewise(min, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_lanewise(max, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_lanewise(abs, _llvm("llvm.fabs"))
_lanewise(round, _llvm("llvm.rint"))


@instruction
def zeros(typing: Any, count: Any) -> Any:
    """`count` lanes of zero. Counts are constants: literals or globals."""
    kind = _LanesType(count.literal_value)
    return kind(count), lambda context, *_: context.get_value_type(kind)(None)


@instruction
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """The `count` values of a C-contiguous float32 or int32 array that start at `index`."""
    kind = _LanesType(count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        stored = ir.VectorType(context.get_data_type(array.dtype), kind.count)
        run = builder.load(builder.bitcast(address, stored.as_pointer()), align=4)
        whole = array.dtype == types.int32
        return builder.sitofp(run, context.get_value_type(kind)) if whole else run

    return (kind(array, index, count), emit) if array.dtype in _STORED else None


@instruction
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes to a C-contiguous float32 or int32 array from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        run = values[2]
        if array.dtype == types.int32:
            run = builder.fptosi(run, ir.VectorType(_INT, lanes.count))
        address = _address(context, builder, signature, values)
        builder.store(run, builder.bitcast(address, run.type.as_pointer()), align=4)

    return (types.none(array, index, lanes), emit) if array.dtype in _STORED else None


@instruction
def total(typing: Any, lanes: Any) -> Any:
    """The sum of a power-of-two count of lanes, added half onto half."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        run = values[0]
        while half := run.type.count // 2:
            halves = range(half), range(half, 2 * half)
            run = builder.fadd(*(_pick(builder, run, run, order) for order in halves))
        return builder.extract_element(run, _INT(0))

    return types.float32(lanes), emit


@instruction
def sign_bits(typing: Any, lanes: Any) -> Any:
    """An integer with a bit set for each negative lane, lowest first."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers = ir.VectorType(_INT, lanes.count)
        flags = builder.icmp_signed("<", builder.bitcast(values[0], integers), integers(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(lanes.count)), ir.IntType(64))

    return types.int64(lanes), emit


@instruction
def interleave(typing: Any, even: Any, odd: Any) -> Any:
    """One run, twice as long, that takes its lanes from two in turn."""
    order = [i // 2 + i % 2 * even.count for i in range(2 * even.count)]
    return _LanesType(len(order))(even, odd), lambda _, b, __, x: _pick(b, x[0], x[1], order)


@instruction
def deinterleave(typing: Any, lanes: Any) -> Any:
    """The even lanes and the odd lanes."""
    pair = types.UniTuple(_LanesType(lanes.count // 2), 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        orders = range(0, lanes.count, 2), range(1, lanes.count, 2)
        halves = [_pick(builder, values[0], values[0], order) for order in orders]
        return context.make_tuple(builder, pair, halves)

    return pair(lanes), emit


@instruction
def split_exponent(typing: Any, lanes: Any) -> Any:
    """Positive lanes as (m, e) of m × 2**e, with m between √½ and √2."""
    pair, integers = types.UniTuple(lanes, 2), ir.VectorType(_INT, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats, places = values[0].type, integers(_MANTISSA_BITS)
        bits = builder.bitcast(values[0], integers)
        exponent = builder.ashr(builder.sub(bits, integers(_SQRT_HALF_BITS)), places)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, places)), floats)
        return context.make_tuple(builder, pair, [mantissa, builder.sitofp(exponent, floats)])

    return pair(lanes), emit

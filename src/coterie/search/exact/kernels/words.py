"""Bit instructions that only branch and bound needs, as Numba primitives."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_I64 = ir.IntType(64)


@intrinsic  # type: ignore[untyped-decorator]
def highest_bit(_: Any, word: Any) -> Any:
    """The position of the highest set bit; -1 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(_I64(63), builder.ctlz(values[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def without_lowest(_: Any, vector: Any) -> Any:
    """Each lane with its lowest set bit cleared."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        ones = values[0].type([1] * values[0].type.count)
        return builder.and_(values[0], builder.sub(values[0], ones))

    return vector(vector), emit


@intrinsic  # type: ignore[untyped-decorator]
def widened(_: Any, word: Any, shift: Any) -> Any:
    """The low and the high word of ``word << shift``, for a shift below 128."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        both = builder.shl(*(builder.zext(value, wide) for value in values))
        halves = [builder.trunc(half, _I64) for half in (both, builder.lshr(both, wide(64)))]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.int64, 2)(types.int64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def extract(_: Any, word: Any, mask: Any) -> Any:
    """The bits of `word` that `mask` picks, packed together at the low end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+bmi2" not in context.codegen().magic_tuple()[2]:
            return _extract_bit_by_bit(builder, *values)
        kind = ir.FunctionType(_I64, [_I64, _I64])
        pext = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pext.64")
        return builder.call(pext, values)

    return types.int64(types.int64, types.int64), emit


def _extract_bit_by_bit(builder: Any, word: Any, mask: Any) -> Any:
    packed = cgutils.alloca_once_value(builder, _I64(0))
    rest = cgutils.alloca_once_value(builder, mask)
    with cgutils.for_range(builder, builder.ctpop(mask)) as loop:
        left = builder.load(rest)
        bit = builder.and_(builder.lshr(word, builder.cttz(left, ir.IntType(1)(0))), _I64(1))
        builder.store(builder.or_(builder.load(packed), builder.shl(bit, loop.index)), packed)
        builder.store(builder.and_(left, builder.sub(left, _I64(1))), rest)
    return builder.load(packed)

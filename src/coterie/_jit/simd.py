"""Vectors of eight 64-bit lanes, and bit instructions, as Numba primitives.

Numba does not vectorise a masked maximum or a loop over a few words, and the search is made of
those. These primitives emit portable LLVM vectors, which become one AVX-512 instruction, two AVX2
ones, and so on. They exist only inside kernels. Vectors support ``& | ^ ~`` (integers) and
``+ - *`` (floats). Floats may also be float32, except in `largest`; such
vectors have `SINGLE_LANES` lanes, or `REPLICAS`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
SINGLE_LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8
"""One register's worth, so that a kernel can count on how many vectors stay in registers."""

REPLICAS = 16
"""The lanes of `load_replicas` and `splat_replicas`: the same on every machine, as answers are."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any, count: int | None = None) -> None:
        self.lane = lane
        self.count = count or (SINGLE_LANES if lane == types.float32 else LANES)
        super().__init__(name=f"Vector({lane}, {self.count})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.lane).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


def _define_operator(
    symbol: Callable[..., Any], instruction: str, arity: int = 2, **options: Any
) -> None:
    def result(a: Any, b: Any = None) -> Any:
        return a if isinstance(a, _Vector) and b in (a, None) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, **options)

    type_callable(symbol)(lambda context: result)
    lower_builtin(symbol, *[_Vector] * arity)(emit)


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.invert, "not_", arity=1)
_define_operator(operator.add, "fadd", flags=["contract"])
_define_operator(operator.sub, "fsub", flags=["contract"])
_define_operator(operator.mul, "fmul", flags=["contract"])


def _address(context: Any, builder: Any, array_type: Any, kind: Any, array: Any, index: Any) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, _I64(kind.count - 1))):
            cgutils.do_boundscheck(context, builder, end, fields.nitems)
    vector = context.get_value_type(kind)
    return builder.bitcast(builder.gep(fields.data, [index]), vector.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(order))(order))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    # Promising that there is no NaN makes this one instruction, which a mask can then govern.
    kind = ir.FunctionType(a.type, [a.type, a.type])
    name = f"llvm.maxnum.v{a.type.count}{a.type.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, [a, b], fastmath=("nnan", "nsz"))


def _as_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), _I64)


def _emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    address = _address(context, builder, array, signature.return_type, *values)
    return builder.load(address, align=array.dtype.bitwidth // 8)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[index:index + 8]`` of a contiguous array."""
    return _Vector(array.dtype)(array, types.int64), _emit_load


@intrinsic
def load_replicas(_: Any, array: Any, index: Any) -> Any:
    """``array[index:index + REPLICAS]`` of a contiguous array."""
    return _Vector(array.dtype, REPLICAS)(array, types.int64), _emit_load


@intrinsic
def eight_bits(_: Any, words: Any, index: Any) -> Any:
    """Bits ``8 * index`` to ``8 * index + 7`` of an array of words: a mask for `where`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = context.make_array(words)(context, builder, values[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(
                context, builder, builder.ashr(values[1], _I64(3)), fields.nitems
            )
        octets = builder.bitcast(fields.data, ir.IntType(8).as_pointer())
        return builder.zext(builder.load(builder.gep(octets, [values[1]])), _I64)

    return types.int64(words, types.int64), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """``array[index:index + 8] = vector``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, vector, *values[:2])
        builder.store(values[2], address, align=array.dtype.bitwidth // 8)

    return (types.none(array, types.int64, vector), emit) if vector.lane == array.dtype else None


def _emit_splat(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    blank = context.get_value_type(signature.return_type)(ir.Undefined)
    first = builder.insert_element(blank, values[0], _I32(0))
    return _shuffled(builder, first, [0] * signature.return_type.count)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    lane = value if isinstance(value, types.Float) else types.int64
    return _Vector(lane)(lane), _emit_splat


@intrinsic
def splat_replicas(_: Any, value: Any) -> Any:
    """The same number, as float32, in each of `REPLICAS` lanes."""
    return _Vector(types.float32, REPLICAS)(types.float32), _emit_splat


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """``vector[index]``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return vector.lane(vector, types.int64), emit


@intrinsic
def where(_: Any, bits: Any, a: Any, b: Any) -> Any:
    """Lane k of `a` where bit k of `bits` is set, otherwise of `b`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.trunc(values[0], ir.IntType(a.count))
        mask = builder.bitcast(mask, ir.VectorType(ir.IntType(1), a.count))
        return builder.select(mask, values[1], values[2])

    return a(types.int64, a, a), emit


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger float in each lane."""
    return a(a, a), lambda context, builder, signature, values: _larger(builder, *values)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The largest float of all lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        top = values[0]
        for step in (4, 2, 1):
            top = _larger(builder, top, _shuffled(builder, top, [k ^ step for k in range(LANES)]))
        return builder.extract_element(top, _I32(0))

    return types.float64(vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of all lanes, for floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, step = values[0], vector.count
        while step := step // 2:
            order = [k ^ step for k in range(vector.count)]
            sums = builder.fadd(sums, _shuffled(builder, sums, order))
        return builder.extract_element(sums, _I32(0))

    return vector.lane(vector), emit


@intrinsic
def at_least(_: Any, a: Any, b: Any) -> Any:
    """Bit k says whether ``a[k] >= b[k]``, for floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_bits(builder, builder.fcmp_ordered(">=", *values))

    return types.int64(a, a), emit


@intrinsic
def nonzero(_: Any, vector: Any) -> Any:
    """Bit k says whether the integer in lane k is not 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_bits(builder, builder.icmp_unsigned("!=", values[0], values[0].type(None)))

    return types.int64(vector), emit


@intrinsic
def natural(_: Any, index: Any) -> Any:
    """An index that is not negative. Knowing that, the compiler omits Python's wrap-around."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(values[0], _I64(2**62 - 1))

    return types.int64(types.int64), emit


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def highest_bit(_: Any, word: Any) -> Any:
    """The position of the highest set bit; -1 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(_I64(63), builder.ctlz(values[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


@intrinsic
def without_lowest(_: Any, vector: Any) -> Any:
    """Each lane with its lowest set bit cleared."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        ones = values[0].type([1] * values[0].type.count)
        return builder.and_(values[0], builder.sub(values[0], ones))

    return vector(vector), emit


@intrinsic
def widened(_: Any, word: Any, shift: Any) -> Any:
    """The low and the high word of ``word << shift``, for a shift below 128."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        both = builder.shl(*(builder.zext(value, wide) for value in values))
        halves = [builder.trunc(half, _I64) for half in (both, builder.lshr(both, wide(64)))]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.int64, 2)(types.int64, types.int64), emit


@intrinsic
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


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array[index]`` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])

    return types.none(array, types.int64), emit

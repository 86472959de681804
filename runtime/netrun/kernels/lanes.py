"""Lanes: a fixed number of 32-bit values that numba treats as one number.

Arithmetic, comparisons and bit operations work lane by lane, and a plain number stands for itself in
every lane. LLVM maps lanes onto whatever vector registers the CPU has. Nothing is reassociated, so a
lane's result never depends on its neighbours. These functions work only inside kernels.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

# Four registers, where they are wide enough: that hides each instruction's latency.
AVX512 = "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES)
WIDTH = 64 if AVX512 else 32

Lanes = Any  # for annotations


class _Type(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, element: Any) -> None:
        super().__init__(f"lanes({scalar})")
        self.scalar, self.llvm = scalar, ir.VectorType(element, WIDTH)


@register_model(_Type)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Type) -> None:
        super().__init__(manager, lanes, lanes.llvm)


_INT, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS = _Type(types.float32, ir.FloatType())
_WORDS = _Type(types.uint32, _INT)
_MASK = _Type(types.boolean, ir.IntType(1))
_OF_ARRAY = {types.float32: _FLOATS, types.uint32: _WORDS}


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _Type) -> Any:
    if isinstance(given, _Type):
        return value
    first = builder.insert_element(
        wanted.llvm(None), context.cast(builder, value, given, wanted.scalar), _INT(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))


def _common(operands: Any) -> _Type | None:
    """The lanes that some operands share, if they are lanes of one kind and plain numbers."""
    kinds = {operand for operand in operands if not isinstance(operand, types.Number)}
    return kind if len(kinds) == 1 and isinstance(kind := kinds.pop(), _Type) else None


def _define(function: Any, count: int, result: Callable[..., Any], emit: Callable[..., Any]) -> Any:
    """Teach numba a function: `result` gives its type from the arguments' types, and `emit` its code."""
    typers = (lambda a: result(a), lambda a, b: result(a, b), lambda a, b, c: result(a, b, c))
    type_callable(function)(lambda context: typers[count - 1])
    if getattr(function, "__module__", None) != "_operator":
        lower_builtin(function, *[types.Any] * count)(emit)
        return function
    for kinds in [(_Type,)] if count == 1 else [(_Type, _Type), (_Type, types.Number), (types.Number, _Type)]:
        lower_builtin(function, *kinds)(emit)
    return function


def _named(name: str) -> Callable[..., Any]:
    def only_in_kernels(*arguments: Any) -> Any:
        raise TypeError(f"{name} works only inside a kernel")

    only_in_kernels.__name__ = only_in_kernels.__qualname__ = name
    return only_in_kernels


def _lanewise(function: Any, count: int, build: Callable[..., Any], result: Any = None) -> Any:
    """Define an operation from `build(builder, kind, *lanes)`. Its type is its operands', or `result`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = _common(signature.args)
        assert kind
        pairs = zip(values, signature.args, strict=True)
        return build(
            builder, kind, *(_spread(context, builder, value, given, kind) for value, given in pairs)
        )

    return _define(
        function, count, lambda *operands: _common(operands) and (result or _common(operands)), emit
    )


def _instruction(on_floats: str, on_words: str) -> Callable[..., Any]:
    return lambda builder, kind, *lanes: getattr(builder, on_floats if kind is _FLOATS else on_words)(*lanes)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, kind, *lanes: _instruction("fcmp_ordered", "icmp_unsigned")(
        builder, kind, sign, *lanes
    )


def _intrinsic(name: str) -> Callable[..., Any]:
    def build(builder: Any, kind: _Type, *lanes: Any) -> Any:
        shape = ir.FunctionType(kind.llvm, [kind.llvm] * len(lanes))
        return builder.call(
            cgutils.get_or_insert_function(
                builder.module, shape, f"llvm.{name}.v{WIDTH}{'f32' if kind is _FLOATS else 'i32'}"
            ),
            lanes,
        )

    return build


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, kind, a, b: builder.select(_comparison(sign)(builder, kind, a, b), a, b)


for _name, _on_floats, _on_words in (
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", "udiv"),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("lshift", "", "shl"),
    ("rshift", "", "lshr"),
):
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _lanewise(getattr(operator, _form), 2, _instruction(_on_floats, _on_words))
for _compare, _sign in ((operator.gt, ">"), (operator.lt, "<"), (operator.eq, "=="), (operator.ne, "!=")):
    _lanewise(_compare, 2, _comparison(_sign), _MASK)
_lanewise(operator.neg, 1, _instruction("fneg", "neg"))

fma = _lanewise(_named("fma"), 3, _intrinsic("fmuladd"))  # a * b + c
sqrt = _lanewise(_named("sqrt"), 1, _intrinsic("sqrt"))
absolute = _lanewise(_named("absolute"), 1, _intrinsic("fabs"))
maximum = _lanewise(_named("maximum"), 2, _extreme(">"))
minimum = _lanewise(_named("minimum"), 2, _extreme("<"))
bits_of = _lanewise(_named("bits_of"), 1, lambda builder, kind, a: builder.bitcast(a, _WORDS.llvm), _WORDS)
from_bits = _lanewise(
    _named("from_bits"), 1, lambda builder, kind, a: builder.bitcast(a, _FLOATS.llvm), _FLOATS
)
count_bits = _lanewise(_named("count_bits"), 1, _intrinsic("ctpop"))
to_float = _lanewise(_named("to_float"), 1, lambda builder, kind, a: builder.sitofp(a, _FLOATS.llvm), _FLOATS)


def _as_integer(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), _LONG)


def _emit_first(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    lane = builder.cttz(_as_integer(builder, values[1]), ir.IntType(1)(1))
    return builder.fptosi(builder.extract_element(values[0], lane), _LONG)


# A mask as an integer, with a bit for each lane; and the whole number in the first lane of a mask that has one.
lane_bits = _lanewise(
    _named("lane_bits"), 1, lambda builder, kind, mask: _as_integer(builder, mask), types.int64
)
first_of = _define(_named("first_of"), 2, lambda lanes, mask: types.int64, _emit_first)


def _fold(builder: Any, kind: _Type, lanes: Any, combine: Callable[..., Any]) -> Any:
    """Fold the lanes by halves, which leaves the result in every lane."""
    for shift in range(WIDTH.bit_length() - 1):
        partners = ir.VectorType(_INT, WIDTH)([lane ^ (WIDTH >> shift + 1) for lane in range(WIDTH)])
        lanes = combine(builder, kind, lanes, builder.shuffle_vector(lanes, lanes, partners))
    return lanes


sum_of = _lanewise(_named("sum_of"), 1, partial(_fold, combine=_instruction("fadd", "add")))
max_of = _lanewise(_named("max_of"), 1, partial(_fold, combine=_extreme(">")))
scalar_of = _lanewise(
    _named("scalar_of"), 1, lambda builder, kind, a: builder.extract_element(a, _INT(0)), types.float32
)
# 0, 1, 2... plus a number
counting = _define(
    _named("counting"),
    1,
    lambda start: _WORDS,
    lambda context, builder, signature, values: builder.add(
        _WORDS.llvm(list(range(WIDTH))), _spread(context, builder, values[0], signature.args[0], _WORDS)
    ),
)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, offset = signature.args[:2]
    data = context.make_array(array)(context, builder, values[0]).data
    place = builder.gep(data, [context.cast(builder, values[1], offset, types.intp)])
    return builder.bitcast(place, _OF_ARRAY[array.dtype].llvm.as_pointer())


def _emit_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    lanes = _spread(context, builder, values[2], signature.args[2], _OF_ARRAY[signature.args[0].dtype])
    builder.store(lanes, _address(context, builder, signature, values), align=4)
    return context.get_dummy_value()


def _emit_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    choices = (_spread(context, builder, values[i], signature.args[i], signature.return_type) for i in (1, 2))
    return builder.select(values[0], *choices)


# `load(array, offset)` and `store(array, offset, lanes)` count elements from a contiguous array's start.
load = _define(
    _named("load"),
    2,
    lambda array, offset: _OF_ARRAY[array.dtype],
    lambda context, builder, *call: builder.load(_address(context, builder, *call), align=4),
)
store = _define(_named("store"), 3, lambda array, offset, lanes: types.none, _emit_store)
where = _define(_named("where"), 3, lambda mask, yes, no: _common((yes, no)) or _FLOATS, _emit_where)
splat = _define(
    _named("splat"),
    1,
    lambda number: _FLOATS,
    lambda context, builder, signature, values: _spread(
        context, builder, values[0], signature.args[0], _FLOATS
    ),
)

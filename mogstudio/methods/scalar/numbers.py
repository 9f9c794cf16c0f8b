"""LLVM code for operations on single numbers. Each gives Python's result, or fails.

Python itself says what class a result has. It is computed in 64 bits, and must then fit that class.
"""

import ctypes
import math
import operator
from functools import cache, partial, reduce
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors

from mogstudio.methods.scalar import builtin
from mogstudio.methods.scalar.numba_types import classes_of, is_number, is_whole, number_type, plain
from mogstudio.methods.scalar.operations import COMPARISONS, F32, F64, I64, TOO_BIG, Emitter, Value, power

_CHECKED = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_TO_WHOLE = {int: "trunc", math.trunc: "trunc", math.floor: "floor", math.ceil: "ceil", round: "rint"}
_OPERATORS = {*_CHECKED, operator.truediv, operator.floordiv, operator.mod, operator.neg, operator.pos, abs}
_OPERATORS |= {operator.and_, operator.or_, operator.xor, operator.invert, operator.lshift, operator.rshift}
_UFUNCS = {np.add: operator.add, np.subtract: operator.sub, np.multiply: operator.mul, np.power: pow}
_EXACT_UFUNCS = {np.sqrt, np.abs, np.minimum, np.maximum, np.floor, np.ceil, np.rint, np.square, np.hypot}
"""Numba's code for these gives the same floats as NumPy's, and is quicker."""


def calculate(emit: Emitter, function: Any, values: list[Value]) -> Value | None:
    """None leaves the matter to Numba. TypeError means that a rule can't do this."""
    kinds = [getattr(value.type, "type", value.type) for value in values]
    home = str(getattr(function, "__module__", "")).partition(".")[0]
    if home == "numpy" or isinstance(function, np.ufunc):
        if not all(map(is_number, kinds)) and function is not np.searchsorted:
            raise TypeError
        return _numpy(emit, function, list(map(emit.present, values)))
    if not kinds or not all(map(is_number, kinds)):
        return None
    if function in (operator.is_, operator.is_not) and any(classes_of(each) != {bool} for each in kinds):
        raise TypeError
    handler = _HANDLERS.get(function, _math if home == "math" else None)
    return handler and handler(emit, function, *map(emit.present, values))


def _result_type(function: Any, *values: Value) -> Any:
    def samples(kind: Any) -> list[Any]:
        if isinstance(kind, types.Array):
            return [np.ones([1] * kind.ndim, each) for each in classes_of(kind.dtype)]
        if not is_number(kind):
            raise TypeError
        return [each(1) for each in classes_of(kind)]

    with np.errstate(all="ignore"):
        results = [function(*each) for each in product(*(samples(value.type) for value in values))]
    if not all(isinstance(each, int | float | np.generic) for each in results):
        raise TypeError
    return number_type(set(map(type, results)))


def _wide(emit: Emitter, value: Value, kind: Any) -> Value:
    """As an int64 if `kind` is whole, and else as a float64."""
    if is_whole(kind):
        return Value(types.int64, emit.cast(value, types.int64))
    return Value(types.float64, emit.as_float(value))


def _fitted(emit: Emitter, value: Value, kind: Any) -> Value:
    """Fail unless each class that `kind` may have at run time would hold the same value."""
    builder, number, classes = emit.builder, _wide(emit, value, kind), classes_of(kind)
    for each in sorted(classes - {float, np.float64, np.float32}, key=str):
        low, high = _limits(each)
        if not is_whole(kind):
            emit.require(emit.compare(">", number.ir, max(low - 1, -(2**53))), TOO_BIG)
            emit.require(emit.compare("<", number.ir, min(high + 1, 2**53)), TOO_BIG)
        elif each not in (int, bool):
            emit.require(builder.icmp_signed(">=", number.ir, I64(low)), TOO_BIG)
            emit.require(builder.icmp_signed("<=", number.ir, I64(min(high, 2**63 - 1))), TOO_BIG)
    if np.float32 in classes:
        single = builder.fpext(builder.fptrunc(number.ir, F32), F64)
        if len(classes) > 1:
            emit.require(builder.fcmp_ordered("==", single, number.ir), TOO_BIG)
        number = Value(types.float64, single)
    return Value(kind, emit.cast(number, kind))


def _limits(whole: type) -> tuple[int, int]:
    if whole is np.bool_:
        return 0, 1
    limits = np.iinfo(np.int64 if whole in (int, bool) else whole)
    return limits.min, limits.max


def _operands(emit: Emitter, kind: Any, *values: Value) -> list[Value]:
    return [_wide(emit, _fitted(emit, value, kind), kind) for value in values]


def _numbas(emit: Emitter, function: Any, values: list[Value]) -> Value:
    """Numba's own code for the function."""
    typing, kinds = emit.context.typing_context, tuple(plain(value.type) for value in values)
    try:
        callee = typing.resolve_value_type(function)
        signature = typing.resolve_function_type(callee, kinds, {})
    except (errors.TypingError, ValueError):
        signature = None
    if not signature:
        raise TypeError
    for value in values:
        if plain(value.type) == types.int64:  # the one whole number whose negative doesn't fit
            emit.require(emit.builder.icmp_signed("!=", value.ir, I64(-(2**63))), TOO_BIG)
    arguments = [emit.cast(value, kind) for value, kind in zip(values, signature.args, strict=False)]
    arguments += [emit.context.get_constant_null(omitted) for omitted in signature.args[len(values) :]]
    return Value(signature.return_type, emit.context.get_function(callee, signature)(emit.builder, arguments))


def _numpys(emit: Emitter, ufunc: np.ufunc, values: list[Value], kind: Any) -> Value:
    """NumPy's own loop for one float. On some processors its last digit isn't that of C's function."""
    builder, single = emit.builder, classes_of(kind) == {np.float32}
    letter = "f" if single else "d"
    index = ufunc.types.index(f"{letter * len(values)}->{letter}")
    # In C's PyUFuncObject, the header and four ints come before the loops and their data.
    tables = (ctypes.POINTER(ctypes.c_int64) * 2).from_address(id(ufunc) + object.__basicsize__ + 16)
    loop, data = (table[index] if table else 0 for table in tables)
    numbers = [builder.fptrunc(value.ir, F32) if single else value.ir for value in values]
    places = [cgutils.alloca_once_value(builder, number) for number in (*numbers, numbers[0])]
    arrays = places, [I64(1)], [I64(0)] * len(places)  # the operands, their count and their strides
    arguments = [cgutils.alloca_once_value(builder, cgutils.pack_array(builder, each)) for each in arrays]
    signature = ir.FunctionType(ir.VoidType(), [*(each.type for each in arguments), I64])
    builder.call(builder.inttoptr(I64(loop), signature.as_pointer()), [*arguments, I64(data)])
    return _fitted(
        emit, Value(types.float64, emit.finite(builder.fpext(builder.load(places[-1]), F64))), kind
    )


def _operator(emit: Emitter, function: Any, *values: Value) -> Value:
    builder, kind = emit.builder, _result_type(function, *values)
    if function is operator.truediv and all(classes_of(value.type) - {float} for value in values):
        # Python divides two whole numbers without rounding them first.
        values = tuple(Value(types.float64, emit.cast(value, types.float64)) for value in values)
    operands = _operands(emit, kind, *values)
    left, right = operands[0].ir, operands[-1].ir
    if is_whole(kind) and function in _CHECKED:
        pair = getattr(builder, f"{_CHECKED[function]}_with_overflow")(left, right)
        emit.require(builder.not_(builder.extract_value(pair, 1)), TOO_BIG)
        result = builder.extract_value(pair, 0)
    elif function in (operator.lshift, operator.rshift):
        emit.require(builder.icmp_signed(">=", right, I64(0)))
        short = builder.icmp_signed("<", right, I64(63))
        right = builder.select(short, right, I64(63))
        result = builder.ashr(left, right) if function is operator.rshift else builder.shl(left, right)
        if function is operator.lshift:
            kept = builder.icmp_signed("==", builder.ashr(result, right), left)
            emit.require(builder.and_(short, kept), TOO_BIG)
    elif function is operator.invert and classes_of(kind) in (
        {np.bool_},
        {np.uint8},
        {np.uint16},
        {np.uint32},
    ):
        result = builder.xor(left, I64(_limits(*classes_of(kind))[1]))
    else:
        result = _numbas(emit, function, operands).ir
    return _fitted(emit, Value(operands[0].type, result), kind)


def _divmod(emit: Emitter, _: Any, *values: Value) -> Value:
    quotient, rest = (_operator(emit, each, *values) for each in (operator.floordiv, operator.mod))
    kind = types.UniTuple(rest.type, 2)
    return Value(kind, emit.context.make_tuple(emit.builder, kind, [quotient.ir, rest.ir]))


def _power(emit: Emitter, function: Any, base: Value, exponent: Value) -> Value:
    kind = _result_type(function, base, exponent)
    if int in classes_of(kind) and getattr(exponent.type, "literal_value", -1) < 0:
        kind = number_type(classes_of(kind) | {float})  # as for 2 ** -1
    operands = _operands(emit, kind, base, exponent)
    if is_whole(kind):
        return _fitted(emit, emit.call(builtin.whole_power, *operands), kind)
    single = classes_of(kind) == {np.float32}
    if classes_of(kind) - classes_of(base.type) - classes_of(exponent.type) == {np.float64}:
        return _numpys(emit, np.power, operands, kind)  # as NumPy does when it has to convert both
    result = power(emit, operands[0].ir, operands[1].ir, single)
    return _fitted(emit, Value(types.float64, result), kind)


def _comparison(emit: Emitter, function: Any, first: Value, second: Value) -> Value:
    builder, symbol, kind = emit.builder, COMPARISONS[function], _result_type(function, first, second)
    if is_whole(first.type) and is_whole(second.type):
        left, right = (emit.cast(value, types.int64) for value in (first, second))
        return Value(kind, builder.icmp_signed(symbol, left, right))
    common = _result_type(operator.add, first, second)
    if np.float32 in classes_of(common):
        first, second = _operands(emit, common, first, second)
    left, right = emit.as_float(first), emit.as_float(second)
    emit.require(builder.fcmp_ordered("ord", left, right))
    for value in (first, second):
        if is_whole(value.type):
            with builder.if_then(builder.fcmp_ordered("==", left, right)):
                emit.cast(value, types.float64)  # which fails if only rounding made them equal
    return Value(kind, builder.fcmp_ordered(symbol, left, right))


def _extreme(emit: Emitter, function: Any, *values: Value) -> Value:
    def pick(beats: Any, best: Value, other: Value) -> Value:
        kind = number_type(classes_of(best.type) | classes_of(other.type))
        wins = _comparison(emit, beats, other, best).ir
        return Value(kind, emit.builder.select(wins, emit.cast(other, kind), emit.cast(best, kind)))

    if len(values) < 2:
        raise TypeError
    return reduce(partial(pick, operator.gt if function is max else operator.lt), values)


def _to_whole(emit: Emitter, function: Any, value: Value) -> Value:
    if is_whole(value.type):
        return _wide(emit, value, types.int64)
    number = emit.intrinsic(_TO_WHOLE[function], emit.finite(emit.as_float(value)))
    emit.require(emit.compare("<", emit.intrinsic("fabs", number), 2.0**63), TOO_BIG)
    return Value(types.int64, emit.builder.fptosi(number, I64))


def _round(emit: Emitter, function: Any, value: Value, digits: Value | None = None) -> Value:
    if digits is None:
        return _to_whole(emit, function, value)
    kind = _result_type(function, value, digits)
    if is_whole(kind):
        rounding: Any = builtin.round_whole
    elif classes_of(kind) <= {int, float}:
        rounding = builtin.round_float
    elif classes_of(kind) == {np.float64}:
        rounding = builtin.round_numpy
    else:
        raise TypeError
    return _fitted(
        emit, emit.call(rounding, _wide(emit, value, kind), _wide(emit, digits, types.int64)), kind
    )


def _math(emit: Emitter, function: Any, *values: Value) -> Value:
    whole = function in (math.gcd, math.ldexp)
    operands = [_wide(emit, value, value.type if whole else types.float64) for value in values]
    if function is math.pow and len(values) == 2:
        return Value(types.float64, power(emit, operands[0].ir, operands[1].ir))
    if function is math.hypot and len(values) == 2:
        return emit.call(builtin.hypot, *operands)
    if function in (math.gamma, math.lgamma) and len(values) == 1:
        address = I64(ctypes.cast(_callback(function), ctypes.c_void_p).value)
        pointer = emit.builder.inttoptr(address, ir.FunctionType(F64, [F64]).as_pointer())
        return Value(types.float64, emit.finite(emit.builder.call(pointer, [operands[0].ir])))
    result = _numbas(emit, function, operands)
    if result.type == types.float64:
        emit.finite(result.ir)  # Python raises where C gives NaN or an infinity
    return result


@cache
def _callback(function: Any) -> Any:
    """Python's own function, which is slow to call, where C's has other digits."""

    def call(number: float) -> float:
        try:
            return function(number)
        except (ValueError, OverflowError):
            return math.nan

    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(call)


def _numpy(emit: Emitter, function: Any, values: list[Value]) -> Value:
    kind = _result_type(function, *values)
    if isinstance(function, type):
        (value,) = values
        if isinstance(kind, types.Boolean):
            return Value(kind, emit.cast(value, kind))
        return _fitted(emit, _to_whole(emit, int, value) if is_whole(kind) else value, kind)
    if np.float32 in classes_of(kind) and (len(classes_of(kind)) > 1 or not isinstance(function, np.ufunc)):
        raise TypeError  # we can't follow its rounding
    if isinstance(function, np.ufunc) and not isinstance(kind, types.Boolean):
        values = _operands(emit, kind, *values)
        if not is_whole(kind) and function not in _EXACT_UFUNCS:
            return _numpys(emit, function, values, kind)
    if function in _UFUNCS:
        return _fitted(emit, _HANDLERS[_UFUNCS[function]](emit, _UFUNCS[function], *values), kind)
    return _fitted(emit, _numbas(emit, function, values), kind)


_HANDLERS: dict[Any, Any] = {
    **dict.fromkeys(_OPERATORS, _operator),
    **dict.fromkeys(COMPARISONS, _comparison),
    **dict.fromkeys(_TO_WHOLE, _to_whole),
    **dict.fromkeys((operator.pow, pow), _power),
    **dict.fromkeys((min, max), _extreme),
    round: _round,
    divmod: _divmod,
    float: lambda emit, _, value: _wide(emit, value, types.float64),
}

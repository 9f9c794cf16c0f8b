"""LLVM code for operations on single numbers. Each gives Python's result, or fails.

Python itself says what class a result has. It is computed in 64 bits.

## Numbers

A compiled rule gives what the same Python gives, to the last digit, or an error at its line. These can differ
in the last digit: NumPy's functions, such as `np.exp`; `**` on a NumPy number; `math.hypot`, `math.gamma` and
`math.lgamma`; and `a ** 2`, which is `a * a`.

These are errors:

- A whole number that needs more than 64 bits, or a shift by 64 or more. Write `h = (h * 31 + level) %
  1_000_003`.
- A whole number past 2⁵³ that is compared with a float, or is a float on some paths, as in `max(d, 0) ** 8`
  or `2**t`. Write `max(d, 0.0) ** 8` or `2.0**t`.
- Arithmetic whose result has a NumPy type other than `int64` or `float64`, such as `TABLE[i] + 200` for
  `uint8`. Write `int(TABLE[i]) + 200`.
- A NumPy function of a whole table, such as `TABLE.mean()`. Make it a constant of the file.
- `round(a, n)` for a whole number, or with places that are negative or change. Write `round(a / 10) * 10`.

From Python 3.12 on, `sum` adds floats more exactly, and so does a rule's.
"""

import math
import operator
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import errors

from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler import builtin
from mogstudio.methods.rule_compiler.numba_types import classes_of, is_number, is_whole, number_type, plain
from mogstudio.methods.rule_compiler.operations import COMPARISONS, F64, I64, TOO_BIG, Emitter, Value, power

_CHECKED = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_TO_WHOLE = {int: "trunc", math.trunc: "trunc", math.floor: "floor", math.ceil: "ceil", round: "rint"}
_OPERATORS = {*_CHECKED, operator.truediv, operator.floordiv, operator.mod, operator.neg, operator.pos, abs}
_OPERATORS |= {operator.and_, operator.or_, operator.xor, operator.invert, operator.lshift, operator.rshift}
_WIDE = {bool, int, float, np.bool_, np.int64, np.float64}
"""NumPy's smaller types wrap and round in ways of their own, so a rule only reads them."""


def calculate(emit: Emitter, function: Any, values: list[Value]) -> Value | None:
    """None leaves the matter to Numba. TypeError means that a rule can't do this."""
    kinds = [getattr(value.type, "type", value.type) for value in values]
    home = str(getattr(function, "__module__", "")).partition(".")[0]
    if function is np.searchsorted and len(values) == 2:  # it takes a table, but adds nothing up
        return Value(number_type({np.int64}), _numbas(emit, function, values).ir)
    if home == "numpy" or isinstance(function, np.ufunc):
        return _numpy(emit, function, list(map(emit.present, values)))
    if not kinds or not all(map(is_number, kinds)):
        return None
    if function in (operator.is_, operator.is_not) and any(classes_of(each) != {bool} for each in kinds):
        raise TypeError
    handler = _HANDLERS.get(function, _math if home == "math" else None)
    return handler and handler(emit, function, *map(emit.present, values))


def _result_type(function: Any, *values: Value) -> Any:
    if not all(is_number(value.type) for value in values):
        raise TypeError
    samples = product(*([each(1) for each in classes_of(value.type)] for value in values))
    with np.errstate(all="ignore"):
        classes = {type(function(*each)) for each in samples}
    if not all(issubclass(each, int | float | np.generic) for each in classes):
        raise TypeError
    if narrow := sorted(each.__name__ for each in classes - _WIDE):
        raise InputError(f"a rule can't compute in {narrow[0]}: put int(...) or float(...) round the number")
    return number_type(classes)


def _wide(emit: Emitter, value: Value, kind: Any) -> Value:
    """As an int64 if `kind` is whole, and else as a float64."""
    if is_whole(kind):
        return Value(types.int64, emit.cast(value, types.int64))
    return Value(types.float64, emit.as_float(value))


def _fitted(emit: Emitter, value: Value, kind: Any) -> Value:
    """A number that is only sometimes a float must be small enough to be exact either way."""
    number = _wide(emit, value, kind)
    if not is_whole(kind) and not classes_of(kind) <= {float, np.float64}:
        emit.require(emit.compare("<", emit.intrinsic("fabs", number.ir), 2.0**53), TOO_BIG)
    return Value(kind, emit.cast(number, kind))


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


def _operator(emit: Emitter, function: Any, *values: Value) -> Value:
    builder, kind = emit.builder, _result_type(function, *values)
    if np.bool_ in classes_of(kind) and function in (operator.add, operator.invert):
        raise TypeError  # NumPy takes these for `or` and `not`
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
        emit.require(builder.icmp_unsigned("<", right, I64(64)), TOO_BIG)
        result = builder.ashr(left, right) if function is operator.rshift else builder.shl(left, right)
        if function is operator.lshift:
            emit.require(builder.icmp_signed("==", builder.ashr(result, right), left), TOO_BIG)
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
    return _fitted(emit, Value(types.float64, power(emit, operands[0].ir, operands[1].ir)), kind)


def _comparison(emit: Emitter, function: Any, first: Value, second: Value) -> Value:
    builder, symbol, kind = emit.builder, COMPARISONS[function], _result_type(function, first, second)
    if is_whole(first.type) and is_whole(second.type):
        left, right = (emit.cast(value, types.int64) for value in (first, second))
        return Value(kind, builder.icmp_signed(symbol, left, right))
    _result_type(operator.truediv, first, second)  # NumPy may compare in float32, which this refuses
    left, right = (emit.cast(value, types.float64) for value in (first, second))
    emit.require(builder.fcmp_ordered("ord", left, right))
    return Value(kind, builder.fcmp_ordered(symbol, left, right))


def _extreme(emit: Emitter, function: Any, *values: Value) -> Value:
    def pick(beats: Any, best: Value, other: Value) -> Value:
        kind = number_type(classes_of(best.type) | classes_of(other.type))
        wins = _comparison(emit, beats, other, best).ir
        return Value(kind, emit.builder.select(wins, emit.cast(other, kind), emit.cast(best, kind)))

    if len(values) < 2:
        raise TypeError
    return reduce(partial(pick, operator.gt if function is max else operator.lt), values)


def _to_whole(emit: Emitter, function: Any, value: Value, *digits: Value) -> Value:
    if digits:
        return _to_decimals(emit, function, value, *digits)
    if is_whole(value.type):
        return _wide(emit, value, types.int64)
    number = emit.intrinsic(_TO_WHOLE[function], emit.finite(emit.as_float(value)))
    emit.require(emit.compare("<", emit.intrinsic("fabs", number), 2.0**63), TOO_BIG)
    return Value(types.int64, emit.builder.fptosi(number, I64))


def _to_decimals(emit: Emitter, function: Any, value: Value, digits: Value) -> Value:
    places = getattr(digits.type, "literal_value", -1)
    if function is not round or classes_of(value.type) != {float} or not 0 <= places <= 22:
        raise InputError("in a rule, round(a, 2) needs a float and a fixed number of places, from 0 to 22")
    builder, number, scale = emit.builder, emit.as_float(value), F64(10.0**places)
    scaled = builder.fmul(number, scale)
    whole = emit.intrinsic("rint", scaled)
    # A product can be rounded onto a half, as for 2.675. Then what it lost says which way to go.
    lost = emit.intrinsic("fma", number, scale, builder.fneg(scaled))
    on_half = emit.compare("==", emit.intrinsic("fabs", builder.fsub(scaled, whole)), 0.5)
    beside = builder.fadd(scaled, emit.intrinsic("copysign", F64(0.5), lost))
    whole = builder.select(builder.and_(on_half, emit.compare("!=", lost, 0)), beside, whole)
    has_more_places = emit.compare("<", emit.intrinsic("fabs", scaled), 2.0**53)
    return Value(types.float64, builder.select(has_more_places, builder.fdiv(whole, scale), number))


def _math(emit: Emitter, function: Any, *values: Value) -> Value:
    whole = function in (math.gcd, math.ldexp)
    operands = [_wide(emit, value, value.type if whole else types.float64) for value in values]
    if function is math.pow and len(values) == 2:
        return Value(types.float64, power(emit, operands[0].ir, operands[1].ir))
    result = _numbas(emit, function, operands)
    if result.type == types.float64:
        emit.finite(result.ir)  # Python raises where C gives NaN or an infinity
    return result


def _numpy(emit: Emitter, function: Any, values: list[Value]) -> Value:
    """Numba's code for it, whose last digit may not be NumPy's."""
    if function is np.float32 and len(values) == 1 and is_number(values[0].type):
        single = emit.builder.fptrunc(emit.cast(values[0], types.float64), ir.FloatType())
        return Value(number_type({np.float32}), emit.builder.fpext(single, F64))
    kind = _result_type(function, *values)
    if function is np.power and is_whole(kind):
        return _fitted(emit, _power(emit, np.power, *values), kind)
    if isinstance(function, type) and is_whole(kind):
        raise TypeError  # Numba doesn't check that the number fits
    result = _fitted(emit, _numbas(emit, function, values), kind)
    return result if is_whole(kind) else Value(kind, emit.finite(result.ir))


_HANDLERS: dict[Any, Any] = {
    **dict.fromkeys(_OPERATORS, _operator),
    **dict.fromkeys(COMPARISONS, _comparison),
    **dict.fromkeys(_TO_WHOLE, _to_whole),
    **dict.fromkeys((operator.pow, pow), _power),
    **dict.fromkeys((min, max), _extreme),
    divmod: _divmod,
    float: lambda emit, _, value: _wide(emit, value, types.float64),
}

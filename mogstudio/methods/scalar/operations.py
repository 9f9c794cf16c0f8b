"""LLVM code for arithmetic in a rule. It gives the results of `colour`, and fails where that raises.

Each operation returns its value, or None to leave the matter to Numba.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_cast

from mogstudio.common import GREY
from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.scalar import colour
from mogstudio.methods.scalar.numba_types import COLOUR, DOUBLES, FLAGS, Choice, ColourType, is_number

I32, I64 = ir.IntType(32), ir.IntType(64)
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}


class Value(NamedTuple):
    type: Any
    ir: Any


class Emitter:
    """An LLVM builder, with the few steps that operations share."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def cast(self, value: Value, kind: Any) -> Any:
        return self.context.cast(self.builder, value.ir, value.type, kind)

    def present(self, value: Value) -> Value:
        """Fail if it is None."""
        if isinstance(value.type, types.Optional):
            return Value(value.type.type, self.cast(value, value.type.type))
        return value

    def require(self, condition: Any) -> None:
        """Fail unless it holds, in every channel."""
        with cgutils.if_unlikely(self.builder, self.builder.not_(self.every(condition))):
            self.context.call_conv.return_user_exc(self.builder)

    def every(self, flags: Any) -> Any:
        if not isinstance(flags.type, ir.VectorType):
            return flags
        return self.builder.icmp_unsigned("==", self.builder.bitcast(flags, ir.IntType(4)), ir.IntType(4)(15))

    def compare(self, symbol: str, value: Any, limit: float) -> Any:
        return self.builder.fcmp_ordered(symbol, value, constant(value.type, limit))

    def intrinsic(self, name: str, *operands: Any) -> Any:
        kind = operands[0].type
        name = f"llvm.{name}.{'v4' * (kind == DOUBLES)}f64"
        signature = ir.FunctionType(kind, [kind] * len(operands))
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, signature, name), operands
        )

    def finite(self, value: Any) -> Any:
        self.require(self.compare("<", self.intrinsic("fabs", value), math.inf))
        return value

    def known_finite(self, number: Any) -> Any:
        """For one that was checked when it was stored, so that LLVM drops later checks."""
        self.builder.assume(self.compare("<", self.intrinsic("fabs", number), math.inf))
        return number

    def channels(self, vector: Any) -> list[Any]:
        return [self.builder.extract_element(vector, I32(channel)) for channel in range(3)]

    def vector(self, levels: list[Any]) -> Any:
        """From one level or three. The fourth lane repeats the third."""
        vector = ir.VectorType(levels[0].type, 4)(ir.Undefined)
        for lane, level in enumerate(levels):
            vector = self.builder.insert_element(vector, level, I32(lane))
        lanes = ir.VectorType(I32, 4)([min(lane, len(levels) - 1) for lane in range(4)])
        return self.builder.shuffle_vector(vector, vector, lanes)

    def alike(self, *values: Value) -> tuple[Any, list[Any]]:
        """The values as colours if one of them is, and else as float64."""
        kind = COLOUR if any(value.type == COLOUR for value in values) else types.float64
        return kind, [self.cast(value, kind) for value in values]


def constant(kind: Any, number: float) -> Any:
    return kind([float(number)] * 4 if kind == DOUBLES else float(number))


@lower_cast(types.Number, ColourType)
@lower_cast(types.Boolean, ColourType)
@lower_cast(types.IntegerLiteral, ColourType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return Emitter(context, builder).vector([context.cast(builder, value, source, types.float64)])


def _arithmetic(instruction: str, emit: Emitter, first: Value, second: Value) -> Value | None:
    if COLOUR not in (first.type, second.type):
        return None
    _, (left, right) = emit.alike(first, second)
    if instruction == "fdiv":
        emit.require(emit.compare("!=", right, 0))
    return Value(COLOUR, getattr(emit.builder, instruction)(left, right))


def _power(emit: Emitter, base: Value, power: Value) -> Value | None:
    known = power.type.literal_value if isinstance(power.type, types.IntegerLiteral) else -1
    if isinstance(base.type, types.Integer) and known >= 0:
        return None
    kind, (left, right) = emit.alike(base, power)
    if known == 2:
        return Value(kind, emit.builder.fmul(left, left))
    return Value(kind, emit.finite(emit.intrinsic("pow", left, right)))


def _are_whole(*values: Value) -> bool:
    return all(isinstance(value.type, types.Integer | types.Boolean) for value in values)


def _comparison(symbol: str, emit: Emitter, first: Value, second: Value) -> Value | None:
    if _are_whole(first, second):
        return None
    kind, (left, right) = emit.alike(first, second)
    emit.require(emit.builder.fcmp_ordered("ord", left, right))
    return Value(FLAGS if kind == COLOUR else types.boolean, emit.builder.fcmp_ordered(symbol, left, right))


def _pick(symbol: str, emit: Emitter, first: Any, second: Any) -> Any:
    if first.type == I64:
        return emit.builder.select(emit.builder.icmp_signed(symbol, second, first), second, first)
    emit.require(emit.builder.fcmp_ordered("ord", first, second))
    return emit.builder.select(emit.builder.fcmp_ordered(symbol, second, first), second, first)


def _channelwise_extreme(symbol: str, emit: Emitter, first: Value, second: Value) -> Value:
    kind, operands = emit.alike(first, second)
    return Value(kind, _pick(symbol, emit, *operands))


def _extreme(symbol: str, emit: Emitter, *values: Value) -> Value | None:
    if [value.type for value in values] == [COLOUR]:
        return Value(types.float64, reduce(partial(_pick, symbol, emit), emit.channels(values[0].ir)))
    if len(values) < 2:
        return None
    if any(value.type == COLOUR for value in values):
        raise InputError("for colours use maximum(a, b) or minimum(a, b), which mogstudio exports")
    kind = types.int64 if _are_whole(*values) else types.float64
    return Value(kind, reduce(partial(_pick, symbol, emit), [emit.cast(value, kind) for value in values]))


def _function(name: str, emit: Emitter, value: Value) -> Value:
    kind, (operand,) = emit.alike(value)
    if name != "exp":
        emit.require(emit.compare(">=" if name == "sqrt" else ">", operand, 0))
    result = emit.intrinsic(name, operand)
    return Value(kind, emit.finite(result) if name == "exp" else result)


def _for_colours(function: Callable[[Emitter, Any], Value]) -> Callable[..., Value | None]:
    return lambda emit, value: function(emit, value.ir) if value.type == COLOUR else None


def _fold(instruction: str, emit: Emitter, vector: Any) -> Value:
    return Value(types.float64, reduce(getattr(emit.builder, instruction), emit.channels(vector)))


def _colour(emit: Emitter, *levels: Value) -> Value | None:
    if len(levels) not in (1, 3) or not all(is_number(level.type) for level in levels):
        return None
    return Value(COLOUR, emit.vector(emit.alike(*levels)[1]))


def _noise(emit: Emitter, *keys: Value) -> Value:
    builder, state = emit.builder, I64(0)
    for key in keys:
        for number in emit.channels(key.ir) if key.type == COLOUR else [emit.cast(key, types.float64)]:
            state = builder.add(builder.add(state, I64(colour.NOISE_STEPS[0])), builder.bitcast(number, I64))
            for shift, factor in zip((30, 27, 31), (*colour.NOISE_STEPS[1:], 1), strict=True):
                state = builder.mul(builder.xor(state, builder.lshr(state, I64(shift))), I64(factor))
    number = builder.sitofp(builder.lshr(state, I64(11)), ir.DoubleType())
    return Value(types.float64, builder.fmul(number, constant(number.type, 2.0**-53)))


_ON_NUMBERS: dict[Any, Callable[..., Value | None]] = {
    operator.add: partial(_arithmetic, "fadd"),
    operator.sub: partial(_arithmetic, "fsub"),
    operator.mul: partial(_arithmetic, "fmul"),
    operator.truediv: partial(_arithmetic, "fdiv"),
    operator.pow: _power,
    pow: _power,
    float: lambda emit, value: (
        Value(types.float64, emit.cast(value, types.float64)) if is_number(value.type) else None
    ),
    **{function: partial(_comparison, symbol) for function, symbol in _COMPARISONS.items()},
    operator.neg: _for_colours(lambda emit, vector: Value(COLOUR, emit.builder.fneg(vector))),
    abs: _for_colours(lambda emit, vector: Value(COLOUR, emit.intrinsic("fabs", vector))),
    sum: _for_colours(partial(_fold, "fadd")),
    math.prod: _for_colours(partial(_fold, "fmul")),
    colour.grey: _for_colours(
        lambda emit, vector: _fold("fadd", emit, emit.builder.fmul(vector, DOUBLES([*GREY, 0.0])))
    ),
    max: partial(_extreme, ">"),
    min: partial(_extreme, "<"),
    colour.maximum: partial(_channelwise_extreme, ">"),
    colour.minimum: partial(_channelwise_extreme, "<"),
    **{getattr(colour, name): partial(_function, name) for name in ("sqrt", "exp", "log")},
    colour.Colour: _colour,
    colour.noise: _noise,
}
FUNCTIONS = {*_ON_NUMBERS, all, any, bool, len}
"""What a rule may call that Numba doesn't know, or doesn't know for colours and components."""


def arithmetic(emit: Emitter, function: Any, values: list[Value]) -> Value | None:
    kinds = [getattr(value.type, "type", value.type) for value in values]
    if function in _ON_NUMBERS and all(is_number(kind) or kind == COLOUR for kind in kinds):
        try:
            return _ON_NUMBERS[function](emit, *map(emit.present, values))
        except TypeError:  # the wrong number of arguments
            return None
    if kinds == [FLAGS] and function is all:
        return Value(types.boolean, emit.every(values[0].ir))
    if kinds == [FLAGS] and function is any:
        return Value(types.boolean, emit.builder.not_(emit.every(emit.builder.not_(values[0].ir))))
    if FLAGS in kinds and function in (bool, operator.not_, operator.truth):
        raise InputError(colour.AMBIGUOUS)
    if function in (operator.eq, operator.ne) and any(isinstance(kind, Choice) for kind in kinds):
        choice, word = sorted(values, key=lambda value: not isinstance(value.type, Choice))
        if isinstance(word.type, types.StringLiteral):
            if (text := word.type.literal_value) not in choice.type.choices:
                raise unknown_name(f"value of {choice.type.parameter}", text, choice.type.choices)
            index = I64(choice.type.choices.index(text))
            return Value(types.boolean, emit.builder.icmp_signed(_COMPARISONS[function], choice.ir, index))
    name = getattr(function, "__name__", "")
    if COLOUR in kinds and name in ("sqrt", "exp", "log", "maximum", "minimum") and function not in FUNCTIONS:
        raise InputError(f"for a colour use mogstudio's {name}: from mogstudio import {name}")
    return None

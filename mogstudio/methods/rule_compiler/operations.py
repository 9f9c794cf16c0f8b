"""LLVM code for colours and sums in a rule. It gives the results of `colour`, and fails where that raises.

Each operation returns its value, or None to leave the matter to `numbers` or to Numba.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_cast

from mogstudio.common import GREY
from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.rule_compiler import builtin, colour
from mogstudio.methods.rule_compiler.numba_types import (
    COLOUR,
    DOUBLES,
    FLAGS,
    Choice,
    ColourType,
    classes_of,
    is_number,
    is_whole,
)

I32, I64 = ir.IntType(32), ir.IntType(64)
F64 = ir.DoubleType()
TOO_BIG = 1 << 29
"""Added to the fault of a number that doesn't fit its type."""
_SUM_KEEPS_LOST = sys.version_info >= (3, 12)
COMPARISONS = {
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

    def call(self, function: Any, *values: Value) -> Value:
        """A Python function, which is compiled for these types."""
        return self.context.compiled_call(self, function, list(values), {})

    def cast(self, value: Value, kind: Any) -> Any:
        return self.context.cast(self.builder, value.ir, value.type, kind)

    def as_float(self, value: Value) -> Any:
        """Like `float`, it may round a whole number. `cast` fails instead."""
        if isinstance(value.type, types.Integer):
            convert = self.builder.sitofp if value.type.signed else self.builder.uitofp
            return convert(value.ir, F64)
        return self.cast(value, types.float64)

    def present(self, value: Value) -> Value:
        """Fail if it is None."""
        if isinstance(value.type, types.Optional):
            return Value(value.type.type, self.cast(value, value.type.type))
        return value

    def require(self, condition: Any, why: int = 0) -> None:
        """Fail unless it holds, in every channel."""
        with self.unless(self.every(condition)):
            self.context.call_conv.fail(self.builder, why)

    @contextmanager
    def unless(self, condition: Any) -> Iterator[None]:
        """With Numba's odds of 1 to 99, LLVM takes code after many checks for rare, and makes it slower."""
        start = self.builder.block
        with self.builder.if_then(self.builder.not_(condition)):
            start.terminator.set_weights([1, 1_000_000])
            yield

    def every(self, flags: Any) -> Any:
        if not isinstance(flags.type, ir.VectorType):
            return flags
        return self.builder.icmp_unsigned("==", self.builder.bitcast(flags, ir.IntType(4)), ir.IntType(4)(15))

    def compare(self, symbol: str, value: Any, limit: float) -> Any:
        return self.builder.fcmp_ordered(symbol, value, constant(value.type, limit))

    def intrinsic(self, name: str, *operands: Any) -> Any:
        kind = operands[0].type
        name = f"llvm.{name}.{'v4f64' if kind == DOUBLES else 'f64'}"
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

    def invariant(self, load: Any) -> Any:
        load.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return load

    def whole_levels(self, vector: Any, limit: int) -> Any:
        """A colour as 32-bit integers. It fails unless they are whole, and from 0 up to the limit."""
        builder = self.builder
        whole = builder.fcmp_ordered("==", self.intrinsic("trunc", vector), vector)
        fits = builder.and_(self.compare(">=", vector, 0), self.compare("<", vector, limit))
        self.require(builder.and_(whole, fits))
        return builder.fptosi(vector, ir.VectorType(I32, 4))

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
        return kind, [self.cast(value, kind) if kind == COLOUR else self.as_float(value) for value in values]


def constant(kind: Any, number: float) -> Any:
    return kind([float(number)] * 4 if kind == DOUBLES else float(number))


@lower_cast(types.Number, ColourType)
@lower_cast(types.Boolean, ColourType)
@lower_cast(types.IntegerLiteral, ColourType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    emit = Emitter(context, builder)
    return emit.vector([emit.as_float(Value(source, value))])


def _arithmetic(instruction: str, emit: Emitter, first: Value, second: Value) -> Value:
    _, (left, right) = emit.alike(first, second)
    if instruction == "fdiv":
        emit.require(emit.compare("!=", right, 0))
    return Value(COLOUR, getattr(emit.builder, instruction)(left, right))


def power(emit: Emitter, base: Any, exponent: Any) -> Any:
    """C's `pow`, as Python calls it. LLVM's shortcuts for it differ in the last digit."""
    builder = emit.builder
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(F64, [F64, F64]), "pow")
    for attribute in ("nobuiltin", "readnone", "nounwind"):
        function.attributes.add(attribute)
    square, start = builder.fmul(base, base), builder.block  # much quicker, and correctly rounded
    with emit.unless(builder.and_(emit.compare("<", square, math.inf), emit.compare("==", exponent, 2))):
        result, end = emit.finite(builder.call(function, [base, exponent])), builder.block
    either = builder.phi(F64)
    either.add_incoming(square, start)
    either.add_incoming(result, end)
    return either


def _power(emit: Emitter, base: Value, exponent: Value) -> Value:
    _, (left, right) = emit.alike(base, exponent)
    square = emit.builder.fmul(left, left)
    if getattr(exponent.type, "literal_value", None) == 2:
        return Value(COLOUR, square)
    powers = emit.vector(list(map(partial(power, emit), emit.channels(left), emit.channels(right))))
    return Value(COLOUR, emit.builder.select(emit.compare("==", right, 2), square, powers))


def _comparison(symbol: str, emit: Emitter, first: Value, second: Value) -> Value:
    _, (left, right) = emit.alike(first, second)
    emit.require(emit.builder.fcmp_ordered("ord", left, right))
    return Value(FLAGS, emit.builder.fcmp_ordered(symbol, left, right))


def _pick(symbol: str, emit: Emitter, first: Any, second: Any) -> Any:
    emit.require(emit.builder.fcmp_ordered("ord", first, second))
    return emit.builder.select(emit.builder.fcmp_ordered(symbol, second, first), second, first)


def _channelwise_extreme(symbol: str, emit: Emitter, first: Value, second: Value) -> Value:
    kind, operands = emit.alike(first, second)
    return Value(kind, _pick(symbol, emit, *operands))


def _extreme(symbol: str, emit: Emitter, *values: Value) -> Value:
    if len(values) > 1:
        raise InputError("for colours use maximum(a, b) or minimum(a, b), which mogstudio exports")
    return Value(types.float64, reduce(partial(_pick, symbol, emit), emit.channels(values[0].ir)))


def _function(name: str, emit: Emitter, value: Value) -> Value:
    kind, (operand,) = emit.alike(value)
    if name != "exp":
        emit.require(emit.compare(">=" if name == "sqrt" else ">", operand, 0))
    result = emit.intrinsic(name, operand)
    return Value(kind, emit.finite(result) if name == "exp" else result)


def _single(emit: Emitter, value: Value) -> Value:
    kind, (wide,) = emit.alike(value)
    narrow = ir.VectorType(ir.FloatType(), 4) if kind == COLOUR else ir.FloatType()
    return Value(kind, emit.builder.fpext(emit.builder.fptrunc(wide, narrow), wide.type))


def _for_colours(function: Callable[[Emitter, Any], Value]) -> Callable[..., Value | None]:
    return lambda emit, value: function(emit, value.ir) if value.type == COLOUR else None


def _fold(instruction: str, emit: Emitter, vector: Any) -> Value:
    return Value(types.float64, reduce(getattr(emit.builder, instruction), emit.channels(vector)))


def _lost_in_sum(emit: Emitter, total: Value, item: Value) -> Value:
    """Knuth's TwoSum. From 3.12 on, Python's `sum` keeps this for its own floats, and for no others."""
    builder, kinds = emit.builder, (total.type, item.type)
    if not _SUM_KEEPS_LOST or COLOUR in kinds or float not in classes_of(total.type):
        return Value(types.float64, F64(0))
    if not classes_of(item.type) & {float, int, bool}:
        return Value(types.float64, F64(0))
    first, second = emit.as_float(total), emit.as_float(item)
    both = builder.fadd(first, second)
    part = builder.fsub(both, first)
    lost = builder.fadd(builder.fsub(first, builder.fsub(both, part)), builder.fsub(second, part))
    if classes_of(item.type) != {float}:
        # Only Python knows whether a whole value is a float here, so that must make no difference.
        fractions = [
            builder.fcmp_ordered("!=", emit.intrinsic("trunc", each), each) for each in (first, second)
        ]
        floats = (
            builder.and_(*fractions) if classes_of(item.type) <= {float, int, bool} else cgutils.false_bit
        )
        emit.require(builder.or_(floats, emit.compare("==", lost, 0)), TOO_BIG)
    return Value(types.float64, lost)


def _with_lost(emit: Emitter, total: Value, lost: Value) -> Value:
    if not _SUM_KEEPS_LOST or not isinstance(total.type, types.Float):
        return total
    finite = emit.compare("<", emit.intrinsic("fabs", lost.ir), math.inf)
    return Value(total.type, emit.builder.select(finite, emit.builder.fadd(total.ir, lost.ir), total.ir))


def _sum(emit: Emitter, vector: Any) -> Value:
    red, green, blue = (Value(types.float64, each) for each in emit.channels(vector))
    two = Value(types.float64, emit.builder.fadd(red.ir, green.ir))
    lost = emit.builder.fadd(_lost_in_sum(emit, red, green).ir, _lost_in_sum(emit, two, blue).ir)
    return _with_lost(
        emit, Value(types.float64, emit.builder.fadd(two.ir, blue.ir)), Value(types.float64, lost)
    )


def _colour(emit: Emitter, *levels: Value) -> Value | None:
    if len(levels) not in (1, 3) or not all(is_number(level.type) for level in levels):
        return None
    return Value(COLOUR, emit.vector(emit.alike(*levels)[1]))


def _noise(emit: Emitter, *keys: Value) -> Value:
    builder, state = emit.builder, I64(0)
    for key in keys:
        for number in emit.channels(key.ir) if key.type == COLOUR else [emit.as_float(key)]:
            state = builder.add(builder.add(state, I64(colour.NOISE_STEPS[0])), builder.bitcast(number, I64))
            state = mixed(builder, state)
    return as_chance(builder, state)


def mixed(builder: Any, state: Any) -> Any:
    for shift, factor in zip((30, 27, 31), (*colour.NOISE_STEPS[1:], 1), strict=True):
        state = builder.mul(builder.xor(state, builder.lshr(state, I64(shift))), I64(factor))
    return state


def as_chance(builder: Any, state: Any) -> Value:
    """64 random bits as a number from 0 up to 1."""
    number = builder.sitofp(builder.lshr(state, I64(11)), F64)
    return Value(types.float64, builder.fmul(number, F64(2.0**-53)))


def _floor(emit: Emitter, value: Value) -> Value:
    kind, (operand,) = emit.alike(value)
    return Value(kind, emit.intrinsic("floor", emit.finite(operand)))


def _hamming(emit: Emitter, first: Value, second: Value) -> Value | None:
    builder = emit.builder
    if is_whole(first.type) and is_whole(second.type):
        left, right = (emit.cast(each, types.int64) for each in (first, second))
        emit.require(builder.icmp_signed(">=", builder.or_(left, right), I64(0)))
        return Value(types.int64, builder.ctpop(builder.xor(left, right)))
    kind, operands = emit.alike(first, second)
    if kind != COLOUR:
        return None
    bits = builder.xor(*(emit.whole_levels(each, 2**31) for each in operands))
    signature = ir.FunctionType(bits.type, [bits.type])
    count = builder.call(
        cgutils.get_or_insert_function(builder.module, signature, "llvm.ctpop.v4i32"), [bits]
    )
    return Value(COLOUR, builder.sitofp(count, DOUBLES))


_ON_COLOURS: dict[Any, Callable[..., Value | None]] = {
    operator.add: partial(_arithmetic, "fadd"),
    operator.sub: partial(_arithmetic, "fsub"),
    operator.mul: partial(_arithmetic, "fmul"),
    operator.truediv: partial(_arithmetic, "fdiv"),
    operator.pow: _power,
    pow: _power,
    **{function: partial(_comparison, symbol) for function, symbol in COMPARISONS.items()},
    operator.neg: _for_colours(lambda emit, vector: Value(COLOUR, emit.builder.fneg(vector))),
    abs: _for_colours(lambda emit, vector: Value(COLOUR, emit.intrinsic("fabs", vector))),
    sum: _for_colours(_sum),
    math.prod: _for_colours(partial(_fold, "fmul")),
    max: partial(_extreme, ">"),
    min: partial(_extreme, "<"),
}
_ON_EITHER: dict[Any, Callable[..., Value | None]] = {
    colour.grey: _for_colours(
        lambda emit, vector: _fold("fadd", emit, emit.builder.fmul(vector, DOUBLES([*GREY, 0.0])))
    ),
    colour.maximum: partial(_channelwise_extreme, ">"),
    colour.minimum: partial(_channelwise_extreme, "<"),
    **{getattr(colour, name): partial(_function, name) for name in ("sqrt", "exp", "log")},
    colour.single: _single,
    colour.floor: _floor,
    colour.hamming: _hamming,
    colour.Colour: _colour,
    colour.noise: _noise,
    builtin.lost_in_sum: _lost_in_sum,
    builtin.with_lost: _with_lost,
}
FUNCTIONS = {*_ON_COLOURS, *_ON_EITHER, colour.where, float, round, divmod, all, any, bool, len}
"""What a rule may call that Numba doesn't know, or doesn't know for colours and components."""


def arithmetic(emit: Emitter, function: Any, values: list[Value]) -> Value | None:
    kinds = [getattr(value.type, "type", value.type) for value in values]
    operation = _ON_EITHER.get(function, _ON_COLOURS.get(function) if COLOUR in kinds else None)
    if operation and all(is_number(kind) or kind == COLOUR for kind in kinds):
        return operation(emit, *map(emit.present, values))
    if function is colour.where and len(kinds) == 3 and kinds[0] == FLAGS:
        options = [emit.cast(each, COLOUR) for each in values[1:]]
        return Value(COLOUR, emit.builder.select(values[0].ir, *options))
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
            return Value(types.boolean, emit.builder.icmp_signed(COMPARISONS[function], choice.ir, index))
    name = getattr(function, "__name__", "")
    if (
        COLOUR in kinds
        and name in ("sqrt", "exp", "log", "floor", "maximum", "minimum")
        and function not in FUNCTIONS
    ):
        raise InputError(f"for a colour use mogstudio's {name}: from mogstudio import {name}")
    return None

"""Numba's translation of a typed function to LLVM, with a rule's own operations and checks."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import analysis, callconv, cgutils, errors, ir, lowering

from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler import state
from mogstudio.methods.rule_compiler.inference import IN_PLACE, Typed, located, plain_function
from mogstudio.methods.rule_compiler.numba_types import POINTER, Callee, Cursor
from mogstudio.methods.rule_compiler.operations import I32, I64, TOO_BIG, Emitter, Value

UNPLACED = 1
"""The fault of a function that isn't the user's. Its caller puts its own line in place of this."""
_LONGEST_UNROLLED = 32
ENDLESS = 1 << 30
"""Added to the fault of the loop that goes past the limit on turns."""


def _is_short_tuple(cursor: Any) -> bool:
    return isinstance(cursor, types.UniTupleIter) and cursor.container.count <= _LONGEST_UNROLLED


class Faults(callconv.CPUCallConv):
    """In place of an exception, a function returns a number that stands for the line.

    The argument that Numba has for an exception is the address of the count of turns that are left.
    """

    def fail(self, builder: Any, why: int = 0) -> None:
        builder.ret(I32(getattr(builder, "fault", UNPLACED) + why))

    def return_user_exc(self, builder: Any, *_: Any, **__: Any) -> None:
        self.fail(builder)

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        code = builder.select(builder.icmp_signed("<", status.code, I32(0)), I32(UNPLACED), status.code)
        placed = builder.icmp_signed(">", builder.and_(code, I32(TOO_BIG - 1)), I32(UNPLACED))
        here = builder.add(code, I32(getattr(builder, "fault", UNPLACED) - UNPLACED))
        builder.ret(builder.select(placed, code, here))

    def turns(self, builder: Any) -> Any:
        return builder.bitcast(self._get_excinfo_argument(builder.function), I64.as_pointer())

    def call_counting(self, builder: Any, function: Any, signature: Any, arguments: Any, turns: Any) -> Any:
        """As `call_function`, but the function goes on with the caller's count of turns."""
        result = cgutils.alloca_once(builder, function.args[0].type.pointee, zfill=True)
        turns = builder.bitcast(turns, function.args[1].type)
        packed = self._get_arg_packer(signature.args).as_arguments(builder, arguments)
        status = self._get_return_status(
            builder, builder.call(function, [result, turns, *packed]), turns.type.pointee(None)
        )
        return status, self.context.get_returned_value(builder, signature.return_type, builder.load(result))


class Lowering(lowering.Lower):
    typed: Typed
    operate: Callable[..., Value | None]
    """From (emitter, function, values, keywords) to the result, or to None if that is Numba's affair."""
    fault_at: Callable[[Any], int]

    def pre_lower(self) -> None:
        super().pre_lower()
        self._emit = Emitter(self.context, self.builder)
        self._is_set = {
            name: cgutils.alloca_once_value(self.builder, cgutils.false_bit) for name in self.typed.unsure
        }
        self._turns = self.call_conv.turns(self.builder)
        loops = analysis.compute_cfg_from_blocks(self.blocks).loops()
        self._loops = [self.blocks[head] for head in loops]
        self._unrolled = [
            self.blocks[label]
            for head, loop in loops.items()
            if any(map(_is_short_tuple, self._cursors(self.blocks[head])))
            for label in loop.body
            if head in self.blocks[label].terminator.get_targets()
        ]
        """The blocks that end a turn of a loop over a short tuple."""

    def lower_block(self, block: Any) -> None:
        self.pre_block(block)
        for statement in block.body:
            self.loc = statement.loc
            self.builder.fault = self.fault_at(statement.loc)
            try:
                if statement is block.body[-1] and block in self._loops:
                    self._count_turn(block)
                self._check_variables(statement)
                self._lower_statement(statement)
            except (InputError, errors.NumbaError, NotImplementedError) as error:
                raise located(error, statement.loc) from None
        if block in self._unrolled:
            self._unroll()
        self.post_block(block)

    def _cursors(self, head: Any) -> list[Any]:
        return [self.typeof(each.value.name) for each in head.find_exprs("iternext")]

    def _unroll(self) -> None:
        """Then the tuple's items become constants, such as the offsets of neighbours."""
        hint = self.module.add_metadata(["llvm.loop.unroll.full"])
        loop = self.module.add_metadata([self.builder.block.name, self.function.name])
        loop.operands = loop, hint  # LLVM wants it to begin with itself
        self.builder.block.terminator.set_metadata("llvm.loop", loop)

    def _count_turn(self, head: Any) -> None:
        """A very long loop would hold its thread for hours. One over a pixel's state or a tuple ends soon."""
        ends_soon = any(isinstance(each, Cursor | types.UniTupleIter) for each in self._cursors(head))
        if not ends_soon and self.loc.filename != state.__file__:
            turns = self.builder.sub(self.builder.load(self._turns), I64(1))
            self.builder.store(turns, self._turns)
            self._emit.require(self.builder.icmp_signed(">=", turns, I64(0)), ENDLESS)

    def _check_variables(self, statement: Any) -> None:
        """Where Python raises UnboundLocalError, Numba would read a zero."""
        names = [variable.name.partition(".")[0] for variable in statement.list_vars()]
        target = None
        if isinstance(statement, ir.Assign):
            target, source = statement.target.name.partition(".")[0], statement.value
            if (isinstance(source, ir.Var) and names == [target] * 2) or getattr(source, "op", "") in (
                "null",
                "undef",
            ):
                return  # it only joins two paths
            names.remove(target)
        for name in self._is_set.keys() & names:
            self._emit.require(self.builder.load(self._is_set[name]))
        if target in self._is_set:
            self.builder.store(cgutils.true_bit, self._is_set[target])

    def _lower_statement(self, statement: Any) -> None:
        if isinstance(statement, ir.SetAttr):
            self._run(setattr, [statement.target, statement.attr, statement.value])
        elif isinstance(statement, ir.SetItem):
            self._run(operator.setitem, [statement.target, statement.index, statement.value])
        elif isinstance(statement, ir.StaticRaise):
            self.call_conv.return_user_exc(self.builder)
        else:
            self.lower_inst(statement)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        if isinstance(statement.value, ir.Global | ir.FreeVar) and isinstance(kind, Callee):
            return POINTER(None)
        return super().lower_assign(kind, statement)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        result, function = None, None
        if expression.op in ("binop", "inplace_binop"):
            function = IN_PLACE.get(expression.fn, expression.fn)
            result = self._run(function, [expression.lhs, expression.rhs])
        elif expression.op == "unary":
            result = self._run(expression.fn, [expression.value])
        elif expression.op == "getitem":
            result = self._run(operator.getitem, [expression.value, expression.index])
        elif expression.op == "getattr":
            result = self._run(getattr, [expression.value, expression.attr])
        elif expression.op == "call":
            return self._call(kind, expression)
        return self._emit.cast(result, kind) if result else super().lower_expr(kind, expression)

    def _call(self, kind: Any, call: Any) -> Any:
        function = plain_function(self.typeof(call.func.name))
        if result := self._run(function, call.args, call.kws, self.loadvar(call.func.name)):
            return self._emit.cast(result, kind)
        if isinstance(function, Callee):
            signature, native = (
                self.fndesc.calltypes[call],
                self.context.typing_context.resolve_value_type(function.function),
            )
            return self._emit.cast(
                Value(signature.return_type, self._lower_call_normal(native, call, signature)), kind
            )
        return super().lower_expr(kind, call)

    def _run(
        self, function: Any, arguments: list[Any], keywords: Any = (), receiver: Any = None
    ) -> Value | None:
        named = {name: self._value(variable) for name, variable in keywords}
        return self.operate(self._emit, function, list(map(self._value, arguments)), named, receiver)

    def _value(self, variable: Any) -> Value:
        if isinstance(variable, str):
            return Value(types.literal(variable), None)
        return Value(self.typeof(variable.name), self.loadvar(variable.name))

"""The LLVM types behind `ops`, and the instructions that make and use flags.

AVX2 has no mask registers. Given booleans, LLVM squeezes them into bytes and widens them again at each use,
and turns a choice into a masked store, which is slow on AMD. So there a flag is 32 bits, and is made and
used by instructions that LLVM leaves alone. The results are the same.
"""

from typing import Any

from llvmlite import ir
from numba import config
from numba.core import cgutils, codegen

WIDTH = 16

INT32 = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
INTS = ir.VectorType(INT32, WIDTH)
BOOLS = ir.VectorType(ir.IntType(1), WIDTH)

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_AVX2 = "+avx2" in _FEATURES and "+avx512f" not in _FEATURES
_AVX_CONDITIONS = {"==": 0, "<": 17, "<=": 18, ">=": 29, ">": 30}

FLAGS = INTS if _AVX2 else BOOLS


def emit_call(builder: Any, name: str, result: ir.Type, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def as_flags(builder: Any, bools: Any) -> Any:
    return builder.sext(bools, INTS) if _AVX2 else bools


def as_bools(builder: Any, flags: Any) -> Any:
    return builder.icmp_signed("<", flags, INTS(None)) if _AVX2 else flags


def emit_compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    if not _AVX2:
        return builder.fcmp_ordered(sign, a, b)
    condition = ir.IntType(8)(_AVX_CONDITIONS[sign])
    return builder.bitcast(_by_halves(builder, "llvm.x86.avx.cmp.ps.256", [a, b], condition), INTS)


def emit_choice(builder: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    if not _AVX2:
        return builder.select(flags, chosen, otherwise)
    vectors = [otherwise, chosen, builder.bitcast(flags, FLOATS)]
    return _by_halves(builder, "llvm.x86.avx.blendv.ps.256", vectors)


def emit_any(builder: Any, flags: Any) -> Any:
    if not _AVX2:
        return emit_call(builder, "llvm.vector.reduce.or.v16i1", ir.IntType(1), flags)
    either = builder.bitcast(builder.or_(*_halves(builder, flags)), ir.VectorType(ir.FloatType(), WIDTH // 2))
    signs = emit_call(builder, "llvm.x86.avx.movmsk.ps.256", INT32, either)
    return builder.icmp_unsigned("!=", signs, INT32(0))


def _halves(builder: Any, vector: Any) -> list[Any]:
    picks = ir.VectorType(INT32, WIDTH // 2)
    spans = range(WIDTH // 2), range(WIDTH // 2, WIDTH)
    return [builder.shuffle_vector(vector, vector, picks(list(span))) for span in spans]


def _by_halves(builder: Any, name: str, vectors: list[Any], *constants: Any) -> Any:
    sides = zip(*(_halves(builder, vector) for vector in vectors), strict=True)
    halves = [emit_call(builder, name, side[0].type, *side, *constants) for side in sides]
    return builder.shuffle_vector(*halves, INTS(list(range(WIDTH))))

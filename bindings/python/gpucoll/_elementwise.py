"""Arithmetic on each element, with C's rules: integers wrap, and their division truncates."""

from typing import Any

import numpy as np

from . import _dtypes, _operators
from ._call import call_on
from ._dtypes import BOOL, FLOAT32, HALVES, UINT8, DType
from ._frameworks import Array
from ._inputs import constant, read, read_output
from ._library import OPS, lib
from ._native import NUMBERS, Block, Span
from ._operators import COMPARISONS, MAPS, ZIPS, op_code

_LOGICAL = ("and", "or", "xor", "andnot", "min", "max", "mul")
_PARTIAL = ("div", "mod", "shl", "shr")


def _result_dtype(dtype: DType, op: str) -> DType:
    if op in COMPARISONS:
        return BOOL
    return UINT8 if dtype == BOOL and op not in _LOGICAL else dtype


def _operand(name: str, block: Block) -> Span:
    if block.dtype in HALVES:
        raise TypeError(f"{name} has dtype {_dtypes.name_of(block.dtype)}; convert it to float32")
    return block.numbers(name)


def _write(x: Block, computed: Span, dtype: DType, out: Array | None) -> Array:
    target = None if out is None else read_output(out)
    call = call_on(x, target)
    target = call.output(target, x.shape, dtype)
    call.run(lib.gpucoll_copy, call.handle, computed, target)
    return target.holder


def zip(a: Array, op: str, b: Array, *, out: Array | None = None) -> Array:
    """`a op b`, where `b` has the dtype and shape of `a`, or is one number. `out` may be either.

    `op` is add, sub, mul, div, mod, min, max, and, or, xor, andnot, shl, shr, eq, ne, lt, le, gt
    or ge.
    """
    left = read("a", a)
    first = _operand("a", left)
    if np.isscalar(b):
        right, second = None, constant("b", b, left.dtype)
    else:
        second = right = read("b", b, left.dtype)
        if right.shape != left.shape and right.size != 1:
            raise ValueError(f"b has shape {right.shape}, and a has {left.shape}")
    target = None if out is None else read_output(out)
    call = call_on(left, right, target)
    target = call.output(target, left.shape, _result_dtype(left.dtype, op))
    arguments = first, op_code(op, left.dtype, ZIPS), second, target
    faults = op in _PARTIAL and left.dtype.kind != "f"
    call.run(lib.gpucoll_zip, call.handle, *arguments, faults=faults)
    return target.holder


def map(x: Array, op: str, *, out: Array | None = None) -> Array:
    """The `neg`, `abs`, `square` or `popcount` of each element. `out` may be `x`."""
    values = read("x", x)
    if op not in MAPS:
        raise _operators.unknown(op, values.dtype, MAPS)
    computed = lib.gpucoll_map(_operand("x", values), OPS[op], None)
    return _write(values, computed, _result_dtype(values.dtype, op), out)


def cast(x: Array, dtype: Any, *, out: Array | None = None) -> Array:
    """`x` in another dtype. A float saturates in an integer type, and NaN gives 0."""
    values, own = read("x", x), _dtypes.parse(dtype)
    computed = values.numbers("x")
    if own != BOOL:
        computed = lib.gpucoll_cast(computed, _dtypes.number_type("the result", own))
    else:
        if values.dtype in HALVES:
            computed = lib.gpucoll_cast(computed, NUMBERS[FLOAT32])
        computed = lib.gpucoll_map_int(computed, OPS["ne"], 0)
    return _write(values, computed, own, out)

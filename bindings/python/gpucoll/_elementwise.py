"""Arithmetic on each element, with C's rules: integers wrap, and their division truncates."""

import contextlib
from typing import Any

import numpy as np

from . import _dtypes, _operators
from ._call import call_on
from ._columns import COMPARED
from ._dtypes import BOOL, FLOAT32, HALVES, UINT8, DType
from ._frameworks import Array
from ._inputs import constant, read, read_compared, read_inert, read_output
from ._library import OPS, lib
from ._native import NUMBERS, Block, Span
from ._operators import COMPARISONS, MAPS, ZIPS, op_code

_LOGICAL = ("and", "or", "xor", "andnot", "min", "max", "mul")
_PARTIAL = ("div", "mod", "shl", "shr")


def _result_dtype(dtype: DType, op: str) -> DType:
    if op in COMPARISONS:
        return BOOL
    if dtype == BOOL and op in ("sub", "neg"):
        raise TypeError(f"the {op} of bools may be negative; cast them to a signed type")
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


def _compared(a: Array, b: Array) -> tuple[Block, Block | None, Span]:
    """`a`, then `b` unless it is passed by value, and its span."""
    if np.isscalar(b):
        left = read_inert("a", a, COMPARED)
        _operand("a", left)
        # As in NumPy and PyTorch, Python's own float has no precision but that of the array.
        with contextlib.suppress(ValueError):
            return left, None, constant("b", b, left.dtype, exact=type(b) is not float)
    left, right = read_compared("a", a, "b", b)
    return left, right, right


def zip(a: Array, op: str, b: Array, *, out: Array | None = None) -> Array:
    """`a op b`, where `b` has the dtype and shape of `a`, or is one number. `out` may be either.

    `op` is add, sub, mul, div, mod, min, max, and, or, xor, andnot, shl, shr, eq, ne, lt, le, gt
    or ge. A comparison rounds nothing but a `b` that is a Python float.
    """
    if op in COMPARISONS:
        left, right, second = _compared(a, b)
        first = _operand("a", left)
    else:
        left = read("a", a)
        first, right = _operand("a", left), None if np.isscalar(b) else read("b", b, left.dtype)
        second = constant("b", b, left.dtype) if right is None else right
    if right is not None and right.shape != left.shape and right.size != 1:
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
    own = _dtypes.parse(dtype)
    values = read("x", x) if _dtypes.is_float(own) else read_inert("x", x)
    computed = values.numbers("x")
    if own != BOOL:
        computed = lib.gpucoll_cast(computed, _dtypes.number_type("the result", own))
    else:
        if values.dtype in HALVES:
            computed = lib.gpucoll_cast(computed, NUMBERS[FLOAT32])
        computed = lib.gpucoll_map_int(computed, OPS["ne"], 0)
    return _write(values, computed, own, out)

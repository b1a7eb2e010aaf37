"""Arithmetic on each element, with C's rules: integers wrap, and their division truncates."""

import ctypes
from typing import Any

import numpy as np

from . import _dtypes
from ._call import call_on
from ._dtypes import BOOL, UINT8, DType
from ._frameworks import Array, Block, read, read_output
from ._library import OPS, Span, choice, lib
from ._scan import constant

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_LOGICAL = ("and", "or", "xor", "andnot", "min", "max", "mul")
_UNARY = ("neg", "abs", "square", "popcount")
_PARTIAL = ("div", "mod", "shl", "shr")


def _result_dtype(dtype: DType, op: str) -> DType:
    if op in _COMPARISONS:
        return BOOL
    return UINT8 if dtype == BOOL and op not in _LOGICAL else dtype


def _write(x: Block, computed: Span, dtype: DType, out: Array | None) -> Array:
    target = None if out is None else read_output(out)
    call = call_on(x, target)
    target = call.output(target, x.shape, dtype)
    call.run(lib.gpucoll_copy, call.context.handle, computed, target.numbers("out"))
    return target.holder


def zip(a: Array, op: str, b: Array, *, out: Array | None = None) -> Array:
    """`a op b`, where `b` has the dtype and shape of `a`, or is one number. `out` may be either.

    `op` is add, sub, mul, div, mod, min, max, and, or, xor, andnot, shl, shr, eq, ne, lt, le, gt
    or ge.
    """
    left = read("a", a)
    first = left.numbers("a")
    if np.isscalar(b):
        right, second = None, constant("b", b, left.dtype)
    else:
        right = read("b", b, left.dtype)
        second = right.numbers("b")
        if right.shape != left.shape and right.size != 1:
            raise ValueError(f"b has shape {right.shape}, and a has {left.shape}")
    target = None if out is None else read_output(out)
    call = call_on(left, right, target)
    target = call.output(target, left.shape, _result_dtype(left.dtype, op))
    arguments = first, choice("op", op, OPS), second, target.numbers("out")
    faults = op in _PARTIAL and left.dtype.kind != "f"
    call.run(lib.gpucoll_zip, call.context.handle, *arguments, faults=faults)
    return target.holder


def map(x: Array, op: str, *, out: Array | None = None) -> Array:
    """The `neg`, `abs`, `square` or `popcount` of each element. `out` may be `x`."""
    values = read("x", x)
    code = choice("op", op, {name: OPS[name] for name in _UNARY})
    computed = lib.gpucoll_map(values.numbers("x"), code, None)
    return _write(values, computed, _result_dtype(values.dtype, op), out)


def cast(x: Array, dtype: Any, *, out: Array | None = None) -> Array:
    """`x` in another dtype. A float saturates in an integer type, and NaN gives 0."""
    values, own = read("x", x), _dtypes.parse(dtype)
    if own == BOOL:
        zero = ctypes.byref(ctypes.c_uint64(0))
        computed = lib.gpucoll_map(values.numbers("x"), OPS["ne"], zero)
    else:
        computed = lib.gpucoll_cast(values.numbers("x"), _dtypes.number_type("the result", own))
    return _write(values, computed, own, out)

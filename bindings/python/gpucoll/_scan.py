"""Scans, reductions and votes. Inputs of several dimensions are read in row-major order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call, call_on
from ._dtypes import BOOL, DType, Shape
from ._frameworks import OTHER, Array, Block, framework_of, read, read_output
from ._library import NONE, OPS, VOTES, Span, choice, lib, natural


def constant(name: str, value: Any, dtype: DType) -> Span:
    """One number, passed by value so that a GPU call need not wait for a copy."""
    number = _dtypes.from_python(name, value, dtype)
    if number.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {number.shape}")
    span: Span = lib.gpucoll_constant(_dtypes.number_type(name, dtype), number.ctypes.data, 1)
    return span


def _work_dtype(call: Call, x: Block, dtype: Any, out: Block | None) -> DType:
    if dtype is not None:
        return _dtypes.parse(dtype)
    if out is not None:
        return out.dtype
    return x.dtype if x.dtype.itemsize >= 4 else call.framework.index_dtype()


def _group_count(size: int, width: int) -> int:
    # The library refuses a width of 0, in its own words.
    return -(-size // max(natural("width", width, 32), 1))


def _runs(
    function: Callable[..., int],
    x: Array,
    op: str,
    exclusive: bool,
    init: Any,
    dtype: Any,
    out: Array | None,
    totals: bool,
    width: int | None = None,
    offsets: Block | None = None,
) -> Array:
    """Scans each run, or with `totals` reduces it."""
    values = read("x", x)
    source = values.numbers("x")
    target = None if out is None else read_output(out)
    start = None if init is None or framework_of(init) is OTHER else read("init", init)
    call = call_on(values, offsets, start, target)
    work = _work_dtype(call, values, dtype, target)
    if start is not None:
        first = start.numbers("init")
    else:
        first = NONE if init is None else constant("init", init, work)

    runs: tuple[Span | int, ...] = ()
    total_shape: Shape = ()
    if offsets is not None:
        runs, total_shape = (offsets.numbers("offsets"),), (max(offsets.size - 1, 0),)
    elif width is not None:
        runs, total_shape = (width,), (_group_count(values.size, width),)
    target = call.output(target, total_shape if totals else values.shape, work)
    written = target.numbers("the result")

    handle, code = call.context.handle, choice("op", op, OPS)
    if totals and not runs and init is None:
        call.run(lib.gpucoll_reduce, handle, source, code, written)
    else:
        outputs = (NONE, written) if totals else (written, NONE)
        mode, faults = 1 if exclusive else 0, offsets is not None
        call.run(function, handle, source, *runs, code, mode, first, *outputs, faults=faults)
    return target.holder


def scan(
    x: Array,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """The running total of `x`, in its shape, under add, mul, min, max, and, or or xor.

    `init`, a number or an array of one, comes before the first element. The work is done in
    `dtype`, of 32 or 64 bits: by default that of `out`, or else of `x`, with narrower types widened
    to int64. Integers wrap. `out` may be `x`.
    """
    return _runs(lib.gpucoll_scan, x, op, exclusive, init, dtype, out, False)


def scan_groups(
    x: Array,
    width: int,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """A `scan` that starts again every `width` elements, a power of two up to 1024."""
    return _runs(lib.gpucoll_scan_groups, x, op, exclusive, init, dtype, out, False, width)


def scan_segments(
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """A `scan` of each `x[offsets[k]:offsets[k + 1]]`. Offsets run from 0 to the size of `x`."""
    edges = read("offsets", offsets)
    return _runs(lib.gpucoll_scan_segments, x, op, exclusive, init, dtype, out, False, None, edges)


def reduce(x: Array, op: str = "add", *, init: Any = None, dtype: Any = None) -> Array:
    """The total of a `scan`: a NumPy scalar, or an array of no dimensions beside `x`."""
    total = _runs(lib.gpucoll_scan, x, op, False, init, dtype, None, True)
    return total[()] if isinstance(total, np.ndarray) else total


def reduce_groups(
    x: Array, width: int, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    """The total of each run of `scan_groups`."""
    return _runs(lib.gpucoll_scan_groups, x, op, False, init, dtype, None, True, width)


def reduce_segments(
    x: Array, offsets: Array, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    """The total of each run of `scan_segments`; an empty one's is `init`, or the identity."""
    edges = read("offsets", offsets)
    return _runs(lib.gpucoll_scan_segments, x, op, False, init, dtype, None, True, None, edges)


def vote_groups(flags: Array, width: int, vote: str = "any") -> Array:
    """Whether `any` or `all` flags are true in each run of `width`."""
    block = read("flags", flags)
    call = call_on(block)
    out = call.empty((_group_count(block.size, width),), BOOL)
    arguments = block.numbers("flags"), width, choice("vote", vote, VOTES), out.numbers("out")
    call.run(lib.gpucoll_vote_groups, call.context.handle, *arguments)
    return out.holder

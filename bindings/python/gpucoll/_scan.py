"""Scans, reductions and votes. Inputs of several dimensions are read in row-major order."""

from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call, call_on
from ._dtypes import BOOL, FLOAT32, HALVES, DType, Shape
from ._frameworks import OTHER, Array
from ._inputs import constant, framework_of, read, read_inert, read_output
from ._library import NONE, VOTES, choice, lib, natural
from ._native import Block, Span
from ._operators import narrow_identity, op_code
from ._segments import segments

_GROUP_WIDTHS = frozenset(1 << bits for bits in range(11))


def _read_init(init: Any) -> Block | None:
    """None unless it is an array."""
    return None if init is None or framework_of(init) is OTHER else read("init", init)


def init_span(call: Call, init: Any, block: Block | None, work: DType, count: int = 1) -> Span:
    """A number comes `count` times."""
    if block is None:
        return NONE if init is None else constant("init", init, work, count)
    span = block.numbers("init")
    call.require_fit("init", block, work)
    return span


def asked_dtype(dtype: Any, out: Block | None) -> DType | None:
    return _dtypes.parse(dtype) if dtype is not None else None if out is None else out.dtype


def rounded(call: Call, sums: Block, target: Block) -> None:
    """Results in half precision are worked out in float32."""
    call.run(lib.gpucoll_copy, call.handle, lib.gpucoll_cast(sums, target.type), target)


def group_count(size: int, width: int) -> int:
    # The library refuses a width of 0, in its own words.
    return (size + max(width, 1) - 1) // max(width, 1)


def scan_any(
    x: Array,
    op: str,
    exclusive: bool,
    init: Any,
    dtype: Any,
    out: Array | None,
    totals: bool,
    width: int | None = None,
    offsets: Block | None = None,
    axis: int | None = None,
) -> Array:
    """Scans each segment, or with `totals` reduces it."""
    values = read("x", x)
    source = values.numbers("x")
    target = None if out is None else read_output(out)
    start = None if init is None else _read_init(init)
    call = call_on(values, offsets, start, target)
    result = None if dtype is None and target is None else asked_dtype(dtype, target)
    if result is None:
        if values.dtype in HALVES and not totals:
            name = _dtypes.name_of(values.dtype)
            raise TypeError(f"x has dtype {name}; convert it, or pass dtype='float32' or '{name}'")
        result = call.framework.total_dtype(values.dtype, op)
        if init is None and result is not values.dtype:
            init = narrow_identity(op, values.dtype)

    function = lib.gpucoll_scan
    cut: tuple[Span | int, ...] = ()
    leading: Shape = ()
    if width is not None:
        leading = (group_count(values.size, width),)
        function, cut = lib.gpucoll_scan_groups, (width,)
    elif offsets is not None or axis is not None:
        borders, leading = segments(values, offsets, axis)
        if borders is not NONE and axis is not None and values.shape[-1] in _GROUP_WIDTHS:
            function, cut = lib.gpucoll_scan_groups, values.shape[-1:]
        elif borders is not NONE:
            function, cut = lib.gpucoll_scan_segments, (borders,)
    target = call.output(target, leading if totals else values.shape, result)
    sums = call.empty(target.shape, FLOAT32) if result in HALVES else target
    written, code = sums.numbers("the result"), op_code(op, result)

    if totals and not cut and init is None:
        call.run(lib.gpucoll_reduce, call.handle, source, code, written)
    else:
        call.run(
            function,
            call.handle,
            source,
            *cut,
            code,
            1 if exclusive else 0,
            NONE if init is None else init_span(call, init, start, sums.dtype),
            NONE if totals else written,
            written if totals else NONE,
            faults=offsets is not None,
        )
    if sums is not target:
        rounded(call, sums, target)
    return target.holder


def scan(
    x: Array,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
    axis: int | None = None,
) -> Array:
    """The running total of `x`, in its shape, under add, mul, min, max, and, or or xor.

    With `axis=-1` it starts again in each row. `init`, a number or an array of one, comes before
    the first element. `out` may be `x`.

    The result has `dtype`: by default that of `out`, or else of `x`. Integers of under 32 bits then
    widen to int64, and sums and products of 32 bits as the framework's own do. Halves are summed in
    float32, and since their totals soon outgrow them, they have no default `dtype`.
    """
    return scan_any(x, op, exclusive, init, dtype, out, False, None, None, axis)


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
    return scan_any(x, op, exclusive, init, dtype, out, False, natural("width", width, 32))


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
    return scan_any(x, op, exclusive, init, dtype, out, False, None, read("offsets", offsets))


def reduce(
    x: Array, op: str = "add", *, init: Any = None, dtype: Any = None, axis: int | None = None
) -> Array:
    """The total of a `scan`: a NumPy scalar, or an array of no dimensions beside `x`.

    With `axis=-1`, the total of each row. Halves give float32, unless `dtype` says otherwise.
    """
    total = scan_any(x, op, False, init, dtype, None, True, None, None, axis)
    return total[()] if isinstance(total, np.ndarray) and not total.shape else total


def reduce_groups(
    x: Array, width: int, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    """The total of each run of `scan_groups`."""
    return scan_any(x, op, False, init, dtype, None, True, natural("width", width, 32))


def reduce_segments(
    x: Array, offsets: Array, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    """The total of each run of `scan_segments`; an empty one's is `init`, or the identity."""
    return scan_any(x, op, False, init, dtype, None, True, None, read("offsets", offsets))


def vote_groups(flags: Array, width: int, vote: str = "any") -> Array:
    """Whether `any` or `all` flags are true in each run of `width`."""
    block, width = read_inert("flags", flags), natural("width", width, 32)
    call = call_on(block)
    out = call.empty((group_count(block.size, width),), BOOL)
    arguments = block.numbers("flags"), width, choice("vote", vote, VOTES), out
    call.run(lib.gpucoll_vote_groups, call.handle, *arguments)
    return out.holder

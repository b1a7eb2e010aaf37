"""Linear recurrences, along any axis."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call, call_on
from ._dtypes import FLOAT32, FLOAT64, HALVES, INT64, DType, Shape
from ._frameworks import OTHER, Array, Framework
from ._inputs import constant, framework_of, read, read_optional, read_output
from ._library import ENUMS, NONE, lib
from ._native import NUMBERS, Block, Span
from ._scan import asked_dtype, init_span, rounded
from ._segments import equal_segments

_SCALARS = int, float, np.number, np.bool_
_HALF_TYPES = [NUMBERS[half] for half in HALVES]


def axis_of(shape: Shape, axis: int | None, has_offsets: bool) -> int | None:
    """Counted from the front."""
    if axis is None:
        return None
    if not -len(shape) <= operator.index(axis) < len(shape):
        raise ValueError(f"axis is {axis}, which the shape {tuple(shape)} does not have")
    if has_offsets and axis % len(shape):
        raise ValueError(f"offsets cut the first axis, and axis is {axis}")
    return axis % len(shape)


def _broadcasts(given: Shape, shape: Shape) -> bool:
    pairs = zip(given[::-1], shape[::-1])
    return len(given) <= len(shape) and all(own == 1 or own == length for own, length in pairs)


def factors_shape(given: Shape, shape: Shape, axis: int | None) -> Shape:
    """What `a` is broadcast to: the one row that serves all steps if it can be, or else `shape`."""
    if not _broadcasts(given, shape):
        raise ValueError(f"a has shape {tuple(given)}, and b has {tuple(shape)}")
    if axis is None or axis == len(shape) - 1:
        return shape
    row = (1,) * (axis + 1) + tuple(shape[axis + 1 :])
    return row if _broadcasts(given, row) and math.prod(row) != 1 else shape


def init_shape(given: Shape, shape: Shape, axis: int | None, segments: int | None) -> Shape:
    """What `init` is broadcast to: a row for each segment. It may keep the axis, with length 1."""
    leading = () if segments is None else (segments,)
    if axis is None:
        target: Shape = leading
    elif segments is None and len(given) == len(shape):
        target = (*shape[:axis], 1, *shape[axis + 1 :])
    else:
        target = (*leading, *shape[:axis], *shape[axis + 1 :])
    if not _broadcasts(given, target):
        raise ValueError(f"init has shape {tuple(given)}, and must broadcast to {target}")
    return target


def _stretched(name: str, block: Block, shape: Shape) -> Block:
    if block.size == math.prod(shape):
        return block
    return read(name, block.framework.broadcast(block.holder, shape))


def result_dtype(framework: Framework, dtypes: Sequence[DType], numbers: Sequence[Any]) -> DType:
    """Of arrays and plain numbers."""
    if floats := [_dtypes.work_dtype(dtype) for dtype in dtypes if _dtypes.is_float(dtype)]:
        return FLOAT64 if FLOAT64 in floats else FLOAT32
    if any(isinstance(number, float | np.floating) for number in numbers):
        return framework.widest(FLOAT64)
    signed = [framework.widest(INT64)] if any(number < 0 for number in numbers) else []
    common = np.result_type(*dtypes, *signed)
    if common.kind == "f":
        raise TypeError("no integer type holds both uint64 and signed values; pass a dtype")
    return framework.total_dtype(common, "add")


def borders_along(shape: Shape, axis: int | None, offsets: Block | None) -> tuple[Span, int]:
    """The library's offsets, which count rows, and the width of those."""
    width = 1 if axis is None else math.prod(shape[axis + 1 :])
    if offsets is not None:
        return offsets.numbers("offsets"), width
    count = 1 if axis is None else math.prod(shape[:axis])
    return NONE if axis is None or count == 1 else equal_segments(count, shape[axis]), width


def _scan_rows(call: Call, a: Span, b: Span, rest: tuple[Any, ...], target: Block) -> None:
    """Halves are read and written as they are, where the library takes that mix of types."""
    work = _dtypes.work_dtype(target.dtype)
    if work.kind != "f":
        raise TypeError(
            f"the result has dtype {work}, and only floats take `reverse`, an `init` for each "
            "segment, or an axis but the last; pass a dtype"
        )
    wide = NUMBERS[work]
    if b.type != target.type and not (b.type in _HALF_TYPES and target.dtype == FLOAT32):
        b = lib.gpucoll_cast(b, wide)
    if a.type not in (b.type, wide):
        a = lib.gpucoll_cast(a, wide)
    sums = target if target.type in (b.type, wide) else call.empty(target.shape, work)
    call.run(lib.gpucoll_scan_affine_rows, call.handle, a, b, *rest[:-1], sums, faults=rest[-1])
    if sums is not target:
        rounded(call, sums, target)


def scan_affine(
    a: Array,
    b: Array,
    *,
    offsets: Array | None = None,
    axis: int | None = None,
    init: Any = None,
    reverse: bool = False,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """The recurrence `h[t] = a[t] * h[t - 1] + b[t]`, which starts from `init`, or else from 0.

    It runs along `axis`, or without one through all elements. `offsets` cut those into segments, or
    with `axis=0` the rows. With `reverse` it starts at the end, and `h[t + 1]` comes before `h[t]`.

    `a` broadcasts to the shape of `b`, and either may be a number. `init` broadcasts to that shape
    without the axis, and with `offsets` to one such row for each segment. `dtype` and `out` are as
    in `scan`; by default the result has the wider type of the two, widened as a sum's is.
    """
    factors = None if isinstance(a, _SCALARS) else read("a", a)
    terms = None if isinstance(b, _SCALARS) and factors else read("b", b)
    first = terms or factors
    assert first is not None
    start = None if init is None or isinstance(init, _SCALARS) else read("init", init)
    if start is not None and start.size == 1 and framework_of(init) is OTHER:
        start = None
    edges, shape = read_optional("offsets", offsets), first.shape
    axis = axis_of(shape, axis, edges is not None)
    if factors is not None and factors.shape != shape:
        factors = _stretched("a", factors, factors_shape(factors.shape, shape, axis))
    borders, width = borders_along(shape, axis, edges)
    if start is not None and (start.size != 1 or width != 1):
        given = () if start.size == 1 else start.shape
        segments = None if edges is None else max(edges.size - 1, 0)
        start = _stretched("init", start, init_shape(given, shape, axis, segments))
    target = None if out is None else read_output(out)
    call = call_on(first, factors, edges, start, target)
    result = asked_dtype(dtype, target)
    if result is None:
        numbers = [value for value in (a, b, init) if isinstance(value, _SCALARS)]
        dtypes = [block.dtype for block in (factors, terms, start) if block is not None]
        result = result_dtype(call.framework, dtypes, numbers)
    target, work = call.output(target, shape, result), _dtypes.work_dtype(result)
    if not width:
        return target.holder
    is_flat = width == 1 and not reverse and (start is None or start.size == 1)
    steps = (
        factors.numbers("a")
        if factors
        else constant("a", a, work, first.size if is_flat else width),
        terms.numbers("b") if terms else constant("b", b, work, first.size),
    )
    starts, faults = init_span(call, init, start, work, width), edges is not None
    if is_flat:
        sums = target if work is result else call.empty(shape, work)
        rest = borders, starts, sums.numbers("the result")
        call.run(lib.gpucoll_scan_affine, call.handle, *steps, *rest, faults=faults)
        if sums is not target:
            rounded(call, sums, target)
    else:
        order = ENUMS["descending" if reverse else "ascending"]
        _scan_rows(call, *steps, (width, borders, starts, order, faults), target)
    return target.holder

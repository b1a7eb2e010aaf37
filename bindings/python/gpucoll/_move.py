"""Selecting, gathering and scattering. These move rows of any shape and dtype."""

import contextlib
import functools
import math
from typing import Any

from . import _dtypes
from ._call import ROOM_BYTES, Call, call_on
from ._columns import MOVED
from ._dtypes import HALVES, INT64, DType, Shape
from ._frameworks import Array
from ._inputs import framework_of, read, read_inert, read_output
from ._library import BOUNDS, choice, lib
from ._native import Block, Cell, Span
from ._operators import op_code


@functools.lru_cache(maxsize=64)
def _positions(dtype: DType, count: int) -> Span:
    if dtype.kind not in "iu" or count > 1 << (8 * dtype.itemsize - (dtype.kind == "i")):
        raise ValueError(f"dtype {dtype} cannot hold the positions of {count} flags")
    span: Span = lib.gpucoll_counting(_dtypes.number_type("dtype", dtype), None, None, count)
    return span


def _true_flags(call: Call, flags: Span) -> int:
    """A select with no room still counts, and is the quickest way to."""
    count, positions = Cell(), _positions(INT64, flags.size)
    with contextlib.suppress(OverflowError):
        call.run(lib.gpucoll_select, call.handle, positions, flags, Span(positions.type), count)
    return count.value


def _select(call: Call, source: Span, flags: Block, row: Shape, dtype: DType) -> Array:
    chosen, shape = flags.numbers("flags"), (flags.size, *row)
    if math.prod(shape) * dtype.itemsize > ROOM_BYTES:
        shape = (_true_flags(call, chosen), *row)
    out = call.empty(shape, dtype)
    count = call.count(lib.gpucoll_select, call.handle, source, chosen, out.rows(1))
    return call.first_rows(out, count)


def select(x: Array, flags: Array) -> Array:
    """`x[flags != 0]`: the elements or rows whose flag is true, in order."""
    values, chosen = read("x", x, None, MOVED), read_inert("flags", flags)
    axes = len(chosen.shape)
    if values.shape[:axes] != chosen.shape:
        raise ValueError(f"flags has shape {chosen.shape}, and x has {values.shape}")
    call = call_on(values, chosen)
    return _select(call, values.rows(axes), chosen, values.shape[axes:], values.dtype)


def nonzero(flags: Array, *, dtype: Any = None) -> Array:
    """The positions of the true flags, counted in row-major order."""
    chosen = read_inert("flags", flags)
    call = call_on(chosen)
    own = call.index_dtype(dtype)
    return _select(call, _positions(own, chosen.size), chosen, (), own)


def gather(
    table: Array, indices: Array, bounds: str = "report", *, out: Array | None = None
) -> Array:
    """`table[indices]`, along the first axis.

    An index outside the table, a negative one too, is an IndexError under `report`. Otherwise it
    reads `zero`, the nearest end (`clamp`), or the index modulo the length (`wrap`).
    """
    source, places = read("table", table, None, MOVED), read("indices", indices)
    target = None if out is None else read_output(out)
    call, leading = call_on(source, places, target), places.shape
    target = call.output(target, leading + source.shape[1:], source.dtype)
    call.run(
        lib.gpucoll_gather,
        call.handle,
        source.rows(1),
        places.numbers("indices"),
        choice("bounds", bounds, BOUNDS),
        target.rows(len(leading)),
        faults=bounds == "report" or not source.size,
    )
    return target.holder


def _begin_scatter(values: Array, indices: Array, out: Array) -> tuple[Call, Block, Block, Block]:
    """The call, and the values, indices and array to change."""
    mutable = framework_of(out).mutable
    target = read_output(out) if mutable else read("out", out)
    source, places = read("values", values, target.dtype), read("indices", indices)
    if source.shape != (expected := places.shape + target.shape[1:]):
        raise ValueError(f"values has shape {source.shape}, and indices and out need {expected}")
    call = call_on(target, source, places)
    if not mutable:
        original, target = target, call.empty(target.shape, target.dtype)
        call.run(lib.gpucoll_copy, call.handle, original.rows(1), target.rows(1))
    return call, source, places, target


def scatter(values: Array, indices: Array, out: Array) -> Array:
    """`out[indices] = values`, along the first axis; an index of -1 is skipped.

    Returns `out`, or a changed copy of a JAX array. Of several writes to one place any may win,
    whole.
    """
    call, source, places, target = _begin_scatter(values, indices, out)
    arguments = source.rows(len(places.shape)), places.numbers("indices"), target.rows(1)
    call.run(lib.gpucoll_scatter, call.handle, *arguments, faults=True)
    return target.holder


def scatter_reduce(
    values: Array, indices: Array, out: Array, op: str = "add", *, repeatable: bool = False
) -> Array:
    """A `scatter` that combines each value or row with what is there, under a `scan`'s operators.

    It takes floats, and integers of 32 or 64 bits. Float sums vary from run to run, except with
    `repeatable`, for rows, and in half precision.
    """
    call, source, places, target = _begin_scatter(values, indices, out)
    terms, row = source.numbers("values"), target.shape[1:]
    rest = places.numbers("indices"), op_code(op, target.dtype), target
    if repeatable or row or target.dtype in HALVES:
        function, width = lib.gpucoll_scatter_reduce_rows, math.prod(row)
        call.run(function, call.handle, terms, width, *rest, faults=True)
    else:
        call.run(lib.gpucoll_scatter_reduce, call.handle, terms, *rest, faults=True)
    return target.holder

"""Selecting, gathering and scattering. These move rows of any shape and dtype."""

import contextlib
import functools
import math
from typing import Any

import numpy as np

from . import _dtypes
from ._call import ROOM_BYTES, Call, call_on
from ._columns import MOVED
from ._dtypes import HALVES, INT32, INT64, UINT8, UINT64, DType, Shape
from ._frameworks import Array
from ._inputs import framework_of, read, read_inert, read_output, whole_number
from ._library import BOUNDS, choice, lib, natural
from ._native import NUMBERS, Block, Cell, Span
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


def _list_flags(call: Call, flags: Block, dtype: DType) -> tuple[Block, Block]:
    """The positions of the true flags, and their count. To cut them short here would be a fault."""
    listed, count = call.temporary(flags.size, dtype), call.temporary(1, UINT64)
    arguments = _positions(dtype, flags.size), flags.numbers("flags"), listed, call.pointer(count)
    call.run(lib.gpucoll_select, call.handle, *arguments)
    return listed, count


def _first(listed: Block, count: Block, size: int) -> Span:
    span: Span = lib.gpucoll_live(
        lib.gpucoll_slice(listed, 0, min(size, listed.size)), count.address
    )
    return span


def select(x: Array, flags: Array, *, size: int | None = None) -> Array:
    """`x[flags != 0]`: the elements or rows whose flag is true, in order.

    With `size`, they are cut or padded with zeros to that length, and their full count comes
    second, as an array. The call then does not wait.
    """
    values, chosen = read("x", x, None, MOVED), read_inert("flags", flags)
    axes = len(chosen.shape)
    if values.shape[:axes] != chosen.shape:
        raise ValueError(f"flags has shape {chosen.shape}, and x has {values.shape}")
    call, source = call_on(values, chosen), values.rows(axes)
    if size is None:
        return _select(call, source, chosen, values.shape[axes:], values.dtype)
    size = natural("size", size, 62)
    listed, count = _list_flags(call, chosen, INT32 if chosen.size < 1 << 31 else INT64)
    out = call.empty((size, *values.shape[axes:]), values.dtype)
    room = Span(NUMBERS[UINT8], out.size * out.dtype.itemsize, out.address)
    call.run(lib.gpucoll_copy, call.handle, whole_number(0, UINT8, room.size), room)
    call.run(
        lib.gpucoll_gather,
        call.handle,
        source,
        _first(listed, count, size),
        BOUNDS["zero"],
        out.rows(1),
    )
    return out.holder, call.count_array(count)


def nonzero(flags: Array, *, size: int | None = None, dtype: Any = None) -> Array:
    """The positions of the true flags, counted in row-major order.

    With `size`, they are cut or padded with -1 to that length, and their full count comes second,
    as an array. The call then does not wait.
    """
    chosen = read_inert("flags", flags)
    call = call_on(chosen)
    own = call.framework.index_dtype(dtype)
    if size is None:
        return _select(call, _positions(own, chosen.size), chosen, (), own)
    listed, count = _list_flags(call, chosen, own)
    out = call.filled(
        (natural("size", size, 62),), own, -1 if own.kind == "i" else np.iinfo(own).max
    )
    call.run(lib.gpucoll_copy, call.handle, _first(listed, count, size), out)
    return out.holder, call.count_array(count)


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


def _begin_scatter(
    values: Array, indices: Array, out: Array, in_place: bool = True
) -> tuple[Call, Block, Block, Block]:
    """The call, and the values, indices and array to change."""
    mutable = in_place and framework_of(out).mutable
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
    return accumulate_into(values, indices, out, op, repeatable, True)


def accumulate_into(
    values: Array, indices: Array, out: Array, op: str, repeatable: bool, in_place: bool
) -> Array:
    call, source, places, target = _begin_scatter(values, indices, out, in_place)
    terms, row = source.numbers("values"), target.shape[1:]
    rest = places.numbers("indices"), op_code(op, target.dtype), target
    if repeatable or row or target.dtype in HALVES:
        function, width = lib.gpucoll_scatter_reduce_rows, math.prod(row)
        call.run(function, call.handle, terms, width, *rest, faults=True)
    else:
        call.run(lib.gpucoll_scatter_reduce, call.handle, terms, *rest, faults=True)
    return target.holder

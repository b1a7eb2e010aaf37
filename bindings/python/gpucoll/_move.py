"""Selecting, gathering and scattering. These move rows of any shape and dtype."""

import contextlib
import ctypes
import functools
import math
from typing import Any

from . import _dtypes
from ._call import SPARE_BYTES, Call, call_on
from ._dtypes import INT64, DType, Shape
from ._frameworks import Array, Block, framework_of, read, read_output
from ._library import BOUNDS, OPS, Span, choice, lib


@functools.lru_cache(maxsize=64)
def _positions(dtype: DType, count: int) -> Span:
    if dtype.kind not in "iu" or count > 1 << (8 * dtype.itemsize - (dtype.kind == "i")):
        raise ValueError(f"dtype {dtype} cannot hold the positions of {count} flags")
    span: Span = lib.gpucoll_counting(_dtypes.number_type("dtype", dtype), None, None, count)
    return span


def _true_flags(call: Call, flags: Span) -> int:
    """A select with no room still counts, and is the quickest way to."""
    count = ctypes.c_uint64()
    positions = _positions(INT64, flags.count)
    arguments = positions, flags, Span(positions.type), ctypes.byref(count)
    with contextlib.suppress(OverflowError):
        call.run(lib.gpucoll_select, call.context.handle, *arguments)
    return count.value


def _select(call: Call, source: Span, flags: Block, row: Shape, dtype: DType) -> Array:
    chosen, shape = flags.numbers("flags"), (flags.size, *row)
    if math.prod(shape) * dtype.itemsize > SPARE_BYTES:
        shape = (_true_flags(call, chosen), *row)
    out, count = call.empty(shape, dtype), ctypes.c_uint64()
    handle = call.context.handle
    call.run(lib.gpucoll_select, handle, source, chosen, out.rows(1), ctypes.byref(count))
    return call.framework.first_rows(out, count.value)


def select(x: Array, flags: Array) -> Array:
    """`x[flags != 0]`: the elements or rows whose flag is true, in order."""
    values, chosen = read("x", x), read("flags", flags)
    axes = len(chosen.shape)
    if values.shape[:axes] != chosen.shape:
        raise ValueError(f"flags has shape {chosen.shape}, and x has {values.shape}")
    call = call_on(values, chosen)
    return _select(call, values.rows(axes), chosen, values.shape[axes:], values.dtype)


def nonzero(flags: Array, *, dtype: Any = None) -> Array:
    """The positions of the true flags, counted in row-major order."""
    chosen = read("flags", flags)
    call = call_on(chosen)
    own = call.framework.index_dtype() if dtype is None else _dtypes.parse(dtype)
    return _select(call, _positions(own, chosen.size), chosen, (), own)


def gather(
    table: Array, indices: Array, bounds: str = "report", *, out: Array | None = None
) -> Array:
    """`table[indices]`, along the first axis.

    An index outside the table, a negative one too, is an IndexError under `report`. Otherwise it
    reads `zero`, the nearest end (`clamp`), or the index modulo the length (`wrap`).
    """
    source, places = read("table", table), read("indices", indices)
    target = None if out is None else read_output(out)
    call = call_on(source, places, target)
    target = call.output(target, places.shape + source.shape[1:], source.dtype)
    rule = choice("bounds", bounds, BOUNDS)
    arguments = source.rows(1), places.numbers("indices"), rule, target.rows(len(places.shape))
    faults = bounds == "report" or not source.size
    call.run(lib.gpucoll_gather, call.context.handle, *arguments, faults=faults)
    return target.holder


def _scatter(values: Array, indices: Array, out: Array, op: str | None) -> Array:
    mutable = framework_of(out).mutable
    target = read_output(out) if mutable else read("out", out)
    source, places = read("values", values, target.dtype), read("indices", indices)
    if source.shape != (expected := places.shape + target.shape[1:]):
        raise ValueError(f"values has shape {source.shape}, and indices and out need {expected}")
    call = call_on(target, source, places)
    handle = call.context.handle
    if not mutable:
        original, target = target, call.empty(target.shape, target.dtype)
        call.run(lib.gpucoll_copy, handle, original.rows(1), target.rows(1))
    inputs = source.rows(len(places.shape)), places.numbers("indices")
    if op is None:
        call.run(lib.gpucoll_scatter, handle, *inputs, target.rows(1), faults=True)
    else:
        code = choice("op", op, OPS)
        call.run(lib.gpucoll_scatter_reduce, handle, *inputs, code, target.rows(1), faults=True)
    return target.holder


def scatter(values: Array, indices: Array, out: Array) -> Array:
    """`out[indices] = values`, along the first axis; an index of -1 is skipped.

    Returns `out`, or a changed copy of a JAX array. Of several writes to one place any may win.
    """
    return _scatter(values, indices, out, None)


def scatter_reduce(values: Array, indices: Array, out: Array, op: str = "add") -> Array:
    """A `scatter` that combines each value with what is there, for numbers of 32 or 64 bits."""
    return _scatter(values, indices, out, op)

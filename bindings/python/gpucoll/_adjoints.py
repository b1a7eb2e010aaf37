"""The calls that only gradients need. They trust the rules to give them fitting shapes."""

import math

from . import _dtypes
from ._affine import borders_along
from ._call import call_on, optional
from ._dtypes import UINT64
from ._frameworks import Array
from ._inputs import read, read_optional, whole_number
from ._library import BOUNDS, NONE, OPS, lib
from ._move import gather
from ._native import Block
from ._rows import write_shares
from ._segments import equal_segments, find_owners

_FEW_TERMS = 1024
"""A GPU scatters so many rows in one launch."""
_NARROW_BYTES = 64
"""Shorter rows cost less to clear and update than the offsets that would spare that."""


def place(values: Array, indices: Array, rows: int) -> Array:
    """Zeros, with `values` at `indices`, which differ unless they are -1."""
    source, places = read("values", values), read("indices", indices)
    call = call_on(source, places)
    out = call.filled((rows, *source.shape[1:]), source.dtype, 0)
    call.run(lib.gpucoll_scatter, call.handle, source.rows(1), places, out.rows(1), faults=True)
    return out.holder


def accumulate(
    x: Array, weights: Array | None, sources: Array | None, targets: Array | None, rows: int
) -> Array:
    """Zeros, to which `out[targets[j]] += weights[j] * x[sources[j]]` adds in a fixed order.

    Without its indices, a side's row is j. `weights` may have several for each term, as heads do.
    """
    table, factors = read("x", x), read_optional("weights", weights)
    origins, places = read_optional("sources", sources), read_optional("targets", targets)
    call = call_on(table, factors, origins, places)
    shape, width = (rows, *table.shape[1:]), math.prod(table.shape[1:])
    terms = table.shape[0] if origins is None else origins.size
    if origins and not (places or factors):
        return gather(x, sources, "zero")
    if not terms or (
        places
        and not (origins or factors)
        and (terms <= _FEW_TERMS or width * table.dtype.itemsize < _NARROW_BYTES)
    ):
        out = call.filled(shape, table.dtype, 0)
        if terms:
            arguments = table, width, places, OPS["add"], out
            call.run(lib.gpucoll_scatter_reduce_rows, call.handle, *arguments, faults=True)
        return out.holder
    chosen, scales = optional("sources", origins), optional("weights", factors)
    borders = equal_segments(terms, 1)
    if places is not None:
        order, borders = call.positions(terms, terms), call.temporary(rows + 1, UINT64)
        call.run(lib.gpucoll_partition, call.handle, places, order, NONE, borders, faults=True)
        chosen = lib.gpucoll_live(order, borders.address + 8 * rows)
        body, names = b"", dict[str, Block]()
        if factors is not None:
            scales = moved = call.temporary(factors.shape, factors.dtype)
            if factors.size == terms:
                body, names = b"moved[i] = weight[order[i]];", {"moved": moved, "weight": factors}
            else:
                moves = factors.rows(1), chosen, BOUNDS["zero"], moved.rows(1)
                call.run(lib.gpucoll_gather, call.handle, *moves)
        if origins is not None:
            body, names = body + b"order[i] = source[order[i]];", names | {"source": origins}
        if body:
            call.loop(terms, body, order=chosen, **names)
    out = call.empty(shape, table.dtype)
    terms_by_row = table, width, chosen, scales, borders
    call.run(lib.gpucoll_reduce_rows, call.handle, *terms_by_row, OPS["add"], out, faults=True)
    return out.holder


def owners(offsets: Array, terms: int, dtype: str) -> Array:
    """The segment of each term."""
    edges = read("offsets", offsets)
    call = call_on(edges)
    out = call.indices((terms,), dtype)
    find_owners(call, edges, out)
    return out.holder


def shares(offsets: Array, indices: Array | None, owners: Array, dtype: str) -> Array:
    """Each term's weight in its segment's mean."""
    edges, chosen = read("offsets", offsets), read_optional("indices", indices)
    call = call_on(edges, chosen, whose := read("owners", owners))
    out = call.empty(whose.shape, _dtypes.parse(dtype))
    write_shares(call, edges, chosen, whose, out)
    return out.holder


def place_cells(values: Array, places: Array, rows: int) -> Array:
    """Zeros, with each of the `values` in its own column of the row that `places` name, if any."""
    source, winners = read("values", values), read("places", places)
    call, row = call_on(source, winners), source.shape[1:]
    out, width = call.filled((rows, *row), source.dtype, 0), math.prod(row)
    body = b"if (place[i] >= 0) y[(int64_t)place[i] * width + (i - row * width)] = x[i];"
    call.loop_in_rows(source.size, width, body, y=out, x=source, place=winners)
    return out.holder


def cells(places: Array, indices: Array | None, dtype: str) -> Array:
    """Where the winners that `reduce_rows` names lie in its flattened input, or -1."""
    winners, chosen = read("places", places), read_optional("indices", indices)
    call = call_on(winners, chosen)
    out, width = call.indices((winners.size,), dtype), math.prod(winners.shape[1:])
    source = b"place[i]" if chosen is None else b"index[place[i]]"
    body = b"cell[i] = place[i] < 0 ? -1 : (int64_t)" + source + b" * width + (i - row * width)"
    names = {} if chosen is None else {"index": chosen}
    call.loop_in_rows(out.size, width, body, cell=out, place=winners, **names)
    return out.holder


_FIRST_ROWS = b"""
    int64_t begin = offset[row]; int64_t end = offset[row + 1];
    auto k = (reverse ? end - 1 : begin) * width + (i - row * width);
    if (begin < end) y[k] = factor[k] * init[i];"""


def shift(
    x: Array,
    factors: Array | None,
    init: Array | None,
    offsets: Array | None,
    axis: int | None,
    reverse: bool,
) -> Array:
    """`factors[t] * x[t - 1]`, in the steps of a `scan_affine`. Halves give float32.

    Before a segment's first step comes its row of `init`, or else 0.
    """
    values, scales = read("x", x), read_optional("factors", factors)
    starts, edges = read_optional("init", init), read_optional("offsets", offsets)
    call, work = call_on(values, scales, starts, edges), _dtypes.work_dtype(values.dtype)
    out = call.empty(values.shape, work)
    if not out.size:
        return out.holder
    borders, width = borders_along(values.shape, axis, edges)
    borders = equal_segments(1, out.size // width) if borders is NONE else borders
    factor, count = scales or whole_number(1, work, out.size), out.size - width
    later, earlier = (0, width) if reverse else (width, 0)
    call.loop(
        count,
        b"y[i] = factor[i] * x[i]",
        y=lib.gpucoll_slice(out, later, count),
        factor=lib.gpucoll_slice(factor, later, count),
        x=lib.gpucoll_slice(values, earlier, count),
    )
    count = (borders.size - 1) * width
    call.loop_in_rows(
        count,
        width,
        _FIRST_ROWS,
        y=out,
        factor=factor,
        init=starts or whole_number(0, work, count),
        offset=borders,
        reverse=whole_number(reverse),
    )
    return out.holder

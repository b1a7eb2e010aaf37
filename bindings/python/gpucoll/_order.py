"""Sorting, ranking and searching keys of any numeric type. NaNs are the largest keys."""

import math

from ._call import Call, call_on, optional
from ._frameworks import Array
from ._inputs import read, read_compared, read_optional
from ._library import ENUMS, OPS, TYPES, lib, natural, no_such
from ._native import Block
from ._segments import segments

_SIDES = {side: ENUMS[side] for side in ("left", "right")}


def _direction(descending: bool) -> int:
    return ENUMS["descending" if descending else "ascending"]


def _count_within_rows(call: Call, places: Block, keys: Block) -> None:
    """The library's places count from the start of all the keys. A -1 stays as it is."""
    length = keys.shape[-1]
    if length == keys.size:
        return
    # Division of 64 bits is several times slower.
    narrow = lib.gpucoll_cast(places, TYPES["int32"]) if keys.size < 1 << 31 else places
    op, operand = ("mod", length) if length > 1 else ("min", 0)
    within = lib.gpucoll_cast(lib.gpucoll_map_int(narrow, OPS[op], operand), places.type)
    call.run(lib.gpucoll_copy, call.handle, within, places)


def sort(
    keys: Array,
    *,
    order: bool = False,
    descending: bool = False,
    offsets: Array | None = None,
    axis: int | None = None,
) -> Array:
    """The keys in order, flattened. With `order`, also their `argsort`.

    Equal keys keep their order, in either direction. With `offsets`, each segment is sorted by
    itself. With `axis=-1` each row is, results keep their shape, and places count within the row.
    """
    block, edges = read("keys", keys), read_optional("offsets", offsets)
    source, (borders, _) = block.numbers("keys"), segments(block, edges, axis)
    call = call_on(block, edges)
    shape = (block.size,) if axis is None else block.shape
    out = call.empty(shape, block.dtype)
    places = call.indices(shape) if order else None
    arguments = source, borders, _direction(descending), out, optional("order", places)
    call.run(lib.gpucoll_sort_segments, call.handle, *arguments, faults=edges is not None)
    if places is None:
        return out.holder
    if axis is not None:
        _count_within_rows(call, places, block)
    return out.holder, places.holder


def top(
    keys: Array,
    k: int,
    *,
    largest: bool = True,
    offsets: Array | None = None,
    axis: int | None = None,
) -> tuple[Array, Array]:
    """The `k` largest or smallest keys, as `sort` would order them, and their places.

    With `offsets` or `axis=-1`, there are `k` for each segment or row. A segment that has too few
    keys ends in the place -1, beside a value of 0. Without `offsets`, too few are an error.
    """
    block, edges = read("keys", keys), read_optional("offsets", offsets)
    source, (borders, leading) = block.numbers("keys"), segments(block, edges, axis)
    call, k = call_on(block, edges), natural("k", k, 63)
    if edges is None and k > (keys_each := block.size if axis is None else block.shape[-1]):
        raise ValueError(f"k is {k}, and there are only {keys_each} keys to choose from")
    values, places = call.empty((*leading, k), block.dtype), call.indices((*leading, k))
    arguments = source, borders, k, _direction(largest), values, places
    call.run(lib.gpucoll_top, call.handle, *arguments, faults=edges is not None)
    if axis is not None:
        _count_within_rows(call, places, block)
    return values.holder, places.holder


def partition(bins: Array, count: int) -> tuple[Array, Array, Array]:
    """Lists positions bin by bin, as `(order, places, offsets)`.

    Those of bin b are `order[offsets[b]:offsets[b + 1]]`, ascending, and `places` is the inverse of
    `order`. A bin of -1 is left out: its place is -1, and `order` ends in as many -1s.
    """
    block = read("bins", bins)
    source, call = block.numbers("bins"), call_on(block)
    offsets = call.indices((natural("count", count, 62) + 1,))
    order, places = call.filled((block.size,), offsets.dtype, -1), call.indices(block.shape)
    call.made = order.holder, places.holder, offsets.holder
    call.run(lib.gpucoll_partition, call.handle, source, order, places, offsets, faults=True)
    return order.holder, places.holder, offsets.holder


def search(sorted: Array, queries: Array, side: str | None = None) -> Array:
    """The first place in the ascending `sorted` that holds each query, or -1.

    With the `side` left or right, where each query would be inserted, as by `numpy.searchsorted`.
    If `sorted` has several axes, each of its rows is searched for the same row of `queries`.
    """
    if side is not None and side not in _SIDES:
        raise no_such("side", side, (None, *_SIDES))
    keys, wanted = read_compared("sorted", sorted, "queries", queries)
    leading = keys.shape[:-1]
    rows = math.prod(leading)
    if rows != 1 and wanted.shape[:-1] != leading:
        raise ValueError(
            f"sorted has shape {keys.shape}, so queries needs a row for each of its rows, "
            f"and has shape {wanted.shape}"
        )
    call = call_on(keys, wanted)
    out = call.indices(wanted.shape)
    if side is None:
        call.run(lib.gpucoll_search_rows, call.handle, keys, wanted, rows, out)
    else:
        call.run(lib.gpucoll_search_bound_rows, call.handle, keys, wanted, rows, _SIDES[side], out)
    return out.holder

"""Dense ids for keys, from a hash set whose capacity is found on the way.

A table with room for every key is slow to clear and misses the cache when few are distinct. So the
keys go in by ever longer batches, and the set grows only for one that overflows, or is likely to.
"""

import numpy as np

from ._call import ROOM_BYTES, Call, call_on
from ._context import device_name
from ._frameworks import Array
from ._hashset import HashSet
from ._keys import read_keys
from ._library import NONE, TYPES, lib
from ._native import HOST, Block, Span

_CAPACITIES = 1 << 12, 1 << 15, 1 << 18, 1 << 21
"""Of a first set. The CPU, where growing costs little, starts with the least."""
_GROWTH = 32

_MOST_KEPT = 8
"""Freeing a GPU's memory waits for all its streams, so the latest sets that did not grow stay."""


def _first_capacity(keys: int, device: int) -> int:
    if device == HOST:
        return min(keys, _CAPACITIES[0])
    return next((capacity for capacity in _CAPACITIES if capacity >= keys), _CAPACITIES[-1])


def _fits(call: Call, table: HashSet, keys: Span, ids: Span) -> bool:
    waits, call.waits = call.waits, True
    try:
        call.run(lib.gpucoll_hashset_insert_batch, table._handle, keys, ids, NONE)
    except OverflowError:
        return False
    finally:
        call.waits = waits
    return True


def _insert(call: Call, table: HashSet, keys: Span, ids: Span) -> int:
    """Returns the number of distinct keys."""
    done, used, batch = 0, 0, table.capacity
    while done < keys.size:
        batch = min(batch, keys.size - done)
        spans = lib.gpucoll_slice(keys, done, batch), lib.gpucoll_slice(ids, done, batch)
        # If all keys are equally common, this is up to twice their number.
        expected = min(used * done // max(done - used, 1), used + batch)
        if expected > table.capacity:
            table.resize(expected)
        if used + batch <= table.capacity:
            call.run(lib.gpucoll_hashset_insert_batch, table._handle, *spans, NONE)
        elif not _fits(call, table, *spans):
            table.resize(table.usage().demand)
            call.run(lib.gpucoll_hashset_insert_batch, table._handle, *spans, NONE)
        done, used, batch = done + batch, len(table), batch * _GROWTH
    return used


def _insert_at_once(call: Call, table: HashSet, keys: Block, ids: Span) -> Array:
    """The distinct ones of keys that are sure to fit. One select both copies and counts them."""
    handle = table._handle
    call.run(lib.gpucoll_hashset_insert_batch, handle, keys.rows(1), ids, NONE)
    stored, out = lib.gpucoll_hashset_keys(handle), call.empty(keys.shape, keys.dtype)
    every = lib.gpucoll_constant(TYPES["uint8"], b"\1", stored.size)
    return call.first_rows(
        out, call.count(lib.gpucoll_select, call.handle, stored, every, out.rows(1))
    )


def factorize(keys: Array) -> tuple[Array, Array]:
    """`(ids, uniques)`, where `uniques[ids]` are the keys, and ids go by first appearance.

    The keys are such as a `HashSet` takes. Of an array with several axes, they are its rows, and
    so they are of a table or a tuple of columns. Columns of several dtypes make records.
    """
    block = read_keys("keys", keys)
    if not block.shape:
        raise TypeError("keys is a single value, and must be an array, a list or a table of keys")
    call, row = call_on(block), block.shape[1:]
    context = call.context
    element = np.dtype((block.dtype, row)) if row else block.dtype
    source = block.rows(1)
    capacity = _first_capacity(source.size, context.device)
    table = context.kept.pop((element, capacity), None)
    is_reused = table is not None
    if table is None:
        table = HashSet(element, capacity, device=device_name(context.device))
    table._results = call.framework, call.device
    call = table._call(block)
    if is_reused:
        call.run(lib.gpucoll_hashset_clear, table._handle)
    ids = call.indices(block.shape[:1])
    if source.size <= capacity and block.size * block.dtype.itemsize <= ROOM_BYTES:
        uniques = _insert_at_once(call, table, block, ids)
    else:
        shape = _insert(call, table, source, ids), *row
        uniques = call.copy(lib.gpucoll_hashset_keys(table._handle), shape, block.dtype).holder
    if context.device != HOST and table.capacity == capacity:
        context.kept[element, capacity] = table
        for oldest in list(context.kept)[:-_MOST_KEPT]:
            context.kept.pop(oldest, None)
    return ids.holder, uniques

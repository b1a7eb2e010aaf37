"""Sorting and searching keys of any numeric type."""

from ._call import call_on, optional
from ._frameworks import Array, read
from ._library import lib


def sort(keys: Array, *, order: bool = False) -> Array:
    """The keys in ascending order, flattened. With `order`, also their stable `argsort`."""
    block = read("keys", keys)
    call = call_on(block)
    out = call.empty((block.size,), block.dtype)
    places = call.indices((block.size,)) if order else None
    arguments = block.numbers("keys"), out.numbers("keys"), optional("order", places)
    call.run(lib.gpucoll_sort, call.context.handle, *arguments)
    return out.holder if places is None else (out.holder, places.holder)


def search(sorted: Array, queries: Array) -> Array:
    """The first place in `sorted` that holds each query, or -1."""
    keys = read("sorted", sorted)
    wanted = read("queries", queries, keys.dtype)
    call = call_on(keys, wanted)
    out = call.indices(wanted.shape)
    arguments = keys.numbers("sorted"), wanted.numbers("queries"), out.numbers("out")
    call.run(lib.gpucoll_search, call.context.handle, *arguments)
    return out.holder

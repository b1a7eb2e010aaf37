"""Dense ids for keys, from a hash set."""

import numpy as np

from ._call import call_on
from ._dtypes import element_type
from ._frameworks import Array
from ._hashset import keys_by_id, require_keys
from ._keys import read_keys
from ._library import NONE, lib
from ._native import HOST, Cell

_FIRST_ON_A_GPU, _FIRST_ON_THE_CPU = 1 << 21, 1 << 12
"""The most that a set starts with. So much room costs less than the steps by which a set grows."""


def factorize(keys: Array) -> tuple[Array, Array]:
    """`(ids, uniques)`, where `uniques[ids]` are the keys, and ids go by first appearance.

    The keys are such as a `HashSet` takes. Of an array with several axes, they are its rows, and
    so they are of a table or a tuple of columns. Columns of several dtypes make records.
    """
    block = read_keys("keys", keys)
    if not block.shape:
        raise TypeError("keys is a single value, and must be an array, a list or a table of keys")
    call, row, source = call_on(block), block.shape[1:], block.rows(1)
    element = require_keys(np.dtype((block.dtype, row)) if row else block.dtype)
    capacity = min(
        source.size, _FIRST_ON_THE_CPU if call.context.device == HOST else _FIRST_ON_A_GPU
    )
    # A bare handle, since a HashSet's bookkeeping would double the time of a short call.
    ids, table = call.indices(block.shape[:1]), Cell(lib.gpucoll_hashset_destroy)
    call.run(lib.gpucoll_hashset_create, call.handle, element_type(element), capacity, table)
    is_sure = capacity == source.size
    insert = lib.gpucoll_hashset_insert_batch if is_sure else lib.gpucoll_hashset_insert_growing
    call.run(insert, table, source, ids, NONE)
    return ids.holder, keys_by_id(call, table, element)

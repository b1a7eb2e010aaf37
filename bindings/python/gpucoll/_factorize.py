"""Dense ids for keys, from a hash set."""

import numpy as np

from ._call import call_on
from ._dtypes import element_type
from ._frameworks import Array
from ._hashset import keys_by_id, require_keys
from ._keys import read_keys
from ._library import NONE, lib
from ._native import HOST, Cell

_FEW_ON_A_GPU, _FEW_ON_THE_CPU = 1 << 21, 1 << 12
"""Room for so many keys costs less than the steps by which a set grows."""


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
    are_few = source.size <= (_FEW_ON_THE_CPU if call.context.device == HOST else _FEW_ON_A_GPU)
    # A bare handle, since a HashSet's bookkeeping would double the time of a short call.
    ids, table = call.indices(block.shape[:1]), Cell(lib.gpucoll_hashset_destroy)
    shape = element_type(element), source.size if are_few else 0
    call.run(lib.gpucoll_hashset_create, call.handle, *shape, table)
    insert = lib.gpucoll_hashset_insert_batch if are_few else lib.gpucoll_hashset_insert_growing
    call.run(insert, table, source, ids, NONE)
    return ids.holder, keys_by_id(call, table, element)

"""Keys, which may come as several columns, and are compared by their bytes."""

from typing import Any

import numpy as np

from . import _columns, _dtypes, _literals
from ._columns import Use
from ._dtypes import DType
from ._elementwise import cast
from ._frameworks import Array
from ._inputs import read, read_values, use_for
from ._native import Block

_KEYS = Use(ranks=False, records=True)


def _are_columns(keys: Any, element: DType | None) -> bool:
    """A tuple of tuples or numbers is records. So is any that could not be a set's columns."""
    if not isinstance(keys, tuple | list) or not keys:
        return False
    if element is not None:
        fields = _dtypes.fields_of(element)
        if any(element[field].shape for field in fields):
            return False
        if (len(keys),) != (element.shape[:1] or (len(fields),)):
            return False
    if isinstance(keys, list):
        return all(map(_columns.is_column, keys))
    return all(
        not isinstance(item, (tuple, *_literals.SCALARS)) and getattr(item, "ndim", 1)
        for item in keys
    )


def _stacked(name: str, columns: list[Block], dtype: DType | None) -> Block:
    """A framework has no records, so its columns take one integer type that holds them all."""
    first, dtypes = columns[0], {column.dtype for column in columns}
    for column in columns:
        if (column.framework, column.device) != (first.framework, first.device):
            raise TypeError(f"{name} has columns of several frameworks or devices")
        if column.shape != first.shape:
            raise ValueError(f"{name} has columns of the shapes {first.shape} and {column.shape}")
    wanted = dtypes if dtype is None else dtypes | {dtype}
    if any(one.kind not in "biu" for one in wanted) or np.result_type(*wanted).kind == "f":
        names = ", ".join(sorted(map(_dtypes.name_of, wanted)))
        raise TypeError(f"{name} needs one integer type that holds all of {names}")
    common = np.result_type(*wanted)
    arrays = [one.holder if one.dtype == common else cast(one.holder, common) for one in columns]
    return read(name, first.framework.stack(arrays), dtype)


def read_keys(name: str, keys: Array, element: DType | None = None) -> Block:
    """`element` is that of the set that they are for, if it exists."""
    dtype = None if element is None else element.base
    if not _are_columns(keys, element):
        block = read(name, keys, dtype, _KEYS)
    else:
        use = use_for(dtype, _KEYS)
        columns = [read(f"{name}[{k}]", column, None, use) for k, column in enumerate(keys)]
        arrays = [column.holder for column in columns]
        if all(isinstance(array, np.ndarray) for array in arrays):
            block = read_values(name, _columns.table(name, arrays, [], use), dtype)
        else:
            block = _stacked(name, columns, dtype)
    if not block.type and isinstance(block.holder, np.ndarray):
        _columns.refuse_missing_times(name, block.holder)
    return block

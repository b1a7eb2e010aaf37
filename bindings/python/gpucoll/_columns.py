"""Arrow's and pandas' columns and tables as NumPy arrays. NumPy itself makes floats of nulls."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _literals


def _is(value: object, module: str, *types: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, t) for t in types))


def is_column(value: object) -> bool:
    """Whether it speaks Arrow, as pyarrow's and Polars' columns and tables do."""
    return hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def _refuse_nulls(name: str, count: int) -> None:
    if count:
        nulls = "a null" if count == 1 else f"{count} nulls"
        raise TypeError(f"{name} holds {nulls}; fill or drop nulls first")


def _table(name: str, columns: Iterable[Any]) -> Any:
    """One row for each of the table's."""
    return np.ascontiguousarray(np.moveaxis(_literals.to_array(name, list(columns), None), 0, 1))


def _from_pandas(name: str, column: Any) -> Any:
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column)
    if _is(column.dtype, "pandas", "ArrowDtype"):
        return _from_arrow(name, sys.modules["pyarrow"].array(column))
    _refuse_nulls(name, int(column.isna().sum()))
    return np.asarray(column, getattr(column.dtype, "numpy_dtype", None))


def _from_arrow(name: str, column: Any) -> Any:
    import pyarrow

    types, kind = pyarrow.types, column.type
    _refuse_nulls(name, column.null_count)
    if isinstance(column, pyarrow.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if types.is_struct(kind):
        return _table(name, (_from_arrow(name, field) for field in column.flatten()))
    if types.is_dictionary(kind):
        return _from_arrow(name, column.dictionary_decode())
    if types.is_fixed_size_list(kind):
        values = _from_arrow(name, column.flatten())
        return values.reshape(len(column), kind.list_size, *values.shape[1:])
    tests = types.is_boolean, types.is_integer, types.is_floating, types.is_timestamp
    if not any(test(kind) for test in (*tests, types.is_date, types.is_duration)):
        raise TypeError(f"{name} has the Arrow type {kind}, and must hold numbers or times")
    return column.to_numpy(zero_copy_only=False)


def _from_other_arrow(name: str, value: Any) -> Any:
    try:
        import pyarrow
    except ImportError:
        array = np.asarray(value)
        if array.dtype.kind == "f" and (array.ndim > 1 or np.isnan(array).any()):
            raise TypeError(f"install pyarrow to have {name} checked for nulls") from None
        return array
    stream = hasattr(value, "__arrow_c_stream__")
    return _from_arrow(name, pyarrow.chunked_array(value) if stream else pyarrow.array(value))


def to_numpy(name: str, value: Any) -> Any:
    """None if `value` is neither Arrow's nor pandas'."""
    if _is(value, "pandas", "MultiIndex"):
        value = value.to_frame()
    if _is(value, "pandas", "DataFrame"):
        return _table(name, (_from_pandas(name, column) for _, column in value.items()))
    if _is(value, "pandas", "Series", "Index") or _is(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(name, value)
    if _is(value, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(name, value)
    if _is(value, "pyarrow", "Buffer"):
        return np.frombuffer(value, np.uint8)
    return _from_other_arrow(name, value) if is_column(value) else None

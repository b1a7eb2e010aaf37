"""Arrow's and pandas' columns and tables as NumPy arrays.

NumPy itself makes floats of nulls, and gives all of a table's columns one type.
"""

import sys
from typing import Any, NamedTuple

import numpy as np

from . import _literals
from ._literals import NDArray


class Use(NamedTuple):
    """What a call does with an input, as far as that decides how a column is read."""

    codes: bool = True
    """Whether codes may stand for categories that are no numbers. Two columns' codes differ."""
    ranks: bool = True
    """Whether the order of the values may matter."""
    records: bool = False
    """Whether even numbers keep their own types, where a table has several."""


COMPUTED, COMPARED, MOVED = Use(), Use(codes=False), Use(ranks=False)


def _is(value: object, module: str, *types: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, t) for t in types))


def is_column(value: object) -> bool:
    """Whether it speaks Arrow, as the columns and tables of pyarrow, pandas and Polars do."""
    return hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def _refuse_nulls(name: str, count: int) -> None:
    if count:
        nulls = "a null" if count == 1 else f"{count} nulls"
        raise TypeError(f"{name} holds {nulls}; fill or drop nulls first")


def refuse_missing_times(name: str, array: NDArray) -> None:
    if array.dtype.kind in "mM":
        _refuse_nulls(name, int(np.isnat(array).sum()))
    for field in array.dtype.names or ():
        refuse_missing_times(name, array[field])


def table(name: str, columns: list[NDArray], titles: list[Any], use: Use) -> NDArray:
    """One row for each of the table's. Where no one type would do, the rows are records."""
    if len(lengths := {len(column) for column in columns}) != 1:
        raise ValueError(f"{name} must have columns of one length, and has {sorted(lengths)}")
    if len({column.shape for column in columns}) == 1:
        if len({column.dtype for column in columns}) == 1:
            return np.stack(columns, 1)
        if not use.records and all(column.dtype.kind in "biuf" for column in columns):
            return np.ascontiguousarray(np.moveaxis(_literals.to_array(name, columns, None), 0, 1))
    fields = [str(title) for title in titles]
    if len(set(fields) - {""}) < len(columns):
        fields = [f"f{number}" for number in range(len(columns))]
    layout = [(field, one.dtype, one.shape[1:]) for field, one in zip(fields, columns)]
    rows = np.empty(lengths.pop(), layout)
    for field, column in zip(fields, columns):
        rows[field] = column
    return rows


def _from_categories(
    name: str, categories: NDArray, codes: NDArray, ordered: bool, use: Use
) -> NDArray:
    if use.codes and categories.dtype.kind not in "biufmM":
        return codes
    if ordered and use.ranks and (categories[:-1] > categories[1:]).any():
        raise TypeError(
            f"{name} has ordered categories, whose values are in another order; pass its codes"
        )
    return categories[codes]


def _from_pandas(name: str, column: Any, use: Use) -> Any:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "mMO":
        return np.asarray(column)
    if _is(dtype, "pandas", "ArrowDtype"):
        return _from_arrow(name, sys.modules["pyarrow"].array(column), use)
    _refuse_nulls(name, int(column.isna().sum()))
    if _is(dtype, "pandas", "CategoricalDtype"):
        codes = getattr(column, "array", column).codes
        kinds = dtype.categories
        is_plain = kinds.dtype.kind in "biufmM" or not use.codes
        categories = _from_pandas(name, kinds, use) if is_plain else np.asarray(kinds)
        return _from_categories(name, categories, codes, dtype.ordered, use)
    if _is(dtype, "pandas", "DatetimeTZDtype"):
        return np.asarray(column, dtype.base)
    array = np.asarray(column, getattr(dtype, "numpy_dtype", None))
    return _literals.to_array(name, array.tolist(), None) if array.dtype.kind == "O" else array


def _from_dictionaries(name: str, chunks: list[Any], ordered: bool, use: Use) -> NDArray:
    """Each chunk may have a dictionary of its own, and that may list a value twice."""
    codes, known = [], dict[Any, int]()
    values: list[NDArray] = []
    for chunk in chunks:
        is_null = chunk.dictionary.is_null().to_numpy(zero_copy_only=False)
        indices = chunk.indices.to_numpy()
        _refuse_nulls(name, int(is_null[indices].sum()))
        listed = chunk.dictionary.drop_null() if is_null.any() else chunk.dictionary
        values.append(_from_arrow(name, listed, use))
        places = np.zeros(len(is_null), np.int64)
        places[~is_null] = [known.setdefault(one, len(known)) for one in values[-1].tolist()]
        codes.append(places[indices])
    categories = np.array(list(known), np.result_type(*values))
    return _from_categories(name, categories, np.concatenate(codes), ordered, use)


def _from_arrow(name: str, column: Any, use: Use) -> Any:
    import pyarrow

    types, kind = pyarrow.types, column.type
    _refuse_nulls(name, column.null_count)
    chunks = getattr(column, "chunks", [column]) or [pyarrow.nulls(0, kind)]
    if types.is_dictionary(kind):
        return _from_dictionaries(name, chunks, kind.ordered, use)
    if types.is_struct(kind):
        fields = [_from_arrow(name, field, use) for field in column.flatten()]
        return table(name, fields, [field.name for field in kind], use)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return (
            _literals.to_array(name, column.to_pylist(), None) if len(column) else np.empty(0, "U1")
        )
    column = chunks[0] if len(chunks) == 1 else column.combine_chunks()
    if types.is_fixed_size_list(kind):
        values = _from_arrow(name, column.flatten(), use)
        return values.reshape(len(column), kind.list_size, *values.shape[1:])
    tests = types.is_boolean, types.is_integer, types.is_floating, types.is_timestamp
    if not any(test(kind) for test in (*tests, types.is_date, types.is_duration)):
        raise TypeError(f"{name} has the Arrow type {kind}, and must hold numbers, times or text")
    return column.to_numpy(zero_copy_only=False)


def _from_other_arrow(name: str, value: Any, use: Use) -> Any:
    try:
        import pyarrow
    except ImportError:
        array = np.asarray(value)
        if array.ndim > 1 or array.dtype.hasobject or (array != array).any():
            raise TypeError(f"install pyarrow to have {name} read exactly") from None
        return array
    stream = hasattr(value, "__arrow_c_stream__")
    return _from_arrow(name, pyarrow.chunked_array(value) if stream else pyarrow.array(value), use)


def to_numpy(name: str, value: Any, use: Use) -> Any:
    """None if `value` is neither Arrow's nor pandas'."""
    if _is(value, "pandas", "MultiIndex"):
        value = value.to_frame(allow_duplicates=True)
    if _is(value, "pandas", "DataFrame"):
        columns = [_from_pandas(name, column, use) for _, column in value.items()]
        return table(name, columns, list(value.columns), use)
    if _is(value, "pandas", "Series", "Index") or _is(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(name, value, use)
    if _is(value, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(name, value, use)
    if _is(value, "pyarrow", "Buffer"):
        return np.frombuffer(value, np.uint8)
    return _from_other_arrow(name, value, use) if is_column(value) else None

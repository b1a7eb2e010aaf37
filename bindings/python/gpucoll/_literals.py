"""Python's numbers and lists as NumPy arrays. NumPy itself would round, truncate or repeat them."""

import contextlib
import datetime
import numbers
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from . import _dtypes
from ._context import context_for
from ._dtypes import BFLOAT16, FLOAT64, INT64, DType
from ._library import check, lib
from ._native import HOST, NUMBERS, Span, address_of

NDArray: TypeAlias = np.ndarray[Any, DType]

SCALARS = int, float, str, bytes, np.generic, numbers.Number, datetime.date, datetime.timedelta
_INTEGERS = int, np.integer, np.bool_
_TIMES = datetime.date, datetime.timedelta, np.datetime64, np.timedelta64


def _scalar_types(values: Any) -> set[type]:
    if isinstance(values, np.ndarray):
        return {values.dtype.type}
    if not isinstance(values, list | tuple):
        return {type(values)}
    types = set(map(type, values))
    if all(issubclass(kind, SCALARS) for kind in types):
        return types
    return set().union(*map(_scalar_types, values))


def _leaves(values: Any) -> Iterator[Any]:
    if isinstance(values, list | tuple):
        for item in values:
            yield from _leaves(item)
    else:
        yield values


def _time(value: Any) -> Any:
    """NumPy would drop pandas' nanoseconds. A time with a zone becomes UTC."""
    if hasattr(value, "to_numpy"):
        return value.to_numpy()
    if getattr(value, "tzinfo", None):
        value = value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    is_span = isinstance(value, datetime.timedelta | np.timedelta64)
    return np.timedelta64(value) if is_span else np.datetime64(value)


def _require_same_times(name: str, values: Any, dtype: DType) -> None:
    """NumPy gives times the finest of their units, in which others may not fit."""
    for leaf in map(np.asarray, _leaves(values)):
        if leaf.dtype.kind != dtype.kind:
            raise TypeError(f"{name} mixes {dtype} with {leaf.dtype}")
        _converted(name, leaf, dtype)


def _integers(name: str, values: Any) -> NDArray:
    whole = np.frompyfunc(int, 1, 1)(np.asarray(values, object))
    for dtype in (np.int64, np.uint64):
        with contextlib.suppress(OverflowError):
            return np.asarray(whole, dtype)
    raise ValueError(f"{name} holds integers that fit neither int64 nor uint64")


def _inferred(name: str, values: Any) -> NDArray:
    """The dtype is NumPy's choice, unless that would change a value."""
    try:
        array = np.asarray(values)
    except OverflowError:
        raise ValueError(f"{name} holds times that fit no one unit") from None
    if isinstance(values, np.ndarray | np.generic):
        return array
    if not array.size:
        return array.astype(INT64)
    if array.dtype.kind == "O" and all(isinstance(leaf, _TIMES) for leaf in array.flat):
        times = [_time(leaf) for leaf in array.flat]
        if len(set(map(type, times))) > 1:
            raise TypeError(f"{name} mixes dates with durations")
        return _inferred(name, times).reshape(array.shape)
    if array.dtype.kind in "mM":
        _require_same_times(name, values, array.dtype)
    if array.dtype.kind not in "fcSU":
        return array
    kinds = _scalar_types(values)
    if array.dtype.kind in "SU":
        if not all(issubclass(kind, str | bytes) for kind in kinds):
            raise TypeError(f"{name} mixes strings with other values")
        if any(
            isinstance(one, str | bytes) and one[-1:] in ("\0", b"\0") for one in _leaves(values)
        ):
            raise ValueError(f"{name} holds a string that ends in a zero, which NumPy would drop")
    elif all(issubclass(kind, _INTEGERS) for kind in kinds):
        # NumPy makes floats of integers that are partly int64 and partly uint64.
        return _integers(name, values)
    elif any(issubclass(kind, _INTEGERS) for kind in kinds):
        large = np.abs(array) >= np.float64(2**53)
        given_large = np.asarray(values, object)[large] if large.any() else ()
        for given, held in zip(given_large, array[large].tolist()):
            if isinstance(given, _INTEGERS) and int(given) != held:
                raise ValueError(f"{name} mixes floats with {given}, which a float would round")
    return array


def _to_bfloat16(array: NDArray) -> NDArray:
    array.astype(np.float32)  # which overflows where bfloat16 does
    source, out = np.array(array, FLOAT64, order="C"), np.empty(array.shape, BFLOAT16)
    spans = [Span(NUMBERS[one.dtype], one.size, address_of(one)) for one in (source, out)]
    rounded = lib.gpucoll_cast(spans[0], spans[1].type)
    check(lib.gpucoll_copy(context_for(HOST).handle, rounded, spans[1]))
    return out


def _from_bfloat16(array: NDArray) -> NDArray:
    return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def _same_values(out: NDArray, array: NDArray) -> bool:
    if _dtypes.is_float(out.dtype):
        # A long double holds every integer of 64 bits.
        held = _from_bfloat16(out) if out.dtype == BFLOAT16 else out
        return np.array_equal(held.astype(np.longdouble), array.astype(np.longdouble), True)
    if out.dtype.kind in "iu":
        # Comparing arrays would round large integers.
        limits, flat = np.iinfo(out.dtype), array.ravel()
        least, most = flat.min(keepdims=True).item(), flat.max(keepdims=True).item()
        return bool(limits.min <= least and most <= limits.max and (out == array).all())
    if out.dtype.kind in "SU":
        return np.array_equal(out, array.astype(out.dtype.kind))
    if array.dtype.kind in "mMV":
        return out.astype(array.dtype).tobytes() == array.tobytes()
    return out.dtype.kind != "b" or np.array_equal(out, array)


def _converted(name: str, array: NDArray, dtype: DType, exact: bool = False) -> NDArray:
    """Floats round, unless they must be `exact`. Any other type must hold each value."""
    have = _dtypes.from_numpy(array.dtype)
    if have == dtype:
        return array
    if not array.size:
        return np.empty(array.shape, dtype)
    if have == BFLOAT16:
        array = _from_bfloat16(array)
    kind, wanted = array.dtype.kind, "f" if dtype == BFLOAT16 else dtype.kind
    if kind == "O" and all(isinstance(leaf, numbers.Number) for leaf in array.flat):
        kind = "f"  # such as a Fraction, or an integer of more than 64 bits
    takes = {"c": "biufc", "S": "SU", "U": "SU", "V": "SV", "m": "imU", "M": "iMU"}
    if kind not in takes.get(wanted, "biuf"):
        raise TypeError(f"{name} holds values of dtype {have}, and needs {_dtypes.name_of(dtype)}")
    if kind == "U" and wanted in "mM":
        array = array.astype(f"{wanted}8")  # in the unit that the text has
    # An OverflowError from a call would say that a container is full.
    with (
        contextlib.suppress(OverflowError, FloatingPointError),
        np.errstate(invalid="ignore", over="raise"),
    ):
        out = _to_bfloat16(array) if dtype == BFLOAT16 else array.astype(dtype)
        if (wanted in "fc" and not exact) or _same_values(out, array):
            return out
    raise ValueError(f"{name} holds a value that {_dtypes.name_of(dtype)} cannot")


def _from_fields(name: str, columns: list[Any], count: int, dtype: DType) -> NDArray:
    out = np.zeros(count, dtype)
    for field, given in zip(_dtypes.fields_of(dtype), columns):
        column = to_array(f"{name}[{field!r}]", given, dtype[field].base)
        if column.shape[1:] != dtype[field].shape:
            have, want = column.shape[1:], dtype[field].shape
            raise ValueError(f"{name}[{field!r}] has shape {have}, and must have {want}")
        out[field] = column.view(dtype[field].base)
    return out


def _records(name: str, values: Any, dtype: DType, fields: tuple[str, ...]) -> NDArray:
    """Each record is a tuple, in lists of any depth."""
    if isinstance(values, np.ndarray | np.void) and values.dtype == dtype:
        return np.asarray(values)
    if isinstance(values, np.ndarray) and len(given := values.dtype.names or ()) == len(fields):
        # A table's columns go to the fields of their names, or else in order.
        columns = [
            values[field].reshape(-1, *values.dtype[field].shape)
            for field in (fields if set(given) == set(fields) else given)
        ]
        return _from_fields(name, columns, values.size, dtype).reshape(values.shape)
    single = isinstance(values, tuple | np.void)
    records = [values] if single else values
    if not isinstance(records, list):
        raise TypeError(f"{name} must hold a tuple for each record of {dtype}")
    if not all(isinstance(record, tuple | np.void) for record in records):
        return np.stack([_records(name, item, dtype, fields) for item in records])
    if any(len(record) != len(fields) for record in records):
        raise ValueError(f"{name} must hold {len(fields)} values in each record of {dtype}")
    out = _from_fields(name, [list(given) for given in zip(*records)], len(records), dtype)
    return out.reshape(()) if single else out


def to_array(name: str, values: Any, dtype: DType | None, exact: bool = False) -> NDArray:
    """`values` are scalars and NumPy arrays, in lists and tuples of any depth."""
    if dtype is None:
        return _inferred(name, values)
    if dtype.names and (fields := _dtypes.fields_of(dtype)):
        return _records(name, values, dtype, fields)
    rounds = not exact and (dtype.kind in "fc" or dtype == BFLOAT16)
    return _converted(name, np.asarray(values) if rounds else _inferred(name, values), dtype, exact)

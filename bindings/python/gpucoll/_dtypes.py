"""Element types. Whatever framework they come from, the package holds them as NumPy dtypes."""

import contextlib
import math
from typing import Any, TypeAlias

import numpy as np

from ._library import TYPES

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

BOOL = np.dtype(np.bool_)
UINT8 = np.dtype(np.uint8)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
# NumPy has no bfloat16, so a record stands in for it.
BFLOAT16 = np.dtype([("bfloat16", "V2")])

NUMBERS: dict[DType, int] = {np.dtype(name): code for name, code in TYPES.items()}
NUMBERS[BOOL] = TYPES["uint8"]


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == BFLOAT16 else str(dtype)


def parse(dtype: Any) -> DType:
    """From a name, or any framework's dtype."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if getattr(dtype, "__name__", str(dtype)) == "bfloat16":
        return BFLOAT16
    parsed: DType = np.dtype(dtype)
    if parsed.hasobject or not parsed.isnative:
        raise TypeError(f"dtype {parsed} holds Python objects or swapped bytes")
    return parsed


def number_type(name: str, dtype: DType) -> int:
    """The gpucoll_type for computing on `dtype`."""
    try:
        return NUMBERS[dtype]
    except KeyError:
        raise TypeError(
            f"{name} has dtype {name_of(dtype)}; convert it to bool, an integer type, "
            "float32 or float64"
        ) from None


def element_type(dtype: DType, row: Shape) -> int:
    """The gpucoll_type for moving rows of this shape."""
    size = math.prod(row) * dtype.itemsize
    if size == dtype.itemsize and dtype in NUMBERS:
        return NUMBERS[dtype]
    if not 0 < size < 1 << 24:
        raise ValueError(f"a row takes {size} bytes, and must take from 1 to 2**24 - 1")
    return size << 8


def _all_integers(values: Any) -> bool:
    return all(isinstance(value, int | np.integer) for value in np.asarray(values, object).flat)


def _equal(array: np.ndarray[Any, DType], values: Any) -> bool:
    return bool(array.item() == values) if type(values) is int else np.array_equal(array, values)


def from_python(name: str, values: Any, dtype: DType | None) -> np.ndarray[Any, DType]:
    """A list or a number as an array, with no whole number lost on the way."""
    if dtype is None:
        array = np.asarray(values)
        if not array.size:
            return array if hasattr(values, "dtype") else array.astype(INT64)
        # NumPy makes floats of integers that are partly int64 and partly uint64.
        if array.dtype.kind == "f" and array.max() >= 2**63 and _all_integers(values):
            raise ValueError(f"{name} holds integers past int64; make it an array of uint64")
        return array
    if dtype == BFLOAT16:
        raise TypeError(f"{name} must be an array of bfloat16")
    # An OverflowError from a call would say that a container is full.
    with contextlib.suppress(OverflowError):
        array = np.asarray(values, dtype)
        if dtype.kind not in "biu" or _equal(array, values):
            return array
    raise ValueError(f"{name} holds a value that {dtype} cannot")

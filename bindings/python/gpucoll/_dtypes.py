"""Element types. Whatever framework they come from, the package holds them as NumPy dtypes."""

import sys
from typing import Any, TypeAlias

import numpy as np

from ._library import TYPES
from ._native import NUMBERS

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

BOOL = np.dtype(np.bool_)
UINT8 = np.dtype(np.uint8)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
# NumPy has no bfloat16, so a record stands in for it.
BFLOAT16: DType = np.dtype([("bfloat16", "V2")])
HALVES = frozenset((np.dtype(np.float16), BFLOAT16))

NUMBERS.update(
    {BFLOAT16 if name == "bfloat16" else np.dtype(name): code for name, code in TYPES.items()}
)
NUMBERS[BOOL] = TYPES["uint8"]


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == BFLOAT16 else str(dtype)


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def from_numpy(dtype: DType) -> DType:
    """Our dtype for that of a NumPy or CuPy array, which may be ml_dtypes' bfloat16."""
    return BFLOAT16 if dtype.type.__name__ == "bfloat16" else dtype


def to_numpy(dtype: DType) -> DType:
    """A program that has imported ml_dtypes gets its bfloat16."""
    if dtype.kind == "V" and dtype == BFLOAT16 and "ml_dtypes" in sys.modules:
        return np.dtype("bfloat16")
    return dtype


def parse(dtype: Any) -> DType:
    """From a name or any framework's dtype, or from a pair of that and a row's shape."""
    if dtype is None:
        raise TypeError("dtype is None")
    if isinstance(dtype, tuple) and len(dtype) == 2 and dtype[0] not in (str, bytes, "S", "U", "V"):
        dtype = parse(dtype[0]), dtype[1]
    elif type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype == "bfloat16":
        return BFLOAT16
    parsed: DType = np.dtype(dtype)
    if parsed.hasobject or not parsed.base.isnative:
        raise TypeError(f"dtype {parsed} holds Python objects or swapped bytes")
    return np.dtype((from_numpy(parsed.base), parsed.shape)) if parsed.shape else from_numpy(parsed)


def number_type(name: str, dtype: DType) -> int:
    """The gpucoll_type for computing on `dtype`."""
    try:
        return NUMBERS[dtype]
    except KeyError:
        raise TypeError(f"{name} has dtype {dtype}, which is no type of real numbers") from None


def element_type(dtype: DType) -> int:
    """The gpucoll_type for moving elements of `dtype`, which may be a row."""
    if dtype.itemsize == dtype.base.itemsize and dtype.base in NUMBERS:
        return NUMBERS[dtype.base]
    if not 0 < dtype.itemsize < 1 << 24:
        raise ValueError(f"a row takes {dtype.itemsize} bytes, and must take from 1 to 2**24 - 1")
    return dtype.itemsize << 8


def equal_by_bytes(dtype: DType) -> bool:
    """Whether values are equal just if their bytes are: they hold no float and no padding."""
    base = dtype.base
    if base.names is None:
        return base.kind in "biuSUmM" or base.type is np.void
    fields = [base[name] for name in base.names]
    packed = sum(field.itemsize for field in fields) == base.itemsize
    return packed and base != BFLOAT16 and all(map(equal_by_bytes, fields))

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
UINT32 = np.dtype(np.uint32)
UINT64 = np.dtype(np.uint64)
FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
FLOAT8S = "e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"
"""In the order of DLPack's codes."""
STAND_INS: dict[str, DType] = {
    name: np.dtype([(name, f"V{size}")])
    for name, size in (("bfloat16", 2), ("complex32", 4), *((f"float8_{n}", 1) for n in FLOAT8S))
}
"""Records for the types that NumPy lacks. Only bfloat16 is computed on."""
_STAND_IN_NAMES = {dtype: name for name, dtype in STAND_INS.items()}
BFLOAT16 = STAND_INS["bfloat16"]
HALVES = frozenset((np.dtype(np.float16), BFLOAT16))

NUMBERS.update(
    {BFLOAT16 if name == "bfloat16" else np.dtype(name): code for name, code in TYPES.items()}
)
NUMBERS[BOOL] = TYPES["uint8"]


def name_of(dtype: DType) -> str:
    return _STAND_IN_NAMES.get(dtype) or str(dtype)


def fields_of(dtype: DType) -> tuple[str, ...]:
    """Empty unless it is a user's record."""
    return () if dtype in _STAND_IN_NAMES else dtype.names or ()


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def work_dtype(dtype: DType) -> DType:
    """What arithmetic on `dtype` is done in."""
    return FLOAT32 if dtype in HALVES else dtype


def from_numpy(dtype: DType) -> DType:
    """Our dtype for that of a NumPy or CuPy array, which may be one of ml_dtypes'."""
    return STAND_INS.get(dtype.type.__name__, dtype)


def to_numpy(dtype: DType) -> DType:
    """A program that has imported ml_dtypes gets its types."""
    if dtype.kind == "V" and dtype in _STAND_IN_NAMES:
        return np.dtype(getattr(sys.modules.get("ml_dtypes"), _STAND_IN_NAMES[dtype], dtype))
    return dtype


def parse(dtype: Any) -> DType:
    """From a name or any framework's dtype, or from a pair of that and a row's shape."""
    if dtype is None:
        raise TypeError("dtype is None")
    if isinstance(dtype, tuple) and len(dtype) == 2 and dtype[0] not in (str, bytes, "S", "U", "V"):
        dtype = parse(dtype[0]), dtype[1]
    elif type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype in STAND_INS:
        return STAND_INS[dtype]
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
    return packed and base not in _STAND_IN_NAMES and all(map(equal_by_bytes, fields))

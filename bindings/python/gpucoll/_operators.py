"""The operators that each sort of call takes."""

import numpy as np

from . import _dtypes
from ._dtypes import DType
from ._library import OPS, no_such

SCANS = ("add", "mul", "min", "max", "and", "or", "xor")
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
ZIPS = (*SCANS, "andnot", "sub", "div", "mod", "shl", "shr", *COMPARISONS)
MAPS = ("neg", "abs", "square", "popcount")
_FOR_INTEGERS = ("and", "or", "xor", "andnot", "mod", "shl", "shr", "popcount")


def unknown(op: str, dtype: DType, taken: tuple[str, ...]) -> ValueError:
    """Lists just those of the operators `taken` that work on `dtype`."""
    refused = _FOR_INTEGERS if _dtypes.is_float(dtype) else ()
    return no_such("op", op, (name for name in taken if name not in refused))


def op_code(op: str, dtype: DType, taken: tuple[str, ...] = SCANS) -> int:
    """If `op` exists and does not suit the call, the library will say why."""
    try:
        return OPS[op]
    except KeyError:
        raise unknown(op, dtype, taken) from None


def narrow_identity(op: str, dtype: DType) -> int | None:
    """The identity in a type of under 32 bits, if widening the type would change it."""
    if op not in ("min", "max", "and") or dtype.itemsize >= 4 or dtype.kind not in "biu":
        return None
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return least if op == "max" else most if op == "min" or not least else None

"""The operators that each sort of call takes."""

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

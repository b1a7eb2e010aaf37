"""Reads and writes DLPack capsules."""

from typing import Any

import numpy as np

from . import _native
from ._dtypes import BFLOAT16, BOOL, FLOAT8S, STAND_INS, DType

DL_CPU, DL_CUDA, DL_CUDA_HOST = 1, 2, 3
_INT, _UINT, _FLOAT, _BFLOAT, _COMPLEX, _BOOL, _FIRST_FLOAT8 = 0, 1, 2, 4, 5, 6, 7
_STAND_IN_CODES = {BFLOAT16: _BFLOAT, STAND_INS["complex32"]: _COMPLEX} | {
    STAND_INS[f"float8_{name}"]: code for code, name in enumerate(FLOAT8S, _FIRST_FLOAT8)
}

_native.DLPACK_DTYPES.update(
    {_BOOL << 8 | 8: BOOL}
    | {code << 8 | 8 * dtype.itemsize: dtype for dtype, code in _STAND_IN_CODES.items()}
    | {
        code << 8 | 8 * size: np.dtype(f"{letter}{size}")
        for code, letter, sizes in (
            (_INT, "i", (1, 2, 4, 8)),
            (_UINT, "u", (1, 2, 4, 8)),
            (_FLOAT, "f", (2, 4, 8)),
            (_COMPLEX, "c", (8, 16)),
        )
        for size in sizes
    }
)


def export(array: np.ndarray[Any, DType], gpu: int | None = None, **options: Any) -> object:
    """NumPy's capsule for an array that may hold a stand-in, or stand for the memory of a GPU.

    Capsules are freed from any thread, amid exceptions and at exit, where NumPy's deleter is safe.
    """
    code = _STAND_IN_CODES.get(array.dtype)
    capsule = (array.view(f"u{array.itemsize}") if code else array).__dlpack__(**options)
    address = None if gpu is None else _native.address_of(array) if array.size else 0
    _native.relabel(capsule, address, gpu or 0, code)
    return capsule

"""Reads and writes DLPack capsules."""

from typing import Any

import numpy as np

from . import _native
from ._dtypes import BFLOAT16, BOOL, DType

DL_CPU, DL_CUDA, DL_CUDA_HOST = 1, 2, 3
_INT, _UINT, _FLOAT, _BFLOAT, _COMPLEX, _BOOL = 0, 1, 2, 4, 5, 6

_native.DLPACK_DTYPES.update(
    {_BFLOAT << 8 | 16: BFLOAT16, _BOOL << 8 | 8: BOOL}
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
    """NumPy's capsule for an array that may hold bfloat16, or stand for the memory of a GPU.

    Capsules are freed from any thread, amid exceptions and at exit, where NumPy's deleter is safe.
    """
    is_bfloat = array.dtype == BFLOAT16
    capsule = (array.view(np.uint16) if is_bfloat else array).__dlpack__(**options)
    address = None if gpu is None else _native.address_of(array) if array.size else 0
    _native.relabel(capsule, address, gpu or 0, _BFLOAT if is_bfloat else None)
    return capsule

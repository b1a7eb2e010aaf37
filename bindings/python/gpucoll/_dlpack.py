"""Reads and writes DLPack capsules."""

import ctypes
import functools
import struct
from typing import Any

import numpy as np

from ._dtypes import BFLOAT16, BOOL, DType, Shape

HOST = -1
"""The device number of host memory; a GPU's is its CUDA device number."""

DL_CPU, DL_CUDA, _DL_CUDA_HOST, _DL_CUDA_MANAGED = 1, 2, 3, 13

# DLTensor: data, device type and number, ndim, dtype code, bits and lanes, shape, strides, offset.
_TENSOR = struct.Struct("PiiiBBHPPQ")
_TensorBytes = ctypes.c_char * _TENSOR.size
_PLACE = struct.Struct("Pii")
_VERSIONED = b"dltensor_versioned"
_VERSIONED_TENSOR_OFFSET = 32

_DTYPES: dict[tuple[int, int], DType] = {(4, 16): BFLOAT16, (6, 8): BOOL} | {
    (code, 8 * size): np.dtype(f"{letter}{size}")
    for code, letter, sizes in (
        (0, "i", (1, 2, 4, 8)),
        (1, "u", (1, 2, 4, 8)),
        (2, "f", (2, 4, 8)),
        (5, "c", (8, 16)),
    )
    for size in sizes
}

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _reader(ndim: int) -> Any:
    unpack, at = struct.Struct(f"{ndim}q").unpack, (ctypes.c_int64 * ndim).from_address
    return lambda address: unpack(at(address)) if ndim else ()


def device_number(device_type: int, number: int) -> int:
    if device_type in (DL_CUDA, _DL_CUDA_MANAGED):
        return number
    if device_type in (DL_CPU, _DL_CUDA_HOST):
        return HOST
    raise BufferError(f"the array is on DLPack device type {device_type}, neither CPU nor CUDA")


def read(capsule: object) -> tuple[int, int, DType, Shape]:
    """The address, device, dtype and shape in an unversioned capsule, which every producer gives.

    The capsule is not consumed: the memory lives as long as it does.
    """
    tensor = _TensorBytes.from_address(_capsule_pointer(capsule, b"dltensor"))
    data, device_type, number, ndim, code, bits, lanes, shape_at, strides_at, offset = (
        _TENSOR.unpack(tensor)
    )
    dtype = _DTYPES.get((code, bits))
    if dtype is None or lanes != 1:
        raise TypeError(f"unsupported dtype: DLPack type code {code}, {lanes} x {bits} bits")
    read_numbers = _reader(ndim)
    shape = read_numbers(shape_at)
    if strides_at and (strides := read_numbers(strides_at)) != (1,) and 0 not in shape:
        dense = 1
        for length, stride in zip(reversed(shape), reversed(strides), strict=True):
            if length > 1 and stride != dense:
                raise ValueError(f"the array has strides {strides}; make it contiguous first")
            dense *= length
    return data + offset, device_number(device_type, number), dtype, shape


def relabel(capsule: object, versioned: bool, address: int, device: int) -> None:
    """Marks the memory in one of NumPy's capsules as a GPU's.

    Capsules are freed from any thread, amid exceptions and at exit. NumPy's deleter, which is C,
    is safe there, and a ctypes callback is not.
    """
    at = _capsule_pointer(capsule, _VERSIONED if versioned else b"dltensor")
    tensor = _TensorBytes.from_address(at + (_VERSIONED_TENSOR_OFFSET if versioned else 0))
    _PLACE.pack_into(tensor, 0, address, DL_CUDA, device)

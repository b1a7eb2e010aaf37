"""A container's own memory, lent to NumPy, Arrow and whatever takes DLPack."""

import math
from typing import Any

import numpy as np

from . import _dlpack, _dtypes
from ._container import Container, Loan
from ._dlpack import DL_CPU, DL_CUDA
from ._dtypes import DType, Shape
from ._frameworks import OTHER
from ._library import TYPES, lib
from ._native import HOST, Block, Span, address_of


class Memory:
    """Part of a container's own memory, for any framework's `from_dlpack`.

    It keeps the container alive, as do the arrays made from it. `numpy.asarray` takes it too, and
    downloads a copy from a GPU.
    """

    def __init__(
        self, container: Container, span: Span, dtype: DType, shape: Shape, writable: bool = False
    ) -> None:
        """The caller has held the container's lock since it asked for `span`."""
        self._loan = Loan(container)
        self._address = span.address
        self._dtype = dtype
        self._shape = shape
        self._writable = writable
        self._bytes = math.prod(shape) * dtype.itemsize

    def __dlpack_device__(self) -> tuple[int, int]:
        device = self._loan.container._context.device
        return (DL_CPU, 0) if device == HOST else (DL_CUDA, device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        device = self._loan.container._context.device
        versioned = max_version is not None and max_version[0] >= 1
        # An unversioned capsule has no read-only flag, and JAX asks for no other.
        array = self._as_numpy(self._writable or not versioned)
        if device == HOST:
            return _dlpack.export(array, max_version=max_version, dl_device=dl_device, copy=copy)
        if dl_device == (DL_CPU, 0) and copy is not False:
            return _dlpack.export(self._download(), max_version=max_version)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a container lends its memory where it lies; copy the array instead")
        if stream != -1:  # which asks for no ordering
            self._finish_before(stream)
        return _dlpack.export(array, device, max_version=max_version)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, DType]:
        container = self._loan.container
        own = _dtypes.to_numpy(self._dtype)
        if container._context.device == HOST:
            return np.asarray(self._as_numpy(self._writable).view(own), dtype, copy=copy)
        if copy is False:
            raise ValueError(f"the memory is on {container.device}, so NumPy needs a copy")
        return np.asarray(self._download().view(own), dtype)

    def _finish_before(self, stream: int | None) -> None:
        container = self._loan.container
        ours = container._stream
        # DLPack calls the default stream 1 or None.
        if (stream or 1) != (ours[0] or 1):
            container._context.wait(ours)

    def _download(self) -> np.ndarray[Any, DType]:
        array = np.empty(self._shape, self._dtype)
        spans = (Span(TYPES["uint8"], self._bytes, at) for at in (self._address, address_of(array)))
        call = self._loan.container._call()
        call.run(lib.gpucoll_copy, call.handle, *spans)
        return array

    def _as_input(self) -> Block:
        self._finish_before(None)
        device = self._loan.container._context.device
        return Block(OTHER, self, self._address, device, self._dtype, self._shape)

    def _as_numpy(self, writable: bool) -> np.ndarray[Any, DType]:
        """On a GPU, the array's elements must not be touched."""
        if not self._bytes:
            return np.empty(self._shape, self._dtype)
        loan = Loan(self._loan.container)
        loan.__array_interface__ = {
            "version": 3,
            "shape": (self._bytes,),
            "typestr": "|u1",
            "data": (self._address, not writable),
        }
        return np.asarray(loan).view(self._dtype).reshape(self._shape)

    def _as_buffer(self) -> Any:
        import pyarrow

        return pyarrow.foreign_buffer(self._address, self._bytes, self)

    def _as_arrow(self) -> Any:
        """A row becomes a fixed-size list, and a struct or a bool its bytes."""
        import pyarrow

        dtype = self._dtype
        if dtype.kind in "iuf":
            scalar = pyarrow.from_numpy_dtype(dtype)
        else:
            scalar = pyarrow.uint8() if dtype.kind == "b" else pyarrow.binary(dtype.itemsize)
        buffers = [None, self._as_buffer()]
        values = pyarrow.Array.from_buffers(scalar, math.prod(self._shape), buffers)
        for length in reversed(self._shape[1:]):
            values = pyarrow.FixedSizeListArray.from_arrays(values, length)
        return values

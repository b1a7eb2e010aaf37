"""A container's own memory, lent to NumPy, Arrow and whatever takes DLPack."""

import math
import sys
from typing import Any

import numpy as np

from . import _borrowers, _dlpack, _dtypes
from ._container import Container, Loan
from ._dlpack import DL_CPU, DL_CUDA
from ._dtypes import DType, Shape
from ._frameworks import OTHER
from ._library import TYPES, lib
from ._native import HOST, Block, Span, address_of


class _Bytes(Container):
    """Memory on a GPU, for a copy."""

    _module = "bitset"


class Memory:
    """Part of a container's own memory, for any framework's `from_dlpack`.

    It keeps the container alive, as do the arrays made from it. `numpy.asarray` takes it too, and
    downloads a copy from a GPU.

    Where sharing is unsafe, the array is a copy, unless `from_dlpack` is given `copy=False`. That
    is so for JAX, and for memory that is only for reading in any framework but NumPy.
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
        if device != HOST and dl_device == (DL_CPU, 0) and copy is not False:
            return _dlpack.export(self._download(), max_version=max_version)
        if dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a container lends its memory where it lies; copy the array instead")
        consumer, must_share = _borrowers.consumer()
        # Only a versioned capsule has the read-only flag, and on a GPU no consumer heeds it.
        versioned = max_version is not None and max_version[0] >= 1
        heeds_flag = versioned and device == HOST and consumer != "torch"
        if copy is None and not must_share:
            copy = consumer == "jax" or not (self._writable or heeds_flag)
        if copy and device == HOST:
            return _dlpack.export(self._as_numpy(False).copy(), max_version=max_version)
        lent = self._copy_on_gpu() if copy else self
        if device != HOST and stream != -1:  # which asks for no ordering
            lent._finish_before(stream)
        array = lent._as_numpy(lent._writable or not versioned, consumer == "torch" and not copy)
        return _dlpack.export(array, None if device == HOST else device, max_version=max_version)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, DType]:
        container = self._loan.container
        own = _dtypes.to_numpy(self._dtype)
        if container._context.device == HOST:
            return np.asarray(self._as_numpy(self._writable).view(own), dtype, copy=copy)
        if copy is False:
            raise ValueError(f"the memory is on {container.device}, so NumPy needs a copy")
        return np.asarray(self._download().view(own), dtype)

    def __jax_array__(self) -> Any:
        """JAX may otherwise share what `__array__` gives it."""
        return sys.modules["jax"].numpy.from_dlpack(self)

    def _copy_on_gpu(self) -> "Memory":
        container = self._loan.container
        copy, call = _Bytes(container._context, 8 * self._bytes), container._call()
        source = Span(TYPES["uint8"], self._bytes, self._address)
        call.run(lib.gpucoll_bitset_import, copy._handle, source, 0)
        copy._latest = container._latest
        return Memory(copy, lib.gpucoll_bitset_bytes(copy._handle), self._dtype, self._shape, True)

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

    def _as_numpy(self, writable: bool, for_torch: bool = False) -> np.ndarray[Any, DType]:
        """On a GPU, the array's elements must not be touched."""
        if not self._bytes:
            return np.empty(self._shape, self._dtype)
        loan = Loan(self._loan.container)
        if for_torch:
            tensors = _borrowers.Tensors(self._address)
            loan.container._tensors.setdefault((self._address, self._writable), tensors).loans.add(
                loan
            )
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

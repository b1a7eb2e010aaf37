"""What all containers share: a handle, a stream, and memory that others may borrow."""

import ctypes
import math
import sys
import weakref
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from . import _dlpack
from ._call import Call, leader
from ._context import Context, context_for, device_name, parse_device
from ._dlpack import DL_CPU, DL_CUDA, HOST
from ._dtypes import DType, Shape
from ._frameworks import DEFAULT_STREAM, NUMPY, Array, Block, named, read_optional
from ._library import TYPES, Span, lib


class _Owner:
    """Destroys a handle. It is apart from the container so that a finalizer can hold it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.handle = ctypes.c_void_p()
        self.stream = DEFAULT_STREAM
        """Where the container's latest work was queued."""

    def destroy(self, function: Callable[..., None]) -> None:
        context = self.context
        if not context.inherited:
            with context.lock:
                interrupted = context.stream
                context.use(self.stream)
                function(self.handle)
                context.use(interrupted)


class _Loan:
    """Keeps a container alive, and from being resized."""

    __array_interface__: dict[str, Any]

    def __init__(self, container: "Container") -> None:
        self.container = container
        container._loans.add(self)


class Container:
    _module: ClassVar[str]

    def __init__(self, device: object, *arguments: int) -> None:
        self._context = context = context_for(parse_device(device))
        self._owner = owner = _Owner(context)
        self._loans: weakref.WeakSet[_Loan] = weakref.WeakSet()
        self._results = NUMPY, HOST
        create = self._function("create")
        self._call().run(create, context.handle, *arguments, ctypes.byref(owner.handle))
        # At exit, arrays and other exit handlers may still be using the memory.
        weakref.finalize(self, owner.destroy, self._function("destroy")).atexit = False

    @property
    def device(self) -> str:
        """`cpu`, or `cuda:N`."""
        return device_name(self._context.device)

    def view(self) -> np.ndarray[Any, DType]:
        """The C view of the container, as an array of one struct that CuPy passes by value.

        The container cannot be resized while the view is held.
        """
        context = self._context
        if context.device != HOST and "cupy" in sys.modules:
            self._results = named("cupy"), context.device
        elif context.device != HOST:
            context.wait(self._owner.stream)
        with context.lock:
            context.use(self._call().stream)
            view = self._function("get_view")(self._handle)
            view.loan = _Loan(self)
        return np.frombuffer(view, [("words", np.uint64, (len(view.words),))])

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; use .copy() or .to_arrow()")

    @property
    def _handle(self) -> ctypes.c_void_p:
        if self._context.inherited:
            raise RuntimeError(f"this {type(self).__name__} belongs to the process that forked")
        return self._owner.handle

    def _function(self, name: str) -> Any:
        return getattr(lib, f"gpucoll_{self._module}_{name}")

    def _call(self, *blocks: Block | None, like: Array | None = None) -> Call:
        """A call that follows the container's earlier ones, whatever their stream.

        Results are like `like`, or the arrays given, or else the last ones that were.
        """
        self._handle  # noqa: B018 (an inherited lock may never come free)
        first = leader(blocks if like is None else (read_optional("like", like),))
        framework, device = self._results if first is None else (first.framework, first.device)
        call = Call(self._context, framework, device, blocks if like is None else (first,))
        self._results = framework, device
        if device == HOST:
            call.stream = self._owner.stream
        else:
            self._move_to(call)
        return call

    def _move_to(self, call: Call) -> None:
        owner = self._owner
        if owner.stream[0] != call.stream[0] and not call.framework.is_capturing(call.device):
            self._context.wait(owner.stream)
            owner.stream = call.stream

    def _refuse_if_lent(self) -> None:
        if self._loans:
            raise BufferError(
                f"cannot resize a {type(self).__name__} while a view or an array holds its memory"
            )

    def _copy_into(self, other: "Container") -> None:
        call = self._call()
        if other._context is self._context:
            other._results = self._results
            other._move_to(call)
        elif self._context.device != HOST:
            self._context.wait(call.stream)
        other._call().run(self._function("copy"), other._handle, self._handle)

    def _memory(self, name: str, dtype: DType, shape: Shape, writable: bool = False) -> "Memory":
        loan = _Loan(self)
        return Memory(loan, self._function(name)(self._handle).data or 0, dtype, shape, writable)


class Memory:
    """Part of a container's own memory, for any framework's `from_dlpack`.

    It keeps the container alive, as do the arrays made from it. `numpy.asarray` takes it too, and
    downloads a copy from a GPU.
    """

    def __init__(
        self, loan: _Loan, address: int, dtype: DType, shape: Shape, writable: bool
    ) -> None:
        self._loan = loan
        self._address = address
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
        container = self._loan.container
        context = container._context
        versioned = max_version is not None and max_version[0] >= 1
        # An unversioned capsule has no read-only flag, and JAX asks for no other.
        writable = self._writable or not versioned
        options: dict[str, Any] = {"max_version": max_version}
        if context.device == HOST:
            return self._as_numpy(writable).__dlpack__(dl_device=dl_device, copy=copy, **options)
        if dl_device == (DL_CPU, 0) and copy is not False:
            return self.__array__().__dlpack__(**options)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a container lends its memory where it lies; copy the array instead")
        ours = container._owner.stream
        # DLPack calls the default stream 1 or None, and -1 asks for no ordering.
        if stream != -1 and (stream or 1) != (ours[0] or 1):
            context.wait(ours)
        capsule = self._as_numpy(writable).__dlpack__(**options)
        _dlpack.relabel(capsule, versioned, self._address, context.device)
        return capsule

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, DType]:
        container = self._loan.container
        context = container._context
        if context.device == HOST:
            return np.asarray(self._as_numpy(self._writable), dtype, copy=copy)
        if copy is False:
            raise ValueError(f"the memory is on {container.device}, so NumPy needs a copy")
        array = np.empty(self._shape, self._dtype)
        source, target = (
            Span(TYPES["uint8"], 0, self._bytes, at) for at in (self._address, array.ctypes.data)
        )
        container._call().run(lib.gpucoll_copy, context.handle, source, target)
        return np.asarray(array, dtype)

    def _as_numpy(self, writable: bool) -> np.ndarray[Any, DType]:
        """On a GPU, the array's elements must not be touched."""
        if not self._bytes:
            return np.empty(self._shape, self._dtype)
        loan = _Loan(self._loan.container)
        loan.__array_interface__ = {
            "version": 3,
            "shape": (self._bytes,),
            "typestr": "|u1",
            "data": (self._address, not writable),
        }
        return np.asarray(loan).view(self._dtype).reshape(self._shape)

    def _as_arrow(self) -> Any:
        import pyarrow

        return pyarrow.foreign_buffer(self._address, self._bytes, self)

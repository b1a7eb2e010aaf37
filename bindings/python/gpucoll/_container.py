"""What all containers share: a handle, a stream, and memory that others may borrow."""

import sys
import threading
import weakref
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from . import _dtypes, _frameworks, _state
from ._borrowers import Tensors
from ._call import Call, leader, results_like
from ._columns import MOVED
from ._context import Context, context_for, device_name, parse_device
from ._dtypes import DType, Shape
from ._entry import enter_methods
from ._frameworks import DEFAULT_STREAM, NUMPY, Array, Stream, named
from ._inputs import read, read_inert
from ._library import lib
from ._native import HOST, Block, Cell, Span, address_of
from ._state import Fields, State

C = TypeVar("C", bound="Container")

_PER_THREAD_STREAM = 2
"""CUDA's one name for each thread's own default stream."""


class Loan:
    """Keeps a container alive, and from being resized."""

    __array_interface__: dict[str, Any]

    def __init__(self, container: "Container") -> None:
        self.container = container
        container._loans.add(self)


class _View(bytearray):
    loan: Loan


class Container:
    _module: ClassVar[str]
    _kind: ClassVar[str]
    """The name of its class in a state."""
    _contents: ClassVar[tuple[str, ...]]
    """The names of its own fields there."""
    _element: DType

    def __init_subclass__(cls) -> None:
        enter_methods(cls)

    def __init__(self, context: Context, *arguments: int) -> None:
        self._context = context
        self._cell = Cell(self._function("destroy"))
        self._loans: weakref.WeakSet[Loan] = weakref.WeakSet()
        self._tensors: dict[tuple[int, bool], Tensors] = {}
        """By their address, and whether they are of the elements."""
        self._results = NUMPY, HOST
        self._latest: tuple[Stream, object] = DEFAULT_STREAM, None
        """The stream of the latest work, and the thread that queued it."""
        call = Call(context, NUMPY, HOST)
        # Creating waits, and so should not do it on a stream that has other work.
        for framework in _frameworks.on_gpus() if context.device != HOST else ():
            if (stream := framework.stream(context.device))[0] and not context.is_capturing():
                call.stream = stream
                self._latest = stream, threading.current_thread()
        call.run(self._function("create"), context.handle, *arguments, self._cell)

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
            context.wait(self._stream)
        self._change()
        with context.lock:
            view = _View(self._function("get_view")(self._handle))
            view.loan = Loan(self)
        return np.frombuffer(view, [("words", np.uint64, (len(view) // 8,))])

    def state_dict(self) -> Fields:
        """The contents, as a flat dict of plain NumPy arrays, which every later version opens.

        `np.savez` and safetensors store it as it is. Like a copy, it holds no refusals.
        """
        with self._lock:
            contents = self._save()
        return _state.pack(self._kind, self._element, contents)

    @classmethod
    def from_state_dict(cls: type[C], state: Mapping[str, Any], *, device: object = None) -> C:
        """The container that `state_dict` was taken of. The arrays may be any framework's.

        A state that is cut, damaged, of another class or of a later version is a ValueError.
        """
        made = cls.__new__(cls)
        made._restore(State(state, cls._kind, cls._contents), device)
        return made

    def __getstate__(self) -> dict[str, Any]:
        added = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {"state": self.state_dict(), "device": self.device, "attributes": added}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        """A GPU that this machine lacks gives way to the default device."""
        state, device = State(pickled["state"], self._kind, self._contents), pickled["device"]
        try:
            context_for(parse_device(device))
        except RuntimeError:
            device = None
        self._restore(state, device)
        vars(self).update(pickled["attributes"])

    def _save(self) -> Fields:
        """Its own fields of a state. The caller holds the lock."""
        raise NotImplementedError

    def _restore(self, state: State, device: object) -> None:
        """Takes the place of `__init__`."""
        raise NotImplementedError

    def _host_call(self) -> Call:
        """A `_call` on host arrays of its own, which leaves the kind of results as it is."""
        call = Call(self._context, NUMPY, HOST)
        call.stream = self._call().stream
        return call

    @property
    def _handle(self) -> Cell:
        if self._context.is_inherited():
            raise RuntimeError(f"this {type(self).__name__} belongs to the process that forked")
        return self._cell

    @property
    def _lock(self) -> Any:
        self._handle  # noqa: B018 (an inherited lock may never come free)
        return self._context.lock

    @property
    def _stream(self) -> Stream:
        """One that comes after the container's latest work."""
        stream, thread = self._latest
        if stream[0] == _PER_THREAD_STREAM and thread is not threading.current_thread():
            self._latest = DEFAULT_STREAM, None  # which follows every thread's own
        return self._latest[0]

    def _function(self, name: str) -> Any:
        return getattr(lib, f"gpucoll_{self._module}_{name}")

    def _call(self, *blocks: Block | None, like: Array | None = None) -> Call:
        """A call that follows the container's earlier ones, whatever their stream.

        Results are like `like`, or the arrays given, or else the last ones that were.
        """
        self._handle  # noqa: B018 (an inherited lock may never come free)
        model = None if like is None else read_inert("like", like)
        first = leader(blocks if model is None else (model,))
        call = Call(self._context, *(self._results if first is None else results_like(first)))
        call.admit((*blocks, model))
        self._results = call.framework, call.device
        device = self._context.device
        if device == HOST:
            return call
        # Without an array on the GPU, nothing else says whose stream or capture the caller is in.
        unsure = first is None or first.device == HOST
        for framework in _frameworks.on_gpus() if unsure else ():
            if framework is call.framework and call.device != HOST:
                continue
            if framework.is_capturing(device) and first is None:
                return Call(self._context, framework, device)
            if call.device == HOST and (stream := framework.stream(device))[0]:
                call.stream = stream
                self._move_to(stream)
                return call
        if call.device == HOST:
            call.stream = self._stream
        else:
            self._move_to(call.stream)
        return call

    def _change(
        self, *blocks: Block | None, like: Array | None = None, elements: bool = True
    ) -> Call:
        """A `_call` that writes the container's bookkeeping, and perhaps its elements."""
        call = self._call(*blocks, like=like)
        for (_, are_elements), tensors in list(self._tensors.items()):
            if elements or not are_elements:
                tensors.announce_change()
        return call

    def _move_to(self, stream: Stream) -> None:
        earlier = self._stream
        if earlier[0] != stream[0] and not (stream[0] and self._context.is_capturing()):
            self._context.wait(earlier)
            self._latest = stream, threading.current_thread()

    def _pinned_down(self) -> BufferError:
        kind = type(self).__name__
        return BufferError(f"cannot resize a {kind} while a view or an array holds its memory")

    def _resize(self, *shape: int) -> None:
        call = self._call()
        with self._context.lock:
            if self._loans:
                raise self._pinned_down()
            call.run(self._function("resize"), self._handle, *shape)

    def _on_host(self: C, copy: bool) -> C:
        """What an Arrow array is made over."""
        if not copy and self._context.device != HOST:
            raise ValueError(f"the memory is on {self.device}, so Arrow needs a copy")
        return self.copy(device="cpu") if copy else self  # type: ignore[attr-defined]

    def _copy_into(self, other: "Container") -> None:
        call = self._call()
        with self._context.lock:
            if other._context.device == self._context.device:
                other._results = self._results
                other._move_to(call.stream)
            elif self._context.device != HOST:
                self._context.wait(call.stream)
            other._call().run(self._function("copy"), other._handle, self._handle)


enter_methods(Container)


class Usage(NamedTuple):
    """How full a container is, in elements."""

    vectors: int
    capacity: int
    used: int
    demand: int
    """The capacity that would have refused nothing."""
    refused: int
    """Requests turned down since the last clear or resize."""


class TypedContainer(Container):
    """One that holds elements of a dtype, up to a capacity."""

    def __init__(self, dtype: Any, device: object, *shape: int) -> None:
        self._element = _dtypes.parse(dtype)
        number = parse_device(device)
        # With a context of its own, it keeps no other thread's CPU calls waiting.
        context = Context(HOST) if number == HOST else context_for(number)
        super().__init__(context, _dtypes.element_type(self._element), *shape)
        self._known_shape: Shape | None = shape
        """As `resize` takes it. It is forgotten before any call that may change it."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element

    @property
    def capacity(self) -> int:
        return self._shape[-1]

    def usage(self) -> Usage:
        words = np.empty(8, np.uint64)
        self._call().run(self._function("usage"), self._handle, address_of(words))
        return Usage(*words[: len(Usage._fields)].tolist())

    def clear(self) -> None:
        """Empties the container, and forgets its refusals."""
        self._change(elements=False).run(self._function("clear"), self._handle)

    @property
    def _shape(self) -> Shape:
        """The capacity comes last. A span would tell too, but the library takes that as a loan."""
        with self._lock:
            if self._known_shape is None:
                self._known_shape = self.usage()[:2]
            return self._known_shape

    def _resize(self, *shape: int) -> None:
        with self._lock:
            self._known_shape = None
            super()._resize(*shape)
            self._known_shape = shape

    def _copy_into(self, other: Any) -> None:
        """`other` is new, so no other thread has it yet."""
        with self._lock:
            super()._copy_into(other)
            other._known_shape = self._shape

    def _read(self, name: str, values: Array) -> Block:
        return read(name, values, self._element.base, MOVED)

    def _elements(self, name: str, values: Array) -> tuple[Block, Span, Shape]:
        """An input of the container's dtype, its elements, and the shape that those form."""
        block, row = self._read(name, values), self._element.shape
        axes = len(block.shape) - len(row)
        if axes >= 0 and block.shape[axes:] == row:
            return block, block.rows(axes), block.shape[:axes]
        if block.shape == (0,):
            return block, Span(_dtypes.element_type(self._element)), block.shape
        raise ValueError(f"{name} has shape {block.shape}, and each element has {row}")

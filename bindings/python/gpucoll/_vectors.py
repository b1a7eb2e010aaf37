"""The two containers of vectors."""

import ctypes
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _dtypes
from ._call import optional
from ._container import Container, Memory
from ._dtypes import INT64
from ._frameworks import Array, Block, read, read_optional
from ._library import NONE, RawUsage, Span, lib, natural

V = TypeVar("V", bound="_Vectors")


class Usage(NamedTuple):
    """How full a container is, in elements."""

    vectors: int
    capacity: int
    used: int
    demand: int
    """The capacity that would have refused nothing."""
    refused: int
    """Requests turned down since the last clear or resize."""


class _Vectors(Container):
    def __init__(self, dtype: Any, vectors: int, capacity: int, *, device: object = None) -> None:
        self._element = element = _dtypes.parse(dtype)
        self._vectors, self._capacity = natural("vectors", vectors), natural("capacity", capacity)
        code = _dtypes.element_type(element.base, element.shape)
        super().__init__(device, code, self._vectors, self._capacity)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element

    @property
    def capacity(self) -> int:
        return self._capacity

    @property
    def sizes(self) -> Memory:
        """Each vector's size, as int64s, for reading."""
        with self._context.lock:
            return self._memory("sizes", INT64, (self._vectors,))

    def __len__(self) -> int:
        return self._vectors

    def __getitem__(self, id: int) -> Array:
        """A copy of one vector."""
        if not -self._vectors <= id < self._vectors:
            raise IndexError(f"vector {id} is outside the {self._vectors} that there are")
        return self.expand([id % self._vectors])

    def __repr__(self) -> str:
        shape = f"{_dtypes.name_of(self._element)!r}, {self._vectors}, {self._capacity}"
        return f"{type(self).__name__}({shape}, device={self.device!r})"

    def expand(
        self,
        ids: Array | None = None,
        *,
        owners: bool = False,
        offsets: bool = False,
        like: Array | None = None,
    ) -> Array:
        """The vectors `ids`, or all of them, back to back.

        With `owners` or `offsets`, a tuple that goes on with each element's position in `ids`, and
        with where each vector starts and then the total.
        """
        chosen = read_optional("ids", ids)
        call = self._call(chosen, like=like)
        function, which, count = (
            self._function("expand"),
            optional("ids", chosen),
            ctypes.c_uint64(),
        )
        with self._context.lock:
            call.run(function, self._handle, which, NONE, NONE, NONE, ctypes.byref(count))
            vectors = self._vectors if chosen is None else chosen.size
            values = call.empty((count.value, *self._element.shape), self._element.base)
            whose = call.indices((count.value,)) if owners else None
            starts = call.indices((vectors + 1,)) if offsets else None
            spans = values.rows(1), optional("owners", whose), optional("offsets", starts)
            # Only offsets of 32 bits can overflow.
            narrow = starts is not None and starts.dtype != INT64
            call.run(function, self._handle, which, *spans, None, faults=narrow)
        results = tuple(block.holder for block in (values, whose, starts) if block is not None)
        return results if len(results) > 1 else results[0]

    def usage(self) -> Usage:
        raw = RawUsage()
        self._call().run(self._function("usage"), self._handle, ctypes.byref(raw))
        return Usage(*(getattr(raw, field) for field in Usage._fields))

    def clear(self) -> None:
        """Empties every vector."""
        self._call().run(self._function("clear"), self._handle)

    def resize(self, *, vectors: int | None = None, capacity: int | None = None) -> None:
        """Keeps the vectors that remain, and forgets refusals, so that they can be retried."""
        call = self._call()
        with self._context.lock:
            self._refuse_if_lent()
            vectors = self._vectors if vectors is None else natural("vectors", vectors)
            capacity = self._capacity if capacity is None else natural("capacity", capacity)

            def resize() -> int:
                # The shape must follow the library's, even if `run` goes on to raise an old fault.
                status: int = self._function("resize")(self._handle, vectors, capacity)
                if not status:
                    self._vectors, self._capacity = vectors, capacity
                return status

            call.run(resize)

    def copy(self: V, *, device: object = None) -> V:
        """A copy, by default on the same device."""
        other = type(self)(self._element, 0, 0, device=self.device if device is None else device)
        with self._context.lock:
            self._copy_into(other)
            other._vectors, other._capacity = self._vectors, self._capacity
        return other

    def _values(self, values: Array) -> tuple[Block, Span]:
        block, row = read("values", values, self._element.base), self._element.shape
        axes = len(block.shape) - len(row)
        if axes >= 0 and block.shape[axes:] == row:
            return block, block.rows(axes)
        if block.shape == (0,):
            return block, Span(_dtypes.element_type(block.dtype, row))
        raise ValueError(f"values has shape {block.shape}, and each element has {row}")

    def _arena(self, *shape: int) -> Memory:
        return self._memory("arena", self._element.base, shape + self._element.shape, True)


class VecArray(_Vectors):
    """`vectors` vectors of any length, carved from one arena of `capacity` elements.

    `dtype` may be structured, or a row such as `("float32", 3)`. `device` is as for `Bitset`.
    """

    _module = "vecarray"

    def alloc(self, sizes: Array, ids: Array | None = None) -> Array:
        """Gives vector `ids[i]`, or vector i, `sizes[i]` undefined elements; returns the slots."""
        wanted, chosen = read("sizes", sizes), read_optional("ids", ids)
        call = self._call(wanted, chosen)
        slots = call.indices(wanted.shape)
        spans = optional("ids", chosen), wanted.numbers("sizes"), slots.numbers("slots")
        call.run(lib.gpucoll_vecarray_alloc_batch, self._handle, *spans, faults=True)
        return slots.holder

    def assign(self, sizes: Array, values: Array, ids: Array | None = None) -> None:
        """Allocates as `alloc` does, and fills the vectors from `values`, back to back."""
        wanted, chosen = read("sizes", sizes), read_optional("ids", ids)
        block, elements = self._values(values)
        call = self._call(block, wanted, chosen)
        spans = optional("ids", chosen), wanted.numbers("sizes"), elements
        call.run(lib.gpucoll_vecarray_assign_batch, self._handle, *spans, faults=True)

    def group(self, keys: Array, values: Array) -> None:
        """Clears, then gives vector k the values whose key is k, in order."""
        owners = read("keys", keys)
        block, elements = self._values(values)
        arguments = self._handle, owners.numbers("keys"), elements
        self._call(block, owners).run(lib.gpucoll_vecarray_group, *arguments, faults=True)

    @property
    def slots(self) -> Memory:
        """Where each vector starts in the arena, as int64s, for reading."""
        with self._context.lock:
            return self._memory("slots", INT64, (self._vectors,))

    @property
    def arena(self) -> Memory:
        """All `capacity` elements, which may be written."""
        with self._context.lock:
            return self._arena(self._capacity)

    def to_arrow(self) -> Any:
        """A pyarrow LargeListViewArray: on the CPU over our own memory, and else over a copy.

        A row becomes a fixed-size list, and a struct or a bool its bytes.
        """
        import pyarrow

        host = self if self.device == "cpu" else self.copy(device="cpu")
        base, row = self._element.base, self._element.shape
        if base.kind in "iuf":
            scalar = pyarrow.from_numpy_dtype(base)
        else:
            scalar = pyarrow.uint8() if base.kind == "b" else pyarrow.binary(base.itemsize)
        arena = host.arena._as_arrow()
        values = pyarrow.Array.from_buffers(scalar, arena.size // base.itemsize, [None, arena])
        for length in reversed(row):
            values = pyarrow.FixedSizeListArray.from_arrays(values, length)
        buffers = [None, host.slots._as_arrow(), host.sizes._as_arrow()]
        kind = pyarrow.large_list_view(values.type)
        return pyarrow.Array.from_buffers(kind, len(host), buffers, children=[values])


class FixedVec(_Vectors):
    """`vectors` vectors of up to `capacity` elements each, and otherwise as `VecArray`."""

    _module = "fixedvec"

    def push(
        self,
        values: Array,
        ids: Array | None = None,
        flags: Array | None = None,
        *,
        positions: bool = False,
    ) -> Array | None:
        """Appends `values[i]` to vector `ids[i]`, or to vector 0, where `flags[i]` holds.

        With `positions`, returns each value's place in its vector, or -1.
        """
        block, elements = self._values(values)
        chosen, wanted = read_optional("ids", ids), read_optional("flags", flags)
        call = self._call(block, chosen, wanted)
        places = call.indices((elements.count,)) if positions else None
        inputs = optional("ids", chosen), elements, optional("flags", wanted)
        output = optional("positions", places)
        call.run(lib.gpucoll_fixedvec_push_batch, self._handle, *inputs, output, faults=True)
        return call.made

    def pop(self, count: int = 1, id: int = 0, *, like: Array | None = None) -> Array:
        """Takes up to `count` elements off the back of vector `id`, last first."""
        call = self._call(like=like)
        room = min(natural("count", count), self._capacity)
        out, taken = call.empty((room, *self._element.shape), self._element.base), ctypes.c_uint64()
        arguments = self._handle, natural("id", id), out.rows(1), ctypes.byref(taken)
        call.run(lib.gpucoll_fixedvec_pop_batch, *arguments)
        return call.framework.first_rows(out, taken.value)

    def set_sizes(self, sizes: Array) -> None:
        """Sets every vector's size. New elements are zero."""
        block = read("sizes", sizes)
        arguments = self._handle, block.numbers("sizes")
        self._call(block).run(lib.gpucoll_fixedvec_set_sizes, *arguments, faults=True)

    @property
    def arena(self) -> Memory:
        """All storage, one row of `capacity` for each vector, which may be written."""
        with self._context.lock:
            return self._arena(self._vectors, self._capacity)

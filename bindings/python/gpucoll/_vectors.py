"""The two containers of vectors."""

import operator
from typing import Any, TypeVar

import numpy as np

from . import _dtypes, _faults, _state
from ._call import Call, optional
from ._container import TypedContainer
from ._dtypes import INT64, UINT8
from ._frameworks import Array
from ._inputs import read, read_inert, read_optional, require_paired
from ._library import BOUNDS, NONE, OPS, TYPES, lib, natural
from ._memory import Memory
from ._native import HOST, Block, Span
from ._state import Fields, State

V = TypeVar("V", bound="_Vectors")


class _Vectors(TypedContainer):
    def __init__(self, dtype: Any, vectors: int, capacity: int, *, device: object = None) -> None:
        super().__init__(dtype, device, natural("vectors", vectors), natural("capacity", capacity))

    @property
    def sizes(self) -> Memory:
        """Each vector's size, as int64s, for reading."""
        return self._column("sizes")

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, id: int) -> Array:
        """A copy of one vector."""
        id, vectors = operator.index(id), len(self)
        if not -vectors <= id < vectors:
            raise IndexError(f"vector {id} is outside the {vectors} that there are")
        return self.expand([id % vectors])

    def __repr__(self) -> str:
        shape = f"{_dtypes.name_of(self._element)!r}, {len(self)}, {self.capacity}"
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
        function, which = self._function("expand"), optional("ids", chosen)
        with self._context.lock:
            total = call.count(function, self._handle, which, NONE, NONE, NONE)
            vectors = len(self) if chosen is None else chosen.size
            values = call.empty((total, *self._element.shape), self._element.base)
            whose = call.indices((total,)) if owners else None
            starts = call.indices((vectors + 1,)) if offsets else None
            spans = values.rows(1), optional("owners", whose), optional("offsets", starts)
            # Only offsets of 32 bits can overflow.
            narrow = starts is not None and starts.dtype != INT64
            call.run(function, self._handle, which, *spans, None, faults=narrow)
        results = tuple(block.holder for block in (values, whose, starts) if block is not None)
        return results if len(results) > 1 else results[0]

    def resize(self, *, vectors: int | None = None, capacity: int | None = None) -> None:
        """Keeps the vectors that remain, and forgets refusals, so that they can be retried."""
        self._resize(
            len(self) if vectors is None else natural("vectors", vectors),
            self.capacity if capacity is None else natural("capacity", capacity),
        )

    def copy(self: V, *, device: object = None) -> V:
        """A copy, by default on the same device."""
        other = type(self)(self._element, 0, 0, device=self.device if device is None else device)
        self._copy_into(other)
        return other

    def _column(self, name: str) -> Memory:
        handle = self._handle
        with self._context.lock:
            column = self._function(name)(handle)
            return Memory(self, column, INT64, (column.size,))

    def _arena(self, *shape: int) -> Memory:
        arena, element = self._function("arena")(self._handle), self._element
        return Memory(self, arena, element.base, shape + element.shape, True)


def _refuse_surplus(call: Call, sizes: Block, values: int) -> None:
    """The library takes the values that the sizes ask for, and would pass over the rest."""
    counted = lib.gpucoll_cast(lib.gpucoll_map_int(sizes, OPS["max"], 0), TYPES["uint64"])
    if call.device == HOST or call.waits or not _faults.is_queued():
        total = np.empty(1, np.uint64)
        call.run(lib.gpucoll_reduce, call.handle, counted, OPS["add"], read("total", total))
        if total[0] < values:
            raise ValueError(f"values has {values} elements, and the sizes add up to {total[0]}")
        return
    # So as not to wait, this looks outside a table of one where they are too few.
    words = call.empty((2,), INT64)
    first, second = (Span(counted.type, 1, words.address + at) for at in (0, 8))
    call.run(lib.gpucoll_reduce, call.handle, counted, OPS["add"], first)
    too_few = lib.gpucoll_cast(lib.gpucoll_map_int(first, OPS["lt"], values), TYPES["uint32"])
    checked = lib.gpucoll_lookup(first, too_few, BOUNDS["report"])
    call.run(lib.gpucoll_copy, call.handle, checked, second, faults=True)
    call.made = None


class VecArray(_Vectors):
    """`vectors` vectors of any length, carved from one arena of `capacity` elements.

    `dtype` may be structured, or a row such as `("float32", 3)`. `device` is as for `Bitset`.
    """

    _module = "vecarray"
    _kind = "VecArray"
    _contents = "capacity", "slots", "sizes", "elements"

    def alloc(self, sizes: Array, ids: Array | None = None) -> Array:
        """Gives vector `ids[i]`, or vector i, `sizes[i]` undefined elements; returns the slots."""
        wanted, chosen = read("sizes", sizes), read_optional("ids", ids)
        require_paired("sizes", wanted.shape, ("ids", chosen))
        call = self._change(wanted, chosen, elements=False)
        slots = call.indices(wanted.shape)
        spans = optional("ids", chosen), wanted.numbers("sizes"), slots
        call.run(lib.gpucoll_vecarray_alloc_batch, self._handle, *spans, faults=True)
        return slots.holder

    def assign(self, sizes: Array, values: Array, ids: Array | None = None) -> None:
        """Allocates as `alloc` does, and fills the vectors from all `values`, back to back."""
        wanted, chosen = read("sizes", sizes), read_optional("ids", ids)
        block, elements, _ = self._elements("values", values)
        require_paired("sizes", wanted.shape, ("ids", chosen))
        call = self._change(block, wanted, chosen)
        spans = optional("ids", chosen), wanted.numbers("sizes"), elements
        if wanted.dtype.kind in "iu":
            _refuse_surplus(call, wanted, elements.size)
        call.run(lib.gpucoll_vecarray_assign_batch, self._handle, *spans, faults=True)

    def group(self, keys: Array, values: Array) -> None:
        """Clears, then gives vector k the values whose key is k, in order."""
        owners = read("keys", keys)
        block, elements, shape = self._elements("values", values)
        require_paired("values", shape, ("keys", owners))
        arguments = self._handle, owners.numbers("keys"), elements
        self._change(block, owners).run(lib.gpucoll_vecarray_group, *arguments, faults=True)

    @property
    def slots(self) -> Memory:
        """Where each vector starts in the arena, as int64s, for reading."""
        return self._column("slots")

    @property
    def arena(self) -> Memory:
        """All `capacity` elements, which may be written."""
        with self._context.lock:
            return self._arena(self.capacity)

    def to_arrow(self, *, copy: bool = True) -> Any:
        """A pyarrow LargeListViewArray. With `copy=False`, on the CPU, it changes with the vectors.

        A row becomes a fixed-size list, and a struct or a bool its bytes.
        """
        import pyarrow

        host = self._on_host(copy)
        values = host.arena._as_arrow()
        buffers = [None, host.slots._as_buffer(), host.sizes._as_buffer()]
        kind = pyarrow.large_list_view(values.type)
        return pyarrow.Array.from_buffers(kind, len(host), buffers, children=[values])

    def _save(self) -> Fields:
        host = self.copy(device="cpu")
        return {
            "capacity": _state.numbers(host.capacity),
            "slots": np.array(host.slots),
            "sizes": np.array(host.sizes),
            "elements": _bytes_of(host, host.usage().used).copy(),
        }

    def _restore(self, state: State, device: object) -> None:
        """No call sets slots, so they are written into a small array on the host, and copied."""
        capacity, slots, sizes = state.number("capacity"), state["slots"], state["sizes"]
        vectors, used = len(slots), len(state["elements"])
        state.require(len(sizes) == vectors, "its slots and sizes differ in number")
        state.require(used <= capacity, "it has more elements than its capacity")
        is_inside = np.where(sizes > 0, sizes <= used - slots, slots <= capacity)
        state.require(is_inside.all(), "a vector lies outside its elements")
        host = VecArray(state.dtype, max(vectors, 1), used, device="cpu")
        host.alloc([used])
        _bytes_of(host, used)[:] = state["elements"]
        host.slots._as_numpy(writable=True)[:vectors] = slots
        host.sizes._as_numpy(writable=True)[:vectors] = sizes
        _Vectors.__init__(self, state.dtype, 0, 0, device=device)
        host._copy_into(self)
        if (vectors, capacity) != self._shape:
            self._resize(vectors, capacity)


def _bytes_of(array: VecArray, count: int) -> _state.Field:
    """Of the first elements of an arena on the host."""
    arena = lib.gpucoll_vecarray_arena(array._handle)
    memory = Memory(array, arena, UINT8, (count, array.dtype.itemsize))
    return memory._as_numpy(writable=True)


class FixedVec(_Vectors):
    """`vectors` vectors of up to `capacity` elements each, and otherwise as `VecArray`."""

    _module = "fixedvec"
    _kind = "FixedVec"
    _contents = "capacity", "sizes", "elements"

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
        block, elements, shape = self._elements("values", values)
        chosen = read_optional("ids", ids)
        wanted = None if flags is None else read_inert("flags", flags)
        require_paired("values", shape, ("ids", chosen), ("flags", wanted))
        call = self._change(block, chosen, wanted)
        places = call.indices((elements.size,)) if positions else None
        inputs = optional("ids", chosen), elements, optional("flags", wanted)
        output = optional("positions", places)
        call.run(lib.gpucoll_fixedvec_push_batch, self._handle, *inputs, output, faults=True)
        return call.made

    def pop(self, count: int = 1, id: int = 0, *, like: Array | None = None) -> Array:
        """Takes up to `count` elements off the back of vector `id`, last first."""
        call = self._change(like=like, elements=False)
        room = min(natural("count", count), self.capacity)
        out = call.empty((room, *self._element.shape), self._element.base)
        arguments = self._handle, natural("id", id), out.rows(1)
        return call.first_rows(out, call.count(lib.gpucoll_fixedvec_pop_batch, *arguments))

    def set_sizes(self, sizes: Array) -> None:
        """Sets every vector's size. New elements are zero."""
        block = read("sizes", sizes)
        arguments = self._handle, block.numbers("sizes")
        self._change(block).run(lib.gpucoll_fixedvec_set_sizes, *arguments, faults=True)

    @property
    def arena(self) -> Memory:
        """All storage, one row of `capacity` for each vector, which may be written."""
        with self._context.lock:
            return self._arena(len(self), self.capacity)

    def _save(self) -> Fields:
        elements, offsets = (
            _state.room_for(self.usage().used, self._element),
            np.empty(len(self) + 1, INT64),
        )
        spans = NONE, _state.span_of(elements, self._element), NONE, read("offsets", offsets)
        self._host_call().run(lib.gpucoll_fixedvec_expand, self._handle, *spans, None)
        return {
            "capacity": _state.numbers(self.capacity),
            "sizes": np.diff(offsets),
            "elements": elements,
        }

    def _restore(self, state: State, device: object) -> None:
        capacity, sizes, elements = state.number("capacity"), state["sizes"], state["elements"]
        state.require(sizes.max(initial=0) <= capacity, "a vector is longer than its capacity")
        state.require(
            sizes.sum(dtype=float) == len(elements), "its sizes do not count its elements"
        )
        _Vectors.__init__(self, state.dtype, len(sizes), capacity, device=device)
        ids = read("ids", np.repeat(np.arange(len(sizes)), sizes))
        spans = ids, _state.span_of(elements, self._element), NONE, NONE
        self._host_call().run(lib.gpucoll_fixedvec_push_batch, self._handle, *spans)

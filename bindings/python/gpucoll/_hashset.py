"""The hash set."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes, _state
from ._call import Call, optional
from ._columns import MOVED
from ._container import TypedContainer
from ._dtypes import BOOL, UINT8, DType
from ._frameworks import Array
from ._inputs import read
from ._keys import read_keys
from ._library import NONE, TYPES, lib, natural
from ._memory import Memory
from ._native import Block, Cell, Span
from ._state import Fields, State


def require_keys(element: DType) -> DType:
    if not _dtypes.equal_by_bytes(element):
        raise TypeError(
            f"keys are compared by their bytes, which equal values of "
            f"{_dtypes.name_of(element.base)} need not share; use integers with no padding"
        )
    return element


def _all_ids(call: Call, table: Cell) -> Span:
    """Those that it has given out."""
    length = call.count(lib.gpucoll_hashset_length, table)
    ids: Span = lib.gpucoll_counting(TYPES["uint32"], None, None, length)
    return ids


def keys_by_id(call: Call, table: Cell, element: DType) -> Array:
    """No other thread may change the set meanwhile."""
    ids = _all_ids(call, table)
    out = call.empty((ids.size, *element.shape), element.base)
    call.run(lib.gpucoll_hashset_keys_batch, table, ids, out.rows(1), NONE)
    return out.holder


class HashSet(TypedContainer):
    """Gives distinct keys the ids 0, 1, 2 and so on, in order of first appearance.

    It holds up to `capacity` keys. Without one it grows as it must, and `insert` then waits.

    `dtype` is an integer type, or a row or record of up to 64 bytes, such as `("int64", 2)`. Keys
    are compared by their bytes, so floats and padding are refused. Rows and records may also come
    as a table, or a tuple of columns. `device` is as for `Bitset`.
    """

    _module = "hashset"
    _kind = "HashSet"
    _contents = "capacity", "grows", "held", "elements"

    def __init__(self, dtype: Any, capacity: int | None = None, *, device: object = None) -> None:
        element = require_keys(_dtypes.parse(dtype))
        super().__init__(element, device, 0 if capacity is None else natural("capacity", capacity))
        self._grows = capacity is None

    def __len__(self) -> int:
        return self.usage().used

    def __repr__(self) -> str:
        capacity = "" if self._grows else f", {self.capacity}"
        return f"HashSet({str(self._element)!r}{capacity}, device={self.device!r})"

    def __contains__(self, key: Any) -> bool:
        try:
            block = read("key", key, self._element.base, MOVED)
        except ValueError:
            return False  # the dtype cannot hold it
        if block.shape != self._element.shape:
            raise ValueError(f"key has shape {block.shape}, and must have {self._element.shape}")
        found = np.empty(1, np.int64)
        spans = block.rows(0), read("id", found)
        self._call(block).run(lib.gpucoll_hashset_find_batch, self._handle, *spans)
        return bool(found[0] >= 0)

    def insert(self, keys: Array, *, fresh: bool = False) -> Array:
        """Adds the keys that the set lacks, and returns each key's id.

        With `fresh`, also flags that mark the first occurrence of each key that was added. If the
        new keys do not all fit, none is added: that is an OverflowError, and they get the id -1.
        """
        block, elements, shape = self._elements("keys", keys)
        call = self._call(block)
        added = call.empty(shape, BOOL) if fresh else None
        ids = call.indices(shape)
        spans = elements, ids, optional("fresh", added)
        if self._grows:
            self._insert_growing(call, *spans)
        else:
            call.run(lib.gpucoll_hashset_insert_batch, self._handle, *spans, faults=True)
        return ids.holder if added is None else (ids.holder, added.holder)

    def erase(self, keys: Array) -> Array:
        """Removes the keys, and returns the id that each gave up: -1 for a repeat or a stranger.

        Every other key keeps its id. Later inserts take the free ids first, the lowest first.
        """
        return self._ids_by(lib.gpucoll_hashset_erase_batch, keys)

    def find(self, keys: Array) -> Array:
        """Each key's id, or -1."""
        return self._ids_by(lib.gpucoll_hashset_find_batch, keys)

    def keys(self, *, like: Array | None = None) -> Array:
        """A copy of the keys, by id, with zeros at the free ids."""
        call = self._call(like=like)
        with self._context.lock:
            return keys_by_id(call, self._handle, self._element)

    def held(self, *, like: Array | None = None) -> Array:
        """Whether a key has each id, as far as `keys` goes."""
        call = self._call(like=like)
        with self._context.lock:
            ids = _all_ids(call, self._handle)
            out = call.empty((ids.size,), BOOL)
            call.run(lib.gpucoll_hashset_keys_batch, self._handle, ids, NONE, out)
        return out.holder

    def to_arrow(self) -> Any:
        """A copy of `keys`, as a pyarrow array with the elements of a `VecArray`'s."""
        host, element = self.copy(device="cpu"), self._element
        stored, length = (
            lib.gpucoll_hashset_keys(host._handle),
            _all_ids(host._call(), host._handle).size,
        )
        return Memory(host, stored, element.base, (length, *element.shape))._as_arrow()

    def resize(self, capacity: int) -> None:
        """Keeps every key and its id, and forgets refusals, so that they can be retried."""
        self._resize(natural("capacity", capacity))

    def copy(self, *, device: object = None) -> "HashSet":
        """A copy, by default on the same device."""
        other = HashSet(self._element, 0, device=self.device if device is None else device)
        self._copy_into(other)
        other._grows = self._grows
        return other

    def _ids_by(self, function: Callable[..., int], keys: Array) -> Array:
        block, elements, shape = self._elements("keys", keys)
        call = self._call(block)
        ids = call.indices(shape)
        call.run(function, self._handle, elements, ids)
        return ids.holder

    def _insert_growing(self, call: Call, *spans: Span) -> None:
        with self._context.lock:
            if not self._loans:
                self._known_shape = None
                call.run(lib.gpucoll_hashset_insert_growing, self._handle, *spans)
                return
            call.waits = True
            try:
                call.run(lib.gpucoll_hashset_insert_batch, self._handle, *spans)
            except OverflowError:
                raise self._pinned_down() from None

    def _save(self) -> Fields:
        call = self._host_call()
        ids = _all_ids(call, self._handle)
        keys, held = _state.room_for(ids.size, self._element), np.empty(ids.size, UINT8)
        spans = ids, _state.span_of(keys, self._element), read("held", held)
        call.run(lib.gpucoll_hashset_keys_batch, self._handle, *spans)
        return {
            "capacity": _state.numbers(self.capacity),
            "grows": _state.numbers(self._grows),
            "held": held,
            "elements": keys,
        }

    def _restore(self, state: State, device: object) -> None:
        capacity, keys, held = state.number("capacity"), state["elements"], state["held"]
        state.require(len(held) == len(keys), "its keys and flags differ in number")
        state.require(len(keys) <= capacity, "it has more ids than its capacity")
        state.require(_dtypes.equal_by_bytes(state.dtype), "its dtype is no key's")
        HashSet.__init__(self, state.dtype, capacity, device=device)
        self._grows = bool(state.number("grows"))
        spans = _state.span_of(keys, self._element), read("held", held)
        try:
            self._host_call().run(lib.gpucoll_hashset_assign, self._handle, *spans)
        except IndexError:
            state.require(False, "it holds a key twice")

    def _read(self, name: str, values: Array) -> Block:
        return read_keys(name, values, self._element)

"""The hash set."""

from typing import Any

import numpy as np

from . import _dtypes
from ._call import optional
from ._columns import MOVED
from ._container import TypedContainer
from ._dtypes import BOOL
from ._frameworks import Array
from ._inputs import read
from ._keys import read_keys
from ._library import lib, natural
from ._memory import Memory
from ._native import Block


class HashSet(TypedContainer):
    """Gives up to `capacity` distinct keys the ids 0, 1, 2 and so on, in order of first appearance.

    `dtype` is an integer type, or a row or record of up to 64 bytes, such as `("int64", 2)`. Keys
    are compared by their bytes, so floats and padding are refused. Rows and records may also come
    as a table, or a tuple of columns. `device` is as for `Bitset`.
    """

    _module = "hashset"

    def __init__(self, dtype: Any, capacity: int, *, device: object = None) -> None:
        element = _dtypes.parse(dtype)
        if not _dtypes.equal_by_bytes(element):
            raise TypeError(
                f"keys are compared by their bytes, which equal values of "
                f"{_dtypes.name_of(element.base)} need not share; use integers with no padding"
            )
        super().__init__(element, device, natural("capacity", capacity))

    @property
    def capacity(self) -> int:
        return int(lib.gpucoll_hashset_keys(self._handle).size)

    def __len__(self) -> int:
        return self.usage().used

    def __repr__(self) -> str:
        return f"HashSet({str(self._element)!r}, {self.capacity}, device={self.device!r})"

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
        call.run(lib.gpucoll_hashset_insert_batch, self._handle, *spans, faults=True)
        return ids.holder if added is None else (ids.holder, added.holder)

    def find(self, keys: Array) -> Array:
        """Each key's id, or -1."""
        block, elements, shape = self._elements("keys", keys)
        call = self._call(block)
        ids = call.indices(shape)
        call.run(lib.gpucoll_hashset_find_batch, self._handle, elements, ids)
        return ids.holder

    def keys(self, *, like: Array | None = None) -> Array:
        """A copy of the keys, by id."""
        call, element = self._call(like=like), self._element
        with self._context.lock:
            stored = lib.gpucoll_hashset_keys(self._handle)
            return call.copy(stored, (len(self), *element.shape), element.base).holder

    def to_arrow(self) -> Any:
        """A copy of the keys by id, as a pyarrow array with the elements of a `VecArray`'s."""
        host, element = self.copy(device="cpu"), self._element
        stored = lib.gpucoll_hashset_keys(host._handle)
        return Memory(host, stored, element.base, (len(host), *element.shape))._as_arrow()

    def resize(self, capacity: int) -> None:
        """Keeps every key and its id, and forgets refusals, so that they can be retried."""
        self._resize(natural("capacity", capacity))

    def copy(self, *, device: object = None) -> "HashSet":
        """A copy, by default on the same device."""
        other = HashSet(self._element, 0, device=self.device if device is None else device)
        self._copy_into(other)
        return other

    def _read(self, name: str, values: Array) -> Block:
        return read_keys(name, values, self._element)

"""The bitset."""

import ctypes
from collections.abc import Callable
from typing import Any

from ._call import SPARE_BYTES, optional
from ._container import Container, Memory
from ._dtypes import BOOL, UINT8
from ._frameworks import Array, read
from ._library import FILLS, OPS, choice, lib, natural

_COMBINATIONS = {name: OPS[name] for name in ("and", "or", "xor", "andnot")}


class Bitset(Container):
    """`size` bits, all clear at first.

    `device` is `cpu`, `cuda` or `cuda:N`; by default a GPU if there is one. The operators `&`, `|`,
    `^` and `-` combine sets of one size, in place too.
    """

    _module = "bitset"

    def __init__(self, size: int, *, device: object = None) -> None:
        super().__init__(device, natural("size", size))

    @property
    def size(self) -> int:
        """The number of bits, set or clear."""
        return int(lib.gpucoll_bitset_size(self._handle))

    def __repr__(self) -> str:
        return f"Bitset({self.size}, device={self.device!r})"

    def __contains__(self, index: int) -> bool:
        return 0 <= index < self.size and self.count(index, index + 1) == 1

    def set(self, indices: Array, *, changed: bool = False) -> Array | None:
        """Sets these bits; an index of -1 is skipped.

        With `changed`, returns flags that are true for one occurrence of each bit that changed.
        """
        return self._change(lib.gpucoll_bitset_set_batch, indices, changed)

    def reset(self, indices: Array, *, changed: bool = False) -> Array | None:
        """Clears these bits, and is otherwise as `set`."""
        return self._change(lib.gpucoll_bitset_reset_batch, indices, changed)

    def test(self, indices: Array) -> Array:
        """Whether each bit is set. An index outside the set is false."""
        block = read("indices", indices)
        call = self._call(block)
        out = call.empty(block.shape, BOOL)
        spans = block.numbers("indices"), out.numbers("out")
        call.run(lib.gpucoll_bitset_test_batch, self._handle, *spans)
        return out.holder

    def fill(self, how: str = "set", begin: int = 0, end: int | None = None) -> None:
        """Does `set`, `reset` or `flip` to the bits from `begin` up to `end`."""
        code = choice("how", how, FILLS)
        self._call().run(lib.gpucoll_bitset_fill, self._handle, *self._range(begin, end), code)

    def count(self, begin: int = 0, end: int | None = None) -> int:
        """The number of set bits from `begin` up to `end`."""
        return self._counted(lib.gpucoll_bitset_count_range, self._handle, *self._range(begin, end))

    def count_with(self, op: str, other: "Bitset") -> int:
        """The count of the `and`, `or`, `xor` or `andnot` of two sets, without making it."""
        code = choice("op", op, _COMBINATIONS)
        self._meet(other)
        return self._counted(lib.gpucoll_bitset_combine, None, self._handle, code, other._handle)

    def to_indices(self, *, dtype: Any = None, like: Array | None = None) -> Array:
        """The set bits, ascending."""
        call = self._call(like=like)
        with self._context.lock:
            size, found = self.size, ctypes.c_uint64()
            small = size * 8 <= SPARE_BYTES
            out = call.indices((size if small else self.count(),), dtype)
            arguments = out.numbers("the result"), ctypes.byref(found) if small else None
            call.run(lib.gpucoll_bitset_to_indices, self._handle, *arguments)
        return call.framework.first_rows(out, found.value) if small else out.holder

    def rank(self, positions: Array) -> Array:
        """The number of set bits below each position from 0 to the size, and -1 for any other."""
        return self._look_up(lib.gpucoll_bitset_rank_batch, "positions", positions)

    def select(self, ranks: Array) -> Array:
        """The set bit with each rank, or -1."""
        return self._look_up(lib.gpucoll_bitset_select_batch, "ranks", ranks)

    def find(self, hints: Array, value: bool = True, *, backward: bool = False) -> Array:
        """The first bit equal to `value` from each hint on, wrapping at the end, or -1."""
        function = lib.gpucoll_bitset_find_batch
        return self._look_up(function, "hints", hints, bool(value), bool(backward))

    def claim(self, count: int, *, dtype: Any = None, like: Array | None = None) -> Array:
        """Sets the lowest `count` clear bits and returns them; fewer if the set fills up."""
        call = self._call(like=like)
        out = call.indices((min(natural("count", count), self.size),), dtype)
        found = ctypes.c_uint64()
        arguments = self._handle, out.numbers("the result"), ctypes.byref(found)
        try:
            call.run(lib.gpucoll_bitset_claim_batch, *arguments)
        except OverflowError:
            # With nothing missing, the fault is an earlier call's.
            if found.value == out.size:
                raise
        return call.framework.first_rows(out, found.value)

    def assign(self, flags: Array) -> None:
        """Takes every bit from its flag."""
        block = read("flags", flags)
        self._call(block).run(lib.gpucoll_bitset_assign, self._handle, block.numbers("flags"))

    def to_flags(self, *, like: Array | None = None) -> Array:
        """One bool for each bit."""
        call = self._call(like=like)
        with self._context.lock:
            out = call.empty((self.size,), BOOL)
            flags = lib.gpucoll_bitset_flags(self._handle)
            call.run(lib.gpucoll_copy, self._context.handle, flags, out.numbers("out"))
        return out.holder

    def import_bytes(self, packed: Array, first_bit: int = 0) -> None:
        """Takes every bit from uint8s, lowest bit first, starting at their bit `first_bit`."""
        block = read("packed", packed, UINT8)
        arguments = self._handle, block.numbers("packed"), natural("first_bit", first_bit)
        self._call(block).run(lib.gpucoll_bitset_import, *arguments)

    @property
    def bytes(self) -> Memory:
        """The bits as uint8s, lowest bit first, for reading."""
        with self._context.lock:
            return self._memory("bytes", UINT8, ((self.size + 7) // 8,))

    def __dlpack__(self, **options: Any) -> object:
        return self.bytes.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.bytes.__dlpack_device__()

    def to_arrow(self) -> Any:
        """A pyarrow BooleanArray: on the CPU over the set's own memory, and else over a copy."""
        import pyarrow

        host = self if self.device == "cpu" else self.copy(device="cpu")
        return pyarrow.Array.from_buffers(
            pyarrow.bool_(), host.size, [None, host.bytes._as_arrow()]
        )

    def resize(self, size: int) -> None:
        """Keeps the bits that fit; new ones are clear."""
        call = self._call()
        with self._context.lock:
            self._refuse_if_lent()
            call.run(lib.gpucoll_bitset_resize, self._handle, natural("size", size))

    def copy(self, *, device: object = None) -> "Bitset":
        """A copy, by default on the same device."""
        other = Bitset(self.size, device=self.device if device is None else device)
        self._copy_into(other)
        return other

    def __and__(self, other: "Bitset") -> "Bitset":
        return self._combine(None, "and", other)

    def __or__(self, other: "Bitset") -> "Bitset":
        return self._combine(None, "or", other)

    def __xor__(self, other: "Bitset") -> "Bitset":
        return self._combine(None, "xor", other)

    def __sub__(self, other: "Bitset") -> "Bitset":
        return self._combine(None, "andnot", other)

    def __iand__(self, other: "Bitset") -> "Bitset":
        return self._combine(self, "and", other)

    def __ior__(self, other: "Bitset") -> "Bitset":
        return self._combine(self, "or", other)

    def __ixor__(self, other: "Bitset") -> "Bitset":
        return self._combine(self, "xor", other)

    def __isub__(self, other: "Bitset") -> "Bitset":
        return self._combine(self, "andnot", other)

    def _combine(self, target: "Bitset | None", op: str, other: "Bitset") -> "Bitset":
        if target is None:
            target = Bitset(self.size, device=self.device)
            target._results = self._results
        self._meet(other)
        self._meet(target)
        arguments = target._handle, self._handle, OPS[op], other._handle, None
        self._call().run(lib.gpucoll_bitset_combine, *arguments)
        return target

    def _meet(self, other: "Bitset") -> None:
        """Brings `other` to the stream of this set's next call."""
        if not isinstance(other, Bitset):
            raise TypeError(f"a Bitset combines with a Bitset, not with {type(other).__name__}")
        if other.device != self.device:
            raise ValueError(f"the sets are on {self.device} and {other.device}; copy one of them")
        other._move_to(self._call())

    def _range(self, begin: int, end: int | None) -> tuple[int, int]:
        return natural("begin", begin), self.size if end is None else natural("end", end)

    def _counted(self, function: Callable[..., int], *arguments: object) -> int:
        count = ctypes.c_uint64()
        self._call().run(function, *arguments, ctypes.byref(count))
        return count.value

    def _change(self, function: Callable[..., int], indices: Array, changed: bool) -> Array | None:
        block = read("indices", indices)
        call = self._call(block)
        out = call.empty(block.shape, BOOL) if changed else None
        spans = block.numbers("indices"), optional("changed", out)
        call.run(function, self._handle, *spans, faults=True)
        return call.made

    def _look_up(self, function: Callable[..., int], name: str, keys: Array, *how: int) -> Array:
        block = read(name, keys)
        call = self._call(block)
        out = call.indices(block.shape)
        call.run(function, self._handle, *how, block.numbers(name), out.numbers("out"))
        return out.holder

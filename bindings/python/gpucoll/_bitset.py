"""The bitset."""

import contextlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ._call import ROOM_BYTES, optional
from ._container import Container, Loan
from ._context import Context, context_for, parse_device, this_thread
from ._dtypes import BOOL, UINT8
from ._frameworks import OTHER, Array
from ._inputs import read, read_bytes, read_inert
from ._library import FILLS, OPS, choice, lib, natural
from ._memory import Memory
from ._native import HOST, Block, Cell
from ._state import Fields, State, numbers

_COMBINATIONS = {name: OPS[name] for name in ("and", "or", "xor", "andnot")}


def _context_for_bitsets(device: int) -> Context:
    """Sets must share a context to be combined. On the CPU, those of one thread do."""
    if device != HOST:
        return context_for(device)
    if this_thread.bitsets is None:
        this_thread.bitsets = Context(HOST)
    return this_thread.bitsets


class Bitset(Container):
    """`size` bits, all clear at first.

    `device` is `cpu`, `cuda` or `cuda:N`; by default the current GPU, if there is one. The
    operators `&`, `|`, `^` and `-` combine sets of one size, in place too, and `~` flips a copy. As
    an argument, such as the flags of `select`, a set is one bool for each bit.
    """

    _module = "bitset"
    _kind = "Bitset"
    _contents = "size", "bits"
    _element = BOOL

    def __init__(self, size: int, *, device: object = None) -> None:
        super().__init__(_context_for_bitsets(parse_device(device)), natural("size", size))

    @property
    def size(self) -> int:
        """The number of bits, set or clear."""
        return int(lib.gpucoll_bitset_size(self._handle))

    def __repr__(self) -> str:
        return f"Bitset({self.size}, device={self.device!r})"

    def __contains__(self, index: int) -> bool:
        index = operator.index(index)
        return 0 <= index < self.size and self.count(index, index + 1) == 1

    def set(self, indices: Array, *, changed: bool = False) -> Array | None:
        """Sets these bits; an index of -1 is skipped.

        With `changed`, returns flags that are true for one occurrence of each bit that changed.
        """
        return self._turn(lib.gpucoll_bitset_set_batch, indices, changed)

    def reset(self, indices: Array, *, changed: bool = False) -> Array | None:
        """Clears these bits, and is otherwise as `set`."""
        return self._turn(lib.gpucoll_bitset_reset_batch, indices, changed)

    def test(self, indices: Array) -> Array:
        """Whether each bit is set. An index outside the set is false."""
        block = read("indices", indices)
        call = self._call(block)
        out = call.empty(block.shape, BOOL)
        spans = block.numbers("indices"), out
        call.run(lib.gpucoll_bitset_test_batch, self._handle, *spans)
        return out.holder

    def fill(self, how: str = "set", begin: int = 0, end: int | None = None) -> None:
        """Does `set`, `reset` or `flip` to the bits from `begin` up to `end`."""
        code = choice("how", how, FILLS)
        self._change().run(lib.gpucoll_bitset_fill, self._handle, *self._range(begin, end), code)

    def count(self, begin: int = 0, end: int | None = None) -> int:
        """The number of set bits from `begin` up to `end`."""
        arguments = self._handle, *self._range(begin, end)
        return self._call().count(lib.gpucoll_bitset_count_range, *arguments)

    def count_with(self, op: str, other: "Bitset") -> int:
        """The count of the `and`, `or`, `xor` or `andnot` of two sets, without making it."""
        code = choice("op", op, _COMBINATIONS)
        arguments = None, self._handle, code, self._meet(other)._handle
        return self._call().count(lib.gpucoll_bitset_combine, *arguments)

    def to_indices(self, *, dtype: Any = None, like: Array | None = None) -> Array:
        """The set bits, ascending."""
        call = self._call(like=like)
        with self._context.lock:
            size = self.size
            out = call.indices((size if size * 8 <= ROOM_BYTES else self.count(),), dtype)
            found = call.count(
                lib.gpucoll_bitset_to_indices, self._handle, out.numbers("the result")
            )
        return call.first_rows(out, found)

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
        call = self._change(like=like)
        out = call.indices((min(natural("count", count), self.size),), dtype)
        found = Cell()
        arguments = self._handle, out.numbers("the result"), found
        with contextlib.suppress(OverflowError):
            call.run(lib.gpucoll_bitset_claim_batch, *arguments)
        return call.first_rows(out, found.value)

    def assign(self, flags: Array) -> None:
        """Takes every bit from its flag."""
        block = read_inert("flags", flags)
        self._change(block).run(lib.gpucoll_bitset_assign, self._handle, block.numbers("flags"))

    def to_flags(self, *, like: Array | None = None) -> Array:
        """One bool for each bit."""
        call = self._call(like=like)
        with self._context.lock:
            return call.copy(lib.gpucoll_bitset_flags(self._handle), (self.size,), BOOL).holder

    def import_bytes(self, packed: Array, first_bit: int = 0) -> None:
        """Takes every bit from uint8s, lowest bit first, starting at their bit `first_bit`."""
        block = read_bytes("packed", packed.bytes if isinstance(packed, Bitset) else packed)
        arguments = self._handle, block.numbers("packed"), natural("first_bit", first_bit)
        self._change(block).run(lib.gpucoll_bitset_import, *arguments)

    @property
    def bytes(self) -> Memory:
        """The bits as uint8s, lowest bit first, for reading."""
        with self._context.lock:
            packed = lib.gpucoll_bitset_bytes(self._handle)
            return Memory(self, packed, UINT8, (packed.size,))

    def __dlpack__(self, **options: Any) -> object:
        return self.bytes.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.bytes.__dlpack_device__()

    def to_arrow(self, *, copy: bool = True) -> Any:
        """A pyarrow BooleanArray. With `copy=False`, on the CPU, it changes with the set."""
        import pyarrow

        host = self._on_host(copy)
        return pyarrow.Array.from_buffers(
            pyarrow.bool_(), host.size, [None, host.bytes._as_buffer()]
        )

    def resize(self, size: int) -> None:
        """Keeps the bits that fit; new ones are clear."""
        self._resize(natural("size", size))

    def copy(self, *, device: object = None) -> "Bitset":
        """A copy, by default on the same device."""
        other = Bitset(self.size, device=self.device if device is None else device)
        self._copy_into(other)
        return other

    def __invert__(self) -> "Bitset":
        other = self.copy()
        other.fill("flip")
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

    def _save(self) -> Fields:
        return {"size": numbers(self.size), "bits": np.array(self.copy(device="cpu").bytes)}

    def _restore(self, state: State, device: object) -> None:
        size, bits = state.number("size"), state["bits"]
        state.require(len(bits) == -(-size // 8), f"{size} bits do not take {len(bits)} bytes")
        Bitset.__init__(self, size, device=device)
        self.import_bytes(bits)

    def _as_input(self) -> Block:
        """Its bits, as if they were an array of the kind that its results have."""
        call, context = self._call(), self._context
        framework = call.framework
        if call.device != context.device:
            framework = OTHER
            if call.stream[0]:
                context.wait(call.stream)
        with context.lock:
            flags = lib.gpucoll_bitset_flags(self._handle)
            return Block(framework, Loan(self), flags, context.device, BOOL, (flags.size,))

    def _sibling(self, size: int) -> "Bitset":
        """A clear set that shares this one's context."""
        other = Bitset.__new__(Bitset)
        Container.__init__(other, self._context, size)
        other._results = self._results
        return other

    def _combine(self, target: "Bitset | None", op: str, other: "Bitset") -> "Bitset":
        other = self._meet(other)
        target = self._meet(self._sibling(self.size)) if target is None else target
        arguments = target._handle, self._handle, OPS[op], other._handle, None
        (self._change() if target is self else self._call()).run(
            lib.gpucoll_bitset_combine, *arguments
        )
        return target

    def _meet(self, other: "Bitset") -> "Bitset":
        """`other`, or a copy of it, in the context and on the stream of this set's next call."""
        if not isinstance(other, Bitset):
            raise TypeError(f"a Bitset combines with a Bitset, not with {type(other).__name__}")
        if other.device != self.device:
            raise ValueError(f"the sets are on {self.device} and {other.device}; copy one of them")
        if other._context is not self._context:
            original, other = other, self._sibling(other.size)
            original._copy_into(other)
        other._move_to(self._call().stream)
        return other

    def _range(self, begin: int, end: int | None) -> tuple[int, int]:
        return natural("begin", begin), self.size if end is None else natural("end", end)

    def _turn(self, function: Callable[..., int], indices: Array, changed: bool) -> Array | None:
        block = read("indices", indices)
        call = self._change(block)
        out = call.empty(block.shape, BOOL) if changed else None
        spans = block.numbers("indices"), optional("changed", out)
        call.run(function, self._handle, *spans, faults=True)
        return call.made

    def _look_up(self, function: Callable[..., int], name: str, keys: Array, *how: int) -> Array:
        block = read(name, keys)
        call = self._call(block)
        out = call.indices(block.shape)
        call.run(function, self._handle, *how, block.numbers(name), out)
        return out.holder

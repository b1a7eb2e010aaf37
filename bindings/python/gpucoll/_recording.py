"""Writes down the library calls that a function of the package makes, for native/replay.c.

The function runs as ever, but on placeholders, whose addresses name a slot and an offset in it.
Slots from 1 on are the inputs, and then all that it allocates. Slot 0 is the program, which is a
list of 64-bit words:

| From word | Holds                                                                      |
|-----------|----------------------------------------------------------------------------|
| 1         | the numbers of the words where the steps and the relocations start         |
| 3         | the texts, spans and bindings that the steps point to                      |
| steps     | for each call, the address of its name, and its arguments, padded to eight |
| the rest  | the number of each word that holds an address                              |
"""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call
from ._dtypes import DType, Shape
from ._frameworks import Array, Framework
from ._inputs import admit_type
from ._native import HOST, Block, Span

_SLOT_SHIFT = 48
_MOST_ARGUMENTS, _MOST_WORDS = 8, 2048
_SPAN_ADDRESSES = 2, 3
"""The words of a gpucoll_span that hold `data` and `live_count`."""


class _Address(int):
    """A slot and an offset in it."""


class Placeholder:
    def __init__(self, recording: "_Recording", shape: Shape, dtype: DType) -> None:
        self.recording, self.shape, self.dtype = recording, tuple(shape), dtype
        recording.slots.append(self)
        self.address = len(recording.slots) << _SLOT_SHIFT

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


class _Recording(Framework):
    """The framework of its own placeholders. Results take the dtypes that `like` gives them."""

    mutable = False
    runs_at_once = False

    def __init__(self, like: Framework) -> None:
        self.slots: list[Placeholder] = []
        self._like = like
        self._words = [0, 0, 0]
        self._addresses: list[int] = []
        self._steps: list[list[int]] = []

    def read(self, name: str, array: Array) -> Block:
        return Block(self, array, array.address, HOST, array.dtype, array.shape)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        return self.read("the result", Placeholder(self, shape, dtype))

    def widest(self, dtype: DType) -> DType:
        return self._like.widest(dtype)

    def own_call(self) -> Call:
        return _RecordedCall(SimpleNamespace(handle=0), self, HOST)  # type: ignore[arg-type]

    def _append(self, words: Sequence[int]) -> None:
        for word in words:
            if isinstance(word, _Address):
                self._addresses.append(len(self._words))
            self._words.append(word)

    def _as_words(self, value: object) -> list[int]:
        """The memory that an argument points to."""
        if isinstance(value, Span):
            words = np.frombuffer(bytes(value), np.uint64).tolist()
            for place in _SPAN_ADDRESSES:
                words[place] = _Address(words[place]) if words[place] else 0
            return list(words)
        if isinstance(value, bytes):
            return list(np.frombuffer(value + bytes(8 - len(value) % 8), np.uint64).tolist())
        assert isinstance(value, tuple)
        bindings = [[self._word(name), *self._as_words(span)] for name, span in value]
        return [word for binding in bindings for word in binding]

    def _word(self, value: object) -> int:
        if value is None or isinstance(value, int):
            return value or 0
        words = self._as_words(value)
        offset = _Address(8 * len(self._words))
        self._append(words)
        return offset

    def add_step(self, name: str, arguments: Sequence[object]) -> None:
        padding = [0] * (_MOST_ARGUMENTS - len(arguments))
        self._steps.append([*map(self._word, (name.encode(), *arguments)), *padding])

    def program(self) -> np.ndarray[Any, DType]:
        """Ends the recording."""
        self._words[1] = len(self._words)
        for step in self._steps:
            self._append(step)
        self._words[2] = len(self._words)
        assert len(self._words) + len(self._addresses) <= _MOST_WORDS
        return np.array(self._words + self._addresses, np.uint64)


class _RecordedCall(Call):
    __slots__ = ()

    framework: _Recording

    def run(self, function: Callable[..., int], *arguments: object, faults: bool = False) -> None:
        self.framework.add_step(function.__name__, arguments)

    def pointer(self, block: Block) -> int:
        return _Address(block.address)

    def bindings(self, *names_and_spans: bytes | Span) -> object:
        return tuple(zip(names_and_spans[::2], names_and_spans[1::2]))

    def require_values_fit(self, name: str, block: Block, own: DType, dtype: DType) -> None:
        if dtype.kind != "f":
            raise TypeError(f"{name} has dtype {own}, which may not fit {dtype}; convert it first")


class _Placeholders(Framework):
    """Finds each one's recording."""

    mutable = False

    def read(self, name: str, array: Array) -> Block:
        block: Block = array.recording.read(name, array)
        return block


admit_type(Placeholder, _Placeholders())


class Program:
    """The library calls of a function, for arguments like these. Its arrays are at `places`."""

    def __init__(
        self,
        function: Callable[..., Sequence[Array]],
        args: Sequence[Any],
        places: Sequence[int],
        framework: Framework,
    ) -> None:
        recording, given = _Recording(framework), list(args)
        for place in places:
            given[place] = Placeholder(
                recording, args[place].shape, _dtypes.parse(args[place].dtype)
            )
        results = function(*given)
        self.made = recording.slots[len(places) :]
        """What it allocates."""
        self.results = [self.made.index(result) for result in results]
        """The places among those of what it returns."""
        self.words = recording.program()

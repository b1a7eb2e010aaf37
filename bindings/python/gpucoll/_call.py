"""One call: its device, its stream, its kind of result, and whether it waits."""

from collections.abc import Callable
from typing import Any

from . import _dtypes
from ._context import Context, context_for, device_name, this_thread
from ._dtypes import INT64, DType, Shape
from ._frameworks import NUMPY, OTHER, Array, Framework
from ._library import NONE, error, lib
from ._native import HOST, BaseCall, Block, Cell, Span

ROOM_BYTES = 1 << 24
"""Up to here, room for the longest result costs less than a pass to find its length."""
_SPARE_BYTES = 1 << 16
"""The most unused room that a result keeps behind it."""


def leader(blocks: tuple[Block | None, ...]) -> Block | None:
    """The argument whose framework and device the results take."""
    best, best_rank = None, 0
    for block in blocks:
        if block is not None:
            framework = block.framework
            rank = 0 if framework is OTHER else 1 if framework is NUMPY else 2
            if block.device != HOST:
                rank += 3
            if rank > best_rank:
                best, best_rank = block, rank
    return best


def results_like(block: Block) -> tuple[Framework, int]:
    """Nothing makes arrays like a foreign one, so their results come to NumPy."""
    return (NUMPY, HOST) if block.framework is OTHER else (block.framework, block.device)


def optional(name: str, block: Block | None) -> Span:
    return NONE if block is None else block.numbers(name)


class Call(BaseCall):
    __slots__ = ()

    @staticmethod
    def _context_of(framework: Framework, device: int) -> Context | None:
        """For arrays that are all alike. With None, they count as a mix."""
        return None if framework is OTHER else context_for(device)

    @staticmethod
    def _on_a_mix(blocks: tuple[Block | None, ...]) -> "Call":
        first = leader(blocks)
        if first is None:
            return Call(context_for(HOST), NUMPY, HOST)
        call = Call(context_for(first.device), *results_like(first))
        call.admit(blocks)
        return call

    def admit(self, blocks: tuple[Block | None, ...]) -> None:
        """Orders the call against arguments that may be unlike its results."""
        context = self.context
        for block in blocks:
            if block is None or block.device == HOST:
                continue
            if block.device != context.device:
                raise ValueError(
                    f"an array is on {device_name(block.device)}, and the call runs on "
                    f"{device_name(context.device)}; move them to one device"
                )
            if block.framework is not self.framework or self.device == HOST:
                # Its framework knows nothing of our stream, before the call or after.
                context.wait(block.framework.stream(block.device))
                self.waits = True

    def empty(self, shape: Shape, dtype: DType) -> Block:
        block = self.framework.empty(shape, dtype, self.device)
        self.made = block.holder
        return block

    def index_dtype(self, dtype: Any = None) -> DType:
        return self.framework.widest(INT64) if dtype is None else _dtypes.parse(dtype)

    def indices(self, shape: Shape, dtype: Any = None) -> Block:
        return self.empty(shape, self.index_dtype(dtype))

    def output(self, out: Block | None, shape: Shape, dtype: DType) -> Block:
        """The caller's `out` if there is one, or else a new array."""
        if out is None:
            out = self.framework.empty(shape, dtype, self.device)
            self.made = out.holder
            return out
        if out.dtype != dtype:
            have, want = _dtypes.name_of(out.dtype), _dtypes.name_of(dtype)
            raise TypeError(f"out has dtype {have}, and the result has {want}")
        if out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, and the result has {shape}")
        return out

    def _finish(self, status: int) -> None:
        """Ends a `run` that has failed, must wait, or may yet meet bad data. The lock is held."""
        context = self.context
        if not status and context.device != HOST:
            unchecked = this_thread.unchecked
            if self.waits or unchecked is None:
                status = lib.gpucoll_context_sync(self.handle)
            else:
                unchecked[context, self.stream[0]] = self.stream
        if status:
            raise self._failure(status)

    def count(self, function: Callable[..., int], *arguments: object) -> int:
        """Runs a function whose last parameter is a count, and so waits."""
        count = Cell()
        self.run(function, *arguments, count)
        return count.value

    def first_rows(self, block: Block, count: int) -> Array:
        """The start of an array that `empty` made; a copy if that would leave much unused."""
        room = block.shape[0]
        if count == room:
            return block.holder
        if block.size // room * (room - count) * block.dtype.itemsize <= _SPARE_BYTES:
            return self.framework.first_rows(block, count)
        return self.copy(block.rows(1), (count, *block.shape[1:]), block.dtype).holder

    def copy(self, rows: Span, shape: Shape, dtype: DType) -> Block:
        """A new array of the first `shape[0]` of these rows."""
        out = self.empty(shape, dtype)
        self.run(lib.gpucoll_copy, self.handle, lib.gpucoll_slice(rows, 0, shape[0]), out.rows(1))
        return out

    def _failure(self, status: int) -> Exception:
        failure = error(status)
        if isinstance(failure, IndexError | OverflowError):
            vars(failure)["result"] = self.made
        return failure


call_on = Call.on

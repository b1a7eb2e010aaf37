"""One call: its device, its stream, its kind of result, and whether it waits."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes, _faults, _literals
from ._context import Context, context_for, device_name
from ._dtypes import INT32, INT64, UINT8, UINT32, DType, Shape
from ._frameworks import NUMPY, OTHER, Array, Framework
from ._inputs import whole_number
from ._library import NONE, STATUSES, error, lib
from ._native import HOST, BaseCall, Block, Cell, Span, address_of, pack_bindings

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
        framework.refuse_tracing()
        return context_for(device) if framework.runs_at_once else None

    @staticmethod
    def _on_a_mix(blocks: tuple[Block | None, ...]) -> "Call":
        first = leader(blocks)
        if first is None:
            return Call(context_for(HOST), NUMPY, HOST)
        own: Call | None = first.framework.own_call()
        if own is not None:
            return own
        call = Call(context_for(first.device), *results_like(first))
        call.admit(blocks)
        return call

    def admit(self, blocks: tuple[Block | None, ...]) -> None:
        """Orders the call against arguments that may be unlike its results."""
        context = self.context
        self.framework.refuse_tracing()
        for block in blocks:
            if block is not None and block.framework is not self.framework:
                block.framework.refuse_tracing()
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
        try:
            block = self.framework.empty(shape, dtype, self.device)
        except Exception as failure:
            if not (self.framework.is_out_of_memory(failure) and self.context.make_room()):
                raise
            block = self.framework.empty(shape, dtype, self.device)
        self.made = block.holder
        return block

    def filled(self, shape: Shape, dtype: DType, number: int) -> Block:
        """An `empty` of numbers, with this one in every place."""
        out = self.empty(shape, dtype)
        self.run(lib.gpucoll_copy, self.handle, whole_number(number, dtype, out.size), out)
        return out

    def temporary(self, shape: int | Shape, dtype: DType) -> Block:
        """Room for the call's own use, in any dtype."""
        shape = (shape,) if isinstance(shape, int) else shape
        made, room = self.made, self.empty((math.prod(shape) * dtype.itemsize,), UINT8)
        self.made = made
        return Block(room.framework, room.holder, room.address, room.device, dtype, shape)

    def positions(self, count: int, limit: int) -> Block:
        """A `temporary` for indices below `limit`."""
        return self.temporary(count, INT32 if limit < 1 << 31 else INT64)

    def loop(self, count: int, body: bytes, /, **spans: Span) -> None:
        """A `for_each` of the package's own."""
        named = [part for name, span in spans.items() for part in (name.encode(), span)]
        bindings = self.bindings(*named)
        self.run(lib.gpucoll_for_each, self.handle, count, body, bindings, len(spans), faults=True)

    def loop_in_rows(self, count: int, width: int, body: bytes, /, **spans: Span) -> None:
        """One whose body has `width`, and the `row` of cell i. Wide integers are slow to divide."""
        is_short = count < 1 << 32 and width < 1 << 32
        row = b"auto row = (unsigned)i / width;" if is_short else b"auto row = i / width;"
        if not width & (width - 1):
            row = b"auto row = (unsigned)i >> bits;" if is_short else b"auto row = i >> bits;"
        dtype = UINT32 if is_short else INT64
        bits = whole_number(max(width.bit_length() - 1, 0), dtype)
        self.loop(count, row + body, width=whole_number(width, dtype), bits=bits, **spans)

    def pointer(self, block: Block) -> int:
        """To where the library writes a count."""
        return block.address

    def bindings(self, *names_and_spans: bytes | Span) -> object:
        return pack_bindings(*names_and_spans)

    def require_fit(self, name: str, block: Block, dtype: DType) -> None:
        """For an argument that the library casts to `dtype`. If that may change it, this waits."""
        own = _dtypes.work_dtype(block.dtype)
        if own != dtype and not np.can_cast(own, dtype):
            self.require_values_fit(name, block, own, dtype)

    def require_values_fit(self, name: str, block: Block, own: DType, dtype: DType) -> None:
        if dtype.kind == "f" and block.device != HOST:
            return
        values = np.empty(block.size, own)
        target = Span(_dtypes.number_type(name, own), block.size, address_of(values))
        self.run(lib.gpucoll_copy, self.handle, lib.gpucoll_cast(block, target.type), target)
        _literals.to_array(name, values, dtype)

    def indices(self, shape: Shape, dtype: Any = None) -> Block:
        return self.empty(shape, self.framework.index_dtype(dtype))

    def output(self, out: Block | None, shape: Shape, dtype: DType) -> Block:
        """The caller's `out` if there is one, or else a new array."""
        if out is None:
            return self.empty(shape, dtype)
        if out.dtype != dtype:
            have, want = _dtypes.name_of(out.dtype), _dtypes.name_of(dtype)
            raise TypeError(f"out has dtype {have}, and the result has {want}")
        if out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, and the result has {shape}")
        return out

    def _run_checked(self, function: Callable[..., int], arguments: tuple[object, ...]) -> int:
        """A `run` that must wait, or may meet bad data. Returns its status. The lock is held."""
        context = self.context
        if context.device == HOST or (
            not self.waits and _faults.is_deferred(context, self.framework, self.stream)
        ):
            return function(*arguments)
        context.begin_own(self.stream)
        if status := function(*arguments):
            context.cancel_own()
            return status
        status = context.end_own()
        if status == STATUSES["invalid_argument"] and not self.waits:
            raise ValueError(
                "the call waits to learn of bad data, and the stream is being captured; "
                "make it inside gpucoll.queued()"
            )
        return status

    def _recover(
        self, status: int, function: Callable[..., int], arguments: tuple[object, ...]
    ) -> None:
        """Ends a `run` that has failed. One that lacked memory has changed nothing."""
        failure = error(status)
        if isinstance(failure, MemoryError) and self.context.make_room():
            self.context.use(self.stream)
            if not (status := self._run_checked(function, arguments)):
                return
            failure = error(status)
        if isinstance(failure, ValueError) and "overlaps" in str(failure):
            self._run_on_copies(failure, function, arguments)
            return
        if isinstance(failure, IndexError | OverflowError):
            vars(failure)["result"] = self.made
        raise failure

    def _run_on_copies(
        self, failure: Exception, function: Callable[..., int], arguments: tuple[object, ...]
    ) -> None:
        """A strided input may lie among what the call writes, and is then read from a copy."""
        copies, replaced = [], list(arguments)
        for place, span in enumerate(arguments):
            if isinstance(span, Span) and span.kind and not span.live:
                size = span.size * lib.gpucoll_type_size(span.type)
                copies.append(self.framework.empty((size,), UINT8, self.device))
                replaced[place] = Span(span.type, span.size, copies[-1].address)
                self.run(lib.gpucoll_copy, self.handle, span, replaced[place])
        if not copies:
            raise failure
        self.run(function, *replaced, faults=True)

    def count(self, function: Callable[..., int], *arguments: object) -> int:
        """Runs a function whose last parameter is a count, and so waits."""
        count = Cell()
        self.run(function, *arguments, count)
        return count.value

    def count_array(self, count: Block) -> Array:
        """A result of no axes, from a count that the library has left beside the arrays."""
        out = self.indices(())
        self.run(lib.gpucoll_copy, self.handle, lib.gpucoll_cast(count, out.type), out)
        return out.holder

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


call_on = Call.on

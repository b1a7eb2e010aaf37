"""One call: its device, its stream, its kind of result, and whether it waits."""

from collections.abc import Callable
from typing import Any

from . import _dtypes
from ._context import Context, context_for, device_name, this_thread
from ._dlpack import HOST
from ._dtypes import DType, Shape
from ._frameworks import DEFAULT_STREAM, NUMPY, OTHER, Array, Block, Framework
from ._library import NONE, Span, error, lib

SPARE_BYTES = 1 << 16
"""Up to here, room for the longest result costs less than a pass to find its length."""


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


def optional(name: str, block: Block | None) -> Span:
    return NONE if block is None else block.numbers(name)


class Call:
    __slots__ = ("context", "device", "framework", "made", "stream", "waits")

    def __init__(
        self, context: Context, framework: Framework, device: int, blocks: tuple[Block | None, ...]
    ) -> None:
        """Results are arrays of `framework` on `device`; `blocks` are arguments that may not be."""
        self.context = context
        self.framework = framework
        self.device = device
        self.made: Array = None
        self.stream = DEFAULT_STREAM if device == HOST else framework.stream(device)
        self.waits = device != HOST and not framework.has_streams
        for block in blocks:
            if block is None or block.device == HOST:
                continue
            if block.device != context.device:
                raise ValueError(
                    f"an array is on {device_name(block.device)}, and the call runs on "
                    f"{device_name(context.device)}; move them to one device"
                )
            if block.framework is not framework:
                # Its framework knows nothing of our stream, before the call or after.
                context.wait(block.framework.stream(block.device))
                self.waits = True

    def empty(self, shape: Shape, dtype: DType) -> Block:
        block = self.framework.empty(shape, dtype, self.device)
        self.made = block.holder
        return block

    def indices(self, shape: Shape, dtype: Any = None) -> Block:
        own = self.framework.index_dtype() if dtype is None else _dtypes.parse(dtype)
        return self.empty(shape, own)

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

    def run(self, function: Callable[..., int], *arguments: object, faults: bool = False) -> None:
        """`faults` says that bad data can make this call fail after it has returned."""
        context = self.context
        with context.lock:
            context.use(self.stream)
            status = function(*arguments)
            if not status and (faults or self.waits) and context.device != HOST:
                unchecked = this_thread.unchecked
                if self.waits or unchecked is None:
                    status = lib.gpucoll_context_sync(context.handle)
                else:
                    unchecked[context, self.stream[0]] = self.stream
            if status:
                raise self._failure(status)

    def _failure(self, status: int) -> Exception:
        failure = error(status)
        if isinstance(failure, IndexError | OverflowError):
            vars(failure)["result"] = self.made
        return failure


def call_on(first: Block, *others: Block | None) -> Call:
    """A call that runs where its arrays are."""
    framework, device = first.framework, first.device
    for other in others:
        if other is not None and (other.framework is not framework or other.device != device):
            return _call_on_a_mix((first, *others))
    if framework is OTHER:
        return _call_on_a_mix((first, *others))
    return Call(context_for(device), framework, device, ())


def _call_on_a_mix(blocks: tuple[Block | None, ...]) -> Call:
    first = leader(blocks)
    if first is None:
        return Call(context_for(HOST), NUMPY, HOST, blocks)
    return Call(context_for(first.device), first.framework, first.device, blocks)

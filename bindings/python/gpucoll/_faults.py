"""Faults that are raised after their call has returned: by a block of `queued`, or by `check`."""

import contextvars
import functools
import inspect
from collections.abc import Callable
from types import FrameType
from typing import ParamSpec, TypeVar

from ._context import GRAPHS, UNREAD, Context, gpus_in_use, on_xla_contexts
from ._frameworks import DEFAULT_STREAM, Framework, Stream
from ._library import error, lib

P = ParamSpec("P")
T = TypeVar("T")

_ENTERING = "__enter__", "__aenter__", "enter_context", "enter_async_context"
_GENERATORS = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


def _collect(context: Context, channel: int, streams: list[Stream]) -> Exception | None:
    """Waits for the streams, and takes the first failure from the channel."""
    failure = None
    with context.lock:
        context.use_channel(channel)
        for stream in streams:
            context.use(stream)
            if (status := lib.gpucoll_context_sync(context.handle)) and failure is None:
                failure = error(status)
    return failure


class _Block:
    """One `with queued()`. On each GPU that it uses, it has a channel of its own."""

    __slots__ = ("generator", "is_open", "uses")

    def __init__(self, frame: FrameType | None) -> None:
        # A context manager that wraps the block opens it for its own user.
        while (
            frame
            and frame.f_back
            and (frame.f_code.co_name in _ENTERING or frame.f_back.f_code.co_name in _ENTERING)
        ):
            frame = frame.f_back
        self.generator = frame if frame and frame.f_code.co_flags & _GENERATORS else None
        self.is_open = True
        self.uses: dict[Context, tuple[int, dict[int, Stream]]] = {}

    def is_running(self) -> bool:
        """While a generator is suspended, its caller is outside its blocks."""
        frame = self.generator and inspect.currentframe()
        while frame and frame is not self.generator:
            frame = frame.f_back
        return self.is_open and frame is self.generator

    def take(self, context: Context, framework: Framework, stream: Stream) -> bool:
        """Whether it will collect the fault of the context's next call, which is on `stream`."""
        use = self.uses.get(context)
        if use is None or stream[0] not in use[1]:
            if stream[0] and framework.is_capturing(context.device):
                return True
            if use is None and not context.channels:
                return False
            use = self.uses[context] = use or (context.channels.pop(), {})
            use[1][stream[0]] = stream
        context.use_channel(use[0])
        return True

    def close(self) -> None:
        self.is_open, self.generator = False, None
        first = None
        for context, (channel, streams) in list(self.uses.items()):
            failure = _collect(context, channel, list(streams.values()))
            # After any other failure, a fault may still be on its way to the channel.
            if failure is None or isinstance(failure, IndexError | OverflowError):
                context.channels.append(channel)
            first = first or failure
        if first:
            raise first


_blocks: contextvars.ContextVar[tuple[_Block, ...]] = contextvars.ContextVar("queued", default=())
"""Of this thread or task, the innermost first. They may end in any order."""


_channel: contextvars.ContextVar[int | None] = contextvars.ContextVar("unwaited", default=None)


class unwaited:
    """Calls in here wait for no fault. It goes to `channel`, but for GRAPHS, to any open block."""

    __slots__ = ("_channel", "_token")

    def __init__(self, channel: int) -> None:
        self._channel = channel

    def __enter__(self) -> None:
        self._token = _channel.set(self._channel)

    def __exit__(self, *_: object) -> None:
        _channel.reset(self._token)


def is_deferred(context: Context, framework: Framework, stream: Stream) -> bool:
    """Whether the next call leaves its fault for later. The caller holds the lock."""
    channel = _channel.get()
    for block in _blocks.get() if channel != UNREAD else ():
        if block.is_running():
            if block.take(context, framework, stream):
                return True
            break
    if channel is not None:
        context.use_channel(channel)
    return channel is not None


def is_queued() -> bool:
    return any(block.is_running() for block in _blocks.get())


class _Queued:
    """A generator's context manager would take twice as long."""

    __slots__ = ("_block",)

    def __enter__(self) -> None:
        self._block = _Block(inspect.currentframe())
        _blocks.set((self._block, *_blocks.get()))

    def __exit__(self, *_: object) -> None:
        block = self._block
        _blocks.set(tuple([one for one in _blocks.get() if one.is_open and one is not block]))
        block.close()

    def __call__(self, function: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(function)
        def inside(*args: P.args, **keywords: P.kwargs) -> T:
            with _Queued():
                return function(*args, **keywords)

        return inside


def queued() -> _Queued:
    """Lets GPU calls that can meet bad data return without waiting to find out.

    The end of the block waits for them, and raises their first IndexError or OverflowError. Other
    threads, tasks and blocks keep their own. It also decorates a function.
    """
    return _Queued()


def check(device: object = None) -> None:
    """Waits for `device`, or for every GPU, and raises the earliest fault that nothing has raised.

    That is one of a CUDA graph's replay or of compiled code, or else of the `queued` blocks that
    the caller is in.
    """
    for context in gpus_in_use(device):
        context.drain()
        uses = (block.uses.get(context) for block in reversed(_blocks.get()) if block.is_running())
        for channel in (GRAPHS, *(use[0] for use in uses if use)):
            if failure := _collect(context, channel, [DEFAULT_STREAM]):
                raise failure
    on_xla_contexts(b"gpucoll_context_sync", device)

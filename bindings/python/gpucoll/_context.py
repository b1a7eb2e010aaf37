"""The package's contexts: one for each GPU, and one for each thread's calls on the CPU."""

import functools
import os
import re
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ._frameworks import DEFAULT_STREAM, Stream
from ._library import BACKENDS, check, lib, natural
from ._native import HOST, Cell

P = ParamSpec("P")
T = TypeVar("T")

_UNKNOWN_STREAM: Stream = (-1, None)


class Context:
    __slots__ = ("device", "handle", "lock", "process", "stream")

    def __init__(self, device: int | None) -> None:
        """With None, the library chooses."""
        backend = "auto" if device is None else "cpu" if device == HOST else "cuda"
        self.handle = Cell(lib.gpucoll_context_destroy)
        check(lib.gpucoll_context_create(BACKENDS[backend], max(device or 0, 0), self.handle))
        self.device: int = lib.gpucoll_context_device(self.handle)
        self.stream = DEFAULT_STREAM
        self.process = _process
        # Makes one step of choosing a stream, calling and collecting faults.
        self.lock = threading.RLock()

    def is_inherited(self) -> bool:
        return self.process is not _process

    def use(self, stream: Stream) -> None:
        """The caller holds the lock."""
        if stream[0] != self.stream[0]:
            # After a Ctrl-C here, the next call sets its stream again.
            self.stream = _UNKNOWN_STREAM
            check(lib.gpucoll_context_set_stream(self.handle, stream[0]))
            self.stream = stream

    def wait(self, stream: Stream) -> None:
        with self.lock:
            self.use(stream)
            check(lib.gpucoll_context_sync(self.handle))


class _ThisThread(threading.local):
    cpu: Context | None = None
    bitsets: Context | None = None
    unchecked: dict[tuple[Context, int], Stream] | None = None
    """Inside `queued`: the streams whose faults are still to be collected."""


this_thread = _ThisThread()
_gpus: dict[int, Context] = {}
_chosen: list[int] = []
_process = object()


def context_for(device: int) -> Context:
    if device == HOST:
        context = this_thread.cpu
        if context is None:
            context = this_thread.cpu = Context(HOST)
        return context
    return _gpus.get(device) or _gpus.setdefault(device, Context(device))


def _forget_contexts() -> None:
    global _process
    _process = object()
    _gpus.clear()
    _chosen.clear()
    vars(this_thread).clear()


os.register_at_fork(after_in_child=_forget_contexts)


def parse_device(device: object) -> int:
    """With None, the library chooses."""
    if device is None:
        if not _chosen:
            context = Context(None)
            if context.device != HOST:
                _gpus.setdefault(context.device, context)
            _chosen.append(context.device)
        return _chosen[0]
    match = re.fullmatch(r"(cpu)(?::\d+)?|cuda|(?:cuda:)?(\d+)", str(device))
    if not match:
        raise ValueError(f"device is {device!r}, and must be 'cpu', 'cuda' or 'cuda:N'")
    return HOST if match[1] else natural("device", int(match[2] or 0), 31)


def device_name(device: int) -> str:
    return "cpu" if device == HOST else f"cuda:{device}"


class _Queued:
    """A generator's context manager would take twice as long."""

    __slots__ = ("_outer",)

    def __enter__(self) -> None:
        self._outer, this_thread.unchecked = this_thread.unchecked, {}

    def __exit__(self, *_: object) -> None:
        unchecked, this_thread.unchecked = this_thread.unchecked, self._outer
        failures = []
        for (context, _number), stream in (unchecked or {}).items():
            try:
                context.wait(stream)
            except Exception as failure:
                failures.append(failure)
        if failures:
            raise failures[0]

    def __call__(self, function: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(function)
        def inside(*args: P.args, **keywords: P.kwargs) -> T:
            with _Queued():
                return function(*args, **keywords)

        return inside


def queued() -> _Queued:
    """Lets GPU calls that can meet bad data return without waiting to find out.

    The end of the block waits for them and raises the first IndexError or OverflowError, unless a
    call that had to wait has raised it already. It also decorates a function.
    """
    return _Queued()

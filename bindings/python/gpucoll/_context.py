"""The package's contexts: one for the CPU and one for each GPU, made on first use."""

import contextlib
import ctypes
import os
import re
import threading
from collections.abc import Iterator

from ._dlpack import HOST
from ._frameworks import DEFAULT_STREAM, Stream
from ._library import BACKENDS, check, lib, natural


class Context:
    def __init__(self, handle: ctypes.c_void_p) -> None:
        self.handle = handle
        self.device: int = lib.gpucoll_context_device(handle)
        self.stream = DEFAULT_STREAM
        self.inherited = False
        # Makes one step of choosing a stream, calling and collecting faults. It is reentrant
        # because the garbage collector may destroy a container in the middle of that.
        self.lock = threading.RLock()

    def use(self, stream: Stream) -> None:
        """The caller holds the lock."""
        if stream[0] != self.stream[0]:
            check(lib.gpucoll_context_set_stream(self.handle, stream[0]))
            self.stream = stream

    def wait(self, stream: Stream) -> None:
        with self.lock:
            self.use(stream)
            check(lib.gpucoll_context_sync(self.handle))


_contexts: dict[int | None, Context] = {}


def context_for(device: int | None) -> Context:
    """With None, the library chooses."""
    context = _contexts.get(device)
    if context is None:
        backend = "auto" if device is None else "cpu" if device == HOST else "cuda"
        handle = ctypes.c_void_p()
        number = max(device or 0, 0)
        check(lib.gpucoll_context_create(BACKENDS[backend], number, ctypes.byref(handle)))
        made = Context(handle)
        context = _contexts[device] = _contexts.setdefault(made.device, made)
        if context is not made:
            lib.gpucoll_context_destroy(handle)
    return context


def _forget_contexts() -> None:
    for context in _contexts.values():
        context.inherited = True
    _contexts.clear()


os.register_at_fork(after_in_child=_forget_contexts)


def parse_device(device: object) -> int | None:
    if device is None:
        return None
    match = re.fullmatch(r"(cpu)(?::\d+)?|cuda|(?:cuda:)?(\d+)", str(device))
    if not match:
        raise ValueError(f"device is {device!r}, and must be 'cpu', 'cuda' or 'cuda:N'")
    return HOST if match[1] else natural("device", int(match[2] or 0), 31)


def device_name(device: int) -> str:
    return "cpu" if device == HOST else f"cuda:{device}"


class _ThisThread(threading.local):
    unchecked: dict[tuple[Context, int], Stream] | None = None
    """Inside `queued`: the streams whose faults are still to be collected."""


this_thread = _ThisThread()


@contextlib.contextmanager
def queued() -> Iterator[None]:
    """Lets GPU calls that can meet bad data return without waiting to find out.

    The end of the block waits for them and raises the first IndexError or OverflowError, unless a
    call that had to wait has raised it already.
    """
    outer, this_thread.unchecked = this_thread.unchecked, {}
    try:
        yield
    finally:
        unchecked, this_thread.unchecked = this_thread.unchecked, outer
        # Every stream is waited for, even after one of them has raised.
        with contextlib.ExitStack() as waits:
            for (context, _), stream in unchecked.items():
                waits.callback(context.wait, stream)

"""The package's contexts: one for each GPU, and one for each thread's calls on the CPU."""

import os
import re
import sys
import threading

from . import _frameworks
from ._frameworks import DEFAULT_STREAM, Stream
from ._library import BACKENDS, ENUMS, check, lib, natural
from ._native import HOST, Cell, on_xla_context

_UNKNOWN_STREAM: Stream = (-1, None)
_UNKNOWN_CHANNEL = -1

# The library keeps the faults of graphs in the first channel, and those of compiled code join them.
# Nobody reads the second. The third is for the call that holds the lock, and the rest are lent to
# blocks of `queued`.
GRAPHS, UNREAD, _OWN = 0, 1, 2


class Context:
    __slots__ = (
        "_channel",
        "_unchecked",
        "channels",
        "device",
        "handle",
        "lock",
        "process",
        "stream",
    )

    def __init__(self, device: int | None) -> None:
        """With None, the library chooses."""
        backend = "auto" if device is None else "cpu" if device == HOST else "cuda"
        self.handle = Cell(lib.gpucoll_context_destroy)
        number = _frameworks.current_gpu() if device is None else max(device, 0)
        check(lib.gpucoll_context_create(BACKENDS[backend], number, self.handle))
        self.device: int = lib.gpucoll_context_device(self.handle)
        self.stream = DEFAULT_STREAM
        self._channel = GRAPHS
        self._unchecked: Stream | None = None
        self.channels = [] if self.device == HOST else list(range(_OWN + 1, ENUMS["channels"]))
        """Those that are free."""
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

    def use_channel(self, channel: int) -> None:
        """The caller holds the lock."""
        if channel != self._channel:
            self._channel = _UNKNOWN_CHANNEL
            check(lib.gpucoll_context_set_channel(self.handle, channel))
            self._channel = channel

    def begin_own(self, stream: Stream) -> None:
        """Makes `end_own` return the faults of just the calls in between, under the lock."""
        self.use_channel(_OWN)
        if self._unchecked is not None:
            # A Ctrl-C stopped a call between the two, and its fault is nobody else's.
            self.use(self._unchecked)
            self.end_own()
        self.use(stream)
        self._unchecked = stream

    def end_own(self) -> int:
        status: int = lib.gpucoll_context_sync(self.handle)
        self._unchecked = None
        return status

    def cancel_own(self) -> None:
        """In place of `end_own`, after a call that failed and so left no fault behind."""
        self._unchecked = None

    def wait(self, stream: Stream) -> None:
        """It collects no faults."""
        with self.lock:
            self.begin_own(stream)
            check(self.end_own())

    def is_capturing(self) -> bool:
        return any(framework.is_capturing(self.device) for framework in _frameworks.on_gpus())

    def drain(self) -> None:
        """Waits for all of the GPU's streams."""
        if self.is_capturing():
            raise ValueError("the call would wait, and the stream is being captured")
        for framework in _frameworks.on_gpus():
            framework.drain(self.device)

    def trim(self) -> None:
        self.drain()
        with self.lock:
            self.use(DEFAULT_STREAM)
            check(lib.gpucoll_context_trim(self.handle))

    def make_room(self) -> bool:
        """Frees what we and the frameworks keep. Returns whether to try an allocation again."""
        if self.device == HOST or self.is_capturing():
            return False
        self.trim()
        for framework in _frameworks.on_gpus():
            framework.free_cache(self.device)
        return True


class _ThisThread(threading.local):
    cpu: Context | None = None
    bitsets: Context | None = None


this_thread = _ThisThread()
_gpus: dict[int, Context] = {}
_chosen: list[bool] = []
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
    """With None, the library chooses between the CPU and the current GPU."""
    if device is None:
        if not _chosen:
            context = Context(None)
            if context.device != HOST:
                _gpus.setdefault(context.device, context)
            _chosen.append(context.device != HOST)
        return _frameworks.current_gpu() if _chosen[0] else HOST
    match = re.fullmatch(r"(cpu)(?::\d+)?|cuda|(?:cuda:)?(\d+)", str(device))
    if not match:
        raise ValueError(f"device is {device!r}, and must be 'cpu', 'cuda' or 'cuda:N'")
    if match[1]:
        return HOST
    return natural("device", int(match[2]), 31) if match[2] else _frameworks.current_gpu()


def device_name(device: int) -> str:
    return "cpu" if device == HOST else f"cuda:{device}"


def gpus_in_use(device: object) -> list[Context]:
    """All that have had a call, or just `device` if it has."""
    wanted = None if device is None else parse_device(device)
    return [context for context in list(_gpus.values()) if wanted in (None, context.device)]


def on_xla_contexts(function: bytes, device: object) -> None:
    """Waits for JAX's compiled code, and calls a function on the GPU contexts that it has used."""
    if jax_ops := sys.modules.get(f"{__package__}.jax_ops"):
        wanted = None if device is None else parse_device(device)
        for gpu in jax_ops._drain_gpus():
            check(on_xla_context(function, gpu) if wanted in (None, gpu) else 0)


def trim(device: object = None) -> None:
    """Gives back the memory that the package keeps for later calls, on `device` or on every GPU.

    It waits for the GPU. What a CUDA graph uses stays until that graph is gone.
    """
    for context in gpus_in_use(device):
        context.trim()
    on_xla_contexts(b"gpucoll_context_trim", device)

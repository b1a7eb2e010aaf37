"""Who borrows a container's memory. DLPack does not say, and its consumers differ:

- JAX takes its arrays never to change.
- PyTorch ignores the read-only flag, and its autograd must learn of every change.
"""

import contextlib
import gc
import inspect
import sys
import weakref
from typing import Any

from ._frameworks import named

_DEEPEST_CALLER = 6


def consumer() -> tuple[str | None, bool]:
    """The package whose `from_dlpack` is calling, if it is in Python, and whether with copy=False.

    JAX does not pass that argument on.
    """
    frame = inspect.currentframe()
    for _ in range(_DEEPEST_CALLER):
        if frame and frame.f_code.co_name == "from_dlpack":
            return frame.f_globals["__name__"].partition(".")[0], frame.f_locals.get(
                "copy"
            ) is False
        frame = frame and frame.f_back
    return None, False


class Tensors:
    """The tensors that PyTorch has made of one address. It hands none back, so they are looked for
    among Python's objects, the youngest first, once a change is due."""

    def __init__(self, address: int) -> None:
        self.loans: weakref.WeakSet[Any] = weakref.WeakSet()
        """One for each storage."""
        self._address = address
        self._found: list[weakref.ref[Any]] = []
        self._hidden = 0
        """The storages that the last search did not find."""

    def announce_change(self) -> None:
        tensors = [tensor for found in self._found if (tensor := found()) is not None]
        self._hidden = min(self._hidden, len(self.loans))
        if len(tensors) + self._hidden < len(self.loans):
            tensors = self._search()
            self._found = [weakref.ref(tensor) for tensor in tensors]
            self._hidden = len(self.loans) - len(tensors)
        for tensor in tensors:
            named("torch").announce_write(tensor)

    def _search(self) -> list[Any]:
        """A tensor of each storage. Its views share its version."""
        torch = sys.modules["torch"]
        kinds = torch.Tensor, torch.nn.Parameter
        by_storage: dict[Any, Any] = {}
        for generation in range(3):
            for one in reversed(gc.get_objects(generation)):
                if type(one) in kinds:
                    with contextlib.suppress(RuntimeError):  # it has no storage
                        if (storage := one.untyped_storage()).data_ptr() == self._address:
                            by_storage.setdefault(storage, one)
                    if len(by_storage) == len(self.loans):
                        return list(by_storage.values())
        return list(by_storage.values())

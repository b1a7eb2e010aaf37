"""Loads libgpucoll, and turns its constants and errors into Python's."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from . import _native

T = TypeVar("T")

NONE = _native.Span()


def _constants(prefix: str) -> dict[str, int]:
    """The enumerators GPUCOLL_<prefix>*, by the rest of their names in lower case."""
    return {
        name.removeprefix(prefix).lower(): value
        for name, value in _native.CONSTANTS.items()
        if name.startswith(prefix)
    }


_KINDS = {"U": "uint", "I": "int", "F": "float", "BF": "bfloat"}
TYPES = {
    kind + bits: code
    for letters, kind in _KINDS.items()
    for bits, code in _constants(letters).items()
    if bits.isdigit()
}
ENUMS = _constants("")
OPS = _constants("OP_")
BOUNDS = _constants("BOUNDS_")
VOTES = _constants("VOTE_")
FILLS = _constants("FILL_")
BACKENDS = _constants("BACKEND_")
STATUSES = _constants("ERROR_")
_ERRORS: dict[int, type[Exception]] = {
    STATUSES["invalid_argument"]: ValueError,
    STATUSES["out_of_memory"]: MemoryError,
    STATUSES["out_of_range"]: IndexError,
    STATUSES["overflow"]: OverflowError,
}
_SURPLUS_VALUES = "gpucoll_copy: `in` looks up"
"""The package's one use of a lookup is the check that a queued `VecArray.assign` makes."""


def _load() -> SimpleNamespace:
    path = os.environ.get("GPUCOLL_LIBRARY") or Path(__file__).with_name("libgpucoll.so")
    try:
        return SimpleNamespace(**_native.load(os.fsencode(path)))
    except OSError as cause:
        raise ImportError(
            f"{cause}; install the package with pip, or set GPUCOLL_LIBRARY to a libgpucoll.so"
        ) from cause


lib = _load()


def error(status: int) -> Exception:
    """The exception for this thread's latest failure."""
    message = lib.gpucoll_last_error().decode(errors="replace")
    if message.startswith(_SURPLUS_VALUES):
        return ValueError("VecArray.assign: values has more elements than the sizes add up to")
    return _ERRORS.get(status, RuntimeError)(message)


def check(status: int) -> None:
    if status:
        raise error(status)


def natural(name: str, value: int, bits: int = 64) -> int:
    """An unsigned parameter, which C would wrap without a word."""
    value = operator.index(value)
    if value >> bits:
        raise ValueError(f"{name} is {value}, and must be from 0 to 2**{bits} - 1")
    return value


def no_such(name: str, value: object, choices: Iterable[object]) -> ValueError:
    return ValueError(f"{name} is {value!r}, and must be one of: {', '.join(map(str, choices))}")


def choice(name: str, value: str, choices: Mapping[str, T]) -> T:
    try:
        return choices[value]
    except KeyError:
        raise no_such(name, value, choices) from None

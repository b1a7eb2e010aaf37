"""Loads libgpucoll and declares its functions and constants as the headers do."""

import contextlib
import ctypes
import operator
import os
from collections.abc import Iterator, Mapping
from ctypes import c_char_p, c_int, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from . import _headers

T = TypeVar("T")


class Span(ctypes.Structure):
    _fields_ = (
        ("type", c_uint32),
        ("kind", c_uint32),
        ("count", c_uint64),
        ("data", c_void_p),
        ("live_count", c_void_p),
        ("recipe", c_uint64 * 28),
    )


class RawUsage(ctypes.Structure):
    _fields_ = (
        ("vectors", c_uint64),
        ("capacity", c_uint64),
        ("used", c_uint64),
        ("demand", c_uint64),
        ("refused", c_uint64),
        ("reserved", c_uint64 * 3),
    )


class BitsetView(ctypes.Structure):
    _fields_ = (("words", c_uint64 * 4),)


class VectorsView(ctypes.Structure):
    _fields_ = (("words", c_uint64 * 10),)


NONE = Span()

_KINDS = {"U": "uint", "I": "int", "F": "float"}
TYPES = {
    kind + bits: code
    for letter, kind in _KINDS.items()
    for bits, code in _headers.constants(letter).items()
    if bits.isdigit() and kind + bits != "float16"  # the package only moves halves
}
OPS = _headers.constants("OP_")
BOUNDS = _headers.constants("BOUNDS_")
VOTES = _headers.constants("VOTE_")
FILLS = _headers.constants("FILL_")
BACKENDS = _headers.constants("BACKEND_")
STATUSES = _headers.constants("ERROR_")
_ERRORS: dict[int, type[Exception]] = {
    STATUSES["invalid_argument"]: ValueError,
    STATUSES["out_of_memory"]: MemoryError,
    STATUSES["out_of_range"]: IndexError,
    STATUSES["overflow"]: OverflowError,
}

# The structs that the package passes by value. It calls no function that takes another.
STRUCTS: dict[str, Any] = {
    "gpucoll_span": Span,
    "gpucoll_bitset_view": BitsetView,
    "gpucoll_vecarray_view": VectorsView,
    "gpucoll_fixedvec_view": VectorsView,
}
_BY_VALUE: dict[str, Any] = {
    "void": None,
    "int": c_int,
    "int64_t": ctypes.c_int64,
    "uint32_t": c_uint32,
    "uint64_t": c_uint64,
    "size_t": ctypes.c_size_t,
    "double": ctypes.c_double,
    "gpucoll_type": c_uint32,
    **dict.fromkeys(_headers.ENUMS, c_int),
    **STRUCTS,
}


def _ctype(declaration: str) -> Any:
    if "*" in declaration:
        return c_char_p if "char" in declaration.split() else c_void_p
    return _BY_VALUE[declaration.split()[0]]


def _signatures() -> Iterator[tuple[str, tuple[Any, ...]]]:
    for name, declarations in _headers.functions():
        with contextlib.suppress(KeyError):
            yield name.removeprefix("gpucoll_"), tuple(map(_ctype, declarations))


# The result's type, and then the parameters'.
SIGNATURES = dict(_signatures())


def _load() -> ctypes.CDLL:
    path = os.environ.get("GPUCOLL_LIBRARY") or Path(__file__).with_name("libgpucoll.so")
    try:
        library = ctypes.CDLL(str(path))
    except OSError as cause:
        raise ImportError(
            f"{cause}; install the package with pip, or set GPUCOLL_LIBRARY to a libgpucoll.so"
        ) from cause
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(library, f"gpucoll_{name}")
        function.restype = result
        function.argtypes = parameters
    return library


lib = _load()


def error(status: int) -> Exception:
    """The exception for this thread's latest failure."""
    return _ERRORS.get(status, RuntimeError)(lib.gpucoll_last_error().decode(errors="replace"))


def check(status: int) -> None:
    if status:
        raise error(status)


def natural(name: str, value: int, bits: int = 64) -> int:
    """An unsigned parameter, which ctypes would wrap without a word."""
    value = operator.index(value)
    if value >> bits:
        raise ValueError(f"{name} is {value}, and must be from 0 to 2**{bits} - 1")
    return value


def choice(name: str, value: str, choices: Mapping[str, T]) -> T:
    try:
        return choices[value]
    except KeyError:
        raise ValueError(f"{name} is {value!r}, and must be one of: {', '.join(choices)}") from None

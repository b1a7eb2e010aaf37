"""Loads libgpucoll and declares what the package uses of it. A test holds this to the headers."""

import ctypes
import operator
import os
from collections.abc import Mapping
from ctypes import c_char_p, c_int, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, TypeVar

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

TYPES = {
    "uint8": 1,
    "int8": 2,
    "uint16": 3,
    "int16": 4,
    "uint32": 5,
    "int32": 6,
    "uint64": 7,
    "int64": 8,
    "float32": 9,
    "float64": 10,
}
_OP_NAMES = (
    "add mul min max and or xor andnot sub div mod shl shr "
    "eq ne lt le gt ge neg abs square popcount"
)
OPS = {name: code for code, name in enumerate(_OP_NAMES.split())}
BOUNDS = {"report": 0, "zero": 1, "clamp": 2, "wrap": 3}
VOTES = {"any": 0, "all": 1}
FILLS = {"reset": 0, "set": 1, "flip": 2}
BACKENDS = {"auto": 0, "cpu": 1, "cuda": 2}
STATUSES = {"invalid_argument": 1, "out_of_memory": 2, "out_of_range": 5, "overflow": 6}
_ERRORS: dict[int, type[Exception]] = {
    STATUSES["invalid_argument"]: ValueError,
    STATUSES["out_of_memory"]: MemoryError,
    STATUSES["out_of_range"]: IndexError,
    STATUSES["overflow"]: OverflowError,
}

_P, _S, _I, _U32, _U64 = c_void_p, Span, c_int, c_uint32, c_uint64

# The result's type, and then the parameters'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "context_create": (_I, _I, _I, _P),
    "context_destroy": (None, _P),
    "context_device": (_I, _P),
    "context_set_stream": (_I, _P, _P),
    "context_sync": (_I, _P),
    "constant": (_S, _U32, _P, _U64),
    "counting": (_S, _U32, _P, _P, _U64),
    "map": (_S, _S, _I, _P),
    "cast": (_S, _S, _U32),
    "copy": (_I, _P, _S, _S),
    "zip": (_I, _P, _S, _I, _S, _S),
    "gather": (_I, _P, _S, _S, _I, _S),
    "scatter": (_I, _P, _S, _S, _S),
    "scatter_reduce": (_I, _P, _S, _S, _I, _S),
    "select": (_I, _P, _S, _S, _S, _P),
    "sort": (_I, _P, _S, _S, _S),
    "search": (_I, _P, _S, _S, _S),
    "scan": (_I, _P, _S, _I, _I, _S, _S, _S),
    "scan_groups": (_I, _P, _S, _U32, _I, _I, _S, _S, _S),
    "scan_segments": (_I, _P, _S, _S, _I, _I, _S, _S, _S),
    "reduce": (_I, _P, _S, _I, _S),
    "vote_groups": (_I, _P, _S, _U32, _I, _S),
    "bitset_create": (_I, _P, _U64, _P),
    "bitset_destroy": (None, _P),
    "bitset_size": (_U64, _P),
    "bitset_resize": (_I, _P, _U64),
    "bitset_copy": (_I, _P, _P),
    "bitset_fill": (_I, _P, _U64, _U64, _I),
    "bitset_set_batch": (_I, _P, _S, _S),
    "bitset_reset_batch": (_I, _P, _S, _S),
    "bitset_test_batch": (_I, _P, _S, _S),
    "bitset_count_range": (_I, _P, _U64, _U64, _P),
    "bitset_combine": (_I, _P, _P, _I, _P, _P),
    "bitset_to_indices": (_I, _P, _S, _P),
    "bitset_rank_batch": (_I, _P, _S, _S),
    "bitset_select_batch": (_I, _P, _S, _S),
    "bitset_find_batch": (_I, _P, _I, _I, _S, _S),
    "bitset_claim_batch": (_I, _P, _S, _P),
    "bitset_assign": (_I, _P, _S),
    "bitset_flags": (_S, _P),
    "bitset_import": (_I, _P, _S, _U64),
    "bitset_bytes": (_S, _P),
    "bitset_get_view": (BitsetView, _P),
    "vecarray_alloc_batch": (_I, _P, _S, _S, _S),
    "vecarray_assign_batch": (_I, _P, _S, _S, _S),
    "vecarray_group": (_I, _P, _S, _S),
    "vecarray_slots": (_S, _P),
    "fixedvec_push_batch": (_I, _P, _S, _S, _S, _S),
    "fixedvec_pop_batch": (_I, _P, _U64, _S, _P),
    "fixedvec_set_sizes": (_I, _P, _S),
}
for _module in ("vecarray", "fixedvec"):
    SIGNATURES |= {
        f"{_module}_create": (_I, _P, _U32, _U64, _U64, _P),
        f"{_module}_destroy": (None, _P),
        f"{_module}_clear": (_I, _P),
        f"{_module}_resize": (_I, _P, _U64, _U64),
        f"{_module}_copy": (_I, _P, _P),
        f"{_module}_usage": (_I, _P, _P),
        f"{_module}_expand": (_I, _P, _S, _S, _S, _S, _P),
        f"{_module}_sizes": (_S, _P),
        f"{_module}_arena": (_S, _P),
        f"{_module}_get_view": (VectorsView, _P),
    }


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

"""A container's stored state: format 1, which docs/state.md describes."""

import json
import zlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _dtypes
from ._call import call_on
from ._dtypes import UINT8, DType
from ._inputs import read, read_inert
from ._library import lib
from ._native import Span, address_of

FORMAT = 1

Field: TypeAlias = np.ndarray[Any, DType]
Fields: TypeAlias = dict[str, Field]

_NUMBER = np.dtype("<i8")
_AXES = {"class": 1, "dtype": 1, "checksum": 1, "bits": 1, "held": 1, "elements": 2}
"""Of the fields that hold bytes. The others are vectors of whole numbers."""


def numbers(*values: int) -> Field:
    return np.array(values, _NUMBER)


def room_for(count: int, element: DType) -> Field:
    return np.empty((count, element.itemsize), UINT8)


def span_of(elements: Field, element: DType) -> Span:
    """Of a field that holds each element's bytes."""
    return Span(_dtypes.element_type(element), len(elements), address_of(elements))


def _described(dtype: DType) -> object:
    if dtype.subdtype:
        return [_described(dtype.base), dtype.shape]
    dtype = _dtypes.from_numpy(dtype)
    if not (names := _dtypes.fields_of(dtype)):
        return _dtypes.name_of(dtype) if dtype.names else dtype.str
    fields: Any = dtype.fields
    return {
        "names": names,
        "formats": [_described(dtype[name]) for name in names],
        "offsets": [fields[name][1] for name in names],
        "itemsize": dtype.itemsize,
    }


def _dtype_of(described: Any) -> DType:
    if isinstance(described, str):
        return _dtypes.to_numpy(_dtypes.parse(described))
    if isinstance(described, list):
        return np.dtype((_dtype_of(described[0]), tuple(described[1])))
    record: DType = np.dtype(described | {"formats": list(map(_dtype_of, described["formats"]))})
    return record


def _checksum(fields: Fields) -> Field:
    total = 0
    for name in sorted(fields):
        total = zlib.crc32(numbers(*fields[name].shape).data, total)
        total = zlib.crc32(fields[name].reshape(-1).data, total)
    return np.array([total], "<u4").view(UINT8).copy()


def pack(kind: str, dtype: DType, contents: Fields) -> Fields:
    texts = {"class": kind, "dtype": json.dumps(_described(dtype))}
    fields = {"format": numbers(FORMAT), **contents}
    fields |= {name: np.frombuffer(text.encode(), UINT8).copy() for name, text in texts.items()}
    return fields | {"checksum": _checksum(fields)}


def _download(name: str, value: Any) -> Field:
    block = read_inert(name, value)
    if isinstance(block.holder, np.ndarray):
        return block.holder
    array, call = np.empty(block.shape, block.dtype), call_on(block)
    call.run(lib.gpucoll_copy, call.handle, block.numbers(name), read(name, array).numbers(name))
    return array


class State:
    """One that is whole. Nothing is allocated for a container before that is known."""

    def __init__(self, state: Mapping[str, Any], kind: str, contents: tuple[str, ...]) -> None:
        if not isinstance(state, Mapping):
            raise TypeError(f"state is a {type(state).__name__}, and must be a dict of arrays")
        self._kind = kind
        self._fields: Fields = {}
        self._read(state, "format")
        if (version := self.number("format")) > FORMAT:
            raise ValueError(
                f"the state has format version {version}, and this gpucoll reads up to {FORMAT}; "
                "it is from a later version, or damaged"
            )
        self._read(state, "class")
        if (found := self["class"].tobytes()) != kind.encode():
            name = found[:40].decode(errors="replace")
            raise ValueError(f"the state is of the class {name!r}, and not of {kind!r}")
        self._read(state, "checksum", "dtype", *contents)
        stored = self._fields.pop("checksum")
        self.require(np.array_equal(stored, _checksum(self._fields)), "its checksum differs")
        self.require(version == FORMAT, f"there is no format version {version}")
        try:
            self.dtype = _dtypes.parse(_dtype_of(json.loads(self["dtype"].tobytes())))
            _dtypes.element_type(self.dtype)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as cause:
            raise self._damaged(f"its dtype cannot be read: {cause}") from None
        if "elements" in contents:
            fits = self["elements"].shape[1] == self.dtype.itemsize
            self.require(fits, "its elements are not of the size of its dtype")

    def __getitem__(self, name: str) -> Field:
        return self._fields[name]

    def number(self, name: str) -> int:
        self.require(len(self[name]) == 1, f"{name!r} is not one number")
        return int(self[name][0])

    def require(self, condition: object, fault: str) -> None:
        if not condition:
            raise self._damaged(fault)

    def _damaged(self, fault: str) -> ValueError:
        return ValueError(f"the state of the {self._kind} is cut or damaged: {fault}")

    def _read(self, state: Mapping[str, Any], *names: str) -> None:
        for name in names:
            self.require(name in state, f"it lacks {name!r}")
            try:
                field = _download(repr(name), state[name])
            except (TypeError, ValueError) as cause:
                raise self._damaged(str(cause)) from None
            axes, are_bytes = _AXES.get(name, 1), name in _AXES
            is_fit = field.dtype == UINT8 if are_bytes else field.dtype.kind in "iu"
            self.require(is_fit, f"{name!r} has the dtype {field.dtype}")
            self.require(field.ndim == axes, f"{name!r} has the shape {field.shape}")
            field = np.ascontiguousarray(field, UINT8 if are_bytes else _NUMBER)
            self.require(are_bytes or field.min(initial=0) >= 0, f"{name!r} is negative")
            self._fields[name] = field

"""Decides what each sort of input means, and refuses the rest.

| Input                                          | Is read as                                     |
|------------------------------------------------|------------------------------------------------|
| a NumPy, PyTorch, CuPy or JAX array            | itself, and its dtype is never converted       |
| a Bitset                                       | one bool for each bit                          |
| a container's Memory; another `__dlpack__`     | itself                                         |
| an Arrow or pandas column or table             | its values, if none is null: see `_columns.py` |
| bytes, and an Arrow buffer                     | uint8s                                         |
| a number, or sequences of them                 | exactly: see `_literals.py`                    |
| anything else with a buffer or `__array__`     | what NumPy makes of it                         |

Where a call needs a certain dtype, the last four are converted if that loses no whole number.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _columns, _dtypes, _frameworks, _literals
from ._dlpack import DL_CPU, DL_CUDA_HOST
from ._dtypes import DType
from ._frameworks import NUMPY, OTHER, Array, Framework
from ._library import lib
from ._native import Block, Span

_frameworks_by_type: dict[type, Framework] = {}
_readers: dict[type, Callable[[str, Array], Block]] = {}
"""For the types that are read where they lie."""


def framework_of(array: Array) -> Framework:
    kind = type(array)
    found = _frameworks_by_type.get(kind)
    if found is None:
        found = NUMPY if isinstance(array, np.ndarray) else OTHER
        for module, (array_type, _) in _frameworks.KNOWN.items():
            if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
                found = _frameworks.named(module)
        _frameworks_by_type[kind] = found
    return found


def _has_buffer(value: object) -> bool:
    try:
        memoryview(value)  # type: ignore[arg-type]
    except TypeError:
        return False
    return True


def _host_array(name: str, value: Any) -> Any:
    """A NumPy array if `value` holds typed values in host memory, and otherwise None."""
    if (column := _columns.to_numpy(name, value)) is not None:
        return column
    protocols = "__array__", "__array_interface__", "__array_struct__"
    if any(hasattr(value, protocol) for protocol in protocols) or _has_buffer(value):
        return NUMPY.read(name, np.asanyarray(value)).holder
    return None


def _checked(name: str, value: Any) -> Any:
    """Nested lists and tuples, in which whatever is no scalar has become a NumPy array."""
    if isinstance(value, _literals.SCALARS):
        return value
    if not isinstance(value, list | tuple):
        if (array := _host_array(name, value)) is not None:
            return array
        if not isinstance(value, Sequence):
            kind = "None" if value is None else f"a {type(value).__name__}"
            raise TypeError(f"{name} must be an array or a list of numbers, and is or holds {kind}")
        value = list(value)
    if all(issubclass(kind, _literals.SCALARS) for kind in set(map(type, value))):
        return value
    items = [_checked(name, item) for item in value]
    return tuple(items) if isinstance(value, tuple) else items


def _read_foreign(name: str, array: Array) -> Block:
    if array.__dlpack_device__()[0] in (DL_CPU, DL_CUDA_HOST):
        return OTHER.read(name, np.from_dlpack(array))
    capsule = array.__dlpack__(stream=1)
    return OTHER.from_capsule(name, capsule, capsule)


def _read_other(name: str, array: Array, dtype: DType | None) -> Block:
    if (framework := framework_of(array)) is not OTHER:
        return _readers.setdefault(type(array), framework.read)(name, array)
    if hasattr(array, "_as_input"):
        block: Block = array._as_input()
        return block
    if hasattr(array, "__dlpack__") and not _columns.is_column(array):
        return _read_foreign(name, array)
    if isinstance(array, bytes) and (dtype is None or dtype.kind != "S"):
        array = np.frombuffer(array, np.uint8)
    return OTHER.read(name, _literals.to_array(name, _checked(name, array), dtype))


def read(name: str, array: Array, dtype: DType | None = None) -> Block:
    """An input, which must have `dtype` if that is given."""
    reader = _readers.get(type(array))
    block = reader(name, array) if reader else _read_other(name, array, dtype)
    if dtype is not None and block.dtype is not dtype and block.dtype != dtype:
        have, want = _dtypes.name_of(block.dtype), _dtypes.name_of(dtype)
        raise TypeError(f"{name} has dtype {have}, and must have {want}")
    return block


def read_optional(name: str, array: Array | None) -> Block | None:
    return None if array is None else read(name, array)


def read_bytes(name: str, array: Array) -> Block:
    """uint8s. A buffer of single bytes counts as those, whether or not it says they are signed."""
    if framework_of(array) is OTHER and _has_buffer(array) and memoryview(array).itemsize == 1:
        array = np.asarray(memoryview(array)).view(np.uint8)
    return read(name, array, _dtypes.UINT8)


def read_output(array: Array) -> Block:
    """The caller's `out`, as the block's `holder`."""
    framework = framework_of(array)
    if framework is OTHER or not framework.is_writable(array):
        raise ValueError("out must be a writable NumPy, PyTorch or CuPy array")
    block = framework.read("out", array)
    if block.holder is not array:
        raise ValueError("out must be contiguous, aligned and in native byte order")
    framework.announce_write(array)
    return block


def constant(name: str, value: Any, dtype: DType, count: int = 1) -> Span:
    """One number of the host's, passed by value so that a GPU call need not wait for a copy."""
    number = _literals.to_array(name, _checked(name, value), dtype)
    if number.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {number.shape}")
    span: Span = lib.gpucoll_constant(_dtypes.number_type(name, dtype), number.tobytes(), count)
    return span

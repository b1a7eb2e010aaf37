"""Decides what each sort of input means, and refuses the rest.

| Input                                          | Is read as                                     |
|------------------------------------------------|------------------------------------------------|
| a NumPy, PyTorch, CuPy or JAX array            | itself, and its dtype is never converted       |
| a Bitset                                       | one bool for each bit                          |
| a container's Memory; another `__dlpack__`     | itself                                         |
| a `__cuda_array_interface__`                   | itself, on the current GPU                     |
| an Arrow, pandas or Polars column or table     | its values, if none is null: see `_columns.py` |
| bytes, and an Arrow buffer                     | uint8s                                         |
| a number, or sequences of them                 | exactly: see `_literals.py`                    |
| anything else with a buffer or `__array__`     | what NumPy makes of it                         |

Where a call needs a certain dtype, the last four are converted if that loses no whole number.
"""

import contextlib
import functools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _columns, _dtypes, _frameworks, _literals
from ._columns import COMPARED, COMPUTED, Use
from ._context import context_for
from ._dlpack import DL_CPU, DL_CUDA_HOST
from ._dtypes import FLOAT64, DType, Shape
from ._frameworks import NUMPY, OTHER, Array, Framework, Tracked
from ._library import lib
from ._native import NUMBERS, Block, Span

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


def admit_type(kind: type, framework: Framework) -> None:
    _frameworks_by_type[kind] = framework


def _has_buffer(value: object) -> bool:
    try:
        memoryview(value)  # type: ignore[arg-type]
    except TypeError:
        return False
    return True


def _host_array(name: str, value: Any, use: Use) -> Any:
    """A NumPy array if `value` holds typed values in host memory, and otherwise None."""
    if (column := _columns.to_numpy(name, value, use)) is not None:
        return column
    protocols = "__array__", "__array_interface__", "__array_struct__"
    if any(hasattr(value, protocol) for protocol in protocols) or _has_buffer(value):
        return NUMPY.read(name, np.asanyarray(value)).holder
    return None


def _checked(name: str, value: Any, use: Use) -> Any:
    """Nested lists and tuples, in which whatever is no scalar has become a NumPy array."""
    if isinstance(value, _literals.SCALARS):
        return value
    if not isinstance(value, list | tuple):
        if (array := _host_array(name, value, use)) is not None:
            return array
        if not isinstance(value, Sequence):
            kind = "None" if value is None else f"a {type(value).__name__}"
            raise TypeError(f"{name} must be an array or a list of numbers, and is or holds {kind}")
        value = list(value)
    if all(issubclass(kind, _literals.SCALARS) for kind in set(map(type, value))):
        return value
    items = [_checked(name, item, use) for item in value]
    return tuple(items) if isinstance(value, tuple) else items


def _read_foreign(name: str, array: Array) -> Block:
    if array.__dlpack_device__()[0] in (DL_CPU, DL_CUDA_HOST):
        return OTHER.read(name, np.from_dlpack(array))
    capsule = array.__dlpack__(stream=1)
    return OTHER.from_capsule(name, capsule, capsule)


def _read_cuda_interface(name: str, array: Array) -> Block:
    given = array.__cuda_array_interface__
    if given.get("mask") is not None:
        raise TypeError(f"{name} has a mask; fill or drop nulls first")
    is_record = given["typestr"][1] == "V" and given.get("descr", [("",)])[0][0]
    dtype, shape = _dtypes.parse(given["descr" if is_record else "typestr"]), tuple(given["shape"])
    for axis, stride in enumerate(given.get("strides") or ()):
        if (
            all(shape)
            and shape[axis] > 1
            and stride != math.prod(shape[axis + 1 :]) * dtype.itemsize
        ):
            raise ValueError(f"{name} has strides; make it contiguous first")
    device = _frameworks.current_gpu()
    if given.get("stream"):
        context_for(device).wait((given["stream"], None))
    return Block(OTHER, array, given["data"][0], device, dtype, shape)


def _read_other(name: str, array: Array, dtype: DType | None, use: Use) -> Block:
    if (framework := framework_of(array)) is not OTHER:
        return _readers.setdefault(type(array), framework.reader(type(array)))(name, array)
    if hasattr(type(array), "_as_input"):
        block: Block = array._as_input()
        return block
    if hasattr(array, "__dlpack__") and not _columns.is_column(array):
        return _read_foreign(name, array)
    if hasattr(array, "__cuda_array_interface__"):
        return _read_cuda_interface(name, array)
    if isinstance(array, bytes) and (dtype is None or dtype.kind != "S"):
        array = np.frombuffer(array, np.uint8)
    return read_values(name, _checked(name, array, use_for(dtype, use)), dtype)


def use_for(dtype: DType | None, use: Use) -> Use:
    """Where values must have a dtype, they meet others, whose codes would differ."""
    return use if dtype is None else use._replace(codes=False, records=bool(dtype.names))


def read_values(name: str, values: Any, dtype: DType | None, exact: bool = False) -> Block:
    """Scalars and NumPy arrays in nested lists, which may be converted."""
    return OTHER.read(name, _literals.to_array(name, values, dtype, exact))


def _wrong_dtype(name: str, have: DType, want: DType) -> TypeError:
    return TypeError(
        f"{name} has dtype {_dtypes.name_of(have)}, and must have {_dtypes.name_of(want)}"
    )


def read(name: str, array: Array, dtype: DType | None = None, use: Use = COMPUTED) -> Block:
    """An input, which must have `dtype` if that is given."""
    reader = _readers.get(type(array))
    block = reader(name, array) if reader else _read_other(name, array, dtype, use)
    if dtype is not None and block.dtype is not dtype and block.dtype != dtype:
        raise _wrong_dtype(name, block.dtype, dtype)
    return block


def read_optional(name: str, array: Array | None) -> Block | None:
    return None if array is None else read(name, array)


def read_inert(name: str, array: Array, use: Use = COMPUTED) -> Block:
    """An input that only flags and integers are made from, and which so needs no derivative."""
    try:
        return read(name, array, None, use)
    except Tracked:
        return read(name, array.detach())


def _is_loose(block: Block) -> bool:
    """Whether it is of no framework, and on the host."""
    return block.framework is OTHER and isinstance(block.holder, np.ndarray)


def _in_float64(name: str, block: Block) -> Block:
    if _is_loose(block):
        return read_values(name, block.holder, FLOAT64, exact=True)
    if block.dtype.itemsize == 8 and block.dtype != FLOAT64:
        raise ValueError(
            f"{name} has dtype {block.dtype}, which cannot hold what it is compared with"
        )
    span = lib.gpucoll_cast(block, NUMBERS[FLOAT64])
    return Block(block.framework, block.holder, span, block.device, FLOAT64, block.shape)


def read_compared(name: str, array: Array, other_name: str, other: Array) -> tuple[Block, Block]:
    """Two inputs of numbers, in one dtype that rounds neither."""
    first, second = read_inert(name, array, COMPARED), read_inert(other_name, other, COMPARED)
    first.numbers(name)
    if first.dtype == second.dtype:
        return first, second
    second.numbers(other_name)
    if not (_is_loose(first) or _is_loose(second)):
        raise _wrong_dtype(other_name, second.dtype, first.dtype)
    with contextlib.suppress(ValueError):
        if _is_loose(second):
            return first, read_values(other_name, second.holder, first.dtype, exact=True)
    with contextlib.suppress(ValueError):
        if _is_loose(first):
            return read_values(name, first.holder, second.dtype, exact=True), second
    return _in_float64(name, first), _in_float64(other_name, second)


def require_paired(name: str, shape: Shape, *others: tuple[str, Block | None]) -> None:
    """For inputs that are read side by side, in row-major order. A flat one pairs with any."""
    if len(shape) < 2:
        return
    axes = [length for length in shape if length != 1]
    for other_name, other in others:
        theirs = [length for length in other.shape if length != 1] if other else []
        if other and min(len(axes), len(theirs)) > 1 and axes != theirs:
            raise ValueError(f"{other_name} has shape {other.shape}, and {name} has {shape}")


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
    block = read("out", array)
    if block.holder is not array or block.stride:
        raise ValueError("out must be contiguous, aligned and in native byte order")
    framework.announce_write(array)
    return block


@functools.lru_cache(maxsize=256)
def whole_number(number: int, dtype: DType = _dtypes.INT64, count: int = 1) -> Span:
    """A `constant` of the package's own."""
    return constant("a constant", number, dtype, count)


def constant(name: str, value: Any, dtype: DType, count: int = 1, exact: bool = False) -> Span:
    """One number of the host's, passed by value so that a GPU call need not wait for a copy."""
    number = _literals.to_array(name, _checked(name, value, COMPARED), dtype, exact)
    if number.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {number.shape}")
    span: Span = lib.gpucoll_constant(_dtypes.number_type(name, dtype), number.tobytes(), count)
    return span

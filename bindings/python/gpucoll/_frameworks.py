"""What differs between array frameworks. One is imported only after the caller has used it."""

import functools
import math
import sys
from typing import Any, TypeAlias

import numpy as np

from . import _dlpack, _dtypes
from ._dlpack import HOST
from ._dtypes import INT32, INT64, NUMBERS, DType, Shape
from ._library import Span

Array: TypeAlias = Any
"""A NumPy, PyTorch, CuPy or JAX array; as an input also a list, or anything with `__dlpack__`."""

Stream: TypeAlias = tuple[int, object]
"""A cudaStream_t, and the object that keeps it alive."""

DEFAULT_STREAM: Stream = (0, None)


class Block:
    """Contiguous memory of one array, which lives as long as this does."""

    __slots__ = ("address", "device", "dtype", "framework", "holder", "shape", "size")

    def __init__(
        self,
        framework: "Framework",
        holder: Any,
        address: int,
        device: int,
        dtype: DType,
        shape: Shape,
    ) -> None:
        self.framework = framework
        self.holder = holder
        self.address = address
        self.device = device
        self.dtype = dtype
        self.shape = shape
        self.size = math.prod(shape)

    def numbers(self, name: str) -> Span:
        """Every element, in row-major order."""
        code = NUMBERS.get(self.dtype) or _dtypes.number_type(name, self.dtype)
        return Span(code, 0, self.size, self.address)

    def rows(self, axes: int) -> Span:
        """One element for each place along the first `axes` axes."""
        if axes == len(self.shape) and (code := NUMBERS.get(self.dtype)):
            return Span(code, 0, self.size, self.address)
        element = _dtypes.element_type(self.dtype, self.shape[axes:])
        return Span(element, 0, math.prod(self.shape[:axes]), self.address)


class Framework:
    """NumPy, and what the others override."""

    has_streams = False
    """Whether it orders work and frees memory on a stream that we can share."""
    mutable = True

    def read(self, name: str, array: Array, dtype: DType | None) -> Block:
        """`array` itself if it is contiguous, or else a copy. `dtype` is for a list's values."""
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array; pass its .filled() or .compressed()")
        if array.dtype.hasobject:
            raise TypeError(f"{name} must be an array or a list of numbers, not Python objects")
        if not self.is_plain(array):
            array = np.array(array, array.dtype.newbyteorder("="), order="C")
        return Block(self, array, array.ctypes.data, HOST, array.dtype, array.shape)

    def is_plain(self, array: Array) -> bool:
        """Whether `read` gives the array's own memory."""
        return bool(array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        """A new array, as the block's `holder`."""
        array = np.empty(shape, dtype)
        return Block(self, array, array.ctypes.data, HOST, dtype, shape)

    def first_rows(self, block: Block, count: int) -> Array:
        """The start of an array that `empty` made."""
        return block.holder if count == block.shape[0] else block.holder[:count]

    def index_dtype(self) -> DType:
        return INT64

    def stream(self, device: int) -> Stream:
        return DEFAULT_STREAM

    def is_capturing(self, device: int) -> bool:
        return False

    def _from_capsule(self, capsule: object) -> Block:
        return Block(self, capsule, *_dlpack.read(capsule))


class _Other(Framework):
    """Lists, and arrays of no framework that we know. Their results are NumPy arrays."""

    def read(self, name: str, array: Array, dtype: DType | None) -> Block:
        if hasattr(array, "__dlpack__"):
            if _dlpack.device_number(*array.__dlpack_device__()) != HOST:
                return self._from_capsule(array.__dlpack__(stream=1))
            array = np.from_dlpack(array)
        elif isinstance(array, bytes):
            array = np.frombuffer(array, np.uint8)
        else:
            array = _dtypes.from_python(name, array, dtype)
        return super().read(name, array, dtype)

    def is_writable(self, array: Array) -> bool:
        return False


class _Torch(Framework):
    has_streams = True

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._cpu, self._strided = torch.device("cpu"), torch.strided
        # What PyTorch's own generated code calls. The public functions take microseconds more.
        self._empty_here = torch._C._dynamo.guards._empty_strided_cuda
        self._theirs: dict[DType, Any] = {}
        self._ours = {getattr(torch, str(dtype), None): dtype for dtype in NUMBERS}

    def read(self, name: str, array: Array, dtype: DType | None) -> Block:
        if array.requires_grad:
            raise ValueError(f"{name} requires grad, which gpucoll does not track; use .detach()")
        if array.layout is not self._strided:
            raise TypeError(f"{name} is a sparse or nested tensor; make it dense first")
        own = self._ours.get(array.dtype)
        # Only a complex tensor, which has no dtype of ours, can be a conjugate.
        if own is None or not array.is_contiguous() or array.is_neg():
            array = array.resolve_neg().resolve_conj().contiguous()
        if own is not None and (array.is_cuda or array.is_cpu):
            # What the capsule would hold, in a quarter of the time. The CPU's device is HOST.
            shape = tuple(array.shape)
            return Block(self, array, array.data_ptr(), array.get_device(), own, shape)
        # Tensor.__dlpack__ wraps this in code to order two streams, and ours is theirs.
        return self._from_capsule(self._torch.to_dlpack(array))

    def is_plain(self, array: Array) -> bool:
        return array.is_contiguous() and not array.is_neg() and not array.is_conj()

    def is_writable(self, array: Array) -> bool:
        return True

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        own = self._theirs.get(dtype)
        if own is None:
            own = self._theirs[dtype] = getattr(self._torch, _dtypes.name_of(dtype), None)
            if own is None:
                raise TypeError(f"PyTorch has no dtype {dtype}")
        if len(shape) == 1 and device != HOST and device == self._torch._C._cuda_getDevice():
            array = self._empty_here(shape, (1,), own)
        else:
            # Naming `size` halves the cost of this call.
            place = self._cpu if device == HOST else device
            array = self._torch.empty(size=shape, dtype=own, device=place)
        return Block(self, array, array.data_ptr(), device, dtype, shape)

    def first_rows(self, block: Block, count: int) -> Array:
        # It keeps the memory, as a slice would, and takes a third of the time.
        return block.holder.resize_(count, *block.shape[1:])

    def stream(self, device: int) -> Stream:
        # As PyTorch's own generated code does: torch.cuda.current_stream takes microseconds.
        return self._torch._C._cuda_getCurrentRawStream(device), None

    def is_capturing(self, device: int) -> bool:
        with self._torch.cuda.device(device):
            return bool(self._torch.cuda.is_current_stream_capturing())


class _CuPy(Framework):
    has_streams = True

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def read(self, name: str, array: Array, dtype: DType | None) -> Block:
        if not self.is_plain(array):
            with array.device:
                array = array.copy(order="C")
        if array.dtype in NUMBERS:
            memory = array.data
            return Block(self, array, memory.ptr, memory.device_id, array.dtype, array.shape)
        return self._from_capsule(array.__dlpack__(stream=-1))

    def is_plain(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def is_writable(self, array: Array) -> bool:
        return True

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        own = "bfloat16" if dtype is _dtypes.BFLOAT16 else dtype
        with self._cupy.cuda.Device(device):
            array = self._cupy.ndarray(shape, own)
        return Block(self, array, array.data.ptr, device, dtype, shape)

    def stream(self, device: int) -> Stream:
        stream = self._cupy.cuda.get_current_stream(device)
        return stream.ptr, stream

    def is_capturing(self, device: int) -> bool:
        stream = self._cupy.cuda.get_current_stream(device)
        return bool(stream.ptr and stream.is_capturing())


class _Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs, and then for its own work."""

    mutable = False

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]
        self._zeros_on = functools.cache(self._compile_zeros)

    def _compile_zeros(self, device: int) -> Any:
        jax = self._jax
        if device == HOST:
            place = jax.local_devices(backend="cpu")[0]
        else:
            gpus = jax.local_devices(backend="gpu")
            place = next(gpu for gpu in gpus if gpu.local_hardware_id == device)
        sharding = jax.device_put(0, place).sharding
        return jax.jit(jax.numpy.zeros, static_argnums=(0, 1), out_shardings=sharding)

    def read(self, name: str, array: Array, dtype: DType | None) -> Block:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError(f"{name} is being traced; call gpucoll outside jit, grad and vmap")
        return self._from_capsule(array.block_until_ready().__dlpack__())

    def is_writable(self, array: Array) -> bool:
        return False

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        # The memory must be JAX's own: it may release a borrowed buffer while its kernels still
        # read it. A compiled function's result is new, and we fill it before anyone sees it.
        own = np.dtype(_dtypes.name_of(dtype))
        if self._jax.dtypes.canonicalize_dtype(own) != own:
            raise TypeError(f"JAX holds no {own} without its option jax_enable_x64")
        array = self._zeros_on(device)(shape, own)
        block = self.read("the result", array, None)
        block.holder = array
        return block

    def index_dtype(self) -> DType:
        return INT64 if self._jax.config.jax_enable_x64 else INT32


NUMPY = Framework()
OTHER = _Other()
_KNOWN = {"torch": ("Tensor", _Torch), "cupy": ("ndarray", _CuPy), "jax": ("Array", _Jax)}
_by_type: dict[type, Framework] = {np.ndarray: NUMPY}


@functools.cache
def named(module: str) -> Framework:
    return _KNOWN[module][1]()


def framework_of(array: Array) -> Framework:
    found = _by_type.get(type(array))
    if found is None:
        found = NUMPY if isinstance(array, np.ndarray) else OTHER
        for module, (array_type, _) in _KNOWN.items():
            if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
                found = named(module)
        _by_type[type(array)] = found
    return found


def read(name: str, array: Array, dtype: DType | None = None) -> Block:
    """An input. If `dtype` is given, a list takes it and an array must have it."""
    block = (_by_type.get(type(array)) or framework_of(array)).read(name, array, dtype)
    if dtype is not None and block.dtype != dtype:
        have, want = _dtypes.name_of(block.dtype), _dtypes.name_of(dtype)
        raise TypeError(f"{name} has dtype {have}, and must have {want}")
    return block


def read_optional(name: str, array: Array | None) -> Block | None:
    return None if array is None else read(name, array)


def read_output(array: Array) -> Block:
    """The caller's `out`, as the block's `holder`."""
    framework = framework_of(array)
    if not framework.is_writable(array):
        raise ValueError("out must be a writable NumPy, PyTorch or CuPy array")
    if not framework.is_plain(array):
        raise ValueError("out must be contiguous, aligned and in native byte order")
    block = framework.read("out", array, None)
    block.holder = array
    return block

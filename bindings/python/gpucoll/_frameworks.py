"""What differs between array frameworks. One is imported only after the caller has used it."""

import functools
import sys
from typing import Any, TypeAlias

import numpy as np

from . import _dtypes, _native
from ._dtypes import BFLOAT16, INT32, INT64, DType, Shape
from ._native import HOST, NUMBERS, Block, address_of, describe

Array: TypeAlias = Any
"""A NumPy, PyTorch, CuPy or JAX array; as an input, also what `_inputs.py` lists."""

Stream: TypeAlias = tuple[int, object]
"""A cudaStream_t, and the object that keeps it alive."""

DEFAULT_STREAM: Stream = _native.DEFAULT_STREAM


class Framework:
    """NumPy, and what the others override."""

    has_streams = False
    """Whether it orders work and frees memory on a stream that we can share."""
    mutable = True

    def read(self, name: str, array: Array) -> Block:
        """`array` itself if it is contiguous, or else a copy."""
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array; pass its .filled() or .compressed()")
        if not self.is_plain(array):
            array = np.array(array, array.dtype.newbyteorder("="), order="C")
        dtype = array.dtype
        if dtype not in NUMBERS:
            if dtype.hasobject:
                raise TypeError(f"{name} must be an array or a list of numbers, not Python objects")
            dtype = _dtypes.from_numpy(dtype)
        return Block(self, array, address_of(array), HOST, dtype, array.shape)

    def is_plain(self, array: Array) -> bool:
        """Whether `read` gives the array's own memory."""
        flags = array.flags
        return bool(flags.c_contiguous and flags.aligned and array.dtype.isnative)

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def announce_write(self, array: Array) -> None:
        """Tells the framework that the array is about to change."""

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        """A new array, as the block's `holder`."""
        array = np.empty(shape, _dtypes.to_numpy(dtype))
        return Block(self, array, address_of(array), HOST, dtype, shape)

    def first_rows(self, block: Block, count: int) -> Array:
        """The start of an array that `empty` made."""
        return block.holder[:count]

    def widest(self, dtype: DType) -> DType:
        """For int64 or float64, the widest type of that kind that a result can have."""
        return dtype

    def stream(self, device: int) -> Stream:
        return DEFAULT_STREAM

    def is_capturing(self, device: int) -> bool:
        return False

    def from_capsule(self, name: str, holder: Any, capsule: object) -> Block:
        block = describe(self, holder, capsule)
        if block is None:
            raise ValueError(f"{name} has strides; make it contiguous first")
        return block


class _Torch(Framework):
    has_streams = True

    # A tensor with no storage lies at its offset from address 0, and none is as large as this.
    _OFFSETS_END = 1 << 44
    _MAY_BE_LAZY = frozenset((BFLOAT16, *map(np.dtype, ("f2", "f4", "f8", "c8", "c16"))))
    """The dtypes of tensors that can require grad, or be negated or conjugated by a flag."""

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._exchange = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        self._empty = torch.empty
        self._options: dict[tuple[DType, int], tuple[Any, Any]] = {}

    def read(self, name: str, array: Array) -> Block:
        try:
            block = describe(self, array, self._exchange or self._torch.to_dlpack(array))
        except (RuntimeError, BufferError) as cause:
            raise self._refusal(name, array) from cause
        if block is None:
            self._require_memory(name, array)
            return self.read(name, array.contiguous())
        if block.address < self._OFFSETS_END:
            self._require_memory(name, array)
        if block.dtype in self._MAY_BE_LAZY:
            if array.requires_grad:
                raise ValueError(
                    f"{name} requires grad, which gpucoll does not track; use .detach()"
                )
            if array.is_neg() or (not block.type and array.is_conj()):
                return self.read(name, array.resolve_neg().resolve_conj())
        return block

    def _require_memory(self, name: str, array: Array) -> None:
        try:
            if not array.numel() or array.untyped_storage().data_ptr():
                return
        except RuntimeError as cause:
            raise self._refusal(name, array) from cause
        raise self._refusal(name, array)

    def _refusal(self, name: str, array: Array) -> Exception:
        if array.is_nested:
            return TypeError(f"{name} is a nested tensor; pass its values and offsets")
        if array.layout is not self._torch.strided:
            return TypeError(f"{name} is a sparse tensor; pass its .to_dense()")
        if array.is_quantized:
            return TypeError(f"{name} is a quantized tensor; pass its .dequantize()")
        if not (array.is_cpu or array.is_cuda):
            return BufferError(f"{name} is on {array.device}, neither the CPU nor a CUDA GPU")
        return TypeError(f"{name} is a {type(array).__name__} with no memory of its own")

    def is_plain(self, array: Array) -> bool:
        return array.is_contiguous() and not array.is_neg() and not array.is_conj()

    def is_writable(self, array: Array) -> bool:
        return True

    def announce_write(self, array: Array) -> None:
        self._torch.autograd.graph.increment_version(array)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        # The exchange's allocator is quicker, but its tensors ignore record_stream and cannot grow.
        own, place = self._options.get((dtype, device)) or self._translate(dtype, device)
        # Naming `size` spares PyTorch a failed attempt at another signature.
        array = self._empty(size=shape, dtype=own, device=place)
        block = describe(self, array, self._exchange or self._torch.to_dlpack(array))
        assert block is not None
        return block

    def _translate(self, dtype: DType, device: int) -> tuple[Any, Any]:
        own = getattr(self._torch, _dtypes.name_of(dtype), None)
        if own is None:
            raise TypeError(f"PyTorch has no dtype {dtype}")
        place = self._torch.device("cpu" if device == HOST else f"cuda:{device}")
        return self._options.setdefault((dtype, device), (own, place))

    def first_rows(self, block: Block, count: int) -> Array:
        # It keeps the memory, as a slice would, and takes a third of the time.
        return block.holder.resize_(count, *block.shape[1:])

    def stream(self, device: int) -> Stream:
        if self._exchange:
            return _native.stream(self._exchange, device), None
        return self._torch.cuda.current_stream(device).cuda_stream, None

    def is_capturing(self, device: int) -> bool:
        with self._torch.cuda.device(device):
            return bool(self._torch.cuda.is_current_stream_capturing())


class _CuPy(Framework):
    has_streams = True

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def read(self, name: str, array: Array) -> Block:
        dtype = array.dtype
        if dtype not in NUMBERS:
            if not dtype.isnative:
                raise TypeError(f"{name} has dtype {dtype}, whose byte order is not the GPU's")
            dtype = _dtypes.from_numpy(dtype)
        if not array.flags.c_contiguous:
            with array.device:
                array = array.copy(order="C")
        memory = array.data
        return Block(self, array, memory.ptr, memory.device_id, dtype, array.shape)

    def is_plain(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def is_writable(self, array: Array) -> bool:
        return True

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        cupy = self._cupy
        if cupy.cuda.runtime.getDevice() != device:
            with cupy.cuda.Device(device):
                return self.empty(shape, dtype, device)
        array = cupy.ndarray(shape, _dtypes.to_numpy(dtype))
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

    def read(self, name: str, array: Array) -> Block:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError(f"{name} is being traced; call gpucoll outside jit, grad and vmap")
        return self.from_capsule(name, array, array.block_until_ready().__dlpack__())

    def is_writable(self, array: Array) -> bool:
        return False

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        # The memory must be JAX's own: it may release a borrowed buffer while its kernels still
        # read it. A compiled function's result is new, and we fill it before anyone sees it.
        own = _dtypes.to_numpy(dtype)
        if self._jax.dtypes.canonicalize_dtype(own) != own:
            raise TypeError(f"JAX holds no {own} without its option jax_enable_x64")
        return self.read("the result", self._zeros_on(device)(shape, own))

    def widest(self, dtype: DType) -> DType:
        if self._jax.config.jax_enable_x64:
            return dtype
        return INT32 if dtype == INT64 else _dtypes.FLOAT32


NUMPY = Framework()
OTHER = Framework()
"""Of whatever is no framework's array. It never decides the kind of a result."""

KNOWN = {"torch": ("Tensor", _Torch), "cupy": ("ndarray", _CuPy), "jax": ("Array", _Jax)}
"""For each module, its type of array and our class."""


@functools.cache
def named(module: str) -> Framework:
    return KNOWN[module][1]()

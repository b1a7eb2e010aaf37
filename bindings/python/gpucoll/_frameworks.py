"""What differs between array frameworks. One is imported only after the caller has used it."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from . import _dtypes, _native
from ._dtypes import FLOAT32, HALVES, INT64, STAND_INS, UINT64, DType, Shape
from ._native import HOST, NUMBERS, Block, address_of, describe

Array: TypeAlias = Any
"""A NumPy, PyTorch, CuPy or JAX array; as an input, also what `_inputs.py` lists."""

Stream: TypeAlias = tuple[int, object]
"""A cudaStream_t, and the object that keeps it alive."""

DEFAULT_STREAM: Stream = _native.DEFAULT_STREAM
_OWN_TOTALS = frozenset(map(np.dtype, ("f4", "f8", "i8", "u8")))


class Diverted(Exception):
    """A call cannot run at once on these arrays. `divert` in `module` takes those that it can."""

    module: str


class Tracked(ValueError):
    """A tensor's derivatives would be lost."""


class RequiresGrad(Diverted, Tracked):
    module = "._autograd"


class TracedByTorch(Diverted, TypeError):
    module = "._autograd"


class TracedByJax(Diverted, TypeError):
    module = ".jax_ops"


def _stride_of(array: Array) -> int:
    """That of a NumPy or CuPy array with one axis, if the library can step through it; or 0."""
    stride: int = array.strides[0] if array.ndim == 1 else 0
    is_record = array.dtype.kind in "VSU" and _dtypes.from_numpy(array.dtype) not in NUMBERS
    return (
        stride if stride > array.itemsize > 0 and (is_record or not stride % array.itemsize) else 0
    )


class Framework:
    """NumPy, and what the others override."""

    has_streams = False
    """Whether it orders work and frees memory on a stream that we can share."""
    mutable = True
    runs_at_once = True
    """Whether a call on its arrays alone takes the context of their device."""
    sums_unsigned = True
    """Whether its own sum of unsigned integers is unsigned."""

    def reader(self, kind: type) -> Callable[[str, Array], Block]:
        """What reads arrays of this type."""
        return self.read

    def read(self, name: str, array: Array) -> Block:
        """`array` itself if it is contiguous or has one stride, or else a copy."""
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array; pass its .filled() or .compressed()")
        flags = array.flags
        stride = 0 if flags.c_contiguous else _stride_of(array)
        if not ((stride or flags.c_contiguous) and flags.aligned and array.dtype.isnative):
            array, stride = np.array(array, array.dtype.newbyteorder("="), order="C"), 0
        dtype = array.dtype
        if dtype not in NUMBERS:
            if dtype.hasobject:
                raise TypeError(f"{name} must be an array or a list of numbers, not Python objects")
            dtype = _dtypes.from_numpy(dtype)
        return Block(self, array, address_of(array), HOST, dtype, array.shape, stride)

    def read_dense(self, block: Block) -> Block:
        """A contiguous copy of a strided block, for when all of it is one element."""
        return self.read("the array", block.holder.copy())

    def is_writable(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def refuse_tracing(self) -> None:
        """A trace would record that a result is allocated, and not how it is filled."""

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
        """For a type of 64 bits, the widest type of that kind that a result can have."""
        return dtype

    def index_dtype(self, dtype: Any = None) -> DType:
        """None and `index` mean the usual one."""
        return (
            self.widest(INT64) if dtype is None or str(dtype) == "index" else _dtypes.parse(dtype)
        )

    def own_dtype(self, dtype: DType) -> DType:
        """NumPy's, for a result."""
        return _dtypes.to_numpy(dtype)

    def total_dtype(self, dtype: DType, op: str) -> DType:
        """What a scan of `dtype` is worked out in, unless the caller says otherwise."""
        if dtype in _OWN_TOTALS:
            return dtype
        if dtype in HALVES:
            return FLOAT32
        grows = op in ("add", "mul")
        if dtype.itemsize >= (8 if grows else 4):
            return dtype
        signed = self.widest(INT64)
        # Offsets and counts serve best signed, so a narrow sum is wherever it is sure to fit.
        fits = op == "add" and dtype.itemsize < 4 and signed == INT64
        if grows and dtype.kind == "u" and self.sums_unsigned and not fits:
            return self.widest(UINT64)
        return signed

    def own_call(self) -> Any:
        """The `Call` on its arrays, unless that is the usual one."""

    def stream(self, device: int) -> Stream:
        return DEFAULT_STREAM

    def is_capturing(self, device: int) -> bool:
        return False

    def current_gpu(self) -> int:
        return 0

    def is_on_gpus(self) -> bool:
        """Whether it may have streams, graphs or memory there."""
        return self.has_streams

    def drain(self, device: int) -> None:
        """Waits for all of the GPU's streams."""

    def free_cache(self, device: int) -> None:
        """Gives back the GPU memory that it keeps for later arrays."""

    def is_out_of_memory(self, failure: Exception) -> bool:
        return isinstance(failure, MemoryError)

    def broadcast(self, array: Array, shape: Shape) -> Array:
        return np.broadcast_to(array, shape)

    def stack(self, columns: list[Array]) -> Array:
        """One row for each place in the columns."""
        return np.stack(columns, 1)

    def from_capsule(self, name: str, holder: Any, capsule: object) -> Block:
        block = describe(self, holder, capsule)
        if block is None or block.stride:
            raise ValueError(f"{name} has strides; make it contiguous first")
        return block


_modules, _PROXIES = sys.modules, "torch.fx.experimental.proxy_tensor"


def makes_torch_graph() -> bool:
    """As `torch.export` and `make_fx` do, and the stages of `torch.compile` after Dynamo."""
    proxies = _modules.get(_PROXIES)
    return proxies is not None and proxies.get_proxy_mode() is not None


class _Torch(Framework):
    has_streams = True
    sums_unsigned = False

    # A tensor with no storage lies at its offset from address 0, and none is as large as this.
    _OFFSETS_END = 1 << 44
    _MAY_BE_LAZY = frozenset((*STAND_INS.values(), *map(np.dtype, ("f2", "f4", "f8", "c8", "c16"))))
    """The dtypes of tensors that can have derivatives, or be negated or conjugated by a flag."""

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._exchange = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        self._empty = torch.empty
        self._is_tracing = getattr(torch.jit, "is_tracing", bool)  # TorchScript is on its way out
        self._is_grad_enabled = torch.is_grad_enabled
        self._unpack_dual = torch.autograd.forward_ad.unpack_dual
        self._options: dict[tuple[DType, int], dict[str, Any]] = {}
        if self._exchange:
            _native.adopt_torch(self)
            stream = functools.partial(_native.stream, self._exchange)
            vars(self).update(read=_native.read_tensor, empty=_native.empty_tensor, stream=stream)

    def reader(self, kind: type) -> Callable[[str, Array], Block]:
        is_plain = kind in (self._torch.Tensor, self._torch.nn.Parameter)
        return self.read if is_plain else self._read_subclass

    def _read_subclass(self, name: str, array: Array) -> Block:
        """To ask a tracer's tensor for its sizes would fix them."""
        self.refuse_tracing()
        return self.read(name, array)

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
            if self._unpack_dual(array)[1] is not None:
                raise Tracked(
                    f"{name} has a forward-mode tangent, which gpucoll would drop; use .detach()"
                )
            if array.requires_grad and self._is_grad_enabled():
                raise RequiresGrad(
                    f"{name} requires grad, and this call has no gradient; use .detach()"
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
        where = ", as under torch.func" if type(array) is self._torch.Tensor else ""
        return TypeError(f"{name} is a {type(array).__name__} with no memory of its own{where}")

    def read_dense(self, block: Block) -> Block:
        return self.read("the array", block.holder.contiguous())

    def is_writable(self, array: Array) -> bool:
        return True

    def refuse_tracing(self) -> None:
        if self._is_tracing():
            raise TypeError("PyTorch is tracing for TorchScript, which cannot record gpucoll")
        if (proxies := _modules.get(_PROXIES)) and proxies.get_proxy_mode():
            raise TracedByTorch("PyTorch is tracing, and cannot record this call of gpucoll")

    def announce_write(self, array: Array) -> None:
        self._torch.autograd.graph.increment_version(array)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        # The exchange's allocator is quicker, but its tensors ignore record_stream and cannot grow.
        options = self._options.get((dtype, device)) or self._translate(dtype, device)
        # Naming `size` spares PyTorch a failed attempt at another signature.
        array = self._empty(size=shape, **options)
        block = describe(self, array, self._exchange or self._torch.to_dlpack(array))
        assert block is not None
        if block.address < self._OFFSETS_END:
            self._require_memory("the result", array)
        return block

    def _translate(self, dtype: DType, device: int) -> dict[str, Any]:
        own = getattr(self._torch, _dtypes.name_of(dtype), None)
        if own is None:
            raise TypeError(f"PyTorch has no dtype {dtype}")
        place = self._torch.device("cpu" if device == HOST else f"cuda:{device}")
        return self._options.setdefault((dtype, device), {"dtype": own, "device": place})

    def first_rows(self, block: Block, count: int) -> Array:
        # It keeps the memory, as a slice would, and takes a third of the time.
        return block.holder.resize_(count, *block.shape[1:])

    def stream(self, device: int) -> Stream:
        return self._torch.cuda.current_stream(device).cuda_stream, None

    def is_capturing(self, device: int) -> bool:
        if not self.stream(device)[0]:
            return False
        with self._torch.cuda.device(device):
            return bool(self._torch.cuda.is_current_stream_capturing())

    def current_gpu(self) -> int:
        # These are its errors for a build without CUDA, and for a machine without a GPU.
        with contextlib.suppress(AssertionError, RuntimeError):
            return int(self._torch.cuda.current_device())
        return 0

    def is_on_gpus(self) -> bool:
        return bool(self._torch.cuda.is_initialized())

    def drain(self, device: int) -> None:
        self._torch.cuda.synchronize(device)

    def free_cache(self, device: int) -> None:
        self._torch.cuda.empty_cache()

    def is_out_of_memory(self, failure: Exception) -> bool:
        return isinstance(failure, self._torch.cuda.OutOfMemoryError)

    def broadcast(self, array: Array, shape: Shape) -> Array:
        return array.expand(shape)

    def stack(self, columns: list[Array]) -> Array:
        return self._torch.stack(columns, 1)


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
        stride = 0
        if not array.flags.c_contiguous:
            # A field of packed records may start anywhere.
            is_aligned = dtype not in NUMBERS or not array.data.ptr % dtype.itemsize
            if not (stride := _stride_of(array) * is_aligned):
                with array.device:
                    array = array.copy(order="C")
        memory = array.data
        return Block(self, array, memory.ptr, memory.device_id, dtype, array.shape, stride)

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

    def current_gpu(self) -> int:
        with contextlib.suppress(RuntimeError):
            return int(self._cupy.cuda.runtime.getDevice())
        return 0

    def drain(self, device: int) -> None:
        self._cupy.cuda.Device(device).synchronize()

    def free_cache(self, device: int) -> None:
        with self._cupy.cuda.Device(device):
            self._cupy.get_default_memory_pool().free_all_blocks()

    def stack(self, columns: list[Array]) -> Array:
        with columns[0].device:
            return self._cupy.stack(columns, 1)


class _Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs, and then for its own work.

    It has several devices on the host too, so there is one of these for each device.
    """

    mutable = False

    def __init__(self, place: object = None) -> None:
        self._jax = jax = sys.modules["jax"]
        sharding = place and jax.sharding.SingleDeviceSharding(place)
        self._zeros = jax.jit(jax.numpy.zeros, static_argnums=(0, 1), out_shardings=sharding)

    def read(self, name: str, array: Array) -> Block:
        if isinstance(array, self._jax.core.Tracer):
            raise TracedByJax(
                f"{name} is being traced, and this call works only outside jit, grad and vmap"
            )
        place, *others = array.devices()
        if others:
            raise ValueError(f"{name} is spread over {len(others) + 1} devices; pass one shard")
        return _jax_on(place).from_capsule(name, array, array.block_until_ready().__dlpack__())

    def is_writable(self, array: Array) -> bool:
        return False

    def empty(self, shape: Shape, dtype: DType, device: int) -> Block:
        # The memory must be JAX's own: it may release a borrowed buffer while its kernels still
        # read it. A compiled function's result is new, and we fill it before anyone sees it. A
        # check for NaNs would see it, and keep a copy of the zeros.
        jax, own = self._jax, self.own_dtype(dtype)
        with jax.debug_nans(False), jax.debug_infs(False), jax.disable_jit(False):
            return self.read("the result", self._zeros(shape, own))

    def own_dtype(self, dtype: DType) -> DType:
        own = _dtypes.to_numpy(dtype)
        if self._jax.dtypes.canonicalize_dtype(own) != own:
            raise TypeError(f"JAX holds no {own} without its option jax_enable_x64")
        return own

    def widest(self, dtype: DType) -> DType:
        return dtype if self._jax.config.jax_enable_x64 else np.dtype(f"{dtype.kind}4")

    def current_gpu(self) -> int:
        place = self._jax.config.jax_default_device
        return place.local_hardware_id if getattr(place, "platform", None) == "gpu" else 0

    def is_out_of_memory(self, failure: Exception) -> bool:
        return "RESOURCE_EXHAUSTED" in str(failure)

    def broadcast(self, array: Array, shape: Shape) -> Array:
        return self._jax.numpy.broadcast_to(array, shape)

    def stack(self, columns: list[Array]) -> Array:
        return self._jax.numpy.stack(columns, 1)


_jax_on = functools.cache(_Jax)

NUMPY = Framework()
OTHER = Framework()
"""Of whatever is no framework's array. It never decides the kind of a result."""
OTHER.runs_at_once = False

KNOWN = {"torch": ("Tensor", _Torch), "cupy": ("ndarray", _CuPy), "jax": ("Array", _Jax)}
"""For each module, its type of array and our class."""


@functools.cache
def named(module: str) -> Framework:
    return KNOWN[module][1]()


def loaded() -> Iterator[Framework]:
    """Those that the program has imported."""
    for module, (array_type, _) in KNOWN.items():
        if hasattr(sys.modules.get(module), array_type):
            yield named(module)


def on_gpus() -> list[Framework]:
    return [framework for framework in loaded() if framework.is_on_gpus()]


def current_gpu() -> int:
    """The one that the program has chosen, in any framework."""
    return next(filter(None, (framework.current_gpu() for framework in loaded())), 0)

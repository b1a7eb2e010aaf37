"""The C extension, whose source is in ../native."""

from collections.abc import Callable
from typing import Any

from typing_extensions import Self

from ._context import Context
from ._dtypes import DType, Shape
from ._frameworks import Framework, Stream

HOST: int
"""The device number of host memory; a GPU's is its CUDA device number."""
DEFAULT_STREAM: Stream
CONSTANTS: dict[str, int]
NUMBERS: dict[DType, int]
DLPACK_DTYPES: dict[int, DType]

class Span:
    """A gpucoll_span. It owns nothing."""

    type: int
    kind: int
    """0 for a plain array."""
    live: int
    size: int
    address: int
    def __init__(self, type: int = 0, size: int = 0, address: int = 0, /) -> None: ...
    def __bytes__(self) -> bytes: ...

class Block(Span):
    """The memory of one array, which `holder` keeps alive."""

    framework: Framework
    holder: Any
    device: int
    dtype: DType
    shape: Shape
    stride: int
    """0 if it is contiguous. Otherwise it has one axis."""
    def __init__(
        self,
        framework: Framework,
        holder: Any,
        memory: int | Span,
        device: int,
        dtype: DType,
        shape: Shape,
        stride: int = 0,
        /,
    ) -> None: ...
    def numbers(self, name: str, /) -> Span:
        """Every element, in row-major order. `name` is for the error if they are no numbers."""

    def rows(self, axes: int, /) -> Span:
        """One element for each place along the first `axes` axes."""

class Cell:
    """A count or a handle, for the library to write. `destroy` gets it when the cell goes."""

    value: int
    def __init__(self, destroy: Callable[[int], None] = ..., /) -> None: ...

class BaseCall:
    """Its subclass has `_context_of`, `_on_a_mix`, `_run_checked` and `_recover`."""

    context: Context
    handle: Cell
    framework: Framework
    device: int
    stream: Stream
    waits: bool
    made: Any
    """The latest result."""
    def __init__(self, context: Context, framework: Framework, device: int, /) -> None:
        """Results are arrays of `framework` on `device`."""

    @classmethod
    def on(cls, *blocks: Block | None) -> Self:
        """A call that runs where its arrays are."""

    def run(self, function: Callable[..., int], *arguments: object, faults: bool = False) -> None:
        """`faults` says that bad data can make this call fail after it has returned."""

def load(path: bytes, /) -> dict[str, Callable[..., Any]]:
    """The functions of native/functions.h, by their C names."""

def describe(framework: Framework, holder: Any, capsule: object, /) -> Block | None:
    """The tensor in an unversioned DLPack capsule, or `holder` by its type's C exchange table.

    A tensor whose strides a Block cannot hold gives None. The capsule is not consumed.
    """

def stream(exchange: object, device: int, /) -> Stream:
    """The current stream of the framework whose C exchange table this is."""

def relabel(capsule: object, address: int | None, device: int, code: int | None, /) -> None:
    """Points a DLPack capsule at a GPU's `address`, and changes its type's `code`."""

def pack_bindings(*names_and_spans: bytes | Span) -> bytes:
    """An array of gpucoll_binding. The names, which alternate with the spans, must outlive it."""

def adopt_torch(framework: Framework, /) -> None:
    """After this, the next two do quickly what its `read` and `empty` do."""

def read_tensor(name: str, array: Any, /) -> Block: ...
def empty_tensor(shape: Shape, dtype: DType, device: int, /) -> Block: ...
def xla_handlers() -> dict[str, object]:
    """Capsules of the handlers that replay a recording, by XLA's name for their platform."""

def on_xla_context(name: bytes, gpu: int, /) -> int:
    """Calls a function on the context of a GPU's handler, if that has one. Gives its status."""

def address_of(array: Any, /) -> int:
    """Where a NumPy array starts."""

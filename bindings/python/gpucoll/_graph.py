"""What the operators and their gradients need of a framework, and what it needs of them."""

from collections.abc import Callable, Sequence
from itertools import compress
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from . import _dtypes
from ._dtypes import DType, Shape
from ._frameworks import Array, Framework
from ._inputs import read

Gradients = Sequence[Array | None]


class Like(NamedTuple):
    """An array without its values. A length may be a tracer's symbol."""

    shape: Shape
    dtype: DType


class Graph:
    """Applies operators to one framework's arrays, in a way that it can trace and differentiate."""

    xp: Any
    """Its module, for the few functions that PyTorch and JAX spell alike."""
    mutable = True

    def apply(self, operator: type["Operator"], *args: Any) -> Sequence[Array]:
        raise NotImplementedError

    def __call__(self, operator: type["Operator"], *args: Any) -> Array:
        """The first result."""
        return self.apply(operator, *args)[0]

    def is_array(self, value: object) -> bool:
        raise NotImplementedError

    def is_float(self, array: Array) -> bool:
        raise NotImplementedError

    def arrays(self, **given: Any) -> list[Array]:
        """Each as one of its own arrays, on one device. None stays as it is."""
        raise NotImplementedError

    def needs_gradient(self, *arrays: Array) -> bool:
        """Whether it may."""
        raise NotImplementedError

    def narrow_index(self, limit: int) -> str:
        """The dtype for indices below `limit` that only a gradient sees."""
        return "int32" if limit < 2**31 else "int64"

    def work_dtype(self, array: Array) -> Any:
        return self.xp.promote_types(array.dtype, self.xp.float32)

    def dtype_name(self, dtype: Any) -> str | None:
        return name_dtype(dtype)

    def arange(self, count: int, beside: Array) -> Array:
        raise NotImplementedError

    def full(self, shape: Shape, number: float, like: Array) -> Array:
        raise NotImplementedError

    def cast(self, array: Array, dtype: Any) -> Array:
        raise NotImplementedError

    def nonzero(self, flags: Array) -> Array:
        """The one call whose result's length depends on the data."""
        raise NotImplementedError

    def scatter_in_place(self, *args: Any) -> None:
        """Takes the arguments of `ScatterReduce`, where nothing needs a gradient."""
        raise NotImplementedError


def name_dtype(dtype: Any) -> str | None:
    return None if dtype is None else _dtypes.name_of(_dtypes.parse(dtype))


def foreign_values(name: str, value: Any) -> Any:
    """An input of another kind, as a NumPy array, or else as something for `from_dlpack`."""
    if hasattr(value, "to_flags"):
        return value.to_flags(like=np.empty(0))
    return read(name, value).holder


def flat(array: Array) -> Array:
    return array if array is None or array.ndim == 1 else array.reshape(size_of(array.shape))


def size_of(shape: Shape) -> int:
    size = 1
    for length in shape:
        size = size * length
    return size


def leading_shape(shape: Shape, offsets: Like | None, axis: int | None) -> Shape:
    """That of a result for each segment or row."""
    if offsets is not None:
        return (size_of(offsets.shape) - 1,)
    return () if axis is None else shape[:-1]


_RESULTS = "result", "second"


class Operator:
    """A call on arrays and plain values. Its first result alone can have a gradient.

    Its methods take `c`, which holds the arguments by their names. An array there is a `Like` in
    `describe`, and in `pull` if it holds floats and was not kept.
    """

    name: ClassVar[str]
    schema: ClassVar[str]
    """Its parameters, as PyTorch declares them. Those that can have a gradient come first."""
    parameters: ClassVar[tuple[str, ...]]
    arrays: ClassVar[tuple[str, ...]]
    run: ClassVar[Callable[..., Any]]
    """Gives an array or a tuple of them."""

    def __init_subclass__(cls) -> None:
        declared = [part.split() for part in cls.schema.split(",")]
        cls.parameters = tuple(name for _, name in declared)
        cls.arrays = (*(name for kind, name in declared if kind.startswith("Tensor")), *_RESULTS)
        OPERATORS.append(cls)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        """Its results."""
        raise NotImplementedError

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        """The floats that `pull` reads, among the arguments and `result`. A second result is always
        kept, as `second`. `c.needs` names the arguments that need a gradient."""
        return ()

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        """The gradients of its first arguments, in any float dtype, from that of its result."""
        raise NotImplementedError

    @classmethod
    def results(cls, *args: Any) -> list[Array]:
        made = cls.run(*args)
        return list(made) if isinstance(made, tuple) else [made]

    @classmethod
    def save(
        cls, graph: Graph, args: Sequence[Any], results: Sequence[Array], needs: Sequence[bool]
    ) -> tuple[dict[str, Any], dict[str, Array]]:
        """What `gradients` will need: plain values, and arrays for the framework to hold."""
        c, arrays = SimpleNamespace(), {}
        values = vars(c)
        values.update(zip(cls.parameters, args))
        values.update(zip(_RESULTS, results))
        c.needs = {name: values[name].dtype for name in compress(cls.parameters, needs)}
        kept = cls.keeps(c)
        for name in cls.arrays:
            if (array := values.get(name)) is None:
                continue
            if name in kept or not graph.is_float(array):
                arrays[name] = values.pop(name)
            else:
                values[name] = Like(array.shape, array.dtype)
        return values, arrays

    @classmethod
    def gradients(
        cls, graph: Graph, values: dict[str, Any], arrays: dict[str, Array], g: Array
    ) -> list[Array | None]:
        """One for each argument. It takes the `arrays` out of their dict."""
        c = SimpleNamespace(**values, **arrays)
        arrays.clear()
        gradients: list[Array | None] = [None] * len(cls.parameters)
        for place, gradient in enumerate(cls.pull(graph, c, g)):
            if (dtype := c.needs.get(cls.parameters[place])) is not None:
                gradients[place] = graph.cast(gradient, dtype)
        return gradients


OPERATORS: list[type[Operator]] = []


def no_gradient(call: str, op: str) -> ValueError:
    return ValueError(
        f"an argument requires grad, and {call} has no gradient under {op!r}; "
        "use .detach() or stop_gradient"
    )

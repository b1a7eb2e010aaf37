"""Registers the operators `torch.ops.gpucoll`. Compiling or exporting a call does so by itself.

Import this to load a program that was exported in another process.
"""

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import _autograd, _dtypes, _faults, _move, _traced
from ._context import GRAPHS
from ._frameworks import Array, named
from ._graph import OPERATORS, Like, Operator, name_dtype
from ._rules_move import ScatterReduce

_name_dtype = torch.compiler.assume_constant_result(name_dtype)


class _Registered(_autograd.Eager):
    def apply(self, operator: type[Operator], *args: Any) -> Sequence[Array]:
        results: Sequence[Array] = getattr(torch.ops.gpucoll, operator.name)(*args)
        return results

    def _convert(self, name: str, value: Any) -> Array:
        if torch.compiler.is_dynamo_compiling():
            return torch.as_tensor(np.asarray(value))
        return super()._convert(name, value)

    def narrow_index(self, limit: int) -> str:
        """It must not bound a length that may change."""
        return "int32" if statically_known_true(limit < 2**31) else "int64"

    def dtype_name(self, dtype: Any) -> str | None:
        name: str | None = _name_dtype(dtype)
        return name

    def nonzero(self, flags: Array) -> Array:
        return torch.ops.gpucoll.all_nonzero(flags.detach())

    def scatter_in_place(self, *args: Any) -> None:
        torch.ops.gpucoll.scatter_reduce_(*args)


_REGISTERED = _Registered()


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _outside(function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return function(*args, **keywords)


def _compile(
    function: Callable[..., Any], name: str | None, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """What Dynamo traces for a call: operators, or else one break in the graph."""
    if name is not None and any(map(_REGISTERED.is_array, (*args, *keywords.values()))):
        result = getattr(_traced, name)(_REGISTERED, *args, **keywords)
        if result is not NotImplemented:
            return result
    return _outside(function, args, keywords)


def _define(
    name: str, schema: str, run: Callable[..., Any], fake: Callable[..., Any], *tags: Any
) -> str:
    """Compiled code waits for no fault."""

    def kernel(*args: Any) -> Any:
        with _faults.unwaited(GRAPHS):
            return run(*args)

    qualified = f"gpucoll::{name}"
    torch.library.define(qualified, schema, tags=(torch.Tag.pt2_compliant_tag, *tags))
    torch.library.register_kernel(qualified, ("cpu", "cuda"), kernel)
    torch.library.register_fake(qualified, fake)
    return qualified


def _fake_results(operator: type[Operator], *args: Any) -> list[Array]:
    tensors = [value for value in args if isinstance(value, torch.Tensor)]
    likes = (
        Like(tuple(value.shape), _dtypes.parse(value.dtype))
        if isinstance(value, torch.Tensor)
        else value
        for value in args
    )
    results = operator.describe(
        named("torch"), SimpleNamespace(**dict(zip(operator.parameters, likes)))
    )
    return [
        tensors[0].new_empty(shape, dtype=getattr(torch, _dtypes.name_of(dtype)))
        for shape, dtype in results
    ]


def _register(operator: type[Operator]) -> None:
    def save(ctx: Any, inputs: Sequence[Any], output: Sequence[Array]) -> None:
        needs = [isinstance(value, torch.Tensor) and value.requires_grad for value in inputs]
        _autograd.save(ctx, operator, inputs, output, needs)

    fake = functools.partial(_fake_results, operator)
    name = _define(
        operator.name,
        f"({operator.schema}) -> Tensor[]",
        operator.results,
        fake,
    )
    torch.library.register_autograd(
        name,
        lambda ctx, grads: _autograd.gradients(_REGISTERED, ctx, grads[0]),
        setup_context=save,
    )


def _fake_nonzero(flags: Array) -> Array:
    return flags.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)


for _operator in OPERATORS:
    _register(_operator)
_define(
    "scatter_reduce_",
    f"({ScatterReduce.schema.replace('Tensor out', 'Tensor(a!) out')}) -> ()",
    _autograd.Eager().scatter_in_place,
    lambda *args: None,
)
_define(
    "all_nonzero",
    "(Tensor flags) -> Tensor",
    _move.nonzero,
    _fake_nonzero,
    torch.Tag.dynamic_output_shape,
    torch.Tag.cudagraph_unsafe,
)

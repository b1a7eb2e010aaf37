"""Gradients in eager PyTorch. A registered operator would cost several times as much to call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from . import _faults, _move, _traced
from ._context import UNREAD
from ._dtypes import Shape
from ._frameworks import Array, makes_torch_graph
from ._graph import Graph, Operator, foreign_values


class Eager(Graph):
    xp = torch

    def apply(self, operator: type[Operator], *args: Any) -> Sequence[Array]:
        if self.needs_gradient(*args):
            results: Sequence[Array] = _Differentiable.apply(operator, *args)
            return results
        return operator.results(*args)

    def is_array(self, value: object) -> bool:
        return isinstance(value, torch.Tensor)

    def is_float(self, array: Array) -> bool:
        return bool(array.is_floating_point())

    def arrays(self, **given: Any) -> list[Array]:
        tensors, gpu, has_host = [], None, False
        for name, value in given.items():
            if value is not None:
                value = value if isinstance(value, torch.Tensor) else self._convert(name, value)
                gpu, has_host = (gpu, True) if value.is_cpu else (value, has_host)
            tensors.append(value)
        if has_host and gpu is not None:
            return [
                one.to(gpu.device) if one is not None and one.is_cpu else one for one in tensors
            ]
        return tensors

    def _convert(self, name: str, value: Any) -> Array:
        values = foreign_values(name, value)
        return torch.tensor(values) if isinstance(values, np.ndarray) else torch.from_dlpack(values)

    def needs_gradient(self, *arrays: Array) -> bool:
        for array in arrays if torch.is_grad_enabled() else ():
            if isinstance(array, torch.Tensor) and array.requires_grad:
                return True
        return False

    def arange(self, count: int, beside: Array) -> Array:
        return torch.arange(count, device=beside.device)

    def full(self, shape: Shape, number: float, like: Array) -> Array:
        return like.new_full(shape, number)

    def cast(self, array: Array, dtype: Any) -> Array:
        return array if array.dtype is dtype else array.to(dtype)

    def nonzero(self, flags: Array) -> Array:
        return _move.nonzero(flags)

    def scatter_in_place(self, *args: Any) -> None:
        values, out, indices, op, repeatable = args
        _move.accumulate_into(values, indices, out, op, repeatable, True)


_EAGER = Eager()


def _current() -> Graph:
    if torch.compiler.is_dynamo_compiling() or makes_torch_graph():
        from . import torch_ops

        return torch_ops._REGISTERED
    return _EAGER


def divert(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return getattr(_traced, name)(_current(), *args, **keywords)


def save(
    ctx: Any,
    operator: type[Operator],
    args: Sequence[Any],
    results: Sequence[Array],
    needs: Sequence[bool],
) -> None:
    ctx.set_materialize_grads(False)
    ctx.operator = operator
    if results[0].is_floating_point():
        ctx.values, arrays = operator.save(_EAGER, args, results, needs)
        ctx.names = tuple(arrays)
        ctx.save_for_backward(*arrays.values())
    elif results[0].is_complex():
        raise ValueError(
            f"an argument requires grad, and {operator.name} has none for complex ones"
        )


def gradients(graph: Graph, ctx: Any, g: Array | None) -> tuple[Array | None, ...]:
    if g is None:
        return (None,) * len(ctx.operator.parameters)
    arrays = dict(zip(ctx.names, ctx.saved_tensors))
    if graph is _EAGER:
        ctx.maybe_clear_saved_tensors()
    return tuple(ctx.operator.gradients(graph, ctx.values, arrays, g))


class _Differentiable(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, operator: type[Operator], *args: Any) -> tuple[Array, ...]:
        results = operator.results(*args)
        save(ctx, operator, args, results, ctx.needs_input_grad[1:])
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, g: Array | None, *_: None) -> tuple[Array | None, ...]:
        graph = _current()
        if graph is not _EAGER:
            return None, *gradients(graph, ctx, g)
        # The forward pass has met the same indices, and reported them.
        with _faults.unwaited(UNREAD):
            return None, *gradients(graph, ctx, g)

    @staticmethod
    def jvp(ctx: Any, *_: Any) -> None:
        raise ValueError("an argument has a forward-mode tangent, which gpucoll would drop")

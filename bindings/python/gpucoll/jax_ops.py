"""Registers the handlers for XLA's FFI. Tracing a call does so by itself.

Import this to load a program that was exported in another process.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _move, _native, _traced
from ._dtypes import UINT8, Shape
from ._frameworks import Array, named
from ._graph import Graph, Operator, foreign_values
from ._library import lib
from ._recording import Program

_TARGET = f"gpucoll_{lib.gpucoll_version().decode()}"
"""A recording holds spans, which only this version can read."""

for _platform, _handler in _native.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, _handler, platform=_platform)


def _is_float(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jnp.inexact))


def _with(args: Sequence[Any], places: Sequence[int], arrays: Sequence[Any]) -> list[Any]:
    chosen = dict(zip(places, arrays))
    return [chosen.get(place, value) for place, value in enumerate(args)]


def _as_function(program: Program) -> tuple[Callable[..., list[Array]], bool]:
    """And whether its first result holds floats. What is no result is just bytes to JAX."""
    types = [
        jax.ShapeDtypeStruct(array.shape, named("jax").own_dtype(array.dtype))
        if place in program.results
        else jax.ShapeDtypeStruct((array.nbytes,), UINT8)
        for place, array in enumerate(program.made)
    ]
    call = jax.ffi.ffi_call(_TARGET, types, vmap_method="sequential")

    def run(*arrays: Array) -> list[Array]:
        made = call(*arrays, program=program.words)
        return [made[place] for place in program.results]

    return run, _is_float(types[program.results[0]])


class _Jax(Graph):
    xp = jnp
    mutable = False

    def apply(self, operator: type[Operator], *args: Any) -> Sequence[Array]:
        places = [place for place, value in enumerate(args) if self.is_array(value)]
        program, gives_floats = _as_function(Program(operator.results, args, places, named("jax")))
        inputs = [args[place] for place in places]
        if not (gives_floats and self.needs_gradient(*inputs)):
            return program(*map(jax.lax.stop_gradient, inputs))
        plain, saved = _with(args, places, [None] * len(places)), {}
        run: Any = jax.custom_vjp(program)

        def forward(*arrays: Array) -> tuple[list[Array], dict[str, Array]]:
            given, results = _with(plain, places, arrays), run(*arrays)
            needs = [self.needs_gradient(value) for value in given]
            values, kept = operator.save(self, given, results, needs)
            saved.update(values)
            return results, kept

        def backward(kept: dict[str, Array], g: list[Array]) -> tuple[Array | None, ...]:
            gradients = operator.gradients(self, saved, dict(kept), g[0])
            return tuple(gradients[place] for place in places)

        run.defvjp(forward, backward)
        results: Sequence[Array] = run(*inputs)
        return results

    def is_array(self, value: object) -> bool:
        return isinstance(value, jax.Array)

    def is_float(self, array: Array) -> bool:
        return _is_float(array)

    def arrays(self, **given: Any) -> list[Array]:
        return [
            value
            if value is None or self.is_array(value)
            else jnp.asarray(foreign_values(name, value))
            for name, value in given.items()
        ]

    def needs_gradient(self, *arrays: Array) -> bool:
        return any(self.is_array(array) and _is_float(array) for array in arrays)

    def arange(self, count: int, beside: Array) -> Array:
        return jnp.arange(count)

    def full(self, shape: Shape, number: float, like: Array) -> Array:
        return jnp.full(shape, number, like.dtype)

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.astype(dtype)

    def nonzero(self, flags: Array) -> Array:
        try:
            known = np.asarray(jax.lax.stop_gradient(flags) if _is_float(flags) else flags)
        except jax.errors.TracerArrayConversionError:
            raise TypeError(
                "flags is being traced, so the result's length is unknown; pass a size"
            ) from None
        return jnp.asarray(_move.nonzero(known))


_GRAPH = _Jax()


def divert(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return getattr(_traced, name)(_GRAPH, *args, **keywords)


def _drain_gpus() -> list[int]:
    """Waits for all that JAX has been asked to compute, and returns the numbers of its GPUs."""
    gpus = [place.local_hardware_id for place in jax.local_devices() if place.platform == "gpu"]
    if gpus:
        jax.block_until_ready(jax.live_arrays())
    return gpus

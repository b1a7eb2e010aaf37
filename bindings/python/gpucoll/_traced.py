"""The public functions in terms of operators, for arrays that are traced or need gradients.

Dynamo traces these, so they are plain Python. One that returns NotImplemented has no such form.
"""

from typing import Any

import numpy as np

from . import _affine
from ._frameworks import Array
from ._graph import Graph, size_of
from ._rules_move import Cast, Gather, Nonzero, Partition, Repeat, ScatterReduce, Search, Sort, Top
from ._rules_rows import DotRows, ReduceRows, SoftmaxSegments, Take
from ._rules_scan import Scan, ScanAffine


def _into(graph: Graph, out: Array | None, result: Array) -> Array:
    if out is None:
        return result
    if not (graph.mutable and graph.is_array(out)):
        raise ValueError("out must be a PyTorch tensor where arrays are traced or need gradients")
    if out.dtype != result.dtype:
        raise TypeError(f"out has dtype {out.dtype}, and the result has {result.dtype}")
    if out.shape != result.shape:
        raise ValueError(
            f"out has shape {tuple(out.shape)}, and the result has {tuple(result.shape)}"
        )
    return out.copy_(result)


def _dtype(graph: Graph, dtype: Any, out: Array | None = None) -> str | None:
    return graph.dtype_name(out.dtype if dtype is None and out is not None else dtype)


def _split(graph: Graph, value: Any) -> tuple[Any, Any]:
    """As an array or else as a number."""
    if value is None or graph.is_array(value) or hasattr(value, "__len__"):
        return value, None
    return None, value.item() if isinstance(value, np.generic) else value


def gather(
    graph: Graph, table: Array, indices: Array, bounds: str = "report", *, out: Array | None = None
) -> Array:
    return _into(graph, out, graph(Gather, *graph.arrays(table=table, indices=indices), bounds))


def select(graph: Graph, x: Array, flags: Array, *, size: int | None = None) -> Array:
    x, flags = graph.arrays(x=x, flags=flags)
    axes = len(flags.shape)
    if x.shape[:axes] != flags.shape:
        raise ValueError(f"flags has shape {tuple(flags.shape)}, and x has {tuple(x.shape)}")
    rows = x.reshape(size_of(flags.shape), *x.shape[axes:])
    if size is None:
        return graph(Take, rows, graph.nonzero(flags))
    places, count = graph.apply(Nonzero, flags, size, graph.narrow_index(rows.shape[0]))
    return graph(Take, rows, places), count


def nonzero(graph: Graph, flags: Array, *, size: int | None = None, dtype: Any = None) -> Array:
    if size is None:
        return NotImplemented
    return tuple(graph.apply(Nonzero, *graph.arrays(flags=flags), size, _dtype(graph, dtype)))


def repeat(graph: Graph, sizes: Array, *, ranks: bool = False, size: int | None = None) -> Array:
    if size is None:
        return NotImplemented
    return tuple(graph.apply(Repeat, *graph.arrays(sizes=sizes), size, bool(ranks)))


def scatter_reduce(
    graph: Graph,
    values: Array,
    indices: Array,
    out: Array,
    op: str = "add",
    *,
    repeatable: bool = False,
) -> Array:
    is_own = graph.is_array(values)
    values, target, indices = graph.arrays(values=values, out=out, indices=indices)
    values = values if is_own else graph.cast(values, target.dtype)
    needs_gradient = graph.needs_gradient(values, target)
    if graph.mutable and target is out and not needs_gradient:
        graph.scatter_in_place(values, out, indices, op, bool(repeatable))
        return out
    # A gradient repeats only if what it starts from does.
    result = graph(ScatterReduce, values, target, indices, op, bool(repeatable or needs_gradient))
    return _into(graph, out, result) if graph.mutable else result


def cast(graph: Graph, x: Array, dtype: Any, *, out: Array | None = None) -> Array:
    return _into(graph, out, graph(Cast, *graph.arrays(x=x), graph.dtype_name(dtype)))


def sort(
    graph: Graph,
    keys: Array,
    *,
    order: bool = False,
    descending: bool = False,
    offsets: Array | None = None,
    axis: int | None = None,
) -> Array:
    keys, offsets = graph.arrays(keys=keys, offsets=offsets)
    has_places = bool(order or graph.needs_gradient(keys))
    results = graph.apply(Sort, keys, offsets, has_places, bool(descending), axis)
    return tuple(results) if order else results[0]


def top(
    graph: Graph,
    keys: Array,
    k: int,
    *,
    largest: bool = True,
    offsets: Array | None = None,
    axis: int | None = None,
) -> Array:
    return tuple(
        graph.apply(Top, *graph.arrays(keys=keys, offsets=offsets), k, bool(largest), axis)
    )


def partition(graph: Graph, bins: Array, count: int) -> Array:
    return tuple(graph.apply(Partition, *graph.arrays(bins=bins), count))


def search(graph: Graph, sorted: Array, queries: Array, side: str | None = None) -> Array:
    keys, wanted = graph.arrays(sorted=sorted, queries=queries)
    # Only a call that sees the values can tell whether another dtype holds them.
    if keys.dtype != wanted.dtype and not (graph.is_array(sorted) and graph.is_array(queries)):
        return NotImplemented
    return graph(Search, keys, wanted, side)


def reduce_rows(
    graph: Graph,
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    indices: Array | None = None,
    weights: Array | None = None,
    places: bool = False,
    dtype: Any = None,
) -> Array:
    arrays = graph.arrays(x=x, weights=weights, offsets=offsets, indices=indices)
    kind = "index" if places else None
    if not places and op in ("min", "max") and graph.needs_gradient(arrays[0]):
        terms = arrays[0].shape[0] if indices is None else size_of(arrays[3].shape)
        kind = graph.narrow_index(terms)
    results = graph.apply(ReduceRows, *arrays, op, kind, _dtype(graph, dtype))
    return tuple(results) if places else results[0]


def dot_rows(
    graph: Graph,
    a: Array,
    b: Array,
    a_indices: Array | None = None,
    b_indices: Array | None = None,
    *,
    dtype: Any = None,
) -> Array:
    arrays = graph.arrays(a=a, b=b, a_indices=a_indices, b_indices=b_indices)
    return graph(DotRows, *arrays, _dtype(graph, dtype))


def softmax_segments(graph: Graph, x: Array, offsets: Array) -> Array:
    return graph(SoftmaxSegments, *graph.arrays(x=x, offsets=offsets))


def scan_affine(
    graph: Graph,
    a: Array,
    b: Array,
    *,
    offsets: Array | None = None,
    axis: int | None = None,
    init: Any = None,
    reverse: bool = False,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    (a, a_number), (b, b_number) = _split(graph, a), _split(graph, b)
    init, init_number = _split(graph, init)
    if a is None and b is None:
        b, b_number = b_number, None
    a, b, init, offsets = graph.arrays(a=a, b=b, init=init, offsets=offsets)
    shape = tuple(a.shape if b is None else b.shape)
    axis = _affine.axis_of(shape, axis, offsets is not None)
    if a is not None and a.shape != shape:
        a = graph.xp.broadcast_to(a, _affine.factors_shape(tuple(a.shape), shape, axis))
    if init is not None:
        segments = None if offsets is None else size_of(offsets.shape) - 1
        init = init.reshape(()) if size_of(init.shape) == 1 else init
        if init.shape or (axis is not None and axis < len(shape) - 1):
            target = _affine.init_shape(tuple(init.shape), shape, axis, segments)
            init = graph.xp.broadcast_to(init, target)
    options = a_number, b_number, init_number, axis, bool(reverse), _dtype(graph, dtype, out)
    return _into(graph, out, graph(ScanAffine, a, b, init, offsets, *options))


def _scan(
    graph: Graph,
    x: Array,
    op: str,
    exclusive: bool,
    init: Any,
    dtype: Any,
    out: Array | None,
    totals: bool,
    width: int | None = None,
    offsets: Array | None = None,
    axis: int | None = None,
) -> Array:
    init, number = _split(graph, init)
    arrays = graph.arrays(x=x, init=init, offsets=offsets)
    options = number, op, bool(exclusive), totals, width, axis, _dtype(graph, dtype, out)
    return _into(graph, out, graph(Scan, *arrays, *options))


def scan(
    graph: Graph,
    x: Array,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
    axis: int | None = None,
) -> Array:
    return _scan(graph, x, op, exclusive, init, dtype, out, False, axis=axis)


def scan_groups(
    graph: Graph,
    x: Array,
    width: int,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    return _scan(graph, x, op, exclusive, init, dtype, out, False, width)


def scan_segments(
    graph: Graph,
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    return _scan(graph, x, op, exclusive, init, dtype, out, False, offsets=offsets)


def reduce(
    graph: Graph,
    x: Array,
    op: str = "add",
    *,
    init: Any = None,
    dtype: Any = None,
    axis: int | None = None,
) -> Array:
    return _scan(graph, x, op, False, init, dtype, None, True, axis=axis)


def reduce_groups(
    graph: Graph, x: Array, width: int, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    return _scan(graph, x, op, False, init, dtype, None, True, width)


def reduce_segments(
    graph: Graph, x: Array, offsets: Array, op: str = "add", *, init: Any = None, dtype: Any = None
) -> Array:
    return _scan(graph, x, op, False, init, dtype, None, True, offsets=offsets)

"""The operators on rows, with their gradients. Those are made of the same few operators again."""

from collections.abc import Sequence
from typing import Any

from . import _adjoints, _dtypes, _move, _rows
from ._frameworks import Array, Framework
from ._graph import Gradients, Graph, Like, Operator, flat, no_gradient, size_of


class Take(Operator):
    """A gather through indices that differ, unless they are -1."""

    name = "take"
    schema = "Tensor table, Tensor indices"

    @staticmethod
    def run(table: Array, indices: Array) -> Array:
        return _move.gather(table, indices, "zero")

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((*c.indices.shape, *c.table.shape[1:]), c.table.dtype)]

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        return [graph(Place, g, c.indices, c.table.shape[0])]


class Place(Operator):
    name = "place"
    schema = "Tensor values, Tensor indices, SymInt rows"
    run = _adjoints.place

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((c.rows, *c.values.shape[1:]), c.values.dtype)]

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        return [graph(Take, g, c.indices)]


def _pull_terms(
    graph: Graph, c: Any, g: Array, weights: Array, sources: Array, targets: Array
) -> Gradients:
    """Of `x` and the `weights`, which may have heads, in `out[targets] += weights * x[sources]`."""
    rows, dw = c.x.shape[0], None
    if "weights" in c.needs:
        heads, parts = weights.shape[1:], [g, c.x]
        if g.shape[1:-1] != heads or g.ndim < 2:
            width = size_of(g.shape[1:]) // size_of(heads)
            parts = [part.reshape(part.shape[0], *heads, width) for part in parts]
        dw = graph(DotRows, *parts, targets, sources, graph.dtype_name(graph.work_dtype(g)))
        dw = dw if dw.shape == c.weights.shape else dw.reshape(c.weights.shape)
        # Its memory may then serve for its gradient.
        del parts, c.x
    return [graph(Accumulate, g, weights, targets, sources, rows) if "x" in c.needs else None, dw]


def _keep_factors(c: Any) -> Sequence[str]:
    return ("x", "weights") if "weights" in c.needs else ("weights",)


class Accumulate(Operator):
    name = "accumulate"
    schema = "Tensor x, Tensor? weights, Tensor? sources, Tensor? targets, SymInt rows"
    run = _adjoints.accumulate
    keeps = staticmethod(_keep_factors)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((c.rows, *c.x.shape[1:]), c.x.dtype)]

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        return _pull_terms(graph, c, g, c.weights, c.sources, c.targets)


class Owners(Operator):
    name = "owners"
    schema = "Tensor offsets, SymInt terms, str dtype"
    run = _adjoints.owners

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((c.terms,), framework.index_dtype(c.dtype))]


def owners_of(graph: Graph, offsets: Array, terms: int) -> Array:
    return graph(Owners, offsets, terms, graph.narrow_index(size_of(offsets.shape)))


def spread(graph: Graph, rows: Array, owners: Array) -> Array:
    """Each segment's row, for each of its terms."""
    return graph(Accumulate, rows, None, owners, None, owners.shape[0])


class Shares(Operator):
    name = "shares"
    schema = "Tensor offsets, Tensor? indices, Tensor owners, str dtype"
    run = _adjoints.shares

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like(c.owners.shape, _dtypes.parse(c.dtype))]


class Cells(Operator):
    name = "cells"
    schema = "Tensor places, Tensor? indices, str dtype"
    run = _adjoints.cells

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((size_of(c.places.shape),), framework.index_dtype(c.dtype))]


class PlaceCells(Operator):
    """`Place` at the `Cells` of some places, in one pass."""

    name = "place_cells"
    schema = "Tensor values, Tensor places, SymInt rows"
    run = _adjoints.place_cells
    describe = staticmethod(Place.describe)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        cells = graph(Cells, c.places, None, graph.narrow_index(size_of(g.shape)))
        return [graph(Take, flat(g), cells).reshape(c.values.shape)]


class ReduceRows(Operator):
    name = "reduce_rows"
    schema = (
        "Tensor x, Tensor? weights, Tensor offsets, Tensor? indices, str op, str? places, "
        "str? dtype"
    )
    run = _rows.reduce_with_places

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shape = (size_of(c.offsets.shape) - 1, *c.x.shape[1:])
        if c.dtype is None:
            dtype = _rows.result_dtype(framework, c.x.dtype, c.op, c.weights and c.weights.dtype)
        else:
            dtype = _dtypes.parse(c.dtype)
        places = [Like(shape, framework.index_dtype(c.places))] if c.places else []
        return [Like(shape, dtype), *places]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        if c.op not in ("add", "mean") and not c.places:
            raise no_gradient("reduce_rows", c.op)
        return _keep_factors(c)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        terms = c.x.shape[0] if c.indices is None else size_of(c.indices.shape)
        indices = flat(c.indices)
        if c.places and indices is None:
            return [graph(PlaceCells, g, c.second, terms)]
        if c.places:
            size = size_of(c.x.shape)
            cells = graph(Cells, c.second, indices, graph.narrow_index(size))
            return [graph(Accumulate, flat(g), None, None, cells, size).reshape(c.x.shape)]
        weights, owners = c.weights, owners_of(graph, c.offsets, terms)
        if c.op == "mean":
            dtype = graph.dtype_name(graph.work_dtype(g))
            weights = graph(Shares, c.offsets, indices, owners, dtype)
        elif weights is not None:
            count = size_of(weights.shape)
            weights = flat(weights) if count == terms else weights.reshape(terms, count // terms)
        return _pull_terms(graph, c, g, weights, indices, owners)


class DotRows(Operator):
    name = "dot_rows"
    schema = "Tensor a, Tensor b, Tensor? a_indices, Tensor? b_indices, str? dtype"

    @staticmethod
    def run(a: Array, b: Array, a_indices: Array, b_indices: Array, dtype: str | None) -> Array:
        return _rows.dot_rows(a, b, a_indices, b_indices, dtype=dtype)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        terms = c.a.shape[0] if c.a_indices is None else size_of(c.a_indices.shape)
        dtype = _dtypes.parse(c.dtype) if c.dtype else _rows.common_float(c.a.dtype, c.b.dtype)
        return [Like((terms, *c.a.shape[1:-1]), dtype)]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        return [other for own, other in ("ab", "ba") if own in c.needs]

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        weights = g if g.ndim <= 2 else g.reshape(g.shape[0], size_of(g.shape[1:]))
        at_a, at_b = flat(c.a_indices), flat(c.b_indices)

        def pull_side(own: Any, other: Array, targets: Array, sources: Array) -> Array:
            other = graph.cast(other, graph.xp.promote_types(own.dtype, other.dtype))
            return graph(Accumulate, other, weights, sources, targets, own.shape[0])

        return [
            pull_side(c.a, c.b, at_a, at_b) if "a" in c.needs else None,
            pull_side(c.b, c.a, at_b, at_a) if "b" in c.needs else None,
        ]


class SoftmaxSegments(Operator):
    name = "softmax_segments"
    schema = "Tensor x, Tensor offsets"
    run = _rows.softmax_segments

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [c.x]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        return ("result",)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        g = graph.cast(g, graph.work_dtype(g))
        means = graph(ReduceRows, g * c.result, None, c.offsets, None, "add", None, None)
        return [(g - spread(graph, means, owners_of(graph, c.offsets, g.shape[0]))) * c.result]

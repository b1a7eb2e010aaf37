"""The operators that move and order elements, with their gradients."""

from collections.abc import Sequence
from typing import Any

from . import _dtypes, _elementwise, _move, _order, _runs
from ._frameworks import Array, Framework
from ._graph import Gradients, Graph, Like, Operator, flat, leading_shape, no_gradient, size_of
from ._rules_rows import Accumulate, Place, Take


class Gather(Operator):
    name = "gather"
    schema = "Tensor table, Tensor indices, str bounds"
    run = _move.gather
    describe = staticmethod(Take.describe)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        rows, terms = size_of(c.table.shape[:1]), size_of(c.indices.shape)
        targets = flat(c.indices)
        if c.bounds != "report":
            targets = graph(Gather, graph.arange(rows, g) + 1, targets, c.bounds) - 1
        if c.indices.ndim != 1:
            g = g.reshape(terms, *c.table.shape[1:])
        sums = graph(Accumulate, g, None, None, targets, rows)
        return [sums if c.table.shape else sums[0]]


class ScatterReduce(Operator):
    """It gives a changed copy of `out`."""

    name = "scatter_reduce"
    schema = "Tensor values, Tensor out, Tensor indices, str op, bool repeatable"

    @staticmethod
    def run(values: Array, out: Array, indices: Array, op: str, repeatable: bool) -> Array:
        return _move.accumulate_into(values, indices, out, op, repeatable, False)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [c.out]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        if c.op != "add":
            raise no_gradient("scatter_reduce", c.op)
        return ()

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        return [graph(Gather, g, c.indices, "zero") if "values" in c.needs else None, g]


class Cast(Operator):
    name = "cast"
    schema = "Tensor x, str dtype"
    run = _elementwise.cast

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like(c.x.shape, _dtypes.parse(c.dtype))]

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        return [g]


def _back_to_keys(graph: Graph, c: Any, g: Array) -> Gradients:
    """Of a sort or a top, whose second result says where each came from."""
    shape, places = c.keys.shape, c.second
    if c.axis is not None:
        starts = graph.arange(size_of(shape[:-1]), g) * shape[-1]
        places = places + starts.reshape(*shape[:-1], 1)
    return [graph(Place, flat(g), flat(places), size_of(shape)).reshape(shape)]


class Sort(Operator):
    name = "sort"
    schema = "Tensor keys, Tensor? offsets, bool order, bool descending, int? axis"
    pull = staticmethod(_back_to_keys)

    @staticmethod
    def run(keys: Array, offsets: Array, order: bool, descending: bool, axis: int | None) -> Array:
        return _order.sort(keys, order=order, descending=descending, offsets=offsets, axis=axis)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shape = (size_of(c.keys.shape),) if c.axis is None else c.keys.shape
        return [Like(shape, c.keys.dtype), Like(shape, framework.index_dtype())][: 1 + c.order]


class Top(Operator):
    name = "top"
    schema = "Tensor keys, Tensor? offsets, SymInt k, bool largest, int? axis"
    pull = staticmethod(_back_to_keys)

    @staticmethod
    def run(keys: Array, offsets: Array, k: int, largest: bool, axis: int | None) -> Array:
        return _order.top(keys, k, largest=largest, offsets=offsets, axis=axis)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shape = (*leading_shape(c.keys.shape, c.offsets, c.axis), c.k)
        return [Like(shape, c.keys.dtype), Like(shape, framework.index_dtype())]


class Search(Operator):
    name = "search"
    schema = "Tensor sorted, Tensor queries, str? side"
    run = _order.search

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like(c.queries.shape, framework.index_dtype())]


class Partition(Operator):
    name = "partition"
    schema = "Tensor bins, SymInt count"
    run = _order.partition

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shapes = (size_of(c.bins.shape),), c.bins.shape, (c.count + 1,)
        return [Like(shape, framework.index_dtype()) for shape in shapes]


class Nonzero(Operator):
    name = "nonzero"
    schema = "Tensor flags, SymInt size, str? dtype"

    @staticmethod
    def run(flags: Array, size: int, dtype: str | None) -> Array:
        return _move.nonzero(flags, size=size, dtype=dtype)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like((c.size,), framework.index_dtype(c.dtype)), Like((), framework.index_dtype())]


class Repeat(Operator):
    name = "repeat"
    schema = "Tensor sizes, SymInt size, bool ranks"

    @staticmethod
    def run(sizes: Array, size: int, ranks: bool) -> Array:
        return _runs.repeat(sizes, ranks=ranks, size=size)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        index = framework.index_dtype()
        return [Like((c.size,), index)] * (1 + c.ranks) + [Like((), index)]

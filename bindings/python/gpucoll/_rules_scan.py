"""The scans as operators. The gradient of each is a recurrence that runs the other way."""

from collections.abc import Sequence
from typing import Any

from . import _adjoints, _affine, _dtypes, _scan
from ._dtypes import Shape
from ._frameworks import Array, Framework
from ._graph import Gradients, Graph, Like, Operator, flat, leading_shape, no_gradient, size_of
from ._inputs import read_optional
from ._rules_rows import Place, ReduceRows, Take, owners_of, spread


def _sum_to(x: Array, shape: Shape) -> Array:
    """Undoes a broadcast from `shape`, which has the size of one element or of the last axes."""
    if x.shape == shape:
        return x
    size = size_of(shape)
    if size_of(x.shape) != size:
        x = x.reshape(size_of(x.shape) // size, size).sum(0)
    return x.reshape(shape)


def _first_steps(graph: Graph, c: Any, x: Array) -> Array:
    """The row of `x` at which each segment of a recurrence starts, or zeros if it is empty."""
    leading = () if c.axis is None else x.shape[: c.axis]
    row = () if c.axis is None else x.shape[c.axis + 1 :]
    steps = size_of(x.shape) if c.axis is None else x.shape[c.axis]
    if c.offsets is None:
        rows = x.reshape(size_of(leading), steps, size_of(row))
        return (rows[:, -1:] if c.reverse else rows[:, :1]).sum(1)
    offsets = graph.cast(flat(c.offsets), int)
    begins, ends = offsets[:-1], offsets[1:]
    places = graph.xp.where(begins < ends, ends - 1 if c.reverse else begins, -1)
    return graph(Take, x.reshape(steps, size_of(row)), places)


class Shift(Operator):
    name = "shift"
    schema = "Tensor x, Tensor? factors, Tensor? init, Tensor? offsets, int? axis, bool reverse"
    run = _adjoints.shift

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        return [Like(c.x.shape, _dtypes.work_dtype(c.x.dtype))]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        return "x", "factors", "init"

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        steps, scaled = (c.offsets, c.axis), g if c.factors is None else g * c.factors
        return [
            graph(Shift, scaled, None, None, *steps, not c.reverse) if "x" in c.needs else None,
            graph(Shift, c.x, g, c.init, *steps, c.reverse) if "factors" in c.needs else None,
            _first_steps(graph, c, scaled).reshape(c.init.shape) if "init" in c.needs else None,
        ]


def _either(array: Array | None, number: Any) -> Any:
    return number if array is None else array


class ScanAffine(Operator):
    """`a` has the shape of `b` or of one row, and `init` has one element or a row for each segment.
    Each of the three may be a number instead. `axis` counts from the front."""

    name = "scan_affine"
    schema = (
        "Tensor? a, Tensor? b, Tensor? init, Tensor? offsets, Scalar? a_number, Scalar? b_number, "
        "Scalar? init_number, int? axis, bool reverse, str? dtype"
    )

    @staticmethod
    def run(a: Array, b: Array, init: Array, offsets: Array, *rest: Any) -> Array:
        *numbers, axis, reverse, dtype = rest
        a, b, init = map(_either, (a, b, init), numbers)
        options = {"offsets": offsets, "axis": axis, "init": init, "reverse": reverse}
        return _affine.scan_affine(a, b, **options, dtype=dtype)

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shape = (c.b or c.a).shape
        if c.dtype is not None:
            return [Like(shape, _dtypes.parse(c.dtype))]
        dtypes = [like.dtype for like in (c.a, c.b, c.init) if like is not None]
        numbers = [n for n in (c.a_number, c.b_number, c.init_number) if n is not None]
        return [Like(shape, _affine.result_dtype(framework, dtypes, numbers))]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        return ("a", "init", "result") if "a" in c.needs else ("a",)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        steps, varies = (c.offsets, c.axis), c.a is not None and c.a.shape == g.shape
        later = graph(Shift, c.a, None, None, *steps, not c.reverse) if varies else c.a
        options = c.a_number, None, None, c.axis, not c.reverse, None
        db = graph(ScanAffine, later, g, None, c.offsets, *options)
        del later
        da = dinit = None
        if "a" in c.needs:
            segments = None if c.offsets is None else size_of(c.offsets.shape) - 1
            shape, init = _affine.init_shape((), g.shape, c.axis, segments), c.init
            if c.init_number is not None:
                init = graph.full(shape, c.init_number, db)
            elif init is not None and size_of(init.shape) != size_of(shape):
                init = graph.xp.broadcast_to(init.reshape(()), shape)
            da = _sum_to(graph(Shift, c.result, db, init, *steps, c.reverse), c.a.shape)
        if "init" in c.needs:
            first = _first_steps(graph, c, c.a) if varies else c.a
            factors = c.a_number if first is None else first if varies else flat(first)
            dinit = _sum_to(_first_steps(graph, c, db) * factors, c.init.shape)
        return [da, db, dinit]


class Scan(Operator):
    """Every other scan and reduction."""

    name = "scan"
    schema = (
        "Tensor x, Tensor? init, Tensor? offsets, Scalar? init_number, str op, bool exclusive, "
        "bool totals, int? width, int? axis, str? dtype"
    )

    @staticmethod
    def run(x: Array, init: Array, offsets: Array, init_number: Any, *rest: Any) -> Array:
        op, exclusive, totals, width, axis, dtype = rest
        cut = width, read_optional("offsets", offsets), axis
        return _scan.scan_any(
            x, op, exclusive, _either(init, init_number), dtype, None, totals, *cut
        )

    @staticmethod
    def describe(framework: Framework, c: Any) -> Sequence[Like]:
        shape = leading_shape(c.x.shape, c.offsets, c.axis) if c.totals else c.x.shape
        if c.totals and c.width is not None:
            shape = (_scan.group_count(size_of(c.x.shape), c.width),)
        dtype = _dtypes.parse(c.dtype) if c.dtype else framework.total_dtype(c.x.dtype, c.op)
        return [Like(shape, dtype)]

    @staticmethod
    def keeps(c: Any) -> Sequence[str]:
        if c.op == "add":
            return ()
        if c.totals and c.op in ("min", "max"):
            return "x", "init", "result"
        raise no_gradient("reduce" if c.totals else "scan", c.op)

    @staticmethod
    def pull(graph: Graph, c: Any, g: Array) -> Gradients:
        shape, size, offsets = c.x.shape, size_of(c.x.shape), c.offsets
        if c.width is not None:
            starts = graph.arange(_scan.group_count(size, c.width) + 1, g) * c.width
            offsets = graph.xp.clip(starts, None, size)
        if c.op != "add":
            return _pull_extremes(graph, c, g, offsets)
        dinit = g.sum().reshape(c.init.shape) if "init" in c.needs else None
        if c.totals and offsets is None:
            return [graph.xp.broadcast_to(g.reshape(*g.shape, 1) if shape else g, shape), dinit]
        if c.totals:
            return [spread(graph, g, owners_of(graph, offsets, size)).reshape(shape), dinit]
        axis = None if c.axis is None else len(shape) - 1
        dx = graph(ScanAffine, None, g, None, offsets, 1, None, None, axis, True, None)
        return [graph(Shift, dx, None, None, offsets, axis, True) if c.exclusive else dx, dinit]


def _pull_extremes(graph: Graph, c: Any, g: Array, offsets: Array | None) -> Gradients:
    """`init` comes before every element, and so wins a tie."""
    xp, shape, size, count = graph.xp, c.x.shape, size_of(c.x.shape), size_of(g.shape)
    if offsets is None:
        offsets = graph.arange(count + 1, g) * (size if c.axis is None else shape[-1])
    g, dinit = flat(g), None
    places = graph.apply(ReduceRows, c.x.reshape(size), None, offsets, None, c.op, "index", None)[1]
    if c.init is not None or c.init_number is not None:
        init = graph.full((), c.init_number, g) if c.init is None else graph.cast(c.init, g.dtype)
        wins = (flat(c.result) == init.reshape(())) | xp.isnan(init.reshape(()))
        places = xp.where(wins, -1, places)
        dinit = xp.where(wins, g, 0).sum().reshape(init.shape)
    return [graph(Place, g, places, size).reshape(shape), dinit]

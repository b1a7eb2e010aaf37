"""Sums, means, extremes, dot products and softmaxes of rows, whose floats repeat bit for bit."""

import math
from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call, call_on, optional
from ._dtypes import FLOAT32, FLOAT64, HALVES, INT64, DType, Shape
from ._frameworks import Array, Framework
from ._inputs import read, read_optional, require_paired, whole_number
from ._library import BOUNDS, NONE, OPS, lib
from ._native import NUMBERS, Block, Span
from ._operators import SCANS, narrow_identity, op_code
from ._segments import find_owners, lengths_of, segments


def result_dtype(framework: Framework, dtype: DType, op: str, weights: DType | None) -> DType:
    if _dtypes.is_float(dtype):
        return dtype
    if op == "mean":
        return framework.widest(FLOAT64)
    signed = framework.widest(INT64)
    if weights is not None and weights.kind == "i" and dtype.itemsize < signed.itemsize:
        return signed
    return framework.total_dtype(dtype, op)


def _require_weights(weights: Block, terms: Shape, row: Shape) -> None:
    """They pair with the terms, or with those and the first axes of a row."""
    if weights.size == math.prod(terms):
        require_paired("indices", terms, ("weights", weights))
    elif len(weights.shape) > 1:
        own = [length for length in weights.shape if length != 1]
        shapes = [
            [length for length in (*leading, *row[:axes]) if length != 1]
            for leading in (terms, (math.prod(terms),))
            for axes in range(1, len(row) + 1)
        ]
        if own not in shapes:
            raise ValueError(
                f"weights has shape {weights.shape}, for terms of {terms} whose rows have {row}"
            )
    else:
        raise ValueError(f"weights has {weights.size} elements, for {math.prod(terms)} terms")


def _term_counts(call: Call, offsets: Block, indices: Block | None) -> Block:
    """Each segment's, without those that have no index."""
    if indices is None:
        return lengths_of(call, offsets)
    counts = call.positions(max(offsets.size - 1, 0), indices.size + 1)
    are_there = lib.gpucoll_map(indices.numbers("indices"), OPS["ne"], b"\xff" * 8)
    arguments = are_there, offsets, OPS["add"], 0, NONE, NONE, counts
    call.run(lib.gpucoll_scan_segments, call.handle, *arguments, faults=True)
    return counts


def write_shares(
    call: Call, offsets: Block, indices: Block | None, owners: Block, shares: Block
) -> None:
    """Each term's weight in its segment's mean."""
    counts = _term_counts(call, offsets, indices)
    one = whole_number(1, shares.dtype)
    body = b"share[i] = one / max(count[owner[i]], 1)"
    call.loop(shares.size, body, share=shares, one=one, count=counts, owner=owners)


def _write_means(
    call: Call, source: Span, indices: Block | None, offsets: Block, terms: int, out: Block
) -> None:
    """A sum of halves may not fit them, and must be rounded once, so they are weighted instead."""
    width, shares = math.prod(out.shape[1:]), None
    if out.dtype in HALVES:
        owners, shares = call.positions(terms, offsets.size), call.temporary(terms, FLOAT32)
        find_owners(call, offsets, owners)
        write_shares(call, offsets, indices, owners, shares)
    arguments = source, width, optional("indices", indices), shares or NONE, offsets, OPS["add"]
    call.run(lib.gpucoll_reduce_rows, call.handle, *arguments, out, faults=True)
    if shares is None:
        counts = _term_counts(call, offsets, indices)
        call.loop_in_rows(out.size, width, b"y[i] /= max(count[row], 1)", y=out, count=counts)


def reduce_rows(
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    indices: Array | None = None,
    weights: Array | None = None,
    places: bool = False,
    dtype: Any = None,
) -> Array:
    """Row k is `op` over `weights[j] * x[indices[j]]`, for j from `offsets[k]` to `offsets[k + 1]`.

    That is a sparse product, or an embedding bag. `op` is a `scan`'s, or mean. Without `indices`, j
    is the row. An index of -1 is skipped, and an empty segment gives the identity, or a mean of 0.

    `weights` are only for add. For an `x` of `(rows, heads, width)` they may be `(terms, heads)`.
    With `places`, min and max also give the first j that has each result, or -1. The result has
    `dtype`, and by default a `scan`'s. Halves keep their type, and are worked on in float32.
    """
    return reduce_with_places(x, weights, offsets, indices, op, "index" if places else None, dtype)


def reduce_with_places(
    x: Array,
    weights: Array | None,
    offsets: Array,
    indices: Array | None,
    op: str,
    places: str | None,
    dtype: Any,
) -> Array:
    """`places` names their dtype, or is `index` for the usual one."""
    table, edges = read("x", x), read("offsets", offsets)
    chosen, factors = read_optional("indices", indices), read_optional("weights", weights)
    source, row, scales = table.numbers("x"), table.shape[1:], optional("weights", factors)
    terms = (table.shape[:1] or (1,)) if chosen is None else chosen.shape
    call = call_on(table, edges, chosen, factors)
    if dtype is None:
        result = result_dtype(
            call.framework, table.dtype, op, None if factors is None else factors.dtype
        )
    else:
        result = _dtypes.parse(dtype)
    if factors is not None:
        _require_weights(factors, terms, row)
        if _dtypes.is_float(factors.dtype) and not _dtypes.is_float(result):
            raise TypeError(
                f"weights are floats, and the result has dtype {result}; convert x to floats"
            )
        if dtype is None and not _dtypes.is_float(result):
            call.require_fit("weights", factors, result)
    if places and op not in ("min", "max"):
        raise ValueError(f"op is {op!r}, and only min and max have places")
    if result is not table.dtype:
        source = lib.gpucoll_cast(source, _dtypes.number_type("the result", result))
    borders, leading = segments(table, edges, None)
    winners = call.indices(leading + row, places) if places else None
    out = call.empty(leading + row, result)
    if op == "mean" and factors is None:
        if not _dtypes.is_float(result):
            raise TypeError(f"a mean is a float, and dtype is {result}")
        _write_means(call, source, chosen, edges, math.prod(terms), out)
        return out.holder
    code = op_code(op, result, (*SCANS, "mean") if factors is None else ("add",))
    rows = source, math.prod(row), optional("indices", chosen)
    if winners is None:
        call.run(
            lib.gpucoll_reduce_rows, call.handle, *rows, scales, borders, code, out, faults=True
        )
    elif factors is None:
        call.run(lib.gpucoll_arg_rows, call.handle, *rows, borders, code, out, winners, faults=True)
    else:
        raise ValueError(f"op is {op!r}, and weights are only for add")
    if (
        dtype is None
        and result is not table.dtype
        and (identity := narrow_identity(op, table.dtype)) is not None
    ):
        within_type = lib.gpucoll_map_int(out, OPS[op], identity % 2**64)
        call.run(lib.gpucoll_copy, call.handle, within_type, out)
    return out.holder if winners is None else (out.holder, winners.holder)


def common_float(a: DType, b: DType) -> DType:
    floats = [dtype for dtype in (a, b) if _dtypes.is_float(dtype)]
    if not floats:
        raise TypeError(f"a has dtype {a}, and b has {b}; convert one of them to floats")
    return (
        floats[0] if floats[0] == floats[-1] else np.result_type(*map(_dtypes.work_dtype, floats))
    )


def dot_rows(
    a: Array,
    b: Array,
    a_indices: Array | None = None,
    b_indices: Array | None = None,
    *,
    dtype: Any = None,
) -> Array:
    """`(a[a_indices] * b[b_indices]).sum(-1)`, with no copy of the rows: the score of each edge.

    Rows of `(width,)` give `(terms,)`, and rows of `(heads, width)` give `(terms, heads)`. Without
    its indices, a side's row is j. An index of -1 gives 0. The result has `dtype`, and by default
    the wider float of the two. Halves are worked on in float32.
    """
    left, right = read("a", a), read("b", b)
    lefts, rights = read_optional("a_indices", a_indices), read_optional("b_indices", b_indices)
    if len(left.shape) < 2 or left.shape[1:] != right.shape[1:]:
        raise ValueError(
            f"a has shape {left.shape}, and b has {right.shape}; they need rows of one shape"
        )
    if lefts is not None:
        require_paired("a_indices", lefts.shape, ("b_indices", rights))
    call, common = call_on(left, right, lefts, rights), common_float(left.dtype, right.dtype)
    result = common if dtype is None else _dtypes.parse(dtype)
    if not _dtypes.is_float(result):
        raise TypeError(f"a dot product is a float, and dtype is {result}")
    if result not in (common, _dtypes.work_dtype(common)):
        common = result
    out = call.empty((left.shape[0] if lefts is None else lefts.size, *left.shape[1:-1]), result)
    sides = [
        side if side.dtype == common else lib.gpucoll_cast(side.numbers(name), NUMBERS[common])
        for name, side in (("a", left), ("b", right))
    ]
    arguments = sides[0], optional("a_indices", lefts), sides[1], optional("b_indices", rights)
    cut, faults = (math.prod(left.shape[1:]), math.prod(left.shape[1:-1])), bool(lefts or rights)
    call.run(lib.gpucoll_dot_rows, call.handle, *arguments, *cut, out, faults=faults)
    return out.holder


def softmax_segments(x: Array, offsets: Array) -> Array:
    """The softmax of each `x[offsets[k]:offsets[k + 1]]`, down the first axis.

    Halves keep their type, and are worked on in float32.
    """
    values, edges = read("x", x), read("offsets", offsets)
    if not _dtypes.is_float(values.dtype):
        raise TypeError(f"x has dtype {values.dtype}; convert it to floats")
    if not values.shape:
        raise ValueError("x has no axis for the offsets to cut")
    call, work = call_on(values, edges), _dtypes.work_dtype(values.dtype)
    out, width = call.empty(values.shape, values.dtype), math.prod(values.shape[1:])
    if not width:
        return out.holder
    borders, count = edges.numbers("offsets"), max(edges.size - 1, 0)
    owners = call.positions(values.shape[0], edges.size)

    def total(op: str, terms: Block) -> Block:
        totals = call.temporary((count, width), terms.dtype)
        arguments = terms, width, NONE, NONE, borders, OPS[op], totals
        call.run(lib.gpucoll_reduce_rows, call.handle, *arguments, faults=True)
        return totals

    def spread(totals: Block, to: Block) -> None:
        call.run(
            lib.gpucoll_gather, call.handle, totals.rows(1), owners, BOUNDS["zero"], to.rows(1)
        )

    tops = total("max", values)
    find_owners(call, edges, owners)
    spread(tops, out)
    sums = call.temporary(values.shape, work)
    if work is values.dtype:
        call.loop(out.size, b"y[i] = exp(x[i] - y[i])", x=values, y=out)
        spread(total("add", out), sums)
        call.loop(out.size, b"y[i] /= sum[i]", y=out, sum=sums)
    else:
        call.loop(out.size, b"power[i] = exp(x[i] - y[i])", x=values, y=out, power=sums)
        spread(total("add", sums), sums)
        call.loop(out.size, b"y[i] = exp(x[i] - y[i]) / sum[i]", x=values, y=out, sum=sums)
    return out.holder

"""Sums and other reductions of rows, whose floats repeat bit for bit."""

import math
from typing import Any

from . import _dtypes
from ._call import Call, call_on, optional
from ._dtypes import HALVES, INT64, DType
from ._frameworks import Array
from ._inputs import read, read_optional, require_paired
from ._library import OPS, lib
from ._native import Block
from ._operators import SCANS, narrow_identity, op_code
from ._segments import segments


def _result_dtype(call: Call, dtype: DType, op: str, weights: Block | None) -> DType:
    if dtype in HALVES:
        return dtype
    result = call.total_dtype(dtype, op)
    if weights is None or dtype.kind == "f" or _dtypes.is_float(weights.dtype):
        return result
    signed = call.framework.widest(INT64)
    if weights.dtype.kind == "i" and dtype.itemsize < signed.itemsize:
        result = signed
    call.require_fit("weights", weights, result)
    return result


def reduce_rows(
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    indices: Array | None = None,
    weights: Array | None = None,
    dtype: Any = None,
) -> Array:
    """Row k is `op` over `weights[j] * x[indices[j]]`, for j from `offsets[k]` to `offsets[k + 1]`.

    That is a sparse product, or an embedding bag. Without `indices`, j is the row. An index of -1
    is skipped, and an empty segment gives the identity. `weights` are only for add. The result has
    `dtype`, and by default a `scan`'s. Halves keep their type, and are worked on in float32.
    """
    table, edges = read("x", x), read("offsets", offsets)
    chosen, factors = read_optional("indices", indices), read_optional("weights", weights)
    source, row, scales = table.numbers("x"), table.shape[1:], optional("weights", factors)
    if chosen is not None:
        require_paired("indices", chosen.shape, ("weights", factors))
    call = call_on(table, edges, chosen, factors)
    result = (
        _result_dtype(call, table.dtype, op, factors) if dtype is None else _dtypes.parse(dtype)
    )
    if result is not table.dtype:
        source = lib.gpucoll_cast(source, _dtypes.number_type("the result", result))
    if factors is not None and _dtypes.is_float(factors.dtype) and not _dtypes.is_float(result):
        raise TypeError(
            f"weights are floats, and the result has dtype {result}; convert x to floats"
        )
    borders, leading = segments(table, edges, None)
    out = call.empty(leading + row, result)
    code = op_code(op, result, SCANS if factors is None else ("add",))
    arguments = source, math.prod(row), optional("indices", chosen), scales, borders, code, out
    call.run(lib.gpucoll_reduce_rows, call.handle, *arguments, faults=True)
    if dtype is None and (identity := narrow_identity(op, table.dtype)) is not None:
        within_type = lib.gpucoll_map_int(out, OPS[op], identity % 2**64)
        call.run(lib.gpucoll_copy, call.handle, within_type, out)
    return out.holder

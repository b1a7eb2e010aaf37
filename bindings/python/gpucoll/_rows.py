"""Sums and other reductions of rows, whose floats repeat bit for bit."""

import math

from . import _dtypes
from ._call import call_on, optional
from ._frameworks import Array
from ._inputs import read, read_optional
from ._library import lib
from ._native import NUMBERS
from ._operators import SCANS, op_code
from ._segments import segments


def reduce_rows(
    x: Array,
    offsets: Array,
    op: str = "add",
    *,
    indices: Array | None = None,
    weights: Array | None = None,
) -> Array:
    """Row k is `op` over `weights[j] * x[indices[j]]`, for j from `offsets[k]` to `offsets[k + 1]`.

    That is a sparse product, or an embedding bag. Without `indices`, j is the row. An index of -1
    is skipped, and an empty segment gives the identity. `weights` are only for add. The result has
    the dtype of `x`: halves are worked on in float32, and narrower integers widen to int64.
    """
    table, edges = read("x", x), read("offsets", offsets)
    chosen, factors = read_optional("indices", indices), read_optional("weights", weights)
    source, dtype, row = table.numbers("x"), table.dtype, table.shape[1:]
    call = call_on(table, edges, chosen, factors)
    if not _dtypes.is_float(dtype):
        if factors is not None and _dtypes.is_float(factors.dtype):
            raise TypeError(f"weights are floats, and x has dtype {dtype}; convert x to floats")
        if dtype.itemsize < 4:
            dtype = call.index_dtype()
            source = lib.gpucoll_cast(source, NUMBERS[dtype])
    borders, leading = segments(table, edges, None)
    out = call.empty(leading + row, dtype)
    code = op_code(op, dtype, SCANS if factors is None else ("add",))
    terms = optional("indices", chosen), optional("weights", factors), borders
    arguments = source, math.prod(row), *terms, code, out
    call.run(lib.gpucoll_reduce_rows, call.handle, *arguments, faults=True)
    return out.holder

"""Parallel collections on a CUDA GPU or the CPU, for NumPy, PyTorch, CuPy and JAX arrays."""

from importlib.util import find_spec as _find_spec

if _find_spec("._native", __name__) is None:
    from ._checkout import build_extension as _build_extension

    __path__.append(_build_extension())

from . import (
    _affine,
    _context,
    _elementwise,
    _factorize,
    _faults,
    _loop,
    _move,
    _order,
    _rows,
    _runs,
    _scan,
)
from ._bitset import Bitset
from ._container import Usage
from ._entry import public as _public
from ._faults import queued
from ._hashset import HashSet
from ._headers import get_include
from ._library import lib as _lib
from ._memory import Memory
from ._vectors import FixedVec, VecArray

cast = _public(_elementwise.cast, is_traced=True)
gather = _public(_move.gather, is_traced=True)
nonzero = _public(_move.nonzero, is_traced=True)
scatter_reduce = _public(_move.scatter_reduce, is_traced=True)
select = _public(_move.select, is_traced=True)
partition = _public(_order.partition, is_traced=True)
search = _public(_order.search, is_traced=True)
sort = _public(_order.sort, is_traced=True)
top = _public(_order.top, is_traced=True)
dot_rows = _public(_rows.dot_rows, is_traced=True)
reduce_rows = _public(_rows.reduce_rows, is_traced=True)
softmax_segments = _public(_rows.softmax_segments, is_traced=True)
repeat = _public(_runs.repeat, is_traced=True)
reduce = _public(_scan.reduce, is_traced=True)
reduce_groups = _public(_scan.reduce_groups, is_traced=True)
reduce_segments = _public(_scan.reduce_segments, is_traced=True)
scan = _public(_scan.scan, is_traced=True)
scan_groups = _public(_scan.scan_groups, is_traced=True)
scan_segments = _public(_scan.scan_segments, is_traced=True)
scan_affine = _public(_affine.scan_affine, is_traced=True)

check = _public(_faults.check)
factorize = _public(_factorize.factorize)
for_each = _public(_loop.for_each)
map = _public(_elementwise.map)
runs = _public(_runs.runs)
scatter = _public(_move.scatter)
trim = _public(_context.trim)
vote_groups = _public(_scan.vote_groups)
zip = _public(_elementwise.zip)

__all__ = [
    "Bitset",
    "FixedVec",
    "HashSet",
    "Memory",
    "Usage",
    "VecArray",
    "cast",
    "check",
    "dot_rows",
    "factorize",
    "for_each",
    "gather",
    "get_include",
    "map",
    "nonzero",
    "partition",
    "queued",
    "reduce",
    "reduce_groups",
    "reduce_rows",
    "reduce_segments",
    "repeat",
    "runs",
    "scan",
    "scan_affine",
    "scan_groups",
    "scan_segments",
    "scatter",
    "scatter_reduce",
    "search",
    "select",
    "softmax_segments",
    "sort",
    "top",
    "trim",
    "vote_groups",
    "zip",
]

# A pickle names its class by this.
Bitset.__module__ = FixedVec.__module__ = HashSet.__module__ = VecArray.__module__ = __name__

__version__: str = _lib.gpucoll_version().decode()

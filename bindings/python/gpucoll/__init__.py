"""Parallel collections on a CUDA GPU or the CPU, for NumPy, PyTorch, CuPy and JAX arrays."""

from importlib.util import find_spec as _find_spec

if _find_spec("._native", __name__) is None:
    from ._checkout import build_extension as _build_extension

    __path__.append(_build_extension())

from ._bitset import Bitset
from ._container import Usage
from ._context import trim
from ._elementwise import cast, map, zip
from ._factorize import factorize
from ._faults import check, queued
from ._hashset import HashSet
from ._headers import get_include
from ._library import lib as _lib
from ._loop import for_each
from ._memory import Memory
from ._move import gather, nonzero, scatter, scatter_reduce, select
from ._order import partition, search, sort, top
from ._rows import reduce_rows
from ._runs import repeat, runs
from ._scan import (
    reduce,
    reduce_groups,
    reduce_segments,
    scan,
    scan_affine,
    scan_groups,
    scan_segments,
    vote_groups,
)
from ._vectors import FixedVec, VecArray

__all__ = [
    "Bitset",
    "FixedVec",
    "HashSet",
    "Memory",
    "Usage",
    "VecArray",
    "cast",
    "check",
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
    "sort",
    "top",
    "trim",
    "vote_groups",
    "zip",
]

# A pickle names its class by this.
Bitset.__module__ = FixedVec.__module__ = HashSet.__module__ = VecArray.__module__ = __name__

__version__: str = _lib.gpucoll_version().decode()

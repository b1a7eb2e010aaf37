"""Parallel collections on a CUDA GPU or the CPU, for NumPy, PyTorch, CuPy and JAX arrays."""

from ._bitset import Bitset
from ._container import Memory
from ._context import queued
from ._elementwise import cast, map, zip
from ._headers import get_include
from ._library import lib as _lib
from ._move import gather, nonzero, scatter, scatter_reduce, select
from ._order import search, sort
from ._scan import (
    reduce,
    reduce_groups,
    reduce_segments,
    scan,
    scan_groups,
    scan_segments,
    vote_groups,
)
from ._vectors import FixedVec, Usage, VecArray

__all__ = [
    "Bitset",
    "FixedVec",
    "Memory",
    "Usage",
    "VecArray",
    "cast",
    "gather",
    "get_include",
    "map",
    "nonzero",
    "queued",
    "reduce",
    "reduce_groups",
    "reduce_segments",
    "scan",
    "scan_groups",
    "scan_segments",
    "scatter",
    "scatter_reduce",
    "search",
    "select",
    "sort",
    "vote_groups",
    "zip",
]

__version__: str = _lib.gpucoll_version().decode()

"""How `offsets` or `axis` cut an array into segments."""

import math
import operator
import struct

from ._call import Call
from ._dtypes import Shape
from ._library import NONE, OPS, TYPES, lib
from ._native import Block, Span


def segments(x: Block, offsets: Block | None, axis: int | None) -> tuple[Span, Shape]:
    """The library's offsets, which one segment goes without, and the shape of a result for each."""
    if axis is None:
        if offsets is None:
            return NONE, ()
        return offsets.numbers("offsets"), (max(offsets.size - 1, 0),)
    if offsets is not None:
        raise ValueError("offsets and axis both cut the input into segments; pass one of them")
    if not x.shape or operator.index(axis) not in (-1, len(x.shape) - 1):
        last = " or the last axis, -1" if x.shape else ""
        raise ValueError(f"axis is {axis}, and for the shape {x.shape} must be None{last}")
    leading = x.shape[:-1]
    rows = math.prod(leading)
    if rows == 1:
        return NONE, leading
    return equal_segments(rows, x.shape[-1]), leading


def equal_segments(count: int, length: int) -> Span:
    offsets: Span = lib.gpucoll_counting(TYPES["int64"], None, struct.pack("q", length), count + 1)
    return offsets


def lengths_of(call: Call, offsets: Block) -> Block:
    """A temporary."""
    lengths = call.temporary(max(offsets.size - 1, 0), offsets.dtype)
    ends, starts = (lib.gpucoll_slice(offsets, first, lengths.size) for first in (1, 0))
    call.run(lib.gpucoll_zip, call.handle, ends, OPS["sub"], starts, lengths)
    return lengths


def find_owners(call: Call, offsets: Block, owners: Block) -> None:
    """Writes the segment of each element."""
    arguments = lengths_of(call, offsets), owners, NONE, None
    call.run(lib.gpucoll_repeat, call.handle, *arguments, faults=True)

"""From runs of equal elements to their lengths, and back."""

from . import _dtypes, _faults
from ._call import ROOM_BYTES, Call, call_on, optional
from ._columns import MOVED
from ._context import GRAPHS
from ._dtypes import INT64, UINT64
from ._frameworks import Array
from ._inputs import read, whole_number
from ._library import NONE, OPS, lib, natural
from ._native import Block, Cell


def runs(x: Array, *, owners: bool = False) -> tuple[Array, ...]:
    """Each run of equal neighbours in the flattened `x`: `(heads, offsets)`.

    Run k is `x[offsets[k]:offsets[k + 1]]`. The two zeros are equal, and so are all NaNs. With
    `owners`, a third result gives each element's run, in the shape of `x`.
    """
    block = read("x", x, None, MOVED)
    if not block.type and not _dtypes.equal_by_bytes(block.dtype):
        raise TypeError(f"x has dtype {block.dtype}, whose equal values may differ in their bytes")
    call, source = call_on(block), block.rows(len(block.shape))
    whose = call.indices(block.shape) if owners else None
    count = Cell()

    def find(room: int) -> tuple[Array, Array] | None:
        heads, offsets = call.empty((room,), block.dtype), call.indices((room + 1,))
        outputs = heads.rows(1), offsets, optional("owners", whose)
        try:
            call.run(lib.gpucoll_runs, call.handle, source, *outputs, count)
        except OverflowError:
            if count.value <= room:
                raise
            return None
        return call.first_rows(heads, count.value), call.first_rows(offsets, count.value + 1)

    # To try with room for an eighth costs less than a pass that only counts.
    is_short = block.size * max(block.dtype.itemsize, 8) <= ROOM_BYTES
    results = find(block.size if is_short else block.size // 8) or find(count.value)
    if results is None:
        raise RuntimeError("x changed while its runs were being found")
    return results if whose is None else (*results, whose.holder)


def _repeat_within(call: Call, sizes: Block, size: int, ranks: bool) -> tuple[Array, ...]:
    """The sizes are cut to fit, since results that do not are a fault to the library."""
    count, cut = call.temporary(1, UINT64), call.temporary(sizes.size, INT64)
    with _faults.unwaited(GRAPHS):
        call.run(
            lib.gpucoll_repeat, call.handle, sizes, NONE, NONE, call.pointer(count), faults=True
        )
        limit = whole_number(size)
        call.loop(
            cut.size, b"cut[i] = n[i] > 0 ? min(n[i], size) : 0", cut=cut, n=sizes, size=limit
        )
        starts = call.temporary(sizes.size, INT64)
        call.run(lib.gpucoll_scan, call.handle, cut, OPS["add"], 1, NONE, starts, NONE)
        body = b"cut[i] = min(cut[i], max(size - start[i], 0))"
        call.loop(cut.size, body, cut=cut, start=starts, size=limit)
    results = [
        call.filled((size,), call.framework.index_dtype(), -1) for _ in range(2 if ranks else 1)
    ]
    call.run(lib.gpucoll_repeat, call.handle, cut, results[0], results[1] if ranks else NONE, None)
    return (*(result.holder for result in results), call.count_array(count))


def repeat(sizes: Array, *, ranks: bool = False, size: int | None = None) -> Array:
    """Each position i of the flattened `sizes`, `sizes[i]` times; a size of -1 counts as 0.

    With `ranks`, also each repeat's number, from 0 to `sizes[i] - 1`. With `size`, these are cut or
    padded with -1 to that length, and their full count comes last, as an array. The call then does
    not wait, and on a GPU a negative size is left for `queued` or `check` to raise.
    """
    block = read("sizes", sizes)
    call, source = call_on(block), block.numbers("sizes")
    if size is not None:
        return _repeat_within(call, block, natural("size", size, 62), ranks)
    total = call.count(lib.gpucoll_repeat, call.handle, source, NONE, NONE)
    if total >> 60:
        raise MemoryError(f"the sizes add up to at least {total}")
    owners = call.indices((total,))
    within = call.indices((total,)) if ranks else None
    call.run(lib.gpucoll_repeat, call.handle, source, owners, optional("ranks", within), None)
    return owners.holder if within is None else (owners.holder, within.holder)

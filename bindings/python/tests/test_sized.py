"""The calls whose results are cut or padded to a `size`."""

import gpucoll as g
import numpy as np
import pytest
from places import Place


def fitted(values, size, filling):
    return np.concatenate([values, np.full((size, *values.shape[1:]), filling, values.dtype)])[
        :size
    ]


@pytest.mark.parametrize("size", [0, 1, 700, 5000])
@pytest.mark.parametrize("length", [0, 3000])
def test_results_are_cut_or_padded(place, rng, length, size):
    x, sizes = rng.random((length, 3)), rng.integers(-1, 3, length)
    flags, owners = sizes > 0, np.repeat(np.arange(length), sizes.clip(0))
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    for (*found, count), wanted, filling in (
        (g.select(place.put(x), place.put(flags), size=size), [x[flags]], 0),
        (g.nonzero(place.put(flags), size=size), [np.flatnonzero(flags)], -1),
        (g.repeat(place.put(sizes), size=size), [owners], -1),
        (g.repeat(place.put(sizes), ranks=True, size=size), [owners, ranks], -1),
    ):
        place.check(count, len(wanted[0]))
        for part, want in zip(found, wanted, strict=True):
            place.check(part, fitted(want, size, filling))
    g.check()


def test_huge_sizes_are_counted(place):
    owners, count = g.repeat(place.put([1, 2**61, 2**61, 5]), size=3)
    place.check(owners, [0, 1, 1])
    place.check(count, 2**62 + 6)


def test_records_are_padded():
    x = np.array([(1, 2.0), (3, 4.0)], "i2,f8")
    assert g.select(x, [0, 1], size=2)[0].tolist() == [(3, 4.0), (0, 0.0)]


def test_bad_sizes(place):
    with pytest.raises(ValueError, match="size is -1"):
        g.nonzero(place.put([1]), size=-1)
    with pytest.raises(IndexError, match="sizes"):
        g.repeat(place.put([1, -2]), size=3)
        g.check()


def test_they_are_captured_with_no_block():
    place = Place("torch-cuda")
    torch, sizes = place.module, place.put([0, 0, 0])
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        results = g.select(sizes, sizes, size=1), g.nonzero(sizes, size=3), g.repeat(sizes, size=2)
    sizes += place.put([2, 0, 5])
    graph.replay()
    g.check()
    found = [[part.tolist() for part in pair] for pair in results]
    assert found == [[[2], 2], [[0, 2, -1], 2], [[0, 0], 7]]

import gpucoll
import numpy as np
import pytest


@pytest.mark.parametrize("shape", [(0,), (100,), (100_003,), (100, 3), (500_000, 2, 5)])
@pytest.mark.parametrize("flag_dtype", ["bool", "float32"])
def test_select(place, rng, shape, flag_dtype):
    x = rng.random(shape, "float32")
    flags = (rng.integers(-1, 2, shape[0]) / 2).astype(flag_dtype)
    place.check(gpucoll.select(place.put(x), place.put(flags)), x[flags != 0])
    place.check(gpucoll.nonzero(place.put(flags)), np.flatnonzero(flags))


def test_select_by_element(place, rng):
    x = rng.integers(0, 9, (7, 5))
    place.check(gpucoll.select(place.put(x), place.put(x > 4)), x[x > 4])
    place.check(gpucoll.nonzero(place.put(x), dtype="int32"), np.flatnonzero(x), "int32")
    with pytest.raises(ValueError, match=r"flags has shape \(5,\), and x has \(7, 5\)"):
        gpucoll.select(place.put(x), place.put(x[0]))
    with pytest.raises(ValueError, match="int8 cannot hold the positions of 129 flags"):
        gpucoll.nonzero(place.put(np.ones(129)), dtype="int8")


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "float64", "complex64"])
@pytest.mark.parametrize("row", [(), (3,)])
def test_gather(place, rng, dtype, row):
    table, indices = rng.integers(0, 4, (50, *row)).astype(dtype), rng.integers(0, 50, (4, 25))
    place.check(gpucoll.gather(place.put(table), place.put(indices)), table[indices])


def test_gather_bounds(place):
    table, indices = place.put([10, 20, 30]), place.put([-1, 1, 4], "int32")
    place.check(gpucoll.gather(table, indices, "zero"), [0, 20, 0])
    place.check(gpucoll.gather(table, indices, "clamp"), [10, 20, 30])
    place.check(gpucoll.gather(table, indices, "wrap"), [30, 20, 20])
    with pytest.raises(IndexError, match="gpucoll_gather") as raised:
        gpucoll.gather(table, indices)
    place.check(raised.value.result, [0, 20, 0])
    place.check(gpucoll.gather(table, [2, 0]), [30, 10])


def test_scatter(place):
    out = place.put(np.zeros((4, 2)))
    result = gpucoll.scatter(place.put([[1.0, 2], [3, 4], [5, 6]]), place.put([2, -1, 0]), out)
    place.check(result, [[5.0, 6], [0, 0], [1, 2], [0, 0]])
    if place.mutable:
        assert result is out
    else:
        place.check(out, np.zeros((4, 2)))
    with pytest.raises(IndexError, match="gpucoll_scatter"):
        gpucoll.scatter([[1, 2]], [4], out)


def test_scatter_reduce(place, rng):
    values, indices = rng.integers(0, 9, 1000), rng.integers(0, 10, 1000)
    out = gpucoll.scatter_reduce(place.put(values), place.put(indices), place.put([1] * 10))
    place.check(out, np.bincount(indices, values) + 1, "int64")


def test_sort_and_search(place, rng):
    keys = rng.integers(-500, 500, 5000).astype("int32")
    ordered, order = gpucoll.sort(place.put(keys), order=True)
    place.check(ordered, np.sort(keys))
    place.check(order, np.argsort(keys, kind="stable"))
    place.check(gpucoll.sort(place.put(keys)), np.sort(keys))
    place.check(gpucoll.search(place.put([2, 2, 7]), place.put([7, 3, 2])), [2, -1, 0])


def test_zip(place):
    a, b = place.put([7, -7, 2], "int32"), place.put([2, 2, 2], "int32")
    place.check(gpucoll.zip(a, "div", b), [3, -3, 1], "int32")
    place.check(gpucoll.zip(a, "sub", 1), [6, -8, 1], "int32")
    place.check(gpucoll.zip(a, "ge", b), [True, False, True])
    with pytest.raises(IndexError, match="gpucoll_zip"):
        gpucoll.zip(a, "mod", 0)
    with pytest.raises(TypeError, match="b has dtype int64, and must have int32"):
        gpucoll.zip(a, "add", place.put([1, 2, 3]))


def test_map_and_cast(place):
    place.check(gpucoll.map(place.put([-3, 2]), "square"), [9, 4])
    place.check(gpucoll.map(place.put([255, 6]), "popcount"), [8, 2])
    x = place.put([np.nan, 1e9, -0.5, 0.0])
    place.check(gpucoll.cast(x, "int8"), [0, 127, 0, 0], "int8")
    place.check(gpucoll.cast(x, bool), [True, True, True, False])


@pytest.mark.parametrize("size", [8000, 100_000, 2_200_000])
def test_a_result_keeps_little_room(rng, size):
    flags = rng.random(size) < 0.01
    found = gpucoll.nonzero(flags)
    assert np.array_equal(found, np.flatnonzero(flags))
    assert found.base is None or found.base.nbytes - found.nbytes <= 1 << 16

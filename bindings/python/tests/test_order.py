import gpucoll
import numpy as np
import pytest
from places import FLOATS

KEYS = [2.5, np.nan, 0.0, -np.inf, -0.0, 2.5, np.inf, -3]


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats(place, dtype):
    keys = place.put_floats(KEYS, dtype)
    for descending, expected in (
        (False, [3, 7, 2, 4, 0, 5, 6, 1]),
        (True, [1, 6, 0, 5, 2, 4, 7, 3]),
    ):
        ordered, order = gpucoll.sort(keys, order=True, descending=descending)
        place.check(order, expected)
        np.testing.assert_array_equal(place.floats(ordered, dtype), np.take(KEYS, expected))
        values, places = gpucoll.top(keys, 3, largest=descending)
        place.check(places, expected[:3])
        np.testing.assert_array_equal(place.floats(values, dtype), np.take(KEYS, expected[:3]))
    ordered = gpucoll.sort(keys)
    place.check(gpucoll.search(ordered, [2.5, 1, 0]), [4, -1, 2])
    place.check(gpucoll.search(ordered, keys, "right"), np.sort(KEYS).searchsorted(KEYS, "right"))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "int32", "int64"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_search_is_searchsorted(place, rng, dtype, side):
    keys, queries = (rng.integers(-9, 99, shape).astype(dtype) for shape in (300, (4, 25)))
    found = gpucoll.search(gpucoll.sort(place.put(keys)), place.put(queries), side)
    place.check(found, np.sort(keys).searchsorted(queries, side))


@pytest.mark.parametrize("shape", [(7,), (1, 7), (5, 1), (3, 4, 37), (2, 5000), (0, 4), (4, 0)])
def test_along_the_last_axis(place, rng, shape):
    keys = rng.integers(-20, 20, shape).astype("int32")
    ordered, order = gpucoll.sort(place.put(keys), order=True, axis=-1)
    place.check(ordered, np.sort(keys))
    place.check(order, keys.argsort(kind="stable"))
    k = min(3, shape[-1])
    values, places = gpucoll.top(place.put(keys), k, axis=len(shape) - 1)
    place.check(values, -np.sort(-keys)[..., :k])
    place.check(places, (-keys).argsort(kind="stable")[..., :k])
    place.check(gpucoll.sort(place.put(keys)), np.sort(keys, None))


def test_segments_count_from_the_start(place):
    keys, offsets = place.put([4, 2, 4, 0, 7]), place.put([0, 3, 3, 4, 5], "int32")
    ordered, order = gpucoll.sort(keys, order=True, descending=True, offsets=offsets)
    place.check(ordered, [4, 4, 2, 0, 7])
    place.check(order, [0, 2, 1, 3, 4])
    values, places = gpucoll.top(keys, 2, largest=False, offsets=offsets)
    place.check(values, [[2, 4], [0, 0], [0, 0], [7, 0]])
    place.check(places, [[1, 0], [-1, -1], [3, -1], [4, -1]])
    for call in (gpucoll.sort, lambda keys, offsets: gpucoll.top(keys, 1, offsets=offsets)):
        with pytest.raises(IndexError, match="`offsets` must start at 0"):
            call(keys, offsets=place.put([0, 4]))


def test_too_few_keys_are_refused(place):
    with pytest.raises(ValueError, match="k is 3, and there are only 2 keys"):
        gpucoll.top(place.put([-5, -7]), 3)
    with pytest.raises(ValueError, match="k is 2, and there are only 1 keys"):
        gpucoll.top(place.put([[5], [6]]), 2, axis=-1)
    place.check(gpucoll.top(place.put([[5], [6]]), 2)[1], [1, 0])


@pytest.mark.parametrize("shape", [(2, 3), (3, 4, 100), (5, 1), (4, 0), (0, 4)])
def test_each_row_is_searched_by_itself(place, rng, shape):
    keys, queries = np.sort(rng.integers(0, 50, shape)), rng.integers(-1, 51, (*shape[:-1], 7))
    below = (keys[..., None, :] < queries[..., None]).sum(-1)
    not_above = (keys[..., None, :] <= queries[..., None]).sum(-1)
    first = np.where(not_above > below, below, -1)
    for side, expected in ("left", below), ("right", not_above), (None, first):
        place.check(gpucoll.search(place.put(keys), place.put(queries), side), expected)


def test_rows_of_keys_need_rows_of_queries():
    keys = [[1, 3, 5], [2, 4, 6]]
    assert gpucoll.search(keys, [[3], [4]], "left").tolist() == [[1], [1]]
    assert gpucoll.search(keys[:1], [3, 4], "left").tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"sorted has shape \(2, 3\).* has shape \(2,\)"):
        gpucoll.search(keys, [3, 4], "left")


X = np.zeros((2, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gpucoll.sort(X, axis=0), "axis is 0.*None or the last axis"),
        (lambda: gpucoll.top(X, 1, axis=2), "axis is 2"),
        (lambda: gpucoll.scan(X, axis=-2), "axis is -2"),
        (lambda: gpucoll.reduce(1, axis=-1), r"shape \(\) must be None$"),
        (lambda: gpucoll.sort(X, axis=1, offsets=[0, 6]), "offsets and axis"),
        (lambda: gpucoll.top(X, -1), "k is -1"),
        (lambda: gpucoll.search(X, X, "middle"), "side is 'middle'.*None, left, right"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()

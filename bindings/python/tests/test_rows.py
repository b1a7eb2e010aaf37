"""Sums of rows, recurrences, and scans along an axis or in half precision."""

from itertools import pairwise

import gpucoll
import numpy as np
import pytest
from places import FLOATS


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("row", [(), (1,), (2, 3)])
def test_reduce_rows(place, rng, dtype, row):
    x, indices = rng.integers(-3, 4, (9, *row)), rng.integers(0, 9, 20)
    weights, offsets = rng.integers(1, 5, 20) / 2, [0, 7, 7, 20]
    table, terms = place.put_floats(x, dtype), (x[indices].T * weights).T
    sums = gpucoll.reduce_rows(
        table, place.put(offsets), indices=place.put(indices), weights=place.put(weights)
    )
    expected = [terms[begin:end].sum(0) for begin, end in pairwise(offsets)]
    np.testing.assert_array_equal(place.floats(sums, dtype), np.array(expected), strict=True)
    largest = gpucoll.reduce_rows(table, [0, 4, 9], "max")
    np.testing.assert_array_equal(place.floats(largest, dtype), [x[:4].max(0), x[4:].max(0)])


def test_reduce_rows_of_integers(place):
    x = place.put([[100, 1], [100, 2]], "int8")
    place.check(gpucoll.reduce_rows(x, [0, 3], indices=[0, -1, 1]), [[200, 3]])
    with pytest.raises(TypeError, match="weights are floats"):
        gpucoll.reduce_rows(x, [0, 2], weights=[0.5, 0.5])
    with pytest.raises(IndexError, match=r"`indices`.* 2"):
        gpucoll.reduce_rows(x, [0, 1], indices=place.put([2]))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("row", [(), (2, 3)])
def test_scatter_reduce(place, rng, dtype, row):
    values, indices = rng.integers(-3, 4, (4, 25, *row)), rng.integers(0, 10, (4, 25))
    expected = np.ones((11, *row))
    out = place.put_floats(expected, dtype)
    np.add.at(expected, indices, values)
    result = gpucoll.scatter_reduce(place.put_floats(values, dtype), place.put(indices), out)
    np.testing.assert_array_equal(place.floats(result, dtype), expected, strict=True)
    assert (result is out) == place.mutable


def test_scatter_reduce_repeats(place, rng):
    values, indices = rng.standard_normal(400_000, "float32"), rng.integers(0, 5, 400_000)
    arguments = place.put(values), place.put(indices)
    sums = [
        place.get(gpucoll.scatter_reduce(*arguments, place.put([0] * 5, "f4"), repeatable=True))
        for _ in range(4)
    ]
    assert len({one.tobytes() for one in sums}) == 1
    np.testing.assert_allclose(sums[0], np.bincount(indices, values), atol=0.05)


def recurrence(a, b, init=0):
    out, a = np.empty_like(b), np.broadcast_to(a, b.shape)
    for i in range(b.shape[-1]):
        init = out[..., i] = a[..., i] * init + b[..., i]
    return out


@pytest.mark.parametrize("dtype", FLOATS)
def test_scan_affine(place, rng, dtype):
    a, b = rng.integers(-4, 5, (3, 50)) / 4, rng.integers(-9, 9, (3, 50)) / 2
    x, y = place.put_floats(a, dtype), place.put_floats(b, dtype)
    flat = recurrence(a.ravel(), b.ravel()).reshape(b.shape)
    for result, expected in (
        (gpucoll.scan_affine(x, y), flat),
        (gpucoll.scan_affine(x, y, axis=-1, init=3), recurrence(a, b, 3)),
        (gpucoll.scan_affine(x, y, offsets=place.put([0, 50, 100, 150])), recurrence(a, b)),
        (gpucoll.scan_affine(0.9, y, axis=-1), recurrence(0.9, b)),
    ):
        found = place.floats(result, "float64" if dtype == "float64" else "float32")
        np.testing.assert_allclose(found, expected, atol=1e-4, strict=True)
    found = place.floats(gpucoll.scan_affine(x, y, dtype=x.dtype), dtype)
    np.testing.assert_allclose(found, flat, rtol=2**-8, atol=1e-4)


def test_scan_affine_truncates_nothing(place):
    b = place.put([1, 0, 5], "int32")
    place.check(gpucoll.scan_affine(place.put([2, 2, 2]), b), [1, 2, 9])
    place.check(gpucoll.scan_affine(0.5, b), [1, 0.5, 5.25])
    place.check(gpucoll.scan_affine(place.put([0.5] * 3, "float32"), b), [1, 0.5, 5.25], "float32")
    place.check(gpucoll.scan_affine(1, b, init=0.5), [1.5, 1.5, 6.5])
    with pytest.raises(ValueError, match=r"a has shape \(2,\), and b has \(3,\)"):
        gpucoll.scan_affine([1, 2], b)


@pytest.mark.parametrize("shape", [(7,), (1, 7), (5, 1), (3, 4, 32), (3, 3001), (0, 4), (4, 0)])
def test_scans_along_the_last_axis(place, rng, shape):
    x = rng.integers(-20, 20, shape)
    place.check(gpucoll.scan(place.put(x), axis=-1), x.cumsum(-1))
    place.check(gpucoll.scan(place.put(x), exclusive=True, init=5, axis=-1), x.cumsum(-1) - x + 5)
    place.check(gpucoll.reduce(place.put(x), axis=-1), x.sum(-1))
    place.check(gpucoll.reduce(place.put(x), "max", init=3, axis=-1), x.max(-1, initial=3))


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_halves_are_summed_in_float32(place, dtype):
    x = place.put_floats(np.ones((2, 4096)), dtype)
    place.check(gpucoll.reduce(x, axis=-1), [4096, 4096], "float32")
    place.check(gpucoll.scan(x, dtype="float32", axis=-1), [range(1, 4097)] * 2, "float32")
    assert place.floats(gpucoll.scan(x, dtype=dtype), dtype)[:, -1].tolist() == [4096, 8192]
    with pytest.raises(TypeError, match=f"pass dtype='float32' or '{dtype}'"):
        gpucoll.scan(x)


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_halves_are_cast_and_serve_as_flags(place, dtype):
    x = gpucoll.cast(place.put([0.0, 2049, -0.5]), dtype)
    assert place.floats(x, dtype).tolist() == [0, 2048, -0.5]
    place.check(gpucoll.cast(x, bool), [False, True, True])
    place.check(gpucoll.nonzero(x), [1, 2])
    with pytest.raises(TypeError, match=f"a has dtype {dtype}; convert it to float32"):
        gpucoll.zip(x, "add", x)


def test_means(place):
    x = place.put([[1, 2], [2, 2], [4, 3]], "int32")
    place.check(gpucoll.reduce_rows(x, [0, 0, 3], "mean"), [[0, 0], [7 / 3, 7 / 3]])
    some = gpucoll.reduce_rows(x, [0, 1, 4], "mean", indices=place.put([-1, 0, -1, 2], "int32"))
    place.check(some, [[0, 0], [2.5, 2.5]])
    large = gpucoll.reduce_rows(place.put([60000] * 3, "float16"), [0, 3], "mean")
    place.check(large, [60000], "float16")


def test_places(place):
    x = place.put([[1, 5], [3, 5], [np.nan, 0]])
    values, places = gpucoll.reduce_rows(x, [0, 2, 2, 4], "max", indices=[0, 1, 0, 2], places=True)
    place.check(values, [[3, 5], [-np.inf, -np.inf], [np.nan, 5]])
    place.check(places, [[1, 0], [-1, -1], [3, 2]])


def test_a_softmax_of_large_numbers(place):
    x = place.put([1000, 1000, -np.inf, -1000], "float32")
    place.check(gpucoll.softmax_segments(x, [0, 3, 3, 4]), [0.5, 0.5, 0, 1], "float32")


def test_dot_products_take_the_wider_type(place):
    a, b = place.put([[2049, 1]], "float32"), place.put([[1, 2048]], "float16")
    place.check(gpucoll.dot_rows(a, b), [4097], "float32")
    place.check(gpucoll.dot_rows(b, b, dtype="float32"), [2048**2 + 1], "float32")
    place.check(gpucoll.dot_rows(b, place.put([[3, 0]])), [3], "float16")


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_a_recurrence_of_halves_does_not_round_its_factor(place, dtype):
    ones = place.put_floats(np.ones((900, 2)), dtype)
    expected = recurrence(0.999, np.ones((2, 900))).T
    found = place.floats(gpucoll.scan_affine(0.999, ones, axis=0), "float32")
    np.testing.assert_allclose(found, expected, rtol=1e-4)
    found = place.floats(gpucoll.scan_affine(0.999, ones, axis=0, dtype=ones.dtype), dtype)
    np.testing.assert_allclose(found, expected, rtol=2**-8)


def test_what_the_row_calls_refuse():
    x, whole = np.ones((3, 2, 4)), [0, 3]
    for kind, words, call in (
        (
            ValueError,
            r"weights has shape \(3, 4\)",
            lambda: gpucoll.reduce_rows(x, whole, weights=x[:, 0]),
        ),
        (
            ValueError,
            "6 elements, for 3 terms",
            lambda: gpucoll.reduce_rows(x, whole, weights=np.ones(6)),
        ),
        (
            ValueError,
            "op is 'mean'",
            lambda: gpucoll.reduce_rows(x, whole, "mean", weights=[1, 1, 1]),
        ),
        (ValueError, "only min and max", lambda: gpucoll.reduce_rows(x, whole, places=True)),
        (TypeError, "a mean is a float", lambda: gpucoll.reduce_rows(x, whole, "mean", dtype=int)),
        (ValueError, "rows of one shape", lambda: gpucoll.dot_rows(x, x[:, 0])),
        (ValueError, "`b_indices` gives 1", lambda: gpucoll.dot_rows(x, x, None, [0])),
        (IndexError, "a_indices", lambda: gpucoll.dot_rows(x, x, [3], [0])),
        (TypeError, "convert one of them", lambda: gpucoll.dot_rows([[1]], [[1]])),
        (IndexError, "offsets", lambda: gpucoll.softmax_segments(x, [0, 4])),
        (TypeError, "convert it to floats", lambda: gpucoll.softmax_segments([1], [0, 1])),
        (ValueError, "axis is 3", lambda: gpucoll.scan_affine(1, x, axis=3)),
        (
            ValueError,
            "cut the first axis",
            lambda: gpucoll.scan_affine(1, x, axis=1, offsets=whole),
        ),
        (
            ValueError,
            r"broadcast to \(3, 4\)",
            lambda: gpucoll.scan_affine(1, x, axis=1, init=[1, 2]),
        ),
        (TypeError, "only floats", lambda: gpucoll.scan_affine(1, [1, 2], reverse=True)),
    ):
        with pytest.raises(kind, match=words):
            call()

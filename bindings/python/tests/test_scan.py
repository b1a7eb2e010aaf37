import gpucoll
import numpy as np
import pytest

UFUNCS = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


@pytest.mark.parametrize("size", [0, 1, 33, 100_003])
@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64", "float32", "float64"])
def test_sums(place, rng, dtype, size):
    x = rng.integers(0, 100, size).astype(dtype)
    sums = np.cumsum(x, dtype=dtype)
    place.check(gpucoll.scan(place.put(x), dtype=dtype), sums)
    place.check(gpucoll.scan(place.put(x), exclusive=True, dtype=dtype), sums - x)
    place.check(gpucoll.reduce(place.put(x), dtype=dtype), x.sum(dtype=dtype))


@pytest.mark.parametrize("op", UFUNCS)
def test_operators(place, rng, op):
    x = rng.integers(-(2**40), 2**40, 33) | 1
    place.check(gpucoll.scan(place.put(x), op), UFUNCS[op].accumulate(x))
    place.check(gpucoll.reduce(place.put(x), op), UFUNCS[op].reduce(x))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "int16"])
def test_narrow_types_widen(place, dtype):
    x = np.full(1000, 100).astype(dtype)
    place.check(gpucoll.scan(place.put(x)), np.cumsum(x, dtype="int64"))
    place.check(gpucoll.reduce(place.put(x), dtype="float64"), x.sum(), "float64")


def test_init_is_a_number_or_an_array(place):
    x = place.put([1, 2, 3], "int32")
    place.check(gpucoll.scan(x, init=10, exclusive=True), [10, 11, 13])
    place.check(gpucoll.scan(x, init=gpucoll.reduce(x)), [7, 9, 12])
    place.check(gpucoll.reduce(x, "max", init=np.int32(7)), 7, "int32")
    with pytest.raises(ValueError, match="init holds a value"):
        gpucoll.scan(x, init=0.5)
    with pytest.raises(ValueError, match="init must be one number"):
        gpucoll.scan(x, init=[1, 2])


def test_groups(place, rng):
    x = rng.integers(0, 100, (50, 32))
    place.check(gpucoll.scan_groups(place.put(x), 32), x.cumsum(axis=1))
    place.check(gpucoll.reduce_groups(place.put(x), 32, "max"), x.max(axis=1))
    place.check(gpucoll.reduce_groups(place.put([1, 2, 3]), 2), [3, 3])
    place.check(gpucoll.vote_groups(place.put(x == 0), 32), (x == 0).any(axis=1))
    place.check(gpucoll.vote_groups(place.put(x), 32, "all"), x.all(axis=1))


def test_segments(place):
    x, offsets = place.put([1, 2, 3, 4, 5]), place.put([0, 2, 2, 5])
    place.check(gpucoll.scan_segments(x, offsets), [1, 3, 3, 7, 12])
    place.check(gpucoll.reduce_segments(x, offsets, init=100), [103, 100, 112])
    with pytest.raises(IndexError, match="gpucoll_scan_segments"):
        gpucoll.scan_segments(x, place.put([0, 3, 2, 5]))


def test_in_place(place):
    x = place.put([1, 2, 3])
    if place.mutable:
        assert gpucoll.scan(x, out=x) is x
        place.check(x, [1, 3, 6])
    else:
        with pytest.raises(ValueError, match="out must be a writable"):
            gpucoll.scan(x, out=x)


def test_results_do_not_share_memory(place):
    first, second = gpucoll.scan(place.put([1, 2, 3])), gpucoll.scan(place.put([4, 5, 6]))
    place.check(first + 0, [1, 3, 6])
    place.check(second + 0, [4, 9, 15])

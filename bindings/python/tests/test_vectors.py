import gpucoll
import numpy as np
import pytest


def test_group_and_expand(place, rng):
    keys, values = rng.integers(0, 50, 1000), rng.random((1000, 3), "float32")
    vectors = gpucoll.VecArray(("float32", 3), 50, 1000, device=place.device)
    vectors.group(place.put(keys), place.put(values))
    place.check(vectors.expand(), values[np.argsort(keys, kind="stable")])
    found, owners, offsets = vectors.expand(place.put([7, 2]), owners=True, offsets=True)
    sizes = np.bincount(keys)[[7, 2]]
    place.check(found, np.concatenate([values[keys == 7], values[keys == 2]]))
    place.check(owners, np.repeat([0, 1], sizes))
    place.check(offsets, [0, *sizes.cumsum()])
    place.check(vectors[-1], values[keys == 49])
    with pytest.raises(IndexError, match="gpucoll_vecarray_expand"):
        vectors.expand(place.put([50]))


def test_overflow_resize_and_retry(place):
    vectors = gpucoll.VecArray("int32", 3, 4, device=place.device)
    with pytest.raises(OverflowError, match="gpucoll_vecarray_assign_batch"):
        vectors.assign(place.put([2, 3]), place.put([1, 2, 3, 4, 5], "int32"))
    assert vectors.usage() == gpucoll.Usage(vectors=3, capacity=4, used=2, demand=5, refused=1)
    vectors.resize(capacity=vectors.usage().demand)
    vectors.assign([3], [3, 4, 5], ids=[1])
    assert [vector.tolist() for vector in vectors] == [[1, 2], [3, 4, 5], []]


def test_alloc(place):
    vectors = gpucoll.VecArray("uint8", 3, 5, device=place.device)
    place.check(vectors.alloc(place.put([2, 1]), place.put([2, 0])), [0, 2])
    with pytest.raises(OverflowError) as raised:
        vectors.alloc(place.put([1, 9]))
    place.check(raised.value.result, [3, -1])
    vectors.clear()
    assert vectors.usage().used == 0


def test_push_and_pop(place):
    vectors = gpucoll.FixedVec("float64", 2, 3, device=place.device)
    values, ids = place.put([1.0, 2, 3, 4]), place.put([1, 0, 1, 1])
    places = vectors.push(values, ids, place.put([True, True, False, True]), positions=True)
    place.check(places, [0, 0, -1, 1])
    with pytest.raises(OverflowError, match="gpucoll_fixedvec_push_batch"):
        vectors.push(place.put([5.0, 6]), place.put([1, 1]))
    place.check(vectors.pop(2, id=1), [5.0, 4])
    vectors.set_sizes(place.put([2, 1]))
    place.check(vectors.expand(), [2.0, 0, 1])
    place.check(vectors.pop(100), [0.0, 2])


def test_records_and_copies(device):
    hit = np.dtype([("x", "float32"), ("id", "int16")])
    vectors = gpucoll.FixedVec(hit, 1, 4, device=device)
    vectors.push([(0.5, 1), (1.5, 2)])
    vectors.push([])
    copy = vectors.copy(device="cpu")
    vectors.clear()
    assert (len(copy), copy.capacity, copy[0].tolist()) == (1, 4, [(0.5, 1), (1.5, 2)])


def test_values_are_never_converted_silently(device):
    vectors = gpucoll.FixedVec("int32", 1, 4, device=device)
    with pytest.raises(TypeError, match="values has dtype int64, and must have int32"):
        vectors.push(np.array([1]))
    for value in (1.5, 2**31):
        with pytest.raises(ValueError, match="values holds a value that int32 cannot"):
            vectors.push([value])
    with pytest.raises(ValueError, match=r"values has shape \(2,\), and each element has \(3,\)"):
        gpucoll.FixedVec(("int32", 3), 1, 4, device=device).push([1, 2])
    assert vectors.usage().used == 0

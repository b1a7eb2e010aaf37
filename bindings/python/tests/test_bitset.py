import operator

import gpucoll
import numpy as np
import pytest


def bitset(size, indices, device):
    made = gpucoll.Bitset(size, device=device)
    made.set(indices)
    return made


def test_default_device_and_lists():
    b = gpucoll.Bitset(1000)
    b.set([999, 3, 3, -1])
    assert (b.size, b.count(), b.to_indices().tolist()) == (1000, 2, [3, 999])
    assert [index in b for index in (3, 4, -1, 1000)] == [True, False, False, False]


def test_set_reset_and_test(place, rng):
    indices, flags = rng.integers(0, 10_007, 5000), np.zeros(10_007, bool)
    flags[indices] = True
    b = gpucoll.Bitset(flags.size, device=place.device)
    changed = place.get(b.set(place.put(indices), changed=True))
    assert np.array_equal(np.sort(indices[changed]), np.unique(indices))
    b.reset(place.put(indices[:100]))
    flags[indices[:100]] = False
    assert (b.count(), b.count(10, 5000)) == (flags.sum(), flags[10:5000].sum())
    place.check(b.test(place.put(indices)), flags[indices])
    place.check(b.to_indices(), np.flatnonzero(flags))
    place.check(b.to_flags(), flags)


def test_bad_index_is_skipped_and_reported(place):
    b = gpucoll.Bitset(10, device=place.device)
    with pytest.raises(IndexError, match="gpucoll_bitset_set_batch"):
        b.set(place.put([1, 10, 2]))
    place.check(b.to_indices(dtype="int32"), [1, 2], "int32")


def test_rank_select_find_and_claim(place):
    b = bitset(8, [1, 4, 5], place.device)
    place.check(b.rank(place.put([0, 5, 8, 9])), [0, 2, 3, -1])
    place.check(b.select(place.put([2, 3])), [5, -1])
    place.check(b.find(place.put([2, 6])), [4, 1])
    place.check(b.find(place.put([5]), False, backward=True), [3])
    place.check(b.claim(3), [0, 2, 3])
    place.check(b.claim(100), [6, 7])


def test_assign_import_and_like(place, rng):
    flags = rng.random(77) < 0.5
    b = gpucoll.Bitset(77, device=place.device)
    b.import_bytes(np.packbits(np.r_[[True] * 3, flags], bitorder="little").tobytes(), 3)
    place.check(b.to_flags(like=place.put([0])), flags)
    b.assign(place.put(~flags))
    place.check(b.to_flags(), ~flags)


@pytest.mark.parametrize(
    ("name", "op"), [("and", "and"), ("or", "or"), ("xor", "xor"), ("sub", "andnot")]
)
def test_combinations(device, name, op):
    left, right = {1, 2, 64, 99}, {2, 3, 99}
    expected = sorted(getattr(operator, f"__{name}__")(left, right))
    a, b = bitset(100, list(left), device), bitset(100, list(right), device)
    assert getattr(operator, f"__{name}__")(a, b).to_indices().tolist() == expected
    assert a.count_with(op, b) == len(expected)
    assert getattr(operator, f"i{name}")(a, b) is a
    assert a.to_indices().tolist() == expected


def test_fill_resize_and_copy(device):
    b = gpucoll.Bitset(6, device=device)
    b.fill()
    b.fill("flip", 1, 4)
    b.resize(5)
    b.resize(100)
    copies = b.copy(), b.copy(device="cpu").copy(device=device)
    b.fill("reset")
    assert [copy.to_indices().tolist() for copy in copies] == [[0, 4]] * 2
    with pytest.raises(ValueError, match="gpucoll_bitset_combine"):
        b | gpucoll.Bitset(7, device=device)


def test_a_set_serves_as_flags(place):
    b, x = bitset(100, [7, 42, 43], place.device), place.put(np.arange(100) * 2)
    assert gpucoll.nonzero(b).tolist() == [7, 42, 43]
    assert (gpucoll.reduce(b), gpucoll.vote_groups(b, 64).tolist()) == (3, [True, False])
    place.check(gpucoll.select(x, b), [14, 84, 86])
    b.reset(place.put([42]))
    place.check(gpucoll.nonzero(b), [7, 43])
    vectors, other = gpucoll.FixedVec("int64", 1, 9, device=place.device), ~b
    vectors.push(x, flags=b)
    place.check(vectors[0], [14, 86])
    other.assign(b)
    place.check(other.to_indices(), [7, 43])
    b.resize(1)


def test_invert_and_numpy_integers(device):
    b = bitset(300, [255], device)
    assert np.uint8(255) in b and np.uint8(255) not in ~b and np.int8(-1) not in b
    assert ((~b).count(), b.count()) == (299, 1)
    assert gpucoll.FixedVec("int8", 300, 1, device=device)[np.uint8(255)].size == 0

"""The hash set, factorize, runs and repeat."""

import gpucoll
import numpy as np
import pytest
from gpucoll import _factorize
from places import FLOATS


def by_first_appearance(keys):
    _, first, ids = np.unique(keys, True, True, axis=0 if keys.ndim > 1 else None)
    return first.argsort().argsort()[ids.ravel()], keys[np.sort(first)]


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "int64"])
@pytest.mark.parametrize("shape", [(0,), (1000,), (1000, 1), (1000, 2), (300, 2, 2)])
def test_factorize(place, rng, dtype, shape):
    # The second time, it may use the same set.
    for _ in range(2):
        keys = rng.integers(-4, 40, shape).astype(dtype)
        for have, want in zip(gpucoll.factorize(place.put(keys)), by_first_appearance(keys)):
            place.check(have, want)


@pytest.mark.parametrize("kinds", [5, 150, 3000, 2**62])
@pytest.mark.parametrize("ordered", [False, True])
def test_factorize_finds_its_capacity(place, rng, monkeypatch, kinds, ordered):
    monkeypatch.setattr(_factorize, "_FIRST_ON_A_GPU", 100)
    keys = rng.integers(kinds, size=20_000)
    keys = np.sort(keys) if ordered else keys
    with gpucoll.queued():
        results = gpucoll.factorize(place.put(keys))
    for have, want in zip(results, by_first_appearance(keys)):
        place.check(have, want)


def test_factorize_hides_no_earlier_fault(place, monkeypatch):
    monkeypatch.setattr(_factorize, "_FIRST_ON_A_GPU", 4)
    full, keys = (
        gpucoll.FixedVec("int64", 1, 0, device=place.device),
        place.put([1] * 4 + [2, 3] * 9),
    )
    with pytest.raises(OverflowError, match="push_batch"), gpucoll.queued():
        full.push(keys)
        gpucoll.factorize(keys)


def test_factorize_of_strings_and_lists():
    ids, uniques = gpucoll.factorize(["b", "ab", "b"])
    assert (ids.tolist(), uniques.tolist()) == ([0, 1, 0], ["b", "ab"])


def test_erased_ids_are_given_out_again(place):
    table = gpucoll.HashSet("int64", 4, device=place.device)
    table.insert(place.put([70, 20, 50, 10]))
    place.check(table.erase(place.put([[10, 9], [20, 10]])), [[3, -1], [1, -1]])
    place.check(table.keys(), [70, 0, 50, 0])
    place.check(table.held(), [True, False, True, False])
    assert (len(table), 20 in table, 0 in table) == (2, False, False)
    with pytest.raises(ValueError, match="4 ids"):
        table.resize(3)
    assert table.capacity == 4
    place.check(table.insert(place.put([5, 70, 6])), [1, 0, 3])


def test_a_set_with_no_capacity_grows(place, rng):
    table, keys = gpucoll.HashSet("int64", device=place.device), rng.integers(30000, size=200000)
    ids = [place.get(table.insert(place.put(part))) for part in np.split(keys, [3, 2000, 9000])]
    first = keys[np.sort(np.unique(keys, return_index=True)[1])]
    place.check(table.keys(), first)
    np.testing.assert_array_equal(first[np.concatenate(ids)], keys)
    assert len(first) <= table.capacity <= 4 * len(first)
    assert repr(table.copy()) == f"HashSet('int64', device={table.device!r})"


def test_a_set_does_not_grow_under_a_view(device):
    table = gpucoll.HashSet("int64", device=device)
    table.insert([4])
    view = table.view()
    assert table.insert([5, 4]).tolist() == [1, 0]
    with pytest.raises(BufferError, match="view"):
        table.insert(np.arange(5000))
    del view
    assert table.insert(np.arange(5000))[-1] == 4999


def test_hash_set(place):
    table = gpucoll.HashSet("int64", 4, device=place.device)
    ids, fresh = table.insert(place.put([[70, -1], [70, 0]]), fresh=True)
    place.check(ids, [[0, 1], [0, 2]])
    place.check(fresh, [[True, True], [False, True]])
    place.check(table.find(place.put([0, 5, 70])), [2, -1, 0])
    assert [key in table for key in (70, np.int8(-1), 5, 0.5, 2**64)] == [True] * 2 + [False] * 3
    place.check(table.keys(), [70, -1, 0])
    assert (len(table), table.capacity, table.dtype) == (3, 4, np.int64)
    copy = table.copy(device="cpu")
    table.clear()
    assert (len(table), copy.keys(like=np.zeros(1)).tolist()) == (0, [70, -1, 0])
    assert repr(copy) == "HashSet('int64', 4, device='cpu')"


def test_overflow_resize_and_retry(place):
    table, keys = gpucoll.HashSet(("int32", 2), 2, device=place.device), [[3, 4], [1, 2], [5, 6]]
    table.insert([1, 2])
    with pytest.raises(OverflowError, match="capacity is 2") as raised:
        table.insert(place.put(keys, "int32"))
    place.check(raised.value.result, [-1, 0, -1])
    table.resize(capacity=table.usage().demand)
    place.check(table.insert(place.put(keys, "int32")), [1, 0, 2])
    assert (5, 6) in table and (6, 5) not in table
    place.check(table.keys(), [[1, 2], [3, 4], [5, 6]], "int32")
    with pytest.raises(ValueError, match=r"key has shape \(\), and must have \(2,\)"):
        assert 5 in table
    view = table.view()
    with pytest.raises(BufferError, match="cannot resize a HashSet"):
        table.resize(9)
    del view
    pytest.importorskip("pyarrow")
    assert table.to_arrow().to_pylist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    "dtype", ["float32", "bfloat16", ("float64", 2), "i4,f4", np.dtype("i1,i4", align=True)]
)
def test_keys_whose_bytes_would_mislead(dtype):
    with pytest.raises(TypeError, match="compared by their bytes"):
        gpucoll.HashSet(dtype, 1)


@pytest.mark.parametrize("share", [0.1, 0.5])
@pytest.mark.parametrize("size", [0, 1, 1000, 30_000, 2_200_000])
def test_runs(place, rng, size, share):
    x = (rng.random(size) < share).cumsum().astype("int16") % 3
    starts = np.flatnonzero(np.diff(x, prepend=-1))
    with gpucoll.queued():
        heads, offsets, owners = gpucoll.runs(place.put(x), owners=True)
    place.check(heads, x[starts])
    place.check(offsets, np.append(starts, size))
    place.check(owners, np.repeat(np.arange(len(starts)), np.diff(starts, append=size)))


@pytest.mark.parametrize("dtype", FLOATS)
def test_runs_of_floats(place, dtype):
    heads, offsets = gpucoll.runs(place.put_floats([[0.0, -0.0, np.nan], [-np.nan, 2, 2]], dtype))
    np.testing.assert_array_equal(place.floats(heads, dtype), [0, np.nan, 2])
    place.check(offsets, [0, 2, 4, 6])


def test_repeat(place, rng):
    sizes = rng.integers(0, 9, 1000)
    place.check(gpucoll.repeat(place.put(sizes)), np.repeat(np.arange(1000), sizes))
    owners, ranks = gpucoll.repeat(place.put([2, -1, 3], "int32"), ranks=True)
    place.check(owners, [0, 0, 2, 2, 2])
    place.check(ranks, [0, 1, 0, 1, 2])
    place.check(gpucoll.repeat(place.put([0])), [], "int64")
    with pytest.raises(IndexError, match="`sizes`"):
        gpucoll.repeat(place.put([1, -2]))
    with pytest.raises(MemoryError, match="sizes add up"):
        gpucoll.repeat(place.put([2**62] * 5))

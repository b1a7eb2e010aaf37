"""No value wraps, is rounded, is invented or is dropped without a word."""

import gpucoll
import numpy as np
import pytest
from places import Place

LARGEST = 2**31 - 1


@pytest.mark.parametrize("dtype", ["int32", "uint32"])
@pytest.mark.parametrize(("op", "total"), [("add", LARGEST + 2**30), ("mul", LARGEST * 2**30)])
def test_totals_of_32_bits_widen(place, dtype, op, total):
    x = place.put([LARGEST, 2**30], dtype)
    wide = "uint64" if dtype == "uint32" and place.framework != "torch" else "int64"
    for running in (
        gpucoll.scan(x, op),
        gpucoll.scan_groups(x, 2, op),
        gpucoll.scan_segments(x, [0, 2], op),
        gpucoll.scan_affine(1, x) if op == "add" else gpucoll.scan_affine(x, 0, init=1),
    ):
        place.check(running, [LARGEST, total], wide)
    for totals in (
        gpucoll.reduce(x, op).reshape(1),
        gpucoll.reduce_groups(x, 2, op),
        gpucoll.reduce_segments(x, [0, 2], op),
        gpucoll.reduce_rows(x, [0, 2], op),
        gpucoll.reduce_rows(x, [0, 2], op, indices=[1, 0]),
    ):
        place.check(totals, [total], wide)


def test_dtype_and_out_keep_32_bits(place):
    x = place.put([LARGEST, 1], "int32")
    place.check(gpucoll.reduce(x, dtype="int32"), -(2**31), "int32")
    place.check(gpucoll.reduce_rows(x, [0, 2], dtype="int32"), [-(2**31)], "int32")
    place.check(gpucoll.reduce(x, "max"), LARGEST, "int32")
    if place.mutable:
        place.check(gpucoll.scan(x, out=x), [LARGEST, -(2**31)], "int32")


@pytest.mark.parametrize("name", ["jax-cpu", "jax-cuda"])
def test_an_unsigned_sum_stays_unsigned_in_32_bits(name):
    place = Place(name)
    with place.module.enable_x64(False):
        x = place.put(np.full(9 << 20, 255, "uint8"))
        place.check(gpucoll.reduce(x), 2406481920, "uint32")
        place.check(gpucoll.reduce_rows(x, [0, x.size]), [2406481920], "uint32")


def test_an_unsigned_product_stays_unsigned():
    assert gpucoll.reduce(np.full(63, 2, "uint8"), "mul") == 2**63


@pytest.mark.parametrize(
    ("dtype", "identities"),
    [("bool", (0, 1, 1)), ("uint8", (0, 255, 255)), ("int16", (-32768, 32767, -1))],
)
def test_the_identity_is_that_of_the_input(place, dtype, identities):
    x = place.put([0], dtype)
    for op, identity in zip(("max", "min", "and"), identities):
        place.check(gpucoll.reduce_segments(x, [0, 0, 1], op), [identity, 0])
        place.check(gpucoll.reduce_rows(x, [0, 0, 1, 2], op, indices=[-1, 0]), [identity] * 2 + [0])
        place.check(gpucoll.scan(x, op, exclusive=True), [identity])
        place.check(gpucoll.reduce(x[:0], op), identity)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_regrouping_makes_no_nan(place, dtype):
    twos, ones = np.full(50_001, 2, dtype), np.ones(50_001, dtype)
    twos[0], ones[0] = 0, np.inf
    place.check(gpucoll.scan(place.put(twos), "mul"), 0 * twos)
    place.check(gpucoll.scan_affine(0.9, place.put(ones)), np.inf * ones)
    place.check(gpucoll.scan_affine(2, place.put(0 * twos)), 0 * twos)


def test_a_search_rounds_neither_side(place):
    tenth = place.put([0.1], "float32")
    place.check(gpucoll.search(place.put([2.0**53]), [2**53]), [0])
    place.check(gpucoll.search(tenth, [0.1], "right"), [0])
    place.check(gpucoll.search([0.1, 0.5], tenth, "left"), [1])
    place.check(gpucoll.search([0, 1, 2], tenth, "left"), [1])
    place.check(gpucoll.search(place.put([1, 2], "int32"), [1.5, 2**40], "left"), [1, 2])
    for keys, queries in ([2.0**53], [2**53 + 1]), ([2**53 + 1], [0.5]):
        with pytest.raises(ValueError, match="cannot"):
            gpucoll.search(place.put(keys), queries)
    assert gpucoll.search([2.0**53], [2**53 + 1]).tolist() == [-1]


def test_a_comparison_rounds_only_a_python_float(place):
    tenth = place.put([0.1], "float32")
    place.check(gpucoll.zip(tenth, "eq", 0.1), [True])
    for precise in (np.float64(0.1), [0.1]):
        place.check(gpucoll.zip(tenth, "gt", precise), [True])
    place.check(gpucoll.zip(place.put([2**24], "float32"), "lt", 2**24 + 1), [True])
    place.check(gpucoll.zip(place.put([2, 3], "uint8"), "lt", 2.5), [True, False])
    with pytest.raises(ValueError, match="b holds a value that float64 cannot"):
        gpucoll.zip(place.put([2.0**53]), "eq", 2**53 + 1)


def test_an_array_is_not_cast_in_silence(place):
    x = place.put([1, 2], "int32")
    place.check(gpucoll.scan(x, init=place.put(2**40)), [2**40 + 1, 2**40 + 3])
    place.check(gpucoll.scan(x, "max", init=place.put(7.0)), [7, 7], "int32")
    for init in (place.put(2**40), place.put(0.5)):
        with pytest.raises(ValueError, match="init holds a value that int32 cannot"):
            gpucoll.reduce(x, init=init, dtype="int32")
        with pytest.raises(ValueError, match="init holds a value that int32 cannot"):
            gpucoll.scan_affine(x, x, init=init, dtype="int32")
    for weights in ([-2, 1], place.put([-2, 1], "int8")):
        place.check(gpucoll.reduce_rows(place.put([1, 1], "uint32"), [0, 2], weights=weights), [-1])
        with pytest.raises(ValueError, match="weights holds a value that uint64 cannot"):
            gpucoll.reduce_rows(place.put([1, 1], "uint64"), [0, 2], weights=weights)
    place.check(gpucoll.scan_affine(-1, place.put([1, 0], "uint32")), [1, -1])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_a_number_does_not_become_infinite(dtype):
    stack = gpucoll.FixedVec(dtype, 1, 1, device="cpu")
    with pytest.raises(ValueError, match=f"values holds a value that {dtype} cannot"):
        stack.push([1e300])
    stack.push([np.inf])
    assert gpucoll.reduce(stack.arena) == np.inf


def test_bools_are_not_subtracted():
    for call in (lambda x: gpucoll.zip(x, "sub", True), lambda x: gpucoll.map(x, "neg")):
        with pytest.raises(TypeError, match="of bools may be negative"):
            call(np.array([False, True]))


def test_surplus_values_are_refused(place):
    vectors = gpucoll.VecArray("int64", 2, 9, device=place.device)
    sizes, values = place.put([1, -1]), place.put([1, 2, 3, 4])
    with pytest.raises(ValueError, match="values has 4 elements, and the sizes add up to 1"):
        vectors.assign(sizes, values)
    assert vectors.usage().used == 0
    with pytest.raises(ValueError, match="sizes add up to"), gpucoll.queued():
        vectors.assign(sizes, values)
    with gpucoll.queued():
        vectors.assign(place.put([3, 1]), values)
    place.check(vectors[1], [4])


def test_shapes_that_do_not_pair_are_refused(device):
    wide, tall = np.zeros((2, 3), int), np.zeros((3, 2), int)
    vectors, stacks = (
        kind(int, 6, 6, device=device) for kind in (gpucoll.VecArray, gpucoll.FixedVec)
    )
    for call in (
        lambda: vectors.group(wide, tall),
        lambda: vectors.alloc(tall, wide),
        lambda: vectors.assign(tall, [], wide),
        lambda: stacks.push(tall, wide),
        lambda: stacks.push(tall, flags=wide),
        lambda: gpucoll.reduce_rows([1], [0, 6], indices=tall, weights=wide),
    ):
        with pytest.raises(ValueError, match=r"has shape \(2, 3\), and \w+ has \(3, 2\)"):
            call()
    vectors.group(wide.ravel(), tall)
    assert len(vectors[0]) == 6


def test_scattered_rows_do_not_mix(place, rng):
    rows = np.repeat(np.arange(40_000)[:, None], 33, 1)
    out = gpucoll.scatter(place.put(rows), place.put(np.arange(40_000) % 5), place.put(rows[:5]))
    assert (place.get(out) == place.get(out)[:, :1]).all()
    assert (place.get(out)[:, 0] % 5).tolist() == [0, 1, 2, 3, 4]

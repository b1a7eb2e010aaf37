"""Loop bodies, strided arrays and partitions."""

import gpucoll
import numpy as np
import pytest
from places import Place


def test_a_body_writes_its_arrays_and_totals(place, rng):
    x, groups = rng.integers(0, 100, 5000), rng.integers(0, 7, 5000)
    output = place if place.mutable else Place("numpy-cpu")
    y, total, sums = (output.put(np.ones(shape)) for shape in ((50, 100), (), 7))
    gpucoll.for_each(
        len(x),
        "y[i] += a * x[i]; if (x[i] > least) { total += y[i]; sums[groups[i]] -= x[i]; }",
        x=place.put(x),
        groups=place.put(groups),
        y=y,
        total=total,
        sums=sums,
        a=0.5,
        least=20,
        unused=None,
    )
    output.check(y, (1 + x / 2).reshape(50, 100))
    output.check(total, 1 + (1 + x / 2)[x > 20].sum())
    output.check(sums, 1 - np.bincount(groups, x * (x > 20)))


def test_numbers_have_their_own_types():
    out = np.zeros(4)
    body = "out[0] = whole << 40; out[1] = real; out[2] = single * 3; out[3] = count + body;"
    gpucoll.for_each(
        1, body, out=out, whole=1, real=0.1, single=np.float32(0.1), count=True, body=2
    )
    assert out.tolist() == [2**40, 0.1, np.float32(0.1) * np.float32(3), 3]
    with pytest.raises(ValueError, match="whole"):
        gpucoll.for_each(1, "out[i] = whole", out=out, whole=2**63)


def test_an_array_of_bools_stays_one(place):
    if not place.mutable:
        return
    flags = place.put([False] * 3)
    gpucoll.for_each(3, "flags[i] = x[i]", flags=flags, x=place.put([256, 0, 0.5]))
    assert place.get(flags).view("uint8").tolist() == [1, 0, 1]


@pytest.mark.parametrize("body", ["x[i] = 1", "x /* [ */ [k[i] & 1] += 1", "if (k[i]) x[0] = ']'"])
def test_what_cannot_be_written_is_refused(place, body):
    x = place.put([1, 2]) if not place.mutable else np.broadcast_to(1, 2)
    for array in x, [1, 2]:
        with pytest.raises(ValueError, match="x is written"):
            gpucoll.for_each(2, body, x=array, k=[0, 1])


def test_errors_name_their_place_and_faults_their_array(place):
    x, out = place.put([1, 2]), np.zeros(2, int)
    with pytest.raises(ValueError, match="line 2, column 3: `z` is neither"):
        gpucoll.for_each(2, "out[i] =\n  z[i]", out=out)
    with pytest.raises(ValueError, match="NUL"):
        gpucoll.for_each(2, "out[i] = 1;\0 out[i] = 2", out=out)
    with pytest.raises(TypeError, match="x has dtype complex"):
        gpucoll.for_each(2, "out[i] = x[i]", out=out, x=np.zeros(2, complex))
    output = place if place.mutable else Place("numpy-cpu")
    for body in (
        "out[i] = x[i + 1]",
        "out[i] = 2 / (1 - i)",
        "auto j = i; int i = j + 1; out[j] = x[i]",
    ):
        out = output.put([9, 9])
        with pytest.raises(IndexError):
            gpucoll.for_each(2, body, x=x, out=out)
        output.check(out, [2, 0])


@pytest.mark.parametrize("cut", [lambda x: x[:, 1], lambda x: x.T, lambda x: x[:, 1:]])
def test_a_body_writes_views(place, cut):
    if not place.mutable:
        return
    expected = np.arange(12).reshape(4, 3)
    x = place.put(expected)
    gpucoll.for_each(cut(expected).size, "x[i] += 100 * i", x=cut(x))
    cut(expected)[...] += 100 * np.arange(cut(expected).size).reshape(cut(expected).shape)
    place.check(x, expected)


@pytest.mark.parametrize("align", [False, True])
def test_a_body_writes_fields(align):
    dtype = np.dtype([("alive", "?"), ("x", "f4"), ("v", "f8")], align=align)
    p = np.array([(True, 1, 0.5), (False, 2, 0.5)], dtype)
    gpucoll.for_each(
        2, "if (alive[i]) x[i] += v[i]", **{name: p[name][::1] for name in dtype.names}
    )
    assert p.tolist() == [(True, 1.5, 0.5), (False, 2, 0.5)]
    gpucoll.for_each(2, "v[i] = i", v=p["v"][::-1])
    assert p["v"].tolist() == [1, 0]


def test_autograd_sees_only_the_writes():
    torch = Place("torch-cpu").module
    weight, x, y = torch.ones(2, requires_grad=True), torch.ones(2), torch.ones(2)
    kept, changed = (weight * x).sum(), (weight * y).sum()
    gpucoll.for_each(2, "y[i] = x[i] == 1", x=x, y=y)
    kept.backward()
    with pytest.raises(RuntimeError, match="inplace"):
        changed.backward()


def test_a_strided_array_is_read_where_it_lies(place, rng):
    values = rng.integers(0, 50, (1000, 3))
    x, column = place.put(values)[:, 1], values[:, 1]
    if place.mutable:
        assert gpucoll._inputs.read("x", x).holder is x
    place.check(gpucoll.sort(x), np.sort(column))
    place.check(gpucoll.gather(x, x), column[column])
    place.check(gpucoll.select(x, x), column[column > 0])
    place.check(gpucoll.zip(x, "mul", x), column * column)
    ids, uniques = gpucoll.factorize(x)
    np.testing.assert_array_equal(place.get(uniques)[place.get(ids)], column)


def test_strided_records_and_rows():
    p = np.array([(b"abc", 1), (b"de", 2), (b"abc", 3)], [("name", "S3"), ("n", "i4")])
    assert gpucoll.factorize(p["name"])[0].tolist() == [0, 1, 0]
    assert gpucoll.gather(p[::2], [1]).tolist() == [(b"abc", 3)]
    rows = gpucoll.HashSet(("int64", (2,)), 4, device="cpu")
    rows.insert([[0, 2]])
    assert np.arange(4)[::2] in rows
    assert np.arange(4)[:2] not in rows


def test_a_strided_input_may_lie_among_the_output(place):
    if not place.mutable:
        return
    x = place.put(np.arange(8))
    gpucoll.zip(x[::2], "add", x[1::2], out=x[:4])
    place.check(x, [1, 5, 9, 13, 4, 5, 6, 7])
    gpucoll.map(x[::2], "neg", out=x[2:6])
    place.check(x, [1, 5, -1, -9, -4, -6, 6, 7])
    with pytest.raises(ValueError, match="overlaps"):
        gpucoll.scan(x[1:], out=x[:-1])


def test_partition(place):
    order, places, offsets = gpucoll.partition(place.put([2, 0, -1, 2, 1]), 4)
    place.check(order, [1, 4, 0, 3, -1])
    place.check(places, [2, 0, -1, 3, 1])
    place.check(offsets, [0, 1, 2, 4, 4])
    with pytest.raises(IndexError, match="not below 2"):
        gpucoll.partition(place.put([2, 0]), 2)

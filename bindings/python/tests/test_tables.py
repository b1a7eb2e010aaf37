"""Tables, times and categories keep their meaning."""

import datetime

import gpucoll
import numpy as np
import pytest

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
LAST_DAY = np.array(["9999-12-31", "2020-01-01", "9999-12-31"], "M8[us]")
INSTANTS = np.array([1, 2, 1], "M8[ns]")
IDS = [0, 1, 0]


@pytest.fixture(params=["pandas", "pyarrow", "polars"])
def convert(request):
    """From pandas to each library's table or column."""
    if request.param == "polars":
        return pytest.importorskip("polars").from_pandas
    if request.param == "pyarrow":
        return lambda data: pa.table(data) if data.ndim > 1 else pa.array(data)
    return lambda data: data


@pytest.mark.parametrize(
    "columns",
    [
        (LAST_DAY, INSTANTS),
        (np.array([7, 8, 7]), np.array([5, 5, 5], "m8[ms]")),
        (np.array([2**63, 1, 2**63], "uint64"), np.array([-1, 0, -1], "int8")),
    ],
)
def test_each_column_keeps_its_type(convert, columns):
    table = convert(pd.DataFrame(dict(zip("ab", columns))))
    for keys, fields in (table, "ab"), (columns, ("f0", "f1")):
        ids, uniques = gpucoll.factorize(keys)
        assert ids.tolist() == IDS
        for field, column in zip(fields, columns):
            np.testing.assert_array_equal(uniques[field], column[:2], strict=True)
    known = gpucoll.HashSet([("b", columns[1].dtype), ("a", columns[0].dtype)], 2, device="cpu")
    assert known.insert(table).tolist() == known.find(columns[::-1]).tolist() == IDS


def test_times_are_not_forced_to_one_unit():
    table = pd.DataFrame({"a": LAST_DAY, "b": INSTANTS})
    assert gpucoll.gather(table, [2])["a"] == LAST_DAY[2]
    for keys in ([LAST_DAY[0], INSTANTS[0]], [LAST_DAY, INSTANTS], [1, np.timedelta64(1, "s")]):
        with pytest.raises((TypeError, ValueError), match="keys"):
            gpucoll.factorize(keys)
    days = gpucoll.HashSet("M8[D]", 1, device="cpu")
    for morning in (datetime.datetime(2020, 1, 1, 5), "2020-01-01T05"):
        with pytest.raises(ValueError, match="cannot"):
            days.insert([morning])
    assert days.insert([datetime.date(2020, 1, 1)]).tolist() == [0]
    assert gpucoll.factorize([pd.Timestamp(n) for n in (1, 2, 1)])[0].tolist() == IDS


def test_a_time_with_a_zone(convert):
    times = pd.to_datetime(["2020-01-01", "2020-06-01", "2020-01-01"]).tz_localize("Asia/Tokyo")
    ids, uniques = gpucoll.factorize(convert(pd.DataFrame({"k": [1, 1, 1], "t": times})))
    assert (ids.tolist(), uniques["t"][0]) == (IDS, np.datetime64("2019-12-31T15"))


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[ms]"])
def test_a_missing_time_is_a_null(convert, dtype):
    times = np.array([1, "NaT"], dtype)
    table = pd.DataFrame({"k": [1, 2], "t": times})
    for keys in (times, list(times), (table.k, times), convert(table.t), convert(table)):
        with pytest.raises(TypeError, match="holds a null"):
            gpucoll.factorize(keys)
    with pytest.raises(TypeError, match="keys holds a null"):
        gpucoll.HashSet(dtype, 2, device="cpu").insert(times)


def test_a_tuple_holds_columns(place):
    first, second = place.put([1, 1, 1, 2]), place.put([5, 6, 5, 5], "int32")
    ids, uniques = gpucoll.factorize((first, second))
    place.check(ids, [0, 1, 0, 2])
    assert list(map(tuple, uniques.tolist())) == [(1, 5), (1, 6), (2, 5)]
    known = gpucoll.HashSet(("int64", 2), 4, device=place.device)
    assert known.insert((first, second)).tolist() == [0, 1, 0, 2]
    assert known.find((second, first)).tolist() == [-1] * 4
    with pytest.raises(ValueError, match="columns of"):
        gpucoll.factorize((first, second[:3]))


def test_what_else_holds_columns():
    table = pd.DataFrame({"a": [1, 1, 1], "b": [5, 6, 5]})
    for keys in (([1, 1, 1], [5, 6, 5]), [table.a, table.b], ((1, 5), (1, 6), (1, 5)), (3, 4, 3)):
        assert gpucoll.factorize(keys)[0].tolist() == IDS
    with pytest.raises(TypeError, match="keys is a single value"):
        gpucoll.factorize(5)


def test_categories_of_text_are_their_codes(convert):
    sizes = pd.Series(pd.Categorical(["large", "small", "large"], ["small", "large"], ordered=True))
    assert gpucoll.factorize(convert(sizes))[0].tolist() == IDS
    assert gpucoll.factorize(convert(pd.DataFrame({"s": sizes, "k": 1})))[0].tolist() == IDS
    for column in (sizes, pa.array(sizes)):
        assert gpucoll.sort(column, order=True)[1].tolist() == [1, 0, 2]
    assert gpucoll.factorize(pd.cut([1, 9, 2], [0, 5, 10]))[0].tolist() == IDS


def test_two_columns_are_never_matched_by_their_codes(convert):
    left, right = (convert(pd.Series(list(text), dtype="category")) for text in ("ab", "bc"))
    known = gpucoll.HashSet("U1", 2, device="cpu")
    known.insert(left)
    assert known.find(right).tolist() == [1, -1]
    for call in (
        lambda: gpucoll.HashSet("int64", 2, device="cpu").insert(left),
        lambda: gpucoll.search(left, right),
        lambda: gpucoll.zip(left, "eq", right),
    ):
        with pytest.raises(TypeError, match="U1"):
            call()


def test_chunks_with_dictionaries_of_their_own():
    chunks = [pa.array(list(text)).dictionary_encode() for text in ("ab", "bca")]
    chunks.append(pa.DictionaryArray.from_arrays(pa.array([0, 2], "int32"), ["c", None, "c"]))
    assert gpucoll.factorize(pa.chunked_array(chunks))[0].tolist() == [0, 1, 1, 2, 0, 2, 2]


def test_ordered_numbers_are_not_ranked_by_value():
    column = pd.Series(pd.Categorical([1, 3, 2], [3, 1, 2], ordered=True))
    for given in (column, pa.array(column)):
        assert (
            gpucoll.factorize(given)[1].tolist()
            == gpucoll.gather(given, [0, 1, 2]).tolist()
            == [1, 3, 2]
        )
        for call in (
            gpucoll.sort,
            lambda x: gpucoll.top(x, 1),
            lambda x: gpucoll.reduce(x, "max"),
            lambda x: gpucoll.zip(x, "lt", 2),
        ):
            with pytest.raises(TypeError, match="ordered categories"):
                call(given)
    assert gpucoll.sort(pd.Categorical([1, 3, 2], ordered=True)).tolist() == [1, 2, 3]


def test_columns_of_text(convert):
    ids, uniques = gpucoll.factorize(convert(pd.Series(["b", "ab", "b"])))
    assert (ids.tolist(), uniques.tolist()) == (IDS, ["b", "ab"])
    with pytest.raises(ValueError, match="ends in a zero"):
        gpucoll.factorize([b"a", b"a\0"])


def test_a_column_is_not_rounded_for_a_search(convert):
    assert gpucoll.search(np.float32([0.1]), convert(pd.Series([0.1])), "right").tolist() == [0]

"""Lists, columns and buffers are read exactly, or refused."""

import array
import collections
import fractions
import re
import sys

import gpucoll
import numpy as np
import pytest

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
BIG = 2**53 + 1


class SpeaksArrow:
    """A column of a library that the package does not know."""

    def __init__(self, *chunks):
        column = pa.chunked_array(chunks)
        self.__arrow_c_stream__, self.__array__ = column.__arrow_c_stream__, column.__array__


def read(values):
    return gpucoll.gather(values, range(len(values)))


def pushed(dtype, values):
    vectors = gpucoll.FixedVec(dtype, 1, 9, device="cpu")
    vectors.push(values)
    return vectors[0].tolist()


@pytest.mark.parametrize(
    "column",
    [
        pa.array([0, None, 1]),
        pa.array([0.5, None]),
        pa.array([True, None]),
        pa.chunked_array([[0], [None, 1]]),
        pa.array([[1, None]], pa.list_(pa.int64(), 2)),
        pa.DictionaryArray.from_arrays([0, 1], pa.array([5, None])),
        pa.table({"a": [1, 2], "b": [3, None]}),
        [pa.array([1, None])],
        pd.Series([BIG, None], dtype="Int64"),
        pd.Series([True, None], dtype="boolean"),
        pd.Series([0.5, None], dtype="Float64"),
        pd.Series([1, None], dtype="int64[pyarrow]"),
        pd.Series([1, None], dtype="category"),
        pd.array([1, None]),
        pd.Index([1, None], dtype="Int64"),
        pd.DataFrame({"a": pd.array([1, None])}),
        SpeaksArrow([1, None]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_nulls_are_named(column):
    with pytest.raises(TypeError, match="flags holds a null"):
        gpucoll.nonzero(column)
    with pytest.raises(TypeError, match="values holds a null"):
        pushed("float64", column)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.chunked_array([[BIG], [], [2, 3]]), np.array([BIG, 2, 3])),
        (pa.chunked_array([], pa.int32()), np.array([], "int32")),
        (pa.array([None, 1, 2], pa.uint8())[1:], np.array([1, 2], "uint8")),
        (pa.array([True, False, True])[1:], np.array([False, True])),
        (pa.chunked_array([[True], [False]]), np.array([True, False])),
        (pa.array(np.array([1.5, np.nan], "float16")), np.array([1.5, np.nan], "float16")),
        (pa.array([7, 9, 7]).dictionary_encode(), np.array([7, 9, 7])),
        (pa.array([[1, 2], [3, 4]], pa.list_(pa.int64(), 2))[1:], np.array([[3, 4]])),
        (pa.table({"a": [1, 2], "b": [3, 4]}), np.array([[1, 3], [2, 4]])),
        (pa.py_buffer(b"\x80\x01"), np.array([128, 1], "uint8")),
        (pd.Series([BIG, 2], dtype="Int64"), np.array([BIG, 2])),
        (pd.Series([True, False], dtype="boolean"), np.array([True, False])),
        (pd.Series([True, False], dtype="bool[pyarrow]"), np.array([True, False])),
        (pd.Series([np.nan, 1], index=[1, 0]), np.array([np.nan, 1])),
        (pd.Series([7, 9, 7], dtype="category"), np.array([7, 9, 7])),
        (pd.RangeIndex(2), np.array([0, 1])),
        (pd.DataFrame({"a": [BIG, 2], "b": pd.array([3, 4])}), np.array([[BIG, 3], [2, 4]])),
        (pd.DataFrame({"a": [BIG], "b": np.int8([-1])}), np.array([[BIG, -1]])),
        ([BIG, np.uint64(2)], np.array([BIG, 2])),
        ([2**63, np.int8(1)], np.array([2**63, 1], "uint64")),
        ([np.array([BIG]), np.array([2], "uint64")], np.array([[BIG], [2]])),
        ([1, 0.5], np.array([1, 0.5])),
        (collections.deque([1, 2]), np.array([1, 2])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_exact_values(column, expected):
    np.testing.assert_array_equal(read(column), expected, strict=True)


def test_other_arrow_columns_with_and_without_pyarrow(monkeypatch):
    whole, holed = SpeaksArrow([1], [2]), SpeaksArrow([1, None])
    assert gpucoll.scan(whole).tolist() == [1, 3]
    whole.__array__, holed.__array__ = (lambda: np.array([1, 2])), (lambda: np.array([1, np.nan]))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert gpucoll.scan(whole).tolist() == [1, 3]
    with pytest.raises(TypeError, match="install pyarrow"):
        gpucoll.scan(holed)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([BIG, 0.5], f"mixes floats with {BIG}"),
        ([1, "2"], "mixes strings"),
        ([1, None], "holds None"),
        ([1, np.ma.masked], "masked"),
        ([np.ma.array([1, 2], mask=[0, 1])], "masked"),
        ([1, pd.NA], "holds a NAType"),
        ({1: 2}, "a dict"),
        ({1, 2}, "a set"),
        (pd.DataFrame({"a": [BIG], "b": [0.5]}), f"mixes floats with {BIG}"),
        (pa.array([[1], [2, 3]]), "Arrow type list"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_refusals(values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read(values)


@pytest.mark.parametrize(
    ("dtype", "values", "message"),
    [
        ("i8,i8", [[1, 2]], "a tuple for each record"),
        ("i8,i8", 1, "a tuple for each record"),
        ("i8,i8", [(1,)], "2 values in each record"),
        ("i8,i8", [(1.7, 3)], r"values\['f0'\] holds a value that int64 cannot"),
        ("i8,f8", [(1, None)], "holds None"),
        ([("a", "i4", 2)], [(1,)], r"must have \(2,\)"),
        ("int64", [np.nan], "that int64 cannot"),
        ("uint8", [np.int8(-1)], "that uint8 cannot"),
        ("int64", pd.Series([2**63], dtype="uint64"), "that int64 cannot"),
        ("bool", [2], "that bool cannot"),
        ("float32", ["1.5"], "dtype <U3"),
        ("float32", [1j], "dtype complex128"),
        ("S2", [b"abc"], r"that \|S2 cannot"),
        ("S2", [12], "dtype int64"),
        ("M8[D]", [np.datetime64("2020-01-01T05")], "cannot"),
    ],
)
def test_elements_are_not_bent_to_fit(dtype, values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pushed(dtype, values)


def test_elements_that_fit():
    assert pushed("i8,u1", [[(BIG, 2.0)], [(np.uint64(3), True)]]) == [(BIG, 2), (3, 1)]
    assert pushed("int64", [BIG, np.uint64(2)]) == [BIG, 2]
    assert pushed("int32", pd.Series([1, 2])) == [1, 2]
    assert pushed("float32", [fractions.Fraction(1, 2), 2**70]) == [0.5, 2.0**70]
    assert pushed("S3", [b"ab", "c"]) == [b"ab", b"c"]


def test_none_is_no_operand():
    for call in (lambda x: gpucoll.zip(x, "add", None), lambda x: gpucoll.scan(x, init=[None])):
        with pytest.raises(TypeError, match="None"):
            call(np.zeros(2))


def test_arrow_bits(device):
    a, b = gpucoll.Bitset(8, device=device), gpucoll.Bitset(8, device=device)
    a.set([1, 7])
    b.assign(a.to_arrow())
    assert b.to_indices().tolist() == [1, 7]
    bits = a.to_arrow().buffers()[1]
    for packed in (bits, memoryview(bits), array.array("b", [-126]), [0x82], a, a.bytes):
        b.fill("reset")
        b.import_bytes(packed)
        assert b.to_indices().tolist() == [1, 7]


@pytest.mark.parametrize("dtype", ["int32", "float32"])
@pytest.mark.parametrize(
    "call",
    [
        gpucoll.reduce,
        gpucoll.scan,
        gpucoll.map,
        lambda x, op: gpucoll.zip(x, op, x),
        lambda x, op: gpucoll.reduce_rows(x, [0, 2], op),
        lambda x, op: gpucoll.reduce_rows(x, [0, 2], op, weights=x),
        lambda x, op: gpucoll.scatter_reduce(x, [0, 1], x.copy(), op),
    ],
)
def test_errors_advise_just_the_operators_that_work(call, dtype):
    def works(op):
        try:
            call(np.array([1, 2], dtype), op)
        except ValueError:
            return False
        return True

    with pytest.raises(ValueError, match="op is 'sum'") as raised:
        call(np.array([1, 2], dtype), "sum")
    advised = re.split(", ", str(raised.value).partition("one of: ")[2])
    assert set(advised) == set(filter(works, (*gpucoll._library.OPS, "mean")))

"""Saving and restoring containers."""

import copy
import io
import pickle
from pathlib import Path

import gpucoll
import numpy as np
import pytest
from gpucoll import _state
from places import run_python

STORED = Path(__file__).with_name("format_1")
"""Made once from `example`. Every later version must open these, so they are never made again."""

CLASSES = ["Bitset", "HashSet", "VecArray", "FixedVec"]
PAIR = np.dtype([("id", "i4"), ("tag", "S3")])


def example(name, device="cpu"):
    if name == "Bitset":
        made = gpucoll.Bitset(77, device=device)
        made.set([0, 9, 76])
    elif name == "HashSet":
        made = gpucoll.HashSet(PAIR, 9, device=device)
        made.insert([(7, b"a"), (0, b""), (-1, b"xyz"), (5, b"q"), (6, b"r")])
        made.erase([(6, b"r"), (7, b"a"), (-1, b"xyz")])
    elif name == "VecArray":
        made = gpucoll.VecArray(("float32", 2), 4, 12, device=device)
        made.assign([2, 1, 1], [[1, 2], [3, 4], [5, 6], [7, 8]], ids=[3, 0, 1])
        made.assign([2], [[9, 10], [11, 12]], ids=[0])
    else:
        made = gpucoll.FixedVec("int16", 3, 4, device=device)
        made.push([5, -6, 7], ids=[2, 0, 2])
    return made


def check_example(made):
    """Its contents, its capacity, and what later calls give."""
    if isinstance(made, gpucoll.Bitset):
        assert (made.size, made.to_indices().tolist()) == (77, [0, 9, 76])
    elif isinstance(made, gpucoll.HashSet):
        assert (made.dtype, made.capacity, len(made)) == (PAIR, 9, 2)
        assert made.held().tolist() == [False, True, False, True, False]
        assert made.keys().tolist() == [(0, b""), (0, b""), (0, b""), (5, b"q"), (0, b"")]
        keys = [(1, b"n"), (5, b"q"), (2, b"n"), (0, b""), (3, b"n"), (4, b"n")]
        assert made.insert(keys).tolist() == [0, 3, 2, 1, 4, 5]
    elif isinstance(made, gpucoll.VecArray):
        assert (made.dtype, len(made), made.capacity) == (np.dtype(("float32", 2)), 4, 12)
        assert made.expand().tolist() == [[9, 10], [11, 12], [7, 8], [1, 2], [3, 4]]
        assert np.asarray(made.slots).tolist() == [4, 3, 0, 0]
        assert made.alloc([6], ids=[2]).tolist() == [6]
    else:
        assert (made.dtype, len(made), made.capacity) == (np.int16, 3, 4)
        assert [made[k].tolist() for k in range(3)] == [[-6], [], [5, 7]]
        assert made.push([1], ids=[2], positions=True).tolist() == [2]


@pytest.mark.parametrize("name", CLASSES)
def test_format_1_still_opens(name, device):
    with np.load(STORED / f"{name}.npz") as state:
        check_example(getattr(gpucoll, name).from_state_dict(state, device=device))


def test_a_pickle_of_format_1_from_a_gpu_opens_anywhere():
    containers = pickle.loads((STORED / "from_a_gpu.pickle").read_bytes())
    assert [type(made).__name__ for made in containers] == CLASSES
    for made in containers:
        assert made.device == gpucoll.Bitset(0).device
        check_example(made)


@pytest.mark.parametrize("name", CLASSES)
def test_a_state_is_plain_arrays_of_any_framework(name, place):
    original = example(name, place.device)
    state = original.state_dict()
    for array in state.values():
        assert type(array) is np.ndarray and array.dtype.kind in "iu" and array.flags.owndata
    del original
    moved = {key: place.put(array) for key, array in state.items()}
    for device in ("cpu", place.device):
        made = getattr(gpucoll, name).from_state_dict(moved, device=device)
        assert made.device.startswith(device)
        np.testing.assert_equal(made.state_dict(), state)
        check_example(made)


@pytest.mark.parametrize("name", CLASSES)
def test_pickle_and_deepcopy(name, device):
    original = example(name, device)
    original.label = "mine"
    for made in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
        assert (type(made), made.device, made.label) == (type(original), device, "mine")
        check_example(made)
    check_example(original)


@pytest.mark.parametrize("name", CLASSES)
def test_torch_save_and_safetensors(name, device):
    torch, file = pytest.importorskip("torch"), io.BytesIO()
    torch.save({"table": example(name, device)}, file)
    file.seek(0)
    check_example(torch.load(file, weights_only=False)["table"])
    safetensors = pytest.importorskip("safetensors.numpy")
    state = safetensors.load(safetensors.save(example(name, device).state_dict()))
    check_example(getattr(gpucoll, name).from_state_dict(state, device=device))


def test_a_pickle_opens_in_a_new_process(tmp_path):
    (tmp_path / "set").write_bytes(pickle.dumps(example("HashSet")))
    source = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).find([(5, b'q')]))"
    assert run_python(source, str(tmp_path / "set")) == "[3]\n"


PADDED = np.dtype([("a", "u1"), ("b", [("c", "f8", (2, 3)), ("é", "U2")])], align=True)


@pytest.mark.parametrize(
    "dtype", ["bool", "uint64", "bfloat16", ("float8_e5m2", 3), "M8[ms]", "V5", PADDED]
)
@pytest.mark.parametrize("kind", [gpucoll.VecArray, gpucoll.FixedVec])
def test_every_dtype_and_empty_shape_returns(kind, dtype, device):
    for shape in ((0, 0), (0, 5), (3, 0), (2, 2)):
        original = kind(dtype, *shape, device=device)
        made = copy.deepcopy(original)
        assert (made.dtype, made.usage()) == (original.dtype, original.usage())


def test_refusals_are_forgotten_and_growth_is_kept(device):
    array = gpucoll.VecArray("int8", 2, 3, device=device)
    with pytest.raises(OverflowError):
        array.assign([2, 2], [1, 2, 3, 4])
    made = copy.deepcopy(array)
    assert made.usage() == array.copy().usage()
    assert np.asarray(made.slots).tolist() == [0, 3]
    table = copy.deepcopy(gpucoll.HashSet("int32", device=device))
    assert table.insert(np.arange(5000, dtype="int32"))[-1] == 4999
    assert copy.deepcopy(gpucoll.Bitset(0, device=device)).size == 0


def damaged_forms(array):
    yield from (array[:-1], array[None], array.astype("float32"), np.concatenate([array, array]))
    yield from (None, "text", array.astype("int64") + 2**40, -1 - array.astype("int64"))
    for place in range(array.nbytes):
        flipped = array.copy()
        flipped.reshape(-1).view("uint8")[place] ^= 1 << place % 8
        yield flipped


@pytest.mark.parametrize("name", CLASSES)
def test_any_damage_is_a_value_error(name):
    kind, state = getattr(gpucoll, name), example(name).state_dict()
    for key, array in state.items():
        with pytest.raises(ValueError, match=f"lacks '{key}'"):
            kind.from_state_dict({k: v for k, v in state.items() if k != key})
        for form in damaged_forms(array):
            with pytest.raises(ValueError, match=r"damaged|of the class"):
                kind.from_state_dict(state | {key: form})


def test_another_class_or_a_later_version_is_named():
    state = example("FixedVec").state_dict()
    with pytest.raises(ValueError, match="class 'FixedVec', and not of 'VecArray'"):
        gpucoll.VecArray.from_state_dict(state)
    with pytest.raises(ValueError, match=r"version 2.*later"):
        gpucoll.FixedVec.from_state_dict({"format": np.array([2])})
    with pytest.raises(TypeError, match="dict of arrays"):
        gpucoll.FixedVec.from_state_dict([])


@pytest.mark.parametrize(
    ("name", "key", "value", "words"),
    [
        ("Bitset", "size", [2**50], "do not take"),
        ("HashSet", "capacity", [4], "more ids"),
        ("HashSet", "held", np.ones(5, "uint8"), "twice"),
        ("HashSet", "held", np.ones(4, "uint8"), "differ"),
        ("HashSet", "dtype", np.frombuffer(b'"<i4"', "uint8"), "size of its dtype"),
        ("HashSet", "dtype", np.frombuffer(b'"O"', "uint8"), "dtype cannot be read"),
        ("VecArray", "slots", [5, 3, 0, 0], "outside"),
        ("VecArray", "slots", [4, 3, 13, 0], "outside"),
        ("VecArray", "sizes", [2**63 - 1, 1, 0, 2], "outside"),
        ("VecArray", "capacity", [5], "more elements"),
        ("FixedVec", "sizes", [1, 1, 2], "do not count"),
        ("FixedVec", "capacity", [1], "longer"),
    ],
)
def test_an_inconsistent_state_is_refused_whatever_its_checksum(name, key, value, words):
    state = example(name).state_dict() | {key: np.asarray(value)}
    del state["checksum"]
    with pytest.raises(ValueError, match=words):
        getattr(gpucoll, name).from_state_dict(state | {"checksum": _state._checksum(state)})

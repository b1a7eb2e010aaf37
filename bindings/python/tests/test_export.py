"""Containers lend their memory, through DLPack, Arrow and views."""

import gc
import weakref

import gpucoll
import numpy as np
import pytest
from gpucoll import _dlpack, _native
from places import PLACES, Place


def grouped(device, dtype="int32", values=(10, 20, 30)):
    vectors = gpucoll.VecArray(dtype, 3, 3, device=device)
    vectors.group([2, 0, 2], values)
    return vectors


def test_dlpack(place):
    vectors = grouped(place.device)
    place.check(place.from_dlpack(vectors.arena), [20, 10, 30], "int32")
    place.check(place.from_dlpack(vectors.slots), [0, 1, 1])
    place.check(place.from_dlpack(vectors.sizes), [1, 0, 2])
    b = gpucoll.Bitset(10, device=place.device)
    b.set([0, 9])
    place.check(place.from_dlpack(b), [1, 2], "uint8")
    place.check(place.from_dlpack(gpucoll.Bitset(0, device=place.device)), [], "uint8")


@pytest.mark.parametrize("name", [name for name in PLACES if "jax" not in name])
def test_an_array_keeps_its_container(name):
    place = Place(name)
    vectors = gpucoll.FixedVec("int32", 2, 2, device=place.device)
    vectors.push([7], [1])
    arena, alive = place.from_dlpack(vectors.arena), weakref.ref(vectors)
    arena[1, 0] += 1
    assert vectors[1].tolist() == [8]
    with pytest.raises(BufferError, match="cannot resize a FixedVec"):
        vectors.resize(capacity=9)
    del vectors
    gc.collect()
    assert alive() is not None
    place.check(arena, [[0, 0], [8, 0]], "int32")
    del arena
    gc.collect()
    assert alive() is None


def test_memory_is_an_input_and_downloads(device):
    vectors = grouped(device)
    assert gpucoll.scan(vectors.sizes).tolist() == [1, 1, 3]
    assert np.asarray(vectors.arena).tolist() == [20, 10, 30]
    assert np.from_dlpack(vectors.sizes, device="cpu").tolist() == [1, 0, 2]
    vectors.resize(capacity=9)


def test_bookkeeping_is_read_only():
    assert not np.from_dlpack(grouped("cpu").sizes).flags.writeable


def test_arrow(device):
    pytest.importorskip("pyarrow")
    b = gpucoll.Bitset(3, device=device)
    b.set([1])
    cases = [
        (b, [False, True, False]),
        (grouped(device), [[20], [], [10, 30]]),
        (grouped(device, ("int8", 2), [[1, 2], [3, 4], [5, 6]]), [[[3, 4]], [], [[1, 2], [5, 6]]]),
        (grouped(device, "S2", [b"ab", b"cd", b"ef"]), [[b"cd"], [], [b"ab", b"ef"]]),
        (gpucoll.VecArray("int32", 0, 0, device=device), []),
    ]
    for container, expected in cases:
        arrow = container.to_arrow()
        arrow.validate(full=True)
        assert arrow.to_pylist() == expected


def test_an_arrow_array_never_changes(device):
    pytest.importorskip("pyarrow")
    b, vectors = gpucoll.Bitset(3, device=device), grouped(device)
    bits, lists = b.to_arrow(), vectors.to_arrow()
    b.set([2])
    vectors.group([1, 1], [5, 6])
    vectors.resize(capacity=9)
    assert (bits.to_pylist(), lists.to_pylist()) == ([False] * 3, [[20], [], [10, 30]])


def test_arrow_shares_when_asked_to():
    pytest.importorskip("pyarrow")
    b, vectors = gpucoll.Bitset(3, device="cpu"), grouped("cpu")
    bits, lists = b.to_arrow(copy=False), vectors.to_arrow(copy=False)
    b.set([2])
    vectors.group([1, 1], [5, 6])
    del b, vectors
    gc.collect()
    assert (bits.to_pylist(), lists.to_pylist()) == ([False, False, True], [[], [5, 6], []])


def test_a_view_holds_the_container():
    b = gpucoll.Bitset(77, device="cpu")
    view = b.view()
    assert view["words"].tolist() == [[np.asarray(b.bytes).ctypes.data, 77, 0, 0]]
    with pytest.raises(BufferError):
        b.resize(1)
    del view
    b.resize(1)


def test_a_capsule_is_relabelled_for_a_gpu():
    array = np.zeros((2, 3), "int16")
    block = _native.describe(None, None, _dlpack.export(array, 3))
    assert (block.address, block.device) == (array.ctypes.data, 3)
    assert (block.dtype, block.shape) == (np.dtype("int16"), (2, 3))


def test_a_bfloat16_arena(place):
    if place.framework == "numpy":
        pytest.skip("NumPy's from_dlpack has no bfloat16")
    vectors = gpucoll.FixedVec("bfloat16", 1, 3, device=place.device)
    vectors.push([1.5, -2, 257])
    assert place.floats(place.from_dlpack(vectors.arena)).tolist() == [[1.5, -2, 256]]
    assert gpucoll.reduce(vectors.arena) == 255.5


@pytest.mark.parametrize("name", ["jax-cpu", "jax-cuda"])
def test_a_jax_array_never_changes(name):
    place = Place(name)
    jnp, vectors = place.module.numpy, grouped(place.device)
    taken = [take(vectors.arena) for take in (jnp.from_dlpack, jnp.asarray)]
    sizes, shared = jnp.from_dlpack(vectors.sizes), jnp.from_dlpack(vectors.arena, copy=False)
    vectors.group([1, 1, 1], [5, 6, 7])
    assert [(one + 0).tolist() for one in taken] == [[20, 10, 30]] * 2
    assert (sizes.tolist(), (shared + 0).tolist()) == ([1, 0, 2], [5, 6, 7])


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda", "cupy-cuda"])
def test_bookkeeping_cannot_be_written(name):
    place = Place(name)
    vectors, b = grouped(place.device), gpucoll.Bitset(3, device=place.device)
    for memory in (vectors.sizes, vectors.slots, b, b.bytes):
        array = place.from_dlpack(memory)
        array += 100
        assert array[0] >= 100
    assert ([one.tolist() for one in vectors], b.count()) == ([[20], [], [10, 30]], 0)
    shared = place.module.from_dlpack(vectors.sizes, copy=False)
    vectors.group([1], [5])
    place.check(shared, [0, 1, 0])


def test_numpy_shares_bookkeeping_and_older_consumers_do_not():
    vectors = grouped("cpu")
    shared = np.from_dlpack(vectors.sizes)
    vectors.group([1], [5])
    assert shared.tolist() == [0, 1, 0]
    assert _native.describe(None, None, vectors.sizes.__dlpack__()).address != shared.ctypes.data


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
@pytest.mark.parametrize("view", [lambda x: x, lambda x: x[:], lambda x: x.detach()])
@pytest.mark.parametrize("age", [False, True])
def test_autograd_learns_that_an_arena_was_refilled(name, view, age):
    place = Place(name)
    torch = place.module
    vectors, stack = (
        grouped(place.device, "float64"),
        gpucoll.FixedVec("f8", 1, 3, device=place.device),
    )
    for container, refill in (
        (vectors, lambda: vectors.group([0, 1, 2], [1, 2, 3])),
        (vectors, lambda: (vectors.clear(), vectors.assign([3], [4, 5, 6]))),
        (stack, lambda: stack.push([7])),
        (stack, lambda: stack.set_sizes([3])),
    ):
        weights, before = place.put([1.0] * 3).requires_grad_(), np.array(container.arena).ravel()
        losses = [(weights * view(torch.from_dlpack(container.arena))).sum() for _ in range(3)]
        if age:
            gc.collect()
        container.clear()
        losses[0].backward()
        place.check(weights.grad, before)
        refill()
        for loss in losses[1:]:
            with pytest.raises(RuntimeError, match="modified by an inplace operation"):
                loss.backward()

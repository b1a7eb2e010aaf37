"""Streams, graphs and the user's own kernels."""

import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gpucoll
import numpy as np
import pytest
from places import Place, run_python

SIZE = 100_000
SPIN_CYCLES = 100_000_000
SPIN = """
extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}
"""


def side_stream(place):
    """A stream that the default one does not wait for, and a way to keep it busy."""
    if place.framework == "torch":
        cuda = place.module.cuda
        return cuda.stream(cuda.Stream()), lambda: cuda._sleep(SPIN_CYCLES)
    spin = place.module.RawKernel(SPIN, "spin")
    spin.compile()
    stream = place.module.cuda.Stream(non_blocking=True)
    return stream, lambda: spin((1,), (1,), (np.int64(SPIN_CYCLES),))


def fill_late(x, delay):
    """Makes `x` all ones, but only once the current stream has been held up."""
    # Loading a kernel may wait for the device, so do that first.
    x += 0
    delay()
    x += 1


@pytest.fixture(params=["torch-cuda", "cupy-cuda"])
def streamed(request):
    return Place(request.param)


def test_calls_follow_the_current_stream(streamed):
    stream, delay = side_stream(streamed)
    with stream:
        x = streamed.put(np.zeros(SIZE, "int64"))
        gpucoll.scan(x)
        fill_late(x, delay)
        streamed.check(gpucoll.scan(x), np.arange(1, SIZE + 1))


def test_containers_are_ordered_across_streams(streamed):
    stream, delay = side_stream(streamed)
    b = gpucoll.Bitset(SIZE, device="cuda")
    b.count()
    with stream:
        x = streamed.put(np.zeros(SIZE, "int64"))
        b.assign(x)
        fill_late(x, delay)
        b.assign(x)
    assert b.count() == SIZE
    with stream:
        delay()
        b.fill("reset")
    streamed.check(streamed.from_dlpack(b), np.zeros(SIZE // 8, "uint8"))


def test_two_frameworks_in_one_call():
    torch, cupy = Place("torch-cuda"), Place("cupy-cuda")
    table = torch.put([10, 20])
    stream, delay = side_stream(cupy)
    with stream:
        indices = cupy.put([0, 0])
        fill_late(indices, delay)
        torch.check(gpucoll.gather(table, indices), [20, 20])


@pytest.mark.parametrize("like", ["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cuda"])
def test_like_does_not_hide_an_argument(streamed, like):
    model, vectors = Place(like), gpucoll.VecArray("int64", 2, 2, device="cuda")
    vectors.group([0, 1], [10, 20])
    example = model.put([0])
    stream, delay = side_stream(streamed)
    with stream:
        ids = streamed.put([0])
        vectors.expand(ids, like=example)
        fill_late(ids, delay)
        found = vectors.expand(ids, like=example)
        model.check(found, [20])


def test_a_set_is_read_after_its_latest_change(streamed):
    stream, delay = side_stream(streamed)
    b, x = gpucoll.Bitset(8, device="cuda"), streamed.put(np.arange(8))
    b.test(x)
    gpucoll.select(x, b)
    with stream:
        delay()
        b.fill("set", 6)
    streamed.check(gpucoll.select(x, b), [6, 7])


@pytest.mark.parametrize("reader", ["count", "numpy", "dlpack"])
def test_each_threads_own_default_stream(reader):
    place = Place("cupy-cuda")
    cupy, (_, delay) = place.module, side_stream(place)
    b, x = gpucoll.Bitset(8, device="cuda"), place.put([0] * 8)
    b.assign(x)
    fill_late(x.copy(), delay)
    cupy.cuda.Device().synchronize()

    def write():
        with cupy.cuda.Stream.ptds:
            fill_late(x, delay)
            b.assign(x)

    def read():
        with cupy.cuda.Stream.ptds:
            if reader == "count":
                return b.count()
            if reader == "numpy":
                return int(b.to_flags(like=np.zeros(1)).sum())
            return int(cupy.from_dlpack(b)[0]).bit_count()

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as another:
        one.submit(write).result()
        assert another.submit(read).result() == 8


def test_factorize_does_not_wait_for_other_streams():
    place = Place("torch-cuda")
    cuda, keys = place.module.cuda, place.put([7, 3, 7])
    other = cuda.Stream()
    gpucoll.factorize(keys)
    with cuda.stream(other):
        cuda._sleep(20 * SPIN_CYCLES)
    place.check(gpucoll.factorize(keys)[0], [0, 1, 0])
    assert not other.query()


def test_queued_raises_at_its_end(streamed):
    table, reached = streamed.put([10, 20]), []
    with pytest.raises(IndexError, match="gpucoll_gather"), gpucoll.queued():
        reached.append(gpucoll.gather(table, streamed.put([1, 2])))
    streamed.check(reached[0], [20, 0])
    streamed.check(gpucoll.gather(table, streamed.put([1])), [20])


def test_a_graph_replays_on_new_data():
    place = Place("torch-cuda")
    cuda, x, indices = place.module.cuda, place.put(np.zeros(SIZE, "int64")), place.put([SIZE - 1])
    b, graph = gpucoll.Bitset(SIZE + 1, device="cuda"), cuda.CUDAGraph()

    def step():
        b.set(gpucoll.gather(gpucoll.scan(x), indices))

    step()
    with gpucoll.queued(), cuda.graph(graph):
        step()
    x += 1
    graph.replay()
    place.check(b.to_indices(), [0, SIZE])


FIRST_CALL = """
import gpucoll, torch
x, graph = torch.zeros(1 << 20, dtype=torch.int32, device="cuda"), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    sums = gpucoll.scan(x)
    largest, _ = gpucoll.top(sums.view(2, -1), 1, axis=-1)
x += 1
graph.replay()
print(largest.tolist())
"""


def test_the_first_call_can_be_captured():
    Place("torch-cuda")
    assert run_python(FIRST_CALL) == f"[[{1 << 19}], [{1 << 20}]]\n"


def test_devices_may_not_be_mixed(streamed):
    with pytest.raises(ValueError, match="an array is on cuda:0, and the call runs on cpu"):
        gpucoll.Bitset(8, device="cpu").set(streamed.put([1]))


def test_the_raw_kernel_example(capsys):
    Place("cupy-cuda")
    runpy.run_path(str(Path(__file__).parents[1] / "examples/raw_kernel.py"), run_name="__main__")
    squares = {i * i % 1000 for i in range(1000)}
    ending_in_5 = sorted(square for square in squares if square % 10 == 5)
    assert capsys.readouterr().out == f"squares: {len(squares)}\nending in 5: {ending_in_5}\n"


def test_a_new_container_is_captured(streamed):
    keys, cuda = streamed.put([3, 1]), streamed.module.cuda
    known, b = gpucoll.HashSet("int64", 4, device="cuda"), gpucoll.Bitset(8, device="cuda")
    stack, vectors = (
        kind("int64", 1, 4, device="cuda") for kind in (gpucoll.FixedVec, gpucoll.VecArray)
    )
    two = streamed.put([2])

    def step():
        for container in (known, stack, vectors):
            container.clear()
        b.fill("flip", 0, 2)
        known.insert(keys)
        stack.push(keys)
        vectors.assign(two, keys)

    if streamed.framework == "torch":
        graph = cuda.CUDAGraph()
        with gpucoll.queued(), cuda.graph(graph):
            step()
        replay = graph.replay
    else:
        with cuda.Stream(non_blocking=True) as stream, gpucoll.queued():
            stream.begin_capture()
            step()
            replay = stream.end_capture().launch
    assert b.count() == 0
    for turn in range(1, 4):
        keys += 10
        replay()
        gpucoll.check()
        for held in (known.keys(), stack[0], vectors[0]):
            assert held.tolist() == [3 + 10 * turn, 1 + 10 * turn]
        assert b.to_indices().tolist() == [0, 1] * (turn % 2)


def test_a_call_on_host_memory_does_not_escape_a_capture():
    cuda = Place("torch-cuda").module.cuda
    b = gpucoll.Bitset(8, device="cuda")
    with gpucoll.queued(), cuda.graph(cuda.CUDAGraph()):
        b.fill("set", 7)
        with pytest.raises(ValueError, match="is being captured"):
            b.set([1])
    assert b.count() == 0

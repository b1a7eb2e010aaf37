"""Streams, graphs and the user's own kernels."""

import runpy
from pathlib import Path

import gpucoll
import numpy as np
import pytest
from places import Place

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


def test_devices_may_not_be_mixed(streamed):
    with pytest.raises(ValueError, match="an array is on cuda:0, and the call runs on cpu"):
        gpucoll.Bitset(8, device="cpu").set(streamed.put([1]))


def test_the_raw_kernel_example(capsys):
    Place("cupy-cuda")
    runpy.run_path(str(Path(__file__).parents[1] / "examples/raw_kernel.py"), run_name="__main__")
    squares = {i * i % 1000 for i in range(1000)}
    ending_in_5 = sorted(square for square in squares if square % 10 == 5)
    assert capsys.readouterr().out == f"squares: {len(squares)}\nending in 5: {ending_in_5}\n"

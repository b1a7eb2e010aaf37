"""A fault is raised by its own call, its own block or `check`. Memory can be given back."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import gpucoll
import pytest
from places import Place


class Calls:
    def __init__(self, name):
        self.place = place = Place(name)
        self.table, self.inside, self.outside = place.put([10, 20]), place.put([1]), place.put([2])

    def good(self):
        self.place.check(gpucoll.gather(self.table, self.inside), [20])

    def bad(self):
        gpucoll.gather(self.table, self.outside)

    def assert_checked(self):
        self.good()
        with pytest.raises(IndexError):
            self.bad()
        self.good()
        gpucoll.check()


@pytest.fixture(params=["torch-cuda", "cupy-cuda"])
def calls(request):
    return Calls(request.param)


@pytest.mark.parametrize("guilty", [0, 1])
def test_overlapping_tasks(calls, guilty):
    async def task(number):
        with gpucoll.queued():
            await asyncio.sleep(0)
            calls.bad() if number == guilty else calls.good()
            await asyncio.sleep(0)
            return number

    async def both():
        return await asyncio.gather(task(0), task(1), return_exceptions=True)

    results = asyncio.run(both())
    assert isinstance(results[guilty], IndexError) and results[1 - guilty] == 1 - guilty
    calls.assert_checked()


@pytest.mark.parametrize("guilty", [0, 1])
def test_overlapping_generators(calls, guilty):
    def steps(number):
        with gpucoll.queued():
            yield
            calls.bad() if number == guilty else calls.good()
            yield

    generators = [steps(0), steps(1)]
    for _ in range(2):
        for generator in generators:
            next(generator)
        calls.assert_checked()
    for number, generator in enumerate(generators):
        with pytest.raises(IndexError if number == guilty else StopIteration):
            next(generator)
    calls.assert_checked()


def test_a_wrapped_or_nested_block(calls):
    @contextlib.contextmanager
    def wrapped():
        with gpucoll.queued():
            yield

    reached = []
    with pytest.raises(IndexError), wrapped():
        calls.bad()
        with gpucoll.queued():
            calls.good()
        reached.append(gpucoll.nonzero(calls.table).tolist())
    assert reached == [[0, 1]]


def test_another_thread_is_not_blamed(calls):
    reached = []
    with ThreadPoolExecutor(1) as pool, pytest.raises(IndexError), gpucoll.queued():
        calls.bad()
        for innocent in (calls.good, gpucoll.queued()(calls.good), gpucoll.check, gpucoll.trim):
            reached.append(pool.submit(innocent).exception())
    assert reached == [None] * 4


def test_more_blocks_than_channels(calls):
    async def task(number):
        with gpucoll.queued():
            calls.bad() if number % 2 else calls.good()
            await asyncio.sleep(0)

    async def all_tasks():
        return await asyncio.gather(*map(task, range(600)), return_exceptions=True)

    assert [isinstance(one, IndexError) for one in asyncio.run(all_tasks())] == [False, True] * 300


def test_check_raises_the_fault_of_an_open_block(calls):
    with gpucoll.queued():
        calls.bad()
        with pytest.raises(IndexError, match="gpucoll_gather"):
            gpucoll.check()


@pytest.mark.parametrize("block_is_outer", [False, True])
def test_only_check_raises_the_fault_of_a_replay(block_is_outer):
    calls = Calls("torch-cuda")
    cuda = calls.place.module.cuda
    graph = cuda.CUDAGraph()
    managers = [cuda.graph(graph), gpucoll.queued()][:: -1 if block_is_outer else 1]
    with managers[0], managers[1]:
        calls.bad()
    gpucoll.check()
    with cuda.stream(cuda.Stream()):
        cuda._sleep(100_000_000)
        graph.replay()
    gpucoll.check("cpu")
    with pytest.raises(IndexError, match="gpucoll_gather"):
        gpucoll.check()
    graph.replay()
    calls.good()
    gpucoll.queued()(calls.good)()
    with pytest.raises(IndexError, match="gpucoll_gather"):
        gpucoll.check("cuda")
    calls.assert_checked()


def test_a_checked_call_under_capture_names_queued():
    calls = Calls("torch-cuda")
    cuda = calls.place.module.cuda
    with cuda.graph(cuda.CUDAGraph()):
        with pytest.raises(ValueError, match=r"inside gpucoll.queued\(\)"):
            calls.bad()
        for waiting in (gpucoll.check, gpucoll.trim):
            with pytest.raises(ValueError, match="is being captured"):
                waiting()
    calls.assert_checked()


def test_without_a_gpu_there_is_nothing_to_check_or_trim():
    with pytest.raises(IndexError), gpucoll.queued():
        gpucoll.gather([1], [1])
    assert [call(device) for call in (gpucoll.check, gpucoll.trim) for device in (None, "cpu")] == [
        None
    ] * 4
    with pytest.raises(ValueError, match="device is 'tpu'"):
        gpucoll.trim("tpu")


MIB = 1 << 20


def test_trim_gives_memory_back():
    torch = Place("torch-cuda").module
    keys = torch.randint(2**62, (32 * MIB,), device="cuda")

    def free():
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info()[0]

    # A first stream and a first call take memory for good.
    stream = torch.cuda.Stream()
    gpucoll.factorize(keys[:9])
    gpucoll.trim()
    before = free()
    gpucoll.factorize(keys[: 2 * MIB])
    with torch.cuda.stream(stream):
        gpucoll.sort(keys)
    assert before - free() > 256 * MIB
    gpucoll.trim()
    assert before - free() < 16 * MIB


def test_a_failed_allocation_trims_and_retries():
    torch = Place("torch-cuda").module
    keys = torch.randint(2**62, (128 * MIB,), device="cuda")
    gpucoll.sort(keys)
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    filler = torch.empty(torch.cuda.mem_get_info()[0] - 512 * MIB, dtype=torch.uint8, device="cuda")
    try:
        # The result fits only in our idle scratch, and then the set only in PyTorch's cache.
        assert gpucoll.zip(keys, "xor", keys).max() == 0
        assert gpucoll.Bitset(8 * 1024 * MIB, device="cuda").count() == 0
    finally:
        del filler
        torch.cuda.empty_cache()

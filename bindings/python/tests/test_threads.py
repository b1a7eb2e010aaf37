"""Threads, forks and Ctrl-C."""

import gc
import os
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import gpucoll
import numpy as np
import pytest
from gpucoll._context import context_for
from gpucoll._native import HOST
from places import run_python


def test_threads_get_their_own_results_and_errors(place):
    table = place.put([0, 10, 20, 30])

    def look_up(index):
        try:
            return gpucoll.gather(table, place.put([index], "int32")).tolist()
        except IndexError:
            return None

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(look_up, [1, 7, 3] * 30)) == [[10], None, [30]] * 30


def test_a_failed_call_leaves_its_container_to_other_threads(device):
    bits = gpucoll.Bitset(10, device=device)
    with pytest.raises(IndexError):
        bits.set([3, 10])
    counts = []
    other = threading.Thread(target=lambda: counts.append(bits.count()), daemon=True)
    other.start()
    other.join(60)
    assert counts == [1]


def test_calls_keep_no_hold_on_their_arrays():
    table, good, bad = np.arange(4), np.array([1]), np.array([9])
    before = [sys.getrefcount(array) for array in (table, good, bad)]
    result = gpucoll.gather(table, good)
    with pytest.raises(IndexError):
        gpucoll.gather(table, bad)
    gc.collect()
    assert [sys.getrefcount(array) for array in (table, good, bad)] == before
    gone = weakref.ref(result)
    del result
    assert gone() is None


def test_queued_decorates_a_function_that_calls_itself(place):
    table = place.put([1, 2, 7])

    @gpucoll.queued()
    def follow(index, steps):
        return follow(gpucoll.gather(table, index), steps - 1) if steps else index

    place.check(follow(place.put([0]), 3), [7])
    with pytest.raises(IndexError):
        follow(place.put([0]), 4)
    with pytest.raises(IndexError):
        gpucoll.gather(table, place.put([3]))


def test_cpu_calls_go_on_while_another_thread_is_in_one():
    busy, free = (gpucoll.HashSet("int64", 2, device="cpu") for _ in range(2))
    bits = gpucoll.Bitset(8, device="cpu")

    def work():
        own = gpucoll.Bitset(8, device="cpu")
        own.set([3])
        return gpucoll.scan([1, 2]).tolist(), free.insert([5, 5]).tolist(), own.count()

    with ThreadPoolExecutor(1) as pool, context_for(HOST).lock:  # noqa: SIM117
        with busy._context.lock, bits._context.lock:
            assert pool.submit(work).result(30) == ([1, 3], [0, 0], 1)


def test_bitsets_of_two_threads_combine(device):
    def make(indices):
        made = gpucoll.Bitset(9, device=device)
        made.set(indices)
        return made

    with ThreadPoolExecutor(1) as pool:
        a, b = make([1, 2]), pool.submit(make, [2, 8]).result()
    assert ((a & b).to_indices().tolist(), b.count_with("xor", a)) == ([2], 2)
    b |= a
    assert b.to_indices().tolist() == [1, 2, 8]


FORK = """
import os, gpucoll
old = gpucoll.Bitset(8, device="cpu")
gpucoll.reduce([1])
if os.fork() == 0:
    try:
        old.count()
    except RuntimeError as error:
        print(error, gpucoll.reduce(range(1_000_000)), gpucoll.Bitset(8, device="cpu").count())
    del old
    print(end="", flush=True)
    os._exit(0)
os.wait()
"""


def test_fork():
    assert run_python(FORK) == "this Bitset belongs to the process that forked 499999500000 0\n"


def interrupted(action, events):
    """Whether a KeyboardInterrupt stopped `action` at one of its calls or returns."""

    def count_down(frame, event, argument):
        nonlocal events
        # Python raises none between taking a lock and entering its block.
        if not isinstance(getattr(argument, "__self__", None), type(threading.RLock())):
            events -= 1
            if events == 0:
                raise KeyboardInterrupt

    try:
        sys.setprofile(count_down)
        action()
        sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("kind", [gpucoll.FixedVec, gpucoll.VecArray])
def test_the_shape_survives_ctrl_c(device, kind):
    events, shapes = 1, set()
    while True:
        vectors = kind("int8", 300, 1000, device=device)
        stopped = interrupted(lambda v=vectors: v.resize(vectors=2, capacity=3), events)
        usage = vectors.usage()
        shapes.add((usage.vectors, usage.capacity, stopped))
        assert (len(vectors), vectors.capacity) == (usage.vectors, usage.capacity)
        assert np.asarray(vectors.arena).shape[-1] == usage.capacity
        if not stopped:
            break
        events += 1
    assert shapes == {(300, 1000, True), (2, 3, True), (2, 3, False)}


def test_ctrl_c_in_a_constructor_leaks_nothing():
    def mapped():
        with open("/proc/self/statm") as figures:
            return int(figures.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")

    size = 64 << 20
    before, events = mapped(), 1
    while interrupted(lambda: gpucoll.Bitset(8 * size, device="cpu"), events):
        events += 1
    gc.collect()
    assert events > 10 and mapped() - before < size

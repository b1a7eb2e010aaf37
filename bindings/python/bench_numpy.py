"""Times gpucoll's CPU back end beside NumPy, on one thread.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench_numpy.py
Times include allocating the result. The exit status is 1 if any result is wrong.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

Work = Callable[[], Any]
SIZE = 2_000_000


def rows() -> Iterator[tuple[str, Work, Work]]:
    """Each row's name, our call and NumPy's."""
    import gpucoll

    random = np.random.default_rng(0)
    indices = random.integers(SIZE, size=SIZE)
    for dtype, target in (
        ("uint8", "float32"),
        ("int32", "int64"),
        ("float32", "float64"),
        ("float64", "int32"),
    ):
        a, b = (random.integers(100, size=SIZE).astype(dtype) for _ in range(2))
        yield f"zip add, {dtype}", partial(gpucoll.zip, a, "add", b), partial(np.add, a, b)
        yield f"zip lt, {dtype}", partial(gpucoll.zip, a, "lt", b), partial(np.less, a, b)
        yield (
            f"cast {dtype} to {target}",
            partial(gpucoll.cast, a, target),
            partial(a.astype, target),
        )
        yield f"gather, {dtype}", partial(gpucoll.gather, a, indices), partial(a.take, indices)


def microseconds(*sides: Work) -> list[float]:
    """The median time of each side, over runs that alternate between them."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(31):
        for work, own in zip(sides, times):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [1e6 * statistics.median(own) for own in times]


def main() -> int:
    os.environ["OMP_NUM_THREADS"] = "1"
    print(f"{f'{SIZE} elements':32}{'ours, us':>12}{'NumPy, us':>12}{'ratio':>8}")
    right = True
    for name, ours, theirs in rows():
        same = np.array_equal(ours(), theirs())
        own, peer = microseconds(ours, theirs)
        print(f"{name:32}{own:12.0f}{peer:12.0f}{peer / own:8.2f}{'' if same else '  WRONG'}")
        right &= same
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times gpucoll's CPU back end beside NumPy and pandas, on one thread.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench_numpy.py
Times include allocating the result. The exit status is 1 if any result is wrong.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

Work = Callable[[], Any]
Row = tuple[str, Work, Work]
"""A name, our call and the peer's."""
SIZE = 2_000_000


def call(name: str, *arguments: Any) -> None:
    """Calls a C function, with a span for each array and for None."""
    from gpucoll._dtypes import NUMBERS
    from gpucoll._library import NONE, Span, check, lib

    def converted(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return Span(NUMBERS[value.dtype], 0, value.size, value.ctypes.data)
        return NONE if value is None else value

    check(getattr(lib, f"gpucoll_{name}")(*map(converted, arguments)))


def context() -> Any:
    from gpucoll._context import HOST, context_for

    return context_for(HOST).handle


def factorize(keys: Any, capacity: int) -> Any:
    from gpucoll._library import TYPES, lib

    handle, ids = ctypes.c_void_p(), np.empty(keys.size, np.int64)
    call("hashset_create", context(), TYPES[keys.dtype.name], capacity, ctypes.byref(handle))
    call("hashset_insert_batch", handle, keys, ids, None)
    lib.gpucoll_hashset_destroy(handle)
    return ids


def key_rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for kinds, capacity in ((1000, 1000), (1000, SIZE), (SIZE // 16, SIZE), (SIZE, SIZE)):
        keys = random.integers(2**62, size=kinds)[random.permutation(SIZE) % kinds]
        yield (
            f"hash insert, {kinds} in {capacity}",
            partial(factorize, keys, capacity),
            partial(lambda keys: pd.factorize(keys)[0], keys),
        )


def elementwise_rows() -> Iterator[Row]:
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
    print(f"{f'{SIZE} elements':32}{'ours, us':>12}{'peer, us':>12}{'ratio':>8}")
    right = True
    for name, ours, theirs in chain(elementwise_rows(), key_rows()):
        same = np.array_equal(ours(), theirs())
        own, peer = microseconds(ours, theirs)
        print(f"{name:32}{own:12.0f}{peer:12.0f}{peer / own:8.2f}{'' if same else '  WRONG'}")
        right &= same
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times gpucoll's CPU back end beside NumPy, SciPy and pandas, on one thread.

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
import scipy.signal
import scipy.sparse

Work = Callable[[], Any]
Row = tuple[str, Work, Work]
"""A name, our call and the peer's."""
SIZE = 2_000_000
ADD = ASCENDING = 0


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
    from gpucoll._context import context_for
    from gpucoll._dlpack import HOST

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


def sorted_places(keys: Any, length: int) -> Any:
    places = np.empty(keys.size, np.int64)
    offsets = np.arange(0, keys.size + 1, length)
    call("sort_segments", context(), keys, offsets, ASCENDING, None, places)
    return places.reshape(-1, length)


def numpy_sorted_places(keys: Any, length: int) -> Any:
    return keys.reshape(-1, length).argsort(kind="stable") + np.arange(0, SIZE, length)[:, None]


def top_places(keys: Any, length: int, k: int) -> Any:
    places = np.empty(keys.size // length * k, np.int64)
    offsets = np.arange(0, keys.size + 1, length)
    call("top", context(), keys, offsets, k, ASCENDING, None, places)
    return places.reshape(-1, k)


def numpy_top_places(keys: Any, length: int, k: int) -> Any:
    rows = keys.reshape(-1, length)
    if k == 1:
        first = rows.argmin(axis=1, keepdims=True)
    else:
        some = rows.argpartition(k)[:, :k]
        first = np.take_along_axis(some, np.take_along_axis(rows, some, 1).argsort(), 1)
    return first + np.arange(0, SIZE, length)[:, None]


def order_rows() -> Iterator[Row]:
    keys = (np.random.default_rng(0).permutation(SIZE) - SIZE // 2).astype(np.float32) / 7
    for length in (16, 1000, 100_000, SIZE):
        yield (
            f"sort with places, rows of {length}",
            partial(sorted_places, keys, length),
            partial(numpy_sorted_places, keys, length),
        )
    for k, length in ((1, SIZE), (100, SIZE), (1, 128), (8, 128), (50, 100_000)):
        yield (
            f"top {k} of rows of {length}",
            partial(top_places, keys, length, k),
            partial(numpy_top_places, keys, length, k),
        )


def product(matrix: Any, table: Any) -> Any:
    width = table.size // len(table)
    out = np.empty((matrix.shape[0], *table.shape[1:]), table.dtype)
    call(
        "reduce_rows", context(), table, width, matrix.indices, matrix.data, matrix.indptr, ADD, out
    )
    return out


def scattered(updates: Any, indices: Any, rows: int) -> Any:
    out = np.zeros((rows, *updates.shape[1:]), updates.dtype)
    call("scatter_reduce_rows", context(), updates, out.size // rows, indices, ADD, out)
    return out


def numpy_scattered(updates: Any, indices: Any, rows: int) -> Any:
    """`add.at` is fast only for single numbers."""
    if updates.ndim == 1:
        out = np.zeros(rows, updates.dtype)
        np.add.at(out, indices, updates)
        return out
    n = len(indices)
    columns = np.ones(n, updates.dtype), indices, np.arange(n + 1)
    return scipy.sparse.csc_array(columns, shape=(rows, n)) @ updates


def recurrence(a: Any, b: Any) -> Any:
    out = np.empty_like(b)
    call("scan_affine", context(), a, b, None, None, out)
    return out


def sum_rows() -> Iterator[Row]:
    """All numbers are small and whole, so that no sum rounds."""
    random = np.random.default_rng(0)
    for width in (1, 3, 64, 4096):
        n = SIZE // width // 16 * 16
        rows = n // 16
        updates = random.integers(-2, 3, (n, width)).astype(np.float32).squeeze()
        indices, weights = random.integers(rows, size=n), random.integers(1, 4, n)
        matrix = scipy.sparse.csr_array(
            (weights.astype(np.float32), indices, np.arange(0, n + 1, 16)), shape=(rows, rows)
        )
        table = updates[:rows]
        yield (
            f"reduce_rows of {width}",
            partial(product, matrix, table),
            partial(matrix.__matmul__, table),
        )
        yield (
            f"scatter_reduce_rows of {width}",
            partial(scattered, updates, indices, rows),
            partial(numpy_scattered, updates, indices, rows),
        )
    a, b = np.full(SIZE, -1, np.float32), random.integers(-2, 3, SIZE).astype(np.float32)
    yield (
        "scan_affine",
        partial(recurrence, a, b),
        partial(scipy.signal.lfilter, np.ones(1, np.float32), np.ones(2, np.float32), b),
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
    for _ in range(15):
        for work, own in zip(sides, times):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [1e6 * statistics.median(own) for own in times]


def main() -> int:
    os.environ["OMP_NUM_THREADS"] = "1"
    print(f"{f'{SIZE} elements':36}{'ours, us':>12}{'peer, us':>12}{'ratio':>8}")
    right = True
    for name, ours, theirs in chain(elementwise_rows(), key_rows(), order_rows(), sum_rows()):
        same = np.array_equal(ours(), theirs())
        own, peer = microseconds(ours, theirs)
        print(f"{name:36}{own:12.0f}{peer:12.0f}{peer / own:8.2f}{'' if same else '  WRONG'}")
        right &= same
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

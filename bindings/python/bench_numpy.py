"""Times gpucoll's CPU back end beside NumPy, SciPy, pandas and numexpr, on one thread.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench_numpy.py
Times include allocating the result. The exit status is 1 if any result is wrong.
"""

import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

# The library reads this as it is loaded.
os.environ["OMP_NUM_THREADS"] = "1"

import gpucoll
import numexpr
import numpy as np
import pandas as pd
import scipy.signal
import scipy.sparse

Work = Callable[[], Any]
Row = tuple[str, Work, Work]
"""A name, our call and the peer's."""
SIZE = 2_000_000


def first(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return function(*arguments, **options)[0]


def second(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return function(*arguments, **options)[1]


def numpy_runs(x: Any) -> Any:
    return x[np.flatnonzero(np.concatenate([[True], x[1:] != x[:-1]]))]


def key_rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for kinds in (1000, SIZE // 16, SIZE // 4, SIZE):
        keys = random.integers(2**62, size=kinds)[random.permutation(SIZE) % kinds]
        yield (
            f"factorize, {kinds} distinct",
            partial(first, gpucoll.factorize, keys),
            partial(first, pd.factorize, keys),
        )
    sizes = random.integers(16, size=SIZE // 8)
    positions = np.arange(sizes.size)
    yield "repeat", partial(gpucoll.repeat, sizes), partial(positions.repeat, sizes)
    owners = positions.repeat(sizes)
    yield "runs", partial(first, gpucoll.runs, owners), partial(numpy_runs, owners)


def numpy_top_places(rows: Any, k: int) -> Any:
    if k == 1:
        return rows.argmin(axis=1, keepdims=True)
    some = rows.argpartition(k)[:, :k]
    return np.take_along_axis(some, np.take_along_axis(rows, some, 1).argsort(), 1)


def order_rows() -> Iterator[Row]:
    keys = (np.random.default_rng(0).permutation(SIZE) - SIZE // 2).astype(np.float32) / 7
    for length in (16, 1000, 100_000, SIZE):
        rows = keys.reshape(-1, length)
        yield (
            f"sort with places, rows of {length}",
            partial(second, gpucoll.sort, rows, order=True, axis=-1),
            partial(rows.argsort, kind="stable"),
        )
    for k, length in ((1, SIZE), (100, SIZE), (1, 128), (8, 128), (50, 100_000)):
        rows = keys.reshape(-1, length)
        yield (
            f"top {k} of rows of {length}",
            partial(second, gpucoll.top, rows, k, largest=False, axis=-1),
            partial(numpy_top_places, rows, k),
        )


def product(matrix: Any, table: Any) -> Any:
    return gpucoll.reduce_rows(table, matrix.indptr, indices=matrix.indices, weights=matrix.data)


def scattered(updates: Any, indices: Any, rows: int) -> Any:
    out = np.zeros((rows, *updates.shape[1:]), updates.dtype)
    return gpucoll.scatter_reduce(updates, indices, out, repeatable=True)


def numpy_scattered(updates: Any, indices: Any, rows: int) -> Any:
    """`add.at` is fast only for single numbers."""
    if updates.ndim == 1:
        out = np.zeros(rows, updates.dtype)
        np.add.at(out, indices, updates)
        return out
    n = len(indices)
    columns = np.ones(n, updates.dtype), indices, np.arange(n + 1)
    return scipy.sparse.csc_array(columns, shape=(rows, n)) @ updates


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
        partial(gpucoll.scan_affine, a, b),
        partial(scipy.signal.lfilter, np.ones(1, np.float32), np.ones(2, np.float32), b),
    )


def elementwise_rows() -> Iterator[Row]:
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


def loop(formula: str, **arrays: Any) -> Any:
    out = np.empty(SIZE)
    gpucoll.for_each(
        SIZE, "out[i] = " + re.sub(r"\b[xyz]\b", r"\g<0>[i]", formula), out=out, **arrays
    )
    return out


def loop_rows() -> Iterator[Row]:
    arrays = dict(zip("xyz", np.random.default_rng(0).random((3, SIZE))))
    for name, formula in (
        ("2 operators", "x * y + z"),
        ("10 operators", "((x * 0.3 + y) * x - 0.7) * x + (z * z - x) * 1.5 + y"),
        ("a root and a division", "sqrt(x * x + y * y) / (z + 1)"),
    ):
        ours = partial(loop, formula, **arrays)
        yield f"loop of {name}", ours, partial(numexpr.evaluate, formula, arrays)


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
    print(f"{f'{SIZE} elements':36}{'ours, us':>12}{'peer, us':>12}{'ratio':>8}")
    right = True
    for name, ours, theirs in chain(
        loop_rows(), elementwise_rows(), key_rows(), order_rows(), sum_rows()
    ):
        same = np.array_equal(ours(), theirs())
        own, peer = microseconds(ours, theirs)
        print(f"{name:36}{own:12.0f}{peer:12.0f}{peer / own:8.2f}{'' if same else '  WRONG'}")
        right &= same
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times gpucoll beside PyTorch on large arrays, and the cost of one call on small ones.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench.py
Times are by the wall clock, from the call until the device is idle, and include allocating the
result. Our calls are inside gpucoll.queued(), so that neither side waits to check its indices.
The exit status is 1 if any result is wrong.
"""

import argparse
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import gpucoll
import numpy as np
import torch

Work = Callable[[], Any]
SMALL = 1024
TOP_SHAPES = (
    (256, 151_936, 1024),
    (256, 151_936, 2048),
    (4096, 4096, 1024),
    (1024, 16_384, 1024),
    (32_768, 512, 64),
    (65_536, 128, 8),
    (1, 170_000_000, 2048),
)


def seconds(work: Work, finish: Work, calls: int) -> float:
    """The median time of one call, over rounds of `calls` after one to warm up."""
    times = []
    for _ in range(12):
        finish()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        finish()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times[1:])


def pairs(size: int, device: str) -> Iterator[tuple[str, Work, Work]]:
    """Each row's name, our call and PyTorch's."""
    # Sums of so few ones are exact in any order, even in float32.
    x = (torch.rand(size, device=device) < min(0.5, 2**22 / size)).int()
    for dtype in (torch.int32, torch.float32):
        x, name = x.to(dtype), str(dtype).removeprefix("torch.")
        yield from scans(name, x)
    for share in (0.5, 0.01):
        yield nonzero(f"{share:.0%} true", torch.rand(size, device=device) < share)
    table = torch.rand(size, device=device)
    indices = torch.randint(size, (size,), dtype=torch.int32, device=device)
    yield gather("random int32", table, indices)
    yield gather("random int64", table, indices.long())
    yield gather("sorted int32", table, indices.sort().values)
    yield gather("table of 4096", table[:4096], indices % 4096)


def scans(name: str, x: Any) -> Iterator[tuple[str, Work, Work]]:
    rows, dtype = x.view(-1, 32), x.dtype
    yield (
        f"scan / cumsum, {name}",
        lambda: gpucoll.scan(x, dtype=dtype),
        lambda: x.cumsum(0, dtype=dtype),
    )
    yield (
        f"scan_groups / cumsum, rows of 32, {name}",
        lambda: gpucoll.scan_groups(rows, 32, dtype=dtype),
        lambda: rows.cumsum(1, dtype=dtype),
    )


def nonzero(name: str, flags: Any) -> tuple[str, Work, Work]:
    return f"nonzero, {name}", lambda: gpucoll.nonzero(flags), lambda: torch.nonzero(flags)


def gather(name: str, table: Any, indices: Any) -> tuple[str, Work, Work]:
    return (
        f"gather / index_select, {name}",
        lambda: gpucoll.gather(table, indices),
        lambda: torch.index_select(table, 0, indices),
    )


def ordered_pairs(size: int, device: str) -> Iterator[tuple[str, Work, Work]]:
    """Sorts take several times their keys in memory, so these rows are at most 2^26 long."""
    size = min(size, 1 << 26)
    x = torch.rand(size, device=device)
    rows, keys = x.view(-1, 32), torch.randint(size // 16, (size,), device=device)
    yield "sort, float32", lambda: gpucoll.sort(x), lambda: x.sort().values
    yield "sort, rows of 32", lambda: gpucoll.sort(rows, axis=-1), lambda: rows.sort().values
    yield "top / topk, 10", lambda: gpucoll.top(x, 10)[0], lambda: x.topk(10).values
    ordered = keys.sort().values
    yield (
        "search / searchsorted",
        lambda: gpucoll.search(ordered, keys, "left"),
        lambda: torch.searchsorted(ordered, keys),
    )
    yield "runs / unique_consecutive", lambda: gpucoll.runs(ordered)[0], ordered.unique_consecutive
    sizes = keys.bincount()
    yield "repeat", lambda: gpucoll.repeat(sizes), lambda: torch.repeat_interleave(sizes)


def top_pairs(device: str) -> Iterator[tuple[str, Work, Work]]:
    """Shapes from sampling a language model, routing to experts and nearest neighbours."""
    for rows, length, k in TOP_SHAPES:
        yield top(torch.randn(rows, length, device=device), k)


def top(x: Any, k: int) -> tuple[str, Work, Work]:
    name = f"top / topk, {k} of {x.shape[0]} x {x.shape[1]}"
    return name, lambda: gpucoll.top(x, k, axis=-1)[0], lambda: x.topk(k).values


def set_pairs(device: str) -> Iterator[tuple[str, Work, Work]]:
    """Each call expires another hundredth. Sorted arrays hold the keys and their ids."""
    keys = torch.randperm(4_000_000, device=device) * 0x2545F4914F6CDD1D
    batches = keys[torch.randperm(len(keys), device=device)].chunk(100)
    table, (ordered, ids) = gpucoll.HashSet("int64", len(keys), device=device), keys.sort()
    table.insert(keys)
    our_batches, their_batches = iter(batches), iter(batches)

    def ours() -> Any:
        return table.erase(next(our_batches))

    def theirs() -> Any:
        nonlocal ordered, ids
        at = torch.searchsorted(ordered, next(their_batches))
        left = torch.ones_like(ordered, dtype=torch.bool).index_fill_(0, at, False).nonzero()[:, 0]
        freed, ordered, ids = ids[at], ordered[left], ids[left]
        return freed

    yield "expire 1% of 4 million keys / sorted arrays", ours, theirs


def compare(title: str, rows: Iterator[tuple[str, Work, Work]], finish: Work, calls: int) -> bool:
    print(f"\n{title:44}{'ours, us':>12}{'PyTorch, us':>12}{'ratio':>8}")
    right = True
    for name, ours, theirs in rows:
        same = torch.equal(ours().flatten(), theirs().flatten())
        with gpucoll.queued():
            own, peer = seconds(ours, finish, calls), seconds(theirs, finish, calls)
        verdict = "" if same else "  WRONG"
        print(f"{name:44}{own * 1e6:12.1f}{peer * 1e6:12.1f}{peer / own:8.2f}{verdict}", flush=True)
        right &= same
    return right


def other_small_calls(device: str, finish: Work) -> None:
    def report(name: str, function: Callable[..., Any], *arguments: Any) -> None:
        print(f"{name:44}{seconds(lambda: function(*arguments), finish, 200) * 1e6:12.1f}")

    x, bits = torch.arange(SMALL, device=device), gpucoll.Bitset(SMALL, device=device)
    report("reduce", gpucoll.reduce, x)
    report("select", gpucoll.select, x, x % 2 == 0)
    report("Bitset.test", bits.test, x)
    report("Bitset.count", bits.count)
    report("Bitset.to_indices", bits.to_indices)
    report("gather, not queued", gpucoll.gather, x, x)
    report("Bitset.set, not queued", bits.set, x)
    report("scan, NumPy", gpucoll.scan, np.arange(SMALL))
    for name, module in (("CuPy", "cupy"), ("JAX", "jax.numpy")):
        if device == "cuda" and importlib.util.find_spec(module.partition(".")[0]):
            theirs = importlib.import_module(module).arange(SMALL)
            report(f"scan, {name}", gpucoll.scan, theirs)
            report(f"gather, {name}", gpucoll.gather, theirs, theirs)
            report(f"nonzero, {name}", gpucoll.nonzero, theirs % 2 == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log-size", type=int, default=28, choices=range(5, 31), metavar="5..30")
    parser.add_argument("--device", default="cuda", choices=("cuda", "cpu"))
    options = parser.parse_args()
    on_gpu = options.device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU; try --device cpu")
    finish = torch.cuda.synchronize if on_gpu else lambda: None
    print(torch.cuda.get_device_name() if on_gpu else "CPU", "with PyTorch", torch.__version__)
    torch.manual_seed(0)
    right = not on_gpu or compare("top of rows", top_pairs(options.device), finish, 10)
    right &= compare("hash sets", set_pairs(options.device), finish, 1)
    for size, calls in ((1 << options.log_size, 1), (SMALL, 200)):
        rows = chain(pairs(size, options.device), ordered_pairs(size, options.device))
        right &= compare(f"{size} elements", rows, finish, calls)
    other_small_calls(options.device, finish)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times whole jobs, each beside the way that a PyTorch user writes it.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench_jobs.py
Times are by the wall clock, until the job's stream is idle. The exit status is 1 if any result is
wrong.
"""

import argparse
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import gpucoll as g
import torch

Tensor: TypeAlias = Any
Results = tuple[Tensor, ...]
Job = tuple[Callable[[], Results], Callable[[], Results], float]
"""Our way, PyTorch's, and the tolerance for floats."""


def ints(high: int, n: int) -> Tensor:
    return torch.randint(high, (n,))


def skewed(high: int, n: int) -> Tensor:
    return (torch.rand(n, dtype=torch.float64) ** 2 * high).long()


def sparse(ids: Tensor) -> Tensor:
    return (ids * 0x2545F4914F6CDD1D) ^ 0x1234567


def graph(edges: int) -> tuple[int, Tensor, Tensor, Tensor]:
    """Sorted sources, targets and offsets, with skewed degrees of mean 16."""
    n = edges // 16
    sources = torch.cat([torch.arange(n), skewed(n, edges - n)]).sort()[0]
    return n, sources, ints(n, edges), torch.nn.functional.pad(sources.bincount().cumsum(0), (1, 0))


def shortest_paths(edges: int) -> Job:
    n, sources, targets, offsets = graph(edges)
    weights, start = torch.rand(edges) + 0.05, torch.full((n,), torch.inf)
    start[0] = 0
    ends, lengths = g.VecArray("int64", n, edges), g.VecArray("float32", n, edges)
    ends.group(sources, targets)
    lengths.group(sources, weights)

    def search(relax: Callable[..., Tensor]) -> Results:
        distance, front = start.clone(), torch.zeros(1, dtype=torch.int64)
        while len(front):
            front = relax(distance, distance.clone(), front)
        return (distance,)

    def ours(distance: Tensor, old: Tensor, front: Tensor) -> Tensor:
        reached, owners = ends.expand(front, owners=True)
        g.scatter_reduce(
            g.gather(g.gather(old, front), owners) + lengths.expand(front), reached, distance, "min"
        )
        return g.nonzero(distance < old)

    def theirs(distance: Tensor, old: Tensor, front: Tensor) -> Tensor:
        begin = offsets[front]
        degree = offsets[front + 1] - begin
        owners = torch.repeat_interleave(degree)
        edge = torch.arange(len(owners)) + (begin - degree.cumsum(0) + degree)[owners]
        distance.scatter_reduce_(0, targets[edge], old[front][owners] + weights[edge], "amin")
        return (distance < old).nonzero().view(-1)

    return lambda: search(ours), lambda: search(theirs), 0


def pagerank(edges: int) -> Job:
    n, _, targets, offsets = graph(edges)
    share = 0.85 / targets.bincount(minlength=n).clamp(min=1)
    targets, offsets = targets.int(), offsets.int()
    matrix = torch.sparse_csr_tensor(offsets, targets, torch.ones(edges), size=(n, n))

    def iterate(product: Callable[[Tensor], Tensor]) -> Results:
        rank = torch.ones(n)
        for _ in range(10):
            rank = product(rank * share) + 0.15
        return (rank,)

    return (
        lambda: iterate(lambda x: g.reduce_rows(x, offsets, indices=targets)),
        lambda: iterate(matrix.mv),
        2e-3,
    )


def relabel_a_sample(n: int) -> Job:
    sample = sparse(skewed(n, n))

    def ours() -> Results:
        ids, nodes = g.factorize(sample)
        return (nodes[ids], nodes.new_full((), len(nodes)))

    def theirs() -> Results:
        nodes, ids = sample.unique(return_inverse=True)
        return (nodes[ids], nodes.new_full((), len(nodes)))

    return ours, theirs, 0


def count_kmers(n: int) -> Job:
    kmers = sparse(ints(n // 10, n)) & (1 << 42) - 1

    def ours() -> Results:
        heads, offsets = g.runs(g.sort(kmers))
        return heads, offsets.diff()

    return ours, lambda: kmers.unique(return_counts=True), 0


def filter_and_group(n: int) -> Job:
    keys, x = sparse(skewed(n // 100, n)), torch.rand(n, dtype=torch.float64)

    def ours() -> Results:
        keep = x > 0.25
        values, (ids, groups) = g.select(x, keep), g.factorize(g.select(keys, keep))
        totals = [
            g.scatter_reduce(values, ids, x.new_zeros(len(groups)), op) for op in ("add", "max")
        ]
        groups, order = g.sort(groups, order=True)
        return groups, *(total[order] for total in totals)

    def theirs() -> Results:
        keep = x > 0.25
        values, (groups, ids) = x[keep], keys[keep].unique(return_inverse=True)
        return groups, *(
            x.new_zeros(len(groups)).scatter_reduce_(0, ids, values, op) for op in ("sum", "amax")
        )

    return ours, theirs, 1e-9


def join(n: int) -> Job:
    build, probe = sparse(torch.arange(n // 10)), sparse(ints(n // 5, n))

    def ours() -> Results:
        table = g.HashSet("int64", len(build))
        table.insert(build)
        at = table.find(probe)
        left = g.nonzero(at >= 0)
        return left, g.gather(at, left)

    def theirs() -> Results:
        keys, order = build.sort()
        at = torch.searchsorted(keys, probe).clamp(max=len(keys) - 1)
        left = (keys[at] == probe).nonzero().view(-1)
        return left, order[at[left]]

    return ours, theirs, 0


def top_100(n: int) -> Job:
    x = torch.randn(n)
    return lambda: g.top(x, 100)[:1], lambda: x.topk(100)[:1], 0


def route_to_experts(tokens: int) -> Job:
    """The best 8 of 64 experts for each token, and the tokens' rows in the experts' order."""
    rows, scores = (
        torch.randn(tokens, 512, dtype=torch.bfloat16),
        torch.rand(tokens, 64, dtype=torch.float64).argsort().float(),
    )

    def ours() -> Results:
        experts, order = g.sort(g.top(scores, 8, axis=-1)[1], order=True)
        return experts, g.gather(rows, order // 8)

    def theirs() -> Results:
        experts, order = scores.topk(8)[1].view(-1).sort(stable=True)
        return experts, rows.index_select(0, order // 8)

    return ours, theirs, 0


def segment_softmax(edges: int) -> Job:
    n, ids, _, offsets = graph(edges)
    x = torch.randn(edges)

    def ours() -> Results:
        e = (x - g.gather(g.reduce_segments(x, offsets, "max"), ids)).exp()
        return (e / g.gather(g.reduce_segments(e, offsets), ids),)

    def theirs() -> Results:
        e = (x - torch.full((n,), -torch.inf).scatter_reduce_(0, ids, x, "amax")[ids]).exp()
        return (e / torch.zeros(n).index_add_(0, ids, e)[ids],)

    return ours, theirs, 2e-3


def add_rows(cells: int) -> Job:
    x = torch.rand(cells // 64, 64)
    n = len(x) // 16
    ids = ints(n, len(x))
    return (
        lambda: (g.scatter_reduce(x, ids, x.new_zeros(n, 64)),),
        lambda: (x.new_zeros(n, 64).index_add_(0, ids, x),),
        1e-4,
    )


JOBS = {
    shortest_paths: 1 << 24,
    pagerank: 1 << 26,
    relabel_a_sample: 2 * 10**6,
    count_kmers: 10**8,
    filter_and_group: 10**8,
    join: 10**8,
    top_100: 10**8,
    route_to_experts: 1 << 18,
    segment_softmax: 1 << 26,
    add_rows: 10**8,
}
SMALL = 10**4


class Neighbour:
    """Other work on the same GPU: products of matrices, on a stream of their own."""

    def __init__(self) -> None:
        self._stream, self._matrix = torch.cuda.Stream(), torch.rand(512, 512, dtype=torch.float64)
        self._graph = torch.cuda.CUDAGraph()
        self._multiply()
        with torch.cuda.graph(self._graph):
            self._multiply()
        self._each = milliseconds(self._graph.replay)

    def _multiply(self) -> None:
        for _ in range(100):
            self._matrix @ self._matrix

    def start(self, duration: float) -> None:
        """Queues about so many milliseconds of work."""
        with torch.cuda.stream(self._stream):
            for _ in range(int(duration / self._each) + 1):
                self._graph.replay()


def milliseconds(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(11):
        torch.cuda.synchronize()
        before()
        stream, start = torch.cuda.current_stream(), time.perf_counter()
        work()
        stream.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def ratio(job: Callable[[int], Job], size: int, neighbour: Neighbour | None) -> float:
    """PyTorch's time over ours. Results that differ raise an AssertionError."""
    ours, theirs, tolerance = job(size)
    queued = g.queued()(ours)
    torch.testing.assert_close(
        tuple(queued()), tuple(theirs()), rtol=tolerance, atol=tolerance / 100
    )
    peer, own = milliseconds(theirs), milliseconds(queued)
    if neighbour:
        duration = 2 * max(peer, own)
        peer, own = (milliseconds(w, lambda: neighbour.start(duration)) for w in (theirs, queued))
    print(f"{job.__name__:20}{size:11}{own:12.3f}{peer:14.3f}{peer / own:8.2f}", flush=True)
    return peer / own


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="by default, all of them")
    parser.add_argument("--busy", action="store_true", help="run beside another stream's work")
    options = parser.parse_args()
    if unknown := set(options.jobs) - {job.__name__ for job in JOBS}:
        parser.error(f"there is no job {min(unknown)}")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    jobs = [job for job in JOBS if job.__name__ in options.jobs or not options.jobs]
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_default_device("cuda")
    torch.manual_seed(0)
    neighbour = Neighbour() if options.busy else None
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    print(f"{'job':20}{'size':>11}{'ours, ms':>12}{'PyTorch, ms':>14}{'ratio':>8}")
    for name, size in (("large", None), ("small", SMALL)):
        ratios = [ratio(job, size or JOBS[job], neighbour) for job in jobs]
        mean = statistics.geometric_mean(ratios)
        print(f"{name}: geometric mean {mean:.2f}, worst {min(ratios):.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

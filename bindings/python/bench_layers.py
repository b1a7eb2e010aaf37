"""Times layers, forward and backward, beside the faster of eager and compiled PyTorch.

From a checkout:  GPUCOLL_LIBRARY=build/src/libgpucoll.so python3 bindings/python/bench_layers.py
Ours is likewise the faster of the two. Memory is the peak above the inputs, in MiB, with the
library's scratch. The exit status is 1 if any result or gradient is wrong.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import gpucoll as g
import torch
import torch.nn.functional as F
from bench_jobs import milliseconds, skewed
from gpucoll import _context, _library

Tensor: TypeAlias = Any
Form = Callable[..., Tensor]
EDGES, NODES = 1 << 22, 1 << 18


class Layer(NamedTuple):
    ours: Form
    theirs: Form
    inputs: list[Tensor]
    tolerance: float = 1e-3


class Graph:
    """Edges from anywhere, sorted by their targets, of which a few have very many."""

    def __init__(self, nodes: int = NODES) -> None:
        self.nodes = nodes
        with torch.device("cuda"):
            self.targets = skewed(nodes, 16 * nodes).sort().values
            self.sources = torch.randint(nodes, (16 * nodes,))
            self.offsets = torch.searchsorted(self.targets, torch.arange(nodes + 1))

    def sums(self, terms: Tensor) -> Tensor:
        return terms.new_zeros(self.nodes, *terms.shape[1:]).index_add(0, self.targets, terms)

    def maxima(self, terms: Tensor, least: float) -> Tensor:
        start = terms.new_full((self.nodes, terms.shape[1]), least)
        return start.scatter_reduce(0, self.targets[:, None].expand_as(terms), terms, "amax")

    def attend(self, scores: Tensor, h: Tensor) -> Tensor:
        weights = g.softmax_segments(scores, self.offsets)
        return g.reduce_rows(h, self.offsets, indices=self.sources, weights=weights)

    def attend_in_pytorch(self, scores: Tensor, h: Tensor) -> Tensor:
        powers = torch.exp(scores - self.maxima(scores.detach(), -torch.inf)[self.targets])
        return self.sums((powers / self.sums(powers)[self.targets])[:, :, None] * h[self.sources])


def normal(*shape: int) -> Tensor:
    return torch.randn(shape, device="cuda")


def mean_of_neighbours() -> Layer:
    edges = Graph()
    degrees = edges.offsets.diff().clamp(min=1).unsqueeze(1)
    return Layer(
        lambda h: g.reduce_rows(h, edges.offsets, "mean", indices=edges.sources),
        lambda h: edges.sums(h[edges.sources]) / degrees,
        [normal(NODES, 128)],
    )


def additive_attention() -> Layer:
    edges = Graph()
    at, to = edges.sources, edges.targets
    return Layer(
        lambda h, p, q: edges.attend(F.leaky_relu(g.gather(p, at) + g.gather(q, to), 0.2), h),
        lambda h, p, q: edges.attend_in_pytorch(F.leaky_relu(p[at] + q[to], 0.2), h),
        [normal(NODES, 4, 32), normal(NODES, 4), normal(NODES, 4)],
    )


def dot_attention() -> Layer:
    edges = Graph()
    at, to = edges.sources, edges.targets
    return Layer(
        lambda q, k, v: edges.attend(g.dot_rows(q, k, to, at), v),
        lambda q, k, v: edges.attend_in_pytorch((q[to] * k[at]).sum(2), v),
        [normal(NODES, 4, 32) / 3 for _ in "qkv"],
    )


def max_pooling() -> Layer:
    edges = Graph(NODES // 2)
    return Layer(
        lambda x: g.reduce_rows(x, edges.offsets, "max").relu(),
        lambda x: edges.maxima(x, 0),
        [normal(EDGES // 2, 64)],
        1e-2,
    )


def embedding_bags() -> Layer:
    bags, words = Graph(), 1 << 20
    ids = (torch.rand(EDGES, device="cuda") ** 6 * (words - 1)).long()
    return Layer(
        lambda table, w: g.reduce_rows(table, bags.offsets, indices=ids, weights=w),
        lambda table, w: bags.sums(w.unsqueeze(1) * table[ids]),
        [normal(words, 64), normal(EDGES)],
    )


def scattered_messages() -> Layer:
    to = Graph().sources
    return Layer(
        lambda messages: g.scatter_reduce(messages, to, messages.new_zeros(NODES, 64)),
        lambda messages: messages.new_zeros(NODES, 64).index_add(0, to, messages),
        [normal(EDGES, 64)],
    )


class _Permute(torch.autograd.Function):  # type: ignore[misc]
    """Gives each row `copies` places in `order`. Its gradient is a gather, by the inverse."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, order: Tensor, inverse: Tensor, copies: int) -> Tensor:
        ctx.inverse, ctx.copies = inverse, copies
        return x[order // copies]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        return grad[ctx.inverse].unflatten(0, (-1, ctx.copies)).sum(1), None, None, None


def expert_routing() -> Layer:
    """To the best 8 of 64 experts and back. Those do nothing here, but no kernel fuses across."""
    tokens, experts = 1 << 14, torch.compiler.disable(lambda rows: rows)
    offsets = torch.arange(tokens + 1, device="cuda") * 8

    def ours(x: Tensor, logits: Tensor) -> Tensor:
        gates, chosen = g.top(logits, 8, axis=-1)
        order, places, _ = g.partition(chosen, 64)
        done = experts(g.gather(x, order // 8))
        return g.reduce_rows(done, offsets, indices=places, weights=gates.sigmoid())

    def theirs(x: Tensor, logits: Tensor) -> Tensor:
        gates, chosen = torch.topk(logits, 8)
        order = chosen.flatten().argsort(stable=True)
        places = order.scatter(0, order, torch.arange(len(order), device="cuda"))
        done = _Permute.apply(experts(_Permute.apply(x, order, places, 8)), places, order, 1)
        return (done.unflatten(0, (-1, 8)) * gates.sigmoid().unsqueeze(2).to(x.dtype)).sum(1)

    return Layer(ours, theirs, [normal(tokens, 4096).bfloat16(), normal(tokens, 64)], 3e-2)


def gated_recurrence() -> Layer:
    """The peer is PyTorch's prototype of a scan, compiled, with a backward pass by hand."""
    from torch._higher_order_ops import associative_scan

    def solve(a: Tensor, b: Tensor) -> Tensor:
        return associative_scan(lambda x, y: (y[0] * x[0], y[0] * x[1] + y[1]), (a, b), dim=1)[1]

    def pull(a: Tensor, h: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
        db = solve(torch.roll(a, -1, 1).flip(1), grad.flip(1)).flip(1)
        return db * F.pad(h[:, :-1], (0, 0, 1, 0)), db

    compiled_solve, compiled_pull = (torch.compile(step, dynamic=False) for step in (solve, pull))

    class ByHand(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
            ctx.save_for_backward(a, h := compiled_solve(a.detach(), b.detach()))
            return h

        @staticmethod
        def backward(ctx: Any, grad: Tensor) -> Any:
            a, h = ctx.saved_tensors
            return compiled_pull(a.detach(), h.detach(), grad)

    return Layer(
        lambda a, b: g.scan_affine(a, b, axis=1),
        torch.compiler.disable(ByHand.apply, recursive=False),
        [normal(8, 4096, 1536).sigmoid(), normal(8, 4096, 1536)],
    )


LAYERS = (
    mean_of_neighbours,
    additive_attention,
    dot_attention,
    max_pooling,
    embedding_bags,
    scattered_messages,
    expert_routing,
    gated_recurrence,
)


def scratch_peak() -> int:
    contexts = _context.gpus_in_use(None)
    return sum(_library.lib.gpucoll_context_scratch_peak(context.handle) for context in contexts)


def measure(form: Form, inputs: list[Tensor], seed: Tensor) -> tuple[list[Tensor], float, int]:
    """The result and its gradients, the milliseconds and the MiB."""

    @g.queued()
    def step() -> list[Tensor]:
        result = form(*inputs)
        return [result, *torch.autograd.grad(result, inputs, seed)]

    step()
    time, held = milliseconds(step), torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    scratch_peak()
    return step(), time, (torch.cuda.max_memory_allocated() - held + scratch_peak()) >> 20


def ratio(make: Callable[[], Layer]) -> float:
    torch.compiler.reset()
    ours, theirs, inputs, tolerance = make()
    seed = torch.randn_like(theirs(*(one.requires_grad_() for one in inputs)))
    wanted, line, best = measure(theirs, inputs, seed)[0], f"{make.__name__:20}", []
    for side in (ours, theirs):
        times = []
        for form in (side, torch.compile(side, dynamic=False)):
            found, time, memory = measure(form, inputs, seed)
            for part, want in zip(found, wanted):
                if not (part - want).float().norm() <= tolerance * want.float().norm():
                    sys.exit(f"{make.__name__} is wrong")
            times.append(time)
            line += f"{time:10.2f}{memory:6}"
        best.append(min(times))
    print(f"{line}{best[1] / best[0]:8.2f}", flush=True)
    return best[1] / best[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", help="by default, all of them")
    wanted = parser.parse_args().layers
    if unknown := set(wanted) - {make.__name__ for make in LAYERS}:
        parser.error(f"there is no layer {min(unknown)}")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    torch.manual_seed(0)
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    sides = "ours", "compiled", "PyTorch", "compiled"
    print(f"{'ms, and MiB':20}{''.join(f'{side:>16}' for side in sides)}{'ratio':>8}")
    ratios = [ratio(make) for make in LAYERS if make.__name__ in wanted or not wanted]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()

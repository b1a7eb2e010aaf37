"""Trains a graph attention network to tell the two factions of Zachary's karate club apart.

It knows the faction of just the instructor and the officer. The same model in plain PyTorch trains
beside it, from the same weights, and has the same losses.
"""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import gpucoll as g
import numpy as np
import torch
import torch.nn.functional as F

Tensor: TypeAlias = Any
KARATE = Path(__file__).parents[3] / "examples/data/karate.txt"
LEADERS = [0, 33]


class Edges(NamedTuple):
    """Sorted by their targets, which `offsets` cut them by."""

    sources: Tensor
    targets: Tensor
    offsets: Tensor


def read_edges(device: str) -> Edges:
    """Each friendship goes both ways, and each member attends to themself too."""
    a, b = torch.tensor(np.loadtxt(KARATE, np.int64), device=device).T
    members = torch.arange(int(torch.maximum(a, b).max()) + 1, device=device)
    sources, targets = torch.cat([a, b, members]), torch.cat([b, a, members])
    order, _, offsets = g.partition(targets, len(members))
    return Edges(sources[order], targets[order], offsets)


def attend(h: Tensor, sending: Tensor, receiving: Tensor, edges: Edges) -> Tensor:
    scores = g.gather(sending, edges.sources) + g.gather(receiving, edges.targets)
    weights = g.softmax_segments(F.leaky_relu(scores, 0.2), edges.offsets)
    return g.reduce_rows(h, edges.offsets, indices=edges.sources, weights=weights)


def attend_in_pytorch(h: Tensor, sending: Tensor, receiving: Tensor, edges: Edges) -> Tensor:
    sources, targets, _ = edges
    scores = F.leaky_relu(sending[sources] + receiving[targets], 0.2)
    places = targets[:, None].expand_as(scores)
    tops = torch.full_like(sending, -torch.inf).scatter_reduce(0, places, scores.detach(), "amax")
    powers = torch.exp(scores - tops[targets])
    weights = powers / torch.zeros_like(tops).index_add(0, targets, powers)[targets]
    return torch.zeros_like(h).index_add(0, targets, weights[:, :, None] * h[sources])


class Layer(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, heads: int, width: int) -> None:
        super().__init__()
        self.project = torch.nn.Linear(inputs, heads * width, bias=False)
        self.keys = torch.nn.Parameter(torch.randn(2, 1, heads, width) / width)

    def forward(self, x: Tensor, edges: Edges, attention: Callable[..., Tensor]) -> Tensor:
        h = self.project(x).unflatten(1, self.keys.shape[2:])
        return attention(h, *(h * self.keys).sum(-1), edges).flatten(1)


def train(
    layers: Any, edges: Edges, attention: Callable[..., Tensor]
) -> tuple[list[float], Tensor]:
    """The loss of each step, and then each member's faction."""
    device = edges.offsets.device
    features, factions = (
        torch.eye(len(edges.offsets) - 1, device=device),
        torch.arange(2, device=device),
    )
    optimizer, losses = torch.optim.SGD(layers.parameters(), lr=0.5, momentum=0.9), []
    for _ in range(41):
        logits = layers[1](F.elu(layers[0](features, edges, attention)), edges, attention)
        loss = F.cross_entropy(logits[LEADERS], factions)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses, logits.argmax(1)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    edges = read_edges(device)
    layers = torch.nn.ModuleList([Layer(len(edges.offsets) - 1, 4, 8), Layer(32, 1, 2)]).to(device)
    theirs, _ = train(copy.deepcopy(layers), edges, attend_in_pytorch)
    ours, factions = train(layers, edges, attend)
    print("step  gpucoll  PyTorch")
    for step in range(0, len(ours), 5):
        print(f"{step:4}  {ours[step]:.5f}  {theirs[step]:.5f}")
    print("with the instructor:", *g.nonzero(factions == 0).tolist())


if __name__ == "__main__":
    main()

"""Each call that has a gradient, beside the same in plain PyTorch.

A layer has the shapes of its float arguments, and two forms. Both take `i`, which holds the index
arrays. Among them are empty segments, repeats and no index.
"""

from types import SimpleNamespace

import gpucoll as g
import numpy as np

INDICES = {
    "offsets": [0, 0, 3, 3, 4, 7, 7],
    "ids": [3, 0, 3, -1, 1, 0, 3],
    "others": [1, 1, -1, 2, 0, 2, 1],
    "grid": [[4, 0], [4, 2], [1, 4]],
    "wild": [6, -2, 1, 1, 5],
    "flags": [1, 0, 0, 1, 1, 0, 1],
}
BOUNDS = list(zip(INDICES["offsets"], INDICES["offsets"][1:]))
GROUPS = [(0, 4), (4, 7)]


def indices_in(place):
    return SimpleNamespace(**{name: place.put(values) for name, values in INDICES.items()})


def draw(shapes):
    """No two numbers are close, so a small step changes no order."""
    sizes = [int(np.prod(shape)) for shape in shapes]
    numbers = np.random.default_rng(sum(sizes)).permutation(np.linspace(-1.03, 1.1, sum(sizes)))
    return [part.reshape(s) for part, s in zip(np.split(numbers, np.cumsum(sizes)), shapes)]


def _torch():
    import torch

    return torch


def each(x, function, bounds=BOUNDS):
    return _torch().stack([function(x[begin:end]) for begin, end in bounds])


def within(x, function, bounds=BOUNDS):
    return _torch().cat([function(x[begin:end]) for begin, end in bounds])


def rows(x, ids, filling=0):
    return x[ids].masked_fill((ids < 0).reshape(-1, *[1] * (x.ndim - 1)), filling)


def largest(x):
    """An empty segment gives -9."""
    return _torch().cat([x, x.new_full((1, *x.shape[1:]), -9)]).amax(0)


def recur(a, b, h=0.0, axis=0, reverse=False):
    steps = list(zip((a + 0 * b).unbind(axis), b.unbind(axis)))
    results = [h := p * h + q for p, q in (steps[::-1] if reverse else steps)]
    return _torch().stack(results[::-1] if reverse else results, axis) if steps else b


def recur_in_segments(a, b, init, reverse=False):
    starts = init.expand(len(BOUNDS), *b.shape[1:])
    a = a.expand_as(b)
    parts = [recur(a[p:q], b[p:q], h, 0, reverse) for (p, q), h in zip(BOUNDS, starts)]
    return _torch().cat(parts)


def padded(x, length):
    return _torch().cat([x, x.new_zeros(length, *x.shape[1:])])[:length]


LAYERS = {
    "gather": ([(5, 2)], lambda i, x: g.gather(x, i.grid), lambda i, x: x[i.grid]),
    "gather, wide": ([(5, 9)], lambda i, x: g.gather(x, [4, 4, 1]), lambda i, x: x[[4, 4, 1]]),
    "gather, zero": (
        [(5,)],
        lambda i, x: g.gather(x, i.wild, "zero"),
        lambda i, x: x[i.wild % 5] * (i.wild == 1),
    ),
    "gather, clamp": (
        [(5,)],
        lambda i, x: g.gather(x, i.wild, "clamp"),
        lambda i, x: x[i.wild.clamp(0, 4)],
    ),
    "gather, wrap": ([(5,)], lambda i, x: g.gather(x, i.wild, "wrap"), lambda i, x: x[i.wild % 5]),
    "select": ([(7, 2)], lambda i, x: g.select(x, i.flags), lambda i, x: x[i.flags > 0]),
    "select, cut": ([(7,)], lambda i, x: g.select(x, x > 0, size=2)[0], lambda i, x: x[x > 0][:2]),
    "select, padded": (
        [(7, 2)],
        lambda i, x: g.select(x, i.flags, size=6)[0],
        lambda i, x: padded(x[i.flags > 0], 6),
    ),
    "sort": ([(2, 3)], lambda i, x: g.sort(x), lambda i, x: x.flatten().sort()[0]),
    "sort, rows": (
        [(2, 3)],
        lambda i, x: g.sort(x, descending=True, axis=-1),
        lambda i, x: x.sort(descending=True)[0],
    ),
    "sort, segments": (
        [(7,)],
        lambda i, x: g.sort(x, offsets=i.offsets, order=True)[0],
        lambda i, x: within(x, lambda s: s.sort()[0]),
    ),
    "top, rows": ([(2, 2, 3)], lambda i, x: g.top(x, 2, axis=-1)[0], lambda i, x: x.topk(2)[0]),
    "top, segments": (
        [(7,)],
        lambda i, x: g.top(x, 2, largest=False, offsets=i.offsets)[0],
        lambda i, x: each(x, lambda s: padded(s.sort()[0], 2)),
    ),
    "scan": (
        [(2, 3), ()],
        lambda i, x, h: g.scan(x, init=h),
        lambda i, x, h: x.flatten().cumsum(0).view(2, 3) + h,
    ),
    "scan, rows": (
        [(2, 3)],
        lambda i, x: g.scan(x, exclusive=True, init=2, axis=-1),
        lambda i, x: x.cumsum(1) - x + 2,
    ),
    "scan_groups": (
        [(7,)],
        lambda i, x: g.scan_groups(x, 4),
        lambda i, x: within(x, lambda s: s.cumsum(0), GROUPS),
    ),
    "scan_segments": (
        [(7,), (1,)],
        lambda i, x, h: g.scan_segments(x, i.offsets, exclusive=True, init=h),
        lambda i, x, h: within(x, lambda s: s.cumsum(0) - s + h),
    ),
    "reduce": ([(2, 3)], lambda i, x: g.reduce(x), lambda i, x: x.sum()),
    "reduce, rows": (
        [(2, 3), ()],
        lambda i, x, h: g.reduce(x, init=h, axis=-1),
        lambda i, x, h: x.sum(1) + h,
    ),
    "reduce, min": ([(2, 3)], lambda i, x: g.reduce(x, "min"), lambda i, x: x.min()),
    "reduce, max of rows": (
        [(3, 2)],
        lambda i, x: g.reduce(x, "max", init=0, axis=-1),
        lambda i, x: x.amax(1).clamp(min=0),
    ),
    "reduce_groups": (
        [(7,)],
        lambda i, x: g.reduce_groups(x, 4),
        lambda i, x: each(x, lambda s: s.sum(), GROUPS),
    ),
    "reduce_segments": (
        [(7,)],
        lambda i, x: g.reduce_segments(x, i.offsets),
        lambda i, x: each(x, lambda s: s.sum()),
    ),
    "reduce_segments, max": (
        [(7,), ()],
        lambda i, x, h: g.reduce_segments(x, i.offsets, "max", init=h),
        lambda i, x, h: each(x, largest).maximum(h),
    ),
    "reduce_rows": (
        [(7, 2)],
        lambda i, x: g.reduce_rows(x, i.offsets),
        lambda i, x: each(x, lambda s: s.sum(0)),
    ),
    "reduce_rows, weighted": (
        [(4,), (7,)],
        lambda i, x, w: g.reduce_rows(x, i.offsets, indices=i.ids, weights=w),
        lambda i, x, w: each(rows(x, i.ids) * w, lambda s: s.sum(0)),
    ),
    "reduce_rows, weighted in order": (
        [(7, 2), (7,)],
        lambda i, x, w: g.reduce_rows(x, i.offsets, weights=w),
        lambda i, x, w: each(x * w[:, None], lambda s: s.sum(0)),
    ),
    "reduce_rows, heads": (
        [(4, 2, 3), (7, 2)],
        lambda i, x, w: g.reduce_rows(x, i.offsets, indices=i.ids, weights=w),
        lambda i, x, w: each(rows(x, i.ids) * w[..., None], lambda s: s.sum(0)),
    ),
    "reduce_rows, mean": (
        [(7, 2)],
        lambda i, x: g.reduce_rows(x, i.offsets, "mean"),
        lambda i, x: each(x, lambda s: s.sum(0) / max(len(s), 1)),
    ),
    "reduce_rows, mean of some": (
        [(4, 2)],
        lambda i, x: g.reduce_rows(x, i.offsets, "mean", indices=i.ids),
        lambda i, x: each(rows(x, i.ids), lambda s: s.sum(0) / 3),
    ),
    "reduce_rows, max": (
        [(7, 2)],
        lambda i, x: g.reduce_rows(x, i.offsets, "max").clip(-9),
        lambda i, x: each(x, largest),
    ),
    "reduce_rows, min of some": (
        [(4, 2)],
        lambda i, x: g.reduce_rows(x, i.offsets, "min", indices=i.ids, places=True)[0].clip(
            None, 9
        ),
        lambda i, x: -each(rows(-x, i.ids, -9), largest),
    ),
    "dot_rows": (
        [(3, 2), (3, 2)],
        lambda i, a, b: g.dot_rows(a, b),
        lambda i, a, b: (a * b).sum(-1),
    ),
    "dot_rows, heads": (
        [(4, 2, 2), (3, 2, 2)],
        lambda i, a, b: g.dot_rows(a, b, i.ids, i.others),
        lambda i, a, b: (rows(a, i.ids) * rows(b, i.others)).sum(-1),
    ),
    "dot_rows, one side": (
        [(7, 2), (4, 2)],
        lambda i, a, b: g.dot_rows(a, b, None, i.ids),
        lambda i, a, b: (a * rows(b, i.ids)).sum(-1),
    ),
    "softmax_segments": (
        [(7,)],
        lambda i, x: g.softmax_segments(x, i.offsets),
        lambda i, x: within(x, lambda s: s.softmax(0)),
    ),
    "softmax_segments, heads": (
        [(7, 3)],
        lambda i, x: g.softmax_segments(x, i.offsets),
        lambda i, x: within(x, lambda s: s.softmax(0)),
    ),
    "scan_affine": (
        [(5,), (5,)],
        lambda i, a, b: g.scan_affine(a, b, init=0.5),
        lambda i, a, b: recur(a, b, 0.5),
    ),
    "scan_affine, numbers": (
        [(2, 3), ()],
        lambda i, b, h: g.scan_affine(0.5, b, init=h, axis=-1, reverse=True),
        lambda i, b, h: recur(0.5, b, h, 1, True),
    ),
    "scan_affine, products": (
        [(2, 3), ()],
        lambda i, a, h: g.scan_affine(a, 0.25, init=h, axis=1),
        lambda i, a, h: recur(a, 0 * a + 0.25, h, 1),
    ),
    "scan_affine, time": (
        [(2, 3, 2), (2, 3, 2), (2, 2)],
        lambda i, a, b, h: g.scan_affine(a, b, axis=1, init=h),
        lambda i, a, b, h: recur(a, b, h, 1),
    ),
    "scan_affine, one row": (
        [(2,), (2, 3, 2), (2,)],
        lambda i, a, b, h: g.scan_affine(a, b, axis=-2, init=h, reverse=True),
        lambda i, a, b, h: recur(a, b, h, 1, True),
    ),
    "scan_affine, gates": (
        [(2, 3, 1), (2, 3, 2), (2, 1, 1)],
        lambda i, a, b, h: g.scan_affine(a, b, axis=1, init=h),
        lambda i, a, b, h: recur(a, b, h[:, 0], 1),
    ),
    "scan_affine, segments": (
        [(), (7,), (6,)],
        lambda i, a, b, h: g.scan_affine(a, b, offsets=i.offsets, init=h),
        lambda i, a, b, h: recur_in_segments(a, b, h),
    ),
    "scan_affine, segments of rows": (
        [(7, 2), (7, 2), (2,)],
        lambda i, a, b, h: g.scan_affine(a, b, offsets=i.offsets, axis=0, init=h, reverse=True),
        lambda i, a, b, h: recur_in_segments(a, b, h, True),
    ),
    "cast": ([(3,)], lambda i, x: g.cast(x, x.dtype), lambda i, x: x * 1),
    "scatter_reduce": (
        [(7, 2), (4, 2)],
        lambda i, x, out: g.scatter_reduce(x, i.ids, out * 1),
        lambda i, x, out: out.index_add(0, i.ids % 4, x * (i.ids >= 0)[:, None]),
    ),
}


def without_gradients(i, x):
    """Every other call that compiles."""
    order, places, offsets = g.partition(i.others, 3)
    out = g.scatter_reduce(x, i.ids, x[:4] * 0, "max")
    return (
        *(order, places, offsets, out, g.search(i.offsets, i.ids, "right")),
        *g.nonzero(i.flags, size=5, dtype="int32"),
        *g.repeat(i.ids, ranks=True, size=8),
        *(g.scan(i.ids, "max"), g.cast(x, int), g.scan_affine(-1, i.ids), g.sort(i.ids)),
    )


def expected(name):
    """PyTorch's result on the CPU, the gradients of its squares' sum, and those of theirs."""
    torch = _torch()
    shapes, _, theirs = LAYERS[name]
    leaves = [torch.tensor(values, requires_grad=True) for values in draw(shapes)]
    i = SimpleNamespace(**{name: torch.tensor(values) for name, values in INDICES.items()})
    return [part.detach().numpy() for part in derivatives(lambda *x: theirs(i, *x), leaves)]


def derivatives(function, leaves, twice=True):
    grad = _torch().autograd.grad
    result = function(*leaves)
    first = grad(result.square().sum(), leaves, create_graph=twice)
    second = grad(sum(part.square().sum() for part in first), leaves) if twice else ()
    return [result, *first, *second]


def assert_close(found, wanted, tolerance=1e-9):
    assert len(found) <= len(wanted)
    for part, want in zip(found, wanted):
        np.testing.assert_allclose(part, want, rtol=tolerance, atol=tolerance, strict=True)

"""Gradients in eager PyTorch."""

import inspect
import runpy
from pathlib import Path

import gpucoll as g
import numpy as np
import pytest
from layers import LAYERS, assert_close, derivatives, draw, expected, indices_in
from places import Place, run_python


def leaves_of(place, name, dtype="float64"):
    return [place.put_floats(values, dtype).requires_grad_() for values in draw(LAYERS[name][0])]


def ours(place, name):
    i = indices_in(place)
    return lambda *x: LAYERS[name][1](i, *x)


@pytest.mark.parametrize("name", LAYERS)
def test_two_derivatives_are_pytorchs(torch_place, name):
    found = derivatives(ours(torch_place, name), leaves_of(torch_place, name))
    assert_close([torch_place.get(part.detach()) for part in found], expected(name))


@pytest.mark.parametrize("name", LAYERS)
def test_gradcheck(torch_place, name):
    autograd, layer = torch_place.module.autograd, ours(torch_place, name)
    assert autograd.gradcheck(layer, leaves_of(torch_place, name), fast_mode=True)
    assert autograd.gradgradcheck(layer, leaves_of(torch_place, name), fast_mode=True)


@pytest.mark.parametrize("name", LAYERS)
def test_the_values_without_a_gradient(place, name):
    Place("torch-cpu")
    found = ours(place, name)(*map(place.put, draw(LAYERS[name][0])))
    assert_close([place.get(found)], expected(name))


@pytest.mark.parametrize("name", [name for name in LAYERS if len(LAYERS[name][0]) > 1])
def test_one_argument_alone_needs_a_gradient(torch_place, name):
    wanted = expected(name)
    for place in range(len(LAYERS[name][0])):
        leaves = [x.requires_grad_(k == place) for k, x in enumerate(leaves_of(torch_place, name))]
        ours(torch_place, name)(*leaves).square().sum().backward()
        assert_close([torch_place.get(leaves[place].grad)], wanted[1 + place :])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("name", [n for n in LAYERS if n.startswith("scan_a") or "scan" not in n])
def test_halves(torch_place, name, dtype):
    leaves = leaves_of(torch_place, name, dtype)
    found = derivatives(ours(torch_place, name), leaves, twice=False)
    assert [part.dtype for part in found[1:]] == [leaf.dtype for leaf in leaves]
    assert_close([torch_place.floats(part.detach()) for part in found], expected(name), 0.05)


def test_autocast(torch_place):
    torch, i = torch_place.module, indices_in(torch_place)
    x, matrix, keys = (
        torch_place.put(part, "float32") for part in draw([(4, 3), (3, 6), (7, 2, 3)])
    )

    def layer(matrix, keys):
        h = (x @ matrix).view(4, 2, 3)
        weights = g.softmax_segments(g.dot_rows(h, keys, i.ids), i.offsets)
        return g.scan_affine(
            0.5, g.reduce_rows(h, i.offsets, indices=i.ids, weights=weights), axis=0
        )

    leaves = matrix.requires_grad_(), keys.requires_grad_()
    wanted = derivatives(layer, leaves, twice=False)
    found = derivatives(
        torch.autocast(torch_place.device, torch.bfloat16)(layer), leaves, twice=False
    )
    torch.testing.assert_close(found, wanted, rtol=0.05, atol=0.05)
    assert not torch.equal(found[0], wanted[0])


def test_the_first_of_tied_extremes_takes_the_gradient(torch_place):
    for function, gradient in (
        (lambda x: g.reduce(x, "max"), [0, 1, 0, 0]),
        (lambda x: g.reduce(x, "min"), [1, 0, 0, 0]),
        (lambda x: g.reduce(x, "max", init=5), [0, 0, 0, 0]),
        (lambda x: g.reduce_segments(x, [0, 3, 4], "max"), [0, 1, 0, 1]),
        (lambda x: g.reduce_rows(x, [0, 4], "max", indices=[2, 3, 1, 0]), [0, 0, 1, 0]),
        (lambda x: g.top(x, 3)[0], [1, 1, 1, 0]),
    ):
        x = torch_place.put([0.0, 5, 5, -0.0]).requires_grad_()
        function(x).sum().backward()
        torch_place.check(x.grad, gradient, "float64")


def test_nothing_has_a_gradient_of_zeros(torch_place):
    none = torch_place.put([], "int64")
    for function in (
        lambda x: g.gather(x, none),
        lambda x: g.select(x, [0, 0, 0]),
        lambda x: g.reduce_rows(x, [0, 0], "mean", indices=none),
        lambda x: g.reduce_rows(x, [0, 0], "max", indices=none),
        lambda x: g.reduce_rows(x, [0], indices=none, weights=x[:0, 0]),
        lambda x: g.dot_rows(x, x, none, none),
        lambda x: g.softmax_segments(x[:0], [0, 0]),
        lambda x: g.scan_affine(x[:0], x[:0], init=x[0], axis=0),
        lambda x: g.scan(x[:0], exclusive=True),
        lambda x: g.reduce(x[:0], "max"),
        lambda x: g.sort(x[:0]),
    ):
        x = torch_place.put(np.ones((3, 2))).requires_grad_()
        function(x).sum().backward()
        torch_place.check(x.grad, np.zeros((3, 2)))


@pytest.mark.parametrize("width", [1, 4, 32])
def test_large_gradients_are_right_and_repeat(torch_place, rng, width):
    torch, put, terms, rows = torch_place.module, torch_place.put, 50_000, 3000
    owners, ids = put(np.sort(rng.integers(0, rows, terms))), put(rng.zipf(1.3, terms) % rows)
    offsets = torch.searchsorted(owners, torch.arange(rows + 1, device=owners.device))
    x, w = put(rng.random((rows, 2, width))), put(rng.random((terms, 2)))

    def ours(x, w):
        weights = g.softmax_segments(w + g.gather(x, ids).sum(-1), offsets)
        sums = g.reduce_rows(x, offsets, indices=ids, weights=weights)
        return sums + g.reduce_rows(x, offsets, "max", indices=ids).clamp(min=0)

    def theirs(x, w):
        powers = (w + x[ids].sum(-1)).exp()
        weights = powers / powers.new_zeros(rows, 2).index_add(0, owners, powers)[owners]
        sums = torch.zeros_like(x).index_add(0, owners, x[ids] * weights[..., None])
        places = owners[:, None, None].expand(-1, 2, width)
        return sums + torch.zeros_like(x).scatter_reduce(0, places, x[ids], "amax")

    leaves = x.requires_grad_(), w.requires_grad_()
    torch.testing.assert_close(derivatives(ours, leaves, False), derivatives(theirs, leaves, False))
    first, second = (derivatives(ours, (x.float(), w.float()), False) for _ in range(2))
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_scatter_reduce_marks_its_out(torch_place):
    x = torch_place.put([1.0, 2, 3]).requires_grad_()
    whole = x.detach() * 0
    out = whole[1:]
    assert g.scatter_reduce(x, [1, 1, -1], out) is out
    (whole * whole).sum().backward()
    torch_place.check(x.grad, [6.0, 6, 0])
    powers = x.exp()
    g.scatter_reduce(x, [0, 0, 0], powers)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        powers.sum().backward()
    with pytest.raises(ValueError, match="indices"):
        g.scatter_reduce(x.detach(), x, x.detach() * 0)
    with pytest.raises(RuntimeError, match="leaf"):
        g.scatter_reduce(x * 1, [0, 0, 0], x)


def test_a_float_result_with_no_gradient_is_refused(torch_place):
    torch, x = torch_place.module, torch_place.put([1.0, 2, 3]).requires_grad_()
    for function in (
        lambda: g.scan(x, "max"),
        lambda: g.reduce(x, "mul"),
        lambda: g.reduce_rows(x, [0, 3], "mul"),
        lambda: g.scatter_reduce(x, [0, 0, 1], x.detach() * 0, "max"),
        lambda: g.scatter(x, [0, 2, 1], x.detach() * 0),
        lambda: g.zip(x, "add", 1),
        lambda: g.map(x, "neg"),
        lambda: g.runs(x),
        lambda: g.for_each(3, "y[i] = x[i]", x=x, y=x.detach() * 0),
    ):
        with pytest.raises(ValueError, match=r"requires grad, and .* has no gradient"):
            function()
        with torch.no_grad():
            function()
    torch_place.check(g.scan(x, "max", dtype="int32"), [1, 2, 3], "int32")
    with pytest.raises(ValueError, match="complex"):
        g.gather(x * 1j, [0])
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="forward-mode"):
        g.scan_affine(x, torch.autograd.forward_ad.make_dual(x.detach(), x.detach()))


def test_a_bad_index_is_raised_once(torch_place):
    x = torch_place.put([1.0, 2]).requires_grad_()
    with pytest.raises(IndexError):
        g.gather(x, torch_place.put([2]))
    with pytest.raises(IndexError), g.queued():
        g.gather(x, torch_place.put([2])).sum().backward()
    g.check()


@pytest.mark.parametrize(
    "name", [name for name in LAYERS if name not in ("select", "gather, wide")]
)
def test_both_passes_are_captured_in_one_graph(name):
    place = Place("torch-cuda")
    torch, layer = place.module, ours(place, name)
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        leaves = [(leaf.detach() * 0).requires_grad_() for leaf in leaves_of(place, name)]
        derivatives(layer, leaves, twice=False)
        with g.queued(), torch.cuda.graph(graph, stream=stream):
            found = derivatives(layer, leaves, twice=False)
        for leaf, values in zip(leaves, leaves_of(place, name)):
            leaf.data.copy_(values.data)
        graph.replay()
    g.check()
    assert_close([place.get(part.detach()) for part in found], expected(name))


def test_the_traced_forms_have_the_public_signatures():
    from gpucoll import _traced

    shared = [name for name in g.__all__ if hasattr(_traced, name)]
    assert len(shared) == 20
    for name in shared:
        _, *traced = inspect.signature(getattr(_traced, name)).parameters.values()
        assert traced == list(inspect.signature(getattr(g, name)).parameters.values())


def test_no_framework_is_imported():
    source = "import sys, gpucoll; gpucoll.scan([1]); print({'torch', 'jax'} & set(sys.modules))"
    assert run_python(source) == "set()\n"


def test_the_graph_attention_example(capsys):
    Place("torch-cpu")
    runpy.run_path(str(Path(__file__).parents[1] / "examples/graph_attention.py"), {}, "__main__")
    _, *steps, faction = capsys.readouterr().out.splitlines()
    _, ours, theirs = np.loadtxt(steps).T
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert ours[0] > 0.5 and ours[-1] < 0.01
    followers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 16, 17, 19, 21}
    assert len(followers ^ set(map(int, faction.split(":")[1].split()))) <= 4

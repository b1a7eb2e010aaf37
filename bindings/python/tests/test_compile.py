"""torch.compile, torch.export, and the registered operators."""

import functools

import gpucoll as g
import numpy as np
import pytest
from layers import LAYERS, assert_close, derivatives, draw, expected, indices_in, without_gradients
from places import Place, run_python

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def new_compiler():
    Place("torch-cpu").module.compiler.reset()


@pytest.mark.parametrize("name", LAYERS)
def test_each_layer_is_one_graph(torch_place, name):
    shapes, layer, _ = LAYERS[name]
    compiled = torch_place.module.compile(layer, fullgraph=True, dynamic=True, backend="aot_eager")
    leaves = [torch_place.put(values).requires_grad_() for values in draw(shapes)]
    found = derivatives(functools.partial(compiled, indices_in(torch_place)), leaves, twice=False)
    assert_close([torch_place.get(part.detach()) for part in found], expected(name))


def test_calls_without_gradients_are_one_graph(torch_place):
    torch, given = torch_place.module, (indices_in(torch_place), torch_place.put(draw([(7,)])[0]))
    compiled = torch.compile(without_gradients, fullgraph=True, dynamic=True, backend="aot_eager")
    torch.testing.assert_close(compiled(*given), without_gradients(*given))


def test_out_is_written(torch_place):
    x, out = torch_place.put([1, 2, 3]), torch_place.put([0.0, 0, 0])
    scan = torch_place.module.compile(g.scan, fullgraph=True, backend="aot_eager")
    assert scan(x, out=out) is out
    torch_place.check(out, [1.0, 3, 6])


def test_opcheck(torch_place):
    """Each operator is checked on the arguments that it first meets, and last."""
    from gpucoll import _graph, _traced, torch_ops  # noqa: F401

    torch, i, met = torch_place.module, indices_in(torch_place), {}
    from torch.fx.experimental.proxy_tensor import make_fx

    class Noting(torch.fx.Interpreter):
        def call_function(self, target, args, keywords):
            if getattr(target, "namespace", None) == "gpucoll":
                met.setdefault(target, []).append(args)
            return super().call_function(target, args, keywords)

    for name, (shapes, layer, _) in LAYERS.items():
        leaves = [torch_place.put(values).requires_grad_() for values in draw(shapes)]
        both = make_fx(lambda *x: derivatives(functools.partial(layer, i), x, twice=False))(*leaves)  # noqa: B023
        with torch.no_grad():
            found = Noting(both).run(*leaves)
        assert_close(list(map(torch_place.get, found)), expected(name))
    x = torch_place.put(draw([(7,)])[0])
    Noting(make_fx(lambda x: without_gradients(i, x))(x)).run(x)
    assert len(met) == len(_graph.OPERATORS) + 2
    for operator, calls in met.items():
        for args in calls[:1] + calls[1:][-1:]:
            is_tracked = "add" in args or not any(op in args for op in ("min", "max"))
            is_tracked &= operator is not torch.ops.gpucoll.scatter_reduce_.default
            fresh = [
                a.detach().clone().requires_grad_(is_tracked and a.is_floating_point())
                if torch.is_tensor(a)
                else a
                for a in args
            ]
            assert set(torch.library.opcheck(operator, tuple(fresh)).values()) == {"SUCCESS"}


def attention(h, scores, sources, offsets):
    weights = g.softmax_segments(g.gather(scores, sources).tanh(), offsets)
    sums = g.reduce_rows(h, offsets, indices=sources, weights=weights)
    best = g.top(g.scan_affine(0.5, sums, axis=0), 2, axis=-1)[0]
    best = best + g.reduce_rows(h, offsets, "max", indices=sources).clamp(min=0)[..., :2]
    return best + g.select(best, best[:, 0, 0] > 0, size=h.shape[0])[0]


def graph_of(place, nodes):
    rng = np.random.default_rng(nodes)
    offsets = np.append(0, rng.integers(0, 5, nodes).cumsum())
    floats = [place.put(x, "float32").requires_grad_() for x in draw([(nodes, 2, 3), (nodes, 2)])]
    return floats, [place.put(rng.integers(0, nodes, offsets[-1])), place.put(offsets)]


def check_attention(place, layer, nodes):
    floats, indices = graph_of(place, nodes)
    found, wanted = (
        derivatives(lambda *x, f=f: f(*x, *indices), floats, twice=False)
        for f in (layer, attention)
    )
    place.module.testing.assert_close(found, wanted)


def test_inductor_compiles_once_for_changing_shapes(torch_place):
    torch = torch_place.module
    compiled = torch.compile(attention, fullgraph=True, dynamic=True)
    check_attention(torch_place, compiled, 10)
    import wave  # noqa: F401 - a new module is no reason to compile again

    with torch.compiler.set_stance("fail_on_recompile"):
        for nodes in (17, 40):
            check_attention(torch_place, compiled, nodes)


def test_reduce_overhead():
    place = Place("torch-cuda")
    compiled = place.module.compile(attention, fullgraph=True, mode="reduce-overhead")
    for nodes in (10, 10, 10, 10, 30, 30, 30, 10):
        place.module.compiler.cudagraph_mark_step_begin()
        check_attention(place, compiled, nodes)
    g.check()


LOAD = """
import sys, torch, gpucoll.torch_ops
print(torch.export.load(sys.argv[1]).module()(*torch.load(sys.argv[2])).sum().item())
"""


@pytest.mark.parametrize("strict", [False, True])
def test_export(torch_place, strict, tmp_path):
    torch = torch_place.module

    class Layer(torch.nn.Module):
        def forward(self, h, scores, sources, offsets):
            return attention(h, scores, sources, offsets)

    floats, indices = graph_of(torch_place, 10)
    nodes, edges = torch.export.Dim("nodes"), torch.export.Dim("edges")
    shapes = {0: nodes}, {0: nodes}, {0: edges}, {0: nodes + 1}
    program = torch.export.export(
        Layer(), (*floats, *indices), dynamic_shapes=shapes, strict=strict
    )
    check_attention(torch_place, program.module(), 25)
    if not strict:
        torch.export.save(program, tmp_path / "layer.pt2")
        torch.save((*floats, *indices), tmp_path / "inputs")
        total = float(run_python(LOAD, tmp_path / "layer.pt2", tmp_path / "inputs"))
        assert total == pytest.approx(attention(*floats, *indices).sum().item())


def test_any_other_call_is_one_break(torch_place):
    torch, x = torch_place.module, torch_place.put([1, 1, 3])
    seen = g.HashSet("int64", device=torch_place.device)

    def in_a_block(x):
        with g.queued():
            return g.runs(x)[0]

    for call in (
        lambda x: g.runs(x)[0],
        lambda x: g.factorize(x)[0],
        lambda x: g.nonzero(x),
        lambda x: g.repeat(x),
        lambda x: g.zip(x, "add", 2),
        lambda x: seen.insert(x),
        lambda x: len(seen),
        lambda x: seen.keys(),
        lambda x: g.Bitset(9).count(),
        in_a_block,
    ):
        graphs = []
        torch.compiler.reset()

        def note(graph, _, graphs=graphs):
            graphs.append(graph)
            return graph

        def function(x, call=call):
            return (x.sum() + call(x * 2)) * 3

        torch.testing.assert_close(torch.compile(function, backend=note)(x), function(x))
        assert len(graphs) == 2


def test_a_fault_in_compiled_code_is_raised(torch_place):
    compiled = torch_place.module.compile(g.gather, fullgraph=True, backend="aot_eager")
    x, bad = torch_place.put([1.0, 2]), torch_place.put([5])
    with pytest.raises(IndexError), g.queued():
        compiled(x, bad)
    g.check()
    if torch_place.device == "cuda":
        compiled(x, bad)
        torch_place.check(g.gather(x, bad * 0), [1.0])
        with pytest.raises(IndexError, match="indices"):
            g.check()

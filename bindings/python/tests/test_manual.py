"""The README and the Python pages do what they show."""

import doctest
import re
from pathlib import Path

import gpucoll
import numpy as np
import pytest
from places import Place

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/state.md", "docs/training.md"]
)
def test_sessions_print_what_they_show(page):
    pytest.importorskip("pyarrow")
    for module in ("torch", "jax") if "training" in page else ("pandas",):
        pytest.importorskip(module)
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted and not failed


def recipes(titles, page="python"):
    table = (ROOT / f"docs/{page}.md").read_text().split(titles)[1].split("\n\n")[0]
    found = re.findall(r"\| `(.*)` \| `(.*)` \|", table)
    assert found
    return found


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
@pytest.mark.parametrize(("ours", "theirs"), recipes("| Here | PyTorch |"))
def test_recipes_beside_pytorch(name, ours, theirs, rng):
    place = Place(name)
    torch = place.module
    arrays = {
        "keys": rng.integers(0, 9, 50),
        "scores": rng.random((5, 8)),
        "edges": [0.2, 0.5, 0.9],
        "x": rng.random(5),
        "offsets": [0, 2, 2, 5],
        "ids": [0, 3, 1, 2, 3],
        "table": rng.random((4, 3)),
        "rows": rng.random((5, 3)),
    }
    names = {name: place.put(values) for name, values in arrays.items()}
    names |= {"g": gpucoll, "torch": torch, "F": torch.nn.functional}
    torch.testing.assert_close(eval(ours, names), eval(theirs, names))


@pytest.mark.parametrize(
    "x", [np.sin(range(50)), [1, np.nan, 3, 2, 5], [np.nan, 2, np.nan, np.nan, 1, 4]]
)
@pytest.mark.parametrize(("ours", "theirs"), recipes("| Here | pandas |"))
def test_recipes_beside_pandas(ours, theirs, rng, x):
    pd = pytest.importorskip("pandas")
    columns = {"key": rng.integers(0, 9, len(x)), "day": rng.integers(0, 3, len(x)), "x": x}
    names = {"g": gpucoll, "pd": pd, "df": pd.DataFrame(columns)}
    np.testing.assert_allclose(eval(ours, names), np.asarray(eval(theirs, names)), strict=True)


@pytest.mark.parametrize(("theirs", "ours"), recipes("| There | Here |", "training"))
def test_recipes_beside_torch_scatter(torch_place, theirs, ours, rng):
    """Its functions are written here as its manual defines them."""
    torch, put = torch_place.module, torch_place.put

    def scatter(src, index, dim, dim_size, reduce="sum"):
        places, op = index[:, None].expand_as(src), reduce.replace("max", "amax")
        return src.new_zeros(dim_size, 3).scatter_reduce(dim, places, src, op, include_self=False)

    def segment_csr(src, ptr, reduce="sum"):
        return scatter(src, torch.repeat_interleave(ptr.diff()), 0, len(ptr) - 1, reduce)

    def scatter_softmax(src, index, dim):
        return src.exp() / scatter(src.exp(), index, dim, 4)[index]

    shapes = {"src": (6, 3), "table": (5, 3), "w": 6}
    leaves = {name: put(rng.normal(size=shape)).requires_grad_() for name, shape in shapes.items()}
    names = leaves | {"index": put([3, 0, 3, 1, 0, 3]), "ids": put([4, 4, 0, 2, 1, 0]), "n": 4}
    names |= zip(("order", "places", "ptr"), gpucoll.partition(names["index"], 4))
    names |= {function.__name__: function for function in (scatter, segment_csr, scatter_softmax)}
    names |= {"g": gpucoll, "torch": torch, "F": torch.nn.functional}
    found, wanted = (
        (y, torch.autograd.grad(y.square().sum(), [*leaves.values()], materialize_grads=True))
        for y in (eval(ours, names), eval(theirs, names))
    )
    torch.testing.assert_close(found, wanted)

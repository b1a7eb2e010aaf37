"""The README and the Python page do what they show."""

import doctest
import re
from pathlib import Path

import gpucoll
import numpy as np
import pytest
from places import Place

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/state.md"])
def test_sessions_print_what_they_show(page):
    pytest.importorskip("pyarrow")
    pytest.importorskip("pandas")
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted and not failed


def recipes(peer):
    table = (ROOT / "docs/python.md").read_text().split(f"| Here | {peer} |")[1].split("\n\n")[0]
    found = re.findall(r"\| `(.*)` \| `(.*)` \|", table)
    assert found
    return found


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
@pytest.mark.parametrize(("ours", "theirs"), recipes("PyTorch"))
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
@pytest.mark.parametrize(("ours", "theirs"), recipes("pandas"))
def test_recipes_beside_pandas(ours, theirs, rng, x):
    pd = pytest.importorskip("pandas")
    columns = {"key": rng.integers(0, 9, len(x)), "day": rng.integers(0, 3, len(x)), "x": x}
    names = {"g": gpucoll, "pd": pd, "df": pd.DataFrame(columns)}
    np.testing.assert_allclose(eval(ours, names), np.asarray(eval(theirs, names)), strict=True)

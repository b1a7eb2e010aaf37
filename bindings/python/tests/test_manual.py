import doctest
from pathlib import Path

import pytest


def test_the_manual_prints_what_it_shows():
    pytest.importorskip("pyarrow")
    page = Path(__file__).parents[3] / "docs/python.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert attempted and not failed

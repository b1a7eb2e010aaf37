"""Each way of installing gives a working package with the library and the headers inside."""

import os
import subprocess
import sys
from pathlib import Path

import gpucoll
import pytest

pytest.importorskip("mesonpy")

ROOT = Path(__file__).parents[3]
CHEAP = ["-Csetup-args=-Dcuda=disabled", "-Csetup-args=-Doptimization=0"]
USE = """
import gpucoll
b = gpucoll.Bitset(1000, device="cpu")
b.set(gpucoll.scan([1, 2, 3]))
print(gpucoll.__version__, b.to_indices().tolist(), gpucoll.get_include())
"""


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--no-deps", "--quiet"], check=True)


def install_and_use(folder, *arguments):
    pip("install", "--target", folder / "site", *arguments)
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "GPUCOLL_LIBRARY": ""}
    output = subprocess.check_output([sys.executable, "-c", USE], env=environment, cwd=folder)
    readme = [sys.executable, "-m", "doctest", "-v", ROOT / "README.md"]
    assert b"Test passed" in subprocess.check_output(readme, env=environment, cwd=folder)
    package = folder / "site/gpucoll"
    assert output.decode() == f"{gpucoll.__version__} [1, 3, 6] {package / 'include'}\n"
    assert (package / "include/gpucoll/view.h").is_file()
    assert (package / "py.typed").is_file()
    assert (package / "_native.abi3.so").is_file()


@pytest.fixture(scope="module")
def shared_build(tmp_path_factory):
    """Options that let two tests compile once."""
    return [*CHEAP, "--no-build-isolation", f"-Cbuild-dir={tmp_path_factory.mktemp('build')}"]


def test_checkout(tmp_path, shared_build):
    install_and_use(tmp_path, ROOT, *shared_build)


def test_wheel(tmp_path, shared_build):
    pip("wheel", "--wheel-dir", tmp_path, ROOT, *shared_build)
    (wheel,) = tmp_path.glob("gpucoll-*-abi3-*.whl")
    install_and_use(tmp_path, wheel)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_git_url(tmp_path):
    install_and_use(tmp_path, f"git+{ROOT.as_uri()}", *CHEAP)

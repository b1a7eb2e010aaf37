"""Finds the C headers, which ship with the package."""

from pathlib import Path


def get_include() -> str:
    """The folder to give a compiler with `-I`, so that a kernel can include <gpucoll/view.h>."""
    package = Path(__file__).resolve().parent
    installed = package / "include"
    return str(installed if installed.is_dir() else package.parents[2] / "include")

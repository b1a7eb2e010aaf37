"""Reads the constants that the C headers declare. They ship with the package."""

import re
from pathlib import Path


def get_include() -> str:
    """The folder to give a compiler with `-I`, so that a kernel can include <gpucoll/view.h>."""
    package = Path(__file__).resolve().parent
    installed = package / "include"
    return str(installed if installed.is_dir() else package.parents[2] / "include")


_CONSTANTS = [
    found
    for path in sorted(Path(get_include()).glob("gpucoll/*.h"))
    for found in re.findall(r"\bGPUCOLL_(\w+) = (\d+)", path.read_text(encoding="utf-8"))
]


def constants(prefix: str) -> dict[str, int]:
    """The enumerators GPUCOLL_<prefix>*, by the rest of their names in lower case."""
    return {
        name.removeprefix(prefix).lower(): int(value)
        for name, value in _CONSTANTS
        if name.startswith(prefix)
    }

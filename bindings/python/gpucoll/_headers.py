"""Reads the functions and constants that the C headers declare. They ship with the package."""

import re
from collections.abc import Iterator
from pathlib import Path


def get_include() -> str:
    """The folder to give a compiler with `-I`, so that a kernel can include <gpucoll/view.h>."""
    package = Path(__file__).resolve().parent
    installed = package / "include"
    return str(installed if installed.is_dir() else package.parents[2] / "include")


_CODE = re.sub(
    r"(?s)/\*.*?\*/",
    "",
    "".join(
        path.read_text(encoding="utf-8")
        for pattern in ("gpucoll/*.h", "gpucoll/detail/direction.h")
        for path in sorted(Path(get_include()).glob(pattern))
    ),
)
_CONSTANTS = re.findall(r"\bGPUCOLL_(\w+) = (\d+)", _CODE)

ENUMS: list[str] = re.findall(r"typedef enum (\w+)", _CODE)


def constants(prefix: str) -> dict[str, int]:
    """The enumerators GPUCOLL_<prefix>*, by the rest of their names in lower case."""
    return {
        name.removeprefix(prefix).lower(): int(value)
        for name, value in _CONSTANTS
        if name.startswith(prefix)
    }


def functions() -> Iterator[tuple[str, list[str]]]:
    """Each function's name, with the declarations of its result and then of its parameters."""
    for result, name, listed in re.findall(r"(?m)^(\w[\w *]*?)(gpucoll_\w+)\(([^()]*)\);", _CODE):
        yield name, [result, *([] if listed == "void" else listed.split(","))]

"""Finding the library, and holding the package's constants to the headers."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import gpucoll
import pytest
from gpucoll import _library, _native
from places import run_python

IMPORT = """
import os, sys
os.environ["GPUCOLL_LIBRARY"] = sys.argv[1]
try:
    import gpucoll
except ImportError as error:
    print(error)
"""


def test_constants():
    types = {
        re.sub(r"u?int|loat", lambda part: part[0][0].replace("l", ""), name): code
        for name, code in _library.TYPES.items()
    }
    assert len(types) == 12
    tables = {
        "": types | _library.ENUMS,
        "OP_": _library.OPS,
        "BOUNDS_": _library.BOUNDS,
        "VOTE_": _library.VOTES,
        "FILL_": _library.FILLS,
        "BACKEND_": _library.BACKENDS,
        "ERROR_": _library.STATUSES,
    }
    source = "#include <gpucoll/gpucoll.h>\n" + "".join(
        f'_Static_assert(GPUCOLL_{prefix}{name.upper()} == {code}, "{name}");\n'
        for prefix, table in tables.items()
        for name, code in table.items()
    )
    command = [
        os.environ.get("CC", "cc"),
        "-fsyntax-only",
        f"-I{gpucoll.get_include()}",
        "-xc",
        "-",
    ]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.mark.parametrize(
    ("path", "message"), [("/no/such.so", "/no/such.so"), ("libm.so.6", "gpucoll_version")]
)
def test_a_wrong_library_is_named(path, message):
    output = run_python(IMPORT, path)
    assert message in output and "GPUCOLL_LIBRARY" in output


@pytest.mark.parametrize(
    "arguments", [(), (None, 0, 0), (_native.Span(), "0", 0), (_native.Span(), -1, 0)]
)
def test_the_extension_checks_what_it_passes_to_c(arguments):
    with pytest.raises((TypeError, OverflowError)):
        _library.lib.gpucoll_slice(*arguments)


def test_the_extension_counts_its_references_to_none():
    """Python 3.12's headers would leave that out of a module that also serves 3.10."""
    _library.lib.gpucoll_context_destroy(None)
    before = sys.getrefcount(None)
    for _ in range(10_000):
        _library.lib.gpucoll_context_destroy(None)
    assert abs(sys.getrefcount(None) - before) < 1000
    source = '#include "native.h"\nPyObject *none(void) { Py_RETURN_NONE; }\n'
    folders = (
        gpucoll.get_include(),
        sysconfig.get_path("include"),
        Path(__file__).parents[1] / "native",
    )
    command = [
        os.environ.get("CC", "cc"),
        "-fsyntax-only",
        *(f"-I{one}" for one in folders),
        "-xc",
        "-",
    ]
    assert (
        "Py_RETURN_NONE"
        in subprocess.run(command, input=source, text=True, capture_output=True).stderr
    )

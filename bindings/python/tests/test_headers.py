"""A C compiler holds the package's signatures, structs and constants to the headers."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import gpucoll
from gpucoll import _library

STRUCTS = {
    _library.Span: ["gpucoll_span"],
    _library.RawUsage: ["gpucoll_usage"],
    _library.BitsetView: ["gpucoll_bitset_view"],
    _library.VectorsView: ["gpucoll_vecarray_view", "gpucoll_fixedvec_view"],
}
SCALARS = {
    "void": None,
    "int": ctypes.c_int,
    "uint32_t": ctypes.c_uint32,
    "gpucoll_type": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    "int64_t": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "double": ctypes.c_double,
}
INCLUDES = "#include <gpucoll/gpucoll.h>\n#include <gpucoll/view.h>\n#include <stddef.h>\n"


def compile_c(option, source):
    command = [os.environ.get("CC", "cc"), option, f"-I{gpucoll.get_include()}", "-xc", "-"]
    return subprocess.check_output(command, input=INCLUDES + source, text=True)


def assert_in_c(claims):
    compile_c("-fsyntax-only", "".join(f'_Static_assert({c}, "{c}");\n' for c in claims))


def test_signatures():
    text = compile_c("-E", "")
    types = SCALARS | dict.fromkeys(re.findall(r"typedef enum (\w+)", text), ctypes.c_int)
    types |= {name: struct for struct, names in STRUCTS.items() for name in names}

    def ctype(declaration):
        if "*" in declaration:
            return ctypes.c_char_p if "char" in declaration else ctypes.c_void_p
        return types[declaration.split()[0]]

    for name, ours in _library.SIGNATURES.items():
        result, listed = re.search(rf"(?m)^(\w[\w *]*?)gpucoll_{name}\(([^)]*)\);", text).groups()
        parameters = [] if listed == "void" else listed.split(",")
        assert tuple(map(ctype, [result, *parameters])) == ours, name


def test_every_function_in_use_is_declared():
    source = "".join(path.read_text() for path in Path(gpucoll.__path__[0]).glob("*.py"))
    assert set(re.findall(r"lib\.gpucoll_(\w+)", source)) <= set(_library.SIGNATURES)


def test_layouts():
    claims = [f"sizeof({c}) == {ctypes.sizeof(py)}" for py, names in STRUCTS.items() for c in names]
    for struct in (_library.Span, _library.RawUsage):
        for name, _ in struct._fields_:
            field, c = getattr(struct, name), STRUCTS[struct][0]
            claims.append(f"offsetof({c}, {name}) == {field.offset}")
            claims.append(f"sizeof((({c} *)0)->{name}) == {field.size}")
    assert_in_c(claims)


def test_constants():
    types = {re.sub(r"(?<=.)[a-z]+", "", name): code for name, code in _library.TYPES.items()}
    tables = {
        "": types,
        "OP_": _library.OPS,
        "BOUNDS_": _library.BOUNDS,
        "VOTE_": _library.VOTES,
        "FILL_": _library.FILLS,
        "BACKEND_": _library.BACKENDS,
        "ERROR_": _library.STATUSES,
    }
    assert_in_c(
        f"GPUCOLL_{prefix}{name.upper()} == {code}"
        for prefix, table in tables.items()
        for name, code in table.items()
    )

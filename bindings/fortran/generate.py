"""Usage: generate.py TEMPLATE HEADER

Prints the module: the template, with the constants, types and functions of the preprocessed header.
"""

from __future__ import annotations

import itertools
import sys
from pathlib import Path
from string import Template
from typing import NamedTuple

import arrays
from header import Function, Header, Variable, read
from source import SPAN, WHOLE, Procedure, generics, indented, text

POINTER = "type(c_ptr)"


class Passing(NamedTuple):
    """How a parameter of one C type crosses over."""

    in_c: str  # its declaration in the C function's interface
    dummies: list[str]  # those that a caller may choose from
    actual: str = "{}"  # what C is given, with the dummy's name for {}


def value_types(header: Header) -> dict[str, str]:
    return {
        **dict.fromkeys(["int", *header.enums], "integer(c_int)"),
        **dict.fromkeys(["uint32_t", "gpucoll_type"], "integer(c_int32_t)"),
        **dict.fromkeys(["uint64_t", "int64_t"], "integer(c_int64_t)"),
        **dict.fromkeys(["void *", "const void *", "const char *", "const uint64_t *"], POINTER),
        **dict.fromkeys(header.callbacks, "type(c_funptr)"),
        "size_t": "integer(c_size_t)",
        "double": "real(c_double)",
        "gpucoll_span": SPAN,
    }


def passings(header: Header) -> dict[str, Passing]:
    table = {
        name: Passing(f"{type_}, value", [f"{type_}, intent(in)"])
        for name, type_ in value_types(header).items()
    }
    for name, kinds, actual in [
        ("uint64_t", WHOLE, "int({}, c_int64_t)"),
        ("int64_t", WHOLE, "int({}, c_int64_t)"),
        ("double", ["real(c_float)", "real(c_double)"], "real({}, c_double)"),
        ("gpucoll_span", [f"{SPAN}, optional"], "or_none({})"),
        ("const uint64_t *", ["integer(c_int64_t), pointer"], "c_loc({})"),
    ]:
        table[name] = Passing(table[name].in_c, [f"{kind}, intent(in)" for kind in kinds], actual)
    for name, type_ in [
        ("uint64_t *", "integer(c_int64_t), optional"),
        ("gpucoll_span *", SPAN),
        ("gpucoll_usage *", "type(gpucoll_usage)"),
    ]:
        table[name] = Passing(type_, [f"{type_}, intent(inout)"])
    for name in header.handles:
        taken = Passing(f"{POINTER}, value", [f"type({name}), intent(in)"], "{}%address")
        table[f"{name} *"] = table[f"const {name} *"] = taken
        table[f"{name} **"] = Passing(POINTER, [f"type({name}), intent(inout)"], "{}%address")
    return table


def derived_type(head: str, members: list[str]) -> list[str]:
    return [f"type, {head}", *indented(members), "end type"]


def member(header: Header, variable: Variable) -> str:
    type_ = value_types(header)[variable.type]
    bounds = f"({variable.length})" if variable.length else ""
    zero = {POINTER: "c_null_ptr", SPAN: "gpucoll_span()"}.get(type_, "0")
    return f"{type_} :: {variable.name}{bounds} = {zero}"


def types(header: Header) -> list[str]:
    lines = [
        f"integer(c_int), parameter, public :: {name} = {value}"
        for name, value in header.constants.items()
    ]
    for name in header.handles:
        lines += derived_type(f"public :: {name}", [f"{POINTER} :: address = c_null_ptr"])
    for name, variables in header.structs.items():
        head = ":: c_binding" if name == "gpucoll_binding" else f", public :: {name}"
        lines += derived_type(f"bind(c){head}", [member(header, one) for one in variables])
    return lines


def result_type(header: Header, function: Function) -> str:
    return "" if function.result == "void" else value_types(header)[function.result]


def interface(header: Header, function: Function) -> list[str]:
    table = passings(header)
    dummies = {}
    for type_, name, _ in function.parameters:
        if type_ == "const gpucoll_binding *":
            dummies[f"{name}(*)"] = "type(c_binding), intent(in)"
        else:
            dummies[name] = table[type_].in_c
    binding = f'bind(c, name="{function.name}")'
    procedure = Procedure(dummies, result_type(header, function), [], binding, ("import",))
    return procedure.lines(f"c_{function.name}")


def wrappers(header: Header, function: Function) -> list[Procedure]:
    table = passings(header)
    names = [parameter.name for parameter in function.parameters]
    ways = [table[parameter.type] for parameter in function.parameters]
    actuals = ", ".join(way.actual.format(name) for name, way in zip(names, ways))
    call = f"c_{function.name}({actuals})"
    if function.name.endswith("_destroy"):
        type_ = function.parameters[0].type.rstrip(" *")
        body = [f"call {call}", f"{names[0]} = {type_}()"]
        return [Procedure({names[0]: f"type({type_}), intent(inout)"}, "", body)]
    result, statement, last = {
        "gpucoll_status": ("", f"call report({call}, stat)", ["integer, optional, intent(out)"]),
        "const char *": ("character(:), allocatable", f"call read_string({call}, answer)", []),
    }.get(function.result, (result_type(header, function), f"answer = {call}", []))
    return [
        Procedure(dict(zip([*names, "stat"], [*chosen, *last])), result, [statement])
        for chosen in itertools.product(*(way.dummies for way in ways))
    ]


def module(template: str, header: Header) -> str:
    named = arrays.procedures()
    for function in header.functions:
        if function.name != "gpucoll_for_each":  # the template has it
            named.setdefault(function.name, []).extend(wrappers(header, function))
    interfaces = [line for function in header.functions for line in interface(header, function)]
    before, after = generics(named)
    return Template(template).substitute(
        types=text(types(header)),
        interfaces=text(["interface", *indented(interfaces), "end interface", *before]),
        procedures=text(after),
    )


if __name__ == "__main__":
    template, header = (Path(name).read_text() for name in sys.argv[1:])
    print(module(template, read(header)), end="")

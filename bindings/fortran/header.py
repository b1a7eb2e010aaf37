"""Reads the batch API's declarations from gpucoll.h, as the C preprocessor has written it out."""

from __future__ import annotations

import re
from typing import NamedTuple


class Variable(NamedTuple):
    type: str  # as C spells it, such as "const uint64_t *"
    name: str
    length: str  # of an array, or ""


class Function(NamedTuple):
    result: str
    name: str
    parameters: list[Variable]


class Header(NamedTuple):
    constants: dict[str, int]
    enums: list[str]
    handles: list[str]
    callbacks: list[str]
    structs: dict[str, list[Variable]]
    functions: list[Function]


def variable(text: str) -> Variable:
    found = re.fullmatch(r"(.+?) ?(\w+)(?:\[(\d+)\])?", text.strip())
    if not found:
        raise ValueError(f"`{text}` is no type with a name")
    return Variable(*found.groups(""))


def function(head: str, parameters: str) -> Function:
    result, name, _ = variable(head)
    return Function(result, name, [variable(p) for p in parameters.split(",") if p != "void"])


def read(text: str) -> Header:
    """Any declaration of ours in a form that is not known here is an error."""
    header = Header({}, [], [], [], {}, [])
    for statement in re.findall(r" ?((?:[^;{]|{[^}]*})*);", " ".join(text.split())):
        if "gpucoll_" not in statement.lower() or statement == "typedef uint32_t gpucoll_type":
            continue
        if found := re.fullmatch(r"(?:typedef )?enum (?:(\w+) )?{(.*)}.*", statement):
            header.enums.extend(filter(None, [found[1]]))
            for constant in found[2].strip(", ").split(","):
                name, value = constant.split("=")
                header.constants[name.strip()] = int(value, 0)
        elif found := re.fullmatch(r"typedef struct (\w+) \1", statement):
            header.handles.append(found[1])
        elif found := re.fullmatch(r"typedef struct (\w+) {(.*); } \1", statement):
            header.structs[found[1]] = [variable(member) for member in found[2].split(";")]
        elif found := re.fullmatch(r"typedef .*\(\*(\w+)\)\(.*\)", statement):
            header.callbacks.append(found[1])
        elif found := re.fullmatch(r"([\w *]+)\((.*)\)", statement):
            header.functions.append(function(found[1], found[2]))
        else:
            raise ValueError(f"`{statement}` is no declaration that the Fortran module can take")
    return header

"""Loop bodies in C, run over whole arrays in one pass."""

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from ._call import call_on
from ._dtypes import BOOL, FLOAT64, INT64
from ._frameworks import OTHER
from ._inputs import constant, framework_of, read
from ._library import OPS, lib, natural
from ._native import Block, Span, pack_bindings

_IGNORED = re.compile(r"//[^\r\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'", re.DOTALL)
_TOKEN = re.compile(r"\.?\d[\w.]*|\w+|(?:<<|>>|[-+*/%&|^<>=!])=?|\S")
_ASSIGNMENTS = frozenset(f"{sign}=" for sign in ("", "<<", ">>", *"+-*/%&|^"))
_PARTIAL = frozenset(sign + end for sign in ("/", "%", "<<", ">>") for end in ("", "="))


class _Outline(NamedTuple):
    """What must be known of a body before its arrays are read. The library judges the rest."""

    text: bytes
    names: frozenset[str]
    written: frozenset[str]
    may_fault: bool


@functools.lru_cache(maxsize=256)
def _outline(body: str) -> _Outline:
    if "\0" in body:
        raise ValueError("body holds a NUL character")
    tokens = ["", *_TOKEN.findall(_IGNORED.sub(" ", body)), "", ""]
    written, indexed, subject, may_fault = set(), [], "", False
    for place, token in enumerate(tokens):
        if token in _ASSIGNMENTS:
            written.add(subject)
        if token == "[":
            indexed.append(subject)
            may_fault |= tokens[place + 1 : place + 3] != ["i", "]"]
        subject = indexed.pop() if token == "]" and indexed else token
    may_fault |= "i" in written or not _PARTIAL.isdisjoint(tokens)
    return _Outline(body.encode(), frozenset(tokens), frozenset(written), may_fault)


def _value(name: str, number: Any) -> Span:
    if isinstance(number, np.generic):
        return constant(name, number, number.dtype)
    dtype = BOOL if isinstance(number, bool) else INT64 if isinstance(number, int) else FLOAT64
    return constant(name, number, dtype)


def _read_written(name: str, array: Any) -> Block:
    framework = framework_of(array)
    if framework is OTHER or not framework.is_writable(array):
        raise ValueError(
            f"{name} is written, so it must be a writable NumPy, PyTorch or CuPy array"
        )
    block = framework.read(name, array)
    framework.announce_write(array)
    return block


def for_each(count: int, body: str, /, **names: Any) -> None:
    """Runs `for (int64_t i = 0; i < count; i++) { body }` in parallel, in one pass.

    The body is C, and writes its arrays in place: `for_each(n, "y[i] += a * x[i]", x=x, y=y, a=2)`.
    An `int`, a `float` or a `bool` is an `int64_t`, a `double` or a `bool`, and a NumPy scalar
    keeps its type. An array of several axes counts as flat. A total is an array of one element.
    """
    if not isinstance(body, str):
        raise TypeError(f"body must be a str, and is a {type(body).__name__}")
    outline = _outline(body)
    blocks, copied, bindings = [], [], list[bytes | Span]()
    for name, given in names.items():
        if name not in outline.names:
            continue
        if isinstance(given, int | float | np.generic):
            bindings += name.encode(), _value(name, given)
            continue
        is_written = name in outline.written
        block = _read_written(name, given) if is_written else read(name, given)
        span = block.numbers(name)
        if is_written and block.dtype == BOOL:
            span = lib.gpucoll_map_int(span, OPS["ne"], 0)
        if is_written and block.holder is not given:
            copied.append((given, block.holder))
        blocks.append(block)
        bindings += name.encode(), span
    call = call_on(*blocks)
    arguments = natural("count", count), outline.text, pack_bindings(*bindings), len(bindings) // 2
    try:
        call.run(lib.gpucoll_for_each, call.handle, *arguments, faults=outline.may_fault)
    finally:
        # Where the library cannot step through an array, it has written a copy.
        for array, copy in copied:
            array[...] = copy

"""The way into each public function and method, which sends traced arrays elsewhere.

A call first tries to run at once, so one that needs no gradient pays for no dispatch. Where an
array raises `Diverted`, the call goes to its form in `_traced.py` instead, if it has one.
"""

import functools
import importlib
from collections.abc import Callable
from sys import modules
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._frameworks import Diverted

P = ParamSpec("P")
T = TypeVar("T")

_imported = functools.cache(functools.partial(importlib.import_module, package=__package__))


def entry(function: Callable[P, T], traced: str | None = None) -> Callable[P, T]:
    """`traced` names its form in `_traced.py`."""

    plain: Callable[..., T] = function

    def enter(*args: P.args, **keywords: P.kwargs) -> Any:
        compiler = getattr(modules.get("torch"), "compiler", None)
        # With no tensor and no NumPy in sight, Dynamo would skip this and trace what it calls.
        if compiler is not None and compiler.is_dynamo_compiling() and np:
            # Dynamo runs an import for real, and so the operators exist before it needs them.
            from . import torch_ops

            return torch_ops._compile(function, traced, args, keywords)
        try:
            # Even an empty dict takes time to pass on.
            return function(*args, **keywords) if keywords else plain(*args)
        except Diverted as reason:
            if traced is None:
                raise
            module = reason.module
        result = _imported(module).divert(traced, args, keywords)
        # Where there is no such form, the function raises its reason again.
        return function(*args, **keywords) if result is NotImplemented else result

    # Dynamo keeps a few compiled forms for each code object.
    enter.__code__ = enter.__code__.replace(co_name=function.__name__)
    return functools.wraps(function)(enter)


def public(function: Callable[P, T], is_traced: bool = False) -> Callable[P, T]:
    entered = entry(function, function.__name__ if is_traced else None)
    entered.__module__ = "gpucoll"
    return entered


def enter_methods(kind: type) -> None:
    """Those of the class's own that are public."""
    for name, member in list(vars(kind).items()):
        if name.startswith("_") and not name.endswith("__"):
            continue
        if isinstance(member, FunctionType):
            setattr(kind, name, entry(member))
        elif isinstance(member, property) and member.fget:
            setattr(kind, name, member.getter(entry(member.fget)))
        elif isinstance(member, classmethod):
            setattr(kind, name, classmethod(entry(member.__func__)))

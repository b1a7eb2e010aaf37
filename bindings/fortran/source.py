"""Writes Fortran procedures, and the generic names that gather them."""

from __future__ import annotations

import textwrap
from typing import NamedTuple

# A whole number of 64 bits may be given in either kind.
WHOLE = ["integer(c_int32_t)", "integer(c_int64_t)"]
SPAN = "type(gpucoll_span)"


class Procedure(NamedTuple):
    """A function, whose result is `answer`, or without a result a subroutine."""

    dummies: dict[str, str]  # each name, with any bounds, and its declaration
    result: str
    body: list[str]
    suffix: str = ""
    uses: tuple[str, ...] = ()

    def lines(self, name: str) -> list[str]:
        kind = "function" if self.result else "subroutine"
        names = ", ".join(dummy.split("(")[0] for dummy in self.dummies)
        declared = {**self.dummies, "answer": self.result} if self.result else self.dummies
        inside = [*self.uses, *(f"{how} :: {what}" for what, how in declared.items()), *self.body]
        head = f"{kind} {name}({names}){' result(answer)' * bool(self.result)} {self.suffix}"
        return [head.strip(), *indented(inside), f"end {kind}"]


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def generics(named: dict[str, list[Procedure]]) -> tuple[list[str], list[str]]:
    """The lines that go before a module's `contains`, and those that go after it."""
    before, after = [], []
    for name, procedures in named.items():
        specifics = [f"{name}_{number}" for number in range(len(procedures))]
        before += [f"public :: {name}", f"interface {name}"]
        before += [f"  module procedure {', '.join(specifics)}", "end interface"]
        for specific, procedure in zip(specifics, procedures):
            after += procedure.lines(specific)
    return before, after


def text(lines: list[str]) -> str:
    """Within the standard's 132 columns."""
    return "\n".join(
        " &\n      ".join(textwrap.wrap(line, 100, break_long_words=False))
        for line in indented(lines)
    )

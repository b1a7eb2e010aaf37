"""Prints a C file of seeded random loop bodies: generate.py COUNT [FIRST_SEED].

The bodies avoid what C leaves undefined, but for integers that wrap.
"""

import json
import random
import sys
from dataclasses import dataclass

TYPES = {
    f"{sign}int{bits}_t": f"{sign.upper() or 'I'}{bits}"
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
} | {"float": "F32", "double": "F64"}
FLOATS = ("float", "double")
WIDE = [name for name in TYPES if TYPES[name][1:] in ("32", "64")]
CASTS = [*TYPES, "int", "unsigned", "bool"]
INTEGER_LITERALS = [
    *("0", "1", "2", "7", "100", "255", "017", "0x80", "65536", "true", "false"),
    *("2147483647", "2147483648", "0xFFFFFFFF", "4294967296", "3u", "5L", "9ull"),
    *("0x8000000000000000", "0x7fffffffffffffffLL", "'a'", r"'\n'", r"'\x41'", r"'\0'"),
]
FLOAT_LITERALS = [
    *("0.0", "0.5", "0.5f", ".1", ".1f", "3.", "16777217.f"),
    *("1e3", "1e-3F", "1e300", "0x1.8p1", "0x1p-140f"),
]
PRECEDENCE = {
    sign: level
    for level, signs in enumerate(
        ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"], start=1
    )
    for sign in signs.split()
}
CHOICE, UNARY = 0, 11


@dataclass
class Expression:
    text: str
    is_float: bool
    precedence: int = UNARY

    def within(self, precedence):
        return self.text if self.precedence >= precedence else f"({self.text})"


def binary(left, sign, right):
    level = PRECEDENCE[sign]
    is_float = sign in "+-*/" and (left.is_float or right.is_float)
    return Expression(f"{left.within(level)} {sign} {right.within(level + 1)}", is_float, level)


def number(text):
    return Expression(str(text), False)


class Body:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = {}
        self.locals = []
        self.names = 0
        self.types = self.random.sample(list(TYPES), self.random.choice([1, 2, 4, 10]))
        self.text = self.block(self.random.choice([1, 2, 4, 7]), 3)

    def pick(self, choices):
        return self.random.choice(choices)

    def variable(self, prefix, role, types):
        """An old one of this kind, or a new one. There are at most 3 of each kind."""
        name = f"{prefix}{self.random.randrange(3)}"
        own = [name for name in self.types if name in types]
        return name, self.variables.setdefault(name, (self.pick(own or types), role))[0]

    def read(self, prefix, role, index=""):
        name, kind = self.variable(prefix, role, list(TYPES))
        return Expression(name + index, kind in FLOATS)

    def leaf(self):
        if self.locals and self.random.random() < 0.3:
            name, is_float, _ = self.pick(self.locals)
            return Expression(name, is_float)
        return self.pick(
            [
                lambda: self.read("a", "COLUMN", "[i]"),
                lambda: self.read("b", "COLUMN", "[i]"),
                lambda: self.read("own", "COLUMN", "[i]"),
                lambda: self.read("v", "VALUE"),
                lambda: number(self.pick([*INTEGER_LITERALS, "i", "i", "i"])),
                lambda: Expression(self.pick(FLOAT_LITERALS), True),
            ]
        )()

    def integer(self, depth):
        value = self.expression(depth)
        if not value.is_float:
            return value
        x = self.leaf().text
        if self.random.random() < 0.5:
            return binary(value, self.pick(["<", ">=", "!="]), Expression(x, True))
        return number(f"({self.pick(CASTS[:8])})({x} > -1 && {x} < 127 ? {x} : 0)")

    def converted(self, kind, depth):
        return self.expression(depth) if kind in (*FLOATS, "bool") else self.integer(depth)

    def masked(self, depth, mask):
        return binary(self.integer(depth), "&", number(mask))

    def division(self, depth):
        sign = self.pick("/%")
        if self.random.random() < 0.5:
            divisor = binary(self.masked(depth, "0x7FFF7FFFFFFE"), "+", number(2))
            return binary(
                self.integer(depth), sign, number(self.pick(["", "-"]) + f"({divisor.text})")
            )
        return binary(
            self.integer(depth), sign, number(self.pick(["3", "-7", "10u", "641L", "16"]))
        )

    def arithmetic(self, depth):
        left, right = self.expression(depth), self.expression(depth)
        signs = "++--**/" if left.is_float or right.is_float else "+-*"
        return binary(left, self.pick(signs), right)

    def choice(self, depth):
        condition, yes, no = (self.expression(depth) for _ in range(3))
        text = f"{condition.within(CHOICE + 1)} ? {yes.text} : {no.text}"
        return Expression(text, yes.is_float or no.is_float, CHOICE)

    def unary(self, depth):
        sign = self.pick("-+!~")
        value = self.integer(depth) if sign == "~" else self.expression(depth)
        return Expression(f"{sign} {value.within(UNARY)}", value.is_float and sign != "!")

    def cast(self, depth):
        kind = self.pick(CASTS)
        return Expression(f"({kind}){self.converted(kind, depth).within(UNARY)}", kind in FLOATS)

    def call(self, depth):
        name = self.pick(["min", "max", "abs", "popcount", "sqrt", "floor", "ceil", "isnan"])
        # The C compiler's macros repeat their arguments.
        depth = min(depth, 2)
        values = [
            self.integer(depth) if name == "popcount" else self.expression(depth)
            for _ in range(2 if name in ("min", "max") else 1)
        ]
        is_float = name in ("sqrt", "floor", "ceil") or (
            name != "isnan" and any(value.is_float for value in values)
        )
        return Expression(f"{name}({', '.join(value.text for value in values)})", is_float)

    def expression(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            return self.leaf()
        depth -= self.pick([1, 1, 2])
        comparisons = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"]
        return self.pick(
            [
                *[self.arithmetic] * 4,
                self.division,
                self.choice,
                self.unary,
                self.cast,
                self.call,
                lambda d: binary(self.integer(d), self.pick("&|^"), self.integer(d)),
                lambda d: binary(self.integer(d), self.pick(["<<", ">>"]), self.masked(d, 31)),
                lambda d: self.read("table", "TABLE", f"[{self.masked(d, 63).text}]"),
                *[lambda d: binary(self.expression(d), self.pick(comparisons), self.expression(d))]
                * 2,
            ]
        )(depth)

    def assignment(self, target, is_float, takes_floats):
        if is_float:
            return f"{target} {self.pick(['', '', '+', '-', '*', '/'])}= {self.expression(4).text};"
        sign = self.pick(["", "", "", "+", "-", "*", "&", "|", "^", "<<", ">>", "/", "%"])
        if sign in ("<<", ">>", "/", "%"):
            return f"{target} {sign}= {binary(self.masked(2, 30), '|', number(1)).text};"
        value = self.expression(4) if takes_floats and not sign else self.integer(4)
        return f"{target} {sign}= {value.text};"

    def store(self):
        name, kind = self.variable(self.pick(["own", "out"]), "COLUMN", list(TYPES))
        return self.assignment(f"{name}[i]", kind in FLOATS, False)

    def total(self):
        """Float sums depend on their order, and so are left out."""
        fold = self.pick(["sum", "min", "max"])
        is_indexed = self.random.random() < 0.5
        types = [kind for kind in WIDE if fold != "sum" or kind not in FLOATS]
        # Tables have one name each, to stay within 32.
        name = f"{fold}_by" if is_indexed else f"{fold}_{self.random.randrange(2)}"
        role = "TABLE" if is_indexed else "TOTAL"
        kind = self.variables.setdefault(name, (self.pick(types), role))[0]
        target = f"{name}[{self.masked(1, 63).text}]" if is_indexed else name
        term = self.converted(kind, 3)
        if fold == "sum":
            return f"{target} {self.pick('+-')}= {term.text};"
        return f"{target} = {fold}({target}, ({kind}){term.within(UNARY)});"

    def declaration(self):
        kind = self.pick([*CASTS, "auto", "auto", "auto"])
        value = self.expression(3) if kind == "auto" else self.converted(kind, 3)
        self.names += 1
        name = f"t{self.names}"
        self.locals.append((name, value.is_float if kind == "auto" else kind in FLOATS, kind))
        return f"{kind} {name} = {value.text};"

    def statement(self, depth):
        choice = self.random.random()
        if depth and choice < 0.25:
            text = f"if ({self.expression(3).text}) {self.branch(depth - 1)}"
            return f"{text} else {self.branch(depth - 1)}" if self.random.random() < 0.5 else text
        if self.locals and choice < 0.4:
            name, is_float, kind = self.pick(self.locals)
            return self.assignment(name, is_float, kind == "bool")
        return self.total() if choice < 0.55 else self.store()

    def branch(self, depth):
        if self.random.random() < 0.4:
            return self.statement(depth)
        return "{ " + self.block(self.pick([1, 2]), depth) + " }"

    def block(self, statements, depth):
        outer = len(self.locals)
        lines = [self.declaration() for _ in range(self.pick([0, 0, 1, 2]))]
        lines += [self.statement(depth) for _ in range(statements)]
        del self.locals[outer:]
        return self.pick([" ", "\n", " /* ; */ ", " // }\n"]).join(lines)

    def function(self, name):
        lines = [f"static void {name}(int64_t n, void **data) {{"]
        totals = []
        for k, (variable, (kind, role)) in enumerate(self.variables.items()):
            own = f"*({kind} *)data[{k}]"
            is_single = role in ("VALUE", "TOTAL")
            lines.append(
                f"{kind} {variable} = {own};" if is_single else f"{kind} *{variable} = data[{k}];"
            )
            totals += [f"{own} = {variable};"] * (role == "TOTAL")
        return "\n".join(
            [*lines, "for (int64_t i = 0; i < n; i++) {", self.text, "}", *totals, "}"]
        )

    def entry(self, name):
        variables = ", ".join(
            f'{{"{variable}", GPUCOLL_{TYPES[kind]}, {role}}}'
            for variable, (kind, role) in self.variables.items()
        )
        return f"{{{json.dumps(self.text)}, {name}, {len(self.variables)}, {{{variables}}}}},"


def main(count, first=0):
    candidates = (Body(seed) for seed in range(first, first + 4 * count))
    bodies = [body for body in candidates if body.variables and len(body.text) < 1500][:count]
    print('#include "bodies.h"\n#include "functions.h"')
    print(*(body.function(f"body_{k}") for k, body in enumerate(bodies)), sep="\n")
    print("const struct body bodies[] = {")
    print(*(body.entry(f"body_{k}") for k, body in enumerate(bodies)), sep="\n")
    print(f"}};\nconst size_t body_count = {len(bodies)};")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Usage: comments.py HEADER

Prints a header with its plain comments rewritten for Doxygen. A comment describes the declarations
right below it, or the member before it on its line. The header's first comment, and any that stands
alone, describe the file.
"""

import html
import re
import sys
import textwrap
from pathlib import Path

COMMENT = re.compile(r"^(.*?)/\*((?s:.*?))\*/(?=(\n\n)?)", re.MULTILINE)
# "Memory.   On a CUDA context", with the lines that follow it indented as far.
LABEL = re.compile(r"^([A-Z][a-z]+(?: [a-z]+)?\.) +(?=\S)", re.MULTILINE)


def prose(text: str) -> str:
    escaped = re.sub(r"([\\@#%])", r"\\\1", html.escape(" ".join(text.split()), quote=False))
    linked = re.sub(r"\bgpucoll_(?!detail)[a-z]\w+\b(?!\()", r"#\g<0>", escaped)
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", linked.replace("--", "\\--"))


def paragraph(text: str) -> str:
    if text.startswith("    "):
        return f"@verbatim\n{textwrap.dedent(text)}\n@endverbatim"
    if re.fullmatch(r"[A-Z][\w ]*", text):
        return f"<h3>{text}</h3>"
    if not LABEL.match(text):
        return prose(text)
    _, *parts = LABEL.split(text)
    return "\n\n".join(
        f"<b>{label}</b> {prose(rest)}" for label, rest in zip(parts[::2], parts[1::2])
    )


def markup(comment: str, has_summary: bool = True) -> str:
    first, *rest = re.sub(r"^ *\* ?", "", comment, flags=re.MULTILINE).strip().split("\n\n")
    return "\n\n".join([prose(first) if has_summary else paragraph(first), *map(paragraph, rest)])


def share_comments(header: str) -> str:
    """Repeats a comment for a second declaration that follows the first with no gap."""
    comment, declaration = r"^/\*(?:[^*]|\*(?!/))*\*/\n", r"\w[^;{}]*\);\n"
    pair = f"({comment})({declaration})(?={declaration})"
    return re.sub(pair, r"\1\2\1", header, flags=re.MULTILINE)


def rewrite(header: str) -> str:
    about_file: list[str] = []

    def rewrite_comment(found: re.Match[str]) -> str:
        code, comment, gap = found.groups()
        if "clang-format" in comment or "NOLINT" in comment:
            return code
        if code.strip():
            return f"{code}/**< {markup(comment)} */"
        if found.start() == 0 or gap:
            about_file.append(markup(comment, has_summary=not about_file))
            return ""
        return f"{code}/** {markup(comment)} */"

    rewritten = COMMENT.sub(rewrite_comment, share_comments(header))
    return "/** @file\n" + "\n\n".join(about_file) + " */" + rewritten


if __name__ == "__main__":
    print(rewrite(Path(sys.argv[1]).read_text(encoding="utf-8")))

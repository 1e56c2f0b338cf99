"""Pug, whose blocks end where the indentation does and whose expressions are JavaScript."""

import re

from .. import ir
from .builder import LONGEST_TAG, Builder
from .intrinsics import INCLUDE

_LOOP = re.compile(r"(?:each|for) +(?P<item>\w+)(?: *, *\w+)? +(?:in|of) (?P<source>.+)")
# As in `p.note(title="a")!= html`.
_BUFFERED = re.compile(r"(?:: +|[\w.#-])*(?:\((?:[^()]|\([^()]*\))*\))?(?P<raw>!)?=(?P<code>.+)")
_INTERPOLATED = re.compile(r"(?<!\\)(?P<sign>[!#])\{(?P<code>[^}]*)\}")


def lower(text: str) -> ir.Node:
    builder = Builder("js")
    # The indentation of each open block, which is also its label, and that of the comment which is being skipped.
    blocks: list[int] = []
    comment: int | None = None
    for line, written in enumerate(text.split("\n"), start=1):
        content, indentation = written.strip()[:LONGEST_TAG], len(written) - len(written.lstrip())
        if not content or (comment is not None and indentation > comment):
            continue
        comment = indentation if content.startswith("//") else None
        is_else = content.split()[0] == "else"
        while blocks and (blocks[-1] > indentation or (blocks[-1] == indentation and not is_else)):
            builder.close(str(blocks.pop()))
        if comment is None and _statement(builder, str(indentation), content, line):
            blocks.append(indentation)
    return builder.root


def _statement(builder: Builder, label: str, content: str, line: int) -> bool:
    """Return whether it opens a block."""
    word, _, rest = content.partition(" ")
    if loop := _LOOP.match(content):
        builder.open_loop(label, ir.Name(line, loop["item"]), builder.code(loop["source"], line), line)
        return True
    if word in ("if", "unless"):
        builder.open_branch(label, builder.code(rest if word == "if" else f"!({rest})", line), line)
        return True
    if word == "else":
        builder.otherwise(builder.code(rest.removeprefix("if"), line) if rest else None, line)
    elif word in ("include", "extends"):
        builder.call(INCLUDE, [ir.Text(line, [rest.strip()])], line)
    elif word == "-":
        builder.add(builder.code(rest, line))
    elif buffered := _BUFFERED.match(content):
        builder.output(builder.code(buffered["code"], line), line, is_raw=bool(buffered["raw"]))
    else:
        for match in _INTERPOLATED.finditer(content):
            builder.output(builder.code(match["code"], line), line, is_raw=match["sign"] == "!")
    return False

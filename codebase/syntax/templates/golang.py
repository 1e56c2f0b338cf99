"""Go's templates. A function is lowered as a filter of its last argument, which is where a pipe puts a value.

All output counts as escaped, and the engine tests a link's scheme too. Only a function that returns a trusted type can
change that.
"""

import re
from functools import reduce

from .. import ir
from .builder import STRING, Builder, Lines, text_until
from .intrinsics import FILTER

_TOKEN = re.compile(rf"{STRING}|`[^`]*`|:?=|[()|,]|[^\s()|,:=]+")
_BLOCKS = frozenset({"if", "range", "with", "define", "block"})
_DOT = "_dot"
_LONGEST_PATH = 20
_MOST_TOKENS = 60


def lower(text: str) -> ir.Node:
    reader, lines, position = _Reader(), Lines(text), 0
    while (start := text.find("{{", position)) >= 0:
        inside = text_until("}}", text, start + 2)
        position = start + 2 + len(inside)
        inside = inside.strip("- \t\r\n")
        if inside and not inside.startswith("/*"):
            reader.action(_TOKEN.findall(inside)[:_MOST_TOKENS], lines.at(start))
    return reader.builder.root


class _Reader:
    def __init__(self) -> None:
        self.builder = Builder("js")
        # For the template and each open block, the variable that holds its dot.
        self._dots = [_DOT]

    def action(self, tokens: list[str], line: int) -> None:
        word, *rest = tokens or [""]
        if word in _BLOCKS:
            self._open(word, rest, line)
        elif word == "else":
            self.builder.otherwise(self._pipeline(rest[1:], line) if rest else None, line)
        elif word == "end":
            self.builder.close("block")
            self._dots = self._dots[:-1] or [_DOT]
        elif rest[:1] in ([":="], ["="]):
            self.builder.add(ir.Assign(line, self._operand(word, line), self._pipeline(rest[1:], line)))
        elif word != "template":
            self.builder.output(self._pipeline(tokens, line), line, is_raw=False)

    def _open(self, word: str, tokens: list[str], line: int) -> None:
        start = tokens.index(":=") + 1 if ":=" in tokens else 0
        subject, dot = self._pipeline(tokens[start:], line), self._dots[-1]
        if word in ("range", "with"):
            dot = tokens[start - 2].lstrip("$") if start > 1 else f"{_DOT}{len(self._dots)}"
        if word == "range":
            self.builder.open_loop("block", ir.Name(line, dot), subject, line)
        else:
            self.builder.open_branch("block", subject if word in ("if", "with") else ir.Group(line, []), line)
        if word == "with":
            self.builder.add(ir.Assign(line, ir.Name(line, dot), subject))
        self._dots.append(dot)

    def _pipeline(self, tokens: list[str], line: int) -> ir.Node:
        """Takes tokens off the list, up to the bracket that closes the pipeline."""
        piped, command = list[ir.Node](), list[str | ir.Node]()
        while tokens and (token := tokens.pop(0)) != ")":
            if token == "|":
                piped, command = [self._command([*command, *piped], line)], []
            else:
                command.append(self._pipeline(tokens, line) if token == "(" else token)
        return self._command([*command, *piped], line)

    def _command(self, words: list[str | ir.Node], line: int) -> ir.Node:
        nodes = [self._operand(word, line) if isinstance(word, str) else word for word in words]
        if len(nodes) < 2:
            return nodes[0] if nodes else ir.Group(line, [])
        if isinstance(name := words[0], str) and name.isidentifier():
            return ir.Call(line, ir.Member(line, nodes[-1], FILTER + name), nodes[1:-1])
        return ir.Call(line, nodes[0], nodes[1:])

    def _operand(self, word: str, line: int) -> ir.Node:
        if word[0] in "\"'`":
            return ir.Text(line, [word[1:-1]])
        first, *keys = word.split(".")[:_LONGEST_PATH]
        start: ir.Node = ir.Name(line, (first.lstrip("$") or _DOT) if first else self._dots[-1])
        return reduce(lambda owner, key: ir.Member(line, owner, key), filter(None, keys), start)

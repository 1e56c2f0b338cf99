"""Handlebars and Mustache. A helper is lowered as a filter of its first argument."""

import re
from functools import reduce

from .. import ir
from .builder import STRING, Builder, Lines, starts_link, text_until
from .intrinsics import FILTER, INCLUDE

_OPENER = re.compile(r"\{\{~?(?P<sign>!--|[{&#^/>!]?)")
_WORD = re.compile(rf"(?:(?P<key>\w+)=)?(?P<value>{STRING}|[^\s()=]+)")
_BLOCK_PARAMETER = re.compile(r"\bas \|\s*(\w+)[^|]*\|")
_MOST_CONTEXTS = 8
_LONGEST_PATH = 20


def lower(text: str) -> ir.Node:
    reader, lines, position = _Reader(), Lines(text), 0
    while match := _OPENER.search(text, position):
        inside = text_until("--}}" if match["sign"] == "!--" else "}}", text, match.end())
        position = match.end() + len(inside)
        if not match["sign"].startswith("!"):
            line, is_link = lines.at(match.start()), starts_link(text, match.start())
            reader.tag(match["sign"], inside.strip("~} \t\r\n"), line, is_link=is_link)
    return reader.builder.root


class _Reader:
    def __init__(self) -> None:
        self.builder = Builder("js")
        # For each open block, the variable that holds its `this`. A block such as `if` has none.
        self._contexts: list[str] = []

    def tag(self, sign: str, inside: str, line: int, *, is_link: bool) -> None:
        word, _, rest = " ".join(inside.split()).partition(" ")
        if word == "else" or (sign == "^" and not word):
            self.builder.otherwise(None, line)
        elif sign in ("#", "^"):
            self._open(sign, word, rest, line)
        elif sign == "/":
            self.builder.close(word)
            del self._contexts[-1:]
        elif sign == ">":
            self.builder.call(INCLUDE, [ir.Text(line, [word.strip("\"'")]), *self._arguments(rest, line)], line)
        else:
            self.builder.output(self._expression(inside, line), line, is_raw=bool(sign), is_link=is_link)

    def _open(self, sign: str, word: str, rest: str, line: int) -> None:
        subject = self._expression(_BLOCK_PARAMETER.sub("", rest) or word, line)
        parameter = _BLOCK_PARAMETER.search(rest)
        context = parameter[1] if parameter else f"_this{len(self._contexts)}"
        if word == "each" or (sign == "#" and not rest):
            self.builder.open_loop(word, ir.Name(line, context), subject, line)
        elif word == "with":
            self.builder.open_branch(word, subject, line)
            self.builder.add(ir.Assign(line, ir.Name(line, context), subject))
        else:
            is_negated = sign == "^" or word == "unless"
            # A custom helper decides by itself whether its block is shown.
            test = subject if is_negated or word == "if" else ir.Group(line, [])
            self.builder.open_branch(word, ir.Operation(line, "not", [test]) if is_negated else test, line)
            context = ""
        self._contexts.append(context)

    def _expression(self, text: str, line: int) -> ir.Node:
        """`a.b` or `helper a b`. Subexpressions are flattened into the outer helper's arguments."""
        match self._arguments(text, line):
            case [value]:
                return value
            case [_, first, *others]:
                helper = text.lstrip("( ").split()[0]
                return ir.Call(line, ir.Member(line, first, FILTER + helper), others)
            case _:
                return ir.Group(line, [])

    def _arguments(self, text: str, line: int) -> list[ir.Node]:
        words = [(match["key"], self._value(match["value"], line)) for match in _WORD.finditer(text)]
        return [ir.Pair(line, key, value) if key else value for key, value in words]

    def _value(self, word: str, line: int) -> ir.Node:
        if word[0] in "\"'":
            return ir.Text(line, [word[1:-1]])
        contexts = [context for context in self._contexts if context]
        keys = re.findall(r"\w+", word.removeprefix("@root"))[:_LONGEST_PATH]
        if keys and keys[0] in contexts:
            return _path(keys, line)
        visible = [] if word.startswith("@root") else contexts[: max(len(contexts) - word.count("../"), 0)]
        if keys[:1] == ["this"] or not keys:
            return _path([*visible[-1:], *keys[1:]] or ["this"], line)
        # Mustache looks for a name in each enclosing context, and last among the view's variables.
        found = _path(keys, line)
        for context in visible[-_MOST_CONTEXTS:]:
            found = ir.Operation(line, "or", [_path([context, *keys], line), found])
        return found


def _path(keys: list[str], line: int) -> ir.Node:
    first: ir.Node = ir.Name(line, keys[0])
    return reduce(lambda owner, key: ir.Member(line, owner, key), keys[1:], first)

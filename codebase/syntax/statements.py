"""The statement that a call is part of, and the comments that speak of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from .languages import language_of
from .languages.base import Syntax, last_line, line, text

_HOLDS_STATEMENTS = re.compile(
    r"(block|class_body|statement_list|declaration_list|_case|switch_default)$"
    r"|^(module|program|source_file|compound_statement)$"
)
_FUNCTION = re.compile(r"^(function|method)_(definition|declaration|expression|item)$|^(arrow_function|func_literal)$")
_ASSIGNMENT = re.compile(r"assignment|^(variable_declarator|short_var_declaration|var_spec|let_declaration)$")
_STRING = re.compile(r"string|heredoc")
# What formatters add, remove and exchange.
_LAYOUT = re.compile(r"[\s,;()'\"\\]")


class Comment(NamedTuple):
    line: int
    text: str


class Statement(NamedTuple):
    # Its code, without comments, layout and the blocks that it governs.
    essence: str
    # Those on its lines, and those that stand alone right above it.
    comments: list[Comment]


class Statements:
    def __init__(self, path: str, source: str) -> None:
        language = language_of(path)
        self._lines = source.split("\n")
        self._root = language.syntax(source)[0] if language else None

    def at(self, number: int, called: str) -> Statement:
        """A statement such as `cursor.execute(query)` says nothing by itself, so those that build its text join it."""
        words = [e for e in self._on(number) if line(e) == number and e.is_named and "comment" not in e.type]
        word = next((word for word in words if text(word) == called), words[0] if words else None)
        if word is None:
            return Statement(_LAYOUT.sub("", "".join(self._lines[number - 1 : number])), self._about({number}))
        node = _statement_around(word)
        parts = [self._read(piece) for piece in (*_builders(node), node)]
        return Statement(
            "\n".join(part.essence for part in parts), [comment for part in parts for comment in part.comments]
        )

    def _read(self, node: Syntax) -> Statement:
        code, lines = bytearray(node.text or b""), set(range(line(node), last_line(node) + 1))
        own = {line(node)}
        for part in _nodes(node, whole=False):
            is_apart = part != node and _is_governed(part)
            if is_apart or "comment" in part.type:
                code[part.start_byte - node.start_byte : part.end_byte - node.start_byte] = b" " * len(part.text or b"")
                lines.difference_update(range(line(part), last_line(part) + 1) if is_apart else ())
            elif part.child_count == 0:
                own.update((line(part), last_line(part)))
        lines = own | {number for number in lines if number < max(own)}
        return Statement(_LAYOUT.sub("", code.decode(errors="replace")), self._about(lines))

    def _about(self, lines: set[int]) -> list[Comment]:
        found = [node for number in sorted(lines) for node in self._comments(number)]
        above = min(lines) - 1
        while (nodes := self._comments(above)) and self._stands_alone(nodes[0]):
            found += nodes
            above = line(nodes[0]) - 1
        return [Comment(line(node), text(node)) for node in found]

    def _comments(self, number: int) -> list[Syntax]:
        """Those that end on a line."""
        return [node for node in self._on(number) if "comment" in node.type and last_line(node) == number]

    def _on(self, number: int) -> Iterator[Syntax]:
        """The comments and the smallest nodes that touch a line, in order."""
        pending = [self._root] if self._root else []
        while pending:
            node = pending.pop()
            if "comment" in node.type or node.child_count == 0:
                yield node
            else:
                inner = node.children
                pending += inner[bisect_left(inner, number, key=last_line) : bisect_right(inner, number, key=line)][
                    ::-1
                ]

    def _stands_alone(self, comment: Syntax) -> bool:
        return self._lines[line(comment) - 1].strip() == text(comment).partition("\n")[0].strip()


def _statement_around(node: Syntax) -> Syntax:
    while node.parent and not (node.type.endswith("_statement") or _HOLDS_STATEMENTS.search(node.parent.type)):
        node = node.parent
    return node


def _builders(statement: Syntax) -> list[Syntax]:
    """For a statement with no string of its own: the last assignments, with strings, to the names that it uses."""
    if _has_string(statement):
        return []
    wanted, scope = _names(statement), statement
    while scope.parent and not _FUNCTION.match(scope.type):
        scope = scope.parent
    earlier = [
        node for node in _nodes(scope) if node.end_byte <= statement.start_byte and _ASSIGNMENT.search(node.type)
    ]
    found: list[Syntax] = []
    for node in reversed(earlier):
        if node.named_child_count < 2 or (name := text(node.named_children[0]).lstrip("$")) not in wanted:
            continue
        found += [_statement_around(node)] if _has_string(node) else []
        is_extended = any(
            len(child.type) == 2 and child.type[1] == "=" and child.type != ":=" for child in node.children
        )
        if not is_extended and name not in _names(node.named_children[-1]):
            wanted.discard(name)
    return found[::-1]


def _has_string(node: Syntax) -> bool:
    return any(_STRING.search(inner.type) for inner in _nodes(node, whole=False))


def _names(node: Syntax) -> set[str]:
    return {text(inner).lstrip("$") for inner in _nodes(node, whole=False) if inner.type in ("identifier", "name")}


def _is_governed(node: Syntax) -> bool:
    return node.type.endswith("_statement") or _HOLDS_STATEMENTS.search(node.type) is not None


def _nodes(top: Syntax, *, whole: bool = True) -> Iterator[Syntax]:
    """A node and those below it, in order. Unless `whole`, the blocks and statements in it are not entered."""
    pending = [top]
    while pending:
        node = pending.pop()
        yield node
        if "comment" not in node.type and (whole or node == top or not _is_governed(node)):
            pending.extend(reversed(node.children))

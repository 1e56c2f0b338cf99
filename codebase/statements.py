"""The statement that a line is part of, and the comments that speak of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .languages import language_of
from .languages.base import Syntax, last_line, line, text

_HOLDS_STATEMENTS = re.compile(
    r"(block|class_body|statement_list|declaration_list|_case|switch_default)$"
    r"|^(module|program|source_file|compound_statement)$"
)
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
        self._root = language.syntax(source) if language else None
        self._comments: dict[int, list[Syntax]] = {}
        # By line: its first name or literal.
        self._words: dict[int, Syntax] = {}
        for node in _leaves(self._root) if self._root else ():
            if "comment" in node.type:
                self._comments.setdefault(last_line(node), []).append(node)
            elif node.is_named:
                self._words.setdefault(line(node), node)

    def at(self, number: int) -> Statement:
        node = self._words.get(number)
        while node and node.parent and not _is_statement(node, node.parent):
            node = node.parent
        if node is None:
            return Statement(_LAYOUT.sub("", "".join(self._lines[number - 1 : number])), self._about({number}))
        code, lines = bytearray(node.text or b""), set(range(line(node), last_line(node) + 1))
        own = {number}
        for part in _leaves(node, blocks_apart_from=number):
            is_block = _HOLDS_STATEMENTS.search(part.type) is not None
            if is_block or "comment" in part.type:
                code[part.start_byte - node.start_byte : part.end_byte - node.start_byte] = b" " * len(part.text or b"")
                lines.difference_update(range(line(part), last_line(part) + 1) if is_block else ())
            else:
                own.update((line(part), last_line(part)))
        lines = own | {each for each in lines if each < max(own)}
        return Statement(_LAYOUT.sub("", code.decode(errors="replace")), self._about(lines))

    def _about(self, lines: set[int]) -> list[Comment]:
        found = [node for number in sorted(lines) for node in self._comments.get(number, ())]
        above = min(lines) - 1
        while (nodes := self._comments.get(above)) and self._stands_alone(nodes[0]):
            found += nodes
            above = line(nodes[0]) - 1
        return [Comment(line(node), text(node)) for node in found]

    def _stands_alone(self, comment: Syntax) -> bool:
        return self._lines[line(comment) - 1].strip() == text(comment).partition("\n")[0].strip()


def _is_statement(node: Syntax, parent: Syntax) -> bool:
    return node.type.endswith("_statement") or _HOLDS_STATEMENTS.search(parent.type) is not None


def _leaves(top: Syntax, blocks_apart_from: int | None = None) -> Iterator[Syntax]:
    """Tokens and comments in order. Given a line, blocks are leaves too, unless they begin and end on it."""
    pending = [top]
    while pending:
        node = pending.pop()
        is_apart = (
            blocks_apart_from is not None
            and node is not top
            and _HOLDS_STATEMENTS.search(node.type)
            and not line(node) == last_line(node) == blocks_apart_from
        )
        if node.child_count == 0 or "comment" in node.type or is_apart:
            yield node
        else:
            pending.extend(reversed(node.children))

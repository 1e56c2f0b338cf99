"""Confining a syntax error to the function that holds it.

The parser mostly recovers on the spot. But after a bracket that is never closed it may take all later functions for a
part of the broken one. Indentation still shows where that ends, so the blocks that do not parse by themselves are left
out, and the file is parsed again.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..gaps import Gap, in_order
from .respelling import Parse, blank

_FUNCTION = re.compile(
    r"(\w+_)?(function|method|constructor|lambda)(_definition|_declaration|_expression|_item|_body)?|func_literal"
)
_FUNCTION_HEADER = re.compile(
    rb"\s*+(?!(if|for|foreach|while|switch|match|try|do|with|class|record|interface|type|impl)\b)"
    rb"(.*(\b(def|function|func|fn)\b|=>)|(?!.*\b(class|interface|record)\s)[^=]*\(.*\{)",
    re.DOTALL,
)
_DECORATOR = re.compile(rb"\s*(@|#\[)")
_GOES_ON = re.compile(rb"\s*([)\]{}>]|(else|elif|elseif|except|catch|finally|where)\b)")
_TEXT = re.compile(r"string|comment|heredoc|nowdoc")
_LEVELS_SEARCHED = 8


class _Block(NamedTuple):
    """A statement or a definition, as rows of the file: those at its own indentation, and the deeper ones."""

    own: list[int]
    inner: list[int]


def recovered(code: bytes, root: Node, parse: Parse) -> tuple[Node, tuple[Gap, ...]]:
    """The tree that leaves the fewest lines unread, and those lines. `root` is the parser's own try."""
    gaps, lines = _errors(root), code.split(b"\n")
    if len(lines) == 1:
        return root, gaps
    opening = [0] if lines[0].startswith(b"<?") else []
    rows = [row for row, line in enumerate(lines) if line.strip() and row not in opening]
    broken = list(_Search(lines, root, parse).broken(rows, opening, None, _LEVELS_SEARCHED))
    left_out = {row for block, _ in broken for row in (*block.own, *block.inner)}
    without = parse(b"\n".join(blank(line) if row in left_out else line for row, line in enumerate(lines)))
    confined = in_order([*(gap for _, gap in broken), *_errors(without)])
    return (without, confined) if _cost(confined) < _cost(gaps) else (root, gaps)


def gap_at(node: Node) -> Gap:
    holder: Node | None = node
    while holder is not None and not (holder.is_named and _FUNCTION.fullmatch(holder.type)):
        holder = holder.parent
    place = holder or node
    # A node that ends with its line's break ends on that line.
    last = place.end_point.row + bool(place.end_point.column)
    return Gap(place.start_point.row + 1, max(last, place.start_point.row + 1), "a syntax error", holder is not None)


def _errors(root: Node) -> tuple[Gap, ...]:
    found: list[Gap] = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner:
            found.append(gap_at(node))
    return in_order(found)


def _cost(gaps: tuple[Gap, ...]) -> tuple[bool, int]:
    """An error outside any function casts doubt on the whole file."""
    return not all(gap.is_function for gap in gaps), sum(gap.last - gap.first + 1 for gap in gaps)


class _Search:
    def __init__(self, lines: list[bytes], root: Node, parse: Parse) -> None:
        self._lines, self._parse = lines, parse
        self._in_text = set(_rows_in_text(root))

    def broken(
        self, rows: list[int], around: list[int], function: _Block | None, levels: int
    ) -> Iterator[tuple[_Block, Gap]]:
        """The smallest blocks among `rows` that do not parse between the rows `around` them."""
        for block in self._blocks(rows):
            if self._parses([*around, *block.own, *block.inner]):
                continue
            header = b"".join(self._lines[row][:200] for row in block.own[:8])
            holder = block if _FUNCTION_HEADER.match(header) else function
            frame = [*around, *block.own]
            inner = list(self.broken(block.inner, frame, holder, levels - 1)) if levels and self._parses(frame) else []
            place = holder or block
            last = max([*place.own, *place.inner])
            yield from inner or [(block, Gap(place.own[0] + 1, last + 1, "a syntax error", holder is not None))]

    def _parses(self, rows: list[int]) -> bool:
        return not self._parse(b"".join(self._lines[row] + b"\n" for row in sorted(rows))).has_error

    def _blocks(self, rows: list[int]) -> list[_Block]:
        blocks: list[_Block] = []
        margin, is_decorated, last = 0, False, list[int]()
        for row in rows:
            line = self._lines[row]
            indentation = len(line) - len(line.lstrip())
            if blocks and (row in self._in_text or line.lstrip().startswith((b"# ", b"//"))):
                pass
            elif blocks and indentation > margin:
                last = blocks[-1].inner
            else:
                goes_on = _GOES_ON.match(line) is not None
                if not blocks or not (goes_on or is_decorated):
                    blocks.append(_Block([], []))
                margin, last = indentation, blocks[-1].own
                is_decorated = _DECORATOR.match(line) is not None or (goes_on and is_decorated)
            last.append(row)
        return blocks


def _rows_in_text(root: Node) -> Iterator[int]:
    """Those that begin inside a string or a comment, where indentation means nothing."""
    pending = [root]
    while pending:
        node = pending.pop()
        if _TEXT.search(node.type) and not node.has_error:
            yield from range(node.start_point.row + 1, node.end_point.row + bool(node.end_point.column))
        else:
            pending += [child for child in node.children if child.start_point.row < child.end_point.row]

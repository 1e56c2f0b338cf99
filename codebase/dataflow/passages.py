"""Which lines of a file an analysis depends on, so that an edit to the others need not undo it.

A file is cut into *passages*. An *optional* one matters only to an analysis that goes into it: the body of an outermost
function, or the whole of a function that is not decorated and that nothing else in its file names. An *excerpt* is all
other passages, and the optional ones that were entered. If a file's excerpt still has the same text, its lines have at
most moved.
"""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from ...cache.keys import content_hash
from ..syntax import ir
from ..syntax.analysis import Tree

_DIGEST_CHARACTERS = 12


class _Passage(NamedTuple):
    first: int
    last: int
    digest: str
    is_optional: bool


class Excerpt(NamedTuple):
    digest: str
    # The digests of its optional passages.
    entered: list[str]
    # The first and the last line of each passage.
    spans: list[tuple[int, int]]


class Passages:
    def __init__(self, tree: Tree, lines: list[str]) -> None:
        # What the parser made of a broken file depends on all of it.
        spans = _optional(tree.root, tree.family, "\n".join(lines)) if tree.whole else ()
        self._owners = {line: first for first, last in spans for line in range(first, last + 1)}
        written = (number for number, text in enumerate(lines, start=1) if number in self._owners or text.strip())
        self._all: list[_Passage] = []
        # Within a run of lines that follow one another, a line's number less its position stays the same.
        for (owner, _), run in groupby(enumerate(written), lambda at: (self._owners.get(at[1]), at[1] - at[0])):
            numbers = [number for _, number in run]
            text = "\n".join(lines[numbers[0] - 1 : numbers[-1]]).encode(errors="replace")
            self._all.append(_Passage(numbers[0], numbers[-1], content_hash(text)[:_DIGEST_CHARACTERS], bool(owner)))

    def excerpt(self, entered_lines: Collection[int]) -> Excerpt:
        firsts = {self._owners.get(line) for line in entered_lines}
        return self._with({passage.digest for passage in self._all if passage.first in firsts})

    def moves(self, earlier: Excerpt) -> dict[int, int] | None:
        """Where each line of an earlier version's excerpt is now. None if its text has changed."""
        now = self._with(set(earlier.entered))
        if now.digest != earlier.digest:
            return None
        pairs = zip(earlier.spans, now.spans, strict=True)
        return {line: line - first + start for (first, last), (start, _) in pairs for line in range(first, last + 1)}

    def _with(self, entered: set[str]) -> Excerpt:
        kept = [passage for passage in self._all if not passage.is_optional or passage.digest in entered]
        digest = content_hash("".join(passage.digest for passage in kept).encode())
        return Excerpt(digest, sorted(entered), [(passage.first, passage.last) for passage in kept])


def _optional(node: ir.Node, family: str, text: str, *, is_top: bool = True) -> Iterator[tuple[int, int]]:
    for child in node.children():
        if type(child) is not ir.Function:
            yield from _optional(child, family, text, is_top=is_top and type(child) is ir.Group)
            continue
        # Where a bracket ends a function, other code may stand on the same line.
        is_own_line = family == "python"
        if is_top and is_own_line and not child.decorators and text.count(child.name) == 1:
            yield child.line, child.end
        elif statements := child.body.children():
            first, last = statements[0].line, child.end if is_own_line else child.end - 1
            if child.line < first <= last:
                yield first, last

"""The shape that a result has before it becomes text or Markdown."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["plain", "quiet", "good", "warning", "bad"]

_UNUSUAL = re.compile(r"[^ -~]")
_WIDEST_COLUMN = 44


@dataclass(frozen=True)
class Code:
    """Text from the repository or for a shell. It is shown exactly, on one line."""

    text: str
    # What stands before it, such as a place.
    label: str = ""


@dataclass(frozen=True)
class Item:
    """In `text` and in plain details, backticks mark names. Nothing else is markup."""

    text: str
    details: list[str | Code] = field(default_factory=list[str | Code])
    tone: Tone = "plain"


@dataclass(frozen=True)
class Node:
    """A step of a chain. It follows from the nearest node before it that is one level higher."""

    depth: int
    # Backticks mark names.
    text: str
    place: str


@dataclass(frozen=True)
class Listing:
    """Lines of a file."""

    place: str
    start: int
    text: str

    @property
    def numbered(self) -> list[str]:
        lines = textwrap.dedent(self.text.expandtabs(4)).split("\n")
        width = len(str(self.start + len(lines) - 1))
        return [f"{number:>{width}}  {printable(line)}".rstrip() for number, line in enumerate(lines, self.start)]


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    numbered: bool = False
    # Shown after the items, in aligned columns.
    rows: list[tuple[str, ...]] = field(default_factory=list[tuple[str, ...]])
    tree: list[Node] = field(default_factory=list[Node])
    listings: list[Listing] = field(default_factory=list[Listing])

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.rows or self.tree or self.listings)

    @property
    def aligned(self) -> list[str]:
        """A long cell shifts the rest of its own row, and does not widen the column."""
        rows = [list(map(printable, row)) for row in self.rows]
        widths = [
            max((len(cell) for cell in column if len(cell) <= _WIDEST_COLUMN), default=0)
            for column in zip(*rows, strict=True)
        ]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@dataclass(frozen=True)
class Outline:
    headline: str
    lead: list[Item]
    sections: list[Section]
    footer: list[Item] = field(default_factory=list[Item])
    # Text from a tool or a file, shown line by line after the lead.
    verbatim: str = ""

    @property
    def verbatim_lines(self) -> list[str]:
        return (
            [printable(line.expandtabs(4)) for line in self.verbatim.replace("\r\n", "\n").split("\n")]
            if self.verbatim
            else []
        )


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name or content cannot steer a terminal or reorder a line."""

    def spell(match: re.Match[str]) -> str:
        if match[0] in "\t\n":
            return " "
        is_hidden = unicodedata.category(match[0]) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        return ascii(match[0])[1:-1] if is_hidden else match[0]

    return _UNUSUAL.sub(spell, text)


def spans(text: str) -> list[tuple[str, bool]]:
    """Cut text into stretches, each with whether it is a name."""
    pieces = re.split(r"`([^`]+)`", printable(text))
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]

"""Whose field a line speaks of, where the resolver cannot say."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from ...files import words
from ...files.lines import LONGEST_LINE, enclosing
from ...files.roles import stem_of

Side = Literal["owner", "rival", ""]

# What is added to a model's name to name a class that carries its data.
_CARRYING = frozenset(
    words.stems(
        "i t dto serializer serialiser form request response create update edit patch patched new param input output "
        "props schema in out base external resource admin type model view controller service repo repository entity "
        "record row table data payload body summary detail read write interface state store factory filter transformer "
        "api db dict json attributes fields insert insertable updatable meta config public with"
    )
)
_RECEIVER = re.compile(r"""(\w+)(?:\(\))?[?!]?(?:\.|->|::|__|\[["':]|\.get\(["'])$""")


def core_of(name: str) -> tuple[str, ...]:
    """`UpdateOrderDto`, `IOrder` and `orders` all give `order`. A name such as `Props` gives nothing."""
    return tuple(stem for stem in words.stems(name) if stem not in _CARRYING)


class Owners:
    def __init__(self, owner: str, rivals: Iterable[str]) -> None:
        self.own = core_of(owner) or words.stems(owner)
        self._rivals = [core for core in dict.fromkeys(map(core_of, rivals)) if core and core != self.own]

    @property
    def has_rivals(self) -> bool:
        """One whose name has the owner's in it may be kin of an unknown sort."""
        return any(not words.contains(rival, self.own) for rival in self._rivals)

    def is_kin(self, name: str) -> bool:
        return bool(self.own) and self.own in (core_of(name), words.stems(name))

    def side_of(self, text: str) -> Side:
        """The one that is named last. Of `order` and `order item`, the longer wins."""
        stems = words.stems(text)
        for end in range(len(stems), 0, -1):
            ending = [
                core for core in (self.own, *self._rivals) if core and stems[max(0, end - len(core)) : end] == core
            ]
            if ending:
                return "owner" if max(ending, key=len) == self.own else "rival"
        return ""

    def side_at(self, path: str, lines: list[str], line: int, column: int) -> Side:
        """The nearest surroundings that name the owner or a rival decide."""
        for text in _surroundings(path, lines, line, column):
            if side := self.side_of(text):
                return side
        return ""

    def is_read_by_short_name(self, text: str, column: int) -> bool:
        """As a `CustomIcon` is in `page.icon.url`, if no rival ends in that word too."""
        short = core_of(_receiver(text, column))
        ends_so = [core for core in (self.own, *self._rivals) if short and core[-len(short) :] == short]
        return ends_so == [self.own]

    def is_foreign(self, text: str, column: int) -> bool:
        """Whether it is read from a variable that is named for something else, as in `file.name`."""
        name = _receiver(text, column)
        is_telling = len(name) > 3 and name not in ("self", "this", "instance", "value", "item") and core_of(name)
        return bool(is_telling) and self.side_of(name) != "owner"


def _receiver(text: str, column: int) -> str:
    found = _RECEIVER.search(text[max(0, column - 60) : column])
    return found[1] if found else ""


def _surroundings(path: str, lines: list[str], line: int, column: int) -> Iterator[str]:
    text = lines[line - 1][:LONGEST_LINE]
    yield text[:column]
    yield text[column:]
    yield from enclosing(lines, line)
    yield stem_of(path)

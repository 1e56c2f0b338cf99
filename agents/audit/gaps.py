"""Whether a known finding may be missing only because a part of its file could not be read."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from ...codebase.syntax.facts import Facts, Symbol
from .results import Known

_WORD = re.compile(r"\w+")
_HEADER_NAME = re.compile(r"(\w+)\s*[(=<\[]")


class _Function(NamedTuple):
    first: int
    last: int
    names: frozenset[str]
    words: frozenset[str]


class PartlyRead:
    def __init__(self, facts: Facts, lines: list[str]) -> None:
        self._facts, self._lines = facts, lines
        self._verdicts: dict[tuple[str, int, str], bool] = {}

    def may_hide(self, known: Known) -> bool:
        if (key := (known.symbol, known.line, known.quote)) not in self._verdicts:
            self._verdicts[key] = self._may_hide(known)
        return self._verdicts[key]

    def _may_hide(self, known: Known) -> bool:
        own = [symbol for symbol in self._facts.symbols if symbol.qualified == known.symbol]
        if self._is_in_a_gap(known, own):
            return True
        # It was in code that has been read. If its line is still there, its data may pass through a gap.
        places = [number for number, line in enumerate(self._lines, start=1) if known.quote in line]
        places = [place for place in places if not own or any(symbol.line <= place <= symbol.end for symbol in own)]
        if not all(gap.is_function for gap in self._facts.gaps):
            return bool(places)
        return any(function.first <= place <= function.last for function in self._linked for place in places)

    def _is_in_a_gap(self, known: Known, own: list[Symbol]) -> bool:
        gaps = self._facts.gaps
        if own and not any(gap.touches(symbol.line, symbol.end) for gap in gaps for symbol in own):
            return False
        # A function that registers handlers gives its name to their findings too.
        handlers = [line for line, _ in self._facts.callbacks]
        if own and not any(symbol.line < line <= symbol.end for symbol in own for line in handlers):
            return True
        if not own and any(known.symbol.rpartition(".")[2] in gap.words for gap in self._broken):
            return True
        # Its function has no name to go by. The edit that broke it may also have moved the line, and changed it.
        closest = get_close_matches(known.quote, {line.strip() for line in self._lines}, n=1)
        alike = [number for number, line in enumerate(self._lines, start=1) if line.strip() in closest]
        return any(gap.touches(line, line) for gap in gaps for line in (known.line, *alike))

    @cached_property
    def _broken(self) -> list[_Function]:
        """A broken function may have no symbol, so its name is taken from its text."""
        return [
            self._function(gap.first, gap.last, *_HEADER_NAME.findall(self._header(gap.first, gap.last)))
            for gap in self._facts.gaps
        ]

    def _header(self, first: int, last: int) -> str:
        code = (line.strip() for line in self._lines[first - 1 : last])
        return next((line for line in code if not line.startswith(("@", "#"))), "")

    @cached_property
    def _linked(self) -> set[_Function]:
        """The broken functions, those that lead to them, and all that any of these lead to, going by names."""
        facts = self._facts
        others = [
            *(
                self._function(one.line, one.end, one.name)
                for one in facts.symbols
                if one.kind in ("function", "method")
            ),
            *(self._function(first, last) for first, last in facts.callbacks),
        ]
        around = {other for other in others if any(gap.touches(other.first, other.last) for gap in facts.gaps)}
        callers = _reached({*self._broken, *around}, others, lambda known, other: _uses(other, known))
        return _reached(callers, others, _uses)

    def _function(self, first: int, last: int, *names: str) -> _Function:
        words = _WORD.findall("\n".join(self._lines[first - 1 : last]))
        return _Function(first, last, frozenset(names), frozenset(words))


def _uses(user: _Function, used: _Function) -> bool:
    return not used.names.isdisjoint(user.words)


def _reached(
    start: set[_Function], others: list[_Function], leads_to: Callable[[_Function, _Function], bool]
) -> set[_Function]:
    reached, pending = set(start), list(start)
    while pending:
        known = pending.pop()
        found = {other for other in others if leads_to(known, other)} - reached
        reached |= found
        pending += found
    return reached

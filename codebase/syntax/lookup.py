"""A file's facts by line and by name, for those who ask about each of its functions in turn."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import Generic, TypeVar

from .facts import Facts, Symbol, Use, symbol_at
from .parsed import ParsedFiles

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], keys: Callable[[T], Iterable[K]]) -> defaultdict[K, list[T]]:
    """Each item under each of its keys, in the order given."""
    groups = defaultdict[K, list[T]](list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return groups


def nearest(group: list[T], position: int, position_of: Callable[[T], int], most: int) -> list[T]:
    """The part of an ordered group around a position. To hold each member against all would take quadratic time."""
    start = min(bisect_left(group, position, key=position_of) - most // 2, len(group) - most)
    return group[max(start, 0) : max(start, 0) + most]


class ByLine(Generic[T]):
    """Things that have a line, in the field that is named."""

    def __init__(self, items: Iterable[T], field: str = "line") -> None:
        self._items = list(items)
        lines: list[int] = list(map(attrgetter(field), self._items))
        self._order, self._lines = sorted(range(len(lines)), key=lines.__getitem__), sorted(lines)

    def between(self, first: int, last: int) -> list[T]:
        """In the order given."""
        positions = self._order[bisect_left(self._lines, first) : bisect_right(self._lines, last)]
        return [self._items[position] for position in sorted(positions)]


class Lookup:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def symbol_at(self, line: int) -> Symbol | None:
        return symbol_at(self._spanning.get(line, ()), line)

    def callbacks_at(self, line: int) -> list[tuple[int, int]]:
        return self._callbacks.get(line, [])

    def named(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, [])

    def uses_in(self, first: int, last: int, decorated: Symbol | None = None) -> list[Use]:
        """The uses on some lines, and those in a symbol's decorators, which stand above its first line."""
        held = self._by_holder.get(decorated, ()) if decorated else ()
        return [*(use for use in held if use.line < first), *self._uses.between(first, last)]

    @cached_property
    def symbols(self) -> ByLine[Symbol]:
        return ByLine(self._facts.symbols)

    @cached_property
    def _spanning(self) -> dict[int, list[Symbol]]:
        return grouped(self._facts.symbols, lambda symbol: range(symbol.line, symbol.end + 1))

    @cached_property
    def _callbacks(self) -> dict[int, list[tuple[int, int]]]:
        return grouped(self._facts.callbacks, lambda span: range(span[0], span[1] + 1))

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        return grouped(self._facts.symbols, lambda symbol: [symbol.name])

    @cached_property
    def _uses(self) -> ByLine[Use]:
        return ByLine(self._facts.uses)

    @cached_property
    def _by_holder(self) -> dict[Symbol | None, list[Use]]:
        return grouped(self._facts.uses, lambda use: [self._facts.holder(use)])


def lookup(files: ParsedFiles, path: str) -> Lookup:
    return files.remembered((Lookup, path), lambda: Lookup(files.facts(path)))

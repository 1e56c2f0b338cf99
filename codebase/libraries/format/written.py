"""Patterns for chains as they are written, such as `self.db.cursor().execute`.

Besides the choices and stars of `names.py`, such a pattern has three freedoms:

    *.cursor.execute   A leading `*.` stands for any beginning, or none.
    db.*().Order       `*()` stands for any number of calls, or none.
    set_cookie         A part without capitals fits a name in any style, such as `setCookie` or `SET_COOKIE`.
                       Before the last part, it may also be private: `db.query` fits `_db.query`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from .names import fits, spellings

T = TypeVar("T")

_ANY_START, _ANY_CALLS = "*", "*()"
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_KEPT = 100_000


class _Spelling(NamedTuple):
    parts: list[str]
    # The position of its entry.
    entry: int


class _ByPart:
    """Spellings by one of their parts, which may hold stars."""

    def __init__(self, keyed: Iterable[tuple[str, _Spelling]]) -> None:
        self._plain, self._wild = defaultdict[str, list[_Spelling]](list), defaultdict[str, list[_Spelling]](list)
        for part, spelling in keyed:
            (self._wild if "*" in part else self._plain)[squashed(part)].append(spelling)
        pieces = {max(key.split("*"), key=len) for key in self._wild}
        self._pieces = re.compile("|".join(map(re.escape, pieces)) if pieces else "(?!)")
        self.candidates = lru_cache(_KEPT)(self._candidates)

    def _candidates(self, part: str) -> list[_Spelling]:
        word = squashed(part)
        wild = [key for key in self._wild if fits(key, word)] if self._pieces.search(word) else []
        return [*self._plain.get(word, ()), *(spelling for key in wild for spelling in self._wild[key])]


class WrittenIndex(Generic[T]):
    """Entries by the chains that their patterns fit. A chain is tried only against those that share a word with it."""

    def __init__(self, entries: Iterable[tuple[Iterable[str], T]]) -> None:
        self._entries: list[T] = []
        last, inner = list[tuple[str, _Spelling]](), list[tuple[str, _Spelling]]()
        for position, (patterns, entry) in enumerate(entries):
            self._entries.append(entry)
            for parts in (name.split(".") for pattern in patterns for name in spellings(pattern)):
                telling = next((part for part in reversed(parts) if part not in (_ANY_START, _ANY_CALLS)), "*")
                (last if telling == parts[-1] else inner).append((telling, _Spelling(parts, position)))
        self._last, self._inner, self._has_inner = _ByPart(last), _ByPart(inner), bool(inner)
        self.find = lru_cache(_KEPT)(self._find)

    def _find(self, chain: str) -> tuple[T, ...]:
        """In the order in which they were given."""
        parts = chain.split(".")
        candidates = self._last.candidates(parts[-1])
        if self._has_inner:
            candidates = [*candidates, *(spelling for part in parts for spelling in self._inner.candidates(part))]
        if not candidates:
            return ()
        found = {spelling.entry for spelling in candidates if _fits_chain(spelling.parts, parts)}
        return tuple(self._entries[position] for position in sorted(found))


def squashed(name: str) -> str:
    """What all styles of a name have in common."""
    return name.lower().replace("_", "")


@lru_cache(maxsize=_KEPT)
def snake_case(name: str) -> str:
    return _HUMP.sub("_", name).lower()


def is_like(globs: Iterable[str], text: str) -> bool:
    """For texts that are no chains, so that a star may stand for dots too. The globs are in lower case."""
    lowered = text.lower().replace(".", "\0")
    return any(fits(glob.replace(".", "\0"), lowered) for glob in globs)


def _fits_chain(wanted: list[str], given: list[str]) -> bool:
    """From the end, keeping each place at which what has been matched may begin."""
    is_open = wanted[0] == _ANY_START and len(wanted) > 1
    starts = {len(given)}
    for part in reversed(wanted[1:] if is_open else wanted):
        if part == _ANY_CALLS:
            for at in range(len(given), 0, -1):
                if at in starts and given[at - 1].endswith("()"):
                    starts.add(at - 1)
        elif not (starts := {at - 1 for at in starts if at and _fits_name(part, given[at - 1], at == len(given))}):
            return False
    return is_open or 0 in starts


def _fits_name(wanted: str, given: str, is_last: bool) -> bool:
    plain = snake_case(given) if is_last else snake_case(given).lstrip("_")
    return wanted in (given, plain) if "*" not in wanted else fits(wanted, given) or fits(wanted, plain)

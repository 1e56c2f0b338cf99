"""Patterns for chains of names as they are written, such as `self.request.POST.get`.

They are those of `names.py`, and a part may also be `**`, for any number of parts or none. So `request.POST.**` fits
`request.POST`, `request.POST[]` and `request.POST.get`.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BeforeValidator

from .names import as_list, fits, spellings

T = TypeVar("T")

_ANY_PARTS, _BRACKETS = "**", "()[]"
_REMEMBERED = 50_000


def _checked(pattern: str) -> str:
    pattern = pattern.replace("\\", "/")
    for part in (part for spelling in spellings(pattern) for part in spelling.split(".")):
        is_plain = part != "" and not any(character in " ^|+?{}" for character in part)
        if not is_plain or (_ANY_PARTS in part and part != _ANY_PARTS):
            raise ValueError("this is no chain of names, such as `**.request.{GET,POST}`")
    return pattern


Chains = Annotated[tuple[Annotated[str, AfterValidator(_checked)], ...], BeforeValidator(as_list)]


class ChainIndex(Generic[T]):
    """Entries by the chains that their patterns stand for."""

    def __init__(self, entries: Iterable[tuple[Iterable[str], T]]) -> None:
        self._entries: list[T] = []
        # Each spelling is filed under a part that a chain must have. One without such a part has its longest piece.
        self._by_part = defaultdict[str, list[tuple[list[str], int]]](list)
        self._loose: list[tuple[str, list[str], int]] = []
        endings: set[str] = set()
        for position, (patterns, entry) in enumerate(entries):
            self._entries.append(entry)
            for spelling in dict.fromkeys(one for pattern in patterns for one in spellings(pattern)):
                parts = spelling.split(".")
                endings.add(parts[-1])
                if plain := [part for part in parts if "*" not in part]:
                    self._by_part[plain[-1].rstrip(_BRACKETS)].append((parts, position))
                else:
                    self._loose.append((max(spelling.replace(".", "*").split("*"), key=len), parts, position))
        self._endings, self._wild_endings = endings, [ending for ending in endings if "*" in ending]
        self.find = lru_cache(_REMEMBERED)(self._find)
        self.may_end_in = lru_cache(_REMEMBERED)(self._may_end_in)

    def first(self, chain: str) -> T | None:
        return next(iter(self.find(chain)), None)

    def __contains__(self, chain: str) -> bool:
        return bool(self.find(chain))

    def _find(self, chain: str) -> tuple[T, ...]:
        """In the order in which they were given."""
        given = chain.split(".")
        tried = [one for part in given for one in self._by_part.get(part.rstrip(_BRACKETS), ())]
        tried += [(parts, position) for piece, parts, position in self._loose if piece in chain]
        if not tried:
            return ()
        return tuple(self._entries[at] for at in sorted({at for parts, at in tried if _fits_parts(parts, given)}))

    def _may_end_in(self, word: str) -> bool:
        return word in self._endings or any(fits(ending, word) for ending in self._wild_endings)


def chain_set(patterns: Iterable[str]) -> ChainIndex[bool]:
    """For asking `chain in chains`."""
    return ChainIndex([(patterns, True)])


def _fits_parts(wanted: list[str], given: list[str]) -> bool:
    reached = {0}
    for at, part in enumerate(wanted):
        if part == _ANY_PARTS:
            reached = set(range(min(reached), len(given) + 1))
            continue
        goes_on = wanted[at + 1 : at + 2] == [_ANY_PARTS]
        reached = {
            count + 1
            for count in reached - {len(given)}
            if fits(part, given[count]) or (goes_on and fits(part, given[count].rstrip(_BRACKETS)))
        }
        if not reached:
            return False
    return len(given) in reached

"""Qualified names, and patterns for them.

A *qualified name* is what the resolver calls something of a library: the module as it is imported, and then members, as
in `subprocess.run`, `gorm.io/gorm.DB.Order` or `express.Router().get`. In a *pattern*, `{a,b}` is a choice and `*`
stands for any letters within one part.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BeforeValidator

T = TypeVar("T")

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SPELLING = re.compile(r"(?:[\w$@/.:*-]|\(\)|\[\])+")
_MOST_SPELLINGS = 2000


def spellings(pattern: str) -> list[str]:
    """One for each way to make its choices."""
    done, pending = list[str](), [pattern]
    while pending:
        if len(done) + len(pending) > _MOST_SPELLINGS:
            raise ValueError(f"this stands for over {_MOST_SPELLINGS:,} names, so split it")
        if choice := _CHOICE.search(text := pending.pop()):
            before, after = text[: choice.start()], text[choice.end() :]
            pending += [before + option.strip() + after for option in reversed(choice[1].split(","))]
        else:
            done.append(text)
    return list(dict.fromkeys(done))


def _checked(pattern: str) -> str:
    pattern = pattern.replace("\\", "/")
    if not all(_SPELLING.fullmatch(name) and "**" not in name for name in spellings(pattern)):
        raise ValueError("this is no qualified name, such as `package.module.{one,other}`")
    return pattern


def as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


Pattern = Annotated[str, AfterValidator(_checked)]
# One may be written without the brackets.
Patterns = Annotated[tuple[Pattern, ...], BeforeValidator(as_list)]


class NameIndex(Generic[T]):
    """Entries by the qualified names that their patterns stand for."""

    def __init__(self, entries: Iterable[tuple[Iterable[str], T]]) -> None:
        self._exact = defaultdict[str, list[T]](list)
        # By their last part if that is plain, and otherwise under the empty text.
        self._wild = defaultdict[str, list[tuple[str, T]]](list)
        for patterns, entry in entries:
            for name in dict.fromkeys(name for pattern in patterns for name in spellings(pattern)):
                if "*" not in name:
                    self._exact[name].append(entry)
                else:
                    self._wild["" if "*" in last_part(name) else last_part(name)].append((name, entry))
        self.find = cache(self._find)

    @property
    def last_parts(self) -> set[str]:
        """Each name ends in one of these. They may hold a `*`."""
        return {*map(last_part, self._exact), *(last_part(name) for own in self._wild.values() for name, _ in own)}

    def first(self, name: str) -> T | None:
        return next(iter(self.find(name)), None)

    def _find(self, name: str) -> list[T]:
        """Those that spell it out come first."""
        wild = (*self._wild.get(last_part(name), ()), *self._wild.get("", ()))
        return [*self._exact.get(name, ()), *(entry for pattern, entry in wild if fits(pattern, name))]


def last_part(name: str) -> str:
    return name.rpartition(".")[2].rpartition("/")[2].removesuffix("()")


def fits(spelling: str, name: str) -> bool:
    """It uses no regular expression, since one from a repository's pack could take for ever to match."""
    wanted, given = spelling.split("."), name.split(".")
    return len(wanted) == len(given) and all(map(_fits_part, wanted, given))


def _fits_part(wanted: str, given: str) -> bool:
    first, *rest = wanted.split("*")
    if not rest:
        return wanted == given
    if not given.startswith(first):
        return False
    *middle, last = rest
    at = len(first)
    for piece in middle:
        if (at := given.find(piece, at)) < 0:
            return False
        at += len(piece)
    return given.endswith(last) and len(given) - len(last) >= at

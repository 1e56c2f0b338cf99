"""What the packs say that a name is for, and which approach to a common concern it stands for."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from ..semantic.resolver import Resolver
from ..syntax.facts import Use
from .format.chains import ChainIndex
from .format.conventions import Approach, Meaning
from .format.names import NameIndex
from .format.texts import any_of, expanded
from .loading import Packs
from .selection import Selection

T = TypeVar("T")


class Names(Generic[T]):
    """Entries by qualified names, and by chains as they are written.

    A qualified name also counts where it is written out from its last slash, as `net/http.Get` is in `http.Get`. That
    takes no resolver, and holds where the import is not in sight.
    """

    def __init__(self, entries: Iterable[tuple[Iterable[str], Iterable[str], T]]) -> None:
        rows = [(expanded(names), written, entry) for names, written, entry in entries]
        self._qualified = NameIndex((names, entry) for names, _, entry in rows)
        self._endings = ChainIndex((map(_last, names), entry) for names, _, entry in rows)
        self._written = ChainIndex(([*map(_short, names), *written], entry) for names, written, entry in rows)

    def of_chain(self, chain: str) -> tuple[T, ...]:
        return self._written.find(chain)

    def possible(self, chain: str) -> tuple[T, ...]:
        """Those that `of_meaning` may give, going by the chain's last name."""
        return self._endings.find(_last(chain))

    def of_meaning(self, path: str, use: Use, resolver: Resolver) -> tuple[list[T], str]:
        """The entries for what a use resolves to, and the usual way to write that."""
        name = resolver.resolve(path, use.line, use.name).library.replace("\\", "/")
        return self._qualified.find(name) if name else [], _short(name)


def _short(name: str) -> str:
    return name.rpartition("/")[2]


def _last(name: str) -> str:
    return _short(name).rpartition(".")[2]


@lru_cache(maxsize=50)
def meanings(packs: Packs, family: str) -> Names[Meaning]:
    return Names[Meaning](
        (own.names.get(meaning, ()), own.written.get(meaning, ()), meaning)
        for own in (pack.conventions for pack in packs.of(family))
        for meaning in own.names | own.written
    )


@lru_cache(maxsize=200)
def approaches(packs: Packs, family: str, topic: str) -> Names[Approach]:
    every = (approach for pack in packs.of(family) for approach in pack.conventions.approaches)
    return Names((approach.names, approach.written, approach) for approach in every if approach.topic == topic)


def label_of(fitting: Iterable[Approach], chain: str, use: Use) -> str | None:
    return next((one.label.replace("{chain}", chain) for one in fitting if use.kind in one.kinds), None)


class MiddlewareLists(NamedTuple):
    line: re.Pattern[str]
    # Such a line has one of these.
    words: list[str]


@lru_cache(maxsize=50)
def middleware_lists(packs: Packs, family: str) -> MiddlewareLists:
    markers = expanded(marker for pack in packs.of(family) for marker in pack.conventions.middleware_lists)
    words = (word for marker in markers for word in re.findall(r"\w+", marker)[-1:])
    return MiddlewareLists(re.compile(any_of(markers)), list(dict.fromkeys(words)))


def conversions(packs: Packs, family: str) -> list[str]:
    return expanded(text for pack in packs.of(family) for text in pack.conventions.conversions)


def route_links(libraries: Selection) -> list[str]:
    return expanded(name for pack in libraries.all() for name in pack.conventions.route_links)


def spoken(libraries: Selection) -> dict[str, list[str]]:
    """By sort of operation, what a question calls the libraries that serve such."""
    found: dict[str, list[str]] = {}
    for pack in libraries.all():
        for transport, words in pack.conventions.spoken.items():
            found.setdefault(transport, []).extend(word.lower() for word in expanded(words))
    return found

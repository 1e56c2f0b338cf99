"""Code that already does what a task speaks of, found by its name and ranked by its use."""

from dataclasses import dataclass

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.search.lookup import rarity
from ....codebase.search.query import Term, parse_query
from ....codebase.semantic.calls import Reference
from ....codebase.syntax.facts import Symbol

_FILES_LOOKED_IN = 40
_SYMBOLS_LOOKED_UP = 160
_NOT_MECHANISMS = frozenset(words.stems("error exception failure"))
# These show or trigger a thing, and nothing is built on them.
_ENTRY_POINTS = frozenset(words.stems("controller view page command form"))


@dataclass(frozen=True)
class Mechanism:
    path: str
    symbol: Symbol
    # Its uses outside tests.
    users: list[Reference]


def core_term(codebase: Codebase, text: str) -> Term | None:
    """The phrase that best names a thing: "rate limiting" before "rate"."""
    terms = parse_query(text).terms
    return max(terms, key=lambda term: (len(term.own), rarity(codebase, term)), default=None)


def implementations(codebase: Codebase, term: Term, qualifier: str) -> list[Mechanism]:
    """Return what is named for a term and is in use. Names with the qualifier come first, and then the most used."""

    def is_named_for_it(symbol: Symbol) -> bool:
        # `RateLimiter` and `throttle_requests` are the thing. `is_rate_limited` only speaks of it.
        stems = words.stems(symbol.name)
        begins = any(stems[: len(phrase)] == phrase for phrase in term.phrases)
        ends = any(stems[-len(phrase) :] == phrase for phrase in term.phrases)
        return (
            symbol.kind != "method"
            and stems[-1] not in _ENTRY_POINTS
            and (begins or (ends and symbol.kind != "function"))
        )

    narrowing = set(words.stems(qualifier))
    found = [mechanism for mechanism in named_for(codebase, term) if is_named_for_it(mechanism.symbol)]
    return sorted(
        found, key=lambda mechanism: (not narrowing & set(words.stems(mechanism.symbol.name)), -len(mechanism.users))
    )


def named_for(codebase: Codebase, term: Term, family: str | None = None) -> list[Mechanism]:
    """Return the symbols with a term in their name that some source file uses."""
    hits = codebase.index.find("names", [term.phrases], 4 * _FILES_LOOKED_IN)
    paths = [hit.path for hit in hits if role_of(hit.path) == "source" and family in (None, family_of(hit.path))]
    symbols = [
        (path, symbol)
        for path in sorted(paths[:_FILES_LOOKED_IN])
        for symbol in codebase.facts(path).symbols
        if symbol.kind != "field" and not symbol.name.isupper()
        if term.strength_in(stems := words.stems(symbol.name)) and not _NOT_MECHANISMS.intersection(stems)
    ]
    found = (
        Mechanism(path, symbol, [user for user in codebase.uses.users(path, symbol) if role_of(user.path) == "source"])
        for path, symbol in symbols[:_SYMBOLS_LOOKED_UP]
    )
    return [mechanism for mechanism in found if mechanism.users]

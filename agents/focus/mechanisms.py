"""Code that already does what a task speaks of, found by its name and ranked by its use."""

import math
from dataclasses import dataclass

from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.facts import Symbol
from ...codebase.languages import family_of
from ...codebase.query import Term, parse_query
from ...codebase.references import Endpoint, Reference, References
from ...codebase.roles import role_of
from ...codebase.search import rarity

_FILES_LOOKED_IN = 40
_SYMBOLS_LOOKED_UP = 160
_NOT_MECHANISMS = frozenset(words.stems("error exception failure"))
_WRAPPERS = frozenset(words.stems("middleware decorator guard interceptor filter"))


@dataclass(frozen=True)
class Mechanism:
    path: str
    symbol: Symbol
    # Its uses outside tests.
    users: list[Reference]


def scoped_endpoints(codebase: Codebase, references: References, qualifier: str) -> list[Endpoint]:
    """Return the routes whose URL or file has the qualifying words, or all routes when none has."""
    everything = references.endpoints(codebase.paths("source"))
    wanted = set(words.stems(qualifier))
    narrowed = [each for each in everything if wanted & set(words.stems(f"{each.path} {each.route.pattern}"))]
    return narrowed or everything


def core_term(codebase: Codebase, text: str) -> Term | None:
    """The phrase that best names a thing: "rate limiting" before "rate"."""
    terms = parse_query(text).terms
    return max(terms, key=lambda term: (len(term.own), rarity(codebase, term)), default=None)


def implementations(codebase: Codebase, references: References, term: Term) -> list[Mechanism]:
    """Return the classes and functions whose names begin or end with a term, the most used first."""

    def is_named_for_it(symbol: Symbol) -> bool:
        stems = words.stems(symbol.name)
        fits = any(phrase in (stems[: len(phrase)], stems[-len(phrase) :]) for phrase in term.phrases)
        starts = symbol.kind == "class" or any(stems[: len(phrase)] == phrase for phrase in term.phrases)
        return fits and starts and not _NOT_MECHANISMS.intersection(stems)

    found = [
        _mechanism(references, path, symbol) for path, symbol in _named(codebase, [term]) if is_named_for_it(symbol)
    ]
    return sorted(found, key=lambda each: (-len(each.users), each.symbol.kind != "class", each.path))


def applied_to(
    codebase: Codebase, references: References, model: str, qualifier: str, endpoints: list[Endpoint]
) -> list[Mechanism]:
    """Return what the model's words name and the routes go through, the likeliest first.

    Frameworks apply such code in three ways: on each handler, where the routes are registered, or in a central
    list. The first two are seen directly, and the third shows in a name that shares the routes' qualifier.
    """
    terms = [term for term in parse_query(model).terms if len(term.own) == 1]
    if not terms or not endpoints:
        return []
    lead = terms[0]
    family = family_of(endpoints[0].path)
    route_files = {each.path for each in endpoints}
    handlers = {(each.handler_path, each.handler) for each in endpoints}
    narrowing = set(words.stems(qualifier))
    ranked: list[tuple[float, Mechanism]] = []
    for path, symbol in _named(codebase, [lead]):
        if family_of(path) != family or (path, symbol) in handlers:
            continue
        mechanism = _mechanism(references, path, symbol)
        direct = [
            user
            for user in mechanism.users
            if user.path in route_files or (user.path, codebase.facts(user.path).holder(user.use)) in handlers
        ]
        stems = set(words.stems(f"{path} {symbol.name}"))
        score = math.log2(1 + len(direct)) + 1.5 * bool(narrowing & stems) + bool(stems & _WRAPPERS)
        if mechanism.users and score > 1 and not _NOT_MECHANISMS & stems:
            ranked.append((score, Mechanism(path, symbol, direct or mechanism.users)))
    ranked.sort(key=lambda each: (-each[0], each[1].path, each[1].symbol.line))
    return [mechanism for _, mechanism in ranked if mechanism.path == ranked[0][1].path]


def _named(codebase: Codebase, terms: list[Term]) -> list[tuple[str, Symbol]]:
    hits = codebase.index.find("names", [term.phrases for term in terms], 4 * _FILES_LOOKED_IN)
    paths = [hit.path for hit in hits if role_of(hit.path) == "source"][:_FILES_LOOKED_IN]
    found = [
        (path, symbol)
        for path in paths
        for symbol in codebase.facts(path).symbols
        if symbol.kind in ("class", "function", "method")
        and any(t.strength_in(words.stems(symbol.name)) for t in terms)
    ]
    return found[:_SYMBOLS_LOOKED_UP]


def _mechanism(references: References, path: str, symbol: Symbol) -> Mechanism:
    return Mechanism(path, symbol, [user for user in references.users(path, symbol) if role_of(user.path) == "source"])

"""The routes that a task covers, and the checks that already stand in front of them."""

from collections import defaultdict
from dataclasses import dataclass

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.search.query import Term, parse_query
from ....codebase.semantic.calls import Reference
from ....codebase.web.endpoints import Endpoint
from .mechanisms import Mechanism, named_for

_WRAPPERS = frozenset(words.stems("middleware decorator guard interceptor filter"))
# Names that begin so hand credentials out or take them back.
_NOT_CHECKS = frozenset(words.stems("save create set clear remove delete update generate issue"))
_MAX_GUARDS = 3
_MAX_WRAPPERS = 30
# A function stands for a check that it runs within this many lines of its start.
_OPENING_LINES = 40
# On fewer of the routes than this, such as the login route alone, it is no model for all of them.
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Guard:
    """The checks that one file defines, each with the places where it is put in front of routes."""

    mechanisms: list[Mechanism]
    # Empty when it guards only routes outside the task.
    covers: list[Endpoint]
    # True when it is named in a central list, so that which routes it covers is inferred from its name.
    is_central: bool = False

    @property
    def path(self) -> str:
        return self.mechanisms[0].path

    @property
    def users(self) -> list[Reference]:
        return [user for mechanism in self.mechanisms for user in mechanism.users]


def scoped_endpoints(everything: list[Endpoint], qualifier: str) -> list[Endpoint]:
    """Return the routes whose file or first URL segment has the qualifying words, or all routes when none has."""
    wanted = set(words.stems(qualifier))

    def fits(endpoint: Endpoint) -> bool:
        segment = words.stems(endpoint.route.pattern.lstrip("^/").partition("/")[0])
        return bool(wanted & set(words.stems(endpoint.path))) or (len(segment) == 1 and segment[0] in wanted)

    return list(filter(fits, everything)) or everything


def find_guards(codebase: Codebase, model: str, qualifier: str, everything: list[Endpoint]) -> list[Guard]:
    """Return the checks that the model's words name, choosing each time the one that covers most routes still open."""
    term = _check_term(model)
    open_routes = scoped_endpoints(everything, qualifier)
    if term is None or not open_routes:
        return []
    handlers = {(each.handler_path, each.handler) for each in everything}
    named = named_for(codebase, term, family_of(open_routes[0].path))
    named = [each for each in named if words.stems(each.symbol.name)[0] not in _NOT_CHECKS]
    named += _wrappers(codebase, named)
    named = [each for each in named if (each.path, each.symbol) not in handlers]
    guards: list[Guard] = []
    least = _LEAST_SHARE * len(open_routes)
    while len(guards) < _MAX_GUARDS and (guard := _best(codebase, named, open_routes)) and len(guard.covers) >= least:
        guards.append(guard)
        open_routes = [each for each in open_routes if each not in guard.covers]
    central = _central(codebase, named, qualifier, open_routes)
    # A central list also holds middleware that is only on offer, so it takes its name to outweigh checks on the routes.
    is_for_them = central and set(words.stems(qualifier)) & set(words.stems(central.mechanisms[0].symbol.name))
    if central and (is_for_them or not guards) and len(central.covers) > sum(len(guard.covers) for guard in guards):
        return [central]
    # With none on these routes, one on other routes still shows the form.
    elsewhere = None if guards else _best(codebase, named, [each for each in everything if each not in open_routes])
    return [Guard(elsewhere.mechanisms, [])] if elsewhere else guards


def unchecked(codebase: Codebase, model: str, endpoints: list[Endpoint], guards: list[Guard]) -> list[Endpoint]:
    """Not every check can be traced to its definition, so any call by such a name clears a route of suspicion."""
    term = _check_term(model)

    def names_a_check(endpoint: Endpoint) -> bool:
        span = endpoint.handler or endpoint.route
        calls = (use for use in codebase.facts(endpoint.handler_path).uses if use.kind == "call")
        names = (words.stems(use.last) for use in calls if span.line <= use.line <= span.end)
        return any(term and len(name) > 1 and name[0] not in _NOT_CHECKS and term.strength_in(name) for name in names)

    covered = {endpoint for guard in guards for endpoint in guard.covers}
    return [endpoint for endpoint in endpoints if endpoint not in covered and not names_a_check(endpoint)]


def _check_term(model: str) -> Term | None:
    term = next((term for term in parse_query(model).terms if len(term.own) == 1), None)
    if term and words.stems("auth") in term.phrases:
        # Frameworks that inject dependencies check a caller by asking who they are.
        return Term(term.label, term.phrases | {words.stems("current user"): term.weight})
    return term


def _wrappers(codebase: Codebase, checks: list[Mechanism]) -> list[Mechanism]:
    """Functions that run a check for their callers, as a helper that parses each request may."""
    known = {(each.path, each.symbol) for each in checks}
    holders = dict.fromkeys(
        (user.path, holder)
        for check in checks
        for user in check.users
        if (holder := codebase.facts(user.path).holder(user.use)) and holder.kind == "function"
        if user.use.line - holder.line <= _OPENING_LINES and not codebase.facts(user.path).routes
    )
    found = (
        Mechanism(path, symbol, [user for user in codebase.uses.users(path, symbol) if role_of(user.path) == "source"])
        for path, symbol in list(holders)[:_MAX_WRAPPERS]
        if (path, symbol) not in known and _NOT_CHECKS.isdisjoint(words.stems(symbol.name)[:1])
    )
    return [each for each in found if each.users]


def _best(codebase: Codebase, named: list[Mechanism], endpoints: list[Endpoint]) -> Guard | None:
    by_file: defaultdict[str, list[Mechanism]] = defaultdict(list)
    covered: defaultdict[str, dict[Endpoint, None]] = defaultdict(dict)
    for mechanism in named:
        reach = {user: [each for each in endpoints if _stands_before(codebase, user, each)] for user in mechanism.users}
        if users := [user for user in reach if reach[user]]:
            by_file[mechanism.path].append(Mechanism(mechanism.path, mechanism.symbol, users))
            covered[mechanism.path].update(dict.fromkeys(each for user in users for each in reach[user]))
    path = max(by_file, key=lambda each: (len(covered[each]), bool(_WRAPPERS & set(words.stems(each)))), default=None)
    return Guard(by_file[path], list(covered[path])) if path else None


def _stands_before(codebase: Codebase, user: Reference, endpoint: Endpoint) -> bool:
    """Whether a use is on a route's handler, on a function that the handler hands over to, or around its router."""
    facts = codebase.facts(user.path)
    holder, line = facts.holder(user.use), user.use.line
    if user.path == endpoint.handler_path and holder and (handler := endpoint.handler):
        if holder == handler:
            return True
        calls = (use for use in facts.uses if use.kind == "call" and handler.line <= use.line <= handler.end)
        if user.use.kind == "decorator" and any(use.name == holder.name for use in calls):
            return True
    if user.path != endpoint.path:
        return False
    if on_route := [route for route in facts.routes if route.line <= line <= route.end]:
        return endpoint.route in on_route
    around = facts.symbol_at(line)
    return around is None or around.line <= endpoint.route.line <= around.end


def _central(codebase: Codebase, named: list[Mechanism], qualifier: str, endpoints: list[Endpoint]) -> Guard | None:
    """Find middleware that is listed by name, not called, in a file without routes."""
    narrowing = set(words.stems(qualifier))
    listed: list[Mechanism] = []
    for each in named:
        users = [user for user in each.users if user.use.kind == "read" and not codebase.facts(user.path).routes]
        if users and "middlewar" in words.stems(f"{each.path} {each.symbol.name}"):
            listed.append(Mechanism(each.path, each.symbol, users))
    best = min(
        listed, key=lambda m: (not narrowing & set(words.stems(m.symbol.name)), len(m.symbol.name)), default=None
    )
    return Guard([best], endpoints, is_central=True) if best else None

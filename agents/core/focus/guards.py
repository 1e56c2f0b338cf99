"""The routes that a task covers, and the guards on them that it says to take as its model.

`codebase/web/guards.py` knows what is applied to each route. Here the task's words only choose among that: "like our
auth" means the guards of identity, whatever they are called, and "like our throttling" whatever bears that name.
"""

from collections import defaultdict
from dataclasses import dataclass

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.search.query import parse_query
from ....codebase.semantic.calls import Reference
from ....codebase.semantic.sources import Definition
from ....codebase.syntax.facts import Use
from ....codebase.web.application import Applications
from ....codebase.web.endpoints import Endpoint, Route
from ....codebase.web.guard_names import IDENTITY, RIGHTS
from ....codebase.web.guards import AppliedGuard
from ....codebase.web.wiring import routes_in
from .mechanisms import Mechanism, named_for

# The words by which a task means all guards of one purpose.
_PURPOSES = {
    **dict.fromkeys(words.stems("auth authentication login"), IDENTITY),
    **dict.fromkeys(words.stems("authorization authorisation permission"), RIGHTS),
}
# Of two files whose guards cover as many routes, one that is named so is the better model.
_FILES_OF_GUARDS = frozenset(words.stems("middleware decorator guard interceptor filter"))
_ANY_ROUTE = frozenset(words.stems("api http rest public single existing other"))
_MAX_PRECEDENTS = 3
# On fewer of the routes than this, such as the login route alone, it is no model for all of them.
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class GuardPrecedent:
    """The guards that one file defines, each with the places where it is applied to routes."""

    mechanisms: list[Mechanism]
    # Empty when it guards only routes outside the task.
    covers: list[Endpoint]
    # True when it is named once, in a list of middleware apart from the routes.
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


def described_endpoints(everything: list[Endpoint], qualifier: str, codebase: Codebase) -> list[Endpoint]:
    """In "every paginated endpoint", no file or URL has the word, but the code of some handlers does."""
    wanted = words.stems(qualifier)[:1]
    if not wanted or len(scoped_endpoints(everything, qualifier.split()[0])) < len(everything):
        return []

    def has_word(endpoint: Endpoint) -> bool:
        first, last = endpoint.span
        return wanted[0] in words.stems("\n".join(codebase.lines(endpoint.handler_path)[first - 1 : last]))

    is_everywhere = any(wanted[0] in words.stems(f"{found.path} {found.route.pattern}") for found in everything)
    return [] if is_everywhere or wanted[0] in _ANY_ROUTE else list(filter(has_word, everything))


class ModelGuards:
    """The guards that a task's model means, by route."""

    def __init__(self, codebase: Codebase, applications: Applications, model: str) -> None:
        self._codebase, self._applications = codebase, applications
        self._term = next((term for term in parse_query(model).terms if len(term.own) == 1), None)
        purpose = _PURPOSES.get(self._term.own[0]) if self._term else None
        self._applied: defaultdict[tuple[str, Route], list[AppliedGuard]] = defaultdict(list)
        for application in applications.values():
            if not application.handlers.endpoints:
                continue
            for route in application.routes.all:
                if purpose:
                    guards = [guard for guard in application.guards.of_route(route) if guard.purpose == purpose]
                else:
                    guards = application.guards.named(route, self._is_named)
                self._applied[route.path, route.route] += guards

    def precedents(self, endpoints: list[Endpoint], qualifier: str) -> list[GuardPrecedent]:
        """Each in turn is the one that covers most of the routes that are still open."""
        found, still_open = list[GuardPrecedent](), endpoints
        while len(found) < _MAX_PRECEDENTS and (best := self._best(still_open)):
            if len(best.covers) < _LEAST_SHARE * len(endpoints):
                break
            found.append(best)
            covered = set(best.covers)
            still_open = [endpoint for endpoint in still_open if endpoint not in covered]
        if found or not endpoints:
            return found
        if listed := self._listed(endpoints, qualifier):
            return [listed]
        # With none on these routes, one on other routes still shows the form.
        in_task = set(endpoints)
        elsewhere = self._best([endpoint for endpoint in self._applications.endpoints if endpoint not in in_task])
        return [GuardPrecedent(elsewhere.mechanisms, [])] if elsewhere else []

    def unchecked(self, endpoints: list[Endpoint], precedents: list[GuardPrecedent]) -> list[Endpoint]:
        """A guard clears a route even where its code is a library's, and so is no precedent."""
        covered = {endpoint for precedent in precedents for endpoint in precedent.covers}
        return [endpoint for endpoint in endpoints if endpoint not in covered and not self._on(endpoint)]

    def _on(self, endpoint: Endpoint) -> list[AppliedGuard]:
        return self._applied.get((endpoint.path, endpoint.route), [])

    def _is_named(self, name: str) -> bool:
        return self._term is not None and self._term.strength_in(words.stems(name)) > 0

    def _best(self, endpoints: list[Endpoint]) -> GuardPrecedent | None:
        """The guards of the file that covers most of some routes."""
        # Dictionaries serve as ordered sets.
        places: defaultdict[Definition, dict[tuple[str, int], AppliedGuard]] = defaultdict(dict)
        covered: defaultdict[str, dict[Endpoint, None]] = defaultdict(dict)
        for endpoint in endpoints:
            for guard in self._on(endpoint):
                if definition := self._applications[family_of(endpoint.path)].guards.definition(guard):
                    places[definition].setdefault((guard.path, guard.line), guard)
                    covered[definition.path][endpoint] = None
        if not covered:
            return None
        best = max(covered, key=lambda path: (len(covered[path]), not _FILES_OF_GUARDS.isdisjoint(words.stems(path))))
        definitions = sorted((found for found in places if found.path == best), key=lambda found: found.symbol.line)
        mechanisms = [Mechanism(*found, sorted(map(_as_use, places[found].values()))) for found in definitions]
        first, *others = (guard for found in definitions for guard in places[found].values())
        is_apart = not routes_in(self._codebase, first.path) and not self._applications.handlers_at(*first[:2])
        is_central = first.is_in_front and is_apart and not others and len(covered[best]) > 1
        return GuardPrecedent(mechanisms, list(covered[best]), is_central)

    def _listed(self, endpoints: list[Endpoint], qualifier: str) -> GuardPrecedent | None:
        """Middleware with the model's name in a list that the table cannot tie to routes. It is taken to cover all."""
        if self._term is None:
            return None
        listed: list[Mechanism] = []
        for mechanism in named_for(self._codebase, self._term, family_of(endpoints[0].path)):
            reads = (user for user in mechanism.users if user.use.kind == "read")
            users = [user for user in reads if not routes_in(self._codebase, user.path)]
            if users and "middlewar" in words.stems(f"{mechanism.path} {mechanism.symbol.name}"):
                listed.append(Mechanism(mechanism.path, mechanism.symbol, users))
        narrowing = set(words.stems(qualifier))
        listed.sort(key=lambda found: (narrowing.isdisjoint(words.stems(found.symbol.name)), len(found.symbol.name)))
        return GuardPrecedent(listed[:1], endpoints, is_central=True) if listed else None


def _as_use(guard: AppliedGuard) -> Reference:
    return Reference(guard.path, Use("read" if guard.is_in_front else "call", guard.chain, guard.line, -1))

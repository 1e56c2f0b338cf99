"""The table of guards: what decides, for each handler, whether its caller may go on.

A guard stands either in front of the handler (middleware, a decorator, a base class) or in its code (a call, also
through the project's own helpers). For

    app.use("/admin", requireLogin)
    app.post("/admin/users", (req, res) => { checkPermission(req, "users") … })

the handler has the identity guard `requireLogin` in front, and the rights guard `checkPermission` in its code.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ..program import Program
from ..semantic.calls import Reference
from ..semantic.sources import Definition
from ..syntax.facts import Use
from . import guard_names
from .decorations import Decorations, Front
from .guard_kinds import PURPOSE_OF, GuardKinds, is_among
from .guard_names import IDENTITY, OWNER, PURPOSES, RIGHTS
from .handlers import READING_METHODS, Handler, Handlers
from .layers import Layer
from .meanings import own_names
from .routes import MountedRoute, RouteTable

_QUESTION = re.compile(r"^(can|has|is)[A-Z_]|Can$|^can$")
# The name of a guard or a waiver that a pack gives by URL alone.
_DECLARED = "declared in a pack"


class AppliedGuard(NamedTuple):
    """One place where a guard is applied."""

    path: str
    line: int
    # As it is written, such as `auth.required` or `this.checkPermission`.
    chain: str
    purpose: str
    # Whether it runs before the handler does.
    is_in_front: bool

    @property
    def name(self) -> str:
        return self.chain if self.is_in_front else self.chain.rpartition(".")[2]


class Guards:
    def __init__(self, program: Program, handlers: Handlers, routes: RouteTable) -> None:
        self._program, self._handlers, self._routes, self._known = program, handlers, routes, handlers.known
        self.kinds = GuardKinds(program, self._known)
        self._decorations = Decorations(program, self._known, routes, self.kinds)
        self._fronts: dict[tuple[Handler | None, MountedRoute | None], Front] = {}
        self._before_all: dict[tuple[str, str], AppliedGuard | None] = {}
        self._in_code: dict[tuple[Handler, MountedRoute | None, str], AppliedGuard | None] = {}
        # `Handlers.reaches` remembers its answers for each test, so each is made once.
        self._is_declared = {purpose: partial(self._is_declared_call, purpose) for purpose in PURPOSES}

    def of(self, handler: Handler, purpose: str) -> AppliedGuard | None:
        """A handler's guard for one purpose: the innermost in front of it, or else the first in its code."""
        routes = self._routes.to(handler) or [None]
        in_front = [guard for route in routes for guard in self._in_front(handler, route) if guard.purpose == purpose]
        if in_front:
            return in_front[-1]
        found = (self.in_code(handler, purpose, route) for route in routes)
        return next(filter(None, found), None) or self._like_neighbours(handler, purpose)

    def of_route(self, route: MountedRoute) -> list[AppliedGuard]:
        """The guards of identity and of rights that a request passes on one route, outermost first."""
        handler, found = route.handler, list(self._in_front(route.handler, route))
        in_front = {(guard.path, guard.line, guard.purpose) for guard in found}
        if handler:
            for guard in filter(None, (self.in_code(handler, purpose, route) for purpose in (IDENTITY, RIGHTS))):
                # A login page authenticates its caller, and is open to anyone.
                is_login = guard.name.startswith("authenticate") and self.is_open(handler)
                if not is_login and (guard.path, guard.line, guard.purpose) not in in_front:
                    found.append(guard)
        return found

    def in_code(self, handler: Handler, purpose: str, route: MountedRoute | None = None) -> AppliedGuard | None:
        """A guard that the handler, its class or its route's line names, or a call that leads to one."""
        if (key := (handler, route, purpose)) not in self._in_code:
            handlers, front, is_declared = self._handlers, self._front(handler, route), self._is_declared[purpose]
            own = self._counting(handlers.own_uses(handler), handler, route)
            uses = [*own, *self._counting(handlers.surrounding_uses(handler), handler, route)]
            # What a layer checks has been decided already, and with more than its name.
            decided = {(layer.path, layer.line, layer.name) for layer in front.live if not self.kinds.purposes(layer)}
            uses = [one for one in uses if purpose == OWNER or (one.path, one.use.line, one.use.name) not in decided]
            found = handlers.reaches(uses, _IS_GUARD[purpose], depth=0, is_known=is_declared)
            # A helper that logs the caller in authenticates too, and so does a service's client of another server.
            helpers = [one for one in own if not guard_names.logs_in(one.use.name) and not _is_settled(one, decided)]
            found = found or handlers.reaches(
                helpers, _COUNTS_IN_HELPER[purpose], stays_near=True, is_known=is_declared
            )
            guard = AppliedGuard(found.path, found.use.line, found.use.name, purpose, False) if found else None
            self._in_code[key] = guard
        return self._in_code[key]

    def layers_of(self, route: MountedRoute) -> list[Layer]:
        """All that stands in front of a route's handler, whether it is a guard or not."""
        return self._front(route.handler, route).live

    def misplaced(self, route: MountedRoute) -> list[Layer]:
        """The guards that are written for a route, and stand where they never run."""
        front = self._front(route.handler, route)
        working = {layer.name for layer in front.live}
        return [layer for layer in front.misplaced if layer.name not in working and self.kinds.purposes(layer)]

    def named(self, route: MountedRoute, is_named: Callable[[str], bool]) -> list[AppliedGuard]:
        """What is applied to a route under some name, whatever it is for: its layers, and its handler's calls."""
        found = [AppliedGuard(layer.path, layer.line, layer.name, "", True) for layer in self.layers_of(route)]
        if route.handler:
            calls = (use for _, use in self._handlers.own_uses(route.handler) if use.kind == "call")
            found += [AppliedGuard(route.handler.path, use.line, use.name, "", False) for use in calls]
        return [guard for guard in found if is_named(guard.name)]

    def definition(self, guard: AppliedGuard) -> Definition | None:
        """The guard's own code, if that is in the repository. A name for several layers is looked up first."""
        if layers := self._routes.bundle(guard.chain.partition(":")[0]):
            return self._program.resolver.definition(layers[0].path, layers[0].line, layers[0].name)
        return self._program.resolver.definition(guard.path, guard.line, guard.chain)

    def is_open(self, handler: Handler) -> bool:
        """Whether anyone is meant to call it: its name, its URL or a mark says so, it redirects, or is for guests."""
        calls = [use.name for _, use in self._handlers.own_uses(handler) if use.kind == "call"]
        return (
            guard_names.is_open_by_design([handler.short_name, *handler.urls])
            or any(guard_names.is_url_without_login(route.pattern) for route in self._routes.to(handler))
            or calls == ["redirect"]
            or self.is_declared_open(handler)
            or any(branch.redirects for branch in self.kinds.guest_branches(handler.path, handler.line, handler.end))
        )

    def is_declared_open(self, handler: Handler) -> bool:
        routes = self._routes.to(handler)
        if not routes:
            return any(map(self.kinds.is_public, self._front(handler, None).live))
        return any(map(self._declaration, routes)) or all(map(self.waiver, routes))

    def waiver(self, route: MountedRoute) -> str:
        """The name of what says that anyone may call a route, if anything does."""
        if declared := self._declaration(route):
            return declared
        lenient = [layer.name for layer in self._front(route.handler, route).dead if self._lets_read(layer, route)]
        return lenient[0] if lenient and not any(self._in_front(route.handler, route)) else ""

    def is_for_guests(self, path: str, line: int) -> bool:
        """Whether a line has a test that turns away those who are signed in."""
        return bool(self.kinds.guest_branches(path, line, line))

    def _declaration(self, route: MountedRoute) -> str:
        table, handler = self._known.public, route.handler
        if marks := [layer.name for layer in self.layers_of(route) if self.kinds.is_public(layer)]:
            return marks[0]
        if not table.has_own:
            return ""
        own = [Definition(handler.path, handler.symbol)] if handler and handler.symbol else []
        names = [name for code in (*own, route.view, route.action) if code for name in own_names(code)]
        return _DECLARED if table.own(names) or any(is_among(route, row.entry.routes) for row in table.rows) else ""

    def _front(self, handler: Handler | None, route: MountedRoute | None) -> Front:
        if (key := (handler, route)) not in self._fronts:
            own = self._decorations.of(handler, route) if handler else Front([], [])
            layers = list(dict.fromkeys([*(route.layers if route else ()), *own.live]))
            if route and not handler:
                # A library's handler may be known to guard itself, or to be open.
                itself = Layer(route.route.handler, route.path, route.route.handler_line or route.route.line)
                layers += (
                    [itself]
                    if self.kinds.declared(itself) or any(self.kinds.entries(self._known.public, itself))
                    else []
                )
            lenient = [layer for layer in layers if route and self._lets_read(layer, route)]
            live = [layer for layer in layers if layer not in lenient]
            self._fronts[key] = Front(live, own.dead + lenient, own.misplaced)
        return self._fronts[key]

    def _lets_read(self, layer: Layer, route: MountedRoute) -> bool:
        entry = self.kinds.declared(layer)
        return entry is not None and entry.lets_anyone_read and route.method in READING_METHODS

    def _in_front(self, handler: Handler | None, route: MountedRoute | None) -> Iterator[AppliedGuard]:
        if self._known.guards.has_own:
            for entry in (row.entry for row in self._known.guards.rows if row.is_own):
                if route and is_among(route, entry.routes):
                    name = next(iter((*entry.names, *entry.written)), _DECLARED)
                    yield from (
                        AppliedGuard(route.path, route.route.line, name, PURPOSE_OF[one], True) for one in entry.checks
                    )
        yield from self._among(self._front(handler, route).live)

    def _among(self, layers: Iterable[Layer]) -> Iterator[AppliedGuard]:
        for layer in layers:
            for purpose in sorted(self.kinds.purposes(layer)):
                yield AppliedGuard(layer.path, layer.line, layer.name, purpose, True)

    def _counting(self, uses: list[Reference], handler: Handler, route: MountedRoute | None) -> list[Reference]:
        """Without what does not run on a route, and without the tests that turn away those who are signed in."""
        dead = {(layer.path, layer.line, layer.name) for layer in self._front(handler, route).dead}
        branches = self.kinds.guest_branches(handler.path, handler.line, handler.end)
        skipped = {line for branch in branches for line in range(branch.line, branch.end + 1)}
        others = {endpoint.action for endpoint in handler.endpoints if route and endpoint.action != route.action}
        for path, symbol in filter(None, others if route and route.route.action else ()):
            if path == handler.path and symbol != handler.symbol:
                skipped.update(use.line for _, use in self._handlers.uses_in(path, symbol.line, symbol.end, symbol))
        return [
            one
            for one in uses
            if (one.path, one.use.line, one.use.name) not in dead
            if one.path != handler.path or one.use.line not in skipped
        ]

    def _is_declared_call(self, purpose: str, reference: Reference) -> bool | None:
        """None when no pack knows it."""
        path, use = reference
        table = self._known.guards
        may_be = use.kind == "call" and (table.ending_in(use.last) or (table.has_own and "." not in use.name))
        entry = self.kinds.declared(Layer(use.name, path, use.line)) if may_be else None
        return purpose in map(PURPOSE_OF.get, entry.checks) if entry else None

    def _like_neighbours(self, handler: Handler, purpose: str) -> AppliedGuard | None:
        """A handler whose route was not found is taken to be behind the middleware that all in its file are behind."""
        if handler.found_by != "neighbours":
            return None
        if (key := (handler.path, purpose)) not in self._before_all:
            routes = (route for other in self._handlers.in_file(handler.path) for route in self._routes.to(other))
            guards = [[guard for guard in self._among(route.layers) if guard.purpose == purpose] for route in routes]
            self._before_all[key] = guards[0][-1] if guards and all(guards) else None
        return self._before_all[key]


def _is_settled(reference: Reference, decided: set[tuple[str, int, str]]) -> bool:
    """A layer that only has a guard's name. Any other may still call one."""
    path, use = reference
    return (path, use.line, use.name) in decided and not {IDENTITY, RIGHTS}.isdisjoint(
        guard_names.purposes_of(use.name)
    )


def _is_guard(purpose: str, use: Use) -> bool:
    # As middleware `auth` is a guard, and as a function it tells who is there. A field `UserID` may be anyone's.
    is_misread = use.name.lower() == "auth" if use.kind == "call" else purpose == OWNER
    return not is_misread and purpose in guard_names.purposes_of(use.name)


def _counts_in_helper(purpose: str, use: Use) -> bool:
    """In a helper only what refuses counts, since code may ask who is there for any reason."""
    is_asking = _QUESTION.search(use.last) or (use.kind == "read" and purpose != RIGHTS)
    return not is_asking and _is_guard(purpose, use)


_IS_GUARD = {purpose: partial(_is_guard, purpose) for purpose in PURPOSES}
_COUNTS_IN_HELPER = {purpose: partial(_counts_in_helper, purpose) for purpose in PURPOSES}

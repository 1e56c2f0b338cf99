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
from ..semantic.sources import Definition
from ..syntax import ir
from ..syntax.facts import Use
from ..syntax.lookup import lookup
from . import guard_names
from .guard_names import IDENTITY, OWNER, PURPOSES, RIGHTS
from .handlers import Handler, Handlers
from .mounts import Layer
from .routes import MountedRoute, RouteTable
from .trees import SyntaxTrees

_QUESTION = re.compile(r"^(can|has|is)[A-Z_]|Can$|^can$")
REFUSAL = re.compile(r"(?i)\b40[13]\b|unauthori[sz]ed|forbidden|PermissionDenied|is_?authenticated")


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
    def __init__(self, program: Program, handlers: Handlers, routes: RouteTable, trees: SyntaxTrees) -> None:
        self._program, self._handlers, self._routes, self._trees = program, handlers, routes, trees
        self._purposes: dict[tuple[str, str], set[str]] = {}
        self._decorations: dict[Handler, list[Layer]] = {}
        self._before_all: dict[tuple[str, str], AppliedGuard | None] = {}
        self._in_code: dict[tuple[Handler, str], AppliedGuard | None] = {}

    def of(self, handler: Handler, purpose: str) -> AppliedGuard | None:
        """A handler's guard for one purpose: the innermost in front of it, or else the first in its code."""
        in_front = [guard for guard in self._among(self._layers(handler)) if guard.purpose == purpose]
        return in_front[-1] if in_front else self.in_code(handler, purpose) or self._like_neighbours(handler, purpose)

    def of_route(self, route: MountedRoute) -> list[AppliedGuard]:
        """The guards of identity and of rights that a request passes on one route, outermost first."""
        handler, found = route.handler, list(self._among(self.layers_of(route)))
        in_front = {(guard.path, guard.line, guard.purpose) for guard in found}
        if handler:
            for guard in filter(None, (self.in_code(handler, purpose) for purpose in (IDENTITY, RIGHTS))):
                # A login page authenticates its caller, and is open to anyone.
                is_login = guard.name.startswith("authenticate") and self.is_open(handler)
                if not is_login and (guard.path, guard.line, guard.purpose) not in in_front:
                    found.append(guard)
        return found

    def in_code(self, handler: Handler, purpose: str) -> AppliedGuard | None:
        """A guard that the handler, its class or its route's line names, or a call that leads to one."""
        if (handler, purpose) not in self._in_code:
            handlers, own = self._handlers, self._handlers.own_uses(handler)
            found = handlers.reaches([*own, *handlers.surrounding_uses(handler)], _IS_GUARD[purpose], depth=0)
            # A helper that logs the caller in authenticates too, and so does a service's client of another server.
            helpers = [reference for reference in own if not guard_names.logs_in(reference.use.name)]
            found = found or handlers.reaches(helpers, _COUNTS_IN_HELPER[purpose], stays_near=True)
            guard = AppliedGuard(found.path, found.use.line, found.use.name, purpose, False) if found else None
            self._in_code[handler, purpose] = guard
        return self._in_code[handler, purpose]

    def layers_of(self, route: MountedRoute) -> list[Layer]:
        """All that stands in front of a route's handler, whether it is a guard or not."""
        return [*route.layers, *(self._decorations_of(route.handler) if route.handler else ())]

    def named(self, route: MountedRoute, is_named: Callable[[str], bool]) -> list[AppliedGuard]:
        """What is applied to a route under some name, whatever it is for: its layers, and its handler's calls."""
        found = [AppliedGuard(layer.path, layer.line, layer.name, "", True) for layer in self.layers_of(route)]
        if route.handler:
            calls = (use for _, use in self._handlers.own_uses(route.handler) if use.kind == "call")
            found += [AppliedGuard(route.handler.path, use.line, use.name, "", False) for use in calls]
        return [guard for guard in found if is_named(guard.name)]

    def definition(self, guard: AppliedGuard) -> Definition | None:
        """The guard's own code, if that is in the repository. A name such as Laravel's `auth` is looked up first."""
        if layers := self._routes.bundle(guard.chain.partition(":")[0]):
            return self._program.resolver.definition(layers[0].path, layers[0].line, layers[0].name)
        return self._program.resolver.definition(guard.path, guard.line, guard.chain)

    def is_open(self, handler: Handler) -> bool:
        """Whether anyone is meant to call it: its name, its URL or a decorator says so, or it only redirects."""
        calls = [use.name for _, use in self._handlers.own_uses(handler) if use.kind == "call"]
        return (
            guard_names.is_open_by_design([handler.short_name, *handler.urls])
            or any(guard_names.is_url_without_login(route.pattern) for route in self._routes.to(handler))
            or calls == ["redirect"]
            or self.is_declared_open(handler)
        )

    def is_declared_open(self, handler: Handler) -> bool:
        return any(guard_names.declares_open(layer.name) for layer in self._layers(handler))

    def _like_neighbours(self, handler: Handler, purpose: str) -> AppliedGuard | None:
        """A handler whose route was not found is taken to be behind the middleware that all in its file are behind."""
        if handler.found_by != "neighbours":
            return None
        if (key := (handler.path, purpose)) not in self._before_all:
            routes = (route for other in self._handlers.in_file(handler.path) for route in self._routes.to(other))
            guards = [[guard for guard in self._among(route.layers) if guard.purpose == purpose] for route in routes]
            self._before_all[key] = guards[0][-1] if guards and all(guards) else None
        return self._before_all[key]

    def _layers(self, handler: Handler) -> list[Layer]:
        mounted = [layer for route in self._routes.to(handler) for layer in route.layers]
        return mounted + self._decorations_of(handler)

    def _decorations_of(self, handler: Handler) -> list[Layer]:
        if handler not in self._decorations:
            self._decorations[handler] = self._read_decorations(handler) if handler.symbol else []
        return self._decorations[handler]

    def _read_decorations(self, handler: Handler) -> list[Layer]:
        """Its decorators and what they are given, and those of its class, with the class's bases and permissions."""
        uses = [*self._handlers.own_uses(handler), *self._handlers.surrounding_uses(handler)]
        # The lines on which guard classes may be listed.
        listing = {(path, use.line) for path, use in uses if use.kind == "decorator"}
        for symbol in lookup(self._program, handler.path).symbols.between(handler.line, handler.end):
            if symbol.name == "permission_classes" and symbol.parent == handler.short_name:
                listing.update((handler.path, line) for line in range(symbol.line, symbol.end + 1))
        found = [
            Layer(use.name, path, use.line)
            for path, use in uses
            if use.kind in ("decorator", "base")
            or ((path, use.line) in listing and guard_names.is_guard_class(use.last))
        ]
        if any(use.name == "method_decorator" for _, use in uses):
            found += self._method_decorators(handler)
        return found

    def _method_decorators(self, handler: Handler) -> Iterator[Layer]:
        """The decorators that Django's `method_decorator` puts on a class or its methods."""
        body = self._trees.definition(handler.path, handler.line, handler.end)
        definitions = [node for node in ir.walk(body) if isinstance(node, ir.Definition)] if body else []
        for call in (decorator for definition in definitions for decorator in definition.decorators):
            if isinstance(call, ir.Call) and ir.dotted(call) == "method_decorator()" and call.positional:
                given = call.positional[0]
                for decorator in given.items if isinstance(given, ir.Items) else [given]:
                    yield Layer(ir.dotted(decorator).removesuffix("()"), handler.path, decorator.line)

    def _among(self, layers: Iterable[Layer]) -> Iterator[AppliedGuard]:
        for layer in layers:
            if (key := (layer.path, layer.name)) not in self._purposes:
                by_name = guard_names.purposes_in_front(layer.name)
                self._purposes[key] = by_name or ({IDENTITY} if self._refuses(layer) else set())
            for purpose in sorted(self._purposes[key]):
                yield AppliedGuard(layer.path, layer.line, layer.name, purpose, True)

    def _refuses(self, layer: Layer) -> bool:
        """Whether a layer, whatever its name, is a function of the project's that turns callers away."""
        if not guard_names.may_guard(layer.name):
            return False
        definition = self._program.resolver.definition(layer.path, layer.line, layer.name)
        if definition is None or definition.symbol.kind in ("class", "field"):
            return False
        path, symbol = definition
        return any(map(REFUSAL.search, self._program.lines(path)[symbol.line - 1 : symbol.end]))


def _is_guard(purpose: str, use: Use) -> bool:
    # As middleware `auth` is a guard, and as a function it tells who is there. A field `UserID` may be anyone's.
    is_misread = use.name.lower() == "auth" if use.kind == "call" else purpose == OWNER
    return not is_misread and purpose in guard_names.purposes_of(use.name)


def _counts_in_helper(purpose: str, use: Use) -> bool:
    """In a helper only what refuses counts, since code may ask who is there for any reason."""
    is_asking = _QUESTION.search(use.last) or (use.kind == "read" and purpose != RIGHTS)
    return not is_asking and _is_guard(purpose, use)


# `Handlers.reaches` remembers its answers for each test, so each is made once.
_IS_GUARD = {purpose: partial(_is_guard, purpose) for purpose in PURPOSES}
_COUNTS_IN_HELPER = {purpose: partial(_counts_in_helper, purpose) for purpose in PURPOSES}

"""Everything that a client can call, in one table: routes, RPC procedures and the events of a socket.

An *operation* is one of those. Its *access* says what stands between a stranger and its code.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from ..files.roles import is_tooling
from ..program import Program
from ..syntax import ir
from . import guard_names
from .application import Application, Applications
from .guard_names import IDENTITY, RIGHTS
from .guards import REFUSAL, AppliedGuard
from .handlers import Handler
from .routes import MountedRoute

Transport = Literal["route", "procedure", "event"]
# `waived`: it tells a shared check to let anyone in, or is declared open. `own`: no guard is known, but its code
# refuses some callers. `unknown`: its handler or its middleware was not found.
State = Literal["guarded", "waived", "own", "open", "unknown"]

_PROCEDURE = re.compile(r"((?:\w+\.)?\w*[pP]rocedure)\b.*\.(query|mutation|subscription)")
_BUILDER = re.compile(r"\b\w+Procedure\b")
_DEMANDS_LOGIN = re.compile(r"(?i)auth|protected|private|admin")
_WAIVER = re.compile(
    r"""(?i)\b(?:(?:skip|no|disable|without)_?(?:auth|login)\w*|allow_?anonymous)["']?\s*[:=]>?\s*true\b"""
    r"""|\b(?:requires?_?(?:auth|login)|(?:auth|login)(?:_?required)?)["']?\s*[:=]>?\s*false\b"""
)
_DOCUMENTS_ROUTE = re.compile(r"\b(?:OA|OpenApi)\\")
_BUILDERS_FOLLOWED = 4
_CONNECTION_EVENTS = frozenset("connect connection secureConnect disconnect close end error timeout data open".split())


class Access(NamedTuple):
    state: State
    # The guards' names, or the words that waive them.
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Operation:
    transport: Transport
    # Empty when it answers any.
    method: str
    # A URL's pattern, or the name of a procedure or an event.
    address: str
    # Its code, and the name of that if it has one.
    path: str
    line: int
    end: int
    handler: str
    # The file and the line that register it.
    registered: tuple[str, int]
    # Working this out takes longer than all the rest.
    access: Callable[[], Access]
    # The middleware in front of it, but for that which asks who is calling.
    layers: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.method} {self.address}".strip()


def operations(applications: Applications) -> list[Operation]:
    found: list[Operation] = []
    for application in applications.values():
        found += [_route(route, application) for route in application.routes.all if _is_served(route, application)]
        found += [
            _event(handler, application)
            for handler in application.handlers.all
            if _is_clients_event(handler, application.program)
        ]
        found += [procedure for path in application.paths for procedure in _procedures(path, application)]
    return found


def unlisted_routes(applications: Applications) -> list[tuple[str, int]]:
    """The places of the routes that have no operation: they look like another program's, or nest too deeply."""
    found: list[tuple[str, int]] = []
    for application in applications.values():
        known = {mounted.path for mounted in application.routes.all}
        endpoints = (endpoint for endpoint in application.handlers.endpoints if endpoint.path not in known)
        found += [(endpoint.path, endpoint.route.line) for endpoint in endpoints if not is_tooling(endpoint.path)]
    return found


def _is_served(mounted: MountedRoute, application: Application) -> bool:
    """An annotation for OpenAPI looks like a route, and only describes one."""
    line = mounted.route.line
    return not any(map(_DOCUMENTS_ROUTE.search, application.program.lines(mounted.path)[line - 1 : line]))


def _route(mounted: MountedRoute, application: Application) -> Operation:
    handler, route = mounted.handler, mounted.route
    code = (handler.path, handler.line, handler.end) if handler else (mounted.path, route.line, route.end)
    name = handler.name if handler and handler.symbol else route.handler
    access = partial(_route_access, mounted, application)
    place = mounted.path, route.line
    layers = tuple(layer.name for layer in mounted.layers if IDENTITY not in guard_names.purposes_in_front(layer.name))
    return Operation("route", mounted.method, mounted.pattern or "/", *code, name, place, access, layers)


def _route_access(mounted: MountedRoute, application: Application) -> Access:
    guards, handler = application.guards, mounted.handler
    if declared := [layer.name for layer in guards.layers_of(mounted) if guard_names.declares_open(layer.name)]:
        return Access("waived", (declared[0],))
    applied = guards.of_route(mounted)
    if handler and application.routes.is_followed(handler):
        return _access(handler, applied, application.program)
    return Access("guarded", tuple(guard.name for guard in applied)) if applied else Access("unknown")


def _is_clients_event(handler: Handler, program: Program) -> bool:
    """A connection has events of its own, and a client listens to its server in the same words."""
    if handler.found_by != "event" or handler.short_name in _CONNECTION_EVENTS:
        return False
    return not any(entry.module.endswith("-client") for entry in program.facts(handler.path).imports)


def _event(handler: Handler, application: Application) -> Operation:
    def access() -> Access:
        applied = (application.guards.of(handler, purpose) for purpose in (IDENTITY, RIGHTS))
        return _access(handler, [guard for guard in applied if guard], application.program)

    place = handler.path, handler.line
    return Operation("event", "", handler.short_name, *place, handler.end, "", place, access)


def _access(handler: Handler, applied: list[AppliedGuard], program: Program) -> Access:
    code = "\n".join(program.lines(handler.path)[handler.line - 1 : handler.end])
    if (waiver := _WAIVER.search(code)) and not any(guard.is_in_front for guard in applied):
        return Access("waived", (waiver[0],))
    if applied:
        return Access("guarded", tuple(dict.fromkeys(guard.name for guard in applied)))
    return Access("own" if REFUSAL.search(code) else "open")


def _procedures(path: str, application: Application) -> Iterator[Operation]:
    """As tRPC has them: `name: someProcedure.input(…).query(…)`."""
    program = application.program
    calls = (use for use in program.facts(path).uses if use.last in ("query", "mutation", "subscription"))
    if not any(_PROCEDURE.fullmatch(use.name) for use in calls):
        return
    for node in ir.walk(application.trees.root(path)):
        if not (isinstance(node, ir.Pair | ir.Assign) and isinstance(node.value, ir.Call)):
            continue
        if match := _PROCEDURE.fullmatch(ir.dotted(node.value.callee)):
            name = node.key if isinstance(node, ir.Pair) else ir.dotted(node.target)
            end = max(part.line for part in ir.walk(node))
            access = partial(_procedure_access, path, node.value, match[1], program)
            yield Operation("procedure", match[2], name, path, node.line, end, "", (path, node.line), access)


def _procedure_access(path: str, call: ir.Call, builder: str, program: Program) -> Access:
    added = [
        name
        for link in ir.walk(call.callee)
        if isinstance(link, ir.Call) and ir.dotted(link.callee).endswith(".use")
        for name in map(ir.dotted, link.arguments)
        if guard_names.purposes_in_front(name)
    ]
    if added or _refuses(path, builder, program, _BUILDERS_FOLLOWED):
        return Access("guarded", (builder, *added))
    return Access("waived", (builder,))


def _refuses(path: str, builder: str, program: Program, depth: int) -> bool:
    """Whether a builder of procedures, or one that it is made from, turns strangers away."""
    if _DEMANDS_LOGIN.search(builder) and guard_names.may_guard(builder):
        return True
    definition = program.resolver.definition(path, 0, builder) if depth and "public" not in builder.lower() else None
    if definition is None:
        return False
    code = "\n".join(program.lines(definition.path)[definition.symbol.line - 1 : definition.symbol.end])
    bases = (name for name in _BUILDER.findall(code) if name != builder)
    return bool(REFUSAL.search(code)) or any(_refuses(definition.path, name, program, depth - 1) for name in bases)

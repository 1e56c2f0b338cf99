"""Everything that a client can call, in one table: routes, RPC procedures and the events of a socket.

An *operation* is one of those. Its *access* says what stands between a stranger and its code.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from ..files.roles import is_tooling
from . import guard_names
from .application import Application, Applications
from .guard_names import IDENTITY
from .routes import MountedRoute

Transport = Literal["route", "procedure", "event"]
# `waived`: it tells a shared check to let anyone in, or is declared open. `own`: no guard is known, but its code
# refuses some callers. `unknown`: its handler or its middleware was not found.
State = Literal["guarded", "waived", "own", "open", "unknown"]

_WAIVER = re.compile(
    r"""(?i)\b(?:(?:skip|no|disable|without)_?(?:auth|login)\w*|allow_?anonymous)["']?\s*[:=]>?\s*true\b"""
    r"""|\b(?:requires?_?(?:auth|login)|(?:auth|login)(?:_?required)?)["']?\s*[:=]>?\s*false\b"""
)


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
    return [
        _operation(mounted, transport, application)
        for application in applications.values()
        for transport in ("route", "event", "procedure")
        for mounted in application.routes.entry_points
        if mounted.kind == transport and (transport != "event" or _is_clients_event(mounted, application))
    ]


def unlisted_routes(applications: Applications) -> list[tuple[str, int]]:
    """The places of the routes that have no operation: they look like another program's, or nest too deeply."""
    found: list[tuple[str, int]] = []
    for application in applications.values():
        known = {mounted.path for mounted in application.routes.all}
        endpoints = (endpoint for endpoint in application.handlers.endpoints if endpoint.path not in known)
        found += [(endpoint.path, endpoint.route.line) for endpoint in endpoints if not is_tooling(endpoint.path)]
    return found


def _is_clients_event(mounted: MountedRoute, application: Application) -> bool:
    """A connection has events of its own, and a client listens to its server in the same words."""
    known = application.handlers.known
    if mounted.handler is None or mounted.pattern in known.connection_events:
        return False
    return not any(entry.module.endswith("-client") for entry in application.program.facts(mounted.path).imports)


def _operation(mounted: MountedRoute, transport: Transport, application: Application) -> Operation:
    route = mounted.route
    code, place = mounted.code or (mounted.path, route.line, route.end), (mounted.path, route.line)
    access = partial(_access, mounted, application)
    layers = tuple(layer.name for layer in mounted.layers if IDENTITY not in guard_names.purposes_in_front(layer.name))
    return Operation(transport, mounted.method, mounted.pattern or "/", *code, mounted.name, place, access, layers)


def _access(mounted: MountedRoute, application: Application) -> Access:
    guards, handler = application.guards, mounted.handler
    applied, waiver = guards.of_route(mounted), guards.waiver(mounted)
    builders = [
        layer.name
        for layer in mounted.layers[:1]
        if application.handlers.known.is_builder(layer.name.rpartition(".")[2])
    ]
    if waiver or (builders and not applied):
        return Access("waived", (waiver or builders[0],))
    names = tuple(dict.fromkeys(guard.name for guard in applied))
    if not (handler and mounted.code and application.routes.is_followed(handler)):
        return Access("guarded", names) if applied else Access("unknown")
    path, first, last = mounted.code
    code = "\n".join(application.program.lines(path)[first - 1 : last])
    if (waived := _WAIVER.search(code)) and not any(guard.is_in_front for guard in applied):
        return Access("waived", (waived[0],))
    if applied:
        return Access("guarded", names)
    return Access("own" if guards.kinds.has_refusal(path, first, last) else "open")

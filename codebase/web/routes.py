"""The table of entry points: each with its whole address and the middleware in front of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..files.roles import is_script
from ..program import Program
from ..semantic.sources import Definition
from .endpoints import Endpoint, EntryKind, Route
from .guard_names import has_credential, may_guard, purposes_in_front
from .handlers import Handler, Handlers
from .layers import Layer
from .linking import Links
from .route_files import access_rules, layers_by_rule
from .routers import Mount, Router, joined
from .selectors import selects
from .wiring import wiring_of

# The ways to the top may double with each mount.
_MOST_MOUNTS, _MOST_WAYS = 32, 200
_VERSION = re.compile(r"^/v\d+\b")
_SETTING = re.compile(r"^/\$[\w.]+")


class MountedRoute(NamedTuple):
    """An entry point at one of its addresses. `path` registers it, and `layers` come outermost first."""

    path: str
    route: Route
    method: str
    pattern: str
    layers: tuple[Layer, ...]
    # None when it is not in the repository.
    handler: Handler | None
    # The class that was registered, and its method unless a library's base has that.
    view: Definition | None = None
    action: Definition | None = None

    @property
    def kind(self) -> EntryKind:
        return self.route.kind

    @property
    def default_pattern(self) -> str:
        """Without a prefix that a setting gives."""
        return _SETTING.sub("", self.pattern)

    @property
    def label(self) -> str:
        return f"{self.method} {self.pattern or '/'}".strip()

    @property
    def has_credential(self) -> bool:
        """Whether a part of its URL is a token or the like, which only those know who may call it."""
        return has_credential(self.pattern)

    @property
    def name(self) -> str:
        """That of the code that answers. It is empty when that is written in place."""
        symbol = self.action.symbol if self.action else self.handler.symbol if self.handler else None
        return symbol.qualified if symbol else self.route.handler

    @property
    def code(self) -> tuple[str, int, int] | None:
        """Its file, and its first and last line."""
        if self.action:
            return self.action.path, self.action.symbol.line, self.action.symbol.end
        return (self.handler.path, self.handler.line, self.handler.end) if self.handler else None


class _TooManyMounts(Exception):
    pass


class RouteTable:
    def __init__(self, program: Program, paths: list[str], handlers: Handlers) -> None:
        self._program, self._handlers = program, handlers
        # The files with a route under too many mounts, each with a line to point at.
        self.too_deep: dict[str, int] = {}
        # Scripts and examples serve programs of their own, unless they hold all routes, as Go's `cmd/` may.
        skips_scripts = any(not is_script(endpoint.path) for endpoint in handlers.endpoints)
        wirings = [*((path, wiring_of(program, path)) for path in paths), *handlers.route_files.items()]
        self._rules = access_rules(program, paths)
        self._wirings = {
            path: wiring
            for path, wiring in wirings
            if wiring.routers and (wiring.is_placed or not (skips_scripts and is_script(path)))
        }
        self._bundles = {name: layers for wiring in self._wirings.values() for name, layers in wiring.bundles.items()}
        self._settings = defaultdict[str, list[Layer]](list)
        for key, layers in (setting for wiring in self._wirings.values() for setting in wiring.settings.items()):
            self._settings[key] += layers
        self._links = Links(program, handlers.known, self._wirings)
        # Those of every kind, and those that answer a URL.
        self.entry_points = list(self._mounted_routes())
        self.all = [mounted for mounted in self.entry_points if mounted.kind == "route"]
        self._by_handler: defaultdict[Handler | None, list[MountedRoute]] = defaultdict(list)
        for route in self.all:
            self._by_handler[route.handler].append(route)

    def to(self, handler: Handler) -> list[MountedRoute]:
        return self._by_handler.get(handler, [])

    @cached_property
    def router_layers(self) -> set[tuple[str, int]]:
        """The files and lines at which middleware is put on a whole router or controller, and not on one route."""
        return {
            (layer.path, layer.line)
            for mounted in self.all
            for layer in mounted.layers
            if layer.path != mounted.path or not mounted.route.line <= layer.line <= mounted.route.last_line
        }

    def bundle(self, name: str) -> list[Layer]:
        """The middleware that a name stands for, where a framework lets an application give such names."""
        return self._bundles.get(name, [])

    def setting(self, key: str) -> list[Layer]:
        return self._settings.get(key, [])

    def is_followed(self, handler: Handler) -> bool:
        """False when a file that may put middleware in front of it could not be read."""
        return self.too_deep.keys().isdisjoint([handler.path, *(endpoint.path for endpoint in handler.endpoints)])

    def _mounted_routes(self) -> Iterator[MountedRoute]:
        answering: defaultdict[Endpoint, list[Handler]] = defaultdict(list)
        for handler in (*self._handlers.all, *self._handlers.background):
            for endpoint in handler.endpoints:
                answering[endpoint].append(handler)
        listed: set[tuple[str, Handler | None, tuple[str, ...]]] = set()
        # Only where a service is registered is it known what stands in front of it.
        served = {
            (endpoint.route.pattern, endpoint.handler)
            for wiring in self._wirings.values()
            for endpoint, router in wiring.endpoints.items()
            if router.mounts and endpoint.route.kind != "route"
        }
        for endpoint in self._handlers.entries:
            path, route = endpoint.path, endpoint.route
            wiring = self._wirings.get(path) or wiring_of(self._program, path)
            router = wiring.endpoints.get(endpoint) or Router()
            if route.kind == "route" and (path not in self._wirings or router in self._links.superseded):
                continue
            if not router.mounts and (route.pattern, endpoint.handler) in served:
                continue
            method = (route.method if route.action else "") or ", ".join(router.methods) or route.method
            urls = self._urls(endpoint, router) if route.kind == "route" else self._names(endpoint, router)
            for pattern, passed in urls.items():
                layers = _holding(passed, method, pattern, endpoint)
                for handler in dict.fromkeys(answering[endpoint]) or [None]:
                    # A job may be queued in many places, and a service be both declared and registered.
                    guards = (layer.name for layer in layers if router.mounts and purposes_in_front(layer.name))
                    key = pattern, handler, tuple(guards)
                    if route.kind == "route" or key not in listed:
                        listed.add(key)
                        ruled = layers_by_rule(self._rules, path, method, pattern) if route.kind == "route" else []
                        every = (
                            inner for layer in (*ruled, *layers, *self._own(endpoint)) for inner in self._opened(layer)
                        )
                        yield MountedRoute(
                            path, route, method, pattern, tuple(every), handler, endpoint.view, endpoint.action
                        )

    def _names(self, endpoint: Endpoint, router: Router) -> dict[str, tuple[Layer, ...]]:
        """The addresses of what is no route, each with its layers. Only the keys above a procedure add to its name."""
        if not any(mount.is_key for mount in self._links.mounts(router)):
            return {endpoint.route.pattern: self._layers(router)}
        return {url.strip("/").replace("/", "."): layers for url, layers in self._urls(endpoint, router).items()}

    def _layers(self, router: Router) -> tuple[Layer, ...]:
        """For an entry point without a URL. A service may be both given interceptors and put on a router."""
        try:
            ways = list(islice(self._ways_to_top(router, "", (), (), ()), _MOST_WAYS))
        except _TooManyMounts:
            return tuple(router.layers)
        return tuple(dict.fromkeys(layer for _, layers in ways for layer in layers))

    def _urls(self, endpoint: Endpoint, router: Router) -> dict[str, tuple[Layer, ...]]:
        """Each URL at which a route is served, with the layers on the way to it."""
        try:
            ways = list(islice(self._ways_to_top(router, endpoint.route.pattern, (), (), ()), _MOST_WAYS + 1))
        except _TooManyMounts:
            ways = None
        if ways is None or len(ways) > _MOST_WAYS:
            self.too_deep.setdefault(endpoint.path, endpoint.route.line)
            return {}
        urls = {joined(url): layers for url, layers in ways}
        # A router that is served both with a configurable prefix and without is listed once.
        return {url: urls[url] for url in urls if not (url.startswith("/$") and _SETTING.sub("", url) in urls)}

    def _ways_to_top(
        self,
        router: Router,
        pattern: str,
        layers: tuple[Layer, ...],
        passed: tuple[Mount, ...],
        without: tuple[str, ...],
    ) -> Iterator[tuple[str, tuple[Layer, ...]]]:
        """Yield the URL and the layers for each way from a router to the top. `passed` are the mounts so far."""
        if len(passed) > _MOST_MOUNTS:
            raise _TooManyMounts
        without = (*without, *router.without)
        own = [layer for layer in self._links.layers(router, pattern) if layer.name not in without]
        if passed:
            path, line = passed[-1].path, passed[-1].line
            own = [layer for layer in own if (layer.since_path or layer.path) != path or layer.since <= line]
        is_prefixed = router.prefix and not (
            router.unprefixed and selects(router.unprefixed, "", [_VERSION.sub("", pattern)], "")
        )
        prefixed = joined(router.prefix, pattern) if is_prefixed else pattern
        layers = (*(layer._replace(sees=prefixed) if layer.only or layer.spares else layer for layer in own), *layers)
        if version := self._links.version(router):
            prefixed = joined(version, prefixed)
        # Routers may be mounted on one another.
        onward = [one for one in self._links.mounts(router) if all(one.parent is not other.parent for other in passed)]
        if not onward:
            yield prefixed, layers
        for mount in onward:
            whole = joined(mount.prefix, pattern if mount.replaces_prefix else prefixed) if mount.prefix else prefixed
            whole = mount.prefix if mount.is_key and router.role == "route" else whole
            yield from self._ways_to_top(mount.parent, whole, (*mount.layers, *layers), (*passed, mount), without)

    def _opened(self, layer: Layer) -> list[Layer]:
        """A name that says what it is for is kept, since it stands on the route's own line."""
        if layer.name not in self._bundles or purposes_in_front(layer.name) or not may_guard(layer.name):
            return [layer]
        return self._bundles[layer.name]

    def _own(self, endpoint: Endpoint) -> list[Layer]:
        wiring, symbol = self._wirings.get(endpoint.handler_path), endpoint.handler
        if wiring is None or symbol is None:
            return []
        routers, action = wiring.own.get(symbol.parent or symbol.name, []), endpoint.route.action or symbol.name
        return [layer for router in routers if router.has_action(action) for layer in router.layers]


def _holding(layers: tuple[Layer, ...], method: str, url: str, endpoint: Endpoint) -> tuple[Layer, ...]:
    """Without those that are limited to other routes, or that spare this one."""
    controller = endpoint.handler.parent if endpoint.handler else ""
    return tuple(
        layer._replace(sees="") if layer.sees else layer
        for layer in layers
        if not layer.only or selects(layer.only, method, (url, layer.sees or url), controller)
        if not layer.spares or not selects(layer.spares, method, (url, layer.sees or url), controller)
    )

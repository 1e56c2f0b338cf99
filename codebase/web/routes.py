"""The table of routes: every route with its whole URL and the middleware in front of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from ..files.roles import is_script
from ..program import Program
from ..syntax.facts import Route
from .guard_names import may_guard, purposes_in_front
from .handlers import Handler, Handlers
from .linking import link_routers
from .mounts import BUNDLES, WIRING_CALLS, Layer, Mount, Router, Wiring, joined
from .trees import SyntaxTrees

# The ways to the top may double with each mount.
_MOST_MOUNTS = 16
_ASSIGNED_TEXT = re.compile(r"""=\s*["'`]([^"'`]*)["'`]""")
_SETTING = re.compile(r"^/\$[\w.]+")
_FOLDER_ROUTE = re.compile(r"(?:^|/)(?:app|routes)/(.*?)/?(?:route|\+server)\.\w+$")
_FOLDER_GROUP = re.compile(r"\([^/]*\)|@[^/]*")


class MountedRoute(NamedTuple):
    """A route at one of its URLs. `path` is the file that registers it, and `layers` come outermost first."""

    path: str
    route: Route
    method: str
    pattern: str
    layers: tuple[Layer, ...]
    # None when it is not in the repository.
    handler: Handler | None


class _TooManyMounts(Exception):
    pass


class RouteTable:
    def __init__(self, program: Program, paths: list[str], handlers: Handlers, trees: SyntaxTrees) -> None:
        self._program, self._handlers = program, handlers
        self._wirings: dict[str, Wiring] = {}
        # The files with a route under too many mounts, each with a line to point at.
        self.too_deep: dict[str, int] = {}
        # Scripts and examples serve programs of their own, unless they hold all routes, as Go's `cmd/` may.
        skips_scripts = any(not is_script(endpoint.path) for endpoint in handlers.endpoints)
        for path in paths:
            is_apart = skips_scripts and is_script(path) and not _FOLDER_ROUTE.search(path)
            if not is_apart and self._is_wiring(path):
                self._wirings[path] = Wiring(path, trees.root(path), partial(self._constant, path))
        self._bundles = {name: layers for wiring in self._wirings.values() for name, layers in wiring.bundles.items()}
        link_routers(program, self._wirings)
        self.all = list(self._mounted_routes())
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

    def is_followed(self, handler: Handler) -> bool:
        """False when a file that may put middleware in front of it could not be read."""
        return self.too_deep.keys().isdisjoint([handler.path, *(endpoint.path for endpoint in handler.endpoints)])

    def _mounted_routes(self) -> Iterator[MountedRoute]:
        answering: defaultdict[tuple[str, Route], list[Handler]] = defaultdict(list)
        for handler in self._handlers.all:
            for endpoint in handler.endpoints:
                answering[endpoint.path, endpoint.route].append(handler)
        routers = (router for wiring in self._wirings.values() for router in wiring.routers.values())
        mount_lines = {(mount.path, mount.line) for router in routers for mount in router.mounts}
        for path, wiring in self._wirings.items():
            for route in dict.fromkeys(self._program.facts(path).routes):
                text = self._program.lines(path)[route.line - 1]
                # `mux.Handle("/api/", inner)` looks like a route until `inner` is known to be a router.
                if (path, route.line) in mount_lines and ".Handle(" in text:
                    continue
                router = wiring.routes.get(route, Router())
                method = ", ".join(router.methods).upper() or route.method
                # Gorilla applies middleware to the routes that came before it too.
                for pattern, layers in self._urls(path, route, router, is_ordered="Handle" not in text).items():
                    for handler in dict.fromkeys(answering[path, route]) or [None]:
                        every = (inner for layer in (*layers, *self._own(handler)) for inner in self._opened(layer))
                        yield MountedRoute(path, route, method, joined(pattern), tuple(every), handler)

    def _urls(self, path: str, route: Route, router: Router, *, is_ordered: bool) -> dict[str, tuple[Layer, ...]]:
        """Each URL at which a route is served, with the layers on the way to it."""
        folder = None if route.pattern else _FOLDER_ROUTE.search(path)
        own_pattern = _FOLDER_GROUP.sub("", folder[1]) if folder else route.pattern
        try:
            urls = dict(_ways_to_top(router, own_pattern, (), (), is_ordered))
        except _TooManyMounts:
            self.too_deep.setdefault(path, route.line)
            return {}
        # A router that is served both with a configurable prefix and without is listed once.
        return {url: urls[url] for url in urls if not (url.startswith("/$") and _SETTING.sub("", url) in urls)}

    def _is_wiring(self, path: str) -> bool:
        facts = self._program.facts(path)
        calls = (use for use in facts.uses if use.kind in ("call", "decorator"))
        return (
            bool(facts.routes)
            or any(
                use.last in WIRING_CALLS or use.name in ("this.middleware", "Blueprint", "APIRouter") for use in calls
            )
            or any(symbol.name in BUNDLES for symbol in facts.symbols)
        )

    def _opened(self, layer: Layer) -> list[Layer]:
        """A name that says what it is for is kept, since it stands on the route's own line."""
        is_plain = purposes_in_front(layer.name) or not may_guard(layer.name)
        return [layer] if is_plain else self._bundles.get(layer.name, [layer])

    def _own(self, handler: Handler | None) -> list[Layer]:
        wiring, symbol = (self._wirings.get(handler.path), handler.symbol) if handler else (None, None)
        if wiring is None or symbol is None:
            return []
        own = (own_layer for own_layer in wiring.own if own_layer.controller == (symbol.parent or symbol.name))
        return [own_layer.layer for own_layer in own if (symbol.name in own_layer.actions) == own_layer.is_only]

    def _constant(self, path: str, line: int, name: str) -> str:
        """The text that a name holds, or `$name` when that is known only at run time."""
        for file, symbol in self._program.resolver.resolve(path, line, name).likely:
            is_variable = symbol.kind in ("constant", "field")
            if is_variable and (assigned := _ASSIGNED_TEXT.search(self._program.lines(file)[symbol.line - 1])):
                return assigned[1]
        return f"${name.removesuffix('()')}"


def _ways_to_top(
    router: Router, pattern: str, layers: tuple[Layer, ...], passed: tuple[Mount, ...], is_ordered: bool
) -> Iterator[tuple[str, tuple[Layer, ...]]]:
    """Yield the URL and the layers for each way from a router to the top. `passed` are the mounts that led to it."""
    if len(passed) > _MOST_MOUNTS:
        raise _TooManyMounts
    own = router.layers_at(pattern)
    if is_ordered and passed:
        own = [layer for layer in own if layer.path != passed[-1].path or layer.since <= passed[-1].line]
    pattern, layers = joined(router.prefix, pattern) if router.prefix else pattern, (*own, *layers)
    # Routers may be mounted on one another.
    onward = [mount for mount in router.mounts if all(mount.parent is not earlier.parent for earlier in passed)]
    if not onward:
        yield pattern, layers
    for mount in onward:
        whole = joined(mount.prefix, pattern) if mount.prefix else pattern
        yield from _ways_to_top(mount.parent, whole, (*mount.layers, *layers), (*passed, mount), is_ordered)

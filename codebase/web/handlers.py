"""The table of entry points: the functions that answer requests, and the names that each of them uses.

A function is a handler for one of four reasons, which `Handler.found_by` names:

- `route`: a route leads to it, or to a dispatcher that only chooses between it and others.
- `event`: it is registered for a client's event, as in `socket.on("save", …)`.
- `neighbours`: it is public, stands among routed handlers, and nothing calls it.
- `convention`: a framework finds it by its place, as it does a view's `get` or a function in `pages/api/`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..files.roles import is_script
from ..program import Program
from ..semantic.calls import Reference
from ..semantic.sources import Definition
from ..syntax.facts import Receiver, Symbol, Use
from ..syntax.lookup import grouped, lookup
from .endpoints import Endpoint, endpoints

# A check counts for a handler when it is at most this many calls away.
CALL_DEPTH = 2
# The names of calls that store or delete something.
CHANGES_DATA = re.compile(
    r"(?i)save|store|create|update|delete(?!_?cookie)|destroy|remove|insert|\w+_and_(save|delete)"
)
_READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_CONSTRUCTORS = frozenset({"__construct", "__init__", "constructor", "dispatch"})
_PRIVATE = re.compile(r"\b(private|protected|constructor|ServeHTTP)\b|\s_\w*\(")
_URL_PARAMETER = re.compile(r"[{<:(\[]")
_VIEW = re.compile(r"(View|ViewSet|Resource|Handler)$")
_EDITING_VIEW = re.compile(r"(Create|Update|Delete|Form)(API)?View$|(^|\.)ModelViewSet$")
_VIEW_METHODS = frozenset("get post put patch delete list get_queryset get_context_data".split())

FoundBy = Literal["route", "event", "neighbours", "convention"]
UseTest = Callable[[Use], bool]


@dataclass(unsafe_hash=True, order=True)
class Handler:
    path: str
    line: int
    # Without its class. One that is written in place is named for its route or its event.
    short_name: str
    end: int = field(compare=False)
    # None when it is written in place.
    symbol: Symbol | None = field(compare=False)
    found_by: FoundBy = field(compare=False)
    endpoints: list[Endpoint] = field(default_factory=list[Endpoint], compare=False)
    # The functions of its file that choose it, among others, to answer for them.
    dispatchers: list[Symbol] = field(default_factory=list[Symbol], compare=False)
    # Whether it calls something that stores or deletes, or extends a view that does.
    changes_data: bool = field(default=False, compare=False)

    @property
    def name(self) -> str:
        return self.symbol.qualified if self.symbol else self.short_name

    @property
    def writes(self) -> bool:
        """Going by its routes' HTTP methods, or where they name none, by its code."""
        methods = {endpoint.route.method for endpoint in self.endpoints} - {""}
        return bool(methods - _READING_METHODS) if methods else self.changes_data

    @property
    def urls(self) -> list[str]:
        """Its routes' own patterns. Where routes are files, the folders are the URL."""
        return [endpoint.route.pattern or endpoint.path for endpoint in self.endpoints]

    @property
    def has_target(self) -> bool:
        """Whether its URL picks out an object, or is unknown and so may."""
        return not self.endpoints or any(map(_URL_PARAMETER.search, self.urls))


class Handlers:
    """The handlers in some files of one language."""

    def __init__(self, program: Program, paths: list[str]) -> None:
        self._program, self._paths = program, paths
        self._uses: dict[tuple[str, int, int, Symbol | None], list[Reference]] = {}
        self._by_line: dict[str, dict[int, list[Handler]]] = {}
        self._reached: dict[tuple[Definition, UseTest, int, bool], bool] = {}

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        return endpoints(self._program, self._paths)

    @cached_property
    def receivers(self) -> list[tuple[str, Receiver]]:
        """The functions outside scripts that are given a request or an event. Helpers are among them too."""
        served = (path for path in self._paths if not is_script(path))
        return [(path, receiver) for path in served for receiver in self._program.facts(path).receivers]

    @cached_property
    def all(self) -> list[Handler]:
        found = sorted({*self.comparable, *self._routed(self.endpoints)})
        return sorted([*found, *self._by_convention({(handler.path, handler.line) for handler in found})])

    @cached_property
    def comparable(self) -> list[Handler]:
        """The handlers that can be held against one another.

        Those of scripts and examples belong to other programs, and of one that was found by convention alone
        it is not known what stands in front of it.
        """
        routed = self._routed(
            [route for route in self.endpoints if not any(map(is_script, (route.path, route.handler_path)))]
        )
        events = [
            Handler(path, receiver.line, receiver.name, receiver.end, None, "event")
            for path, receiver in self.receivers
            if receiver.is_event
        ]
        found = sorted({*events, *routed, *self._by_neighbours(routed)})
        for handler in found:
            handler.changes_data = any(_changes_data(use) for _, use in self.own_uses(handler))
        return found

    def in_file(self, path: str) -> list[Handler]:
        return self._by_file.get(path, [])

    def at(self, path: str, line: int) -> list[Handler]:
        """The handlers that a line is part of, or whose dispatcher it is part of."""
        if path not in self._by_line:
            self._by_line[path] = grouped(self.in_file(path), _lines_of)
        return self._by_line[path].get(line, [])

    def endpoints_at(self, path: str, line: int) -> list[Endpoint]:
        """The routes that run a line. One whose handler was not found runs at least what its own line names."""
        answered = [endpoint for handler in self.at(path, line) for endpoint in handler.endpoints]
        return list(dict.fromkeys(answered + self._unresolved.get((path, line), [])))

    def own_uses(self, handler: Handler) -> list[Reference]:
        """What it uses in its body and its decorators."""
        return self.uses_in(handler.path, handler.line, handler.end, handler.symbol)

    def surrounding_uses(self, handler: Handler) -> list[Reference]:
        """What its routes, its dispatchers, its class and that class's constructor put in front of it."""
        path, found = handler.path, list[Reference]()
        for endpoint in handler.endpoints:
            found += self.uses_in(endpoint.path, endpoint.route.line, endpoint.route.line)
        for dispatcher in handler.dispatchers:
            found += self.uses_in(path, dispatcher.line, dispatcher.end, dispatcher)
        if handler.symbol and (owner := handler.symbol.parent):
            named = lookup(self._program, path).named
            candidates = {symbol for name in (owner, *_CONSTRUCTORS) for symbol in named(name)}
            for symbol in sorted(candidates, key=lambda symbol: (symbol.line, symbol.kind, symbol.name)):
                if symbol.name == owner and symbol.kind == "class":
                    found += self.uses_in(path, symbol.line, symbol.line, symbol)
                elif symbol.parent == owner and symbol.name in _CONSTRUCTORS:
                    inside = self.uses_in(path, symbol.line, symbol.end, symbol)
                    found += [reference for reference in inside if reference.use.kind != "read"]
        return [reference for reference in found if reference.use.last != handler.short_name]

    def uses_in(self, path: str, first: int, last: int, decorated: Symbol | None = None) -> list[Reference]:
        """The uses on some lines, and those in a symbol's decorators, which stand above its first line."""
        if (key := (path, first, last, decorated)) not in self._uses:
            uses = lookup(self._program, path).uses_in(first, last, decorated)
            self._uses[key] = [Reference(path, use) for use in uses]
        return self._uses[key]

    def reaches(
        self, uses: Sequence[Reference], is_sought: UseTest, depth: int = CALL_DEPTH, *, stays_near: bool = False
    ) -> Reference | None:
        """Return the first of `uses` that is sought, or else the first that calls a function with such a use.

        With `stays_near`, a file that knows nothing of requests is left by no further call.
        """
        direct = next((reference for reference in uses if is_sought(reference.use)), None)
        if direct or not depth:
            return direct
        for reference in uses:
            called = self.definition(reference) if reference.use.kind in ("call", "decorator") else None
            if called is None or called.symbol.kind == "class":
                continue
            if stays_near and called.path != reference.path and not self._knows_requests(reference.path):
                continue
            if (key := (called, is_sought, depth, stays_near)) not in self._reached:
                inner = self.uses_in(called.path, called.symbol.line, called.symbol.end)
                self._reached[key] = self.reaches(inner, is_sought, depth - 1, stays_near=stays_near) is not None
            if self._reached[key]:
                return reference
        return None

    def definition(self, reference: Reference) -> Definition | None:
        """The repository's function or class that a use names."""
        found = self._program.resolver.definition(reference.path, reference.use.line, reference.use.name)
        return found if found and found.symbol.kind not in ("field", "constant") else None

    def _knows_requests(self, path: str) -> bool:
        return bool(self.in_file(path) or self._program.facts(path).receivers)

    @cached_property
    def _by_file(self) -> dict[str, list[Handler]]:
        by_file: defaultdict[str, list[Handler]] = defaultdict(list)
        for handler in self.all:
            by_file[handler.path].append(handler)
        return by_file

    @cached_property
    def _unresolved(self) -> dict[tuple[str, int], list[Endpoint]]:
        unresolved = (endpoint for endpoint in self.endpoints if endpoint.route.handler and endpoint.handler is None)
        return grouped(unresolved, lambda endpoint: [(endpoint.path, endpoint.route.line)])

    def _routed(self, routes: list[Endpoint]) -> list[Handler]:
        found: dict[Handler, Handler] = {}
        paths = set(self._paths)
        for endpoint in routes:
            path, route = endpoint.handler_path, endpoint.route
            if not route.handler:
                handler = Handler(path, route.line, endpoint.label, route.end, None, "route")
                found.setdefault(handler, handler).endpoints.append(endpoint)
            elif endpoint.handler and path in paths:
                for symbol in self._dispatched(path, endpoint.handler):
                    handler = _defined(path, symbol, "route")
                    handler = found.setdefault(handler, handler)
                    handler.endpoints.append(endpoint)
                    if symbol != endpoint.handler:
                        handler.dispatchers.append(endpoint.handler)
        return list(found)

    def _dispatched(self, path: str, symbol: Symbol) -> list[Symbol]:
        """The functions between which a dispatcher chooses. Any other function answers for itself."""
        file = lookup(self._program, path)
        forwards = next((receiver.forwards for receiver in file.receivers.between(symbol.line, symbol.line)), ())
        lines = {receiver.line for name in forwards for receiver in file.receivers_named(name)}
        chosen = [function for line in sorted(lines) for function in file.symbols.between(line, line)]
        return chosen if len(chosen) > 1 else [symbol]

    def _by_neighbours(self, routed: list[Handler]) -> Iterator[Handler]:
        """Public functions among handlers that nothing calls. Their routes are not recognised, or not yet written."""
        by_owner: defaultdict[tuple[str, str], set[Symbol]] = defaultdict(set)
        for handler in routed:
            if handler.symbol:
                by_owner[handler.path, handler.symbol.parent].update([handler.symbol, *handler.dispatchers])
        mentioned: dict[str, set[str]] = {posixpath.dirname(path): set() for path, _ in by_owner}
        for path in self._paths:
            if (folder := posixpath.dirname(path)) in mentioned:
                mentioned[folder].update(use.last for use in self._program.facts(path).uses)
        # A controller's method may also be middleware, which only the file with the routes names.
        registering = {endpoint.path for handler in routed for endpoint in handler.endpoints}
        handed_on = {use.name.removesuffix(".bind") for path in registering for use in self._program.facts(path).uses}
        for (path, owner), known in by_owner.items():
            facts = self._program.facts(path)
            receiving = {receiver.line for receiver in facts.receivers}
            others = [
                _defined(path, symbol, "neighbours")
                for symbol in facts.symbols
                if symbol.parent == owner and symbol not in known
                if symbol.name not in mentioned[posixpath.dirname(path)] and symbol.qualified not in handed_on
                if symbol.kind == "method" or symbol.line in receiving
                if not _PRIVATE.search("".join(self._program.lines(path)[symbol.line - 1 : symbol.line]))
            ]
            # Where such functions outnumber the handlers, they are a framework's hooks.
            if len(others) <= len(known):
                yield from others

    def _by_convention(self, taken: set[tuple[str, int]]) -> Iterator[Handler]:
        for path in self._paths:
            facts = self._program.facts(path)
            bases = (use for use in facts.uses if use.kind == "base" and _VIEW.search(use.name))
            views = {facts.symbols[base.within].name for base in bases}
            pages = {receiver.line for receiver in facts.receivers if "/pages/api/" in f"/{path}"}
            for symbol in facts.symbols:
                is_handler = symbol.line in pages or (symbol.parent in views and symbol.name in _VIEW_METHODS)
                if is_handler and (path, symbol.line) not in taken:
                    yield _defined(path, symbol, "convention")


def _lines_of(handler: Handler) -> set[int]:
    return {line for code in (handler, *handler.dispatchers) for line in range(code.line, code.end + 1)}


def _defined(path: str, symbol: Symbol, found_by: FoundBy) -> Handler:
    return Handler(path, symbol.line, symbol.name, symbol.end, symbol, found_by)


def _changes_data(use: Use) -> bool:
    if use.kind == "base":
        return _EDITING_VIEW.search(use.name) is not None
    return use.kind == "call" and CHANGES_DATA.match(use.last) is not None

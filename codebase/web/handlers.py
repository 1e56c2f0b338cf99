"""The functions that answer entry points, and the names that each of them uses.

`Handler.found_by` says why a function is one:

- `route`: a route leads to it, or to a dispatcher that only chooses between it and others.
- `event`: it is registered for a client's event, as in `socket.on("save", …)`.
- `procedure`: a client calls it by its name.
- `neighbours`: it is public, stands among routed handlers, and nothing calls it.
- `convention`: it is a method such as `get` in a view whose route was not found.
- `signature`: it is given a request and nothing calls it, in a framework that no pack describes.
- `background`: it runs a job, a command or the like. These are kept apart from all others.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..files.families import family_of
from ..files.roles import is_script
from ..program import Program
from ..semantic.calls import Reference
from ..semantic.sources import Definition
from ..syntax.facts import Symbol, Use
from ..syntax.lookup import grouped, lookup
from .endpoints import Endpoint, Route
from .frameworks import frameworks, normalised
from .route_files import route_files
from .routers import Wiring
from .signatures import Receiver
from .sketch import SKETCH
from .wiring import receivers_in, wiring_of

# A check counts for a handler when it is at most this many calls away.
CALL_DEPTH = 2
# The names of calls that store or delete something.
CHANGES_DATA = re.compile(
    r"(?i)save|store|create|update|delete(?!_?cookie)|destroy|remove|insert|\w+_and_(save|delete)"
)
READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_CONSTRUCTORS = frozenset({"__construct", "__init__", "constructor"})
_PRIVATE = re.compile(r"\b(private|protected|constructor)\b|\s_\w*\(")
_URL_PARAMETER = re.compile(r"[{<:(\[]")
_VIEW = re.compile(r"(View|ViewSet|Resource|Handler)$")
# Where the address of a handler is not known.
_UNKNOWN = "?"

FoundBy = Literal["route", "event", "procedure", "neighbours", "convention", "signature", "background"]
UseTest = Callable[[Use], bool]
# A test that overrules another, unless it gives None.
Verdict = Callable[[Reference], bool | None]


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
    # Whether it calls something that stores or deletes.
    changes_data: bool = field(default=False, compare=False)

    @property
    def name(self) -> str:
        return self.symbol.qualified if self.symbol else self.short_name

    @property
    def writes(self) -> bool:
        """Going by its routes' HTTP methods, or where they name none, by its code."""
        methods = {endpoint.route.method for endpoint in self._routes} - {""}
        return bool(methods - READING_METHODS) if methods else self.changes_data

    @property
    def urls(self) -> list[str]:
        """Its routes' own patterns. Where routes are files, the folders are the URL."""
        return [endpoint.route.pattern or endpoint.path for endpoint in self._routes]

    @property
    def has_target(self) -> bool:
        """Whether its URL picks out an object, or is unknown and so may."""
        return not self._routes or any(map(_URL_PARAMETER.search, self.urls))

    @property
    def _routes(self) -> list[Endpoint]:
        return [endpoint for endpoint in self.endpoints if endpoint.route.kind == "route"]


class Handlers:
    """The handlers in some files of one language."""

    def __init__(self, program: Program, paths: list[str]) -> None:
        self._program, self._paths = program, paths
        self._uses: dict[tuple[str, int, int, Symbol | None], list[Reference]] = {}
        self._by_line: dict[str, dict[int, list[Handler]]] = {}
        self._reached: dict[tuple[Definition, UseTest, Verdict | None, int, bool], bool] = {}
        self._receivers: dict[str, dict[str | int, list[Receiver]]] = {}
        self.known = frameworks(program.packs, family_of(paths[0]) if paths else "")

    @cached_property
    def entries(self) -> list[Endpoint]:
        """The entry points of every kind."""
        self._program.prepare_parsed(self._paths, SKETCH)
        found = [endpoint for path in self._paths for endpoint in wiring_of(self._program, path).endpoints]
        found += [endpoint for wiring in self.route_files.values() for endpoint in wiring.endpoints]
        return found if any(endpoint.route.kind == "route" for endpoint in found) else found + self._by_signature()

    @cached_property
    def route_files(self) -> dict[str, Wiring]:
        return route_files(self._program, self._paths)

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        """Those that answer a URL."""
        return self._of_kind("route")

    @cached_property
    def receivers(self) -> list[tuple[str, Receiver]]:
        """The functions outside scripts that are given a request. Helpers are among them too."""
        served = (path for path in self._paths if not is_script(path))
        return [(path, receiver) for path in served for receiver in receivers_in(self._program, path)]

    @cached_property
    def all(self) -> list[Handler]:
        """Those that a client's request runs."""
        others = [
            *self._answering(self._of_kind("procedure"), "procedure"),
            *self._answering(self._of_kind("handler"), "signature"),
        ]
        found = sorted({*self.comparable, *self._answering(self.endpoints, "route"), *others})
        return sorted([*found, *self._by_convention({(handler.path, handler.line) for handler in found})])

    @cached_property
    def background(self) -> list[Handler]:
        kinds = ("resolver", "job", "consumer", "listener", "schedule", "command")
        return self._answering(self._of_kind(*kinds), "background")

    @cached_property
    def comparable(self) -> list[Handler]:
        """The handlers that can be held against one another.

        Those of scripts and examples belong to other programs, and of one that was found by convention alone
        it is not known what stands in front of it.
        """

        def served(kind: str) -> list[Endpoint]:
            return [one for one in self._of_kind(kind) if not any(map(is_script, (one.path, one.handler_path)))]

        routed, events = self._answering(served("route"), "route"), self._answering(served("event"), "event")
        found = sorted({*routed, *events, *self._by_neighbours(routed)})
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
        every = (endpoint for handler in self.at(path, line) for endpoint in handler.endpoints)
        answered = [endpoint for endpoint in every if endpoint.route.kind == "route"]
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
            named, first = lookup(self._program, path).named, _CONSTRUCTORS | self.known.before
            candidates = {symbol for name in (owner, *first) for symbol in named(name)}
            for symbol in sorted(candidates, key=lambda symbol: (symbol.line, symbol.kind, symbol.name)):
                if symbol.name == owner and symbol.kind == "class":
                    found += self.uses_in(path, symbol.line, symbol.line, symbol)
                elif symbol.parent == owner and symbol.name in first:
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
        self,
        uses: Sequence[Reference],
        is_sought: UseTest,
        depth: int = CALL_DEPTH,
        *,
        stays_near: bool = False,
        is_known: Verdict | None = None,
    ) -> Reference | None:
        """Return the first of `uses` that is sought, or else the first that calls a function with such a use.

        With `stays_near`, a file that knows nothing of requests is left by no further call.
        """
        verdicts = ((reference, is_known(reference) if is_known else None) for reference in uses)
        direct = next((one for one, verdict in verdicts if (is_sought(one.use) if verdict is None else verdict)), None)
        if direct or not depth:
            return direct
        for reference in uses:
            called = self.definition(reference) if reference.use.kind in ("call", "decorator") else None
            if called is None or called.symbol.kind == "class":
                continue
            if stays_near and called.path != reference.path and not self._knows_requests(reference.path):
                continue
            if (key := (called, is_sought, is_known, depth, stays_near)) not in self._reached:
                inner = self.uses_in(called.path, called.symbol.line, called.symbol.end)
                found = self.reaches(inner, is_sought, depth - 1, stays_near=stays_near, is_known=is_known)
                self._reached[key] = found is not None
            if self._reached[key]:
                return reference
        return None

    def definition(self, reference: Reference) -> Definition | None:
        """The repository's function or class that a use names."""
        found = self._program.resolver.definition(reference.path, reference.use.line, reference.use.name)
        return found if found and found.symbol.kind not in ("field", "constant") else None

    def _knows_requests(self, path: str) -> bool:
        return bool(self.in_file(path) or receivers_in(self._program, path))

    @cached_property
    def _by_file(self) -> dict[str, list[Handler]]:
        by_file: defaultdict[str, list[Handler]] = defaultdict(list)
        for handler in self.all:
            by_file[handler.path].append(handler)
        return by_file

    @cached_property
    def _unresolved(self) -> dict[tuple[str, int], list[Endpoint]]:
        unresolved = (endpoint for endpoint in self.endpoints if endpoint.is_unresolved)
        return grouped(unresolved, lambda endpoint: [(endpoint.path, endpoint.route.line)])

    def _of_kind(self, *kinds: str) -> list[Endpoint]:
        return [endpoint for endpoint in self.entries if endpoint.route.kind in kinds]

    def _answering(self, routes: list[Endpoint], found_by: FoundBy) -> list[Handler]:
        found: dict[Handler, Handler] = {}
        paths = set(self._paths)
        for endpoint in routes:
            path, route = endpoint.handler_path, endpoint.route
            if not route.handler:
                name = endpoint.label if route.kind == "route" else route.pattern
                handler = Handler(path, route.line, name, route.end, None, found_by)
                found.setdefault(handler, handler).endpoints.append(endpoint)
            elif endpoint.handler and path in paths:
                for symbol in self._dispatched(path, endpoint.handler):
                    handler = _defined(path, symbol, found_by)
                    handler = found.setdefault(handler, handler)
                    handler.endpoints.append(endpoint)
                    if symbol != endpoint.handler:
                        handler.dispatchers.append(endpoint.handler)
        return list(found)

    def _dispatched(self, path: str, symbol: Symbol) -> list[Symbol]:
        """The functions between which a dispatcher chooses. Any other function answers for itself."""
        if path not in self._receivers:
            self._receivers[path] = grouped(receivers_in(self._program, path), lambda one: [one.name, one.line])
        file, receivers = lookup(self._program, path), self._receivers[path]
        forwards = next((receiver.forwards for receiver in receivers.get(symbol.line, ())), ())
        lines = {receiver.line for name in forwards for receiver in receivers.get(name, ())}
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
        called_by_framework = {
            name for row in self.known.views.rows for name in row.entry.methods if not row.entry.methods[name]
        }
        for (path, owner), known in by_owner.items():
            facts = self._program.facts(path)
            receiving = {receiver.line for receiver in receivers_in(self._program, path)}
            others = [
                _defined(path, symbol, "neighbours")
                for symbol in facts.symbols
                if symbol.parent == owner and symbol not in known
                if symbol.name not in mentioned[posixpath.dirname(path)] and symbol.qualified not in handed_on
                if symbol.kind == "method" or symbol.line in receiving
                if symbol.name not in self.known.before and symbol.name not in called_by_framework
                if not _PRIVATE.search("".join(self._program.lines(path)[symbol.line - 1 : symbol.line]))
            ]
            # Where such functions outnumber the handlers, they are a framework's hooks.
            if len(others) <= len(known):
                yield from others

    def _by_convention(self, taken: set[tuple[str, int]]) -> Iterator[Handler]:
        methods = self.known.view_methods("")
        for path in self._paths:
            facts = self._program.facts(path)
            bases = (use for use in facts.uses if use.kind == "base" and _VIEW.search(use.name))
            views = {facts.symbols[base.within].name for base in bases}
            if views:
                for symbol in facts.symbols:
                    if symbol.parent in views and symbol.name in methods and (path, symbol.line) not in taken:
                        yield _defined(path, symbol, "convention")

    def _by_signature(self) -> list[Endpoint]:
        if not self.receivers:
            return []
        files = [self._program.facts(path) for path in self._paths]
        modules = {normalised(entry.module).lower() for facts in files for entry in facts.imports}
        if not any(f"{module}/".startswith(f"{package}/") for package in self.known.undescribed for module in modules):
            return []
        called = {use.last for facts in files for use in facts.uses if use.kind == "call"}
        return [
            Endpoint(path, Route("", _UNKNOWN, symbol.name, symbol.line, symbol.end, kind="handler"), path, symbol)
            for path, receiver in self.receivers
            for symbol in lookup(self._program, path).symbols.between(receiver.line, receiver.line)
            if symbol.name == receiver.name and symbol.name not in called and not symbol.name.startswith("_")
        ]


def _lines_of(handler: Handler) -> set[int]:
    return {line for code in (handler, *handler.dispatchers) for line in range(code.line, code.end + 1)}


def _defined(path: str, symbol: Symbol, found_by: FoundBy) -> Handler:
    return Handler(path, symbol.line, symbol.name, symbol.end, symbol, found_by)


def _changes_data(use: Use) -> bool:
    return use.kind == "call" and CHANGES_DATA.match(use.last) is not None

"""The functions that answer requests, what each does before it answers, and which of them are siblings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...codebase.semantic.references import Reference
from ...codebase.syntax.facts import Route, Symbol, Use
from ...config.wording import code
from .norms import Norm, Site, folders
from .spelling import words_of
from .survey import Survey
from .traits import TRAITS, Receiver

# A check counts for a handler when it is this many calls away.
CALL_DEPTH = 2
_READING = frozenset({"GET", "HEAD", "OPTIONS"})
_CONSTRUCTORS = frozenset({"__construct", "__init__", "constructor", "dispatch"})
_CHANGES = re.compile(r"(?i)save|store|create|update|delete(?!_?cookie)|destroy|remove|insert|\w+_and_(save|delete)")
_ANSWERS = re.compile(r"Response$|^(render|redirect|jsonify)$")
_PRIVATE = re.compile(r"\b(private|protected|constructor|ServeHTTP)\b|\s_\w*\(")
_OWN_OBJECT = ("self.", "this.")
_URL_PARAMETER = re.compile(r"[{<:(\[]")
_URL_NOISE = re.compile(r"^(api|v\d+)$|[{<:(\[]")

Sought = Callable[[Use], bool]


@dataclass(eq=False)
class Handler:
    site: Site
    end: int
    # None when it is written in place.
    symbol: Symbol | None
    routes: list[tuple[str, Route]] = field(default_factory=list[tuple[str, Route]])
    is_routed: bool = True
    # The functions of its file that choose it, among others, to answer for them.
    dispatchers: list[Symbol] = field(default_factory=list[Symbol])
    # Whether it calls something that stores or deletes.
    changes: bool = False

    @property
    def writes(self) -> bool:
        methods = {route.method for _, route in self.routes} - {""}
        return bool(methods - _READING) if methods else self.changes

    @property
    def has_target(self) -> bool:
        """Whether its URL picks out an object, or may. With routes that are files, the folders are the URL."""
        return not self.routes or any(_URL_PARAMETER.search(route.pattern or path) for path, route in self.routes)

    @property
    def name(self) -> str:
        return self.symbol.qualified if self.symbol else self.site.word


class Siblings(NamedTuple):
    """Handlers that have something in common. `noun` says what, and `scope` where."""

    noun: str
    scope: str
    # Whether they were put together by their author, in a file or under a URL, and are not merely alike.
    is_close: bool = False


class Handlers:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._inside: dict[tuple[str, int, int, Symbol | None], list[Reference]] = {}
        self._meant: dict[tuple[str, str], tuple[str, Symbol] | None] = {}
        self._reached: dict[tuple[tuple[str, Symbol], Sought, int], bool] = {}
        self.receivers: list[tuple[str, Receiver]] = [
            (path, each) for path in survey.served for each in survey.codebase.result(TRAITS, path).receivers
        ]
        # The files in which some function is given a request.
        self.receiving = {path for path, _ in self.receivers}

    @cached_property
    def all(self) -> list[Handler]:
        found: dict[Site, Handler] = {}
        for endpoint in self._survey.references.endpoints(self._survey.served):
            route = endpoint.route
            if endpoint.handler is None and not route.handler:
                site = Site(endpoint.path, route.line, endpoint.label)
                found[site] = Handler(site, route.end, None, [(endpoint.path, route)])
            elif endpoint.handler and endpoint.handler_path in self._known:
                for path, symbol in self._answering(endpoint.handler_path, endpoint.handler):
                    site = Site(path, symbol.line, symbol.name)
                    handler = found.setdefault(site, Handler(site, symbol.end, symbol))
                    handler.routes.append((endpoint.path, route))
                    handler.dispatchers += [endpoint.handler] if symbol != endpoint.handler else []
        found |= {each.site: each for each in self._unrouted(list(found.values()))}
        for path, each in self.receivers:
            if each.is_event:
                site = Site(path, each.line, each.name)
                found[site] = Handler(site, each.end, None)
        for handler in found.values():
            calls = [each.use.last for each in self.own_uses(handler) if each.use.kind == "call"]
            handler.changes = any(map(_CHANGES.match, calls))
        return sorted(found.values(), key=lambda each: each.site)

    def strays(self) -> list[Site]:
        """Functions in files without handlers that take a request and are decorated, or answer, as handlers do."""
        served = {each.site.path for each in self.all}
        usual = {
            each.use.name for handler in self.all for each in self.own_uses(handler) if each.use.kind == "decorator"
        }
        found: list[Site] = []
        for path, receiver in self.receivers:
            symbol = None if path in served else self._survey.codebase.facts(path).symbol_at(receiver.line)
            if symbol is None or symbol.parent or symbol.name in self._survey.uses:
                continue
            uses = [each.use for each in self._uses_in(path, receiver.line, receiver.end, symbol)]
            is_decorated = any(use.kind == "decorator" and use.name in usual for use in uses)
            if is_decorated or any(use.kind == "call" and _ANSWERS.search(use.name) for use in uses):
                found.append(Site(path, receiver.line, receiver.name))
        return found

    def own_uses(self, handler: Handler) -> list[Reference]:
        """What it uses in its body and its decorators."""
        return self._uses_in(handler.site.path, handler.site.line, handler.end, handler.symbol)

    def surrounding_uses(self, handler: Handler) -> list[Reference]:
        """What its routes, its dispatchers, its class and that class's constructor put in front of it."""
        found = [each for path, route in handler.routes for each in self._uses_in(path, route.line, route.line, None)]
        path, owner = handler.site.path, handler.symbol.parent if handler.symbol else ""
        found += [use for each in handler.dispatchers for use in self._uses_in(path, each.line, each.end, each)]
        for symbol in self._survey.codebase.facts(path).symbols if owner else ():
            if symbol.name == owner and symbol.kind == "class":
                found += self._uses_in(path, symbol.line, symbol.line, symbol)
            elif symbol.parent == owner and symbol.name in _CONSTRUCTORS:
                found += [
                    each for each in self._uses_in(path, symbol.line, symbol.end, symbol) if each.use.kind != "read"
                ]
        return [each for each in found if each.use.last != handler.site.word]

    def reaches(self, uses: Sequence[Reference], is_it: Sought, depth: int = CALL_DEPTH) -> Reference | None:
        """Return the first of `uses` that is what is sought, or else the first that calls a function which has it."""
        direct = next((each for each in uses if is_it(each.use)), None)
        for each in uses if depth and direct is None else ():
            if each.use.kind in ("call", "decorator") and (called := self.meant(each)) and called[1].kind != "class":
                if (key := (called, is_it, depth)) not in self._reached:
                    path, symbol = called
                    inner = self._uses_in(path, symbol.line, symbol.end, None)
                    self._reached[key] = self.reaches(inner, is_it, depth - 1) is not None
                if self._reached[key]:
                    return each
        return direct

    def meant(self, reference: Reference) -> tuple[str, Symbol] | None:
        """The function or class that a name means: the file's own, or the only one of that name."""
        path, use = reference
        if (path, use.name) not in self._meant:
            found = [each for each in self._survey.references.definitions(use.last) if each[1].kind != "field"]
            if "." not in use.name or (use.name.count(".") == 1 and use.name.startswith(_OWN_OBJECT)):
                found = [each for each in found if each[0] == path] or found
            elif len(words_of(use.last)) < 2:
                found = []
            self._meant[path, use.name] = found[0] if len(found) == 1 and found[0][1].kind != "constant" else None
        return self._meant[path, use.name]

    def siblings(self, handler: Handler) -> list[Siblings]:
        path = handler.site.path
        found = [Siblings("handlers", path, is_close=True)]
        found += [Siblings("handlers", group) for group in self._survey.groups(path)]
        if handler.writes:
            found += [Siblings("handlers that change data", each.scope, each.is_close) for each in found]
        for routes, route in handler.routes[:1]:
            parts = [each for each in route.pattern.strip("^$/").split("/") if each and not _URL_NOISE.search(each)]
            for first in parts[:1]:
                found.append(Siblings(f"handlers under {code('/' + first.removesuffix('s') + '…')}", routes, True))
            found += [Siblings(f"handlers at {code('…/' + last)}", routes) for last in parts[1:][-1:]]
        for verb in words_of(handler.site.word)[:1] if handler.symbol else ():
            found += [Siblings(f"handlers named {code(verb + '…')}", group) for group in self._survey.groups(path)]
        return found

    def companions(self, handler: Handler) -> list[Siblings]:
        """Handlers that use the same function or type of the project's, or that begin by loading the same thing."""
        names = {each.use.last for each in self.own_uses(handler) if self.meant(each)}
        found = [Siblings(f"handlers that use {code(name)}", "") for name in sorted(names) if len(words_of(name)) > 1]
        path = handler.site.path
        calls = [call for call in self._survey.usage(path).calls if handler.site.line < call.line <= handler.end]
        # A page may save a preference on the side, in a branch of its own.
        changes = [call for call in calls if _CHANGES.match(call.last) and call.ending != "falls through"]
        changed = {name for call in changes for name in (call.root, *(each.text for each in call.arguments))}
        if (loaded := next((call.bound for call in calls if call.bound), "")) and loaded in changed:
            found.append(Siblings(f"handlers that load and change {code(loaded)}", path, is_close=True))
        return found

    @cached_property
    def _known(self) -> set[str]:
        return set(self._survey.served)

    def _answering(self, path: str, symbol: Symbol) -> list[tuple[str, Symbol]]:
        """A function that only chooses among others stands for them."""
        receivers = self._survey.codebase.result(TRAITS, path).receivers
        forwards = next((each.forwards for each in receivers if each.line == symbol.line), ())
        lines = {each.line for each in receivers if each.name in forwards}
        chosen = [(path, each) for each in self._survey.codebase.facts(path).symbols if each.line in lines]
        return chosen if len(chosen) > 1 else [(path, symbol)]

    def _unrouted(self, routed: list[Handler]) -> Iterator[Handler]:
        """Public functions among handlers that nothing calls. Their routes are not recognised, or not yet written."""
        survey = self._survey
        by_owner: defaultdict[tuple[str, str], set[Symbol]] = defaultdict(set)
        for each in routed:
            if each.symbol:
                by_owner[each.site.path, each.symbol.parent].update([each.symbol, *each.dispatchers])
        near = (path for folder in {folders(path)[0] for path, _ in by_owner} for path in survey.members[folder])
        mentioned = {(folders(path)[0], use.last) for path in near for use in survey.codebase.facts(path).uses}
        receiving = {(path, each.line) for path, each in self.receivers}
        for (path, owner), known in by_owner.items():
            others = [
                Handler(Site(path, symbol.line, symbol.name), symbol.end, symbol, is_routed=False)
                for symbol in survey.codebase.facts(path).symbols
                if symbol.parent == owner and symbol not in known and (folders(path)[0], symbol.name) not in mentioned
                if symbol.kind == "method" or (path, symbol.line) in receiving
                if not _PRIVATE.search(survey.text_at(Site(path, symbol.line, "")))
            ]
            # Where such functions outnumber the handlers, they are a framework's hooks.
            yield from others if len(others) <= len(known) else ()

    def _uses_in(self, path: str, first: int, last: int, symbol: Symbol | None) -> list[Reference]:
        if (key := (path, first, last, symbol)) not in self._inside:
            facts = self._survey.codebase.facts(path)
            self._inside[key] = [
                Reference(path, use)
                for use in facts.uses
                if first <= use.line <= last or (use.line < first and use.within >= 0 and facts.holder(use) == symbol)
            ]
        return self._inside[key]


def lacking(
    having: dict[Handler, Site | None], siblings: Callable[[Handler], Sequence[Siblings]]
) -> Iterator[tuple[Handler, Siblings, Norm]]:
    """Yield each handler without something, with each group of its siblings, those that have it most firmly first."""
    groups: defaultdict[Siblings, tuple[list[Site], list[Site]]] = defaultdict(lambda: ([], []))
    belongs = {handler: list(dict.fromkeys(siblings(handler))) for handler in having}
    for handler, site in having.items():
        for group in belongs[handler]:
            groups[group][site is None].append(site or handler.site)
    for handler in (each for each, site in having.items() if site is None):
        norms = [(group, Norm("", group.scope, *groups[group])) for group in belongs[handler]]
        for group, norm in sorted(norms, key=lambda each: -each[1].support / len(each[1].departing)):
            yield handler, group, norm

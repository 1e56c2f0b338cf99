"""Where a way through the program begins and where it ends: entries and effects."""

from collections import defaultdict
from typing import NamedTuple

from ...files.families import family_of
from ...libraries.capabilities import capabilities
from ...program import Program
from ..application import Applications
from ..frameworks import frameworks
from ..routes import MountedRoute
from ..urls import routes_of
from ..wiring import wiring_of
from . import vocabulary
from .calls import CallHops
from .units import Unit, Units
from .vocabulary import EffectKind

_STARTED = {"schedule": "on a schedule", "command": "a command", "job": "a background task"}


class Entry(NamedTuple):
    # A method and a URL, or words such as "a command".
    text: str
    is_route: bool = False


class Effect(NamedTuple):
    kind: EffectKind
    line: int


class Ends:
    def __init__(self, program: Program, units: Units, calls: CallHops, applications: Applications) -> None:
        self._program, self._units, self._calls, self._applications = program, units, calls, applications
        self._words = vocabulary.vocabulary_of(program.libraries)
        self._routes: dict[str, dict[str, list[MountedRoute]]] = {}
        self._effects: dict[str, dict[Unit, dict[EffectKind, Effect]]] = {}
        self._answered: dict[str, dict[Unit, list[MountedRoute]]] = {}

    def routes(self, unit: Unit) -> list[MountedRoute]:
        family = family_of(unit.path)
        if family not in self._routes:
            by_file = self._routes[family] = defaultdict(list)
            for route in routes_of(self._applications[family]) if family in self._applications else ():
                if route.handler:
                    by_file[route.handler.path].append(route)
        if unit.path not in self._answered:
            by_unit = self._answered[unit.path] = defaultdict(list)
            for route in self._routes[family].get(unit.path, ()):
                for handler in self.answering(route, ""):
                    by_unit[handler].append(route)
        return self._answered[unit.path].get(unit, [])

    def answering(self, route: MountedRoute, method: str) -> list[Unit]:
        """Where a route leads to a class, those of its methods that answer `method`, or any method."""
        if (handler := route.handler) is None:
            return []
        file = self._units[handler.path]
        unit = (file.of(handler.symbol) if handler.symbol else None) or file.at(handler.line)
        if route.route.action and method and route.method not in ("", method):
            return []
        if unit.kind != "class":
            return [unit]
        method = method or (route.method if route.route.action else "")
        names = frameworks(self._program.packs, family_of(handler.path)).view_methods(method)
        names.update(*(usual.split() for verb, usual in vocabulary.VIEW_METHODS.items() if method in ("", verb)))
        own = [found for found in file.all if found.owner == unit.name and found.name in names]
        if route.action and (action := self._units.of(route.action)) and action not in own:
            return [action]
        return own or self._calls.run_methods(unit.definition) or [unit]

    def entry(self, unit: Unit) -> Entry | None:
        """How the outside world starts a unit, as far as its own code and the routes say."""
        if routes := self.routes(unit):
            route = min(routes, key=lambda route: len(route.pattern))
            return Entry(f"{route.method} {route.pattern}".strip(), is_route=True)
        if unit.kind == "handler":
            return Entry(unit.name, is_route=True) if "/" in unit.name else Entry("a client's event")
        for occurrence in self._units[unit.path].occurrences.get(unit, ()):
            if occurrence.kind == "decorator":
                for names, label in self._words.entry_decorators:
                    if occurrence.word in names:
                        return Entry(label)
        for endpoint in wiring_of(self._program, unit.path).endpoints:
            if endpoint.route.kind in _STARTED and (endpoint.handler_path, *endpoint.span) == unit[:3]:
                return Entry(_STARTED[endpoint.route.kind])
        if unit.name == "main" and not unit.owner:
            return Entry("the program's start")
        return Entry("a command") if self._is_command(unit) else None

    def effects(self, unit: Unit) -> list[Effect]:
        """The first of each kind."""
        if unit.path not in self._effects:
            self._effects[unit.path] = self._effects_in(unit.path)
        return list(self._effects[unit.path].get(unit, {}).values())

    def _effects_in(self, path: str) -> dict[Unit, dict[EffectKind, Effect]]:
        found: defaultdict[Unit, dict[EffectKind, Effect]] = defaultdict(dict)
        file, resolver = self._units[path], self._program.resolver
        facts, known = self._program.facts(path), capabilities(self._program.libraries)
        for kind in vocabulary.CAPABILITIES:
            for _, use in self._program.capability_uses.of(known[kind], path):
                if use.kind == "call":
                    found[file.at(use.line)].setdefault(kind, Effect(kind, use.line))
        for occurrence in resolver.sources.scopes(path).occurrences:
            if occurrence.kind == "call" and self._words.may_have_effect(occurrence.word):
                meaning = resolver.meaning(path, occurrence)
                kind = self._words.effect_of(meaning.library) or self._words.effect_of(occurrence.chain)
                if kind and not any(found.symbol.kind in ("function", "method") for found in meaning.known):
                    found[file.at(occurrence.line)].setdefault(kind, Effect(kind, occurrence.line))
        for use in facts.uses:
            if (query := self._program.queries.of(path, use)) and query.kind == "write":
                found[file.at(use.line)].setdefault("database", Effect("database", use.line))
        return found

    def _is_command(self, unit: Unit) -> bool:
        if unit.name in ("RunE", "Run") and unit.owner.lower().endswith(("cmd", "command")):
            return True
        hierarchy = self._program.resolver.hierarchy
        if unit.name not in self._words.run_methods or (owner := hierarchy.owner(unit.definition)) is None:
            return False
        bases = [*hierarchy.library_bases(owner), *(base.symbol.name for base in hierarchy.ancestors(owner))]
        return any(map(vocabulary.COMMAND_BASE.search, bases))

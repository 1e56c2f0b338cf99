"""One list of the files that a change may touch, each with its likeliest functions.

Search ranks whole files by their words. The functions with most of the request's words are the *leaders*, and a change
travels on from them: to what they call and what calls them, also across a request or an event, and to the files that
share their names for what the request speaks of. Those signals, the sibling's way and the forecast from history are
weighed together. `benchmarks/changes.py` fits the weights.
"""

import math
from collections import defaultdict
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of
from ....codebase.search.faults.bodies import SUSPECT_ROLES, Likeness, is_handwritten
from ....codebase.search.forecast import Forecast, chances_of
from ....codebase.search.matches import Match, SymbolRef, explain
from ....codebase.search.members import holds_settings
from ....codebase.search.ranking import Ranking
from ....codebase.search.signals import Signal, Signals
from ....codebase.search.signals.scale import PRODUCT
from ....codebase.web.hops.units import Unit
from ....config.weights import load_weights
from .focus import Focus

_FILES_READ, _PER_SIGNAL = 25, 20
_LEADERS, _LEADERS_FOLLOWED = 10, 6
# What speaks for a function, whichever file it is in.
_OF_A_UNIT = {
    "words": 4.0,
    "words that few suspects have": 1.0,
    "words only in comments": -2.0,
    "name made of the words": 0.7,
    "branches": 0.2,
}
_FOR_ITS_FILE, _FOR_A_HOP = 1 / 3, 1.0
# A function is named with this share of the chance of the best one in its file.
_UNITS_NAMED, _UNIT_SHARE = 3, 0.12
# A name that more files than this have ties none of them to another.
_MOST_HOLDERS = 60
_LEAST_BY_SEARCH, _LEAST_FORECAST = 1e-4, 0.002


class Candidates:
    def __init__(self, focus: Focus, ranking: Ranking, forecast: Forecast, codebase: Codebase) -> None:
        self._focus, self._ranking, self._codebase = focus, ranking, codebase
        self._forecast = forecast.chances()
        self._graph = focus.graph.hops
        self._likeness = Likeness(ranking.gathered.query, self._graph.units, codebase)
        searched = self._best(ranking.scores, _FILES_READ)
        self._most = ranking.scores[searched[0]] if searched else 1.0
        self._read([*searched, *self._best(self._forecast, _PER_SIGNAL), *self._likeness.best_files()])
        points = self._points(self._likeness.matching())
        points = {unit: own + _FOR_ITS_FILE * self._by_search(unit.path) for unit, own in points.items()}
        leaders = sorted(points, key=lambda unit: (-round(points[unit], 4), unit))[:_LEADERS]
        total = sum(math.exp(points[unit]) for unit in leaders)
        self._leaders = {unit: math.exp(points[unit]) / total for unit in leaders}
        self._reached = self._neighbours()
        sparse = self._by_functions() | self._by_request()
        found = (path for signal in (self._forecast, *sparse.values()) for path in self._best(signal, _PER_SIGNAL))
        self.paths = list(dict.fromkeys([*searched, *found]))
        self.signals: Signals = sparse | {
            "search": {path: self._by_search(path) for path in self.paths},
            "forecast": {path: math.log(self._forecast.get(path, _LEAST_FORECAST)) for path in self.paths},
            "holds settings": {
                path: 1.0 for path in self.paths if "setting" in focus.task.sorts and holds_settings(path)
            },
            "is any file": dict.fromkeys(self.paths, 1.0),
        }

    def chances(self) -> dict[str, float]:
        """Each file's chance of being changed, best first."""
        return chances_of(self.paths, self.signals, load_weights("change"))

    def matches(self, chances: dict[str, float]) -> list[Match]:
        self._read(list(chances))
        reached = (unit for unit in self._reached if unit in self._likeness.bodies)
        points = self._points(list(dict.fromkeys([*self._likeness.matching(), *reached])))
        points = {unit: own + _FOR_A_HOP * math.sqrt(self._reached.get(unit, 0.0)) for unit, own in points.items()}
        return [self._match(path, chance, points) for path, chance in chances.items()]

    def _match(self, path: str, chance: float, points: dict[Unit, float]) -> Match:
        codebase, match = self._codebase, explain(self._codebase, self._ranking, path)
        by_place = {(symbol.line, symbol.name): symbol for symbol in codebase.outline(path).symbols}
        own = {
            by_place[unit.line, unit.name]: value
            for unit, value in points.items()
            if unit.path == path and (unit.line, unit.name) in by_place
        }
        order = sorted(own, key=lambda symbol: (-round(own[symbol], 4), symbol.line))[:_UNITS_NAMED]
        symbols = tuple(symbol for symbol in order if math.exp(own[symbol] - own[order[0]]) >= _UNIT_SHARE)
        if not symbols:
            return replace(match, score=chance)
        names = [SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols]
        file = match.file.model_copy(update={"symbols": names, "evidence": codebase.evidence(path, symbols[0].line)})
        return Match(file, chance, symbols, match.spans)

    def _by_functions(self) -> Signals:
        units, best, reached = self._likeness.matching(), defaultdict[str, float](float), defaultdict[str, float](float)
        measured = self._likeness.signals(units, {}) if units else {}
        for unit in units:
            best[unit.path] = max(best[unit.path], measured["words"][unit] - measured["words only in comments"][unit])
        for unit, share in self._reached.items():
            reached[unit.path] += share
        return {
            "words of its best function": best,
            "a hop from a leader": {path: math.sqrt(share) for path, share in reached.items()},
            "shares names with a leader": {path: math.sqrt(share) for path, share in self._sharing_names().items()},
        }

    def _by_request(self) -> Signals:
        focus, way = self._focus, self._focus.way
        spelled = [site.path for sites in focus.spelled.values() for site in sites]
        paths = {
            "spells a name": [*spelled, *(path for path, _ in focus.named)],
            "on the sibling's way": way.paths if way else [],
            "lists the sibling": [way.path, *(site.path for site in way.sites if site.is_listing)] if way else [],
        }
        return {name: dict.fromkeys(own, 1.0) for name, own in paths.items()}

    def _neighbours(self) -> dict[Unit, float]:
        """Each leader hands its share to the units of other files that it leads to, and to those that lead to it."""
        reached = defaultdict[Unit, float](float)
        for leader, share in list(self._leaders.items())[:_LEADERS_FOLLOWED]:
            callees = [hop.target for hop in self._graph.out(leader)]
            for units in (callees, [hop.source for hop in self._graph.into(leader)]):
                others = [unit for unit in units if unit.path != leader.path]
                for unit in others:
                    reached[unit] += share / math.sqrt(len(others))
        return reached

    def _sharing_names(self) -> dict[str, float]:
        """A leader's `reset_token_ttl` is the code's own name for "how long a reset link lasts"."""
        index, sharing = self._codebase.index, defaultdict[str, float](float)
        said = {stem for term in self._ranking.gathered.query.terms for stem in term.own}
        for leader, share in self._leaders.items():
            names = words.IDENTIFIER.findall("\n".join(self._likeness.bodies[leader].code.values()))
            ties = defaultdict[str, float](float)
            for stems in dict.fromkeys(map(words.stems, names)):
                if len(stems) > 1 and not said.isdisjoint(stems) and index.count("body", stems) <= _MOST_HOLDERS:
                    holders = [path for path in index.holding("body", stems) if role_of(path) in PRODUCT]
                    for path in holders:
                        ties[path] += sum(stem in said for stem in stems) / len(stems) / len(holders)
            for path, tie in ties.items():
                sharing[path] += share * min(1.0, tie) if path != leader.path else 0.0
        return sharing

    def _points(self, units: list[Unit]) -> dict[Unit, float]:
        signals = self._likeness.signals(units, {}) if units else {}
        return {unit: sum(weight * signals[name][unit] for name, weight in _OF_A_UNIT.items()) for unit in units}

    def _by_search(self, path: str) -> float:
        return math.log(max(_LEAST_BY_SEARCH, self._ranking.scores.get(path, 0.0) / self._most))

    def _read(self, paths: list[str]) -> None:
        self._likeness.read(path for path in paths if role_of(path) in SUSPECT_ROLES and self._is_editable(path))

    def _best(self, signal: Signal, count: int) -> list[str]:
        paths = [path for path in signal if signal[path] and role_of(path) in PRODUCT]
        paths = sorted(paths, key=lambda path: (-round(signal[path], 9), path))[:count]
        self._codebase.prepare_facts(paths)
        return list(filter(self._is_editable, paths))

    def _is_editable(self, path: str) -> bool:
        """Nobody changes an old migration, what a tool wrote, or a package's front that only describes it."""
        codebase, outline = self._codebase, self._codebase.outline(path)
        is_front = self._ranking.gathered.signals["is a package's front"].get(path)
        if codebase.is_migration(path) or (is_front and not (outline.symbols or outline.imports)):
            return False
        return codebase.remembered((is_handwritten, path), lambda: is_handwritten(path, codebase))

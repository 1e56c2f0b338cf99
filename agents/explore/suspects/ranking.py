"""From a report to the chance that each function has the fault.

The candidates are the units of the files that search ranks highest, of the files with the best single functions, and
of whatever a clue points to. A first ranking picks the leaders. What those call, also across a request or an event, is
then suspected too, since the function that matches a symptom often only hands the work on.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import get_args

from ....codebase.codebase import Codebase
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of
from ....codebase.search.faults.bodies import SUSPECT_ROLES, Likeness, is_data, is_handwritten
from ....codebase.search.faults.controls import handlers_of, is_markup
from ....codebase.search.faults.errors import errors_in, is_about_speed
from ....codebase.search.faults.symptoms import leaning_to_client, telling_part
from ....codebase.search.ranking import rank_text
from ....codebase.web.hops.units import Hop, HopKind, Unit
from ....config.weights import load_weights
from ....config.wording import code
from ...core.request import Request
from . import origins
from .clues import Clue, ClueKind, title
from .entries import Entry, followed, named_entries
from .trace import Trace

_FILES_BY_SEARCH, _LAST_RANK = 30, 100
_LEADERS, _STEPS, _MOST_REACHED = 12, 4, 20
_VERBS: dict[HopKind, str] = {"call": "calls", "namesake": "may call", "inner": "holds", "template": "renders"}
_MOST_DEFINITIONS, _LABEL_WORDS = 3, 3
# The first ranking is not fitted, so that no fold of a cross-validation learns from another through it.
_ROUGH_WEIGHTS = {"words": 6.0, "search": 0.7, "name made of the words": 1.0, "is a class": -1.0, "is a table": -1.0}
_ROUGH_CLUE = 1.5


class Suspects:
    def __init__(self, request: Request, codebase: Codebase) -> None:
        self._codebase, self._subject = codebase, request.focus.subject
        self._applications = request.focus.graph.applications
        self.graph = graph = request.focus.graph.hops
        # A trace may stand in the middle of a log, of which the subject keeps only the ends.
        self.trace, self.errors = Trace(request.prompt, graph, codebase), errors_in(request.prompt)
        search, said = request.focus.ranking, self._subject.utterance.text
        if (own := telling_part(said, self.errors)) != said or search is None:
            search = rank_text(codebase, own)
        self._ranks = {path: rank for rank, path in enumerate(islice(search.scores, _LAST_RANK))}
        self._leaning = leaning_to_client(own)
        self._callers: defaultdict[Unit, list[Unit]] = defaultdict(list)
        self.likeness = Likeness(search.gathered.query, graph.units, codebase)
        self.clues: defaultdict[Unit, dict[ClueKind, Clue]] = defaultdict(dict)
        searched = [path for path in search.scores if role_of(path) in SUSPECT_ROLES][:_FILES_BY_SEARCH]
        paths = [*searched, *self.likeness.best_files()]
        codebase.prepare_facts(paths)
        self.likeness.read(filter(self._is_handwritten, paths))
        self._add(self.trace.clues(self.errors))
        self._add(clue for clue in self._spelled_out() if self._is_handwritten(clue.unit.path))
        if is_about_speed(self._subject.prose):
            self._add(self._behind_slow_page())
        self._add(self._spread(self._leaders()))
        if not self.trace.frames:
            self._add(origins.fitting(said, self.candidates, self.likeness))
            self._add(origins.causing(self._subject.prose, self.candidates, self.likeness))
        elif not (failing := self.trace.frames[0]).is_exact and failing.unit in self.likeness.bodies:
            self._add(origins.fitting(said, [failing.unit], self.likeness))

    @property
    def candidates(self) -> list[Unit]:
        return list(dict.fromkeys([*self.clues, *self.likeness.matching()]))

    def signals(self) -> dict[str, dict[Unit, float]]:
        units = self.candidates
        signals = self.likeness.signals(units, self._callers)
        signals["search"] = {unit: -math.log1p(self._ranks.get(unit.path, _LAST_RANK)) for unit in units}
        # A page has every word that its users know, whichever side the fault is on.
        shown = {path for path in {unit.path for unit in units} if layer_of(path) in ("clients", "templates")}
        signals["is a client's"] = {unit: 1.0 for unit in units if unit.path in shown}
        signals["is a client's, as the symptom is"] = dict.fromkeys(signals["is a client's"], self._leaning)
        for kind in get_args(ClueKind):
            signals[kind] = {unit: clues[kind].strength for unit, clues in self.clues.items() if kind in clues}
        return signals

    def chances(self, weights: dict[str, float] | None = None) -> dict[Unit, float]:
        """Best first. They add up to 1."""
        weights, totals = weights or load_weights("suspect"), dict.fromkeys(self.candidates, 0.0)
        for name, signal in self.signals().items() if totals else ():
            for unit, value in signal.items():
                totals[unit] += weights.get(name, 0.0) * value
        order = sorted(totals, key=lambda unit: (-round(totals[unit], 4), unit))
        odds = {unit: math.exp(totals[unit] - totals[order[0]]) for unit in order}
        total = sum(odds.values())
        return {unit: value / total for unit, value in odds.items()}

    def _add(self, found: Iterable[Clue]) -> None:
        clues = list(found)
        self.likeness.read(clue.unit.path for clue in clues)
        for clue in clues:
            if clue.unit in self.likeness.bodies:
                own = self.clues[clue.unit]
                if clue.kind not in own or own[clue.kind].strength < clue.strength:
                    own[clue.kind] = clue

    def _spelled_out(self) -> Iterator[Clue]:
        subject, graph, codebase = self._subject, self.graph, self._codebase
        entries = list(named_entries(subject, graph, codebase))
        for text, places in origins.shown_places(subject.texts, self.errors, codebase).items():
            labels = [(path, line) for path, line in places if is_markup(path, line, codebase)]
            handlers = [unit for place in labels for unit in handlers_of(*place, graph, self._applications, codebase)]
            # A sentence on a page that cannot be pressed is a message.
            labels = labels if handlers or len(text.split()) <= _LABEL_WORDS else []
            yield from origins.origins(text, [place for place in places if place not in labels], graph)
            shown = origins.quoted(text)
            entries += [Entry(unit, shown) for unit in handlers]
            for path, line in labels:
                yield Clue("shows the label", graph.units[path].at(line), line, f"it shows {shown}", 1 / len(labels))
        yield from followed(entries, graph)
        yield from origins.phrases(subject.prose, graph, codebase)
        if not self.trace.frames:
            yield from origins.raisers(self.errors, graph, codebase)
        for name in subject.names:
            units = [unit for found in name.definitions if (unit := graph.units.of(found)) and unit.kind == "function"]
            for unit in units if len(units) <= _MOST_DEFINITIONS else []:
                yield Clue("named", unit, 0, "the report names it", 1 / len(units))

    def _leaders(self) -> dict[Unit, float]:
        weights = dict.fromkeys(get_args(ClueKind), _ROUGH_CLUE) | _ROUGH_WEIGHTS
        return dict(list(self.chances(weights).items())[:_LEADERS])

    def _behind_slow_page(self) -> Iterator[Clue]:
        """What makes a page slow is its handler, or something that this calls."""
        named = [unit for unit, clues in self.clues.items() if "entry" in clues]
        for unit in named or self._leaders():
            for route in self.graph.ends.routes(unit):
                if named or route.method in ("", "GET"):
                    label = code(f"{route.method or 'GET'} {route.pattern}")
                    yield Clue("serves the slow page", unit, 0, f"it handles {label}")
                    yield from followed([Entry(unit, label)], self.graph)
                    return

    def _spread(self, leaders: dict[Unit, float]) -> Iterator[Clue]:
        """Each unit hands its share on to all that it leads to, and the best of those do so in turn."""
        starts = {unit: unit for unit in leaders}
        for step in range(_STEPS):
            shares: defaultdict[Unit, float] = defaultdict(float)
            reasons: dict[Unit, str] = {}
            for source, share in leaders.items():
                hops = [hop for hop in self.graph.out(source) if not is_data(hop.target, self._codebase)]
                for hop in hops:
                    if source in self.likeness.bodies:
                        self._callers[hop.target].append(source)
                    if hop.target != starts[source] and self._is_handwritten(hop.target.path):
                        shares[hop.target] += share / math.sqrt(len(hops))
                        reasons.setdefault(hop.target, _way(hop, starts[source]))
                        starts.setdefault(hop.target, starts[source])
            kind: ClueKind = "reached from a suspect" if step else "called by a suspect"
            best = sorted(shares, key=lambda unit: (-shares[unit], unit))
            for unit in best[:_MOST_REACHED] if step else best:
                yield Clue(kind, unit, 0, reasons[unit], math.sqrt(min(1, shares[unit])))
            leaders = {unit: shares[unit] for unit in best[:_LEADERS]}

    def _is_handwritten(self, path: str) -> bool:
        return self._codebase.remembered((is_handwritten, path), lambda: is_handwritten(path, self._codebase))


def _way(hop: Hop, start: Unit) -> str:
    if hop.source != start:
        return f"{title(start)} may lead to it, through {title(hop.source)}"
    if hop.kind == "request":
        return f"it answers {code(hop.via)}, which {title(start)} sends"
    return f"{title(start)} {_VERBS.get(hop.kind, 'leads to')} it"

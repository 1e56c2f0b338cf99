"""The part of the program around a request's best units, with what each unit and each hop in it is worth."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple

from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import GAPS, Hop, HopKind, Unit
from .relevance import Relevance
from .wording import PLAIN

_SEEDS, _SEEDS_PER_FILE, _SEEDS_PER_WORD = 24, 4, 2
_CALLERS_KEPT, _LEVELS_UP, _UNITS_READ = 4, 2, 450
# The least and the greatest length of a hop while the region grows.
_NEAR, _FAR = 0.1, 0.6
# What a hop costs beyond a plain call.
_COSTS: dict[HopKind, float] = {
    **dict.fromkeys(("override", "namesake", "class", "value", "hook", "string"), 0.02),
    **dict.fromkeys(("inner", "table"), 0.06),
}
# What any hop costs, and more for a target with many callers, one that is beside the point, and each word by which one
# implementation among several differs from what was asked.
_STEP, _HUB, _BESIDE, _VARIANT = 0.15, 0.025, 0.15, 0.03
# What speaks for a hop being the main thing that its source does.
_ECHO, _SUBSTANCE, _GAP, _EFFECT, _SHARE = 0.35, 0.45, 0.6, 0.3, 0.5
# A function with callers elsewhere does less of this one's work, by this power of their number.
_SHARED = 0.35
# The lines of a function with full substance, and the depth to which the code under one is weighed.
_LONG, _DEPTH = 40, 4
_NAMED_PRIZE, _PRIZE_POWER, _STRONG = 3.0, 1.5, 0.55
# The prizes from which a function off a chain is a rival to it.
NEARLY_AS_WELL, AS_WELL = 0.5, 0.8


class Step(NamedTuple):
    cost: float
    # From 0 to 1: how surely the hop carries on the work of its source.
    carries: float


class Region:
    def __init__(self, graph: HopGraph, relevance: Relevance, named: list[Unit]) -> None:
        """`named` are the units that the request spells out, which count as its best."""
        self.graph, self.relevance, self.is_pinned = graph, relevance, bool(named)
        self._prizes: dict[Unit, float] = {}
        candidates = [unit for unit in relevance.candidates() if family_of(unit.path) and unit.kind != "class"]
        candidates.sort(key=lambda unit: -relevance.of(unit))
        self.named = named = named or [unit for unit in candidates if relevance.is_called_for(unit)][:1]
        self._best = max(map(relevance.of, [*candidates[:1], *named]), default=0.0) or 1.0
        self.seeds = list(dict.fromkeys([*named, *self._seeds(candidates)]))
        self.out: dict[Unit, list[Hop]] = {}
        self._grow(self._with_callers(self.seeds))
        self._callers = Counter(hop.target for hops in self.out.values() for hop in hops if hop.kind != "inner")
        self._masses: dict[tuple[Unit, int], float] = {}
        self._steps: dict[Hop, Step] = {}

    def prize(self, unit: Unit) -> float:
        """From 0 up to 1 for the unit that has most to do with the request, and more for one that it names."""
        if unit not in self._prizes:
            share = min(1.0, self.relevance.of(unit) / self._best)
            self._prizes[unit] = _NAMED_PRIZE if unit in self.named else share**_PRIZE_POWER
        return self._prizes[unit]

    def rivals(self, shown: Iterable[Unit], least: float) -> list[Unit]:
        """The functions with at least some prize that are not shown and have no namesake that is, best first."""
        names = {self.graph.title(unit) for unit in shown}
        left = (unit for unit in self.seeds if unit.kind in ("function", "handler") and self.prize(unit) >= least)
        left = (unit for unit in left if self.graph.title(unit) not in names)
        return [] if self.is_pinned else sorted(left, key=lambda unit: -self.prize(unit))

    def step(self, hop: Hop) -> Step:
        if hop not in self._steps:
            target, callers = hop.target, max(1, self._callers[hop.target])
            cost = _STEP + _COSTS.get(hop.kind, 0.0) + _HUB * math.log(callers)
            signs = _ECHO * _echo(hop) + _SUBSTANCE * _size(target)
            signs += _EFFECT * bool(self.graph.ends.effects(target))
            # Any number of listeners may hear an event, and so each has less claim than a job's one worker.
            gap = _GAP / 2 if hop.kind == "event" else _GAP if hop.kind in GAPS else 0.0
            carries = signs / callers**_SHARED + _SHARE * self._share(hop) + gap
            if hop.choices > 1:
                known = self.relevance.stems | set(words.stems(hop.source.qualified)) | PLAIN
                cost += _VARIANT * len(set(words.stems(target.owner)) - known)
            is_code = target.kind == "function" and not self.graph.is_component(target)
            if hop.kind == "template":
                carries = _GAP
            elif (not is_code and hop.kind not in GAPS) or self.relevance.is_contrary(target):
                cost, carries = cost + _BESIDE, 0.0
            self._steps[hop] = Step(cost, min(1.0, carries))
        return self._steps[hop]

    def is_arbitrary(self, hop: Hop) -> bool:
        """Whether it leads to one of several overrides, and nothing in the request asks for that one."""
        own = set(words.stems(hop.target.owner)) - set(words.stems(hop.via)) - PLAIN
        return hop.kind == "override" and hop.choices > 2 and bool(own) and own.isdisjoint(self.relevance.stems)

    def likeness(self, unit: Unit, topic: frozenset[str]) -> float:
        """The share of the words in a unit's name and class that a topic has."""
        own = self.stems(unit)
        return len(own & topic) / len(own) if own else 0.0

    def stems(self, unit: Unit) -> frozenset[str]:
        return frozenset(words.stems(f"{unit.owner} {self.graph.title(unit)}")) - PLAIN

    def _share(self, hop: Hop) -> float:
        """How much of the code under its source lies under this hop."""
        return self._weight(hop, _DEPTH) / self._mass(hop.source, _DEPTH + 1)

    def _mass(self, unit: Unit, depth: int) -> float:
        """The lines of a unit and of what it leads to. Those of a shared function are shared among its callers."""
        if (unit, depth) not in self._masses:
            heaviest: dict[tuple[int, str], float] = {}
            for hop in self.out.get(unit, ()) if depth else ():
                call = hop.line, hop.target.name
                heaviest[call] = max(heaviest.get(call, 0.0), self._weight(hop, depth - 1))
            self._masses[unit, depth] = 1 + min(unit.end - unit.line, 2 * _LONG) / 2 + sum(heaviest.values())
        return self._masses[unit, depth]

    def _weight(self, hop: Hop, depth: int) -> float:
        return self._mass(hop.target, depth) / max(1, self._callers[hop.target])

    def _seeds(self, candidates: list[Unit]) -> list[Unit]:
        """The best units, and the best for each word, so that both ends of a long way are among them."""
        seeds, taken = list[Unit](), Counter[str]()
        for unit in candidates:
            taken[unit.path] += 1
            if taken[unit.path] <= _SEEDS_PER_FILE and len(seeds) < _SEEDS and self.relevance.of(unit):
                seeds.append(unit)
        for position in range(len(self.relevance.words)):
            having = (unit for unit in candidates if dict(self.relevance.strengths(unit)).get(position, 0) >= _STRONG)
            seeds += islice(having, _SEEDS_PER_WORD)
        return seeds

    def _with_callers(self, seeds: list[Unit]) -> list[Unit]:
        found, level = dict.fromkeys(seeds), seeds[:_SEEDS]
        for _ in range(_LEVELS_UP):
            callers: list[Unit] = []
            for unit in level:
                sources = [hop.source for hop in self.graph.into(unit) if hop.source not in found]
                callers += sorted(sources, key=lambda source: -self.prize(source))[:_CALLERS_KEPT]
            found |= dict.fromkeys(callers)
            level = sorted(dict.fromkeys(callers), key=lambda unit: -self.prize(unit))[: _SEEDS // 2]
        return list(found)

    def _grow(self, starts: list[Unit]) -> None:
        """Outwards, and furthest where the units on the way have to do with the request."""
        order = count()
        pending = [(1 - self.prize(unit), next(order), unit) for unit in starts]
        heapq.heapify(pending)
        while pending and len(self.out) < _UNITS_READ:
            distance, _, unit = heapq.heappop(pending)
            if unit not in self.out:
                self.out[unit] = self.graph.out(unit)
                for hop in self.out[unit]:
                    length = max(_NEAR, _FAR - self.prize(hop.target) - _ECHO * _echo(hop) - _GAP * (hop.kind in GAPS))
                    heapq.heappush(pending, (distance + length, next(order), hop.target))


def _size(unit: Unit) -> float:
    return min(1.0, (unit.end - unit.line) / _LONG)


def _echo(hop: Hop) -> float:
    """How far a name repeats its caller's. Work that is passed down through layers tends to keep its name."""
    own = set(words.stems(hop.target.name)) - PLAIN
    above = set(words.stems(hop.source.name)) - PLAIN
    shared = len(own & above)
    return shared / math.sqrt(len(own) * len(above)) if shared else 0.0

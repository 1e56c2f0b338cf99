"""A chosen forest in words: its nodes, its summary, its code, and what it could not follow."""

from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files.layers import layer_of
from ....codebase.web.hops.units import GAPS, Hop, HopKind, Unit
from ....codebase.web.hops.vocabulary import EffectKind
from ....config.wording import code, listed
from ...core.excerpts import excerpt
from ...core.results import Claim, Excerpt, Observation
from .forest import Forest
from .region import Region

_HOW: dict[HopKind, str] = {
    "call": "",
    "implementation": "through an interface",
    "override": "overrides {via}",
    "namesake": "matched by name only",
    "facade": "through a facade",
    "decorator": "as a decorator",
    "value": "passed as a value",
    "inner": "defined inside it",
    "table": "a table that it reads",
    "string": "named in a string",
    "background": "started in the background",
    "schedule": "put on a schedule",
    "listener": "registered as a listener",
    "route": "serves {via}",
    "task": "queued as a task",
    "job": "handed over as a job",
    "class": "how its {via} is run",
    "hook": "a hook of its {via}",
    "event": "on the event {via}",
    "queue": "through the queue, as {via}",
    "channel": "through the channel {via}",
    "request": "over HTTP, {via}",
    "procedure": "by the remote call {via}",
    "template": "rendered",
}
_DOES: dict[EffectKind, str] = {
    "database": "writes to the database",
    "http": "makes an HTTP request",
    "mail": "sends mail",
    "process": "runs a program",
    "file": "writes a file",
    "storage": "uploads to object storage",
}
_STOPS, _EXCERPT_LINES, _MOST_GAPS, _OTHER_WAYS = 3, 8, 3, 3
# The prizes from which a unit is worth a word on the chain, and off it.
_TELLING, _NEARLY_AS_WELL, _AS_WELL, _OFF_CHAIN = 0.25, 0.5, 0.8, 3
# What each neighbour on the chain adds to a unit's claim to be its heart.
_SUPPORT, _MOST_SUPPORT = 0.075, 10


class Telling:
    def __init__(self, forest: Forest, region: Region, codebase: Codebase) -> None:
        self._forest, self._region, self._graph, self._codebase = forest, region, region.graph, codebase
        self._heart = max(
            (unit for unit in forest.trunk if forest.way_to(unit)[0] == forest.roots[0]), key=self._centrality
        )

    def claims(self, *, is_guess: bool) -> list[Claim]:
        """Two trees stand in the order in which the request speaks of them."""
        roots = sorted(self._forest.roots, key=self._lean)
        headings = ["Chain"] if len(roots) == 1 else ["Chain, first part", "Chain, second part"]
        nodes = [node for root, heading in zip(roots, headings, strict=True) for node in self._nodes(root, 0, heading)]
        return [*nodes, *self._other_ways(), *self._off_chain(_NEARLY_AS_WELL if is_guess else _AS_WELL)]

    def summary(self, *, is_guess: bool) -> str:
        """The heart, and the way that leads through it from its root to the end that matters most."""
        forest, heart = self._forest, self._heart
        opening = f"{'It may centre' if is_guess else 'It centres'} on {_name(heart)} in {code(heart.path)}."
        ways = (forest.way_to(unit) for unit in forest.hops if not forest.below(unit))
        first, *rest = max((way for way in ways if heart in way), key=self._interest)
        if not rest:
            return opening
        *middle, last = rest[: self._last_that_matters(rest) + 1]
        stops = sorted(middle, key=lambda unit: (unit != heart, not self._crosses(unit), -self._region.prize(unit)))
        through = listed(_name(unit) for unit in middle if unit in stops[:_STOPS])
        start = f"{_name(first)} ({entry})" if (entry := self._entry(first)) else _name(first)
        end = f"{_name(last)}, which {does}" if (does := self._does(last)) else _name(last)
        return f"{opening} The way leads from {start}{f' through {through}' if through else ''} to {end}."

    def excerpts(self) -> list[Excerpt]:
        """Where the heart hands on, and then where the trunk crosses a gap or leaves the program."""
        forest, heart, ends = self._forest, self._heart, self._graph.ends
        onward = sorted(forest.below(heart), key=lambda hop: hop.target not in forest.trunk)
        places = [(heart, next((place.line for place in (*onward, *ends.effects(heart))), heart.line))]
        others = [unit for unit in forest.trunk if unit != heart]
        places += [(unit, hop.line) for unit in others for hop in forest.below(unit) if self._is_crossing(hop)]
        places += [(unit, effect.line) for unit in reversed(others) for effect in ends.effects(unit)]
        return [excerpt(unit.path, line, self._codebase, _EXCERPT_LINES) for unit, line in places[:2]]

    def unfollowed(self) -> list[Observation]:
        roots, gaps = self._forest.roots, list[tuple[str, Unit, int]]()
        if len(roots) > 1 and not self._forest.handover:
            gaps.append(("No call was found that joins the two parts.", roots[1], roots[1].line))
        for root in roots:
            is_served = root.kind == "function" and layer_of(root.path) != "clients"
            if is_served and not self._graph.ends.entry(root) and not self._graph.into(root):
                gaps.append((f"No caller of {_name(root)} was found. A framework may call it.", root, root.line))
        for unit in self._forest.trunk:
            for line, what in self._graph.loose_ends(unit):
                gaps.append((f"{_name(unit)} sends {code(what)}, and its receiver was not found.", unit, line))
        evidence = self._codebase.evidence
        return [Observation(text=text, evidence=[evidence(unit.path, line)]) for text, unit, line in gaps[:_MOST_GAPS]]

    def _nodes(self, unit: Unit, depth: int, heading: str) -> Iterator[Claim]:
        hop, handover = self._forest.hops[unit], self._forest.handover
        notes = [_how(hop) if hop else "", "" if hop and hop.kind in GAPS else self._entry(unit), self._does(unit)]
        if handover and handover.reader == unit:
            notes.append(f"reads {code(handover.name)}, which {_name(handover.writer)} stores")
        said = "; ".join(filter(None, notes))
        places = [
            (unit.path, hop.case[0] if hop and hop.case else unit.line),
            *([(hop.source.path, hop.line)] if hop else []),
        ]
        yield Claim(
            heading=heading,
            form="chain",
            depth=depth,
            text=f"{_name(unit)} ({said})" if said else _name(unit),
            evidence=[self._codebase.evidence(*place) for place in places],
        )
        for onward in self._forest.below(unit):
            yield from self._nodes(onward.target, depth + 1, heading)

    def _last_that_matters(self, way: list[Unit]) -> int:
        """Its position. Below it there are helpers."""
        forest, prize = self._forest, self._region.prize
        first = way.index(self._heart) if self._heart in way else 0
        for at in range(len(way) - 1, first, -1):
            unit = way[at]
            is_on_topic = (
                unit in forest.trunk or prize(unit) >= _TELLING or self._region.likeness(unit, forest.topic) >= _TELLING
            )
            if self._crosses(unit) or (is_on_topic and (self._does(unit) or prize(unit) >= 2 * _TELLING)):
                return at
        return min(first + 1, len(way) - 1)

    def _other_ways(self) -> Iterator[Claim]:
        """Words chose one way to the heart among several. The last unit at which they meet has the others."""
        forest, prize = self._forest, self._region.prize
        for unit in reversed(forest.way_to(self._heart)):
            others = [hop for hop in self._graph.into(unit) if hop.source not in forest.hops and hop.kind != "inner"]
            others = [hop for hop in others if hop.source.kind in ("function", "handler") and hop.kind != "class"]
            if arrival := forest.hops[unit]:
                others = [hop for hop in others if hop.case == arrival.case]
            if others:
                others.sort(key=lambda hop: -prize(hop.source) - self._region.step(hop).carries / 2)
                callers = listed((_name(hop.source) for hop in others), _OTHER_WAYS - 1)
                yield Claim(
                    heading="Other ways in",
                    text=f"{_name(unit)} is also reached from {callers}.",
                    evidence=[self._codebase.evidence(hop.source.path, hop.line) for hop in others[:_OTHER_WAYS]],
                )
                return

    def _off_chain(self, least: float) -> Iterator[Claim]:
        """The functions that suit the request as well as those of the chain, and that it does not reach."""
        region, forest = self._region, self._forest
        left = (unit for unit in region.seeds if unit not in forest.hops and unit.kind in ("function", "handler"))
        best = sorted((unit for unit in left if region.prize(unit) >= least), key=lambda unit: -region.prize(unit))
        names = {unit.name for unit in forest.hops}
        for unit in [] if region.is_pinned else [unit for unit in best if unit.name not in names][:_OFF_CHAIN]:
            yield Claim(
                heading="Off the chain, with the same words",
                text=f"{_name(unit)} ({entry})" if (entry := self._entry(unit)) else _name(unit),
                evidence=[self._codebase.evidence(unit.path, unit.line)],
            )

    def _entry(self, unit: Unit) -> str:
        if (entry := self._graph.ends.entry(unit)) is None or entry.text == unit.name:
            return ""
        return code(entry.text) if entry.is_route else entry.text

    def _does(self, unit: Unit) -> str:
        effects, arrival = self._graph.ends.effects(unit), self._forest.hops[unit]
        if arrival and (case := arrival.case):
            effects = [effect for effect in effects if case[0] <= effect.line <= case[1]]
        if any(hop.kind == "request" for hop in self._forest.below(unit)):
            effects = [effect for effect in effects if effect.kind != "http"]
        return listed(_DOES[effect.kind] for effect in effects)

    def _interest(self, way: list[Unit]) -> tuple[int, bool, float]:
        on_trunk = sum(unit in self._forest.trunk for unit in way)
        return on_trunk, bool(self._does(way[-1])), sum(map(self._region.prize, way))

    def _crosses(self, unit: Unit) -> bool:
        hop = self._forest.hops[unit]
        return hop is not None and hop.kind in GAPS

    def _is_crossing(self, hop: Hop) -> bool:
        return hop.kind in GAPS and hop.target in self._forest.trunk

    def _lean(self, root: Unit) -> float:
        tree = [unit for unit in self._forest.hops if self._forest.way_to(unit)[0] == root]
        is_writer = self._forest.handover is not None and self._forest.handover.writer in tree
        return sum(map(self._region.relevance.lean, tree)) / len(tree) - is_writer

    def _centrality(self, unit: Unit) -> float:
        """A relevant unit where the chain forks, and with more of the chain in its file."""
        forest, prize = self._forest, self._region.prize
        beside = sum(1 + prize(other) / _TELLING for other in forest.hops if other.path == unit.path)
        support = min(beside, _MOST_SUPPORT) + min(len(forest.below(unit)), _STOPS)
        edge = 1.0 if layer_of(unit.path) == "clients" else _TELLING if forest.hops[unit] is None else 0.0
        return prize(unit) + _SUPPORT * support - edge


def _name(unit: Unit) -> str:
    return code(unit.path.rpartition("/")[2] if unit.kind in ("file", "template") else unit.qualified)


def _how(hop: Hop) -> str:
    how = _HOW[hop.kind].format(via=code(hop.via))
    if hop.choices > 1 and hop.kind == "call":
        return "unless it is overridden"
    return ", ".join(filter(None, (how, f"one of {hop.choices}" if hop.choices > 1 else "")))

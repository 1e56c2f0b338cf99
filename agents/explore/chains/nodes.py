"""The lines of a chain: each unit, how it is reached, what it does, and what else it calls."""

from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.search.faults.bodies import is_data
from ....codebase.web.hops.units import GAPS, Hop, HopKind, Unit
from ....codebase.web.hops.vocabulary import EffectKind
from ....config.wording import code, listed
from ...core.results import Claim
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
_PLAIN_CALLS: tuple[HopKind, ...] = ("call", "implementation", "background", "facade")
# How many further callees a line names, and the weight that each needs.
_CALLEES, _LEAST_WEIGHT = 2, 0.3


def name_of(unit: Unit) -> str:
    return code(unit.path.rpartition("/")[2] if unit.kind in ("file", "template") else unit.qualified)


class Nodes:
    def __init__(self, forest: Forest, region: Region, codebase: Codebase) -> None:
        self._forest, self._region, self._graph, self._codebase = forest, region, region.graph, codebase
        self._files = {unit.path for unit in forest.hops}
        self.named = {*forest.hops, *forest.shown}

    def tree(self, unit: Unit, heading: str, depth: int = 0) -> Iterator[Claim]:
        hop, handover = self._forest.hops[unit], self._forest.handover
        notes = [self._how(hop) if hop else "", "" if hop and hop.kind in GAPS else self.entry(unit), self.does(unit)]
        if handover and handover.reader == unit:
            notes.append(f"reads {code(handover.name)}, which {name_of(handover.writer)} stores")
        if callees := self._further_callees(unit):
            self.named.update(callees)
            names = listed(code(callee.name) if callee.path == unit.path else name_of(callee) for callee in callees)
            notes.append(f"also calls {names}" if self._forest.below(unit) else f"calls {names}")
        said = "; ".join(filter(None, notes))
        places = [
            (unit.path, hop.case[0] if hop and hop.case else unit.line),
            *([(hop.source.path, hop.line)] if hop else []),
        ]
        yield Claim(
            heading=heading,
            form="chain",
            depth=depth,
            text=f"{name_of(unit)} ({said})" if said else name_of(unit),
            evidence=[self._codebase.evidence(*place) for place in places],
        )
        for onward in self._forest.below(unit):
            yield from self.tree(onward.target, heading, depth + 1)

    def entry(self, unit: Unit) -> str:
        if (entry := self._graph.ends.entry(unit)) is None or entry.text == unit.name:
            return ""
        return code(entry.text) if entry.is_route else entry.text

    def does(self, unit: Unit) -> str:
        effects, arrival = self._graph.ends.effects(unit), self._forest.hops[unit]
        if arrival and (case := arrival.case):
            effects = [effect for effect in effects if case[0] <= effect.line <= case[1]]
        if any(hop.kind == "request" for hop in self._forest.below(unit)):
            effects = [effect for effect in effects if effect.kind != "http"]
        return listed(_DOES[effect.kind] for effect in effects)

    def weight(self, hop: Hop) -> float:
        """How much a hop matters to the story."""
        region = self._region
        return region.prize(hop.target) + region.step(hop).carries + region.likeness(hop.target, self._forest.topic) / 2

    def _further_callees(self, unit: Unit) -> list[Unit]:
        """Those that got no line of their own. Off the trunk, only those in files that are shown anyway."""
        hops = [
            hop
            for hop in self._graph.out(unit)
            if hop.kind in _PLAIN_CALLS and hop.choices == 1 and hop.may_follow(self._forest.hops[unit])
            if (unit in self._forest.trunk or hop.target.path in self._files) and hop.target not in self.named
            if not self._graph.is_constructor(hop.target) and not self._graph.is_accessor(hop.target)
            if self.weight(hop) >= _LEAST_WEIGHT
        ]
        best = sorted(hops, key=self.weight, reverse=True)[:_CALLEES]
        return [hop.target for hop in hops if hop in best]

    def _how(self, hop: Hop) -> str:
        if hop.kind == "listener" and hop.via:
            return f"named in its {code(hop.via)}"
        if hop.kind == "table" and not is_data(hop.target, self._codebase):
            return ""
        beside = (other.kind for other in self._graph.out(hop.source) if other.line == hop.line)
        if hop.kind == "call" and hop.choices > 1 and "override" in beside:
            return "unless it is overridden"
        how = _HOW[hop.kind].format(via=code(hop.via))
        return ", ".join(filter(None, (how, f"one of {hop.choices}" if hop.choices > 1 else "")))

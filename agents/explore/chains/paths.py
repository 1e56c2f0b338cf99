"""Finding the paths of hops that tell most of a request for their length.

A path's *value* has four parts, less the costs of its hops:

- *Coverage*: how well its units have each of the request's words. A word counts less each time. This makes a chain
  reach both ends of "from A to B", and picks Slack's `notify` among thirty. An entry, an effect and a crossed gap
  count as three more words.
- *Prizes*: how much each unit has to do with the request by itself.
- *Heat*: a prize flows on along the hops that carry on the work, to units that have none of the request's words.
- *Order*: a path gains when it begins with the request's first words and ends with its last.
"""

from ....codebase.web.hops.units import GAPS, STARTING, Hop, Unit
from .forest import Forest, Path, Room
from .region import Region

# What each part is worth. `_SHAPE` is for each of the three further words.
_COVERAGE, _SHAPE, _PRIZE, _HEAT, _ORDER = 3.0, 0.2, 0.28, 0.28, 0.6
# The share of a word that one unit can use up, and the power by which faint matches count less.
_SATURATION, _SHARPNESS = 0.8, 1.2
# The heat of a named unit and of the trunk's, and how much of it passes a hop.
_NAMED_HEAT, _TRUNK_HEAT, _COOLING = 2.5, 1.3, 0.8
# Heat goes to a hop that carries on the work, and to a unit that is named like the trunk's.
_CARRIES, _LIKENESS = 0.8, 0.5
# The cost of a second implementation of one call, or of a second handler that one function registers.
_ALTERNATIVE = 0.4
# Of more implementations than this, only one is shown.
_FEW = 3
# A unit with a lower prize begins no path, unless it is an entry.
_FAINT = 0.2
_BEAM, _STARTS, _TRUNK_HOPS, _BRANCH_HOPS = 40, 160, 9, 5


class Paths:
    def __init__(self, region: Region) -> None:
        self._region, self._graph, self._relevance = region, region.graph, region.relevance
        self._weights = [*(_COVERAGE * word.weight for word in region.relevance.words), _SHAPE, _SHAPE, _SHAPE]
        self._has: dict[Unit, list[tuple[int, float]]] = {}

    def empty_forest(self, room: Room) -> Forest:
        return Forest((1.0,) * len(self._weights), room)

    def trunks(self, forest: Forest) -> list[Path]:
        """The paths that begin outside a forest, best first."""
        lean, starts = self._relevance.lean, list[Path]()
        for unit in self._region.out:
            if forest.is_new(unit) and self._may_begin(unit) and forest.has_room((unit,)):
                gain, lacking = self.gain(unit, forest.lacking)
                starts.append(Path(gain, (unit,), (), lacking, min(1.0, self._region.prize(unit))))
        starts = sorted(starts, key=lambda path: -path.value)[:_STARTS]
        starts = [path._replace(value=path.value - _ORDER * lean(path.units[0])) for path in starts]
        paths = [*starts, *self._extended(starts, forest, min(_TRUNK_HOPS, forest.room.units - 1), frozenset())]
        paths = [path._replace(value=path.value + _ORDER * max(map(lean, path.units[-2:]))) for path in paths]
        return sorted(paths, key=lambda path: -path.value)

    def branches(self, forest: Forest) -> list[Path]:
        """The paths that begin at a unit of a forest."""
        units = (unit for unit in forest.hops if unit.name != "main" or unit in forest.trunk)
        starts = [Path(0.0, (unit,), (), forest.lacking, self._heat(unit, forest)) for unit in units]
        return self._extended(starts, forest, _BRANCH_HOPS, forest.topic)

    def from_above(self, path: Path, forest: Forest) -> list[Path]:
        """A path that ends at a root, with each of the hops that lead to its first unit."""
        longer, lean = list[Path](), self._relevance.lean
        for hop in self._graph.into(path.units[0]):
            source, units = hop.source, (hop.source, *path.units)
            is_circular = source in path.units or (source in forest.hops and forest.way_to(source)[0] == units[-1])
            goes_on = all(onward.may_follow(hop) for onward in path.hops[:1] or forest.below(hop.target))
            if goes_on and not is_circular and self._relevance.admits(source) and forest.has_room(units):
                gain, lacking = self.gain(source, path.lacking, hop)
                gain += _ORDER * (lean(hop.target) - lean(source)) - self._region.step(hop).cost
                longer.append(Path(path.value + gain, units, (hop, *path.hops), lacking))
        return longer

    def _may_begin(self, unit: Unit) -> bool:
        """Everything is reached from `main`, and so it tells nothing."""
        if unit in self._region.named:
            return True
        is_telling = self._region.prize(unit) >= _FAINT or self._graph.ends.entry(unit) is not None
        return is_telling and unit.name != "main" and self._relevance.admits(unit)

    def _extended(self, paths: list[Path], forest: Forest, most_hops: int, topic: frozenset[str]) -> list[Path]:
        """A beam search. Of the paths of one length that end in one unit, the best is kept."""
        decided = {_decision(hop) for hop in forest.hops.values() if hop} - {None}
        found: list[Path] = []
        for _ in range(most_hops):
            best: dict[Unit, Path] = {}
            for path in paths:
                for hop in self._onward(path, forest):
                    if _decision(hop) in decided and hop.choices > _FEW:
                        continue
                    target, step = hop.target, self._region.step(hop)
                    gain, lacking = self.gain(target, path.lacking, hop)
                    likeness = self._region.likeness(target, topic) if topic else 0.0
                    gain += _HEAT * path.heat * (_CARRIES * step.carries + _LIKENESS * likeness)
                    value = path.value + gain - step.cost - (_ALTERNATIVE if _decision(hop) in decided else 0.0)
                    if target not in best or value > best[target].value:
                        heat = self._flowing(path.heat, hop)
                        best[target] = Path(value, (*path.units, target), (*path.hops, hop), lacking, heat)
            paths = sorted(best.values(), key=lambda path: -path.value)[:_BEAM]
            paths = [path for path in paths if forest.has_room(path.units)]
            found += paths
        return found

    def _onward(self, path: Path, forest: Forest) -> list[Hop]:
        arrival = path.hops[-1] if path.hops else forest.hops.get(path.units[-1])
        # Once an object's class is chosen, no other class's method overrides its own.
        above = forest.way_to(path.units[0]) if path.units[0] in forest.hops else []
        before = [*(forest.hops[unit] for unit in above), *path.hops]
        chosen = {hop.target.owner for hop in before if hop and hop.choices > 1}
        return [
            hop
            for hop in self._region.out.get(path.units[-1], ())
            if forest.is_new(hop.target) and hop.target not in path.units and hop.may_follow(arrival)
            if not (
                hop.kind == "override" and hop.source.owner in chosen and hop.via.startswith(f"{hop.source.owner}.")
            )
            if hop.target in self._region.named or not self._graph.is_accessor(hop.target)
        ]

    def _heat(self, unit: Unit, forest: Forest) -> float:
        if unit in forest.trunk:
            return _NAMED_HEAT if unit in self._region.named else _TRUNK_HEAT
        hop = forest.hops[unit]
        return self._flowing(self._heat(hop.source, forest), hop) if hop else self._region.prize(unit)

    def _flowing(self, heat: float, hop: Hop) -> float:
        passed = min(heat, _TRUNK_HEAT) * _COOLING * self._region.step(hop).carries ** 0.5
        return max(min(1.0, self._region.prize(hop.target)), passed)

    def gain(self, unit: Unit, lacking: tuple[float, ...], hop: Hop | None = None) -> tuple[float, tuple[float, ...]]:
        """A unit's prize and what it adds to the coverage, and what is lacking after that."""
        entry, effect, gap = range(len(lacking) - 3, len(lacking))
        if unit not in self._has:
            has = [(at, _SATURATION * strength**_SHARPNESS) for at, strength in self._relevance.strengths(unit)]
            has += [(entry, 1.0)] if self._graph.ends.entry(unit) and unit.name != "main" else []
            self._has[unit] = has + ([(effect, _SATURATION)] if self._graph.ends.effects(unit) else [])
        gain, left = _PRIZE * self._region.prize(unit), list(lacking)
        for at, strength in [*self._has[unit], (gap, _SATURATION)] if hop and hop.kind in GAPS else self._has[unit]:
            gain += self._weights[at] * left[at] * strength
            left[at] *= 1 - strength
        return gain, tuple(left)


def _decision(hop: Hop) -> tuple[Unit, int | str] | None:
    """The same for alternatives: one call's implementations, one list's handlers, or listeners of one name."""
    if hop.choices > 1:
        return hop.source, hop.line
    if hop.kind == "event":
        return hop.source, hop.target.qualified
    return (hop.source, hop.kind) if hop.kind in STARTING and hop.kind != "background" else None

"""Choosing the chain: the trees of hops that tell most of a request for their size.

A path's *value* has three parts, less the costs of its hops:

- *Coverage*: how well its units have each of the request's words. A word counts less each time. This makes a chain
  reach both ends of "from A to B", and picks Slack's `notify` among thirty. An entry, an effect and a crossed gap
  count as three more words.
- *Prizes*: how much each unit has to do with the request by itself.
- *Heat*: a prize flows on along the hops that carry on the work, to units that have none of the request's words.

The best path is the *trunk*. It is led back to an entry, and then given branches while they add value.
"""

from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.web.hops.stored import read_by, stored_by
from ....codebase.web.hops.units import GAPS, STARTING, Hop, Unit
from .forest import MOST_UNITS, Forest, Handover, Path
from .region import Region

_COVERAGE, _SATURATION, _SHAPE = 3.0, 0.8, 0.2
_PRIZE, _HEAT, _TRUNK_HEAT, _COOLING = 0.28, 0.28, 1.3, 0.8
_NAMED_HEAT = 2.5
_CARRIES, _LIKENESS = 0.8, 0.5
_MORE_WORDS, _FAINT = 0.1, 0.2
_SHORT_TRUNK, _NO_WORDS, _VARIANT = 3, 0.03, 0.3
_BRANCH, _NEW_FILE = 0.02, 0.01
_BEAM, _TRUNK_HOPS, _BRANCH_HOPS, _TRUNKS = 40, 9, 5, 3
_CLIMB, _CLIMB_BEAM = 5, 4
# What a second tree has to add, and a second choice of one call.
_ANOTHER_TREE, _ANOTHER_CHOICE = 0.5, 0.4
_ORDER, _SHARP = 0.6, 1.2
# How far branches count when trunks are compared.
_OF_BRANCHES = 0.3


def _is_beginning(hop: Hop) -> bool:
    """A client registers listeners everywhere, and so that begins nothing."""
    return hop.kind in GAPS or (hop.kind in STARTING and layer_of(hop.source.path) != "clients")


class Chooser:
    def __init__(self, region: Region) -> None:
        self._region, self._graph = region, region.graph
        self._weights = [*(_COVERAGE * word.weight for word in region.relevance.words), _SHAPE, _SHAPE, _SHAPE]
        self._repeating: dict[tuple[Hop, int, Unit], bool] = {}
        self._has: dict[Unit, list[tuple[int, float]]] = {}

    def choose(self) -> Forest:
        everything = (1.0,) * len(self._weights)
        forests = [self._grown(self._trimmed(trunk)) for trunk in self._trunks(Forest(everything), _TRUNKS)]
        return max(forests, key=lambda forest: forest.value, default=Forest(everything))

    def _trimmed(self, trunk: Path) -> Path:
        """Without a long run-up that adds no word. Its value stays, since the trunk is led back to an entry anyway."""
        coverage, entry = self._region.relevance.coverage, self._graph.ends.entry
        units, hops, whole = trunk.units, trunk.hops, coverage(trunk.units)
        while len(hops) > _SHORT_TRUNK and not _is_beginning(hops[0]) and units[0] not in self._region.named:
            is_wiring = self._wires(units, hops)
            if not is_wiring and (entry(units[0]) or coverage(units[1:]) < whole - _NO_WORDS):
                break
            units, hops = units[1:], hops[1:]
        return trunk._replace(units=units, hops=hops)

    def _wires(self, units: tuple[Unit, ...], hops: tuple[Hop, ...]) -> bool:
        """Whether a path begins by building the program, up to the place where it registers a handler."""
        start = next((at for at, hop in enumerate(hops) if hop.kind in ("route", "listener")), 0)
        return start > 0 and not any(hop.kind in GAPS for hop in hops[:start]) and not self._graph.ends.routes(units[0])

    def _grown(self, trunk: Path) -> Forest:
        forest = Forest(trunk.lacking, trunk=list(trunk.units))
        forest.topic = frozenset(self._region.relevance.stems).union(*map(self._region.stems, trunk.units))
        forest.add(trunk)
        self._climb(forest, trunk.units[0])
        self._branch(forest, _ANOTHER_TREE / 3)
        for other in self._trunks(forest, _TRUNKS):
            is_named = any(unit in self._region.named for unit in other.units)
            handover = self._handover(other, forest)
            coverage = self._region.relevance.coverage
            adds_words = coverage([*forest.hops, *other.units]) - coverage(forest.hops) >= _MORE_WORDS
            is_wanted = other.value >= _ANOTHER_TREE and (adds_words or self._region.relevance.has_two_parts)
            if is_named or (other.hops and is_wanted and (handover or self._meets(other, forest))):
                forest.add(other, 0.0)
                forest.trunk += other.units
                forest.handover = handover
                self._climb(forest, other.units[0])
                break
        self._branch(forest, 0.0)
        return forest

    def _handover(self, path: Path, forest: Forest) -> Handover | None:
        """Something that the request speaks of, which one side stores and the other reads."""
        units, subject = self._graph.units, self._region.relevance.stems
        for writers, readers in ((list(forest.hops), path.units), (path.units, list(forest.hops))):
            stored = {key: (unit, name) for unit in writers for key, (name, _) in stored_by(unit, units).items()}
            for reader in readers:
                for key in read_by(reader, units):
                    if key in stored and not subject.isdisjoint(key):
                        return Handover(stored[key][0], reader, stored[key][1])
        return None

    def _meets(self, path: Path, forest: Forest) -> bool:
        """The two halves of a request meet somewhere: one has or calls code in a file of the other."""
        files = {unit.path for unit in forest.trunk}
        calls = (hop.target for unit in path.units for hop in self._graph.out(unit))
        return any(unit.path in files for unit in (*path.units, *calls))

    def _trunks(self, forest: Forest, most: int) -> list[Path]:
        """The best paths that begin outside the forest, and that mostly differ from one another."""
        starts: list[Path] = []
        for unit in self._region.out:
            if unit not in forest.hops and self._may_begin(unit) and forest.has_room((unit,)):
                gain, lacking = self._gain(unit, forest.lacking)
                starts.append(Path(gain, (unit,), (), lacking, min(1.0, self._region.prize(unit))))
        starts = sorted(starts, key=lambda path: -path.value)[: 4 * _BEAM]
        trunks: list[Path] = []
        lean = self._region.relevance.lean
        starts = [path._replace(value=path.value - _ORDER * lean(path.units[0])) for path in starts]
        paths = [*starts, *self._extended(starts, forest, _TRUNK_HOPS)]
        paths = [path._replace(value=path.value + _ORDER * max(map(lean, path.units[-2:]))) for path in paths]
        for path in sorted(paths, key=lambda path: -path.value):
            if all(2 * len(set(path.units) & set(trunk.units)) < len(path.units) for trunk in trunks):
                trunks.append(path)
            if len(trunks) == most:
                break
        return trunks

    def _may_begin(self, unit: Unit) -> bool:
        """Everything is reached from `main`, and so it tells nothing."""
        if unit in self._region.named:
            return True
        is_telling = self._region.prize(unit) >= _FAINT or bool(self._graph.ends.entry(unit))
        return is_telling and unit.name != "main" and self._region.relevance.admits(unit)

    def _branch(self, forest: Forest, least: float) -> None:
        while len(forest.hops) < MOST_UNITS:
            starts = [
                Path(-_BRANCH * len(forest.below(unit)), (unit,), (), forest.lacking, self._heat(unit, forest))
                for unit in forest.hops
                if unit.name != "main" or unit in forest.trunk
            ]
            paths = [path for path in self._extended(starts, forest, _BRANCH_HOPS) if path.value > least]
            if not paths:
                return
            forest.add(max(paths, key=lambda path: path.value / len(path.hops) ** 0.5), _OF_BRANCHES)

    def _heat(self, unit: Unit, forest: Forest) -> float:
        if unit in self._region.named:
            return _NAMED_HEAT
        if unit in forest.trunk:
            return _TRUNK_HEAT
        hop = forest.hops[unit]
        return self._flowing(self._heat(hop.source, forest), hop) if hop else self._region.prize(unit)

    def _flowing(self, heat: float, hop: Hop) -> float:
        return max(min(1.0, self._region.prize(hop.target)), heat * _COOLING * self._region.step(hop)[1] ** 0.5)

    def _extended(self, paths: list[Path], forest: Forest, most_hops: int) -> list[Path]:
        """A beam search. Of the paths of one length that end in one unit, the best is kept."""
        files, is_trunk = {unit.path for unit in forest.hops}, most_hops == _TRUNK_HOPS
        # One line leads to one of its choices.
        decided = {(hop.source, hop.line) for hop in forest.hops.values() if hop and hop.choices > 1}
        found: list[Path] = []
        for _ in range(most_hops):
            best: dict[Unit, Path] = {}
            for path in paths:
                arrival = path.hops[-1] if path.hops else forest.hops.get(path.units[-1])
                for hop in self._region.out.get(path.units[-1], ()):
                    target = hop.target
                    if target in forest.hops or target in path.units or not hop.may_follow(arrival):
                        continue
                    if self._graph.is_accessor(target) and target not in self._region.named:
                        continue
                    gain, lacking = self._gain(target, path.lacking, hop)
                    cost, carries = self._region.step(hop)
                    cost += _ANOTHER_CHOICE * (hop.choices > 1 and (hop.source, hop.line) in decided)
                    if not is_trunk and not path.hops:
                        cost += _VARIANT * self._repeats(hop, forest)
                    cost += _NEW_FILE * (target.path != hop.source.path and target.path not in files)
                    likeness = 0.0 if is_trunk else self._region.likeness(target, forest.topic)
                    gain += _HEAT * path.heat * (_CARRIES * carries + _LIKENESS * likeness)
                    value = path.value + gain - cost
                    if target not in best or value > best[target].value:
                        heat = self._flowing(path.heat, hop)
                        best[target] = Path(value, (*path.units, target), (*path.hops, hop), lacking, heat)
            paths = sorted(best.values(), key=lambda path: -path.value)[:_BEAM]
            paths = [path for path in paths if forest.has_room(path.units)]
            found += paths
        return found

    def _repeats(self, hop: Hop, forest: Forest) -> bool:
        """Whether the forest has a variant of it: `on_deleted` beside `on_created`, or another route of one list."""
        key = hop, len(forest.hops), forest.trunk[0]
        if key not in self._repeating:
            own, asked = set(words.stems(hop.target.name)), self._region.relevance.stems
            self._repeating[key] = any(
                (other.kind == hop.kind and hop.kind in STARTING and self._region.prize(hop.target) < 0.6)
                or (
                    len(own & (stems := set(words.stems(other.target.name)))) >= max(2, len(own) - 1)
                    and asked.isdisjoint(own - stems)
                )
                for other in forest.below(hop.source)
            )
        return self._repeating[key]

    def _climb(self, forest: Forest, root: Unit) -> None:
        """Lead a root back to the entry that suits the request best, or else through callers that are the only ones."""
        if self._graph.ends.entry(root) and not any(hop.kind == "task" for hop in self._graph.into(root)):
            return
        if any(hop.kind in ("route", "listener", "schedule") for hop in forest.below(root)):
            return
        paths, arrived, certain = [Path(0.0, (root,), (), forest.lacking)], list[Path](), list[Path]()
        for level in range(2 if layer_of(root.path) == "clients" else _CLIMB):
            longer = [longer for path in paths for longer in self._from_above(path, forest)]
            certain += longer if len(longer) == 1 and len(certain) == level < 2 else []
            ends = [path for path in longer if self._begins(path, forest)]
            arrived += ends
            paths = sorted((path for path in longer if path not in ends), key=lambda path: -path.value)[:_CLIMB_BEAM]
        if (best := max(arrived, key=lambda path: path.value, default=certain[-1] if certain else None)) is not None:
            # What it costs to get there says nothing against the tree.
            forest.add(best, 1.0 if best.value > 0 else 0.0)
            for unit in best.units:
                self._region.out.setdefault(unit, self._graph.out(unit))

    def _from_above(self, path: Path, forest: Forest) -> list[Path]:
        longer: list[Path] = []
        for hop in self._graph.into(path.units[0]):
            source, units = hop.source, (hop.source, *path.units)
            is_circular = source in path.units or (source in forest.hops and forest.way_to(source)[0] == units[-1])
            onward = path.hops[:1] or forest.below(hop.target)
            if (
                not is_circular
                and self._region.relevance.admits(source)
                and forest.has_room(units)
                and all(after.may_follow(hop) for after in onward)
            ):
                gain, lacking = self._gain(source, path.lacking, hop)
                gain += _ORDER * (self._region.relevance.lean(hop.target) - self._region.relevance.lean(source))
                longer.append(Path(path.value + gain - self._region.step(hop)[0], units, (hop, *path.hops), lacking))
        return longer

    def _begins(self, path: Path, forest: Forest) -> bool:
        first = path.units[0]
        is_started = path.hops[0].kind in STARTING and not (
            path.hops[0].kind == "background" and self._graph.is_constructor(first)
        )
        return first in forest.hops or is_started or bool(self._graph.ends.entry(first))

    def _gain(self, unit: Unit, lacking: tuple[float, ...], hop: Hop | None = None) -> tuple[float, tuple[float, ...]]:
        """A unit's prize and what it adds to the coverage, and what is lacking after that."""
        entry, effect, gap = range(len(lacking) - 3, len(lacking))
        if unit not in self._has:
            has = [(at, _SATURATION * strength**_SHARP) for at, strength in self._region.relevance.strengths(unit)]
            has += [(entry, 1.0)] if self._graph.ends.entry(unit) and unit.name != "main" else []
            self._has[unit] = has + ([(effect, _SATURATION)] if self._graph.ends.effects(unit) else [])
        gain, left = _PRIZE * self._region.prize(unit), list(lacking)
        for at, strength in [*self._has[unit], (gap, _SATURATION)] if hop and hop.kind in GAPS else self._has[unit]:
            gain += self._weights[at] * left[at] * strength
            left[at] *= 1 - strength
        return gain, tuple(left)

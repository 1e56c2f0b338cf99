"""Choosing the chain.

The best path is the *trunk*. It is led back to an entry, and given branches while they add value. A request with two
halves may get a second trunk. A few trunks are grown in this way, and the best forest wins.
Where that is a guess, a small *runner-up* is grown beside it.
"""

from ....codebase.files.layers import layer_of
from ....codebase.web.hops.stored import read_by, stored_by
from ....codebase.web.hops.units import GAPS, STARTING, Hop, Unit
from .forest import Forest, Handover, Path, Room
from .paths import Paths
from .region import NEARLY_AS_WELL, Region

_ROOM, _ROOM_OF_GUESS, _ROOM_OF_RUNNER_UP = Room(16, 10), Room(16, 8), Room(6, 3)
# What a word that the first forest has still counts for the runner-up, and the value that a branch of that needs.
_AGAIN, _BRANCH_OF_RUNNER_UP = 0.3, 0.1
_TRUNKS, _SHORT_TRUNK = 3, 3
# How far branches count when forests are compared.
_OF_BRANCHES = 0.3
# The value that a second trunk needs, and that a branch needs to be added before it.
_SECOND_TRUNK, _STRONG_BRANCH = 0.5, 0.17
# Shares of the request's words: what a second trunk has to add, and what a run-up has to.
_MORE_WORDS, _ANY_WORDS = 0.1, 0.03
# How many hops a trunk is led back: to an entry, and without one or in a client.
_CLIMB, _SHORT_CLIMB, _CLIMB_BEAM = 5, 2, 4


class Chooser:
    def __init__(self, region: Region) -> None:
        self._region, self._graph, self._relevance = region, region.graph, region.relevance
        self._paths = Paths(region)

    def choose(self) -> Forest:
        empty = self._paths.empty_forest(_ROOM)
        forests = [self._grown(self._trimmed(trunk)) for trunk in self._trunks(empty)]
        return max(forests, key=lambda forest: forest.value, default=empty)

    def runner_up(self, first: Forest) -> Forest | None:
        """A few units around the best function that a forest leaves out. That forest gives up some files for it."""
        lacking = tuple(_AGAIN + (1 - _AGAIN) * left for left in first.lacking)
        if not (rivals := self._region.rivals(first.hops, NEARLY_AS_WELL)):
            return None
        rival = max(rivals, key=lambda unit: self._paths.gain(unit, lacking)[0])
        first.shrink(_ROOM_OF_GUESS)
        forest = Forest(lacking, _ROOM_OF_RUNNER_UP, frozenset(first.hops))
        if (trunk := next((path for path in self._paths.trunks(forest) if rival in path.units), None)) is None:
            return None
        self._plant(forest, self._trimmed(trunk))
        self._branch(forest, _BRANCH_OF_RUNNER_UP)
        return forest if len(forest.hops) > 1 else None

    def _plant(self, forest: Forest, trunk: Path) -> None:
        forest.topic = frozenset(self._relevance.stems).union(*map(self._region.stems, trunk.units))
        forest.trunk += trunk.units
        forest.add(trunk)
        self._climb(forest, trunk.units[0])

    def _trunks(self, forest: Forest) -> list[Path]:
        """The best that mostly differ from one another."""
        trunks: list[Path] = []
        for path in self._paths.trunks(forest):
            if all(2 * len(set(path.units) & set(trunk.units)) < len(path.units) for trunk in trunks):
                trunks.append(path)
            if len(trunks) == _TRUNKS:
                break
        return trunks

    def _trimmed(self, trunk: Path) -> Path:
        """Without a long run-up that adds no word, or that only builds the program."""
        coverage, entry = self._relevance.coverage, self._graph.ends.entry
        units, hops, whole = trunk.units, trunk.hops, coverage(trunk.units)
        while len(hops) > _SHORT_TRUNK and not _is_beginning(hops[0]) and units[0] not in self._region.named:
            is_telling = entry(units[0]) or coverage(units[1:]) < whole - _ANY_WORDS
            if is_telling and not self._is_wiring(hops):
                break
            units, hops = units[1:], hops[1:]
        return trunk._replace(units=units, hops=hops)

    def _is_wiring(self, hops: tuple[Hop, ...]) -> bool:
        """Whether a path begins with start-up code, which leads to the place where a handler is registered."""
        before = next((hops[:at] for at, hop in enumerate(hops) if hop.kind in ("route", "listener")), ())
        is_crossed = any(hop.kind in GAPS for hop in before)
        return bool(before) and not is_crossed and not self._graph.ends.routes(hops[0].source)

    def _grown(self, trunk: Path) -> Forest:
        forest = Forest(trunk.lacking, _ROOM)
        self._plant(forest, trunk)
        self._branch(forest, _STRONG_BRANCH)
        if other := next((path for path in self._trunks(forest) if self._is_other_half(path, forest)), None):
            forest.handover = self._handover(other, forest)
            # Were its value counted, a wrong first trunk could win by a right second one.
            forest.add(other, 0.0)
            forest.trunk += other.units
            self._climb(forest, other.units[0])
        self._branch(forest, 0.0)
        return forest

    def _branch(self, forest: Forest, least: float) -> None:
        while len(forest.hops) < forest.room.units:
            if not (paths := [path for path in self._paths.branches(forest) if path.value > least]):
                return
            forest.add(max(paths, key=lambda path: path.value / len(path.hops) ** 0.5), _OF_BRANCHES)

    def _is_other_half(self, path: Path, forest: Forest) -> bool:
        """The request has to ask for it, and it has to meet the first half in some data or some file."""
        if any(unit in self._region.named for unit in path.units):
            return True
        coverage = self._relevance.coverage
        adds_words = coverage([*forest.hops, *path.units]) - coverage(forest.hops) >= _MORE_WORDS
        if not path.hops or path.value < _SECOND_TRUNK or not (adds_words or self._relevance.has_two_parts):
            return False
        files = {unit.path for unit in forest.trunk}
        called = (hop.target for unit in path.units for hop in self._graph.out(unit))
        return any(unit.path in files for unit in (*path.units, *called)) or self._handover(path, forest) is not None

    def _handover(self, path: Path, forest: Forest) -> Handover | None:
        """Something that the request speaks of, which one side stores and the other reads."""
        units, vocabulary = self._graph.units, self._graph.vocabulary
        for writers, readers in ((list(forest.hops), path.units), (path.units, list(forest.hops))):
            stored = {key: (unit, name) for unit in writers for key, name in stored_by(unit, units, vocabulary).items()}
            for reader in readers:
                for key in read_by(reader, units, vocabulary):
                    if key in stored and not self._relevance.stems.isdisjoint(key):
                        return Handover(stored[key][0], reader, stored[key][1])
        return None

    def _climb(self, forest: Forest, root: Unit) -> None:
        """Lead a root back to the entry that suits the request best, or else through callers that are the only ones."""
        is_entry = self._graph.ends.entry(root) and not any(hop.kind == "task" for hop in self._graph.into(root))
        if is_entry or any(hop.kind in ("route", "listener", "schedule") for hop in forest.below(root)):
            return
        paths, arrived, only = [Path(0.0, (root,), (), forest.lacking)], list[Path](), list[Path]()
        for level in range(_SHORT_CLIMB if layer_of(root.path) == "clients" else _CLIMB):
            longer = [above for path in paths for above in self._paths.from_above(path, forest)]
            if len(longer) == 1 and len(only) == level < _SHORT_CLIMB:
                only += longer
            arrived += [path for path in longer if self._has_arrived(path, forest)]
            paths = sorted((path for path in longer if path not in arrived), key=lambda path: -path.value)[:_CLIMB_BEAM]
        if (best := max(arrived, key=lambda path: path.value, default=only[-1] if only else None)) is not None:
            # What it costs to get there says nothing against the tree.
            forest.add(best, 1.0 if best.value > 0 else 0.0)
            for unit in best.units:
                self._region.out.setdefault(unit, self._graph.out(unit))

    def _has_arrived(self, path: Path, forest: Forest) -> bool:
        """An object that starts its own thread is started by whoever makes it."""
        first, kind = path.units[0], path.hops[0].kind
        is_started = kind in STARTING and not (kind == "background" and self._graph.is_constructor(first))
        return not forest.is_new(first) or is_started or self._graph.ends.entry(first) is not None


def _is_beginning(hop: Hop) -> bool:
    """A client registers listeners everywhere, and so that begins nothing."""
    return hop.kind in GAPS or (hop.kind in STARTING and layer_of(hop.source.path) != "clients")

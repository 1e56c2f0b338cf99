"""A chain while it is being chosen: paths of hops, and the one or two trees that they make."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ....codebase.web.hops.units import Hop, Unit


class Room(NamedTuple):
    units: int
    files: int


class Path(NamedTuple):
    value: float
    units: tuple[Unit, ...]
    hops: tuple[Hop, ...]
    # How much of each word is still to be had, after this path and the forest that it is to join.
    lacking: tuple[float, ...]
    heat: float = 0.0


class Handover(NamedTuple):
    writer: Unit
    reader: Unit
    # The model, the table or the field.
    name: str


@dataclass
class Forest:
    lacking: tuple[float, ...]
    room: Room
    # What is shown before it. It does not repeat those units, and their files take none of its room.
    shown: frozenset[Unit] = frozenset()
    value: float = 0.0
    # The hop that leads to each unit, or None for a root.
    hops: dict[Unit, Hop | None] = field(default_factory=dict[Unit, Hop | None])
    trunk: list[Unit] = field(default_factory=list[Unit])
    # The stems of the request's words and of the trunk's names.
    topic: frozenset[str] = frozenset()
    # Where a second tree reads what the first stores, or the other way round.
    handover: Handover | None = None

    @property
    def roots(self) -> list[Unit]:
        return list(dict.fromkeys(self.way_to(unit)[0] for unit in self.hops))

    @property
    def first_trunk(self) -> list[Unit]:
        return [unit for unit in self.trunk if self.way_to(unit)[0] == self.roots[0]]

    def way_to(self, unit: Unit) -> list[Unit]:
        hop = self.hops[unit]
        return [*self.way_to(hop.source), unit] if hop else [unit]

    def below(self, unit: Unit) -> list[Hop]:
        return sorted((hop for hop in self.hops.values() if hop and hop.source == unit), key=lambda hop: hop.line)

    def has_room(self, units: tuple[Unit, ...]) -> bool:
        every = {*self.hops, *units}
        files = {unit.path for unit in every} - {unit.path for unit in self.shown}
        return len(every) <= self.room.units and len(files) <= self.room.files

    def is_new(self, unit: Unit) -> bool:
        return unit not in self.hops and unit not in self.shown

    def shrink(self, room: Room) -> None:
        """Drop the branches that were added last, which are the weakest."""
        self.room = room
        for unit in reversed(list(self.hops)):
            if not self.has_room(()) and unit not in self.trunk and not self.below(unit):
                del self.hops[unit]

    def add(self, path: Path, share: float = 1.0) -> None:
        self.hops.setdefault(path.units[0], None)
        self.hops |= {hop.target: hop for hop in path.hops}
        self.value += share * path.value
        self.lacking = path.lacking

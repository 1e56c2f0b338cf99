"""Which suspects to show, each with its best clue and its telling line."""

from collections import defaultdict
from dataclasses import dataclass, field

from ....codebase.web.hops.units import Unit
from ....config.weights import load_weights
from .clues import DECISIVE, INDIRECT, Clue, ClueKind
from .ranking import Suspects

IN_FULL = 5
_MOST_FILES, _MOST_DECISIVE, _MOST_CALLERS = 10, 4, 2
# How many more units of a file are named: for the first file, for one in full, and for one in a line.
_OTHERS_FIRST, _OTHERS, _OTHERS_BRIEFLY = 5, 3, 2
# Beside a trace or a message's origin, a file is listed with this chance.
_LEAST_CHANCE = 0.005
# A unit is named with this share of the chance of its file's best.
_LEAST_SHARE = 0.04
# The strength from which an indirect clue is worth giving as a reason, and from which a call gets a unit named.
_LEAST_REASON, _STRONG_CALL = 0.2, 0.5
# These are worth a place of their own in the list, though a better suspect is in the same file.
_OWN_PLACE: tuple[ClueKind, ...] = (*DECISIVE, "writes the same state")


@dataclass
class Suspect:
    unit: Unit
    # The clue that speaks most for it, if there is one.
    clue: Clue | None
    line: int
    # The chance that the fault is in its file.
    chance: float
    # Lesser suspects in its file.
    others: list[Unit] = field(default_factory=list[Unit])


def choose(suspects: Suspects) -> list[Suspect]:
    """What a trace points to, and then the best unit of each of the likeliest files."""
    chances = suspects.chances()
    units = _by_trace(suspects, chances)
    by_file: defaultdict[str, float] = defaultdict(float)
    in_file: defaultdict[str, list[Unit]] = defaultdict(list)
    for unit, chance in chances.items():
        by_file[unit.path] += chance
        # Beside a trace, shared words say too little.
        if unit not in units and (not units or suspects.clues.get(unit, {}).keys() - set(INDIRECT)):
            in_file[unit.path].append(unit)
    paths = {unit.path for unit in units}
    is_placed = units or any(is_only_origin(unit, suspects) for unit in list(chances)[:1])
    for path in sorted(in_file, key=lambda path: (-round(by_file[path], 6), path)):
        best, *rest = in_file[path]
        is_caller = "calls the message's writer" in suspects.clues.get(best, ())
        is_worthy = not is_placed or is_caller or by_file[path] >= _LEAST_CHANCE
        if path not in paths and len(paths) < _MOST_FILES and is_worthy:
            paths.add(path)
            units += [best, *(unit for unit in rest if is_only_origin(unit, suspects))]
            in_file[path] = [unit for unit in rest if not is_only_origin(unit, suspects)]
    chosen = [_suspect(unit, by_file[unit.path], suspects) for unit in units]
    for position, suspect in enumerate(chosen):
        most = _OTHERS_FIRST if position == 0 else _OTHERS if position < IN_FULL else _OTHERS_BRIEFLY
        others = (unit for unit in in_file.pop(suspect.unit.path, []) if unit.kind not in ("file", "template"))
        least = _LEAST_SHARE * chances[suspect.unit]
        suspect.others = [unit for unit in others if chances[unit] >= least or _is_pointed_at(unit, suspects)][:most]
    return chosen


def is_only_origin(unit: Unit, suspects: Suspects) -> bool:
    origin = suspects.clues.get(unit, {}).get("writes the message")
    return origin is not None and origin.strength == 1


def _by_trace(suspects: Suspects, chances: dict[Unit, float]) -> list[Unit]:
    """The best of each kind, then the second best, and then the nearest frames."""
    by_kind = [[unit for unit in chances if kind in suspects.clues.get(unit, ())] for kind in _OWN_PLACE]
    ordered = (own[position] for position in (0, 1) for own in by_kind if position < len(own))
    units = list(dict.fromkeys(ordered))[:_MOST_DECISIVE]
    callers = [frame.unit for frame in suspects.trace.frames if frame.unit in chances and frame.unit not in units]
    return [*units, *callers[:_MOST_CALLERS]][:IN_FULL]


def _is_pointed_at(unit: Unit, suspects: Suspects) -> bool:
    """Whether it is worth naming though its words say little."""
    clues = suspects.clues.get(unit, {})
    is_called = "called by a suspect" in clues and clues["called by a suspect"].strength >= _STRONG_CALL
    return is_called or any(clue.line and clue.kind != "could raise the error" for clue in clues.values())


def _suspect(unit: Unit, chance: float, suspects: Suspects) -> Suspect:
    weights, has_words = load_weights("suspect"), bool(suspects.likeness.words_of(unit))

    def order(clue: Clue) -> tuple[bool, bool, bool, float]:
        return clue.kind not in _OWN_PLACE, not clue.line, clue.kind in INDIRECT, -weights[clue.kind] * clue.strength

    clues = sorted(suspects.clues.get(unit, {}).values(), key=order)
    telling = (clue for clue in clues if clue.kind not in INDIRECT or clue.strength >= _LEAST_REASON or not has_words)
    line = next((clue.line for clue in clues if clue.line), 0) or suspects.likeness.telling_line(unit)
    return Suspect(unit, next(telling, None), line, chance)

"""Choosing the suspects to show, and saying why."""

from collections import defaultdict
from dataclasses import dataclass, field

from ....codebase.codebase import Codebase
from ....codebase.web.hops.units import Unit
from ....config.weights import load_weights
from ....config.wording import code, counted, listed
from ...core.excerpts import excerpt
from ...core.request import Request
from ...core.results import Answer, Certainty, Claim, Observation
from .changes import last_changes
from .clues import DECISIVE, INDIRECT, Clue, ClueKind, title
from .ranking import Suspects

_IN_FULL, _MOST_FILES = 5, 10
_MOST_DECISIVE, _MOST_CALLERS = 4, 2
# How many more units of a file are named: for the first file, for one in full, and for one in a line.
_OTHERS_FIRST, _OTHERS, _OTHERS_BRIEFLY = 5, 3, 2
# A file is listed with this chance, and a unit beside it with this share of the chance of the file's best.
_LEAST_CHANCE, _LEAST_SHARE = 0.005, 0.02
# The first file's chance from which an answer with a clue is likely, and below which nothing stands out.
_LIKELY_CHANCE, _FAINT_CHANCE = 0.65, 0.35
_WORDS_SHOWN = 4
# A call from a faint suspect is not worth giving as a reason.
_LEAST_CALL, _STRONG_CALL = 0.15, 0.5
# These are worth a place of their own in the list, though a better suspect is in the same file.
_OWN_PLACE: tuple[ClueKind, ...] = (*DECISIVE, "writes the same state")
_TIES: tuple[ClueKind, ...] = ("failing line", "writes the message", "entry")
_ADVICE = "A stack trace, the exact message, or the URL or command that fails would narrow it down."


@dataclass
class Suspect:
    unit: Unit
    # The clue that speaks most for it, if there is one.
    clue: Clue | None
    line: int
    # Lesser suspects in its file.
    others: list[Unit] = field(default_factory=list[Unit])


def diagnose(request: Request, codebase: Codebase) -> Answer | None:
    suspects = Suspects(request, codebase)
    chances = suspects.chances()
    if not chances or _is_about_something_else(request.focus.subject.absent, suspects):
        return None
    by_file: defaultdict[str, float] = defaultdict(float)
    for unit, chance in chances.items():
        by_file[unit.path] += chance
    chosen = _chosen(suspects, chances, by_file)
    first = chosen[0]
    certainty = _certainty(first, suspects, by_file[first.unit.path])
    is_open = certainty == "guess" and by_file[first.unit.path] < _FAINT_CHANCE
    claims = [_in_full(suspect, suspects, codebase) for suspect in chosen[:_IN_FULL]]
    claims += [_in_a_line(suspect, codebase) for suspect in chosen[_IN_FULL:]]
    near = [(suspect.unit, suspect.line) for suspect in chosen[:2] if suspect.unit.path == first.unit.path]
    shown = [first, *(suspect for suspect in chosen[1:2] if suspect.clue and suspect.clue.kind in DECISIVE)]
    return Answer(
        summary=("No function stands out. " if is_open else "") + _summary(chosen, certainty, suspects, codebase),
        certainty=certainty,
        claims=[*claims, *last_changes(near, codebase)],
        excerpts=[excerpt(suspect.unit.path, suspect.line, codebase) for suspect in shown],
        unfollowed=_unfollowed(suspects),
        advice="" if certainty == "sure" or suspects.trace.frames else _ADVICE,
        # Search's best files were all weighed.
        is_exhaustive=True,
    )


def _is_about_something_else(absent: list[str], suspects: Suspects) -> bool:
    """A reporter's plain words are often in no file. A missing name counts, unless something else is found here."""
    is_tied = any(kind in clues for clues in suspects.clues.values() for kind in _TIES)
    return not is_tied and any(not (word.isalpha() and word.islower()) for word in absent)


def _chosen(suspects: Suspects, chances: dict[Unit, float], by_file: dict[str, float]) -> list[Suspect]:
    """What a trace points to, and then the best unit of each of the likeliest files."""

    def having(kind: ClueKind) -> list[Unit]:
        return [unit for unit in chances if kind in suspects.clues.get(unit, ())]

    best, second = ([unit for kind in _OWN_PLACE for unit in having(kind)[at : at + 1]] for at in (0, 1))
    units = list(dict.fromkeys([*best, *second]))[:_MOST_DECISIVE]
    frames = [frame.unit for frame in suspects.trace.frames if frame.unit in chances]
    units += [unit for unit in frames if unit not in units][: min(_MOST_CALLERS, _IN_FULL - len(units))]
    in_file: defaultdict[str, list[Unit]] = defaultdict(list)
    for unit in chances:
        # Beside a trace, shared words say too little.
        if unit not in units and (not frames or suspects.clues.get(unit, {}).keys() - set(INDIRECT)):
            in_file[unit.path].append(unit)
    paths = {unit.path for unit in units}
    for path in sorted(in_file, key=lambda path: (-round(by_file[path], 6), path)):
        if path not in paths and len(paths) < _MOST_FILES and by_file[path] >= _LEAST_CHANCE:
            paths.add(path)
            units.append(in_file[path].pop(0))
    for unit in having("writes the message"):
        if (
            unit in in_file[unit.path]
            and unit.path in paths
            and suspects.clues[unit]["writes the message"].strength == 1
        ):
            in_file[unit.path].remove(unit)
            units.insert(1 + [other.path for other in units].index(unit.path), unit)
    chosen = [_suspect(unit, suspects) for unit in units]
    for position, suspect in enumerate(chosen):
        most = _OTHERS_FIRST if position == 0 else _OTHERS if position < _IN_FULL else _OTHERS_BRIEFLY
        rest = (unit for unit in in_file.pop(suspect.unit.path, []) if unit.kind not in ("file", "template"))
        least = _LEAST_SHARE * chances[suspect.unit]
        suspect.others = [unit for unit in rest if chances[unit] >= least or _is_pointed_at(unit, suspects)][:most]
    return chosen


def _is_pointed_at(unit: Unit, suspects: Suspects) -> bool:
    """Whether it is worth naming though its words say little."""
    clues = suspects.clues.get(unit, {})
    is_called = "called by a suspect" in clues and clues["called by a suspect"].strength >= _STRONG_CALL
    return is_called or any(clue.line and clue.kind != "could raise the error" for clue in clues.values())


def _suspect(unit: Unit, suspects: Suspects) -> Suspect:
    weights, said = load_weights("suspect"), suspects.likeness.words_of(unit)
    own = suspects.clues.get(unit, {}).values()
    clues = sorted(
        (clue for clue in own if clue.kind not in INDIRECT or clue.strength >= _LEAST_CALL or not said),
        key=lambda clue: (
            clue.kind not in _OWN_PLACE,
            clue.line == 0,
            clue.kind in INDIRECT,
            -weights[clue.kind] * clue.strength,
        ),
    )
    clue = clues[0] if clues else None
    return Suspect(unit, clue, clue.line if clue and clue.line else suspects.likeness.telling_line(unit))


def _certainty(first: Suspect, suspects: Suspects, chance: float) -> Certainty:
    if suspects.trace.frames:
        return "sure" if suspects.trace.frames[0].is_exact else "likely"
    if first.clue is None or first.clue.kind in INDIRECT or chance < _LIKELY_CHANCE:
        return "guess"
    origin = suspects.clues[first.unit].get("writes the message")
    return "sure" if origin and origin.strength == 1 and suspects.errors else "likely"


def _reason(suspect: Suspect, suspects: Suspects) -> str:
    clue, said = suspect.clue, suspects.likeness.words_of(suspect.unit)[:_WORDS_SHOWN]
    having = "has the report's " + ("words " if len(said) > 1 else "word ") + listed(f'"{word}"' for word in said)
    if clue is None:
        return f"it {having}" if said else "it has words of the same meaning as the report's"
    if clue.kind in INDIRECT and said:
        return f"it {having}, and {clue.reason}"
    is_enough = clue.line and clue.kind != "could raise the error"
    return clue.reason if is_enough or clue.kind in DECISIVE or not said else f"{clue.reason}, and it {having}"


def _summary(chosen: list[Suspect], certainty: Certainty, suspects: Suspects, codebase: Codebase) -> str:
    def placed(suspect: Suspect) -> str:
        return f"{title(suspect.unit)} at {code(codebase.evidence(suspect.unit.path, suspect.line).place)}"

    opening = "The best guess is" if certainty == "guess" else "Look first at"
    summary = f"{opening} {placed(chosen[0])}: {_reason(chosen[0], suspects)}."
    decisive = (suspect for suspect in chosen[1:] if suspect.clue and suspect.clue.kind in DECISIVE[1:])
    if second := next(decisive, None):
        summary += f" Then see {placed(second)}: {_reason(second, suspects)}."
    return summary


def _in_full(suspect: Suspect, suspects: Suspects, codebase: Codebase) -> Claim:
    name = title(suspect.unit)
    text = f"{name[0].upper()}{name[1:]}: {_reason(suspect, suspects)}."
    if suspect.others:
        text += f" Also there: {listed((f'{_short(unit, suspect)} (line {unit.line})' for unit in suspect.others), 9)}."
    evidence = [codebase.evidence(suspect.unit.path, suspect.line)]
    return Claim(heading="Suspects", form="ranked", text=text, evidence=[place for place in evidence if place.quote])


def _in_a_line(suspect: Suspect, codebase: Codebase) -> Claim:
    names = listed([title(suspect.unit), *(_short(unit, suspect) for unit in suspect.others)])
    lines = [suspect.line if suspect.unit.kind in ("file", "template") else suspect.unit.line]
    evidence = [codebase.evidence(suspect.unit.path, line) for line in [*lines, *(u.line for u in suspect.others)]]
    return Claim(heading="Less likely", text=names, evidence=[place for place in evidence if place.quote])


def _short(unit: Unit, beside: Suspect) -> str:
    return code(unit.name) if unit.owner in (beside.unit.owner, beside.unit.name) else title(unit)


def _unfollowed(suspects: Suspects) -> list[Observation]:
    trace = suspects.trace
    if trace.written and not trace.frames:
        text = f"The trace has {counted(len(trace.written), 'frame')}, and none is in this repository's code."
    elif trace.frames and not trace.frames[0].is_exact:
        text = "The trace's lines are of built code or of another version, so its functions were found by name."
    else:
        return []
    return [Observation(text=text, evidence=[])]

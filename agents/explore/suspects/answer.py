"""The suspects in words: where to look first, why, and how sure that is."""

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.web.hops.units import Unit
from ....config.wording import code, counted, listed
from ....routing.subject import Subject
from ...core.excerpts import excerpt
from ...core.request import Request
from ...core.results import Answer, Certainty, Claim, Observation
from .changes import last_changes
from .choosing import IN_FULL, Suspect, choose, is_only_origin
from .clues import DECISIVE, INDIRECT, ClueKind, title
from .origins import quoted
from .ranking import Suspects

# The first file's chance from which an answer with a clue is likely, and below which nothing stands out.
_LIKELY_CHANCE, _FAINT_CHANCE = 0.65, 0.35
_WORDS_SHOWN = 4
_TIES: tuple[ClueKind, ...] = ("failing line", "writes the message", "entry")
_MESSAGE_CLUES: tuple[ClueKind, ...] = ("writes the message", "has a phrase", "could raise the error")
_POINTING: tuple[ClueKind, ...] = (*_MESSAGE_CLUES, "calls the message's writer", "raises the error", "named")
_ADVICE: dict[Certainty, str] = {
    "sure": "",
    "likely": "A suspect is no verdict: check it against the symptom.",
    "guess": "A stack trace, the exact message, or the URL or command that fails would narrow it down.",
}


def diagnose(request: Request, codebase: Codebase) -> Answer | None:
    suspects = Suspects(request, codebase)
    chosen = choose(suspects)
    if not chosen or _is_about_something_else(request.focus.subject, suspects):
        return None
    if all(_has_no_ground(suspect, suspects) for suspect in chosen[:IN_FULL]):
        return _without_suspects(chosen, codebase)
    first, certainty = chosen[0], _certainty(chosen[0], suspects)
    leading = [first, *(suspect for suspect in chosen[1:2] if _is_decisive(suspect))]
    near = [(suspect.unit, suspect.line) for suspect in leading if suspect.unit.path == first.unit.path]
    return Answer(
        summary=_summary(leading, certainty, suspects, codebase),
        certainty=certainty,
        claims=[
            *(_in_full(suspect, suspects, codebase) for suspect in chosen[:IN_FULL]),
            *(_in_a_line(suspect, codebase, "Less likely") for suspect in chosen[IN_FULL:]),
            # The history of a guess is noise.
            *([] if certainty == "guess" else last_changes(near, codebase)),
        ],
        excerpts=[excerpt(suspect.unit.path, suspect.line, codebase) for suspect in leading],
        unfollowed=_unfollowed(suspects, request.focus.subject.missing_texts),
        advice="" if suspects.trace.frames else _ADVICE[certainty],
        # Search's best files were all weighed.
        is_exhaustive=True,
    )


def _without_suspects(chosen: list[Suspect], codebase: Codebase) -> Answer:
    return Answer(
        summary="There is no suspect: no function has more than one of the report's words.",
        certainty="guess",
        claims=[_in_a_line(suspect, codebase, "With one of its words") for suspect in chosen],
        advice="Name the feature as the code does, or give a stack trace, the exact message or the URL that fails.",
        is_exhaustive=True,
    )


def _is_about_something_else(subject: Subject, suspects: Suspects) -> bool:
    """A reporter's plain words are often in no file, and so are a message's. Only a missing name counts."""
    absent = [word for word in subject.absent if not any(word in text for text in subject.missing_texts)]
    is_tied = any(kind in clues for clues in suspects.clues.values() for kind in _TIES)
    return not (is_tied or suspects.errors) and any(not (word.isalpha() and word.islower()) for word in absent)


def _is_decisive(suspect: Suspect) -> bool:
    return suspect.clue is not None and suspect.clue.kind in DECISIVE


def _is_faint(suspect: Suspect) -> bool:
    return suspect.chance < _FAINT_CHANCE and not _is_decisive(suspect)


def _has_no_ground(suspect: Suspect, suspects: Suspects) -> bool:
    """One shared word is chance, unless the function is named for it."""
    is_pointed_at = suspect.clue is not None and suspect.clue.kind not in INDIRECT
    said = suspects.likeness.words_of(suspect.unit)
    is_named_for_it = not set(words.stems(" ".join(said))).isdisjoint(words.stems(suspect.unit.name))
    return not (is_pointed_at or is_named_for_it or len(said) > 1)


def _certainty(first: Suspect, suspects: Suspects) -> Certainty:
    if _is_decisive(first):
        return "sure" if suspects.trace.frames[0].is_exact else "likely"
    # A route or a command leads to much, so it is words that choose among that.
    if first.clue is None or first.clue.kind not in _POINTING or first.chance < _LIKELY_CHANCE:
        return "guess"
    # A text on a page may be worded far from the fault. A logged error is written where it is noticed.
    return "sure" if suspects.errors and is_only_origin(first.unit, suspects) else "likely"


def _reason(suspect: Suspect, suspects: Suspects) -> str:
    clue, said = suspect.clue, suspects.likeness.words_of(suspect.unit)[:_WORDS_SHOWN]
    having = "has the report's " + ("words " if len(said) > 1 else "word ") + listed(f'"{word}"' for word in said)
    if clue is None:
        return f"it {having}" if said else "it has words of the same meaning as the report's"
    if clue.kind in INDIRECT and said:
        return f"it {having}, and {clue.reason}"
    is_enough = clue.line and clue.kind != "could raise the error"
    return clue.reason if is_enough or clue.kind in DECISIVE or not said else f"{clue.reason}, and it {having}"


def _summary(leading: list[Suspect], certainty: Certainty, suspects: Suspects, codebase: Codebase) -> str:
    opening = "The best guess is" if certainty == "guess" else "Look first at"
    sentences = ["No function stands out."] if _is_faint(leading[0]) else []
    for start, suspect in zip((opening, "Then see"), leading, strict=False):
        place = code(codebase.evidence(suspect.unit.path, suspect.line).place)
        named = place if suspect.unit.kind in ("file", "template") else f"{title(suspect.unit)} at {place}"
        sentences.append(f"{start} {named}: {_reason(suspect, suspects)}.")
    return " ".join(sentences)


def _in_full(suspect: Suspect, suspects: Suspects, codebase: Codebase) -> Claim:
    name = title(suspect.unit)
    text = f"{name[0].upper()}{name[1:]}: {_reason(suspect, suspects)}."
    if suspect.others:
        text += f" Also there: {', '.join(f'{_short(unit, suspect)}:{unit.line}' for unit in suspect.others)}."
    evidence = [codebase.evidence(suspect.unit.path, suspect.line)]
    return Claim(heading="Suspects", form="ranked", text=text, evidence=[place for place in evidence if place.quote])


def _in_a_line(suspect: Suspect, codebase: Codebase, heading: str) -> Claim:
    names = listed([title(suspect.unit), *(_short(unit, suspect) for unit in suspect.others)])
    lines = [suspect.line if suspect.unit.kind in ("file", "template") else suspect.unit.line]
    evidence = [codebase.evidence(suspect.unit.path, line) for line in [*lines, *(u.line for u in suspect.others)]]
    return Claim(heading=heading, text=names, evidence=[place for place in evidence if place.quote])


def _short(unit: Unit, beside: Suspect) -> str:
    return code(unit.name) if unit.owner in (beside.unit.owner, beside.unit.name) else title(unit)


def _unfollowed(suspects: Suspects, missing_texts: list[str]) -> list[Observation]:
    trace = suspects.trace
    messages = [message for error in suspects.errors for message in error.messages] or missing_texts
    is_placed = any(kind in clues for clues in suspects.clues.values() for kind in _MESSAGE_CLUES)
    if trace.written and not trace.frames:
        text = f"The trace has {counted(len(trace.written), 'frame')}, and none is in this repository's code."
    elif trace.frames and not trace.frames[0].is_exact:
        text = "The trace's lines are of built code or of another version, so its functions were found by name."
    elif not trace.frames and messages and not is_placed:
        text = f"No one place here was found to write {quoted(messages[0])}. It may come from a library."
    else:
        return []
    return [Observation(text=text, evidence=[])]

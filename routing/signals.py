"""What the repository, and the shape of a prompt, say about a task's size. Without evidence, nothing."""

import re

from pydantic import BaseModel

from ..codebase.codebase import Codebase
from .kinds import NEED_NO_RESEARCH, RequestKind
from .reach import reach_of
from .speech import Speech
from .subject import Subject

KIND = 5.0
PINPOINTED, SMALL_EDIT = -2.0, -3.0
_SMALL_EDITS = (
    *("typo", "misspelling", "spelling mistake", "label should", "this variable", "bump the version"),
    *("simple", "minor", "trivial", "tiny"),
)
_NO_SMALL_EDITS = ("minor version", "minor release", "next minor", "simple terms", "not * simple", "not simple")
_ADDING = ("add", "implement", "build", "create", "introduce", "support", "integrate")
_VERBS: dict[RequestKind, str] = {
    "explain": "explain",
    "impact": "foresee a change's impact",
    "diagnose": "diagnose",
    "change": "change code",
    "upgrade": "upgrade a library",
    "inventory": "list things",
    "assess": "assess",
    "review": "review",
}
_REPORTED_WORDS = 2
_A_LINE = re.compile(r"\w\.[a-z]{1,4}(?::|#L)\d+|\bline \d+")


class Signal(BaseModel):
    name: str
    value: float
    reason: str


def research_signals(kind: RequestKind, subject: Subject, codebase: Codebase) -> list[Signal]:
    """Kind and Reach, which carry the everyday requests that hold no trigger word."""
    if kind in NEED_NO_RESEARCH or small_edit(subject.utterance.asked):
        return []
    is_new_feature = kind == "change" and bool(subject.terms) and subject.utterance.asked.find(_ADDING) is not None
    is_found = _is_found(kind, subject)
    if not (is_found or is_new_feature):
        return []
    found = "is in the repository" if is_found else "is new here"
    signals = [Signal(name="kind", value=KIND, reason=f"it is a request to {_VERBS[kind]}, and its subject {found}")]
    reach = reach_of(kind, subject, codebase)
    return [*signals, Signal(name="reach", value=reach.points, reason=reach.reason)] if reach.points else signals


def _is_found(kind: RequestKind, subject: Subject) -> bool:
    match kind:
        case "inventory" | "assess":
            # The subject is the repository itself, and the words are the condition or the alternative.
            return bool(subject.terms)
        case "upgrade":
            return bool(subject.dependencies) or subject.is_found
        case "diagnose" | "change":
            # A report names the reporter's own things too, such as their browser, and a change names what is to come.
            return subject.is_found or len(subject.terms) - len(subject.unknown_words) >= _REPORTED_WORDS
        case _:
            return subject.is_found


def small_edit(asked: Speech) -> Signal | None:
    said = asked.find(_SMALL_EDITS, _NO_SMALL_EDITS)
    return Signal(name="small_edit", value=SMALL_EDIT, reason=f'"{said}" is a small edit') if said else None


def pinpointed(prose: str) -> Signal | None:
    """Someone who can name the line has done most of the research. A pasted traceback does not count."""
    found = _A_LINE.search(prose)
    return Signal(name="pinpointed", value=PINPOINTED, reason="the task names a line") if found else None

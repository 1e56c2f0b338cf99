"""What the repository, and the shape of a prompt, say about a task's size. Without evidence, nothing."""

import math
import re

from pydantic import BaseModel

from ..codebase.codebase import Codebase
from ..codebase.files.layers import layer_of
from ..codebase.files.roles import role_of
from ..codebase.search.ranking import rank_text
from ..config.wording import counted
from .kinds import NEED_NO_RESEARCH, RequestKind
from .speech import Speech
from .subject import Subject

KIND, MOST_REACH = 5.0, 15.0
PINPOINTED, SMALL_EDIT = -2.0, -3.0
# A file is likely while it has this share of the best one's chance.
LIKELY_SHARE = 0.2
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
_FILES_WEIGHED = 20
_REPORTED_WORDS = 2
_MAX_DEFINITIONS = 2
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
    # A report names the reporter's own things too, such as their browser.
    is_reported = kind == "diagnose" and len(subject.terms) - len(subject.unknown_words) >= _REPORTED_WORDS
    is_found = subject.is_found or is_reported
    if not (is_found or is_new_feature):
        return []
    found = "is in the repository" if is_found else "is new here"
    signals = [Signal(name="kind", value=KIND, reason=f"it is a request to {_VERBS[kind]}, and its subject {found}")]
    return [*signals, *filter(None, [_reach(subject, codebase)])]


def small_edit(asked: Speech) -> Signal | None:
    said = asked.find(_SMALL_EDITS, _NO_SMALL_EDITS)
    return Signal(name="small_edit", value=SMALL_EDIT, reason=f'"{said}" is a small edit') if said else None


def pinpointed(prose: str) -> Signal | None:
    """Someone who can name the line has done most of the research. A pasted traceback does not count."""
    found = _A_LINE.search(prose)
    return Signal(name="pinpointed", value=PINPOINTED, reason="the task names a line") if found else None


def _reach(subject: Subject, codebase: Codebase) -> Signal | None:
    """A point for each doubling of the files that the subject touches, and one for each layer beyond the first."""
    scores = list(rank_text(codebase, subject.utterance.text).scores.items())[:_FILES_WEIGHED]
    touched = {path for path, score in scores if score >= LIKELY_SHARE * scores[0][1]}
    for name in subject.names:
        if 0 < len(name.definitions) <= _MAX_DEFINITIONS and name.word not in {other.owner for other in subject.names}:
            touched.update(name.holders)
    paths = [path for path in touched if role_of(path) in ("source", "template")]
    layers = len(set(map(layer_of, paths)))
    points = min(MOST_REACH, float(math.floor(math.log2(len(paths))) + layers - 1)) if paths else 0.0
    reason = f"its subject touches {counted(len(paths), 'file')} in {counted(layers, 'layer')}"
    return Signal(name="reach", value=points, reason=reason) if points else None

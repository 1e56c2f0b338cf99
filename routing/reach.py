"""How many files and layers a request's subject touches."""

import math
from collections import Counter
from typing import NamedTuple

from ..codebase.codebase import Codebase
from ..codebase.files.layers import layer_of
from ..codebase.search.history import History, Likeness
from ..codebase.search.ranking import rank_text
from ..config.wording import counted
from .kinds import RequestKind
from .subject import Subject

MOST_POINTS = 15
# A file is likely while it has this share of the best one's chance.
_LIKELY_SHARE = 0.2
_FILES_WEIGHED = 10
# A companion changed with the likeliest file in this many of its latest commits.
_LATEST, _TOGETHER = 10, 3
_SIMILAR = 12
# Beside the similar commits, each weighted by its likeness, stands an imagined one of a single file with this weight.
_DOUBT = 0.3
_MAX_DEFINITIONS = 2
_REACHES_EVERY_USE = ("rename", "remove", "deprecate", "signature", "everywhere")


class Reach(NamedTuple):
    points: int
    reason: str


def reach_of(kind: RequestKind, subject: Subject, codebase: Codebase) -> Reach:
    """A point for each doubling of the files. Where they are known by name, layers count too."""
    # In other requests, naming a symbol is a sign of a small change.
    if kind == "impact" or subject.utterance.asked.find(_REACHES_EVERY_USE):
        owners = {name.owner for name in subject.names}
        names = [name for name in subject.names if 0 < len(name.definitions) <= _MAX_DEFINITIONS]
        if holders := {path for name in names if name.word not in owners for path in name.holders}:
            layers = len(set(map(layer_of, holders)))
            points = min(MOST_POINTS, math.floor(math.log2(len(holders))) + layers - 1)
            return Reach(points, f"its subject stands in {counted(len(holders), 'file')} in {counted(layers, 'layer')}")
    ranking = rank_text(codebase, subject.utterance.text)
    scores = list(ranking.scores.items())[:_FILES_WEIGHED]
    if not scores:
        return Reach(0, "")
    likely = {path for path, score in scores if score >= _LIKELY_SHARE * scores[0][1]}
    likely |= _companions(scores[0][0], codebase.history)
    usual = _usual_size(ranking.gathered.similar, codebase.history)
    # Files that are only likely count half.
    points = min(MOST_POINTS, math.floor(math.log2(len(likely)) / 2 + math.log2(usual)))
    history = f", and similar commits changed about {round(usual)}" if round(usual) > 1 else ""
    return Reach(points, f"it is likely to touch {counted(len(likely), 'file')}{history}")


def _companions(path: str, history: History) -> set[str]:
    together = Counter(other for commit in history.touching(path)[:_LATEST] for other in history.changes(commit))
    return {other for other, count in together.items() if count >= _TOGETHER}


def _usual_size(similar: Likeness, history: History) -> float:
    """A geometric mean, since a few commits are huge."""
    weights = {commit: (score / similar.ideal) ** 2 for commit, score in list(similar.commits.items())[:_SIMILAR]}
    logs = sum(weight * math.log(max(1, len(history.changes(commit)))) for commit, weight in weights.items())
    return math.exp(logs / (sum(weights.values()) + _DOUBT))

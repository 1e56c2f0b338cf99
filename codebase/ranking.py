"""Scoring files for a query. The index proposes, and the best candidates are then read."""

import math
from collections import defaultdict
from dataclasses import dataclass

from . import words
from .codebase import Codebase
from .index import Field, Hit
from .lookup import MAX_DEFINITIONS, definitions, named_files, named_things, rarity
from .query import Phrase, Query
from .roles import Role, role_of

# Each field's BM25 score is divided by that field's best, then weighted.
FIELD_WEIGHTS: dict[Field, float] = {"body": 1.0, "piece": 0.5, "location": 0.6, "names": 0.4}
NAMED_FILE = 6.0
DEFINES_NAMED_SYMBOL = 1.5
# For a class whose whole name is a word of the task, as `Invoice` is of "export invoices".
DEFINES_NAMED_THING = 0.6
# BM25 rewards one rare word. These reward having all of the task's words in one function, or in one name and its path.
COVERED_BY_PIECE = 1.5
COVERED_BY_NAME = 0.6
# BM25 also favours stubs, and changes are seldom made in those. Full marks from _LARGE_LINES.
SIZE = 1.2
# How much a kind of file counts when the task does not speak of that kind.
ROLE_WEIGHTS: dict[Role, float] = {
    "source": 1.0,
    "template": 0.75,
    "config": 0.55,
    "test": 0.5,
    "docs": 0.5,
    "style": 0.45,
    "migration": 0.45,
    "other": 0.35,
    "translation": 0.25,
    "generated": 0.1,
}
ROLE_ASKED_FOR = 1.05
_LARGE_LINES = 1000
_HITS: dict[Field, int] = {"body": 400, "piece": 1200, "location": 400, "names": 400}
_CANDIDATES_READ = 40
_PIECES_READ = 3


@dataclass(frozen=True)
class Ranking:
    query: Query
    # Best first.
    scores: dict[str, float]
    pieces: dict[str, list[Hit]]
    named: frozenset[str]
    # By the terms' labels.
    rarities: dict[str, float]


def rank(codebase: Codebase, query: Query, roles: tuple[Role, ...] = ()) -> Ranking:
    scores, pieces = _by_words(codebase, query)
    named = named_files(codebase, query)
    for path, share in named.items():
        scores[path] += NAMED_FILE * share
    for name in query.names:
        defined = definitions(codebase, name)
        for path in {path for path, _ in defined} if len(defined) <= MAX_DEFINITIONS else ():
            scores[path] += DEFINES_NAMED_SYMBOL * _role_weight(path, query) / len(defined)
    things = named_things(codebase, query)
    for path in {path for _, path, _ in things}:
        scores[path] += DEFINES_NAMED_THING * max(term.weight for term, each, _ in things if each == path)

    def best_first() -> list[str]:
        return sorted((p for p in scores if not roles or role_of(p) in roles), key=lambda p: (-round(scores[p], 4), p))

    rarities = {term.label: rarity(codebase, term) for term in query.terms}
    present = [t for t in query.terms if len(t.own) == 1 and any(codebase.index.count("body", p) for p in t.phrases)]
    total = sum(term.weight * rarities[term.label] for term in present) or 1.0

    def covered(stems: Phrase) -> float:
        return sum(term.strength_in(stems) * rarities[term.label] for term in present) / total

    for path in best_first()[:_CANDIDATES_READ]:
        lines, place = codebase.lines(path), words.stems(path)
        texts = ("\n".join(lines[piece.line - 1 : piece.end]) for piece in pieces.get(path, [])[:_PIECES_READ])
        names = ("", *(symbol.name for symbol in codebase.facts(path).symbols))
        scores[path] += _role_weight(path, query) * (
            COVERED_BY_PIECE * max((covered(place + words.stems(text)) for text in texts), default=0.0)
            + COVERED_BY_NAME * max(covered(place + words.stems(name)) for name in names)
            + SIZE * min(1.0, math.log(1 + len(lines), _LARGE_LINES))
        )
    return Ranking(query, {path: scores[path] for path in best_first()}, pieces, frozenset(named), rarities)


def _by_words(codebase: Codebase, query: Query) -> tuple[defaultdict[str, float], dict[str, list[Hit]]]:
    scores: defaultdict[str, float] = defaultdict(float)
    pieces: dict[str, list[Hit]] = {}
    for field, weight in FIELD_WEIGHTS.items():
        best: dict[str, float] = {}
        for hit in codebase.index.find(field, [term.phrases for term in query.terms], _HITS[field]):
            best.setdefault(hit.path, hit.score * _role_weight(hit.path, query))
            if field == "piece":
                pieces.setdefault(hit.path, []).append(hit)
        top = max(best.values(), default=0.0)
        for path, score in best.items():
            scores[path] += weight * score / top
    return scores, pieces


def _role_weight(path: str, query: Query) -> float:
    role = role_of(path)
    return (ROLE_ASKED_FOR if role in query.roles else ROLE_WEIGHTS[role]) * (query.bias(path) if query.bias else 1.0)

"""Choosing the candidates for a task, and collecting all signals for them."""

import math
from collections import defaultdict
from dataclasses import dataclass

from ...files.roles import Role, role_of
from ..corpus import Corpus
from ..history import Likeness
from ..query import Query
from .mentions import Mentions, by_mentions
from .scale import PRODUCT, Signals, shares
from .surroundings import Ties, by_history, by_kind, by_leaders
from .text import Words, by_words

# A first, rough order picks the candidates and the leaders. It is not fitted, so that no fold of a
# cross-validation learns from another through it. Signals that are not listed count once.
_ROUGH_WEIGHTS = {
    "named file": 2.5,
    "first line in its commits": 1.5,
    "defines a named member": 1.5,
    "several functions": 0.5,
    "words in symbol names": 0.5,
    "words in its commits": 0.5,
    "defines a name of the first line": 0.5,
    "in the stack trace": 0.5,
}
_CANDIDATES = 80
OF_ANY_KIND, _OF_EACH_KIND = 30, 8
_LEADERS = 5
# A bias is a share of a score, and scores are logarithms of odds.
_BIAS_STRENGTH = 4


@dataclass(frozen=True)
class Gathered:
    query: Query
    candidates: list[str]
    signals: Signals
    words: Words
    mentions: Mentions
    # The commits that are like the first line.
    similar: Likeness
    ties: Ties
    # By path: what the query's bias adds to the score.
    offsets: dict[str, float]


def gather(codebase: Corpus, query: Query, roles: tuple[Role, ...] = (), least: int = 0) -> Gathered:
    """With `roles`, only files of those kinds are candidates. There are at least `least`, if so many match."""
    words, mentions, history = by_words(codebase, query, roles), by_mentions(codebase, query, roles), codebase.history
    headline = history.like(term.phrases for term in query.headline)
    whole = headline if query.terms == query.headline else history.like(term.phrases for term in words.terms)
    signals = words.signals | mentions.signals | by_history(history, headline, whole)
    rough: defaultdict[str, float] = defaultdict(float)
    for name, signal in signals.items():
        weight = _ROUGH_WEIGHTS.get(name, 1.0)
        for path, value in signal.items():
            rough[path] += weight * value
    offsets = {path: _BIAS_STRENGTH * math.log(query.bias(path)) for path in rough} if query.bias else {}
    by_role: defaultdict[Role, list[str]] = defaultdict(list)
    order = sorted(rough, key=lambda path: (-round(rough[path] + offsets.get(path, 0.0), 4), path))
    order = [path for path in order if (not roles or role_of(path) in roles) and path not in codebase.own_reports]
    for path in order:
        by_role["source" if role_of(path) in PRODUCT else role_of(path)].append(path)
    others = [path for paths in by_role.values() for path in paths[:_OF_EACH_KIND]]
    candidates = list(dict.fromkeys([*by_role["source"][:_CANDIDATES], *order[: max(OF_ANY_KIND, least)], *others]))
    leaders, tests = (shares({path: rough[path] for path in by_role[role][:_LEADERS]}) for role in ("source", "test"))
    around, ties = by_leaders(codebase, candidates, leaders, tests)
    signals |= around | by_kind(query, candidates)
    return Gathered(query, candidates, signals, words, mentions, headline, ties, offsets)

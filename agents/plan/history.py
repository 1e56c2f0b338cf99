"""What earlier commits say about a task."""

import math
from collections import Counter

from ...cache.git import Commit
from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.query import parse_query

_SIMILAR = 12
# A commit is similar when its subject has this share of the task's words, weighted by their rarity.
_SIMILAR_SHARE = 0.4
_MIN_TOGETHER = 3
_TOGETHER_SHARE = 0.5


def similar_commits(codebase: Codebase, text: str) -> list[Commit]:
    terms = [term for term in parse_query(text.partition("\n")[0]).terms if len(term.own) == 1]
    subjects = [words.stems(commit.subject) for commit in codebase.history]
    hits = [[term.strength_in(subject) for subject in subjects] for term in terms]
    weights = [math.log(1 + len(subjects) / sum(map(bool, row))) if any(row) else 0.0 for row in hits]
    scores = [sum(row[at] * weight for row, weight in zip(hits, weights, strict=True)) for at in range(len(subjects))]
    enough = [at for at, score in enumerate(scores) if score and score >= _SIMILAR_SHARE * sum(weights)]
    return [codebase.history[at] for at in sorted(enough, key=lambda at: -scores[at])[:_SIMILAR]]


def changed_with(codebase: Codebase, path: str) -> list[tuple[str, int, int]]:
    """Return the files that usually change with `path`, each with how often, and how often `path` changed at all."""
    commits = [commit for commit in codebase.history if path in commit.paths]
    together = Counter(
        other for commit in commits for other in commit.paths if other != path and other in codebase.files
    )
    least = max(_MIN_TOGETHER, _TOGETHER_SHARE * len(commits))
    return [(other, count, len(commits)) for other, count in together.most_common() if count >= least]

"""What earlier commits say about a task."""

from ...cache.git import Commit
from ...codebase.codebase import Codebase
from ...codebase.query import parse_query

_SIMILAR = 12
# A commit is similar when its subject has this share of the task's words, weighted by their rarity.
_SIMILAR_SHARE = 0.4
_MIN_TOGETHER = 3
_TOGETHER_SHARE = 0.5


def similar_commits(codebase: Codebase, text: str) -> list[Commit]:
    history = codebase.history
    like = history.like(term.phrases for term in parse_query(text).headline)
    return [history.commit(at) for at, score in like.commits.items() if score >= _SIMILAR_SHARE * like.ideal][:_SIMILAR]


def changed_with(codebase: Codebase, path: str) -> list[tuple[str, int, int]]:
    """Return the files that usually change with `path`, each with how often, and how often `path` changed at all."""
    total = len(codebase.history.touching.get(path, ()))
    least = max(_MIN_TOGETHER, _TOGETHER_SHARE * total)
    return [(other, count, total) for other, count in codebase.history.together(path).most_common() if count >= least]

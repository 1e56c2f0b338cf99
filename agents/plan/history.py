"""What earlier commits say about a task."""

from collections.abc import Iterator

from ...cache.git import Commit
from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.roles import role_of
from ...codebase.search.history import History, Likeness
from ...codebase.search.query import parse_query
from ...config.wording import counted
from ..core.focus.way import Way
from ..core.results import Step

_SIMILAR = 12
# A commit is similar when its subject has this share of the task's words, weighted by their rarity.
_SIMILAR_SHARE = 0.4
_MODEL_SHARE = 0.7
# A habit shows in a file's latest commits.
_LATEST = 30
_MIN_TOGETHER, _TOGETHER_SHARE = 2, 0.15
_SUBJECT_CHARACTERS = 80


def similar_commits(codebase: Codebase, text: str) -> list[Commit]:
    history = codebase.history
    like = history.like(term.phrases for term in parse_query(text).headline)
    return [history.commit(at) for at, score in like.commits.items() if score >= _SIMILAR_SHARE * like.ideal][:_SIMILAR]


def closest_change(history: History, like: Likeness, path: str) -> Iterator[Step]:
    """A commit that has most of the task's words and changed the likeliest file, and others with it."""
    close = (history.commit(at) for at, score in like.commits.items() if score >= _MODEL_SHARE * like.ideal)
    if commit := next((commit for commit in close if path in commit.paths and len(commit.paths) > 1), None):
        subject = commit.short_subject(_SUBJECT_CHARACTERS)
        action = f'Read the closest earlier change, "{subject}". It touched {counted(len(commit.paths), "file")}.'
        yield Step(action=action, paths=[], command=f"git show {commit.id}")


def introduction(history: History, way: Way) -> Iterator[Step]:
    """The earliest commit that has a sibling's name in its subject and changed most of the code on its way."""
    paths = [path for path in way.paths if role_of(path) in ("source", "template")]
    said = set(words.stems(way.name))
    for commit in map(history.commit, reversed(history.touching(way.path))):
        shared = sum(path in commit.paths for path in paths)
        if shared >= max(_MIN_TOGETHER, len(paths) / 2) and said.issubset(words.stems(commit.subject)):
            subject = commit.short_subject(_SUBJECT_CHARACTERS)
            action = f'Compare with the commit "{subject}", which changed {shared} of the same files.'
            yield Step(action=action, paths=[], command=f"git show {commit.id}")
            return


def habit(history: History, path: str, among: list[str]) -> tuple[str, str] | None:
    """The file of `among` whose commits most often change `path` too, and how often in words."""
    counts: list[tuple[float, str, str]] = []
    for other in among:
        latest = history.touching(other)[:_LATEST]
        together = sum(path in history.changes(at) for at in latest)
        if together >= max(_MIN_TOGETHER, _TOGETHER_SHARE * len(latest)):
            counts.append((together / len(latest), other, f"{together} of {len(latest)} commits"))
    return max(counts)[1:] if counts else None

"""What earlier commits say: which were like a task, and which files change together."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pydantic import TypeAdapter

from ...cache import git
from ...cache.keys import key
from ...cache.snapshot import Snapshot
from ...cache.store import Store
from ...config.limits import HISTORY_COMMITS
from ...config.version import fingerprint
from ..files import words
from ..files.secrets import masked

# A word in more than this share of the subjects, and in more than this many, says nothing about any.
_COMMON_SHARE, _COMMON_COUNT = 1 / 12, 25
_SIMILAR = 40
_ID_CHARACTERS = 12
_USUAL_WORDS = 10
# These keep a word or a file that history has seen once from proving anything.
_PRIOR_SAYINGS, _PRIOR_CHANGES, _TRUST = 5, 10, 0.3


class Log(NamedTuple):
    """Commits in columns, newest first, since a few long texts load far faster than thousands of objects."""

    head: str = ""
    paths: tuple[str, ...] = ()
    # The rest have a line for each commit.
    ids: str = ""
    subjects: str = ""
    # The stems of each subject, with a space before and after each.
    stems: str = ""
    # Positions in `paths`.
    changes: str = ""
    # This has a line for each path: the positions of its commits.
    touching: str = ""


class Likeness(NamedTuple):
    # The commits most like a task, best first, by their positions.
    commits: dict[int, float]
    # By path: how much likelier than usual a commit is to change the file when its subject has the task's words.
    files: dict[str, float]
    # What a commit of usual length would score with all of the task's words that any subject has.
    ideal: float


_LOG = TypeAdapter(Log)


def read_log(snapshot: Snapshot, store: Store) -> Log:
    """After a commit or a switch of branch, git is asked only about the commits that the stored log lacks."""
    root, head = snapshot.root, snapshot.commit
    if head is None:
        return Log()
    # The oldest commit of a shallow clone seems to add every file, so nothing is kept when the clone is deepened.
    version = fingerprint("cache", "codebase", "config")
    name = key("history", root=str(root), boundary=snapshot.shallow_boundary, version=version)
    stored = store.get(name, _LOG) or Log()
    if stored.head == head:
        return stored
    known = {
        commit: (subject, stems, tuple(stored.paths[int(at)] for at in changed.split()))
        for commit, subject, stems, changed in zip(
            *map(_lines, (stored.ids, stored.subjects, stored.stems, stored.changes)), strict=True
        )
    }
    wanted = {commit[:_ID_CHARACTERS]: commit for commit in git.ancestors(root, head, HISTORY_COMMITS)}
    fresh = git.read_commits(root, [whole for short, whole in wanted.items() if short not in known])
    # Masking thousands of subjects one by one would take far longer.
    safe = masked("".join(f"{commit.subject}\n" for commit in fresh)).text.split("\n")
    for commit, subject in zip(fresh, safe, strict=False):
        known[commit.id[:_ID_CHARACTERS]] = (subject, f" {' '.join(words.stems(subject))} ", commit.paths)
    rows = {commit: known[commit] for commit in wanted if commit in known}
    positions: dict[str, int] = {}
    changes = [[positions.setdefault(path, len(positions)) for path in row[2]] for row in rows.values()]
    touching: list[list[int]] = [[] for _ in positions]
    for commit, changed in enumerate(changes):
        for at in changed:
            touching[at].append(commit)
    columns = (rows, (row[0] for row in rows.values()), (row[1] for row in rows.values()))
    numbers = ((" ".join(map(str, numbers)) for numbers in lists) for lists in (changes, touching))
    log = Log(head, tuple(positions), *("".join(f"{line}\n" for line in lines) for lines in (*columns, *numbers)))
    store.put(name, log, _LOG, is_hot=True)
    return log


def _lines(column: str) -> list[str]:
    return column.split("\n")[:-1]


class History:
    """Only files that exist are spoken of. One that was moved keeps its past when its name is its own."""

    def __init__(self, log: Log, files: Collection[str]) -> None:
        self._log = log
        self._changed, self._touched, self._stems = _lines(log.changes), _lines(log.touching), _lines(log.stems)
        self._now = _whereabouts(log.paths, files)
        self._names: dict[str | None, list[int]] = {}
        for at, path in enumerate(self._now):
            self._names.setdefault(path, []).append(at)
        self._changes: dict[int, list[str]] = {}
        self._touching: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self._changed)

    def changes(self, position: int) -> list[str]:
        """The files that a commit changed."""
        if position not in self._changes:
            self._changes[position] = [path for at in self._changed[position].split() if (path := self._now[int(at)])]
        return self._changes[position]

    def touching(self, path: str) -> list[int]:
        """The positions of the commits that changed a file, newest first."""
        if path not in self._touching:
            lists = (self._touched[at] for at in self._names.get(path, ()))
            self._touching[path] = sorted(map(int, " ".join(lists).split()))
        return self._touching[path]

    def commit(self, position: int) -> git.Commit:
        return git.Commit(
            self._log.ids[position * (_ID_CHARACTERS + 1) :][:8],
            self._subjects[position],
            tuple(self.changes(position)),
        )

    def like(self, groups: Iterable[Mapping[tuple[str, ...], float]]) -> Likeness:
        """Each group holds the ways to say one thing, the task's own first."""
        commits: defaultdict[int, float] = defaultdict(float)
        files: defaultdict[str, float] = defaultdict(float)
        ideal = 0.0
        for phrase, weight in (next(iter(group.items())) for group in groups):
            saying = self._saying(phrase)
            if not 0 < len(saying) <= max(_COMMON_COUNT, _COMMON_SHARE * len(self)):
                continue
            worth = weight * math.log((1 + len(self)) / len(saying))
            ideal += worth
            for position in saying:
                commits[position] += worth
            shares: defaultdict[str, float] = defaultdict(float)
            for position in saying:
                share = self.share(position)
                for path in self.changes(position):
                    shares[path] += share
            for path, count in shares.items():
                usual = (len(self.touching(path)) + _PRIOR_CHANGES) / (len(self) + _PRIOR_CHANGES)
                files[path] += weight * math.log1p(_TRUST * count / (len(saying) + _PRIOR_SAYINGS) / usual)
        lengths = {at: self._stems[at].count(" ") / _USUAL_WORDS for at in commits}
        scores = {at: 2 * score / (1 + lengths[at]) for at, score in commits.items()}
        best = sorted(scores, key=lambda at: (-scores[at], at))[:_SIMILAR]
        return Likeness({at: scores[at] for at in best}, files, ideal)

    def share(self, position: int) -> float:
        """A commit of many files says less about each."""
        return max(1, len(self.changes(position)) - 1) ** -0.5

    def together(self, path: str) -> Counter[str]:
        """How often each other file changed in one commit with `path`."""
        return Counter(other for at in self.touching(path) for other in self.changes(at) if other != path)

    def _saying(self, phrase: tuple[str, ...]) -> list[int]:
        text, found = self._log.stems, list[int]()
        wanted, at, position = f" {' '.join(phrase)} ", 0, 0
        while (start := text.find(wanted, at)) >= 0:
            position += text.count("\n", at, start)
            found += [position] if self.changes(position) else []
            at = text.find("\n", start)
        return found

    @cached_property
    def _subjects(self) -> list[str]:
        return _lines(self._log.subjects)


def _whereabouts(paths: Sequence[str], files: Collection[str]) -> list[str | None]:
    """Where each path's file is now: in its place, or at the one other that ends in its name, or folder and name."""
    gone = {path.rpartition("/")[2] for path in paths if path not in files}
    by_ending: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for file in files:
        if file.rpartition("/")[2] in gone:
            parts = tuple(file.split("/"))
            for ending in {parts[-1:], parts[-2:]}:
                by_ending[ending].append(file)

    def moved(path: str) -> str | None:
        parts = tuple(path.split("/"))
        return next((found[0] for ending in (parts[-1:], parts[-2:]) if len(found := by_ending[ending]) == 1), None)

    return [path if path in files else moved(path) for path in paths]

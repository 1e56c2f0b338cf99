"""One repository at one moment: its files' text, facts, index and history, each loaded on first use."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from ..cache import git
from ..cache.caches import Caches
from ..cache.keys import key
from ..cache.snapshot import Skipped, Snapshot, take_snapshot
from ..config.home import Home
from ..config.limits import MAX_QUOTE_CHARACTERS
from ..config.settings import Settings
from ..config.version import fingerprint
from .evidence import Evidence
from .extract import extract
from .facts import FACTS, Facts
from .index import Entry, Index
from .languages import family_of, language_of
from .reading import Job, is_parsed, load, read_all
from .roles import Role, role_of

Progress = Callable[[str], None]

_HISTORY = TypeAdapter(list[git.Commit])
_FACTS_PER_WRITE = 200


def silent(_: str) -> None:
    """Progress that nobody watches."""


class Codebase:
    def __init__(
        self, snapshot: Snapshot, caches: Caches, progress: Progress = silent, processes: bool = False
    ) -> None:
        """`processes` allows parsing in other processes, which import the program's main module again."""
        self.snapshot = snapshot
        self.caches = caches
        # Files that no longer matched the snapshot when they were read. Results that saw them are not cached.
        self.changed: set[str] = set()
        self._progress = progress
        self._processes = processes
        self._lines: dict[str, list[str]] = {}
        self._facts: dict[str, Facts] = {}
        self._index: Index | None = None
        self._indexing = threading.Lock()

    @classmethod
    def open(
        cls, root: Path, home: Home, settings: Settings, progress: Progress = silent, processes: bool = False
    ) -> "Codebase":
        caches = Caches.open(home, settings, root)
        return cls(take_snapshot(root, settings.exclude, caches.facts), caches, progress, processes)

    @property
    def root(self) -> Path:
        return self.snapshot.root

    @property
    def files(self) -> dict[str, str]:
        """Content hashes by path."""
        return self.snapshot.files

    @property
    def is_whole(self) -> bool:
        """Whether every file could be read, and was as the snapshot has it."""
        return not self.changed and all(entry.lasting for entry in self.snapshot.skipped)

    def paths(self, *roles: Role, family: str | None = None) -> list[str]:
        return [p for p in self.files if role_of(p) in roles and (family is None or family_of(p) == family)]

    def lines(self, path: str) -> list[str]:
        """Only files of the snapshot can be read, so no path or link leads out of the repository."""
        if path not in self.files:
            return []
        if path not in self._lines:
            text, digest = load(self.root, path)
            if digest != self.files[path]:
                self.changed.add(path)
            self._lines[path] = text.split("\n")
        return self._lines[path]

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def evidence(self, path: str, line: int) -> Evidence:
        quote = "".join(self.lines(path)[line - 1 : line]).strip()
        return Evidence(path=path, line=line, quote=quote[:MAX_QUOTE_CHARACTERS])

    def confirms(self, evidence: Evidence) -> bool:
        lines = self.lines(evidence.path)
        return (
            bool(evidence.quote.strip())
            and 1 <= evidence.line <= len(lines)
            and evidence.quote in lines[evidence.line - 1]
        )

    def facts(self, path: str) -> Facts:
        if path not in self.files or not is_parsed(path):
            return Facts()
        if path not in self._facts:
            facts = self._stored_facts(path)
            if facts is None:
                facts = extract(path, self.text(path))
                if path not in self.changed:
                    self.caches.facts.put(_facts_key(path, self.files[path]), facts, FACTS)
            self._facts[path] = facts
        return self._facts[path]

    def skipped(self, examined: list[str]) -> list[Skipped]:
        """Files that were left out, and those of `examined` that parsed only in part."""
        partial = [path for path in examined if not self.facts(path).parsed]
        return self.snapshot.skipped + [Skipped(path=path, reason="parses only in part") for path in partial]

    @property
    def index(self) -> Index:
        with self._indexing:
            if self._index is None:
                folder = self.caches.index_folder(self.root)
                self._index = Index.open(folder, fingerprint("codebase", "config"), self.files, self._entries)
            return self._index

    @cached_property
    def history(self) -> list[git.Commit]:
        commit = self.snapshot.commit
        if commit is None:
            return []
        history_key = key("history", root=str(self.root), commit=commit, version=fingerprint("cache", "config"))
        commits = self.caches.results.get(history_key, _HISTORY)
        if commits is None:
            commits = git.recent_commits(self.root, commit)
            self.caches.results.put(history_key, commits, _HISTORY)
        return commits

    def _stored_facts(self, path: str) -> Facts | None:
        return self.caches.facts.get(_facts_key(path, self.files[path]), FACTS) if is_parsed(path) else None

    def _entries(self, paths: list[str]) -> Iterator[Entry]:
        jobs = [Job(path, self.files[path], self._stored_facts(path)) for path in paths]
        fresh: dict[str, bytes] = {}
        for done, (entry, facts) in enumerate(read_all(self.root, jobs, processes=self._processes), start=1):
            self._progress(f"Indexing {done:,} of {len(jobs):,} files")
            if entry.hash != self.files[entry.path]:
                self.changed.add(entry.path)
            if facts is not None:
                fresh[_facts_key(entry.path, entry.hash)] = facts
            if len(fresh) >= _FACTS_PER_WRITE or done == len(jobs):
                self.caches.facts.put_many(fresh)
                fresh.clear()
            yield entry


def _facts_key(path: str, digest: str) -> str:
    language = language_of(path)
    return key("facts", hash=digest, grammar=language and language.suffixes, version=fingerprint("codebase", "config"))

"""One repository at one moment: its files' text, facts, index and history, each loaded on first use."""

import threading
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from ..cache.caches import Caches
from ..cache.keys import key
from ..cache.snapshot import WITHHELD, Skipped, Snapshot, take_snapshot
from ..config.errors import HybridflowError
from ..config.home import Home
from ..config.limits import MAX_QUOTE_CHARACTERS
from ..config.settings import Settings
from ..config.version import fingerprint
from . import reading
from .analysis import TREE, Analysis, content_key
from .entries import Entry
from .evidence import Evidence
from .extract import FACTS, OUTLINE, outline_of
from .facts import Facts, Outline
from .history import History, read_log
from .index import Index
from .languages import family_of
from .languages.plain import plain_symbols
from .processes import Helper, can_fork, each
from .reading import Job, is_parsed, load
from .roles import Role, role_of
from .secrets import MASK, Secret, quotable

if TYPE_CHECKING:
    from .ranking import Ranking

T = TypeVar("T")
Progress = Callable[[str], None]

_RESULTS_PER_WRITE = 200
_QUICKLY_INDEXED = 30
# Starting processes costs about as much as parsing this many files, and copying this one as much as that many.
_WORTH_NEW_PROCESSES, _WORTH_COPIES = 250, 30
_FILES_PER_JOB = 12
# With fewer new files, a second process spends as long on reading what they import as it saves.
_WORTH_HELP = 250
# By path: the file's hash and its secrets.
_SECRETS = TypeAdapter(dict[str, tuple[str, tuple[Secret, ...]]])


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
        self.progress = progress
        self.processes = processes
        self._lines: dict[str, list[str]] = {}
        self._results: dict[tuple[str, str], Any] = {}
        self._remembered: dict[Hashable, Any] = {}
        self._parsed = 0
        # False once a run has prepared its files without the cache.
        self.uses_cache = True
        self.last_ranking: tuple[str, Ranking] | None = None
        self._index: Index | None = None
        self._history: History | None = None
        self._indexing, self._recalling = threading.Lock(), threading.Lock()

    @classmethod
    def open(
        cls,
        root: Path,
        home: Home,
        settings: Settings,
        progress: Progress = silent,
        processes: bool = False,
    ) -> "Codebase":
        caches = Caches.open(home, settings, root)
        return cls(take_snapshot(root, settings.exclude, caches.facts), caches, progress, processes)

    def at(self, snapshot: Snapshot) -> "Codebase":
        """The same repository at another moment."""
        return Codebase(snapshot, self.caches, self.progress, self.processes)

    @property
    def root(self) -> Path:
        return self.snapshot.root

    @property
    def files(self) -> dict[str, str]:
        """Content hashes by path."""
        return self.snapshot.files

    @cached_property
    def withheld(self) -> frozenset[str]:
        """Files such as `.env`, which the snapshot leaves out. Only their secrets are looked for, and quoted."""
        return frozenset(entry.path for entry in self.snapshot.skipped if entry.reason == WITHHELD)

    @property
    def is_whole(self) -> bool:
        """Whether every file could be read, and was as the snapshot has it."""
        return not self.changed and all(entry.lasting for entry in self.snapshot.skipped)

    def paths(self, *roles: Role, family: str | None = None) -> list[str]:
        return [p for p in self.files if role_of(p) in roles and (family is None or family_of(p) == family)]

    def lines(self, path: str) -> list[str]:
        """Only files of the snapshot can be read, so no path or link leads out of the repository."""
        return self._read(path) if path in self.files else []

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def evidence(self, path: str, line: int) -> Evidence:
        """A quote ends before a secret. For a line that holds nothing else, such as a key's, the one above speaks."""
        lines = self._read(path)
        while 1 < line <= len(lines) and MASK in lines[line - 1] and not quotable(lines[line - 1]):
            line = next((above for above in range(line - 1, 0, -1) if lines[above - 1].strip()), 1)
        quote = quotable("".join(lines[line - 1 : line]))
        return Evidence(path=path, line=line, quote=quote[:MAX_QUOTE_CHARACTERS])

    def confirms(self, evidence: Evidence) -> bool:
        lines = self._read(evidence.path)
        return (
            bool(evidence.quote.strip())
            and MASK not in evidence.quote
            and 1 <= evidence.line <= len(lines)
            and evidence.quote in lines[evidence.line - 1]
        )

    def secrets(self, paths: Iterable[str]) -> dict[str, tuple[Secret, ...]]:
        """The secrets of those files that have any. One entry of the cache knows all files that were seen before."""
        name = key("secrets", root=str(self.root), version=fingerprint("codebase", "config"))
        stored = (self.caches.facts.get(name, _SECRETS) if self.uses_cache else None) or {}
        known = {path: entry for path, entry in stored.items() if self.files.get(path) == entry[0]}
        found: dict[str, tuple[Secret, ...]] = {}
        for path in paths:
            if path in known:
                found[path] = known[path][1]
            elif path in self.files or path in self.withheld:
                _, digest, found[path] = load(self.root, path)
                if digest == self.files.get(path):
                    known[path] = (digest, found[path])
                elif path in self.files:
                    self.changed.add(path)
        if self.uses_cache and known != stored:
            self.caches.facts.put(name, known, _SECRETS)
        return {path: secrets for path, secrets in found.items() if secrets}

    def facts(self, path: str) -> Facts:
        if (FACTS.name, path) in self._results or (path in self.files and is_parsed(path)):
            return self.result(FACTS, path)
        return Facts()

    def outline(self, path: str) -> Outline:
        if (OUTLINE.name, path) not in self._results:
            if (FACTS.name, path) in self._results:
                self._results[OUTLINE.name, path] = outline_of(self.facts(path))
            elif not (path in self.files and is_parsed(path)):
                text = self.text(path) if role_of(path) in ("source", "test") else ""
                self._results[OUTLINE.name, path] = Outline(plain_symbols(path, text))
        return self.result(OUTLINE, path)

    def prepare_facts(self, paths: Iterable[str]) -> None:
        """Asking for many files' facts one by one would parse them on one core."""
        self.prepare([path for path in paths if is_parsed(path) and (FACTS.name, path) not in self._results], [FACTS])

    def store_facts(self, paths: Iterable[str]) -> None:
        """Parse the files that the cache does not know, and load no others."""
        self.prepare_facts(p for p in paths if is_parsed(p) and not self.caches.facts.has(FACTS.key(p, self.files[p])))

    @contextmanager
    def helped_by(self, work: Callable[[], object]) -> Generator[None]:
        """When much is new, let a spare core do some of the block's work. That comes back through the cache alone."""
        is_worth_it = self.processes and self.uses_cache and self._parsed >= _WORTH_HELP and can_fork()
        helper = Helper(lambda _: bool(work()), None, gives_way=True) if is_worth_it else None
        try:
            yield
        finally:
            if helper:
                helper.end()

    def remembered(self, name: Hashable, work: Callable[[], T]) -> T:
        """For what an agent would work out again in each round."""
        if name not in self._remembered:
            self._remembered[name] = work()
        return self._remembered[name]

    def result(self, analysis: Analysis[T], path: str) -> T:
        if (analysis.name, path) not in self._results:
            self.prepare([path], [analysis])
        return self._results[analysis.name, path]

    def prepare(
        self, paths: list[str], analyses: Sequence[Analysis[Any]], *, use_cache: bool = True, keep_trees: bool = False
    ) -> set[str]:
        """Have the results at hand for many files. Return the files whose results all came from the cache."""
        use_cache = self.uses_cache = self.uses_cache and use_cache
        missing: list[str] = []
        for path in paths:
            if all((one.name, path) in self._results for one in analyses):
                continue
            stored = {(one.name, path): self._stored(one, path) if use_cache else None for one in analyses}
            if None in stored.values():
                missing.append(path)
            else:
                self._results |= stored
        self._parsed += len(missing)
        work = partial(reading.analyse, self.root, analyses, keep_trees and use_cache)
        results = each(work, missing, processes=self._is_worth_processes(len(missing)), batch=_FILES_PER_JOB)
        with self._storing() as store:
            for done, (path, (digest, documents, tree)) in enumerate(zip(missing, results, strict=True), start=1):
                if len(paths) > 1:
                    self.progress(f"Parsing {done:,} of {len(missing):,} files")
                if digest != self.files[path]:
                    self.changed.add(path)
                if tree:
                    store(content_key(TREE, path, digest), tree)
                for analysis, document in zip(analyses, documents, strict=True):
                    self._results[analysis.name, path] = analysis.read(document)
                    if use_cache:
                        store(analysis.key(path, digest), document)
        return set(paths).difference(missing)

    def skipped(self, examined: list[str]) -> list[Skipped]:
        """Files that were left out, and those of `examined` that parsed only in part."""
        broken = [path for path in examined if not self.facts(path).parsed]
        return self.snapshot.skipped + [Skipped(path=path, reason="parses only in part") for path in broken]

    @property
    def index(self) -> Index:
        with self._indexing:
            if self._index is None:
                folder = self.caches.index_folder(self.root)
                self._index = Index.open(folder, fingerprint("codebase", "config"), self.files, self._entries)
            return self._index

    @property
    def is_indexed(self) -> bool:
        """Whether the index can be had without a wait: it is built, and few files have changed since."""
        stale = Index.stale_files(self.caches.index_folder(self.root), fingerprint("codebase", "config"), self.files)
        return stale is not None and stale <= _QUICKLY_INDEXED

    @property
    def history(self) -> History:
        with self._recalling:
            if self._history is None:
                self._history = History(read_log(self.root, self.snapshot.commit, self.caches.facts), self.files)
            return self._history

    def _read(self, path: str) -> list[str]:
        if path not in self._lines and (path in self.files or path in self.withheld):
            text, digest, _ = load(self.root, path)
            if digest != self.files.get(path, digest):
                self.changed.add(path)
            self._lines[path] = text.split("\n")
        return self._lines.get(path, [])

    def _read_history_quietly(self) -> None:
        """Whoever needs the history meets the same error again."""
        with suppress(HybridflowError, OSError):
            _ = self.history

    def _stored(self, analysis: Analysis[T], path: str) -> T | None:
        known = self._results.get((analysis.name, path))
        return known or self.caches.facts.read(analysis.key(path, self.files[path]), analysis.read)

    def _is_worth_processes(self, files: int) -> bool:
        return self.processes and files >= _WORTH_COPIES and (files >= _WORTH_NEW_PROCESSES or can_fork())

    @contextmanager
    def _storing(self) -> Generator[Callable[[str, bytes], None]]:
        """Store in batches, so that a run that is cut short has not parsed in vain."""
        fresh: dict[str, bytes] = {}

        def store(name: str, document: bytes) -> None:
            fresh[name] = document
            if len(fresh) >= _RESULTS_PER_WRITE:
                self.caches.facts.put_many(fresh)
                fresh.clear()

        yield store
        self.caches.facts.put_many(fresh)

    def _entries(self, paths: list[str]) -> Iterator[Entry]:
        jobs = [Job(path, self.files[path], self._stored(OUTLINE, path) if is_parsed(path) else None) for path in paths]
        processes = self._is_worth_processes(sum(job.known is None and is_parsed(job.path) for job in jobs))
        results = each(partial(reading.read_entry, self.root), jobs, processes=processes, batch=_FILES_PER_JOB)
        with self._storing() as store:
            for done, (entry, outline) in enumerate(results, start=1):
                if processes and done == 1:
                    # Search needs the history next, and git can read it while the files are parsed.
                    threading.Thread(target=self._read_history_quietly, daemon=True).start()
                self.progress(f"Indexing {done:,} of {len(jobs):,} files")
                if entry.hash != self.files[entry.path]:
                    self.changed.add(entry.path)
                if outline is not None:
                    store(OUTLINE.key(entry.path, entry.hash), outline)
                yield entry

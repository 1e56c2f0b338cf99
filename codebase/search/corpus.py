"""A repository as something to search: its index and its history, each loaded on first use."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial

from ...cache.caches import Caches
from ...cache.snapshot import Snapshot
from ...config.errors import HybridflowError
from ...config.version import fingerprint
from ..files import words
from ..processes import map_jobs
from ..program import Program
from ..semantic.uses import UseFinder
from ..syntax.extract import OUTLINE
from ..syntax.parsed import FILES_PER_JOB, Progress, silent
from ..syntax.reading import is_parsed
from ..web.sketch import SKETCH
from . import reading
from .entries import OWN_REPORT, WORD, Entry
from .history import History, read_log
from .index import Index
from .reading import Job

_QUICKLY_INDEXED = 30


class Corpus(Program):
    ALWAYS = (*Program.ALWAYS, SKETCH)

    def __init__(
        self, snapshot: Snapshot, caches: Caches, progress: Progress = silent, processes: bool = False
    ) -> None:
        super().__init__(snapshot, caches, progress, processes)
        self._index: Index | None = None
        self._history: History | None = None
        self._indexing, self._recalling = threading.Lock(), threading.Lock()

    @property
    def index(self) -> Index:
        with self._indexing:
            if self._index is None:
                folder = self.caches.index_folder(self.root)
                self._index = Index.open(folder, fingerprint("codebase", "config"), self.files, self._entries)
            return self._index

    @cached_property
    def uses(self) -> UseFinder:
        return UseFinder(self, self.resolver, self.imports, self.holding)

    def holding(self, name: str) -> list[str]:
        """The files that have a name as a whole word. Of `$user` and `#secret`, the sign does not count."""
        return self.index.holding("identifiers", (max(WORD.findall(words.unglued(name)), key=len, default=name),))

    @cached_property
    def own_reports(self) -> frozenset[str]:
        """The baselines and reports that hybridflow wrote into the repository."""
        return frozenset(self.index.holding("role", (OWN_REPORT,)))

    @property
    def is_indexed(self) -> bool:
        """Whether the index can be had without a wait: it is built, and few files have changed since."""
        stale = Index.stale_files(self.caches.index_folder(self.root), fingerprint("codebase", "config"), self.files)
        return stale is not None and stale <= _QUICKLY_INDEXED

    @property
    def history(self) -> History:
        with self._recalling:
            if self._history is None:
                self._history = History(read_log(self.snapshot, self.caches.facts), self.files)
            return self._history

    def _read_history_quietly(self) -> None:
        """Whoever needs the history meets the same error again."""
        with suppress(HybridflowError, OSError):
            _ = self.history

    def _entries(self, paths: list[str]) -> Iterator[Entry]:
        jobs = [Job(path, self.files[path], self._stored(OUTLINE, path) if is_parsed(path) else None) for path in paths]
        processes = self._is_worth_processes(sum(job.known is None and is_parsed(job.path) for job in jobs))
        results = map_jobs(partial(reading.read_entry, self.root), jobs, processes=processes, batch=FILES_PER_JOB)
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

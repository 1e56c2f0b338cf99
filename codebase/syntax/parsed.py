"""What the analyses of single files give for a repository, each result worked out once and cached by content."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, TypeVar

from ...cache.caches import Caches
from ...cache.snapshot import Skipped, Snapshot
from ..files.contents import Contents
from ..files.roles import role_of
from ..processes import can_fork, cores, map_jobs
from . import reading
from .analysis import TREE, Analysis, content_key
from .extract import FACTS, OUTLINE, outline_of
from .facts import Facts, Outline
from .held import HELD, HeldFile
from .languages.plain import plain_symbols
from .reading import is_parsed

T = TypeVar("T")
Progress = Callable[[str], None]

FILES_PER_JOB = 12
_RESULTS_PER_WRITE = 200
# Starting processes costs about as much as parsing this many files, and copying this one as much as that many.
_WORTH_NEW_PROCESSES, _WORTH_COPIES = 250, 30


def silent(_: str) -> None:
    """Progress that nobody watches."""


class ParsedFiles(Contents):
    # Whenever a file has to be parsed whole, these are worked out too, since parsing it again would cost more.
    ALWAYS: ClassVar[tuple[Analysis[Any], ...]] = (FACTS,)

    def __init__(
        self, snapshot: Snapshot, caches: Caches, progress: Progress = silent, processes: bool = False
    ) -> None:
        """`processes` allows parsing in other processes, which import the program's main module again."""
        super().__init__(snapshot, caches)
        self.progress = progress
        self.processes = processes
        self._results: dict[tuple[str, str], Any] = {}
        self._remembered: dict[Hashable, Any] = {}
        self.held = HELD.of(snapshot.root, caches)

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
        self.prepare_parsed(paths, FACTS)

    def prepare_parsed(self, paths: Iterable[str], analysis: Analysis[Any]) -> None:
        """Have one analysis at hand for those of some files that are parsed at all."""
        wanted = [path for path in paths if is_parsed(path) and (analysis.name, path) not in self._results]
        self.prepare(wanted, [analysis])

    def store_facts(self, paths: Iterable[str]) -> None:
        """Parse the files that the cache does not know, and load no others."""
        unheld = [path for path in paths if is_parsed(path) and not self._is_held(FACTS, path)]
        self.prepare_facts(path for path in unheld if not self.caches.facts.has(FACTS.key(path, self.files[path])))

    @property
    def is_worth_processes(self) -> bool:
        """For whole agents. A process that is no copy of this one has to load again what is held here."""
        is_large = len(self.files) >= _WORTH_NEW_PROCESSES and not self.held.files
        return self.processes and cores() > 1 and (is_large or can_fork())

    def remembered(self, name: Hashable, work: Callable[[], T]) -> T:
        """For what an agent would work out again in each round."""
        if name not in self._remembered:
            self._remembered[name] = work()
        return self._remembered[name]

    def filled(self, analysis: Analysis[T]) -> Analysis[T]:
        """With what it takes besides a tree. This floor knows no packs."""
        return analysis

    def result(self, analysis: Analysis[T], path: str) -> T:
        if (analysis.name, path) not in self._results:
            self.prepare([path], [analysis])
        return self._results[analysis.name, path]

    def prepare(
        self, paths: list[str], analyses: Sequence[Analysis[Any]], *, use_cache: bool = True, keep_trees: bool = False
    ) -> set[str]:
        """Have the results at hand for many files. Return the files whose results all came from the cache."""
        use_cache = self.uses_cache = self.uses_cache and use_cache
        analyses = list(map(self.filled, analyses))
        missing: list[str] = []
        for path in paths:
            if all((one.name, path) in self._results for one in analyses):
                continue
            stored = {(one.name, path): self._stored(one, path) if use_cache else None for one in analyses}
            if None in stored.values():
                missing.append(path)
            else:
                self._results |= stored
        if any(analysis is not OUTLINE for analysis in analyses):
            analyses = list(dict.fromkeys([*analyses, *map(self.filled, self.ALWAYS)]))
        work = partial(reading.analyse, self.root, analyses, keep_trees and use_cache)
        results = map_jobs(work, missing, processes=self._is_worth_processes(len(missing)), batch=FILES_PER_JOB)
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
        gaps = {path: list(map(str, self.facts(path).gaps)) for path in examined}
        broken = [Skipped(path=path, reason="parses only in part", parts=own) for path, own in gaps.items() if own]
        return self.snapshot.skipped + broken

    def _stored(self, analysis: Analysis[T], path: str) -> T | None:
        if known := self._results.get((analysis.name, path)):
            return known
        if self._is_held(analysis, path):
            return self.held.files[path].results[analysis.identity]
        HELD.want(self.root, path, self.files[path], analysis)
        return self.caches.facts.read(analysis.key(path, self.files[path]), analysis.read)

    def _read(self, path: str) -> list[str]:
        if path not in self._lines and path in self.files:
            if (held := self._in_memory(path)) and held.lines is not None:
                self._lines[path] = held.lines
            else:
                HELD.want(self.root, path, self.files[path])
        return super()._read(path)

    def _is_held(self, analysis: Analysis[Any], path: str) -> bool:
        return (held := self._in_memory(path)) is not None and analysis.identity in held.results

    def _in_memory(self, path: str) -> HeldFile | None:
        held = self.held.files.get(path)
        return held if held and held.digest == self.files[path] else None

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

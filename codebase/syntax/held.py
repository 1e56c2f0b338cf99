"""What a resident process keeps in memory about recent repositories.

A file's text, and the analyses of that file alone, are held beside the hash of its content, and so outlast edits
to others. What depends on several files is held as one *model*, which serves only while no file has changed.
"""

import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ...cache.caches import Caches
from ...cache.snapshot import Snapshot
from ..files.contents import Contents, load
from ..processes import collect_garbage
from .analysis import Analysis

# What a block of Python's heap costs, with its share of all else. The process's size is no guide, since it never falls.
_BYTES_PER_BLOCK = 110
_FILES_PER_STEP = 20
_TEXT = TypeAdapter(str)


@dataclass
class HeldFile:
    digest: str
    lines: list[str] | None = None
    # By the identity of the analysis.
    results: dict[str, Any] = field(default_factory=dict[str, Any])


@dataclass
class HeldRepository:
    files: dict[str, HeldFile] = field(default_factory=dict[str, HeldFile])
    model: Contents | None = None


class Wanted(NamedTuple):
    """What a request had to read of one repository. It is small, and can be sent to another process."""

    root: Path
    caches: Caches
    # It tells the cache from one that was cleared since.
    generation: str
    # By path: the file's hash, and the analyses that were not held.
    files: dict[str, tuple[str, set[Analysis[Any]]]]
    # The files, if it could have used their model.
    snapshot: Snapshot | None = None


class Held:
    def __init__(self) -> None:
        # With 0, as in all but a resident process, nothing is held.
        self.megabytes = 0.0
        # By root and generation. The one that was used last comes last.
        self._repositories: dict[tuple[Path, str], HeldRepository] = {}
        self._wanted: dict[Path, Wanted] = {}

    def of(self, root: Path, caches: Caches) -> HeldRepository:
        """Clearing the cache lets go of what is held too."""
        if not self.megabytes:
            return HeldRepository()
        generation = caches.facts.get_or_compute("generation", _TEXT, lambda: uuid.uuid4().hex)
        self._wanted.setdefault(root, Wanted(root, caches, generation, {}))
        return self._repositories.get((root, generation)) or HeldRepository()

    def want(self, root: Path, path: str, digest: str, *analyses: Analysis[Any]) -> None:
        if root in self._wanted and (entry := self._wanted[root].files.setdefault(path, (digest, set())))[0] == digest:
            entry[1].update(analyses)

    def want_model(self, snapshot: Snapshot) -> None:
        if wanted := self._wanted.get(snapshot.root):
            self._wanted[snapshot.root] = wanted._replace(snapshot=snapshot)

    def add_wanted(self, others: list[Wanted]) -> None:
        for wanted in others:
            for path, (digest, analyses) in wanted.files.items():
                self.want(wanted.root, path, digest, *analyses)

    def take_wanted(self, *, is_last: bool = False) -> list[Wanted]:
        """What was wanted since the last call."""
        taken = list(self._wanted.values())
        self._wanted = {} if is_last else {wanted.root: wanted._replace(files={}, snapshot=None) for wanted in taken}
        return taken

    def load(self, wanted: Wanted) -> Iterator[None]:
        """It pauses often, so that its caller can serve requests meanwhile."""
        name = wanted.root, wanted.generation
        repository = self._repositories[name] = self._repositories.pop(name, HeldRepository())
        for position, (path, (digest, analyses)) in enumerate(wanted.files.items()):
            if position % _FILES_PER_STEP == 0:
                yield
                if not self.make_room(repository):
                    break
            if path not in repository.files or repository.files[path].digest != digest:
                repository.files[path] = HeldFile(digest)
            held = repository.files[path]
            if held.lines is None and (loaded := load(wanted.root, path)).hash == digest:
                held.lines = loaded.text.split("\n")
            for analysis in (analysis for analysis in analyses if analysis.identity not in held.results):
                if (result := wanted.caches.facts.read(analysis.key(path, digest), analysis.read)) is not None:
                    held.results[analysis.identity] = result

    def make_room(self, kept: HeldRepository) -> bool:
        """Let go of the least recently used until all fits. Return whether `kept` is held and may grow."""
        while sys.getallocatedblocks() * _BYTES_PER_BLOCK > self.megabytes * 1e6:
            if (oldest := next((name for name, held in self._repositories.items() if held is not kept), None)) is None:
                return False
            del self._repositories[oldest]
            collect_garbage()
        return any(held is kept for held in self._repositories.values())


HELD = Held()

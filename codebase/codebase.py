"""One repository at one moment, as the agents see it. Each floor of this folder adds a class to its ancestry."""

from pathlib import Path

from ..cache.caches import Caches
from ..cache.snapshot import Snapshot, take_snapshot
from ..config.home import Home
from ..config.settings import Settings
from .search.corpus import Corpus
from .syntax.parsed import Progress, silent


class Codebase(Corpus):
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

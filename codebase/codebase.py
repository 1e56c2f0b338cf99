"""One repository at one moment, as the agents see it. Each floor of this folder adds a class to its ancestry."""

from pathlib import Path
from typing import cast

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

    def __reduce__(self) -> tuple[type["Codebase"], tuple[object, ...]]:
        """Another process works out for itself what it needs."""
        return Codebase, (self.snapshot, self.caches, silent, self.processes)

    @property
    def held_model(self) -> "Codebase | None":
        """The resident process's codebase for these very files."""
        model = self.held.model
        is_same = isinstance(model, Codebase) and not model.changed and model.snapshot.digest == self.snapshot.digest
        return cast(Codebase, model) if is_same else None

    def use_held_model(self) -> None:
        if model := self.held_model:
            self.modules, self.imports, self.resolver = model.modules, model.imports, model.resolver
            self._remembered |= model._remembered
            # The model goes on reading files, on this codebase's behalf.
            model.changed |= self.changed
            self.changed = model.changed

    def at(self, snapshot: Snapshot) -> "Codebase":
        """The same repository at another moment."""
        return Codebase(snapshot, self.caches, self.progress, self.processes)

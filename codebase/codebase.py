"""One repository at one moment, as the agents see it. Each floor of this folder adds a class to its ancestry."""

from pathlib import Path

from ..cache.caches import Caches
from ..cache.snapshot import Snapshot, take_snapshot
from ..config.home import Home
from ..config.settings import Settings
from .libraries.loading import Packs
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
        codebase = cls(take_snapshot(root, settings.exclude, caches.facts), caches, progress, processes)
        codebase.packs = Packs.of_repository(root)
        return codebase

    def __reduce__(self) -> tuple[type["Codebase"], tuple[object, ...], dict[str, object]]:
        """Another process works out for itself what it needs."""
        return Codebase, (self.snapshot, self.caches, silent, self.processes), {"packs": self.packs}

    @property
    def held_model(self) -> "Codebase | None":
        """The resident process's codebase for these very files."""
        if not isinstance(model := self.held.model, Codebase) or model.changed:
            return None
        return model if (model.snapshot.digest, model.packs) == (self.snapshot.digest, self.packs) else None

    def use_held_model(self) -> None:
        if model := self.held_model:
            self.modules, self.imports, self.resolver = model.modules, model.imports, model.resolver
            self.queries, self.calls, self.capability_uses = model.queries, model.calls, model.capability_uses
            self._remembered |= model._remembered
            # The model goes on reading files, on this codebase's behalf.
            model.changed |= self.changed
            self.changed = model.changed

    def at(self, snapshot: Snapshot) -> "Codebase":
        """The same repository at another moment, seen with today's packs."""
        other = Codebase(snapshot, self.caches, self.progress, self.processes)
        other.packs = self.packs
        return other

"""The stores that make up the cache, and where each lives."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from ..config.errors import InputError
from ..config.home import Home
from ..config.settings import Settings
from . import checkout
from .keys import content_hash
from .store import Store

IN_REPOSITORY = ".claude/cache/agent-results"


class CacheStats(BaseModel):
    answers: int
    agent_results: int
    results_bytes: int
    results_folder: str
    file_facts: int
    facts_bytes: int
    indexes: int
    index_bytes: int
    folder: str


@dataclass(frozen=True)
class Caches:
    folder: Path
    # Whole answers and single agents' results. They expire.
    results: Store
    # What is known about one file's content. It stays true, so only its size is capped.
    facts: Store

    @classmethod
    def open(cls, home: Home, settings: Settings, repository: Path) -> "Caches":
        results = home.cache / "results"
        if settings.cache_in_repository:
            results = repository / IN_REPOSITORY
            if results.resolve() != results:
                raise InputError(f"{results} is behind a link. Remove the link, or turn off cache_in_repository.")
        return cls(
            folder=home.cache,
            results=Store(results, settings.cache_megabytes, settings.cache_hours * 3600),
            facts=Store(home.cache / "facts", settings.facts_megabytes),
        )

    def index_folder(self, repository: Path) -> Path:
        return self.folder / "indexes" / content_hash(bytes(repository))

    def stats(self) -> CacheStats:
        results, facts = self.results.counts(), self.facts.counts()
        indexes = self.folder / "indexes"
        return CacheStats(
            answers=results["answer"],
            agent_results=results["agent"],
            results_bytes=self.results.size(),
            results_folder=str(self.results.folder),
            file_facts=max(facts["facts"], facts["outline"]),
            facts_bytes=self.facts.size(),
            indexes=sum(1 for _ in indexes.glob("*/")),
            index_bytes=sum(path.stat().st_size for path in indexes.rglob("*") if path.is_file()),
            folder=str(self.folder),
        )

    def clear(self) -> None:
        self.results.clear()
        self.facts.clear()
        shutil.rmtree(self.folder / "indexes", ignore_errors=True)
        checkout.clear(self.folder)

"""The ORMs and database drivers that the packs in force describe."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from .format.calls import WordSet, merged
from .format.data import Data, Fixes, LazyRows, ModelSyntax
from .format.pack import Pack
from .loading import Packs, checked


@dataclass(frozen=True, eq=False)
class Orm:
    name: str
    family: str
    data: Data
    # The names of the packs that describe it, and whether all of those are the repository's own.
    packs: frozenset[str]
    is_own: bool
    # The methods that make a write of the query at whose end they stand.
    writes: WordSet

    @property
    def models(self) -> ModelSyntax:
        return self.data.models

    @property
    def rows(self) -> LazyRows:
        return self.data.rows

    @property
    def fixes(self) -> Fixes:
        return self.data.fixes

    @property
    def loads_lazily(self) -> bool:
        return bool(self.data.rows.model_fields_set)

    def is_run_by(self, method: str) -> bool:
        """Whether a query that ends with this method is read from the database."""
        queries = self.data.queries
        return any(method in entry.reads for entry in queries) and not any(method in entry.builds for entry in queries)


@lru_cache(maxsize=50)
def orms(packs: Packs, family: str) -> list[Orm]:
    by_name = defaultdict[str, list[Pack]](list)
    for pack in packs.of(family):
        if pack.data.model_fields_set:
            by_name[pack.data.orm or pack.name].append(pack)
    own = {checked(pack).name for pack in packs.own}
    found: list[Orm] = []
    for name, parts in by_name.items():
        data, names = merged([pack.data for pack in parts]), frozenset(pack.name for pack in parts)
        reads = {method for entry in data.queries for method in entry.reads}
        writes = WordSet(method for entry in data.queries for method in entry.writes if method not in reads)
        found.append(Orm(name, family, data, names, names <= own, writes))
    return found

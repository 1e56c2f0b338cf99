"""A repository as a program: its parsed files, and what the names in them mean."""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from .libraries.capabilities import CapabilityUses
from .libraries.loading import Packs
from .libraries.migrations import is_migration
from .libraries.queries import Queries
from .libraries.results import library_results
from .libraries.selection import Selection
from .semantic.calls import CallGraph
from .semantic.imports import Imports
from .semantic.modules import Modules
from .semantic.resolver import Resolver
from .semantic.scopes import SCOPES
from .semantic.sources import Repository
from .syntax.analysis import Analysis
from .syntax.extract import FACTS
from .syntax.parsed import ParsedFiles

T = TypeVar("T")


class Program(ParsedFiles):
    """All that the data flow and the tables of `web` may know about a repository."""

    ALWAYS = (FACTS, SCOPES)
    packs = Packs()

    def filled(self, analysis: Analysis[T]) -> Analysis[T]:
        return replace(analysis, packs=self.packs) if analysis.takes_packs else analysis

    @cached_property
    def libraries(self) -> Selection:
        """The packs of all its languages."""
        return Selection.for_files(self.files, self.packs)

    def is_migration(self, path: str) -> bool:
        return is_migration(path, self.libraries)

    @cached_property
    def modules(self) -> Modules:
        return Modules(self)

    @cached_property
    def imports(self) -> Imports:
        return Imports(self, self.modules)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(Repository(self, self.modules), library_results(self.packs))

    @cached_property
    def capability_uses(self) -> CapabilityUses:
        return CapabilityUses(self, self.resolver, self.queries, self.packs)

    @cached_property
    def calls(self) -> CallGraph:
        return CallGraph(self, self.resolver)

    @cached_property
    def queries(self) -> Queries:
        return Queries(self, self.resolver, self.packs)

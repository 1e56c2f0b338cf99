"""A repository as a program: its parsed files, and what the names in them mean."""

from functools import cached_property

from .libraries.results import LIBRARY_RESULTS
from .semantic.calls import CallGraph
from .semantic.imports import Imports
from .semantic.modules import Modules
from .semantic.resolver import Resolver
from .semantic.scopes import SCOPES
from .semantic.sources import Repository
from .syntax.extract import FACTS
from .syntax.parsed import ParsedFiles


class Program(ParsedFiles):
    """All that the data flow and the tables of `web` may know about a repository."""

    ALWAYS = (FACTS, SCOPES)

    @cached_property
    def modules(self) -> Modules:
        return Modules(self)

    @cached_property
    def imports(self) -> Imports:
        return Imports(self, self.modules)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(Repository(self, self.modules), LIBRARY_RESULTS)

    @cached_property
    def calls(self) -> CallGraph:
        return CallGraph(self, self.resolver)

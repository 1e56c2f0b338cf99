"""A repository as a program: its parsed files, and what the names in them mean."""

from functools import cached_property

from .semantic.modules import Modules
from .syntax.parsed import ParsedFiles


class Program(ParsedFiles):
    """All that the data flow and the tables of `web` may know about a repository."""

    @cached_property
    def modules(self) -> Modules:
        return Modules(self)

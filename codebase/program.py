"""A repository as a program: its parsed files, and what the names in them mean."""

from .syntax.parsed import ParsedFiles


class Program(ParsedFiles):
    """All that the data flow and the tables of `web` may know about a repository."""

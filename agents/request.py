"""What an agent is given."""

from dataclasses import dataclass

from ..codebase.codebase import Codebase
from .focus import Focus


@dataclass(frozen=True)
class Request:
    prompt: str
    focus: Focus
    # Set from the second round on: topics on which the agents differed, and lines that nobody has examined yet.
    conflicts: frozenset[str] = frozenset()
    leads: tuple[tuple[str, int], ...] = ()
    # The ids of the findings that earlier rounds made.
    known: frozenset[str] = frozenset()

    def examined(self, codebase: Codebase) -> list[str]:
        """The source files in which to look for faults."""
        return list(dict.fromkeys([*self.focus.touched(codebase), *(path for path, _ in self.leads)]))

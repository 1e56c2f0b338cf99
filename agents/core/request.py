"""What an agent is given."""

from dataclasses import dataclass
from typing import TypedDict

from ...codebase.codebase import Codebase
from .focus import Focus


class FollowUp(TypedDict):
    """What changes from round to round. Unlike the focus, it is small enough to send to another process."""

    conflicts: frozenset[str]
    leads: tuple[tuple[str, int], ...]
    known: frozenset[str]


@dataclass(frozen=True)
class Request:
    prompt: str
    focus: Focus
    # Set from the second round on: topics on which the agents differed, and lines that nobody has examined yet.
    conflicts: frozenset[str] = frozenset()
    leads: tuple[tuple[str, int], ...] = ()
    # The ids of the findings that earlier rounds made.
    known: frozenset[str] = frozenset()

    @property
    def follow_up(self) -> FollowUp:
        return FollowUp(conflicts=self.conflicts, leads=self.leads, known=self.known)

    def examined(self, codebase: Codebase) -> list[str]:
        """The source files in which to look for faults."""
        return list(dict.fromkeys([*self.focus.touched(codebase), *(path for path, _ in self.leads)]))

"""What an agent is given."""

from dataclasses import dataclass

from .focus import Focus


@dataclass(frozen=True)
class Request:
    prompt: str
    focus: Focus
    # Set from the second round on: topics on which the agents differed, and files that nobody has examined yet.
    conflicts: frozenset[str] = frozenset()
    leads: tuple[str, ...] = ()

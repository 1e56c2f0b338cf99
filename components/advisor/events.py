"""What happened in a conversation, whichever record it comes from."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# A `todo` is a whole checklist, and a `task` one entry of it.
EventKind = Literal["prompt", "reply", "shell", "skill", "lookup", "write", "todo", "task"]
HISTORY = "history"
# Of longer texts only the start is looked at.
MOST_CHARACTERS = 4000


class Place(NamedTuple):
    # A transcript's path within the named folder, or HISTORY.
    source: str
    line: int
    at: str | None = None


@dataclass(frozen=True)
class Event:
    kind: EventKind
    text: str
    place: Place
    # The number of the user's prompt that it follows, counted over all sessions.
    turn: int
    # The file that was written.
    path: str = ""


Session = list[Event]

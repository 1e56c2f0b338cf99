"""A clue ties a report to a function by more than shared words."""

from typing import Literal, NamedTuple

from ....codebase.web.hops.units import Unit
from ....config.wording import code

ClueKind = Literal[
    "writes without a lock",
    "failing line",
    "failing call",
    "frame",
    "writes the same state",
    "writes the message",
    "calls the message's writer",
    "has a phrase",
    "shows the label",
    "named",
    "raises the error",
    "could raise the error",
    "entry",
    "serves the slow page",
    "reached from an entry",
    "usual cause",
    "called by a suspect",
    "reached from a suspect",
]
# These follow from a trace, and come first in this order whatever the words say.
DECISIVE: tuple[ClueKind, ...] = ("writes without a lock", "failing line", "failing call")


# These only follow from words.
INDIRECT: tuple[ClueKind, ...] = ("usual cause", "called by a suspect", "reached from a suspect")


class Clue(NamedTuple):
    kind: ClueKind
    unit: Unit
    # The line that shows it, or 0 when it is about the whole unit.
    line: int
    # A clause about the unit, such as "it writes the message".
    reason: str
    # From 0 to 1. Places that could each be the one share it.
    strength: float = 1.0


def title(unit: Unit) -> str:
    if unit.kind in ("file", "template"):
        return code(unit.path.rpartition("/")[2])
    return f"the handler of {code(unit.name)}" if unit.kind == "handler" else code(unit.qualified)

"""A pattern in what a user does, and the twelve signals that score it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...config.settings import ADVISOR_THRESHOLD
from .events import Event, Place
from .results import Component, Signal

REPEATS = 3
POINTS = {
    # Of a skill.
    "repeated_pattern": 3,
    "uncovered_domain": 2,
    "consulted_documentation": 2,
    "pasted_guidelines": 1,
    # Of a command.
    "repeated_sequence": 3,
    "skill_combination": 2,
    "documented_process": 2,
    "explicit_request": 3,
    # Of a subagent.
    "specialised_validation": 3,
    "manual_review": 2,
    "narrow_expertise": 2,
    "report_format": 1,
}
_ENOUGH_ALONE = ("repeated_sequence", "manual_review", "explicit_request")
_LONGEST_NAME = 48


@dataclass
class Pattern:
    type: Component
    name: str
    # What it is about, in words that can follow "for".
    subject: str
    # The reason for each signal that it shows.
    reasons: dict[str, str] = field(default_factory=dict[str, str])
    occurrences: list[tuple[Place, str]] = field(default_factory=list[tuple[Place, str]])
    benefits: list[str] = field(default_factory=list[str])
    # The draft's sections, by their headings.
    sections: dict[str, str] = field(default_factory=dict[str, str])
    # A component covers it when its name or description has one of these phrases,
    known_as: tuple[str, ...] = ()
    # or when its text has most of these.
    parts: tuple[str, ...] = ()
    # What a dismissal remembers, since a name may change as more is seen.
    identity: str = ""

    def saw(self, events: Iterable[Event]) -> None:
        self.occurrences += [(event.place, event.path or event.text) for event in events]

    @property
    def key(self) -> str:
        return f"{self.type}:{self.identity or self.name}"

    @property
    def signals(self) -> list[Signal]:
        found = [Signal(name=name, points=POINTS[name], reason=reason) for name, reason in self.reasons.items()]
        missing = ADVISOR_THRESHOLD - sum(signal.points for signal in found)
        if missing > 0 and any(name in self.reasons for name in _ENOUGH_ALONE):
            found.append(Signal(name="enough_alone", points=missing, reason="That is enough by itself."))
        return found

    @property
    def score(self) -> int:
        return sum(signal.points for signal in self.signals)


def slug(*words: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(words).lower()))[:_LONGEST_NAME].strip("-")

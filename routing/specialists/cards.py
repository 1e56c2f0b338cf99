"""A specialist's points, and the selection that they come to."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from ...config.specialists import Profile

Criterion = Literal["mention", "keyword", "context", "semantic", "complexity", "history", "files", "tests"]
Role = Literal["primary", "secondary", "optional"]

WEIGHTS: dict[Criterion, int] = {
    "mention": 60,
    "keyword": 50,
    "context": 40,
    "semantic": 35,
    "complexity": 30,
    "history": 25,
    "files": 20,
}
EARLIER_MENTION = 20
_FROM_THE_PROMPT: tuple[Criterion, ...] = ("mention", "keyword", "semantic")


class Points(BaseModel):
    criterion: Criterion
    points: int
    reason: str


class Specialist(BaseModel):
    name: str
    score: int
    role: Role
    # Each begins with its points.
    reasons: list[str]
    points: list[Points]

    def has(self, *criteria: Criterion) -> bool:
        return any(award.criterion in criteria for award in self.points)


class Clarification(BaseModel):
    question: str
    options: list[str]


class Selection(BaseModel):
    intents: list[str] = []
    specialists: list[Specialist] = []
    confidence: float = 0.0
    # Those that might have been expected, each with the reason why it is absent.
    skipped: dict[str, str] = {}
    clarification: Clarification | None = None


@dataclass
class Card:
    profile: Profile
    points: dict[Criterion, Points] = field(default_factory=dict[Criterion, Points])

    def award(self, criterion: Criterion, reason: str, points: int | None = None) -> None:
        """Each criterion counts once."""
        self.points.setdefault(
            criterion, Points(criterion=criterion, points=points or WEIGHTS[criterion], reason=reason)
        )

    @property
    def score(self) -> int:
        return sum(award.points for award in self.points.values())

    @property
    def is_called(self) -> bool:
        return any(criterion in self.points for criterion in _FROM_THE_PROMPT)

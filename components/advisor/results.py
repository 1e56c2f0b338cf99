"""What the advisor returns."""

from typing import Literal

from pydantic import BaseModel

from ...routing.router import Document

Component = Literal["skill", "command", "subagent"]


class Occurrence(BaseModel):
    # A transcript, `history`, or for a document its path in the repository.
    source: str
    line: int
    at: str | None = None
    text: str


class Signal(BaseModel):
    name: str
    points: int
    reason: str


class Suggestion(BaseModel):
    type: Component
    name: str
    score: int
    # Out of 10.
    confidence: int
    pattern: str
    signals: list[Signal]
    occurrences: list[Occurrence]
    benefits: list[str]
    # Where `advise accept` would write, and what.
    path: str
    draft: str


class Sources(BaseModel):
    prompts: int = 0
    transcripts: int = 0
    sessions: int = 0
    broken_lines: int = 0
    unknown_rows: int = 0
    # Binary, or too large.
    skipped_files: int = 0
    unreadable: list[str] = []


class Withheld(BaseModel):
    """A pattern that is no suggestion."""

    type: Component
    name: str
    score: int
    reason: str


class Advice(Document):
    suggestions: list[Suggestion]
    withheld: list[Withheld]
    sources: Sources
    notes: list[str] = []


class Metrics(Document):
    patterns_detected: int
    suggestions_issued: int
    suggestions_accepted: int
    # Accepted over issued. None until one was issued.
    adoption_rate: float | None
    suggestions_dismissed: int

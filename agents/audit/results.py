"""What an audit returns."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from ...cache.snapshot import Skipped
from ...config.settings import SEVERITIES, Severity
from ...config.templates import AgentName
from ...routing.router import Document
from ..results import AgentRun, Finding

AUDITORS: tuple[AgentName, ...] = ("security", "performance", "pattern")


class Known(BaseModel):
    """A finding as a baseline or a schedule remembers it."""

    id: str
    fingerprint: str
    # Plain text, so that a list written by a version with more agents or rules still opens.
    agent: str
    rule: str
    severity: Severity
    cwe: int | None = None
    path: str
    symbol: str = ""
    line: int
    quote: str
    message: str

    @classmethod
    def of(cls, finding: Finding) -> "Known":
        return cls.model_validate(finding.model_dump())


class Coverage(BaseModel):
    analysed: int
    # Those of them that did not have to be parsed.
    reused: int
    skipped: list[Skipped]
    # How many files of code were not looked at, by reason.
    left_out: dict[str, int]


class Comparison(BaseModel):
    kind: Literal["baseline", "since", "schedule"]
    # What the findings were compared with, in words that follow "since".
    against: str


class Point(BaseModel):
    """How many findings a repository had at one time."""

    at: datetime
    commit: str | None
    counts: dict[Severity, int]


class Gate(BaseModel):
    fail_on: Severity
    failing: int


class Audit(Document):
    repository: str
    branch: str | None
    commit: str | None
    at: datetime
    summary: str = ""
    complete: bool
    run_url: str | None = None
    agents: list[AgentRun]
    # What to fix first comes first. After a comparison, these are only the new ones.
    findings: list[Finding]
    remaining: list[Finding] = []
    fixed: list[Known] = []
    compared: Comparison | None = None
    gate: Gate | None = None
    # Findings that a comment or a setting silences.
    silenced: int
    files: Coverage
    trend: list[Point] = []
    notes: list[str] = []

    @property
    def point(self) -> Point:
        counts = Counter(finding.severity for finding in (*self.findings, *self.remaining))
        return Point(at=self.at, commit=self.commit, counts={each: counts[each] for each in SEVERITIES if counts[each]})

"""What an audit returns."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from ...cache.snapshot import Skipped
from ...config.gate import Gate
from ...config.settings import SEVERITIES, Severity
from ...config.wording import listed
from ...routing.router import Document
from ..core import results
from ..core.results import CONFIDENT, AgentRun, Finding, GuardedRoute, Limit, ModelUse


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
    # The other files that its data passed through, or that it rests on.
    through: list[str] = []

    @classmethod
    def of(cls, finding: Finding) -> "Known":
        # Pattern's trace holds examples of a convention, and no flow.
        flow = finding.trace if {"security", "performance"}.intersection(finding.sources) else []
        passed = {*(step.path for step in flow), *finding.rests_on} - {finding.path}
        return cls.model_validate(finding.model_dump() | {"through": sorted(passed)})


class Coverage(BaseModel):
    analysed: int
    # Those of them that did not have to be parsed.
    reused: int
    skipped: list[Skipped]
    # How many files of code were not looked at, by reason.
    left_out: dict[str, int]


class AuditCoverage(results.Coverage):
    """What an audit could not see. Such limits last, and so they leave it complete."""

    # Whether so much is unseen that the summary says so.
    has_large_gap: bool = False
    # Web frameworks and ORMs that a manifest asks for and no analysis knows.
    unknown_frameworks: list[str] = []
    # The routes that were found, and those of them whose handler was not.
    entry_points: int = 0
    unresolved_entry_points: int = 0

    @property
    def in_words(self) -> str:
        names = listed(self.unknown_frameworks)
        unknown = names and f"The analysis does not know {names}, so it may miss routes or queries."
        return f"{super().in_words} {unknown}".strip()


class Imported(BaseModel):
    """One run of another scanner."""

    tool: str
    # What stands before the slash in its findings' rules.
    prefix: str
    file: str
    # Those that became findings, and those that the files did not bear out.
    results: int
    unplaced: int
    # Why the scanner failed, if it did.
    error: str | None = None


class Comparison(BaseModel):
    kind: Literal["baseline", "since", "schedule"]
    # What the findings were compared with, in words that follow "since".
    against: str


class Point(BaseModel):
    """How many findings a repository had at one time."""

    at: datetime
    commit: str | None
    counts: dict[Severity, int]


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
    # Findings that are not shown, because their confidence is low.
    low_confidence: int = 0
    files: Coverage
    coverage: AuditCoverage = AuditCoverage()
    # Where the analysis stopped following data. That is a lasting limit, and no failure.
    gave_up: list[Limit] = []
    routes: list[GuardedRoute] = []
    imports: list[Imported] = []
    model: ModelUse | None = None
    trend: list[Point] = []
    notes: list[str] = []

    @property
    def point(self) -> Point:
        """Imported and low-confidence findings are left out: only some audits have them, which would show as spikes."""
        usual = (
            finding
            for finding in (*self.findings, *self.remaining)
            if finding.sources and finding.confidence >= CONFIDENT
        )
        counts = Counter(finding.severity for finding in usual)
        return Point(
            at=self.at,
            commit=self.commit,
            counts={severity: counts[severity] for severity in SEVERITIES if counts[severity]},
        )

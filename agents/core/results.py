"""What agents claim, and the brief that is made of it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from ...cache.snapshot import Skipped
from ...codebase.files.evidence import Evidence
from ...codebase.libraries.stack import Framework
from ...codebase.search.matches import File
from ...config.agents import AgentName
from ...config.settings import Severity
from ...routing.router import Document, Route

WHERE = "where"
# A finding that is less sure than this is shown only on request.
CONFIDENT = 0.5


class Observation(BaseModel):
    """Something that the repository already has, or with no evidence, that it lacks."""

    text: str
    evidence: list[Evidence]
    # Here and elsewhere: the model whose claim it is. None for one of the analysis.
    model: str | None = None


class Review(Observation):
    """A model's opinion of an analysed finding."""

    stands: bool


class Finding(BaseModel):
    id: str
    agent: AgentName
    rule: str
    severity: Severity
    confidence: float
    cwe: int | None
    # Such as "A05:2025 Injection".
    owasp: str | None = None
    message: str
    fix: str
    path: str
    line: int
    quote: str
    trace: list[Evidence]
    # Every agent that reported it. Empty for one that was only imported.
    sources: list[AgentName]
    # Every imported scanner that reported it.
    tools: list[str] = []
    # The same for all copies of one faulty statement, wherever they stand.
    fingerprint: str = ""
    # The function or class that holds it.
    symbol: str = ""
    model: str | None = None
    review: Review | None = None
    # The name of the faulty call, which tells its statement from others on the line.
    called: str = Field(default="", exclude=True)

    @property
    def evidence(self) -> Evidence:
        return Evidence(path=self.path, line=self.line, quote=self.quote)


class Limit(Observation):
    """A place where an agent stopped following data."""

    agent: AgentName = "security"


class Guard(BaseModel):
    """A check that stands in front of a route, and the line that puts it there."""

    name: str
    evidence: Evidence


class GuardedRoute(BaseModel):
    # Empty when it answers every method.
    method: str
    # With the prefixes under which its router is mounted.
    pattern: str
    # Empty when the handler is written in place.
    handler: str
    evidence: Evidence
    guards: list[Guard]


class Folder(BaseModel):
    path: str
    files: int
    holds: str


class Convention(BaseModel):
    topic: str
    choice: str
    support: int
    total: int
    examples: list[Evidence]
    # The folder in which it was counted. Empty for the whole repository.
    scope: str = ""
    # Why not to copy it, though it is common.
    caution: str | None = None


class Option(BaseModel):
    """One way to take a step."""

    choice: str
    cost: str
    evidence: list[Evidence] = []


class Step(BaseModel):
    action: str
    paths: list[str]
    new_paths: list[str] = []
    evidence: list[Evidence] = []
    command: str | None = None
    options: list[Option] = []
    model: str | None = None
    # The position of the option that a model prefers, and why.
    advised: int | None = None
    advice: Observation | None = None


class Position(BaseModel):
    agent: AgentName
    choice: str
    evidence: list[Evidence]
    reason: str
    model: str | None = None


class Stance(BaseModel):
    """An agent's answers to one shared question, best first."""

    # WHERE, or a topic such as "data access".
    topic: str
    # What the answers rest on. Two stances with the same basis count as one vote.
    basis: str
    positions: list[Position]
    # An approach in which the agent found faults, and the ids of those findings.
    opposes: str | None = None
    findings: list[str] = []


class Report(BaseModel):
    """One agent's result."""

    files: list[File] = []
    observations: list[Observation] = []
    frameworks: list[Framework] = []
    structure: list[Folder] = []
    conventions: list[Convention] = []
    plan: list[Step] = []
    findings: list[Finding] = []
    stances: list[Stance] = []
    # The files in which it looked for faults.
    examined: list[str] = []


class Usage(BaseModel):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None when no price is known.
    dollars: float | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def add(self, other: "Usage") -> None:
        self.requests += other.requests
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        if other.dollars is not None:
            self.dollars = round((self.dollars or 0) + other.dollars, 6)


class ModelUse(Usage):
    """What a whole run asked of its models."""

    models: list[str]
    # Their claims that the files did not bear out.
    dropped: int = 0
    # Why there is no written answer.
    error: str | None = None


class AgentRun(BaseModel):
    name: AgentName
    status: Literal["ok", "degraded", "failed", "timed_out"]
    seconds: float
    error: str | None = None
    cached: bool = False
    # Claims that the files did not bear out.
    dropped: int = 0
    examined: int = 0
    model: str | None = None
    usage: Usage | None = None


class Decision(BaseModel):
    topic: str
    question: str
    status: Literal["agreed", "resolved", "unresolved"]
    recommendation: str | None
    reason: str
    positions: list[Position]


class Consensus(BaseModel):
    # How many agents were run, and how many of them answered.
    asked: int
    answered: int
    decisions: list[Decision]


@dataclass(frozen=True)
class Outcome:
    """What came of running one agent."""

    run: AgentRun
    # None when the agent failed.
    report: Report | None = None


class Reply(BaseModel):
    """What a tool, `/help` or `/audit` gave back."""

    text: str
    data: JsonValue = None
    is_error: bool = False


class Brief(Document):
    prompt: str
    repository: str
    branch: str | None
    route: Route
    summary: str
    # A model's written answer, sentence by sentence.
    answer: list[Observation] = []
    model: ModelUse | None = None
    cached: bool = False
    complete: bool = True
    run_url: str | None = None
    rounds: int = 0
    agents: list[AgentRun] = []
    files: list[File] = []
    observations: list[Observation] = []
    frameworks: list[Framework] = []
    structure: list[Folder] = []
    conventions: list[Convention] = []
    plan: list[Step] = []
    findings: list[Finding] = []
    consensus: Consensus | None = None
    result: Reply | None = None
    skipped: list[Skipped] = []
    notes: list[str] = []


def paths_of(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(path for step in steps for path in step.paths))

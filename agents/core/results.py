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
from ...config.wording import counted, listed
from ...routing.router import Document, Route

WHERE = "where"
# A finding that is less sure than this is shown only on request.
CONFIDENT = 0.5

Certainty = Literal["sure", "likely", "guess"]
Reach = Literal["anyone", "user", "administrator"]


class Observation(BaseModel):
    """Something that the repository already has, or with no evidence, that it lacks."""

    text: str
    evidence: list[Evidence]
    # Here and elsewhere: the model whose claim it is. None for one of the analysis.
    model: str | None = None


class Claim(Observation):
    """One statement of an answer."""

    # The part of the answer that it belongs to, such as "Chain" or "Templates". Claims of one part stand together.
    heading: str = ""
    # What a brief shows of the evidence. `places`: the paths and lines. `quotes`: the lines' text too. `ranked`: that,
    # in a numbered list. `chain`: the first place, as a node of a tree.
    form: Literal["places", "quotes", "ranked", "chain"] = "places"
    # In a chain, how many steps lead to it. It follows from the nearest claim before it that has one less.
    depth: int = 0


class Excerpt(BaseModel):
    """Some lines of a file, from `start` to `end`, with secrets masked."""

    path: str
    start: int
    end: int
    text: str


class Answer(BaseModel):
    """What an agent says to the request itself."""

    # One or two sentences that a brief opens with.
    summary: str
    # `sure`: it follows from names that the request spells, or from a table. `likely`: words chose where to start,
    # and the code's structure bears that out. `guess`: only words speak for it.
    certainty: Certainty
    claims: list[Claim] = []
    # The few lines that matter most.
    excerpts: list[Excerpt] = []
    # What could not be followed, so that the answer may lack it.
    unfollowed: list[Observation] = []
    # What the person could say to get a better answer.
    advice: str = ""
    # Whether it lists all that there is, so that files which only share the request's words are not worth reading.
    is_exhaustive: bool = False


class Unread(BaseModel):
    language: str
    files: int


class Coverage(BaseModel):
    # Code that is searched, and in which no fault but a secret is looked for. In most of it no call is followed.
    unread: list[Unread] = []

    @property
    def in_words(self) -> str:
        """Empty when there is no gap."""
        files = listed((counted(gap.files, f"{gap.language} file") for gap in self.unread), 3)
        return files and f"{files} {'was' if sum(gap.files for gap in self.unread) == 1 else 'were'} not analysed."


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
    # Findings of one rule that have the same cause are shown as one. Empty for a finding that stands alone.
    cause: str = ""
    # Where the others of its cause are.
    other_places: list[Evidence] = []
    model: str | None = None
    review: Review | None = None
    # For a fault that starts at an entry point: the least that someone has to be in order to exploit it.
    reach: Reach | None = None
    # The name of the faulty call, which tells its statement from others on the line.
    called: str = Field(default="", exclude=True)
    # Files outside its trace without which it could not be seen, such as those of its data models.
    rests_on: list[str] = Field(default=[], exclude=True)

    @property
    def evidence(self) -> Evidence:
        return Evidence(path=self.path, line=self.line, quote=self.quote)

    @property
    def remoteness(self) -> int:
        """For ordering: the fewer can reach it, the higher."""
        return ("anyone", "user", None, "administrator").index(self.reach)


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
    # A procedure is called by its name. Of a mere handler the address is not known.
    kind: Literal["route", "procedure", "handler"] = "route"
    # Where the handler is, as `path:line`. Empty when it was not found.
    handler_place: str = ""
    # The parameters of its URL and of its handler.
    inputs: list[str] = []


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
    # The first lines of the functions, classes or files that the step says to imitate.
    copies: list[Evidence] = []
    # What other agents found when they checked it.
    cautions: list[Observation] = []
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

    answer: Answer | None = None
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


class Revision(BaseModel):
    """What becomes of a step that another agent's check went against."""

    # Its position in Plan's own steps, from 0.
    step: int
    # None when it is dropped.
    replacement: Step | None


class Decision(BaseModel):
    topic: str
    question: str
    status: Literal["agreed", "resolved", "unresolved"]
    recommendation: str | None
    reason: str
    positions: list[Position]
    revision: Revision | None = None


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
    # A model's sentences if there is one, and then the analysis's own claims.
    answer: list[Claim] = []
    certainty: Certainty = "guess"
    excerpts: list[Excerpt] = []
    unfollowed: list[Observation] = []
    coverage: Coverage = Coverage()
    # What the person could say to get a better answer.
    advice: str = ""
    # Those of `files` that the answer does not name, and that are worth reading all the same.
    reading: list[str] = []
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
    # The ids of those findings that lie in the task's files, but in code that the task is not about.
    unrelated: list[str] = []
    consensus: Consensus | None = None
    result: Reply | None = None
    skipped: list[Skipped] = []
    notes: list[str] = []


def paths_of(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(path for step in steps for path in step.paths))

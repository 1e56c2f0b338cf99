"""What the MCP tools return: results without what only a person or a program needs, cut to a number of tokens."""

from collections.abc import Sequence
from typing import ClassVar, Self

from pydantic import BaseModel

from ...agents.audit.results import Audit
from ...agents.core.results import Brief, Certainty, Finding, Observation, Step
from ...codebase.files.evidence import Evidence
from ...codebase.search.matches import File
from ...config.settings import Severity
from ...config.wording import tokens_in
from ...reports.answers import unread
from ...reports.audit import coverage, lead
from ...reports.findings import gaps, review_line, said
from ...reports.routes import lead_line, route_line
from ...routing.overrides import PathName
from ...routing.router import Route

_CITED, _PATHS, _LONGEST_TEXT = 3, 12, 500


class Answer(BaseModel):
    # The lists that may be cut, each with its share of the room. All have their best entries first.
    shares: ClassVar[dict[str, int]] = {}
    # How many entries of each list did not fit.
    omitted: dict[str, int] = {}

    def within(self, tokens: int) -> Self:
        lists: dict[str, list[BaseModel | str]] = {name: getattr(self, name) for name in self.shares}
        sizes = {name: [len(str(entry)) for entry in entries] for name, entries in lists.items()}
        # No entry is under ten tokens, so more than this many cannot fit.
        for name, entries in lists.items():
            self._cut(name, entries, tokens // 10)
        while tokens_in(self.model_dump_json(indent=2)) > tokens and any(lists.values()):
            name = max(lists, key=lambda name: sum(sizes[name][: len(lists[name])]) / self.shares[name])
            self._cut(name, lists[name], len(lists[name]) - 1)
        return self

    def _cut(self, name: str, entries: list[BaseModel | str], kept: int) -> None:
        if len(entries) > kept:
            self.omitted[name] = self.omitted.get(name, 0) + len(entries) - kept
            del entries[kept:]


class LikelyFile(BaseModel):
    path: str
    line: int | None
    symbols: list[str]
    reason: str

    @classmethod
    def of(cls, file: File) -> "LikelyFile":
        line, symbols = file.evidence and file.evidence.line, [symbol.name for symbol in file.symbols]
        return cls(path=file.path, line=line, symbols=symbols, reason=said(file.reason, file.model))


class Claim(BaseModel):
    text: str
    # Each as `path:line quote`.
    evidence: list[str]

    @classmethod
    def of(cls, text: str, evidence: Sequence[Evidence], most: int = _CITED) -> "Claim":
        return cls(text=text, evidence=[f"{place.place} {place.quote}" for place in evidence[:most]])


class PlanStep(BaseModel):
    action: str
    paths: list[str]
    new_paths: list[str]
    options: list[str]
    command: str | None


def _places(step: Step) -> list[str]:
    cited = {at.path for at in step.evidence}
    return [*(at.place for at in step.evidence), *(path for path in step.paths if path not in cited)]


class Fault(Evidence):
    severity: Severity
    rule: str
    message: str
    fix: str
    trace: list[str]
    other_places: list[str] = []

    @classmethod
    def of(cls, finding: Finding) -> "Fault":
        return cls(
            **finding.model_dump(include={"path", "line", "quote", "severity", "rule", "fix"}),
            message=f"{said(finding.message, finding.model)} {review_line(finding)}".strip(),
            trace=[place.place for place in finding.trace[:_PATHS] if len(finding.trace) > 1],
            other_places=[place.place for place in finding.other_places[:_PATHS]],
        )


class Files(Answer):
    shares = {"files": 1, "notes": 1}
    files: list[LikelyFile]
    complete: bool
    notes: list[str]


class Routing(Answer):
    shares = {"specialists": 1}
    path: PathName
    score: float
    why: str
    agents: list[str]
    specialists: list[str]
    lead: str

    @classmethod
    def of(cls, route: Route) -> "Routing":
        return cls(
            path=route.path,
            score=route.score.total,
            why=route_line(route)[:_LONGEST_TEXT],
            agents=list(route.agents),
            specialists=[
                f"{specialist.name} ({specialist.role}, {specialist.score})" for specialist in route.specialists
            ],
            lead=lead_line(route),
        )


class Research(Answer):
    shares = {
        "answer": 4,
        "notes": 4,
        "plan": 4,
        "findings": 3,
        "files": 2,
        "existing": 2,
        "conventions": 2,
        "disputes": 1,
    }
    summary: str
    certainty: Certainty
    path: PathName
    complete: bool
    cached: bool
    notes: list[str]
    answer: list[Claim]
    files: list[LikelyFile]
    existing: list[Claim]
    conventions: list[Claim]
    plan: list[PlanStep]
    findings: list[Fault]
    disputes: list[Claim]
    run_url: str | None

    @classmethod
    def of(cls, brief: Brief) -> "Research":
        def claims(found: Sequence[Observation]) -> list[Claim]:
            return [Claim.of(said(observation.text, observation.model), observation.evidence) for observation in found]

        answer = [
            Claim.of(said(": ".join(filter(None, (claim.heading, claim.text))), claim.model), claim.evidence, _PATHS)
            for claim in brief.answer
        ]
        conventions = [
            Claim.of(
                f"{convention.topic}: {convention.choice} ({convention.support} of {convention.total})"
                + (f". Do not copy it: {convention.caution}" if convention.caution else ""),
                convention.examples,
                1,
            )
            for convention in brief.conventions
        ]
        plan = [
            PlanStep(
                action=" ".join([said(step.action, step.model), *(caution.text for caution in step.cautions)]),
                paths=_places(step)[:_PATHS],
                new_paths=step.new_paths,
                options=[f"{option.choice} {option.cost}" for option in step.options],
                command=step.command,
            )
            for step in brief.plan
        ]
        decisions = brief.consensus.decisions if brief.consensus else []
        disputes = [
            Claim.of(
                f"{decision.topic}, {decision.status}:"
                + (f" {decision.recommendation}. {decision.reason}" if decision.recommendation else "")
                + "".join(f" {side.agent.title()} backs {side.choice}." for side in decision.positions),
                [at for side in decision.positions for at in side.evidence[:1]],
            )
            for decision in decisions
            if decision.status != "agreed"
        ]
        return cls(
            summary=brief.summary[:_LONGEST_TEXT],
            certainty=brief.certainty,
            path=brief.route.path,
            complete=brief.complete,
            cached=brief.cached,
            notes=[
                *(item.text for item in (*gaps(brief.agents, brief.skipped), *unread(brief))),
                *brief.notes,
                *(f"Not followed: {gap.text}" for gap in brief.unfollowed),
                *filter(None, [brief.advice]),
            ],
            answer=answer,
            files=list(map(LikelyFile.of, brief.files)),
            existing=claims(brief.observations),
            conventions=conventions,
            plan=plan,
            findings=[Fault.of(finding) for finding in brief.findings if finding.id not in brief.unrelated],
            disputes=disputes,
            run_url=brief.run_url,
        )


class Findings(Answer):
    shares = {"findings": 3, "notes": 1}
    summary: str
    complete: bool
    notes: list[str]
    findings: list[Fault]
    run_url: str | None

    @classmethod
    def of(cls, audit: Audit) -> "Findings":
        return cls(
            summary=audit.summary[:_LONGEST_TEXT],
            complete=audit.complete,
            notes=[*(item.text for item in lead(audit)), *coverage(audit)],
            findings=list(map(Fault.of, audit.findings)),
            run_url=audit.run_url,
        )

"""Making and merging findings, and opposing the approach in which they were found."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...config.agents import AgentName
from ...config.settings import SEVERITIES, Severity
from ...config.wording import counted
from . import approaches
from .owasp import category_of
from .results import Finding, Position, Stance

ADVISORY = re.compile(r"\b(?:(?:CVE|GO|PYSEC|RUSTSEC|MAL)-\d{4}-\d+|GHSA(?:-\w{4}){3}|SNYK-[A-Z\d-]+\d)")
# Scanners give different CWEs to the same fault. Each of these counts as the one that it maps to.
_ALIKE = {94: 95, 259: 798, 321: 798, 328: 327, 338: 330}


@dataclass(frozen=True)
class Rule:
    id: str
    agent: AgentName
    severity: Severity
    cwe: int | None
    title: str
    fix: str
    # Nothing reports it any more, and its id is still accepted.
    retired: bool = False

    def found(
        self, place: Evidence, called: str, message: str, confidence: float, trace: list[Evidence], fix: str = ""
    ) -> Finding:
        return Finding(
            id="",
            called=called,
            agent=self.agent,
            rule=self.id,
            severity=self.severity,
            confidence=confidence,
            cwe=self.cwe,
            owasp=category_of(self.cwe),
            message=message,
            fix=fix or self.fix,
            trace=list(dict.fromkeys(trace)),
            sources=[self.agent],
            **place.model_dump(),
        )


def fault_of(path: str, line: int, rule: str, cwe: int | None) -> tuple[str, int, int | str]:
    """The same for all reports of one fault. A package's line may have many advisories about one weakness."""
    advisory = ADVISORY.search(rule)
    return path, line, advisory[0] if advisory else _ALIKE.get(cwe or 0, cwe) or rule


def _precedence(finding: Finding) -> tuple[bool, bool, int, float]:
    return not finding.sources, bool(finding.model), -SEVERITIES.index(finding.severity), -finding.confidence


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the gravest report of each fault on each line, with all who reported it. An analysed one comes first."""
    kept: dict[tuple[str, int, int | str], Finding] = {}
    for finding in sorted(findings, key=_precedence):
        first = kept.setdefault(fault_of(finding.path, finding.line, finding.rule, finding.cwe), finding.model_copy())
        first.sources = list(dict.fromkeys([*first.sources, *finding.sources]))
        first.tools = list(dict.fromkeys([*first.tools, *finding.tools]))
    return list(kept.values())


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """The first finding of each cause stands for the rest. One that a scanner reported too keeps its own entry."""
    kept: list[Finding] = []
    leaders: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        if not finding.cause or finding.tools:
            kept.append(finding)
        elif leader := leaders.get((finding.rule, finding.cause)):
            leader.other_places = [*leader.other_places, finding.evidence]
        else:
            kept.append(leaders.setdefault((finding.rule, finding.cause), finding.model_copy()))
    return kept


def opposition(codebase: Codebase, faults: list[Finding], topic: str, opposed: str, otherwise: str) -> Iterator[Stance]:
    """Oppose an approach, and back the repository's commonest sound one or, when it has none, `otherwise`."""
    if not faults:
        return
    paths = codebase.paths("source", family=family_of(faults[0].path))
    uses = approaches.tally(codebase, approaches.TOPIC_NAMED[topic], paths)
    choice = next((approach for approach in uses if approach != opposed), otherwise)
    examples = [codebase.evidence(path, use.line) for path, use in uses.get(choice, [])[:1]]
    reason = f"found {counted(len(faults), 'fault')} in {opposed}"
    reason += f"; `{examples[0].place}` shows the sound way" if examples else ""
    evidence = [*(fault.evidence for fault in faults[:3]), *examples]
    yield Stance(
        topic=topic,
        basis=f"{faults[0].agent} findings",
        positions=[Position(agent=faults[0].agent, choice=choice, evidence=evidence, reason=reason)],
        opposes=opposed,
        findings=[fault.id for fault in faults],
    )

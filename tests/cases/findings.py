"""Holds an agent's findings against the expectations of a case."""

import re
from collections import Counter

from hybridflow.agents import performance, security
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.core.results import CONFIDENT
from hybridflow.agents.pattern import departures
from hybridflow.agents.rules import RULES
from hybridflow.config.settings import AuditSettings

from .casefile import Expectation

CONVENTION_RULES = {rule.id for rule in departures.RULES}


def _security(codebase):
    return security.examine(codebase, codebase.paths("source")).findings


def _performance(codebase):
    return performance.examine(codebase, codebase.paths("source")).findings


def _pattern(codebase):
    settings = AuditSettings(low_confidence=True)
    result = scan("pattern", codebase, read_scope(codebase, settings, True).paths, settings)
    assert result.run.dropped == 0, "the files do not confirm the evidence of a finding"
    return result.reported


AGENTS = {"security": _security, "performance": _performance, "pattern": _pattern}


def expected_findings(case):
    """The expectations of findings, with one rule in each."""
    return [
        expectation._replace(text=rule.strip())
        for expectation in case.expected("finding", "doubtful")
        for rule in expectation.text.split(",")
    ]


def mismatches(agent, case, codebase):
    """A line for each way in which the agent's findings differ from the case. Each starts with its place."""
    findings = AGENTS[agent](codebase)
    problems = [
        *_wrong_findings(case, findings),
        *_wrong_details(case, findings),
        *_missed_steps(case, findings),
        *((finding.path, finding.line, flaw) for finding in findings for flaw in _flaws(finding, codebase)),
    ]
    return [f"{case.where(path, line)}: {problem} ({path}:{line})" for path, line, problem in problems]


def _wrong_findings(case, findings):
    expected = Counter(expected_findings(case))
    unexpected = []
    for finding in findings:
        keyword = "finding" if finding.confidence >= CONFIDENT else "doubtful"
        found = Expectation(finding.path, finding.line, keyword, finding.rule)
        if expected[found]:
            expected[found] -= 1
        else:
            unexpected.append(
                (finding.path, finding.line, f"unexpected `{keyword}: {finding.rule}`: {finding.message}")
            )
    for path, line, keyword, rule in expected.elements():
        yield path, line, f"expected `{keyword}: {rule}`, but {'found none' if rule in RULES else 'that is no rule'}"
    yield from unexpected


def _wrong_details(case, findings):
    for path, line, field, text in case.expected("fix", "message", "severity"):
        found = [getattr(finding, field) for finding in findings if (finding.path, finding.line) == (path, line)]
        if not text or not any(text in value for value in found):
            yield path, line, f"expected a {field} with {text!r}, but found {found}"


def _missed_steps(case, findings):
    places = [step.place for finding in findings for step in finding.trace]
    for path, line, _, _ in case.expected("trace"):
        if f"{path}:{line}" not in places:
            yield path, line, f"expected a trace through this line, but found {places}"


def _flaws(finding, codebase):
    """What no finding may have, whatever its case expects."""
    for evidence in (finding.evidence, *finding.trace):
        if not codebase.confirms(evidence):
            yield f"{evidence.place} does not hold the quote {evidence.quote!r}"
    if not finding.fix:
        yield "the finding has no fix"
    if finding.agent == "security" and not (finding.cwe and finding.owasp and finding.trace):
        yield "the finding lacks its CWE, its OWASP category or its trace"
    if finding.rule in CONVENTION_RULES:
        if " of " not in finding.message:
            yield f"the message gives no counts: {finding.message}"
        example = re.search(r"See `(.+):(\d+)`\.$", finding.fix)
        if not example or not codebase.evidence(example[1], int(example[2])).quote:
            yield f"the fix names no line to copy: {finding.fix}"

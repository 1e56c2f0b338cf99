"""An audit as SARIF 2.1.0, in the form that GitHub's code scanning reads."""

import json
from dataclasses import replace
from urllib.parse import quote

from ..agents.audit.results import Audit, Imported
from ..agents.core.findings import Rule
from ..agents.core.owasp import category_of
from ..agents.core.results import AgentRun, Finding, Observation
from ..agents.rules import RULES, tool_of
from ..codebase.files.evidence import Evidence
from ..config.settings import SEVERITIES, Severity
from ..config.version import VERSION
from .audit import failure_of
from .findings import confidence_of, gaps, review_line

Object = dict[str, object]
# By a finding's rule and severity.
RuleIds = dict[tuple[str, Severity], str]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS: dict[Severity, str] = {
    "critical": "error",
    "high": "error",
    "medium": "warning",
    "low": "note",
    "info": "note",
}
# Within GitHub's bands for the same names.
_SECURITY_SCORES: dict[Severity, str] = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0", "info": "0.1"}
# GitHub refuses a run with more. Those that are cut are the least urgent.
_MAX_RESULTS = 25_000


def to_sarif(audit: Audit, prefix: str = "") -> str:
    """`prefix` leads from the top of the git repository, where GitHub starts its paths, to the audited folder."""
    runs = [_run(audit, agent, prefix) for agent in audit.agents]
    for tool in dict.fromkeys(run.prefix for run in audit.imports):
        runs.append(_imported_run(audit, [run for run in audit.imports if run.prefix == tool], prefix))
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}, indent=2) + "\n"


def _run(audit: Audit, agent: AgentRun, prefix: str) -> Object:
    own = [finding for finding in audit.findings if finding.agent == agent.name and finding.sources]
    ids = _rule_ids(own)
    rules = {rule.id: _rule(rule) for rule in RULES.values() if rule.agent == agent.name}
    if agent.name == "security":
        rules |= {
            rule_id: _rule(replace(RULES[rule], severity=severity)) | {"id": rule_id}
            for (rule, severity), rule_id in ids.items()
        }
    problems = [item.text for item in gaps([agent], audit.files.skipped)]
    notices = [_limit(limit, prefix) for limit in audit.gave_up if limit.agent == agent.name]
    if unseen := audit.coverage.in_words:
        notices.append({"level": "warning", "message": _message(unseen)})
    run = _frame(audit, agent.name, rules, problems, notices)
    # An empty list would say that the agent looked and found nothing, and would close its alerts.
    return run if agent.status in ("failed", "timed_out") else run | _results(audit, own, ids, rules, prefix)


def _imported_run(audit: Audit, runs: list[Imported], prefix: str) -> Object:
    """Each scanner has a category of its own, so that an upload which lacks it leaves its alerts open."""
    own = [finding for finding in audit.findings if tool_of(finding.rule) == runs[0].prefix]
    ids = _rule_ids(own)
    # Findings come gravest first, and the gravest describes its rule.
    described = {ids[finding.rule, finding.severity]: finding for finding in reversed(own)}
    rules = {rule_id: _imported_rule(rule_id, finding) for rule_id, finding in described.items()}
    problems = [failure_of(run) for run in runs if run.error]
    run = _frame(audit, f"import/{runs[0].prefix}", rules, problems, [])
    return run if problems and not own else run | _results(audit, own, ids, rules, prefix)


def _rule_ids(findings: list[Finding]) -> RuleIds:
    """GitHub takes a security alert's severity from its rule, so a rule with results of several has an entry for each.

    The plain id goes to the rule's usual severity, or else to the gravest. The others' are as `sql-injection/low`.
    """
    ids: RuleIds = {}
    plain: dict[str, Severity] = {}
    for finding in sorted(findings, key=lambda finding: (not _is_usual(finding), -SEVERITIES.index(finding.severity))):
        is_plain = plain.setdefault(finding.rule, finding.severity) == finding.severity or finding.agent != "security"
        ids[finding.rule, finding.severity] = finding.rule if is_plain else f"{finding.rule}/{finding.severity}"
    return ids


def _is_usual(finding: Finding) -> bool:
    return finding.rule in RULES and RULES[finding.rule].severity == finding.severity


def _frame(audit: Audit, category: str, rules: dict[str, Object], problems: list[str], notices: list[Object]) -> Object:
    failures = problems if audit.complete else [*problems, audit.summary]
    errors = [{"level": "error", "message": _message(failure)} for failure in failures]
    return {
        "tool": {"driver": {"name": "hybridflow", "semanticVersion": VERSION, "rules": list(rules.values())}},
        "automationDetails": {"id": f"hybridflow/{category}/"},
        "invocations": [{"executionSuccessful": audit.complete, "toolExecutionNotifications": [*errors, *notices]}],
    }


def _results(audit: Audit, findings: list[Finding], ids: RuleIds, rules: dict[str, Object], prefix: str) -> Object:
    indexes, is_new = {rule: at for at, rule in enumerate(rules)}, audit.compared is not None
    named = ((finding, ids[finding.rule, finding.severity]) for finding in findings[:_MAX_RESULTS])
    return {"results": [_result(finding, rule_id, indexes[rule_id], is_new, prefix) for finding, rule_id in named]}


def _limit(limit: Observation, prefix: str) -> Object:
    places = [_location(place, prefix) for place in dict.fromkeys(limit.evidence)]
    return {"level": "note", "message": _message(limit.text), "locations": places}


def _rule(rule: Rule) -> Object:
    advice = f"{rule.fix} To accept one, add the comment `hybridflow: ignore[{rule.id}]` with a reason."
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": f"{rule.title}. {rule.fix}"},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": _properties(rule, category_of(rule.cwe)),
    }


def _imported_rule(rule_id: str, finding: Finding) -> Object:
    """It has no Markdown, since the words are another tool's."""
    return {
        "id": rule_id,
        "shortDescription": {"text": finding.rule},
        "fullDescription": _message(finding.message),
        "help": _message(finding.fix),
        "defaultConfiguration": {"level": _LEVELS[finding.severity]},
        "properties": _properties(finding, finding.owasp),
    }


def _properties(rule: Rule | Finding, owasp: str | None) -> Object:
    tags = [rule.agent, *([f"external/cwe/cwe-{rule.cwe:03}"] if rule.cwe else []), *_owasp_tags(owasp)]
    score = {"security-severity": _SECURITY_SCORES[rule.severity]} if rule.agent == "security" else {}
    return {"tags": tags, **score}


def _owasp_tags(category: str | None) -> list[str]:
    return [f"OWASP-{category}"] if category else []


def _result(finding: Finding, rule_id: str, rule_index: int, is_new: bool, prefix: str) -> Object:
    result: Object = {
        "ruleId": rule_id,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message} {finding.fix} {review_line(finding)}".strip()),
        "locations": [_location(finding.evidence, prefix)],
        "partialFingerprints": {"primaryLocationLineHash": finding.id},
        "properties": {
            "severity": finding.severity,
            "confidence": finding.confidence,
            "sources": finding.sources,
            "tools": finding.tools,
            "tags": [*_owasp_tags(finding.owasp), f"confidence/{confidence_of(finding)}"],
        },
    }
    if len(finding.trace) > 1:
        steps = [{"location": _location(step, prefix) | {"message": _message(step.quote)}} for step in finding.trace]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if finding.other_places:
        result["relatedLocations"] = [_location(place, prefix) for place in dict.fromkeys(finding.other_places)]
    return result | ({"baselineState": "new"} if is_new else {})


def _location(place: Evidence, prefix: str) -> Object:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(prefix + place.path), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": place.line, "snippet": {"text": place.quote}},
        }
    }


def _message(text: str) -> Object:
    """In SARIF's plain text, `[words](target)` is a link."""
    return {"text": text.replace("[", r"\[").replace("]", r"\]") if "](" in text else text}

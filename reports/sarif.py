"""An audit as SARIF 2.1.0, in the form that GitHub's code scanning reads."""

import json
from urllib.parse import quote

from ..agents.audit.results import Audit
from ..agents.findings import Rule
from ..agents.results import AgentRun, Finding
from ..agents.rules import RULES
from ..codebase.evidence import Evidence
from ..config.settings import Severity
from ..config.version import VERSION
from .findings import gaps

Object = dict[str, object]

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
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}, indent=2) + "\n"


def _run(audit: Audit, agent: AgentRun, prefix: str) -> Object:
    rules = [rule for rule in RULES.values() if rule.agent == agent.name]
    problems = [item.text for item in gaps([agent], audit.files.skipped)] + ([] if audit.complete else [audit.summary])
    run: Object = {
        "tool": {"driver": {"name": "hybridflow", "semanticVersion": VERSION, "rules": list(map(_rule, rules))}},
        "automationDetails": {"id": f"hybridflow/{agent.name}/"},
        "invocations": [
            {
                "executionSuccessful": audit.complete,
                "toolExecutionNotifications": [{"level": "error", "message": _message(each)} for each in problems],
            }
        ],
    }
    own = [finding for finding in audit.findings if finding.agent == agent.name][:_MAX_RESULTS]
    results = [_result(each, rules.index(RULES[each.rule]), audit.compared is not None, prefix) for each in own]
    # An empty list would say that the agent looked and found nothing, and would close its alerts.
    return run if agent.status in ("failed", "timed_out") else run | {"results": results}


def _rule(rule: Rule) -> Object:
    is_security = rule.agent == "security"
    tags = [rule.agent, *([f"external/cwe/cwe-{rule.cwe:03}"] if rule.cwe else [])]
    advice = f"{rule.fix} To accept one, add the comment `hybridflow: ignore[{rule.id}]` with a reason."
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": f"{rule.title}. {rule.fix}"},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": tags} | ({"security-severity": _SECURITY_SCORES[rule.severity]} if is_security else {}),
    }


def _result(finding: Finding, rule_index: int, is_new: bool, prefix: str) -> Object:
    result: Object = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message} {finding.fix}"),
        "locations": [_location(finding.evidence, prefix)],
        "partialFingerprints": {"primaryLocationLineHash": finding.id},
        "properties": {"severity": finding.severity, "confidence": finding.confidence, "sources": finding.sources},
    }
    if len(finding.trace) > 1:
        steps = [{"location": _location(step, prefix) | {"message": _message(step.quote)}} for step in finding.trace]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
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

"""Running one agent over all the files of an audit."""

import time
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...config.agents import AgentName
from ...config.errors import InputError, suggest
from ...config.patterns import matches
from ...config.settings import AuditSettings
from ..core.agent import AuditFindings
from ..core.identity import identified
from ..core.results import CONFIDENT, AgentRun, Finding, GuardedRoute, Limit
from ..registry import AUDITORS
from ..rules import RULES, tool_of
from ..runner import finished_run


@dataclass(frozen=True)
class Scan:
    run: AgentRun
    reported: list[Finding] = field(default_factory=list[Finding])
    # The next three kinds are not shown, but the code is still there, so none may pass for fixed.
    silenced: list[Finding] = field(default_factory=list[Finding])
    # Of low confidence, and not asked for.
    doubtful: list[Finding] = field(default_factory=list[Finding])
    # These have no ids yet: there are many, and only those that were once reported matter.
    dormant: list[Finding] = field(default_factory=list[Finding])
    # What the agent did not look for, and where it did not look.
    skipped_rules: frozenset[str] = frozenset()
    skipped_paths: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list[str])
    gave_up: list[Limit] = field(default_factory=list[Limit])
    routes: list[GuardedRoute] = field(default_factory=list[GuardedRoute])


def check_overrides(settings: AuditSettings) -> None:
    for rule in sorted({rule for override in settings.overrides for rule in override.rules} - RULES.keys()):
        if not tool_of(rule):
            raise InputError(f"The setting `audit.overrides` names {rule!r}, which is no rule. {suggest(rule, RULES)}")


def scan(agent: AgentName, codebase: Codebase, paths: list[str], settings: AuditSettings) -> Scan:
    started = time.monotonic()
    result = _without_excluded(AUDITORS[agent].scan(codebase, paths, settings), settings)

    def is_shown(finding: Finding) -> bool:
        return settings.low_confidence or finding.confidence >= CONFIDENT

    def hold(*evidence: Evidence) -> bool:
        return all(map(codebase.confirms, evidence))

    checked = [finding for finding in result.findings if hold(finding.evidence, *finding.trace)]
    gave_up = [
        Limit(agent=agent, text=gap.text, evidence=gap.evidence) for gap in result.gave_up if hold(*gap.evidence)
    ]
    routes = [route for route in result.routes if hold(route.evidence, *(guard.evidence for guard in route.guards))]
    claimed = sum(map(is_shown, result.findings)) + len(result.gave_up) + len(result.routes)
    dropped = claimed - sum(map(is_shown, checked)) - len(gave_up) - len(routes)
    # All are named together, so that no id depends on which are shown.
    named = identified(checked, codebase)
    reported, turned_off = weighed(named.reported, settings)
    return Scan(
        run=finished_run(agent, started, dropped=dropped, examined=len(paths)),
        reported=list(filter(is_shown, reported)),
        silenced=named.silenced + turned_off,
        doubtful=[finding for finding in reported if not is_shown(finding)],
        dormant=list(result.dormant),
        skipped_rules=result.skipped_rules,
        skipped_paths=result.skipped_paths,
        notes=named.notes,
        gave_up=gave_up,
        routes=routes,
    )


def _without_excluded(found: AuditFindings, settings: AuditSettings) -> AuditFindings:
    """An agent may read more than the source files, such as templates, and those may be excluded ones."""
    is_excluded = partial(matches, settings.exclude)
    return found._replace(
        findings=[finding for finding in found.findings if not is_excluded(finding.path)],
        gave_up=[
            gap for gap in found.gave_up if not (gap.evidence and all(is_excluded(at.path) for at in gap.evidence))
        ],
        routes=[route for route in found.routes if not is_excluded(route.evidence.path)],
    )


def weighed(findings: list[Finding], settings: AuditSettings) -> tuple[list[Finding], list[Finding]]:
    """Return the findings with the severities that the settings give them, and those that the settings turn off."""
    pairs = [(finding, _severity(finding, settings)) for finding in findings]
    kept = [finding.model_copy(update={"severity": severity}) for finding, severity in pairs if severity != "off"]
    return kept, [finding for finding, severity in pairs if severity == "off"]


def _severity(finding: Finding, settings: AuditSettings) -> str:
    """The last override that fits decides."""
    for override in reversed(settings.overrides):
        is_named = not override.rules or any(fnmatchcase(finding.rule, rule) for rule in override.rules)
        if is_named and (not override.paths or matches(override.paths, finding.path)):
            return override.severity
    return finding.severity

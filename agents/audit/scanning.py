"""Running one agent over all the files of an audit."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...codebase.codebase import Codebase
from ...codebase.references import References
from ...config.errors import InputError, suggest
from ...config.patterns import matches
from ...config.settings import AuditSettings
from ...config.templates import AgentName
from .. import departures, performance, security
from ..identity import identified
from ..results import AgentRun, Finding
from ..rules import RULES
from ..runner import finished_run
from .scope import styled_tests

# Each gives its findings, each with whether it is one to report.
Scanner = Callable[[Codebase, list[str], AuditSettings], Iterable[tuple[Finding, bool]]]


def _security(codebase: Codebase, paths: list[str], _: AuditSettings) -> Iterable[tuple[Finding, bool]]:
    return ((finding, True) for path in paths for finding in security.scan(codebase, path))


def _performance(codebase: Codebase, paths: list[str], _: AuditSettings) -> Iterable[tuple[Finding, bool]]:
    references = References(codebase, among=paths)
    return ((finding, True) for path in paths for finding in performance.scan(codebase, references, path))


def _pattern(codebase: Codebase, paths: list[str], settings: AuditSettings) -> Iterable[tuple[Finding, bool]]:
    return departures.scan(codebase, paths, styled_tests(codebase, settings))


SCANNERS: dict[AgentName, Scanner] = {"security": _security, "performance": _performance, "pattern": _pattern}


@dataclass(frozen=True)
class Scan:
    run: AgentRun
    reported: list[Finding] = field(default_factory=list[Finding])
    # Neither kind is shown, but the code is still there, so neither may pass for fixed.
    silenced: list[Finding] = field(default_factory=list[Finding])
    # These have no ids yet: there are many, and only those that were once reported matter.
    dormant: list[Finding] = field(default_factory=list[Finding])
    notes: list[str] = field(default_factory=list[str])


def check_overrides(settings: AuditSettings) -> None:
    for rule in sorted({rule for override in settings.overrides for rule in override.rules} - RULES.keys()):
        raise InputError(f"The setting `audit.overrides` names {rule!r}, which is no rule. {suggest(rule, RULES)}")


def scan(agent: AgentName, codebase: Codebase, paths: list[str], settings: AuditSettings) -> Scan:
    started = time.monotonic()
    found = list(SCANNERS[agent](codebase, paths, settings))
    due = [finding for finding, is_due in found if is_due]
    checked = [finding for finding in due if all(map(codebase.confirms, (finding.evidence, *finding.trace)))]
    named = identified(checked, codebase)
    weighed = [(finding, _severity(finding, settings)) for finding in named.reported]
    return Scan(
        run=finished_run(agent, started, dropped=len(due) - len(checked), examined=len(paths)),
        reported=[each.model_copy(update={"severity": severity}) for each, severity in weighed if severity != "off"],
        silenced=named.silenced + [finding for finding, severity in weighed if severity == "off"],
        dormant=[finding for finding, is_due in found if not is_due],
        notes=named.notes,
    )


def _severity(finding: Finding, settings: AuditSettings) -> str:
    """The last override that fits decides."""
    for override in reversed(settings.overrides):
        if (not override.paths or matches(override.paths, finding.path)) and finding.rule in (override.rules or RULES):
            return override.severity
    return finding.severity

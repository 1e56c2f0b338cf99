"""Security: what data flows show, who may call each route, and which secrets are committed."""

from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ..core import approaches
from ..core.findings import opposition
from ..core.identity import identified
from ..core.request import Request
from ..core.results import CONFIDENT, Finding, GuardedRoute, Observation, Report
from . import access, rules, secrets
from .exemptions import without_needed_exemptions
from .faults import Faults
from .reach import ranked

RULES = (*rules.RULES, *access.RULES, *secrets.RULES)


class Examination(NamedTuple):
    # Those of low confidence too.
    findings: list[Finding]
    # Where the analysis stopped following data, and why.
    gave_up: list[Observation]
    routes: list[GuardedRoute]


def examine(codebase: Codebase, paths: list[str]) -> Examination:
    """`paths` are the source files. Secrets are looked for in all files."""
    faults = Faults(codebase, paths)
    routes, unguarded, unchecked = access.survey(codebase, paths)
    found = [*faults.findings(), *unguarded, *secrets.scan(codebase, secrets.holders(codebase))]
    return Examination(_weighed(codebase, found), [*faults.gave_up(), *unchecked], routes)


def security(request: Request, codebase: Codebase) -> Report:
    paths = request.examined(codebase)
    faults = Faults(codebase, paths)
    unguarded, unchecked = _access(codebase, paths)
    found = _weighed(codebase, [*faults.findings(), *unguarded, *secrets.scan(codebase, paths)])
    findings = identified((finding for finding in found if finding.confidence >= CONFIDENT), codebase).reported
    in_sql = [finding for finding in findings if finding.cwe == rules.SQL_INJECTION.rule.cwe]
    stances = opposition(codebase, in_sql, approaches.DATA_ACCESS, approaches.SPLICED_SQL, approaches.BOUND_SQL)
    return Report(
        findings=findings, observations=[*faults.gave_up(), *unchecked], stances=list(stances), examined=paths
    )


def _weighed(codebase: Codebase, findings: list[Finding]) -> list[Finding]:
    """By what the table of entry points says of them."""
    return ranked(codebase, without_needed_exemptions(codebase, findings))


def _access(codebase: Codebase, paths: list[str]) -> tuple[list[Finding], list[Observation]]:
    """A handler's siblings may be in any file of its language."""
    families = set(map(family_of, paths))
    kin = [path for path in codebase.paths("source") if family_of(path) in families]
    codebase.prepare_facts(kin)
    _, findings, gaps = access.survey(codebase, kin)
    own_gaps = [gap for gap in gaps if all(place.path in paths for place in gap.evidence)]
    return [finding for finding in findings if finding.path in paths], own_gaps

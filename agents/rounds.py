"""What a further round of research should follow up."""

from collections.abc import Mapping
from dataclasses import replace

from ..codebase.languages import family_of
from ..codebase.roles import role_of
from ..config.templates import AgentName
from .request import Request
from .results import WHERE, Consensus, Report

_ON_CONFLICT: tuple[AgentName, ...] = ("explore", "pattern")
_ON_LEADS: tuple[AgentName, ...] = ("security", "performance")
_FILES_PER_ROUND = 40


def follow_up(
    request: Request, reports: Mapping[AgentName, Report], consensus: Consensus | None
) -> tuple[Request, list[AgentName]]:
    """Return the next round's request and agents. With no agents, the research is over.

    A conflict is an open question on how to do something. A lead is a source file that the plan or a
    finding's trace names, and in which nobody has looked for faults.
    """
    decisions = consensus.decisions if consensus else []
    conflicts = {each.topic for each in decisions if each.status == "unresolved" and each.topic != WHERE}
    conflicts -= request.conflicts
    named = [place for report in reports.values() for step in report.plan for place in step.evidence]
    named += [place for report in reports.values() for finding in report.findings for place in finding.trace]
    seen = {path for path, _ in request.leads} | {path for report in reports.values() for path in report.examined}
    leads = [
        (p.path, p.line) for p in named if p.path not in seen and role_of(p.path) == "source" and family_of(p.path)
    ]
    files = list(dict.fromkeys(path for path, _ in leads))[:_FILES_PER_ROUND]
    wanted = (_ON_CONFLICT if conflicts else ()) + (_ON_LEADS if leads else ())
    following = replace(
        request,
        conflicts=request.conflicts | conflicts,
        leads=(*request.leads, *(lead for lead in leads if lead[0] in files)),
    )
    return following, [agent for agent in reports if agent in wanted]

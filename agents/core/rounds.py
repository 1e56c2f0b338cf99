"""What a further round of research should follow up."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import role_of
from ...config.agents import AgentName
from .agent import Agent
from .cross_checks import copied_lines
from .request import Request
from .results import WHERE, Consensus, Report

_FILES_PER_ROUND = 40
_FOLLOWED = 4


def follow_up(
    request: Request,
    reports: Mapping[AgentName, Report],
    consensus: Consensus | None,
    codebase: Codebase,
    agents: Mapping[AgentName, Agent],
) -> tuple[Request, list[AgentName]]:
    """Return the next round's request and agents. With no agents, the research is over.

    A conflict is an open question on how to do something. A lead is a line in a source file in which nobody has
    looked for faults. The first leads are what the plan names or copies, and what is one call from the task's
    functions. After that only a new finding gives leads, so a round that finds nothing is the last.
    """
    decisions = consensus.decisions if consensus else []
    conflicts = {
        decision.topic for decision in decisions if decision.status == "unresolved" and decision.topic != WHERE
    }
    conflicts -= request.conflicts
    findings = {finding.id: finding for report in reports.values() for finding in report.findings}
    fresh = [finding for name, finding in findings.items() if name not in request.known]
    places = [(place.path, place.line) for finding in fresh for place in finding.trace]
    starts = [(finding.path, finding.line) for finding in fresh]
    if not request.leads:
        places += [
            (place.path, place.line) for report in reports.values() for step in report.plan for place in step.evidence
        ]
        starts += [(match.path, symbol.line) for match in request.focus.sources[:_FOLLOWED] for symbol in match.symbols]
    places += [place for start in dict.fromkeys(starts) for place in _one_call_away(*start, request, codebase)]
    seen = {path for path, _ in request.leads} | {path for report in reports.values() for path in report.examined}
    leads = [
        (path, line) for path, line in places if path not in seen and role_of(path) == "source" and family_of(path)
    ]
    if not request.leads:
        leads[:0] = _copied_functions(reports, codebase)
    files = list(dict.fromkeys(path for path, _ in leads))[:_FILES_PER_ROUND]
    reasons = {reason for reason, found in (("conflicts", conflicts), ("leads", leads)) if found}
    following = replace(
        request,
        conflicts=request.conflicts | conflicts,
        leads=(*request.leads, *(lead for lead in leads if lead[0] in files)),
        known=frozenset(findings),
    )
    return following, [name for name in reports if agents[name].follows_up in reasons]


def follow_copies(
    request: Request, reports: Mapping[AgentName, Report], codebase: Codebase, agents: Mapping[AgentName, Agent]
) -> tuple[Request, list[AgentName]]:
    """The round in which the agents that find faults look at the code that the plan copies, on any path."""
    leads = _copied_functions(reports, codebase)
    finders = [name for name in reports if agents[name].follows_up == "leads"]
    return (replace(request, leads=tuple(leads)), finders) if leads else (request, [])


def _copied_functions(reports: Mapping[AgentName, Report], codebase: Codebase) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = []
    for step in (step for report in reports.values() for step in report.plan):
        for model in step.copies:
            first, last = copied_lines(step, model, codebase)
            symbols = codebase.outline(model.path).symbols if role_of(model.path) == "source" else ()
            found += [
                (model.path, symbol.line)
                for symbol in symbols
                if symbol.kind in ("function", "method") and first <= symbol.line <= last
            ]
    return [lead for lead in dict.fromkeys(found) if family_of(lead[0])]


def _one_call_away(path: str, line: int, request: Request, codebase: Codebase) -> Iterator[tuple[str, int]]:
    """The functions that the one around a line calls, and the lines that call it."""
    graph, function = request.focus.graph, codebase.facts(path).symbol_at(line)
    if function and function.kind in ("function", "method"):
        calls = (link for link in graph.within(path, function.line, function.end) if link.kind == "calls")
        yield from ((link.target, link.symbol.line) for link in calls if link.symbol)
        yield from ((user.path, user.use.line) for user in codebase.uses.users(path, function))

"""Agents work blind to one another. Afterwards each may hold Plan's steps against what it knows."""

from collections.abc import Mapping

from ...codebase.codebase import Codebase
from ...config.agents import AgentName
from ...config.wording import code
from .agent import Agent, Objection
from .request import Request
from .results import Decision, Observation, Position, Report, Revision, Step

PLAN = "plan"


def cross_check(
    request: Request, reports: Mapping[AgentName, Report], codebase: Codebase, agents: Mapping[AgentName, Agent]
) -> list[Decision]:
    """Each agent sees a step as the agents before it left it."""
    steps = [(author, step) for author, report in reports.items() for step in report.plan]
    decisions: list[Decision] = []
    for position, (author, step) in enumerate(steps):
        for name, report in reports.items():
            check = agents[name].check_step
            objection = check(step, report, request, codebase) if check else None
            if objection is None or not all(map(codebase.confirms, objection.evidence)):
                continue
            decisions.append(_decision(position, step, author, objection, name))
            if objection.replacement is None:
                break
            step = objection.replacement
    return decisions


def against_findings(step: Step, report: Report, request: Request, codebase: Codebase) -> Objection | None:
    """The check of an agent that finds faults: the code that a step imitates must not have one."""
    for model in step.copies:
        holder = codebase.outline(model.path).symbol_at(model.line)
        is_whole_file = holder is None or (bool(step.new_paths) and model.path in step.paths)
        first, last = (1, len(codebase.lines(model.path))) if is_whole_file or not holder else (holder.line, holder.end)
        faults = [
            finding for finding in report.findings if finding.path == model.path and first <= finding.line <= last
        ]
        if faults:
            cautions = [
                Observation(
                    text=f"Do not copy {code(fault.evidence.place)}: {fault.message} {fault.fix}",
                    evidence=[fault.evidence],
                )
                for fault in faults
            ]
            return Objection(
                outcome="copy it without its fault",
                reason=f"The code to copy has a fault at {code(faults[0].evidence.place)}.",
                evidence=[fault.evidence for fault in faults],
                replacement=step.model_copy(update={"cautions": [*step.cautions, *cautions]}),
            )
    return None


def _decision(position: int, step: Step, author: AgentName, objection: Objection, objector: AgentName) -> Decision:
    return Decision(
        topic=PLAN,
        question=f'Does the step "{step.action}" hold?',
        status="resolved",
        recommendation=objection.outcome,
        reason=objection.reason,
        positions=[
            Position(agent=author, choice=step.action, evidence=step.evidence, reason="its own step"),
            Position(agent=objector, choice=objection.outcome, evidence=objection.evidence, reason=objection.reason),
        ],
        revision=Revision(step=position, replacement=objection.replacement),
    )

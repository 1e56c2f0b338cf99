"""Agents work blind to one another. Afterwards each may hold Plan's steps against what it knows."""

from collections.abc import Mapping

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...config.agents import AgentName
from ...config.wording import code
from .agent import Agent, Objection
from .request import Request
from .results import Answer, Decision, Observation, Position, Report, Revision, Step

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
            if _repeats(objection.replacement, step, [other for _, other in steps]):
                objection = objection._replace(replacement=None)
            decisions.append(_decision(position, step, author, objection, name))
            if objection.replacement is None:
                break
            step = objection.replacement
    return decisions


def revised(plan: list[Step], decisions: list[Decision]) -> list[Step]:
    """A step's last revision holds the earlier ones."""
    revisions = {decision.revision.step: decision.revision.replacement for decision in decisions if decision.revision}
    return [kept for position, step in enumerate(plan) if (kept := revisions.get(position, step))]


def corrected(answer: Answer, plan: list[Step], decisions: list[Decision]) -> Answer:
    """An answer must not open with, or show, a file that a check has taken out of the plan."""
    kept = {path for step in revised(plan, decisions) for path in (*step.paths, *step.new_paths)}
    for decision in decisions:
        if decision.revision:
            step = plan[decision.revision.step]
            gone = [path for path in (*step.paths, *step.new_paths) if path not in kept]
            is_wrong = any(path in answer.summary for path in gone)
            advice = decision.recommendation or ""
            changes = {
                "summary": f"{advice[:1].upper()}{advice[1:]}. {decision.reason}" if is_wrong else answer.summary,
                "excerpts": [excerpt for excerpt in answer.excerpts if excerpt.path not in gone],
            }
            answer = answer.model_copy(update=changes)
    return answer


def against_findings(step: Step, report: Report, request: Request, codebase: Codebase) -> Objection | None:
    """The check of an agent that finds faults: the code that a step imitates must not have one."""
    for model in step.copies:
        first, last = copied_lines(step, model, codebase)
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


def copied_lines(step: Step, model: Evidence, codebase: Codebase) -> tuple[int, int]:
    """A new file imitates a whole file, and any other step the function or class at the line that it names."""
    if step.new_paths and model.path in step.paths:
        return 1, len(codebase.lines(model.path))
    holder = codebase.outline(model.path).symbol_at(model.line)
    return (holder.line, holder.end) if holder else (model.line, model.line)


def _repeats(moved: Step | None, step: Step, plan: list[Step]) -> bool:
    """Whether a step was moved to lines that another step has already."""
    if moved is None or moved.paths == step.paths:
        return False
    return any(set(moved.evidence) <= set(other.evidence) for other in plan)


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

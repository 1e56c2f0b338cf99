"""After the agents have spoken: a second look at each conflict, and the written answer."""

from collections.abc import Iterator

from ...config.agent_templates import AgentTemplate
from ...config.agents import AgentName
from ..core.results import Brief, Consensus, Decision, Outcome, Report
from . import dossiers, forms
from .consultant import Consultant

_FILES_SHOWN, _FINDINGS_SHOWN, _SENTENCES = 5, 8, 5


def conflicts(consensus: Consensus | None, agent: AgentName) -> list[Decision]:
    decisions = consensus.decisions if consensus else []
    return [e for e in decisions if e.status == "unresolved" and any(each.agent == agent for each in e.positions)]


def reconsider(
    name: AgentName,
    template: AgentTemplate,
    prompt: str,
    decisions: list[Decision],
    outcome: Outcome,
    consultant: Consultant,
) -> Outcome:
    """Show an agent the others' evidence. It may keep its position or take one of theirs."""
    for decision in decisions:
        report = outcome.report
        with consultant.hearing(template.model) as hearing:
            task = f"You are {name.title()}. The agents differ on this: {decision.question} Weigh their evidence and "
            task += f"choose. The task is: {prompt}"
            entries = (dossiers.of_position(*each) for each in enumerate(decision.positions, start=1))
            reply = hearing.ask(task, entries, forms.Choice, with_tools=False)
            if report and (why := hearing.observed(reply.why, fits=1 <= reply.choice <= len(decision.positions))):
                changes = {"agent": name, "reason": why.text, "evidence": why.evidence, "model": why.model}
                position = decision.positions[reply.choice - 1].model_copy(update=changes)
                own = [
                    s.model_copy(update={"positions": [position]}) if s.topic == decision.topic else s
                    for s in report.stances
                ]
                report = report.model_copy(update={"stances": own})
        outcome = Outcome(hearing.noted_on(outcome.run), report)
    return outcome


def with_answer(brief: Brief, consultant: Consultant) -> Brief:
    """A model that has failed every agent is not asked again."""
    if all(each.error for each in consultant.hearings):
        return brief.model_copy(update={"model": consultant.use()})
    with consultant.hearing("strong") as hearing:
        task = f"Answer this for the engineer, from the agents' results. Say what to do and why: {brief.route.task}"
        reply = hearing.ask(task, _entries(brief), forms.Answer, with_tools=False)
        sentences = list(filter(None, map(hearing.observed, reply.sentences)))
        brief = brief.model_copy(update={"answer": sentences[:_SENTENCES]})
    changes = {"model": consultant.use(hearing.error or None), "complete": brief.complete and not hearing.error}
    return brief.model_copy(update=changes)


def _entries(brief: Brief) -> Iterator[dossiers.Entry]:
    yield brief.summary, []
    for each in brief.consensus.decisions if brief.consensus else ():
        yield f"{each.question} {each.recommendation or 'Open.'}", [at for p in each.positions for at in p.evidence[:1]]
    shown = Report(
        findings=brief.findings[:_FINDINGS_SHOWN],
        plan=brief.plan,
        conventions=brief.conventions,
        files=brief.files[:_FILES_SHOWN],
        observations=brief.observations,
    )
    yield from dossiers.of_report(shown)

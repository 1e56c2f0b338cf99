"""After the agents have spoken: a second look at each conflict, and the written answer."""

from collections.abc import Iterator
from itertools import starmap

from ...config.agent_templates import AgentTemplate
from ...config.agents import AgentName
from ..core.results import Brief, Claim, Consensus, Decision, Outcome, Report
from . import dossiers, forms
from .consultant import Consultant

_FILES_SHOWN, _FINDINGS_SHOWN, _PLACES_SHOWN, _SENTENCES = 5, 8, 3, 5


def conflicts(consensus: Consensus | None, agent: AgentName) -> list[Decision]:
    decisions = consensus.decisions if consensus else []
    return [
        decision
        for decision in decisions
        if decision.status == "unresolved" and any(position.agent == agent for position in decision.positions)
    ]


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
        with consultant.exchange(template.model) as exchange:
            task = f"You are {name.title()}. The agents differ on this: {decision.question} Weigh their evidence and "
            task += f"choose. The task is: {prompt}"
            entries = starmap(dossiers.of_position, enumerate(decision.positions, start=1))
            reply = exchange.ask(task, entries, forms.Choice, with_tools=False)
            if report and (why := exchange.observed(reply.why, fits=1 <= reply.choice <= len(decision.positions))):
                changes = {"agent": name, "reason": why.text, "evidence": why.evidence, "model": why.model}
                position = decision.positions[reply.choice - 1].model_copy(update=changes)
                own = [
                    stance.model_copy(update={"positions": [position]}) if stance.topic == decision.topic else stance
                    for stance in report.stances
                ]
                report = report.model_copy(update={"stances": own})
        outcome = Outcome(exchange.noted_on(outcome.run), report)
    return outcome


def with_answer(brief: Brief, consultant: Consultant) -> Brief:
    """A model that has failed every agent is not asked again."""
    if all(exchange.error for exchange in consultant.exchanges):
        return brief.model_copy(update={"model": consultant.use()})
    with consultant.exchange("strong") as exchange:
        task = f"Answer this for the engineer, from the agents' results. Say what to do and why: {brief.route.task}"
        reply = exchange.ask(task, _entries(brief), forms.Answer, with_tools=False)
        sentences = list(filter(None, map(exchange.observed, reply.sentences)))
        written = [Claim(**dict(sentence)) for sentence in sentences[:_SENTENCES]]
        brief = brief.model_copy(update={"answer": [*written, *brief.answer]})
    changes = {"model": consultant.use(exchange.error or None), "complete": brief.complete and not exchange.error}
    return brief.model_copy(update=changes)


def _entries(brief: Brief) -> Iterator[dossiers.Entry]:
    yield brief.summary, []
    for claim in brief.answer:
        yield f"{claim.heading}: {claim.text}", claim.evidence[:_PLACES_SHOWN]
    if brief.consensus:
        for decision in brief.consensus.decisions:
            places = [place for position in decision.positions for place in position.evidence[:1]]
            yield f"{decision.question} {decision.recommendation or 'Open.'}", places
    shown = Report(
        findings=brief.findings[:_FINDINGS_SHOWN],
        plan=brief.plan,
        conventions=brief.conventions,
        files=brief.files[:_FILES_SHOWN],
        observations=brief.observations,
    )
    yield from dossiers.of_report(shown)

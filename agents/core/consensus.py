"""Where the agents agree, where they differ, and who is right."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ...codebase.codebase import Codebase
from ...config.agents import AgentName
from ...config.wording import listed
from .agent import Agent
from .approaches import CAUTIONS, TOPIC_NAMED
from .cross_checks import cross_check
from .request import Request
from .results import WHERE, Consensus, Decision, Outcome, Report, Stance


def answered(outcomes: Mapping[AgentName, Outcome]) -> dict[AgentName, Report]:
    return {name: outcome.report for name, outcome in outcomes.items() if outcome.report is not None}


def agree_on(
    request: Request, outcomes: Mapping[AgentName, Outcome], codebase: Codebase, agents: Mapping[AgentName, Agent]
) -> Consensus | None:
    """The agents' checks of the plan, and then their positions on shared questions."""
    reports = answered(outcomes)
    consensus = reach_consensus(len(outcomes), reports)
    if consensus is None:
        return None
    checked = cross_check(request, reports, codebase, agents)
    return consensus.model_copy(update={"decisions": [*checked, *consensus.decisions]})


def reach_consensus(asked: int, reports: Mapping[AgentName, Report]) -> Consensus | None:
    """`reports` holds the checked results of the agents that answered. A consensus needs at least two."""
    if len(reports) < 2:
        return None
    voices: defaultdict[str, dict[str, Stance]] = defaultdict(dict)
    for report in reports.values():
        for stance in report.stances:
            if stance.positions:
                voices[stance.topic].setdefault(stance.basis, stance)
    decisions = [_decide(topic, list(stances.values())) for topic, stances in voices.items() if len(stances) > 1]
    return Consensus(asked=asked, answered=len(reports), decisions=decisions)


def _decide(topic: str, stances: list[Stance]) -> Decision:
    # An agent may find several answers acceptable. It takes the one with the widest backing, if that is among them.
    backing: Counter[str] = Counter()
    for stance in stances:
        for rank, position in enumerate(stance.positions):
            backing[position.choice] += 1000 - rank
    leader = min(backing, key=lambda choice: (-backing[choice], choice))
    positions = [
        next((position for position in stance.positions if position.choice == leader), stance.positions[0])
        for stance in stances
    ]
    question = "Where does the change belong?" if topic == WHERE else f"Which approach to {topic}?"

    def decided(status: str, recommendation: str | None, reason: str) -> Decision:
        return Decision.model_validate(
            {
                "topic": topic,
                "question": question,
                "status": status,
                "recommendation": recommendation,
                "reason": reason,
                "positions": positions,
            }
        )

    agreeing = [position.agent.title() for position in positions if position.choice == leader]
    caution = f" But {CAUTIONS[leader]}." if leader in CAUTIONS else ""
    if len(agreeing) == len(positions):
        return decided("agreed", leader, f"{listed(agreeing)} agree.{caution}")
    specialist = TOPIC_NAMED[topic].specialist if topic in TOPIC_NAMED else None
    for stance, position in zip(stances, positions, strict=True):
        if position.agent == specialist and stance.findings:
            return decided("resolved", position.choice, f"{position.agent.title()}'s checked finding settles it.")
    if 3 * len(agreeing) >= 2 * len(positions):
        return decided("resolved", leader, f"{len(agreeing)} of {len(positions)} agents agree.{caution}")
    return decided("unresolved", None, "No two thirds agree, and no finding settles it.")

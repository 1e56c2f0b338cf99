"""The tasks of a research run."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from ..agents.core.brief import compose
from ..agents.core.consensus import agree_on, answered
from ..agents.core.focus import Focus, find_focus
from ..agents.core.request import FollowUp, Request
from ..agents.core.results import Brief, Consensus, Outcome
from ..agents.core.rounds import follow_copies, follow_up
from ..agents.model.consultant import Consultant
from ..agents.registry import REGISTRY
from ..agents.runner import run_agent
from ..codebase.syntax.held import HELD
from ..codebase.syntax.parsed import Progress, silent
from ..config.agent_templates import AgentTemplate
from ..config.agents import AgentName
from ..config.models import ModelChoice
from ..reports.brief import brief_outline
from ..reports.routes import route_line, route_outline
from ..reports.tasks import consensus_outline, index_outline, outcome_outline
from ..routing.router import Route
from ..routing.workspace import Workspace
from .showing import log, show
from .task import Result, task
from .team import Team

Outcomes = Mapping[AgentName, Result[Outcome]]
FIRST_ROUND = FollowUp(conflicts=frozenset(), leads=(), known=frozenset())


class Job:
    """What a run is asked, and the steps that its team does. Its tasks pass all else to one another."""

    def __init__(
        self,
        prompt: str,
        route: Route,
        agents: list[AgentName],
        workspace: Workspace,
        use_cache: bool,
        progress: Progress,
        model: ModelChoice | None = None,
    ) -> None:
        self.prompt, self.route, self.agents, self.workspace = prompt, route, agents, workspace
        self.use_cache, self.progress, self.codebase = use_cache, progress, workspace.codebase
        self.consultant = Consultant(model, workspace.settings, self.codebase, use_cache) if model else None
        self.team = Team(self, self.codebase)
        self.opened = time.monotonic()
        HELD.want_model(self.codebase.snapshot)

    def __getstate__(self) -> dict[str, object]:
        """For a process that is no copy of this one."""
        return {**vars(self), "progress": silent, "consultant": None}

    def template(self, agent: AgentName) -> AgentTemplate:
        return self.workspace.templates.templates[self.route.templates[agent]]

    def budget(self, agent: AgentName) -> float:
        return self.workspace.templates.budget(agent, self.route.templates[agent])

    def request(self, asked: FollowUp) -> Request:
        return replace(Request(self.route.task, self._focus), **asked)

    def index(self) -> list[str]:
        """Return the files that the task is likeliest to be about."""
        if self.agents:
            self.codebase.use_held_model()
            # Each agent would parse the same files again, and within its time budget.
            self.codebase.prepare_facts(self.codebase.paths("source"))
        if any(REGISTRY[name].reads_all_tests for name in self.agents):
            self.codebase.store_facts(self.codebase.paths("test"))
        return [match.path for match in self._focus.matches]

    def analyse(self, agent: AgentName, asked: FollowUp) -> Outcome:
        return run_agent(agent, self.template(agent), self.request(asked), self.codebase, self.use_cache)

    def agree(self, asked: FollowUp, outcomes: dict[AgentName, Outcome]) -> Consensus | None:
        return agree_on(self.request(asked), outcomes, self.codebase, REGISTRY)

    def next_round(
        self, asked: FollowUp, outcomes: dict[AgentName, Outcome], consensus: Consensus | None
    ) -> tuple[FollowUp, list[AgentName]]:
        """Off the research path, another round only looks for faults in the code that the plan copies."""
        if self.route.path == "research":
            request, agents = follow_up(self.request(asked), answered(outcomes), consensus, self.codebase, REGISTRY)
        else:
            request, agents = follow_copies(self.request(asked), answered(outcomes), self.codebase, REGISTRY)
        return request.follow_up, agents

    def compose(self, outcomes: dict[AgentName, Outcome], consensus: Consensus | None, rounds: int) -> Brief:
        return compose(self.prompt, self.route, self._focus, self.codebase, outcomes, consensus, rounds)

    @cached_property
    def _focus(self) -> Focus:
        return find_focus(self.route.task, self.codebase, self.route.areas, self.route.request)


def values(outcomes: Outcomes) -> dict[AgentName, Outcome]:
    return {name: outcome.value for name, outcome in outcomes.items()}


@task("score")
def score(job: Job) -> Route:
    """The score chose this flow, so it is known already. This puts it and its reasons in the run's log."""
    show(replace(route_outline(job.route), headline=route_line(job.route)))
    log(f"Before the run, updating the search index and scoring took {job.opened - job.workspace.opened:.1f} s.")
    return job.route


@task("index")
def index(job: Job, route: Result[Route]) -> list[str]:
    likely = job.team.lead(Job.index)
    job.team.start_agents()
    show(index_outline(len(job.codebase.files), likely))
    return likely


@task("agent")
def agent(job: Job, name: AgentName, asked: FollowUp, basis: Result[object]) -> Outcome:
    """`basis` is the index, or the consensus that called for another round."""
    outcome = job.team.agent(name, partial(Job.analyse, agent=name, asked=asked), job.budget(name))
    show(outcome_outline(outcome))
    return outcome


@task("cross-check")
def cross_check(job: Job, asked: FollowUp, outcomes: Outcomes) -> Consensus | None:
    consensus = job.team.lead(partial(Job.agree, asked=asked, outcomes=values(outcomes)))
    show(consensus_outline(consensus))
    return consensus


@task("compose", "compose the brief")
def compose_brief(job: Job, outcomes: Outcomes, consensus: Result[Consensus | None], rounds: int) -> Brief:
    brief = job.team.lead(partial(Job.compose, outcomes=values(outcomes), consensus=consensus.value, rounds=rounds))
    show(brief_outline(brief))
    return brief

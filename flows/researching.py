"""The order of a research run's tasks, which is the same in a flow and without the engine."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..agents.core.consensus import answered
from ..agents.core.request import FollowUp
from ..agents.core.results import Brief, Consensus, Outcome
from ..agents.model.agents import consult
from ..agents.model.concluding import conflicts, reconsider, with_answer
from ..agents.model.consultant import Consultant
from ..config.agents import AGENTS, AgentName
from ..config.limits import MAX_ROUNDS
from ..config.wording import listed
from ..tasks import consulting
from ..tasks import research as tasks
from ..tasks.research import FIRST_ROUND, Job, values
from ..tasks.task import Result
from .failures import agent_failure

_ROUNDS_OFF_THE_RESEARCH_PATH = 2


def research(job: Job) -> Brief:
    try:
        return _Run(job).brief()
    finally:
        # After Ctrl-C, the flow would otherwise wait for its tasks.
        job.team.end()


class _Run:
    def __init__(self, job: Job) -> None:
        self._job, self._rounds = job, 0
        self._asked: FollowUp = FIRST_ROUND
        self._outcomes: dict[AgentName, Result[Outcome]] = {}
        self._consensus: Result[Consensus | None] = Result(None)

    def brief(self) -> Brief:
        job, agents = self._job, self._job.agents
        basis: Result[object] = tasks.index(job, tasks.score(job))
        most = MAX_ROUNDS if job.route.path == "research" else _ROUNDS_OFF_THE_RESEARCH_PATH
        while agents:
            self._round(agents, basis)
            basis, agents = self._consensus, self._next_agents() if self._rounds < most else []
        if job.consultant:
            self._consult(job.consultant)
        brief = tasks.compose_brief(job, self._outcomes, self._consensus, self._rounds)
        if not job.consultant:
            return brief.value
        work = partial(with_answer, brief.value, job.consultant)
        return consulting.conclude("write the answer", job.team, work, brief)

    def _round(self, agents: list[AgentName], basis: Result[object]) -> None:
        self._rounds += 1
        self._job.progress(f"Running {listed((name.title() for name in agents), len(AGENTS))}")
        suffix, started = f" (round {self._rounds})" if self._rounds > 1 else "", time.monotonic()
        pending = [
            tasks.agent.named(name, name + suffix).submit(self._job, name, self._asked, basis) for name in agents
        ]
        for name, future in zip(agents, pending, strict=True):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Result(self._failure(name, error, time.monotonic() - started))
            if earlier := self._outcomes.get(name):
                run = outcome.value.run
                seconds = round(run.seconds + earlier.value.run.seconds, 3)
                outcome.value = replace(outcome.value, run=run.model_copy(update={"seconds": seconds}))
            self._outcomes[name] = outcome
        if len(self._outcomes) > 1:
            self._cross_check()

    def _failure(self, name: AgentName, error: Exception, seconds: float) -> Outcome:
        run = agent_failure(name, error, seconds, self._job.budget(name))
        # An agent that fails in a later round keeps what it found before.
        earlier = self._outcomes[name].value.report if name in self._outcomes else None
        return Outcome(run.model_copy(update={"status": "degraded"}) if earlier else run, earlier)

    def _cross_check(self) -> None:
        self._consensus = tasks.cross_check(self._job, self._asked, dict(self._outcomes))

    def _next_agents(self) -> list[AgentName]:
        outcomes, consensus = values(self._outcomes), self._consensus.value
        step = partial(Job.next_round, asked=self._asked, outcomes=outcomes, consensus=consensus)
        self._asked, agents = self._job.team.lead(step)
        return agents

    def _consult(self, consultant: Consultant) -> None:
        """Each agent asks the model by itself. Those that then differ see one another's evidence, once."""
        job = self._job
        job.progress("Asking the model")
        request, first = job.request(self._asked), list[AgentName](answered(values(self._outcomes)))
        self._in_parallel(
            first, "with the model", lambda name, own: consult(name, job.template(name), request, own, consultant)
        )
        open_ones = {name: conflicts(self._consensus.value, name) for name in first}
        if differing := [name for name in first if open_ones[name] and self._outcomes[name].value.run.status == "ok"]:
            self._in_parallel(
                differing,
                "hears the others",
                lambda name, own: reconsider(
                    name, job.template(name), request.prompt, open_ones[name], own, consultant
                ),
            )

    def _in_parallel(self, agents: list[AgentName], doing: str, work: Callable[[AgentName, Outcome], Outcome]) -> None:
        team, named = self._job.team, partial(consulting.consult.named, "consult")
        pending = [named(f"{name} {doing}").submit(team, partial(work, name), self._outcomes[name]) for name in agents]
        self._outcomes.update(zip(agents, [future.result() for future in pending], strict=True))
        self._cross_check()

"""The tasks of a research run."""

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.logging import get_run_logger

from ..agents.core.brief import compose
from ..agents.core.consensus import agree_on
from ..agents.core.results import Brief, Consensus, Outcome
from ..agents.registry import REGISTRY
from ..config.agents import AgentName
from ..reports.routes import route_line
from .job import Job
from .waiting import interruptibly


@task(name="score", task_run_name="score", cache_policy=NO_CACHE, persist_result=False)
def record_score(job: Job) -> None:
    """The score chose this flow, so it is known already. This puts it and its reasons in the run's log."""
    get_run_logger().info("%s", route_line(job.route))


@task(name="agent", cache_policy=NO_CACHE, persist_result=False)
def run_agent(agent: AgentName, job: Job) -> Outcome:
    follow_up = job.request.follow_up
    outcome = interruptibly(lambda: job.team.result(agent, follow_up))
    get_run_logger().info("%s", outcome.run.model_dump_json(exclude_defaults=True))
    return outcome


def submit_agent(agent: AgentName, job: Job, run_name: str) -> PrefectFuture[Outcome]:
    named = run_agent.with_options(name=agent, task_run_name=run_name, timeout_seconds=job.budget(agent))
    return named.submit(agent, job)  # pyright: ignore[reportUnknownMemberType]


@task(name="consensus", task_run_name="consensus", cache_policy=NO_CACHE, persist_result=False)
def agree(job: Job) -> Consensus | None:
    return agree_on(job.request, job.outcomes, job.workspace.codebase, REGISTRY)


@task(name="compose", task_run_name="compose the brief", cache_policy=NO_CACHE, persist_result=False)
def compose_brief(job: Job, consensus: Consensus | None) -> Brief:
    request = job.request
    return compose(job.prompt, job.route, request.focus, job.workspace.codebase, job.outcomes, consensus, job.rounds)

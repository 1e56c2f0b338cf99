"""The tasks of a research run."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.logging import get_run_logger

from ..agents import runner
from ..agents.brief import answered, compose
from ..agents.consensus import reach_consensus
from ..agents.results import Brief, Consensus
from ..config.templates import AgentName
from ..reports.brief import artifact_markdown
from ..reports.routes import route_line
from .job import Job

T = TypeVar("T")

_POLL_SECONDS = 0.02


@task(name="score", task_run_name="score", cache_policy=NO_CACHE, persist_result=False)
def record_score(job: Job) -> None:
    """The score chose this flow, so it is known already. This puts it and its reasons in the run's log."""
    get_run_logger().info("%s", route_line(job.route))


@task(name="agent", cache_policy=NO_CACHE, persist_result=False)
def run_agent(agent: AgentName, job: Job) -> runner.Outcome:
    template = job.workspace.templates.templates[job.route.templates[agent]]
    request, codebase = job.request, job.workspace.codebase
    outcome = _interruptibly(lambda: runner.run_agent(agent, template, request, codebase, job.use_cache))
    get_run_logger().info("%s", outcome.run.model_dump_json(exclude_defaults=True))
    return outcome


def submit_agent(agent: AgentName, job: Job, run_name: str) -> PrefectFuture[runner.Outcome]:
    named = run_agent.with_options(
        name=agent, task_run_name=run_name, tags=["agent", agent], timeout_seconds=job.budget(agent)
    )
    return named.submit(agent, job)  # pyright: ignore[reportUnknownMemberType]


@task(name="consensus", task_run_name="consensus", cache_policy=NO_CACHE, persist_result=False)
def agree(job: Job) -> Consensus | None:
    return reach_consensus(len(job.outcomes), answered(job.outcomes))


@task(name="publish", task_run_name="publish the brief", cache_policy=NO_CACHE, persist_result=False)
def publish(job: Job, consensus: Consensus | None) -> Brief:
    request = job.request
    brief = compose(
        request.prompt, job.route, request.focus, job.workspace.codebase, job.outcomes, consensus, job.rounds
    )
    create_markdown_artifact(artifact_markdown(brief), key="brief")  # pyright: ignore[reportUnusedCoroutine]
    return brief


def _interruptibly(work: Callable[[], T]) -> T:
    """Prefect's timeout cannot reach into a blocking call. So the work gets a thread that can be left behind."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(_POLL_SECONDS)
    return result.result()

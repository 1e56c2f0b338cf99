"""A Prefect flow for each of the four paths."""

import time
from typing import Any

from prefect import Flow, State, flow, tags
from prefect.context import FlowRunContext
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from ..agents.brief import answered
from ..agents.results import AgentRun, Brief, Consensus
from ..agents.rounds import follow_up
from ..agents.runner import Outcome
from ..agents.wording import listed
from ..config.errors import EngineError
from ..config.limits import MAX_ROUNDS
from ..config.templates import AGENTS, AgentName
from ..routing.router import PathName
from ..tasks.job import Job
from ..tasks.research import agree, publish, record_score, submit_agent
from . import naming

# The prompt and the repository are parameters so that the UI shows them. The work is described by `job`.
_path_flow = flow(validate_parameters=False, persist_result=False, task_runner=ThreadPoolTaskRunner[Any](len(AGENTS)))


@_path_flow
def ask_simple(prompt: str, repository: str, job: Job) -> State[Any]:
    """No agent: the likely files, from the index."""
    record_score(job)
    return _finish(job, None)


@_path_flow
def ask_moderate(prompt: str, repository: str, job: Job) -> State[Any]:
    """The agents that the user agreed to."""
    record_score(job)
    return _finish(job, _round(job, job.agents) if job.agents else None)


@_path_flow
def ask_complex(prompt: str, repository: str, job: Job) -> State[Any]:
    """Explore, and the agents that the matched rules call for."""
    record_score(job)
    return _finish(job, _round(job, job.agents))


@_path_flow
def ask_research(prompt: str, repository: str, job: Job) -> State[Any]:
    """All five agents, with further rounds for open conflicts and uncovered leads."""
    record_score(job)
    consensus = _round(job, job.agents)
    while job.rounds < MAX_ROUNDS:
        job.request, agents = follow_up(job.request, answered(job.outcomes), consensus)
        if not agents:
            break
        consensus = _round(job, agents)
    return _finish(job, consensus)


FLOWS: dict[PathName, Flow[..., State[Any]]] = {
    "simple": ask_simple,
    "moderate": ask_moderate,
    "complex": ask_complex,
    "research": ask_research,
}


def run(job: Job) -> Brief:
    prompt, snapshot = job.request.prompt, job.workspace.codebase.snapshot
    chosen = FLOWS[job.route.path].with_options(flow_run_name=lambda: naming.run_name(prompt))
    with tags(*naming.run_tags(job.route.path, snapshot.root.name, snapshot.branch)):
        state = chosen(**naming.parameters(prompt, snapshot.root), job=job, return_state=True)
    if job.brief is None:
        raise EngineError(f"The run ended as {state.name}: {' '.join((state.message or '').split())}")
    return job.brief


def _round(job: Job, agents: list[AgentName]) -> Consensus | None:
    job.rounds += 1
    job.progress(f"Running {listed((name.title() for name in agents), len(AGENTS))}")
    suffix = f" (round {job.rounds})" if job.rounds > 1 else ""
    started = time.monotonic()
    futures = [submit_agent(name, job, name + suffix) for name in agents]
    for name, future in zip(agents, futures, strict=True):
        try:
            job.outcomes[name] = future.result()
        except Exception as error:
            job.outcomes[name] = _failure(job, name, error, time.monotonic() - started)
    return agree(job) if len(job.outcomes) > 1 else None


def _failure(job: Job, name: AgentName, error: Exception, seconds: float) -> Outcome:
    timed_out = isinstance(error, TimeoutError)
    cause = f"no answer within {job.budget(name):g} s" if timed_out else f"{type(error).__name__}: {error}"[:300]
    # An agent that fails in a later round keeps what it found before.
    earlier = job.outcomes[name].report if name in job.outcomes else None
    status = "degraded" if earlier else "timed_out" if timed_out else "failed"
    return Outcome(AgentRun(name=name, status=status, seconds=round(seconds, 3), error=cause), earlier)


def _finish(job: Job, consensus: Consensus | None) -> State[Any]:
    job.brief = publish(job, consensus)
    context = FlowRunContext.get()
    job.run_id = str(context.flow_run.id) if context and context.flow_run else None
    return Completed() if job.brief.complete else Failed(name="Incomplete", message="The brief says what is missing.")

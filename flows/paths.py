"""A Prefect flow for each of the four paths."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from prefect import Flow, State, flow, tags
from prefect.states import Completed, Failed

from ..agents.core.consensus import answered
from ..agents.core.results import Brief, Consensus, Outcome
from ..agents.core.rounds import follow_copies, follow_up
from ..agents.model.agents import consult
from ..agents.model.concluding import conflicts, reconsider, with_answer
from ..agents.model.consultant import Consultant
from ..agents.registry import REGISTRY
from ..config.agents import AGENTS, AgentName
from ..config.errors import EngineError
from ..config.limits import MAX_ROUNDS
from ..config.wording import listed
from ..reports.brief import artifact_markdown
from ..routing.overrides import PathName
from ..tasks import consulting
from ..tasks.job import Job
from ..tasks.research import agree, compose_brief, record_score, submit_agent
from ..tasks.waiting import Threads
from . import naming
from .engine import artifacts, connection
from .running import agent_failure, not_recorded, run_flow

# The prompt and the repository are parameters so that the UI shows them. The work is described by `job`.
_path_flow = flow(validate_parameters=False, persist_result=False, task_runner=Threads(len(AGENTS)))


@_path_flow
def ask_simple(prompt: str, repository: str, job: Job) -> State[Any]:
    """No agent: the likely files, from the index."""
    record_score(job)
    return _finish(job, None)


@_path_flow
def ask_moderate(prompt: str, repository: str, job: Job) -> State[Any]:
    """The agents that the user agreed to."""
    record_score(job)
    return _finish(job, _checked_round(job) if job.agents else None)


@_path_flow
def ask_complex(prompt: str, repository: str, job: Job) -> State[Any]:
    """Explore, and the agents that the matched rules call for."""
    record_score(job)
    return _finish(job, _checked_round(job))


@_path_flow
def ask_research(prompt: str, repository: str, job: Job) -> State[Any]:
    """Every agent, with further rounds for open conflicts and uncovered leads."""
    record_score(job)
    consensus = _round(job, job.agents)
    while job.rounds < MAX_ROUNDS:
        job.request, agents = follow_up(
            job.request, answered(job.outcomes), consensus, job.workspace.codebase, REGISTRY
        )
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


def run(job: Job) -> tuple[Brief, list[str]]:
    """Return the brief, and notes on this run that a later answer from the cache should not repeat."""
    prompt, snapshot = job.prompt, job.workspace.codebase.snapshot
    named = FLOWS[job.route.path].with_options(flow_run_name=lambda: naming.run_name(prompt))
    chosen = naming.with_plain_parameters(named)
    try:
        with tags(*naming.run_tags(f"path:{job.route.path}", snapshot.root.name, snapshot.branch)):
            run_flow(chosen, **naming.parameters(prompt, snapshot.root), job=job)
    except EngineError as error:
        if job.brief is None:
            raise
        return job.brief.model_copy(update={"run_url": None}), [not_recorded(error)]
    if job.brief is None:
        raise EngineError("The server did not let the research run. Its UI has the run's state.")
    return job.brief, []


def _checked_round(job: Job) -> Consensus | None:
    """One round, and a second only to look for faults in the code that the plan copies."""
    consensus = _round(job, job.agents)
    job.request, agents = follow_copies(job.request, answered(job.outcomes), job.workspace.codebase, REGISTRY)
    return _round(job, agents) if agents else consensus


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


def _consult(job: Job, consultant: Consultant) -> Consensus | None:
    """Each agent asks the model by itself. Those that then differ see one another's evidence, once."""
    job.progress("Asking the model")
    first: list[AgentName] = list(answered(job.outcomes))
    _consult_in_parallel(
        job,
        first,
        "with the model",
        lambda name: consult(name, job.template(name), job.request, job.outcomes[name], consultant),
    )
    consensus = agree(job)
    differing: list[AgentName] = [
        name for name in first if conflicts(consensus, name) and job.outcomes[name].run.status == "ok"
    ]

    def again(name: AgentName) -> Outcome:
        given = name, job.template(name), job.request.prompt, conflicts(consensus, name), job.outcomes[name]
        return reconsider(*given, consultant)

    _consult_in_parallel(job, differing, "hears the others", again)
    return agree(job) if differing else consensus


def _consult_in_parallel(job: Job, agents: list[AgentName], doing: str, work: Callable[[AgentName], Outcome]) -> None:
    futures = [consulting.submit(f"{name} {doing}", partial(work, name)) for name in agents]
    job.outcomes.update(zip(agents, [future.result() for future in futures], strict=True))


def _failure(job: Job, name: AgentName, error: Exception, seconds: float) -> Outcome:
    run = agent_failure(name, error, seconds, job.budget(name))
    # An agent that fails in a later round keeps what it found before.
    earlier = job.outcomes[name].report if name in job.outcomes else None
    return Outcome(run.model_copy(update={"status": "degraded"}) if earlier else run, earlier)


def _finish(job: Job, consensus: Consensus | None) -> State[Any]:
    server, run_id = connection.current_run()
    if job.consultant:
        consensus = _consult(job, job.consultant)
    brief = compose_brief(job, consensus).model_copy(update={"run_url": server.run_url(run_id)})
    if job.consultant:
        brief = consulting.conclude("write the answer", partial(with_answer, brief, job.consultant))
    # The caller gets the brief even if the server is gone by now.
    job.brief = brief
    artifacts.attach(server, run_id, "brief", artifact_markdown(brief), artifacts.Outcome(brief=brief))
    return Completed() if brief.complete else Failed(name="Incomplete", message="The brief says what is missing.")

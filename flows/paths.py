"""A Prefect flow for each of the four paths."""

from typing import Any

from prefect import Flow, State, flow, tags
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from ..agents.core.results import Brief
from ..config.agents import AGENTS
from ..config.errors import EngineError
from ..reports.brief import artifact_markdown
from ..routing.overrides import PathName
from ..tasks.research import Job
from ..tasks.task import Result
from . import naming
from .engine import artifacts, connection
from .researching import research
from .running import not_recorded, run_flow

_DESCRIPTIONS: dict[PathName, str] = {
    "simple": "No agent: the likely files, from the index.",
    "moderate": "The agents that the user agreed to.",
    "complex": "Explore, and the agents that the matched rules call for.",
    "research": "Every agent, with further rounds for open conflicts and uncovered leads.",
}


def _ask(prompt: str, repository: str, job: Job, answer: Result[Brief | None]) -> State[Any]:
    """The prompt and the repository are parameters so that the UI shows them."""
    server, run_id = connection.current_run()
    # The caller gets the brief even if the server is gone by now.
    answer.value = brief = research(job).model_copy(update={"run_url": server.run_url(run_id)})
    artifacts.attach(server, run_id, "brief", artifact_markdown(brief), artifacts.Outcome(brief=brief))
    return Completed() if brief.complete else Failed(name="Incomplete", message="The brief says what is missing.")


FLOWS: dict[PathName, Flow[..., State[Any]]] = {
    path: flow(
        name=f"ask-{path}",
        description=description,
        validate_parameters=False,
        persist_result=False,
        task_runner=ThreadPoolTaskRunner[Any](len(AGENTS)),
    )(_ask)
    for path, description in _DESCRIPTIONS.items()
}


def run(job: Job) -> tuple[Brief, list[str]]:
    """Return the brief, and notes on this run that a later answer from the cache should not repeat."""
    prompt, snapshot, answer = job.prompt, job.codebase.snapshot, Result[Brief | None](None)
    named = FLOWS[job.route.path].with_options(flow_run_name=lambda: naming.run_name(prompt))
    chosen = naming.with_plain_parameters(named)
    try:
        with tags(*naming.run_tags(f"path:{job.route.path}", snapshot.root.name, snapshot.branch)):
            run_flow(chosen, **naming.parameters(prompt, snapshot.root), job=job, answer=answer)
    except EngineError as error:
        if answer.value is None:
            raise
        return answer.value.model_copy(update={"run_url": None}), [not_recorded(error)]
    if answer.value is None:
        raise EngineError("The server did not let the research run. Its UI has the run's state.")
    return answer.value, []

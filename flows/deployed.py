"""The flows that workers run. Deployments on users' servers name this module, these functions and their parameters."""

import logging
import re
from pathlib import Path
from typing import Any, Literal

from prefect import State, flow
from prefect.exceptions import FailedRun
from prefect.flow_runs import suspend_flow_run
from prefect.input import RunInput
from prefect.logging import get_run_logger
from prefect.runtime import deployment, flow_run
from prefect.states import Completed, Failed

from ..agents.audit.composing import Earlier
from ..agents.audit.results import Comparison
from ..cache.checkout import Source, checked_out
from ..codebase.syntax.parsed import silent
from ..config.errors import HybridflowError, InputError
from ..config.home import Home
from ..config.prompts import clean_prompt
from ..config.wording import listed
from ..reports.brief import artifact_markdown
from ..reports.markdown import to_markdown
from ..reports.outline import Item, Outline, printable
from ..reports.routes import route_line
from ..routing.overrides import Overrides
from ..routing.router import Route
from ..routing.workspace import Workspace
from ..tasks.audit import AuditJob
from . import naming
from .asking import answer
from .audit_flow import audit_like_flow, final_state, publish
from .engine import artifacts, connection
from .engine.server import Server, ServerRefused
from .examining import examine
from .schedules import comparing, marks, names

_ANSWER_SECONDS = 3600
_FIRST = Earlier(Comparison(kind="schedule", against="the schedule began"), [])


def _is_news(record: logging.LogRecord) -> bool:
    """When a flow returns Failed, a worker's run raises that state's message and would log it with a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], FailedRun))


logging.getLogger("prefect.flow_runs").addFilter(_is_news)


@audit_like_flow
def scheduled_audit(schedule: str, repository: str, credentials: str | None = None) -> State[Any]:
    """Audit one repository of a schedule, and say what is new and what is fixed since its last complete audit.

    Args:
        schedule: The schedule's name.
        repository: A folder on the worker's machine, or a git URL.
        credentials: The name of the Secret block that holds the URL's credentials.
    """
    server, run_id = connection.current_run()
    # Prefect would name the run after an animal.
    server.call(f"/flow_runs/{run_id}", {"name": deployment.name or naming.run_name(schedule)}, method="PATCH")
    comparing.skip_overdue(server, run_id)
    home = Home.locate()
    try:
        source = Source(repository, _secret(server, credentials) if credentials else "")
        recorded = comparing.last_audit(server, schedule, repository)
        lost = None if recorded else marks.last_mark(server, schedule, repository)
        earlier = recorded or [_FIRST]
        with checked_out(source, home.cache) as root:
            job = AuditJob(root, home, use_cache=True, progress=silent, processes=True)
            if (lost or earlier[0].known) and not job.codebase.files and job.codebase.snapshot.commit is None:
                raise HybridflowError(f"{repository} is empty, as a drive that is not mounted would be. Restore it.")
            job.earlier, job.remembered = [] if lost else earlier, earlier[0].known
            with job.team.ready(job.agents):
                result, found, _ = examine(job)
    except HybridflowError as error:
        return _refused(error)
    key = re.sub(r"[^a-z0-9]+", "-", f"audit {schedule} {source.name}".lower()).strip("-")
    result = publish(job, marks.without_record(result, lost) if lost else result, repository, key)
    if result.findings:
        comparing.announce(server, run_id, schedule, result)
    # Last of all: a run that dies before this reports the same findings again, and so none goes unreported.
    if result.complete:
        comparing.remember(
            server, schedule, repository, comparing.Record(at=result.at, branch=result.branch, findings=found)
        )
        marks.mark(server, schedule, repository, result.at)
    return final_state(result)


class Decision(RunInput):
    run_the_agents: Literal["yes", "no"] = "yes"


@flow(name=names.ASK_FLOW, flow_run_name=lambda: naming.run_name(flow_run.parameters["prompt"]), persist_result=False)
def ask(
    prompt: str,
    repository: str,
    path: Literal["by score", "simple", "moderate", "complex", "research"] = "by score",
    no_cache: bool = False,
) -> State[Any]:
    """Research a task. On the moderate path the run pauses until you say whether the agents should run.

    Args:
        prompt: The task, in your own words.
        repository: The full path of a folder on the worker's machine.
        path: How much research to do.
        no_cache: Neither read nor store results.
    """
    server, run_id = connection.current_run()
    try:
        workspace = Workspace.open(_folder(repository), processes=True)
        overrides, snapshot = Overrides(path=None if path == "by score" else path), workspace.codebase.snapshot

        def tag(kind: str) -> None:
            tags = {*flow_run.tags, *naming.run_tags(kind, snapshot.root.name, snapshot.branch)}
            server.call(f"/flow_runs/{run_id}", {"tags": sorted(tags)}, method="PATCH")

        tag(naming.TAG)
        text = clean_prompt(prompt)
        brief = answer(text, workspace, overrides, use_cache=not no_cache, confirm=_confirm, in_this_run=True).brief
    except HybridflowError as error:
        return _refused(error)
    tag(f"path:{brief.route.path}")
    brief = brief.model_copy(update={"run_url": server.run_url(run_id)})
    artifacts.attach(server, run_id, "brief", artifact_markdown(brief), artifacts.Outcome(brief=brief))
    return Completed() if brief.complete else Failed(name="Incomplete", message="The brief says what is missing.")


def _folder(given: str) -> Path:
    if not (folder := Path(given.strip()).expanduser()).is_absolute():
        raise InputError("The repository has to be the full path of a folder on the worker's machine.")
    return folder


def _refused(error: HybridflowError) -> State[Any]:
    """The form has a field where the command line has a flag."""
    return Failed(message=printable(str(error).replace("Give --repo ", "As the repository, give ")))


def _confirm(route: Route) -> bool:
    question = Outline(f"Run {listed(name.title() for name in route.agents)}?", [Item(route_line(route))], [])
    form = Decision.with_initial_data(description=to_markdown(question))
    get_run_logger().info("To say whether the agents should run, choose Resume in this run's menu.")
    # A paused run would keep its process, and its place with the worker. This one begins again when it is resumed.
    decision = suspend_flow_run(wait_for_input=form, timeout=_ANSWER_SECONDS, key="agents")
    return decision.run_the_agents == "yes"


def _secret(server: Server, name: str) -> str:
    try:
        return server.call(f"/block_types/slug/secret/block_documents/name/{name}?include_secrets=true")["data"][
            "value"
        ]
    except ServerRefused as error:
        raise HybridflowError(
            f"The Secret block {name} cannot be read. Add the schedule again with --replace."
        ) from error

"""One prompt's way: score, cache, flow, brief."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from ..agents.brief import compose
from ..agents.focus import find_focus
from ..agents.results import Brief, ModelUse
from ..cache.keys import key
from ..codebase.codebase import Progress, silent
from ..config.errors import InputError
from ..config.models import ModelChoice, choose_model
from ..config.prompts import clean_prompt
from ..config.templates import AgentName
from ..config.version import fingerprint
from ..routing.overrides import Overrides
from ..routing.router import Route, choose_route
from ..routing.specialists import conversation
from ..routing.workspace import Workspace
from ..tasks.job import Job
from .commands.dispatch import Approve, execute
from .engine import connection, records

_BRIEF = TypeAdapter(Brief)


def ask(
    prompt: str,
    *,
    repo: str | Path | None = None,
    manual: bool = False,
    agent: bool = False,
    path: str | None = None,
    risks: Iterable[str] = (),
    no_cache: bool = False,
    model: str | None = None,
) -> Brief:
    """Research a task in a repository. Called inside a Prefect flow, the research is a subflow on that flow's server.

    `model` is as for `--model`, and overrules the setting.
    A failed agent is no exception: the brief comes back with `complete` false.
    """
    overrides = Overrides(manual, agent, path, tuple(risks))
    result = answer(clean_prompt(prompt), Workspace.open(repo), overrides, use_cache=not no_cache, model=model)
    result.record()
    return result.brief


@dataclass(frozen=True)
class Answer:
    brief: Brief
    workspace: Workspace
    is_recorded: bool

    def record(self) -> None:
        """Put an answer that needed no flow in the UI. It is apart from `answer` so that it can follow the printing."""
        if not self.is_recorded:
            records.record(self.brief, self.workspace.codebase.root, self.workspace.home)


def answer(
    prompt: str,
    workspace: Workspace,
    overrides: Overrides,
    *,
    use_cache: bool = True,
    confirm: Callable[[Route], bool] | None = None,
    approve: Approve | None = None,
    progress: Progress = silent,
    model: str | None = None,
) -> Answer:
    """`confirm` asks whether the moderate path's agents should run. With nobody to ask, they do not."""
    choice = choose_model(workspace.settings, model)
    route = choose_route(prompt, workspace, overrides)
    if route.problem:
        raise InputError(route.problem)
    if route.command and not route.task:
        # An audit is a run already. A tool call is neither stored nor cached: it may have effects, or hold secrets.
        reply = execute(prompt, route, route.command, workspace, use_cache, approve, progress, model)
        return Answer(reply, workspace, True)
    results = workspace.codebase.caches.results
    mentioned = [each.name for each in route.specialists if each.has("mention")]
    conversation.remember(workspace.codebase, prompt, route.leaders, mentioned)

    def stored(agents: list[AgentName]) -> Brief | None:
        return results.get(_key(prompt, route, agents, workspace, choice), _BRIEF) if use_cache else None

    agents, brief = route.agents, stored(route.agents)
    # Naming the moderate path with --path is the user's yes.
    if brief is None and route.path == "moderate" and overrides.path is None and not (confirm and confirm(route)):
        agents, brief = [], stored([])
    ran_flow = brief is None and (bool(agents) or connection.inside_flow())
    if brief is not None:
        free = brief.model and ModelUse(models=brief.model.models, dropped=brief.model.dropped)
        brief = brief.model_copy(update={"cached": True, "route": route, "model": free})
    else:
        if ran_flow:
            brief = _run_flow(prompt, route, agents, workspace, use_cache, progress, choice)
        else:
            brief = compose(
                prompt, route, find_focus(route.task, workspace.codebase, route.areas), workspace.codebase, {}
            )
        if use_cache and brief.complete:
            results.put(_key(prompt, route, agents, workspace, choice), brief, _BRIEF)
    unused = ["No agent ran, so the model was not asked. Add --agent."] * bool(model and choice and not agents)
    notes = workspace.settings.notes + brief.notes + unused
    return Answer(brief.model_copy(update={"notes": notes}), workspace, ran_flow)


def _run_flow(
    prompt: str,
    route: Route,
    agents: list[AgentName],
    workspace: Workspace,
    use_cache: bool,
    progress: Progress,
    choice: ModelChoice | None,
) -> Brief:
    with connection.starting(workspace.home) as pending:
        if agents:
            # Agents run in threads, where each would parse the same files again, and within its time budget.
            workspace.codebase.prepare_facts(workspace.codebase.paths("source", "test"))
        focus = find_focus(route.task, workspace.codebase, route.areas)
        job = Job(prompt, route, agents, focus, workspace, use_cache, progress, choice if agents else None)
        with connection.using(pending, workspace.home, progress):
            from . import paths

            return paths.run(job)


def _key(prompt: str, route: Route, agents: list[AgentName], workspace: Workspace, choice: ModelChoice | None) -> str:
    snapshot = workspace.codebase.snapshot
    return key(
        "answer",
        prompt=prompt,
        task=route.task,
        leaders=sorted(route.leaders),
        areas=sorted(area.model_dump_json() for area in route.areas),
        path=route.path,
        agents=agents,
        root=str(snapshot.root),
        branch=snapshot.branch,
        commit=snapshot.commit,
        files=snapshot.digest,
        rules=workspace.rules.model_dump(),
        templates=workspace.templates.model_dump(),
        model=[*choice.identity, workspace.settings.model_context] if choice and agents else None,
        version=fingerprint("flows", "agents", "routing", "codebase", "config"),
    )

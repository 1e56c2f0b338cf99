"""One prompt's way: score, cache, flow, brief. What a cache hit does not need is imported late."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..agents.core.results import Brief, ModelUse
from ..agents.core.stored import answer_key, read_brief, write_brief
from ..codebase.syntax.parsed import Progress, silent
from ..components.advisor import history
from ..config.agents import AgentName
from ..config.errors import HybridflowError, InputError
from ..config.models import ModelChoice, choose_model
from ..config.prompts import clean_prompt
from ..config.servers import ToolServer
from ..routing.overrides import Overrides
from ..routing.router import Route, choose_route
from ..routing.specialists import conversation
from ..routing.workspace import Workspace
from ..tasks.task import inside_flow
from .engine import recording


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
    no_engine: bool = False,
) -> Brief:
    """Research a task in a repository. Called inside a Prefect flow, the research is a subflow on that flow's server.

    `model` is as for `--model`, and overrules the setting. `no_engine` is as for `--no-engine`.
    A failed agent is no exception: the brief comes back with `complete` false.
    """
    overrides = Overrides(manual, agent, path, tuple(risks))
    workspace = Workspace.open(repo, no_engine=no_engine)
    result = answer(clean_prompt(prompt), workspace, overrides, use_cache=not no_cache, model=model)
    result.record()
    return result.brief


@dataclass(frozen=True)
class Answer:
    brief: Brief
    workspace: Workspace
    is_recorded: bool

    def record(self) -> None:
        """Put an answer that needed no flow in the UI. It is apart from `answer` so that it can follow the printing."""
        if not (self.is_recorded or self.workspace.settings.no_engine):
            recording.record(self.brief, self.workspace.codebase.root, self.workspace.home)


def answer(
    prompt: str,
    workspace: Workspace,
    overrides: Overrides,
    *,
    use_cache: bool = True,
    confirm: Callable[[Route], bool] | None = None,
    approve: Callable[[ToolServer], bool] | None = None,
    progress: Progress = silent,
    model: str | None = None,
    in_this_run: bool = False,
) -> Answer:
    """`confirm` asks whether the moderate path's agents should run. None when there is nobody to ask.

    `in_this_run` makes the tasks those of the flow run that the caller is in, where they would be a subflow's.
    """
    choice = choose_model(workspace.settings, model)
    overrides = replace(overrides, names_model=bool(model and choice))
    route = choose_route(prompt, workspace, overrides)
    if route.problem:
        raise InputError(route.problem)
    if route.command and not route.task:
        from .commands.dispatch import execute

        # An audit is a run already. A tool call is neither stored nor cached: it may have effects, or hold secrets.
        reply = execute(prompt, route, route.command, workspace, use_cache, approve, progress, model)
        return Answer(reply, workspace, True)
    conversation.remember(workspace.codebase, prompt, route.leaders, route.mentioned, route.topic)

    def stored(agents: list[AgentName], choice: ModelChoice | None) -> Brief | None:
        return read_brief(answer_key(prompt, route, agents, workspace, choice), workspace) if use_cache else None

    agents, brief = route.agents, stored(route.agents, choice)
    # Naming the moderate path with --path is the user's yes.
    if brief is None and route.path == "moderate" and overrides.path is None:
        setting = workspace.settings.moderate
        if setting == "skip" or (setting == "ask" and confirm and not confirm(route)):
            agents = []
        elif setting == "ask" and not confirm:
            # Agents cost nothing, but a model does.
            choice = None
        brief = stored(agents, choice)
    ran_flow, run_notes = False, list[str]()
    if brief is not None:
        free = brief.model and ModelUse(models=brief.model.models, dropped=brief.model.dropped)
        brief = brief.model_copy(update={"cached": True, "route": route, "model": free})
    else:
        needs_flow = not in_this_run and (inside_flow() or not workspace.settings.no_engine)
        brief, ran_flow, run_notes = _research(
            prompt, route, agents, workspace, use_cache, progress, choice, needs_flow=needs_flow
        )
        if use_cache and brief.complete:
            write_brief(answer_key(prompt, route, agents, workspace, choice), brief, workspace)
    notes = workspace.settings.notes + brief.notes + run_notes
    if model and choice and not agents:
        notes.append("No agent ran, so the model was not asked.")
    notes += _advice(prompt, workspace, is_repeat=brief.cached)
    return Answer(brief.model_copy(update={"notes": notes}), workspace, ran_flow)


def _advice(prompt: str, workspace: Workspace, *, is_repeat: bool) -> list[str]:
    """Keep the prompt for the advisor, and return the line that it has to say, if any."""
    settings, root = workspace.settings, workspace.codebase.root
    if not settings.advisor_history:
        return []
    history.add(history.folder_of(workspace.home, root), prompt)
    # A cached answer should be instant, so the line waits for the next new one.
    if is_repeat or settings.advisor.suggestion_frequency != "on_pattern_detected":
        return []
    from ..components.advisor.advising import Advisor

    with suppress(HybridflowError, OSError):
        return Advisor(root, workspace.home, settings, workspace.catalogue).news()
    return []


def _research(
    prompt: str,
    route: Route,
    agents: list[AgentName],
    workspace: Workspace,
    use_cache: bool,
    progress: Progress,
    choice: ModelChoice | None,
    *,
    needs_flow: bool,
) -> tuple[Brief, bool, list[str]]:
    """Return the brief, whether a flow made it, and the notes on that flow's run."""
    codebase = workspace.codebase
    if not agents and not inside_flow():
        from ..agents.core.brief import compose
        from ..agents.core.focus import find_focus

        focus = find_focus(route.task, codebase, route.areas, route.request)
        return compose(prompt, route, focus, codebase, {}), False, []
    from ..tasks.research import Job
    from .researching import research

    job = Job(prompt, route, agents, workspace, use_cache, progress, choice if agents else None)
    if not needs_flow:
        with job.team.ready(agents):
            return research(job), False, []
    from .engine import connection

    with connection.starting(workspace.home) as pending:
        if connection.is_slow_to_come(pending):
            job.index()
        with job.team.ready(agents), connection.using(pending, workspace.home, progress):
            from . import paths

            brief, notes = paths.run(job)
            return brief, True, notes

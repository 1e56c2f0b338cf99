"""`ask`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from ..config.errors import HybridflowError
from ..config.prompts import clean_prompt
from ..config.servers import ToolServer
from ..config.wording import listed
from ..flows.asking import answer
from ..reports.brief import brief_outline
from ..reports.markdown import to_markdown
from ..reports.routes import route_line
from ..routing.overrides import Overrides
from ..routing.router import Route
from ..routing.workspace import Workspace
from .options import Model, NoEngine, Prompt, Repo, Risks
from .terminal import Activity, can_ask, print_json, print_outline, read_prompt


def ask(
    prompt: Prompt,
    /,
    *,
    repo: Repo = None,
    format: Annotated[Literal["text", "json", "markdown"], Parameter(help="How to print the brief.")] = "text",
    manual: Annotated[bool, Parameter(help="Run no agent, whatever the score.")] = False,
    agent: Annotated[bool, Parameter(help="Take at least the complex path, with Plan, whatever the score.")] = False,
    path: Annotated[str | None, Parameter(help="Take this path: simple, moderate, complex or research.")] = None,
    risk: Risks = None,
    model: Model = None,
    no_cache: Annotated[bool, Parameter(help="Neither read nor store results.")] = False,
    no_engine: NoEngine = False,
    verbose: Annotated[bool, Parameter(help="Show every file, quote, trace and position.")] = False,
) -> int:
    """Research a task and print a brief, or run a /command or an @server.tool. `ask /help` lists those."""
    text, overrides = clean_prompt(read_prompt(prompt)), Overrides(manual, agent, path, tuple(risk or ()))
    with Activity() as activity:

        def confirm(route: Route) -> bool:
            return activity.confirm(f"{route_line(route)} Run {listed(name.title() for name in route.agents)}?")

        def approve(server: ToolServer) -> bool:
            return activity.confirm(
                f"This repository's server {server.name!r} {server.described}. Allow that?", default=False
            )

        workspace = Workspace.open(repo, activity, processes=True, no_engine=no_engine)
        is_attended = can_ask() and format != "json"
        result = answer(
            text,
            workspace,
            overrides,
            use_cache=not no_cache,
            confirm=confirm if is_attended else None,
            approve=approve if is_attended else None,
            progress=activity,
            model=model,
        )
    if format == "json":
        print_json(result.brief)
    elif format == "markdown":
        print(to_markdown(brief_outline(result.brief, verbose=verbose)), end="", flush=True)
    else:
        print_outline(brief_outline(result.brief, verbose=verbose))
    result.record()
    return 0 if result.brief.complete else HybridflowError.exit_status

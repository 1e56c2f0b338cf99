"""`runs`."""

from dataclasses import replace
from typing import Annotated, Literal

from cyclopts import App, Parameter

from ..config.errors import InputError
from ..config.wording import code
from ..flows import history
from ..flows.engine import artifacts
from ..flows.history import Run
from ..flows.schedules import managing
from ..reports.audit import audit_outline
from ..reports.brief import brief_outline
from ..reports.markdown import to_markdown
from ..reports.outline import Item, Outline, Tone
from .audit import render
from .options import Format, check_limit
from .terminal import print_json, print_outline
from .upkeep import server_with_history

_TONES: dict[str, Tone] = {"Failed": "bad", "Crashed": "bad", "Incomplete": "bad", "Paused": "warning"}

runs = App(name="runs", help="Past research and audits.")


@runs.default
def list_runs(
    *,
    limit: Annotated[int, Parameter(help="How many to list.")] = 20,
    schedule: Annotated[str | None, Parameter(help="List only this schedule's runs.")] = None,
    format: Format = "text",
) -> None:
    """List runs, newest first."""
    check_limit(limit)
    with server_with_history() as server:
        found = history.recent(server, limit, schedule)
        if schedule and not found:
            managing.named(server, schedule)
    print_runs(found, format)


@runs.command
def show(
    id: Annotated[str, Parameter(help="The run's id, the start of it, or its address in the UI.")],
    /,
    *,
    format: Annotated[Literal["text", "json", "markdown", "html"], Parameter(help="html is for audits.")] = "text",
    verbose: Annotated[bool, Parameter(help="Show everything.")] = False,
    routes: Annotated[bool, Parameter(help="List an audit's routes with their guards.")] = False,
) -> None:
    """Show what a run found."""
    with server_with_history() as server:
        run = history.find(server, id)
        outcome = artifacts.outcome_of(server, run.id) if server else artifacts.Outcome()
    if format == "json":
        print_json(run.model_dump(mode="json") | outcome.model_dump(mode="json"))
        return
    if outcome.audit and format != "text":
        print(render(outcome.audit, format, verbose, routes=routes), end="", flush=True)
        return
    if format == "html":
        raise InputError("Only an audit that ran has an HTML report. Choose another --format.")
    if outcome.audit:
        outline = audit_outline(outcome.audit, verbose=verbose, routes=routes)
    elif outcome.brief:
        outline = brief_outline(outcome.brief, verbose=verbose)
    else:
        outline = Outline(run.message or "It has no result.", [], [], [Item(f"Run: {run.url}", tone="quiet")])
    outline = replace(outline, lead=[Item(_line(run), tone="quiet"), *outline.lead])
    if format == "markdown":
        print(to_markdown(outline), end="", flush=True)
    else:
        print_outline(outline)


def print_runs(found: list[Run], format: str) -> None:
    if format == "json":
        print_json({"runs": [run.model_dump(mode="json") for run in found]})
        return
    items = [Item(_line(run), [run.message] if run.message else [], _TONES.get(run.state, "plain")) for run in found]
    footer = [Item("`hybridflow runs show ID` shows what a run found.", tone="quiet")] if found else []
    print_outline(Outline("" if found else "There are no runs.", items, [], footer))


def _line(run: Run) -> str:
    started = f"{run.started.astimezone():%Y-%m-%d %H:%M}" if run.started else ""
    return f"{code(run.id)}  {started}  {run.state:<10}  {run.flow:<15}  {run.name}"

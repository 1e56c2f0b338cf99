"""`schedule`."""

from functools import partial
from typing import Annotated

from cyclopts import App, Parameter

from ..config.errors import HybridflowError
from ..config.home import Home
from ..config.settings import Settings
from ..config.wording import code
from ..flows import history
from ..flows.engine.connection import find_server
from ..flows.engine.remote import Remote
from ..flows.schedules import managing
from ..flows.schedules.managing import Schedule
from ..reports.outline import Item, Outline
from .history import print_runs
from .options import Format
from .terminal import Activity, complain, print_json, print_outline
from .upkeep import report, server_with_history

Name = Annotated[str, Parameter(help="The schedule's name.")]

schedule = App(name="schedule", help="Audits that run by themselves, and report what is new and what is fixed.")


@schedule.command
def add(
    name: Name,
    /,
    *,
    cron: Annotated[str | None, Parameter(help='When to run, as in "0 2 * * *".')] = None,
    timezone: Annotated[str | None, Parameter(help="An IANA name. By default, this machine's.")] = None,
    repo: Annotated[
        list[str] | None,
        Parameter(help="A folder or a git URL. May be repeated. By default, the repository around this folder."),
    ] = None,
    replace: Annotated[bool, Parameter(help="Change the schedule of that name. What is not given stays.")] = False,
    format: Format = "text",
) -> None:
    """Audit repositories on a schedule."""
    home = Home.locate()
    Settings.load(home)
    with Activity() as activity:
        added = managing.add(home, name, cron, timezone, repo or (), replace, activity)
    server = find_server(home)
    hints = [f"`hybridflow schedule run {name}` runs it now. A repository's first run reports every finding as new."]
    if not isinstance(server, Remote):
        hints.append("The engine stays up for it. To outlast a reboot, run `engine start --foreground` as a service.")
    if obstacle := managing.obstacle(server, home):
        hints.append(obstacle)
    _print(added, format, hints)


@schedule.command(name="list")
def list_schedules(*, format: Format = "text") -> None:
    """List the schedules."""
    with server_with_history() as server:
        found = managing.listing(server)
        if server and found and (obstacle := managing.obstacle(server, Home.locate())):
            complain(obstacle)
    if format == "json":
        print_json({"schedules": [schedule.model_dump(mode="json") for schedule in found]})
    else:
        print_outline(Outline("" if found else "There are no schedules.", list(map(_item, found)), []))


@schedule.command
def run(
    name: Name,
    /,
    *,
    no_wait: Annotated[bool, Parameter(help="Return as soon as the runs are queued.")] = False,
    format: Format = "text",
) -> int:
    """Audit a schedule's repositories now."""
    with server_with_history() as found, Activity() as activity:
        server, ids = managing.start_runs(found, name)
        check = partial(managing.obstacle, server, Home.locate())
        obstacle = check() if no_wait else history.wait_for(server, ids, activity, check)
        runs = history.by_id(server, ids)
    print_runs(runs, format)
    if obstacle:
        complain(f"The runs are queued. {obstacle}")
    return 0 if no_wait or all(run.state == "Completed" for run in runs) else HybridflowError.exit_status


@schedule.command
def pause(name: Name, /, *, format: Format = "text") -> None:
    """Stop a schedule from firing."""
    with server_with_history() as server:
        _print(managing.set_paused(server, name, True), format)


@schedule.command
def resume(name: Name, /, *, format: Format = "text") -> None:
    """Let a paused schedule fire again. What it missed is not made up."""
    with server_with_history() as server:
        _print(managing.set_paused(server, name, False), format)


@schedule.command
def remove(name: Name, /, *, format: Format = "text") -> None:
    """Remove a schedule and its stored credentials. Its runs stay."""
    with server_with_history() as server:
        managing.remove(server, name)
    report(format, {"removed": name}, f"The schedule {name} is removed. Its runs stay.")


def _print(shown: Schedule, format: str, hints: list[str] | None = None) -> None:
    if format == "json":
        print_json(shown)
    else:
        print_outline(Outline("", [_item(shown)], [], [Item(hint, tone="quiet") for hint in hints or ()]))


def _item(shown: Schedule) -> Item:
    when = f"{code(shown.cron)} in {shown.timezone}" if shown.cron else "timed in the UI"
    state = ", paused" if shown.paused else f", next on {shown.next_run:%a %Y-%m-%d at %H:%M}" if shown.next_run else ""
    return Item(f"{shown.name}: {when}{state}", list(shown.repositories), "warning" if shown.paused else "plain")

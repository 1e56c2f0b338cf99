"""`engine`, `ui` and `cache`."""

import os
import sys
import webbrowser
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from typing import Annotated

from cyclopts import App, Parameter

from ..cache.caches import Caches
from ..cache.git import find_root
from ..config.errors import EngineError, InputError
from ..config.home import Home
from ..config.settings import Settings
from ..config.wording import counted
from ..flows.engine import sending
from ..flows.engine.connection import find_server
from ..flows.engine.control import Engine
from ..flows.engine.remote import Remote
from ..flows.engine.server import Server
from ..reports.outline import printable
from .options import Format, Repo
from .terminal import Activity, print_json

_STATUS_SECONDS = 5.0

engine = App(name="engine", help="The local Prefect server. It starts when needed and stops when idle.")
cache = App(name="cache", help="Stored results, facts about files, and search indexes.")


@engine.command
def start(
    *,
    foreground: Annotated[bool, Parameter(help="Stay in this process until it is stopped, as a service does.")] = False,
    format: Format = "text",
) -> int:
    """Start the engine, unless it is running."""
    if foreground:
        if Remote.from_environment():
            raise InputError("PREFECT_API_URL names a server, so no engine is needed. Unset it to run one.")
        Settings.load(Home.locate())
        Engine(Home.locate()).take_over()
    _reach_server()
    return status(format=format)


@engine.command
def stop(*, format: Format = "text") -> None:
    """Stop the engine. Its history stays, and its schedules wait until it starts again."""
    stopped = Engine(Home.locate()).stop()
    report(
        format,
        {"running": False, "stopped": stopped},
        "The engine has stopped." if stopped else "The engine was not running.",
    )


@engine.command
def status(*, format: Format = "text") -> int:
    """Say whether the engine is running, and where. It exits 3 if the engine runs but its schedules cannot."""
    local, theirs = Engine(Home.locate()), Remote.from_environment()
    if theirs:
        problem = _problem_of(theirs)
        server = None if problem else theirs
    else:
        server = local.running()
        problem = local.problem() if server else None
    state = local.state() if server and not theirs else None
    fields = {
        "running": server is not None,
        "external": theirs is not None,
        "pid": state and state.pid,
        "api_url": server and server.api_url,
        "ui_url": server and server.ui_url,
        "password_file": None if theirs else str(local.password_file),
        "log_file": None if theirs else str(local.log_file),
        "problem": problem,
    }
    if theirs:
        text = (
            f"PREFECT_API_URL names the server at {theirs.api_url}, which {'answers' if server else 'does not answer'}."
        )
    elif server and state:
        text = f"The engine is running at {server.ui_url} as process {state.pid}."
    else:
        text = "The engine is not running. It starts when it is needed."
    report(format, fields, f"{text}\n{problem}" if problem else text)
    return EngineError.exit_status if server and problem else 0


def _problem_of(theirs: Remote) -> str | None:
    try:
        theirs.without_retries().call("/health", timeout=_STATUS_SECONDS)
    except EngineError as error:
        return str(error)
    return None


def ui(*, format: Format = "text") -> None:
    """Open the Prefect UI, and say how to log in."""
    server = _reach_server()
    password = None if Remote.from_environment() else server.auth
    url = f"{server.ui_url}/runs"
    login = (
        f"When it asks for a password, paste all of this line:\n\n  {password}"
        if password
        else "Log in as you do on that server."
    )
    report(format, {"url": url, "password": password}, f"The UI is at {url}\n{login}")
    # Without a display, `webbrowser` would take over the terminal with a text browser.
    has_display = sys.platform != "linux" or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if format == "text" and has_display:
        webbrowser.open(url)


@cache.command
def stats(*, repo: Repo = None, format: Format = "text") -> None:
    """Show what the cache holds."""
    held = _caches(repo).stats()
    results = f"{counted(held.answers, 'answer')} and {counted(held.agent_results, 'agent result')}"
    lines = (
        f"Results: {results}, {held.results_bytes / 1e6:.1f} MB",
        f"Facts:   {counted(held.file_facts, 'file')}, {held.facts_bytes / 1e6:.1f} MB",
        f"Indexes: {held.indexes}, {held.index_bytes / 1e6:.1f} MB",
        f"Folder:  {held.folder}",
    )
    report(format, held.model_dump(), "\n".join(lines))


@cache.command
def clear(*, repo: Repo = None, format: Format = "text") -> None:
    """Empty the cache, for all repositories. The engine's history stays."""
    _caches(repo).clear()
    report(format, {"cleared": True}, "The cache is empty.")


def _caches(repo: Repo) -> Caches:
    home = Home.locate()
    return Caches.open(home, Settings.load(home), find_root(repo))


@contextmanager
def server_with_history() -> Generator[Server | None]:
    """Yields None where there is nothing to look up yet, which is not worth starting the engine for."""
    local = Engine(Home.locate())
    if Remote.from_environment():
        yield _reach_server()
    elif local.has_history():
        with local.lease():
            server = _reach_server()
            sending.send_waiting(local, server, wait=True)
            yield server
    else:
        yield None


def _reach_server() -> Server:
    home = Home.locate()
    # Loaded here so that a wrong setting is reported as such, and not as an engine that fails to start.
    Settings.load(home)
    with Activity() as activity:
        if not Remote.from_environment() and not Engine(home).running():
            activity("Starting the engine")
        return find_server(home)


def report(format: str, fields: Mapping[str, object], text: str) -> None:
    if format == "json":
        print_json(fields)
    else:
        print("\n".join(map(printable, text.split("\n"))), flush=True)

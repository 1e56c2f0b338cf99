"""Finding the server for a run, and pointing Prefect at it."""

from collections.abc import Generator
from contextlib import contextmanager

from ...codebase.syntax.parsed import Progress
from ...config.home import Home
from ...tasks.task import inside_flow
from .control import Engine
from .loading import applied, load_prefect
from .remote import Remote
from .server import Server


def current_server() -> Server:
    """The server that Prefect's settings name at this moment."""
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    return Remote((settings.api.url or "").rstrip("/"), given_settings=settings)


def current_run() -> tuple[Server, str]:
    """Return the server and the id of the flow run that the caller is in."""
    from prefect.runtime import flow_run

    return current_server(), str(flow_run.id)


def find_server(home: Home) -> Server:
    """Return the user's own server after checking that it answers, or else the engine, started if need be."""
    return _checked_remote() or Engine(home).start()


@contextmanager
def starting(home: Home) -> Generator[Remote | Engine | None]:
    """Have the engine start while the caller indexes. Yields a server that is up already, and None inside a flow."""
    if inside_flow():
        yield None
    elif theirs := _checked_remote():
        yield theirs
    else:
        with (engine := Engine(home)).lease():
            engine.launch()
            yield engine


def is_slow_to_come(pending: Remote | Engine | None) -> bool:
    """Whether the server has yet to start, which takes long enough to be worth using."""
    return isinstance(pending, Engine) and pending.is_starting


@contextmanager
def using(pending: Remote | Engine | None, home: Home, progress: Progress) -> Generator[Server]:
    """Run the block with Prefect imported and set to use the server."""
    if pending is None:
        yield current_server()
        return
    if isinstance(pending, Remote):
        server, settings = pending, pending.settings
    else:
        server = pending.start(lambda: progress("Starting the engine"))
        settings = load_prefect(home, server)
        from . import clients

        clients.connect(server.api_url, engine=server)
    with applied(settings):
        yield server


def _checked_remote() -> Remote | None:
    if theirs := Remote.from_environment():
        theirs.call("/flows/count", {})
    return theirs

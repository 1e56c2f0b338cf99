"""Pointing Prefect at the right server, without letting it see the analysed repository's files."""

import importlib
import os
import sys
import threading
from collections.abc import Generator
from contextlib import chdir, contextmanager

from ...codebase.syntax.parsed import Progress
from ...config.home import Home, private_folder
from . import environment
from .control import Engine
from .server import Server

_configuring = threading.Lock()


def inside_flow() -> bool:
    """Whether the caller is a Prefect flow or task, whose server and settings then hold."""
    if "prefect.context" not in sys.modules:
        return False
    from prefect.context import FlowRunContext, TaskRunContext

    return FlowRunContext.get() is not None or TaskRunContext.get() is not None


def current_run() -> tuple[Server, str]:
    """Return the server and the id of the flow run that the caller is in."""
    from prefect.runtime import flow_run
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    address, ui = (settings.api.url or "").rstrip("/"), (settings.ui_url or "").rstrip("/")
    auth, key = (secret.get_secret_value() if secret else "" for secret in (settings.api.auth_string, settings.api.key))
    # Prefect's default is the older UI, beside the API.
    return Server(address, auth, key, "" if ui == address.removesuffix("/api") else ui), str(flow_run.id)


def find_server(home: Home) -> Server:
    """Return the user's own server after checking that it answers, or else the engine, started if need be."""
    if theirs := Server.from_environment():
        theirs.call("/flows/count", {})
        return theirs
    return Engine(home).start()


@contextmanager
def starting(home: Home) -> Generator[Server | Engine | None]:
    """Have the engine start while the caller indexes. Yields a server that is up already, and None inside a flow."""
    if inside_flow():
        yield None
    elif Server.from_environment():
        yield find_server(home)
    else:
        with (engine := Engine(home)).lease():
            engine.launch()
            yield engine


@contextmanager
def using(pending: Server | Engine | None, home: Home, progress: Progress) -> Generator[Server]:
    """Run the block with Prefect imported and set to use the server."""
    if pending is None:
        yield current_run()[0]
        return
    server = pending if isinstance(pending, Server) else pending.start(lambda: progress("Starting the engine"))
    environment.bypass_proxy()
    folder = private_folder(home.engine)
    plain = environment.without_tls(folder) if isinstance(pending, Engine) else {}
    # Prefect reads `.env`, `prefect.toml` and `pyproject.toml` from the working directory whenever it builds settings.
    with _configuring, chdir(folder), _environment(environment.for_client(folder, server)):
        from prefect.context import SettingsContext
        from prefect.settings import Profile, Settings

        # Importing the flow engine sets up Prefect's logging, which reads the environment.
        importlib.import_module("prefect.flow_engine")
        # What the import read stays for the whole program, which may have a server of its own behind TLS.
        with _environment(dict(os.environ) | plain):
            settings = Settings()
    with SettingsContext(profile=Profile(name="hybridflow"), settings=settings):
        yield server


@contextmanager
def _environment(variables: dict[str, str]) -> Generator[None]:
    before = dict(os.environ)
    _switch(before, variables)
    try:
        yield
    finally:
        _switch(variables, before)


def _switch(old: dict[str, str], new: dict[str, str]) -> None:
    for name in old.keys() - new.keys():
        os.environ.pop(name, None)
    os.environ.update(new)

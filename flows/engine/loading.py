"""Importing Prefect and reading its settings, without letting it see the analysed repository's files."""

import os
import threading
from collections.abc import Generator
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ...config.errors import InputError
from ...config.home import Home, private_folder
from ...config.network import lacks_certificates
from . import environment
from .server import Server

if TYPE_CHECKING:
    from prefect.settings import Settings

_configuring = threading.Lock()


def load_prefect(home: Home, server: Server | None = None, *, needs_tls: bool = False) -> "Settings":
    """Return the settings for a client of the server. Call this before anything else imports Prefect."""
    folder = private_folder(home.engine)
    # Prefect reads `.env`, `prefect.toml` and `pyproject.toml` from the working directory whenever it builds settings.
    with _configuring, chdir(folder), _environment(environment.for_client(folder, server)), _valid_settings():
        _import_despite_certificates(folder)
        # Importing the flow engine sets up Prefect's logging, which reads the environment.
        import_module("prefect.flow_engine")
        from prefect.settings import Settings

        # What the import read stays for the whole program, which may have a server of its own behind TLS.
        with _environment(dict(os.environ) | ({} if needs_tls else environment.without_tls(folder))):
            return Settings()


def load_in_engine(home: Home) -> None:
    """For the engine's own processes, whose whole environment is made for Prefect."""
    _import_despite_certificates(home.engine)
    from . import clients

    clients.connect(os.environ["PREFECT_API_URL"])


@contextmanager
def applied(settings: "Settings") -> Generator[None]:
    from prefect.context import SettingsContext
    from prefect.settings import Profile

    with SettingsContext(profile=Profile(name="hybridflow"), settings=settings):
        yield


def _import_despite_certificates(folder: Path) -> None:
    """This module of Prefect's loads SSL_CERT_FILE as it is imported.

    Unset, the variable would have webhooks trust authorities that the user did not choose. The stand-in has just one.
    """
    if lacks_certificates("SSL_CERT_FILE"):
        with _environment(dict(os.environ) | {"SSL_CERT_FILE": environment.least_certificates(folder)}):
            import_module("prefect.blocks.webhook")


@contextmanager
def _valid_settings() -> Generator[None]:
    """No message repeats the value, since a header may hold a token."""
    from pydantic_settings import SettingsError

    try:
        yield
    except (ValidationError, SettingsError) as error:
        problem = str(error).partition(" from source")[0]
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc'])) or error.title}: {first['msg']}"
        raise InputError(f"Prefect refuses a setting ({problem}). Correct the PREFECT_ variable for it.") from None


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

"""Importing Prefect and reading its settings, without letting it see the analysed repository's files.

Whenever Prefect builds settings, as it does on import, it reads the environment and the working directory's `.env`,
`prefect.toml` and `pyproject.toml`. Both belong to the program that called hybridflow, whose other threads would notice
a change. So for as long as hybridflow loads Prefect, and in that thread alone, settings come from given variables.
"""

import logging
import os
import sys
import threading
from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from ...config.errors import InputError
from ...config.home import Home, private_folder
from ...config.network import lacks_certificates
from . import environment
from .server import Server

if TYPE_CHECKING:
    from prefect.settings import Settings

_importing = threading.Lock()
_given = ContextVar[dict[str, str] | None]("given", default=None)


def load_prefect(home: Home, server: Server | None = None, *, needs_tls: bool = False) -> "Settings":
    """Return the settings for a client of the server. Call this before anything else imports Prefect."""
    folder = private_folder(home.engine)
    variables = {
        name: value for name, value in environment.for_client(folder, server).items() if name.startswith("PREFECT_")
    }
    with _importing, _only_from(variables):
        if "prefect.flow_engine" not in sys.modules:
            _import(folder, is_first="prefect" not in sys.modules)
    # What the import read stays for the whole program, which may have a server of its own behind TLS.
    return _settings(frozenset((variables | ({} if needs_tls else environment.without_tls(folder))).items()))


def _import(folder: Path, *, is_first: bool) -> None:
    environment.decline_telemetry(folder)
    _import_despite_certificates(folder)
    import_module("prefect.flow_engine")
    if is_first:
        from prefect.logging.handlers import PrefectConsoleHandler

        # Errors reach the user as hybridflow's own. Logs go to the server.
        for handler in logging.getLogger().handlers:
            if isinstance(handler, PrefectConsoleHandler):
                handler.setLevel(logging.CRITICAL)


@lru_cache(maxsize=1)
def _settings(variables: frozenset[tuple[str, str]]) -> "Settings":
    from prefect.settings import Settings

    with _only_from(dict(variables)):
        return Settings()


@contextmanager
def _only_from(variables: dict[str, str]) -> Generator[None]:
    _wrap_constructor()
    before = _given.set({name.lower(): value for name, value in variables.items()})
    try:
        with _valid_settings():
            yield
    finally:
        _given.reset(before)


@cache
def _wrap_constructor() -> None:
    from pydantic_settings import BaseSettings, EnvSettingsSource

    construct = BaseSettings.__init__

    @wraps(construct)
    def from_given(settings: BaseSettings, /, **values: Any) -> None:  # noqa: ANN401
        if (variables := _given.get()) is None:
            return construct(settings, **values)
        source = EnvSettingsSource(type(settings))
        source.env_vars = variables
        return BaseModel.__init__(settings, **source() | values)

    setattr(BaseSettings, "__init__", from_given)  # noqa: B010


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
    """This module of Prefect's loads SSL_CERT_FILE as it is imported, and fails if that names no certificates.

    Unset, the variable would have webhooks trust authorities that the user did not choose. The stand-in has just one.
    """
    if lacks_certificates("SSL_CERT_FILE"):
        given, os.environ["SSL_CERT_FILE"] = os.environ["SSL_CERT_FILE"], environment.least_certificates(folder)
        try:
            import_module("prefect.blocks.webhook")
        finally:
            os.environ["SSL_CERT_FILE"] = given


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

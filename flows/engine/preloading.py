"""Prefect in a resident process, whose copies each make one run."""

import sys
from importlib import import_module

from ...config.home import Home
from ...tasks.showing import finish_showing
from .control import Engine
from .loading import load_prefect

# What a run imports as it goes.
_MODULES = (
    "..paths",
    "..audit_flow",
    "..commands.dispatch",
    "prefect.task_engine",
    "prefect.events.worker",
    "prefect.runtime.flow_run",
    "prefect.utilities.visualization",
    "anyio._backends._asyncio",
    "encodings.idna",
    "multiprocessing.popen_fork",
)


def preload(home: Home) -> None:
    """It starts no thread, so the process can still fork."""
    load_prefect(home, Engine(home).running())
    for module in _MODULES:
        import_module(module, __package__)


def wind_up() -> None:
    """Send the artifacts, events and logs that are left, as Prefect does when a process exits in the usual way."""
    if "prefect" in sys.modules:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        finish_showing()
        EventsWorker.drain_all()
        APILogWorker.drain_all()

"""What a task shows of itself in the UI: a line in its log, and its result as an artifact."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Event

from ..reports.markdown import to_markdown
from ..reports.outline import Outline, printable
from .task import inside_flow

# A short run is over by then, and has not shared its cores with the sending.
_HELD_BACK_SECONDS = 3.0


def log(line: str) -> None:
    if inside_flow():
        from prefect.logging import get_run_logger

        get_run_logger().info("%s", printable(line))


def show(outline: Outline) -> None:
    """Its headline is the line. Like a log, the artifact is sent in the background, and losing it is no error."""
    log(outline.headline)
    if inside_flow():
        _sender().submit(_artifact(outline))


def stop_holding_back() -> None:
    """The run is over."""
    _is_over().set()
    _is_over.cache_clear()


def finish_showing() -> None:
    """Wait for the artifacts, as a process does when it exits in the usual way."""
    stop_holding_back()
    _sender().shutdown()
    _sender.cache_clear()


@cache
def _is_over() -> Event:
    return Event()


@cache
def _sender() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def _artifact(outline: Outline) -> Callable[[], None]:
    from prefect.client.orchestration import get_client
    from prefect.context import get_settings_context
    from prefect.runtime import task_run

    settings, task_id, name = get_settings_context().model_copy(), task_run.id, task_run.name
    is_over, due = _is_over(), time.monotonic() + _HELD_BACK_SECONDS

    def send() -> None:
        is_over.wait(due - time.monotonic())
        # It names no flow run, whose list of artifacts is for the brief or the findings.
        fields = {"type": "markdown", "description": f"The result of {name}.", "task_run_id": task_id}
        with settings, get_client(sync_client=True) as client:
            # `create_artifact` would also emit an event, which fails once the process has begun to exit.
            client.request("POST", "/artifacts/", json=fields | {"data": to_markdown(outline)})

    return send

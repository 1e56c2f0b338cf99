"""Work that a task's timeout can abandon."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ..config.templates import AGENTS

T = TypeVar("T")

_POLL_SECONDS = 0.02

# Prefect warns in the log of every such task that its timeout may not work. With `interruptibly` it does.
logging.getLogger("prefect.task_runs").addFilter(
    lambda record: "Timeouts in worker threads" not in str(record.msg) or getattr(record, "task_name", "") not in AGENTS
)


def interruptibly(work: Callable[[], T]) -> T:
    """Prefect's timeout cannot reach into a blocking call. So the work gets a thread that can be left behind."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(_POLL_SECONDS)
    return result.result()

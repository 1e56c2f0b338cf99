"""Work that a task's timeout, or the end of its flow, can abandon."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from prefect.context import FlowRunContext
from prefect.task_runners import ThreadPoolTaskRunner

from ..config.agents import AGENTS

T = TypeVar("T")

_POLL_SECONDS = 0.02

# Prefect warns in the log of every such task that its timeout may not work. With `interruptibly` it does.
logging.getLogger("prefect.task_runs").addFilter(
    lambda record: "Timeouts in worker threads" not in str(record.msg) or getattr(record, "task_name", "") not in AGENTS
)


class Threads(ThreadPoolTaskRunner[Any]):
    """Prefect's own runner waits for its tasks to finish when the flow is interrupted or cancelled."""

    has_ended = False

    def cancel_all(self) -> None:
        self.has_ended = True
        super().cancel_all()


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
    context = FlowRunContext.get()
    while thread.is_alive():
        if context and isinstance(context.task_runner, Threads) and context.task_runner.has_ended:
            # Prefect takes this for a crash, and never tries again.
            raise KeyboardInterrupt
        thread.join(_POLL_SECONDS)
    return result.result()

"""The process in which the engine's Prefect worker runs. It ends with the engine, and takes its runs along."""

import asyncio
import os
import signal
import sys
import threading

from ...codebase.processes import prepare_interpreter
from ...config.guard import guarded
from ...config.home import Home
from ..schedules import names
from .control import Engine
from .loading import load_in_engine

# Each audit uses all cores. Research has slots of its own, so that it neither waits for audits nor holds them up.
_AT_ONCE = {names.AUDIT_QUEUE: 2, names.RESEARCH_QUEUE: 4}


async def _work(home: Home) -> None:
    load_in_engine(home)
    from prefect.workers.process import ProcessWorker

    workers = [
        ProcessWorker(names.POOL, [queue], name=f"engine {queue}", prefetch_seconds=0, limit=limit)
        for queue, limit in _AT_ONCE.items()
    ]

    def has_started(_: str) -> None:
        """A worker prints only once it has."""
        Engine(home).ready_file.touch()

    await asyncio.gather(*(worker.start(printer=has_started) for worker in workers))


def _end_with_engine() -> None:
    """The engine holds the other end of standard input, so it closes however the engine ends."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    prepare_interpreter()
    threading.Thread(target=_end_with_engine, daemon=True).start()
    sys.exit(guarded(lambda: asyncio.run(_work(Home.locate()))))

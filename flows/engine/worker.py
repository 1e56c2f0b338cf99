"""The process in which the engine's Prefect worker runs. It ends with the engine, and takes its runs along."""

import asyncio
import gc
import os
import signal
import sys
import threading

from ...config.limits import OBJECTS_PER_COLLECTION
from ..schedules import names

# Each audit uses all cores. Research has slots of its own, so that it neither waits for audits nor holds them up.
_AT_ONCE = {names.AUDIT_QUEUE: 2, names.RESEARCH_QUEUE: 4}


async def _work() -> None:
    from prefect.workers.process import ProcessWorker

    workers = [
        ProcessWorker(names.POOL, [queue], name=f"engine {queue}", prefetch_seconds=0, limit=limit)
        for queue, limit in _AT_ONCE.items()
    ]
    await asyncio.gather(*(worker.start() for worker in workers))


def _end_with_engine() -> None:
    """The engine holds the other end of standard input, so it closes however the engine ends."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    threading.Thread(target=_end_with_engine, daemon=True).start()
    asyncio.run(_work())

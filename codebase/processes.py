"""Work on other cores, and all tuning of the interpreter.

The processes that start here ignore Ctrl-C, and end with their parent however that ends.
"""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..config.errors import HybridflowError
from ..config.limits import OBJECTS_PER_COLLECTION

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Given = TypeVar("Given")
Result = TypeVar("Result")

DIED = "A process that was reading the code died. Check the free memory and try again."
_MAX_PROCESSES = 8
_GIVING_WAY = 5
# About 100 MB.
_OBJECTS_LEFT = 1_000_000
_FOLLOW_SECONDS = 0.5
# What this process does, when it is one of a pool.
_work: list[Callable[[Any], Any]] = []
_is_helper = False


def prepare_interpreter() -> None:
    """For hybridflow's own processes, before they import much. A program that calls hybridflow is left as it is."""
    # Processes that parse would otherwise have the analysed repository first on their import path.
    os.environ["PYTHONSAFEPATH"] = "1"
    os.environ["DO_NOT_TRACK"] = "1"
    # Prefect would warn that its home, which is hybridflow's own, has no such profile.
    os.environ.pop("PREFECT_PROFILE", None)
    # Looking for plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Where Django is installed, diskcache would import it for a backend that is never used here.
    cast("dict[str, object]", sys.modules)["diskcache.djangocache"] = None
    gc.set_threshold(OBJECTS_PER_COLLECTION)


def keep_for_good(*, collects_often: bool = False) -> None:
    """What exists now is there to stay, so the collector need not go through it, nor copy its memory after a fork.

    `collects_often` is for a server, whose garbage should not pile up from here on.
    """
    gc.freeze()
    if collects_often:
        gc.set_threshold(OBJECTS_PER_COLLECTION // 10)


def collect_garbage() -> None:
    """A model of a repository refers to itself, so letting go of one frees nothing."""
    gc.collect()


@contextmanager
def collecting_once() -> Generator[None]:
    """For a piece of work whose garbage is all dead at its end, so that no object has to be looked at twice.

    A little garbage waits for more, or for the process to end. It does nothing in the main process, which may be
    somebody else's program.
    """
    if not _is_helper:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _OBJECTS_LEFT:
            gc.collect()
            gc.freeze()
        gc.enable()


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MAX_PROCESSES)


def can_fork() -> bool:
    """A copy of this process has all that is loaded, at no cost.

    But it would wait for ever for another thread's lock, and on macOS the system's own libraries start threads.
    """
    return hasattr(os, "fork") and sys.platform != "darwin" and threading.active_count() == 1


def map_jobs(
    work: Callable[[Given], Result], jobs: Sequence[Given], *, processes: bool, batch: int
) -> Iterator[Result]:
    """Unless `can_fork()`, other processes have to be able to import `work`."""
    if not processes or cores() == 1:
        yield from map(work, jobs)
        return
    # A warm run needs no processes, and need not wait for their modules.
    from concurrent import futures
    from multiprocessing import active_children, get_context

    others, context = set(active_children()), get_context("fork" if can_fork() else "spawn")
    pool = futures.ProcessPoolExecutor(cores(), context, _join_pool, (work, os.getpid()))
    try:
        # `pool.map` cancels the rest when it is cut short. If a process dies then, Python 3.11 prints a traceback.
        pending = deque(pool.submit(_do_all, jobs[start : start + batch]) for start in range(0, len(jobs), batch))
        while pending:
            yield from pending.popleft().result()
    except futures.BrokenExecutor as error:
        raise HybridflowError(DIED) from error
    except KeyboardInterrupt:
        # One long file may keep a process busy for seconds, and the pool would wait for it.
        for process in set(active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def start(work: Callable[[], object], *, gives_way: bool = False) -> "BaseProcess":
    """Unless `can_fork()`, `work` is pickled. With few cores, a run ends sooner when quick work gives way to slow."""
    from multiprocessing import get_context

    context = get_context("fork") if can_fork() else get_context("spawn")
    process = context.Process(target=_help, args=(work, os.getpid(), gives_way))
    process.start()
    return process


def stop_thread(thread: threading.Thread) -> None:
    """Raise SystemExit in a thread, as soon as it next runs Python code."""
    import ctypes

    if thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))


def _help(work: Callable[[], object], parent: int, gives_way: bool) -> None:
    _follow(parent)
    with suppress(OSError):
        os.nice(_GIVING_WAY * gives_way)
    # Whoever needs the result notices that there is none.
    with suppress(Exception):
        work()


def _join_pool(work: Callable[[Any], Any], parent: int) -> None:
    _work[:] = [work]
    _follow(parent)


def _do_all(jobs: Iterable[Any]) -> list[Any]:
    return list(map(_do, jobs))


def _do(job: Any) -> Any:  # noqa: ANN401
    with collecting_once():
        return _work[0](job)


def _follow(parent: int) -> None:
    """A timer looks for the parent. With a thread for that, this process could not fork in its turn."""
    global _is_helper
    _is_helper = True

    def look(*_: object) -> None:
        if os.getppid() != parent:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _FOLLOW_SECONDS, _FOLLOW_SECONDS)
    keep_for_good()
    gc.set_threshold(2 * _OBJECTS_LEFT)

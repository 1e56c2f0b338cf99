"""Work on other cores. The processes ignore Ctrl-C, and end with their parent however that ends."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..config.errors import HybridflowError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Given = TypeVar("Given")
Result = TypeVar("Result")

_MAX_PROCESSES = 8
_GIVING_WAY = 5
# About 100 MB.
_OBJECTS_LEFT = 1_000_000
_FOLLOWER = "follow the parent"
_DIED = "A process that was reading the code died. Check the free memory and try again."
# What this process does, when it is one of a pool.
_work: list[Callable[[Any], Any]] = []


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MAX_PROCESSES)


def can_fork() -> bool:
    """A copy of this process has all that is loaded, at no cost. But it would wait for ever for another thread's lock.

    So there may be no other thread, except for those whose locks no copy needs: a spinner, and the follower.
    """
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    is_alone = all(thread.name == _FOLLOWER or type(thread).__module__ == "rich.live" for thread in others)
    return hasattr(os, "fork") and is_alone and cores() > 1


@contextmanager
def collecting_once() -> Generator[None]:
    """For a piece of work whose garbage is all dead at its end, so that no object has to be looked at twice.

    A little garbage waits for more, or for the process to end. It does nothing in the main process, which may be
    somebody else's program.
    """
    if all(thread.name != _FOLLOWER for thread in threading.enumerate()):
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


def map_jobs(
    work: Callable[[Given], Result], jobs: Sequence[Given], *, processes: bool, batch: int
) -> Iterator[Result]:
    """Unless `can_fork()`, other processes have to be able to import `work`."""
    if not processes or cores() == 1:
        yield from map(work, jobs)
        return
    # A warm run needs no processes, and need not wait for their modules.
    from multiprocessing import active_children, get_context

    others = set(active_children())
    pool = futures.ProcessPoolExecutor(cores(), get_context("fork" if can_fork() else "spawn"), _join_pool, (work,))
    try:
        # `pool.map` cancels the rest when it is cut short. If a process dies then, Python 3.11 prints a traceback.
        pending = deque(pool.submit(_do_all, jobs[start : start + batch]) for start in range(0, len(jobs), batch))
        while pending:
            yield from pending.popleft().result()
    except futures.BrokenExecutor as error:
        raise HybridflowError(_DIED) from error
    except KeyboardInterrupt:
        # One long file may keep a process busy for seconds, and the pool would wait for it.
        for process in set(active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class Helper(Generic[Given, Result]):
    """A copy of this process that begins on a first job at once, and keeps what it has learnt for later ones."""

    def __init__(self, work: Callable[[Given], Result], first: Given, *, gives_way: bool) -> None:
        from multiprocessing import Pipe, get_context

        self._pipe, theirs = Pipe()
        self._process = get_context("fork").Process(target=_help, args=(work, first, theirs, gives_way))
        self._process.start()
        theirs.close()
        self._is_ahead, self._turn = True, threading.Lock()

    def result(self, job: Given) -> Result:
        """The first call has to name the job that was begun."""
        with self._turn:
            try:
                if not self._is_ahead:
                    self._pipe.send(job)
                self._is_ahead = False
                result, error = self._pipe.recv()
            except (EOFError, OSError):
                raise HybridflowError(_DIED) from None
        if error is not None:
            raise error
        return result

    def end(self) -> None:
        self._process.kill()
        self._process.join()


def _with_room(work: Callable[[Given], Result], job: Given) -> Result:
    """Python keeps frames in blocks of 16 KB, and asks the system for one each time that a recursion crosses an edge.

    This function claims a frame of over 1 MB. That gets it a block of 2 MB, whose rest holds all frames below it.
    """
    return work(job)


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=140_000)


def _help(work: Callable[[Given], object], job: Given, pipe: "Connection[Any, Any]", gives_way: bool) -> None:
    _follow_parent()
    with suppress(OSError):
        os.nice(_GIVING_WAY * gives_way)
    with suppress(EOFError, OSError):
        while True:
            try:
                pipe.send((_with_room(work, job), None))
            except BaseException as error:
                pipe.send((None, _portable(error)))
            job = pipe.recv()


def _portable(error: BaseException) -> Exception:
    """Only plain kinds of error are sure to survive the way through a pipe, and no traceback does."""
    import traceback

    is_plain = isinstance(error, HybridflowError) or type(error).__module__ == "builtins"
    sent = error if is_plain and isinstance(error, Exception) else RuntimeError(f"{type(error).__name__}: {error}")
    sent.add_note("In the other process:\n" + "".join(traceback.format_exception(error)))
    return sent


def _join_pool(work: Callable[[Any], Any]) -> None:
    _work[:] = [work]
    _follow_parent()


def _do_all(jobs: Sequence[Any]) -> list[Any]:
    return list(map(_do, jobs))


def _do(job: Any) -> Any:  # noqa: ANN401
    with collecting_once():
        return _with_room(_work[0], job)


def _follow_parent() -> None:
    from multiprocessing import parent_process

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What was inherited stays. Going through it would also copy its memory.
    gc.freeze()
    gc.set_threshold(2 * _OBJECTS_LEFT)

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, name=_FOLLOWER, daemon=True).start()

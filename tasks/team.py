"""Where a task's work is done: in another process if there can be one, so that it has a core and can be killed.

Prefect's threads make forking unsafe. So before a flow starts, one idle copy of the process is made: the *lead*. It
does the steps that all agents depend on, such as parsing. Then it makes a copy of itself for each agent, which has all
that in memory. No process works before its task asks it to, and so a task's duration is the work's.

Where there can be no copy, new processes take their place. If those would cost more than they gain, threads do.
"""

import math
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ..agents.registry import REGISTRY
from ..codebase.codebase import Codebase
from ..codebase.processes import DIED, start, stop_thread
from ..codebase.syntax.held import HELD, Wanted
from ..codebase.syntax.parsed import silent
from ..config.agents import AgentName
from ..config.errors import HybridflowError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

    Pipe = Connection[Any, Any]

Work = TypeVar("Work")
T = TypeVar("T")

_LEAD = ""
_POLL_SECONDS = 0.02


class _Reply(NamedTuple):
    result: Any
    error: Exception | None
    # What the other process has learnt of the files.
    changed: set[str]
    wanted: list[Wanted]


class Team(Generic[Work]):
    """A *step* is a function of the work, such as a method of its class. It is pickled, and so is what it returns."""

    def __init__(self, work: Work, codebase: Codebase) -> None:
        self._work, self._codebase = work, codebase
        self._lead: BaseProcess | None = None
        # By agent: this end of its pipe, and its process.
        self._pipes: dict[str, Pipe] = {}
        self._agents: dict[str, int] = {}
        self._has_ended = False

    def __reduce__(self) -> tuple[type[object], tuple[()]]:
        """The work refers to its team, which stays in this process."""
        return object, ()

    @contextmanager
    def ready(self, agents: Iterable[AgentName]) -> Generator[None]:
        try:
            if self._codebase.is_worth_processes:
                self._start_lead(agents)
            yield
        finally:
            self.end()

    def end(self) -> None:
        """Stop all work. Tasks that still wait for some end at once."""
        self._has_ended = True
        if lead := self._lead:
            self._lead = None
            # Until it is joined, its id cannot be another's. Its memory takes a while to go, and nobody waits for that.
            lead.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(lead.pid or 0, signal.SIGKILL)

    def lead(self, step: Callable[[Work], T]) -> T:
        return self._do(_LEAD, step, math.inf)

    def start_agents(self) -> None:
        """Call it when the lead has done all that the agents share."""
        if self._lead:
            self._pipes[_LEAD].send((None, self._codebase.changed))
            self._agents = self._reply(_LEAD, math.inf)

    def agent(self, name: AgentName, step: Callable[[Work], T], seconds: float) -> T:
        """Raises TimeoutError, with the work stopped, when it takes longer."""
        try:
            return self._do(name, step, time.monotonic() + seconds)
        except TimeoutError:
            if (process := self._agents.pop(name, None)) and self._lead and self._lead.is_alive():
                os.kill(process, signal.SIGKILL)
            raise

    def in_thread(self, work: Callable[[], T], deadline: float = math.inf) -> T:
        """A task's own thread could not be stopped in a blocking call, and its flow would wait for it."""
        outcome: futures.Future[T] = futures.Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                with suppress(futures.InvalidStateError):
                    outcome.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            while not futures.wait([outcome], _POLL_SECONDS).done:
                self._check(deadline)
        except BaseException:
            stop_thread(thread)
            raise
        thread.join()
        return outcome.result()

    def _do(self, who: str, step: Callable[[Work], T], deadline: float) -> T:
        if not (self._lead and (who == _LEAD or who in self._agents)):
            return self.in_thread(partial(step, self._work), deadline)
        with suppress(OSError):
            self._pipes[who].send((step, self._codebase.changed))
        return self._reply(who, deadline)

    def _reply(self, who: str, deadline: float) -> Any:  # noqa: ANN401
        pipe = self._pipes[who]
        while True:
            self._check(deadline)
            try:
                message: str | _Reply | None = pipe.recv() if pipe.poll(_POLL_SECONDS) else None
            except (EOFError, OSError):
                self._check(math.inf)
                raise HybridflowError(DIED) from None
            if isinstance(message, _Reply):
                break
            if message:
                self._codebase.progress(message)
        self._codebase.changed |= message.changed
        HELD.add_wanted(message.wanted)
        if message.error:
            raise message.error
        return message.result

    def _check(self, deadline: float) -> None:
        if self._has_ended:
            raise KeyboardInterrupt
        if time.monotonic() > deadline:
            raise TimeoutError

    def _start_lead(self, agents: Iterable[AgentName]) -> None:
        import multiprocessing

        far_ends: dict[str, Pipe] = {}
        for who in (_LEAD, *agents):
            self._pipes[who], far_ends[who] = multiprocessing.Pipe()
        self._lead = start(partial(_be_lead, self._work, self._codebase, far_ends, self._pipes))
        _close(far_ends)


def _be_lead(work: object, codebase: Codebase, pipes: "dict[str, Pipe]", not_ours: "dict[str, Pipe]") -> None:
    # In a group of their own, the lead and all that it starts are ended together.
    os.setpgid(0, 0)
    _close(not_ours)
    own = pipes.pop(_LEAD)

    def start_agents() -> dict[str, int]:
        started: dict[str, int] = {}
        while pipes:
            name, pipe = pipes.popitem()
            be_agent = partial(_be_agent, work, codebase, pipe, {**pipes, _LEAD: own})
            started[name] = start(be_agent, gives_way=not REGISTRY[name].is_slow).pid or 0
            pipe.close()
        return started

    codebase.progress = own.send
    _serve(work, codebase, own, start_agents)


def _be_agent(work: object, codebase: Codebase, pipe: "Pipe", not_ours: "dict[str, Pipe]") -> None:
    """Nobody else may hold an agent's end of its pipe, or its death would go unnoticed."""
    _close(not_ours)
    codebase.progress = silent
    _serve(work, codebase, pipe, dict[str, int])


def _serve(work: object, codebase: Codebase, pipe: "Pipe", start_agents: Callable[[], object]) -> None:
    # The process that this is a copy of knows these.
    HELD.take_wanted()
    while True:
        step, changed = pipe.recv()
        codebase.changed |= changed
        try:
            result: object = step(work) if step else start_agents()
            pipe.send(_Reply(result, None, codebase.changed, HELD.take_wanted()))
        except BaseException as error:
            pipe.send(_Reply(None, _portable(error), codebase.changed, []))


def _close(pipes: "dict[str, Pipe]") -> None:
    while pipes:
        pipes.popitem()[1].close()


def _portable(error: BaseException) -> Exception:
    """Only plain kinds of error are sure to survive the way through a pipe, and no traceback does."""
    is_plain = isinstance(error, HybridflowError) or type(error).__module__ == "builtins"
    sent = error if is_plain and isinstance(error, Exception) else RuntimeError(f"{type(error).__name__}: {error}")
    sent.add_note("In the other process:\n" + "".join(traceback.format_exception(error)))
    return sent

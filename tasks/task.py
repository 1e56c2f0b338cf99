"""A function that is a Prefect task inside a flow, and a plain one without the engine, which then needs no Prefect."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar

if TYPE_CHECKING:
    import prefect

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Result(Generic[T_co]):
    """What a task returns. The UI draws an edge to each task that is then given it.

    It is a plain class on purpose: Prefect walks every dataclass, model and list in an argument, which takes seconds.
    """

    def __init__(self, value: T_co) -> None:
        self.value = value


class Pending(Protocol[T_co]):
    def result(self) -> Result[T_co]: ...


class Task(Generic[P, T]):
    def __init__(self, name: str, work: Callable[P, T], run_name: str = "") -> None:
        self._name, self._work, self._run_name = name, work, run_name or name

    def named(self, name: str, run_name: str = "") -> "Task[P, T]":
        return Task(name, self._work, run_name)

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> Result[T]:
        if not inside_flow():
            return Result(self._work(*arguments, **named))
        task, interruptions = self._as_prefects()
        return _Submitted[T](partial(task, *arguments, **named), interruptions).result()

    def submit(self, *arguments: P.args, **named: P.kwargs) -> Pending[T]:
        if inside_flow():
            task, interruptions = self._as_prefects()
            return _Submitted[T](task.submit(*arguments, **named).result, interruptions)  # pyright: ignore[reportUnknownMemberType]
        pool = ThreadPoolExecutor(1)
        future = pool.submit(self, *arguments, **named)
        pool.shutdown(wait=False)
        return future

    def _as_prefects(self) -> "tuple[prefect.Task[..., Any], list[BaseException]]":
        """Prefect would call a task that is interrupted Crashed. So it ends as Cancelled, and its caller is told."""
        from prefect import task
        from prefect.cache_policies import NO_CACHE
        from prefect.exceptions import TerminationSignal
        from prefect.states import Cancelled

        interruptions: list[BaseException] = []

        @wraps(self._work)
        def work(*arguments: P.args, **named: P.kwargs) -> "Result[T] | prefect.State[Any]":
            try:
                return Result(self._work(*arguments, **named))
            except (KeyboardInterrupt, TerminationSignal) as interruption:
                interruptions.append(interruption)
                return Cancelled(message="Its run was stopped.")

        options = task(name=self._name, task_run_name=self._run_name, cache_policy=NO_CACHE, persist_result=False)
        return options(work), interruptions


@dataclass(frozen=True)
class _Submitted(Generic[T]):
    wait: Callable[[], Any]
    interruptions: list[BaseException]

    def result(self) -> Result[T]:
        try:
            return self.wait()
        finally:
            if self.interruptions:
                raise self.interruptions[0]


def task(name: str, run_name: str = "") -> Callable[[Callable[P, T]], Task[P, T]]:
    return partial(Task, name, run_name=run_name)


def inside_flow() -> bool:
    """Whether the caller is a Prefect flow or task, whose server and settings then hold."""
    if "prefect.context" not in sys.modules:
        return False
    from prefect.context import FlowRunContext, TaskRunContext

    return FlowRunContext.get() is not None or TaskRunContext.get() is not None

"""The tasks that ask a model. Its one deadline is in the run's allowance, so they have no timeout of their own."""

from collections.abc import Callable
from typing import TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.logging import get_run_logger

from ..agents.audit.results import Audit
from ..agents.core.results import Brief, Outcome
from ..reports.findings import usage_line
from .waiting import interruptibly

Whole = TypeVar("Whole", Brief, Audit)


@task(name="consult", cache_policy=NO_CACHE, persist_result=False)
def _consult(work: Callable[[], Outcome]) -> Outcome:
    outcome = interruptibly(work)
    get_run_logger().info("%s", outcome.run.model_dump_json(exclude_defaults=True))
    return outcome


def submit(run_name: str, work: Callable[[], Outcome]) -> PrefectFuture[Outcome]:
    return _consult.with_options(task_run_name=run_name).submit(work)  # pyright: ignore[reportUnknownMemberType]


def conclude(run_name: str, work: Callable[[], Whole]) -> Whole:
    results: list[Whole] = []

    @task(name="conclude", task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)
    def run() -> None:
        results.append(interruptibly(work))
        get_run_logger().info("%s", usage_line(results[0].model))

    run()
    return results[0]

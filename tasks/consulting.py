"""The tasks that ask a model. Its one deadline is in the run's allowance, so they have no timeout of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..agents.audit.results import Audit
from ..agents.core.results import Brief, Outcome
from ..reports.findings import usage_line
from ..reports.outline import Outline
from ..reports.tasks import outcome_outline
from .showing import show
from .task import Result, Task, task
from .team import Team

Whole = TypeVar("Whole", Brief, Audit)


@task("consult")
def consult(team: Team[Any], work: Callable[[Outcome], Outcome], before: Result[Outcome]) -> Outcome:
    outcome = team.in_thread(lambda: work(before.value))
    show(outcome_outline(outcome))
    return outcome


def conclude(run_name: str, team: Team[Any], work: Callable[[], Whole], basis: Result[object]) -> Whole:
    def run(basis: Result[object]) -> Whole:
        whole = team.in_thread(work)
        show(Outline(usage_line(whole.model), [], []))
        return whole

    return Task("conclude", run, run_name)(basis).value

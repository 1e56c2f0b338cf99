"""The Prefect flow of an audit, and the steps that a scheduled one shares with it."""

from typing import Any

from prefect import State, flow, tags
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from ..agents.audit.results import Audit, Point
from ..agents.registry import AUDITORS
from ..cache.keys import content_hash
from ..config.errors import EngineError
from ..config.wording import counted, listed
from ..reports.audit import artifact_markdown
from ..reports.outline import printable
from ..routing.router import Document
from ..tasks.audit import AuditJob, Examined
from ..tasks.task import Result
from . import naming
from .engine import artifacts, connection
from .examining import examine
from .running import not_recorded, run_flow

_TREND_POINTS = 90
# How many of each the server keeps of one run. Every run is kept, and these lists have no bound of their own.
_MOST_ROUTES, _MOST_GAPS, _MOST_IMPORTED = 1000, 300, 2000

audit_like_flow = flow(persist_result=False, task_runner=ThreadPoolTaskRunner[Any](len(AUDITORS)))


class _StoredPoint(Document):
    point: Point


@audit_like_flow
def audit(repository: str, job: AuditJob, answer: Result[Examined | None]) -> State[Any]:
    """The agents that audit, over a whole repository."""
    # The caller gets the findings even if the server is gone by now.
    answer.value = examined = examine(job)
    result = publish(job, examined.audit, str(job.codebase.root), "audit")
    answer.value = examined._replace(audit=result)
    return final_state(result)


def run(job: AuditJob) -> Examined:
    snapshot, answer = job.codebase.snapshot, Result[Examined | None](None)
    named = audit.with_options(flow_run_name=lambda: naming.run_name(snapshot.root.name), validate_parameters=False)
    try:
        with tags(*naming.run_tags("audit", snapshot.root.name, snapshot.branch)):
            run_flow(
                naming.with_plain_parameters(named), repository=printable(str(snapshot.root)), job=job, answer=answer
            )
    except EngineError as error:
        if answer.value is None:
            raise
        result = answer.value.audit
        notes = [*result.notes, not_recorded(error)]
        return answer.value._replace(audit=result.model_copy(update={"run_url": None, "notes": notes}))
    if answer.value is None:
        raise EngineError("The server did not let the audit run. Its UI has the run's state.")
    return answer.value


def publish(job: AuditJob, result: Audit, location: str, key: str) -> Audit:
    """Put the audit in the UI. Return it with its link, and with the trend of the same repository and branch."""
    server, run_id = connection.current_run()
    trend_key = "hybridflow-trend-" + content_hash(f"{location}\0{result.branch}".encode(errors="replace"))
    # An audit of a part would show as a dip.
    if result.complete and len(job.agents) == len(AUDITORS):
        artifacts.add(server, trend_key, _StoredPoint(point=result.point), "A point of an audit's chart.")
    trend = [stored.point for stored in reversed(artifacts.latest(server, trend_key, _StoredPoint, _TREND_POINTS))]
    result = result.model_copy(update={"run_url": server.run_url(run_id), "trend": trend})
    artifacts.attach(server, run_id, key, artifact_markdown(result), artifacts.Outcome(audit=for_storage(result)))
    return result


def for_storage(result: Audit) -> Audit:
    imported = [finding.id for finding in (*result.findings, *result.remaining) if not finding.sources]
    cut = set(imported[_MOST_IMPORTED:])
    losses = (
        (len(result.routes) - _MOST_ROUTES, "route"),
        (len(result.gave_up) - _MOST_GAPS, "limit"),
        (len(cut), "imported finding"),
    )
    lost = listed(counted(number, noun) for number, noun in losses if number > 0)
    kept = {
        "findings": [finding for finding in result.findings if finding.id not in cut],
        "remaining": [finding for finding in result.remaining if finding.id not in cut],
        "routes": result.routes[:_MOST_ROUTES],
        "gave_up": result.gave_up[:_MOST_GAPS],
        "notes": [*result.notes, f"This stored copy lacks the last {lost}. Run the audit again to see them."],
    }
    return result.model_copy(update=kept) if lost else result


def final_state(result: Audit) -> State[Any]:
    message = printable(result.summary)
    return Completed(message=message) if result.complete else Failed(name="Incomplete", message=message)

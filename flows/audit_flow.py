"""The Prefect flow of an audit, and the steps that a scheduled one shares with it."""

import time
from functools import partial
from typing import Any

from prefect import State, flow, tags
from prefect.states import Completed, Failed

from ..agents.audit.composing import Tally
from ..agents.audit.results import Audit, Point
from ..agents.audit.scanning import Scan
from ..agents.model.consultant import Consultant
from ..agents.model.reviewing import review
from ..agents.registry import AUDITORS
from ..cache.keys import content_hash
from ..config.agent_templates import AgentTemplates
from ..config.agents import AgentName
from ..config.errors import EngineError
from ..config.limits import AUDIT_AGENT_SECONDS
from ..config.wording import counted, listed
from ..reports.audit import artifact_markdown
from ..reports.outline import printable
from ..routing.router import Document
from ..tasks import consulting
from ..tasks.audit import audit_fork_point, import_results, parse, submit_scan
from ..tasks.job import AuditJob
from ..tasks.waiting import Threads
from . import naming
from .engine import artifacts, connection
from .running import agent_failure, not_recorded, run_flow

_TREND_POINTS = 90
# How many of each the server keeps of one run. Every run is kept, and these lists have no bound of their own.
_MOST_ROUTES, _MOST_GAPS, _MOST_IMPORTED = 1000, 300, 2000

audit_like_flow = flow(persist_result=False, task_runner=Threads(len(AUDITORS)))


class _StoredPoint(Document):
    point: Point


@audit_like_flow
def audit(repository: str, job: AuditJob) -> State[Any]:
    """The agents that audit, over a whole repository."""
    tally = examine(job)
    result = reviewed(job, tally.audit(job.earlier, job.fail_on))
    # The caller gets the findings even if the server is gone by now.
    job.outcome = tally, result
    result = publish(job, result, str(job.codebase.root), "audit")
    job.outcome = tally, result
    return final_state(result)


def run(job: AuditJob) -> tuple[Tally, Audit]:
    snapshot = job.codebase.snapshot
    named = audit.with_options(flow_run_name=lambda: naming.run_name(snapshot.root.name), validate_parameters=False)
    try:
        with tags(*naming.run_tags("audit", snapshot.root.name, snapshot.branch)):
            run_flow(naming.with_plain_parameters(named), repository=printable(str(snapshot.root)), job=job)
    except EngineError as error:
        if job.outcome is None:
            raise
        tally, result = job.outcome
        job.outcome = tally, result.model_copy(update={"run_url": None, "notes": [*result.notes, not_recorded(error)]})
    if job.outcome is None:
        raise EngineError("The server did not let the audit run. Its UI has the run's state.")
    return job.outcome


def examine(job: AuditJob) -> Tally:
    scope = parse(job)
    job.progress(f"Running {listed(name.title() for name in job.agents)}")
    started = time.monotonic()
    scans: list[Scan] = []
    futures = [submit_scan(name, job) for name in job.agents]
    for name, future in zip(job.agents, futures, strict=True):
        try:
            scans.append(future.result())
        except Exception as error:
            scans.append(Scan(agent_failure(name, error, time.monotonic() - started, AUDIT_AGENT_SECONDS)))
    if job.to_import:
        import_results(job)
    if job.since:
        job.cited = {at.path for scan in scans for found in scan.reported for at in (found.evidence, *found.trace)}
        answered: list[AgentName] = [scan.run.name for scan in scans if scan.run.status in ("ok", "degraded")]
        job.earlier.append(audit_fork_point(job, *job.since, answered))
    return Tally(job.codebase, scope, scans, job.imports)


def reviewed(job: AuditJob, result: Audit) -> Audit:
    """Add the notes on the settings and, with a model, its review."""
    result = result.model_copy(update={"notes": job.settings.notes + result.notes})
    if job.model is None or not result.findings:
        return result
    job.progress("Asking the model")
    consultant = Consultant(job.model, job.settings, job.codebase, job.use_cache)
    work = partial(review, result, AgentTemplates.load(job.codebase.root), consultant)
    return consulting.conclude("review with the model", work)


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

"""The order of an audit's tasks, which is the same in a flow, in a schedule and without the engine."""

import time
from functools import partial

from ..agents.audit.scanning import Scan
from ..agents.model.consultant import Consultant
from ..agents.model.reviewing import review
from ..config.agent_templates import AgentTemplates
from ..config.limits import AUDIT_AGENT_SECONDS
from ..config.wording import listed
from ..tasks import audit as tasks
from ..tasks import consulting
from ..tasks.audit import AuditJob, Examined
from ..tasks.task import Result
from .failures import agent_failure


def examine(job: AuditJob) -> Examined:
    try:
        parsed = tasks.parse(job)
        scans = _scans(job, parsed)
        imported = [tasks.import_results(job, parsed)] if job.to_import else []
        fork_point = [tasks.audit_fork_point(job, *job.since, scans)] if job.since else []
        return _reviewed(job, tasks.compare(job, scans, imported, fork_point))
    finally:
        # After Ctrl-C, the flow would otherwise wait for its tasks.
        job.team.end()


def _scans(job: AuditJob, parsed: Result[int]) -> list[Result[Scan]]:
    job.progress(f"Running {listed(name.title() for name in job.agents)}")
    started, scans = time.monotonic(), list[Result[Scan]]()
    pending = [tasks.scan.named(name).submit(job, name, parsed) for name in job.agents]
    for name, future in zip(job.agents, pending, strict=True):
        try:
            scans.append(future.result())
        except Exception as error:
            scans.append(Result(Scan(agent_failure(name, error, time.monotonic() - started, AUDIT_AGENT_SECONDS))))
    return scans


def _reviewed(job: AuditJob, examined: Result[Examined]) -> Examined:
    """Add the notes on the settings and, with a model, its review."""
    audit = examined.value.audit
    audit = audit.model_copy(update={"notes": job.settings.notes + audit.notes})
    if job.model and audit.findings:
        job.progress("Asking the model")
        consultant = Consultant(job.model, job.settings, job.codebase, job.use_cache)
        work = partial(review, audit, AgentTemplates.load(job.codebase.root), consultant)
        audit = consulting.conclude("review with the model", job.team, work, examined)
    return examined.value._replace(audit=audit)

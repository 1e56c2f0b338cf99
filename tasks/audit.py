"""The tasks of an audit."""

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.logging import get_run_logger

from ..agents.audit import scanning
from ..agents.audit.composing import Earlier
from ..agents.audit.imported.importing import import_runs
from ..agents.audit.imported.standing import standing_at
from ..agents.audit.results import Comparison
from ..agents.audit.scope import Scope
from ..agents.audit.since import findings_at
from ..config.agents import AgentName
from ..config.limits import AUDIT_AGENT_SECONDS
from .job import AuditJob
from .waiting import interruptibly


@task(name="parse", task_run_name="parse", cache_policy=NO_CACHE, persist_result=False)
def parse(job: AuditJob) -> Scope:
    scope = job.scope
    get_run_logger().info("%d files, %d of them from the cache", len(scope.paths), scope.reused)
    return scope


@task(name="agent", cache_policy=NO_CACHE, persist_result=False, timeout_seconds=AUDIT_AGENT_SECONDS)
def scan(agent: AgentName, job: AuditJob) -> scanning.Scan:
    result = interruptibly(lambda: job.team.result(agent, job.scope.paths))
    get_run_logger().info("%d findings, %d silenced", len(result.reported), len(result.silenced))
    return result


def submit_scan(agent: AgentName, job: AuditJob) -> PrefectFuture[scanning.Scan]:
    named = scan.with_options(name=agent, task_run_name=agent)
    return named.submit(agent, job)  # pyright: ignore[reportUnknownMemberType]


@task(name="import", task_run_name="import", cache_policy=NO_CACHE, persist_result=False)
def import_results(job: AuditJob) -> None:
    job.imports = import_runs(job.to_import, job.codebase, job.settings)
    get_run_logger().info("%d findings, %d silenced", len(job.imports.reported), len(job.imports.silenced))


@task(name="audit-fork-point", task_run_name="audit the fork point", cache_policy=NO_CACHE, persist_result=False)
def audit_fork_point(job: AuditJob, ref: str, commit: str, agents: list[AgentName]) -> Earlier:
    known = findings_at(commit, job.codebase, job.settings, agents, job.use_cache, job.cited)
    known += standing_at(commit, job.imports, job.codebase) if job.imports.reported else []
    return Earlier(Comparison(kind="since", against=f"`{ref}`"), known)

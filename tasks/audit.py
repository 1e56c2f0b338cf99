"""The tasks of an audit."""

from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ..agents.audit import scanning
from ..agents.audit.composing import Earlier, Tally
from ..agents.audit.imported.importing import Imports, import_runs
from ..agents.audit.imported.sarif import Run
from ..agents.audit.imported.standing import standing_at
from ..agents.audit.results import Audit, Comparison, Known
from ..agents.audit.scanning import Scan
from ..agents.audit.scope import Scope, read_scope
from ..agents.audit.since import findings_at
from ..agents.core.results import Finding
from ..agents.registry import AUDITORS
from ..codebase.codebase import Codebase
from ..codebase.syntax.parsed import Progress, silent
from ..config.agents import AgentName
from ..config.home import Home
from ..config.limits import AUDIT_AGENT_SECONDS
from ..config.models import choose_model
from ..config.settings import Settings, Severity
from ..config.wording import counted
from ..reports.audit import lead
from ..reports.outline import Outline
from ..reports.tasks import earlier_outline, findings_outline
from .showing import show
from .task import Result, task
from .team import Team


class Examined(NamedTuple):
    audit: Audit
    # For a baseline or a schedule's record, if the job has one to renew.
    to_remember: list[Known]
    # The files that hold a secret, of which no excerpt may be shown.
    secretive: set[str]


class AuditJob:
    """What an audit is asked, and the steps that its team does. Its tasks pass all else to one another."""

    def __init__(
        self, root: Path, home: Home, use_cache: bool, progress: Progress, processes: bool, model: str | None = None
    ) -> None:
        self.home = home
        self.settings = Settings.load(home, root)
        scanning.check_overrides(self.settings.audit)
        self.model = choose_model(self.settings, model)
        self.codebase = Codebase.open(root, home, self.settings, progress, processes)
        self.use_cache = use_cache
        self.progress = progress
        self.agents: list[AgentName] = list(AUDITORS)
        self.earlier: list[Earlier] = []
        # What the baseline or the record that is to be renewed holds now.
        self.remembered: list[Known] | None = None
        # A ref, and the commit at which the branch left it.
        self.since: tuple[str, str] | None = None
        self.fail_on: Severity | None = None
        self.to_import: list[Run] = []
        self.team = Team(self, self.codebase)

    def __getstate__(self) -> dict[str, object]:
        """For a process that is no copy of this one."""
        return {**vars(self), "progress": silent}

    def parse(self) -> tuple[int, int]:
        """Return how many files are audited, and how many of them came from the cache."""
        return len(self._scope.paths), self._scope.reused

    def scan(self, agent: AgentName) -> Scan:
        return scanning.scan(agent, self.codebase, self._scope.paths, self.settings.audit)

    def import_results(self) -> tuple[list[Finding], int]:
        """Return the findings, and how many more are silenced."""
        return self._imports.reported, len(self._imports.silenced)

    def at_fork_point(self, ref: str, commit: str, scans: list[Scan]) -> Earlier:
        cited = {at.path for scan in scans for found in scan.reported for at in (found.evidence, *found.trace)}
        answered: list[AgentName] = [scan.run.name for scan in scans if scan.run.status in ("ok", "degraded")]
        known = findings_at(commit, self.codebase, self.settings, answered, self.use_cache, cited)
        known += standing_at(commit, self._imports, self.codebase) if self._imports.reported else []
        return Earlier(Comparison(kind="since", against=f"`{ref}`"), known)

    def compare(self, scans: list[Scan], fork_point: list[Earlier]) -> Examined:
        tally = Tally(self.codebase, self._scope, scans, self._imports)
        remembered = [] if self.remembered is None else tally.to_remember(self.remembered)
        return Examined(tally.audit([*self.earlier, *fork_point], self.fail_on), remembered, tally.secretive)

    @cached_property
    def _scope(self) -> Scope:
        return read_scope(self.codebase, self.settings.audit, self.use_cache)

    @cached_property
    def _imports(self) -> Imports:
        return import_runs(self.to_import, self.codebase, self.settings) if self.to_import else Imports()


@task("parse")
def parse(job: AuditJob) -> int:
    files, reused = job.team.lead(AuditJob.parse)
    job.team.start_agents()
    show(Outline(f"{counted(files, 'file')}, {reused:,} of them from the cache.", [], []))
    return files


@task("agent")
def scan(job: AuditJob, agent: AgentName, parsed: Result[int]) -> Scan:
    result = job.team.agent(agent, partial(AuditJob.scan, agent=agent), AUDIT_AGENT_SECONDS)
    show(findings_outline(result.reported, len(result.silenced)))
    return result


@task("import")
def import_results(job: AuditJob, parsed: Result[int]) -> int:
    reported, silenced = job.team.lead(AuditJob.import_results)
    show(findings_outline(reported, silenced))
    return len(reported)


@task("audit-fork-point", "audit the fork point")
def audit_fork_point(job: AuditJob, ref: str, commit: str, scans: list[Result[Scan]]) -> Earlier:
    step = partial(AuditJob.at_fork_point, ref=ref, commit=commit, scans=[one.value for one in scans])
    earlier = job.team.lead(step)
    show(earlier_outline(earlier.known, commit))
    return earlier


@task("compare", "rank and compare")
def compare(
    job: AuditJob, scans: list[Result[Scan]], imported: list[Result[int]], fork_point: list[Result[Earlier]]
) -> Examined:
    step = partial(AuditJob.compare, scans=[one.value for one in scans], fork_point=[one.value for one in fork_point])
    examined = job.team.lead(step)
    show(Outline(examined.audit.summary, lead(examined.audit), []))
    return examined

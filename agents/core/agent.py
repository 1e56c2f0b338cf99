"""What an agent's package declares about itself, as its `AGENT`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.roles import Role
from ...codebase.syntax.analysis import Analysis
from ...config.settings import AuditSettings
from .findings import Rule
from .request import Request
from .results import Finding, GuardedRoute, Observation, Report, Step

# To add notes, to rank the files again, to weigh the plan's options, or to check the findings and add others.
ModelQuestion = Literal["notes", "files", "plan", "findings"]


class AuditFindings(NamedTuple):
    """What one agent found in an audit. The audit checks the evidence, and applies comments and settings."""

    # Those of low confidence too.
    findings: Sequence[Finding]
    # Where the analysis stopped following data, and why.
    gave_up: Sequence[Observation] = ()
    routes: Sequence[GuardedRoute] = ()
    # Not worth reporting today. Their code is still there, so one that a baseline holds does not count as fixed.
    dormant: Sequence[Finding] = ()
    # The rules that were not run, and the files that were passed over. No finding of those counts as fixed either.
    skipped_rules: frozenset[str] = frozenset()
    skipped_paths: frozenset[str] = frozenset()


class Objection(NamedTuple):
    """What an agent holds against one of Plan's steps."""

    # What to do instead, in a few words, and why, as a sentence.
    outcome: str
    reason: str
    evidence: list[Evidence]
    # None drops the step.
    replacement: Step | None


@dataclass(frozen=True)
class Auditor:
    """An agent's part in an audit."""

    # Takes the source files to audit.
    scan: Callable[[Codebase, list[str], AuditSettings], AuditFindings]
    # What it needs of each source file. An audit works these out while it parses, on all cores.
    analyses: Sequence[Analysis[Any]] = ()
    # Whether it reads a file besides the source files. `--since` fetches those too, and a finding in one can be fixed.
    also_reads: Callable[[str, Codebase, AuditSettings], bool] = lambda path, codebase, settings: False
    # An audit lists the agents from the highest priority down.
    priority: int = 0


@dataclass(frozen=True)
class Agent:
    analyse: Callable[[Request, Codebase], Report]
    # Besides the task's focus, its result depends on every file of these kinds. Empty means on all files.
    reads: tuple[Role, ...] = ()
    uses_history: bool = False
    # Whether every test has to be parsed for it, and not only those near the task.
    reads_all_tests: bool = False
    rules: Sequence[Rule] = ()
    auditor: Auditor | None = None
    # Its check of one of Plan's steps, given its own report.
    check_step: Callable[[Step, Report, Request, Codebase], Objection | None] | None = None
    model_question: ModelQuestion = "notes"
    # What makes it run in a further round of research. `rounds.follow_up` defines both.
    follows_up: Literal["conflicts", "leads"] | None = None
    # With few cores, a run ends sooner when the other agents' processes give way to a slow one's.
    is_slow: bool = False

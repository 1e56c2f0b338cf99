"""Running one agent: its cache, its analysis and the check of its claims."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter

from ..cache.keys import key
from ..codebase.codebase import Codebase
from ..codebase.files.roles import Role, role_of
from ..config.templates import AgentName, Template
from ..config.version import fingerprint
from ..config.wording import counted
from .core.checking import check
from .core.request import Request
from .core.results import AgentRun, Report
from .explore.agent import explore
from .pattern.agent import pattern
from .performance import performance
from .plan import plan
from .security import security

_REPORT = TypeAdapter(Report)


@dataclass(frozen=True)
class Agent:
    analyse: Callable[[Request, Codebase], Report]
    # Besides the task's focus, its result depends on every file of these kinds. Empty means on all files.
    reads: tuple[Role, ...] = ()
    uses_history: bool = False


AGENTS: dict[AgentName, Agent] = {
    "explore": Agent(explore, ("source", "test", "template", "migration", "config")),
    "plan": Agent(plan, uses_history=True),
    "pattern": Agent(pattern, ("source", "test")),
    "security": Agent(security, ("source", "template")),
    "performance": Agent(performance, ("source", "template")),
}


@dataclass(frozen=True)
class Outcome:
    run: AgentRun
    # None when the agent failed.
    report: Report | None = None


def run_agent(name: AgentName, template: Template, request: Request, codebase: Codebase, use_cache: bool) -> Outcome:
    started = time.monotonic()
    cached = True

    def analyse() -> Report:
        nonlocal cached
        cached = False
        return AGENTS[name].analyse(request, codebase)

    def holds(report: Report) -> bool:
        _, dropped = check(report, codebase)
        return not dropped and codebase.is_whole

    result_key = _key(name, template, request, codebase) if use_cache else None
    report, dropped = check(codebase.caches.results.get_or_compute(result_key, _REPORT, analyse, keep=holds), codebase)
    return Outcome(finished_run(name, started, dropped, len(report.examined), cached=cached), report)


def finished_run(name: AgentName, started: float, dropped: int, examined: int, *, cached: bool = False) -> AgentRun:
    return AgentRun(
        name=name,
        status="degraded" if dropped else "ok",
        seconds=round(time.monotonic() - started, 3),
        error=f"{counted(dropped, 'claim')} did not match the files" if dropped else None,
        cached=cached,
        dropped=dropped,
        examined=examined,
    )


def failed_run(name: AgentName, error: Exception, seconds: float, budget: float) -> AgentRun:
    timed_out = isinstance(error, TimeoutError)
    cause = f"no answer within {budget:g} s" if timed_out else f"{type(error).__name__}: {error}"[:300]
    return AgentRun(name=name, status="timed_out" if timed_out else "failed", seconds=round(seconds, 3), error=cause)


def _key(name: AgentName, template: Template, request: Request, codebase: Codebase) -> str:
    agent = AGENTS[name]
    return key(
        "agent",
        agent=name,
        prompt=request.prompt,
        focus=request.focus.identity(),
        follow_up=[sorted(request.conflicts), request.leads],
        branch=codebase.snapshot.branch,
        commit=codebase.snapshot.commit if agent.uses_history else None,
        template=template.model_dump(),
        files={
            path: digest for path, digest in codebase.files.items() if not agent.reads or role_of(path) in agent.reads
        },
        version=fingerprint("agents", "codebase", "config"),
    )

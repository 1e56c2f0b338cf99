"""Running one agent: its cache, its analysis and the check of its claims."""

import time

from pydantic import TypeAdapter

from ..cache.keys import key
from ..codebase.codebase import Codebase
from ..codebase.files.roles import role_of
from ..codebase.libraries.stack import manifests
from ..config.agent_templates import AgentTemplate
from ..config.agents import AgentName
from ..config.version import fingerprint
from ..config.wording import counted
from .core.checking import check
from .core.request import Request
from .core.results import AgentRun, Outcome, Report
from .registry import REGISTRY

_REPORT = TypeAdapter(Report)


def run_agent(
    name: AgentName, template: AgentTemplate, request: Request, codebase: Codebase, use_cache: bool
) -> Outcome:
    started = time.monotonic()
    cached = True

    def analyse() -> Report:
        nonlocal cached
        cached = False
        return REGISTRY[name].analyse(request, codebase)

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


def _key(name: AgentName, template: AgentTemplate, request: Request, codebase: Codebase) -> str:
    agent = REGISTRY[name]
    return key(
        "agent",
        agent=name,
        prompt=request.prompt,
        focus=request.focus.identity(),
        follow_up=[sorted(request.conflicts), request.leads],
        branch=codebase.snapshot.branch,
        history=codebase.snapshot.history if agent.uses_history else None,
        template=template.model_dump(),
        modules=codebase.modules.digest,
        packs=codebase.packs.digest,
        # Some of what a pack says holds only where a manifest has its library.
        manifests=[codebase.files[path] for path in manifests(codebase)],
        files={
            path: digest for path, digest in codebase.files.items() if not agent.reads or role_of(path) in agent.reads
        },
        version=fingerprint("agents", "codebase", "config"),
    )

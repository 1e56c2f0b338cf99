"""The check of a folder of agents."""

import statistics
from collections import Counter
from pathlib import Path

from ...cache.git import find_root
from ...cache.snapshot import Skipped
from ...config.errors import InputError
from ...config.gate import Gate
from ...config.settings import SEVERITIES, Severity
from ...config.wording import counted
from .files import read_agents
from .judging import Judged, judge
from .results import Check, Counts, Summary
from .separating import migration, operations, separation


def check(folder: Path | None, repo: Path | None, fail_on: Severity | None = None, *, strict: bool = False) -> Check:
    """With `strict`, an agent that only executes is held to the same rule as one that also orchestrates."""
    root, start = _places(folder, repo)
    read = list(read_agents(start, root, is_named=folder is not None))
    unreadable = [file for file in read if isinstance(file, Skipped) and not file.lasting]
    judged = [judge(file) for file in read if not isinstance(file, Skipped)]
    hybrids = [agent for agent in judged if agent.verdict.hybrid]
    workers = [agent for agent in judged if agent.verdict.severity and not agent.verdict.hybrid]
    flagged = hybrids + workers if strict else hybrids
    doing = Counter(operation for agent in judged for operation in operations(agent))
    separations = [separation(agent, doing) for agent in flagged]
    for agent in flagged:
        agent.verdict.migration_steps = migration(agent)
    # A separation that adds tokens counts as saving none.
    saved = sum(max(0, split.context_reduction) for split in separations)
    size = sum(split.current_agent_size for split in separations)
    skills = sum(len(split.skills) for split in separations)
    unscored = sum(agent.verdict.hybrid_score is None for agent in judged)
    scores = [hybrid.verdict.hybrid_score or 0 for hybrid in hybrids]
    message = _message(len(judged), len(hybrids), folder)
    return Check(
        status="incomplete" if unreadable else "success",
        message=f"Incomplete. {message}" if unreadable else message,
        hybrid_agents_detected=bool(hybrids),
        total_hybrid_agents=len(hybrids),
        agents=[agent.verdict for agent in judged],
        unreadable=unreadable,
        not_agents=[file.path for file in read if isinstance(file, Skipped) and file.lasting],
        tool_analysis=[agent.usage for agent in judged],
        patterns=Counts(
            pure_orchestrators=len(judged) - len(hybrids) - len(workers) - unscored,
            hybrid_agents=len(hybrids),
            pure_executors=len(workers),
            unscored=unscored,
        ),
        separation_benefits=separations,
        total_context_savings=saved,
        total_new_skills=skills,
        summary=Summary(
            project=root.name,
            hybrid_agents=len(hybrids),
            average_hybrid_score=round(statistics.mean(scores), 2) if scores else None,
            context_savings=saved,
            reduction_percentage=round(saved / size, 2) if size else 0.0,
            new_skills=skills,
        ),
        gate=Gate(fail_on=fail_on, failing=sum(_fails(agent, fail_on) for agent in flagged)) if fail_on else None,
    )


def _places(folder: Path | None, repo: Path | None) -> tuple[Path, Path]:
    """Return the folder that paths are relative to, and the one to read."""
    root = find_root(repo)
    if folder is None:
        return root, root
    start = (root / folder if repo and not folder.exists() else folder).resolve()
    if not start.is_dir():
        raise InputError(f"{folder} {'is a file' if start.exists() else 'does not exist'}. Name a folder of agents.")
    if repo and start.is_relative_to(root):
        return root, start
    around = (path for path in (start, *start.parents) if (path / ".git").exists())
    return next(around, start.parents[1] if start.match(".claude/agents") else start), start


def _fails(judged: Judged, fail_on: Severity) -> bool:
    severity = judged.verdict.severity or "info"
    return not judged.verdict.silenced and SEVERITIES.index(severity) >= SEVERITIES.index(fail_on)


def _message(agents: int, hybrids: int, folder: Path | None) -> str:
    if not agents:
        return f"No agent was found{f' in {folder}' if folder else '. Name their folder, if it is not .claude/agents'}."
    if not hybrids:
        return f"No agent both orchestrates and executes, of {agents:,} read."
    does = "orchestrate and execute" if hybrids > 1 else "orchestrates and executes"
    return f"{hybrids:,} of {counted(agents, 'agent')} both {does}."

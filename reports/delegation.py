"""The delegation check as an outline."""

from collections import defaultdict

from ..components.delegation.judging import in_words
from ..components.delegation.results import Check, Separation, Verdict
from ..config.settings import SEVERITIES
from ..config.wording import code, counted, listed
from .findings import first, gaps, quotes
from .outline import Code, Item, Outline, Section

_AGENTS_SHOWN, _WARNINGS_SHOWN, _FILES_NAMED = 10, 4, 3


def check_outline(check: Check, *, verbose: bool) -> Outline:
    separations = {separation.file: separation for separation in check.separation_benefits}
    flagged = sorted(
        (agent for agent in check.agents if agent.file in separations),
        key=lambda verdict: (
            -SEVERITIES.index(verdict.severity or "info"),
            -separations[verdict.file].context_reduction,
        ),
    )
    with_steps = verbose or len(flagged) == 1
    items = [_item(verdict, separations[verdict.file], verbose, with_steps) for verdict in flagged]
    rows = [
        (
            usage.agent_name,
            "-" if usage.hybrid_score is None else f"{usage.hybrid_score:.2f}",
            usage.band or "",
            usage.verdict,
        )
        for usage in check.tool_analysis
        if usage.file not in separations
    ]
    is_listed = verbose or len(rows) <= _AGENTS_SHOWN
    sections = [
        Section("To separate", items if verbose else first(items, _AGENTS_SHOWN)),
        Section("Others" if items else "Agents", [], rows=rows if is_listed else []),
        Section("Warnings", _warnings(check, verbose)),
    ]
    footer = [Item(line, tone="quiet") for line in _summary(check)]
    if not is_listed or (items and not with_steps):
        footer.append(Item("--verbose lists every agent, line and migration step.", tone="quiet"))
    if check.gate and check.gate.failing:
        footer.append(
            Item(f"Failed: {counted(check.gate.failing, 'agent')} at {check.gate.fail_on} or above.", tone="bad")
        )
    return Outline(check.message, gaps([], check.unreadable), sections, footer)


def _item(verdict: Verdict, separation: Separation, verbose: bool, with_steps: bool) -> Item:
    details: list[str | Code] = []
    for pattern in verdict.execution_patterns:
        used = sum(not at.declared for at in pattern.evidence)
        idle = listed(code(at.tool or "") for at in pattern.evidence if at.declared)
        found = ", and ".join(filter(None, (counted(used, "use") if used else "", f"{idle} granted" if idle else "")))
        details.append(f"{in_words(pattern.pattern_type)}, {pattern.severity}: {found}")
        details += quotes(list({at.line: at for at in pattern.evidence}.values())[: None if verbose else 1])
    if verbose:
        details += [f"Allowed, as {allowed.reason}: {code(allowed.place)}" for allowed in verdict.allowed_execution]
    details.append(verdict.recommendation)
    if with_steps:
        details += separation.benefits
        details += [f"{number}. {step}" for number, step in enumerate(verdict.migration_steps, start=1)]
    elif separation.skills:
        details += separation.benefits[:1]
    band = (verdict.band or "").replace("_", " ")
    text = f"{verdict.severity}: {code(verdict.agent_name)}, score {verdict.hybrid_score:.2f} ({band})"
    if verdict.silenced:
        text += ", silenced"
    return Item(text, details, "warning" if verdict.severity == "high" else "plain")


def _warnings(check: Check, verbose: bool) -> list[Item]:
    files: defaultdict[str, list[str]] = defaultdict(list)
    for agent in check.agents:
        for warning in agent.warnings:
            files[warning].append(agent.file)
    if bare := [path for path in check.not_agents if not path.lower().endswith("readme.md")]:
        files["Without a header, a file is no agent, and an assistant does not load it."] = bare
    items = [
        Item(warning, [listed(map(code, paths), len(paths) if verbose else _FILES_NAMED)], "warning")
        for warning, paths in files.items()
    ]
    return items if verbose else first(items, _WARNINGS_SHOWN)


def _summary(check: Check) -> list[str]:
    counts, summary = check.patterns, check.summary
    if not check.agents:
        return []
    average = f" (average score {summary.average_hybrid_score:.2f})" if summary.hybrid_agents else ""
    lines = [
        f"{code(summary.project)}: {counted(counts.hybrid_agents, 'hybrid')}{average}, "
        f"{counted(counts.pure_orchestrators, 'orchestrator')}, {counted(counts.pure_executors, 'executor')}, "
        f"{counts.unscored:,} unscored."
    ]
    saving = f"save an estimated {summary.context_savings:,} tokens ({summary.reduction_percentage:.0%})"
    saving = saving if summary.context_savings else "save no tokens, since little text would move"
    if summary.new_skills:
        lines.append(f"{counted(summary.new_skills, 'new skill')} would {saving}.")
    return lines

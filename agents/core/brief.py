"""Putting the agents' results together."""

from collections.abc import Mapping

from ...codebase.codebase import Codebase
from ...config.agents import AgentName
from ...config.settings import SEVERITIES
from ...config.wording import code, counted, listed
from ...routing.router import Route
from .findings import merged
from .focus import Focus, is_within
from .results import WHERE, AgentRun, Brief, Consensus, Convention, Decision, Finding, Outcome, Report


def answered(outcomes: Mapping[AgentName, Outcome]) -> dict[AgentName, Report]:
    return {name: outcome.report for name, outcome in outcomes.items() if outcome.report is not None}


def compose(
    prompt: str,
    route: Route,
    focus: Focus,
    codebase: Codebase,
    outcomes: Mapping[AgentName, Outcome],
    consensus: Consensus | None = None,
    rounds: int = 0,
) -> Brief:
    reports = list(answered(outcomes).values())
    # Without Explore, the likely files still come from the index.
    files = next((report.files for report in reports if report.files), [match.file for match in focus.matches])
    findings = sorted(
        merged(finding for report in reports for finding in report.findings),
        key=lambda finding: _urgency(finding, focus),
    )
    decisions = consensus.decisions if consensus else []
    chosen = next((decision.recommendation for decision in decisions if decision.topic == WHERE), None)
    runs = [outcome.run for outcome in outcomes.values()]
    examined = sorted({*(file.path for file in files), *(path for report in reports for path in report.examined)})
    notes: list[str] = []
    if route.path == "moderate" and not runs:
        notes.append(f"No agent ran. Add --agent to run {listed(name.title() for name in route.agents)}.")
    elif runs and route.command is None and "plan" not in outcomes and focus.task.intent != "review":
        notes.append("Add --agent for a plan.")
    notes += codebase.modules.notes
    if codebase.changed:
        notes.append(f"{listed(map(code, sorted(codebase.changed)))} changed during the run. Ask again.")
    return Brief(
        prompt=prompt,
        repository=codebase.root.name,
        branch=codebase.snapshot.branch,
        route=route,
        summary=_summary(focus, findings, runs, chosen),
        complete=codebase.is_whole and all(run.status == "ok" for run in runs),
        rounds=rounds,
        agents=runs,
        files=sorted(files, key=lambda file: file.path != chosen),
        observations=[observation for report in reports for observation in report.observations],
        frameworks=[framework for report in reports for framework in report.frameworks],
        structure=[folder for report in reports for folder in report.structure],
        conventions=[_with_caution(convention, decisions) for report in reports for convention in report.conventions],
        plan=[step for report in reports for step in report.plan],
        findings=findings,
        consensus=consensus,
        skipped=codebase.skipped(examined),
        notes=notes,
    )


def _urgency(finding: Finding, focus: Focus) -> tuple[int, bool, float, str, int]:
    """Gravest first, and then those inside the functions that the task is about."""
    is_inside = is_within(focus.spans(), finding.path, finding.line)
    return -SEVERITIES.index(finding.severity), not is_inside, -finding.confidence, finding.path, finding.line


def _with_caution(convention: Convention, decisions: list[Decision]) -> Convention:
    """A convention that lost in the consensus must not read as advice."""
    for decision in decisions:
        if decision.topic == convention.topic and decision.recommendation not in (None, convention.choice):
            return convention.model_copy(update={"caution": f"use {decision.recommendation} instead"})
    return convention


def _summary(focus: Focus, findings: list[Finding], runs: list[AgentRun], chosen: str | None) -> str:
    sentences: list[str] = []
    is_review = focus.task.intent == "review"
    if findings and _is_undisputed(findings[0]):
        first = findings[0]
        is_central = is_review and (not focus.matches or is_within(focus.spans(), first.path, first.line))
        if is_central or first.severity in ("critical", "high"):
            count = f"{counted(len(findings), 'risk')} found. " if len(findings) > 1 else ""
            risk = f"{count}Look at {code(first.evidence.place)} first. {first.message}"
            return risk if is_review else f"{_direction(focus, chosen)} {risk}"
    if is_review and not findings and (examined := max((run.examined for run in runs), default=0)):
        sentences.append(f"The checks found nothing in {counted(examined, 'file')}.")
    sentences.append(_direction(focus, chosen))
    if not any(sentences):
        return "Nothing in the repository matches the words of the task. Name a file, a symbol or a feature."
    return " ".join(filter(None, sentences))


def _is_undisputed(finding: Finding) -> bool:
    """Whether the analysis found it, and no model disagrees."""
    return not finding.model and (finding.review is None or finding.review.stands)


def _direction(focus: Focus, chosen: str | None) -> str:
    if feature := focus.feature:
        if focus.task.intent == "remove":
            return f"{feature.name} has {counted(len(feature.copies), 'file')} to delete, and others name it."
        if feature.already:
            return f"{feature.new_name} already exists, in {code(feature.already[0])}."
        return f"Model it on {feature.name}, starting from {code(next(iter(feature.copies)))}."
    if field := focus.new_field:
        follow = f", and follow {code(field.peer.name)} through the code" if field.peer else ""
        return f"Add it to {code(field.owner.name)} in {code(field.path)}{follow}."
    if focus.missing:
        lacks = listed((f'"{word}"' for word in focus.missing), 3)
        return f"No good match: no file has {lacks}. Name a file or a symbol."
    parts: list[str] = []
    if focus.existing:
        mechanism = focus.existing[0]
        if place := focus.registered_with(mechanism):
            where = code(f"{place.path}:{place.use.line}")
            return f"It is there already: {code(mechanism.symbol.name)} is registered in {where}."
        parts.append(f"{code(mechanism.symbol.qualified)} in {code(mechanism.path)} already exists.")
    if focus.guards:
        guard = focus.guards[0]
        parts.append(f"Hook in as {code(guard.mechanisms[0].symbol.name)} does, in {code(guard.path)}.")
    if focus.undefined:
        parts.append(f"No source file defines {code(focus.undefined)}.")
    first = focus.named[0][0] if focus.named and focus.task.intent in ("rename", "remove") else chosen
    if focus.matches and not focus.guards:
        match = next((match for match in focus.matches if match.path == first), focus.matches[0])
        parts.append(
            f"Start at {code(match.symbols[0].qualified) + ' in ' if match.symbols else ''}{code(match.path)}."
        )
    if focus.lacking:
        lacks = listed((f'"{word}"' for word in focus.lacking), 3)
        parts.append(f"This is a guess: the closest file lacks {lacks}.")
    return " ".join(parts)

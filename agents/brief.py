"""Putting the agents' results together."""

from collections.abc import Mapping

from ..codebase.codebase import Codebase
from ..config.templates import AgentName
from ..routing.router import Route
from .findings import merged
from .focus import Focus
from .results import SEVERITIES, Brief, Consensus, Convention, Finding, Report
from .runner import Outcome
from .wording import code, counted, listed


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
    findings = sorted(merged(f for report in reports for f in report.findings), key=lambda f: _urgency(f, focus))
    runs = [outcome.run for outcome in outcomes.values()]
    examined = sorted({*(file.path for file in files), *(path for report in reports for path in report.examined)})
    notes: list[str] = []
    if route.path == "moderate" and not runs:
        notes.append(f"No agent ran. Add --agent to run {listed(name.title() for name in route.agents)}.")
    if codebase.changed:
        notes.append(f"{listed(map(code, sorted(codebase.changed)))} changed during the run. Ask again.")
    return Brief(
        prompt=prompt,
        repository=codebase.root.name,
        branch=codebase.snapshot.branch,
        route=route,
        summary=_summary(focus, findings, [run.name for run in runs if run.examined], len(examined)),
        complete=codebase.is_whole and all(run.status == "ok" for run in runs),
        rounds=rounds,
        agents=runs,
        files=files,
        observations=[each for report in reports for each in report.observations],
        frameworks=[each for report in reports for each in report.frameworks],
        structure=[each for report in reports for each in report.structure],
        conventions=[_weighed(each, consensus) for report in reports for each in report.conventions],
        plan=[each for report in reports for each in report.plan],
        findings=findings,
        consensus=consensus,
        skipped=codebase.skipped(examined),
        notes=notes,
    )


def _urgency(finding: Finding, focus: Focus) -> tuple[int, bool, float, str, int]:
    """Gravest first, and then those inside the functions that the task is about."""
    spans = [span for match in focus.matches if match.path == finding.path for span in match.spans]
    is_inside = any(first <= finding.line <= last for first, last in spans)
    return -SEVERITIES.index(finding.severity), not is_inside, -finding.confidence, finding.path, finding.line


def _weighed(convention: Convention, consensus: Consensus | None) -> Convention:
    """A convention that lost in the consensus must not read as advice."""
    for decision in consensus.decisions if consensus else ():
        if decision.topic == convention.topic and decision.recommendation not in (None, convention.choice):
            return convention.model_copy(update={"caution": f"use {decision.recommendation} instead"})
    return convention


def _summary(focus: Focus, findings: list[Finding], scanners: list[AgentName], examined: int) -> str:
    sentences: list[str] = []
    grave = [finding for finding in findings if finding.severity in ("critical", "high")]
    if focus.task.intent == "review" and scanners:
        found = (
            f"{counted(len(findings), 'risk')}, first at {code(findings[0].evidence.place)}" if findings else "nothing"
        )
        sentences.append(
            f"The rules of {listed(name.title() for name in scanners)} found {found} in {counted(examined, 'file')}."
        )
    elif grave:
        sentences.append(
            f"Mend {code(grave[0].evidence.place)} first: {grave[0].message[0].lower()}{grave[0].message[1:]}"
        )
    sentences.append(_direction(focus))
    if not any(sentences):
        return "Nothing in the repository matches the words of the task. Name a file, a symbol or a feature."
    return " ".join(filter(None, sentences))


def _direction(focus: Focus) -> str:
    if feature := focus.feature:
        return f"Model it on {feature.name}, starting from {code(focus.matches[0].path)}."
    if field := focus.new_field:
        follow = f", and follow {code(field.peer.name)} through the code" if field.peer else ""
        return f"Add it to {code(field.owner.name)} in {code(field.path)}{follow}."
    parts = [f"{code(each.symbol.qualified)} in {code(each.path)} already exists." for each in focus.existing[:1]]
    parts += [f"Hook in where {code(each.symbol.name)} does, in {code(each.path)}." for each in focus.applied[:1]]
    for match in focus.matches[:1] if not parts else ():
        parts.append(
            f"Start at {code(match.symbols[0].qualified) + ' in ' if match.symbols else ''}{code(match.path)}."
        )
    return " ".join(parts)

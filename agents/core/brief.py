"""Putting the agents' results together."""

from collections.abc import Mapping

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.search.matches import File
from ...config.agents import AGENTS, AgentName
from ...config.settings import SEVERITIES
from ...config.wording import code, counted, listed
from ...routing.kinds import ASK_FOR_EDITS
from ...routing.router import Route
from .absence import not_here
from .consensus import answered
from .coverage import code_files, is_large, unread_among
from .cross_checks import corrected, revised
from .direction import direction
from .findings import folded, merged
from .focus import Focus, is_within
from .focus.focus import Span
from .place import locate
from .results import (
    WHERE,
    AgentRun,
    Answer,
    Brief,
    Consensus,
    Convention,
    Coverage,
    Decision,
    Finding,
    Outcome,
    Report,
    Step,
)

# A language is worth a word when one of the first few likely files is written in it.
_LEADING_FILES = 3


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
    runs = [outcome.run for outcome in outcomes.values()]
    decisions = consensus.decisions if consensus else []
    chosen = next((decision.recommendation for decision in decisions if decision.topic == WHERE), None)
    # Without Explore, the likely files still come from the index.
    files = next((report.files for report in reports if report.files), [match.file for match in focus.matches])
    files = sorted(files, key=lambda file: file.path != chosen)
    planned = [step for report in reports for step in report.plan]
    plan = revised(planned, decisions)
    answer = corrected(_answer(focus, reports, chosen, codebase), planned, decisions)
    cited = _cited(answer, plan)
    findings = merged(finding for report in reports for finding in report.findings)
    is_check = _asks_for_a_check(route)
    # Of a plan that is a guess, only the start is likely enough to be the task's code.
    central = _cited(answer, plan[:1]) if answer.certainty == "guess" else cited
    spans = _spans(central, codebase) if central and not is_check else focus.spans()
    findings = folded(sorted(findings, key=lambda finding: _urgency(finding, spans)))
    coverage, is_blind = _coverage(files, runs, focus.task.whole_repository or not files, codebase)
    if is_check and (verdict := _verdict(focus, findings, runs, coverage)):
        answer = answer.model_copy(update={"summary": verdict, "certainty": "guess" if coverage.unread else "likely"})
    examined = sorted({*(file.path for file in files), *(path for report in reports for path in report.examined)})
    named = {place.path for place in cited} | {path for step in plan for path in step.paths}
    return Brief(
        prompt=prompt,
        repository=codebase.root.name,
        branch=codebase.snapshot.branch,
        route=route,
        summary=f"{answer.summary} {coverage.in_words}" if is_blind else answer.summary,
        answer=answer.claims,
        certainty=answer.certainty,
        excerpts=answer.excerpts,
        unfollowed=answer.unfollowed,
        coverage=coverage,
        advice=answer.advice,
        reading=[] if answer.is_exhaustive else [file.path for file in files if file.path not in named],
        complete=codebase.is_whole and all(run.status == "ok" for run in runs),
        rounds=rounds,
        agents=runs,
        files=files,
        observations=[observation for report in reports for observation in report.observations],
        frameworks=[framework for report in reports for framework in report.frameworks],
        structure=[folder for report in reports for folder in report.structure],
        conventions=[_with_caution(convention, decisions) for report in reports for convention in report.conventions],
        plan=plan,
        findings=findings,
        unrelated=[] if is_check else [finding.id for finding in findings if not _lies_in(finding, spans)],
        consensus=consensus,
        skipped=codebase.skipped(examined),
        notes=_notes(route, runs, codebase),
    )


def _answer(focus: Focus, reports: list[Report], chosen: str | None, codebase: Codebase) -> Answer:
    if given := next((report.answer for report in reports if report.answer), None):
        return given
    found = locate(focus, codebase) if focus.kind == "locate" else None
    if focus.kind not in ("change", "other", "review"):
        found = found or not_here(focus, codebase)
    nothing = "Nothing in the repository matches the words of the task. Name a file, a symbol or a feature."
    return found or Answer(summary=direction(focus, chosen) or nothing, certainty="guess")


def _asks_for_a_check(route: Route) -> bool:
    """Whether faults are what the person wants to hear of."""
    finders = [name for name, agent in AGENTS.items() if agent.looks_for]
    return route.request == "review" or (route.command is not None and route.command.name in finders)


def _cited(answer: Answer, plan: list[Step]) -> list[Evidence]:
    return [
        *(place for claim in answer.claims for place in claim.evidence),
        *(place for step in plan for place in (*step.evidence, *step.copies)),
    ]


def _spans(places: list[Evidence], codebase: Codebase) -> dict[str, list[Span]]:
    """The functions that hold some lines."""
    spans: dict[str, list[Span]] = {}
    for place in places:
        holder = codebase.outline(place.path).symbol_at(place.line)
        span = (holder.line, holder.end) if holder and holder.kind != "class" else (place.line, place.line)
        spans.setdefault(place.path, []).append(span)
    return spans


def _lies_in(finding: Finding, spans: dict[str, list[Span]]) -> bool:
    return any(is_within(spans, place.path, place.line) for place in (finding.evidence, *finding.trace))


def _urgency(finding: Finding, spans: dict[str, list[Span]]) -> tuple[int, bool, float, str, int]:
    """Gravest first, and then those inside the functions that the task is about."""
    is_inside = _lies_in(finding, spans)
    return -SEVERITIES.index(finding.severity), not is_inside, -finding.confidence, finding.path, finding.line


def _coverage(files: list[File], runs: list[AgentRun], is_sweep: bool, codebase: Codebase) -> tuple[Coverage, bool]:
    """The languages that bear on the task, and whether the gap is large. A check of all code has them all."""
    paths = code_files(codebase)
    every = unread_among(paths, runs)
    near = unread_among([file.path for file in files[:_LEADING_FILES]], runs)
    languages = {gap.language for gap in near}
    unread = [gap for gap in every if is_sweep or gap.language in languages or is_large([gap], len(paths))]
    is_central = is_large(every, len(paths)) if is_sweep else bool(unread_among([f.path for f in files[:1]], runs))
    return Coverage(unread=unread), bool(unread) and is_central


def _notes(route: Route, runs: list[AgentRun], codebase: Codebase) -> list[str]:
    notes: list[str] = []
    if route.follows:
        notes.append(f'Taken as a follow-up to your last request, which was about "{route.follows}".')
    if route.path == "moderate" and not runs:
        notes.append(f"No agent ran. Add --agent to run {listed(name.title() for name in route.agents)}.")
    elif route.request == "review" and not runs:
        notes.append("No check ran. For the faults that a change brings, run `hybridflow audit --since REF`.")
    elif route.request in ASK_FOR_EDITS and route.command is None and not runs:
        notes.append("Add --agent for a plan.")
    notes += codebase.modules.notes
    if codebase.changed:
        notes.append(f"{listed(map(code, sorted(codebase.changed)))} changed during the run. Ask again.")
    return notes


def _with_caution(convention: Convention, decisions: list[Decision]) -> Convention:
    """A convention that lost in the consensus must not read as advice."""
    for decision in decisions:
        if decision.topic == convention.topic and decision.recommendation not in (None, convention.choice):
            return convention.model_copy(update={"caution": f"use {decision.recommendation} instead"})
    return convention


def _verdict(focus: Focus, findings: list[Finding], runs: list[AgentRun], coverage: Coverage) -> str:
    """What a request for a check opens with. Empty when no check ran, or its findings are beside the point."""
    if findings:
        first = findings[0]
        is_central = not focus.matches or is_within(focus.spans(), first.path, first.line)
        if not _is_undisputed(first) or not (is_central or first.severity in ("critical", "high")):
            return ""
        count = f"{counted(len(findings), 'risk')} found. " if len(findings) > 1 else ""
        return f"{count}Look at {code(first.evidence.place)} first. {first.message}"
    if coverage.unread and runs:
        return f"The checks cannot read {listed(gap.language for gap in coverage.unread)}, so they say nothing of it."
    examined = max((run.examined for run in runs), default=0)
    return f"The checks found nothing in {counted(examined, 'file')}." if examined else ""


def _is_undisputed(finding: Finding) -> bool:
    """Whether the analysis found it, and no model disagrees."""
    return not finding.model and (finding.review is None or finding.review.stands)

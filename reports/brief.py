"""A brief as an outline: the answer first, and only as much as fits a screen or two unless all is asked for."""

import sys
from dataclasses import dataclass, replace
from string import ascii_lowercase

from ..agents.audit.results import Audit
from ..agents.core.results import WHERE, Brief, Certainty, Convention, Decision, Reply, Step
from ..config.agents import AGENTS
from ..config.wording import code, counted, listed
from ..routing.kinds import ASK_FOR_EDITS
from .answers import claim_sections, code_section, trust, unfollowed_section
from .audit import audit_outline
from .files import file_item, reading_item
from .findings import finding_item, first, gaps, quotes, said, skipped_items, skipped_line, usage_line
from .markdown import to_markdown
from .outline import Code, Item, Outline, Section, Tone
from .places import places
from .routes import lead_line, route_line, short_route_line

_PROMPT_SHOWN = 2000
# How many files to read are offered beside an answer.
_READING: dict[Certainty, int] = {"sure": 3, "likely": 5, "guess": 6}


@dataclass(frozen=True)
class _Room:
    """How many of each kind of thing are shown."""

    files: int = sys.maxsize
    places: int = sys.maxsize
    conventions: int = sys.maxsize
    findings: int = sys.maxsize


_SHORT = _Room(files=6, places=7, conventions=6, findings=4)


def brief_outline(brief: Brief, *, verbose: bool = False) -> Outline:
    if brief.result:
        return _reply(brief, brief.result, verbose)
    room = _Room() if verbose else _SHORT
    claims = claim_sections(brief, verbose)
    conventions = [convention_item(convention, verbose) for convention in brief.conventions]
    is_edit = verbose or brief.route.request in (*ASK_FOR_EDITS, "other") or brief.route.command is not None
    risks = Section("Risks", _risks(brief, room, verbose))
    files = Section(*_files(brief, room, verbose))
    is_answered = bool(claims or brief.plan)
    sections = [
        *([risks] if brief.route.request == "review" else []),
        *claims,
        *([] if is_answered else [files]),
        Section("Plan", [step_item(step, room, verbose) for step in brief.plan], numbered=True),
        code_section(brief, verbose),
        unfollowed_section(brief, verbose),
        *([] if brief.route.request == "review" else [risks]),
        Section("Consensus", _decisions(brief, verbose)),
        *([files] if is_answered else []),
        Section("Already here", _observations(brief, verbose)),
        Section("Conventions", first(conventions, room.conventions) if is_edit else []),
    ]
    if verbose:
        folders = [
            Item(f"{code(folder.path)}  {counted(folder.files, 'file')}: {folder.holds}") for folder in brief.structure
        ]
        sections += [Section("Structure", folders), Section("Skipped", skipped_items(brief.skipped))]
    headline, lead = brief.summary, list[Item]()
    if written := [sentence for sentence in brief.answer if sentence.model]:
        cited = (f"{sentence.text} [{places([], sentence.evidence, room.places)}]" for sentence in written)
        headline, lead = said(" ".join(cited), written[0].model), [Item(f"The analysis: {brief.summary}")]
        if verbose:
            evidence = [Item(sentence.text, quotes(sentence.evidence)) for sentence in written]
            sections.insert(0, Section("The answer's evidence", evidence))
    lead += [*trust(brief), *gaps(brief.agents, brief.skipped)]
    if brief.model and brief.model.error:
        lead.append(Item(f"Incomplete: no answer was written, since {brief.model.error}.", tone="bad"))
    lead += [Item(note, tone="warning") for note in brief.notes]
    return Outline(headline, lead, sections, _footer(brief, verbose))


def _files(brief: Brief, room: _Room, verbose: bool) -> tuple[str, list[Item]]:
    """Beside an answer, a file that only has the request's words is no more than reading."""
    if verbose or not (brief.plan or any(claim.model is None for claim in brief.answer)):
        files = [file_item(file, with_reason=verbose) for file in brief.files]
        return "Files" if brief.agents else "Likely files", first(files, room.files)
    reading = [file for file in brief.files if file.path in brief.reading or file.model]
    most = _READING[brief.certainty]
    return "Also worth reading", list(map(reading_item, reading[:most]))


def _risks(brief: Brief, room: _Room, verbose: bool) -> list[Item]:
    shown = [finding for finding in brief.findings if verbose or finding.id not in brief.unrelated]
    items = first([finding_item(finding, whole=verbose) for finding in shown], room.findings)
    return items + _nothing_found(brief, verbose)


def artifact_markdown(brief: Brief) -> str:
    """The brief for the Prefect UI: the short form, and then everything."""
    short, full = brief_outline(brief), brief_outline(brief, verbose=True)
    task = Item(f"Task: {brief.prompt[:_PROMPT_SHOWN]}")
    details = [replace(section, title=f"{section.title}, in full") for section in full.sections]
    return to_markdown(
        replace(short, lead=[task, *short.lead], sections=short.sections + (details if brief.agents else []))
    )


def _reply(brief: Brief, reply: Reply, verbose: bool) -> Outline:
    if brief.route.command and brief.route.command.name == "audit":
        return audit_outline(Audit.model_validate(reply.data), verbose=verbose)
    files = [] if reply.text else [file_item(file, with_reason=True) for file in brief.files]
    sections = [Section("Best first", files, numbered=True)]
    return Outline(brief.summary, gaps([], brief.skipped), sections, verbatim=reply.text)


def _observations(brief: Brief, verbose: bool) -> list[Item]:
    items = [
        Item(said(observation.text, observation.model), quotes(observation.evidence))
        if verbose
        else Item(said(f"{observation.text} {places([], observation.evidence[:1], 1)}".strip(), observation.model))
        for observation in brief.observations
    ]
    if brief.frameworks and (verbose or brief.route.command):
        names = (f"{framework.name} {framework.version}".strip() for framework in brief.frameworks)
        shown = quotes([framework.evidence for framework in brief.frameworks]) if verbose else []
        items.append(Item(f"Built on {listed(names, len(brief.frameworks) if verbose else 5)}.", shown))
    return items


def convention_item(convention: Convention, verbose: bool) -> Item:
    where = f" in {code(convention.scope)}" if convention.scope else ""
    text = f"{convention.topic.capitalize()}: {convention.choice} ({convention.support} of {convention.total}{where})"
    if convention.caution:
        return Item(f"{text}. Do not copy it: {convention.caution}.", tone="warning")
    return Item(text, quotes(convention.examples if verbose else convention.examples[:1]))


def step_item(step: Step, room: _Room = _SHORT, verbose: bool = False) -> Item:
    details: list[str | Code] = []
    if verbose:
        quoted = {place.path for place in step.evidence}
        details += [*(code(path) for path in step.paths if path not in quoted), *quotes(step.evidence)]
    elif any(code(path) not in step.action for path in step.paths) or step.evidence:
        details.append(places(step.paths, step.evidence, room.places))
    if step.new_paths:
        details.append(f"new: {listed(map(code, step.new_paths), room.places)}")
    details += [caution.text for caution in step.cautions]
    for letter, option in zip(ascii_lowercase, step.options, strict=False):
        place = "" if verbose else places([], option.evidence[:1], 1)
        details.append(f"{letter}) {option.choice} {option.cost} {place}".strip())
        if verbose:
            details += quotes(option.evidence)
    if step.advice and step.advised is not None:
        place = places([], step.advice.evidence, 2)
        details.append(f"The model prefers {ascii_lowercase[step.advised]}): {step.advice.text} {place}")
    return Item(said(step.action, step.model), details + ([Code(step.command)] if step.command else []))


def _nothing_found(brief: Brief, verbose: bool) -> list[Item]:
    """Say what was looked for, so that silence is not taken for more than it is. Unread code gets no all-clear."""
    is_wanted = verbose or brief.route.request in ("review", "diagnose") or brief.route.command is not None
    if brief.coverage.unread or not is_wanted:
        return []
    return [
        Item(
            f"{run.name.title()} found no {AGENTS[run.name].looks_for} in {counted(run.examined, 'file')}.",
            tone="quiet",
        )
        for run in brief.agents
        if run.examined
        and AGENTS[run.name].looks_for
        and not any(run.name in finding.sources for finding in brief.findings)
    ]


def _decisions(brief: Brief, verbose: bool) -> list[Item]:
    """The short form shows only what settled something: a step that changed, or a habit that must not be copied."""
    decisions = brief.consensus.decisions if brief.consensus else []
    if verbose:
        return [decision_item(decision, verbose) for decision in decisions] or _no_decisions(brief)
    overruled = {convention.topic for convention in brief.conventions if convention.caution}
    is_planning = brief.route.request in ASK_FOR_EDITS
    return [
        decision_item(decision, verbose)
        for decision in decisions
        if decision.revision or (is_planning and decision.status == "resolved" and decision.topic in overruled)
    ]


def decision_item(decision: Decision, verbose: bool) -> Item:
    def shown(choice: str) -> str:
        return code(choice) if decision.topic == WHERE else choice

    if decision.revision:
        planned, objection = decision.positions
        verb = "changed" if decision.revision.replacement else "dropped"
        text = f'{objection.agent.title()} {verb} the step "{planned.choice}" {decision.reason}'
        return Item(text, quotes(objection.evidence) if verbose else [], "warning")
    verdict = f"{shown(decision.recommendation)}. {decision.reason}" if decision.recommendation else "your call."
    details: list[str | Code] = []
    if verbose or decision.status != "agreed":
        for position in decision.positions:
            text = f"{position.agent.title()}: {shown(position.choice)} ({position.reason})"
            details.append(said(text, position.model))
            if verbose:
                details += quotes(position.evidence)
    tone: Tone = "plain" if decision.status == "agreed" else "warning"
    return Item(f"{decision.topic.capitalize()}, {decision.status}: {verdict}", details, tone)


def _no_decisions(brief: Brief) -> list[Item]:
    if len(brief.agents) < 2:
        return []
    why = "no question had evidence from two agents" if brief.consensus else "fewer than two agents answered"
    return [Item(f"None: {why}.", tone="quiet")]


def _footer(brief: Brief, verbose: bool) -> list[Item]:
    route = brief.route
    facts = [] if verbose else [short_route_line(route)]
    if brief.agents:
        names = (run.name.title() + (f" {run.seconds:.1f} s" if verbose else "") for run in brief.agents)
        facts.append(f"{listed(names, len(brief.agents))}, in {counted(brief.rounds, 'round')}.")
    if brief.unrelated and not verbose:
        facts.append(f"--verbose shows {counted(len(brief.unrelated), 'finding')} in other code of these files.")
    if not verbose and (line := skipped_line(brief.skipped)):
        facts.append(line)
    if brief.cached:
        facts.append("From the cache.")
    routing = [route_line(route), lead_line(route) if route.leaders else ""] if verbose else []
    lines = [*routing, " ".join(facts), usage_line(brief.model), f"Run: {brief.run_url}" if brief.run_url else ""]
    return [Item(line, tone="quiet") for line in lines if line]

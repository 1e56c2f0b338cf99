"""An audit as an outline."""

import sys

from ..agents.audit.results import Audit, Known
from ..agents.results import Finding
from ..agents.wording import code, counted, listed
from .findings import finding_item, first, gaps, skipped_items, skipped_line
from .markdown import to_markdown
from .outline import Code, Item, Outline, Section

_ON_A_SCREEN = 15
_IN_AN_ARTIFACT = 300


def audit_outline(audit: Audit, *, verbose: bool = False) -> Outline:
    """What is new, and what is fixed. What remains is only counted, unless all is asked for."""
    return _outline(audit, sys.maxsize if verbose else _ON_A_SCREEN, verbose, "--verbose")


def audit_markdown(audit: Audit, *, verbose: bool = False) -> str:
    return to_markdown(_outline(audit, sys.maxsize, verbose, ""))


def artifact_markdown(audit: Audit) -> str:
    return to_markdown(_outline(audit, _IN_AN_ARTIFACT, True, "`hybridflow runs show ID --verbose`"))


def lead(audit: Audit) -> list[Item]:
    items = gaps(audit.agents, audit.files.skipped)
    if audit.compared and not audit.complete:
        items.append(Item("Nothing is called fixed until an audit finishes.", tone="bad"))
    if (gate := audit.gate) and gate.failing:
        items.append(
            Item(f"The gate fails: {counted(gate.failing, 'finding')} at {gate.fail_on} or above.", tone="bad")
        )
    elif gate and audit.complete:
        new = "new " * (audit.compared is not None)
        items.append(Item(f"The gate passes: no {new}finding at {gate.fail_on} or above.", tone="good"))
    return items + [Item(note, tone="warning") for note in audit.notes]


def coverage(audit: Audit) -> list[str]:
    """What was looked at and what was not, so that silence is not taken for more than it is."""
    files = audit.files
    names = listed(run.name.title() for run in audit.agents if run.examined or run.status == "ok")
    left_out = ", ".join(f"{reason} ({count:,})" for reason, count in files.left_out.items())
    reused = f", {files.reused:,} of them from the cache" if files.reused else ""
    sentences = (
        f"{names or 'No agent'} read {counted(files.analysed, 'file')}{reused}.",
        f"Left out: {left_out}." if left_out else "",
        skipped_line(files.skipped),
        f"Silenced by comments or settings: {counted(audit.silenced, 'finding')}." if audit.silenced else "",
    )
    return list(filter(None, sentences))


def place_of(audit: Audit) -> str:
    at = " at ".join(code(each) for each in (audit.branch, audit.commit and audit.commit[:10]) if each)
    return f"{code(audit.repository)}, {at}" if at else code(audit.repository)


def _outline(audit: Audit, most: int, verbose: bool, how: str) -> Outline:
    found = [finding_item(finding, whole=True) for finding in audit.findings]
    sections = [
        Section("New" if audit.compared else "Findings, what to fix first on top", first(found, most, how)),
        Section("Fixed", first(list(map(_brief, audit.fixed)), most, how)),
    ]
    if verbose:
        sections.append(Section("Remaining", first(list(map(_brief, audit.remaining)), most, how)))
        sections.append(Section("Skipped", skipped_items(audit.files.skipped)))
    footer = [f"{place_of(audit)}. {' '.join(coverage(audit))}", *([f"Run: {audit.run_url}"] if audit.run_url else [])]
    return Outline(audit.summary, lead(audit), sections, [Item(line, tone="quiet") for line in footer])


def _brief(each: Known | Finding) -> Item:
    return Item(f"{each.severity}: {each.message} ({each.rule})", [Code(each.quote, f"{each.path}:{each.line}")])

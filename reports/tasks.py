"""What one task of a run came to. The headline is for its log, and the whole is its artifact."""

from collections import Counter

from ..agents.audit.results import Known
from ..agents.core.results import Consensus, Finding, Outcome, Report
from ..config.wording import code, counted, listed
from .answers import claims_as_sections
from .brief import convention_item, decision_item, step_item
from .files import file_item
from .findings import finding_item, first, quotes
from .outline import Item, Outline, Section

_MOST_FINDINGS = 100


def outcome_outline(outcome: Outcome) -> Outline:
    run, report = outcome.run, outcome.report or Report()
    parts = (report.plan, "step"), (report.conventions, "convention"), (report.findings, "finding")
    gave = listed(counted(len(items), noun) for items, noun in parts if items)
    sentences = (
        report.answer.summary if report.answer else "",
        f"It points to {counted(len(report.files), 'file')}." if report.files and not report.answer else "",
        f"It examined {counted(run.examined, 'file')}." if run.examined else "",
        f"It gave {gave}." if gave else "",
        "From the cache." if run.cached else "",
        f"{run.error}." if run.error else "",
    )
    sections = [
        *claims_as_sections(report.answer.claims if report.answer else [], verbose=True),
        Section("Plan", [step_item(step) for step in report.plan], numbered=True),
        _findings(report.findings),
        Section("Conventions", [convention_item(convention, verbose=True) for convention in report.conventions]),
        Section("Observations", [Item(seen.text, quotes(seen.evidence)) for seen in report.observations]),
        Section("Files", [file_item(file, with_reason=True) for file in report.files]),
    ]
    return Outline(" ".join(filter(None, sentences)) or "It had nothing to add.", [], sections)


def consensus_outline(consensus: Consensus | None) -> Outline:
    if not (consensus and consensus.decisions):
        return Outline("No question had evidence from two agents.", [], [])
    counts = Counter(decision.status for decision in consensus.decisions)
    outcomes = listed(f"{count} {status}" for status, count in counts.items())
    decisions = Section("Decisions", [decision_item(decision, verbose=True) for decision in consensus.decisions])
    return Outline(f"{counted(counts.total(), 'question')}: {outcomes}.", [], [decisions])


def index_outline(files: int, likely: list[str]) -> Outline:
    headline = f"{counted(files, 'file')}, of which the task points to {len(likely)}."
    return Outline(headline, [], [Section("Best first", [Item(code(path)) for path in likely], numbered=True)])


def findings_outline(reported: list[Finding], silenced: int) -> Outline:
    return Outline(f"{counted(len(reported), 'finding')}, and {silenced:,} silenced.", [], [_findings(reported)])


def earlier_outline(known: list[Known], commit: str) -> Outline:
    items = [Item(f"{finding.rule} in {code(finding.path)}") for finding in known]
    headline = f"{counted(len(known), 'finding')} at {commit[:10]}."
    return Outline(headline, [], [Section("Findings", first(items, _MOST_FINDINGS, "An audit of that commit"))])


def _findings(findings: list[Finding]) -> Section:
    items = [finding_item(finding, whole=False) for finding in findings[:_MOST_FINDINGS]]
    more = [Item(f"And {len(findings) - len(items):,} more.", tone="quiet")] if len(findings) > len(items) else []
    return Section("Findings", items + more)

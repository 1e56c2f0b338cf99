"""The parts that briefs and audits have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..agents.core.results import CONFIDENT, AgentRun, Finding, ModelUse
from ..cache.snapshot import BINARY, Skipped
from ..codebase.files.evidence import Evidence
from ..config.wording import code, counted, listed
from .outline import Code, Item, Tone

_SEVERITY_TONES: dict[str, Tone] = {"critical": "bad", "high": "bad", "medium": "warning"}
_GAPS_SHOWN = _PLACES_SHOWN = 8
_SURE = 0.8


def first(items: list[Item], most: int, how: str = "--verbose") -> list[Item]:
    if len(items) <= most + 1:
        return items
    return [*items[:most], Item(f"and {len(items) - most:,} more ({how})", tone="quiet")]


def quotes(evidence: Iterable[Evidence]) -> list[str | Code]:
    return [Code(cited.quote, cited.place) for cited in evidence]


def confidence_of(finding: Finding) -> str:
    return "high" if finding.confidence >= _SURE else "medium" if finding.confidence >= CONFIDENT else "low"


def labels(finding: Finding) -> str:
    """An imported rule's id names the tool that found it."""
    others = finding.tools if finding.sources else finding.tools[1:]
    parts = (
        finding.rule if finding.sources else code(finding.rule),
        f"CWE-{finding.cwe}" if finding.cwe else "",
        f"OWASP {finding.owasp}" if finding.owasp else "",
        f"{confidence_of(finding)} confidence",
        f"also found by {listed(map(code, others))}" if others else "",
    )
    return ", ".join(filter(None, parts))


def finding_item(finding: Finding, *, whole: bool) -> Item:
    trace = quotes(finding.trace if whole and finding.trace else [finding.evidence])
    tone = _SEVERITY_TONES.get(finding.severity, "plain")
    review = [review_line(finding), *quotes(finding.review.evidence if whole else [])] if finding.review else []
    details = [*trace, *_other_places(finding), finding.fix, *review, *([labels(finding)] if whole else [])]
    return Item(said(f"{finding.severity}: {finding.message}", finding.model), details, tone)


def _other_places(finding: Finding) -> list[str]:
    places = [code(other.place) for other in finding.other_places]
    return [f"The same cause shows at {listed(places, _PLACES_SHOWN)}."] if places else []


def said(text: str, model: str | None) -> str:
    """Mark a claim that is a model's."""
    return f"{text} (model)" if model else text


def review_line(finding: Finding) -> str:
    review = finding.review
    return f"The model {'confirms' if review.stands else 'disputes'} this: {review.text}" if review else ""


def usage_line(use: ModelUse | None) -> str:
    if use is None or not use.models:
        return ""
    cost = "no known price" if use.dollars is None else f"${use.dollars:.4f}"
    spent = f"{counted(use.requests, 'request')}, {use.input_tokens:,} tokens in and {use.output_tokens:,} out, {cost}"
    dropped = f" Dropped for lack of evidence: {counted(use.dropped, 'claim')}." if use.dropped else ""
    return f"Model: {listed(map(code, use.models))}; {spent if use.requests else 'no request'}.{dropped}"


def gaps(runs: list[AgentRun], skipped: list[Skipped]) -> list[Item]:
    """Why a result is incomplete."""
    went = {"degraded": "answered in part", "timed_out": "timed out"}
    causes = [
        f"{run.name.title()} {went.get(run.status, run.status)}: {run.error}" for run in runs if run.status != "ok"
    ]
    causes += [f"{code(file.path)} {file.reason}" for file in skipped if not file.lasting]
    return first([Item(f"Incomplete: {cause.rstrip('.')}.", tone="bad") for cause in causes], _GAPS_SHOWN)


def skipped_items(skipped: list[Skipped]) -> list[Item]:
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for file in skipped:
        by_reason[file.reason].append(_with_parts(file))
    return [Item(f"{reason}: {listed(paths, 20)}") for reason, paths in by_reason.items()]


def skipped_line(skipped: list[Skipped]) -> str:
    """Nobody expects a binary file to be read, so those go unmentioned."""
    reasons = Counter(file.reason for file in skipped if file.lasting and file.reason != BINARY)
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
    partly_read = [_with_parts(file) for file in skipped if file.parts]
    see = f" See {listed(partly_read, 3)}." if partly_read else ""
    return f"Not read in full: {counts}.{see}" if counts else ""


def _with_parts(file: Skipped) -> str:
    return code(file.path) + (f" ({listed(file.parts, 3)})" if file.parts else "")

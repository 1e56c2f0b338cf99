"""Filling the page's template. Jinja escapes every value, and the page's policy lets only its own script run."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...agents.audit.results import Audit, Known
from ...agents.core.results import Finding
from ...agents.rules import tool_of
from ...config.settings import SEVERITIES
from ..audit import coverage, lead, place_of, route_cells, routes_title
from ..findings import labels, review_line
from ..outline import printable, spans
from .chart import chart

Lines = Callable[[str], list[str]]

_FOLDER = Path(__file__).parent
_CONTEXT_LINES = 3
_WIDEST_LINE = 240
_OPEN_AT_FIRST = 10


class _Row(NamedTuple):
    status: str
    finding: Finding | Known
    excerpt: list[tuple[int, str]]


def to_html(audit: Audit, lines: Lines | None = None) -> str:
    """`lines` gives a file's text as it was audited. Where it gives none, an excerpt is the quoted line alone."""
    groups = {"new" if audit.compared else "open": audit.findings, "remaining": audit.remaining}
    rows = [_Row(status, finding, _excerpt(finding, lines)) for status, group in groups.items() for finding in group]
    rows += [_Row("fixed", known, _excerpt(known, None)) for known in audit.fixed]
    severities = Counter(row.finding.severity for row in rows)
    script = (_FOLDER / "filters.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("audit.html").render(
        audit=audit,
        place=place_of(audit),
        lead=lead(audit),
        coverage=coverage(audit),
        rows=rows,
        filters={
            "status": Counter(row.status for row in rows) if audit.compared else {},
            "severity": {name: severities[name] for name in reversed(SEVERITIES) if severities[name]},
            "agent": Counter(map(_finder, (row.finding for row in rows))),
        },
        routes=list(map(route_cells, audit.routes)),
        routes_title=routes_title(audit),
        finder=_finder,
        labels=labels,
        review_line=review_line,
        chart=chart(audit.trend),
        open_at_first=_OPEN_AT_FIRST,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        printable=printable,
        spans=spans,
    )


def _finder(finding: Finding | Known) -> str:
    return printable(tool_of(finding.rule) or finding.agent)


def _excerpt(finding: Finding | Known, lines: Lines | None) -> list[tuple[int, str]]:
    if lines is None or not lines(finding.path):
        return [(finding.line, printable(finding.quote))]
    start = max(1, finding.line - _CONTEXT_LINES)
    shown = [text.expandtabs(4) for text in lines(finding.path)[start - 1 : finding.line + _CONTEXT_LINES]]
    indent = min((len(text) - len(text.lstrip()) for text in shown if text.strip()), default=0)
    return [(number, printable(text[indent:][:_WIDEST_LINE])) for number, text in enumerate(shown, start)]

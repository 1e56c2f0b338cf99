"""Ranking findings by what runs their code."""

from collections import deque
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script, role_of
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import grouped
from ...codebase.web.application import Applications
from ...config.settings import SEVERITIES
from ...config.wording import code
from ..core.results import Finding


class _Span(NamedTuple):
    """Lines that a request runs."""

    # How many calls lead there from the handler.
    depth: int
    path: str
    first: int
    last: int
    handler: str


class Reach:
    def __init__(self, codebase: Codebase, paths: list[str]) -> None:
        self._calls, self._applications = codebase.calls, Applications(codebase, paths)
        self._served: dict[str, dict[tuple[str, int], list[_Span]]] = {}

    def ranked(self, finding: Finding) -> Finding:
        """A rule's severity is for code that a request runs. Other code is one lower, and a script is the lowest."""
        places = [finding.evidence, *finding.trace]
        if any(is_script(place.path) or role_of(place.path) == "migration" for place in places):
            return finding.model_copy(update={"severity": "info"})
        served = self._by_line(next(filter(None, (family_of(place.path) for place in places)), ""))
        around = [served.get((at.path, at.line), []) for at in places]
        # Other requests may call a function that is further along the trace, without any of this happening.
        spans = [span for own in around for span in own if span.depth == 0] or around[0]
        if spans:
            handler = code(min(spans, key=lambda span: (span.depth, span.last - span.first)).handler)
            return finding.model_copy(update={"message": f"{finding.message} The handler {handler} leads here."})
        # Without routes there is nothing to rank by, and a template is shown to somebody.
        if not served or any(role_of(place.path) == "template" for place in places):
            return finding
        return finding.model_copy(update={"severity": SEVERITIES[max(SEVERITIES.index(finding.severity) - 1, 0)]})

    def _by_line(self, family: str) -> dict[tuple[str, int], list[_Span]]:
        if family not in self._served:
            self._served[family] = grouped(
                self._spans(family), lambda span: ((span.path, line) for line in range(span.first, span.last + 1))
            )
        return self._served[family]

    def _spans(self, family: str) -> list[_Span]:
        spans: list[_Span] = []
        if family not in self._applications:
            return spans
        handlers = self._applications[family].handlers
        pending: deque[tuple[str, list[Use], _Span]] = deque()
        # One handler may be written inside another, and is then the better name for what it calls.
        for handler in sorted(handlers.all, key=lambda handler: handler.end - handler.line):
            name = f"{handler.name} {handler.path}" if handler.name.isupper() else handler.name
            spans.append(span := _Span(0, handler.path, handler.line, handler.end, name))
            pending.append((handler.path, [use for _, use in handlers.own_uses(handler)], span))
        seen: set[Definition] = set()
        while pending:
            path, uses, caller = pending.popleft()
            for called in (found for use in uses if use.kind == "call" for found in self._calls.called(path, use)):
                if called not in seen:
                    seen.add(called)
                    span = _Span(caller.depth + 1, called[0], called[1].line, called[1].end, caller.handler)
                    spans.append(span)
                    pending.append((called[0], self._calls.uses_in(called), span))
        return spans

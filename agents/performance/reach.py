"""Ranking findings by what runs their code, and so by how often it is run."""

import re
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.layers import layer_of
from ...codebase.files.roles import is_script, role_of, stem_of
from ...codebase.files.words import parts
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import grouped, lookup
from ...codebase.web.application import Applications
from ...codebase.web.handlers import Handler
from ...config.settings import SEVERITIES
from ...config.wording import code
from ..core.results import Finding
from . import rules

# Where every call is a POST, only a handler's name says that it reads.
_READING = frozenset("list get search index show info find query fetch stats feed".split())
_WRITING = frozenset("post put patch delete create update store destroy save edit add remove set upload import".split())
_QUERY_RULES = frozenset(rule.id for rule in rules.ABOUT_QUERIES)
_ONCE = re.compile(
    r"migrat\w+|upgrades?|seed(s|er|ers)?|fixtures?|backfill\w*|install(er)?|demo|bootstrap|startup|fixes"
)


class Occasion(IntEnum):
    """What runs some code, from the most frequent to the least."""

    READING = 0
    WRITING = 1
    ADMINISTRATION = 2
    BACKGROUND = 3


# The confidence that a finding needs to stay in view.
_NEEDED = {
    Occasion.READING: rules.PLAUSIBLE,
    Occasion.WRITING: rules.LIKELY,
    Occasion.ADMINISTRATION: rules.SURE,
    Occasion.BACKGROUND: rules.LIKELY,
}


class _Span(NamedTuple):
    """Lines that an entry point runs."""

    occasion: Occasion
    # How many calls lead there from the handler.
    depth: int
    path: str
    first: int
    last: int
    handler: str

    @property
    def lines(self) -> list[tuple[str, int]]:
        return [(self.path, line) for line in range(self.first, self.last + 1)]


class Reach:
    def __init__(self, codebase: Codebase, paths: list[str]) -> None:
        self._codebase, self._applications = codebase, Applications(codebase, paths)
        self._spans_by_line: dict[str, dict[tuple[str, int], list[_Span]]] = {}

    def ranked(self, finding: Finding) -> Finding:
        """A rule's severity is for code that a request runs. Other code is one lower, and what runs once the lowest."""
        places = [finding.evidence, *finding.trace]
        served = self._spans_in(next(filter(None, (family_of(place.path) for place in places)), ""))
        around = [served.get((at.path, at.line), []) for at in places]
        # Other requests may call a function that is further along the trace, without any of this happening.
        spans = [span for own in around for span in own if span.depth == 0] or around[0]
        span = min(spans, key=lambda span: (span.occasion, span.depth, span.last - span.first), default=None)
        if self._runs_once(finding.evidence) or (span is None and any(map(_is_run_by_hand, places))):
            return _doubted(finding).model_copy(update={"severity": "info"})
        if span is None:
            # In a browser, one person's data is worked on, and one person waits.
            is_in_browser = layer_of(finding.path) == "clients" and self._applications.endpoints
            if is_in_browser and finding.rule not in _QUERY_RULES:
                return _lowered(_doubted(finding))
            # Without routes there is nothing to rank by, and a template is shown to somebody.
            is_shown = not served or any(role_of(place.path) == "template" for place in places)
            return finding if is_shown else _lowered(_shown_from(rules.LIKELY, finding))
        noun = "job" if span.occasion == Occasion.BACKGROUND else "handler"
        finding = finding.model_copy(
            update={"message": f"{finding.message} The {noun} {code(span.handler)} leads here."}
        )
        finding = _shown_from(_NEEDED[span.occasion], finding)
        return finding if span.occasion <= Occasion.WRITING else _lowered(finding)

    def _runs_once(self, at: Evidence) -> bool:
        symbol = lookup(self._codebase, at.path).symbol_at(at.line) if family_of(at.path) else None
        words = [*parts(at.path), *parts(symbol.qualified if symbol else "")]
        return role_of(at.path) == "migration" or any(map(_ONCE.fullmatch, words))

    def _spans_in(self, family: str) -> dict[tuple[str, int], list[_Span]]:
        if family not in self._spans_by_line:
            self._spans_by_line[family] = grouped(self._spans(family), lambda span: span.lines)
        return self._spans_by_line[family]

    def _spans(self, family: str) -> Iterator[_Span]:
        """Each function belongs to the most frequent occasion that leads to it."""
        if family not in self._applications or not (handlers := self._applications[family].handlers).all:
            return
        calls, seen = self._codebase.calls, set[Definition]()
        served = (handler for handler in handlers.background if not _is_of_kind(handler, "command"))
        by_occasion = grouped([*handlers.all, *served], lambda handler: [_occasion(handler)])
        for occasion in Occasion:
            pending: deque[tuple[list[Use], _Span]] = deque()
            # One handler may be written inside another, and is then the better name for what it calls.
            for handler in sorted(by_occasion[occasion], key=lambda handler: handler.end - handler.line):
                name = f"{handler.name} {handler.path}" if handler.name.isupper() else handler.name
                yield (span := _Span(occasion, 0, handler.path, handler.line, handler.end, name))
                pending.append(([use for _, use in handlers.own_uses(handler)], span))
            while pending:
                uses, caller = pending.popleft()
                for called in (one for use in uses if use.kind == "call" for one in calls.called(caller.path, use)):
                    if called not in seen:
                        seen.add(called)
                        path, symbol = called
                        yield (span := _Span(occasion, caller.depth + 1, path, symbol.line, symbol.end, caller.handler))
                        pending.append((calls.uses_in(called), span))


def _is_run_by_hand(at: Evidence) -> bool:
    return is_script(at.path) or stem_of(at.path).endswith("Command")


def _is_of_kind(handler: Handler, kind: str) -> bool:
    return any(endpoint.route.kind == kind for endpoint in handler.endpoints)


def _occasion(handler: Handler) -> Occasion:
    if handler.found_by == "background" and not _is_of_kind(handler, "resolver"):
        return Occasion.BACKGROUND
    if "admin" in parts(" ".join([handler.path, handler.name, *handler.urls])):
        return Occasion.ADMINISTRATION
    # The name of one that is written in place starts with its method, which `writes` has weighed.
    words = parts(handler.short_name)[0 if handler.symbol else 1 :]
    if not _WRITING.isdisjoint(words[:1]):
        return Occasion.WRITING
    is_reading = not handler.writes or not _READING.isdisjoint([*words[:1], *words[-1:]])
    return Occasion.READING if is_reading else Occasion.WRITING


def _shown_from(needed: float, finding: Finding) -> Finding:
    return finding if finding.confidence >= needed else _doubted(finding)


def _doubted(finding: Finding) -> Finding:
    return finding.model_copy(update={"confidence": min(finding.confidence, rules.DOUBTFUL)})


def _lowered(finding: Finding) -> Finding:
    return finding.model_copy(update={"severity": SEVERITIES[max(SEVERITIES.index(finding.severity) - 1, 0)]})

"""Ranking findings by what runs their code."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script, role_of
from ...codebase.syntax.facts import Use
from ...config.settings import SEVERITIES
from ...config.wording import code
from ..core.results import Finding
from ..pattern.handlers import Handler, Handlers
from ..pattern.norms import Site
from ..pattern.survey import Survey
from .calls import Calls, Function

_VIEW = re.compile(r"(View|ViewSet|Resource|Handler)$")
_ANSWERS = frozenset("get post put patch delete list get_queryset get_context_data".split())


class _Span(NamedTuple):
    """Lines that a request runs."""

    # How many calls lead there from the handler.
    depth: int
    first: int
    last: int
    handler: str


class Reach:
    def __init__(self, codebase: Codebase, calls: Calls, paths: list[str]) -> None:
        self._codebase, self._calls, self._paths = codebase, calls, paths
        self._served: dict[str, dict[str, list[_Span]]] = {}

    def ranked(self, finding: Finding) -> Finding:
        """A rule's severity is for code that a request runs. Other code is one lower, and a script is the lowest."""
        places = [finding.evidence, *finding.trace]
        if any(is_script(each.path) or role_of(each.path) == "migration" for each in places):
            return finding.model_copy(update={"severity": "info"})
        served = self._spans(next(filter(None, (family_of(each.path) for each in places)), ""))
        around = [[span for span in served.get(at.path, ()) if span.first <= at.line <= span.last] for at in places]
        # Other requests may call a function that is further along the trace, without any of this happening.
        spans = [span for own in around for span in own if span.depth == 0] or around[0]
        if spans:
            handler = code(min(spans, key=lambda span: (span.depth, span.last - span.first)).handler)
            return finding.model_copy(update={"message": f"{finding.message} The handler {handler} leads here."})
        # Without routes there is nothing to rank by, and a template is shown to somebody.
        if not served or any(role_of(each.path) == "template" for each in places):
            return finding
        return finding.model_copy(update={"severity": SEVERITIES[max(SEVERITIES.index(finding.severity) - 1, 0)]})

    def _spans(self, family: str) -> dict[str, list[_Span]]:
        if family in self._served:
            return self._served[family]
        spans = self._served[family] = {}
        handlers = Handlers(Survey(self._codebase, family, self._by_family.get(family, [])))
        pending: deque[tuple[str, list[Use], _Span]] = deque()
        # One handler may be written inside another, and is then the better name for what it calls.
        for each in sorted([*handlers.all, *self._unrouted(handlers, family)], key=lambda h: h.end - h.site.line):
            name = f"{each.name} {each.site.path}" if each.name.isupper() else each.name
            spans.setdefault(each.site.path, []).append(span := _Span(0, each.site.line, each.end, name))
            pending.append((each.site.path, [one.use for one in handlers.own_uses(each)], span))
        seen: set[Function] = set()
        while pending:
            path, uses, caller = pending.popleft()
            for called in (self._calls.meant(path, use.name) for use in uses if use.kind == "call"):
                if called and called not in seen:
                    seen.add(called)
                    span = _Span(caller.depth + 1, called[1].line, called[1].end, caller.handler)
                    spans.setdefault(called[0], []).append(span)
                    pending.append((called[0], self._calls.body(called), span))
        return spans

    def _unrouted(self, handlers: Handlers, family: str) -> Iterator[Handler]:
        """Where a route is not recognised, a view's method or a module's main function may still be one's handler."""
        known = {(each.site.path, each.site.line) for each in handlers.all}
        receiving = {(path, each.line) for path, each in handlers.receivers}
        for path in self._by_family.get(family, []):
            facts = self._codebase.facts(path)
            views = {
                facts.symbols[use.within].name for use in facts.uses if use.kind == "base" and _VIEW.search(use.name)
            }
            for symbol in (each for each in facts.symbols if (path, each.line) not in known):
                is_page = "/pages/api/" in f"/{path}" and (path, symbol.line) in receiving
                if is_page or (symbol.parent in views and symbol.name in _ANSWERS):
                    yield Handler(Site(path, symbol.line, symbol.name), symbol.end, symbol)

    @cached_property
    def _by_family(self) -> dict[str, list[str]]:
        families = set(map(family_of, self._paths))
        return {family: [path for path in self._paths if family_of(path) == family] for family in families}

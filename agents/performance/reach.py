"""Ranking findings by what runs their code."""

from collections import deque
from functools import cached_property

from ...codebase.codebase import Codebase
from ...codebase.evidence import Evidence
from ...codebase.facts import Use
from ...codebase.languages import family_of
from ...codebase.roles import is_script, role_of
from ...config.settings import SEVERITIES
from ..conventions.handlers import Handlers
from ..conventions.survey import Survey
from ..results import Finding
from ..wording import code
from .calls import Calls, Function


class Reach:
    def __init__(self, codebase: Codebase, calls: Calls, paths: list[str]) -> None:
        self._codebase, self._calls, self._paths = codebase, calls, paths
        self._served: dict[str, dict[str, list[tuple[int, int, str]]]] = {}

    def ranked(self, finding: Finding) -> Finding:
        """A rule's severity is for code that a request runs. Other code is one lower, and a script is the lowest."""
        places = [finding.evidence, *finding.trace]
        served = self._spans(next(filter(None, (family_of(each.path) for each in places)), ""))
        if any(is_script(each.path) or role_of(each.path) == "migration" for each in places):
            return finding.model_copy(update={"severity": "info"})
        if route := next(filter(None, (_route_at(served, each) for each in places)), None):
            return finding.model_copy(update={"message": f"{finding.message} Requests to {code(route)} run this."})
        # Without routes there is nothing to rank by, and a template is shown to somebody.
        if not served or any(role_of(each.path) == "template" for each in places):
            return finding
        return finding.model_copy(update={"severity": SEVERITIES[max(SEVERITIES.index(finding.severity) - 1, 0)]})

    def _spans(self, family: str) -> dict[str, list[tuple[int, int, str]]]:
        """By file: the lines that requests run, each with the nearest handler."""
        if family in self._served:
            return self._served[family]
        spans = self._served[family] = {}
        handlers = Handlers(Survey(self._codebase, family, self._by_family.get(family, [])))
        pending: deque[tuple[str, list[Use], str]] = deque()
        for each in handlers.all:
            spans.setdefault(each.site.path, []).append((each.site.line, each.end, each.name))
            pending.append((each.site.path, [one.use for one in handlers.own_uses(each)], each.name))
        seen: set[Function] = set()
        while pending:
            path, uses, route = pending.popleft()
            for called in (self._calls.meant(path, use.name) for use in uses if use.kind == "call"):
                if called and called not in seen:
                    seen.add(called)
                    spans.setdefault(called[0], []).append((called[1].line, called[1].end, route))
                    pending.append((called[0], self._calls.body(called), route))
        return spans

    @cached_property
    def _by_family(self) -> dict[str, list[str]]:
        families = set(map(family_of, self._paths))
        return {family: [path for path in self._paths if family_of(path) == family] for family in families}


def _route_at(served: dict[str, list[tuple[int, int, str]]], place: Evidence) -> str | None:
    return next((route for first, last, route in served.get(place.path, ()) if first <= place.line <= last), None)

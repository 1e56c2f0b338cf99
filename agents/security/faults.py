"""From flows to findings."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from ...codebase.codebase import Codebase
from ...codebase.dataflow.cross_file import shared_cross_file
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script
from ...codebase.web.application import Applications
from ...config.wording import code
from ..core.results import Finding, Observation
from . import rules
from .cross_file import traced
from .development import is_for_development
from .entry_points import filled_parameters
from .knowledge import knowledge
from .rules import UNSURE
from .stored.findings import combined, stored_findings
from .tracing import Flow, surest

# These prescribe their algorithms, so code that speaks them has no choice.
_OLD_PROTOCOL = re.compile(r"(?i)ntlm|radius|kerberos|snmp|vnc|oauth1|cram|digest_?-?auth|htpasswd|pwned|hibp")
_ASKS_IF_THERE = re.compile(r"^(exists|(file|path)_?[eE]xists|is_?file|stat)(Sync)?$")


class Faults:
    def __init__(self, codebase: Codebase, paths: list[str]) -> None:
        self._codebase = codebase
        own = [path for path in paths if knowledge(codebase.packs, family_of(path)).is_traced]
        filled = filled_parameters(codebase, set(map(family_of, own)))
        self._traced = dict(traced(shared_cross_file(codebase), own, filled))

    def findings(self) -> list[Finding]:
        writes = (
            write._replace(trace=tuple(_placed(step, path) for step in write.trace))
            for path, traced_file in self._traced.items()
            for write in traced_file.writes
        )
        stored = stored_findings(self._codebase, list(self._traced), writes, self._applications)
        return combined(self._of_flows(), stored)

    def _of_flows(self) -> list[Finding]:
        flows = surest(
            self._weighed(flow, path) for path, traced_file in self._traced.items() for flow in traced_file.flows
        )
        injections = {
            flow.at for flow in flows if flow.rule == rules.SQL_INJECTION.rule.id and flow.confidence > UNSURE
        }
        kept = (flow for flow in flows if flow.rule != rules.SQL_QUOTED_VALUE.rule.id or flow.at not in injections)
        # Asking whether a file exists is no second fault where the same input goes on to open one.
        paths = [flow for flow in flows if flow.rule == rules.PATH_TRAVERSAL.rule.id and flow.confidence > UNSURE]
        opened = {(flow.trace[0], flow.origin) for flow in paths if not _ASKS_IF_THERE.match(flow.called)}
        asking = [
            flow for flow in paths if _ASKS_IF_THERE.match(flow.called) and (flow.trace[0], flow.origin) in opened
        ]
        kept = (flow for flow in kept if flow not in asking)
        return [self._finding(flow) for flow in sorted(kept, key=lambda flow: (flow.at, flow.rule)) if flow.confidence]

    def gave_up(self) -> list[Observation]:
        gaps = {
            (_placed(at, path), reason) for path, traced_file in self._traced.items() for at, reason in traced_file.gaps
        }
        places = [(self._codebase.evidence(*at), reason) for at, reason in sorted(gaps)]
        return [
            Observation(
                text=f"Data is not followed to its end from {code(place.place)}: {reason}.",
                evidence=[place] if place.quote else [],
            )
            for place, reason in places
        ]

    def _weighed(self, flow: Flow, path: str) -> Flow:
        at, trace = _placed(flow.at, path), tuple(_placed(step, path) for step in flow.trace)
        fault, confidence = rules.FAULTS[flow.rule], flow.confidence
        if flow.needs_route:
            confidence = min(confidence, self._chance_of_text(trace[0], flow.origin, fault))
        is_setting = fault.kind != rules.INPUT or not fault.hazard
        if is_setting and (is_script(at.path) or is_for_development(self._codebase, *at)):
            confidence = min(confidence, UNSURE)
        if fault in (rules.WEAK_HASH, rules.WEAK_CIPHER) and _OLD_PROTOCOL.search(at.path):
            confidence = min(confidence, UNSURE)
        return flow._replace(at=at, trace=trace, confidence=confidence, needs_route=False)

    def _chance_of_text(self, parameter: Step, name: str, fault: rules.Fault) -> float:
        """How sure it is that a route puts free text in a parameter."""
        routes = [endpoint.route for endpoint in self._applications.endpoints_at(parameter.path, parameter.line)]
        name = re.escape(name)
        if any(re.search(rf"<path:{name}>|\(\?P<{name}>\.", route.pattern) for route in routes):
            return 0.9
        if any(re.search(rf"<(str:)?{name}>(?!\W?[\\\[(])|\{{{name}\??\}}", route.pattern) for route in routes):
            return 0.0 if fault.hazard in (rules.PATH, rules.REDIRECT) else 0.8
        return 0.0 if any(re.search(rf"\b{name}>", route.pattern) for route in routes) else UNSURE

    @cached_property
    def _applications(self) -> Applications:
        return Applications(self._codebase, self._codebase.paths("source"))

    def _finding(self, flow: Flow) -> Finding:
        fault = rules.FAULTS[flow.rule]
        trace = [place for place in (self._codebase.evidence(*step) for step in flow.trace) if place.quote]
        fixes = knowledge(self._codebase.packs, family_of(flow.trace[0].path)).fixes
        fix = flow.fix or fixes.get(flow.rule) or fault.rule.fix
        place, message = self._codebase.evidence(*flow.at), fault.message.format(code(flow.origin))
        return fault.rule.found(
            place, flow.called, message, flow.confidence, trace, fix + self._example(fault, flow.at)
        )

    def _example(self, fault: rules.Fault, at: Step) -> str:
        """The nearest place where the repository deals with the same hazard."""
        known = self._remedies.get(fault.hazard, ())
        others = [
            (path, way, line)
            for path, way, line in known
            if family_of(path) == family_of(at.path) and (path, line) != at
        ]
        if not others:
            return ""
        path, way, line = max(others, key=lambda remedy: len(posixpath.commonprefix([remedy[0], at.path])))
        verb = "binds values with" if fault.hazard == rules.SQL and not way[0].isalpha() else "uses"
        return f" {code(f'{path}:{line}')} {verb} {code(way)}."

    @cached_property
    def _remedies(self) -> dict[str, list[tuple[str, str, int]]]:
        by_hazard: defaultdict[str, list[tuple[str, str, int]]] = defaultdict(list)
        for path, traced_file in self._traced.items():
            for hazard, way, line in traced_file.remedies:
                by_hazard[hazard].append((path, way, line))
        return by_hazard


def _placed(step: Step, path: str) -> Step:
    return step if step.path else Step(path, step.line)

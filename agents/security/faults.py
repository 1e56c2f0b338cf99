"""From flows to findings."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...codebase.codebase import Codebase
from ...codebase.dataflow.cross_file import shared_cross_file
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script
from ...codebase.syntax.lookup import grouped, lookup
from ...codebase.web.application import Applications
from ...config.wording import code
from ..core.results import Finding, Observation
from . import rules
from .addresses import is_guarded
from .cross_file import traced
from .development import is_copied_library, is_for_development, is_for_tests
from .entry_points import filled_parameters
from .knowledge import knowledge
from .reach import Reaches
from .rules import UNSURE
from .stored.findings import combined, stored_findings
from .tracing import Flow, surest

# These prescribe their algorithms, so code that speaks them has no choice.
_OLD_PROTOCOL = re.compile(r"(?i)ntlm|radius|kerberos|snmp|vnc|oauth1|cram|digest_?-?auth|htpasswd|pwned|hibp")
_ASKS_IF_THERE = re.compile(r"^(exists|(file|path)_?[eE]xists|is_?file|stat)(Sync)?$")
# As packs call the names in an archive. A script mostly unpacks one that it trusts.
_ARCHIVE = "archive entry"
# The request, one of its members, and a key.
_FIELD_OF_REQUEST = 3
_VERIFIES_LATER = re.compile(r"""[vV]erify\w*\(|[.'"](iss|kid)\b""")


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
        return combined(self._of_flows(), list(map(self._unless_guarded, stored)))

    def _unless_guarded(self, stored: Finding) -> Finding:
        if stored.rule != rules.SSRF.rule.id or stored.confidence <= UNSURE:
            return stored
        trace = [Step(step.path, step.line) for step in stored.trace]
        is_safe = is_guarded(self._codebase, trace, Step(stored.path, stored.line))
        return stored.model_copy(update={"confidence": UNSURE}) if is_safe else stored

    def _of_flows(self) -> list[Finding]:
        every = [self._weighed(flow, path) for path, traced_file in self._traced.items() for flow in traced_file.flows]
        flows = surest(self._most_open(every))
        injections = {
            flow.at for flow in flows if flow.rule == rules.SQL_INJECTION.rule.id and flow.confidence > UNSURE
        }
        kept = (flow for flow in flows if flow.rule != rules.SQL_QUOTED_VALUE.rule.id or flow.at not in injections)
        # Asking whether a file exists is no second fault where the same input goes on to open one.
        opened = {(flow.trace[0], flow.origin) for flow in flows if flow.confidence > UNSURE and _is_of_path(flow)}
        asking = {flow for flow in flows if _only_asks(flow) and (flow.trace[0], flow.origin) in opened}
        kept = (flow for flow in kept if flow not in asking)
        return [self._finding(flow) for flow in sorted(kept, key=lambda flow: (flow.at, flow.rule)) if flow.confidence]

    def _most_open(self, flows: list[Flow]) -> Iterator[Flow]:
        """An administrator's way to a line must not hide one that others can take."""
        reaches = Reaches(self._codebase)
        for rivals in grouped(flows, lambda flow: [(flow.rule, flow.at)]).values():
            sure = [flow for flow in rivals if flow.confidence > UNSURE]
            is_contested = len({flow.trace[0] for flow in sure}) > 1
            others = [flow for flow in sure if not reaches.takes_administrator(flow.trace)] if is_contested else []
            yield from others or rivals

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
        entry = next((step for step in trace if step.path == path), at)
        flow = flow._replace(at=at, trace=trace, confidence=confidence, needs_route=False, entry=entry)
        return flow._replace(confidence=UNSURE) if confidence > UNSURE and self._has_excuse(flow, fault) else flow

    def _has_excuse(self, flow: Flow, fault: rules.Fault) -> bool:
        """Whether something that the flow itself does not show makes it unlikely to be worth fixing."""
        codebase, at = self._codebase, flow.at
        if fault in rules.SELDOM_WORTH_FIXING or _only_asks(flow) or is_copied_library(codebase, at.path):
            return True
        if fault in (rules.UNVERIFIED_TOKEN, rules.TOKEN_CHECK_OFF) and self._only_looks_for_key(at):
            return True
        if fault.kind != rules.INPUT or not fault.hazard:
            is_prescribed = fault in (rules.WEAK_HASH, rules.WEAK_CIPHER) and _OLD_PROTOCOL.search(at.path)
            return bool(is_prescribed) or is_script(at.path) or is_for_development(codebase, *at)
        if is_for_tests(flow.trace[0].path) or (flow.origin == _ARCHIVE and is_script(at.path)):
            return True
        if fault is rules.SSRF:
            return is_guarded(codebase, flow.trace, at)
        return fault in (rules.XSS, rules.OPEN_REDIRECT) and self._is_visitors_own(flow, fault)

    def _only_looks_for_key(self, at: Step) -> bool:
        """A token is read unchecked to learn which key signed it, and is then verified."""
        function = lookup(self._codebase, at.path).symbol_at(at.line)
        after = self._codebase.lines(at.path)[at.line : function.end] if function else []
        return any(map(_VERIFIES_LATER.search, after))

    def _is_visitors_own(self, flow: Flow, fault: rules.Fault) -> bool:
        """Whether it takes more than a link or a form to make a visitor's browser send the input."""
        known = knowledge(self._codebase.packs, family_of(flow.trace[0].path))
        if flow.is_message and "body" in known.members(flow.origin):
            return True
        if "cookies" not in known.members(flow.origin):
            return False
        cookies = (cookie for traced_file in self._traced.values() for cookie in traced_file.cookies)
        return not any(name in flow.source and hazard == fault.hazard for name, hazard in cookies)

    def _cause(self, flow: Flow) -> str:
        """One input of one function, which one check would mend. For a setting, its file."""
        fault = rules.FAULTS[flow.rule]
        if fault.kind != rules.INPUT or not fault.hazard:
            return f"{flow.at.path} {flow.origin if fault.kind == rules.SECRET else ''}".rstrip()
        if flow.entry is None:
            return ""
        file, line = lookup(self._codebase, flow.entry.path), flow.entry.line
        starts = [first for first, _ in file.callbacks_at(line)]
        if symbol := file.symbol_at(line):
            starts.append(symbol.line)
        # The parts of one field of the request, or of one parameter, are one input.
        source = ".".join(flow.source[: _FIELD_OF_REQUEST if flow.source[:1] == (rules.REQUEST,) else 1])
        return f"{flow.entry.path}:{max(starts, default=line)} {source}"

    def _chance_of_text(self, parameter: Step, name: str, fault: rules.Fault) -> float:
        """How sure it is that a route puts free text in a parameter."""
        routes = [endpoint.route for endpoint in self._applications.endpoints_at(parameter.path, parameter.line)]
        name = re.escape(name)
        if any(re.search(rf"<path:{name}>|\(\?P<{name}>\.", route.pattern) for route in routes):
            return 0.9
        if any(
            re.search(rf"<(str:)?{name}>(?!\W?[\\\[(])|\{{{name}\??\}}|<{name}>\[\^/\]", route.pattern)
            for route in routes
        ):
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
        found = fault.rule.found(
            place, flow.called, message, flow.confidence, trace, fix + self._example(fault, flow.at)
        )
        return found.model_copy(update={"cause": self._cause(flow)})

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


def _is_of_path(flow: Flow) -> bool:
    return flow.rule == rules.PATH_TRAVERSAL.rule.id


def _only_asks(flow: Flow) -> bool:
    return _is_of_path(flow) and _ASKS_IF_THERE.match(flow.called) is not None


def _placed(step: Step, path: str) -> Step:
    return step if step.path else Step(path, step.line)

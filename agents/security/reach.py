"""Who can reach a finding, and what follows for its severity and its confidence.

A trace begins where a request's data comes in, which for stored data is where it is written. The entry points that run
that line say who can send the request, and of several the most open one counts. A line in a helper, a form or a
serialiser is run by the entry points that use it.
"""

from collections.abc import Sequence
from functools import cached_property

from pydantic import TypeAdapter

from ...cache.keys import key
from ...codebase.codebase import Codebase
from ...codebase.dataflow.values import Step
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.roles import role_of
from ...codebase.files.words import spoken
from ...codebase.syntax import ir
from ...codebase.syntax.lookup import grouped, lookup
from ...codebase.web.application import Application, Applications
from ...codebase.web.clearance import Demand, Level, highest
from ...codebase.web.handlers import READING_METHODS
from ...codebase.web.routes import MountedRoute
from ...codebase.web.trees import shared_trees
from ...config.settings import SEVERITIES
from ...config.version import fingerprint
from ...config.wording import code
from ..core.results import Finding, Reach
from . import access, rules
from .rules import UNSURE

_ACCESS = frozenset(rule.id for rule in access.RULES)
_FROM_INPUT = frozenset(name for name, fault in rules.FAULTS.items() if fault.kind == rules.INPUT and fault.hazard)
# The victim makes the request, so the attacker needs no account. That does not hold for data that was stored.
_BY_LINK = frozenset(fault.rule.id for fault in (rules.XSS, rules.OPEN_REDIRECT, rules.REFLECTED_ORIGIN))
# To choose a whole path, command or query is a feature. To break out of the text around a value is not.
_ON_PURPOSE_IF_WHOLE = frozenset({rules.PATH, rules.SHELL, rules.SQL})
_JOINS = frozenset({"join", "resolve", "sprintf", "format", "joinpath"})
_CALLED_BY_CLIENTS = ("route", "procedure", "event")
_CALLERS_DEEP, _MOST_CALLERS = 3, 30
_STORED = TypeAdapter(list[Finding])

# An entry point, and the line of its handler that leads on.
_Way = tuple[MountedRoute, int]


def ranked(codebase: Codebase, findings: list[Finding]) -> list[Finding]:
    """It takes the whole table of entry points, so the answer is kept for as long as no file changes."""
    if not any(finding.rule in _FROM_INPUT or finding.rule in _ACCESS for finding in findings):
        return findings
    name = key(
        "reach",
        findings=[finding.model_dump_json() for finding in findings],
        files=codebase.snapshot.digest,
        packs=codebase.packs.digest,
        version=fingerprint("agents", "codebase", "config"),
    )
    weighed = codebase.caches.facts.get_or_compute(
        name if codebase.uses_cache else None,
        _STORED,
        lambda: list(map(Reaches(codebase).weighed, findings)),
        keep=lambda _: codebase.is_whole,
    )
    # A finding's JSON leaves out some of its fields.
    return [
        finding.model_copy(update=changed.model_dump(include={"reach", "severity", "confidence", "message"}))
        for finding, changed in zip(findings, weighed, strict=True)
    ]


class Reaches:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._by_line: dict[Application, dict[tuple[str, int], list[MountedRoute]]] = {}

    def weighed(self, finding: Finding) -> Finding:
        if not finding.trace or not (finding.rule in _FROM_INPUT or finding.rule in _ACCESS):
            return finding
        # Data that was stored by another program has a trace that begins where it is read.
        if _is_stored(finding) and not finding.message.startswith("Input from"):
            return finding
        start = finding.evidence if finding.rule in _ACCESS else finding.trace[0]
        application = self._applications.get(family_of(start.path))
        # To find a function's callers takes the search index, which is too dear for a finding that is not shown.
        depth = _CALLERS_DEEP if finding.confidence > UNSURE else 0
        ways = self._ways(application, start.path, start.line, depth) if application else None
        if application is None or not ways:
            return finding
        if finding.rule in _BY_LINK and _is_reflected(finding, ways):
            return _with(finding, "anyone", "Anyone can reach it with a link that a visitor follows.")
        demand, route = self._most_open(application, ways, [Step(step.path, step.line) for step in finding.trace])
        clearance, label = application.clearances.of(route), code(route.label)
        if demand.level == Level.ADMINISTRATOR:
            return self._for_administrators(finding, f"Only an administrator can reach it, past {code(demand.text)}.")
        steps = 0 if finding.rule in _ACCESS else 1
        if demand.level == Level.PERMITTED:
            return _with(finding, "user", f"A user who passes {code(demand.text)} can reach it.", steps)
        where = "" if finding.rule in _ACCESS else f" through {label}"
        if demand.level == Level.USER:
            return _with(finding, "user", f"Any signed-in user can reach it{where}.", steps)
        # Code that counts on a caller or turns some away has a guard, although it is not known how high that stands.
        if clearance.most or clearance.knows_caller or clearance.refuses or clearance.verifies or route.kind == "event":
            return finding
        if finding.rule == access.MISSING_AUTHORIZATION.id:
            return _with(finding, "anyone", "Anyone can reach it.")
        return _with(finding, "anyone", f"Anyone can reach it{where}: no guard was found.")

    def takes_administrator(self, trace: Sequence[Step]) -> bool:
        application = self._applications.get(family_of(trace[0].path))
        ways = self._ways(application, *trace[0], _CALLERS_DEEP) if application else None
        return bool(application and ways and self._most_open(application, ways, trace)[0].level == Level.ADMINISTRATOR)

    def _most_open(
        self, application: Application, ways: list[_Way], trace: Sequence[Step]
    ) -> tuple[Demand, MountedRoute]:
        demands = [(_demand(application, route, line, trace), route) for route, line in ways]
        demand, route = min(demands, key=lambda pair: pair[0].level)
        # Where some handlers take more than staff, that is a role like any other.
        if demand.level == Level.ADMINISTRATOR and _is_staff(demand) and _has_higher_role(application):
            demand = demand._replace(level=Level.PERMITTED)
        return demand, route

    def _for_administrators(self, finding: Finding, sentence: str) -> Finding:
        fault = rules.FAULTS.get(finding.rule)
        may_slip = fault is not None and fault.hazard in _ON_PURPOSE_IF_WHOLE and not _is_stored(finding)
        is_slip = may_slip and any(map(self._splices, finding.trace))
        weighed = _with(finding, "administrator", sentence, 2)
        if not is_slip:
            weighed.confidence = min(weighed.confidence, UNSURE)
        return weighed

    def _splices(self, step: Evidence) -> bool:
        """Whether a line puts a value into a longer text or path."""
        nodes = ir.everything(shared_trees(self._codebase).root(step.path)) if family_of(step.path) else []
        return any(_is_splice(node) for node in nodes if node.line == step.line)

    def _ways(self, application: Application, path: str, line: int, depth: int) -> list[_Way] | None:
        """None when the line is also run in some way that is not known."""
        if routes := self._routes_at(application, path, line):
            return [(route, line) for route in routes]
        file = lookup(self._codebase, path)
        symbol = file.symbol_at(line)
        if symbol is None or not depth:
            return None
        users = self._codebase.uses.users(path, symbol) if symbol.kind in ("function", "method") else []
        if not users:
            # The framework calls the methods of a form or a serialiser for the view that names its class.
            outer = [
                one for one in self._codebase.facts(path).symbols if one.kind == "class" and one.line <= line <= one.end
            ]
            users = self._codebase.uses.users(path, outer[0]) if outer else []
        users = [user for user in users if role_of(user.path) == "source" and user.use.within >= 0]
        if len(users) > _MOST_CALLERS:
            return None
        found = [self._ways(application, user.path, user.use.line, depth - 1) for user in users]
        return None if None in found else [way for ways in found for way in ways or ()]

    def _routes_at(self, application: Application, path: str, line: int) -> list[MountedRoute]:
        if application not in self._by_line:
            routes = (route for route in application.routes.entry_points if route.kind in _CALLED_BY_CLIENTS)
            self._by_line[application] = grouped(routes, _lines)
        routes = self._by_line[application].get((path, line), [])
        # An action's own line says more than that of its class.
        exact = [route for route in routes if route.code and _holds(route.code, path, line)]
        innermost = max((route.code[1] for route in exact if route.code), default=0)
        exact = [route for route in exact if route.code and route.code[1] == innermost]
        return exact or routes

    @cached_property
    def _applications(self) -> Applications:
        return Applications(self._codebase, self._codebase.paths("source"))


def _is_staff(demand: Demand) -> bool:
    return "staff" in demand.text.lower()


def _has_higher_role(application: Application) -> bool:
    demands = (application.clearances.of(route).least for route in application.routes.all)
    return any(
        demand.level == Level.ADMINISTRATOR and not _is_staff(demand) and "super" in demand.text.lower()
        for demand in demands
    )


def _is_stored(finding: Finding) -> bool:
    return finding.cause.startswith("stored")


def _is_reflected(finding: Finding, ways: list[_Way]) -> bool:
    """Whether the data comes back in the answer to a request that a link leads to."""
    is_linked = any(not route.method or READING_METHODS & set(route.method.split(", ")) for route, _ in ways)
    return not _is_stored(finding) and (is_linked or finding.rule != rules.XSS.rule.id)


def _lines(route: MountedRoute) -> set[tuple[str, int]]:
    spans = route.code, route.handler and (route.handler.path, route.handler.line, route.handler.end)
    return {(path, line) for path, first, last in filter(None, spans) for line in range(first, last + 1)}


def _holds(span: tuple[str, int, int], path: str, line: int) -> bool:
    return span[0] == path and span[1] <= line <= span[2]


def _demand(application: Application, route: MountedRoute, line: int, trace: Sequence[Step]) -> Demand:
    """The data may be read before a check and be used after it."""
    clearance = application.clearances.of(route)
    later = [step.line for step in trace if route.code and _holds(route.code, step.path, step.line)]
    return highest(map(clearance.at, [line, *later]))


def _with(finding: Finding, reach: Reach, sentence: str, steps_down: int = 0) -> Finding:
    position = SEVERITIES.index(finding.severity)
    severity = SEVERITIES[max(position - steps_down, min(position, SEVERITIES.index("low")))]
    return finding.model_copy(update={"reach": reach, "severity": severity, "message": f"{finding.message} {sentence}"})


def _is_splice(node: ir.Node) -> bool:
    """A value at the start, with only fixed text after it, is still chosen whole."""
    if isinstance(node, ir.Text):
        later = [part for part in [part for part in node.parts if part != ""][1:] if isinstance(part, ir.Node)]
    elif isinstance(node, ir.Call) and spoken(ir.dotted(node.callee)) in _JOINS:
        later = node.arguments if spoken(ir.dotted(node.callee)) == "format" else node.arguments[1:]
    elif isinstance(node, ir.Operation) and node.operator in ("+", "/", "%"):
        later = node.operands[1:]
    else:
        return False
    return any(ir.literal(part) is None for part in later)

"""What each entry point demands of its caller: its layers, its class, and its handler's code."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...files.families import family_of
from ...files.words import spoken
from ...libraries.format.web import HTTP_METHODS
from ...program import Program
from ...semantic.sources import Definition
from ...syntax import ir
from .. import guard_names
from ..direction import asks_if_signed_in
from ..guard_names import IDENTITY, RIGHTS
from ..guards import AppliedGuard, Guards
from ..layers import Layer
from ..meanings import resolved
from ..routes import MountedRoute, RouteTable
from ..trees import shared_trees
from ..views import shared_views
from . import words
from .reading import Reader, Reading
from .words import NO_DEMAND, Demand, Level, highest

# The words of the methods by which a class decides on a request: those that answer yes or no, and those that refuse.
_APPROVES = re.compile(r"^(can activate|has permission|test func|authorize)$")
_RUNS_FIRST = re.compile(r"^(handle|dispatch|call|invoke|use|initial|prepare|construct|process (request|view))$")
_CALLERS_OWN = frozenset({"user", "account", "team", "org", "organization", "workspace", "tenant", "project"})
_ARGUMENTS = re.compile(r"\s*\((.*)")
_OPTION = re.compile(r"^\W*(\w+)\W*[:=]")
_ADMIN_AREA = re.compile(r"(?i)(^|[/.])admin([/.]|$)")


class Clearance(NamedTuple):
    # What is sure to be demanded before the handler runs, and before it does its main work.
    in_front: Demand
    least: Demand
    # All that is asked about the caller anywhere on the way, although it may not decide anything.
    asked: tuple[Demand, ...]
    # Those of them that may turn a caller away.
    gates: tuple[Demand, ...]
    # By the lines of its code.
    lines: dict[int, Demand]
    # Whether the handler's own code makes any use of who is calling.
    knows_caller: bool
    # Whether its code checks a token, a signature or a password, and whether a layer does so in place of a session.
    verifies: bool
    is_behind_token: bool
    # Whether its code turns some callers away, for whatever reason.
    refuses: bool

    @property
    def most(self) -> Level:
        return max(self.least.level, highest(self.asked).level)

    def at(self, line: int) -> Demand:
        return highest([self.in_front, self.lines.get(line, NO_DEMAND)])


class _Passage(NamedTuple):
    """What one layer does."""

    demand: Demand = NO_DEMAND
    asked: tuple[Demand, ...] = ()
    takes_token: bool = False
    # The checks that it makes for this HTTP method, where it tells them apart.
    by_method: tuple[Demand, ...] = ()


class Clearances:
    def __init__(self, program: Program, routes: RouteTable, guards: Guards) -> None:
        self._program, self._routes, self._guards, self.reader = program, routes, guards, Reader(program)
        self._known: dict[tuple[MountedRoute, str], Clearance] = {}
        self._passages: dict[tuple[Layer, str], _Passage] = {}
        self._deciding = cache(self._deciding_methods)

    def of(self, route: MountedRoute, method: str = "") -> Clearance:
        """`method` picks one of those that a route answers."""
        method = method or (route.method if route.method in HTTP_METHODS else "")
        if (key := (route, method)) not in self._known:
            self._known[key] = self._clearance(route, method)
        return self._known[key]

    def _clearance(self, route: MountedRoute, method: str) -> Clearance:
        guards = self._guards.of_route(route)
        passages = [self._passage(layer, method) for layer in self._guards.layers_of(route)]
        passages += self._own_gates(route, method)
        main = self.reader.of(*route.code, method) if route.code else Reading()
        # The table of guards does not know which method a line is for.
        guards = [guard for guard in guards if guard.is_in_front or not (method and main.methods)]
        listed = [_listed(guard) for guard in guards]
        # The innermost of equals says most about this route.
        in_front = highest(
            [
                *(passage.demand for passage in reversed(passages)),
                *(one for one, guard in zip(listed, guards, strict=True) if guard.is_in_front),
            ]
        )
        if in_front.level == Level.USER and self._guards.waiver(route):
            in_front = NO_DEMAND
        is_shared = (in_front.path, in_front.line) in self._routes.router_layers
        if in_front.level == Level.PERMITTED and is_shared and _ADMIN_AREA.search(route.pattern):
            in_front = in_front._replace(level=Level.ADMINISTRATOR)
        readings = [main, *map(self.reader.of_definition, self._other_methods(route))]
        asked = [*(one for part in (*passages, *readings) for one in part.asked), *listed]
        gates = [one for passage in passages for one in passage.asked]
        gates += [one for reading in readings for one in reading.gates]
        # What a pack declares to be a guard is one, whatever its name.
        gates += [
            one for one, guard in zip(listed, guards, strict=True) if guard.is_in_front or self._is_declared(guard)
        ]
        return Clearance(
            in_front,
            highest([main.worked, in_front]),
            tuple(asked),
            tuple(gates),
            main.lines,
            any(reading.knows_caller for reading in readings) or self._is_given_caller(route),
            any(reading.verifies for reading in readings),
            any(passage.takes_token for passage in passages),
            any(reading.refuses for reading in readings),
        )

    def _is_declared(self, guard: AppliedGuard) -> bool:
        return self._guards.kinds.declared(Layer(guard.chain, guard.path, guard.line)) is not None

    def _passage(self, layer: Layer, method: str) -> _Passage:
        if (key := (layer, method)) not in self._passages:
            # Variables may hold one another.
            self._passages[key] = _Passage()
            self._passages[key] = self._read_layer(layer, method)
        return self._passages[key]

    def _read_layer(self, layer: Layer, method: str) -> _Passage:
        kinds = self._guards.kinds
        purposes, is_declared = kinds.purposes(layer), kinds.declared(layer) is not None
        if not purposes and (is_declared or kinds.is_public(layer) or guard_names.has_other_aim(layer.name)):
            return _Passage()
        name, _, listed = layer.name.partition(":")
        arguments = listed or self._arguments(layer)
        rights = [part for part in arguments.split(",") if not _OPTION.match(part) or words.says_admin(part)]
        level = Level.USER if IDENTITY in purposes else Level.ANYONE
        if (
            RIGHTS in purposes
            or (purposes and words.names_right(f"{spoken(name)} {arguments}"))
            or words.is_check_of_rights(name)
        ):
            level = words.level_of_right(name, rights)
        code = _Passage() if is_declared else self._of_code(layer, method)
        # Code that is told which right to ask for says nothing of the right that this route names.
        level = max(
            level, min(code.demand.level, Level.PERMITTED) if level > Level.USER and rights else code.demand.level
        )
        text = f"{name}({arguments})" if level > Level.USER and arguments and not listed else layer.name
        demand = Demand(level, layer.path, layer.line, text)
        asked = demand._replace(level=max(level, highest(code.asked).level))
        return _Passage(
            demand if level else NO_DEMAND, (asked, *code.by_method) if asked.level else (), code.takes_token
        )

    def _arguments(self, layer: Layer) -> str:
        """As they are written after its name, on its line."""
        line = "".join(self._program.lines(layer.path)[layer.line - 1 : layer.line])
        found = re.search(rf"\b{re.escape(layer.name.rpartition('.')[2])}{_ARGUMENTS.pattern}", line)
        text, depth = found[1] if found else "", 1
        for position, sign in enumerate(text):
            depth += (sign == "(") - (sign == ")")
            if not depth:
                return text[:position]
        return ""

    def _of_code(self, layer: Layer, method: str) -> _Passage:
        definition = self._guards.definition(AppliedGuard(layer.path, layer.line, layer.name, "", True))
        if definition is None:
            return _Passage()
        path, symbol = definition
        if symbol.kind == "class":
            return _joined(list(self._gates(definition, method)))
        trees = shared_trees(self._program)
        if trees.definition(path, symbol.line, symbol.end):
            return _through(self.reader.of_definition(definition, method))
        # A variable that holds another guard, as in `staff_only = user_passes_test(is_staff)`.
        assigned = trees.assignment(path, symbol.line)
        if assigned is None or not isinstance(assigned.value, ir.Call | ir.Name):
            return _Passage()
        return self._passage(Layer(ir.dotted(assigned.value).removesuffix("()"), path, assigned.value.line), method)

    def _own_gates(self, route: MountedRoute, method: str) -> Iterator[_Passage]:
        """The methods of a handler's class that run before it, and those of the requests that it is given."""
        if route.handler is None or route.code is None:
            return
        kinds = [kind] if (kind := self._class_of(route)) else []
        function = shared_trees(self._program).definition(*route.code)
        parameters = function.parameters if isinstance(function, ir.Function) else []
        for parameter in parameters:
            if parameter.type.endswith("Request") or (parameter.name == "request" and parameter.type):
                found = resolved(self._program, route.code[0], parameter.line, parameter.type).known
                kinds += [one for one in found if one.symbol.kind == "class"]
        for kind in kinds:
            yield from self._gates(kind, method, skipped=route.code[:2])
        for dispatcher in route.handler.dispatchers:
            reading = self.reader.of_definition(Definition(route.handler.path, dispatcher))
            yield _Passage(reading.passed, tuple(reading.asked))

    def _gates(self, kind: Definition, method: str, skipped: tuple[str, int] = ("", 0)) -> Iterator[_Passage]:
        for name, member in self._deciding(kind).items():
            if (member.path, member.symbol.line) == skipped:
                continue
            if _APPROVES.search(spoken(name)):
                reading = self.reader.of_definition(member, method)
                yield _through(reading)._replace(demand=highest([reading.approved, reading.passed]))
            elif _RUNS_FIRST.search(spoken(name)):
                yield _through(self.reader.of_definition(member, method))
            else:
                member_line = Demand(Level.PERMITTED, member.path, member.symbol.line, name)
                yield _Passage(asked=(member_line,))

    def _deciding_methods(self, kind: Definition) -> dict[str, Definition]:
        def decides(name: str) -> bool:
            asks = "permission" in name.lower() and name.lower().startswith(("has", "get"))
            return asks or bool(_APPROVES.search(spoken(name)) or _RUNS_FIRST.search(spoken(name)))

        return {name: member for name, member in self._methods(kind).items() if decides(name)}

    def _is_given_caller(self, route: MountedRoute) -> bool:
        """A wrapper may pass the caller, or their team, as an argument that the address does not account for."""
        function = shared_trees(self._program).definition(*route.code) if route.code else None
        names = [one.name for one in function.parameters if not one.extras] if isinstance(function, ir.Function) else []
        return any(name in _CALLERS_OWN and not re.search(rf"[{{<:\[]{name}", route.pattern) for name in names)

    def _other_methods(self, route: MountedRoute) -> list[Definition]:
        """Where a class is the handler, the framework calls those of its methods that answer no other route."""
        handler = route.handler
        if handler is None or handler.symbol is None or handler.symbol.kind != "class":
            return []
        actions = {endpoint.action for endpoint in handler.endpoints}
        return [one for one in self._methods(Definition(handler.path, handler.symbol)).values() if one not in actions]

    def _class_of(self, route: MountedRoute) -> Definition | None:
        handler = route.handler
        if route.view or handler is None or handler.symbol is None:
            return route.view
        own = Definition(handler.path, handler.symbol)
        return own if handler.symbol.kind == "class" else self._program.resolver.hierarchy.owner(own)

    def _methods(self, kind: Definition) -> dict[str, Definition]:
        members = shared_views(self._program, family_of(kind.path)).members(kind)
        return {name: member for name, member in members.items() if member.symbol.kind == "method"}


def _listed(guard: AppliedGuard) -> Demand:
    return Demand(Level.PERMITTED if guard.purpose == RIGHTS else Level.USER, guard.path, guard.line, guard.name)


def _through(reading: Reading) -> _Passage:
    """For a function that stands in front of a handler."""
    takes_session = any(asks_if_signed_in(demand.text) for demand in reading.asked)
    demand = reading.passed if reading.handed_on is None else reading.handed_on
    by_method = tuple(reading.gates) if reading.methods else ()
    return _Passage(demand, tuple(reading.asked), reading.verifies and not takes_session, by_method)


def _joined(passages: list[_Passage]) -> _Passage:
    return _Passage(
        highest(passage.demand for passage in passages),
        tuple(demand for passage in passages for demand in passage.asked),
        any(passage.takes_token for passage in passages),
        tuple(demand for passage in passages for demand in passage.by_method),
    )

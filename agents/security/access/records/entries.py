"""Setting out from a handler: what its parameters are, and what runs before it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from .....codebase.libraries.format.security import Records
from .....codebase.semantic.sources import Definition
from .....codebase.syntax import ir
from .....codebase.web.application import Application
from .....codebase.web.clearance import Level
from .....codebase.web.guard_names import RIGHTS
from .....codebase.web.guards import AppliedGuard
from .....codebase.web.handlers import Handler
from .....codebase.web.layers import Layer
from .....codebase.web.models.ownership import Ownerships, kind_of
from .....codebase.web.routes import MountedRoute
from .....codebase.web.signatures import type_name
from ....core.conventions import CodeSite
from . import words
from .calls import CallWalker
from .events import Arm, Demand, Event, Scope, Tie, Use
from .values import BODY, CALLER, INPUT, NOTHING, REQUEST, THE_CALLER, Closure, Value, key, member
from .views import URL_PARAMETER, Views
from .walking import SELF, Frame, named

_INJECTED = re.compile(r"\b(depends|security|inject\w*|current\w*|auth\w*|user|session|res)\b")
_MESSAGE = re.compile(r"(Request|Input|Args|Params|Dto|DTO|In|Create|Update|Payload|Body|Schema|Form)\b")
# The methods by which a class takes part in a request that it does not answer.
_RUNS_FIRST = re.compile(
    r"^(can activate|has permission|test func|authorize|handle|dispatch|call|invoke|use|initial|prepare|setup|intercept"
    r"|transform|process (request|view))$"
)
_QUOTED = re.compile(r"""["'](\w+)["']""")
_MOST_MAKERS = 4
_OWN_RULE = re.compile(r"\b(user|auth|owne[rd]|belongs|account|team|tenant|can|access\w*)\b")


class Trace(NamedTuple):
    handler: Handler
    routes: list[MountedRoute]
    # For each key in its URLs, the kind that the part before it names.
    url: dict[str, str]
    events: list[Event]


class Tracer:
    def __init__(self, application: Application, ownerships: Ownerships, records: Records) -> None:
        self._application, self._records = application, records
        self._resolver = application.program.resolver
        self._walker = CallWalker(application, ownerships, records)
        self.views = Views(application, ownerships, records)
        self._layers: dict[tuple[Definition, tuple[str, ...]], list[Event]] = {}
        self._request = Value(role="open request") if records.members_are_input else REQUEST

    def trace(self, handler: Handler, routes: list[MountedRoute]) -> Trace:
        url = {
            words.key_named(words.said(name)): kind_of(before)
            for route in routes
            for before, name in URL_PARAMETER.findall(route.pattern)
        }
        self._walker.start_handler()
        trace = Trace(handler, routes, url, [])
        body = self._application.trees.definition(handler.path, handler.line, handler.end)
        own = list(self._own(trace, body)) if body else []
        if own:
            trace.events.extend([*self._in_front(trace), *own])
        return trace

    def _own(self, trace: Trace, body: ir.Definition) -> Iterator[Event]:
        path, functions = trace.handler.path, list(_functions(body))
        if isinstance(body, ir.Function):
            yield from self._checks_of_parameters(trace, body)
            yield from self._walk(path, body, trace, is_handler=True)
            return
        # What no route leads to holds for all of a class's actions.
        actions = dict.fromkeys(route.action for route in trace.routes if route.action)
        lines = {action.symbol.line for action in actions if action.path == path}
        called = {ir.dotted(node.callee).partition(".")[2] for node in ir.everything(body) if type(node) is ir.Call}
        for function in functions:
            if function.line not in lines and (
                function.name not in called or function.name in self._records.view_filters
            ):
                yield from self._walk(path, function, trace, is_handler=False)
        for position, action in enumerate(actions):
            if function := self._walker.function(action):
                arms = (Arm(0, position, "action"),)
                yield from self._walk(action.path, function, trace, is_handler=True, arms=arms)
        yield from self.views.lookup(trace.handler, trace.routes, Arm(0, len(actions), "action"))

    def _walk(
        self, path: str, function: ir.Function, trace: Trace, *, is_handler: bool, arms: tuple[Arm, ...] = ()
    ) -> list[Event]:
        """It may only make the function that answers, and then that is walked."""
        pending = [Closure(function, path, {function.receiver: SELF} if function.receiver else {})]
        for closure in islice(pending, _MOST_MAKERS):
            frame = Frame(closure.path, 0, dict(closure.variables), arms=arms)
            for parameter in closure.function.parameters:
                frame.variables[parameter.name] = self._parameter(parameter, trace, frame, is_handler=is_handler)
            result = self._walker.run(closure.function, frame)
            if any(type(event.fact) is not Demand for event in frame.events) or not is_handler:
                return frame.events
            made = (value.code for value in (*frame.variables.values(), result))
            pending += [one for one in made if one and one not in pending and one.path == path]
            if closure is pending[-1]:
                return frame.events
        return []

    def _parameter(self, parameter: ir.Parameter, trace: Trace, frame: Frame, *, is_handler: bool) -> Value:
        known, name, kind = self._application.handlers.known, words.said(parameter.name), type_name(parameter)
        is_procedure = is_handler and trace.handler.found_by in ("procedure", "event", "background")
        if parameter.name in ("self", "cls"):
            return SELF
        if parameter.keys:
            value = BODY if is_procedure and parameter.position and len(parameter.keys) == 1 else self._request
            value = self._request if parameter.keys[0] in ("input", "ctx", "params", "user") else value
            for step in parameter.keys:
                value = member(value, step)
            return value
        marks = [ir.dotted(node) for extra in parameter.extras for node in ir.walk(extra) if type(node) is ir.Name]
        if words.CALLER.search(name) or _INJECTED.search(" ".join(map(words.said, marks))):
            is_connection = words.CONNECTION.fullmatch(name) and any(mark != "Session" for mark in marks)
            return NOTHING if is_connection or words.HOLDS_DATA.search(name) else THE_CALLER
        if words.key_named(name) in trace.url:
            return self._from_url(parameter, frame)
        if is_procedure and _MESSAGE.search(parameter.type) and not known.is_request_type(kind):
            return BODY
        if is_procedure and name in ("request", "req") and not parameter.type:
            return BODY
        if known.is_request_name(parameter.name) or any(
            known.is_request_type(spelling) or known.may_be_request_type(spelling)
            for spelling in (kind, kind.rpartition(".")[2])
        ):
            return NOTHING if kind == "context.Context" else self._request
        if name in ("ctx", "context", "c", "info"):
            return self._request
        if name == "kwargs" or (is_handler and words.INPUT.search(name)):
            return INPUT
        if not is_handler or parameter.name in known.outputs:
            return named(parameter.name, NOTHING)
        return self._sent(parameter, marks, trace)

    def _from_url(self, parameter: ir.Parameter, frame: Frame) -> Value:
        value = key(words.said(parameter.name))
        kind = self._walker.model_in(type_name(parameter)) if self._records.binds_parameters else ""
        if not kind:
            return value if words.ID.search(value.name) else value._replace(name=f"{value.name} id")
        for name in value.given:
            frame.note(Use(name, value.name, "reads", kind, is_bound=True), parameter.line, parameter.name)
            if name in self._own_bindings or kind in self._own_bindings:
                frame.note(Tie(frozenset({CALLER, name}), is_evident=False), parameter.line, parameter.name)
        return Value(found=value.given, kind=kind)

    @cached_property
    def _own_bindings(self) -> set[str]:
        """The keys and the kinds that the project's own code loads for a URL, where it may keep to the caller's."""
        program, binders = self._application.program, self._records.binders
        found: set[str] = set()
        for path in self._application.paths:
            facts = program.facts(path)
            found.update(kind_of(symbol.parent) for symbol in facts.symbols if symbol.name in binders)
            for use in facts.uses:
                if use.name in binders and (name := _QUOTED.search(program.lines(path)[use.line - 1])):
                    found.add(words.key_named(words.said(name[1])))
        return found

    def _sent(self, parameter: ir.Parameter, marks: list[str], trace: Trace) -> Value:
        """A handler's parameter that is neither the request nor named in its URL."""
        name = words.said(parameter.name)
        texts = (ir.literal(node) for extra in parameter.extras for node in ir.walk(extra))
        is_sent = any(words.INPUT.search(said) or words.BODY.search(said) for said in map(words.said, marks))
        if is_sent and (text := next(filter(None, texts), "")).isidentifier():
            return key(words.said(text))
        if words.ID.search(name):
            # Some frameworks fill parameters by their position.
            return key(name)
        if is_sent or words.BODY.search(name) or _MESSAGE.search(parameter.type):
            return BODY
        return named(parameter.name, NOTHING) if parameter.type or trace.url else NOTHING

    def _checks_of_parameters(self, trace: Trace, function: ir.Function) -> Iterator[Event]:
        """A project's own class of requests may check them before the handler is given one."""
        if not self._records.request_checks:
            return
        path = trace.handler.path
        for parameter in function.parameters:
            kind = self._resolver.definition(path, parameter.line, type_name(parameter)) if parameter.type else None
            if kind is None or kind.symbol.kind != "class":
                continue
            here = CodeSite(path, parameter.line, kind.symbol.name)
            for name in self._records.request_checks:
                for method in self._resolver.hierarchy.methods(kind, name):
                    yield from (event._replace(site=here) for event in self._request_check(method))

    def _request_check(self, method: Definition) -> list[Event]:
        if (known := (method, ())) not in self._layers:
            frame = Frame(method.path, 1, {"this": self._request})
            if function := self._walker.function(method):
                self._walker.run(function, frame)
                # A rule for one field that speaks of the caller limits it to the caller's records.
                for pair in (node for node in ir.walk(function) if type(node) is ir.Pair):
                    if _OWN_RULE.search(_words_in(pair.value)):
                        field = words.said(pair.key.removesuffix(".*").rpartition(".")[2])
                        frame.note(Tie(frozenset({CALLER, words.key_named(field)})), pair.line, pair.key)
            self._layers[known] = [event for event in frame.events if type(event.fact) is not Use]
        return self._layers[known]

    def _in_front(self, trace: Trace) -> Iterator[Event]:
        guards = self._application.guards
        for layer in dict.fromkeys(layer for route in trace.routes for layer in guards.layers_of(route)):
            here = CodeSite(layer.path, layer.line, layer.name)
            code = guards.definition(AppliedGuard(layer.path, layer.line, layer.name, "", True))
            events = self._layer(code, trace) if code else []
            yield from (event._replace(site=here, arms=()) for event in events)
            if RIGHTS in guards.kinds.purposes(layer) or words.GUARDS_RECORD.search(words.said(layer.name)):
                yield from self._asked_by(layer, trace, here)
        for route in trace.routes:
            demand = self._application.clearances.of(route).least
            if demand.level == Level.ADMINISTRATOR:
                here = CodeSite(demand.path, demand.line, demand.text)
                yield Event(Demand(words.said(demand.text), is_for_staff=True), here, here)
        yield from self._before(trace)

    def _asked_by(self, layer: Layer, trace: Trace, here: CodeSite) -> Iterator[Event]:
        """A guard that names a key, as in `can:update,note`, is about that record. Any other is about the caller."""
        label = words.said(layer.name)
        named_keys = {words.key_named(words.said(part)) for part in layer.name.split(",")[1:]} & trace.url.keys()
        if named_keys:
            yield Event(Tie(frozenset({CALLER, *named_keys})), here, here)
        else:
            yield Event(Demand(label, bool(words.STAFF.search(label))), here, here)

    def _before(self, trace: Trace) -> Iterator[Event]:
        """The methods of its class and of that class's ancestors that the framework runs first."""
        handler, hierarchy = trace.handler, self._resolver.hierarchy
        if handler.symbol is None:
            return
        own = Definition(handler.path, handler.symbol)
        kind = own if handler.symbol.kind == "class" else hierarchy.owner(own)
        if kind is None:
            return
        first = {*self._application.handlers.known.before, *self._records.view_filters, "__construct"}
        for name in sorted(first):
            for method in hierarchy.methods(kind, name, skips_own=kind is own):
                yield from self._layer(method, trace)

    def _layer(self, code: Definition, trace: Trace) -> list[Event]:
        """Its lookups count where it checks what they find. What it then asks of the caller is a part of that check."""
        if (known := (code, tuple(trace.url))) not in self._layers:
            tree = self._application.trees.definition(code.path, code.symbol.line, code.symbol.end)
            functions = [node for node in ir.walk(tree) if type(node) is ir.Function] if tree else []
            if type(tree) is ir.Type:
                functions = [one for one in functions if _RUNS_FIRST.search(words.said(one.name))]
            events = [event for one in functions for event in self._walk(code.path, one, trace, is_handler=False)]
            tied = {name for event in events if isinstance(event.fact, Tie | Scope) for name in event.fact.origins}
            self._layers[known] = [
                event
                for event in events
                if type(event.fact) is not Use or event.fact.key in tied
                if type(event.fact) is not Demand or not tied
            ]
        return self._layers[known]


def _functions(node: ir.Node) -> Iterator[ir.Function]:
    if isinstance(node, ir.Function):
        yield node
    elif type(node) in (ir.Type, ir.Group):
        for child in node.children():
            yield from _functions(child)


def _words_in(value: ir.Node) -> str:
    return " ".join(
        words.said(ir.literal(node) or ir.dotted(node))
        for node in ir.walk(value)
        if not (ir.literal(node) or "").startswith(("exists:", "unique:"))
    )

"""Following a caller's input through one function at a time."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...codebase import form, strings
from ...codebase.routes import decorated_route
from . import catalogue
from .catalogue import Profile, Sink

_MAX_TRACE = 8
_QUOTED_HOLE = re.compile(rf"(=|>|<|\(|,|\blike)\s*'%?{strings.HOLE}%?'", re.IGNORECASE)


class Taint(NamedTuple):
    origin: str
    # The lines that the value has passed through.
    lines: tuple[int, ...]
    confidence: float

    def through(self, line: int) -> "Taint":
        return self if line in self.lines or len(self.lines) >= _MAX_TRACE else self._replace(lines=(*self.lines, line))


class Flow(NamedTuple):
    """Plain data, so that it can be cached by the file's content."""

    rule: str
    origin: str
    lines: tuple[int, ...]
    line: int
    called: str
    confidence: float


@dataclass
class _State:
    # None marks a name or an expression that was checked or overwritten, and so is clean.
    taints: dict[str, Taint | None] = field(default_factory=dict[str, Taint | None])
    texts: dict[str, strings.Built] = field(default_factory=dict[str, strings.Built])
    parameters: frozenset[str] = frozenset()

    def copy(self) -> "_State":
        return replace(self, taints=dict(self.taints), texts=dict(self.texts))

    def become_either(self, outcomes: list["_State"]) -> None:
        """After paths join, a value is tainted if it is on any of them."""
        taints: dict[str, Taint | None] = {}
        for name in {name for outcome in outcomes for name in outcome.taints}:
            known = [outcome.taints[name] for outcome in outcomes if name in outcome.taints]
            if any(known) or len(known) == len(outcomes):
                taints[name] = next(filter(None, known), None)
        texts = [item for outcome in outcomes for item in outcome.texts.items()]
        self.taints, self.texts = taints, dict(sorted(texts, key=lambda item: len(item[1].values)))


def find_flows(tree: form.Node, profile: Profile) -> list[Flow]:
    walker = _Walker(profile)
    walker.value(tree, _State())
    return list(walker.flows.values())


class _Walker:
    def __init__(self, profile: Profile) -> None:
        self.flows: dict[tuple[str, int], Flow] = {}
        self._profile = profile

    def value(self, node: form.Node, state: _State) -> Taint | None:
        """Run a node for its effects on `state`, and return the taint of its value."""
        match node:
            case form.Name() | form.Member() | form.Index():
                return self._read(node, state)
            case form.Call():
                return self._call(node, state)
            case form.Assign():
                taint = self.value(node.value, state)
                self._bind(
                    node.target, taint, node.line, state, keeps=node.extends or isinstance(node.target, form.Index)
                )
                strings.remember(node, state.texts)
                return taint
            case form.Branch():
                return self._branch(node, state)
            case form.Loop():
                taint, inside = self.value(node.source, state), state.copy()
                if node.item is not None:
                    self._bind(node.item, taint, node.line, inside)
                result = self.value(node.body, inside)
                state.become_either([state, inside])
                return result
            case form.Arm():
                inside = state.copy()
                self._first(node.items, inside)
                state.become_either([state] if _stops(form.Group(node.line, node.items)) else [state, inside])
                return None
            case form.Function():
                self._function(node, state)
                return None
            case form.Operation():
                built = strings.build(node, state.texts) if node.operator == "%" else None
                taint = self._first(built.values if built else node.operands, state)
                return taint if node.operator in ("+", "%", "or", "and") else None
            case _:
                return self._first(list(node.children()), state)

    def _first(self, nodes: list[form.Node], state: _State) -> Taint | None:
        return next(filter(None, [self.value(node, state) for node in nodes]), None)

    def _read(self, node: form.Name | form.Member | form.Index, state: _State) -> Taint | None:
        if (name := _identity(node)) in state.taints:
            return state.taints[name]
        if isinstance(node, form.Member) and catalogue.HARMLESS_MEMBERS.match(node.name):
            return None
        if isinstance(node, form.Index):
            self.value(node.key, state)
        return (None if isinstance(node, form.Name) else self.value(node.owner, state)) or self._source(node)

    def _source(self, node: form.Node) -> Taint | None:
        match = self._profile.sources.search(form.dotted(node))
        return Taint(match[0].strip(".("), (node.line,), 0.9) if match else None

    def _call(self, call: form.Call, state: _State) -> Taint | None:
        callee = form.dotted(call.callee)
        receiver = self.value(call.callee, state)
        given = {id(argument): self.value(argument, state) for argument in call.arguments}
        carried = next(filter(None, given.values()), None)
        for sink in self._profile.sinks:
            if sink.callee.search(callee):
                self._check(sink, call, given, state)
        if isinstance(call.callee, form.Member) and call.callee.name in catalogue.COLLECTORS and carried:
            self._bind(call.callee.owner, carried, call.line, state)
        is_converted = form.dotted(call.option("type") or call) in ("int", "float")
        if is_converted or (_identity(call) in state.taints and state.taints[_identity(call)] is None):
            return None
        if catalogue.CARRIERS.search(callee):
            # A number formatted with %d is harmless, and only the built string knows that.
            built = strings.build(call, state.texts)
            spliced = {id(value) for value in built.values} if built and "printf" in callee.lower() else set(given)
            return receiver or next(
                (t for at, t in given.items() if t and (at in spliced or at == next(iter(given)))), None
            )
        is_harmless = isinstance(call.callee, form.Member) and catalogue.HARMLESS_MEMBERS.match(call.callee.name)
        return None if is_harmless else receiver or self._source(call)

    def _check(self, sink: Sink, call: form.Call, given: dict[int, Taint | None], state: _State) -> None:
        # A context or a connection may come before the text.
        arguments = [
            each for each in call.positional if not re.fullmatch(r"ctx|conn?|link|db|.*Context\(\)", form.dotted(each))
        ]
        if not arguments:
            return
        first, taint = arguments[0], given[id(arguments[0])]
        built, called = strings.build(first, state.texts), form.dotted(call.callee).rpartition(".")[2]
        if sink.when == "shell program":
            words = [word for each in arguments for word in (each.items if isinstance(each, form.Items) else [each])]
            is_shell = catalogue.SHELLS.search(form.literal(words[0]) or "") if len(words) > 2 else None
            taint = self.value(words[2], state) if is_shell and form.literal(words[1]) in ("-c", "/c") else None
        elif sink.when == "shell option":
            option = call.option("shell")
            taint = taint if isinstance(option, form.Constant) and option.text.lower() == "true" else None
        elif isinstance(first, form.Items):
            text = call.option("text") or call.option("sql")
            taint = self.value(text, state) if text else None
        elif sink.when == "sql" and not (built and built.is_sql):
            return
        if taint:
            self.flows.setdefault(
                (sink.rule.id, call.line), Flow(sink.rule.id, *taint[:2], call.line, called, taint.confidence)
            )
        elif sink.rule is catalogue.SQL_INJECTION and built and (value := _quoted_parameter(built, state)):
            rule = catalogue.SQL_QUOTED_VALUE.id
            self.flows.setdefault((rule, call.line), Flow(rule, value.id, (value.line,), call.line, called, 0.6))

    def _bind(self, target: form.Node, taint: Taint | None, line: int, state: _State, keeps: bool = False) -> None:
        for name in form.bound_names(target):
            if taint or not keeps:
                state.taints[name] = taint and taint.through(line)

    def _branch(self, node: form.Branch, state: _State) -> Taint | None:
        self.value(node.test, state)
        results: list[Taint | None] = []
        outcomes: list[_State] = []
        for block, outcome in ((node.then, True), (node.otherwise, False)):
            inside = state.copy()
            inside.taints.update(dict.fromkeys(_proven_safe(node.test, outcome)))
            results.append(self.value(block, inside))
            if not _stops(block):
                outcomes.append(inside)
        state.become_either(outcomes or [state])
        return next(filter(None, results), None)

    def _function(self, function: form.Function, outer: _State) -> None:
        state = replace(outer.copy(), parameters=frozenset(parameter.name for parameter in function.parameters))
        for parameter in function.parameters:
            state.texts.pop(parameter.name, None)
            state.taints.pop(parameter.name, None)
            if confidence := self._filled_from_request(parameter, function):
                state.taints[parameter.name] = Taint(parameter.name, (parameter.line,), confidence)
        self.value(function.body, state)

    def _filled_from_request(self, parameter: form.Parameter, function: form.Function) -> float:
        """Return how sure it is that the framework fills a parameter with a caller's text, or 0."""
        extras = [form.dotted(extra) for extra in parameter.extras]
        if not catalogue.TEXT_TYPES.match(parameter.type) or "Depends" in parameter.type + "".join(extras):
            return 0.0
        if self._profile.bindings and any(self._profile.bindings.match(extra) for extra in extras):
            return 0.9
        if not self._profile.url_parameters or parameter.name in ("self", "cls", "request"):
            return 0.0
        if route := decorated_route(function):
            return 0.0 if re.search(rf"<(int|float|uuid):{re.escape(parameter.name)}>", route.pattern) else 0.9
        # A Django view takes the request and then parts of the URL, but so does many a helper.
        is_view = "request" in [each.name for each in function.parameters[:2]] and not function.name.startswith("_")
        return 0.6 if is_view else 0.0


def _identity(node: form.Node) -> str:
    """Like `dotted`, but `args["a"]` and `args["b"]` differ."""
    keys = [node.key] if isinstance(node, form.Index) else node.arguments[:1] if isinstance(node, form.Call) else []
    return form.dotted(node) + "".join(form.literal(key) or form.dotted(key) for key in keys)


def _stops(block: form.Node) -> bool:
    last = block.items[-1] if type(block) is form.Group and block.items else block
    return form.final_exit(block) is not None or catalogue.STOPS_REQUEST.match(form.dotted(last)) is not None


def _proven_safe(test: form.Node, outcome: bool) -> list[str]:
    """Return the values that are known to be harmless when a test has the given outcome."""
    match test:
        case form.Operation(operator="not", operands=[inner]):
            return _proven_safe(inner, not outcome)
        case form.Operation(operator="and" | "or"):
            each = [_proven_safe(operand, outcome) for operand in test.operands]
            all_hold = (test.operator == "and") == outcome
            return [name for names in each for name in names if all_hold or all(name in other for other in each)]
        case form.Operation(operator="in" | "not in", operands=[value, allowed]) if not isinstance(value, form.Text):
            return (
                [_identity(value)] if (test.operator == "in") == outcome and not isinstance(allowed, form.Text) else []
            )
        case form.Operation(operator="==" | "!=", operands=[value, form.Text() | form.Constant()]):
            return [_identity(value)] if (test.operator == "==") == outcome else []
        case form.Call(callee=form.Member(name=name, owner=owner)) if name in catalogue.CHECKS_OWNER:
            return [_identity(owner)] if outcome else []
        case form.Call() if outcome and catalogue.CHECKS_ARGUMENT.search(form.dotted(test.callee)):
            # `strings.Contains(value, "x")` searches the value, and proves nothing about the rest of it.
            return [] if form.dotted(test.callee).startswith("strings.") else [_identity(a) for a in test.positional]
        case _:
            return []


def _quoted_parameter(built: strings.Built, state: _State) -> form.Name | None:
    """Find a parameter of the function that is written between SQL quotes, where a placeholder belongs."""
    text = built.text
    for match in _QUOTED_HOLE.finditer(text):
        value = built.values[text.count(strings.HOLE, 0, match.end()) - 1]
        if isinstance(value, form.Name) and value.id in state.parameters and value.id not in state.taints:
            return value
    return None

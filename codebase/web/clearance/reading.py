"""What one function demands of its caller, with the helpers that it calls.

A walk carries the demand that is sure to have been met. A branch raises it for its own lines, and for those after it
if the other way leaves the function. A call raises it only if the callee turns all others away: a helper that asks who
is there and goes on either way demands nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...files.words import spoken
from ...program import Program
from ...semantic.sources import Definition
from ...syntax import ir
from ..guard_names import IDENTITY, is_check, logs_in, purposes_of
from ..handlers import CHANGES_DATA
from ..trees import shared_trees
from . import words
from .questions import NEVER, Answer, Questions
from .words import NO_DEMAND, Demand, Level, highest, lowest

# How many calls deep helpers are read.
DEPTH = 2
_STOPS = re.compile(r"^(abort|die|exit|panic|redirect|not found|forbidden|unauthori[sz]ed|deny access|throw \w+)$")
_STOPS_IF = re.compile(r"^(abort|throw) (if|unless)$")
_GOES_ON = re.compile(r"^(next|done|call next|serve http|dispatch)$")
_NOTHING = frozenset({"false", "none", "null", "nil", "undefined"})
_LOGS = re.compile(r"(?i)(^|\.)_?(log|logger|logging|console|slog)\.")
_REPORTS = re.compile(r"^(log|debug|info|warn|warning|error|print\w*|render\w*|redirect|json|send|view|jsonify)\b")


class _End(NamedTuple):
    """A `return`, a `raise` or the end of the body."""

    demand: Demand
    is_failure: bool
    # What holds if the value is true. None when it cannot be.
    if_true: Demand | None = None


@dataclass
class Reading:
    # Met by all for whom it returns and does not fail, and by all for whom it returns true.
    passed: Demand = NO_DEMAND
    approved: Demand = NO_DEMAND
    # Met by all who come to its main work, which is what it does last.
    worked: Demand = NO_DEMAND
    # As middleware or a decorator: met by all whom it hands on. None if it is not seen to hand anyone on.
    handed_on: Demand | None = None
    # Without the lines that demand nothing.
    lines: dict[int, Demand] = field(default_factory=dict[int, Demand])
    # All that it asks about the caller, whatever it does with the answer. A helper's stand at the line of its call.
    asked: list[Demand] = field(default_factory=list[Demand])
    # Those of them by which it turns some callers away, if only on some of its ways.
    gates: list[Demand] = field(default_factory=list[Demand])
    # Whether it makes any use of who is calling, beyond asking if anyone is.
    knows_caller: bool = False
    # Whether it checks a token, a signature or a password.
    verifies: bool = False
    # Whether it answers 401, 403 or their like for another reason than that nobody is signed in.
    refuses: bool = False
    # Whether it answers 401 to some.
    challenges: bool = False
    # The HTTP methods that it tells apart, each with the line that asks for it.
    methods: dict[str, int] = field(default_factory=dict[str, int])

    @property
    def signs_in(self) -> bool:
        """Whether it finds out who is calling and answers 401 itself, leaving its caller only to stop."""
        return self.challenges and (self.verifies or any(demand.level == Level.USER for demand in self.asked))


class Reader:
    def __init__(self, program: Program) -> None:
        self.program, self._trees = program, shared_trees(program)
        self._read: dict[tuple[str, int, int, int, str], Reading] = {}

    def of(self, path: str, first: int, last: int, method: str = "", depth: int = DEPTH) -> Reading:
        """The function on some lines, as it runs for one HTTP method or for any."""
        if method and not self.of(path, first, last, "", depth).methods:
            method = ""
        if (key := (path, first, last, depth, method)) not in self._read:
            is_relevant = depth == DEPTH or any(map(words.MAY_BEAR.search, self.program.lines(path)[first - 1 : last]))
            node = self._trees.definition(path, first, last) if is_relevant else None
            is_function = isinstance(node, ir.Function)
            self._read[key] = _Walk(self, path, method, depth).read(node) if is_function else Reading()
        return self._read[key]

    def of_definition(self, definition: Definition, method: str = "", depth: int = DEPTH) -> Reading:
        return self.of(definition.path, definition.symbol.line, definition.symbol.end, method, depth)


class _Walk:
    def __init__(self, reader: Reader, path: str, method: str, depth: int) -> None:
        self._reader, self._path, self._depth = reader, path, depth
        self._questions = Questions(path, method, lambda call: self._callee(call).approved.level)
        self._reading = Reading(asked=self._questions.asked, methods=self._questions.methods)
        # Whether the walk is in a branch for strangers.
        self._is_for_strangers = False
        self._ends: list[_End] = []
        self._handed_on: list[Demand] = []
        self._parameters: set[str] = set()

    def read(self, function: ir.Function) -> Reading:
        reading = self._reading
        ends = self._function(function, NO_DEMAND)
        good = [end.demand for end in ends if not end.is_failure]
        reading.passed = lowest(good)
        reading.approved = lowest(end.if_true for end in ends if end.if_true and not end.is_failure)
        reading.worked = good[-1] if good else NO_DEMAND
        reading.handed_on = lowest(self._handed_on) if self._handed_on else None
        return reading

    def _function(self, function: ir.Function, demand: Demand) -> list[_End]:
        for parameter in function.parameters:
            marks = [ir.dotted(node) for extra in parameter.extras for node in ir.walk(extra)]
            is_marked = any(spoken(mark) in ("user", "get user") for mark in marks)
            if is_marked or any(map(words.is_caller, [parameter.name, parameter.type, *marks])):
                self._questions.callers.add(parameter.name)
            self._parameters.add(parameter.name)
        outer, self._ends = self._ends, []
        body = function.body
        if function.is_expression and not ir.final_exit(body):
            body = ir.Exit(body.line, "return", body)
        if after := self._block(body, demand, is_branch=False):
            self._ends.append(_End(after, is_failure=False))
        ends, self._ends = self._ends, outer
        return ends

    def _block(self, block: ir.Node, demand: Demand, *, is_branch: bool) -> Demand | None:
        """Return what holds after it, or None if it never comes to its end."""
        own = list(statements(block))
        for position, node in enumerate(own):
            if isinstance(node, ir.Exit):
                # A redirect after the work is done is no failure.
                before = own[max(0, position - 2) : position]
                may_fail = is_branch or any(isinstance(one, ir.Branch) and ir.final_exit(one.then) for one in before)
                self._exit(node, before if is_branch else [], demand, may_fail=may_fail)
                return None
            after = self._statement(node, demand)
            if after is None:
                return None
            demand = after
        # Middleware may answer with a refusal in place of calling the next one.
        if is_branch and 0 < len(own) <= 3 and self._says(words.REFUSAL, own[-1:]):
            self._reading.refuses |= not self._is_for_strangers
        return demand

    def _statement(self, node: ir.Node, demand: Demand) -> Demand | None:
        match node:
            case ir.Branch():
                return self._branch(node, demand)
            case ir.Assertion(items=[test, *_]):
                met = self._questions.of(test).if_true
                return None if met == NEVER else highest([self._expression(test, demand), met])
            case ir.Try():
                tried = [item for item in node.items if not isinstance(item, ir.Arm)]
                after = self._block(ir.Group(node.line, tried), demand, is_branch=False)
                ends, self._ends = self._ends, []
                caught = [self._arm(arm, demand) for arm in node.items if isinstance(arm, ir.Arm)]
                # What is done about an exception is no way to the work that was tried.
                self._ends = ends
                return after or (demand if any(caught) and not ends else None)
            case ir.Switch(items=[subject, *cases]):
                return self._switch(subject, cases, self._expression(subject, demand))
            case ir.Arm():
                self._arm(node, demand)
                return demand
            case ir.Loop():
                demand = self._expression(node.source, demand)
                self._block(node.body, demand, is_branch=True)
                return demand
            case ir.Call() if _STOPS.search(spoken(ir.dotted(node.callee))) and isinstance(node.callee, ir.Name):
                self._exit(ir.Exit(node.line, "raise", node), [], demand, may_fail=True)
                return None
            case _:
                return self._expression(node, demand)

    def _arm(self, arm: ir.Arm, demand: Demand) -> Demand | None:
        return self._block(ir.Group(arm.line, arm.items), demand, is_branch=True)

    def _switch(self, subject: ir.Node, cases: list[ir.Node], demand: Demand) -> Demand | None:
        for case in cases:
            labels = case.items[: case.labels] if isinstance(case, ir.Case) else []
            answer = self._questions.of_method(subject, list(labels)) or Answer()
            if answer.if_true == NEVER:
                continue
            after = self._arm(case, demand) if isinstance(case, ir.Arm) else self._statement(case, demand)
            if answer.if_false == NEVER and len(case.children()) > len(labels):
                return after
        return demand

    def _branch(self, branch: ir.Branch, demand: Demand) -> Demand | None:
        reading, outer = self._reading, self._is_for_strangers
        known, asked = reading.knows_caller, len(reading.asked)
        answer = self._questions.of(branch.test)
        if answer.if_true != NEVER:
            demand = self._expression(branch.test, demand)
        is_about_login = highest(reading.asked[asked:]).level == Level.USER
        if is_about_login:
            reading.knows_caller = known
        question, ends = highest(reading.asked[asked:]), len(self._ends)
        ways: list[Demand | None] = []
        for block, met in ((branch.then, answer.if_true), (branch.otherwise, answer.if_false)):
            if met != NEVER:
                self._is_for_strangers = outer or (is_about_login and not met.level)
                ways.append(self._block(block, highest([demand, met]), is_branch=True))
        self._is_for_strangers = outer
        # A helper may leave early just to give less.
        if question.level and any(end.is_failure or self._depth == DEPTH for end in self._ends[ends:]):
            reading.gates.append(question)
        going_on = [way for way in ways if way]
        return lowest(going_on) if going_on else None

    def _exit(self, node: ir.Exit, before: list[ir.Node], demand: Demand, *, may_fail: bool) -> None:
        if node.kind in ("break", "continue"):
            return
        told = [*(one for one in before if not isinstance(one, ir.Branch)), node.value]
        inner = [one for one in _own_nodes(node.value) if isinstance(one, ir.Function)]
        is_refusal = not inner and self._says(words.REFUSAL, told)
        is_failure = node.kind == "raise" or is_refusal or (may_fail and not inner and self._says(words.FAILURE, told))
        self._reading.challenges |= is_refusal and self._says(words.CHALLENGE, told)
        self._reading.refuses |= is_refusal and not self._is_for_strangers
        # A factory of handlers returns the function that does the work.
        if len(inner) == 1 and _is_product(node.value, inner[0]):
            self._ends += self._function(inner[0], demand)
            return
        demand = self._expression(node.value, demand, is_failure=is_failure)
        value = node.value.items[0] if type(node.value) is ir.Items and node.value.items else node.value
        is_false = words.written(value).lower() in _NOTHING or not words.written(value)
        if_true = NEVER if is_false else highest([demand, self._questions.of(value).if_true])
        self._ends.append(_End(demand, is_failure, None if if_true == NEVER else if_true))

    def _says(self, pattern: re.Pattern[str], nodes: list[ir.Node]) -> bool:
        parts = (part for node in nodes for part in _own_nodes(node))
        texts = (_word(part) for part in parts)
        return any(pattern.search(words.in_words(text)) for text in texts if text)

    def _expression(self, root: ir.Node, demand: Demand, *, is_failure: bool = False) -> Demand:
        reading, known = self._reading, self._reading.knows_caller
        for node in _own_nodes(root):
            if demand.level:
                reading.lines.setdefault(node.line, demand)
            if isinstance(node, ir.Function):
                self._function(node, demand)
            elif isinstance(node, ir.Branch):
                self._branch(node, demand)
            elif isinstance(node, ir.Assign):
                self._questions.assign(node)
            elif isinstance(node, ir.Call):
                demand = highest([demand, self._call(node)])
                if not is_failure and self._hands_on(node):
                    self._handed_on.append(demand)
            elif isinstance(node, ir.Operation) and node.operator in ("==", "!="):
                reading.verifies |= sum(map(_is_credential, node.operands)) > 0 and not _is_fixed(node)
            if isinstance(node, ir.Name | ir.Member | ir.Call | ir.Index) and not reading.knows_caller:
                reading.knows_caller = self._questions.is_caller(node)
        if self._only_fetches_caller(root):
            reading.knows_caller = known
        return demand

    def _only_fetches_caller(self, statement: ir.Node) -> bool:
        """As `user = current_user()` and `require_login()` do. A line for the log is no use of the caller either."""
        is_kept = isinstance(statement, ir.Assign) and not isinstance(statement.target, ir.Member | ir.Index)
        value = statement.value if isinstance(statement, ir.Assign) and is_kept else statement
        chain = ir.dotted(value)
        if isinstance(value, ir.Call) and _LOGS.search(chain):
            return True
        is_named = isinstance(value, ir.Call) and bool(words.ABOUT_CALLER.search(spoken(chain)))
        is_fetched = isinstance(value, ir.Call) and (
            IDENTITY in purposes_of(chain) or (is_named and self._callee(value).signs_in)
        )
        if is_fetched and isinstance(statement, ir.Assign):
            self._questions.callers.update(name for name in ir.bound_names(statement.target) if name != "err")
        # What is the caller's own, as `user.notes` is, is more than the caller.
        return is_fetched or (is_kept and self._questions.is_who(value))

    def _call(self, call: ir.Call) -> Demand:
        """Return what all have met for whom the call returns."""
        reading, chain, callee = self._reading, ir.dotted(call.callee), self._callee(call)
        signs_in = callee.signs_in and bool(words.ABOUT_CALLER.search(spoken(chain)))
        reading.knows_caller |= callee.knows_caller and not signs_in
        reading.challenges |= signs_in
        reading.verifies |= callee.verifies or words.verifies(chain)
        if self._depth == DEPTH:
            reading.verifies |= (logs_in(chain) and not is_check(chain)) or _presents_credential(call)
        reading.refuses |= callee.refuses and not signs_in
        if (stops := _STOPS_IF.search(spoken(chain))) and call.arguments:
            answer = self._questions.of(call.arguments[0])
            met = answer.if_false if stops[2] == "if" else answer.if_true
            reading.gates.append(Demand(Level.PERMITTED, self._path, call.line, words.written(call)))
            return NO_DEMAND if met == NEVER else met
        named = words.level_enforced(call)
        asked = max(named, highest(callee.asked).level, words.level_asked(call))
        level = max(named, callee.passed.level, Level.USER if signs_in else Level.ANYONE)
        if not asked and not level:
            return NO_DEMAND
        demand = Demand(level, self._path, call.line, words.written(call))
        reading.asked.append(demand._replace(level=max(asked, level)))
        if gate := max(level, highest(callee.gates).level):
            reading.gates.append(demand._replace(level=gate))
        return demand

    def _callee(self, call: ir.Call) -> Reading:
        chain = ir.dotted(call.callee)
        if not self._depth or "?" in chain:
            return Reading()
        found = self._reader.program.resolver.definition(self._path, call.line, chain)
        is_function = found is not None and found.symbol.kind != "class" and found.symbol.kind != "field"
        return self._reader.of_definition(found, depth=self._depth - 1) if found and is_function else Reading()

    def _hands_on(self, call: ir.Call) -> bool:
        """Whether it calls what the function was given to wrap, or the next middleware, without an error."""
        chain = ir.dotted(call.callee)
        is_next = chain in self._parameters or _GOES_ON.search(spoken(chain)) is not None
        return is_next and not self._says(words.FAILURE, list(call.arguments)) and not _is_refusal(call)


def _is_refusal(call: ir.Call) -> bool:
    return any(words.REFUSAL.search(words.in_words(words.written(one))) for one in call.arguments)


def statements(block: ir.Node) -> Iterator[ir.Node]:
    if type(block) in (ir.Group, ir.ElseIfChain):
        for item in block.children():
            yield from statements(item)
    else:
        yield block


def _own_nodes(root: ir.Node) -> Iterator[ir.Node]:
    """In source order, without what lies inside a function or a branch."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ir.Function | ir.Branch):
            pending += node.children()[::-1]


def _word(node: ir.Node) -> str:
    match node:
        case ir.Constant():
            return node.text
        case ir.Name():
            return node.id
        case ir.Member():
            return node.name
        case ir.Pair():
            return node.key
        case _:
            return ir.literal(node) or ""


def _is_product(value: ir.Node, function: ir.Function) -> bool:
    """Whether a value is the function itself, or a wrapper such as `withUser(func…)` that is given only that."""
    while isinstance(value, ir.Call | ir.Group) and len(inner := getattr(value, "arguments", value.children())) == 1:
        if isinstance(value, ir.Call) and "()" in ir.dotted(value.callee):
            return False
        value = inner[0]
    return value is function and len(function.parameters) > 0


def _is_credential(node: ir.Node) -> bool:
    return isinstance(node, ir.Name | ir.Member | ir.Index | ir.Call) and words.is_credential(words.last_words(node))


def _is_fixed(comparison: ir.Operation) -> bool:
    return any(isinstance(side, ir.Constant) or ir.literal(side) is not None for side in comparison.operands)


def _presents_credential(call: ir.Call) -> bool:
    """Whether a token or the like goes into a lookup or a service. To store it or to show it proves nothing."""
    name = spoken(ir.dotted(call.callee))
    if CHANGES_DATA.match(name) or _REPORTS.search(name) or name.startswith(("set", "add", "new", "put")):
        return False
    parts = (part for argument in call.arguments for part in _own_nodes(argument))
    given = (part for part in parts if not words.is_setting(ir.dotted(part)))
    return any(_is_credential(part) or (isinstance(part, ir.Pair) and _is_looked_up(name, part)) for part in given)


def _is_looked_up(name: str, pair: ir.Pair) -> bool:
    return name.startswith(("get", "find", "filter", "where")) and words.is_credential(words.in_words(pair.key))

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
from ..guard_names import is_check, logs_in
from ..handlers import CHANGES_DATA
from ..trees import shared_trees
from . import words
from .questions import Questions
from .words import NO_DEMAND, Demand, highest, lowest

# How many calls deep helpers are read.
DEPTH = 2
_STOPS = re.compile(r"^(abort|die|exit|panic|redirect|not found|forbidden|unauthori[sz]ed|deny access|throw \w+)$")
_STOPS_IF = re.compile(r"^(abort|throw) (if|unless)$")
_GOES_ON = re.compile(r"^(next|done|call next|serve http|dispatch)$")
_NOTHING = frozenset({"false", "none", "null", "nil", "undefined"})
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
    knows_caller: bool = False
    # Whether it checks a token, a signature or a password.
    verifies: bool = False
    # Whether it has a way out that answers 401, 403 or their like.
    refuses: bool = False


class Reader:
    def __init__(self, program: Program) -> None:
        self.program, self._trees = program, shared_trees(program)
        self._read: dict[tuple[str, int, int, int], Reading] = {}

    def of(self, path: str, first: int, last: int, depth: int = DEPTH) -> Reading:
        """The function on some lines."""
        if (key := (path, first, last, depth)) not in self._read:
            is_relevant = depth == DEPTH or any(map(words.MAY_BEAR.search, self.program.lines(path)[first - 1 : last]))
            node = self._trees.definition(path, first, last) if is_relevant else None
            self._read[key] = _Walk(self, path, depth).read(node) if isinstance(node, ir.Function) else Reading()
        return self._read[key]

    def of_definition(self, definition: Definition, depth: int = DEPTH) -> Reading:
        return self.of(definition.path, definition.symbol.line, definition.symbol.end, depth)


class _Walk:
    def __init__(self, reader: Reader, path: str, depth: int) -> None:
        self._reader, self._path, self._depth = reader, path, depth
        self._questions = Questions(path, lambda call: self._callee(call).approved.level)
        self._reading = Reading(asked=self._questions.asked)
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
        statements = list(_statements(block))
        for position, node in enumerate(statements):
            if isinstance(node, ir.Exit):
                self._exit(node, statements[max(0, position - 2) : position] if is_branch else [], demand)
                return None
            after = self._statement(node, demand)
            if after is None:
                return None
            demand = after
        # Middleware may answer with a refusal in place of calling the next one.
        if is_branch and statements and len(statements) <= 3 and self._says(words.REFUSAL, statements[-1:]):
            self._reading.refuses = True
        return demand

    def _statement(self, node: ir.Node, demand: Demand) -> Demand | None:
        match node:
            case ir.Branch():
                return self._branch(node, demand)
            case ir.Assertion(items=[test, *_]):
                return highest([self._expression(test, demand), self._questions.of(test).if_true])
            case ir.Try():
                tried = [item for item in node.items if not isinstance(item, ir.Arm)]
                after = self._block(ir.Group(node.line, tried), demand, is_branch=False)
                ends, self._ends = self._ends, []
                caught = [self._arm(arm, demand) for arm in node.items if isinstance(arm, ir.Arm)]
                # What is done about an exception is no way to the work that was tried.
                self._ends = ends
                return after or (demand if any(caught) and not ends else None)
            case ir.Arm():
                self._arm(node, demand)
                return demand
            case ir.Loop():
                demand = self._expression(node.source, demand)
                self._block(node.body, demand, is_branch=True)
                return demand
            case ir.Call() if _STOPS.search(spoken(ir.dotted(node.callee))) and isinstance(node.callee, ir.Name):
                self._exit(ir.Exit(node.line, "raise", node), [], demand)
                return None
            case _:
                return self._expression(node, demand)

    def _arm(self, arm: ir.Arm, demand: Demand) -> Demand | None:
        return self._block(ir.Group(arm.line, arm.items), demand, is_branch=True)

    def _branch(self, branch: ir.Branch, demand: Demand) -> Demand | None:
        demand = self._expression(branch.test, demand)
        answer = self._questions.of(branch.test)
        ways = [
            self._block(branch.then, highest([demand, answer.if_true]), is_branch=True),
            self._block(branch.otherwise, highest([demand, answer.if_false]), is_branch=True),
        ]
        going_on = [way for way in ways if way]
        return lowest(going_on) if going_on else None

    def _exit(self, node: ir.Exit, before: list[ir.Node], demand: Demand) -> None:
        if node.kind in ("break", "continue"):
            return
        told = [*(one for one in before if not isinstance(one, ir.Branch)), node.value]
        inner = [one for one in _own_nodes(node.value) if isinstance(one, ir.Function)]
        is_refusal = not inner and self._says(words.REFUSAL, told)
        is_failure = node.kind == "raise" or is_refusal or (not inner and self._says(words.FAILURE, told))
        self._reading.refuses |= is_refusal
        # A factory of handlers returns the function that does the work.
        if len(inner) == 1 and _is_product(node.value, inner[0]):
            self._ends += self._function(inner[0], demand)
            return
        demand = self._expression(node.value, demand, is_failure=is_failure)
        value = node.value.items[0] if type(node.value) is ir.Items and node.value.items else node.value
        is_false = words.written(value).lower() in _NOTHING or not words.written(value)
        if_true = None if is_false else highest([demand, self._questions.of(value).if_true])
        self._ends.append(_End(demand, is_failure, if_true))

    def _says(self, pattern: re.Pattern[str], nodes: list[ir.Node]) -> bool:
        parts = (part for node in nodes for part in _own_nodes(node))
        texts = (_word(part) for part in parts)
        return any(pattern.search(words.in_words(text)) for text in texts if text)

    def _expression(self, root: ir.Node, demand: Demand, *, is_failure: bool = False) -> Demand:
        reading = self._reading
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
        return demand

    def _call(self, call: ir.Call) -> Demand:
        """Return what all have met for whom the call returns."""
        reading, chain, callee = self._reading, ir.dotted(call.callee), self._callee(call)
        reading.knows_caller |= callee.knows_caller
        reading.verifies |= callee.verifies or words.verifies(chain)
        if self._depth == DEPTH:
            reading.verifies |= (logs_in(chain) and not is_check(chain)) or _presents_credential(call)
        reading.refuses |= callee.refuses
        if (stops := _STOPS_IF.search(spoken(chain))) and call.arguments:
            answer = self._questions.of(call.arguments[0])
            return answer.if_false if stops[2] == "if" else answer.if_true
        named = words.level_enforced(call)
        asked = max(named, highest(callee.asked).level, words.level_asked(call))
        level = max(named, callee.passed.level)
        if not asked and not level:
            return NO_DEMAND
        demand = Demand(level, self._path, call.line, words.written(call))
        reading.asked.append(demand._replace(level=max(asked, level)))
        return demand

    def _callee(self, call: ir.Call) -> Reading:
        chain = ir.dotted(call.callee)
        if not self._depth or "?" in chain:
            return Reading()
        found = self._reader.program.resolver.definition(self._path, call.line, chain)
        is_function = found is not None and found.symbol.kind != "class" and found.symbol.kind != "field"
        return self._reader.of_definition(found, self._depth - 1) if found and is_function else Reading()

    def _hands_on(self, call: ir.Call) -> bool:
        """Whether it calls what the function was given to wrap, or the next middleware, without an error."""
        chain = ir.dotted(call.callee)
        is_next = chain in self._parameters or _GOES_ON.search(spoken(chain)) is not None
        return is_next and not self._says(words.FAILURE, list(call.arguments)) and not _is_refusal(call)


def _is_refusal(call: ir.Call) -> bool:
    return any(words.REFUSAL.search(words.in_words(words.written(one))) for one in call.arguments)


def _statements(block: ir.Node) -> Iterator[ir.Node]:
    if type(block) in (ir.Group, ir.ElseIfChain, ir.Switch):
        for item in block.children():
            yield from _statements(item)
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

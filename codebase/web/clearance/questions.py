"""What a test tells of the caller, when it holds and when it does not."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...files.words import spoken
from ...libraries.format.web import HTTP_METHODS
from ...syntax import ir
from ..direction import asks_if_signed_in
from . import words
from .words import NO_DEMAND, Demand, Level, highest, lowest

NEVER = Demand(Level.NOBODY)

_NULLS = frozenset({"none", "null", "nil", "undefined", "false", "0", '""'})
_SAME, _OTHER = frozenset({"==", "is", "in"}), frozenset({"!=", "is not", "not in", "<>"})
_ORDERS = frozenset({"<", "<=", ">", ">="})
_KEYS = frozenset({"user", "user id", "uid", "claims", "current user"})
_LOW_ROLES = frozenset({"user", "guest", "viewer", "member", "customer", "anonymous", "reader"})


class Answer(NamedTuple):
    if_true: Demand = NO_DEMAND
    if_false: Demand = NO_DEMAND

    @property
    def negated(self) -> "Answer":
        return Answer(self.if_false, self.if_true)


class Questions:
    """The tests of one function, for requests with one HTTP method or, if that is empty, with any.

    `approved` says whom a call of the repository's own code answers with true.
    """

    def __init__(self, path: str, method: str, approved: Callable[[ir.Call], Level]) -> None:
        self._path, self._method, self._approved = path, method, approved
        # The HTTP methods that the function asks about, each with its first line.
        self.methods: dict[str, int] = {}
        # The variables that hold the caller, and those that hold the answer to a question.
        self.callers: set[str] = set()
        self._answers: dict[str, Answer] = {}
        self.asked: list[Demand] = []

    def assign(self, node: ir.Assign) -> None:
        names = [name for name in ir.bound_names(node.target) if name not in ("err", "_")]
        if not isinstance(node.value, ir.Operation) and self.is_caller(node.value):
            self.callers.update(names)
        answer = self.of(node.value)
        if names and highest(answer).level > Level.USER and not isinstance(node.value, ir.Name):
            self._answers[names[0]] = answer

    def is_caller(self, node: ir.Node) -> bool:
        chain = ir.dotted(node)
        # As in `context.Get("user")`.
        is_kept = words.last_words(node) in _KEYS and spoken(chain) in ("get", "must get") and not words.is_input(chain)
        return is_kept or words.is_caller(chain) or chain.partition(".")[0] in self.callers

    def of(self, test: ir.Node) -> Answer:
        match test:
            case ir.Operation(operator="not", operands=[operand]):
                return self.of(operand).negated
            case ir.Operation(operator="and" | "or"):
                held, failed = zip(*self._in_turn(test), strict=True)
                if test.operator == "and":
                    return Answer(highest(held), lowest(failed))
                return Answer(lowest(held), highest(failed))
            case ir.Operation(operands=[left, right]) if test.operator in _SAME | _OTHER | _ORDERS:
                answer = self._compared(test, left, right)
                return answer.negated if test.operator in _OTHER or test.operator == "<" else answer
            case ir.Operation(operator="&", operands=[left, right]) if "permission" in words.written(test).lower():
                return self._holds(words.level_of_right("", [words.written(right)]), test)
            case ir.Assign():
                self.assign(test)
                return self.of(test.value)
            case ir.Group(items=[*before, last]) if type(test) is ir.Group:
                for item in before:
                    self.of(item)
                return self.of(last)
            case ir.Name() if test.id in self._answers:
                return self._answers[test.id]
            case ir.Name() | ir.Member() | ir.Index() | ir.Call():
                return self._flag(test)
            case _:
                return Answer()

    def of_method(self, subject: ir.Node, values: list[ir.Node]) -> Answer | None:
        """For a test of whether the request's method is one of some. None for any other test."""
        named = [words.written(value).strip('"').rpartition(".")[2].upper().removeprefix("METHOD") for value in values]
        if "method" not in ir.dotted(subject).lower() or not named or not set(named) <= set(HTTP_METHODS):
            return None
        for name in named:
            self.methods.setdefault(name, values[0].line)
        if not self._method:
            return Answer()
        return Answer(if_false=NEVER) if self._method in named else Answer(NEVER)

    def _in_turn(self, test: ir.Operation) -> Iterator[Answer]:
        """Up to the operand that decides the whole."""
        for answer in map(self.of, test.operands):
            yield answer
            if (answer.if_true if test.operator == "and" else answer.if_false) == NEVER:
                return

    def _flag(self, node: ir.Node) -> Answer:
        chain, level = ir.dotted(node), words.level_asked(node)
        if isinstance(node, ir.Call):
            if spoken(chain) in ("empty", "is null") and node.arguments:
                return self.of(node.arguments[0]).negated
            if spoken(chain) in ("bool", "boolean", "isset") and node.arguments:
                return self.of(node.arguments[0])
            level = max(level, self._approved(node))
        if level:
            answer = self._holds(level, node)
            return answer.negated if words.denies(chain) else answer
        if asks_if_signed_in(chain):
            answer = self._holds(Level.USER, node)
            return answer.negated if spoken(chain).endswith(("anonymous", "guest")) else answer
        return self._holds(Level.USER, node) if self.is_who(node) else Answer()

    def is_who(self, node: ir.Node) -> bool:
        """The caller or their id, and not just anything of theirs."""
        last = words.last_words(node).rpartition(" ")[2]
        return self.is_caller(node) and (
            isinstance(node, ir.Name) or last in ("user", "id", "email", "check", "session")
        )

    def _compared(self, test: ir.Operation, left: ir.Node, right: ir.Node) -> Answer:
        """As if the test were for equality."""
        for one, other in ((left, right), (right, left)):
            if decided := self.of_method(one, list(other.items) if isinstance(other, ir.Group) else [other]):
                return decided
            text = words.written(other)
            if text.lower() in _NULLS:
                return self.of(one).negated
            if text.lower() in ("true", "1") and not words.is_role(one):
                return self.of(one)
            if words.is_role(one) and not words.is_input(ir.dotted(one)):
                if words.in_words(text).rpartition(" ")[2] in _LOW_ROLES and "," not in text:
                    return self._holds(Level.PERMITTED, test).negated
                return self._holds(words.level_of_right(ir.dotted(one), [text]), test)
        callers = [self.is_caller(side) for side in (left, right)]
        is_fixed = any(isinstance(side, ir.Constant | ir.Text) for side in (left, right))
        return self._holds(Level.PERMITTED, test) if any(callers) and not is_fixed else Answer()

    def _holds(self, level: Level, node: ir.Node) -> Answer:
        demand = Demand(level, self._path, node.line, words.written(node))
        self.asked.append(demand)
        return Answer(demand)

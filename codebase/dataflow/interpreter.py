"""Walking a file's functions with abstract values."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ..syntax import ir
from . import control, definitions, expressions, scalars, texts, variables
from .calls import Calls
from .frames import Class, Closure, Frame, Hit, State
from .limits import STEPS_PER_FILE, STEPS_PER_FUNCTION, VARIABLES_PER_STEP
from .linking import Linker, Surroundings
from .policy import Policy
from .signatures import instance_of, self_name
from .values import UNKNOWN, Step, Value
from .walker import Gap, Walker

_STEPS: dict[type[ir.Node], Callable[[Walker, Any, Frame], Value]] = {
    ir.Name: variables.named,
    ir.Member: variables.member,
    ir.Index: variables.index,
    ir.Constant: lambda _walker, node, _frame: scalars.written(node.text),
    ir.Text: expressions.text,
    ir.Items: expressions.items,
    ir.Record: expressions.items,
    ir.Pair: expressions.pair,
    ir.Call: expressions.call,
    ir.Operation: expressions.operation,
    ir.Assign: expressions.assign,
    ir.Import: definitions.imported,
    ir.Default: definitions.exported,
    ir.Function: definitions.define,
    ir.Type: definitions.define,
    ir.Branch: control.branch,
    ir.ElseIfChain: control.else_if_chain,
    ir.Switch: control.switch,
    ir.Try: control.attempt,
    ir.Arm: control.arm,
    ir.Case: control.arm,
    ir.Loop: control.loop,
    ir.Exit: control.leave,
    ir.Assertion: control.assertion,
}


class _OutOfStepsError(Exception):
    def __init__(self, at: Step) -> None:
        self.at = at


class Interpreter(Walker):
    def __init__(self, policy: Policy, sources: Surroundings, wanted: frozenset[str] = frozenset()) -> None:
        self.policy, self.wanted = policy, wanted
        self.calls = Calls(self)
        self.call = self.calls.result
        self.linker = Linker(sources, self._load, self.calls.blank)
        self.gaps: list[Gap] = []
        self.steps = 0
        self.needs_other_files = False
        self._last_step = STEPS_PER_FUNCTION

    def walk(self, path: str, root: ir.Node, is_wanted: Callable[[Closure], bool] | None = None) -> Iterator[Hit]:
        """Begin at the top of a file and at each of its functions, or those that are wanted and the ones in them."""
        module = self._load(path, root)
        yield from module.hits
        yield from self._walk_all(path, list(filter(is_wanted, module.pending)), STEPS_PER_FILE)

    def walk_definition(self, path: str, definition: ir.Definition) -> Iterator[Hit]:
        """Begin at one function, or at each method of one class, and at the functions in them.

        Each definition has the budget of a file. The modules and summaries of earlier ones are used again.
        """
        self.calls.bodies.renew_budget()
        self._last_step = self.steps + STEPS_PER_FUNCTION
        module = self.linker.module(path)
        starts = [closure for closure in self.linker.defined_at(path, definition.line) if closure.node == definition]
        if not starts:
            # It is a class, or lies in a function whose variables are not known.
            scope = Frame(path, module)
            self.bounded(scope, definition.line, partial(self.value, definition, scope))
            starts = scope.pending
        yield from self._walk_all(path, starts, self.steps + STEPS_PER_FILE)

    def _walk_all(self, path: str, starts: list[Closure], last_step: int) -> Iterator[Hit]:
        pending = starts[::-1]
        while pending:
            closure = pending.pop()
            if self.steps > last_step:
                self.give_up(Step(path, closure.node.line), "the file is too long")
                return
            frame = Frame(path, closure.outer, closure.node, closure.captured.fork() if closure.captured else State())
            self._last_step = self.steps + STEPS_PER_FUNCTION
            self.bounded(frame, closure.node.line, partial(self._begin, closure, frame))
            yield from frame.hits
            pending += {id(inner.node): inner for inner in frame.pending[::-1]}.values()

    def give_up(self, at: Step, reason: str) -> None:
        self.gaps.append(Gap(at, reason))

    def value(self, node: ir.Node, frame: Frame) -> Value:
        self.steps += 1
        if self.steps > self._last_step:
            raise _OutOfStepsError(frame.at(node.line))
        step = _STEPS.get(type(node))
        return step(self, node, frame) if step else control.block(self, list(node.children()), frame)

    def fork(self, state: State) -> State:
        self.steps += len(state.values) // VARIABLES_PER_STEP + len(state.checked) // 2
        return state.fork()

    def parameters(self, closure: Closure, frame: Frame) -> dict[str, Value]:
        own = (parameter for parameter in closure.node.parameters if parameter.name != self_name(closure))
        return {
            parameter.name: self.policy.parameter(
                closure, parameter, instance_of(parameter, UNKNOWN, frame, self), frame
            )
            for parameter in own
        }

    def concatenated(self, parts: list[Value], frame: Frame, line: int) -> Value:
        return texts.concatenated(parts, self.policy, frame, line)

    def is_fed(self, closure: Closure) -> bool:
        """Whether a parameter of a function bears a taint to follow, whoever calls it."""
        frame = Frame(closure.outer.path, closure.outer, closure.node)
        return any(self.calls.bodies.is_live(value.deep, frame) for value in self.parameters(closure, frame).values())

    def _load(self, path: str, root: ir.Node) -> Frame:
        frame = self.linker.modules[path] = Frame(path)
        definitions.hoist(root, frame)
        self.bounded(frame, 1, lambda: definitions.top_level(self, root, frame))
        return frame

    def bounded(self, frame: Frame, line: int, work: Callable[[], object]) -> None:
        try:
            work()
        except RecursionError:
            self.give_up(frame.at(line), "the code nests too deeply")
        except _OutOfStepsError as error:
            self.give_up(error.at, "there are too many ways through the code")

    def _begin(self, closure: Closure, frame: Frame) -> None:
        function = closure.node
        declared = self.linker.resolved(self.linker.named(function.owner, frame)).code if function.owner else None
        owner = closure.owner or declared
        if isinstance(owner, Class) or function.receiver:
            name = self_name(closure)
            own = self.calls.blank(Value(code=owner)).but(chain=name)
            frame.state.values[name] = self.policy.receiver(own, frame)
        frame.state.values.update(self.parameters(closure, frame))
        frame.returns = self.calls.bodies.run(function, frame)
        self.policy.finished(closure, frame)

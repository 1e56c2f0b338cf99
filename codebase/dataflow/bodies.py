"""Walking the body of a function that is called, within the limits."""

from collections import Counter
from collections.abc import Generator, Hashable, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count

from ..syntax import ir
from . import control, definitions
from .frames import Closure, Frame, Outcome, State, merged
from .limits import (
    COSTLY_STEPS,
    MAX_DEPTH,
    MAX_DOUBTED_DEPTH,
    MAX_RECURSION,
    STEPS_IN_CALLS,
    STEPS_PER_CALL,
    STEPS_PER_LATE_CALL,
)
from .policy import CallSite
from .signatures import as_declared, instance_of
from .summaries import Arguments, Summary, is_stand_in
from .values import DOUBTED, HARMLESS, UNKNOWN, Step, Taint, Value, constant, either, joined, proving
from .walker import Walker

_MOST_HITS = 200


class Bodies:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        # Each summary, with the depth at which a limit cut it short, or 0.
        self._summaries: dict[Hashable, tuple[Summary | None, int]] = {}
        # The call that left the function at which the analysis began, and the steps that had been taken by then.
        self._outermost_call = Step("", 1), 0
        self._cut_short: list[Hashable] = []
        # The steps that all calls have cost, and below, those spent in each function.
        self._steps_in_calls = 0
        self._numbers = count()
        self._steps_by_function: Counter[int] = Counter()
        self._running: list[int] = []
        # Functions that have cost much and still did not come to an end. Another try would end the same way.
        self._endless: set[int] = set()

    def renew_budget(self) -> None:
        """Forget what earlier calls have cost, and the summaries that a limit cut short."""
        for key in self._cut_short:
            self._summaries.pop(key, None)
        self._cut_short.clear()
        self._steps_in_calls = 0
        self._endless.clear()

    def is_live(self, taints: Sequence[Taint], frame: Frame) -> bool:
        """Whether one of the taints is worth following into a call at this depth."""
        if not taints:
            return False
        kinds, is_near = self._walker.policy.followed, frame.depth < MAX_DOUBTED_DEPTH
        return any(taint.kind in kinds and (is_near or DOUBTED not in taint.safe) for taint in taints)

    def inline(self, closure: Closure, given: dict[str, Value], frame: Frame) -> Value:
        """Walk a function as a part of the one that holds it, whose variables it may read and change."""
        function, before = closure.node, frame.state
        if id(function) in self._running:
            return UNKNOWN
        closure.captured = None
        outer = frame.returns, frame.breaks, frame.continues, frame.within
        frame.returns, frame.breaks, frame.continues, frame.within = [], [], [], ""
        frame.state = self._walker.fork(before)
        frame.state.values.update(given)
        self._running.append(id(function))
        self._walker.linker.enter(closure.outer.path, function)
        try:
            outcomes = self.run(function, frame)
        finally:
            self._running.pop()
        after = merged((outcome.state for outcome in outcomes), before)
        kept = {name: own if name in given else after.values[name] for name, own in before.values.items()}
        frame.state = merged([before, State(kept, before.checked)], before)
        frame.returns, frame.breaks, frame.continues, frame.within = outer
        return joined(outcome.value for outcome in outcomes)

    def run(self, function: ir.Function, frame: Frame) -> list[Outcome]:
        """Walk a function's body. Return the outcome of each path that returns."""
        self._walker.linker.enter(frame.path, function)
        definitions.hoist(function.body, frame)
        last = control.block(self._walker, list(function.body.children()), frame)
        if not frame.state.ended:
            value = last if function.is_expression else constant(None)
            frame.returns.append(Outcome(value, State(frame.state.values, frame.state.checked)))
        return [Outcome(proving(state.vetted(value), state.checked), state) for value, state in frame.returns]

    def summary(self, closure: Closure, given: dict[str, Value], site: CallSite) -> Summary | None:
        walker, frame, function = self._walker, site.frame, closure.node
        closure.captured = None
        is_live = self.is_live([taint for value in given.values() for taint in value.deep], frame)
        if frame.depth == 0:
            self._outermost_call = frame.at(site.node.line), walker.steps
        is_vague = id(function) in self._running or self._steps_by_function[id(function)] > COSTLY_STEPS
        is_vague |= not is_live and all(value.constant is ... for value in given.values())
        arguments = Arguments(given, walker.policy.followed, vaguely=is_vague)
        idle = 0 if is_live else frame.idle + 1
        # Under a horizon, how much of a function is seen depends on how deep it is called.
        key = closure, idle, walker.policy.horizon and frame.depth, arguments.key
        summary, cut_at = self._summaries.get(key, (None, MAX_DEPTH + 1))
        # A summary that was cut short may come out whole when the function is reached at a lesser depth.
        if frame.depth < cut_at and self._running.count(id(function)) < MAX_RECURSION:
            if reason := self._reason_to_stop(function, frame):
                if is_live:
                    walker.give_up(self._outermost_call[0], reason)
                return None
            # A function that calls itself with the same arguments learns nothing new.
            self._summaries[key], steps, gaps = (None, 0), walker.steps, len(walker.gaps)
            inner = Frame(closure.outer.path, closure.outer, function, depth=frame.depth + 1, idle=idle)
            self._running.append(id(function))
            try:
                summary = self._summarised(arguments, inner, function)
            finally:
                self._running.pop()
                del self._summaries[key]
                if frame.depth == 0:
                    self._steps_in_calls += walker.steps - steps
            self._steps_by_function[id(function)] += walker.steps - steps
            self._summaries[key] = summary, frame.depth if len(walker.gaps) > gaps else 0
            if len(walker.gaps) > gaps:
                self._cut_short.append(key)
                if self._steps_by_function[id(function)] > COSTLY_STEPS and frame.depth:
                    self._endless.add(id(function))
        if summary is None:
            return None
        site.walked += (function,)
        summary = arguments.applied(summary, frame.at(site.node.line))
        for hit in summary.hits:
            taint = hit.taint and frame.state.vetted_taint(hit.taint)
            if taint and not {hit.hazard, HARMLESS} & taint.safe:
                frame.hits.append(hit._replace(taint=taint))
        frame.state.check(summary.checked)
        return summary

    @contextmanager
    def apart(self) -> Generator[None]:
        """What is done inside is not charged to the call that is being followed."""
        first, self._outermost_call = self._outermost_call, (self._outermost_call[0], self._walker.steps)
        yield
        self._outermost_call = first

    def _reason_to_stop(self, function: ir.Function, frame: Frame) -> str:
        if frame.depth >= MAX_DEPTH:
            return f"calls nest more than {MAX_DEPTH} deep"
        allowed = STEPS_PER_CALL if self._steps_in_calls < STEPS_IN_CALLS and not self._endless else STEPS_PER_LATE_CALL
        is_too_much = id(function) in self._endless or self._walker.steps - self._outermost_call[1] > allowed
        return "it reaches too much code" if is_too_much else ""

    def _summarised(self, arguments: Arguments, frame: Frame, function: ir.Function) -> Summary:
        number = next(self._numbers)
        initial = arguments.with_stand_ins(number)
        for parameter in function.parameters:
            if parameter.name in initial:
                own = as_declared(initial[parameter.name], parameter.type, self._walker)
                initial[parameter.name] = instance_of(parameter, own, frame, self._walker)
        frame.state.values.update(initial)
        outcomes = self.run(function, frame)
        self._run_closures(frame)
        finals = {
            name: joined(outcome.state.values[name] for outcome in outcomes) for name in initial.keys() - frame.rebound
        }
        changed = {name: value for name, value in finals.items() if outcomes and value is not initial[name]}
        # What the function finds by itself is found when the analysis begins at it.
        given = ((hit, hit.taint) for hit in frame.hits if hit.taint and is_stand_in(hit.taint))
        hits = {(hit.rule, hit.at, hit.subject, taint.place, taint.safe, taint.state): hit for hit, taint in given}
        checked = reduce(either, [outcome.state.checked for outcome in outcomes] or [{}])
        returns = not never_returns(function, outcomes)
        result = joined(outcome.value for outcome in outcomes)
        return Summary(number, result, changed, checked, list(hits.values())[:_MOST_HITS], returns)

    def _run_closures(self, frame: Frame) -> None:
        """Walk the functions that were written in a frame and use its taints. Code that is not seen calls them."""
        for closure in {id(closure.node): closure for closure in frame.pending}.values():
            function, captured = closure.node, closure.captured
            if captured is None or self._reason_to_stop(function, frame):
                continue
            if any(type(node) is ir.Name and node.id in captured.values for node in ir.everything(function.body)):
                inner = Frame(frame.path, frame, function, captured.fork(), frame.depth, frame.idle, hits=frame.hits)
                inner.state.values.update((parameter.name, UNKNOWN) for parameter in function.parameters)
                self.run(function, inner)
                self._run_closures(inner)


def never_returns(function: ir.Function, outcomes: list[Outcome]) -> bool:
    """A method that raises `NotImplementedError` stands for its overrides, which do return."""
    names = (node.id for node in ir.walk(function.body) if isinstance(node, ir.Name))
    return not outcomes and not any(name.startswith("NotImplemented") for name in names)

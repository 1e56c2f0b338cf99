"""The paths through a function: branches, loops, handlers and jumps."""

from ..syntax import ir
from . import variables
from .conditions import compared, unless_empty
from .containers import added, item_of
from .frames import Frame, Outcome, State, merged
from .values import DOUBTED, UNKNOWN, Proofs, Value, both, checked_at, constant, join, joined, proving
from .walker import Walker

# A second pass shows what one iteration hands to the next. Deeper down, the passes of the outer loops do that.
_REPEATED_LOOPS = 2


def block(walker: Walker, items: list[ir.Node], frame: Frame) -> Value:
    result = UNKNOWN
    for item in items:
        if frame.state.ended:
            break
        result = walker.value(item, frame)
    return result


def branch(walker: Walker, node: ir.Branch, frame: Frame) -> Value:
    test, before = walker.value(node.test, frame), frame.state
    walker.policy.tested(node, test, frame)
    outcomes: list[Outcome] = []
    uncertain = 1 if test.truth is None else 0
    frame.conditions += uncertain
    for side, outcome in ((node.then, True), (node.otherwise, False)):
        if test.truth in (outcome, None):
            frame.state = _assuming(walker.fork(before), node.test, test, outcome)
            outcomes.append(Outcome(walker.value(side, frame), frame.state))
    frame.conditions -= uncertain
    return _merge_outcomes(outcomes, before, frame)


def else_if_chain(walker: Walker, node: ir.ElseIfChain, frame: Frame) -> Value:
    outcomes, conditions, last = list[Outcome](), frame.conditions, UNKNOWN
    for item in node.items:
        if frame.state.ended:
            break
        if type(item) is not ir.Branch:
            last = walker.value(item, frame)
            continue
        test, rest = walker.value(item.test, frame), frame.state
        walker.policy.tested(item, test, frame)
        frame.conditions += 1 if test.truth is None else 0
        if test.truth is not False:
            frame.state = _assuming(walker.fork(rest), item.test, test, True)
            outcomes.append(Outcome(walker.value(item.then, frame), frame.state))
        frame.state = _assuming(rest, item.test, test, False)
        rest.ended |= test.truth is True
    frame.conditions = conditions
    return _merge_outcomes([*outcomes, Outcome(last, frame.state)], frame.state, frame)


def logic(walker: Walker, node: ir.Operation, frame: Frame) -> Value:
    """`and` and `or` are branches whose test may be their value."""
    first, second = node.operands
    left, decides = walker.value(first, frame), node.operator == "or"
    left = unless_empty(left, first, walker.policy)
    if left.truth is decides:
        return left
    before, checked = frame.state, frame.state.checked
    before.check(left.proofs.given(not decides))
    right = before.vetted(walker.value(second, frame))
    # What the second operand assigns stays, since it mostly has to run for the code that follows to make sense.
    frame.state.ended = False
    if left.truth is None:
        frame.state.checked = checked
    right = proving(right, left.proofs.given(not decides))
    if left.truth is not None:
        return right
    result = join(left.but(truth=True) if decides else Value(truth=False, proofs=left.proofs), right)
    return walker.policy.operated(node, [left, right], result, frame)


def assertion(walker: Walker, node: ir.Assertion, frame: Frame) -> Value:
    for test in node.items[:1]:
        frame.state.check(walker.value(test, frame).proofs.if_true)
    return UNKNOWN


def switch(walker: Walker, node: ir.Switch, frame: Frame) -> Value:
    head, *cases = node.items
    # Without a subject, each label is a test.
    subject = constant(True) if type(head) is ir.Group and not head.items else walker.value(head, frame)
    rest, outer, frame.breaks = frame.state, frame.breaks, []
    outcomes, running, is_exhausted = list[Outcome](), list[State](), False
    frame.conditions += 1
    for case in (case for case in cases if isinstance(case, ir.Case)):
        frame.state = rest
        tests = [
            compared("==", subject, walker.value(label, frame), walker.policy) for label in case.items[: case.labels]
        ]
        entries = [_assuming(walker.fork(rest), case, test, True) for test in tests if test.truth is not False]
        if rest.ended:
            entries = []
        elif not tests:
            entries = [walker.fork(rest)]
        frame.state = merged([*entries, *running], rest)
        outcome = Outcome(block(walker, case.items[case.labels :], frame), frame.state)
        if node.falls_through:
            running = [outcome.state]
        else:
            outcomes.append(outcome)
        for test in tests:
            rest.check(test.proofs.if_false)
        rest.ended |= any(test.truth for test in tests)
        is_exhausted |= not tests
    frame.conditions -= 1
    others = [*running, *frame.breaks, *([] if is_exhausted else [rest])]
    result = _merge_outcomes(outcomes, rest, frame)
    frame.state, frame.breaks = merged([frame.state, *others], rest), outer
    return result


def attempt(walker: Walker, node: ir.Try, frame: Frame) -> Value:
    handlers = [position for position, item in enumerate(node.items) if isinstance(item, ir.Arm)]
    if not handlers:
        return block(walker, node.items, frame)
    before = walker.fork(frame.state)
    block(walker, node.items[: handlers[0]], frame)
    # A handler may start at any point of what was tried.
    states, interrupted = [frame.state], merged([before, walker.fork(frame.state)], before)
    frame.conditions += 1
    for position in handlers:
        frame.state = walker.fork(interrupted)
        block(walker, list(node.items[position].children()), frame)
        states.append(frame.state)
    frame.conditions -= 1
    frame.state = merged(states, interrupted)
    return block(walker, node.items[handlers[-1] + 1 :], frame)


def arm(walker: Walker, node: ir.Arm, frame: Frame) -> Value:
    before, outer, frame.breaks = frame.state, frame.breaks, []
    frame.state = walker.fork(before)
    block(walker, node.items, frame)
    frame.state, frame.breaks = merged([before, frame.state, *frame.breaks], before), outer
    return UNKNOWN


def loop(walker: Walker, node: ir.Loop, frame: Frame) -> Value:
    """Its value is that of a comprehension."""
    source = walker.value(node.source, frame)
    with walker.policy.iterating(source, item_of(source), node, frame) as item:
        return _iterations(walker, node, source, item, frame)


def _iterations(walker: Walker, node: ir.Loop, source: Value, item: Value, frame: Frame) -> Value:
    outer, frame.breaks = (frame.breaks, frame.continues), []
    frame.loops += 1
    result = UNKNOWN
    for _ in range(2 if frame.loops <= _REPEATED_LOOPS else 1):
        before, frame.continues = frame.state, []
        frame.state = walker.fork(before)
        if node.item is not None:
            variables.bind(walker, node.item, item, frame, node.line)
        result = walker.value(node.body, frame)
        after = merged([frame.state, *frame.continues], frame.state)
        is_settled = after.ended or not any(_differs(own, after.values[name]) for name, own in before.values.items())
        # Code that has tested every item and gone on has in some way checked the collection.
        tested = (taint.place for taint in source.taints if checked_at(after.checked, taint.part("[]").place))
        checked = both(before.checked, dict.fromkeys(tested, frozenset({DOUBTED})))
        frame.state = merged([before, after], before)
        frame.state.checked = checked
        if is_settled:
            break
    frame.loops -= 1
    frame.state = merged([frame.state, *frame.breaks], frame.state)
    frame.breaks, frame.continues = outer
    # A comprehension of tests is asked whether any of them passed.
    items = added(Value(shape="bag"), result)
    return items.but(proofs=Proofs(result.proofs.if_true)) if result.proofs.if_true else items


def leave(walker: Walker, node: ir.Exit, frame: Frame) -> Value:
    value = walker.value(node.value, frame)
    if node.kind == "return" and not frame.state.ended:
        is_bare, at = type(node.value) is ir.Group and not node.value.items, frame.at(node.line)
        value = constant(None) if is_bare else value.mapped(lambda taint: taint.through(at))
        frame.returns.append(Outcome(value, State(frame.state.values, frame.state.checked)))
    elif node.kind in ("break", "continue"):
        (frame.breaks if node.kind == "break" else frame.continues).append(walker.fork(frame.state))
    frame.state.ended = True
    return UNKNOWN


def _merge_outcomes(outcomes: list[Outcome], before: State, frame: Frame) -> Value:
    """Merge the paths' states into the frame, and return their joined value."""
    result = joined(outcome.state.vetted(outcome.value) for outcome in outcomes if not outcome.state.ended)
    frame.state = merged((outcome.state for outcome in outcomes), before)
    return result


def _assuming(state: State, node: ir.Node, test: Value, outcome: bool) -> State:
    state.check(test.proofs.given(outcome))
    match node:
        case ir.Operation(operator="!=", operands=[ir.Name() as name, ir.Constant(text="nil")]) if outcome:
            # An error that is handed on from here is one, which tells the caller that the checks did not pass.
            if name.id in state.values:
                state.values[name.id] = state.values[name.id].but(truth=True)
        case _:
            pass
    return state


def _differs(before: Value, after: Value) -> bool:
    if before is after:
        return False
    known = {(taint.place, taint.safe) for taint in before.deep}
    return before.truth is not None or any((taint.place, taint.safe) not in known for taint in after.deep)

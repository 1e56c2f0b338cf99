"""Requests that wait for one another without need."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code, listed
from .. import rules
from .diagnostics import Diagnostic
from .expressions import for_each, last_name, links, names_in, shown
from .file_index import FileIndex, LexicalScope, Located, LoopContext
from .sizes import Growth, Sizes

_URL = re.compile(r"(?i)^(https?:|/)|url|endpoint")
_GETTER = re.compile(r"^(get|fetch|find|load|list|count)(_|[A-Z])(?!.*(?i:or_?create|and_?(update|delete)|lock))")
# One connection runs one statement at a time.
_CONNECTION = re.compile(r"(?i)^(tx|trx|t|transaction|conn|connection|cursor|queryRunner|manager|db|session)$")
_PAUSES = re.compile(r"(?i)sleep|delay|wait|throttle|limit|setTimeout")
_BODIES = frozenset("json text read raise_for_status".split())
_MAX_TRACE = 8


def check(file: FileIndex) -> Iterator[Diagnostic]:
    awaited = list(_awaited(file))
    yield from _in_a_row(file, awaited)
    fetches = defaultdict[LoopContext, list[ir.Call]](list)
    sizes = Sizes(file)
    for site in awaited:
        if site.loops and not site.scope.is_callback and _is_fetch(file, site):
            loop = site.loops[-1]
            if loop in sizes.growing_loops(site) and loop.varies(site.node):
                fetches[loop].append(site.node)
    for loop, calls in fetches.items():
        yield from _per_item(file, loop, sizes.iterations(loop).growth, min(calls, key=lambda call: call.line))


def _awaited(file: FileIndex) -> Iterator[Located[ir.Call]]:
    """Also the request in `await fetch(url).then(...)` and in `async with session.get(url) as response`."""
    for site in file.awaited:
        call = site.node
        match call:
            case ir.Call(callee=ir.Member(name="then", owner=first), arguments=[ir.Function(is_expression=True)]):
                call = first if isinstance(first, ir.Call) else call
            case ir.Call(callee=ir.Member(name=name, owner=ir.Name() as response)) if name in _BODIES:
                for made in site.scope.bound(response)[-1:]:
                    value = made.node.value if isinstance(made.node, ir.Assign) else None
                    if isinstance(value, ir.Call) and not value.is_awaited and made.loops == site.loops:
                        call = value
            case _:
                pass
        yield Located(call, site.scope, site.loops)


def _is_fetch(file: FileIndex, site: Located[ir.Call]) -> bool:
    """Whether a call reads over HTTP. Options that cannot be seen may make it a write."""
    call, name = site.node, file.spelled(site.node.callee, site.scope)
    if not call.positional:
        return False
    if name.endswith("fetch"):
        options = [site.scope.value(argument) for argument in call.arguments[1:]]
        method = ir.Call(call.line, call.callee, options).option("method")
        is_plain = all(isinstance(option, ir.Record) for option in options)
        if not is_plain or (method and (ir.literal(method) or "").upper() != "GET"):
            return False
    if file.is_one_of(file.costs.fetches, call.callee, site.scope):
        return True
    first = call.positional[0]
    start = first.parts[0] if isinstance(first, ir.Text) and first.parts else first
    address = start if isinstance(start, str) else last_name(start)
    return bool(re.search(r"(?i)(client|session|http|api)\.get$", ir.dotted(call.callee)) and _URL.search(address))


def _read_confidence(file: FileIndex, site: Located[ir.Call]) -> float:
    """How sure it is that a call only reads, and can run beside another."""
    if _is_fetch(file, site):
        return rules.LIKELY
    call = site.node
    shared = {name.rpartition(".")[2] for name in names_in(call)}
    if any(_CONNECTION.match(name) for name in shared - {"db"}) or call.option("transaction"):
        return 0
    if file.is_one_of(file.costs.pooled_reads, call.callee, site.scope):
        return rules.LIKELY
    return rules.DOUBTFUL if _GETTER.match(last_name(call.callee)) and "db" not in shared else 0


def _in_a_row(file: FileIndex, awaited: list[Located[ir.Call]]) -> Iterator[Diagnostic]:
    reads = defaultdict[LexicalScope, dict[int, float]](dict)
    for site in awaited:
        if confidence := _read_confidence(file, site):
            reads[site.scope][id(site.node)] = confidence
    for scope, known in reads.items():
        if len(known) > 1 and not _is_transaction(scope):
            for block in ir.walk(scope.node):
                if type(block) in (ir.Group, ir.Arm, ir.Case):
                    yield from (_serial(file, run) for run in _runs(block, known) if len(run) > 1)


def _runs(block: ir.Node, known: dict[int, float]) -> Iterator[list[tuple[ir.Assign, float]]]:
    """Reads that follow one another, with nothing between them but taking an answer's body."""
    run: list[tuple[ir.Assign, float]] = []
    results = set[str]()
    for step in block.children():
        value = step.value if isinstance(step, ir.Assign) else step
        confidence = max(known.get(id(link), 0) for link in links(value)) if value is not step else 0
        callee = value.callee if isinstance(value, ir.Call) else None
        is_body = isinstance(callee, ir.Member) and callee.name in _BODIES and ir.dotted(callee.owner) in results
        if not is_body and (not confidence or results & names_in(value)):
            yield run
            run, results = [], set[str]()
        if isinstance(step, ir.Assign) and (confidence or is_body):
            results.update(ir.bound_names(step.target))
            if confidence:
                run.append((step, confidence))
    yield run


def _is_transaction(scope: LexicalScope) -> bool:
    around = scope.outer.parents.get(id(scope.node)) if scope.outer else None
    decorators = scope.function.decorators if scope.function else []
    return any(node and "transaction" in ir.dotted(node).lower() for node in (*decorators, around))


def _serial(file: FileIndex, run: list[tuple[ir.Assign, float]]) -> Diagnostic:
    steps, confidences = [step for step, _ in run], sorted(confidence for _, confidence in run)
    names = listed(code(name) for step in steps for name in ir.bound_names(step.target)[:1])
    message = f"The requests for {names or 'these values'} wait for one another, though none uses another's result."
    lines, fix = tuple(step.line for step in steps), f"Start them together with {code(file.costs.fixes.together)}."
    called = ir.dotted(steps[0].value).removesuffix("()")
    # With two reads, at most half of the wait is saved.
    confidence = min(confidences[-2], rules.PLAUSIBLE if len(run) > 2 else rules.POSSIBLE)
    return Diagnostic(rules.SERIAL.id, lines[0], called, message, confidence, lines[:_MAX_TRACE], fix)


def _per_item(file: FileIndex, loop: LoopContext, growth: Growth, call: ir.Call) -> Iterator[Diagnostic]:
    given = names_in(call)
    # Stopping at the first answer, pausing and following a cursor all need the order.
    for part in ir.walk(loop.node.body):
        match part:
            case ir.Exit(kind="break" | "return"):
                return
            case ir.Call() if _PAUSES.search(ir.dotted(part.callee)):
                return
            case ir.Assign() if part.line >= call.line and given.intersection(ir.bound_names(part.target)):
                return
            case _:
                pass
    message = f"{shown(call.callee, 'A request')} is awaited {for_each(loop.node)}, so the waits add up."
    fix = f"Start the requests together with {code(file.costs.fixes.together)}, a few at a time if there may be many."
    trace = (loop.node.line, call.line)
    confidence = rules.LIKELY if growth >= Growth.NAMED else rules.DOUBTFUL if growth == Growth.FEW else rules.POSSIBLE
    yield Diagnostic(rules.PER_ITEM.id, call.line, ir.dotted(call.callee), message, confidence, trace, fix)

"""Requests that wait for one another without need."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code, listed
from .. import rules
from .shapes import for_each, last_name, links, names_in, shown
from .sites import File, Repeat, Scope, Site
from .sizes import Sizes
from .spots import Spot

_URL = re.compile(r"(?i)^(https?:|/)|url|endpoint")
_GETTER = re.compile(r"^(get|fetch|find|load|list|count)(_|[A-Z])(?!.*(?i:or_?create|and_?(update|delete)|lock))")
# One connection runs one statement at a time.
_CONNECTION = re.compile(r"(?i)^(tx|trx|t|transaction|conn|connection|cursor|queryRunner|manager|db|session)$")
_PAUSES = re.compile(r"(?i)sleep|delay|wait|throttle|limit|setTimeout")
_BODIES = frozenset("json text read raise_for_status".split())
_MAX_TRACE = 8


def spots(file: File) -> Iterator[Spot]:
    awaited = list(_awaited(file))
    yield from _in_a_row(file, awaited)
    fetches = defaultdict[Repeat, list[ir.Call]](list)
    sizes = Sizes(file)
    for site in awaited:
        if site.repeats and not site.scope.is_callback and _is_fetch(file, site):
            repeat = site.repeats[-1]
            if repeat in sizes.repeats(site) and repeat.varies(site.node):
                fetches[repeat].append(site.node)
    for repeat, calls in fetches.items():
        yield from _per_item(file, repeat, min(calls, key=lambda call: call.line))


def _awaited(file: File) -> Iterator[Site[ir.Call]]:
    """Also the request in `await fetch(url).then(...)` and in `async with session.get(url) as response`."""
    for site in file.awaited:
        call = site.node
        match call:
            case ir.Call(callee=ir.Member(name="then", owner=first), arguments=[ir.Function(is_expression=True)]):
                call = first if isinstance(first, ir.Call) else call
            case ir.Call(callee=ir.Member(name=name, owner=ir.Name() as response)) if name in _BODIES:
                for made in site.scope.bound(response)[-1:]:
                    value = made.node.value if isinstance(made.node, ir.Assign) else None
                    if isinstance(value, ir.Call) and not value.is_awaited and made.repeats == site.repeats:
                        call = value
            case _:
                pass
        yield Site(call, site.scope, site.repeats)


def _is_fetch(file: File, site: Site[ir.Call]) -> bool:
    """Whether a call reads over HTTP. Options that cannot be seen may make it a write."""
    call, name = site.node, file.spelled(site.node.callee, site.scope)
    if not call.positional:
        return False
    if name.endswith("fetch"):
        options = [site.scope.value(each) for each in call.arguments[1:]]
        method = ir.Call(call.line, call.callee, options).option("method")
        is_plain = all(isinstance(each, ir.Record) for each in options)
        if not is_plain or (method and (ir.literal(method) or "").upper() != "GET"):
            return False
    if file.dialect.fetches.search(name):
        return True
    first = call.positional[0]
    start = first.parts[0] if isinstance(first, ir.Text) and first.parts else first
    address = start if isinstance(start, str) else last_name(start)
    return bool(re.search(r"(?i)(client|session|http|api)\.get$", ir.dotted(call.callee)) and _URL.search(address))


def _read(file: File, site: Site[ir.Call]) -> float:
    """How sure it is that a call only reads, and can run beside another."""
    if _is_fetch(file, site):
        return rules.LIKELY
    call = site.node
    shared = {name.rpartition(".")[2] for name in names_in(call)}
    if any(_CONNECTION.match(name) for name in shared - {"db"}) or call.option("transaction"):
        return 0
    if file.dialect.pooled_reads.search(ir.dotted(call.callee)):
        return rules.LIKELY
    return rules.DOUBTFUL if _GETTER.match(last_name(call.callee)) and "db" not in shared else 0


def _in_a_row(file: File, awaited: list[Site[ir.Call]]) -> Iterator[Spot]:
    reads = defaultdict[Scope, dict[int, float]](dict)
    for site in awaited:
        if confidence := _read(file, site):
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
        confidence = max(known.get(id(each), 0) for each in links(value)) if value is not step else 0
        callee = value.callee if isinstance(value, ir.Call) else None
        is_body = isinstance(callee, ir.Member) and callee.name in _BODIES and ir.dotted(callee.owner) in results
        if not is_body and (not confidence or results & names_in(value)):
            yield run
            run, results = [], set[str]()
        if isinstance(step, ir.Assign) and (confidence or is_body):
            results.update(ir.bound_names(step.target))
            run += [(step, confidence)] if confidence else []
    yield run


def _is_transaction(scope: Scope) -> bool:
    around = scope.outer.parents.get(id(scope.node)) if scope.outer else None
    marks = [*(scope.function.decorators if scope.function else ()), *([around] if around else ())]
    return any("transaction" in ir.dotted(each).lower() for each in marks)


def _serial(file: File, run: list[tuple[ir.Assign, float]]) -> Spot:
    steps, confidences = [step for step, _ in run], sorted(confidence for _, confidence in run)
    names = listed(code(name) for each in steps for name in ir.bound_names(each.target)[:1])
    message = f"The requests for {names or 'these values'} wait for one another, though none uses another's result."
    lines, fix = tuple(each.line for each in steps), f"Start them together with {file.dialect.together}."
    called = ir.dotted(steps[0].value).removesuffix("()")
    return Spot(rules.SERIAL.id, lines[0], called, message, confidences[-2], lines[:_MAX_TRACE], fix)


def _per_item(file: File, repeat: Repeat, call: ir.Call) -> Iterator[Spot]:
    given = names_in(call)
    # Stopping at the first answer, pausing and following a cursor all need the order.
    for part in ir.walk(repeat.loop.body):
        match part:
            case ir.Exit(kind="break" | "return"):
                return
            case ir.Call() if _PAUSES.search(ir.dotted(part.callee)):
                return
            case ir.Assign() if part.line >= call.line and given.intersection(ir.bound_names(part.target)):
                return
            case _:
                pass
    message = f"{shown(call.callee, 'A request')} is awaited {for_each(repeat.loop)}, so the waits add up."
    fix = f"Start the requests together with {file.dialect.together}, a few at a time if there may be many."
    trace = (repeat.loop.line, call.line)
    yield Spot(rules.PER_ITEM.id, call.line, ir.dotted(call.callee), message, rules.LIKELY, trace, fix)

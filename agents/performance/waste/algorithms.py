"""Quadratic work: searching, sorting or copying a collection for each item of another."""

import re
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .diagnostics import Diagnostic
from .expressions import for_each, is_empty, last_name, names_in, shown, sole
from .file_index import FileIndex, Located, LoopContext
from .sizes import Growth, Size, Sizes

_LIST_TYPE = re.compile(r"^(typing\.)?(list|List|Sequence|Array|ReadonlyArray)\b|\[\]$")
_SHRINKS = frozenset("pop shift splice remove clear".split())
_TAKE_A_TEST = frozenset("find findIndex findLast some filter".split())


def check(file: FileIndex) -> Iterator[Diagnostic]:
    sizes, costs = Sizes(file), file.costs
    for site in file.repeated:
        match site.node:
            case ir.Operation(operator="in" | "not in", operands=[wanted, among]) if "in" in costs.searches:
                yield from _search(file, sizes, site, among, wanted, is_list=False)
            case ir.Assign(target=ir.Name() | ir.Member() as total, value=value, extends=False):
                if _copies(file, value, ir.dotted(total), site.loops[-1]):
                    yield from _copy(file, sizes, site, total)
            case ir.Loop() as inner:
                if scan := _scan(inner):
                    yield from _search(file, sizes, site, *scan, is_list=True)
            case _:
                pass
    for site in file.named(costs.searches):
        if not site.loops:
            continue
        callee, given = site.node.callee, site.node.positional
        if (place := costs.search_functions.get(ir.dotted(callee))) is not None and len(given) > 1:
            if not isinstance(wanted := given[1 - place], ir.Function) or _is_lookup(wanted):
                yield from _search(file, sizes, site, given[place], wanted, is_list=True)
        elif isinstance(callee, ir.Member) and len(given) in (1, 2):
            is_test, whole = _is_lookup(given[0]), _iterated(file, site, callee.owner)
            if is_test or not (callee.name in _TAKE_A_TEST or isinstance(given[0], ir.Function)):
                wanted = ir.Group(callee.line, given)
                yield from _search(file, sizes, site, whole or callee.owner, wanted, is_list=is_test or bool(whole))
    for site in file.named(costs.sorts):
        if site.loops:
            yield from _sort(file, sizes, site)
    yield from _reductions(file, sizes)


def _compared(test: ir.Node, operator: str = "==") -> list[ir.Node]:
    """The two sides of a test for equality, which is the only one that a map can answer."""
    match test:
        case ir.Operation(operator="and", operands=[first, *_]) if operator == "==":
            return _compared(first)
        case ir.Operation(operands=[_, _]) if test.operator == operator:
            return test.operands
        case _:
            return []


def _is_lookup(test: ir.Node) -> bool:
    return isinstance(test, ir.Function) and bool(_compared(sole(test.body)))


def _iterated(file: FileIndex, site: Located[ir.Node], node: ir.Node) -> ir.Node | None:
    """The list that the third parameter of a callback stands for."""
    match site.scope.bound(node):
        case [Located(node=ir.Parameter(position=2), scope=scope)] if loop := file.callbacks.get(id(scope.node)):
            return loop.node.source
        case _:
            return None


def _scan(loop: ir.Loop) -> tuple[ir.Node, ir.Node] | None:
    """The list and the wanted value, for a loop that does nothing but look for equal items."""
    steps = loop.body.items if type(loop.body) is ir.Group else [loop.body]
    match steps:
        case [ir.Branch(test=test, otherwise=otherwise)] if is_empty(otherwise):
            sides = _compared(test)
        case [ir.Branch(test=test, then=then), *_] if (last := ir.final_exit(then)) and last is sole(then):
            sides = _compared(test, "!=") if last.kind == "continue" else []
        case _:
            return None
    if loop.item:
        among, own = loop.source, set(ir.bound_names(loop.item))
    else:
        header = list(ir.walk(loop.source))
        among = next((part.owner for part in header if isinstance(part, ir.Member) and part.name == "length"), None)
        own = {name for part in header if isinstance(part, ir.Assign) for name in ir.bound_names(part.target)}
    wanted = [side for side in sides if not own & names_in(side)]
    return (among, wanted[0]) if isinstance(among, ir.Name | ir.Member) and len(wanted) == 1 else None


def _is_list(file: FileIndex, site: Located[ir.Node], node: ir.Node) -> bool:
    """Strings, sets and maps are searched with the same words."""
    if bindings := site.scope.bound(node):
        return all(
            isinstance(binding.node, ir.Assign | ir.Parameter)
            and (
                _LIST_TYPE.search(binding.node.type)
                or (isinstance(binding.node, ir.Assign) and _makes_list(file, binding))
            )
            for binding in bindings
        )
    return _makes_list(file, Located(node, site.scope, ()))


def _makes_list(file: FileIndex, site: Located[ir.Node]) -> bool:
    match site.node.value if isinstance(site.node, ir.Assign) else site.node:
        case ir.Loop(is_list=is_list):
            return is_list
        case ir.Items() as items:
            return not isinstance(items, ir.Record) and all(isinstance(item, ir.Spread) for item in items.items)
        case ir.Call(callee=callee):
            return file.is_one_of(file.costs.lists, callee, site.scope)
        case _:
            return False


def _confidence(iterations: Size, held: Size) -> float:
    """The time is the product of two lengths, so both have to be large. A page is not."""
    least = min(Growth.FEW if size.is_page else size.growth for size in (iterations, held))
    if least == Growth.LOADED:
        return rules.PLAUSIBLE
    is_possible = least >= Growth.NAMED or (least == Growth.UNKNOWN and held.growth == Growth.LOADED)
    return rules.POSSIBLE if is_possible else rules.DOUBTFUL


def _search(
    file: FileIndex, sizes: Sizes, site: Located[ir.Node], among: ir.Node, wanted: ir.Node, *, is_list: bool
) -> Iterator[Diagnostic]:
    if not (is_list or _is_list(file, site, among)) or not (held := sizes.of(among, site.scope)).growth:
        return
    for loop in sizes.growing_loops(site):
        if loop.varies(wanted) and not _is_replaced(loop, among, site.node):
            iterations, line = sizes.iterations(loop), site.node.line
            message = f"{shown(among, 'This list')} is searched from its start {for_each(loop.node)}"
            message += ", so the time grows with the product of their lengths."
            trace = (*held.lines, loop.node.line, line)
            confidence = _confidence(iterations, held)
            yield Diagnostic(
                rules.SEARCH.id, line, ir.dotted(among), message, confidence, trace, file.costs.fixes.search
            )
            return


def _sort(file: FileIndex, sizes: Sizes, site: Located[ir.Call]) -> Iterator[Diagnostic]:
    call = site.node
    is_method = isinstance(call.callee, ir.Member) and ir.dotted(call.callee.owner) not in file.imports
    subject = next(iter(call.callee.children() if is_method else call.positional), None)
    if subject is None or not (held := sizes.of(subject, site.scope)).growth:
        return
    if isinstance(subject, ir.Items) and subject.items:
        subject = subject.items[0]
    if loop := sizes.innermost_growing_loop(site):
        others = [argument for argument in call.arguments if argument is not subject]
        if _is_replaced(loop, subject, call) or any(map(loop.varies, others)):
            return
        iterations = sizes.iterations(loop)
        message = f"{shown(subject, 'The same list')} is sorted again {for_each(loop.node)}."
        confidence = _confidence(iterations, held)
        if max(iterations.growth, held.growth) >= Growth.NAMED:
            confidence = max(confidence, rules.POSSIBLE)
        trace = (*held.lines, loop.node.line, call.line)
        yield Diagnostic(rules.SORT.id, call.line, ir.dotted(call.callee), message, confidence, trace)


def _is_replaced(loop: LoopContext, subject: ir.Node, use: ir.Node) -> bool:
    """Whether each iteration has another list, or keeps this one short. `xs = append(xs, x)` does neither."""
    name = ir.dotted(subject)
    if any(variable in loop.assigned for variable in names_in(subject) - {name}):
        return True
    kept = 0
    for mention in loop.mentions.get(name, ()):
        match mention:
            case ir.Assign(value=ir.Call(arguments=[first, *_]) as call) if ir.dotted(first) == name:
                kept += call is use or last_name(call.callee) == "append"
            case ir.Member(name=method) if method in _SHRINKS:
                return True
            case ir.Index(key=ir.Operation(operator=":")) if not loop.assigned[name]:
                return True
            case _:
                pass
    return loop.assigned[name] > kept


def _copies(file: FileIndex, value: ir.Node, total: str, loop: LoopContext) -> bool:
    """Whether an expression makes a new collection of all that `total` holds and more."""
    match value:
        case ir.Operation(operator="+", operands=parts):
            is_list = any(isinstance(part, ir.Items | ir.Loop) for part in parts)
            return is_list and total in map(ir.dotted, parts)
        case ir.Items(items=[_, _, *_] as parts):
            others = [part for part in parts if not (isinstance(part, ir.Spread) and ir.dotted(part) == total)]
            grows = not isinstance(value, ir.Record) or any(_is_new_key(entry, loop) for entry in others)
            return grows and len(others) < len(parts)
        case ir.Call(callee=ir.Name(id="append"), arguments=[ir.Items(), ir.Spread() as rest]):
            return ir.dotted(rest) == total
        case ir.Call(callee=callee, arguments=[first, *_]) if file.is_one_of(file.costs.joins, callee, loop.scope):
            listed = first.items if type(first) is ir.Items else value.arguments
            return total in map(ir.dotted, (*callee.children(), *listed))
        case _:
            return False


def _is_new_key(entry: ir.Node, loop: LoopContext) -> bool:
    if isinstance(entry, ir.Pair):
        return any(word in loop.assigned for word in re.findall(r"\w+", entry.key))
    return isinstance(entry, ir.Spread)


def _copy(file: FileIndex, sizes: Sizes, site: Located[ir.Node], total: ir.Node) -> Iterator[Diagnostic]:
    name = ir.dotted(total)
    loop = sizes.innermost_growing_loop(site)
    if loop and loop.assigned[name] == 1 and (names_in(total) - {name}).isdisjoint(loop.assigned):
        yield _copied(file, sizes, loop, name, site.node.line)


def _reductions(file: FileIndex, sizes: Sizes) -> Iterator[Diagnostic]:
    for call in file.named(("reduce", "array_reduce")):
        callback = next((argument for argument in call.node.arguments if isinstance(argument, ir.Function)), None)
        loop = file.callbacks.get(id(callback))
        if callback and callback.parameters and loop and loop.is_per_item and sizes.iterations(loop).growth:
            total = callback.parameters[0].name
            results = [sole(callback.body), *(node.value for node in ir.walk(callback) if isinstance(node, ir.Exit))]
            if copy := next((result for result in results if _copies(file, result, total, loop)), None):
                yield _copied(file, sizes, loop, total, copy.line)


def _copied(file: FileIndex, sizes: Sizes, loop: LoopContext, total: str, line: int) -> Diagnostic:
    iterations = sizes.iterations(loop)
    message = f"All of {code(total)} is copied {for_each(loop.node)}"
    message += ", so the time grows with the square of their number."
    trace = (*iterations.lines, loop.node.line, line)
    return Diagnostic(
        rules.COPY.id, line, total, message, _confidence(iterations, iterations), trace, file.costs.fixes.copying
    )

"""Work for each item that itself takes longer the more items there are."""

import re
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .shapes import for_each, is_empty, last_name, names_in, shown, sole
from .sites import File, Repeat, Site
from .sizes import Growth, Size, Sizes
from .spots import Spot

_LIST_TYPE = re.compile(r"^(typing\.)?(list|List|Sequence|Array|ReadonlyArray)\b|\[\]$")
_SHRINKS = frozenset("pop shift splice remove clear".split())
_TAKE_A_TEST = frozenset("find findIndex findLast some filter".split())


def spots(file: File) -> Iterator[Spot]:
    sizes, dialect = Sizes(file), file.dialect
    for site in file.repeated:
        match site.node:
            case ir.Operation(operator="in" | "not in", operands=[wanted, among]) if "in" in dialect.searches:
                yield from _search(file, sizes, site, among, wanted, is_list=False)
            case ir.Assign(target=ir.Name() | ir.Member() as total, value=value, extends=False):
                if _copies(file, value, ir.dotted(total), site.repeats[-1]):
                    yield from _copy(file, sizes, site, total)
            case ir.Loop() as loop:
                if scan := _scan(loop):
                    yield from _search(file, sizes, site, *scan, is_list=True)
            case _:
                pass
    for site in (each for each in file.named(dialect.searches) if each.repeats):
        callee, given = site.node.callee, site.node.positional
        if (place := dialect.search_functions.get(ir.dotted(callee))) is not None and len(given) > 1:
            if not isinstance(wanted := given[1 - place], ir.Function) or _is_lookup(wanted):
                yield from _search(file, sizes, site, given[place], wanted, is_list=True)
        elif isinstance(callee, ir.Member) and len(given) in (1, 2):
            is_test, whole = _is_lookup(given[0]), _iterated(file, site, callee.owner)
            if is_test or not (callee.name in _TAKE_A_TEST or isinstance(given[0], ir.Function)):
                wanted = ir.Group(callee.line, given)
                yield from _search(file, sizes, site, whole or callee.owner, wanted, is_list=is_test or bool(whole))
    for site in file.named(dialect.sorts):
        if site.repeats:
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


def _iterated(file: File, site: Site[ir.Node], node: ir.Node) -> ir.Node | None:
    """The list that the third parameter of a callback stands for."""
    match site.scope.bound(node):
        case [Site(node=ir.Parameter(position=2), scope=scope)] if repeat := file.callbacks.get(id(scope.node)):
            return repeat.loop.source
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
        among = next((each.owner for each in header if isinstance(each, ir.Member) and each.name == "length"), None)
        own = {name for each in header if isinstance(each, ir.Assign) for name in ir.bound_names(each.target)}
    wanted = [side for side in sides if not own & names_in(side)]
    return (among, wanted[0]) if isinstance(among, ir.Name | ir.Member) and len(wanted) == 1 else None


def _is_list(file: File, site: Site[ir.Node], node: ir.Node) -> bool:
    """Strings, sets and maps are searched with the same words."""
    if bindings := site.scope.bound(node):
        return all(
            isinstance(each.node, ir.Assign | ir.Parameter)
            and (_LIST_TYPE.search(each.node.type) or (isinstance(each.node, ir.Assign) and _makes_list(file, each)))
            for each in bindings
        )
    return _makes_list(file, Site(node, site.scope, ()))


def _makes_list(file: File, site: Site[ir.Node]) -> bool:
    match site.node.value if isinstance(site.node, ir.Assign) else site.node:
        case ir.Loop(is_list=is_list):
            return is_list
        case ir.Items() as items:
            return not isinstance(items, ir.Record) and all(isinstance(each, ir.Spread) for each in items.items)
        case ir.Call(callee=callee):
            return file.dialect.lists.search(ir.dotted(callee)) is not None
        case _:
            return False


def _confidence(turns: Size, held: Size) -> float:
    least, most = sorted((turns.growth, held.growth))
    if least >= Growth.NAMED:
        return rules.SURE if most == Growth.LOADED else rules.LIKELY
    return rules.LIKELY if held.growth == Growth.LOADED else rules.DOUBTFUL


def _search(
    file: File, sizes: Sizes, site: Site[ir.Node], among: ir.Node, wanted: ir.Node, *, is_list: bool
) -> Iterator[Spot]:
    if not (is_list or _is_list(file, site, among)) or not (held := sizes.of(among, site.scope)).growth:
        return
    for repeat in sizes.repeats(site):
        if repeat.varies(wanted) and not _is_replaced(repeat, among, site.node):
            turns, line = sizes.turns(repeat), site.node.line
            message = f"{shown(among, 'This list')} is searched from its start {for_each(repeat.loop)}"
            message += ", so the time grows with the product of their lengths."
            trace = (*held.lines, repeat.loop.line, line)
            confidence = _confidence(turns, held)
            yield Spot(rules.SEARCH.id, line, ir.dotted(among), message, confidence, trace, file.dialect.search_fix)
            return


def _sort(file: File, sizes: Sizes, site: Site[ir.Call]) -> Iterator[Spot]:
    call = site.node
    is_method = isinstance(call.callee, ir.Member) and ir.dotted(call.callee.owner) not in file.imports
    subject = next(iter(call.callee.children() if is_method else call.positional), None)
    if subject is None or not (held := sizes.of(subject, site.scope)).growth:
        return
    if isinstance(subject, ir.Items) and subject.items:
        subject = subject.items[0]
    for repeat in sizes.repeats(site)[:1]:
        if _is_replaced(repeat, subject, call) or any(repeat.varies(a) for a in call.arguments if a is not subject):
            return
        turns = sizes.turns(repeat)
        message = f"{shown(subject, 'The same list')} is sorted again {for_each(repeat.loop)}."
        confidence = rules.LIKELY if max(turns.growth, held.growth) >= Growth.NAMED else rules.DOUBTFUL
        trace = (*held.lines, repeat.loop.line, call.line)
        yield Spot(rules.SORT.id, call.line, ir.dotted(call.callee), message, confidence, trace)


def _is_replaced(repeat: Repeat, subject: ir.Node, use: ir.Node) -> bool:
    """Whether each turn has another list, or keeps this one short. `xs = append(xs, x)` does neither."""
    name = ir.dotted(subject)
    if any(each in repeat.assigned for each in names_in(subject) - {name}):
        return True
    kept = 0
    for mention in repeat.mentions.get(name, ()):
        match mention:
            case ir.Assign(value=ir.Call(arguments=[first, *_]) as call) if ir.dotted(first) == name:
                kept += call is use or last_name(call.callee) == "append"
            case ir.Member(name=method) if method in _SHRINKS:
                return True
            case ir.Index(key=ir.Operation(operator=":")) if not repeat.assigned[name]:
                return True
            case _:
                pass
    return repeat.assigned[name] > kept


def _copies(file: File, value: ir.Node, total: str, repeat: Repeat) -> bool:
    """Whether an expression makes a new collection of all that `total` holds and more."""
    match value:
        case ir.Operation(operator="+", operands=parts):
            is_list = any(isinstance(part, ir.Items | ir.Loop) for part in parts)
            return is_list and total in map(ir.dotted, parts)
        case ir.Items(items=[_, _, *_] as parts):
            others = [part for part in parts if not (isinstance(part, ir.Spread) and ir.dotted(part) == total)]
            grows = not isinstance(value, ir.Record) or any(_is_new_key(each, repeat) for each in others)
            return grows and len(others) < len(parts)
        case ir.Call(callee=ir.Name(id="append"), arguments=[ir.Items(), ir.Spread() as rest]):
            return ir.dotted(rest) == total
        case ir.Call(callee=callee, arguments=[first, *_]) if file.dialect.joins.search(ir.dotted(callee)):
            listed = first.items if type(first) is ir.Items else value.arguments
            return total in map(ir.dotted, (*callee.children(), *listed))
        case _:
            return False


def _is_new_key(entry: ir.Node, repeat: Repeat) -> bool:
    if isinstance(entry, ir.Pair):
        return any(word in repeat.assigned for word in re.findall(r"\w+", entry.key))
    return isinstance(entry, ir.Spread)


def _copy(file: File, sizes: Sizes, site: Site[ir.Node], total: ir.Node) -> Iterator[Spot]:
    name = ir.dotted(total)
    for repeat in sizes.repeats(site)[:1]:
        if repeat.assigned[name] == 1 and not any(each in repeat.assigned for each in names_in(total) - {name}):
            yield _copied(file, sizes, repeat, name, site.node.line)


def _reductions(file: File, sizes: Sizes) -> Iterator[Spot]:
    for call in file.named(("reduce", "array_reduce")):
        callback = next((each for each in call.node.arguments if isinstance(each, ir.Function)), None)
        repeat = file.callbacks.get(id(callback))
        if callback and callback.parameters and repeat and repeat.is_per_item and sizes.turns(repeat).growth:
            total = callback.parameters[0].name
            results = [sole(callback.body), *(e.value for e in ir.walk(callback) if isinstance(e, ir.Exit))]
            for result in [each for each in results if _copies(file, each, total, repeat)][:1]:
                yield _copied(file, sizes, repeat, total, result.line)


def _copied(file: File, sizes: Sizes, repeat: Repeat, total: str, line: int) -> Spot:
    turns = sizes.turns(repeat)
    message = f"All of {code(total)} is copied {for_each(repeat.loop)}"
    message += ", so the time grows with the square of their number."
    trace = (*turns.lines, repeat.loop.line, line)
    return Spot(rules.COPY.id, line, total, message, _confidence(turns, turns), trace, file.dialect.copy_fix)

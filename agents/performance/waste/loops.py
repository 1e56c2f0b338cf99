"""What the search for queries in loops has to know about a file's loops."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ....codebase.syntax import ir
from .expressions import last_name, links, names_in
from .file_index import FileIndex, LexicalScope, Located, LoopContext
from .sizes import Growth, Sizes
from .tables import names_a_handful

_VIEWS = frozenset({"items", "values", "keys", "all", "entries"})
_MAY_EXEMPT = frozenset({ir.Branch, ir.Call, ir.Pair, ir.Assign})


class LoopSummary(NamedTuple):
    line: int
    growth: Growth = Growth.UNKNOWN
    # The lines that show where its items come from, and the call that fetched them.
    origin: tuple[int, ...] = ()
    query: str = ""
    # The lines of the calls in it that are the same on each iteration.
    invariant_lines: tuple[int, ...] = ()
    # The lines of the calls in it that only some iterations make.
    conditional_lines: frozenset[int] = frozenset()
    # Whether all iterations run at once.
    is_parallel: bool = False
    # Whether its names say that it goes through things of which there are few.
    is_handful: bool = False


def loop_summaries(file: FileIndex) -> Iterator[LoopSummary]:
    sizes, varies = Sizes(file), dict[LoopContext, dict[int, bool]]()
    for site in chain.from_iterable(file.calls.values()):
        if loop := next((enclosing for enclosing in reversed(site.loops) if enclosing.is_per_item), None):
            lines = varies.setdefault(loop, {})
            whole = _chain_end(site)
            lines[site.node.line] = lines.get(site.node.line, False) or _varies(site, loop, whole)
    for loop, lines in varies.items():
        size, source = sizes.iterations(loop), loop.scope.value(loop.node.source)
        invariant_lines = tuple(sorted(line for line, is_varying in lines.items() if not is_varying))
        origin = size.lines or ((source.line,) if source is not loop.node.source else ())
        is_parallel = isinstance(loop.node.body, ir.Function)
        named = [*_subjects(loop.node.source), *(ir.bound_names(loop.node.item)[-1:] if loop.node.item else ())]
        is_handful = size.growth < Growth.NAMED and any(names_a_handful(file.costs, name) for name in named)
        yield LoopSummary(
            loop.node.line,
            size.growth,
            origin,
            ir.dotted(source),
            invariant_lines,
            _conditional_lines(loop.node),
            is_parallel,
            is_handful,
        )


def _conditional_lines(loop: ir.Loop) -> frozenset[int]:
    branches = (node for node in ir.everything(loop.body) if isinstance(node, ir.Branch))
    return frozenset(line for branch in branches for line in _call_lines(branch.then, branch.otherwise))


def _call_lines(*blocks: ir.Node) -> Iterator[int]:
    return (node.line for block in blocks for node in ir.everything(block) if isinstance(node, ir.Call))


def _subjects(source: ir.Node) -> list[str]:
    """`headers` in `spec.headers.items()`."""
    return [name for name in map(last_name, links(source)) if name and name not in _VIEWS][:1]


def exempt_lines(file: FileIndex) -> Iterator[int]:
    """The lines of calls that are memoised or made for one item only, and of queries that become part of another."""
    for scope in file.scopes:
        if scope.is_callback or not scope.function:
            continue
        nodes = [part for part in ir.everything(scope.node) if type(part) in _MAY_EXEMPT]
        tests = [node.test for node in nodes if isinstance(node, ir.Branch)]
        for node in nodes:
            is_nested = isinstance(node, ir.Call) and last_name(node.callee) in file.costs.subqueries
            is_nested |= isinstance(node, ir.Pair) and node.key in file.costs.subquery_options
            if is_nested or (isinstance(node, ir.Assign) and _is_memoised(node, tests)):
                value = scope.value(node.value) if isinstance(node, ir.Assign | ir.Pair) else node
                yield from _call_lines(value)
            elif isinstance(node, ir.Branch) and (_fills_cache(node, scope) or _picks_one_item(node, scope)):
                yield from _call_lines(node.then)


def _fills_cache(branch: ir.Branch, scope: LexicalScope) -> bool:
    """As in `row = rows[key]; if row is None: row = load(key); rows[key] = row`."""
    assigned = (binding.node for name in ir.walk(branch.test) for binding in scope.bound(name))
    lookups = (node.value for node in assigned if isinstance(node, ir.Assign) and node.line <= branch.line)
    tables = {_table_read(lookup) for lookup in lookups} - {""}
    if not tables:
        return False
    stores = (node.target for node in ir.everything(branch.then) if isinstance(node, ir.Assign))
    return any(isinstance(target, ir.Index) and ir.dotted(target.owner) in tables for target in stores)


def _table_read(value: ir.Node) -> str:
    match value:
        case ir.Index(owner=table) | ir.Call(callee=ir.Member(owner=table, name="get")):
            return ir.dotted(table)
        case _:
            return ""


def _picks_one_item(branch: ir.Branch, scope: LexicalScope) -> bool:
    """Whether a branch is for the one item of a loop that equals a string, as in `if field == "title"`."""
    match branch.test:
        case ir.Operation(operator="==", operands=[ir.Name() as item, wanted]) if ir.literal(wanted) is not None:
            loop = next((node for node in scope.above(branch) if isinstance(node, ir.Loop)), None)
            if loop is None or loop.item is None or any(isinstance(node, ir.Loop) for node in scope.above(loop)):
                return False
            is_only_item = [name for name in ir.bound_names(loop.item) if name != "_"] == [item.id]
            return is_only_item and not any(isinstance(node, ir.Loop) for node in ir.everything(branch.then))
        case _:
            return False


def _is_memoised(assign: ir.Assign, tests: list[ir.Node]) -> bool:
    """Whether a value goes to a field or an entry that was looked at just before."""
    target = assign.target.owner if isinstance(assign.target, ir.Index) else assign.target
    name = ir.dotted(target)
    if not isinstance(assign.target, ir.Index) and not name.startswith(("self.", "this.", "static.")):
        return False
    return any(name in names_in(test) for test in tests if test.line <= assign.line)


def _chain_end(site: Located[ir.Call]) -> ir.Node:
    node: ir.Node = site.node
    for parent in site.scope.above(node):
        if not isinstance(parent, ir.Member | ir.Call) or parent.children()[0] is not node:
            break
        node = parent
    return node


def _varies(site: Located[ir.Call], loop: LoopContext, node: ir.Node) -> bool:
    changed = {name for name, uses in loop.mentions.items() if ir.Assign in map(type, uses)}
    # A cursor's loop has no item, and any variable may be filled from its current row.
    is_cursor = loop.node.item is None and ir.Assign not in map(type, ir.walk(loop.node.source))
    return is_cursor or loop.varies(node) or not changed.isdisjoint(names_in(node)) or loop is not site.loops[-1]

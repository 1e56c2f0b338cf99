"""What the search for queries in loops has to know about a file's loops."""

from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.syntax import ir
from .names import names_a_handful
from .shapes import last_name, links, names_in
from .sites import File, Repeat, Site
from .sizes import Growth, Sizes

_VIEWS = frozenset({"items", "values", "keys", "all", "entries"})
_NESTING = frozenset({"Subquery", "Exists", "Prefetch", "union"})
_SPARING = frozenset({ir.Branch, ir.Call, ir.Pair, ir.Assign})


class Turn(NamedTuple):
    line: int
    growth: Growth
    # The lines that show where its items come from, and the call that fetched them.
    origin: tuple[int, ...]
    query: str
    # The lines of the calls in it that are the same on each turn.
    steady: tuple[int, ...]
    # Whether all turns run at once.
    is_parallel: bool
    # Whether its names say that it goes through things of which there are few.
    is_handful: bool


def turns(file: File) -> Iterator[Turn]:
    sizes, varies = Sizes(file), dict[Repeat, dict[int, bool]]()
    for site in (each for sites in file.calls.values() for each in sites if each.repeats):
        if repeat := next((each for each in reversed(site.repeats) if each.is_per_item), None):
            lines = varies.setdefault(repeat, {})
            whole = _chain_end(site)
            lines[site.node.line] = lines.get(site.node.line, False) or _varies(site, repeat, whole)
    for repeat, lines in varies.items():
        size, source = sizes.turns(repeat), repeat.scope.value(repeat.loop.source)
        steady = tuple(sorted(line for line, is_varying in lines.items() if not is_varying))
        origin = size.lines or ((source.line,) if source is not repeat.loop.source else ())
        is_parallel = isinstance(repeat.loop.body, ir.Function)
        named = [*_subjects(repeat.loop.source), *(ir.bound_names(repeat.loop.item)[-1:] if repeat.loop.item else ())]
        is_handful = size.growth < Growth.NAMED and any(map(names_a_handful, named))
        yield Turn(repeat.loop.line, size.growth, origin, ir.dotted(source), steady, is_parallel, is_handful)


def _subjects(source: ir.Node) -> list[str]:
    """`headers` in `spec.headers.items()`."""
    return [each for each in map(last_name, links(source)) if each and each not in _VIEWS][:1]


def spared(file: File) -> Iterator[int]:
    """The lines of calls whose results are remembered, and of queries that only become part of another."""
    for scope in (each for each in file.scopes if not each.is_callback and each.function):
        nodes = [each for each in ir.everything(scope.node) if type(each) in _SPARING]
        tests = [each.test for each in nodes if isinstance(each, ir.Branch)]
        for node in nodes:
            is_nested = isinstance(node, ir.Call) and last_name(node.callee) in _NESTING
            is_nested |= isinstance(node, ir.Pair) and node.key.endswith("__in")
            if is_nested or (isinstance(node, ir.Assign) and _is_remembered(node, tests)):
                value = scope.value(node.value) if isinstance(node, ir.Assign | ir.Pair) else node
                yield from (each.line for each in ir.walk(value) if isinstance(each, ir.Call))


def _is_remembered(assign: ir.Assign, tests: list[ir.Node]) -> bool:
    """Whether a value goes to a field or an entry that was looked at just before."""
    target = assign.target.owner if isinstance(assign.target, ir.Index) else assign.target
    name = ir.dotted(target)
    if not isinstance(assign.target, ir.Index) and not name.startswith(("self.", "this.", "static.")):
        return False
    return any(name in names_in(test) for test in tests if test.line <= assign.line)


def _chain_end(site: Site[ir.Call]) -> ir.Node:
    node: ir.Node = site.node
    for parent in site.scope.above(node):
        if not isinstance(parent, ir.Member | ir.Call) or parent.children()[0] is not node:
            break
        node = parent
    return node


def _varies(site: Site[ir.Call], repeat: Repeat, node: ir.Node) -> bool:
    changed = {name for name, uses in repeat.mentions.items() if any(isinstance(u, ir.Assign) for u in uses)}
    # A cursor's loop has no item, and any variable may be filled from its current row.
    is_cursor = repeat.loop.item is None and not any(isinstance(e, ir.Assign) for e in ir.walk(repeat.loop.source))
    return is_cursor or repeat.varies(node) or not changed.isdisjoint(names_in(node)) or repeat is not site.repeats[-1]

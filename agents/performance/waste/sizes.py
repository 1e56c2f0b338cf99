"""Whether a collection grows with the data. Code that would be slow on a large one is harmless on a fixed one."""

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir
from ....codebase.syntax.loops import leaves_loop
from . import tables
from .expressions import is_empty, is_page, last_name, names_in
from .file_index import FileIndex, LexicalScope, Located, LoopContext

_ADDS = frozenset("append push unshift extend add insert".split())
# What these return is as long as what they are given.
_METHODS = frozenset(
    "map filter flatMap concat sort toSorted reverse keys values entries items copy all toArray pluck unique "
    "split splitlines strip trim toString json".split()
)
_FUNCTIONS = frozenset(
    "list tuple set sorted reversed enumerate zip range len count collect array_map array_filter array_keys "
    "array_values array_column array_unique array_merge Object.keys Object.values Object.entries Array.from".split()
)
_CONTENTS = frozenset("data rows results items length".split())
_MAX_DEPTH = 12


class Growth(IntEnum):
    FIXED = 0
    UNKNOWN = 1
    # Its name says that it holds records.
    NAMED = 2
    # It comes from a database, a file or the network.
    LOADED = 3


class Size(NamedTuple):
    growth: Growth
    # The lines that show where the items come from.
    lines: tuple[int, ...] = ()


_FIXED, _UNKNOWN = Size(Growth.FIXED), Size(Growth.UNKNOWN)


class Sizes:
    def __init__(self, file: FileIndex) -> None:
        self._file, self._costs = file, file.costs
        self._known: dict[tuple[LexicalScope | None, str], Size] = {}

    def growing_loops(self, site: Located[ir.Node]) -> list[LoopContext]:
        """The loops, innermost first, that may run a site for any number of items."""
        found = [loop for loop in reversed(site.loops) if loop.is_per_item and self.iterations(loop).growth]
        if not found:
            return []
        for parent in site.scope.above(site.node):
            if isinstance(parent, ir.Loop | ir.Function):
                break
            if leaves_loop(parent) and not site.scope.is_callback:
                return []
        return found

    def innermost_growing_loop(self, site: Located[ir.Node]) -> LoopContext | None:
        return next(iter(self.growing_loops(site)), None)

    def iterations(self, loop: LoopContext, depth: int = 0) -> Size:
        """How often a loop runs its body."""
        if loop.node.item:
            return self.of(loop.node.source, loop.scope, depth)
        bounds = [part for part in ir.walk(loop.node.source) if isinstance(part, ir.Member | ir.Call)]
        return max((self.of(bound, loop.scope, depth) for bound in bounds), default=_UNKNOWN)

    def of(self, node: ir.Node, scope: LexicalScope, depth: int = 0) -> Size:
        def largest(nodes: list[ir.Node]) -> Size:
            return max((self.of(part, scope, depth + 1) for part in nodes), default=_FIXED)

        name = last_name(node)
        match node:
            case _ if depth > _MAX_DEPTH:
                return _UNKNOWN
            case _ if name.isupper():
                return _FIXED
            case ir.Name():
                return self._variable(node, scope, depth + 1)
            case ir.Member():
                return largest([node.owner]) if name in _CONTENTS else _by_name(self._costs, name)
            case ir.Index(key=ir.Operation(operator=":")):
                return _FIXED if is_page(node.key) else largest([node.owner])
            case ir.Loop():
                return largest([node.source])
            case ir.Items():
                return largest([part for item in node.items if isinstance(item, ir.Spread) for part in item.items])
            case ir.Operation():
                return largest(node.operands)
            case ir.Constant() | ir.Text() | ir.Function():
                return _FIXED
            case ir.Call(callee=callee):
                if tables.is_limited(self._costs, node) or (last_name(callee) == "slice" and len(node.arguments) == 2):
                    return _FIXED
                if self._file.is_one_of(self._costs.loads, callee, scope):
                    return Size(_rows(self._costs, node), (node.line,))
                if ir.dotted(callee) in _FUNCTIONS:
                    return largest(node.positional)
                if isinstance(callee, ir.Member) and callee.name in _METHODS:
                    return largest([callee.owner])
                return _by_name(self._costs, last_name(callee))
            case _:
                return _UNKNOWN

    def _variable(self, name: ir.Name, scope: LexicalScope, depth: int) -> Size:
        key = scope.binder(name.id), name.id
        if key not in self._known:
            self._known[key] = _FIXED
            sizes: list[Size] = []
            additions = list(self._additions.get(key, ()))
            for site in scope.bound(name):
                value = site.node.value if isinstance(site.node, ir.Assign) else None
                size = self.of(value, site.scope, depth) if value and not is_empty(value) else _UNKNOWN
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
                if value and site.loops and name.id in names_in(value):
                    additions.append(site)
            for site in additions:
                iterations = (self.iterations(loop, depth) if loop.is_per_item else _UNKNOWN for loop in site.loops)
                size = max(iterations, default=_FIXED)
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
            size = max(sizes, default=_UNKNOWN)
            if size.growth == Growth.UNKNOWN or (size.growth and tables.names_a_handful(self._costs, name.id)):
                size = size._replace(growth=_by_name(self._costs, name.id).growth)
            self._known[key] = size
        return self._known[key]

    @cached_property
    def _additions(self) -> dict[tuple[LexicalScope | None, str], list[Located[ir.Node]]]:
        found = defaultdict[tuple[LexicalScope | None, str], list[Located[ir.Node]]](list)
        changes: list[tuple[Located[ir.Node], ir.Node]] = [(site, site.node.target) for site in self._file.stores]
        for site in self._file.named(_ADDS):
            changes.append((site, site.node.callee if isinstance(site.node.callee, ir.Member) else site.node))
        for site, change in changes:
            holder = change.arguments[:1] if isinstance(change, ir.Call) else change.children()[:1]
            if holder and isinstance(holder[0], ir.Name):
                found[site.scope.binder(holder[0].id), holder[0].id].append(site)
        return found


def _rows(costs: Performance, load: ir.Call) -> Growth:
    table = tables.table_of(costs, load)
    if tables.is_for_one_owner(load):
        return Growth.NAMED if tables.holds_records(costs, table) else Growth.UNKNOWN
    return Growth.UNKNOWN if tables.names_a_handful(costs, table) else Growth.LOADED


def _by_name(costs: Performance, name: str) -> Size:
    return Size(Growth.NAMED) if tables.names_records(costs, name) else _UNKNOWN

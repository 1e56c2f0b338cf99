"""Whether a collection grows with the data, which is what tells waste from a harmless shape."""

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ....codebase.syntax import ir
from ....codebase.syntax.loops import leaves_loop
from . import names
from .shapes import is_empty, is_page, last_name, names_in
from .sites import File, Repeat, Scope, Site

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
    # The lines that show it.
    lines: tuple[int, ...] = ()


_FIXED, _UNKNOWN = Size(Growth.FIXED), Size(Growth.UNKNOWN)


class Sizes:
    def __init__(self, file: File) -> None:
        self._file = file
        self._known: dict[tuple[Scope | None, str], Size] = {}

    def repeats(self, site: Site[ir.Node]) -> list[Repeat]:
        """The loops, innermost first, that may run a site for any number of items."""
        found = [each for each in reversed(site.repeats) if each.is_per_item and self.turns(each).growth]
        for parent in site.scope.above(site.node) if found else ():
            if isinstance(parent, ir.Loop | ir.Function):
                break
            if leaves_loop(parent) and not site.scope.is_callback:
                return []
        return found

    def turns(self, repeat: Repeat, depth: int = 0) -> Size:
        if repeat.loop.item:
            return self.of(repeat.loop.source, repeat.scope, depth)
        bounds = [part for part in ir.walk(repeat.loop.source) if isinstance(part, ir.Member | ir.Call)]
        return max((self.of(each, repeat.scope, depth) for each in bounds), default=_UNKNOWN)

    def of(self, node: ir.Node, scope: Scope, depth: int = 0) -> Size:
        def largest(nodes: list[ir.Node]) -> Size:
            return max((self.of(each, scope, depth + 1) for each in nodes), default=_FIXED)

        name = last_name(node)
        match node:
            case _ if depth > _MAX_DEPTH:
                return _UNKNOWN
            case _ if name.isupper():
                return _FIXED
            case ir.Name():
                return self._variable(node, scope, depth + 1)
            case ir.Member():
                return largest([node.owner]) if name in _CONTENTS else _by_name(name)
            case ir.Index(key=ir.Operation(operator=":")):
                return _FIXED if is_page(node.key) else largest([node.owner])
            case ir.Loop():
                return largest([node.source])
            case ir.Items():
                return largest([part for each in node.items if isinstance(each, ir.Spread) for part in each.items])
            case ir.Operation():
                return largest(node.operands)
            case ir.Constant() | ir.Text() | ir.Function():
                return _FIXED
            case ir.Call(callee=callee):
                if names.is_limited(node) or (last_name(callee) == "slice" and len(node.arguments) == 2):
                    return _FIXED
                if self._file.dialect.loads.search(self._file.spelled(callee, scope)):
                    return Size(_rows(node), (node.line,))
                if ir.dotted(callee) in _FUNCTIONS:
                    return largest(node.positional)
                if isinstance(callee, ir.Member) and callee.name in _METHODS:
                    return largest([callee.owner])
                return _by_name(last_name(callee))
            case _:
                return _UNKNOWN

    def _variable(self, name: ir.Name, scope: Scope, depth: int) -> Size:
        key = scope.binder(name.id), name.id
        if key not in self._known:
            self._known[key] = _FIXED
            sizes: list[Size] = []
            additions = list(self._additions.get(key, ()))
            for site in scope.bound(name):
                value = site.node.value if isinstance(site.node, ir.Assign) else None
                size = self.of(value, site.scope, depth) if value and not is_empty(value) else _UNKNOWN
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
                additions += [site] if value and site.repeats and name.id in names_in(value) else []
            for site in additions:
                turns = (self.turns(each, depth) if each.is_per_item else _UNKNOWN for each in site.repeats)
                size = max(turns, default=_FIXED)
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
            size = max(sizes, default=_UNKNOWN)
            if size.growth == Growth.UNKNOWN or (size.growth and names.names_a_handful(name.id)):
                size = size._replace(growth=_by_name(name.id).growth)
            self._known[key] = size
        return self._known[key]

    @cached_property
    def _additions(self) -> dict[tuple[Scope | None, str], list[Site[ir.Node]]]:
        found = defaultdict[tuple[Scope | None, str], list[Site[ir.Node]]](list)
        changes: list[tuple[Site[ir.Node], ir.Node]] = [(site, site.node.target) for site in self._file.stores]
        for site in self._file.named(_ADDS):
            changes.append((site, site.node.callee if isinstance(site.node.callee, ir.Member) else site.node))
        for site, change in changes:
            holder = change.arguments[:1] if isinstance(change, ir.Call) else change.children()[:1]
            if holder and isinstance(holder[0], ir.Name):
                found[site.scope.binder(holder[0].id), holder[0].id].append(site)
        return found


def _rows(load: ir.Call) -> Growth:
    table = names.table_of(load)
    if names.is_for_one_owner(load):
        return Growth.NAMED if names.holds_records(table) else Growth.UNKNOWN
    return Growth.UNKNOWN if names.names_a_handful(table) else Growth.LOADED


def _by_name(name: str) -> Size:
    return Size(Growth.NAMED) if names.names_records(name) else _UNKNOWN

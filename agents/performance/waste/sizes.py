"""Whether a collection grows with the data. Code that would be slow on a large one is harmless on a fixed one."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir
from ....codebase.syntax.facts import MAX_CHAIN
from ....codebase.syntax.loops import leaves_loop
from . import tables
from .expressions import is_empty, is_page, last_name, names_in
from .file_index import FileIndex, LexicalScope, Located, LoopContext

_ADDS = frozenset("append push unshift extend add insert".split())
# What these return is as long as what they are given.
_METHODS = frozenset(
    "map filter flatMap concat sort toSorted reverse keys values entries items copy all toArray pluck unique "
    "split splitlines strip trim toString json iterator scalars lazy cursor reject sortBy sortByDesc keyBy groupBy "
    "getCollection lean exec populate".split()
)
_FUNCTIONS = frozenset(
    "list tuple set sorted reversed enumerate zip range len count collect array_map array_filter array_keys "
    "array_values array_column array_unique array_merge Object.keys Object.values Object.entries Array.from "
    "Set uniq compact Promise.all".split()
)
_CONTENTS = frozenset("data rows results items length object_list".split())
_SELF = frozenset({"self", "this"})
# A loop over so many items is as good as written out, and one over so many is still short.
_FIXED_UP_TO, _FEW_UP_TO = 5, 12
_VERB = re.compile(r"(?i)get|find|list|fetch|load|all|search|query|read|select")
_FILLS = re.compile(r"Find|Select|Scan|Pluck|All|Related")
_TYPE_NAME = re.compile(r"\b[A-Z]\w+")
_KEY = re.compile(r"(^|_)(id|pk|uuid)$|I[dD]$")
_MAX_DEPTH = 12


class Growth(IntEnum):
    FIXED = 0
    # Things of which somebody sets up a handful.
    FEW = 1
    # What belongs to one record, such as an invoice's lines, or comes with one request.
    PART = 2
    UNKNOWN = 3
    # Its name says that it holds records.
    NAMED = 4
    # It comes from a database, a file or the network.
    LOADED = 5


class Size(NamedTuple):
    growth: Growth
    # The lines that show where the items come from.
    lines: tuple[int, ...] = ()
    is_page: bool = False
    # Whether its items are known to be stored records: a query gave them, or their keys are read.
    has_rows: bool = False
    # For what other files may tell: the calls that gave the items, by line and chain, and the names that they go by.
    calls: tuple[tuple[int, str], ...] = ()
    names: tuple[str, ...] = ()


_FIXED, _UNKNOWN = Size(Growth.FIXED), Size(Growth.UNKNOWN)


def _largest(sizes: list[Size], default: Size = _FIXED) -> Size:
    if len(sizes) < 2:
        return sizes[0] if sizes else default
    calls = dict.fromkeys(call for size in sizes for call in size.calls)
    names = dict.fromkeys(name for size in sizes for name in size.names)
    return max(sizes)._replace(calls=tuple(calls), names=tuple(names))


class Sizes:
    def __init__(self, file: FileIndex) -> None:
        self._file, self._costs = file, file.costs
        self._known: dict[tuple[LexicalScope | None, str], Size] = {}
        self._iterations: dict[LoopContext, Size] = {}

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
        if loop not in self._iterations:
            if loop.node.item:
                size = self.of(loop.node.source, loop.scope, depth)
                for item in ir.bound_names(loop.node.item)[-1:]:
                    size = self._called(size, item, by_plural=False)
                    if not depth and any(_KEY.search(last_name(use)) for use in loop.mentions.get(item, ())):
                        size = size._replace(has_rows=True)
            # A cursor, and then a count of batches.
            elif isinstance(loop.node.source, ir.Call):
                size = Size(Growth.LOADED, has_rows=True)
            elif any(isinstance(part, ir.Operation) and part.operator == "/" for part in ir.walk(loop.node.source)):
                size = _FIXED
            else:
                bounds = [part for part in ir.walk(loop.node.source) if isinstance(part, ir.Member | ir.Call)]
                size = _largest([self.of(bound, loop.scope, depth) for bound in bounds], _UNKNOWN)
            if depth:
                return size
            self._iterations[loop] = size
        return self._iterations[loop]

    def of(self, node: ir.Node, scope: LexicalScope, depth: int = 0) -> Size:
        def largest(nodes: Sequence[ir.Node]) -> Size:
            return _largest([self.of(part, scope, depth + 1) for part in nodes])

        name = last_name(node)
        match node:
            case _ if depth > _MAX_DEPTH:
                return _UNKNOWN
            case _ if name.isupper():
                return _FIXED
            case ir.Name():
                return self._variable(node, scope, depth + 1)
            case ir.Member():
                return largest([node.owner]) if name in _CONTENTS else self._member(node)
            case ir.Index(key=ir.Operation(operator=":", operands=bounds)):
                whole = largest([node.owner])
                return _page(whole, bounds[-1]) if is_page(node.key) else whole
            case ir.Index(key=ir.Text() as key):
                is_few = tables.names_a_handful(self._costs, ir.literal(key) or "")
                return Size(Growth.FEW if is_few else Growth.PART)
            case ir.Loop():
                return largest([node.source])
            case ir.Items():
                return largest([part for item in node.items if isinstance(item, ir.Spread) for part in item.items])
            case ir.Operation():
                return largest(node.operands)
            case ir.Branch():
                return largest([node.then, node.otherwise])
            case ir.Constant() | ir.Text() | ir.Function():
                return _FIXED
            case ir.Call():
                size = self._result(node, scope, largest)
                is_slice = last_name(node.callee) == "slice" and len(node.arguments) == 2
                limit = node.arguments[1] if is_slice else tables.limit_of(self._costs, node)
                return _page(size, limit) if limit else size
            case _:
                return _UNKNOWN

    def _result(self, call: ir.Call, scope: LexicalScope, largest: Callable[[Sequence[ir.Node]], Size]) -> Size:
        callee, name = call.callee, last_name(call.callee)
        if self._file.is_one_of(self._costs.loads, callee, scope):
            return Size(rows_of(self._costs, call), (call.line,), has_rows=True)
        if ir.dotted(callee) in _FUNCTIONS:
            return largest(call.positional)
        made = ((call.line, ir.dotted(callee)[-MAX_CHAIN:]),)
        if isinstance(callee, ir.Member):
            is_built = (
                name in self._costs.builders or name in self._costs.limits or (name == "get" and not call.arguments)
            )
            if name in _METHODS or is_built:
                size = largest([callee.owner])
                return size._replace(calls=size.calls + made)
            if not call.arguments and not _VERB.match(name):
                return self._member(callee)._replace(calls=made)
        # A function that is given loaded rows and fetches none, such as a progress bar, passes them on.
        if not _VERB.match(name) and (given := largest(call.positional[:1])).growth == Growth.LOADED:
            return given
        return self._called(Size(Growth.UNKNOWN, calls=made), name)

    def _member(self, member: ir.Member) -> Size:
        """An account's invoices pile up, and an invoice's lines do not."""
        owner = last_name(member.owner.callee if isinstance(member.owner, ir.Call) else member.owner)
        is_open = owner in _SELF or tables.names_a_container(self._costs, owner)
        return self._called(Size(Growth.UNKNOWN if is_open else Growth.PART), re.sub(r"_set$", "s", member.name))

    def _called(self, size: Size, name: str, *, by_plural: bool = True) -> Size:
        """With what a name adds. That of one item says that there are few, but not that there are many."""
        if size.growth == Growth.FIXED or (size.growth == Growth.LOADED and (size.is_page or not by_plural)):
            return size
        if tables.names_a_handful(self._costs, name) and (by_plural or size.growth < Growth.NAMED):
            return size._replace(growth=Growth.FEW)
        is_named = by_plural and Growth.PART <= size.growth < Growth.NAMED and tables.names_records(self._costs, name)
        return size._replace(growth=Growth.NAMED if is_named else size.growth, names=(*size.names, name))

    def _variable(self, name: ir.Name, scope: LexicalScope, depth: int) -> Size:
        key = scope.binder(name.id), name.id
        if key not in self._known:
            self._known[key] = _FIXED
            sizes: list[Size] = []
            additions = list(self._additions.get(key, ()))
            for site in scope.bound(name):
                size = self._bound(name, site, depth)
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
                if isinstance(site.node, ir.Assign) and site.loops and name.id in names_in(site.node.value):
                    additions.append(site)
            for site in additions:
                size = _largest([self.iterations(loop, depth) if loop.is_per_item else _UNKNOWN for loop in site.loops])
                sizes.append(size._replace(lines=(*size.lines, site.node.line)))
            self._known[key] = self._called(_largest(sizes, _UNKNOWN), name.id)
        return self._known[key]

    def _bound(self, name: ir.Name, site: Located[ir.Node], depth: int) -> Size:
        """What one assignment, parameter or loop gives to a variable."""
        match site.node:
            case ir.Parameter(type=written):
                return Size(Growth.UNKNOWN, names=tuple(_TYPE_NAME.findall(written)[-1:]))
            case ir.Assign(target=ir.Items(items=targets), value=ir.Call(arguments=[ir.Items(items=values)])) if len(
                targets
            ) == len(values) > 1 and name.id in (spelled := list(map(ir.dotted, targets))):
                return self.of(values[spelled.index(name.id)], site.scope, depth)
            case ir.Assign(value=value) if is_empty(value) or (type(value) is ir.Items and not value.items):
                fillers = self._fillers(name, site.scope) if site.node.type or site.node.cast else ()
                return Size(Growth.UNKNOWN, calls=fillers) if fillers or is_empty(value) else _FIXED
            case ir.Assign(value=ir.Call(callee=ir.Name(id="make"))):
                fillers = self._fillers(name, site.scope)
                return Size(Growth.UNKNOWN, calls=fillers)
            case ir.Assign(value=value):
                return self.of(value, site.scope, depth)
            case _:
                return _UNKNOWN

    def _fillers(self, name: ir.Name, scope: LexicalScope) -> tuple[tuple[int, str], ...]:
        """The methods that may fill an empty list which they are given, as in `db.Find(&rows)`."""
        calls = (scope.parents.get(id(mention)) for mention in scope.mentions[name.id])
        return tuple(
            (call.line, ir.dotted(call.callee)[-MAX_CHAIN:])
            for call in calls
            if isinstance(call, ir.Call) and isinstance(call.callee, ir.Member) and _FILLS.match(call.callee.name)
        )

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


def rows_of(costs: Performance, load: ir.Call) -> Growth:
    table, owners = tables.table_of(costs, load), tables.owners_in(costs, load)
    if relation := tables.relation_in(costs, load):
        table, owner = relation.name, last_name(relation.owner)
        owners = [] if owner in _SELF else [owner]
    if tables.is_for_one_row(costs, load):
        return Growth.FIXED
    if tables.names_a_handful(costs, table):
        return Growth.FEW
    if all(tables.names_a_container(costs, owner) for owner in owners):
        return Growth.LOADED
    return Growth.NAMED if tables.holds_records(costs, table) else Growth.PART


def _page(whole: Size, limit: ir.Node) -> Size:
    growth = whole.growth
    if isinstance(limit, ir.Constant) and limit.text.isdecimal() and (count := int(limit.text)) <= _FEW_UP_TO:
        growth = min(growth, Growth.FIXED if count <= _FIXED_UP_TO else Growth.FEW)
    elif whole.has_rows and growth:
        # Whoever asks for a page expects many rows, whatever their table is called.
        growth = Growth.LOADED
    return whole._replace(growth=growth, is_page=True)

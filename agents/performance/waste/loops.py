"""What the search for queries in loops has to know about a file's loops."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from ....codebase.syntax import ir
from ....codebase.syntax.facts import MAX_CHAIN
from ....codebase.syntax.loops import is_batched
from .expressions import chain_end, last_name, names_in, root_of
from .file_index import FileIndex, Located, LoopContext
from .sizes import Size, Sizes


class LoopCall(NamedTuple):
    line: int
    # The chain that is called.
    name: str
    # Whether it differs from one item to the next, and whether only some items get to it.
    varies: bool = True
    is_conditional: bool = False
    # Whether the item itself is its object, or one of its arguments.
    is_on_item: bool = False
    takes_item: bool = False


class LoopSummary(NamedTuple):
    """A loop that may run for any number of items."""

    line: int
    size: Size
    # The call that fetched its items.
    query: str
    # Those in no such loop further in.
    calls: tuple[LoopCall, ...]
    # The line of the next such loop around it, or 0.
    outer: int
    # Whether all iterations run at once.
    is_parallel: bool


def loop_summaries(file: FileIndex) -> Iterator[LoopSummary]:
    sizes, calls = Sizes(file), defaultdict[LoopContext, list[LoopCall]](list)
    outers: dict[LoopContext, int] = {}
    for site in chain(*file.calls.values(), file.applied):
        loops = sizes.growing_loops(site) if site.loops else []
        if not loops or _is_batched(site, loops[0]) or site.scope.is_rare(site.node):
            continue
        calls[loops[0]].append(_call(file, site, loops[0]))
        outers |= {loop: outer.node.line for loop, outer in pairwise(loops)}
        outers.setdefault(loops[-1], 0)
    for loop, outer in sorted(outers.items(), key=lambda entry: entry[0].node.line):
        size, source = sizes.iterations(loop), loop.scope.value(loop.node.source)
        if not size.lines and source is not loop.node.source:
            size = size._replace(lines=(source.line,))
        is_parallel = isinstance(loop.node.body, ir.Function)
        yield LoopSummary(loop.node.line, size, ir.dotted(source), tuple(sorted(calls[loop])), outer, is_parallel)


def _is_batched(site: Located[ir.Call], loop: LoopContext) -> bool:
    return any(is_batched(inner.node) for inner in site.loops[site.loops.index(loop) + 1 :])


def _call(file: FileIndex, site: Located[ir.Call], loop: LoopContext) -> LoopCall:
    call, items = site.node, ir.bound_names(loop.node.item) if loop.node.item else []
    parents = list(takewhile(lambda parent: parent is not loop.node, site.scope.above(call)))
    is_conditional = any(
        isinstance(parent, ir.Arm) or (isinstance(parent, ir.Branch) and parent.test is not child)
        for child, parent in pairwise([call, *parents])
    )
    whole = chain_end(parents, call)
    takes_item = any(ir.dotted(argument) in items for argument in call.arguments)
    return LoopCall(
        call.line,
        ir.dotted(call.callee)[-MAX_CHAIN:],
        takes_item or _varies(site, loop, whole) or _is_built_on(file, site, loop, whole),
        is_conditional,
        isinstance(call.callee, ir.Member) and ir.dotted(root_of(call.callee)) in items,
        takes_item,
    )


def _is_built_on(file: FileIndex, site: Located[ir.Call], loop: LoopContext, query: ir.Node) -> bool:
    """Whether the loop adds to a query before running it, so that it is not known to be the same each time."""
    held = site.scope.parents.get(id(query))
    uses = loop.mentions.get(ir.dotted(held.target), ()) if isinstance(held, ir.Assign) else ()
    return any(last_name(use) in file.costs.builders for use in uses)


def _varies(site: Located[ir.Call], loop: LoopContext, node: ir.Node) -> bool:
    # A cursor's loop has no item, and any variable may be filled from its current row.
    if loop is not site.loops[-1] or (loop.node.item is None and ir.Assign not in map(type, ir.walk(loop.node.source))):
        return True
    return any(name in loop.assigned or ir.Assign in map(type, loop.mentions.get(name, ())) for name in names_in(node))

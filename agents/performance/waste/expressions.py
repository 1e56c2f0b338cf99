"""Small questions about one expression."""

from collections.abc import Iterable, Iterator

from ....codebase.syntax import ir
from ....config.wording import code

_VIEWS = frozenset("enumerate list sorted reversed Object.keys Object.values Object.entries".split())


def last_name(node: ir.Node) -> str:
    return node.name if type(node) is ir.Member else node.id if type(node) is ir.Name else ""


def links(node: ir.Node) -> Iterator[ir.Node]:
    """The parts of a chain, from its end to its start."""
    yield node
    while isinstance(node, ir.Member | ir.Index | ir.Call) or (type(node) is ir.Spread and node.items):
        yield (node := node.children()[0])


def root_of(node: ir.Node) -> ir.Node:
    return list(links(node))[-1]


def chain_end(parents: Iterable[ir.Node], node: ir.Node) -> ir.Node:
    """The whole chain that a node starts, given the nodes above it."""
    for parent in parents:
        if not isinstance(parent, ir.Member | ir.Call) or parent.children()[0] is not node:
            break
        node = parent
    return node


def names_in(node: ir.Node) -> set[str]:
    """The variables and fields that an expression takes from around it."""
    parts = list(ir.walk(node))
    own = {part.name for part in parts if isinstance(part, ir.Parameter)}
    return {ir.dotted(part) for part in parts if isinstance(part, ir.Name | ir.Member)} - own


def sole(node: ir.Node) -> ir.Node:
    """The only statement of a block, or the value that it returns."""
    match node:
        case ir.Group(items=[only]) if type(node) is ir.Group:
            return sole(only)
        case ir.Exit(kind="return", value=value):
            return sole(value)
        case _:
            return node


def is_empty(node: ir.Node) -> bool:
    return type(node) is ir.Group and not node.items


def is_page(key: ir.Node) -> bool:
    """Whether a slice takes a few items. The IR does not tell `[:10]` from `[10:]`, which is far rarer."""
    match key:
        case ir.Operation(operator=":", operands=[ir.Constant(text=bound)]):
            return bound not in ("0", "1", "2")
        case ir.Operation(operator=":", operands=[_, end]):
            return not (isinstance(end, ir.Group) or (isinstance(end, ir.Operation) and end.operator == "-"))
        case _:
            return False


def shown(node: ir.Node, otherwise: str = "this call") -> str:
    chain = ir.dotted(node)
    return otherwise if "?" in chain else code(chain)


def for_each(loop: ir.Loop) -> str:
    source = loop.source
    while isinstance(source, ir.Call) and ir.dotted(source.callee) in _VIEWS and source.arguments:
        source = source.arguments[0]
    is_named = loop.item and "?" not in ir.dotted(source) and ir.dotted(source) not in ("range()", "zip()")
    return f"for each item of {shown(source)}" if is_named else "on each turn of the loop"

"""Small questions about one expression."""

from collections.abc import Iterator

from ....codebase import form
from ...wording import code

_VIEWS = frozenset("enumerate list sorted reversed Object.keys Object.values Object.entries".split())


def last_name(node: form.Node) -> str:
    return node.name if type(node) is form.Member else node.id if type(node) is form.Name else ""


def links(node: form.Node) -> Iterator[form.Node]:
    """The parts of a chain, from its end to its start."""
    yield node
    while isinstance(node, form.Member | form.Index | form.Call) or (type(node) is form.Spread and node.items):
        yield (node := node.children()[0])


def root_of(node: form.Node) -> form.Node:
    return list(links(node))[-1]


def names_in(node: form.Node) -> set[str]:
    """The variables and fields that an expression takes from around it."""
    parts = list(form.walk(node))
    own = {part.name for part in parts if isinstance(part, form.Parameter)}
    return {form.dotted(part) for part in parts if isinstance(part, form.Name | form.Member)} - own


def sole(node: form.Node) -> form.Node:
    """The only statement of a block, or the value that it returns."""
    match node:
        case form.Group(items=[only]) if type(node) is form.Group:
            return sole(only)
        case form.Exit(kind="return", value=value):
            return sole(value)
        case _:
            return node


def is_empty(node: form.Node) -> bool:
    return type(node) is form.Group and not node.items


def is_page(key: form.Node) -> bool:
    """Whether a slice takes a few items. The form does not tell `[:10]` from `[10:]`, which is far rarer."""
    match key:
        case form.Operation(operator=":", operands=[form.Constant(text=bound)]):
            return bound not in ("0", "1", "2")
        case form.Operation(operator=":", operands=[_, end]):
            return not (isinstance(end, form.Group) or (isinstance(end, form.Operation) and end.operator == "-"))
        case _:
            return False


def shown(node: form.Node, otherwise: str = "this call") -> str:
    chain = form.dotted(node)
    return otherwise if "?" in chain else code(chain)


def for_each(loop: form.Loop) -> str:
    source = loop.source
    while isinstance(source, form.Call) and form.dotted(source.callee) in _VIEWS and source.arguments:
        source = source.arguments[0]
    is_named = loop.item and "?" not in form.dotted(source) and form.dotted(source) not in ("range()", "zip()")
    return f"for each item of {shown(source)}" if is_named else "on each turn of the loop"

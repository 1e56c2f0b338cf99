"""Keeping a tree shallow, so that every analysis may walk it by recursion.

A grammar nests what a reader sees as a list: each `else if`, `+` or `.call()` lies one level below the one before it.
Long chains of these are rewritten to mean the same with little depth. What is still too deep is cut off, as a gap.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, cast

from . import ir
from .gaps import Gap

# An analysis takes up to four frames for each level, and Python allows 1,000.
MAX_DEPTH = 150
# Shorter chains stay as they are written, which is how rules expect them.
_LONG = 40
_LONG_CALL_CHAIN = 60
_SAME_PRECEDENCE = {"-": "+", "/": "*", "%": "*", "//": "*", ">>": "<<"}


def is_shallow(root: ir.Node) -> bool:
    """Whether it is too shallow to hold a long chain, which is quicker to see than to look for one."""
    level = [root]
    for _ in range(_LONG):
        level = [child for node in level if type(node) is not ir.Name for child in node.children()]
        if not level:
            return True
    return False


def flatten(root: ir.Node) -> list[Gap]:
    """Change a tree in place, and return what was cut off."""
    gaps: list[Gap] = []
    pending: list[tuple[ir.Node, int, ir.Function | None]] = [(root, 1, None)]

    def placed(child: object, depth: int, function: ir.Function | None) -> object:
        if not isinstance(child, ir.Node) or type(child) is ir.Name:
            return child
        # A parameter is the one child for which nothing else can stand.
        if depth > MAX_DEPTH and not isinstance(child, ir.Parameter) and any(_parts(child)):
            gaps.append(_gap(child, function))
            return ir.Group(child.line, [])
        child = _flat(child)
        pending.append((child, depth, function))
        return child

    while pending:
        node, depth, function = pending.pop()
        function = node if isinstance(node, ir.Function) else function
        for name in node.__struct_fields__:
            value = getattr(node, name)
            if isinstance(value, ir.Node):
                setattr(node, name, placed(value, depth + 1, function))
            elif isinstance(value, list):
                setattr(node, name, [placed(item, depth + 1, function) for item in cast("list[object]", value)])
    return gaps


def _parts(node: ir.Node) -> Iterator[ir.Node]:
    """Its children, and also those that are not evaluated, such as a loop's item."""
    for name in node.__struct_fields__:
        value: Any = getattr(node, name)
        items = cast("list[object]", value) if isinstance(value, list) else [value]
        yield from (item for item in items if isinstance(item, ir.Node))


def _gap(cut: ir.Node, function: ir.Function | None) -> Gap:
    if function:
        return Gap(function.line, function.end, "too deep nesting", True)
    lines = [node.line for node in ir.everything(cut)]
    return Gap(min(lines), max(lines), "too deep nesting", False)


def _flat(node: ir.Node) -> ir.Node:
    if type(node) is ir.Branch:
        return _else_ifs(node) or node
    if type(node) is ir.Arm and (chain := _else_ifs(node)):
        return ir.Arm(node.line, [chain])
    if type(node) is ir.Group:
        return _groups(node)
    if type(node) is ir.Operation and len(node.operands) > 1:
        return _operations(node)
    return _calls(node) if _receiver(node) else node


def _else_ifs(head: ir.Node) -> ir.Node | None:
    """Where an `if` is lowered to an Arm, its `else` is that Arm's last item."""
    links: list[ir.Node] = []
    rest = head
    while True:
        if type(rest) is ir.Branch:
            links.append(rest)
            rest = rest.otherwise
        elif (type(rest) is ir.Group or type(rest) is ir.Arm) and rest.items:
            links.append(rest)
            rest = rest.items[-1]
        else:
            break
    if len(links) < _LONG:
        return None
    items: list[ir.Node] = []
    for link in links:
        if isinstance(link, ir.Branch):
            items.append(ir.Branch(link.line, link.test, link.then, ir.Group(link.line, [])))
        elif isinstance(link, ir.Group) and len(link.items) > 1:
            items.append(type(link)(link.line, link.items[:-1]))
    return ir.ElseIfChain(head.line, [*items, rest])


def _operations(head: ir.Operation) -> ir.Node:
    kind = _SAME_PRECEDENCE.get(head.operator, head.operator)
    links = [head]
    while type(left := links[-1].operands[0]) is ir.Operation and len(left.operands) > 1:
        if _SAME_PRECEDENCE.get(left.operator, left.operator) != kind:
            break
        links.append(left)
    if len(links) < _LONG:
        return head
    operands = [links[-1].operands[0], *(operand for link in reversed(links) for operand in link.operands[1:])]
    if kind in ("and", "or"):
        return _balanced(kind, operands)
    return ir.Operation(head.line, " ".join(sorted({link.operator for link in links})), operands)


def _groups(head: ir.Group) -> ir.Node:
    """Where operators have no step of their own, `a + b + c` is a group in a group, on either side."""
    items: list[ir.Node] = []
    pending: list[tuple[ir.Node, int]] = [(head, 0)]
    deepest = 0
    while pending:
        node, depth = pending.pop()
        if type(node) is ir.Group and node.items:
            pending += [(item, depth + 1) for item in reversed(node.items)]
        else:
            items.append(node)
            deepest = max(deepest, depth)
    return head if deepest < _LONG else ir.Group(head.line, items)


def _balanced(operator: str, operands: list[ir.Node]) -> ir.Node:
    """`(a or b) or (c or d)` stops at the same operand as `a or b or c or d`, and has the same value."""
    if len(operands) == 1:
        return operands[0]
    middle = len(operands) // 2
    halves = [_balanced(operator, operands[:middle]), _balanced(operator, operands[middle:])]
    return ir.Operation(operands[0].line, operator, halves)


def _receiver(node: ir.Node) -> ir.Node | None:
    if type(node) is ir.Call:
        return node.callee
    return node.owner if type(node) is ir.Member or type(node) is ir.Index else None


def _calls(head: ir.Node) -> ir.Node:
    """`a.b().c().d()` becomes `t = a.b(); t = t.c(); t.d()`, with many links in each step."""
    links = [head]
    while inner := _receiver(links[-1]):
        links.append(inner)
    if len(links) < _LONG_CALL_CHAIN:
        return head
    links.reverse()
    # The variable is spelled as the chain begins, so that `app.get(…).get(…)` registers routes to its end.
    start = next((at for at, link in enumerate(links[:5]) if type(link) is ir.Call), 1)
    name = ir.dotted(links[max(start - 2, 0)]) + ir.CHAIN_SO_FAR
    steps: list[ir.Node] = []
    length = 0
    for inner, link in pairwise(links):
        length += 1
        # A method stays with its call.
        if length >= _LONG and not (type(link) is ir.Call and type(inner) is ir.Member):
            steps.append(ir.Assign(inner.line, ir.Name(inner.line, name), inner, declares=True))
            setattr(link, "callee" if type(link) is ir.Call else "owner", ir.Name(inner.line, name))
            length = 0
    return ir.Group(links[0].line, [*steps, head])

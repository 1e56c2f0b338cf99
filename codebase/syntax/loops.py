"""Recognising code that runs once for each item of a collection whose size the source does not fix."""

import re
from typing import NamedTuple

from . import ir

_CALLBACK_METHODS = frozenset({"forEach", "map", "flatMap", "each", "for_each"})
_CALLBACK_FUNCTIONS = frozenset({"array_map", "array_walk"})
# Going through batches or retries is how a per-item cost is avoided or bounded, and a timer is no collection.
_BATCHES = re.compile(r"chunk|batch|partition|retr(y|ies)|attempt|^tick(er)?$", re.IGNORECASE)
# The items of one batch are items like any other.
_ONE_BATCH = re.compile(r"(chunk|batch)$", re.IGNORECASE)
_TAKES_NEXT = frozenset({"pop", "popleft", "shift"})
_CURSORS = re.compile(r"^rows?\.(Next|next)\(\)$|^(rs|resultSet)\.next\(\)$")
_SIZES = re.compile(r"\.(length|size\(\))$|^(len|count)\(\)$")


class Iteration(NamedTuple):
    line: int
    source: ir.Node
    body: ir.Node


def iteration(node: ir.Node) -> Iteration | None:
    """Return the iteration that a loop, or a call such as `items.forEach(...)`, stands for."""
    if isinstance(node, ir.Loop):
        header = [ir.dotted(part) for part in ir.walk(node.source)]
        counts = any(isinstance(part, ir.Assign) for part in ir.walk(node.source))
        is_counted = any(_CURSORS.match(chain) or (counts and _SIZES.search(chain)) for chain in header)
        if node.item is None and not is_counted and not _empties_queue(node, header):
            return None
        names = ir.bound_names(node.item) if node.item else []
        found = Iteration(node.line, node.source, node.body)
    elif isinstance(node, ir.Call):
        if ir.Function not in map(type, node.arguments):
            return None
        callback = next(argument for argument in node.arguments if isinstance(argument, ir.Function))
        if isinstance(node.callee, ir.Member) and node.callee.name in _CALLBACK_METHODS:
            source = node.callee.owner
        elif ir.dotted(node.callee) in _CALLBACK_FUNCTIONS:
            source = next((argument for argument in node.arguments if argument is not callback), node.callee)
        else:
            return None
        names = [parameter.name for parameter in callback.parameters]
        found = Iteration(node.line, source, callback)
    else:
        return None
    if not _is_one_batch(found.source):
        names += [part.id for part in ir.walk(found.source) if isinstance(part, ir.Name)]
    names += [part.name for part in ir.walk(found.source) if isinstance(part, ir.Member) and part.name == "Tick"]
    return None if _is_fixed(found.source) or any(_BATCHES.search(name) for name in names) else found


def _is_one_batch(source: ir.Node) -> bool:
    return isinstance(source, ir.Name) and _ONE_BATCH.search(source.id) is not None


def _empties_queue(loop: ir.Loop, header: list[str]) -> bool:
    """As in `while pending: node = pending.pop()`."""
    match loop.body.items[0] if type(loop.body) is ir.Group and loop.body.items else loop.body:
        case ir.Assign(value=ir.Call(callee=ir.Member(owner=queue, name=method))):
            return method in _TAKES_NEXT and ir.dotted(queue) in header
        case _:
            return False


def is_batched(loop: ir.Loop) -> bool:
    named = (loop.item,) if _is_one_batch(loop.source) else (loop.source, loop.item)
    parts = (part for node in named if node for part in ir.walk(node))
    return any(isinstance(part, ir.Name) and _BATCHES.search(part.id) for part in parts)


def leaves_loop(block: ir.Node) -> bool:
    """Whether a block ends its loop, and so runs at most once."""
    last = ir.final_exit(block)
    return last is not None and last.kind != "continue"


def _is_fixed(source: ir.Node) -> bool:
    match source:
        case ir.Items():
            return ir.Spread not in map(type, source.items)
        case ir.Constant() | ir.Text():
            return True
        case ir.Name():
            return source.id.isupper()
        case ir.Member():
            return source.name.isupper()
        case ir.Call(callee=ir.Member(name="items" | "keys" | "values", owner=owner), arguments=[]):
            return _is_fixed(owner)
        case ir.Call(arguments=[_, _, _]) if ir.dotted(source.callee) == "range":
            return True
        case ir.Call() if ir.dotted(source.callee) in ("range", "enumerate", "Object.keys", "Object.entries"):
            return all(_is_fixed(argument) for argument in source.arguments)
        case _:
            return False

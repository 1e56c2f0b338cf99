"""Recognising code that runs once for each item of a collection whose size the source does not fix."""

import re
from typing import NamedTuple

from . import form

_CALLBACK_METHODS = frozenset({"forEach", "map", "flatMap", "each", "for_each"})
_CALLBACK_FUNCTIONS = frozenset({"array_map", "array_walk"})
# Going through batches or retries is how a per-item cost is avoided or bounded, and a timer is no collection.
_BATCHES = re.compile(r"chunk|batch|partition|retr(y|ies)|attempt|^tick(er)?$", re.IGNORECASE)
_CURSORS = re.compile(r"^rows?\.(Next|next)\(\)$|^(rs|resultSet)\.next\(\)$")
_SIZES = re.compile(r"\.(length|size\(\))$|^(len|count)\(\)$")


class Iteration(NamedTuple):
    line: int
    source: form.Node
    body: form.Node


def iteration(node: form.Node) -> Iteration | None:
    """Return the iteration that a loop, or a call such as `items.forEach(...)`, stands for."""
    if isinstance(node, form.Loop):
        header = [form.dotted(part) for part in form.walk(node.source)]
        counts = any(isinstance(part, form.Assign) for part in form.walk(node.source))
        if node.item is None and not any(_CURSORS.match(s) or (counts and _SIZES.search(s)) for s in header):
            return None
        names = form.bound_names(node.item) if node.item else []
        found = Iteration(node.line, node.source, node.body)
    elif isinstance(node, form.Call):
        if form.Function not in map(type, node.arguments):
            return None
        callback = next(argument for argument in node.arguments if isinstance(argument, form.Function))
        if isinstance(node.callee, form.Member) and node.callee.name in _CALLBACK_METHODS:
            source = node.callee.owner
        elif form.dotted(node.callee) in _CALLBACK_FUNCTIONS:
            source = next((argument for argument in node.arguments if argument is not callback), node.callee)
        else:
            return None
        names = [parameter.name for parameter in callback.parameters]
        found = Iteration(node.line, source, callback)
    else:
        return None
    names += [part.id for part in form.walk(found.source) if isinstance(part, form.Name)]
    names += [part.name for part in form.walk(found.source) if isinstance(part, form.Member) and part.name == "Tick"]
    return None if _is_fixed(found.source) or any(_BATCHES.search(name) for name in names) else found


def is_batched(loop: form.Loop) -> bool:
    parts = (part for node in (loop.source, loop.item) if node for part in form.walk(node))
    return any(isinstance(part, form.Name) and _BATCHES.search(part.id) for part in parts)


def leaves_loop(block: form.Node) -> bool:
    """Whether a block ends its loop, and so runs at most once."""
    last = form.final_exit(block)
    return last is not None and last.kind != "continue"


def _is_fixed(source: form.Node) -> bool:
    match source:
        case form.Items() | form.Constant() | form.Text():
            return True
        case form.Name():
            return source.id.isupper()
        case form.Member():
            return source.name.isupper()
        case form.Call(callee=form.Member(name="items" | "keys" | "values", owner=owner), arguments=[]):
            return _is_fixed(owner)
        case form.Call(arguments=[_, _, _]) if form.dotted(source.callee) == "range":
            return True
        case form.Call() if form.dotted(source.callee) in ("range", "enumerate", "Object.keys", "Object.entries"):
            return all(_is_fixed(argument) for argument in source.arguments)
        case _:
            return False

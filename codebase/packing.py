"""Trees as JSON, for other processes and for the cache. Reading one takes a fraction of the time of parsing again."""

import json
from dataclasses import fields
from operator import attrgetter
from typing import Any

from . import form
from .analysis import Tree

# A node is an object of one member: its kind after a sign that no name in an import begins with, and its fields.
_KINDS: dict[str, type[form.Node]] = {
    f"={name}": kind for name, kind in vars(form).items() if isinstance(kind, type) and issubclass(kind, form.Node)
}
_WRITERS = {kind: (name, attrgetter(*(each.name for each in fields(kind)))) for name, kind in _KINDS.items()}


def pack(tree: Tree) -> bytes | None:
    """None when the tree is too deep."""
    try:
        return json.dumps(tree, default=_written, check_circular=False, separators=(",", ":")).encode()
    except RecursionError:
        return None


def unpack(packed: bytes) -> Tree | None:
    """None when it is damaged, or too deep for what is left of the stack."""
    try:
        return Tree(*json.loads(packed, object_pairs_hook=_read))
    except (RecursionError, TypeError, ValueError):
        return None


def _written(node: form.Node) -> dict[str, object]:
    name, values = _WRITERS[type(node)]
    return {name: values(node)}


def _read(members: list[tuple[str, Any]]) -> object:
    if not members or (kind := _KINDS.get(members[0][0])) is None:
        return dict(members)
    node = kind(*members[0][1])
    if type(node) is form.Parameter:
        node.keys = tuple(node.keys)
    return node

"""Trees as JSON, for other processes and for the cache. Reading one takes a fraction of the time of parsing again."""

from msgspec import json

from .analysis import Tree, decoded


def pack(tree: Tree) -> bytes | None:
    """None when the tree is too deep."""
    try:
        return json.encode(tree)
    except RecursionError:
        return None


def unpack(packed: bytes) -> Tree | None:
    """None when it is damaged, or too deep for what is left of the stack."""
    try:
        return decoded(packed, Tree)
    except (RecursionError, ValueError):
        return None

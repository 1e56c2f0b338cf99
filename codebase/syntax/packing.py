"""Trees as JSON, for other processes and for the cache. Reading one takes a fraction of the time of parsing again."""

from msgspec import json

from .analysis import Tree, decoded


def pack(tree: Tree) -> bytes:
    return json.encode(tree)


def unpack(packed: bytes) -> Tree | None:
    """None when it is damaged."""
    try:
        return decoded(packed, Tree)
    except (RecursionError, ValueError):
        return None

"""Trees as bytes, for the way from the process that parsed a file to those that follow data through it.

Unpacking takes a tenth of the time of parsing again. These bytes are pickles, so they never go to the disk.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from . import form
from .analysis import Tree


def pack(tree: Tree) -> bytes:
    """Empty when the tree is too deep."""
    pickler = pickle.Pickler(packed := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    try:
        pickler.dump(tree)
    except RecursionError:
        return b""
    return packed.getvalue()


def unpack(packed: bytes) -> Tree:
    return pickle.loads(packed)


def _reducer(kind: type[form.Node]) -> Callable[[form.Node], tuple[Any, ...]]:
    """Pickle's own way with slots takes several times as long."""
    values = attrgetter(*(each.name for each in fields(kind)))
    return lambda node: (kind, values(node))


def _kinds(kind: type[form.Node]) -> list[type[form.Node]]:
    return [each for below in kind.__subclasses__() for each in (below, *_kinds(below))]


_REDUCERS: dict[type, Any] = {kind: _reducer(kind) for kind in _kinds(form.Node)}

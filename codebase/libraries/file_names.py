"""Matching one file's calls against packs, for an analysis whose result has to follow from that file alone."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import TypeVar

from ..semantic.resolver import Resolver
from ..semantic.sources import SingleFile
from ..syntax import ir
from ..syntax.analysis import Tree
from ..syntax.facts import MAX_CHAIN
from .format.calls import Calls
from .loading import Packs
from .results import library_results

C = TypeVar("C", bound=Calls)


class FileNames:
    def __init__(self, tree: Tree, packs: Packs) -> None:
        self._tree, self._packs = tree, packs

    def first(self, entries: Iterable[C], callee: ir.Node) -> C | None:
        """The first entry that has what is called."""
        name = callee.name if type(callee) is ir.Member else callee.id if type(callee) is ir.Name else ""
        for entry in entries:
            if name in entry.last_names and entry.match(ir.dotted(callee), partial(self.qualified, callee)):
                return entry
        return None

    def qualified(self, node: ir.Node) -> str:
        return self._resolver.resolve("", node.line, ir.dotted(node)[-MAX_CHAIN:]).library

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(SingleFile(self._tree), library_results(self._packs))

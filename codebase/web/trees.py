"""The syntax trees of the few files whose facts do not say enough, and the functions in them."""

from ..dataflow.cross_file import shared_cross_file
from ..program import Program
from ..syntax import ir
from ..syntax.lookup import grouped


class SyntaxTrees:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._roots: dict[str, ir.Node] = {}
        self._definitions: dict[str, dict[int, list[ir.Definition]]] = {}
        self._assignments: dict[str, dict[int, ir.Assign]] = {}

    def root(self, path: str) -> ir.Node:
        if path not in self._roots:
            self._roots[path] = shared_cross_file(self._program).tree(path).root
        return self._roots[path]

    def definition(self, path: str, first: int, last: int) -> ir.Definition | None:
        """The outermost function or class that ends on the last of some lines and begins within them."""
        if path not in self._definitions:
            definitions = (node for node in ir.walk(self.root(path)) if isinstance(node, ir.Definition))
            self._definitions[path] = grouped(definitions, lambda definition: [definition.end])
        return next((node for node in self._definitions[path].get(last, ()) if node.line >= first), None)

    def assignment(self, path: str, line: int) -> ir.Assign | None:
        """The first whose target is on a line."""
        if path not in self._assignments:
            nodes = [node for node in ir.everything(self.root(path)) if type(node) is ir.Assign]
            self._assignments[path] = {node.target.line: node for node in reversed(nodes)}
        return self._assignments[path].get(line)


def shared_trees(program: Program) -> SyntaxTrees:
    return program.remembered(SyntaxTrees, lambda: SyntaxTrees(program))

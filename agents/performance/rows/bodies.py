"""What the text of one function shows: where its variables come from, and which of its queries never run."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir

_ADDING = frozenset({"append", "extend", "insert"})


class Body:
    def __init__(self, function: ir.Function | None, costs: Performance) -> None:
        self._costs = costs
        self._nodes = ir.everything(function.body) if function else []
        self.parameters = {parameter.name for parameter in function.parameters} if function else set[str]()

    @cached_property
    def sources(self) -> dict[str, list[ir.Node]]:
        """By variable: all that is assigned or added to it."""
        found = defaultdict[str, list[ir.Node]](list)
        for node in self._nodes:
            match node:
                case ir.Assign(target=ir.Name(id=name) | ir.Index(owner=ir.Name(id=name))):
                    found[name].append(node.value)
                case ir.Call(callee=ir.Member(owner=ir.Name(id=name), name=method)) if method in _ADDING:
                    found[name] += node.arguments[-1:]
                case _:
                    pass
        return dict(found)

    def whole_chain(self, call: ir.Call) -> ir.Call:
        """The last call of the chain that a call is a part of."""
        return self._chain_ends.get(id(call), call)

    def behind(self, node: ir.Node) -> Iterator[ir.Node]:
        """The parts of an expression, and those of the expressions that its variables come from."""
        pending, seen = [node], set[str]()
        for current in pending:
            for part in ir.walk(current):
                yield part
                if isinstance(part, ir.Name) and part.id not in seen:
                    seen.add(part.id)
                    pending += self.sources.get(part.id, ())

    def is_subquery(self, call: ir.Call) -> bool:
        """Whether a call builds a query that only ever becomes a part of another."""
        whole = self.whole_chain(call)
        if not self._embedded or id(whole) in self._embedded:
            return bool(self._embedded)
        name = next((name for name, values in self.sources.items() if any(whole is one for one in values)), "")
        own = {id(node.target) for node in self._nodes if isinstance(node, ir.Assign)}
        own |= {id(head_of(value)) for value in self.sources.get(name, ())}
        reads = {id(node) for node in self._nodes if isinstance(node, ir.Name) and node.id == name} - own
        return bool(reads) and reads <= self._embedded

    @cached_property
    def _chain_ends(self) -> dict[int, ir.Call]:
        ends: dict[int, ir.Call] = {}
        # A call comes before those on which it is made.
        for node in self._nodes:
            if isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
                ends[id(node.callee.owner)] = ends.get(id(node), node)
        return ends

    @cached_property
    def _embedded(self) -> set[int]:
        """The chains that are given to another query, and the variables at which they begin."""
        given: list[ir.Node] = []
        for node in self._nodes:
            if isinstance(node, ir.Pair) and node.key in self._costs.subquery_options:
                given.append(node.value)
            elif isinstance(node, ir.Call) and ir.dotted(node.callee).rpartition(".")[2] in self._costs.subqueries:
                given += [argument.value if isinstance(argument, ir.Pair) else argument for argument in node.arguments]
        return {id(part) for node in given for part in (node, head_of(node))}


def head_of(node: ir.Node) -> ir.Node:
    """What a chain of members and their calls begins with."""
    while isinstance(owner := node.callee if isinstance(node, ir.Call) else node, ir.Member):
        node = owner.owner
    return node

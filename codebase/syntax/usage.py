"""How one file calls things: what each call is given, and what becomes of its result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

from . import ir
from .analysis import Analysis, Tree

Shape = Literal["text", "built", "number", "constant", "list", "wrapped", "variable", "other"]
# A call's result is used, or it is a statement: one after which its branch leaves the function or the loop, one that
# ends a branch while the function goes on, or any other.
Ending = Literal["used", "leaves", "falls through", "statement"]

OWN_OBJECT = frozenset({"self", "this", "cls", "static", "parent", "super"})
TESTED, HANDED_ON = "?", "^"
_MAX_TEXT = 60
_COMPARISONS = frozenset({"==", "!=", "===", "!==", "<", ">", "<=", ">=", "is", "is not", "not", "??"})
_FORMATS = re.compile(r"(?i)(^|\.)(sprintf|format)$")
_ROOT = re.compile(r"\w*")


class Argument(NamedTuple):
    # A position or a keyword. With `[]` after it, any value of the map that is given there.
    slot: str
    shape: Shape
    # The literal, the name, or the function that wraps a literal.
    text: str
    line: int


class Call(NamedTuple):
    name: str
    line: int
    arguments: tuple[Argument, ...] = ()
    # Whether its chain begins with a variable, and not with something imported or built in.
    is_on_variable: bool = False
    # The variable that takes its result.
    bound: str = ""
    # What is then done with that: `?` tested, `?.a` a member tested, `.a` a method called for its effect,
    # `>f` given to a function that is called for its effect, `^` returned or stored.
    fates: tuple[str, ...] = ()
    ending: Ending = "used"

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def root(self) -> str:
        return _root(self.name)

    @property
    def positional(self) -> int:
        return sum(argument.slot.isdigit() for argument in self.arguments)

    @property
    def callee(self) -> str:
        """The end of its chain, which is what calls of one function have in common."""
        return ".".join(self.name.rsplit(".", 2)[-2:])


class Signature(NamedTuple):
    name: str
    line: int
    # Names and types.
    parameters: tuple[tuple[str, str], ...]


class Usage(NamedTuple):
    calls: tuple[Call, ...] = ()
    signatures: tuple[Signature, ...] = ()


class _Place(NamedTuple):
    is_effect: bool = True
    is_test: bool = False
    bound: str = ""


_PLACES = {flags: _Place(*flags) for flags in product((False, True), (False, True))}


def _usage(tree: Tree) -> Usage:
    calls, signatures = list[Call](), list[Signature]()
    scopes: list[tuple[ir.Node, set[str]]] = [(tree.root, set())]
    for node, outer in scopes:
        if isinstance(node, ir.Function) and node.parameters:
            signatures.append(Signature(node.name, node.line, tuple((p.name, p.type) for p in node.parameters)))
        scope = _Scope(node, outer, unpacks_records=tree.family == "javascript")
        calls += scope.calls()
        scopes += [(inner, scope.variables) for inner in scope.inner]
    return Usage(tuple(sorted(calls, key=lambda call: call.line)), tuple(signatures))


USAGE = Analysis("usage", Usage, _usage)


class _Scope:
    """A named function with its closures, or the top of a file."""

    def __init__(self, top: ir.Node, outer: set[str], *, unpacks_records: bool) -> None:
        self._unpacks_records = unpacks_records
        self._endings: dict[int, Ending] = {}
        self.variables = set(outer)
        self.inner: list[ir.Function] = []
        self._calls: list[tuple[ir.Call, _Place]] = []
        self._fates: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        pending = [(child, _PLACES[True, False]) for child in top.children()]
        while pending:
            node, place = pending.pop()
            # Half of all nodes are leaves that say nothing.
            if type(node) is not ir.Constant and (place.is_test or type(node) is not ir.Name):
                pending += self._read(node, place)

    def calls(self) -> Iterator[Call]:
        for node, place in self._calls:
            name = ir.dotted(node.callee)
            fates = {fate for line, fate in self._fates.get(place.bound, ()) if line >= node.line}
            arguments, is_on_variable = tuple(self._arguments(node)), _root(name) in self.variables
            ending = self._endings.get(id(node), "statement" if place.is_effect else "used")
            yield Call(name, node.line, arguments, is_on_variable, place.bound, tuple(sorted(fates)), ending)

    def _read(self, node: ir.Node, place: _Place) -> list[tuple[ir.Node, _Place]]:
        """Note what a node says, and return its children with their places."""
        value, block = _PLACES[False, place.is_test], _PLACES[True, False]
        # The commonest nodes come first, by a test that is several times as fast as `match`.
        if type(node) is ir.Member or type(node) is ir.Name:
            if place.is_test:
                self._note(node, TESTED)
            # The owner of a member that is tested is not tested itself.
            return [(node.owner, _PLACES[False, False])] if type(node) is ir.Member else []
        if type(node) is ir.Call:
            self._call(node, place)
            return [(child, value) for child in node.children()]
        match node:
            case ir.Group() if not isinstance(node, ir.Items):
                self._note_endings(node)
                inner = _Place(*place[:2]) if place.bound and len(node.items) > 1 else place
                return [(item, inner) for item in node.items]
            case ir.Assign():
                return [(node.value, _Place(False, place.is_test, self._assign(node)))]
            case ir.Function() if node.name:
                self.inner.append(node)
                return []
            case ir.Function() | ir.Type():
                return [(child, block) for child in node.children()]
            case ir.Parameter():
                self.variables.add(node.name)
            case ir.Branch():
                arm = block if place.is_effect else value
                return [(node.test, _PLACES[False, True]), (node.then, arm), (node.otherwise, arm)]
            case ir.Loop():
                self.variables.update(ir.bound_names(node.item) if node.item else ())
                return [(node.source, value), (node.body, block)]
            case ir.Operation() if node.operator in _COMPARISONS:
                value = _PLACES[False, True]
            case ir.Exit():
                for returned in node.value.items if isinstance(node.value, ir.Group) else [node.value]:
                    for given in returned.arguments if isinstance(returned, ir.Call) else [returned]:
                        self._hand_on(given)
            case _:
                pass
        return [(child, value) for child in node.children()]

    def _call(self, node: ir.Call, place: _Place) -> None:
        self._calls.append((node, place))
        if place.is_effect or place.bound == "err":
            if isinstance(node.callee, ir.Member):
                self._note(node.callee, "")
            for argument in node.arguments:
                if isinstance(argument, ir.Name):
                    self._fates[argument.id].append((argument.line, ">" + ir.dotted(node.callee).rpartition(".")[2]))

    def _assign(self, node: ir.Assign) -> str:
        """Of several results, the first is the one that was asked for."""
        self.variables.update(ir.bound_names(node.target))
        first = node.target
        if isinstance(first, ir.Group) and first.items and not self._unpacks_records:
            first = first.items[0]
        if isinstance(first, ir.Name):
            return "" if node.extends else first.id
        self._hand_on(node.value)
        return ""

    def _note_endings(self, block: ir.Group) -> None:
        """For the branches in a block that something follows."""
        for statement in block.items[:-1]:
            branch = statement.items[-1] if type(statement) is ir.Group and statement.items else statement
            if isinstance(branch, ir.Branch) and not branch.otherwise.children():
                body = branch.then.items if type(branch.then) is ir.Group else [branch.then]
                if body and isinstance(body[-1], ir.Exit):
                    self._endings.update({id(statement): "leaves" for statement in body[-2:-1]})
                else:
                    self._endings.update({id(statement): "falls through" for statement in body[-1:]})

    def _hand_on(self, node: ir.Node) -> None:
        if isinstance(node, ir.Name):
            self._fates[node.id].append((node.line, HANDED_ON))

    def _note(self, node: ir.Node, fate: str) -> None:
        name = ir.dotted(node)
        root = _root(name)
        self._fates[root].append((node.line, fate + name[len(root) :]))

    def _arguments(self, call: ir.Call) -> Iterator[Argument]:
        for position, given in enumerate(call.arguments):
            slot, node = (given.key, given.value) if isinstance(given, ir.Pair) else (str(position), given)
            yield Argument(slot, *self._shape(node), node.line)
            if isinstance(node, ir.Items):
                for entry in node.items:
                    if isinstance(entry, ir.Pair) and (shape := self._shape(entry.value))[0] in ("text", "list"):
                        yield Argument(f"{slot}[]", *shape, entry.line)

    def _shape(self, node: ir.Node) -> tuple[Shape, str]:
        match node:
            case ir.Text():
                text = ir.literal(node)
                return ("built", "") if text is None else ("text", text[:_MAX_TEXT])
            case ir.Constant() if node.text.isdigit():
                return "number", node.text
            case ir.Items():
                return "list", ""
            case ir.Name() if node.id in self.variables and not node.id.isupper():
                return "variable", node.id
            case ir.Name() | ir.Member():
                name = ir.dotted(node)
                last, is_fixed = name.rpartition(".")[2], _root(name) not in self.variables or name.isupper()
                is_named = last[:1].isupper() or last.startswith("__") or last == "class"
                return ("constant", name) if is_named and is_fixed and "(" not in name else ("other", "")
            case ir.Operation(operator="+" | "%") if any(isinstance(operand, ir.Text) for operand in node.operands):
                is_whole = all(ir.literal(operand) is not None for operand in node.operands)
                return "other" if is_whole else "built", ""
            case ir.Call() if _FORMATS.search(ir.dotted(node.callee)):
                return "built", ""
            case ir.Call(arguments=[ir.Text(), *_]):
                return "wrapped", ir.dotted(node.callee)
            case _:
                return "other", ""


def _root(chain: str) -> str:
    match = _ROOT.match(chain)
    return match[0] if match else ""

"""From a file's text to its facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from . import ir, strings
from .analysis import Analysis, Tree
from .facts import MAX_CHAIN, Facts, Import, Outline, Symbol, SymbolKind, Use, UseKind
from .loops import is_batched, iteration, leaves_loop

_PATH = re.compile(r"(?:[A-Z]+ +)?/")
_TYPE_NAME = re.compile(r"\b[A-Z]\w+")
_STATEMENTS = frozenset({ir.Function, ir.Type, ir.Import, ir.Exit, ir.Loop, ir.Branch})
_SELF = frozenset({"self", "this", "cls"})


def extract(tree: Tree) -> Facts:
    """A file with a syntax error gives the facts of the parts that parse."""
    reader = _Reader()
    reader.read(tree.root, _Place({}))
    return Facts(
        tuple(reader.symbols),
        tuple(reader.imports),
        tuple(reader.uses),
        tree.gaps,
        tree.generated,
        tuple(reader.callbacks),
    )


def outline(tree: Tree) -> Outline:
    return outline_of(extract(tree))


def outline_of(facts: Facts) -> Outline:
    return Outline(facts.symbols, facts.imports, tuple(line for line, _ in facts.callbacks))


FACTS = Analysis("facts", Facts, extract)
OUTLINE = Analysis("outline", Outline, outline)


@dataclass(frozen=True, slots=True)
class _Place:
    strings: dict[str, strings.Built]
    within: int = -1
    parent: str = ""
    scope: Literal["module", "class", "function"] = "module"
    loop: int = 0


class _Reader:
    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.imports: list[Import] = []
        self.uses: list[Use] = []
        self.callbacks: list[tuple[int, int]] = []
        self._is_in_header = False
        self._handed_on: set[int] = set()

    def read(self, node: ir.Node, place: _Place) -> None:
        """It runs for every node, and comparing types is several times as fast as `match`."""
        if type(node) is ir.Name:
            if node.id[:1].isupper():
                self._use("read", node, place)
        elif type(node) is ir.Member:
            # Fields of the object at hand are most of all reads, and lead to no other file.
            if not (type(node.owner) is ir.Name and node.owner.id in _SELF):
                self._use("read", node, place)
            self._inside_chain(node, place)
        elif type(node) is ir.Call:
            self._call(node, "call", place)
        elif type(node) is ir.Assign:
            self._assign(node, place)
        elif type(node) in _STATEMENTS:
            self._statement(node, place)
        else:
            for child in node.children():
                self.read(child, place)

    def _statement(self, node: ir.Node, place: _Place) -> None:
        match node:
            case ir.Definition():
                self._define(node, place)
            case ir.Import():
                self.imports.append(Import(node.module, tuple(node.names), node.line, node.alias))
            case ir.Exit(kind="raise", value=ir.Call() as raised):
                self._call(raised, "raise", place)
            case ir.Exit(kind="return"):
                self._handed_on.add(id(node.value))
                self.read(node.value, place)
            case ir.Loop() if iteration(node):
                self.read(node.source, place)
                self.read(node.body, replace(place, loop=node.line))
            case ir.Loop() if place.loop and is_batched(node):
                self.read(node.source, place)
                self.read(node.body, replace(place, loop=0))
            case ir.Branch() if place.loop and leaves_loop(node.then):
                self.read(node.test, place)
                self.read(node.then, replace(place, loop=0))
                self.read(node.otherwise, place)
            case _:
                for child in node.children():
                    self.read(child, place)

    def _inside_chain(self, node: ir.Node, place: _Place) -> None:
        while isinstance(node, ir.Member):
            node = node.owner
        if not isinstance(node, ir.Name):
            self.read(node, place)

    def _use(self, kind: UseKind, node: ir.Node, place: _Place) -> None:
        self.uses.append(Use(kind, ir.dotted(node)[-MAX_CHAIN:], node.line, place.within))

    def _call(self, call: ir.Call, kind: UseKind, place: _Place) -> None:
        callee = ir.dotted(call.callee)
        self._inside_chain(call.callee, place)
        sql, writes = "", False
        for position, argument in enumerate(call.arguments[:2]):
            if (built := strings.build(argument, place.strings)) and built.is_sql:
                sql = "fixed" if not built.values else "mixed" if call.arguments[position + 1 :] else "spliced"
                writes = built.is_write
                break
        fate = "awaited" if call.is_awaited else "handed on" if id(call) in self._handed_on else ""
        self.uses.append(Use(kind, callee[-MAX_CHAIN:], call.line, place.within, sql, writes, place.loop, fate))
        self._handed_on.update(map(id, _handed_on_by(call, callee)))
        first = ir.literal(call.arguments[0]) if len(call.arguments) > 1 else None
        has_path = first is not None and _PATH.match(first) is not None
        if has_path and type(last := call.arguments[-1]) is ir.Function:
            self.callbacks.append((call.line, last.end))
        # Most names that are passed are local variables, but not those in a table of paths or in a declaration.
        is_declaring = self._is_in_header or place.scope != "function"
        is_wrapping = len(call.arguments) == 1 and callee[:1].isupper()
        names_code = has_path or (is_declaring and (first is not None or is_wrapping))
        loop = iteration(call)
        for argument in call.arguments:
            if loop and isinstance(argument, ir.Function) and argument is loop.body:
                self.read(argument.body, replace(place, scope="function", loop=loop.line))
            elif isinstance(argument, ir.Name) and names_code:
                self._use("read", argument, place)
            else:
                self.read(argument, place)

    def _assign(self, node: ir.Assign, place: _Place) -> None:
        holder = place
        is_definition = place.scope != "function" and not node.extends
        if isinstance(node.target, ir.Name) and is_definition and not ir.is_temporary(node.target.id):
            end = node.end or max(part.line for part in ir.walk(node))
            if place.scope == "class":
                self.symbols.append(Symbol(node.target.id, "field", node.target.line, end, place.parent))
            else:
                self.symbols.append(Symbol(node.target.id, "constant", node.target.line, end))
                holder = replace(place, within=len(self.symbols) - 1, parent=node.target.id)
        elif not isinstance(node.target, ir.Name):
            self.read(node.target, place)
        self.read(node.value, holder)
        strings.remember(node, place.strings)

    def _define(self, node: ir.Definition, place: _Place) -> None:
        is_type = isinstance(node, ir.Type)
        inner = _Place(dict(place.strings), place.within, place.parent, "class" if is_type else "function")
        if isinstance(node, ir.Type) and node.reopens:
            inner = replace(inner, parent=node.name)
        elif node.name and node.name != "exports":
            owner = node.owner if isinstance(node, ir.Function) else ""
            kind: SymbolKind = "class" if is_type else "method" if owner or place.scope == "class" else "function"
            self.symbols.append(Symbol(node.name, kind, node.line, node.end, owner or place.parent))
            inner = _Place(inner.strings, len(self.symbols) - 1, node.name, inner.scope)
        self._is_in_header = True
        for decorator in node.decorators:
            if isinstance(decorator, ir.Call):
                self._call(decorator, "decorator", inner)
            else:
                self._use("decorator", decorator, inner)
        if isinstance(node, ir.Type):
            self.uses += [Use("base", base, node.line, inner.within) for base in node.bases]
        if isinstance(node, ir.Function):
            self._handed_on.update(map(id, node.body.children() if node.is_expression else ()))
            for parameter in node.parameters:
                inner.strings.pop(parameter.name, None)
                types = _TYPE_NAME.findall(parameter.type.partition("\n")[0])
                self.uses += [Use("read", name, parameter.line, inner.within) for name in types]
                self.read(parameter, inner)
        self._is_in_header = False
        self.read(node.body, inner)


def _handed_on_by(call: ir.Call, callee: str) -> Iterator[ir.Node]:
    """What a call keeps in a list, what its callbacks return, and the items of a list that it waits for."""
    for argument in call.arguments:
        if type(argument) is ir.Function and argument.is_expression:
            yield from argument.body.children()
        elif type(argument) is ir.Items and call.is_awaited:
            yield from argument.items
        elif type(argument) is ir.Call and callee.endswith(".push"):
            yield argument

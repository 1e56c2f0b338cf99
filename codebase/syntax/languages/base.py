"""What a language module provides, and how its syntax tree is read and walked."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import tree_sitter

from .. import flattening, ir
from ..gaps import Gap, in_order
from .recovery import gap_at, recovered
from .respelling import Respelling, respelled

Syntax = tree_sitter.Node
Step = Callable[["Lowerer", Syntax], ir.Node | None]

# How many levels of syntax are lowered by recursion, at up to six frames each.
_LEVELS_AT_ONCE = 60


@dataclass(frozen=True)
class Scoping:
    """How a language gives meaning to names, as far as the IR does not show it."""

    # Whether a variable lives in its block, and not in its whole function.
    has_block_scope: bool = True
    # Whether a method can name the members of its object without `this`.
    has_implicit_self: bool = False
    # Whether a method's first parameter is its object, and the code in a class's body sees the names defined there.
    has_explicit_self: bool = False
    # Whether other files see only the names that a file exports.
    has_exports: bool = False
    # Whether a function at the top of any file can be called without an import.
    has_global_functions: bool = False
    # Whether a type that has an interface's methods implements it without saying so.
    has_implicit_interfaces: bool = False
    # Whether `a, b = f()` takes a function's several results, and not the items of a collection.
    has_multiple_results: bool = False
    # Whether a loop's two variables are a key and its item.
    loops_with_keys: bool = False
    # Whether an import's path goes on past the file to the name that it imports, as `App/Models/User` does.
    imports_by_full_name: bool = False
    # Whether a path may name a module that was not imported, and an import may go on into a class.
    has_paths: bool = False
    # Whether a file may be a part of another, whose imports it shares.
    has_parts: bool = False
    # Whether methods can be added to the types of libraries.
    has_extensions: bool = False
    # The generic types whose values are used like the value in them.
    wrappers: frozenset[str] = frozenset()
    # Whether the types of libraries give what they hold through getters, as in `notes.first`.
    has_library_getters: bool = False
    # Whether only the names of classes and constants begin with a capital.
    capitalises_classes: bool = True
    # Whether a type may be written in quotes.
    quotes_types: bool = False
    # What stands before a variable's name.
    sigil: str = ""
    # What joins the parts of a module in a library's qualified name.
    separator: str = "."


@dataclass(frozen=True)
class Language:
    name: str
    # Languages of one family share rules and may import one another.
    family: str
    suffixes: tuple[str, ...]
    grammar: Callable[[], object]
    # By the grammar's node type. A type without a step takes `otherwise`, or becomes a Group of its children.
    steps: Mapping[str, Step]
    otherwise: Step | None = None
    scoping: Scoping = Scoping()
    # Blanks whatever is not code, keeping line numbers.
    extract: Callable[[str], str] | None = None
    # Matches in every body, value and parameter list that holds a definition or an import. Skimming skips the others.
    nesting: re.Pattern[bytes] | None = None
    respellings: tuple[Respelling, ...] = ()

    @cached_property
    def _grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.grammar())

    def syntax(self, source: str) -> tuple[Syntax, tuple[Gap, ...]]:
        """Return the grammar's tree, and the lines that syntax errors cost."""
        written = (self.extract(source) if self.extract else source).encode()
        parser = tree_sitter.Parser(self._grammar)

        def parse(code: bytes) -> Syntax:
            buffer = bytearray(code)
            root = parser.parse(buffer).root_node
            if len(code) == len(written):
                # Nodes take their text from the buffer, and it has to be the file's own.
                buffer[:] = written
            return root

        code, root = respelled(written, parser.parse(written).root_node, self.respellings, parse)
        return recovered(code, root, parse) if root.has_error else (root, ())

    def lower(self, source: str, *, skim: bool = False) -> tuple[ir.Node, tuple[Gap, ...]]:
        """Return the file's IR, and the parts of the file that it may lack."""
        syntax, errors = self.syntax(source)
        lowerer = Lowerer(self.steps, self.otherwise or group, self.nesting if skim else None)
        root = ir.Group(1, lowerer.file(syntax))
        cut = flattening.flatten(root) if lowerer.went_deep or not flattening.is_shallow(root) else []
        return root, in_order([*errors, *lowerer.gaps, *cut])


class Lowerer:
    def __init__(self, steps: Mapping[str, Step], otherwise: Step, nesting: re.Pattern[bytes] | None) -> None:
        self._steps = steps
        self._nesting = nesting
        self._otherwise = otherwise
        self.gaps: list[Gap] = []
        self._depth = 0
        # The nodes that lay too deep in the last try, and what such nodes were lowered to.
        self._postponed: list[Syntax] = []
        self._ready: dict[int, ir.Node | None] = {}

    @property
    def went_deep(self) -> bool:
        return bool(self._ready)

    def file(self, root: Syntax) -> list[ir.Node]:
        """Lower a tree of any depth. What lies too deep is lowered first, and then its ancestor is tried again."""
        pending, result = [root], None
        while pending:
            self._postponed = []
            result = self._lowered(pending[-1])
            if self._postponed:
                pending += self._postponed
            elif (node := pending.pop()) is not root:
                self._ready[node.id] = result
        return [result] if result else []

    def _lowered(self, node: Syntax) -> ir.Node | None:
        if self._depth >= _LEVELS_AT_ONCE:
            if node.id not in self._ready:
                self._postponed.append(node)
            return self._ready.get(node.id, ir.Group(line(node), []))
        self._depth += 1
        try:
            return self._steps.get(node.type, self._otherwise)(self, node)
        except RecursionError:
            # Some steps recurse by themselves, as into a pattern.
            self.gaps.append(gap_at(node)._replace(reason="too deep nesting"))
            return ir.Group(line(node), [])
        finally:
            self._depth -= 1

    def siblings(self, nodes: Iterable[Syntax]) -> list[ir.Node]:
        """Lower siblings. Some grammars put a decorator before its definition instead of inside it."""
        lowered: list[ir.Node] = []
        waiting: list[ir.Node] = []
        for node in nodes:
            result = self._lowered(node)
            if result is None:
                continue
            if type(result) is Decorator:
                waiting.append(result.items[0])
                continue
            if waiting and isinstance(result, ir.Definition):
                result.decorators[:0] = waiting
                waiting.clear()
            lowered.append(result)
        return lowered + waiting

    def all(self, nodes: Iterable[Syntax | None], at: Syntax) -> ir.Node:
        items = self.siblings(node for node in nodes if node is not None)
        return items[0] if len(items) == 1 else ir.Group(line(at), items)

    def field(self, node: Syntax, name: str) -> ir.Node:
        items = self.siblings(node.children_by_field_name(name))
        return items[0] if len(items) == 1 else ir.Group(line(node), items)

    def looks_into(self, node: Syntax) -> bool:
        return self._nesting is None or self._nesting.search(node.text or b"") is not None

    def body(self, function: Syntax) -> list[ir.Node]:
        blocks = function.children_by_field_name("body")
        if self._nesting is None:
            return self.siblings(blocks)
        parts = (part for block in blocks if self.looks_into(block) for part in block.named_children)
        return self.siblings(filter(self.looks_into, parts))


class Decorator(ir.Group):
    """A decorator on its way to the definition that follows it."""


def text(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def field_text(node: Syntax, name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: Syntax) -> int:
    return node.start_point[0] + 1


def last_line(node: Syntax) -> int:
    return node.end_point[0] + 1


def children(node: Syntax | None, *types: str) -> list[Syntax]:
    """Return the named children, or those of the given types."""
    return [child for child in node.named_children if not types or child.type in types] if node is not None else []


def descendants(node: Syntax | None, *types: str) -> list[Syntax]:
    """Return the outermost nodes of the given types at or below `node`."""
    if node is not None and node.type in types:
        return [node]
    return [found for child in children(node) for found in descendants(child, *types)]


def relative(module: str) -> str:
    module = posixpath.normpath(module)
    return module + "/" if module in (".", "..") else module if module.startswith("../") else f"./{module}"


def group(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    items = lowerer.siblings(node.named_children)
    return None if not items else items[0] if len(items) == 1 else ir.Group(line(node), items)

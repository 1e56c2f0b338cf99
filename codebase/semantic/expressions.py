"""From a file's expressions to terms, noting where each name and member occurs."""

from collections.abc import Callable
from typing import Any

from ..syntax import ir, types
from ..syntax.facts import MAX_CHAIN, UseKind
from . import terms
from .bindings import Bindings, Scope
from .terms import UNKNOWN, TermId

TEXT = "str"
_ARGUMENTS_KEPT = 3
_ITEMS_KEPT = 6
_OWN_OBJECT = frozenset({"this", "$this", "self", "static", "Self"})
_SUPER = frozenset({"super", "parent"})
# Methods that hand each item of their collection to a callback, with the callback's parameter that gets it.
_ITERATING = {
    **dict.fromkeys(
        "map flatMap forEach filter find findIndex findLast some every sort toSorted each where".split(), 0
    ),
    **dict.fromkeys("any all for_each filter_map reject ifPresent anyMatch allMatch firstWhere".split(), 0),
    **dict.fromkeys("noneMatch peek removeIf mapToInt flat_map position retain listen expand removeWhere".split(), 0),
    **dict.fromkeys("and_then is_some_and sort_by_key lastWhere singleWhere indexWhere firstWhereOrNull".split(), 0),
    **dict.fromkeys(("reduce", "fold"), 1),
}


class Expressions(Bindings):
    """A subclass reads the statements, and so the functions that are written inside expressions."""

    handlers: dict[type[ir.Node], Callable[[Any, Any, Scope], TermId]]

    def function(self, node: ir.Function, scope: Scope, given: dict[int, TermId] | None = None) -> TermId:
        """`given` has the values of the parameters that a callback's call implies, by position."""
        raise NotImplementedError

    def visit(self, node: ir.Node, scope: Scope) -> TermId:
        if handler := self.handlers.get(type(node)):
            return handler(self, node, scope)
        last = UNKNOWN
        for child in node.children():
            last = self.visit(child, scope)
        return last

    def name(self, node: ir.Name, scope: Scope, kind: UseKind | None = None) -> TermId:
        """A local variable is an occurrence only where it has a `kind`: where it is called or handed on."""
        written = node.written or node.id
        if (written in _OWN_OBJECT or written in _SUPER) and scope.this and not self.holder(written, scope):
            return self.term(terms.Super(scope.this)) if written in _SUPER else scope.this
        value = self.lookup(written, scope)
        if kind or (value and type(self.file.terms[value]) is not terms.Local):
            self.occurs(node.line, node.id, value, kind or "read")
        return value

    def member(self, node: ir.Member, scope: Scope, kind: UseKind | None = None) -> TermId:
        owner = self.visit(node.owner, scope)
        if node.cast:
            owner = self.typed(node.cast, scope, node.line) or owner
        if node.name in ("class", "prototype"):
            return owner
        value = self.attribute(owner, node.name)
        self.occurs(node.line, ir.dotted(node)[-MAX_CHAIN:], value, kind or "read")
        return value

    def mention(self, node: ir.Mention, scope: Scope) -> TermId:
        self.used(node.name, scope, "read")
        return UNKNOWN

    def used(self, node: ir.Node, scope: Scope, kind: UseKind) -> TermId:
        """An expression that is called, raised or handed on."""
        if type(node) is ir.Name:
            return self.name(node, scope, kind)
        if type(node) is ir.Member:
            return self.member(node, scope, kind)
        if type(node) is ir.Call and kind != "read":
            return self.call(node, scope, kind)
        if type(node) is ir.Function:
            return self.function(node, scope)
        return self.visit(node, scope)

    def call(self, node: ir.Call, scope: Scope, kind: UseKind = "call") -> TermId:
        callee = self.used(node.callee, scope, kind)
        called = self.file.terms[callee]
        arguments: list[TermId] = []
        for argument in node.arguments:
            if type(argument) is ir.Pair:
                self.used(argument.value, scope, "read")
            elif type(argument) is ir.Function and type(called) is terms.Attribute:
                arguments.append(self.function(argument, scope, self._handed_to_callback(called)))
            else:
                arguments.append(self.used(argument, scope, "read"))
        if type(called) is terms.Super:
            return callee
        if type(node.callee) is ir.Name and len(arguments) > 1 and node.callee.id == "isinstance":
            self._narrow(node.arguments[0], arguments[1], scope)
        elif type(node.callee) is ir.Name and len(arguments) > 1 and node.callee.id == "cast":
            return self.typed(spelled_type(node.arguments[0]), scope, node.line)
        return callee and self.term(terms.Called(callee, tuple(arguments[:_ARGUMENTS_KEPT])))

    def _handed_to_callback(self, method: terms.Attribute) -> dict[int, TermId]:
        if method.name == "then":
            return {0: method.owner}
        position = _ITERATING.get(method.name)
        if position is None:
            return {}
        item = self.term(terms.Element(method.owner))
        # An `Option` stands for its value, and hands on that.
        return {
            position: self.term(terms.FirstKnown((item, method.owner))) if "Option" in self.scoping.wrappers else item
        }

    def _narrow(self, tested: ir.Node, kinds: TermId, scope: Scope) -> None:
        """After a test for a class, a variable may be of that class as well as of the one that it had."""
        name = tested.written or tested.id if type(tested) is ir.Name else ""
        holder, listed = self.holder(name, scope), self.file.terms[kinds]
        if holder is not None and holder is not self.module:
            options = listed.arguments if type(listed) is terms.Builtin else (kinds,)
            instances = (self.term(terms.InstanceOf(option)) for option in options)
            holder.names[name] = self.local(self.either(holder.names[name], *instances))

    def index(self, node: ir.Index, scope: Scope) -> TermId:
        owner, key = self.visit(node.owner, scope), node.key
        self.visit(key, scope)
        if not owner or (type(key) is ir.Operation and key.operator == ":"):
            return owner
        position = int(key.text) if type(key) is ir.Constant and key.text.isdecimal() and len(key.text) < 3 else None
        return self.term(terms.Subscript(owner, position))

    def operation(self, node: ir.Operation, scope: Scope) -> TermId:
        operands = [self.visit(operand, scope) for operand in node.operands]
        if node.operator == "instanceof" and len(operands) == 2:
            self._narrow(node.operands[0], operands[1], scope)
        if node.operator in ("or", "|"):
            return self.either(*operands)
        if node.operator == "and" and operands:
            return operands[-1]
        return operands[0] if node.operator == "+" and operands else UNKNOWN

    def text(self, node: ir.Text, scope: Scope) -> TermId:
        for part in node.children():
            self.visit(part, scope)
        return self.term(terms.Builtin(TEXT))

    def spread(self, node: ir.Spread, scope: Scope) -> TermId:
        spread = self.either(*(self.visit(item, scope) for item in node.items))
        return spread and self.term(terms.Element(spread))

    def items(self, node: ir.Items, scope: Scope) -> TermId:
        values = [self.used(item, scope, "read") for item in node.items]
        match node.items:
            case [ir.Member(name="class") as kind, ir.Text() as method] if name := ir.literal(method):
                # PHP names a method as `[NoteController::class, 'show']`.
                named = self.attribute(values[0], name)
                self.occurs(method.line, f"{ir.dotted(kind.owner)}.{name}", named)
                return named
            case _ if 1 < len(values) <= _ITEMS_KEPT and not any(type(item) is ir.Spread for item in node.items):
                return self.term(terms.Builtin(types.TUPLE, tuple(values)))
            case _:
                return self.term(terms.Builtin(types.LIST, (self.either(*values),)))

    def record(self, node: ir.Record, scope: Scope) -> TermId:
        fields: dict[str, TermId] = {}
        spread: list[TermId] = []
        # Its methods are read later, and by then this scope knows the record as their object.
        methods = scope.inner("block")
        for entry in node.items:
            key = entry.key if type(entry) is ir.Pair else entry.id if type(entry) is ir.Name else ""
            value = entry.value if type(entry) is ir.Pair else entry
            if type(value) is ir.Function:
                fields[key or value.name] = self.function(value, methods)
            elif type(value) is ir.Spread:
                spread += [self.visit(item, scope) for item in value.items]
            else:
                fields[key] = self.used(value, scope, "read")
        record = self.either(self.term(terms.Record(tuple(fields), tuple(fields.values()))), *spread)
        methods.this = self.either(scope.this, record)
        return record


def spelled_type(node: ir.Node) -> str:
    """An expression that Python uses as a type, as text."""
    match node:
        case ir.Index():
            return f"{spelled_type(node.owner)}[{spelled_type(node.key)}]"
        case ir.Operation(operator="|"):
            return " | ".join(map(spelled_type, node.operands))
        case ir.Items():
            return f"[{', '.join(map(spelled_type, node.items))}]"
        case ir.Group():
            return ", ".join(map(spelled_type, node.items))
        case ir.Name() | ir.Member():
            return ir.dotted(node)
        case _:
            return ir.literal(node) or "Any"

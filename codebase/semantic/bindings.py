"""The names that are in scope while one file is read, and the terms that its written types stand for."""

from dataclasses import dataclass, field
from typing import Literal

from ..syntax import types
from ..syntax.facts import UseKind
from ..syntax.languages.base import Scoping
from . import terms
from .terms import SELF, UNKNOWN, Occurrence, Scopes, Term, TermId

CLASS_OF = "type"
_MAX_OPTIONS = 8
# A value of one of these types is used like one of its first type argument.
_TRANSPARENT = frozenset(
    "Annotated Final ClassVar Required NotRequired Awaitable Mapped Promise PromiseLike Awaited Readonly "
    "Partial NonNullable Omit Pick".split()
)
_NOTHING = frozenset("None null undefined void never any Any unknown mixed object error keyof interface".split())
_OWN_CLASS = frozenset({"Self", "self", "static", "this", "$this"})


@dataclass(slots=True, eq=False)
class Scope:
    kind: Literal["module", "class", "function", "block"]
    outer: "Scope | None" = None
    # What `this` is here.
    this: TermId = UNKNOWN
    # Where the fields of `this` go.
    members: dict[str, TermId] | None = None
    # What the function around it returns.
    returned: list[TermId] = field(default_factory=list[TermId])
    names: dict[str, TermId] = field(default_factory=dict[str, TermId])
    # The names whose type is declared, which no assignment changes.
    typed: set[str] = field(default_factory=set[str])

    def inner(self, kind: Literal["class", "function", "block"]) -> "Scope":
        return Scope(kind, self, self.this, self.members, self.returned if kind == "block" else [])

    def objects(self) -> list[TermId]:
        """`this`, and then the objects of the classes around its class."""
        outer = self.outer.objects() if self.outer else []
        return [self.this, *outer] if self.this and self.this not in outer else outer

    def block(self) -> "Scope":
        """What a class defines under a condition is still the class's."""
        return self if self.kind == "class" else self.inner("block")


class Bindings:
    def __init__(self, scoping: Scoping) -> None:
        self.scoping = scoping
        self.file = Scopes()
        self.module = Scope("module", names=self.file.names)
        self._ids: dict[Term, TermId] = {}

    def term(self, term: Term) -> TermId:
        if (known := self._ids.get(term)) is None:
            known = self._ids[term] = len(self.file.terms)
            self.file.terms.append(term)
        return known

    def either(self, *options: TermId) -> TermId:
        flat: dict[TermId, None] = {}
        for option in filter(None, options):
            term = self.file.terms[option]
            flat |= dict.fromkeys(term.options if type(term) is terms.Either else (option,))
        if len(flat) < 2:
            return next(iter(flat), UNKNOWN)
        return self.term(terms.Either(tuple(flat)[-_MAX_OPTIONS:]))

    def local(self, value: TermId) -> TermId:
        return value and self.term(terms.Local(value))

    def attribute(self, owner: TermId, name: str) -> TermId:
        return self.term(terms.Attribute(owner, name))

    def occurs(self, line: int, chain: str, term: TermId, kind: UseKind = "read") -> None:
        self.file.occurrences.append(Occurrence(line, chain, term, kind))

    def holder(self, name: str, scope: Scope) -> Scope | None:
        """The innermost scope that has a name. A method does not see the names in its class's body."""
        current: Scope | None = scope
        while current is not None:
            if name in current.names and (current.kind != "class" or current is scope):
                return current
            current = current.outer
        return None

    def lookup(self, name: str, scope: Scope) -> TermId:
        holder = self.holder(name, scope)
        if holder is not None and holder is not self.module:
            return holder.names[name]
        if "\\" in name:
            return self._namespaced(name)
        # The top of the file is looked up later, since a name may be used above its definition.
        outermost = self.term(terms.Global(name))
        if self.scoping.has_implicit_self and scope.this:
            members = [self.attribute(this, name) for this in scope.objects()]
            return self.term(terms.FirstKnown((*members, outermost)))
        return outermost

    def _namespaced(self, name: str) -> TermId:
        """PHP's `App\\Models\\User`, whose first part may be an imported namespace."""
        first, *rest = name.strip("\\").split("\\")
        imported = self.file.terms[self.file.names.get(first, UNKNOWN)]
        start = imported.module if isinstance(imported, terms.Imported) and rest else first
        return self.term(terms.Imported("/".join([start, *rest]), rest[-1] if rest else first))

    def declare_type_parameters(self, parameters: dict[str, str], scope: Scope, line: int) -> None:
        for name, bound in parameters.items():
            scope.names[name] = self.term(terms.TypeVariable(name, self.typed(bound, scope, line)))

    def typed(self, written: str, scope: Scope, line: int, kind: UseKind = "read") -> TermId:
        """A value of a type. The names in the type are noted as occurrences."""
        if not written:
            return UNKNOWN
        return self._value_of(types.read_type(written, is_quoted=self.scoping.quotes_types), scope, line, kind)

    def documented(self, written: str, scope: Scope, line: int) -> TermId:
        """A value of a type that a comment gives. The names in it are no occurrences, since they are not in code."""
        return self._value_of(types.read_type(written), scope, line, None) if written else UNKNOWN

    def _value_of(self, written: types.WrittenType, scope: Scope, line: int, kind: UseKind | None) -> TermId:
        arguments = tuple(self._value_of(argument, scope, line, kind and "read") for argument in written.arguments)
        last = written.name.rpartition(".")[2]
        if not last or last in _NOTHING:
            return UNKNOWN
        if last in _OWN_CLASS:
            return self.term(terms.TypeVariable(SELF, scope.this))
        if last in (types.UNION, "Union"):
            return self.either(*arguments)
        if last == types.RECORD:
            return self.term(terms.Record(written.fields, arguments))
        if last in (types.FUNCTION, "Callable"):
            return self.term(terms.Builtin(types.FUNCTION, arguments[-1:]))
        if arguments and last in self.scoping.wrappers:
            # The repository may have its own, such as an alias called `Result`.
            self._named(written.name, scope, line, kind)
            return arguments[0]
        if arguments and last in _TRANSPARENT:
            return arguments[0]
        if arguments and last in ("ReturnType", "Coroutine"):
            return self.term(terms.Called(arguments[0])) if last == "ReturnType" else arguments[-1]
        if arguments and last.lower() in (types.LIST, types.MAP, types.TUPLE, CLASS_OF) and last.islower():
            return self.term(terms.Builtin(last, arguments))
        return self.term(terms.InstanceOf(self._named(written.name, scope, line, kind), arguments))

    def _named(self, dotted: str, scope: Scope, line: int, kind: UseKind | None) -> TermId:
        first, *rest = dotted.split(".")
        is_own = first == SELF and bool(scope.this)
        named, chain = scope.this if is_own else self.lookup(first, scope), first.rpartition("\\")[2]
        if kind is None and type(self.file.terms[named]) is terms.Global:
            named = self.term(terms.Documented(first))
        for name in rest:
            if kind:
                self.occurs(line, chain, named)
            named, chain = self.attribute(named, name), f"{chain}.{name}"
        if kind:
            self.occurs(line, chain, named, kind)
        return named

"""From the resolver's definitions to the interpreter's values.

The resolver says which definition a name means. The linker runs the top of that definition's file and takes the value
that it has there, with whatever a constructor or a factory has put into it.
"""

from collections.abc import Callable, Iterator
from typing import Protocol

from msgspec.structs import replace

from ..semantic.terms import DEFAULT, WHOLE_MODULE
from ..syntax import ir
from ..syntax.lookup import grouped
from . import questions
from .frames import Class, Closure, Elsewhere, Frame, Instance
from .questions import Answer, Place, Question
from .values import UNKNOWN, Value

CALLED = "()"
_MAX_HOPS = 8


class Surroundings(Protocol):
    """The rest of a repository."""

    def root(self, path: str) -> ir.Node: ...

    def enter(self, path: str, function: ir.Function) -> None:
        """The body of a function is about to be read. An edit to any other body does not undo the result."""
        ...

    def is_library(self, importer: str, module: str) -> bool: ...

    def ask(self, question: Question) -> Answer: ...


class Linker:
    def __init__(
        self, surroundings: Surroundings, load: Callable[[str, ir.Node], Frame], call: Callable[[Value], Value]
    ) -> None:
        """`load` runs the top level of a file, and `call` calls a function or a class with unknown arguments."""
        self._surroundings, self._load, self._call = surroundings, load, call
        self.enter = surroundings.enter
        self._found: dict[Elsewhere, Value | None] = {}
        self._by_line: dict[str, tuple[int, dict[int, list[Closure]]]] = {}
        self._functions: dict[Place, Closure | None] = {}
        self.modules: dict[str, Frame] = {}
        # The classes that have been defined so far, by path, name and line.
        self.classes: dict[tuple[str, str, int], Class] = {}

    def resolved(self, value: Value) -> Value:
        """A value with the code that it stands for, when that is the repository's own."""
        if not isinstance(code := value.code, Elsewhere):
            return value
        if code not in self._found:
            # Set first, since imports may go round in a circle.
            self._found[code] = None
            self._found[code] = None if self.is_library(value) else self._by_value(code) or self._by_type(code)
        if (found := self._found[code]) is None:
            return value
        fields = {**found.loosened().fields, **value.fields}
        return value.but(code=found.code, fields=fields, text=value.text or found.text)

    def is_library(self, value: Value) -> bool:
        code = value.code
        return isinstance(code, Elsewhere) and self._surroundings.is_library(code.importer, code.module)

    def member(self, owner: Value, name: str) -> Value | None:
        if name in owner.fields:
            return owner.fields[name]
        kind = owner.code.of if isinstance(owner.code, Instance) else owner.code
        return self.inherited(kind, name) if isinstance(kind, Class) else None

    def inherited(self, kind: Class, name: str, *, skip_own: bool = False) -> Value | None:
        for ancestor in self.lineage(kind):
            if name in ancestor.body.state.values and not (skip_own and ancestor is kind):
                return ancestor.body.state.values[name]
        question = questions.Method(kind.body.path, kind.node.name, kind.node.line, name, skip_own)
        methods = filter(None, map(self._function, self._surroundings.ask(question)))
        return next((Value(truth=True, code=method) for method in methods), None)

    def overridden(self, kind: Class, name: str, caller: ir.Function | None) -> Value | None:
        """What `super` means in a method, which an instance of `kind` may itself have inherited."""
        is_above = False
        for ancestor in self.lineage(kind):
            values = ancestor.body.state.values
            if is_above and name in values:
                return values[name]
            is_above |= any(isinstance(own.code, Closure) and own.code.node is caller for own in values.values())
        return None if is_above else self.inherited(kind, name, skip_own=True)

    def lineage(self, kind: Class) -> Iterator[Class]:
        """A class, and then its ancestors. Their files are read only as they are reached."""
        yield kind
        ancestors = self._surroundings.ask(questions.Ancestors(kind.body.path, kind.node.name, kind.node.line))
        yield from filter(None, map(self._class, ancestors))

    def named(self, written: str, frame: Frame) -> Value:
        """What a dotted name such as a type means, without reading another file for it."""
        first, *rest = written.split(".")
        value = next((scope.state.values[first] for scope in frame.scopes() if first in scope.state.values), None)
        code = Elsewhere(frame.path, "", (first,)) if value is None else value.code
        if isinstance(code, Elsewhere):
            return Value(written, code=replace(code, names=(*code.names, *rest)))
        return Value(written, code=None if rest else code)

    def callees(self, path: str, line: int, chain: str) -> list[tuple[Value, Closure]]:
        """The functions that a call may run, where no value shows which. A method comes with a blank object."""
        found: list[tuple[Value, Closure]] = []
        for place in self._surroundings.ask(questions.Callees(path, line, chain)):
            if (function := self._function(place)) and function.node.body.children():
                owner = place.owner and self._class(place.owner)
                found.append((self._call(Value(code=owner)) if owner else UNKNOWN, function))
        return found

    def declared(self, path: str, name: str) -> Value | None:
        """What a file defines under a name."""
        return self.module(path).state.values.get(name)

    def module(self, path: str) -> Frame:
        return self.modules.get(path) or self._load(path, self._surroundings.root(path))

    def defined_at(self, path: str, line: int) -> list[Closure]:
        """The functions on a line that loading their file defines."""
        pending = self.module(path).pending
        # The list still grows while its file is being loaded.
        if path not in self._by_line or self._by_line[path][0] != len(pending):
            self._by_line[path] = len(pending), grouped(pending, lambda closure: [closure.node.line])
        return self._by_line[path][1].get(line, [])

    def _class(self, place: Place) -> Class | None:
        self.module(place.path)
        return self.classes.get(place[:3])

    def _function(self, place: Place) -> Closure | None:
        if place not in self._functions:
            module = self.module(place.path)
            defined = (closure for closure in self.defined_at(place.path, place.line) if _is_at(closure.node, place))
            self._functions[place] = next(defined, None) or self._nested(place, module)
        return self._functions[place]

    def _nested(self, place: Place, module: Frame) -> Closure | None:
        """A function may make an object by giving it methods. These do not see that function's variables here."""
        nodes = ir.walk(self._surroundings.root(place.path))
        return next(
            (Closure(node, module) for node in nodes if type(node) is ir.Function and _is_at(node, place)), None
        )

    def _by_value(self, code: Elsewhere) -> Value | None:
        for origin in self._surroundings.ask(questions.Origin(code.importer, code.module, _names(code))):
            found = self._exported(origin) if origin.is_export else self._defined(origin)
            if found and (found.code or found.fields):
                return self._followed(self.resolved(found), _names(code)[origin.steps :])
        return None

    def _by_type(self, code: Elsewhere) -> Value | None:
        question = questions.ImportedMember(code.importer, code.module, _names(code))
        places = self._surroundings.ask(question) if code.names and code.names[-1] != CALLED else ()
        return next((Value(truth=True, code=found) for found in map(self._function, places) if found), None)

    def _defined(self, place: Place) -> Value | None:
        value = self.declared(place.path, place.name)
        code = value.code if value else None
        # Of two definitions with one name, the module keeps only the later.
        is_other = isinstance(code, Closure | Class) and code.node.name == place.name and code.node.line != place.line
        exact = self._class(place) or self._function(place) if value is None or is_other else None
        return Value(truth=True, code=exact) if exact else value

    def _exported(self, place: Place) -> Value | None:
        values = self.module(place.path).state.values
        common = values.get("module", UNKNOWN).fields.get("exports", UNKNOWN)
        if place.name in (DEFAULT, WHOLE_MODULE):
            return values.get("exports") if place.name == DEFAULT else common
        return common.fields.get(place.name) or values.get("exports", UNKNOWN).fields.get(place.name)

    def _followed(self, value: Value, names: tuple[str, ...]) -> Value | None:
        for name in names:
            if isinstance(value.code, Elsewhere):
                inner = Value(code=replace(value.code, names=(*value.code.names, name)[:_MAX_HOPS]))
            else:
                inner = self._call(value) if name == CALLED else self.member(value, name)
            if inner is None:
                return None
            value = self.resolved(inner)
        return value


def _names(code: Elsewhere) -> tuple[str, ...]:
    return (DEFAULT, *code.names) if code.is_default else code.names


def _is_at(node: ir.Definition, place: Place) -> bool:
    return node.line == place.line and node.name == place.name

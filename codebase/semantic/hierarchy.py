"""The class hierarchy: what each class extends, and which methods implement an abstract one."""

from collections.abc import Iterator
from functools import cache

from ..syntax.facts import Symbol, SymbolKind
from . import terms
from .inference import Found, Inference
from .sources import Definition, SourceSet
from .values import Class, Function, Instance, Library, Value


class Definitions:
    """Between the resolver's values and the symbols that everybody else knows them by."""

    def __init__(self, sources: SourceSet) -> None:
        self._sources = sources
        self._symbols: dict[str, dict[tuple[str, int, bool], Symbol]] = {}
        self._functions: dict[str, dict[tuple[str, int], Function]] = {}

    def symbol(self, path: str, name: str, line: int, *, is_class: bool = False) -> Definition | None:
        """A class and its constructor may share a name and a line."""
        if path not in self._symbols:
            symbols = self._sources.symbols(path)
            self._symbols[path] = {(symbol.name, symbol.line, symbol.kind == "class"): symbol for symbol in symbols}
        symbol = self._symbols[path].get((name, line, is_class))
        return symbol and Definition(path, symbol)

    def of(self, value: Function | Class) -> Definition:
        """One that has no name, such as a default export, gets a symbol without one."""
        scopes = self._sources.scopes(value.path)
        info = (scopes.functions if type(value) is Function else scopes.classes)[value.position]
        kind: SymbolKind = "function" if type(value) is Function else "class"
        unlisted = Definition(value.path, Symbol(info.name, kind, info.line, info.end))
        return self.symbol(value.path, info.name, info.line, is_class=kind == "class") or unlisted

    def class_at(self, path: str, name: str, line: int) -> Class | None:
        classes = enumerate(self._sources.scopes(path).classes)
        return next((Class(path, at) for at, info in classes if info.line == line and info.name == name), None)

    def function_at(self, path: str, name: str, line: int) -> Function | None:
        if path not in self._functions:
            functions = reversed(list(enumerate(self._sources.scopes(path).functions)))
            self._functions[path] = {(info.name, info.line): Function(path, at) for at, info in functions}
        return self._functions[path].get((name, line))


class Hierarchy:
    def __init__(self, sources: SourceSet, inference: Inference, definitions: Definitions) -> None:
        self._sources, self._inference, self._definitions = sources, inference, definitions
        self._members = inference.members
        self._implementations: dict[tuple[Class, str], list[Function]] = {}
        self._lineage = cache(self._lineage_of)

    def ancestors(self, kind: Definition) -> list[Definition]:
        """A class's bases and theirs, in the order in which a member is looked for. Circular bases end."""
        return [self._definitions.of(base.of) for base in self._lineage(kind) if type(base) is Instance]

    def library_bases(self, kind: Definition) -> list[str]:
        """The qualified names of the libraries' classes among its ancestors."""
        return [base.name for base in self._lineage(kind) if type(base) is Library]

    def methods(self, kind: Definition, name: str, *, skips_own: bool = False) -> list[Definition]:
        """A class's method of some name, wherever it is written or inherited from. Overloads are several."""
        instance = self._instance(kind)
        found = self._inference.member((Instance(instance.of, skips_own=skips_own),), name) if instance else ()
        return self._functions(found)

    def owner(self, method: Definition) -> Definition | None:
        owners = self._owners_of(method)
        return self._definitions.of(owners[0]) if owners else None

    def overridden(self, method: Definition) -> list[Definition]:
        """The methods of the same name in the ancestors of a method's class."""
        inherited = (Instance(owner, skips_own=True) for owner in self._owners_of(method))
        return self._functions(
            tuple(slot for base in inherited for slot in self._members.find(base, method.symbol.name))
        )

    def implementations(self, interface: Class, name: str) -> list[Function]:
        """The methods that may run when one is called that `interface` leaves abstract."""
        if (interface, name) not in self._implementations:
            self._implementations[interface, name] = list(self._implementing(interface, name))
        return self._implementations[interface, name]

    def implicit_implementers(self, interface: Definition) -> list[Definition]:
        """The classes that have all of an interface's methods, in a language where that is enough."""
        kind = self._definitions.class_at(interface.path, interface.symbol.name, interface.symbol.line)
        if kind is None or not self._inference.names.scoping(kind.path).has_implicit_interfaces:
            return []
        names = list(self._methods(kind)) if self._members.info(kind).kind == "interface" else []
        methods = (method for name in names for method in self.implementations(kind, name))
        return list(dict.fromkeys(self._definitions.of(owner) for method in methods for owner in self._owners(method)))

    def _implementing(self, interface: Class, name: str) -> Iterator[Function]:
        scoping = self._inference.names.scoping(interface.path)
        is_implicit = scoping.has_implicit_interfaces and self._members.info(interface).kind == "interface"
        wanted = self._methods(interface) if is_implicit else {}
        for path, symbol in self._sources.definitions(name, self._sources.family(interface.path)):
            method = self._definitions.function_at(path, name, symbol.line) if symbol.kind == "method" else None
            if method is None:
                continue
            for owner in self._owners(method):
                if self._members.info(owner).kind == "interface" or owner == interface:
                    continue
                is_declared = any(interface in self._classes(kind) for kind in (owner, *self._added(path, symbol)))
                if is_declared or (is_implicit and self._has_all(owner, wanted)):
                    yield method

    def _added(self, path: str, method: Symbol) -> list[Class]:
        """The traits that a file implements for a method's class, where another file declares that class."""
        traits = self._sources.scopes(path).implemented.get(method.parent, [])
        return [
            value.of for trait in traits for value in self._inference.values(path, trait) if type(value) is Instance
        ]

    def _classes(self, kind: Class) -> list[Class]:
        return [base.of for base in self._members.lineage(Instance(kind)) if type(base) is Instance]

    def _methods(self, interface: Class) -> dict[str, int]:
        """An interface's methods, with those that it embeds. Each has the number of its parameters."""
        methods: dict[str, int] = {}
        for base in self._classes(interface):
            for name, member in self._members.info(base).members.items():
                if type(term := self._inference.term(base.path, member)) is terms.FunctionAt:
                    methods[name] = len(self._inference.function(Function(base.path, term.position)).parameters)
        return methods

    def _has_all(self, kind: Class, methods: dict[str, int]) -> bool:
        for name, parameters in methods.items():
            found = self._inference.forced(self._inference.member((Instance(kind),), name))
            counts = [len(self._inference.function(value).parameters) for value in found if type(value) is Function]
            # An interface may leave its parameters without names, and those are not counted.
            if not counts or (parameters and parameters not in counts):
                return False
        return True

    def _functions(self, found: Found) -> list[Definition]:
        return [self._definitions.of(value) for value in self._inference.forced(found) if type(value) is Function]

    def _owners_of(self, method: Definition) -> list[Class]:
        function = self._definitions.function_at(method.path, method.symbol.name, method.symbol.line)
        return self._owners(function) if function else []

    def _owners(self, method: Function) -> list[Class]:
        owners = self._inference.values(method.path, self._inference.function(method).owner)
        return [owner.of for owner in owners if type(owner) is Instance]

    def _instance(self, kind: Definition) -> Instance | None:
        found = self._definitions.class_at(kind.path, kind.symbol.name, kind.symbol.line)
        return found and Instance(found)

    def _lineage_of(self, kind: Definition) -> list[Value]:
        instance = self._instance(kind)
        return self._members.lineage(instance)[1:] if instance else []

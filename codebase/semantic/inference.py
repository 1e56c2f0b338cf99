"""Evaluating terms: which modules, functions, classes and instances an expression may be."""

import threading
from collections.abc import Iterator

from msgspec.structs import replace

from ..syntax import types
from . import library_types, terms
from .library_types import FunctionResult, LibraryResults, collection, named_classes
from .members import Members
from .names import Names
from .sources import SourceSet
from .terms import FunctionInfo, Term, TermId
from .values import (
    Class,
    Function,
    Instance,
    Library,
    Module,
    Record,
    Slot,
    TypeVariable,
    Value,
    Values,
    concrete,
    instances,
    matched,
    substituted,
    united,
)

Found = tuple[Slot | Value, ...]

# A value that takes more steps than this to work out is unknown. It keeps the analysis within Python's stack.
_MAX_DEPTH = 70
_LONGEST_NAME = 160
# Members of a function that stand for the function.
_SAME_FUNCTION = frozenset({"bind", "call", "apply"})
_SETTLING = frozenset({"catch", "finally"})
# A model's class leads to its rows through these.
_MANAGERS = frozenset({"objects", "query", "_default_manager"})


class Inference:
    def __init__(self, sources: SourceSet, results: LibraryResults) -> None:
        self._sources, self._results = sources, results
        self.names = Names(sources)
        self.members = Members(sources, self.names, self.values)
        self._known: dict[tuple[str, TermId], Values] = {}
        # Values that were cut short by a circle. They last for one question, so that no answer depends on another.
        self._provisional: dict[tuple[str, TermId], Values] = {}
        self._open: set[tuple[str, TermId]] = set()
        self._cuts = 0
        self._asking = threading.RLock()

    def term(self, path: str, term: TermId) -> Term:
        return self._sources.scopes(path).terms[term]

    def function(self, function: Function) -> FunctionInfo:
        return self._sources.scopes(function.path).functions[function.position]

    def values(self, path: str, term: TermId) -> Values:
        if not term:
            return ()
        if (found := self._known.get((path, term))) is not None:
            return found
        with self._asking:
            return self._worked_out(path, term)

    def _worked_out(self, path: str, term: TermId) -> Values:
        key = path, term
        if key in self._open or key in self._provisional or len(self._open) >= _MAX_DEPTH:
            self._cuts += 1
            return self._provisional.get(key, ())
        cuts = self._cuts
        self._open.add(key)
        try:
            found = self._evaluate(path, term)
            if Library in map(type, found):
                found = tuple([self._typed(path, value) for value in found])
            (self._known if cuts == self._cuts else self._provisional)[key] = found
        finally:
            self._open.remove(key)
            if not self._open:
                self._provisional.clear()
        return found

    def _typed(self, path: str, value: Value) -> Value:
        """A library's variable or result, as an instance of the type that a pack gives it."""
        kind = self._results.type_of(self._sources.family(path), value.name) if type(value) is Library else None
        return replace(value, name=kind, reach=1) if kind else value

    def bound(self, path: str, term: Term) -> Found | None:
        """What a name, an import or a member is bound to. None for any other term."""
        if type(term) is terms.Attribute:
            return self.member(self.values(path, term.owner), term.name)
        if type(term) is terms.Global:
            return self._global(path, term.name)
        if type(term) is terms.Documented:
            seen = self.names.in_file(path, term.name)
            return seen if type(seen[0]) is Slot else self.names.only_class(path, term.name) or seen
        if type(term) is terms.Imported:
            return self.imported(path, term.module, term.name)
        return None

    def imported(self, path: str, module: str, name: str) -> Found:
        found = self.names.imported(path, module, name)
        if name and self.names.scoping(path).has_paths and all(type(item) is Library for item in found):
            return self._inside(path, module, name) or found
        # A CommonJS module may export one object, whose members are then imported by name.
        return found or (self.member(self.forced(self.names.imported(path, module, "")), name) if name else ())

    def _global(self, path: str, name: str) -> Found:
        found = self.names.in_file(path, name)
        if type(found[0]) is Library and self.names.scoping(path).has_paths:
            # `import static Prices.*` and `use Colour::*` open a class.
            classes = (
                module for module in self._sources.scopes(path).opened if module.rpartition("/")[2][:1].isupper()
            )
            return next(filter(None, (self._inside(path, module, name) for module in classes)), found)
        return found

    def _inside(self, path: str, module: str, name: str) -> Found:
        """A member of what an import's path names where that is no file: a class, or a module under another name."""
        parent, _, last = module.rpartition("/")
        owners = self.forced(self.imported(path, parent, last) if parent else self.names.in_file(path, last))
        return tuple(found for found in self.member(owners, name) if type(found) is not Library)

    def forced(self, found: Found) -> Values:
        return united(
            [
                substituted(self.values(item.path, item.term), item.known) if isinstance(item, Slot) else (item,)
                for item in found
            ]
        )

    def member(self, owners: Values, name: str) -> Found:
        return tuple(dict.fromkeys([found for owner in concrete(owners) for found in self._member(owner, name)]))

    def result(self, callees: Values, arguments: list[Values], family: str = "") -> Values:
        """Without a family of languages, no pack is asked what a library's call gives."""
        return united([self._result(callee, arguments, family) for callee in concrete(callees)])

    def element(self, holders: Values) -> Values:
        return united([self._element(holder) for holder in concrete(holders)])

    def subscript(self, holders: Values, position: int | None = None) -> Values:
        return united([self._subscript(holder, position) for holder in concrete(holders)])

    def _evaluate(self, path: str, index: TermId) -> Values:
        term = self.term(path, index)
        if (found := self.bound(path, term)) is not None:
            getter = self._results.getters.get(term.name) if type(term) is terms.Attribute else None
            if getter and self.names.scoping(path).has_library_getters:
                return united([library_types.getter_result(value, getter) for value in self.forced(found)])
            return self.forced(found)
        match term:
            case terms.Local() | terms.Variable():
                return self.values(path, term.value)
            case terms.Called():
                return self._call(path, term)
            case terms.InstanceOf():
                return instances(self.values(path, term.kind), tuple([self.values(path, t) for t in term.arguments]))
            case terms.ClassAt():
                return (Class(path, term.position),)
            case terms.FunctionAt():
                info = self.function(function := Function(path, term.position))
                return self.values(path, info.returns) if info.is_property else (function,)
            case terms.Either():
                return united([self.values(path, option) for option in term.options])
            case terms.FirstKnown():
                return self._first_known(path, term.options)
            case terms.Element():
                return self.element(self.values(path, term.of))
            case terms.Subscript():
                return self.subscript(self.values(path, term.of), term.position)
            case terms.Result():
                return united([_result_at(value, term.position) for value in self.values(path, term.of)])
            case terms.Builtin():
                return (Library(term.name, tuple([self.values(path, held) for held in term.arguments]), 1),)
            case terms.Record():
                return (Record(path, index),)
            case terms.Super():
                own = concrete(self.values(path, term.of))
                return tuple(replace(value, skips_own=True) for value in own if type(value) is Instance)
            case terms.TypeVariable():
                return (TypeVariable(term.name, self.values(path, term.bound)),)
            case _:
                return ()

    def _first_known(self, path: str, options: tuple[TermId, ...]) -> Values:
        """A library's type that holds nothing, such as `array`, says less than a later option of our own."""
        fallback: Values = ()
        for option in options:
            found = self.values(path, option)
            is_guess = all(map(_is_guess, found))
            if not is_guess and any(type(value) is not Library or value.arguments for value in found):
                return found
            if not fallback or (not is_guess and all(map(_is_guess, fallback))):
                fallback = found
        return fallback

    def _member(self, owner: Value, name: str) -> Found:
        match owner:
            case Module():
                return self.names.member(owner, name)
            case Instance():
                return self._inherited(owner, name)
            case Class():
                return tuple(_with_rows(found, owner, name) for found in self._inherited(Instance(owner), name))
            case Record():
                return tuple(self.members.of_record(owner, name))
            case Library(name="type", arguments=(kinds,)) if kinds:
                return self.member(kinds, name)
            case Library() if len(owner.name) < _LONGEST_NAME:
                return (owner.member(name),)
            case _:
                return ()

    def _inherited(self, instance: Instance, name: str) -> Found:
        """A field that a subclass only assigns to has the type that a base gives it."""
        found: list[Slot | Library] = []
        for member in self.members.find(instance, name):
            if type(member) is Slot or not found:
                found.append(member)
            if type(member) is not Slot or not self._is_untyped_field(member):
                break
        return tuple(found)

    def _is_untyped_field(self, slot: Slot) -> bool:
        term = self.term(slot.path, slot.term)
        return type(term) is terms.Variable and not term.value

    def _call(self, path: str, call: terms.Called) -> Values:
        callee = self.term(path, call.callee)
        if type(callee) is terms.Attribute and callee.name in _SETTLING:
            return self.values(path, callee.owner)
        if type(callee) is terms.Attribute and callee.name in _SAME_FUNCTION:
            functions = tuple(value for value in self.values(path, callee.owner) if type(value) is Function)
            if functions:
                return functions if callee.name == "bind" else self.result(functions, [])
        callees = self.values(path, call.callee)
        if type(callee) is terms.Attribute and self._is_passed_through(path, callee.name, callees):
            owners = concrete(self.values(path, callee.owner))
            return tuple(Instance(owner) if type(owner) is Class else owner for owner in owners)
        family = self._sources.family(path)
        arguments = [self.values(path, argument) for argument in call.arguments] if self._heeds(callees, family) else []
        return self.result(callees, arguments, family)

    def _is_passed_through(self, path: str, name: str, methods: Values) -> bool:
        """A wrapper stands for its value, so the wrapper's methods are called on that value, which lacks them."""
        if name not in self._results.unwrapping or any(type(method) is not Library for method in methods):
            return False
        scoping = self.names.scoping(path)
        return "Option" in scoping.wrappers or (scoping.has_paths and not methods)

    def _heeds(self, callees: Values, family: str) -> bool:
        """Whether the result of a call may depend on its arguments. Most do not, which spares evaluating them."""
        for callee in callees:
            if type(callee) is Library and self._results.of_function(family, callee.name):
                return True
            if type(callee) is Function:
                returned = self.values(callee.path, self.function(callee).returns)
                if any(type(value) is Function or _is_generic(value) for value in returned):
                    return True
        return False

    def _result(self, callee: Value, arguments: list[Values], family: str) -> Values:
        match callee:
            case Class():
                return (Instance(callee),)
            case Function():
                return self._returned(callee, arguments)
            case Instance():
                # `new static()` calls what stands for the object's class.
                return self.result(self._functions(callee, "__call__"), arguments) or self._aliased(callee) or (callee,)
            case Record():
                # A constructor function has its prototype's methods.
                return (callee,)
            case Library(name=types.FUNCTION | "type", arguments=(returned,)):
                return returned
            case Library():
                return self._library_result(callee, arguments, family)
            case _:
                return ()

    def _aliased(self, instance: Instance) -> Values:
        """The result of calling a value whose type is a name for a function's type."""
        functions = (base for base in self.members.supertypes(instance) if type(base) is Library)
        return united(base.arguments[0] for base in functions if base.name == types.FUNCTION and base.arguments)

    def _returned(self, function: Function, arguments: list[Values]) -> Values:
        info = self.function(function)
        known = dict(function.known)
        for parameter, argument in zip(info.parameters, arguments, strict=False):
            matched(self.values(function.path, parameter), argument, known)
        returned = substituted(self.values(function.path, info.returns), tuple(known.items()))
        # A function that is given a function and returns one is a wrapper, and calling its result calls both.
        if any(type(value) is Function for value in returned):
            return united([returned, *(tuple(v for v in given if type(v) is Function) for given in arguments)])
        return returned

    def _library_result(self, callee: Library, arguments: list[Values], family: str) -> Values:
        if any(callee.arguments) and (method := self._results.of_method(family, callee.name)):
            # The same rows may come in another kind of query.
            typed = self._results.type_of(family, f"{callee.name}()") if method == "same" else None
            return (Library(typed, callee.arguments, 1),) if typed else library_types.method_result(callee, method)
        kind = self._results.of_function(family, callee.name) if arguments else None
        if kind and (found := self._from_arguments(kind, callee, arguments)):
            return found
        if callee.is_class and callee.reach > 0:
            return (callee,)
        return (replace(callee, name=f"{callee.name}()", arguments=(), reach=0),)

    def _from_arguments(self, kind: FunctionResult, callee: Library, arguments: list[Values]) -> Values:
        first = arguments[0]
        match kind:
            case "argument":
                return first
            case "items":
                return (collection(self.element(first)),)
            case "item":
                return self.element(first)
            case "instance":
                return named_classes(first)
            case "rows":
                return (Library(f"{callee.name}()", (rows,), 1),) if (rows := named_classes(first)) else ()
            case "result":
                return self.result(first, [])
            case "numbered":
                return (collection((Library(types.TUPLE, ((), self.element(first)), 1),)),)
            case "zipped":
                return (collection((Library(types.TUPLE, tuple(map(self.element, arguments)), 1),)),)
            case "mapped":
                return (collection(self.result(tuple(v for v in first if type(v) in (Function, Class)), [])),)

    def _element(self, holder: Value) -> Values:
        if type(holder) is Library:
            return library_types.element(holder)
        if type(holder) is not Instance:
            return ()
        if self._sources.family(holder.of.path) == "rust" and (steps := self._functions(holder, "next")):
            return self.result(steps, [])
        iterators = self.result(self._functions(holder, "__iter__"), [])
        own = united([library_types.element(value) for value in iterators if type(value) is Library])
        return own or united([library_types.element(base) for base in self._collections(holder)])

    def _subscript(self, holder: Value, position: int | None) -> Values:
        match holder:
            case Library() if holder.arguments:
                return library_types.subscript(holder, position)
            case Instance():
                own = self.result(self._functions(holder, "__getitem__"), [])
                return own or united([library_types.subscript(base, position) for base in self._collections(holder)])
            case Record() if type(term := self.term(holder.path, holder.term)) is terms.Record:
                return united([self.values(holder.path, value) for value in term.values])
            case Class():
                # `Repository[Note]` is still that class.
                return (holder,)
            case _:
                return ()

    def _functions(self, instance: Instance, name: str) -> Values:
        return tuple(value for value in self.forced(self._inherited(instance, name)) if type(value) is Function)

    def _collections(self, instance: Instance) -> Iterator[Library]:
        return (base for base in self.members.lineage(instance) if type(base) is Library and base.arguments)


def _with_rows(found: Slot | Value, model: Class, name: str) -> Slot | Value:
    """What a class inherits from a library and is asked for as a class, such as `Note.objects`, is about its rows."""
    if type(found) is not Library:
        return found
    return Library(found.name, ((Instance(model),),), 1 if name in _MANAGERS else found.reach)


def _is_guess(value: Value) -> bool:
    """Such as a member that a class may inherit from a library."""
    return type(value) is Library and value.reach < 0


def _result_at(value: Value, position: int) -> Values:
    if type(value) is Library and value.name == types.TUPLE:
        return value.arguments[position] if position < len(value.arguments) else ()
    return () if position else (value,)


def _is_generic(value: Value) -> bool:
    if type(value) is Instance or type(value) is Library:
        return any(_is_generic(inner) for argument in value.arguments for inner in argument)
    return type(value) is TypeVariable and value.name != terms.SELF

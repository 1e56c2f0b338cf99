"""Classes with their ancestors and type arguments, and the members that they have from all of those."""

from collections.abc import Callable, Iterator
from functools import cache

from . import terms
from .names import Names
from .sources import SourceSet
from .terms import SELF, ClassInfo, TermId
from .values import (
    Class,
    Instance,
    Library,
    Record,
    Slot,
    Substitution,
    TypeVariable,
    Value,
    Values,
    concrete,
    substituted,
)

_MAX_ANCESTORS = 60
# Bases that give a class no members of their own.
_MARKERS = frozenset({"object", "Generic", "Protocol", "ABC"})


class Members:
    def __init__(self, sources: SourceSet, names: Names, evaluate: Callable[[str, TermId], Values]) -> None:
        self._sources, self._names, self._evaluate = sources, names, evaluate
        self._homes = cache(self._homes_of)

    def info(self, kind: Class) -> ClassInfo:
        return self._sources.scopes(kind.path).classes[kind.position]

    def supertypes(self, instance: Instance) -> list[Value]:
        known = self._substitution(instance)
        return [base for base in self._declared_supertypes(instance.of, known) if not _is_marker(base)]

    def lineage(self, instance: Instance) -> list[Value]:
        """An instance as each of its ancestors sees it, nearest first. A shared base comes after all that extend it."""
        order: dict[object, Value] = {}
        pending: list[tuple[Value, tuple[Class, ...]]] = [(instance, ())]
        for _ in range(_MAX_ANCESTORS):
            if not pending:
                break
            current, below = pending.pop()
            identity = current.of if type(current) is Instance else current
            if identity in below:
                continue
            order.pop(identity, None)
            order[identity] = current
            if type(current) is Instance:
                pending += [(base, (*below, current.of)) for base in reversed(self.supertypes(current))]
        return list(order.values())

    def find(self, instance: Instance, name: str) -> Iterator[Slot | Library]:
        """Yield a member as each ancestor that has it defines it. Last comes the library that may have it."""
        receiver = ((SELF, (Instance(instance.of, instance.arguments),)),)
        if not instance.skips_own and (own := self._own(instance.of, name)):
            yield Slot(*own, receiver + self._substitution(instance))
        libraries: list[Library] = []
        for ancestor in self.lineage(instance)[1:]:
            if type(ancestor) is Instance and (inherited := self._own(ancestor.of, name)):
                yield Slot(*inherited, receiver + self._substitution(ancestor))
            elif type(ancestor) is Record:
                yield from self.of_record(ancestor, name)
            elif type(ancestor) is Library:
                libraries.append(ancestor)
        for library in libraries[:1]:
            # Through `super` it is the library's for sure. Otherwise a subclass or a mixin of ours may supply it.
            yield Library(f"{library.name}.{name}", library.arguments, 0 if instance.skips_own else -1)

    def of_record(self, record: Record, name: str) -> list[Slot]:
        term = self._sources.scopes(record.path).terms[record.term]
        if type(term) is not terms.Record or name not in term.keys:
            return []
        return [Slot(record.path, term.values[term.keys.index(name)], record.known)]

    def _own(self, kind: Class, name: str) -> tuple[str, TermId] | None:
        info = self.info(kind)
        if name in info.members:
            return kind.path, info.members[name]
        # Go and Rust write methods apart from their type, in any file. JavaScript may assign one from anywhere.
        homes = self._homes(name, self._sources.family(kind.path))
        for path in (*homes.get(info.name, ()), *homes.get("", ())):
            added = self._sources.scopes(path).attached.get(info.name, {})
            if name in added and kind in self._classes_named(path, info.name):
                return path, added[name]
        return None

    def _homes_of(self, name: str, family: str) -> dict[str, list[str]]:
        """The files with a function of some name, by its class. Each class would otherwise look at all namesakes."""
        homes: dict[str, list[str]] = {}
        for path, symbol in self._sources.definitions(name, family):
            if symbol.kind in ("method", "function"):
                homes.setdefault(symbol.parent, []).append(path)
        return homes

    def _classes_named(self, path: str, name: str) -> list[Value]:
        slots = (found for found in self._names.in_file(path, name) if type(found) is Slot)
        return [value for slot in slots for value in self._evaluate(slot.path, slot.term)]

    def _declared_supertypes(self, kind: Class, known: Substitution) -> Iterator[Value]:
        for supertype in self.info(kind).supertypes:
            yield from concrete(substituted(self._evaluate(kind.path, supertype), known))

    def _substitution(self, instance: Instance) -> Substitution:
        if not instance.arguments:
            return ()
        parameters = self.info(instance.of).type_parameters or self._implied_parameters(instance.of)
        return tuple(zip(parameters, instance.arguments, strict=False))

    def _implied_parameters(self, kind: Class) -> tuple[str, ...]:
        """Python lists a class's type variables among its bases, where `Generic[...]` decides their order."""
        bases = sorted(self._declared_supertypes(kind, ()), key=lambda base: not _is_marker(base))
        arguments = (own for base in bases if type(base) is Instance or type(base) is Library for own in base.arguments)
        return tuple(dict.fromkeys(value.name for own in arguments for value in own if type(value) is TypeVariable))


def _is_marker(base: Value) -> bool:
    return type(base) is Library and base.name.rpartition(".")[2] in _MARKERS

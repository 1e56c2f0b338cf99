"""What a term may turn out to be, once the other files are known."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from .terms import TermId

_MAX_VALUES = 12


class _Value(Struct, frozen=True, gc=False):
    pass


class Module(_Value, frozen=True):
    """One of the repository's modules, as `importer` spells it. A folder of modules has no files."""

    importer: str
    name: str
    files: tuple[str, ...]


class Function(_Value, frozen=True):
    path: str
    position: int
    # What the type variables of its class stand for.
    known: "Substitution" = ()


class Class(_Value, frozen=True):
    path: str
    position: int


class Instance(_Value, frozen=True):
    of: Class
    arguments: tuple["Values", ...] = ()
    # True for `super`, whose members are those of its bases.
    skips_own: bool = False


class Record(_Value, frozen=True):
    path: str
    term: TermId
    known: "Substitution" = ()


class Library(_Value, frozen=True):
    """Something of a library or of the language, with the types that it holds."""

    name: str
    arguments: tuple["Values", ...] = ()
    # How many more members can be read from it before the result might be one of the repository's own objects.
    reach: int = 0
    # Whether a member of it whose name begins with a capital is a class. In Go it may be anything.
    capitalises_classes: bool = True

    @property
    def is_class(self) -> bool:
        return self.capitalises_classes and self.name.replace("\\", ".").rpartition(".")[2][:1].isupper()

    def member(self, name: str) -> "Library":
        member = replace(self, name=f"{self.name}.{name}", reach=self.reach - 1)
        return replace(member, reach=1) if member.is_class and self.reach >= 0 and not self.arguments else member


class TypeVariable(_Value, frozen=True):
    name: str
    bound: "Values"


Value: TypeAlias = Module | Function | Class | Instance | Record | Library | TypeVariable
Values: TypeAlias = tuple[Value, ...]
Substitution: TypeAlias = tuple[tuple[str, Values], ...]


class Slot(_Value, frozen=True):
    """What a name or a member is bound to in the file that defines it. It is evaluated only if its value matters."""

    path: str
    term: TermId
    known: Substitution = ()


def united(groups: Iterable[Values]) -> Values:
    return tuple(dict.fromkeys(value for group in groups for value in group))[:_MAX_VALUES]


def concrete(values: Values) -> Values:
    """Each type variable as its bound."""
    if TypeVariable not in map(type, values):
        return values
    return united(concrete(value.bound) if type(value) is TypeVariable else (value,) for value in values)


def instances(values: Values, arguments: tuple[Values, ...] = ()) -> Values:
    """A value of each of some types."""
    return tuple(_instance(value, arguments) for value in values)


def _instance(value: Value, arguments: tuple[Values, ...]) -> Value:
    if type(value) is Class:
        return Instance(value, arguments)
    if type(value) is not Library:
        return value
    # A class that is named without an import may be the language's, or one of ours that was not found.
    is_doubtful = value.is_class and value.name.isidentifier() and not arguments
    return replace(value, arguments=arguments or value.arguments, reach=0 if is_doubtful else 1)


def substituted(values: Values, known: Substitution) -> Values:
    return united(_substituted(value, known) for value in values) if known else values


def _substituted(value: Value, known: Substitution) -> Values:
    if type(value) is TypeVariable:
        return dict(known).get(value.name) or (value,)
    if type(value) is Function or type(value) is Record:
        return (replace(value, known=tuple((name, substituted(own, known)) for name, own in value.known) or known),)
    if (type(value) is Instance or type(value) is Library) and value.arguments:
        return (replace(value, arguments=tuple(substituted(own, known) for own in value.arguments)),)
    return (value,)


def matched(declared: Values, given: Values, found: dict[str, Values]) -> None:
    """Note what the type variables of a parameter have to be for it to take an argument."""
    for wanted in declared:
        if type(wanted) is TypeVariable and given:
            found.setdefault(wanted.name, given)
        elif type(wanted) is Library and wanted.name == "type" and wanted.arguments:
            matched(wanted.arguments[0], instances(tuple(kind for kind in given if type(kind) is Class)), found)
        elif type(wanted) is Library or type(wanted) is Instance:
            for value in given:
                if type(value) is Library or type(value) is Instance:
                    for inner, own in zip(wanted.arguments, value.arguments, strict=False):
                        matched(inner, own, found)

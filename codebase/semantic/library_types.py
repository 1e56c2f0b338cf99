"""Carrying types through calls into libraries: the rows of a query, the items of a sorted list, a wrapped function."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from ..syntax import types
from .values import Class, Library, Value, Values, instances, united

# What a method gives, in terms of its receiver.
MethodResult = Literal["same", "item", "keys", "values", "entries"]
# What a function gives, in terms of its first argument.
FunctionResult = Literal["argument", "items", "item", "instance", "rows", "result", "numbered", "zipped", "mapped"]

# Looping over one of these gives its first type argument. Over anything else it gives the last.
_BY_FIRST = frozenset(
    "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict Generator AsyncGenerator Result".split()
)


class LibraryResults(NamedTuple):
    # Both for a family of languages, and by the end of a qualified name: its last part, or its last two.
    methods: Callable[[str], Mapping[str, MethodResult]]
    functions: Callable[[str], Mapping[str, FunctionResult]]
    # Like `methods`, but read and not called.
    getters: Mapping[str, MethodResult]
    # The methods that take a value out of its wrapper, or copy it.
    unwrapping: frozenset[str]
    # Names that a language or its standard library has. A namesake in the repository is seldom what they mean.
    standard_names: frozenset[str]
    # Given a family of languages and a qualified name, the name of its type.
    type_of: Callable[[str, str], str | None]

    def of_method(self, family: str, name: str) -> MethodResult | None:
        return self.methods(family).get(name.rpartition(".")[2])

    def of_function(self, family: str, name: str) -> FunctionResult | None:
        parts, functions = name.replace("/", ".").split("."), self.functions(family)
        return functions.get(".".join(parts[-2:])) or functions.get(parts[-1])


def collection(items: Values) -> Library:
    return Library(types.LIST, (items,), 1)


def element(holder: Library) -> Values:
    """What a loop gets."""
    if holder.name == types.TUPLE:
        return united(holder.arguments)
    if not holder.arguments:
        return ()
    is_first = holder.name.rpartition(".")[2] in _BY_FIRST or holder.name.endswith("Repository")
    return holder.arguments[0 if is_first else -1]


def subscript(holder: Library, position: int | None) -> Values:
    if holder.name.rpartition(".")[2].lower() != types.TUPLE:
        return holder.arguments[-1] if holder.arguments else ()
    # `tuple[Note, ...]` has one type for all positions.
    known = position is not None and position < len(holder.arguments) and holder.arguments[-1]
    return holder.arguments[position or 0] if known else united(holder.arguments)


def method_result(method: Library, kind: MethodResult) -> Values:
    """`method` has the type arguments of its receiver."""
    receiver, held = method.name.rpartition(".")[0], method.arguments
    match kind:
        case "same":
            return (Library(receiver, held, 1),)
        case "item":
            return held[0] if receiver.endswith(("Result", "Repository")) else held[-1]
        case "keys":
            return (collection(held[0]),)
        case "values":
            return (collection(held[-1]),)
        case "entries":
            keys = held[0] if held[1:] else ()
            return (collection((Library(types.TUPLE, (keys, held[-1]), 1),)),)


def getter_result(member: Value, kind: MethodResult) -> Values:
    return method_result(member, kind) if type(member) is Library and any(member.arguments) else (member,)


def named_classes(values: Values) -> Values:
    return instances(tuple(value for value in values if type(value) is Class))

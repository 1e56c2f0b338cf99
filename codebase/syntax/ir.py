"""The intermediate representation (IR) that every language is lowered to, so that an analysis is written once."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Union

from msgspec import Struct, field

# The name of a variable that a lowering makes up to hold a value, such as the subject of a `match`.
TEMPORARY = "?"
# How the name of such a variable ends when it holds the first part of a long chain of calls.
CHAIN_SO_FAR = "._()"


class Node(Struct, array_like=True, tag=True, tag_field="="):
    line: int

    def children(self) -> Sequence["Node"]:
        return ()


class Name(Node):
    id: str
    # Its spelling, where that says more: PHP's `$user` and `App\User`.
    written: str = ""


class Constant(Node):
    """A number, a boolean or a null."""

    text: str


class Text(Node):
    """A string literal, with the expressions that are interpolated into it."""

    parts: "list[str | Child]"

    def children(self) -> Sequence[Node]:
        parts = self.parts
        return () if len(parts) == 1 and type(parts[0]) is str else [part for part in parts if isinstance(part, Node)]


class Group(Node):
    """A block, or any construct whose own meaning no analysis needs."""

    items: "list[Child]"

    def children(self) -> Sequence[Node]:
        return self.items


class Items(Group):
    """A list, tuple, set, map or record written out in the source."""


class Record(Items):
    """A map, or a pattern that takes one apart. A bare name in it is its own key."""


class Spread(Group):
    """One collection whose items are passed or listed one by one."""


class Assertion(Group):
    """A test without which the code does not go on, and perhaps a message."""


class Default(Group):
    """What a module gives to an import that names nothing."""


class Export(Node):
    """Names that other files may import, each with the file's own name for it."""

    names: dict[str, str]


class Package(Node):
    """The name that an import of the file's folder binds, which need not be the folder's."""

    name: str


class Declaration(Node):
    """A name that is given a type and no value, such as a property of an interface."""

    name: str
    type: str


class Mention(Node):
    """A name that is written but not evaluated, as in a closing tag. Only the resolver looks inside."""

    name: "Child"


class Pair(Node):
    """A keyword argument, or an entry of a map."""

    key: str
    value: "Child"

    def children(self) -> Sequence[Node]:
        return (self.value,)


class Member(Node):
    owner: "Child"
    name: str
    # The type that the owner is cast to.
    cast: str = ""

    def children(self) -> Sequence[Node]:
        return (self.owner,)


class Index(Node):
    owner: "Child"
    key: "Child"

    def children(self) -> Sequence[Node]:
        return (self.owner, self.key)


class Call(Node):
    """A call or a construction. `line` is that of the called name, which in a chain is not the first."""

    callee: "Child"
    arguments: "list[Child]"
    is_awaited: bool = False

    def children(self) -> Sequence[Node]:
        return (self.callee, *self.arguments)

    @property
    def positional(self) -> list[Node]:
        return [argument for argument in self.arguments if not isinstance(argument, Pair)]

    def option(self, name: str) -> Node | None:
        """Find a keyword argument, or an entry of an options object."""
        for argument in self.arguments:
            for entry in argument.items if isinstance(argument, Items) else (argument,):
                if isinstance(entry, Pair) and entry.key == name:
                    return entry.value
        return None


class Operation(Node):
    """Operators have one spelling: `+` also joins strings, and logic is `and`, `or` and `not`."""

    operator: str
    operands: "list[Child]"

    def children(self) -> Sequence[Node]:
        return self.operands


class Assign(Node):
    target: "Child"
    value: "Child"
    # True for `+=` and its kin.
    extends: bool = False
    # The last line, where it may be another than the first.
    end: int = 0
    # The type that is declared with it.
    type: str = ""
    # The type that the value is cast to, or made as.
    cast: str = ""
    # True when it makes a new variable, as `let` and `:=` do.
    declares: bool = False
    # The type that a comment gives it.
    documented: str = ""
    # Those of a field, and a struct field's tag. They describe it and do not run, so they are no children.
    decorators: "tuple[Child, ...]" = ()
    tag: str = ""

    def children(self) -> Sequence[Node]:
        return (self.value, self.target)


class Loop(Node):
    """A loop or a comprehension. Without an `item`, `source` is a condition or a counter's header."""

    item: "Child | None"
    source: "Child"
    body: "Child"
    # True for a comprehension that makes a list, and not a set, a map or a generator.
    is_list: bool = False

    def children(self) -> Sequence[Node]:
        return (self.source, self.body)


class Branch(Node):
    """An `if` or a conditional expression."""

    test: "Child"
    then: "Child"
    otherwise: "Child"

    def children(self) -> Sequence[Node]:
        return (self.test, self.then, self.otherwise)


class ElseIfChain(Group):
    """A long chain of `else if`. Its items run in order, up to and including the first Branch that is taken."""


class Arm(Group):
    """A block that may or may not run: one case of a switch, or a handler of exceptions."""


class Case(Arm):
    # How many of its first items are the values that choose it. The default has none.
    labels: int = 0


class Switch(Group):
    """The subject, and then the cases."""

    # Whether a case without a `break` runs on into the next.
    falls_through: bool = False


class Try(Group):
    """What is tried, an Arm for each handler, and what follows them."""


class Exit(Node):
    kind: Literal["return", "raise", "break", "continue"]
    value: "Child"

    def children(self) -> Sequence[Node]:
        return (self.value,)


class Parameter(Node):
    name: str
    type: str
    # Its annotations and default value.
    extras: "list[Child]"
    # Which argument fills it, and the keys that lead to it when that argument is taken apart.
    position: int = 0
    keys: tuple[str, ...] = ()
    # Whether it collects the arguments that are left over.
    is_rest: bool = False

    def children(self) -> Sequence[Node]:
        return self.extras


class Definition(Node):
    """`line` is that of the name, which follows any decorators."""

    end: int
    name: str
    decorators: "list[Child]"
    body: "Child"

    def children(self) -> Sequence[Node]:
        return (*self.decorators, self.body)


class Function(Definition):
    """Anonymous when `name` is empty. `owner` is set where a method is written outside its type."""

    parameters: list[Parameter]
    owner: str = ""
    # The name that such a method gives to its object.
    receiver: str = ""
    # Whether its body is one expression, which it returns.
    is_expression: bool = False
    is_async: bool = False
    # The declared type of its result.
    returns: str = ""
    # Each with its bound, or with an empty text.
    type_parameters: dict[str, str] = field(default_factory=dict[str, str])
    # The types that its comment gives to its parameters, and under `return` to its result.
    documented: dict[str, str] = field(default_factory=dict[str, str])
    # The target of the assignment that defines it, such as `Note.parse`.
    assigned_to: str = ""
    # True for a getter, which runs when it is read.
    is_getter: bool = False

    def children(self) -> Sequence[Node]:
        return (*self.decorators, *self.parameters, self.body)


class Type(Definition):
    bases: list[str]
    # True for a block that adds methods to a type declared elsewhere.
    reopens: bool = False
    # The traits whose methods it takes in.
    mixins: list[str] = field(default_factory=list[str])
    # An alias stands for its one supertype.
    kind: Literal["class", "interface", "alias"] = "class"
    # Whatever it takes members from, as written with type arguments. When empty, its mixins and bases say it all.
    supertypes: list[str] = field(default_factory=list[str])
    type_parameters: dict[str, str] = field(default_factory=dict[str, str])
    # The types that its comment gives to its properties.
    documented: dict[str, str] = field(default_factory=dict[str, str])
    assigned_to: str = ""


class Import(Node):
    """`module` is written with slashes, and starts with `./` or `../` when it is relative to the file."""

    module: str
    names: list[str]
    # The name that the file gives to the whole module.
    alias: str = ""
    # What each new name of the file stands for in the module. An empty text is the module itself.
    bound: dict[str, str] = field(default_factory=dict[str, str])
    # True when all the module's names are taken, as by `from x import *`.
    is_wildcard: bool = False
    # True when the names are passed on to those who import this file.
    is_export: bool = False
    # The one of `bound` that stands for the module's default export, where it has one.
    default: str = ""
    # The names that a wildcard leaves out.
    hidden: list[str] = field(default_factory=list[str])


def _kinds(kind: type[Node]) -> list[type[Node]]:
    return [kind, *(descendant for below in kind.__subclasses__() for descendant in _kinds(below))]


if TYPE_CHECKING:
    Child = Node
else:
    # To read a stored tree, msgspec needs every kind that a field may hold.
    Child = Union[*_kinds(Node)]


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all below it, in source order."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if type(current) is Member:
            pending.append(current.owner)
        elif type(current) is not Name:
            pending += current.children()[::-1]


def everything(node: Node) -> list[Node]:
    """A node and all below it, in no particular order. It takes half the time of `walk`."""
    found = [node]
    for current in found:
        if type(current) is Member:
            found.append(current.owner)
        elif type(current) is not Name:
            found += current.children()
    return found


def dotted(node: Node) -> str:
    """Spell an expression as a chain, such as `request.GET.get()` or `rows[].name`. `?` stands for anything else."""
    # It is called for most nodes, and `match` takes twice as long.
    if type(node) is Name:
        return node.id
    if type(node) is Member:
        return f"{dotted(node.owner)}.{node.name}"
    if type(node) is Call:
        return f"{dotted(node.callee)}()"
    if type(node) is Index:
        return f"{dotted(node.owner)}[]"
    return dotted(node.items[0]) if type(node) is Spread and len(node.items) == 1 else "?"


def is_temporary(name: str) -> bool:
    return name == TEMPORARY or name.endswith(CHAIN_SO_FAR)


def literal(node: Node | None) -> str | None:
    """Return the value of a string with nothing interpolated."""
    if isinstance(node, Text) and not node.children():
        return "".join(part for part in node.parts if isinstance(part, str))
    return None


def bound_names(target: Node) -> list[str]:
    """Return the variables and fields that an assignment's target or a loop's item binds."""
    if isinstance(target, Name | Member):
        return [dotted(target)]
    if isinstance(target, Index):
        return bound_names(target.owner)
    if isinstance(target, Assign):
        return bound_names(target.target)
    return [name for child in target.children() for name in bound_names(child)]


def final_exit(block: Node) -> Exit | None:
    """Return the `return`, `raise`, `break` or `continue` with which a block ends."""
    while type(block) is Group and block.items:
        block = block.items[-1]
    return block if isinstance(block, Exit) else None

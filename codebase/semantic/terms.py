"""What one file says about its names, in a form that needs no other file and so is cached by content.

A term is an expression with its local variables already replaced by what they hold. After `repo = NoteRepo()`, the
call `repo.find()` is `Called(Attribute(Local(Called(Global("NoteRepo"))), "find"))`. Terms refer to one another by
their position in the file's table, where equal terms are stored once.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, field

from ..syntax.facts import UseKind

# A position in a file's table of terms. The first is always `Unknown`.
TermId: TypeAlias = int
UNKNOWN = 0
# The export that an import of no particular name receives, and the one that replaces a whole CommonJS module.
DEFAULT, WHOLE_MODULE = "default", "module.exports"
# The type variable that stands for the class of a method's object.
SELF = "Self"


class _Term(Struct, frozen=True, array_like=True, tag=True, gc=False):
    pass


class Unknown(_Term, frozen=True):
    pass


class Global(_Term, frozen=True):
    """A name that no function around it defines. It is the file's own, its package's or the language's."""

    name: str


class Documented(_Term, frozen=True):
    """A class that a comment names. The file does not have to import it."""

    name: str


class Imported(_Term, frozen=True):
    """Without a name, the module itself."""

    module: str
    name: str = ""


class Attribute(_Term, frozen=True):
    owner: TermId
    name: str


class Called(_Term, frozen=True):
    """The result of a call. Only the first positional arguments are kept."""

    callee: TermId
    arguments: tuple[TermId, ...] = ()


class Element(_Term, frozen=True):
    """What a loop over a collection gets."""

    of: TermId


class Subscript(_Term, frozen=True):
    """What an index picks from a collection. The position is known where a tuple is taken apart."""

    of: TermId
    position: int | None = None


class Result(_Term, frozen=True):
    """One of a call's several results."""

    of: TermId
    position: int


class Either(_Term, frozen=True):
    options: tuple[TermId, ...]


class FirstKnown(_Term, frozen=True):
    """The first option that means anything."""

    options: tuple[TermId, ...]


class Local(_Term, frozen=True):
    """A local variable. It passes on its value, but is no use of the name that the value came from."""

    value: TermId


class Variable(_Term, frozen=True):
    """A variable at the top of a file, or a field."""

    name: str
    line: int
    value: TermId


class FunctionAt(_Term, frozen=True):
    position: int


class ClassAt(_Term, frozen=True):
    position: int


class InstanceOf(_Term, frozen=True):
    """A value of a written type, with its type arguments."""

    kind: TermId
    arguments: tuple[TermId, ...] = ()


class Builtin(_Term, frozen=True):
    """A list, a map, a tuple, a string, a function or a class, with the types that it holds or gives."""

    name: str
    arguments: tuple[TermId, ...] = ()


class Record(_Term, frozen=True):
    """An object that is written out, or the type of one."""

    keys: tuple[str, ...]
    values: tuple[TermId, ...]


class Super(_Term, frozen=True):
    of: TermId


class TypeVariable(_Term, frozen=True):
    name: str
    bound: TermId = UNKNOWN


Term: TypeAlias = (
    Unknown
    | Global
    | Documented
    | Imported
    | Attribute
    | Called
    | Element
    | Subscript
    | Result
    | Either
    | FirstKnown
    | Local
    | Variable
    | FunctionAt
    | ClassAt
    | InstanceOf
    | Builtin
    | Record
    | Super
    | TypeVariable
)


class FunctionInfo(Struct, array_like=True, gc=False):
    name: str
    line: int
    end: int
    # The declared types of its parameters, apart from its object.
    parameters: tuple[TermId, ...] = ()
    # Its declared result, or else whatever it returns.
    returns: TermId = UNKNOWN
    is_property: bool = False
    # Whether it is only there for subclasses to implement.
    is_abstract: bool = False
    # The class that it is a method of.
    owner: TermId = UNKNOWN


class ClassInfo(Struct, array_like=True):
    name: str
    line: int
    end: int
    kind: Literal["class", "interface", "alias"]
    type_parameters: tuple[str, ...]
    supertypes: list[TermId] = field(default_factory=list[TermId])
    members: dict[str, TermId] = field(default_factory=dict[str, TermId])


class Occurrence(NamedTuple):
    """A name or a member in the code. `chain` is spelled as `ir.dotted` spells it."""

    line: int
    chain: str
    term: TermId
    kind: UseKind

    @property
    def word(self) -> str:
        return self.chain.rpartition(".")[2]


class Scopes(Struct, array_like=True, dict=True):
    terms: list[Term] = field(default_factory=lambda: list[Term]([Unknown()]))
    functions: list[FunctionInfo] = field(default_factory=list[FunctionInfo])
    classes: list[ClassInfo] = field(default_factory=list[ClassInfo])
    # The names at the top of the file, and those that other files can import.
    names: dict[str, TermId] = field(default_factory=dict[str, TermId])
    exports: dict[str, TermId] = field(default_factory=dict[str, TermId])
    # The modules all of whose names the file sees, and those all of whose names it exports.
    opened: list[str] = field(default_factory=list[str])
    passed_on: list[str] = field(default_factory=list[str])
    # The modules and names that those leave out.
    hidden: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    # Members that the file adds to the classes of other files, by the file's name for each class.
    attached: dict[str, dict[str, TermId]] = field(default_factory=dict[str, dict[str, TermId]])
    # The interfaces that it makes them implement.
    implemented: dict[str, list[TermId]] = field(default_factory=dict[str, list[TermId]])
    occurrences: list[Occurrence] = field(default_factory=list[Occurrence])
    # The name of the package that the file says it is in.
    package: str = ""

    # For each name, the file's other names that are bound to something written with it. Under DEFAULT and
    # WHOLE_MODULE are those of whole modules too.
    aliases: dict[str, list[tuple[str, TermId]]] = field(default_factory=dict[str, list[tuple[str, TermId]]])

    def spelling(self, words: Iterable[str]) -> list[Occurrence]:
        """The occurrences of some words, in their order."""
        positions = [position for word in self.words.keys() & words for position in self.words[word]]
        return [self.occurrences[position] for position in sorted(positions)]

    @cached_property
    def renamed_imports(self) -> set[str]:
        """The file's names for what other files call something else."""
        bound = ((name, self.terms[term]) for name, term in self.names.items())
        return {name for name, term in bound if type(term) is Imported and term.name != name}

    @cached_property
    def words(self) -> dict[str, list[int]]:
        """The positions of each word's occurrences."""
        positions = defaultdict[str, list[int]](list)
        for position, occurrence in enumerate(self.occurrences):
            positions[occurrence.chain.rpartition(".")[2]].append(position)
        return dict(positions)

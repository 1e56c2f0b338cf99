"""What the linker asks the resolver. Each question is data, so that a cached result can keep it and ask it again."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ..files.families import family_of
from ..semantic.resolver import Resolver
from ..semantic.sources import Definition
from ..syntax.facts import Symbol

# A call is followed into this many functions at most: the implementations of an interface, or else namesakes.
_MOST_CALLEES = 3


class Place(NamedTuple):
    """A definition in the repository. For a method, `owner` is its class."""

    path: str
    name: str
    line: int
    owner: "Place | None" = None
    # For an `Origin`: whether `name` is that of an export, and how many of the names it took to get here.
    is_export: bool = False
    steps: int = 0


Answer: TypeAlias = tuple[Place, ...]


class _Question(Struct, frozen=True, array_like=True, tag=True):
    pass


class Origin(_Question, frozen=True):
    """Where an imported name leaves the modules, and is something at the top of a file."""

    importer: str
    module: str
    names: tuple[str, ...]

    def answer(self, resolver: Resolver) -> Answer:
        found = resolver.origin(self.importer, self.module, self.names)
        return (Place(found.path, found.name, found.line, None, found.is_export, found.steps),) if found else ()


class ImportedMember(_Question, frozen=True):
    """What all of an imported chain means, going by types."""

    importer: str
    module: str
    names: tuple[str, ...]

    def answer(self, resolver: Resolver) -> Answer:
        resolution = resolver.imported(self.importer, self.module, self.names)
        is_one = len(resolution.likely) == 1 and bool(resolution.known)
        return _places(resolver, resolution.likely) if is_one else ()


class Callees(_Question, frozen=True):
    path: str
    line: int
    chain: str

    def answer(self, resolver: Resolver) -> Answer:
        found = resolver.resolve(self.path, self.line, self.chain).candidates(_MOST_CALLEES)
        owner, _, name = self.chain.rpartition(".")
        if not found and (kind := owner.rpartition(".")[2])[:1].isupper():
            # A class that is reached through an alias or a registry is still called by its name.
            namesakes = resolver.definitions(name, family_of(self.path))
            found = [namesake for namesake in namesakes if namesake.symbol.parent == kind]
        functions = [callee for callee in found if callee.symbol.kind in ("function", "method")]
        return _places(resolver, functions[:_MOST_CALLEES])


class Meant(_Question, frozen=True):
    """The definitions that a call is known to mean, by their full names. A library's name comes without a path."""

    path: str
    line: int
    chain: str

    def answer(self, resolver: Resolver) -> Answer:
        resolution = resolver.resolve(self.path, self.line, self.chain)
        own = tuple(Place(found.path, found.symbol.qualified, found.symbol.line) for found in resolution.known)
        return own or ((Place("", resolution.library, 0),) if resolution.library else ())


class Files(_Question, frozen=True):
    """The files that an import means."""

    importer: str
    module: str

    def answer(self, resolver: Resolver) -> Answer:
        return tuple(Place(path, "", 0) for path in resolver.sources.files(self.importer, self.module))


class Ancestors(_Question, frozen=True):
    path: str
    name: str
    line: int

    def answer(self, resolver: Resolver) -> Answer:
        return _places(resolver, resolver.hierarchy.ancestors(_class(self.path, self.name, self.line)))


class Method(_Question, frozen=True):
    """A method that may be written outside its class's body."""

    path: str
    name: str
    line: int
    method: str
    skips_own: bool

    def answer(self, resolver: Resolver) -> Answer:
        kind = _class(self.path, self.name, self.line)
        return _places(resolver, resolver.hierarchy.methods(kind, self.method, skips_own=self.skips_own)[-1:])


class Functions(_Question, frozen=True):
    """The functions of one name at the top of any file. A template calls its helpers by name alone."""

    name: str

    def answer(self, resolver: Resolver) -> Answer:
        namesakes = resolver.definitions(self.name)
        return _places(
            resolver, [found for found in namesakes if found.symbol.kind == "function" and not found.symbol.parent]
        )


Question: TypeAlias = Origin | ImportedMember | Callees | Meant | Files | Ancestors | Method | Functions


# By path: where each line of an earlier version is now.
Moves: TypeAlias = dict[str, dict[int, int]]


def lines_in(question: Question, answer: Answer) -> Iterator[tuple[str, int]]:
    if isinstance(question, Callees | Meant | Ancestors | Method):
        yield question.path, question.line
    for place in answer:
        yield from ((at.path, at.line) for at in (place, place.owner) if at)


def moved(question: Question, answer: Answer, moves: Moves) -> tuple[Question, Answer]:
    def line_of(path: str, line: int) -> int:
        return moves.get(path, {}).get(line, line)

    def now(place: Place) -> Place:
        return place._replace(line=line_of(place.path, place.line), owner=place.owner and now(place.owner))

    if isinstance(question, Callees | Meant | Ancestors | Method) and question.path in moves:
        question = replace(question, line=line_of(question.path, question.line))
    return question, tuple(now(place) if place.path in moves or place.owner else place for place in answer)


def _class(path: str, name: str, line: int) -> Definition:
    return Definition(path, Symbol(name, "class", line, line))


def _places(resolver: Resolver, definitions: list[Definition]) -> Answer:
    places: list[Place] = []
    for found in definitions:
        owner = resolver.hierarchy.owner(found)
        at = owner and Place(owner.path, owner.symbol.name, owner.symbol.line)
        places.append(Place(found.path, found.symbol.name, found.symbol.line, at))
    return tuple(places)

"""What does this name at this place mean? Search, Plan, the data flow and every agent ask that here.

A *place* is a file and a line. A *chain* is an expression as `ir.dotted` spells it, such as `self.notes.find().title`,
and it is its last name that is asked about. The answer, a `Resolution`, has *targets*: the repository's definitions,
each with how *certain* it is. Or it has a library's qualified name. With neither, the name is unknown.

    # views.py                                   # store/notes.py
    from store import Notes as Repo              class Notes(Base[Note]): ...
    def show(notes: Repo, key):                  # store/base.py
        return notes.find(key).render()          class Base(Generic[T]):
                                                     def find(self, key) -> T: ...

Asked for `notes.find().render` on the last line of `views.py`, it takes these steps:

1. `scopes` has read each file by itself, and has left a *term* for each name in it: here, the attribute `render` of the
   result of calling the attribute `find` of an instance of the global `Repo`. That much is cached by content.
2. `names` follows `Repo` through the import, and through `store/__init__.py`, to the class `Notes`. `modules` says
   which file an import means.
3. `members` finds `find` in `Base`, where `T` stands for `Note`. `inference` makes an instance of `Note` of the call.
4. `members` finds `Note.render`. An instance led there, so the target is "by type". Had it been abstract, `hierarchy`
   would have added its implementations as "through an interface". Had `notes` had no type, all methods called
   `render` would have been targets "by name".

Nothing is ever concluded from how a variable is named.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..files.families import SUFFIXES
from . import terms
from .hierarchy import Definitions, Hierarchy
from .inference import Found, Inference
from .library_types import LibraryResults
from .sources import Definition, SourceSet
from .terms import Occurrence, TermId
from .values import Class, Function, Instance, Library, Module, Slot, Value, Values, concrete

Certainty = Literal["exact", "by type", "through an interface", "by name"]

# A name of several words is seldom a library's too.
_COMPOUND = re.compile(r"[a-z0-9](_[a-z]|[A-Z])")
_STEP = re.compile(r"\(\)|\[\]|[^.()\[\]]+")


class Target(NamedTuple):
    definition: Definition
    certainty: Certainty


class Resolution(NamedTuple):
    targets: tuple[Target, ...] = ()
    # Such as `sqlalchemy.orm.Session.execute`. Far into a library's results there may be targets by name as well.
    library: str = ""
    # Whether the name says much by itself: it has several words, and the language has no such name.
    is_distinct: bool = False

    @property
    def known(self) -> list[Definition]:
        """The definitions that were found by more than their name."""
        return [] if self.is_by_name else [target.definition for target in self.targets]

    @property
    def is_by_name(self) -> bool:
        """Namesakes are only ever given when nothing better is known, and there may be hundreds."""
        return bool(self.targets) and self.targets[0].certainty == "by name"

    @property
    def likely(self) -> list[Definition]:
        """The code that may run. A namesake counts only if it is the only one."""
        return self.candidates(1)

    def candidates(self, most: int) -> list[Definition]:
        """The code that may run. Namesakes count if their name is distinct, and they are no more than `most`."""
        if self.is_by_name:
            return [found for found, _ in self.targets] if self.is_distinct and len(self.targets) <= most else []
        return [found for found, certainty in self.targets if certainty == "through an interface"] or self.known


class Origin(NamedTuple):
    """Something at the top of a file, by its own name or else by that of its export."""

    path: str
    name: str
    line: int
    is_export: bool
    # How many names of an imported chain it took to get here.
    steps: int


class Resolver:
    def __init__(self, sources: SourceSet, results: LibraryResults) -> None:
        self.sources, self._standard_names = sources, results.standard_names
        self._inference = Inference(sources, results)
        self._definitions = Definitions(sources)
        self.hierarchy = Hierarchy(sources, self._inference, self._definitions)
        self._lines: dict[str, dict[int, list[Occurrence]]] = {}
        self._resolved: dict[tuple[str, TermId, bool], Resolution] = {}
        self._namesakes: dict[tuple[str, str, bool], tuple[Target, ...]] = {}

    def resolve(self, path: str, line: int, chain: str) -> Resolution:
        """A chain that is not on that line, such as one from a string, is read as if at the top of the file."""
        for occurrence in self._on_line(path, line):
            if occurrence.chain == chain:
                return self.meaning(path, occurrence)
        return self._at_top(path, chain)

    def definition(self, path: str, line: int, chain: str) -> Definition | None:
        """The one definition that an analysis should follow, if there is one."""
        likely = self.resolve(path, line, chain).likely
        code = [found for found in likely if found.symbol.kind not in ("field", "constant")] or likely
        # Of a function's overloads, the last has the body.
        return code[-1] if len({(found.path, found.symbol.qualified) for found in code}) == 1 else None

    def classes(self, path: str, line: int, chain: str) -> list[Definition]:
        """The repository's classes of which a chain on that line may be an instance."""
        occurrences = (occurrence for occurrence in self._on_line(path, line) if occurrence.chain == chain)
        values = (value for occurrence in occurrences for value in self._inference.values(path, occurrence.term))
        return list(dict.fromkeys(self._definitions.of(value.of) for value in values if type(value) is Instance))

    def meant_on(self, path: str, line: int) -> list[Definition]:
        """What the names on a line stand for, and the classes of the objects that they are or hold."""
        found: list[Definition] = []
        for occurrence in self._on_line(path, line):
            values = self._inference.values(path, occurrence.term)
            held = (inner for value in values if type(value) is Library for own in value.arguments for inner in own)
            found += self.meaning(path, occurrence).known
            found += [self._definitions.of(value.of) for value in (*values, *held) if type(value) is Instance]
        return found

    def modules(self, path: str, line: int, chain: str) -> list[str]:
        """The files of the repository's module that a chain on that line stands for."""
        occurrences = (occurrence for occurrence in self._on_line(path, line) if occurrence.chain == chain)
        values = (value for occurrence in occurrences for value in self._inference.values(path, occurrence.term))
        return list(dict.fromkeys(file for value in values if type(value) is Module for file in value.files))

    def definitions(self, name: str, family: str = "") -> list[Definition]:
        """All that bears a name in the source files. This says whether a name exists, and not what it means."""
        return [found for own in ([family] if family else SUFFIXES) for found in self.sources.definitions(name, own)]

    def imported(self, path: str, module: str, names: tuple[str, ...]) -> Resolution:
        """What some members of a module are, as a file imports it. Without a module, they start among its globals."""
        found, steps = self._start(path, module, names)
        return self._followed(path, found, list(names[steps:]))

    def origin(self, path: str, module: str, names: tuple[str, ...]) -> Origin | None:
        """Follow the same as far as modules lead. The data flow goes on from there with the values that it has."""
        found, steps = self._start(path, module, names)
        pending = [(item, steps) for item in found]
        for item, steps in pending:
            further: list[tuple[Slot | Value, int]] = []
            if type(item) is Module and steps < len(names):
                further = [(inner, steps + 1) for inner in self._inference.member((item,), names[steps])]
            elif type(item) is Slot:
                if defined := self._defined_at(item, steps):
                    return defined
                further = [(inner, steps) for inner in self._behind(item)]
            pending += [entry for entry in further if entry not in pending]
        return None

    def _start(self, path: str, module: str, names: tuple[str, ...]) -> tuple[Found, int]:
        if not module:
            return self._inference.names.in_file(path, names[0]), 1
        found = self._inference.names.imported(path, module, names[0]) if names and names[0] != "()" else ()
        return (found, 1) if found else (self._inference.names.imported(path, module, ""), 0)

    def _defined_at(self, slot: Slot, steps: int) -> Origin | None:
        scopes = self.sources.scopes(slot.path)
        match term := scopes.terms[slot.term]:
            case terms.Variable():
                return Origin(slot.path, term.name, term.line, False, steps)
            case terms.FunctionAt() | terms.ClassAt():
                info = (scopes.functions if type(term) is terms.FunctionAt else scopes.classes)[term.position]
                return Origin(slot.path, info.name, info.line, False, steps)
            case terms.Global() | terms.Imported() | terms.Attribute() | terms.Either():
                return None
            case _:
                exports = (name for name, bound in scopes.exports.items() if bound == slot.term)
                return next((Origin(slot.path, name, 0, True, steps) for name in exports), None)

    def meaning(self, path: str, occurrence: Occurrence) -> Resolution:
        key = path, occurrence.term, occurrence.kind == "read"
        if (found := self._resolved.get(key)) is None:
            found = self._resolved[key] = self._meaning(path, occurrence.term, is_read=key[2])
        return found

    def resolve_file(self, path: str) -> None:
        """Have the answers for all of a file's names at hand."""
        scopes = self.sources.scopes(path)
        for occurrence in scopes.spelling(scopes.words):
            self.meaning(path, occurrence)

    def _on_line(self, path: str, line: int) -> list[Occurrence]:
        if path not in self._lines:
            lines = defaultdict[int, list[Occurrence]](list)
            for occurrence in self.sources.scopes(path).occurrences:
                lines[occurrence.line].append(occurrence)
            self._lines[path] = lines
        return self._lines[path].get(line, [])

    def _meaning(self, path: str, index: TermId, *, is_read: bool) -> Resolution:
        term = self._inference.term(path, index)
        if type(term) is terms.FirstKnown:
            options = [self._meaning(path, option, is_read=is_read) for option in term.options]
            return next((option for option in options if option.known), options[-1])
        if type(term) is terms.Attribute:
            return self._of_member(path, self._inference.values(path, term.owner), term.name, is_read=is_read)
        found = self._inference.bound(path, term)
        resolution = self._of_found((Slot(path, index),) if found is None else found, "exact", is_read=is_read)
        if type(term) is terms.Global and resolution.library == term.name and self._has_loose_globals(path):
            return self._by_name(path, term.name, resolution.library, is_member=False)
        return resolution

    def _has_loose_globals(self, path: str) -> bool:
        """Scripts in a page and included PHP files share their names, in ways that no import shows."""
        scoping = self._inference.names.scoping(path)
        return scoping.has_exports or scoping.has_global_functions

    def _at_top(self, path: str, chain: str) -> Resolution:
        first, *rest = _STEP.findall(chain) or [""]
        return self._followed(path, self._inference.names.in_file(path, first), rest)

    def _followed(self, path: str, found: Found, steps: list[str]) -> Resolution:
        if not steps:
            return self._of_found(found, "exact")
        values = self._inference.forced(found)
        for step in steps[:-1]:
            values = self._after(path, values, step)
        if steps[-1] in ("()", "[]"):
            return self._of_found(self._after(path, values, steps[-1]), "by type")
        return self._of_member(path, values, steps[-1])

    def _after(self, path: str, values: Values, step: str) -> Values:
        if step == "()":
            return self._inference.result(values, [], self.sources.family(path))
        if step == "[]":
            return self._inference.subscript(values)
        return self._inference.forced(self._inference.member(values, step))

    def _of_member(self, path: str, owners: Values, name: str, *, is_read: bool = False) -> Resolution:
        owners = concrete(owners)
        found = self._inference.member(owners, name)
        is_static = all(type(owner) in (Module, Class) for owner in owners)
        resolution = self._of_found(found, "exact" if is_static else "by type", is_read=is_read)
        if resolution.targets:
            return resolution._replace(targets=(*resolution.targets, *self._dispatched(owners, name)))
        if self._inference.names.scoping(path).has_extensions and (added := self._extensions(path, owners, name)):
            return Resolution(added)
        is_settled = any(type(item) is not Library or item.reach >= 0 for item in found)
        return resolution if is_settled else self._by_name(path, name, resolution.library, is_member=True)

    def _extensions(self, path: str, owners: Values, name: str) -> tuple[Target, ...]:
        """The methods that the repository adds to a library's types. One for another type may be for a base."""
        kinds = {owner.name.rpartition(".")[2] for owner in owners if type(owner) is Library}
        family = self.sources.family(path)
        added = [
            found
            for found in (self.sources.definitions(name, family) if kinds else [])
            if name in self.sources.scopes(found.path).attached.get(found.symbol.parent, ())
            and all(kind.symbol.kind != "class" for kind in self.sources.definitions(found.symbol.parent, family))
        ]
        fitting = tuple(Target(found, "by type") for found in added if found.symbol.parent in kinds)
        return fitting or (self._by_name(path, name, "", is_member=True).targets if added else ())

    def _dispatched(self, owners: Values, name: str) -> Iterator[Target]:
        for owner in owners:
            if type(owner) is not Instance or owner.skips_own:
                continue
            methods = self._inference.forced(self._inference.member((owner,), name))
            if any(type(method) is Function and self._inference.function(method).is_abstract for method in methods):
                for method in self.hierarchy.implementations(owner.of, name):
                    yield Target(self._definitions.of(method), "through an interface")

    def _by_name(self, path: str, name: str, library: str, *, is_member: bool) -> Resolution:
        # In JavaScript any function may end up as the member of an object.
        is_any = is_member and self._inference.names.scoping(path).has_exports
        family = self.sources.family(path)
        if (targets := self._namesakes.get((name, family, is_member))) is None:
            targets = self._namesakes[name, family, is_member] = tuple(
                Target(found, "by name")
                for found in self.sources.definitions(name, family)
                if is_any or is_member == (found.symbol.kind in ("method", "field"))
            )
        return Resolution(targets, library, bool(_COMPOUND.search(name)) and name not in self._standard_names)

    def _of_found(self, found: Found, certainty: Certainty, *, is_read: bool = False) -> Resolution:
        """Follow each binding through imports and aliases to the definitions that it stands for."""
        pending, definitions, library = list(found), list[Definition](), ""
        for item in pending:
            if type(item) is Function or type(item) is Class:
                definitions.append(self._definitions.of(item))
            elif type(item) is Library:
                library = library or item.name
            elif type(item) is Slot:
                definitions += self._declared(item)
                pending += [inner for inner in self._behind(item) if inner not in pending]
        # A class may have a field and a method of one name.
        if len({(found.path, found.symbol.qualified) for found in definitions}) == 1:
            definitions = [found for found in definitions if (found.symbol.kind == "field") == is_read] or definitions
        return Resolution(tuple(Target(found, certainty) for found in dict.fromkeys(definitions)), library)

    def _declared(self, slot: Slot) -> list[Definition]:
        term = self._inference.term(slot.path, slot.term)
        found = self._definitions.symbol(slot.path, term.name, term.line) if type(term) is terms.Variable else None
        return [found] if found else []

    def _behind(self, slot: Slot) -> Found:
        term = self._inference.term(slot.path, slot.term)
        if (bound := self._inference.bound(slot.path, term)) is not None:
            return bound
        if type(term) is terms.FunctionAt:
            return (Function(slot.path, term.position),)
        if type(term) is terms.Either:
            return tuple(Slot(slot.path, option) for option in term.options)
        # A variable stands for the function or the class that it holds, and not for the class of an object.
        values = self._inference.values(slot.path, slot.term)
        return tuple(value for value in values if type(value) in (Function, Class) or _is_library_code(value))


def _is_library_code(value: object) -> bool:
    return type(value) is Library and value.reach == 0 and not value.name.endswith(")")

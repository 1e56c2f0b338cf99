"""Grading the lines that have a name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...files.families import family_of
from ...files.layers import layer_of
from ...files.lines import LONGEST_LINE, is_comment
from ...files.roles import is_foreign, role_of, stem_of
from ...semantic.resolver import Resolution
from ...semantic.sources import Definition
from ..corpus import Corpus
from ..spellings import Spelling, Spellings, is_member
from .declarations import declarations, members_of
from .owners import Owners, core_of

Grade = Literal["resolved", "named", "possible", "namesake"]

_FILES_READ, _COMMON = 400, 150
# A name that more source files have, such as `created_at`, is taken to be on several tables even if none declares it.
_WIDESPREAD = 60
_READ_FIRST = ("source", "template", "config", "migration", "test", "docs")


class Usage(NamedTuple):
    path: str
    line: int
    grade: Grade
    # As the line has it.
    spelling: str
    is_import: bool = False


@dataclass(frozen=True)
class Usages:
    word: str
    # The class that has it, or empty.
    owner: str
    # The likeliest first. A column or a key may have none.
    definitions: list[Definition]
    # Methods that override it, or that it overrides or implements.
    overrides: list[Definition]
    # By path and line, with the definitions' own lines and without comments.
    lines: list[Usage]
    # Whether the name alone says what is meant.
    is_distinct: bool
    # How many files have the word and were not read, because too many have it.
    unread: int

    @property
    def is_code(self) -> bool:
        """Whether it is a function or a class, and not data."""
        return _is_code(self.definitions)


def find_usages(codebase: Corpus, word: str, owner: str = "", definitions: Sequence[Definition] = ()) -> Usages:
    """`owner` may be a class or a table, in any case or number. Without `definitions`, they are looked up."""
    return _Finder(codebase, word, owner, definitions).usages()


def _is_code(definitions: Sequence[Definition]) -> bool:
    return bool(definitions) and definitions[0].symbol.kind in ("function", "method", "class")


def _is_a_librarys(meanings: list[Resolution]) -> bool:
    return bool(meanings) and all(meaning.library and not meaning.targets for meaning in meanings)


class _Finder:
    def __init__(self, codebase: Corpus, word: str, owner: str, given: Sequence[Definition]) -> None:
        self._codebase, self._word = codebase, word
        declared = declarations(codebase, word)
        self._own = self._chosen(given or declared, owner)
        self._is_code = _is_code(self._own)
        self._spellings = Spellings(word, is_exact=self._is_code and not self._is_property())
        self._declared = [found for found in declared if self._spellings.is_same(found.symbol.name)]
        stored = [found for found in self._own if role_of(found.path) == "source"] or self._own
        parents = list(dict.fromkeys(found.symbol.parent for found in stored))
        self._owner = owner or (parents[0] if len(parents) == 1 else "")
        self._holders = self._spellings.holders(codebase)
        # An interface's method and those that implement it are one thing.
        related = self._related_methods(self._own[:1])
        if set(self._own[1:]).issubset(related):
            self._own, self._overrides = self._own[:1], related
        else:
            self._overrides = [found for found in self._related_methods(self._own) if found not in self._own]
        self._others = [found for found in self._declared if found not in (*self._own, *self._overrides)]
        # A form or a component that has a field with a name of several words is most likely passing it on.
        rivals = [
            found.symbol.parent
            for found in self._others
            if self._is_code or not self._spellings.is_compound or layer_of(found.path) == "storage"
        ]
        self._owners = Owners(self._owner, rivals if self._owner else ())

    def usages(self) -> Usages:
        paths, far = self._worth_reading()
        found = {(usage.path, usage.line): usage for path in paths[:_FILES_READ] for usage in self._in_file(path)}
        # These include the uses under another name.
        for definition in (*self._own, *self._overrides) if self._is_code and len(self._holders) <= _FILES_READ else ():
            for path, use in self._codebase.uses.of(definition).sure:
                found[path, use.line] = Usage(path, use.line, "resolved", use.last)
        lines = [found[place] for place in sorted(found)]
        unread = far + max(0, len(paths) - _FILES_READ)
        return Usages(self._word, self._owner, self._own, self._overrides, lines, self._is_distinct, unread)

    def _chosen(self, declared: Sequence[Definition], owner: str) -> list[Definition]:
        if owner:
            kin = [found for found in declared if Owners(owner, ()).is_kin(found.symbol.parent)]
            own = members_of(self._codebase, owner, declared)
            # A client's type may have the owner's very name, and the model a longer one.
            stored = [found for found in kin if layer_of(found.path) == "storage" and role_of(found.path) == "source"]
            declared = (own if any(layer_of(found.path) == "storage" for found in own) else [*stored, *own]) or kin
        ranked = sorted(
            declared,
            key=lambda found: (
                role_of(found.path) != "source" or self._codebase.facts(found.path).generated,
                found.symbol.name != self._word,
                layer_of(found.path) != "storage",
                layer_of(found.path) in ("clients", "tests"),
                core_of(stem_of(found.path)) != core_of(found.symbol.parent),
            ),
        )
        if not _is_code(ranked):
            return [found for found in ranked if not _is_code([found])]
        return [found for found in ranked if _is_code([found]) and found.symbol.name == ranked[0].symbol.name]

    def _is_property(self) -> bool:
        """A method that is read as a field reaches clients as a field does."""
        path, symbol = self._own[0]
        functions = self._codebase.resolver.sources.scopes(path).functions
        return any(function.is_property and function.line == symbol.line for function in functions)

    def _related_methods(self, own: list[Definition]) -> list[Definition]:
        methods = [found for found in own if found.symbol.kind == "method"]
        if not methods or len(self._holders) > _FILES_READ:
            return []
        resolver = self._codebase.resolver
        family = {*methods, *(base for method in methods for base in resolver.hierarchy.overridden(method))}
        # A call through an interface leads to its method and to the implementations, even where none declares that.
        for path, use in (user for method in methods for user in self._codebase.uses.of(method).sure):
            targets = resolver.resolve(path, use.line, use.name).targets
            if any(certainty == "through an interface" for _, certainty in targets):
                family.update(found for found, _ in targets)
        return [
            found
            for found in self._declared
            if found not in own and (found in family or family.intersection(resolver.hierarchy.overridden(found)))
        ]

    @cached_property
    def _is_distinct(self) -> bool:
        if not self._spellings.is_compound:
            return False
        if self._is_code:
            return not any(_is_code([found]) for found in self._others)
        is_widespread = sum(role_of(path) == "source" for path in self._holders) > _WIDESPREAD
        return not self._owner or not (self._owners.has_rivals or (is_widespread and not self._own))

    def _worth_reading(self) -> tuple[list[str], int]:
        """Also how many files are passed over, because they have a common word and nowhere name its owner."""
        homes, own = {found.path for found in self._own}, self._owners.own
        roles = {role: at for at, role in enumerate(_READ_FIRST)}
        paths = [
            path for path in self._holders if (self._is_distinct or role_of(path) in roles) and not is_foreign(path)
        ]
        kept = paths
        if own and not self._is_distinct and len(paths) > _COMMON:
            near = homes.union(*(self._codebase.index.holding(field, own) for field in ("body", "location")))
            kept = [path for path in paths if path in near]
        kept = sorted(kept, key=lambda path: (path not in homes, roles.get(role_of(path), len(roles))))
        return kept, len(paths) - len(kept)

    def _in_file(self, path: str) -> Iterator[Usage]:
        lines, resolver = self._codebase.lines(path), self._codebase.resolver
        needle = max(self._spellings.parts, key=len, default="")
        spelled = {
            number: spelling
            for number, text in enumerate(lines, start=1)
            if needle in text.lower() and not is_comment(text, path)
            if (spelling := self._spellings.best_in(text[:LONGEST_LINE]))
        }
        if not spelled:
            return
        meanings = defaultdict[int, list[Resolution]](list)
        for occurrence in resolver.sources.scopes(path).occurrences:
            if occurrence.line in spelled and self._spellings.is_same(occurrence.word):
                meanings[occurrence.line].append(resolver.meaning(path, occurrence))
        own = (Definition(path, symbol) for symbol in self._codebase.outline(path).symbols if symbol.line in spelled)
        declared = {
            found.symbol.line: found
            for found in (*own, *self._declared)
            if found.path == path and self._spellings.is_same(found.symbol.name)
        }
        imports = {line: set(files) for line, files in self._codebase.imports.lines(path)} if self._is_code else {}
        for line, spelling in spelled.items():
            known = [declared[line]] if line in declared else [d for meaning in meanings[line] for d in meaning.known]
            if any(found.path in imports.get(line, ()) and not found.symbol.parent for found in self._own):
                yield Usage(path, line, "resolved", spelling.text, is_import=True)
            elif grade := self._by_meaning(known) or self._by_text(path, line, spelling, meanings[line]):
                yield Usage(path, line, grade, spelling.text)

    def _by_meaning(self, known: list[Definition]) -> Grade | None:
        if any(found in self._own or found in self._overrides for found in known):
            return "resolved"
        if not known or (self._is_distinct and not self._is_code):
            return None
        if self._is_code:
            # Where nothing is parsed, any method of that name may override it.
            if not any(family_of(found.path) for found in known):
                return "possible"
            # A test's double has the name of what it stands in for.
            return None if all(layer_of(found.path) == "tests" for found in known) else "namesake"
        parents = [found.symbol.parent for found in known]
        if any(map(self._owners.is_kin, parents)):
            return "resolved"
        is_rival = [self._owners.side_of(parent) == "rival" or not parent for parent in parents]
        return "namesake" if all(is_rival) and (self._owner or self._own) else None

    def _by_text(self, path: str, line: int, spelling: Spelling, meanings: list[Resolution]) -> Grade | None:
        lines, is_compound = self._codebase.lines(path), self._spellings.is_compound
        text = lines[line - 1]
        if self._is_code:
            return self._of_code(path, line, spelling, meanings)
        if self._is_distinct:
            return "possible" if spelling.fit == "longer" else "named"
        is_declared = any((found.path, found.symbol.line) == (path, line) for found in self._declared)
        is_column = layer_of(path) in ("storage", "API") and not family_of(path) and role_of(path) != "docs"
        if not (is_compound or is_declared or is_column or spelling.fit == "accessor" or is_member(spelling, text)):
            return None
        if _is_a_librarys(meanings) and self._own and self._spellings.count_in(text) <= len(meanings):
            return "possible" if self._owners.side_of(text[: spelling.start]) == "owner" else None
        if role_of(path) == "template" and self._owners.is_read_by_short_name(text, spelling.start):
            return "named"
        side = self._owners.side_at(path, lines, line, spelling.start)
        if side == "rival":
            return "namesake"
        is_foreign_field = not is_compound and self._owners.is_foreign(text, spelling.start)
        if side == "owner" and spelling.fit != "longer":
            return "possible" if is_foreign_field else "named"
        is_unrelated = role_of(path) == "docs" or (role_of(path) == "config" and not is_compound)
        return None if is_foreign_field or is_unrelated else "possible"

    def _of_code(self, path: str, line: int, spelling: Spelling, meanings: list[Resolution]) -> Grade | None:
        """A function's name in another language is another function's, unless a template or a setting has it."""
        lines, family = self._codebase.lines(path), family_of(path)
        if family and family not in {family_of(found.path) for found in self._own}:
            return "possible" if self._is_distinct else None
        if self._is_distinct:
            return "possible" if _is_a_librarys(meanings) else "named"
        if meanings and not any(found in self._own for meaning in meanings for found, _ in meaning.targets):
            return None
        text = lines[line - 1]
        is_called = text.startswith("(", spelling.start + len(spelling.text))
        is_class = self._own[0].symbol.kind == "class" and role_of(path) == "source" and not family
        if not (meanings or is_class or is_called or is_member(spelling, text)):
            return None
        is_owners = core_of(self._owner) and self._owners.side_of(text[: spelling.start]) == "owner"
        return "named" if is_class or (is_owners and not family) else None if role_of(path) == "docs" else "possible"

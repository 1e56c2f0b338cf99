"""Finding the uses of a definition, and the places where its name could not be resolved."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, get_args

from ..files.families import family_of
from ..files.roles import Role, role_of, stem_of
from ..syntax.facts import Symbol, Use
from ..syntax.lookup import lookup
from ..syntax.parsed import ParsedFiles
from .calls import Reference
from .imports import Imports
from .resolver import Resolution, Resolver
from .scopes import SCOPES
from .sources import Definition
from .terms import DEFAULT, WHOLE_MODULE, Occurrence

# Gives the files in whose text a word may stand.
Holding = Callable[[str], Iterable[str]]


class Uses(NamedTuple):
    # Resolved to it exactly, by type or through an interface. A line is listed once.
    sure: list[Reference]
    # Lines with the same word where nothing says what it means, or where a subclass's object may stand in.
    possible: list[Reference]
    # The possible ones that an analysis would follow, since nothing else has that name.
    likely: list[Reference]


class UseFinder:
    def __init__(self, parsed: ParsedFiles, resolver: Resolver, imports: Imports, holding: Holding) -> None:
        self._parsed, self._resolver, self._imports, self._holding = parsed, resolver, imports, holding
        self._found: dict[Definition, Uses] = {}

    def of(self, definition: Definition) -> Uses:
        """In code. `in_text` has the rest."""
        if definition not in self._found:
            self._found[definition] = self._find(definition)
        return self._found[definition]

    def users(self, path: str, symbol: Symbol) -> list[Reference]:
        """The sure and the likely uses of a symbol, outside its own body."""
        return _outside(path, symbol, self.of(Definition(path, symbol)))

    def users_in(self, role: Role, path: str, symbol: Symbol) -> Iterator[Reference]:
        """The same in files of one role. A file is resolved only when its turn comes."""
        for found in self._by_file(Definition(path, symbol), [role]):
            yield from _outside(path, symbol, found)

    def in_text(self, definition: Definition) -> list[tuple[str, int]]:
        """The lines of templates and markup that have the name, and those of code that have it as a string."""
        name = re.escape(definition.symbol.name)
        as_word, as_string = (
            re.compile(rf"(?<![\w-]){name}(?![\w-])"),
            re.compile(rf"""["'`]([\w.\\]+[.@:])?{name}["'`]"""),
        )
        found: list[tuple[str, int]] = []
        for path in sorted(self._holding(definition.symbol.name)):
            is_template, is_kin = role_of(path) == "template", family_of(path) == family_of(definition.path)
            if not is_template and not is_kin:
                continue
            scopes = self._resolver.sources.scopes(path)
            in_code = {at.line for at in scopes.spelling([definition.symbol.name])}
            is_markup = is_template or path.endswith(".vue") or not self._parsed.facts(path).parsed
            for line, text in enumerate(self._parsed.lines(path), start=1):
                is_itself = (path, line) == (definition.path, definition.symbol.line)
                if line not in in_code and not is_itself and (as_word if is_markup else as_string).search(text):
                    found.append((path, line))
        return found

    def _find(self, definition: Definition) -> Uses:
        found = Uses([], [], [])
        for in_file in self._by_file(definition, get_args(Role)):
            for users, more in zip(found, in_file, strict=True):
                users += more
        return found

    def _by_file(self, definition: Definition, roles: Collection[Role]) -> Iterator[Uses]:
        if (made := self._class_made_by(definition)) is not None:
            for uses in self._by_file(made, roles):
                yield Uses(*([user for user in users if user.use.kind in ("call", "raise")] for users in uses))
            return
        overridden = self._resolver.hierarchy.overridden(definition)
        for path, words in sorted(self._spellings(definition, {"source", *roles}).items()):
            if role_of(path) in roles:
                yield self._in_file(path, words, definition, overridden)

    def _in_file(self, path: str, words: set[str], definition: Definition, overridden: list[Definition]) -> Uses:
        sure, possible, likely = (dict[int, Reference]() for _ in range(3))
        for occurrence in self._resolver.sources.scopes(path).spelling(words):
            resolution, line = self._resolver.meaning(path, occurrence), occurrence.line
            if definition in resolution.known:
                # A call on a line says more than a read on it.
                if line not in sure or occurrence.kind != "read":
                    sure[line] = self._reference(path, occurrence)
            elif occurrence.word == definition.symbol.name and _may_mean(resolution, definition, overridden):
                possible[line] = self._reference(path, occurrence)
                if definition in resolution.likely:
                    likely[line] = possible[line]
        return Uses(
            [sure[line] for line in sorted(sure)],
            [possible[line] for line in sorted(possible.keys() - sure.keys())],
            [likely[line] for line in sorted(likely.keys() - sure.keys())],
        )

    def _class_made_by(self, definition: Definition) -> Definition | None:
        """A constructor that bears its class's name is used wherever the class is called."""
        symbol = definition.symbol
        is_constructor = symbol.name == symbol.parent and family_of(definition.path) in ("java", "dart")
        return self._resolver.hierarchy.owner(definition) if is_constructor and symbol.kind == "method" else None

    def _spellings(self, definition: Definition, roles: Collection[Role]) -> dict[str, set[str]]:
        """The files that may use a definition, each with its names for it. Imports and exports may rename it."""
        words: dict[str, set[str]] = {}
        family, pending = family_of(definition.path), [(definition.symbol.name, [definition.path])]
        searched: set[str] = set()
        while pending:
            word, paths = pending.pop()
            if word not in searched and word not in (DEFAULT, WHOLE_MODULE):
                searched.add(word)
                paths = [*paths, *(path for path in self._holding(word) if family_of(path) == family)]
            wanted = (path for path in dict.fromkeys(paths) if role_of(path) in roles or path == definition.path)
            fresh = [path for path in wanted if word not in words.setdefault(path, set())]
            self._parsed.prepare_parsed(fresh, SCOPES)
            for path in fresh:
                words[path].add(word)
                for other in self._other_names(path, word, definition):
                    is_whole = other in (DEFAULT, WHOLE_MODULE)
                    pending.append((other, self._imports.importers(path) if is_whole else [path]))
        return words

    def _other_names(self, path: str, word: str, definition: Definition) -> Iterator[str]:
        """The names under which a file imports or exports what it knows by `word`."""
        for name, bound in self._resolver.sources.scopes(path).aliases.get(word, ()):
            if definition in self._resolver.meaning(path, Occurrence(0, name, bound, "call")).known:
                yield name

    def _reference(self, path: str, occurrence: Occurrence) -> Reference:
        facts = self._parsed.facts(path)
        for use in lookup(self._parsed, path).uses_in(occurrence.line, occurrence.line):
            is_same_kind = (use.kind == "read") == (occurrence.kind == "read")
            if use.name == occurrence.chain and is_same_kind:
                return Reference(path, use)
        holder = facts.symbol_at(occurrence.line)
        within = facts.symbols.index(holder) if holder else -1
        return Reference(path, Use(occurrence.kind, occurrence.chain, occurrence.line, within))


def _outside(path: str, symbol: Symbol, found: Uses) -> list[Reference]:
    every = sorted([*found.sure, *found.likely], key=lambda user: (user.path, user.use.line))
    return [user for user in every if user.path != path or not symbol.line <= user.use.line <= symbol.end]


def _may_mean(resolution: Resolution, definition: Definition, overridden: list[Definition]) -> bool:
    meant = {definition, *overridden}
    homes = {found.path for found in meant}
    if any(found.path in homes and found in meant for found, _ in resolution.targets):
        return True
    if resolution.targets or not resolution.library:
        return False
    # An import that no manifest explains looks like a library's, but it may name the definition's file or folder.
    names = stem_of(definition.path), posixpath.basename(posixpath.dirname(definition.path))
    parts = re.split(r"[./\\]", resolution.library)
    return len(parts) > 1 and parts[-2] in names

"""Finding the uses of a definition, and the places where its name could not be resolved."""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..files.families import family_of
from ..files.roles import role_of, stem_of
from ..syntax.facts import Symbol, Use
from ..syntax.parsed import ParsedFiles
from . import terms
from .calls import Reference
from .imports import Imports
from .resolver import Resolution, Resolver
from .scopes import SCOPES
from .sources import Definition
from .terms import DEFAULT, WHOLE_MODULE, Occurrence, Scopes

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
        found = self.of(Definition(path, symbol))
        every = sorted([*found.sure, *found.likely], key=lambda user: (user.path, user.use.line))
        return [user for user in every if user.path != path or not symbol.line <= user.use.line <= symbol.end]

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
            in_code = {at.line for at in scopes.occurrences if at.word == definition.symbol.name}
            is_markup = is_template or path.endswith(".vue") or not self._parsed.facts(path).parsed
            for line, text in enumerate(self._parsed.lines(path), start=1):
                is_itself = (path, line) == (definition.path, definition.symbol.line)
                if line not in in_code and not is_itself and (as_word if is_markup else as_string).search(text):
                    found.append((path, line))
        return found

    def _find(self, definition: Definition) -> Uses:
        if (made := self._class_made_by(definition)) is not None:
            return Uses(*([user for user in users if user.use.kind in ("call", "raise")] for users in self.of(made)))
        sure, possible, likely = (dict[tuple[str, int], Reference]() for _ in range(3))
        overridden = self._resolver.hierarchy.overridden(definition)
        for path, words in sorted(self._spellings(definition).items()):
            for occurrence in self._resolver.sources.scopes(path).occurrences:
                if occurrence.word not in words:
                    continue
                resolution, place = self._resolver.meaning(path, occurrence), (path, occurrence.line)
                if definition in resolution.known:
                    # A call on a line says more than a read on it.
                    if place not in sure or occurrence.kind != "read":
                        sure[place] = self._reference(path, occurrence)
                elif occurrence.word == definition.symbol.name and _may_mean(resolution, definition, overridden):
                    possible[place] = self._reference(path, occurrence)
                    if definition in resolution.likely:
                        likely[place] = possible[place]
        return Uses(
            [sure[place] for place in sorted(sure)],
            [possible[place] for place in sorted(possible.keys() - sure.keys())],
            [likely[place] for place in sorted(likely.keys() - sure.keys())],
        )

    def _class_made_by(self, definition: Definition) -> Definition | None:
        """A constructor that bears its class's name is used wherever the class is called."""
        symbol = definition.symbol
        is_constructor = symbol.name == symbol.parent and family_of(definition.path) in ("java", "dart")
        return self._resolver.hierarchy.owner(definition) if is_constructor and symbol.kind == "method" else None

    def _spellings(self, definition: Definition) -> dict[str, set[str]]:
        """The files that may use a definition, each with its names for it. Imports and exports may rename it."""
        words: dict[str, set[str]] = {}
        family, pending = family_of(definition.path), [(definition.symbol.name, [definition.path])]
        searched: set[str] = set()
        while pending:
            word, paths = pending.pop()
            if word not in searched and word not in (DEFAULT, WHOLE_MODULE):
                searched.add(word)
                paths = [*paths, *(path for path in self._holding(word) if family_of(path) == family)]
            fresh = [path for path in dict.fromkeys(paths) if word not in words.setdefault(path, set())]
            self._parsed.prepare_parsed(fresh, SCOPES)
            for path in fresh:
                words[path].add(word)
                for other in self._other_names(path, word, definition):
                    is_whole = other in (DEFAULT, WHOLE_MODULE)
                    pending.append((other, self._imports.importers(path) if is_whole else [path]))
        return words

    def _other_names(self, path: str, word: str, definition: Definition) -> Iterable[str]:
        """The names under which a file imports or exports what it knows by `word`."""
        scopes = self._resolver.sources.scopes(path)
        is_whole = word in (DEFAULT, WHOLE_MODULE)
        for name, bound in [*scopes.names.items(), *scopes.exports.items(), *_local_imports(scopes)]:
            may_be = name != word and (word in _words_in(scopes, bound) or (is_whole and _is_module(scopes, bound)))
            if may_be and definition in self._resolver.meaning(path, Occurrence(0, name, bound, "call")).known:
                yield name

    def _reference(self, path: str, occurrence: Occurrence) -> Reference:
        facts = self._parsed.facts(path)
        for use in facts.uses:
            is_same_kind = (use.kind == "read") == (occurrence.kind == "read")
            if use.line == occurrence.line and use.name == occurrence.chain and is_same_kind:
                return Reference(path, use)
        holder = facts.symbol_at(occurrence.line)
        within = facts.symbols.index(holder) if holder else -1
        return Reference(path, Use(occurrence.kind, occurrence.chain, occurrence.line, within))


def _may_mean(resolution: Resolution, definition: Definition, overridden: list[Definition]) -> bool:
    if any(found == definition or found in overridden for found, _ in resolution.targets):
        return True
    if resolution.targets or not resolution.library:
        return False
    # An import that no manifest explains looks like a library's, but it may name the definition's file or folder.
    homes = stem_of(definition.path), posixpath.basename(posixpath.dirname(definition.path))
    parts = re.split(r"[./\\]", resolution.library)
    return len(parts) > 1 and parts[-2] in homes


def _words_in(scopes: Scopes, bound: terms.TermId, depth: int = 3) -> list[str]:
    """The names that a binding is written with, as `charge` in `pay = cached(billing.charge)`."""
    match term := scopes.terms[bound]:
        case terms.Global() | terms.Imported() | terms.Attribute():
            return [term.name]
        case terms.FunctionAt():
            return [scopes.functions[term.position].name]
        case terms.ClassAt():
            return [scopes.classes[term.position].name]
        case terms.Variable():
            inner = (term.value,)
        case terms.Either():
            inner = term.options
        case terms.Called():
            inner = term.arguments
        case _:
            inner = ()
    return [word for part in inner for word in _words_in(scopes, part, depth - 1)] if depth else []


def _is_module(scopes: Scopes, bound: terms.TermId) -> bool:
    term = scopes.terms[bound]
    return type(term) is terms.Imported and term.name in ("", DEFAULT)


def _local_imports(scopes: Scopes) -> set[tuple[str, terms.TermId]]:
    """An import inside a function may rename too."""
    return {(at.chain, at.term) for at in scopes.occurrences if type(scopes.terms[at.term]) is terms.Imported}

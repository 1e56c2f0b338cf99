"""The entries of a repository's own packs that match nothing in it, which mostly means that a name is misspelt.

The tables that teams fill with their own names are matched as the analyses match them. Of any other qualified name, it
is only asked whether the code has its first and its last word.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

from ...config.wording import code, counted
from ..dataflow.naming import canonical, names_definition
from ..files.families import family_of
from ..libraries.format import security, web
from ..libraries.format.entry import Entry
from ..libraries.format.names import fits, last_part, spellings
from ..libraries.format.pack import Pack
from ..libraries.format.written import WrittenIndex, squashed
from ..libraries.loading import checked
from ..program import Program
from ..semantic.sources import Definition
from ..web.application import Applications
from ..web.frameworks import Row, Table
from ..web.guard_kinds import is_among
from ..web.meanings import own_names, resolved, rows_for
from ..web.routes import MountedRoute

_MOST_NOTES = 10
_WORD = re.compile(r"\w+")
# A setting or a route may name middleware in a text.
_QUOTED_NAME = re.compile(r"""["']([\w.]+)["':]""")
# The keys that hold qualified names, in the other sections.
_NAMING_KEYS = ("calls", "names", "on")
_SIMILAR_WORD, _SIMILAR_NAME = 0.75, 0.6


class _Miss(NamedTuple):
    place: str
    name: str
    # Finds what the code has that is nearly the name. It is slow, and so only called for what is shown.
    similar: Callable[[str], str]


def unmatched_entries(program: Program, audited: list[str]) -> list[str]:
    """A note for each such entry. Routes are looked for in the `audited` files, and names in all code."""
    notes: list[str] = []
    for own in program.packs.own:
        pack = checked(own)
        found = _Code(program, pack.language, audited)
        misses = [*_in_security(found, pack.security), *_in_web(found, pack.web), *_elsewhere(found, pack)]
        for place, name, similar in misses[:_MOST_NOTES]:
            advice = f"Did you mean {code(meant)}?" if (meant := similar(name)) else "Correct it, or remove it."
            notes.append(f"{code(own.path)}: {place}: {code(name)} matches nothing in the code. {advice}")
        if rest := misses[_MOST_NOTES:]:
            notes.append(f"{code(own.path)} has {counted(len(rest), 'more name')} that nothing in the code matches.")
    return notes


class _Code:
    """The files in a pack's language."""

    def __init__(self, program: Program, language: str, audited: list[str]) -> None:
        def in_language(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if family_of(path) and language in (family_of(path), "any")]

        self.program, self._audited, self._paths = program, in_language(audited), in_language(program.files)
        self._squashed = cache(self._squashed_text)

    @cached_property
    def routes(self) -> list[MountedRoute]:
        applications = Applications(self.program, self._audited).values()
        return [route for application in applications for route in application.routes.entry_points]

    def mentioning(self, patterns: Iterable[str]) -> Iterator[str]:
        """The files whose text has the last word of one of these, in any style."""
        words = (last_part(name) for pattern in patterns for name in spellings(pattern))
        pieces = {squashed(max(word.split("*"), key=len)).replace("[]", "") for word in words}
        return (path for path in self._paths if any(piece in self._squashed(path) for piece in pieces))

    def has(self, word: str) -> bool:
        return any(self.mentioning([word]))

    def chains(self, path: str) -> Iterator[tuple[int, str]]:
        return ((found.line, found.chain) for found in self.program.resolver.sources.scopes(path).occurrences)

    def definitions(self, path: str) -> Iterator[Definition]:
        return (Definition(path, symbol) for symbol in self.program.facts(path).symbols)

    def similar_route(self, address: str) -> str:
        routes = [(route.method, "/" + route.pattern.lstrip("/")) for route in self.routes if route.kind == "route"]
        if " " in address:
            return _nearest(address, {f"{method} {url}".strip() for method, url in routes})
        return _nearest(address, {url for _, url in routes})

    def similar_name(self, name: str) -> str:
        """A definition of the repository, or a library's name that it uses."""
        names: set[str] = set()
        for path, words in self._with_similar_words(name):
            names.update(_spelled(found) for found in self.definitions(path) if found.symbol.name in words)
            chains = ((line, chain) for line, chain in self.chains(path) if last_part(chain) in words)
            names.update(canonical(resolved(self.program, path, line, chain).library) for line, chain in chains)
        return _nearest(name, names)

    def similar_chain(self, name: str) -> str:
        files = self._with_similar_words(name)
        chains = {chain for path, words in files for _, chain in self.chains(path) if last_part(chain) in words}
        return _nearest(name, chains)

    def similar_word(self, word: str) -> str:
        return _nearest(word, self._words, _SIMILAR_WORD)

    def _squashed_text(self, path: str) -> str:
        """With its path, since no text need spell the name of a module."""
        return squashed(f"{path}\n{self.program.text(path)}")

    def _with_similar_words(self, name: str) -> Iterator[tuple[str, list[str]]]:
        words = get_close_matches(last_part(spellings(name)[0]), self._words, cutoff=_SIMILAR_WORD)
        return ((path, words) for path in self.mentioning(words))

    @cached_property
    def _words(self) -> set[str]:
        return {word for path in self._paths for word in _WORD.findall(self.program.text(path))}


def _nearest(name: str, names: set[str], cutoff: float = _SIMILAR_NAME) -> str:
    return "".join(get_close_matches(name, names - {name}, n=1, cutoff=cutoff))


def _spelled(definition: Definition) -> str:
    """As a pack would name it."""
    path, symbol = definition
    in_file, in_folder = own_names(definition)
    stem = posixpath.splitext(posixpath.basename(path))[0]
    is_package = path.endswith(".go") or stem in ("__init__", symbol.qualified.partition(".")[0])
    name = (in_folder if is_package else in_file).lstrip(".")
    return name.replace("/", ".") if family_of(path) in ("python", "java") else name


def _in_security(found: _Code, section: security.Security) -> Iterator[_Miss]:
    tables: dict[str, tuple[security.Calls, ...]] = {
        "sources": section.sources,
        "sinks": section.sinks,
        "unsafe_calls": section.unsafe_calls,
        "sanitisers": section.sanitisers,
        "checks": section.checks,
        "renders": section.renders,
    }
    for table, entries in tables.items():
        for number, entry in enumerate(entries, start=1):
            if not any(_is_called(found.program, entry, path) for path in found.mentioning(entry.patterns)):
                similar = found.similar_chain if entry.patterns == entry.written else found.similar_name
                yield _Miss(f"security.{table}[{number}]", entry.patterns[0], similar)
    for number, owner in enumerate(section.owners, start=1):
        if not found.has(owner.model.lower().removesuffix("s").removesuffix("y")):
            yield _Miss(f"security.owners[{number}]", owner.model, found.similar_word)


def _is_called(program: Program, entry: security.Calls, path: str) -> bool:
    if isinstance(entry, security.Source) and (entry.values or entry.written):
        # A file's facts do not list all that it reads.
        return True
    names = [canonical(name) for pattern in entry.calls for name in spellings(pattern)]
    written, resolver = WrittenIndex([(entry.written, True)]), program.resolver
    for use in (use for use in program.facts(path).uses if use.kind in ("call", "decorator", "raise")):
        if written.find(use.name):
            return True
        meaning = resolver.resolve(path, use.line, use.name)
        for name in names:
            own = ((found.path, found.symbol.qualified) for found in meaning.known)
            is_own = any(names_definition(name, *definition, resolver.sources.files) for definition in own)
            if is_own or fits(name, canonical(meaning.library)):
                return True
    return False


def _in_web(found: _Code, section: web.Web) -> Iterator[_Miss]:
    # Each name in these is a claim about the repository, while a library's entry lists ways that may go unused.
    claims: dict[str, tuple[web.Guard | web.Public, ...]] = {"guards": section.guards, "public": section.public}
    for table, own in claims.items():
        for number, entry in enumerate(own, start=1):
            place = f"web.{table}[{number}]"
            parts = [web.Named.model_construct(names=(name,), written=entry.written) for name in entry.names]
            for part in parts or [web.Named.model_construct(written=(chain,)) for chain in entry.written]:
                yield from _if_unused(found, place, part)
            for address in entry.routes:
                if not any(is_among(route, (address,)) for route in found.routes):
                    yield _Miss(place, address, found.similar_route)
    tables: dict[str, tuple[web.Named, ...]] = {
        "routers": section.routers,
        "calls": section.calls,
        "decorators": section.decorators,
        "groups": section.groups,
        "middleware": section.middleware,
        "mounts": section.mounts,
        "controllers": section.controllers,
        "views": section.views,
        "services": section.services,
        "limits": section.limits,
        "carriers": section.carriers,
    }
    for table, entries in tables.items():
        for number, named in enumerate(entries, start=1):
            yield from _if_unused(found, f"web.{table}[{number}]", named)


def _if_unused(found: _Code, place: str, entry: web.Named) -> Iterator[_Miss]:
    members = entry.members if isinstance(entry, web.OnRouter) else ()
    if isinstance(entry, web.Router) and any(found.mentioning((*entry.types, *entry.current, *entry.variables))):
        return
    patterns, table = (*entry.names, *entry.written, *members), Table([Row(entry, "", is_own=True)])
    if patterns and not any(map(partial(_is_named, found, table), found.mentioning(patterns))):
        similar = found.similar_name if entry.names else found.similar_chain if entry.written else found.similar_word
        yield _Miss(place, patterns[0], similar)


def _is_named(found: _Code, table: Table[web.Named], path: str) -> bool:
    """Whether a file defines, uses or quotes what the table's entry names."""
    if any(table.own(own_names(definition)) for definition in found.definitions(path)):
        return True
    for line, chain in found.chains(path):
        if table.written(chain) or table.members(last_part(chain)):
            return True
        if rows_for(table, resolved(found.program, path, line, chain)):
            return True
    quoted = _QUOTED_NAME.findall(found.program.text(path))
    return any(table.written(name) or ("." in name and table.qualified(name)) for name in quoted)


def _elsewhere(found: _Code, pack: Pack) -> Iterator[_Miss]:
    # The code need not spell a type that the pack says it is given.
    types = {name for pattern in pack.types.values() for name in spellings(pattern)}

    def is_there(name: str) -> bool:
        first = next(iter(_WORD.findall(name)), "")
        return name in types or (found.has(first) and found.has(name))

    sections = {"data": pack.data, "performance": pack.performance, "conventions": pack.conventions}
    entries = [named for key, section in sections.items() for named in _qualified_names(key, section)]
    for place, patterns in (*(("types", (pattern,)) for pattern in pack.types), *entries):
        if not any(is_there(name) for pattern in patterns for name in spellings(pattern)):
            yield _Miss(place, patterns[0], found.similar_name)


def _qualified_names(place: str, value: object) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Those of each entry below a place. One that also has spellings may match by them, and is left out."""
    if isinstance(value, tuple):
        for number, item in enumerate(cast("tuple[object, ...]", value), start=1):
            yield from _qualified_names(f"{place}[{number}]", item)
    elif isinstance(value, Entry):
        is_spelled = any(key.startswith("written") for key in value.model_fields_set)
        for key in sorted(value.model_fields_set):
            given = getattr(value, key)
            if key == "names" and isinstance(given, dict):
                meanings = cast("dict[str, tuple[str, ...]]", given).items()
                yield from ((f"{place}.names.{meaning}", names) for meaning, names in meanings if names)
            elif key not in _NAMING_KEYS:
                yield from _qualified_names(f"{place}.{key}", given)
            elif given and not is_spelled:
                yield place, given

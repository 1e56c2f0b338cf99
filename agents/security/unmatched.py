"""The entries of a repository's own packs that match nothing in it, which mostly means that a name is misspelt."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.dataflow.naming import canonical, names_definition
from ...codebase.files.families import family_of
from ...codebase.libraries.format.names import fits, last_part, spellings
from ...codebase.libraries.format.security import Calls, Security, Source
from ...codebase.libraries.format.written import WrittenIndex, squashed
from ...codebase.libraries.loading import checked
from ...config.wording import code


def unmatched_entries(codebase: Codebase) -> list[str]:
    """A note for each source, sink, sanitiser, check, unsafe call, renderer and owner that nothing in the code is."""
    notes: list[str] = []
    for own in codebase.packs.own:
        pack = checked(own)
        paths = [path for path in codebase.paths("source") if pack.language in (family_of(path), "any")]
        for place, name in _unmatched(codebase, pack.security, paths):
            notes.append(f"{code(own.path)}: security.{place} matches nothing in the code. Check {code(name)}.")
    return notes


def _unmatched(codebase: Codebase, section: Security, paths: list[str]) -> Iterator[tuple[str, str]]:
    tables: dict[str, tuple[Calls, ...]] = {
        "sources": section.sources,
        "sinks": section.sinks,
        "unsafe_calls": section.unsafe_calls,
        "sanitisers": section.sanitisers,
        "checks": section.checks,
        "renders": section.renders,
    }
    for table, entries in tables.items():
        for number, entry in enumerate(entries, start=1):
            if not any(_is_used(codebase, entry, path) for path in paths):
                yield f"{table}[{number}]", entry.patterns[0]
    for number, owner in enumerate(section.owners, start=1):
        model = _letters(owner.model).removesuffix("s").removesuffix("y")
        if not any(model in squashed(codebase.text(path)) for path in paths):
            yield f"owners[{number}]", owner.model


def _is_used(codebase: Codebase, entry: Calls, path: str) -> bool:
    text, resolver = squashed(codebase.text(path)), codebase.resolver
    every = (name for pattern in entry.patterns for name in spellings(pattern))
    if not any(_letters(max(last_part(name).split("*"), key=len)) in text for name in every):
        return False
    if isinstance(entry, Source) and (entry.values or entry.written):
        # A file's facts do not list all that it reads.
        return True
    names = [canonical(name) for pattern in entry.calls for name in spellings(pattern)]
    written = WrittenIndex([(entry.written, True)])
    for use in (use for use in codebase.facts(path).uses if use.kind in ("call", "decorator", "raise")):
        if written.find(use.name):
            return True
        meaning = resolver.resolve(path, use.line, use.name)
        for name in names:
            own = ((found.path, found.symbol.qualified) for found in meaning.known)
            is_own = any(names_definition(name, *definition, resolver.sources.files) for definition in own)
            if is_own or fits(name, canonical(meaning.library)):
                return True
    return False


def _letters(name: str) -> str:
    return squashed(name).replace("[]", "")

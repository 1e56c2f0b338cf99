"""Which of a library's names are in use, and where."""

from collections import defaultdict
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.libraries.importers import Imported, Importers
from ....config.wording import code, counted, listed
from ...core.results import Claim
from .. import listing
from ..listing import Lines, by_file, evidence_of

# With more importers than the first, only the imported names are looked at. The second is how many files are.
_FOLLOWED, _COUNTED = 30, 250
_ALL_SHOWN, _HEAVIEST, _FEW, _EXAMPLES, _NAMES_SHOWN, _APIS_SHOWN = 14, 6, 8, 3, 5, 12


def import_lines(imported: list[Imported]) -> Lines:
    return by_file(sorted((one.path, one.entry.line) for one in imported))


def counted_claims(heading: str, lines: Lines, codebase: Codebase) -> Iterator[Claim]:
    if len(lines) <= _FEW:
        yield from listing.file_claims(heading, lines, codebase, _FEW, quotes=True)
        return
    heaviest = {path: lines[path] for path in sorted(lines, key=lambda path: -len(lines[path]))[:_EXAMPLES]}
    text = f"{counted(len(lines), 'file')}, in {listing.folders_of(lines)}, such as"
    yield Claim(heading=heading, text=text, evidence=evidence_of(heaviest, codebase))


def usage_claims(imported: list[Imported], importers: Importers, codebase: Codebase) -> Iterator[Claim]:
    """What a new version is likeliest to break comes first: private parts, and classes that extend the library's."""
    lines = import_lines(imported)
    read = set(sorted(lines, key=lambda path: -len(lines[path]))[:_COUNTED])
    uses = list(
        importers.names_used([one for one in imported if one.path in read], follows_values=len(lines) <= _FOLLOWED)
    )
    names = defaultdict[str, list[str]](list)
    for use in uses:
        lines[use.path] += [] if use.line in lines[use.path] else [use.line]
        names[use.path].append(use.name)
    for one in imported:
        # A type, or a template's component, may be used where the resolver does not look.
        names[one.path] += [name for name in one.entry.names if name != one.entry.alias or not names[one.path]]
    paths = sorted(lines, key=lambda path: (-len(lines[path]), path))
    is_many = len(paths) > _ALL_SHOWN
    yield from counted_claims("Private parts", import_lines([one for one in imported if one.is_private]), codebase)
    extending = by_file((use.path, use.line) for use in uses if use.is_base)
    if len(paths) > _FEW and sum(map(len, extending.values())) <= _FEW:
        yield from counted_claims("Classes that extend it", _with_heirs(extending, codebase), codebase)
    for path in paths[:_HEAVIEST] if is_many else paths:
        text = listed(map(code, _most_specific(names[path])), _NAMES_SHOWN)
        holders = listing.holders_of({path: lines[path]}, codebase, _EXAMPLES) if len(paths) <= _FEW else ""
        text = "; ".join(filter(None, (text, holders)))
        evidence = evidence_of({path: sorted(lines[path])}, codebase)
        yield Claim(heading="Heaviest users" if is_many else "Importers", text=text, evidence=evidence)
    if is_many:
        rest = evidence_of({path: lines[path][:1] for path in paths[_HEAVIEST:]}, codebase)
        yield Claim(heading="Size", text=f"Files by API: {_by_api(names)}.", evidence=[])
        yield Claim(heading="Size", text=f"Files by folder: {listing.folders_of(paths)}. The others:", evidence=rest)


def _with_heirs(classes: Lines, codebase: Codebase) -> Lines:
    """A subclass of such a class overrides the library's methods without importing it."""
    places = [(path, line) for path, lines in classes.items() for line in lines]
    for path, line in list(places):
        symbol = codebase.outline(path).symbol_at(line)
        users = codebase.uses.users(path, symbol) if symbol and symbol.kind == "class" else []
        places += [(heir, use.line) for heir, use in users if use.kind == "base"]
    return listing.split(by_file(places), codebase)[0]


def _by_api(names: dict[str, list[str]]) -> str:
    files = defaultdict[str, int](int)
    for own in names.values():
        for name in dict.fromkeys(own):
            files[name] += 1
    common = sorted(files, key=lambda name: (-files[name], name))
    return listed((f"{code(name)} ({files[name]})" for name in common), _APIS_SHOWN) or "none is named"


def _most_specific(names: list[str]) -> list[str]:
    """`Image.open` says all that `Image` does."""
    owners = {name.rpartition(".")[0] for name in names}
    return [name for name in dict.fromkeys(names) if name not in owners]

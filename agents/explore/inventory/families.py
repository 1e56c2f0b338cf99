"""Lists of things of one kind: the subclasses of a base, the entries of a table, and the files of a folder."""

import posixpath
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of, stem_of
from ....codebase.semantic.sources import Definition
from ....codebase.syntax.facts import Symbol
from ....codebase.web.tables import TableEntry, table_in
from ....config.wording import code
from .fit import Fit
from .listing import Listing, Member, Span, comment_on, defined, own_paths

_LEAST_MEMBERS = 3
_TABLES_READ, _INTERFACES_READ, _FOLDERS_READ = 14, 12, 12
# What the siblings of a folder share, or what gathers them.
_SHARED_FILES = frozenset(
    "__init__ index mod base abstract types utils util helpers common constants interface".split()
)
_LONGEST_LABEL = 90

# The files in each file or folder of a folder, by its name.
_Children = dict[str, list[str]]
# By family of languages and name of the base.
_Heirs = dict[tuple[str, str], list[Definition]]


def class_listings(fit: Fit, codebase: Codebase) -> Iterator[Listing]:
    heirs = _heirs(codebase)
    for family, name in heirs:
        bases = [found for found in codebase.resolver.definitions(name, family) if found.symbol.kind == "class"]
        # A class may bear the name of the library's class that it extends.
        if not bases or (len(bases) == 1 and bases[0] not in heirs[family, name]):
            found = _descendants(family, name, heirs)
            yield from _classes(name, next(iter(bases), None), found, codebase)
        elif len(heirs[family, name]) > 1:
            yield from (listing for base in bases[:_LEAST_MEMBERS] for listing in subclasses(base, codebase))
    classes = [found for found in _symbols(codebase) if found.symbol.kind == "class"]
    for base in sorted(classes, key=lambda found: -_promise(found, fit))[:_INTERFACES_READ]:
        implementers = codebase.resolver.hierarchy.implicit_implementers(base)
        yield from _classes(base.symbol.name, base, implementers, codebase)


def subclasses(base: Definition, codebase: Codebase) -> Iterator[Listing]:
    hierarchy, name = codebase.resolver.hierarchy, base.symbol.name
    namesakes = _descendants(family_of(base.path), name, _heirs(codebase))
    found = [heir for heir in namesakes if base in hierarchy.ancestors(heir)]
    return _classes(name, base, found or hierarchy.implicit_implementers(base), codebase)


def table_listings(fit: Fit, codebase: Codebase) -> Iterator[Listing]:
    holders = [found for found in _symbols(codebase) if found.symbol.end - found.symbol.line >= _LEAST_MEMBERS - 1]
    for is_function in (False, True):
        own = [found for found in holders if (found.symbol.kind in ("function", "method")) == is_function]
        for holder in sorted(own, key=lambda found: -_promise(found, fit))[:_TABLES_READ]:
            if not fit.touches(holder.symbol.qualified):
                continue
            path, symbol = holder
            members = _constants(holder, codebase) if symbol.kind == "class" else entries(holder, codebase)
            # Any function has some list in it. That is a registry only if its entries lead to code.
            is_table = not is_function or 2 * sum(member.also is not None for member in members) > len(members)
            if len(members) >= _LEAST_MEMBERS and is_table:
                description = f"{path} {comment_on(holder, codebase)}"
                rule = f"in {code(symbol.qualified)}"
                yield Listing("table", "item", rule, members, symbol.name, symbol.parent, description, holder)


def entries(holder: Definition, codebase: Codebase) -> list[Member]:
    return [_entry(holder.path, entry, codebase) for entry in table_in(holder, codebase)]


def folder_listings(fit: Fit, codebase: Codebase) -> Iterator[Listing]:
    children: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in codebase.paths("source", "template"):
        parts = path.split("/")
        for depth in range(1, len(parts)):
            children["/".join(parts[:depth])][parts[depth]].append(path)
    named = [folder for folder in children if fit.touches(posixpath.basename(folder))]
    for folder in sorted(named, key=lambda folder: -fit.of_name(posixpath.basename(folder)))[:_FOLDERS_READ]:
        parent, name = posixpath.split(folder)
        siblings = {child: paths for child, paths in children[folder].items() if stem_of(child) not in _SHARED_FILES}
        noun, chosen = _siblings(name, folder, siblings, codebase)
        if len(chosen) < _LEAST_MEMBERS:
            continue
        if members := [member for child, paths in chosen.items() for member in _sibling(child, paths, codebase)]:
            yield Listing("folder", noun, f"in {code(folder + '/')}", members, name, description=parent)


def _symbols(codebase: Codebase) -> Iterator[Definition]:
    return (Definition(path, symbol) for path in own_paths(codebase) for symbol in codebase.facts(path).symbols)


def _promise(definition: Definition, fit: Fit) -> float:
    return fit.of_name(definition.symbol.name) + fit.of_name(posixpath.dirname(definition.path)) / 4


def _heirs(codebase: Codebase) -> _Heirs:
    def gather() -> _Heirs:
        found: _Heirs = {}
        for path in own_paths(codebase):
            facts = codebase.facts(path)
            for use in facts.uses:
                if use.kind == "base" and (heir := facts.holder(use)):
                    found.setdefault((family_of(path), use.last), []).append(Definition(path, heir))
        return found

    return codebase.remembered(_heirs, gather)


def _descendants(family: str, name: str, heirs: _Heirs) -> list[Definition]:
    found, names = dict[Definition, None](), [name]
    for base in names:
        for heir in heirs.get((family, base), []):
            found[heir] = None
            names += [] if heir.symbol.name in names else [heir.symbol.name]
    return sorted(found, key=lambda heir: (heir.path, heir.symbol.line))


def _classes(name: str, base: Definition | None, heirs: list[Definition], codebase: Codebase) -> Iterator[Listing]:
    if not heirs:
        return
    listing = Listing("classes", "subtype", f"of {code(name)}", [defined(heir, codebase) for heir in heirs], name)
    if base:
        methods = (symbol.name for symbol in codebase.facts(base.path).symbols if symbol.parent == name)
        listing.definition, listing.owner = base, " ".join(base.path.rpartition(".")[0].split("/")[-2:])
        listing.description = f"{comment_on(base, codebase)} {' '.join(methods)}"
    yield listing


def _constants(kind: Definition, codebase: Codebase) -> list[Member]:
    """The members of an enumeration, which is a class that has mostly constants."""
    inside = [symbol for symbol in codebase.facts(kind.path).symbols if symbol.parent == kind.symbol.name]
    fields = [symbol for symbol in inside if symbol.kind == "field"]
    is_declared = "enum" in codebase.lines(kind.path)[kind.symbol.line - 1].lower()
    constants = [symbol for symbol in fields if is_declared or symbol.name.isupper()]
    is_enumeration = is_declared or 2 * len(constants) > len(inside)
    return [defined(Definition(kind.path, symbol), codebase) for symbol in constants if is_enumeration]


def _entry(path: str, entry: TableEntry, codebase: Codebase) -> Member:
    label, own = entry.label[:_LONGEST_LABEL], Span(path, entry.line, entry.end)
    if entry.target is None:
        return Member(
            label or codebase.lines(path)[entry.line - 1].strip(" \t,")[:_LONGEST_LABEL], path, entry.line, (own,)
        )
    target = defined(entry.target, codebase)
    note = label if target.label else ""
    name = target.label or label or stem_of(target.path)
    return target._replace(label=name, note=note, also=(path, entry.line), spans=(*target.spans, own))


def _siblings(name: str, folder: str, children: _Children, codebase: Codebase) -> tuple[str, _Children]:
    """A folder's own folders if they are alike, or else its files. One with a plural for a name holds such things."""
    folders = {child: paths for child, paths in children.items() if paths != [f"{folder}/{child}"]}
    files = {child: paths for child, paths in children.items() if child not in folders}
    if len(folders) > len(files) and _are_alike(name, list(folders.values()), codebase):
        return "folder", folders
    if name.endswith("s") and len(folders) >= len(files):
        below = (path for paths in children.values() for path in paths if stem_of(path) not in _SHARED_FILES)
        return "file", {path.removeprefix(f"{folder}/"): [path] for path in below}
    return "file", files if name.endswith("s") or _are_alike(name, list(files.values()), codebase) else {}


def _are_alike(folder: str, siblings: list[list[str]], codebase: Codebase) -> bool:
    """Whether most of them define one name, or have one word in their files' names."""
    counts = Counter(
        name
        for paths in siblings
        for name in {
            *(word for path in paths for word in words.parts(stem_of(path))),
            *(symbol.name for path in paths for symbol in codebase.outline(path).symbols),
        }
        if name.strip("_") not in ("init", "index", folder)
    )
    return 2 * max(counts.values(), default=0) > len(siblings)


def _sibling(name: str, paths: list[str], codebase: Codebase) -> Iterator[Member]:
    """A folder stands for its fullest source file, and a file for its longest definition."""

    def longest(path: str) -> Symbol | None:
        return max(codebase.outline(path).symbols, key=lambda symbol: symbol.end - symbol.line, default=None)

    def size(path: str) -> tuple[bool, bool, int]:
        return role_of(path) == "source", stem_of(path) == name, len(codebase.outline(path).symbols)

    path = max(paths, key=size)
    symbol = longest(path)
    if line := symbol.line if symbol else _first_line(path, codebase):
        yield Member(stem_of(name), path, line, tuple(Span(own, 1, sys.maxsize) for own in paths))


def _first_line(path: str, codebase: Codebase) -> int:
    return next((number for number, text in enumerate(codebase.lines(path), start=1) if text.strip()), 0)

"""Which files import a package, and which of its names they use."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..files.families import family_of
from ..semantic.modules import Manifests, Modules
from ..semantic.modules.manifests import items, string, table
from ..semantic.resolver import Resolver
from ..syntax.facts import Import
from ..syntax.parsed import ParsedFiles
from .package_names import GENERIC_PARTS, parts_of, plain, python_modules, short_names
from .pins import Package

_SEPARATORS = re.compile(r"[./\\]+|::")
_DEEPEST_ROOT = 3
_NO_API = ("default", "then")
_PRIVATE = ("internal", "private", "src")


class Imported(NamedTuple):
    path: str
    entry: Import
    # The start of the module's name that stands for the package.
    root: str

    @property
    def is_private(self) -> bool:
        inner = [*self.entry.module.removeprefix(self.root).split("/"), *self.entry.names]
        is_a_module = set(inner[: len(inner) - len(self.entry.names)]).intersection(_PRIVATE)
        return bool(is_a_module) or any(part.startswith("_") and not part.endswith("__") for part in inner if part[1:])


class ApiUse(NamedTuple):
    path: str
    line: int
    name: str
    # Whether a class extends it there.
    is_base: bool


class Importers:
    def __init__(self, parsed: ParsedFiles, modules: Modules, resolver: Resolver) -> None:
        self._parsed, self._modules, self._resolver = parsed, modules, resolver
        self._by_module: dict[str, dict[str, list[tuple[str, Import]]]] = {}

    def of(self, package: Package) -> list[Imported]:
        """A module of the repository's own that has the package's name does not count."""
        root_of = self._matcher(package)
        found = [
            Imported(path, entry, root)
            for module, entries in self._imports(package.ecosystem).items()
            if (root := root_of(module))
            for path, entry in entries
            if not self._modules.files(path, module)
        ]
        return sorted([*found, *self._passed_on(found, package.ecosystem)])

    def _passed_on(self, direct: list[Imported], family: str) -> Iterator[Imported]:
        """The imports of its names from a file of the repository that only hands them on."""
        givers = {(one.path, name): one.root for one in direct for name in one.entry.names}
        offered = {name for _, name in givers}
        for module, entries in self._imports(family).items() if offered else ():
            for path, entry in entries:
                for name in (name for name in entry.names if name in offered):
                    roots = [givers[file, name] for file in self._modules.files(path, module) if (file, name) in givers]
                    if roots and not self._resolver.imported(path, module, (name,)).known:
                        yield Imported(path, entry._replace(module=roots[0], names=(name,), alias=""), roots[0])

    def names_used(self, imported: list[Imported], *, follows_values: bool) -> Iterator[ApiUse]:
        """With `follows_values`, also the methods of objects that come from the package, which takes longer."""
        for path in dict.fromkeys(one.path for one in imported):
            own = [one for one in imported if one.path == path]
            roots = list(dict.fromkeys(tuple(_SEPARATORS.split(one.root)) for one in own))
            scopes = self._resolver.sources.scopes(path)
            names = {name for one in own for name in one.entry.names}
            # A Go package need not be named as the end of its path is.
            short = {name for one in own if not one.entry.alias for name in short_names(one.entry.module)[0]}
            bound = {*names, *short, *(name for one in own for name in (one.entry.alias, *one.entry.module.split("/")))}
            aliases = {*names, *(one.entry.alias for one in own)}
            modules = {tuple(_SEPARATORS.split(one.entry.module)) for one in own}
            for occurrence in scopes.occurrences:
                first, *rest = occurrence.chain.replace("()", "").split(".")
                if not follows_values and first not in bound:
                    continue
                meaning = self._resolver.meaning(path, occurrence)
                is_the_module = occurrence.kind == "read" and tuple(_SEPARATORS.split(meaning.library)) in modules
                if meaning.known or (is_the_module and first not in names):
                    continue
                is_unbound = first in short and len(rest) == 1 and meaning.library == occurrence.chain
                name = rest[0] if is_unbound else _api(meaning.library, roots, names)
                # A module may be a function or a class itself.
                is_itself = not rest and first in aliases and meaning.library and occurrence.kind != "read"
                if name := name or (first if is_itself else ""):
                    yield ApiUse(path, occurrence.line, name, occurrence.kind == "base")

    def _imports(self, family: str) -> dict[str, list[tuple[str, Import]]]:
        if family not in self._by_module:
            found = self._by_module[family] = {}
            for path in self._parsed.paths("source", "test", "migration", "config"):
                for entry in self._parsed.outline(path).imports if family and family_of(path) == family else ():
                    found.setdefault(entry.module, []).append((path, entry))
        return self._by_module[family]

    def _matcher(self, package: Package) -> Callable[[str], str]:
        """A function that gives a module's root if the module is the package's, and else nothing."""
        name = package.name
        match package.ecosystem:
            case "python":
                return _by_spelling(python_modules(name))
            case "php" if namespaces := self._namespaces(name):
                return _by_prefix(namespaces)
            case "php":
                vendor, _, own = name.partition("/")
                return _by_spelling({plain(name), plain(own), plain(f"{vendor}Component{own}")} - GENERIC_PARTS)
            case "java":
                return _by_words([part for part in parts_of(name) if part not in GENERIC_PARTS])
            case "rust":
                return _by_prefix([name.replace("-", "_")])
            case _:
                return _by_prefix([name])

    def _namespaces(self, name: str) -> list[str]:
        """Composer's lock file says under which namespaces each package's classes are loaded."""
        reader, found = self._parsed.remembered(Manifests, lambda: Manifests(self._parsed)), list[str]()
        for path in (path for path in self._parsed.files if path.rpartition("/")[2] == "composer.lock"):
            data = reader.read(path)
            for entry in (*items(data, "packages"), *items(data, "packages-dev")):
                if string(entry, "name") == name:
                    found += [*table(entry, "autoload", "psr-4"), *table(entry, "autoload", "psr-0")]
        return [namespace.replace("\\", "/").strip("/") for namespace in found if namespace]


def _by_prefix(roots: list[str]) -> Callable[[str], str]:
    return lambda module: next((root for root in roots if f"{module}/".startswith(f"{root}/")), "")


def _by_spelling(spellings: set[str]) -> Callable[[str], str]:
    def root_of(module: str) -> str:
        starts = ("/".join(module.split("/")[:size]) for size in range(1, _DEEPEST_ROOT + 1))
        return "" if module.startswith(".") else next((start for start in starts if plain(start) in spellings), "")

    return root_of


def _by_words(wanted: list[str]) -> Callable[[str], str]:
    """A Java artifact's words begin the parts of its packages: `jackson-databind`, `com.fasterxml.jackson.databind`."""

    def root_of(module: str) -> str:
        parts = module.split("/")
        places = [next((at for at, part in enumerate(parts) if part.startswith(word)), -1) for word in wanted]
        return "/".join(parts[: max(places) + 1]) if places and min(places) >= 0 else ""

    return root_of


def _api(qualified: str, roots: list[tuple[str, ...]], imported: set[str]) -> str:
    """Of `pkg.sub.Client.get`, `Client.get`. Empty for another library's name, and for what lies beyond a member."""
    parts = [part.rstrip("()[]") for part in _SEPARATORS.split(qualified)]
    root = next((root for root in roots if tuple(parts[: len(root)]) == root), None)
    inner = [part for part in parts[len(root) :] if part not in _NO_API] if root else []
    named = [at for at, part in enumerate(inner) if part in imported]
    start = named[-1] if named else next((at for at, part in enumerate(inner) if part[:1].isupper()), 0)
    # `session.New` says more than `New`.
    if not named and 0 < start == len(inner) - 1:
        start -= 1
    is_of_a_result = ")." in qualified and not "".join(inner[start : start + 1])[:1].isupper()
    return "" if len(inner) - start > 2 or is_of_a_result else ".".join(inner[start:])

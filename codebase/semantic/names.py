"""Following a name out of its file: through imports, exports and barrels, and into the file's package."""

import posixpath
from collections import defaultdict, deque

from ..syntax.languages import SCOPING
from ..syntax.languages.base import Scoping
from . import terms
from .sources import SourceSet
from .terms import DEFAULT, WHOLE_MODULE, TermId
from .values import Library, Module, Slot

Found = tuple[Slot | Module | Library, ...]
# An import of a library's module says what the module's members are. An import of one name says no more than that.
_MODULE_REACH = 1
# With more files than this in a package, their outlines say which of them to read.
_FEW_FILES = 2


class Names:
    def __init__(self, sources: SourceSet) -> None:
        self._sources = sources
        self._homes: dict[tuple[str, int], dict[str, list[str]]] = {}
        self._globals: dict[tuple[str, str], Found] = {}

    def scoping(self, path: str) -> Scoping:
        return SCOPING.get(self._sources.family(path)) or Scoping()

    def in_file(self, path: str, name: str) -> Found:
        """A name that no function defines: the file's, its package's, a wildcard import's or else the language's."""
        if (found := self._globals.get((path, name))) is None:
            found = self._globals[path, name] = self._in_file(path, name)
        return found

    def _in_file(self, path: str, name: str) -> Found:
        scopes = self._sources.scopes(path)
        if name in scopes.names:
            return (Slot(path, scopes.names[name]),)
        for home in self._defining(self._sources.package(path), name):
            if name in (names := self._sources.scopes(home).names):
                return (Slot(home, names[name]),)
        scoping = self.scoping(path)
        if scoping.has_parts and (library := [*self._sources.package(path), path][0]) != path:
            return self.in_file(library, name)
        for module in reversed(scopes.opened):
            if (module, name) not in scopes.hidden and (found := self._exported([(path, module, name)], is_guess=True)):
                return found
        if name.endswith("!") and (macros := self._macros(path, name)):
            return macros
        module = name.removesuffix("::")
        if scoping.has_paths and (self._sources.files(path, module) or self._sources.is_folder(path, module)):
            return self._module(path, module)
        if scopes.package and (found := self._package_called(path, name)):
            return found
        if self.scoping(path).has_global_functions:
            namesakes = self._sources.definitions(name, self._sources.family(path))
            homes = {home for home, symbol in namesakes if symbol.kind == "function" and not symbol.parent}
            if len(homes) == 1 and name in (names := self._sources.scopes(home := homes.pop()).names):
                return (Slot(home, names[name]),)
        return (Library(name, (), int(name[:1].isupper()), self.scoping(path).capitalises_classes),)

    def _macros(self, path: str, name: str) -> Found:
        """Rust's macros reach other files without an import."""
        namesakes = self._sources.definitions(name.removesuffix("!"), self._sources.family(path))
        homes = {home: self._sources.scopes(home).names for home, _ in namesakes}
        return tuple(Slot(home, names[name]) for home, names in homes.items() if name in names)

    def _package_called(self, path: str, name: str) -> Found:
        """An imported package that gives itself another name than its folder has."""
        scopes = self._sources.scopes(path)
        for term in (scopes.terms[bound] for bound in scopes.names.values()):
            if type(term) is terms.Imported:
                files = self._sources.files(path, term.module)
                if files and self._sources.scopes(files[0]).package == name:
                    return self._module(path, term.module)
        return ()

    def only_class(self, path: str, name: str) -> Found:
        """The class of some name, if the repository has just one."""
        namesakes = self._sources.definitions(name, self._sources.family(path))
        homes = [home for home, symbol in namesakes if symbol.kind == "class" and not symbol.parent]
        return self.in_file(homes[0], name) if len(homes) == 1 else ()

    def imported(self, importer: str, module: str, name: str) -> Found:
        """What an import binds. Without a name, that is the module."""
        if not name:
            return self._module(importer, module)
        return self._exported([(importer, module, name)])

    def member(self, module: Module, name: str) -> Found:
        return self._exported([(module.importer, module.name, name)])

    def _module(self, importer: str, module: str) -> Found:
        files = self._sources.files(importer, module)
        if not files and not self._sources.is_folder(importer, module):
            return (
                Library(
                    self._qualified(importer, module), (), _MODULE_REACH, self.scoping(importer).capitalises_classes
                ),
            )
        own = Module(importer, module, tuple(files))
        if len(files) == 1 and (whole := self._sources.scopes(files[0]).exports.get(WHOLE_MODULE)):
            return Slot(files[0], whole), own
        return (own,)

    def _exported(self, asked: list[tuple[str, str, str]], *, is_guess: bool = False) -> Found:
        """Go from barrel to barrel until the name is defined. This is a loop, so neither depth nor circles matter.

        A guess is a search through a wildcard, where a module that lacks the name is no news.
        """
        pending = deque((*question, is_guess) for question in asked)
        seen: set[tuple[str, str]] = set()
        fallbacks: list[Slot | Module | Library] = []
        while pending:
            importer, module, name, is_guess = pending.popleft()
            files = self._sources.files(importer, module)
            for path in (path for path in self._defining(files, name) if (path, name) not in seen):
                seen.add((path, name))
                if (bound := self._export_of(path, name)) is None:
                    scopes = self._sources.scopes(path)
                    passing = (passed for passed in scopes.passed_on if (passed, name) not in scopes.hidden)
                    pending += [(path, passed, name, True) for passed in passing]
                elif type(term := self._sources.scopes(path).terms[bound]) is terms.Imported and term.name:
                    pending.appendleft((path, term.module, term.name, False))
                else:
                    return (Slot(path, bound),)
            if not is_guess:
                fallbacks[:0] = self._otherwise(importer, module, name, pending)
        return tuple(fallbacks[:2])

    def _export_of(self, path: str, name: str) -> TermId | None:
        scopes = self._sources.scopes(path)
        if not self.scoping(path).has_exports:
            return scopes.exports.get(name, scopes.names.get(name))
        bound = scopes.exports.get(name)
        term = scopes.terms[bound or 0]
        return scopes.names.get(term.name, bound) if type(term) is terms.Global else bound

    def _otherwise(self, importer: str, module: str, name: str, pending: deque[tuple[str, str, str, bool]]) -> Found:
        """What an imported name is if no file of its module defines it: a module itself, or a library's."""
        scoping, files = self.scoping(importer), self._sources.files(importer, module)
        is_ours = bool(files) or self._sources.is_folder(importer, module)
        if name == DEFAULT:
            return self._module(importer, module)
        if scoping.imports_by_full_name and posixpath.basename(module) == name:
            if is_ours:
                return (Module(importer, module, tuple(files)),)
            if parent := posixpath.dirname(module):
                pending.append((importer, parent, name, True))
            return (Library(self._qualified(importer, module), reach=int(name[:1].isupper())),)
        inner = f"{module.rstrip('/')}/{name}"
        if not scoping.has_exports and (
            self._sources.files(importer, inner) or self._sources.is_folder(importer, inner)
        ):
            return self._module(importer, inner)
        # Java's `org` is ours for `org.shop`, and a library's for `org.junit`.
        if (files if scoping.has_paths else is_ours) or module.startswith("."):
            return ()
        return (Library(f"{self._qualified(importer, module)}.{name}", reach=int(name[:1].isupper())),)

    def _defining(self, files: list[str], name: str) -> list[str]:
        if len(files) <= _FEW_FILES:
            return files
        if (homes := self._homes.get((files[0], len(files)))) is None:
            homes = defaultdict[str, list[str]](list)
            for path in files:
                for symbol in self._sources.symbols(path):
                    if not symbol.parent:
                        homes[symbol.name].append(path)
            self._homes[files[0], len(files)] = homes
        return homes.get(name, [])

    def _qualified(self, importer: str, module: str) -> str:
        if module.endswith(".dart"):
            return module.partition("/")[0]
        return module.removeprefix("node:").replace("/", self.scoping(importer).separator)

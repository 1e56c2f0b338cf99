"""What the resolver has to be told about a repository, and the two ways of telling it."""

import threading
from collections import defaultdict
from typing import NamedTuple, Protocol

from ..files.families import family_of
from ..syntax.analysis import Tree
from ..syntax.facts import Symbol
from ..syntax.parsed import ParsedFiles
from ..syntax.reading import is_parsed
from .modules import Modules
from .scopes import SCOPES, read_scopes
from .terms import Scopes

_EMPTY = Scopes()


class Definition(NamedTuple):
    path: str
    symbol: Symbol


class SourceSet(Protocol):
    def family(self, path: str) -> str: ...

    def scopes(self, path: str) -> Scopes: ...

    def symbols(self, path: str) -> tuple[Symbol, ...]: ...

    def files(self, importer: str, module: str) -> list[str]:
        """The files that an import means."""
        ...

    def is_folder(self, importer: str, module: str) -> bool:
        """Whether an import means a folder of modules that has no file of its own."""
        ...

    def package(self, path: str) -> list[str]:
        """The files whose names a file sees without an import."""
        ...

    def definitions(self, name: str, family: str) -> list[Definition]:
        """Whatever bears a name in the source files of one family of languages."""
        ...


class Repository:
    def __init__(self, parsed: ParsedFiles, modules: Modules) -> None:
        self._parsed, self._modules = parsed, modules
        self._tables: dict[str, dict[str, list[Definition]]] = {}
        self._scopes: dict[str, Scopes] = {}
        self._filling = threading.Lock()

    def family(self, path: str) -> str:
        return family_of(path)

    def scopes(self, path: str) -> Scopes:
        if (found := self._scopes.get(path)) is None:
            is_known = path in self._parsed.files and is_parsed(path)
            found = self._scopes[path] = self._parsed.result(SCOPES, path) if is_known else _EMPTY
        return found

    def symbols(self, path: str) -> tuple[Symbol, ...]:
        return self._parsed.outline(path).symbols

    def files(self, importer: str, module: str) -> list[str]:
        return self._modules.files(importer, module)

    def is_folder(self, importer: str, module: str) -> bool:
        return self._modules.is_folder(importer, module)

    def package(self, path: str) -> list[str]:
        return self._modules.package(path)

    def definitions(self, name: str, family: str) -> list[Definition]:
        with self._filling:
            if family not in self._tables:
                table = defaultdict[str, list[Definition]](list)
                for path in self._parsed.paths("source", family=family):
                    for symbol in self.symbols(path):
                        table[symbol.name].append(Definition(path, symbol))
                self._tables[family] = table
        return self._tables[family].get(name, [])


class SingleFile:
    """A repository of one file, for an analysis whose result has to follow from that file's content alone."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def family(self, path: str) -> str:
        return self._tree.family

    def scopes(self, path: str) -> Scopes:
        return read_scopes(self._tree)

    def symbols(self, path: str) -> tuple[Symbol, ...]:
        return ()

    def files(self, importer: str, module: str) -> list[str]:
        return []

    def is_folder(self, importer: str, module: str) -> bool:
        return False

    def package(self, path: str) -> list[str]:
        return []

    def definitions(self, name: str, family: str) -> list[Definition]:
        return []

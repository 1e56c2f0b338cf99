"""One place to ask about the modules of every language."""

import json
from functools import cached_property

from ....cache.keys import content_hash
from ...files.contents import Contents
from ...files.families import family_of
from .dart import DartLibraries
from .ecosystem import Ecosystem
from .go import GoPackages
from .java import JavaPackages
from .javascript import JavaScriptModules
from .manifests import Manifests
from .php import PhpNamespaces
from .python import PythonModules
from .rust import RustModules

_ECOSYSTEMS = (PythonModules, JavaScriptModules, GoPackages, PhpNamespaces, RustModules, DartLibraries, JavaPackages)


class Modules:
    """Nothing is read before it is asked for. Generated files are not parsed, so no answer holds one."""

    def __init__(self, contents: Contents) -> None:
        manifests = Manifests(contents)
        self._ecosystems: dict[str, Ecosystem] = {kind.family: kind(contents, manifests) for kind in _ECOSYSTEMS}
        self._files: dict[tuple[str, str], list[str]] = {}
        self._packages: dict[str, list[str]] = {}

    def files(self, importer: str, module: str) -> list[str]:
        """The file that an import means, or all files of a Go or Java package. Empty for a library."""
        ecosystem = self._ecosystems.get(family_of(importer))
        if ecosystem is None or not module:
            return []
        question = ecosystem.viewpoint(importer), module
        if question not in self._files:
            self._files[question] = ecosystem.files(importer, module)
        return self._files[question]

    def package(self, path: str) -> list[str]:
        """The files whose top-level names `path` sees without an import. It may be among them."""
        if path not in self._packages:
            ecosystem = self._ecosystems.get(family_of(path))
            self._packages[path] = ecosystem.package(path) if ecosystem else []
        return self._packages[path]

    def is_folder(self, importer: str, module: str) -> bool:
        """Whether a module is ours and has children to import, but no file of its own."""
        ecosystem = self._ecosystems.get(family_of(importer))
        if ecosystem is None or not module or self.files(importer, module):
            return False
        return ecosystem.is_folder(importer, module)

    @cached_property
    def notes(self) -> list[str]:
        """What is wrong with the manifests. All are read, so that this does not depend on what was asked before."""
        return sorted({note for ecosystem in self._in_use for note in ecosystem.notes()})

    @cached_property
    def digest(self) -> str:
        """Changes whenever an answer may change."""
        inputs = [(ecosystem.layout.paths, ecosystem.inputs()) for ecosystem in self._in_use]
        return content_hash(json.dumps(inputs, sort_keys=True).encode())

    @cached_property
    def _in_use(self) -> list[Ecosystem]:
        return [ecosystem for ecosystem in self._ecosystems.values() if ecosystem.layout.paths]

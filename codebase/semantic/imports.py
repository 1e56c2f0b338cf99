"""Which files import which. It needs only their outlines, so search can ask before anything else is parsed."""

import posixpath
from collections import defaultdict

from ..files.families import family_of
from ..syntax.parsed import ParsedFiles
from .modules import Modules


class Imports:
    def __init__(self, parsed: ParsedFiles, modules: Modules) -> None:
        self._parsed, self._modules = parsed, modules
        self._imported: dict[str, set[str]] = {}
        self._importers: dict[str, dict[str, list[str]]] = {}

    def lines(self, path: str) -> list[tuple[int, list[str]]]:
        """The line of each import, with the repository's files that it means."""
        files = self._modules.files
        found: list[tuple[int, list[str]]] = []
        for entry in self._parsed.outline(path).imports:
            direct = files(path, entry.module)
            # A name may be a module of the package, or the module's last part may be a name in its parent.
            inner = [file for name in entry.names for file in files(path, f"{entry.module.rstrip('/')}/{name}")]
            is_item = entry.names == (posixpath.basename(entry.module),) and not direct
            parent = files(path, posixpath.dirname(entry.module)) if is_item else []
            found.append((entry.line, sorted({*direct, *inner, *parent} - {path})))
        return found

    def imported_by(self, path: str) -> set[str]:
        if path not in self._imported:
            self._imported[path] = {file for _, files in self.lines(path) for file in files}
        return self._imported[path]

    def importers(self, path: str) -> list[str]:
        """The first call for a language reads the outlines of all its files."""
        family = family_of(path)
        if family not in self._importers:
            importers = defaultdict[str, list[str]](list)
            for importer in self._parsed.paths("source", "test", family=family):
                for imported in self.imported_by(importer):
                    importers[imported].append(importer)
            self._importers[family] = importers
        return self._importers[family].get(path, [])

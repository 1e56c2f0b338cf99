"""Which file an import means, and who uses a symbol."""

import posixpath
import re
from collections import defaultdict

from ..files.families import family_of
from ..files.roles import role_of, stem_of
from ..search.corpus import Corpus
from ..search.lookup import definitions
from ..syntax.facts import Symbol
from .calls import Reference

_PACKAGE_FILES = ("/__init__", "/index", "/mod")
_COMPOUND = re.compile(r"[a-z0-9][_A-Z][a-zA-Z]")
_NEED_NO_IMPORT = ("method", "field", "class")
_MOST_NAMESAKES = 4


class References:
    def __init__(self, codebase: Corpus, among: list[str] | None = None) -> None:
        """With `among`, definitions are looked for in those files' facts and not in the index."""
        self._codebase = codebase
        self._imported: dict[str, set[str]] = {}
        self._aliases: dict[str, dict[str, set[str]]] = {}
        self._visible: dict[str, set[str]] = {}
        self._only: dict[tuple[str, str], list[tuple[str, Symbol]]] = {}
        self._defined: defaultdict[str, list[tuple[str, Symbol]]] | None = None
        if among is not None:
            self._defined = defaultdict(list)
            for path in among:
                for symbol in codebase.facts(path).symbols:
                    self._defined[symbol.name].append((path, symbol))

    def definitions(self, name: str, most: int | None = None) -> list[tuple[str, Symbol]]:
        return [*definitions(self._codebase, name, most)] if self._defined is None else self._defined.get(name, [])

    def imports(self, path: str) -> list[tuple[int, list[str]]]:
        """Return the line of each import, with the repository's files that it means."""
        found: list[tuple[int, list[str]]] = []
        for entry in self._codebase.outline(path).imports:
            direct = self.resolve(path, entry.module)
            # A name may be a module of the package, or the module's last part may be a name in its parent.
            inner = [file for name in entry.names for file in self.resolve(path, f"{entry.module.rstrip('/')}/{name}")]
            is_item = entry.names == (posixpath.basename(entry.module),) and not direct
            parent = self.resolve(path, posixpath.dirname(entry.module)) if is_item else []
            found.append((entry.line, sorted({*direct, *inner, *parent} - {path})))
        return found

    def imported_by(self, path: str) -> set[str]:
        """Return the repository's files that `path` imports."""
        if path not in self._imported:
            self._imported[path] = {file for _, files in self.imports(path) for file in files}
        return self._imported[path]

    def visible_from(self, path: str) -> set[str]:
        """The files whose names code in `path` can use, with those that an imported package exports again."""
        if path not in self._visible:
            self._visible[path] = {path, *self.siblings(path), *self._with_exports(self.imported_by(path))}
        return self._visible[path]

    def siblings(self, path: str) -> list[str]:
        """The files whose names `path` sees without an import."""
        return self._codebase.modules.package(path)

    def only_definition(self, name: str, family: str) -> list[tuple[str, Symbol]]:
        """A class or a method with a compound name that no other has can be meant without an import."""
        if (name, family) not in self._only:
            found = self.definitions(name, most=_MOST_NAMESAKES) if _COMPOUND.search(name) else []
            found = [each for each in found if family_of(each[0]) == family and role_of(each[0]) != "test"]
            self._only[name, family] = found if len(found) == 1 and found[0][1].kind in _NEED_NO_IMPORT else []
        return self._only[name, family]

    def sees(self, path: str, other: str) -> bool:
        """Whether code in `path` can name what `other` defines, also through a package that re-exports it."""
        return path == other or other in self.visible_from(path)

    def users(self, path: str, symbol: Symbol, holders: list[str] | None = None) -> list[Reference]:
        """Return the uses of a symbol outside its own body, in all files or in `holders`.

        Types are not inferred. A use counts when its file can see the definition. Elsewhere it counts for a member
        that is reached through its class's name, as in `page.url`, and for a class or a member whose name is compound
        and the only one of its kind.
        """
        rivals = [each for each in self.definitions(symbol.name) if each != (path, symbol)]
        rivals = [each for each in rivals if family_of(each[0]) == family_of(path)]
        is_distinct = not rivals and bool(_COMPOUND.search(symbol.name))
        is_member = symbol.kind in ("method", "field") and all(other.parent != symbol.parent for _, other in rivals)
        spelled = re.compile(rf"(?:^|(?P<owner>[\w\])?]+)\.){re.escape(symbol.name)}(?:$|[.(\[])")
        found: list[Reference] = []
        for holder in holders or self._codebase.index.holding("identifiers", (symbol.name,)):
            visible = self.sees(holder, path) or (is_distinct and symbol.kind in _NEED_NO_IMPORT)
            if family_of(holder) != family_of(path) or not (visible or is_member):
                continue
            lines: set[int] = set()
            has_own = any(holder == rival for rival, _ in rivals)
            for use in self._codebase.facts(holder).uses:
                match = spelled.search(use.name) if symbol.name in use.name else None
                if match is None or use.line in lines or (holder == path and symbol.line <= use.line <= symbol.end):
                    continue
                behind = self.aliases(holder).get(owner := match["owner"] or "")
                if behind is not None and (not behind or path in behind):
                    counts = bool(behind)
                elif visible:
                    counts = is_distinct or self.is_meant(owner, holder, path, symbol, has_own=has_own)
                else:
                    counts = owner.replace("_", "").lower() == symbol.parent.lower()
                if counts:
                    lines.add(use.line)
                    found.append(Reference(holder, use))
        return found

    def aliases(self, path: str) -> dict[str, set[str]]:
        """The names that a file gives to whole modules, each with the repository's files behind it, if any."""
        if path not in self._aliases:
            entries = (each for each in self._codebase.outline(path).imports if each.alias)
            files = {each.alias: self.resolve(path, each.module) for each in entries}
            self._aliases[path] = {alias: self._with_exports(set(own)) for alias, own in files.items()}
        return self._aliases[path]

    def _with_exports(self, files: set[str]) -> set[str]:
        packages = (file for file in files if file.rpartition(".")[0].endswith(_PACKAGE_FILES))
        return files.union(*map(self.imported_by, packages))

    @staticmethod
    def is_meant(owner: str, holder: str, path: str, symbol: Symbol, *, has_own: bool) -> bool:
        """Decide by what stands before the name: nothing, the object at hand, the module or the class."""
        if holder != path and has_own and owner in ("", "self", "this"):
            return False
        if symbol.kind not in ("method", "field"):
            return owner.lower() in ("", stem_of(path).lower(), posixpath.basename(posixpath.dirname(path)))
        if owner in ("self", "this", "cls", "static", ""):
            return holder == path and not has_own and bool(owner)
        receiver, parent = owner.rstrip("()").replace("_", "").lower(), symbol.parent.lower()
        return len(receiver) > 2 and (receiver.endswith(parent) or parent.endswith(receiver))

    def resolve(self, importer: str, module: str) -> list[str]:
        """The repository's files that an import of `module` means."""
        return self._codebase.modules.files(importer, module)

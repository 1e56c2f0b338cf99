"""Which file an import means, and who uses a symbol."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from ..files.families import family_of
from ..files.roles import role_of, stem_of
from ..search.corpus import Corpus
from ..search.lookup import definitions
from ..syntax.facts import Symbol, Use
from ..syntax.languages import SUFFIXES, language_of

_PACKAGE_FILES = ("/__init__", "/index", "/mod")
_COMPOUND = re.compile(r"[a-z0-9][_A-Z][a-zA-Z]")
_NEED_NO_IMPORT = ("method", "field", "class")
_MOST_NAMESAKES = 4
_NAMESPACE = re.compile(r"^namespace (\w+)[\w\\]*;", re.MULTILINE)
_HEADER_LINES = 30
_ALIAS = re.compile(r"^[@~#$]\w*/")


class Reference(NamedTuple):
    path: str
    use: Use


class References:
    def __init__(self, codebase: Corpus, among: list[str] | None = None) -> None:
        """With `among`, definitions are looked for in those files' facts and not in the index."""
        self._codebase = codebase
        self._imported: dict[str, set[str]] = {}
        self._aliases: dict[str, dict[str, set[str]]] = {}
        self._resolved: dict[tuple[str, str], list[str]] = {}
        self._visible: dict[str, set[str]] = {}
        self._only: dict[tuple[str, str], list[tuple[str, Symbol]]] = {}
        self._defined: defaultdict[str, list[tuple[str, Symbol]]] | None = None
        if among is not None:
            self._defined = defaultdict(list)
            for path in among:
                for symbol in codebase.facts(path).symbols:
                    self._defined[symbol.name].append((path, symbol))

    def definitions(self, name: str, most: int | None = None) -> list[tuple[str, Symbol]]:
        return definitions(self._codebase, name, most) if self._defined is None else self._defined.get(name, [])

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """Files by every name that imports may know them by: with no suffix, and as a package."""
        modules: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._codebase.files:
            if path.lower().endswith(SUFFIXES) and (language := language_of(path)):
                stem = path.rpartition(".")[0]
                modules[stem].append(path)
                if language.folder_is_scope or stem.endswith(_PACKAGE_FILES):
                    modules[path.rpartition("/")[0]].append(path)
        return modules

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        names: defaultdict[str, list[str]] = defaultdict(list)
        for module in self._modules:
            names[module.rpartition("/")[2]].append(module)
        return names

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
        return self._modules.get(posixpath.dirname(path), []) if _folder_is_scope(path) else []

    def only_definition(self, name: str, family: str) -> list[tuple[str, Symbol]]:
        """A class or a method with a compound name that no other has can be meant without an import."""
        if (name, family) not in self._only:
            found = self.definitions(name, most=_MOST_NAMESAKES) if _COMPOUND.search(name) else []
            found = [each for each in found if family_of(each[0]) == family and role_of(each[0]) != "test"]
            self._only[name, family] = found if len(found) == 1 and found[0][1].kind in _NEED_NO_IMPORT else []
        return self._only[name, family]

    def sees(self, path: str, other: str) -> bool:
        """Whether code in `path` can name what `other` defines, also through a package that re-exports it."""
        if path == other or (_folder_is_scope(path) and posixpath.dirname(path) == posixpath.dirname(other)):
            return family_of(path) == family_of(other)
        return other in self.visible_from(path)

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
        folder, slash, name = importer.rpartition("/")
        # It is the same for all files of one language in a folder.
        asked = f"{folder}{slash}.{name.partition('.')[2]}", module
        if asked not in self._resolved:
            self._resolved[asked] = self._resolve(*asked)
        return self._resolved[asked]

    def _resolve(self, importer: str, module: str) -> list[str]:
        if language_of(module) is not None:
            module = module.rpartition(".")[0]
        if module.startswith(("./", "../")) or module == ".":
            target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
            candidates = ["" if target == "." else target]
        else:
            candidates = self._absolute(importer, _ALIAS.sub("", module))
        return [
            file
            for name in candidates
            for file in self._modules.get(name, ())
            if family_of(file) == family_of(importer) and role_of(file) not in ("generated", "translation")
        ]

    def _absolute(self, importer: str, module: str) -> list[str]:
        """Match from the right, since source roots add folders on one side and package prefixes on the other."""
        parts = module.split("/")
        for start in range(len(parts) if parts[-1] in self._by_last_name else 0):
            tail = "/".join(parts[start:])
            if start and "/" not in tail and not _folder_is_scope(importer):
                break
            found = [
                name
                for name in self._by_last_name.get(parts[-1], ())
                if name == tail or (name.endswith(f"/{tail}") and self._may_be_root(importer, name, tail, start))
            ]
            if start and family_of(importer) == "php":
                found = [name for name in found if self._may_be_in(name, parts[0])]
            if len(found) > 1:
                return [max(found, key=lambda name: len(posixpath.commonprefix([name, importer])))]
            if found:
                return found
        return []

    def _may_be_in(self, module: str, namespace: str) -> bool:
        """A file that declares its namespace is not the library's file of the same name."""
        declared = _NAMESPACE.search("\n".join(self._codebase.lines(self._modules[module][0])[:_HEADER_LINES]))
        return declared is None or declared[1] == namespace

    def _may_be_root(self, importer: str, name: str, tail: str, dropped: int) -> bool:
        """A one-word import such as `json` means a file of ours only when that file is in a source root."""
        root = name.removesuffix(tail)
        if "/" in tail:
            return True
        if dropped:
            return root in ("app/", "src/", "lib/")
        return importer.startswith(root) and root + "__init__" not in self._modules and not _folder_is_scope(importer)


def _folder_is_scope(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.folder_is_scope

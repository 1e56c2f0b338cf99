"""Following data from one file into the others. A result is kept until something that it looked at has changed."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter

from ...cache.keys import content_hash, key
from ...cache.store import Codec
from ...config.version import fingerprint
from ..files.families import family_of
from ..files.roles import role_of
from ..processes import collecting_once
from ..program import Program
from ..semantic.references import References
from ..semantic.templates import TemplateNames
from ..syntax import ir
from ..syntax.reparsing import tree_of

T = TypeVar("T")

_TREES_KEPT = 2000


class _Stored(NamedTuple):
    result: str
    # The hashes of the files that were read, and of where each name that was looked up is defined.
    files: dict[str, str]
    names: dict[str, str]


_STORED = TypeAdapter(_Stored)


class Crossings:
    def __init__(self, codebase: Program, references: References) -> None:
        self.codebase, self.references = codebase, references
        self.templates = TemplateNames(codebase)
        self.tree = lru_cache(_TREES_KEPT)(partial(tree_of, codebase))
        self.defining = lru_cache(None)(self._defining)
        self._digest, self.names_used = lru_cache(None)(self._digest_of), lru_cache(None)(self._names_used)

    def linked(self, path: str, work: Callable[["View"], T], shape: TypeAdapter[T], *inputs: object) -> T:
        """`inputs` name the work, and all that decides its result besides what it sees through its view."""
        files, store, family = self.codebase.files, self.codebase.caches.facts, family_of(path)
        name = key("crossing", path=path, hash=files[path], inputs=inputs, among=self._layout)
        view = View(self, family)

        def compute() -> T:
            with collecting_once():
                return work(view)

        def read_if_current(document: bytes) -> T | None:
            stored = _STORED.validate_json(document)
            is_current = all(files.get(other) == digest for other, digest in stored.files.items()) and all(
                self._digest(word, family) == digest for word, digest in stored.names.items()
            )
            return shape.validate_json(stored.result) if is_current else None

        def write(result: T) -> bytes:
            read = {other: files[other] for other in view.read}
            names = {word: self._digest(word, family) for word in view.names}
            return _STORED.dump_json(_Stored(shape.dump_json(result).decode(), read, names))

        return store.get_or_compute(
            name if self.codebase.uses_cache else None,
            Codec[T](read_if_current, write),
            compute,
            keep=lambda _: not self.codebase.changed,
        )

    def _digest_of(self, name: str, family: str) -> str:
        return content_hash(ascii(self.defining(name, family)).encode())

    def _names_used(self, path: str) -> set[str]:
        facts = self.codebase.facts(path)
        return {use.last for use in facts.uses}.union(*(each.names for each in facts.imports))

    @cached_property
    def _layout(self) -> str:
        """Which file an import or a template's name means depends on the paths of all, and on the manifests."""
        paths = "\0".join([self.codebase.modules.digest, *self.codebase.paths("source", "template")])
        return content_hash(f"{fingerprint('agents', 'codebase', 'config')}\0{paths}".encode(errors="replace"))

    def _defining(self, name: str, family: str) -> dict[str, list[str]]:
        symbols = (each for each in self.references.definitions(name) if each[1].kind != "field")
        own = ((path, each) for path, each in symbols if family_of(path) == family and role_of(path) == "source")
        homes: dict[str, list[str]] = {}
        for path, owner in sorted({(path, each.parent) for path, each in own}):
            homes.setdefault(owner, []).append(path)
        return homes


class View:
    """The repository as the analysis of one file sees it, with a record of what that looked at."""

    def __init__(self, crossings: Crossings, family: str) -> None:
        self._all, self._family = crossings, family
        self.read: set[str] = set()
        self.names: set[str] = set()

    def root(self, path: str) -> ir.Node:
        self.read.add(path)
        return self._all.tree(path).root

    def imported(self, importer: str, module: str) -> list[str]:
        references = self._all.references
        files = references.resolve(importer, module) if module else references.siblings(importer)
        return [each for each in files if role_of(each) == "source" and each != importer]

    def defining(self, name: str) -> dict[str, list[str]]:
        self.names.add(name)
        return self._all.defining(name, self._family)

    def named(self, name: str, near: str) -> str | None:
        return self._all.templates.named(name, near)

    def text(self, path: str) -> str:
        self.read.add(path)
        return self._all.codebase.text(path)

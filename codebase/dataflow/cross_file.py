"""Following data from one file into the others. A result is kept until something that it looked at has changed."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, TypeVar

from msgspec import json
from pydantic import TypeAdapter

from ...cache.keys import content_hash, key
from ...cache.store import Codec
from ...config.version import fingerprint
from ..files.roles import role_of
from ..libraries.results import LIBRARY_RESULTS
from ..processes import collecting_once
from ..program import Program
from ..semantic.resolver import Resolver
from ..semantic.sources import SingleFile
from ..semantic.templates import TemplateNames
from ..syntax import ir
from ..syntax.analysis import Tree, decoded
from ..syntax.reparsing import tree_of
from .questions import Answer, Callees, Question

T = TypeVar("T")

_TREES_KEPT = 2000


class _Stored(NamedTuple):
    result: str
    # The hashes of the files that were read.
    files: dict[str, str]
    answers: list[tuple[Question, Answer]]


class CrossFile:
    def __init__(self, codebase: Program) -> None:
        self.codebase = codebase
        self.templates = TemplateNames(codebase)
        self.tree = lru_cache(_TREES_KEPT)(partial(tree_of, codebase))
        self.answer = lru_cache(None)(self._answer)
        self.names_used = lru_cache(None)(self._names_used)

    def linked(self, path: str, work: Callable[["View"], T], shape: TypeAdapter[T], *inputs: object) -> T:
        """`inputs` name the work, and all that decides its result besides what it sees through its view."""
        files, view = self.codebase.files, View(self, path)
        name = key("cross-file", path=path, hash=files[path], inputs=inputs, among=self._layout)

        def compute() -> T:
            with collecting_once():
                return work(view)

        def read_if_current(document: bytes) -> T | None:
            stored = decoded(document, _Stored)
            is_current = all(files.get(other) == digest for other, digest in stored.files.items()) and all(
                self.answer(question) == answer for question, answer in stored.answers
            )
            return shape.validate_json(stored.result) if is_current else None

        def write(result: T) -> bytes:
            read = {other: files[other] for other in view.read}
            return json.encode(_Stored(shape.dump_json(result).decode(), read, list(view.answers.items())))

        return self.codebase.caches.facts.get_or_compute(
            name if self.codebase.uses_cache else None,
            Codec[T](read_if_current, write),
            compute,
            keep=lambda _: not self.codebase.changed,
        )

    def _answer(self, question: Question) -> Answer:
        return question.answer(self.codebase.resolver)

    def _names_used(self, path: str) -> set[str]:
        facts = self.codebase.facts(path)
        return {use.last for use in facts.uses}.union(*(entry.names for entry in facts.imports))

    @cached_property
    def _layout(self) -> str:
        """Which file an import or a template's name means depends on the paths of all, and on the manifests."""
        paths = "\0".join([self.codebase.modules.digest, *self.codebase.paths("source", "template")])
        return content_hash(f"{fingerprint('agents', 'codebase', 'config')}\0{paths}".encode(errors="replace"))


def shared_cross_file(program: Program) -> CrossFile:
    """Analyses that use this one load each tree, and ask the resolver each question, once between them."""
    return program.remembered(CrossFile, partial(CrossFile, program))


class View:
    """The repository as the analysis of one file sees it, with a record of what that looked at."""

    def __init__(self, cross_file: CrossFile, path: str) -> None:
        self._all, self._path = cross_file, path
        self.read: set[str] = set()
        self.answers: dict[Question, Answer] = {}

    def root(self, path: str) -> ir.Node:
        self.read.add(path)
        return self._all.tree(path).root

    def is_library(self, importer: str, module: str) -> bool:
        modules = self._all.codebase.modules
        return (
            _may_be_library(module) and not modules.files(importer, module) and not modules.is_folder(importer, module)
        )

    def ask(self, question: Question) -> Answer:
        """Data is not followed into tests and the like."""
        answer = self.answers[question] = self._all.answer(question)
        return tuple(place for place in answer if place.path == self._path or role_of(place.path) == "source")

    def named(self, name: str, near: str) -> str | None:
        return self._all.templates.named(name, near)

    def text(self, path: str) -> str:
        self.read.add(path)
        return self._all.codebase.text(path)


class Alone:
    """The view of a file that has no others around it, so that a result follows from its content alone."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.ask = lru_cache(None)(self._answer)

    def root(self, path: str) -> ir.Node:
        return self._tree.root

    def is_library(self, importer: str, module: str) -> bool:
        return bool(module)

    def named(self, name: str, near: str) -> str | None:
        return None

    def text(self, path: str) -> str:
        return ""

    def _answer(self, question: Question) -> Answer:
        # A call that is given marked data is looked at again with the other files anyway.
        return () if isinstance(question, Callees) else question.answer(self._resolver)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(SingleFile(self._tree), LIBRARY_RESULTS)


def _may_be_library(module: str) -> bool:
    return bool(module) and not module.startswith(".")

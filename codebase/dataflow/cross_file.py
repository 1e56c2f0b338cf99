"""Following data from one file into the others. A result is kept until something that it looked at has changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Generic, NamedTuple, TypeVar

from msgspec import json
from pydantic import TypeAdapter

from ...cache.keys import content_hash, key
from ...config.version import fingerprint
from ..files.roles import role_of
from ..libraries.loading import Packs
from ..libraries.results import library_results
from ..processes import can_fork, collecting_once, map_jobs
from ..program import Program
from ..semantic.resolver import Resolver
from ..semantic.sources import SingleFile
from ..semantic.templates import TemplateNames
from ..syntax import ir
from ..syntax.analysis import Tree, decoded
from ..syntax.reparsing import tree_of
from .passages import Excerpt, Passages
from .questions import Answer, Callees, Meant, Moves, Question, lines_in, moved

T = TypeVar("T")

_TREES_KEPT = 2000
_WORTH_SHARING, _JOBS_PER_BATCH = 24, 6


class _Stored(NamedTuple):
    result: str
    # The hashes of the files that were read.
    files: dict[str, str]
    # Of those of them that were read only as code.
    excerpts: dict[str, Excerpt]
    answers: list[tuple[Question, Answer]]


class Linked(NamedTuple, Generic[T]):
    """The analysis of one file, with the others in view."""

    path: str
    work: Callable[["View"], T]
    shape: TypeAdapter[T]
    # They name the work, and all that decides its result besides what it sees through its view.
    inputs: tuple[object, ...]


class CrossFile:
    def __init__(self, codebase: Program) -> None:
        self.codebase = codebase
        self.templates = TemplateNames(codebase)
        self.tree = lru_cache(_TREES_KEPT)(partial(tree_of, codebase))
        self.answer = lru_cache(None)(self._answer)
        self.names_used = lru_cache(None)(self._names_used)
        self._passages = lru_cache(None)(self._cut)

    def result(self, job: Linked[T]) -> T:
        return self.results([job])[0]

    def results(self, jobs: Sequence[Linked[T]]) -> list[T]:
        """Many that are not in the cache are shared out among the cores."""
        stored = [self._stored(job) for job in jobs]
        missing = [job for job, result in zip(jobs, stored, strict=True) if result is None]

        def compute(position: int) -> tuple[T, set[str]]:
            return self._computed(missing[position]), self.codebase.changed

        is_shared = self.codebase.processes and len(missing) >= _WORTH_SHARING and can_fork()
        # Files that lie together read the same other files, which each process has to load for itself.
        computed = list(map_jobs(compute, range(len(missing)), processes=is_shared, batch=_JOBS_PER_BATCH))
        self.codebase.changed.update(path for _, changed in computed for path in list(changed))
        fresh = (result for result, _ in computed)
        return [next(fresh) if result is None else result for result in stored]

    def _key(self, job: Linked[T]) -> str:
        digest = self.codebase.files[job.path]
        return key("cross-file", path=job.path, hash=digest, inputs=job.inputs, among=self._layout)

    def _stored(self, job: Linked[T]) -> T | None:
        def if_current(document: bytes) -> T | None:
            stored = decoded(document, _Stored)
            return job.shape.validate_json(stored.result) if self._is_current(stored) else None

        return self.codebase.caches.facts.read(self._key(job), if_current) if self.codebase.uses_cache else None

    def _computed(self, job: Linked[T]) -> T:
        view, codebase = View(self, job.path), self.codebase
        with collecting_once():
            result = job.work(view)
        if codebase.uses_cache:
            excerpts = {path: self._passages(path).excerpt(lines) for path, lines in view.entered().items()}
            files = {path: codebase.files[path] for path in view.read}
            stored = _Stored(job.shape.dump_json(result).decode(), files, excerpts, list(view.answers.items()))
            if not codebase.changed:
                codebase.caches.facts.put_many({self._key(job): json.encode(stored)})
        return result

    def _is_current(self, stored: _Stored) -> bool:
        moves: Moves = {}
        for path in (path for path, digest in stored.files.items() if self.codebase.files.get(path) != digest):
            has_excerpt = path in stored.excerpts and path in self.codebase.files
            lines = self._passages(path).moves(stored.excerpts[path]) if has_excerpt else None
            is_cited = json.encode(path).decode() in stored.result
            if lines is None or (is_cited and any(old != new for old, new in lines.items())):
                return False
            moves[path] = lines
        answers = (moved(question, answer, moves) for question, answer in stored.answers) if moves else stored.answers
        return all(self.answer(question) == answer for question, answer in answers)

    def _cut(self, path: str) -> Passages:
        return Passages(self.tree(path), self.codebase.lines(path))

    def _answer(self, question: Question) -> Answer:
        return question.answer(self.codebase.resolver)

    def _names_used(self, path: str) -> set[str]:
        facts = self.codebase.facts(path)
        return {use.last for use in facts.uses}.union(*(entry.names for entry in facts.imports))

    @cached_property
    def _layout(self) -> str:
        """Which file an import or a template's name means depends on the paths of all, and on the manifests."""
        paths = "\0".join(
            [self.codebase.modules.digest, self.codebase.packs.digest, *self.codebase.paths("source", "template")]
        )
        return content_hash(f"{fingerprint('agents', 'codebase', 'config')}\0{paths}".encode(errors="replace"))


def shared_cross_file(program: Program) -> CrossFile:
    """Analyses that use this one load each tree, and ask the resolver each question, once between them."""
    return program.remembered(CrossFile, partial(CrossFile, program))


class View:
    """The repository as the analysis of one file sees it, with a record of what that looked at."""

    def __init__(self, cross_file: CrossFile, path: str) -> None:
        self._all, self._path, self.packs = cross_file, path, cross_file.codebase.packs
        self.read: set[str] = set()
        self.answers: dict[Question, Answer] = {}
        self._as_text: set[str] = set()
        self._lines = defaultdict[str, set[int]](set)

    def root(self, path: str) -> ir.Node:
        self.read.add(path)
        return self._all.tree(path).root

    def enter(self, path: str, function: ir.Function) -> None:
        self._lines[path].update([function.line, *(first.line for first in function.body.children()[:1])])

    def entered(self) -> dict[str, set[int]]:
        """For each other file that was read only as code: a line of each function that was walked or asked about."""
        for question, answer in self.answers.items():
            for path, line in lines_in(question, answer):
                self._lines[path].add(line)
        return {path: self._lines[path] for path in self.read - self._as_text - {self._path}}

    def is_library(self, importer: str, module: str) -> bool:
        modules = self._all.codebase.modules
        return (
            _may_be_library(module) and not modules.files(importer, module) and not modules.is_folder(importer, module)
        )

    def ask(self, question: Question) -> Answer:
        """Data is not followed into tests and the like."""
        answer = self.answers[question] = self._all.answer(question)
        return tuple(place for place in answer if place.path in ("", self._path) or role_of(place.path) == "source")

    def named(self, name: str, near: str) -> str | None:
        return self._all.templates.named(name, near)

    def text(self, path: str) -> str:
        self.read.add(path)
        self._as_text.add(path)
        return self._all.codebase.text(path)


class Alone:
    """The view of a file that has no others around it, so that a result follows from its content alone."""

    def __init__(self, tree: Tree, packs: Packs) -> None:
        self._tree, self.packs = tree, packs
        self.ask = lru_cache(None)(self._answer)

    def root(self, path: str) -> ir.Node:
        return self._tree.root

    def enter(self, path: str, function: ir.Function) -> None:
        pass

    def is_library(self, importer: str, module: str) -> bool:
        return bool(module)

    def named(self, name: str, near: str) -> str | None:
        return None

    def text(self, path: str) -> str:
        return ""

    def _answer(self, question: Question) -> Answer:
        # A call that is given marked data is looked at again with the other files anyway.
        return () if isinstance(question, Callees | Meant) else question.answer(self._resolver)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(SingleFile(self._tree), library_results(self.packs))


def _may_be_library(module: str) -> bool:
    return bool(module) and not module.startswith(".")

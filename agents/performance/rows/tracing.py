"""Running the analysis over the files that handle rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, cast, get_args

from pydantic import TypeAdapter

from ....codebase.dataflow.cross_file import CrossFile, Linked, View
from ....codebase.dataflow.frames import Frame, Hit
from ....codebase.dataflow.summaries import is_stand_in
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of, suffix_of
from ....codebase.libraries.costs import costs
from ....codebase.syntax.facts import Facts
from ....codebase.web.models import Model, Models
from .marks import AccessKind, Form, Rows
from .policy import RowPolicy
from .prefilter import may_hold_rows
from .templates import aliases_in
from .tracker import RowTracker

# A query is often built in one function, run in a second and shown by a third.
_ROUNDS = 4
# In a template: the members that are read on the line of a loop or of an assignment.
_SOURCE_LINE = re.compile(r"(?:\{%-?\s*(?:for|with|set|include)\b|@(?:foreach|forelse|each|include|php)).*")
_MEMBER = re.compile(r"(?:\.|->|::)(\w+)")


class RelationStep(NamedTuple):
    owner: str
    relation: str
    # What filters and joins call it.
    query_name: str
    is_many: bool
    # Whether the other model is always the same one, so that a join can fetch it.
    is_fixed: bool = True
    # Whether it is always a query, which nothing can load beforehand.
    is_query: bool = False


class RowAccess(NamedTuple):
    """An access that is made to each row of a query. Plain data, so that it can be cached."""

    kind: AccessKind
    at: Step
    called: str
    orm: str
    model: str
    path: tuple[RelationStep, ...]
    reads: tuple[Step, ...]
    query: Step
    form: Form
    loop: Step
    trace: tuple[Step, ...]
    # What runs the loop.
    reader: Literal["loop", "serialiser", "table"]
    # The files that declare the two models.
    model_files: tuple[str, str]


class RowTrace(NamedTuple):
    accesses: tuple[RowAccess, ...] = ()
    # The functions that return rows.
    producers: tuple[str, ...] = ()
    gaps: tuple[tuple[Step, str], ...] = ()


_TRACED = TypeAdapter(RowTrace)


def traced(cross_file: CrossFile, models: Models, paths: list[str]) -> list[RowTrace]:
    own = [model for model in models.all if model.path and model.orm.loads_lazily]
    if not own:
        return []
    families = {model.orm.family for model in own}
    paths = [path for path in paths if family_of(path) in families]
    walks = _Walks(cross_file, models, own, paths)
    results: dict[str, RowTrace] = {}
    tried: dict[str, set[str]] = {}
    producers: set[str] = set()
    used = {path: cross_file.names_used(path) for path in paths}
    codebase = cross_file.codebase
    handling = {path for path in paths if _mentions_models(codebase.facts(path), path, models, walks.keywords)}
    for _ in range(_ROUNDS):
        for path in paths:
            wanted = _wanted(producers, used[path])
            if (wanted or path in handling) and tried.get(path) != wanted:
                results[path], tried[path] = walks.code(path, frozenset(wanted)), wanted
                producers.update(results[path].producers)
    for path in codebase.paths("template"):
        family = "php" if suffix_of(path) == ".php" else "python"
        if family in families:
            names = {name for line in _SOURCE_LINE.findall(codebase.text(path)) for name in _MEMBER.findall(line)}
            if (wanted := _wanted(producers, names)) or not walks.keywords.isdisjoint(names):
                results[path] = walks.template(path, family, frozenset(wanted))
    return list(results.values())


class _Walks:
    """The analysis of one file at a time. `wanted` are the functions that it uses and that return rows."""

    def __init__(self, cross_file: CrossFile, models: Models, own: list[Model], paths: list[str]) -> None:
        self._cross_file, self._models = cross_file, models
        self.keywords = {
            name
            for model in own
            for name in (model.name, *(relation.name for relation in model.relations.values() if relation.is_many))
        }
        self._aliases: dict[str, str] = {}
        for path in paths:
            known = costs(cross_file.codebase.packs, family_of(path)).templates
            if known.helper_folder and known.helper_folder in path:
                self._aliases.update(aliases_in(cross_file.tree(path).root, known))

    def code(self, path: str, wanted: frozenset[str]) -> RowTrace:
        def work(view: View) -> RowTrace:
            policy = RowPolicy(self._models, view, family_of(path), wanted, self._aliases)
            walker, root = policy.walker, self._cross_file.tree(path).root
            hits = list(walker.walk(path, root, may_hold_rows(root, self.keywords | wanted, policy.handling.hints)))
            module = walker.linker.modules[path]
            module.hits = []
            walker.calls.bodies.renew_budget()
            walker.bounded(module, 1, lambda: policy.declared(root, module))
            return _result(policy, [*hits, *module.hits])

        return self._cached(path, work, wanted)

    def template(self, path: str, family: str, wanted: frozenset[str]) -> RowTrace:
        def work(view: View) -> RowTrace:
            policy, frame = RowPolicy(self._models, view, family, wanted, self._aliases), Frame(path)
            policy.walker.bounded(frame, 1, lambda: policy.templates.walk_alone(path, frame))
            return _result(policy, frame.hits)

        return self._cached(path, work, wanted)

    def _cached(self, path: str, work: Callable[[View], RowTrace], wanted: frozenset[str]) -> RowTrace:
        inputs = ("rows", self._models.digest, sorted(wanted), sorted(self._aliases.items()))
        return self._cross_file.result(Linked(path, work, _TRACED, inputs))


def _wanted(producers: set[str], used: set[str]) -> set[str]:
    return {producer for producer in producers if producer.rpartition(".")[2] in used}


def _mentions_models(facts: Facts, path: str, models: Models, keywords: set[str]) -> bool:
    """Whether a file uses one of the keywords, or a model that it imports under another name."""
    chains = [chain.replace("()", "").split(".") for chain in {use.name for use in facts.uses}]
    classes = {symbol.name for symbol in facts.symbols if symbol.kind == "class"}
    if not keywords.isdisjoint(classes.union(*chains)):
        return True
    imports_model = any(not keywords.isdisjoint(statement.names) for statement in facts.imports)
    return imports_model and any(models.resolve(path, 0, name) for name in {chain[0] for chain in chains})


def _result(policy: RowPolicy, hits: list[Hit]) -> RowTrace:
    gaps = tuple(dict.fromkeys((gap.at, gap.reason) for gap in policy.walker.gaps))
    return RowTrace(tuple(_accesses(hits, policy.tracker)), tuple(sorted(policy.producers - {""})), gaps)


def _accesses(hits: Iterable[Hit], tracker: RowTracker) -> Iterator[RowAccess]:
    """One for each reading of a relation in each loop."""
    kept: dict[object, RowAccess] = {}
    for hit in hits:
        if hit.taint and not is_stand_in(hit.taint) and isinstance(rows := hit.taint.state, Rows) and rows.loop:
            steps = hit.taint.steps
            steps = steps[steps.index(rows.origin) :] if rows.origin in steps else (rows.origin, *steps[-1:])
            steps = steps if rows.loop in steps else (*steps[:-1], rows.loop, steps[-1])
            about = (
                rows.root.orm.name,
                rows.root.name,
                tuple(_links(rows)),
                rows.reads,
                rows.query,
                rows.form,
                rows.loop,
            )
            kind, files = cast(AccessKind, hit.rule), (rows.root.path, rows.model.path)
            reader = (
                "serialiser" if rows.loop in tracker.serialised else "table" if rows.loop in tracker.tabled else "loop"
            )
            access = RowAccess(kind, hit.at, hit.called, *about, steps, reader, files)
            key = rows.query, rows.loop, rows.path, rows.read or (hit.at, hit.called)
            kept[key] = max(
                kept.get(key, access), access, key=lambda candidate: get_args(AccessKind).index(candidate.kind)
            )
    yield from kept.values()


def _links(rows: Rows) -> Iterator[RelationStep]:
    model = rows.root
    for name in rows.path:
        relation = model.relations[name]
        # What loads many rows loads one too, but not the other way round.
        may_be_many = relation.is_many or (relation.is_guessed and f"{name}_id" not in model.columns)
        asked = relation.query_name or name
        yield RelationStep(model.name, name, asked, may_be_many, bool(relation.target), relation.is_query)
        model = model.targets[name]

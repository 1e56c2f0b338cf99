"""Running the analysis over the files that handle rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast, get_args

from pydantic import TypeAdapter

from ....codebase.dataflow.cross_file import CrossFile, Linked, View
from ....codebase.dataflow.frames import Hit
from ....codebase.dataflow.summaries import is_stand_in
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of
from ....codebase.syntax.facts import Facts
from ....codebase.web.models import Models
from .marks import AccessKind, Rows
from .policy import RowPolicy
from .prefilter import may_hold_rows

# A query is often built in one function, run in a second and shown by a third.
_ROUNDS = 4


class RelationStep(NamedTuple):
    owner: str
    relation: str
    is_many: bool
    # Whether the other model is always the same one, so that a join can fetch it.
    is_fixed: bool


class RowAccess(NamedTuple):
    """An access that is made to each row of a query. Plain data, so that it can be cached."""

    kind: AccessKind
    at: Step
    called: str
    orm: str
    model: str
    path: tuple[RelationStep, ...]
    query: Step
    is_from_relation: bool
    loop: Step
    trace: tuple[Step, ...]
    is_serialised: bool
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
    keywords = {
        name
        for model in own
        for name in (model.name, *(relation.name for relation in model.relations.values() if relation.is_many))
    }
    results: dict[str, RowTrace] = {}
    tried: dict[str, set[str]] = {}
    producers: set[str] = set()
    families = {model.orm.family for model in own}
    paths = [path for path in paths if family_of(path) in families]
    used = {path: cross_file.names_used(path) for path in paths}
    handling = {path for path in paths if _mentions_models(cross_file.codebase.facts(path), path, models, keywords)}
    for _ in range(_ROUNDS):
        for path in paths:
            wanted = used[path] & producers
            if (wanted or path in handling) and tried.get(path) != wanted:
                results[path], tried[path] = _linked(cross_file, models, path, frozenset(wanted), keywords), wanted
                producers.update(results[path].producers)
    return list(results.values())


def _mentions_models(facts: Facts, path: str, models: Models, keywords: set[str]) -> bool:
    """Whether a file uses one of the keywords, or a model that it imports under another name."""
    chains = [chain.replace("()", "").split(".") for chain in {use.name for use in facts.uses}]
    classes = {symbol.name for symbol in facts.symbols if symbol.kind == "class"}
    if not keywords.isdisjoint(classes.union(*chains)):
        return True
    imports_model = any(not keywords.isdisjoint(statement.names) for statement in facts.imports)
    return imports_model and any(models.resolve(path, 0, name) for name in {chain[0] for chain in chains})


def _linked(cross_file: CrossFile, models: Models, path: str, wanted: frozenset[str], keywords: set[str]) -> RowTrace:
    def work(view: View) -> RowTrace:
        policy = RowPolicy(models, view, path, wanted)
        walker = policy.walker
        root = cross_file.tree(path).root
        hits = list(walker.walk(path, root, may_hold_rows(root, keywords | wanted, policy.handling.hints)))
        module = walker.linker.modules[path]
        module.hits = []
        walker.bounded(module, 1, lambda: policy.serialisers.views(module))
        gaps = tuple(dict.fromkeys((gap.at, gap.reason) for gap in walker.gaps))
        return RowTrace(
            tuple(_accesses([*hits, *module.hits], policy.serialisers.places)),
            tuple(sorted(policy.producers - {""})),
            gaps,
        )

    return cross_file.result(Linked(path, work, _TRACED, ("rows", models.digest, sorted(wanted))))


def _accesses(hits: Iterable[Hit], serialised: set[Step]) -> Iterator[RowAccess]:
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
                rows.query,
                rows.is_from_relation,
                rows.loop,
            )
            kind, files = cast(AccessKind, hit.rule), (rows.root.path, rows.model.path)
            access = RowAccess(kind, hit.at, hit.called, *about, steps, rows.loop in serialised, files)
            key = rows.query, rows.loop, rows.path, rows.read or (hit.at, hit.called)
            kept[key] = max(
                kept.get(key, access), access, key=lambda candidate: get_args(AccessKind).index(candidate.kind)
            )
    yield from kept.values()


def _links(rows: Rows) -> Iterator[RelationStep]:
    model = rows.root
    for name in rows.path:
        relation = model.relations[name]
        yield RelationStep(model.name, name, relation.is_many, bool(relation.target))
        model = model.targets[name]

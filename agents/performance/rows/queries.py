"""Where a query starts, and what each method makes of it."""

from msgspec.structs import replace

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Elsewhere, Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Taint, Value
from ....codebase.syntax import ir
from ....codebase.web.models import eager
from . import prefetches
from .marks import FEW, RELATED, ROW, ROWS, AccessKind, RowMark, Rows, marked, marks, started
from .tracker import RowTracker, is_template


def of_manager(tracker: RowTracker, manager: Value, frame: Frame, line: int) -> RowMark | None:
    """The query that an expression such as `Post.objects` or `Post.query` stands for."""
    owner, _, last = manager.chain.rpartition(".")
    if not owner or not (
        last in tracker.models.manager_names or any(last in orm.rows.attributes for orm in tracker.orms)
    ):
        return None
    if isinstance(manager.code, Elsewhere) and manager.code.names[-1:] == (last,):
        model = tracker.model(_without_last_step(manager, owner))
    else:
        model = tracker.model_named(owner, frame)
    if model is None:
        return None
    if last not in model.managers and last not in model.orm.rows.attributes:
        return None
    return started(ROWS, model, frame.at(line), frame.start, model.managers.get(last, frozenset()))


def _without_last_step(value: Value, chain: str) -> Value:
    """`Post` for `Post.objects`, or for `new Post()`. `chain` spells the result."""
    code = value.code
    if isinstance(code, Elsewhere) and (code.module or code.names[1:]):
        return Value(chain, code=replace(code, names=code.names[:-1]))
    return Value(chain, code=code.of if isinstance(code, Instance) else None)


def of_relation_name(tracker: RowTracker, chain: str, frame: Frame, line: int) -> RowMark | None:
    """The query in `thing.comment_set.all`, where only the relation's name says what it holds."""
    *_, name, method = ["", "", *chain.split(".")]
    is_known = frame.state.values.get(chain.rsplit(".", 2)[0], UNKNOWN).taints
    owners = tracker.models.many.get(name, ()) if not is_known else ()
    targets = {owner.targets[name] for owner, _ in owners if method in owner.orm.rows.telling}
    if len(targets) != 1:
        return None
    (target,) = targets
    parents = {relation.back for _, relation in owners if not relation.is_back_many}
    loaded = eager.below(tracker.models.perhaps_loaded, name) | parents | target.by_default
    return started(ROWS, target, frame.at(line), frame.start, loaded)


def start(tracker: RowTracker, site: CallSite) -> Value | None:
    """The result of a call that begins a query."""
    frame, at, name = site.frame, site.frame.at(site.node.line), site.name
    owner = site.written.rpartition(".")[0]
    if mark := of_relation_name(tracker, site.written, frame, at.line):
        return called(tracker, mark, name, frame, at.line, site)
    mark = of_manager(tracker, Value(owner), frame, at.line)
    starting = [orm for orm in tracker.orms if orm.rows.class_methods] if mark is None and site.method else []
    if starting := [orm for orm in starting if name in orm.rows.class_methods or tracker.models.is_scope(name)]:
        receiver = site.receiver
        if receiver.chain.endswith("()"):
            receiver = _without_last_step(receiver, receiver.chain.removesuffix("()"))
        model = tracker.model(receiver) or tracker.own_model(site)
        mark = started(ROWS, model, at, frame.start) if model and model.orm in starting else None
    if mark is not None:
        tracker.queried(site, mark.rows.model)
        return called(tracker, mark, name, frame, at.line, site)
    selecting = [orm for orm in tracker.orms if name in orm.rows.selects or name in orm.rows.selects_one]
    if selecting and site.arguments and (model := tracker.model(site.arguments[0])) and model.orm in selecting:
        tracker.queried(site, model)
        if (is_one := name in model.orm.rows.selects_one) or len(site.arguments) == 1:
            return marked(started(ROW if is_one else ROWS, model, at, frame.start))
    return None


def called(
    tracker: RowTracker, mark: RowMark, name: str, frame: Frame, line: int, site: CallSite | None = None
) -> Value:
    """A method of a query, a collection or a relation. A template calls one without a `site`."""
    rows, at, known = mark.rows, frame.at(line), mark.rows.model.orm.rows
    if name in known.writes:
        if rows.read:
            tracker.note("write", mark, frame, line)
        return UNKNOWN
    if mark.kind == RELATED:
        access_kind = _access_kind(mark, name)
        tracker.note(access_kind, mark, frame, line, name)
        if access_kind in ("lazy", "served") and name in known.whole:
            return marked(mark.became(RELATED, rows, at))
        mark = mark.became(ROWS, rows._replace(eager=rows.eager if access_kind == "served" else _all_loaded(mark)), at)
        rows = mark.rows
    if name in known.gives_one or (rows.is_loaded and name in known.gives_one_once_run):
        return marked(mark.became(ROW, rows))
    if name in known.gives_no_rows:
        return UNKNOWN
    if not rows.is_loaded and not rows.path and (rows.query.path, rows.function) != (frame.path, frame.start):
        rows = rows._replace(query=at, function=frame.start)
    if site is not None:
        if name in tracker.eager.methods:
            prefetches.given_to(tracker, rows.model, site)
        rows = _narrowed(tracker, mark._replace(rows=rows), site).rows
    rows = rows._replace(eager=rows.eager | tracker.manual_loading(frame).supplied)
    rows = rows._replace(is_loaded=rows.is_loaded or name in known.runs)
    result = marked(mark.became(ROWS, rows))
    if site and known.changes_in_place and rows.eager != mark.rows.eager:
        load_in_place(tracker, site, site.node.callee.children()[0], site.receiver, rows.eager)
    return result


def returned_to_caller(result: Value, site: CallSite) -> Value:
    """Move a query that has not run to the call that returned it, so that the fix is suggested for this caller only."""
    frame = site.frame

    def moved(taint: Taint) -> Taint:
        rows = taint.state
        if taint.kind != ROWS or not isinstance(rows, Rows) or rows.is_loaded or rows.path:
            return taint
        return replace(taint, state=rows._replace(query=frame.at(site.node.line), function=frame.start))

    if not result.taints or result.shape or is_template(frame) or site.taints:
        return result
    return result.but(taints=tuple(map(moved, result.taints)))


def assume_loaded(tracker: RowTracker, site: CallSite) -> None:
    """A function that is given rows and the name of one of their relations is taken to load that."""
    if not site.taints:
        return
    names = {argument.constant for argument in site.arguments if isinstance(argument.constant, str)}
    for node, value in zip(site.node.positional, site.arguments, strict=False):
        if named := [name for mark in marks(value, ROWS) for name in names if name in mark.rows.model.relations]:
            load_in_place(tracker, site, node, value, frozenset(f"{name}.{eager.ANY}" for name in named))


def load_in_place(tracker: RowTracker, site: CallSite, node: ir.Node, value: Value, paths: frozenset[str]) -> Value:
    """Some queries and collections change as they are built on."""
    while isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
        node = node.callee.owner
        value = tracker.walker.value(node, site.frame) if isinstance(node, ir.Name) else value
    own = [mark.became(mark.kind, mark.rows._replace(eager=mark.rows.eager | paths)) for mark in marks(value)]
    changed = Value(value.chain, marked(*own).taints, fields=value.fields, shape=value.shape, code=value.code)
    is_loading = any(site.name in mark.rows.model.orm.rows.loads_in_place for mark in own)
    if own and (is_loading or not site.method or all(mark.kind == ROWS for mark in own)):
        variables.change(tracker.walker, node, changed, site.frame)
    return changed


def _access_kind(mark: RowMark, name: str) -> AccessKind:
    known = mark.rows.model.orm.rows
    if mark.rows.is_served and name in known.uses_loaded:
        return "served"
    if mark.rows.is_served and name in known.ignores_loaded:
        return "defeat"
    if name in known.counts:
        return "count"
    return "lazy" if name in known.whole or name in known.loads else "requery"


def _all_loaded(mark: RowMark) -> frozenset[str]:
    """Report only the outer query, by treating all its relations as loaded: fixing it also removes the nested ones."""
    return mark.rows.eager | {eager.ANY}


def _narrowed(tracker: RowTracker, mark: RowMark, site: CallSite) -> RowMark:
    """Note what a method of a query loads eagerly, leaves out or limits."""
    rows, name, call, known = mark.rows, site.name, site.node, mark.rows.model.orm.rows
    loads = tracker.eager.loaded_by(call) if name in tracker.eager.methods else tracker.models.loaded_by(name)
    # As in `when($flag, fn ($query) => $query->with('tags'))` and `scopes('withTags')`.
    if name in known.conditionals:
        loads = loads.union(*map(tracker.eager.loaded_in, call.arguments))
    texts = [text for argument in call.arguments for part in ir.walk(argument) if (text := ir.literal(part))]
    if name in known.scope_lists:
        loads = loads.union(*map(tracker.models.loaded_by, texts))
    if name in known.parent_filters and all(map(_is_equality, call.arguments)):
        # Rows that all have one parent find it in the session.
        named = {*site.keywords, *(node.name for node in ir.walk(call) if isinstance(node, ir.Member))}
        loads |= {relation for relation in rows.model.relations if named & {relation, f"{relation}_id"}}
    limit = site.argument(0).constant if name in known.limits else None
    is_keyed = name in known.key_filters and any(keyword in known.keys for keyword in site.keywords)
    is_few = rows.is_few or is_keyed or (type(limit) is int and limit <= FEW)
    deferred = _left_out(rows, site, texts) if name in known.only or name in known.defers else rows.deferred
    return mark._replace(rows=rows._replace(eager=rows.eager | loads, is_few=is_few, deferred=deferred))


def _left_out(rows: Rows, site: CallSite, texts: list[str]) -> frozenset[str]:
    """The columns that are not loaded after a call that picks some. That of a relation has the relation's name."""
    model, known, arguments = rows.model, rows.model.orm.rows, site.node.arguments
    if len(texts) != len(arguments):
        # A constant that is no name undoes earlier calls, and a new choice takes the place of the last.
        is_undone = site.name in known.only or any(isinstance(argument, ir.Constant) for argument in arguments)
        return frozenset() if is_undone else rows.deferred
    keys = {name for name, relation in model.relations.items() if relation.has_column}
    named = {*texts, *(key for key in keys if f"{key}_id" in texts)}
    if site.name in known.defers:
        return rows.deferred | named
    # A column of a related row needs the key to that row.
    named.update(
        text.partition(entry.separator)[0] for text in texts for entry in model.orm.data.eager if entry.separator
    )
    return (model.columns | keys) - {*named, *known.keys}


def _is_equality(node: ir.Node) -> bool:
    return isinstance(node, ir.Pair | ir.Spread) or (isinstance(node, ir.Operation) and node.operator == "==")

"""What each method makes of a query."""

from msgspec.structs import replace

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Frame
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Taint, Value
from ....codebase.libraries.format.data import filled
from ....codebase.syntax import ir
from ....codebase.web.models import eager
from . import prefetches
from .marks import FEW, RELATED, ROW, ROWS, AccessKind, Form, RowMark, Rows, marked, marks
from .tracker import RowTracker, is_template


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
        if site and tracker.body(frame).is_subquery(site.node):
            return UNKNOWN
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
    is_elsewhere = (rows.query.path, rows.function) != (frame.path, frame.start)
    if site and is_elsewhere and not rows.is_loaded and not rows.path:
        rows = rows._replace(query=at, function=frame.start, form=rows.form._replace(hook=""))
    if site is not None:
        if name in tracker.eager.methods:
            prefetches.given_to(tracker, rows.model, site)
        rows = _narrowed(tracker, mark._replace(rows=rows), site).rows
    rows = rows._replace(eager=rows.eager | tracker.manual_loading(frame).supplied)
    if not rows.is_loaded and not rows.path:
        rows = _written_with(rows, name)
    rows = rows._replace(is_loaded=rows.is_loaded or name in known.runs)
    result = marked(mark.became(ROWS, rows))
    if site and known.changes_in_place and rows.eager > mark.rows.eager:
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


def assume_supplied(tracker: RowTracker, source: ir.Node, frame: Frame) -> None:
    """A function that goes through rows and sets a relation on each has loaded it, for its caller too."""
    rows = frame.state.values.get(source.id, UNKNOWN) if isinstance(source, ir.Name) else UNKNOWN
    supplied, own = tracker.manual_loading(frame).supplied, list(marks(rows))
    paths = {path for path in supplied for mark in own if path.partition(".")[0] in mark.rows.model.relations}
    if paths:
        loaded = marked(*(mark.became(mark.kind, mark.rows._replace(eager=mark.rows.eager | paths)) for mark in own))
        variables.change(tracker.walker, source, rows.but(taints=loaded.taints), frame)


def load_in_place(tracker: RowTracker, site: CallSite, node: ir.Node, value: Value, paths: frozenset[str]) -> Value:
    """Some queries and collections change as they are built on."""
    while isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
        node = node.callee.owner
        value = value if "(" in ir.dotted(node) else tracker.walker.value(node, site.frame)
    own = [mark.became(mark.kind, mark.rows._replace(eager=mark.rows.eager | paths)) for mark in marks(value)]
    changed = Value(value.chain, marked(*own).taints, fields=value.fields, shape=value.shape, code=value.code)
    is_loading = any(site.name in mark.rows.model.orm.rows.loads_in_place for mark in own)
    if own and (is_loading or not site.method or all(mark.kind == ROWS for mark in own)):
        variables.change(tracker.walker, node, changed, site.frame)
    return changed


def loaded_by(tracker: RowTracker, site: CallSite) -> frozenset[str]:
    """The paths that a call loads, with its variables replaced by what they hold."""
    body = tracker.body(site.frame)

    def spelled_out(node: ir.Node) -> ir.Node:
        inner = node.items[0] if isinstance(node, ir.Spread) and len(node.items) == 1 else node
        if isinstance(inner, ir.Name) and inner.id in body.sources and inner.id not in body.parameters:
            return ir.Items(node.line, [*body.sources[inner.id]])
        if not isinstance(inner, ir.Name) or not (inner.id in body.parameters or inner.id.isupper()):
            return node
        value = tracker.walker.value(inner, site.frame)
        items = list(value.fields.values()) if value.shape == "list" else [value]
        texts = [item.constant for item in items if isinstance(item.constant, str)]
        is_plain = len(texts) == len(items)
        return ir.Items(node.line, [ir.Text(node.line, [text]) for text in texts]) if is_plain else node

    entry = tracker.eager.entry(site.name)
    if entry is None or entry.takes == "value" or entry.is_function:
        return tracker.eager.loaded_by(site.node)
    return tracker.eager.loaded_by(replace(site.node, arguments=list(map(spelled_out, site.node.arguments))))


def _written_with(rows: Rows, method: str) -> Rows:
    """Note what a method means for anything that is added to the query."""
    orm, form = rows.model.orm, rows.form
    if method in orm.rows.runs:
        form = form._replace(run_by=method)
    if method in orm.fixes.no_join_after or method in orm.fixes.later_after or method in orm.fixes.load_needs:
        form = form._replace(after=tuple(sorted({*form.after, method})))
    return rows._replace(form=form, eager=frozenset() if method in orm.rows.ignores_eager else rows.eager)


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
    loads = loaded_by(tracker, site) if name in tracker.eager.methods else tracker.models.loaded_by(name)
    # As in `when($flag, fn ($query) => $query->with('tags'))` and `scopes('withTags')`.
    if name in known.conditionals:
        loads = loads.union(*map(tracker.eager.loaded_in, call.arguments))
    texts = [text for argument in call.arguments for part in ir.walk(argument) if (text := ir.literal(part))]
    if name in known.scope_lists:
        loads = loads.union(*map(tracker.models.loaded_by, texts))
    relations, form = rows.model.relations, rows.form
    if name in tracker.eager.methods and not rows.path:
        each = ((node.line, tracker.eager.loaded_by(replace(call, arguments=[node]))) for node in call.arguments)
        own = {(path.partition(".")[0], site.frame.at(line)) for line, paths in each for path in paths}
        form = form._replace(named=tuple(sorted({*form.named, *own})))
    if name in known.parent_filters:
        # Rows that all have one parent find it in the session.
        equal = (part for node in call.arguments if _is_equality(node) for part in node.children())
        named = {*site.keywords, *(node.name for node in equal if isinstance(node, ir.Member))}
        loads |= {relation for relation in relations if named & {relation, f"{relation}_id"}}
    is_keyed = False
    if name in known.key_filters:
        single = {key for key, one in relations.items() if one.has_column and not one.is_back_many}
        is_keyed = any(key in known.keys or key.removesuffix("_id") in single for key in site.keywords)
        # A relation that is empty needs no query.
        tests = ((key, site.keywords.get(filled(known.null_filter, relation=key), UNKNOWN)) for key in relations)
        loads |= {f"{key}.{eager.ANY}" for key, test in tests if test.constant is True}
    limit = site.argument(0).constant if name in known.limits else None
    if type(limit) is int and limit > 0:
        form = form._replace(limit=limit)
    deferred = rows.deferred
    if name in known.only or name in known.defers:
        deferred, form = _left_out(rows, site, texts), _picking(rows, form, site, texts)
    is_few = rows.is_few or is_keyed or 0 < form.limit <= FEW
    return mark._replace(rows=rows._replace(eager=rows.eager | loads, is_few=is_few, deferred=deferred, form=form))


def _picking(rows: Rows, form: Form, site: CallSite, texts: list[str]) -> Form:
    """A join needs its key, so none is advised where the columns cannot be read."""
    separator, is_only = rows.model.orm.fixes.separator, site.name in rows.model.orm.rows.only
    columns = tuple(text.replace(separator, ".") for text in texts)
    if len(texts) != len(site.node.arguments):
        return form._replace(can_join=False)
    return form._replace(only=columns) if is_only else form._replace(defers=(*form.defers, *columns))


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

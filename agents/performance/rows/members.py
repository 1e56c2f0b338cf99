"""Reading a relation, a property or a method of one row."""

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Elsewhere, Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value, constant
from ....codebase.libraries.format.data import filled
from ....codebase.syntax import ir
from ....codebase.web.models import Model, Relation, eager
from . import queries
from .classes import instance_of
from .marks import RELATED, ROW, ROWS, Form, RowMark, Rows, marked, marks, started
from .tracker import RowTracker, is_template

_LONGEST_PATH = 4


def attribute(tracker: RowTracker, mark: RowMark, owner: Value, name: str, frame: Frame, line: int) -> Value | None:
    """Return None for a plain column."""
    rows = mark.rows
    if relation := rows.model.relations.get(name):
        return _related(tracker, mark, relation, frame, line, as_query=False)
    if name in rows.model.managers:
        return marked(started(ROWS, rows.model, frame.at(line), frame.start, rows.model.managers[name]))
    if name in rows.deferred and tracker.is_repeated(rows):
        tracker.note("deferred", mark, frame, line, name)
    if accessor := rows.model.orm.rows.accessor:
        long, short = filled(accessor, Name=capitalised(name)), name[:1] + capitalised(name)[1:]
        found = tracker.method_of(rows.model, short)
        is_short = found is not None and found[1].node.returns.endswith("Attribute")
        return method(tracker, mark, owner, short if is_short else long, [], frame, line)
    found = tracker.method_of(mark.rows.model, name)
    is_property = found is not None and any(map(_makes_property, found[1].node.decorators))
    is_called = is_property or (rows.model.orm.rows.templates_call and is_template(frame))
    return method(tracker, mark, owner, name, [], frame, line) if is_called else None


def called(tracker: RowTracker, mark: RowMark, site: CallSite) -> Value | None:
    frame, line, model = site.frame, site.node.line, mark.rows.model
    if model.orm.rows.relations_are_methods and (relation := model.relations.get(site.name)):
        return _related(tracker, mark, relation, frame, line, as_query=True)
    known, named = model.orm.rows, model.relations.get(site.argument(0).text)
    if site.name in known.loads_in_place:
        return _loaded_in_place(tracker, mark, site)
    if site.name in known.tests_loading or site.name in known.gives_if_loaded:
        if named and not named.is_eager and not eager.may_load(mark.rows.eager, named.name):
            return constant(False) if tracker.is_repeated(mark.rows) and not tracker.models.automates else UNKNOWN
        if named is None or not eager.surely_loads(mark.rows.eager, named.name):
            return UNKNOWN
        is_test = site.name in known.tests_loading
        return constant(True) if is_test else _related(tracker, mark, named, frame, line, as_query=False)
    if site.name == known.presenter_method and (presenter := _presenter(tracker, mark)):
        return presenter
    own = method(tracker, mark, site.receiver, site.name, site.arguments, frame, line, site)
    if own is None and site.name in known.exports:
        exported(tracker, marked(mark), frame, line)
    return own


def along(tracker: RowTracker, value: Value, path: str, frame: Frame, line: int, *, calls: bool = False) -> Value:
    """Read a dotted path as a library does, to the rows at its end. With `calls`, a step may name a method."""
    for name in filter(None, path.split(".")):
        if related := next(marks(value, RELATED), None) or (calls and next(marks(value, ROWS), None)):
            value = queries.called(tracker, related, name, frame, line)
            continue
        row, owner = next(marks(value, ROW), None), value
        found = tracker.method_of(row.rows.model, name) if row and calls else None
        if row and found and not any(map(_makes_property, found[1].node.decorators)):
            value = method(tracker, row, owner, name, [], frame, line) or UNKNOWN
        else:
            value = variables.part(tracker.walker, owner, name, frame, line)
    related = next(marks(value, RELATED), None)
    whole = next(iter(related.rows.model.orm.rows.whole), "") if related else ""
    return queries.called(tracker, related, whole, frame, line) if related else value


def exported(tracker: RowTracker, value: Value, frame: Frame, line: int) -> None:
    """Turning a row into plain data runs the accessors that its model lists."""
    for mark in marks(value, ROW):
        kind = tracker.class_of(mark.rows.model)
        names = tracker.classes.texts(kind, mark.rows.model.orm.rows.exported_field) if kind else []
        for name in names:
            attribute(tracker, mark, marked(mark), name, frame, line)


def authorised(tracker: RowTracker, ability: Value, subject: Value, frame: Frame, line: int) -> None:
    """A check of what may be done with a row runs a method of its model's policy."""
    for mark in marks(subject, ROW):
        module = filled(mark.rows.model.orm.rows.policy, model=mark.rows.model.name)
        if module and ability.text.isidentifier() and tracker.is_repeated(mark.rows):
            named = Value(code=Elsewhere(frame.path, module, (module.rpartition("/")[2],)))
            if policy := tracker.classes.of(named):
                tracker.classes.invoke(policy, ability.text, instance_of(policy), [UNKNOWN, marked(mark)], frame, line)


def capitalised(name: str) -> str:
    return name.title().replace("_", "") if "_" in name else name[:1].upper() + name[1:]


def loaded_with(owner: Model, relation: Relation) -> frozenset[str]:
    """What the rows of a relation have loaded, whatever the query of their owner says."""
    target = owner.targets[relation.name]
    # The ORM hands a child the parent through which it was reached.
    parents = {relation.back} if relation.back and not relation.is_back_many else set[str]()
    if owner.orm.rows.shares_rows and relation.is_many:
        parents.update(back.name for back in target.relations_to(owner) if not back.is_many)
    return target.always | {*relation.loads, *(f"{parent}.{eager.ANY}" for parent in parents)}


def is_unwritten(model: Model, frame: Frame, *, is_query: bool) -> bool:
    """Whether a relation's rows are read in a place where nothing can be added to their query."""
    return not is_query or (model.orm.rows.templates_call and (frame.function is None or is_template(frame)))


def _loaded_in_place(tracker: RowTracker, mark: RowMark, site: CallSite) -> Value:
    """To load a relation for one row of a loop is to load it lazily."""
    paths, entry = queries.loaded_by(tracker, site), tracker.eager.entry(site.name)
    if tracker.is_repeated(mark.rows) and entry and entry.takes == "names":
        for name in sorted({path.partition(".")[0] for path in paths} & mark.rows.model.relations.keys()):
            _related(tracker, mark, mark.rows.model.relations[name], site.frame, site.node.line, as_query=False)
    queries.load_in_place(tracker, site, site.node.callee.children()[0], site.receiver, paths)
    loaded = (own.became(own.kind, own.rows._replace(eager=own.rows.eager | paths)) for own in marks(site.receiver))
    return marked(*loaded)


def _presenter(tracker: RowTracker, mark: RowMark) -> Value | None:
    """A presenter stands for its row, and holds it too."""
    kind, known = tracker.class_of(mark.rows.model), mark.rows.model.orm.rows
    named = kind and tracker.classes.assignment(kind, known.presenter_field)
    found = tracker.classes.among(ir.walk(named[1].value), named[0].body) if named else []
    if not found:
        return None
    fields: dict[str | int, Value] = dict.fromkeys(known.presenter_attributes, marked(mark))
    return Value(taints=(mark.taint,), fields=fields, code=Instance(found[0]))


def method(
    tracker: RowTracker,
    mark: RowMark,
    owner: Value,
    name: str,
    given: list[Value],
    frame: Frame,
    line: int,
    site: CallSite | None = None,
) -> Value | None:
    """Call a method of the row's model, if that has one of the name."""
    if (found := tracker.method_of(mark.rows.model, name)) is None:
        return None
    receiver = Value(owner.chain, (mark.taint,), fields=owner.fields, code=Instance(found[0]))
    return tracker.walker.calls.invoke(found[1], receiver, given, frame, line, site.keywords if site else None)


def printed(tracker: RowTracker, value: Value, frame: Frame, line: int) -> None:
    """Turning a row into text calls its `__str__`."""
    for mark in marks(value, ROW):
        if tracker.is_repeated(mark.rows) and not value.shape:
            method(tracker, mark, value, "__str__", [], frame, line)


def _makes_property(decorator: ir.Node) -> bool:
    return ir.dotted(decorator).endswith(("property", ".setter", ".expression"))


def _related(
    tracker: RowTracker, mark: RowMark, relation: Relation, frame: Frame, line: int, *, as_query: bool
) -> Value:
    rows, at, target = mark.rows, frame.at(line), mark.rows.model.targets[relation.name]
    if relation.query_name and not relation.is_many:
        # A join calls it by another name.
        paths = (path.partition(".") for path in rows.eager)
        renamed = {relation.name + dot + rest for head, dot, rest in paths if head == relation.query_name}
        rows = rows._replace(eager=rows.eager | renamed)
    inner = eager.below(rows.eager, relation.name) | loaded_with(rows.model, relation)
    if relation.is_many:
        inner |= target.by_default
    as_query |= relation.is_query or (relation.is_many and target.orm.rows.many_are_queries)
    if not tracker.is_repeated(rows):
        unwritten = is_unwritten(target, frame, is_query=as_query)
        form = Form(parent=rows.model.name, relation=relation.name, is_unwritten=unwritten)
        own = Rows(target, at, at, frame.start, target, eager=inner, is_loaded=not as_query, form=form)
        return marked(mark.became(ROWS if relation.is_many or as_query else ROW, own, at))
    if len(rows.path) >= _LONGEST_PATH:
        return UNKNOWN
    is_served = relation.is_eager or tracker.models.automates or eager.may_load(rows.eager, relation.name)
    manual = tracker.manual_loading(frame)
    if not (is_served or as_query) and (relation.name in manual.tested or (line, relation.name) in manual.last_resorts):
        return UNKNOWN
    own = rows._replace(model=target, path=(*rows.path, relation.name), eager=inner, deferred=frozenset())
    own = own._replace(read=at, is_served=eager.surely_loads(rows.eager, relation.name))
    if as_query and is_served and not own.is_served:
        # Nothing shows whether the relation was loaded.
        return UNKNOWN
    own = own._replace(is_loaded=not as_query, reads=(*rows.reads, at))
    result = mark.became(RELATED if as_query else ROWS if relation.is_many else ROW, own, at)
    if not as_query:
        tracker.note("served" if is_served else "lazy", result, frame, line)
        # The relation has been loaded, so a later call on its rows is no access to it.
        result = result.became(result.kind, own._replace(read=None))
    return marked(result)

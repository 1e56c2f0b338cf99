"""Reading a relation, a property or a method of one row."""

from ....codebase.dataflow.frames import Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value
from ....codebase.libraries.format.data import filled
from ....codebase.syntax import ir
from ....codebase.web.models import Relation, eager
from . import queries
from .marks import RELATED, ROW, ROWS, RowMark, Rows, marked, marks, started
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
        capitalised = name.title().replace("_", "") if "_" in name else name[:1].upper() + name[1:]
        return method(tracker, mark, owner, filled(accessor, Name=capitalised), [], frame, line)
    found = tracker.method_of(mark.rows.model, name)
    is_property = found is not None and any(map(_makes_property, found[1].node.decorators))
    is_called = is_property or (rows.model.orm.rows.templates_call and is_template(frame))
    return method(tracker, mark, owner, name, [], frame, line) if is_called else None


def called(tracker: RowTracker, mark: RowMark, site: CallSite) -> Value | None:
    frame, line, model = site.frame, site.node.line, mark.rows.model
    if model.orm.rows.relations_are_methods and (relation := model.relations.get(site.name)):
        return _related(tracker, mark, relation, frame, line, as_query=True)
    if site.name in model.orm.rows.loads_in_place:
        paths = tracker.eager.loaded_by(site.node)
        queries.load_in_place(tracker, site, site.node.callee.children()[0], site.receiver, paths)
        return site.receiver
    if site.name in model.orm.rows.tests_loading:
        return UNKNOWN
    return method(tracker, mark, site.receiver, site.name, site.arguments, frame, line, site)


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
    # The ORM hands a child the parent through which it was reached.
    parent = {relation.back} if relation.back and not relation.is_back_many else set[str]()
    inner = eager.below(rows.eager, relation.name) | parent | target.always
    if relation.is_many:
        inner |= target.by_default
    as_query |= relation.is_query or (relation.is_many and target.orm.rows.many_are_queries)
    if not tracker.is_repeated(rows):
        own = Rows(
            target, at, at, frame.start, target, eager=inner, is_loaded=not as_query, is_from_relation=not as_query
        )
        return marked(mark.became(ROWS if relation.is_many or as_query else ROW, own, at))
    if len(rows.path) >= _LONGEST_PATH:
        return UNKNOWN
    is_served = relation.is_eager or tracker.models.automates or eager.may_load(rows.eager, relation.name)
    own = rows._replace(model=target, path=(*rows.path, relation.name), eager=inner, deferred=frozenset())
    own = own._replace(read=at, is_served=eager.surely_loads(rows.eager, relation.name))
    if as_query and is_served and not own.is_served:
        # Nothing shows whether the relation was loaded.
        return UNKNOWN
    result = mark.became(RELATED if as_query else ROWS if relation.is_many else ROW, own, at)
    if not as_query:
        tracker.note("served" if is_served else "lazy", result, frame, line)
        # The relation has been loaded, so a later call on its rows is no access to it.
        result = result.became(result.kind, own._replace(read=None))
    return marked(result)

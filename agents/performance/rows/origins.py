"""Where rows come from: a query that starts at a model, or a member of what only its names show to be a row."""

from msgspec.structs import replace

from ....codebase.dataflow.frames import Elsewhere, Frame, Instance
from ....codebase.dataflow.linking import CALLED
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value
from ....codebase.files.words import words_of
from ....codebase.syntax import ir
from ....codebase.web.models import Model, eager
from . import members, queries
from .marks import ROW, ROWS, Form, RowMark, marked, started
from .tracker import RowTracker, is_template

_OWN_OBJECT = ("self", "this", "cls", "static")


def of_call(tracker: RowTracker, site: CallSite) -> Value | None:
    """The result of a call that begins a query."""
    frame, at, name = site.frame, site.frame.at(site.node.line), site.name
    owner = site.written.rpartition(".")[0]
    if mark := _of_query_method(tracker, site.written, frame, at.line):
        return queries.called(tracker, mark, name, frame, at.line, site)
    if mark := _of_manager(tracker, Value(owner), frame, at.line) or _of_class_method(tracker, site):
        tracker.queried(site, mark.rows.model)
        return queries.called(tracker, mark, name, frame, at.line, site)
    selecting = [orm for orm in tracker.orms if name in orm.rows.selects or name in orm.rows.selects_one]
    if selecting and site.arguments and (model := _given_model(tracker, site)) and model.orm in selecting:
        tracker.queried(site, model)
        if (is_one := name in model.orm.rows.selects_one) or len(site.arguments) == 1:
            return marked(started(ROW if is_one else ROWS, model, at, frame.start))
    if not site.method or site.receiver.taints:
        return None
    if not site.given and (mark := _of_relation(tracker, owner, name, frame, at.line, is_query=True)):
        return marked(mark) if mark.rows.model.orm.rows.relations_are_methods else None
    if row := _owner_of_producer(tracker, owner, name, frame, at.line):
        result = members.method(tracker, row, site.receiver, name, site.arguments, frame, at.line, site)
        return result and queries.returned_to_caller(result, site)
    return None


def of_member(tracker: RowTracker, value: Value, frame: Frame, line: int) -> Value | None:
    """What an attribute of an unmarked value holds, such as `Post.objects` or `account.posts`."""
    owner, _, name = value.chain.rpartition(".")
    mark = _of_manager(tracker, value, frame, line)
    if mark is None and is_template(frame):
        mark = _of_query_method(tracker, value.chain, frame, line)
    if mark is None and (mark := _of_relation(tracker, owner, name, frame, line, is_query=False)):
        mark = None if mark.rows.model.orm.rows.many_are_queries else mark
    if mark:
        return Value(value.chain, (mark.taint,))
    row = _owner_of_producer(tracker, owner, name, frame, line)
    return row and members.attribute(tracker, row, Value(owner), name, frame, line)


def _of_manager(tracker: RowTracker, manager: Value, frame: Frame, line: int) -> RowMark | None:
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
    model = model or _own_model(tracker, owner, frame)
    if model is None or (last not in model.managers and last not in model.orm.rows.attributes):
        return None
    return started(ROWS, model, frame.at(line), frame.start, model.managers.get(last, frozenset()))


def _of_class_method(tracker: RowTracker, site: CallSite) -> RowMark | None:
    name, receiver = site.name, site.receiver
    starting = [orm for orm in tracker.orms if orm.rows.class_methods and site.method]
    starting = [orm for orm in starting if name in orm.rows.class_methods or tracker.models.is_scope(name)]
    if not starting:
        return None
    is_typed = isinstance(receiver.code, Elsewhere) and receiver.code.names[-1:] == (CALLED,)
    if (is_typed and not receiver.taints) or receiver.chain.endswith(CALLED):
        receiver = _without_last_step(receiver, receiver.chain.removesuffix(CALLED))
    model = tracker.model(receiver) or tracker.own_model(site)
    if model is None or model.orm not in starting:
        return None
    return started(ROWS, model, site.frame.at(site.node.line), site.frame.start)


def _given_model(tracker: RowTracker, site: CallSite) -> Model | None:
    given = site.arguments[0]
    if given.chain.endswith(".class"):
        given = _without_last_step(given, given.chain.removesuffix(".class"))
    return tracker.model(given) or _own_model(tracker, ir.dotted(site.node.arguments[0]), site.frame)


def _own_model(tracker: RowTracker, chain: str, frame: Frame) -> Model | None:
    """The model that `cls` is, or that `self.model` is in a class such as `Posts(Repository[Post])`."""
    own, _, attribute = chain.partition(".")
    code = frame.state.values.get(own, UNKNOWN).code if own in _OWN_OBJECT else None
    if not isinstance(code, Instance):
        return None
    if not attribute:
        return tracker.model(Value(code=code.of)) if own == "cls" else None
    return tracker.type_argument(code.of) if attribute in tracker.costs.rows.model_attributes else None


def _without_last_step(value: Value, chain: str) -> Value:
    """`Post` for `Post.objects`, or for `new Post()`. `chain` spells the result."""
    code = value.code
    if isinstance(code, Elsewhere) and (code.module or code.names[1:]):
        return Value(chain, code=replace(code, names=code.names[:-1]))
    return Value(chain, code=code.of if isinstance(code, Instance) else None)


def _of_query_method(tracker: RowTracker, chain: str, frame: Frame, line: int) -> RowMark | None:
    """The query in `thing.comment_set.all`, where the method shows that the name before it is a relation."""
    *owner, name, method = ["", "", *chain.split(".")]
    if not any(method in orm.rows.telling for orm in tracker.orms):
        return None
    return _of_relation(tracker, ".".join(owner[2:]), name, frame, line, is_query=True)


def _of_relation(
    tracker: RowTracker, owner: str, name: str, frame: Frame, line: int, *, is_query: bool
) -> RowMark | None:
    """The rows of a relation whose row is not known. A plain attribute needs an owner that is named for its model."""
    found = tracker.models.many.get(name, ())
    if not found or frame.state.values.get(owner, UNKNOWN).taints or name in tracker.costs.rows.holding:
        return None
    found = [(model, relation) for model, relation in found if model.orm in tracker.orms]
    named = [(model, relation) for model, relation in found if _is_named_for(owner, model, frame)]
    found = named or (found if is_query else [])
    if len({model.targets[name] for model, _ in found}) != 1:
        return None
    model, target = found[0][0], found[0][0].targets[name]
    loaded = eager.below(tracker.models.perhaps_loaded, name) | target.by_default
    loaded = loaded.union(*(members.loaded_with(one, relation) for one, relation in found))
    is_query |= found[0][1].is_query
    mark = started(ROWS, target, frame.at(line), frame.start, loaded)
    form = Form(parent=model.name, relation=name, is_unwritten=members.is_unwritten(target, frame, is_query=is_query))
    return mark.became(ROWS, mark.rows._replace(is_loaded=not is_query, form=form))


def _owner_of_producer(tracker: RowTracker, owner: str, name: str, frame: Frame, line: int) -> RowMark | None:
    """The row whose method or property returns rows, if its own name or that of its owner says which model has it."""
    found = tracker.producing.get(name, [])
    named = [model for model in found if _is_named_for(owner, model, frame)]
    is_distinct = len(words_of(name)) > 2 or (is_template(frame) and len(words_of(name)) > 1)
    if len(found := named or (found if is_distinct and owner not in _OWN_OBJECT else [])) != 1:
        return None
    return started(ROW, found[0], frame.at(line), frame.start, tracker.models.perhaps_loaded)


def _is_named_for(chain: str, model: Model, frame: Frame) -> bool:
    """As `request.user` and `current_user` are for `User`. A class is not, nor a parameter of another declared type."""
    last = chain.rpartition(".")[2].removesuffix(CALLED)
    parameters = frame.function.parameters if frame.function else []
    if not last[:1].islower() or any(parameter.name == chain and parameter.type for parameter in parameters):
        return False
    return last.lower().replace("_", "").endswith(model.name.lower().removesuffix("s"))

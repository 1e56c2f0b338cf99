"""Class-based views, which hand the rows that they declare to a serialiser or a template."""

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Class, Frame
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value, constant
from ....codebase.libraries.format.data import filled
from ....codebase.syntax import ir
from ....codebase.web.models import Model
from ....codebase.web.models.classes import attributes
from .classes import has_base, instance_of
from .marks import ROW, ROWS, Form, marked, marks, started
from .serialisers import Serialisers
from .templates import RowRenderer
from .tracker import RowTracker


class Views:
    def __init__(self, tracker: RowTracker, serialisers: Serialisers, templates: RowRenderer) -> None:
        self._tracker, self._serialisers, self._templates = tracker, serialisers, templates
        self._classes, self._known = tracker.classes, tracker.costs.views
        # The model of a class that is told it from outside.
        self.registered: dict[Class, Model] = {}

    def shown(self, kind: Class, frame: Frame) -> None:
        """Do what the library does for a class, if that is a view."""
        known = self._known
        if not has_base(kind.node.bases, known.bases):
            return
        bases = self._classes.bases(kind)
        is_list, is_detail = has_base(bases, known.lists), has_base(bases, known.details)
        if is_list:
            self._action(kind, known.list_action, frame, is_list=True)
        if is_detail:
            self._action(kind, known.detail_action, frame, is_list=False)
        if not is_list and not is_detail:
            self._page(kind, instance_of(kind), UNKNOWN, frame, is_list=False)

    def called(self, site: CallSite) -> Value | None:
        """The result of a method that a view has from its library. None for any other call."""
        known, frame, line = self._known, site.frame, site.node.line
        methods = (known.rows_method, known.row_method, known.serialiser_method)
        if site.method not in methods or site.written.rpartition(".")[0] not in ("self", "super()"):
            return None
        this = variables.this(frame)
        if (kind := self._classes.of(this)) is None:
            return None
        if site.method == known.rows_method:
            own = this.fields.get(known.rows_attribute, UNKNOWN)
            return own if own.taints else self._declared_rows(kind, frame, line)
        if site.method == known.row_method:
            return _one_of(self.rows(kind, this, frame, line))
        if site.taints and frame.function and frame.function.name != known.serialiser_method:
            self.serialised(site)
        return UNKNOWN

    def serialised(self, site: CallSite) -> None:
        """A method of a view has asked for its serialiser, and given it rows."""
        frame, kind = site.frame, self._classes.of(variables.this(site.frame))
        if kind is None or frame.function is None:
            return
        decorators = (call for call in frame.function.decorators if isinstance(call, ir.Call))
        own = next(filter(None, (call.option(self._known.serialiser_attribute) for call in decorators)), None)
        chosen = self._classes.among([own], frame) if own else self._chosen(kind, frame.function.name)
        for serialiser in chosen:
            self._serialisers.dump(serialiser, site.argument(0), frame, site.node.line)

    def rows(self, kind: Class, this: Value, frame: Frame, line: int) -> Value:
        """What a class's method for its rows returns, or else what the class declares."""
        own = self._classes.invoke(kind, self._known.rows_method, this, [], frame)
        return own or self._declared_rows(kind, frame, line) or UNKNOWN

    def _declared_rows(self, kind: Class, frame: Frame, line: int) -> Value | None:
        known = self._known
        if (rows := self._classes.attribute(kind, known.rows_attribute)).taints:
            return rows
        model = self.registered.get(kind) or self._tracker.model(self._classes.attribute(kind, known.model_attribute))
        if model is None:
            return None
        mark = started(ROWS, model, frame.at(line), frame.start, model.by_default)
        form = Form() if frame.function else Form(hook=known.rows_method)
        return marked(mark.became(ROWS, mark.rows._replace(form=form)))

    def _action(self, kind: Class, action: str, frame: Frame, *, is_list: bool) -> None:
        known, own, this = self._known, attributes(kind.node), self._running(kind, action)
        line = own[known.model_attribute].line if known.model_attribute in own else kind.node.line
        rows = self.rows(kind, this, frame, line)
        rows = rows if is_list else _one_of(rows)
        if self._classes.keeps_default(kind, action):
            named = own.get(known.serialiser_attribute)
            for serialiser in self._chosen(kind, action):
                self._serialisers.dump(serialiser, rows, frame, named.line if named else line)
        self._page(kind, this, rows, frame, is_list=is_list)

    def _running(self, kind: Class, action: str) -> Value:
        """The view during an action. It is a constant itself, or else a summary would drop the one in its field."""
        return instance_of(kind).but(constant=action, fields={self._known.action_attribute: constant(action)})

    def _chosen(self, kind: Class, action: str) -> list[Class]:
        """The serialisers that an action may get. Each way through the method that chooses may give another."""
        known, walker = self._known, self._tracker.walker
        usual = self._classes.of(self._classes.attribute(kind, known.serialiser_attribute))
        found: list[Class | None] = [usual]
        for closure in filter(None, (self._classes.method(kind, name) for name in known.choosing_methods)):
            inner = Frame(closure.outer.path, closure.outer, closure.node, depth=1)
            inner.state.values["self"] = self._running(kind, action)
            values = [outcome.value for outcome in walker.calls.bodies.run(closure.node, inner)]
            found = [self._classes.of(value) or (usual if self._is_usual(value) else None) for value in values]
        kinds = list(dict.fromkeys(filter(None, found)))
        return [one for one in kinds if one.node.name not in known.writing_serialisers] if kinds[1:] else kinds

    def _is_usual(self, value: Value) -> bool:
        last = value.chain.removesuffix("()").rpartition(".")[2]
        return last == self._known.serialiser_attribute or last in self._known.choosing_methods

    def _page(self, kind: Class, this: Value, rows: Value, frame: Frame, *, is_list: bool) -> None:
        known = self._known
        template, variable, names = known.detail_template, known.detail_variable, known.detail_variables
        if is_list:
            template, variable, names = known.default_template, known.default_variable, known.variables
        model = next((mark.rows.model for mark in marks(rows)), None)
        app = model.path.rpartition("/models")[0].rpartition("/")[2] if model else ""
        slots = {"app": app, "model": model.name.lower() if model else ""}
        name = self._classes.attribute(kind, known.template_attribute).text or (model and filled(template, **slots))
        if not name:
            return
        variable = self._classes.attribute(kind, known.variable_attribute).text or filled(variable, **slots)
        given = dict.fromkeys((*names, variable), rows) if model else {}
        this = this.but(fields={**this.fields, **dict.fromkeys(names, rows)})
        context = self._classes.invoke(kind, known.context_method, this, [], frame) or UNKNOWN
        own = attributes(kind.node).get(known.model_attribute)
        added = {str(key): value for key, value in context.fields.items()}
        self._templates.render(name, given | added, frame, own.line if own else kind.node.line)


def _one_of(rows: Value) -> Value:
    return marked(*(mark.became(ROW, mark.rows) for mark in marks(rows)))

"""Classes that show a model's rows as a table, such as those of an administration site."""

from collections.abc import Iterator

from ....codebase.dataflow.frames import Class, Closure, Frame
from ....codebase.dataflow.values import Value
from ....codebase.syntax import ir
from ....codebase.web.models import Model, eager
from . import members
from .classes import body_of, has_base, instance_of, last_name
from .marks import ROWS, RowMark, marked, marks
from .tracker import RowTracker
from .views import Views


class Tables:
    def __init__(self, tracker: RowTracker, views: Views) -> None:
        self._tracker, self._views, self._classes, self._known = tracker, views, tracker.classes, tracker.costs.tables

    def shown(self, root: ir.Node, frame: Frame) -> None:
        """Go through the rows of each table that a file registers."""
        for kind, model in self._registered(root, frame):
            found = self._classes.assignment(kind, self._known.columns_attribute)
            if found and kind.body.path == frame.path and has_base(self._classes.bases(kind), self._known.bases):
                self._views.registered[kind] = model
                self._table(kind, found[1], body_of(found[0], frame), frame)

    def _registered(self, root: ir.Node, frame: Frame) -> Iterator[tuple[Class, Model]]:
        for node in _top_level(root):
            calls = node.decorators if isinstance(node, ir.Type) else [node]
            for call in calls:
                if not isinstance(call, ir.Call) or last_name(call) not in self._known.registers:
                    continue
                names = [ir.dotted(argument) for argument in call.positional]
                own = node.name if isinstance(node, ir.Type) else "".join(names[1:2])
                kind = self._classes.named(own, frame)
                if kind and names and (model := self._tracker.model_named(names[0], frame)):
                    yield kind, model

    def _table(self, kind: Class, columns: ir.Assign, body: Frame, frame: Frame) -> None:
        tracker, this = self._tracker, instance_of(kind)
        rows = self._joined(kind, self._views.rows(kind, this, frame, kind.node.line))
        tracker.tabled.add(body.at(columns.line))
        with tracker.looping(rows, body, columns.line) as row:
            for column in (part for part in ir.walk(columns.value) if isinstance(part, ir.Text | ir.Name)):
                name, line = ir.literal(column), column.line
                if name is None:
                    if isinstance(code := tracker.walker.value(column, body).code, Closure):
                        tracker.walker.calls.invoke(code, None, [row], body, line)
                    continue
                is_field = any(name in mark.rows.model.relations for mark in marks(row))
                value = None if is_field else self._classes.invoke(kind, name, this, [row], body, line)
                source = name if name.startswith("_") else name.replace("__", ".")
                members.printed(
                    tracker, value or members.along(tracker, row, source, body, line, calls=True), body, line
                )

    def _joined(self, kind: Class, rows: Value) -> Value:
        """The rows, with what the library joins for the table."""
        known = self._known
        listed, columns = (self._classes.texts(kind, name) for name in (known.joins_attribute, known.columns_attribute))
        is_told = self._classes.attribute(kind, known.joins_attribute).constant is True
        found: list[RowMark] = []
        for mark in marks(rows, ROWS):
            keys = [name for name, relation in mark.rows.model.relations.items() if relation.has_column]
            is_automatic = not listed and (is_told or any(name in keys for name in columns))
            paths = (
                {f"{key}.{eager.ANY}" for key in keys} if is_automatic else {one.replace("__", ".") for one in listed}
            )
            # A join in the query would turn off those that the library adds.
            form = mark.rows.form._replace(can_join=not paths)
            found.append(mark.became(ROWS, mark.rows._replace(eager=mark.rows.eager | paths, form=form)))
        return marked(*found)


def _top_level(node: ir.Node) -> Iterator[ir.Node]:
    for child in node.children():
        if isinstance(child, ir.Group | ir.Branch):
            yield from _top_level(child)
        else:
            yield child

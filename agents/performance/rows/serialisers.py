"""Rows that a framework reads by declaration: serialisers, and class-based views with their serialiser or template."""

import re
from collections.abc import Iterable

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Class, Closure, Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Step, Value
from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.format.data import filled
from ....codebase.libraries.format.performance import Serialiser
from ....codebase.syntax import ir
from ....codebase.web.models.classes import attributes, statements
from . import members, queries
from .marks import RELATED, ROW, ROWS, marked, marks, started
from .templates import RowRenderer
from .tracker import RowTracker

_MAX_NESTING = 4


class Serialisers:
    def __init__(self, tracker: RowTracker, templates: RowRenderer) -> None:
        self._tracker, self._templates, self._linker = tracker, templates, tracker.walker.linker
        self._known, self._views = tracker.costs.serialisers, tracker.costs.views
        self._open: list[Class] = []
        # Where a collection is handed to one.
        self.places: set[Step] = set()

    def called(self, site: CallSite) -> Value | None:
        kind = None
        if site.taints and site.name == self._views.serialiser_method:
            kind = self._class(
                self._attribute(self._class(variables.this(site.frame)), self._views.serialiser_attribute)
            )
        elif site.taints and any(site.method in entry.dumps for entry in self._known):
            kind = self._class(site.receiver)
        if kind is None or not self._library(kind):
            return None
        self._dump(kind, site.argument(0), site.frame, site.node.line)
        return UNKNOWN

    def constructed(self, site: CallSite, made: Value) -> None:
        if site.taints and isinstance(made.code, Instance) and self._class(site.receiver) is made.code.of:
            if (entry := self._library(made.code.of)) is None:
                return
            given = site.option(entry.row_option) or site.argument(0)
            given = Value(fields=dict(site.keywords.items())) if entry.takes_fields else given
            self._dump(made.code.of, given, site.frame, site.node.line)

    def returned(self, function: ir.Function, value: Value, frame: Frame) -> None:
        """A route's decorator may name the serialiser of its response."""
        if not value.deep:
            return
        for call in (decorator for decorator in function.decorators if isinstance(decorator, ir.Call)):
            if declared := _option(call, self._tracker.costs.rows.response_options):
                for kind in self._classes_in(ir.walk(declared), frame):
                    self._dump(kind, value, frame, call.line)

    def views(self, module: Frame) -> None:
        for kind in [value.code for value in module.state.values.values() if isinstance(value.code, Class)]:
            if kind.body.path == module.path and _has_base(kind.node.bases, self._views.bases):
                self._view(kind, Frame(module.path, module, hits=module.hits), kind.node.line)

    def declared_rows(self, view: Value, frame: Frame, line: int) -> Value | None:
        kind = self._class(view)
        if (rows := self._attribute(kind, self._views.rows_attribute)).taints:
            return rows
        model = self._tracker.model(self._attribute(kind, self._views.model_attribute))
        return marked(started(ROWS, model, frame.at(line), frame.start, model.by_default)) if model else None

    def _view(self, kind: Class, frame: Frame, line: int) -> None:
        this, rows, views = Value("self", code=Instance(kind)), UNKNOWN, self._views
        if _has_base(self._bases(kind), views.lists):
            line = named.line if (named := attributes(kind.node).get(views.model_attribute)) else line
            rows = (
                self._invoke(kind, views.rows_method, this, [], frame) or self.declared_rows(this, frame, line) or rows
            )
        is_fixed = all(self._linker.inherited(kind, method) is None for method in views.choosing_methods)
        if is_fixed and (serialiser := self._class(self._attribute(kind, self._views.serialiser_attribute))):
            own = attributes(kind.node).get(self._views.serialiser_attribute)
            self._dump(serialiser, rows, frame, own.line if own else line)
        model = next((mark.rows.model for mark in marks(rows)), None)
        app = model.path.rpartition("/models")[0].rpartition("/")[2] if model else ""
        slots = {"app": app, "model": model.name.lower() if model else ""}
        default = filled(views.default_template, **slots) if model else ""
        if name := self._attribute(kind, views.template_attribute).text or default:
            listed = self._attribute(kind, views.variable_attribute).text or filled(views.default_variable, **slots)
            context = self._invoke(kind, views.context_method, this, [], frame) or UNKNOWN
            variables_given = dict.fromkeys((*views.variables, listed), rows) | {
                str(key): value for key, value in context.fields.items()
            }
            self._templates.render(name, variables_given, frame, line)

    def _dump(self, kind: Class, value: Value, frame: Frame, line: int) -> None:
        if (
            not value.deep
            or not (entry := self._library(kind))
            or kind in self._open
            or len(self._open) >= _MAX_NESTING
        ):
            return
        self._open.append(kind)
        try:
            if value.is_list or any(marks(value, ROWS, RELATED)):
                self.places.add(frame.at(line))
                with self._tracker.looping(value.with_taints(value.deep), frame, line) as row:
                    self._fields(entry, kind, row, frame)
            else:
                self._fields(entry, kind, value.mapped(lambda taint: taint.through(frame.at(line))), frame)
        finally:
            self._open.pop()

    def _fields(self, entry: Serialiser, kind: Class, row: Value, frame: Frame) -> None:
        this = Value("self", code=Instance(kind))
        if entry.row_attribute:
            standing_in = row.but(code=Instance(kind), fields={entry.row_attribute: row})
            self._invoke(kind, entry.method, standing_in, [UNKNOWN], frame)
            return
        self._invoke(kind, entry.method, this, [row], frame)
        lineage = list(self._linker.lineage(kind))[::-1]
        declared = {name: (ancestor, node) for ancestor in lineage for name, node in attributes(ancestor.node).items()}
        listed = self._listed(entry, lineage)
        for name, (home, node) in declared.items():
            if listed is None or name in listed:
                self._declared(
                    entry, kind, name, node, row, Frame(home.body.path, home.body, hits=frame.hits, depth=frame.depth)
                )
        for name, (path, line) in (listed or {}).items():
            relations = [mark.rows.model.relations.get(name) for mark in marks(row, ROW)]
            is_key = entry.lists_keys and any(relation and relation.has_column for relation in relations)
            if name not in declared and not is_key:
                self._read(row, name, Frame(path, hits=frame.hits, depth=frame.depth), line)

    def _listed(self, entry: Serialiser, lineage: list[Class]) -> dict[str, tuple[str, int]] | None:
        """The names in the list of fields, with their places."""
        holder, _, attribute = entry.field_list.partition(".")
        for ancestor in reversed(lineage):
            for meta in statements(ancestor.node):
                if isinstance(meta, ir.Type) and meta.name == holder:
                    fields = attributes(meta).get(attribute)
                    if not fields or not isinstance(fields.value, ir.Items):
                        return None
                    return {ir.literal(item) or "": (ancestor.body.path, item.line) for item in fields.value.items}
        return None

    def _declared(self, entry: Serialiser, kind: Class, name: str, node: ir.Assign, row: Value, frame: Frame) -> None:
        call = node.value if isinstance(node.value, ir.Call) else ir.Call(node.line, ir.Name(node.line, ""), [])
        called = ir.dotted(call.callee).rpartition(".")[2]
        if called in entry.method_fields:
            named = ir.literal(call.option(entry.method_option) or next(iter(call.positional), None))
            self._invoke(
                kind, named or entry.method_prefix + name, Value("self", code=Instance(kind)), [row], frame, node.line
            )
            return
        own = [base for field_class in self._classes_in([call.callee], frame) for base in self._bases(field_class)]
        is_key = _has_base([called, *own], entry.key_fields) and not call.option(entry.many_option)
        if is_key or not (called or node.type) or _option(call, entry.unread_options):
            return
        source = ir.literal(_option(call, entry.source_options)) or name
        value = row if source == "*" else self._read(row, source, frame, node.line)
        typed = (ir.Name(node.line, word) for word in re.findall(r"\b[A-Z]\w+", node.type))
        if value.deep:
            for nested in self._classes_in([*ir.walk(call), *typed], frame):
                self._dump(nested, value, frame, node.line)
        if called in entry.text_fields:
            members.printed(self._tracker, value, frame, node.line)

    def _read(self, value: Value, source: str, frame: Frame, line: int) -> Value:
        for name in source.split("."):
            related = next(marks(value, RELATED), None)
            if related:
                value = queries.called(self._tracker, related, name, frame, line)
            else:
                value = variables.part(self._tracker.walker, value, name, frame, line)
        related = next(marks(value, RELATED), None)
        whole = next(iter(related.rows.model.orm.rows.whole), "") if related else ""
        return queries.called(self._tracker, related, whole, frame, line) if related else value

    def _invoke(
        self, kind: Class, name: str, this: Value, given: list[Value], frame: Frame, line: int = 0
    ) -> Value | None:
        found = self._linker.inherited(kind, name)
        if found is None or not isinstance(closure := found.code, Closure):
            return None
        at = frame if line else Frame(closure.outer.path, hits=frame.hits, depth=frame.depth)
        return self._tracker.walker.calls.invoke(closure, this, given, at, line or closure.node.line)

    def _classes_in(self, nodes: Iterable[ir.Node], frame: Frame) -> list[Class]:
        names = (
            ir.literal(node) or ir.dotted(node) for node in nodes if isinstance(node, ir.Name | ir.Member | ir.Text)
        )
        found = (
            self._class(self._linker.named(name, frame)) for name in names if name.rpartition(".")[2][:1].isupper()
        )
        return list(filter(None, found))

    def _class(self, value: Value) -> Class | None:
        code = self._linker.resolved(value).code
        return code.of if isinstance(code, Instance) else code if isinstance(code, Class) else None

    def _attribute(self, kind: Class | None, name: str) -> Value:
        return (self._linker.inherited(kind, name) if kind else None) or UNKNOWN

    def _bases(self, kind: Class) -> list[str]:
        return [base for ancestor in self._linker.lineage(kind) for base in ancestor.node.bases]

    def _library(self, kind: Class) -> Serialiser | None:
        bases = self._bases(kind)
        return next((entry for entry in self._known if _has_base(bases, entry.bases)), None)


def _has_base(bases: Iterable[str], wanted: WordSet) -> bool:
    return any(base.rpartition(".")[2] in wanted for base in bases)


def _option(call: ir.Call, names: WordSet) -> ir.Node | None:
    return next(filter(None, map(call.option, names)), None)

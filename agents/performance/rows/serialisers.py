"""Rows that a framework reads by declaration: serialisers, and class-based views with their serialiser or template."""

import re
from collections.abc import Iterable

from ....codebase.dataflow import variables
from ....codebase.dataflow.frames import Class, Closure, Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Step, Value
from ....codebase.syntax import ir
from ....codebase.web.models.declarations import attributes, statements
from . import members, queries
from .marks import RELATED, ROW, ROWS, marked, marks, started
from .templates import RowRenderer
from .tracker import RowTracker

_REST, _SCHEMA, _RESOURCE = "Serializer", "Schema", "JsonResource"
_LIBRARIES = {
    _REST: re.compile(r"Serializer$"),
    _SCHEMA: re.compile(r"(Schema|BaseModel|SQLModel)$"),
    _RESOURCE: re.compile(r"JsonResource$"),
}
_LISTS = re.compile(r"List(Create)?(API)?View$|ListModelMixin$|ModelViewSet$")
# These read a row's own column, and not the row that it points at.
_BY_KEY = frozenset({"PrimaryKeyRelatedField", "HyperlinkedRelatedField"})
_DUMPS = frozenset("dump dumps model_validate from_orm collection make".split())
_MAX_NESTING = 4


class Serialisers:
    def __init__(self, tracker: RowTracker, templates: RowRenderer) -> None:
        self._tracker, self._templates, self._linker = tracker, templates, tracker.walker.linker
        self._open: list[Class] = []
        # Where a collection is handed to one.
        self.places: set[Step] = set()

    def called(self, site: CallSite) -> Value | None:
        kind = None
        if site.taints and site.name == "get_serializer":
            kind = self._class(self._attribute(self._class(variables.this(site.frame)), "serializer_class"))
        elif site.taints and site.method in _DUMPS:
            kind = self._class(site.receiver)
        if kind is None or not self._library(kind):
            return None
        self._dump(kind, site.argument(0), site.frame, site.node.line)
        return UNKNOWN

    def constructed(self, site: CallSite, made: Value) -> None:
        if site.taints and isinstance(made.code, Instance) and self._class(site.receiver) is made.code.of:
            is_schema = self._library(made.code.of) == _SCHEMA
            given = (
                Value(fields=dict(site.keywords.items())) if is_schema else site.option("instance") or site.argument(0)
            )
            self._dump(made.code.of, given, site.frame, site.node.line)

    def returned(self, function: ir.Function, value: Value, frame: Frame) -> None:
        """FastAPI and Django Ninja name the schema of a response in the route's decorator."""
        if not value.deep:
            return
        for call in (decorator for decorator in function.decorators if isinstance(decorator, ir.Call)):
            declared = call.option("response_model") or call.option("response")
            if declared:
                for kind in self._classes_in(ir.walk(declared), frame):
                    self._dump(kind, value, frame, call.line)

    def views(self, module: Frame) -> None:
        for kind in [value.code for value in module.state.values.values() if isinstance(value.code, Class)]:
            if kind.body.path == module.path and re.search(r"View|Mixin", " ".join(kind.node.bases)):
                self._view(kind, Frame(module.path, module, hits=module.hits), kind.node.line)

    def declared_rows(self, view: Value, frame: Frame, line: int) -> Value | None:
        kind = self._class(view)
        if (rows := self._attribute(kind, "queryset")).taints:
            return rows
        model = self._tracker.model(self._attribute(kind, "model"))
        return marked(started(ROWS, model, frame.at(line), frame.start, model.by_default)) if model else None

    def _view(self, kind: Class, frame: Frame, line: int) -> None:
        this, rows = Value("self", code=Instance(kind)), UNKNOWN
        if any(map(_LISTS.search, self._bases(kind))):
            line = next(
                (assignment.line for name, assignment in attributes(kind.node).items() if name == "model"), line
            )
            rows = self._invoke(kind, "get_queryset", this, [], frame) or self.declared_rows(this, frame, line) or rows
        # Which serialiser a view picks for its list is not known when it has a choice.
        is_fixed = self._linker.inherited(kind, "get_serializer_class") is self._linker.inherited(kind, "list") is None
        if is_fixed and (serialiser := self._class(self._attribute(kind, "serializer_class"))):
            own = attributes(kind.node).get("serializer_class")
            self._dump(serialiser, rows, frame, own.line if own else line)
        model = next((mark.rows.model for mark in marks(rows)), None)
        app = model.path.rpartition("/models")[0].rpartition("/")[2] if model else ""
        name = self._attribute(kind, "template_name").text or (f"{app}/{model.name.lower()}_list.html" if model else "")
        if name:
            listed = self._attribute(kind, "context_object_name").text or f"{model.name.lower() if model else ''}_list"
            context = self._invoke(kind, "get_context_data", this, [], frame) or UNKNOWN
            variables_given = dict.fromkeys(("object_list", "page_obj", listed), rows) | {
                str(key): value for key, value in context.fields.items()
            }
            self._templates.render(name, variables_given, frame, line)

    def _dump(self, kind: Class, value: Value, frame: Frame, line: int) -> None:
        if not value.deep or not self._library(kind) or kind in self._open or len(self._open) >= _MAX_NESTING:
            return
        self._open.append(kind)
        try:
            if value.is_list or any(marks(value, ROWS, RELATED)):
                self.places.add(frame.at(line))
                with self._tracker.looping(value.with_taints(value.deep), frame, line) as row:
                    self._fields(kind, row, frame)
            else:
                self._fields(kind, value.mapped(lambda taint: taint.through(frame.at(line))), frame)
        finally:
            self._open.pop()

    def _fields(self, kind: Class, row: Value, frame: Frame) -> None:
        this = Value("self", code=Instance(kind))
        if self._library(kind) == _RESOURCE:
            self._invoke(kind, "toArray", row.but(code=Instance(kind), fields={"resource": row}), [UNKNOWN], frame)
            return
        self._invoke(kind, "to_representation", this, [row], frame)
        lineage = list(self._linker.lineage(kind))[::-1]
        declared = {name: (ancestor, node) for ancestor in lineage for name, node in attributes(ancestor.node).items()}
        listed = self._listed(lineage, row)
        for name, (home, node) in declared.items():
            if listed is None or name in listed:
                self._declared(
                    kind, name, node, row, Frame(home.body.path, home.body, hits=frame.hits, depth=frame.depth)
                )
        for name, (path, line) in (listed or {}).items():
            relations = [mark.rows.model.relations.get(name) for mark in marks(row, ROW)]
            is_key = self._library(kind) == _REST and any(relation and relation.has_column for relation in relations)
            if name not in declared and not is_key:
                self._read(row, name, Frame(path, hits=frame.hits, depth=frame.depth), line)

    def _listed(self, lineage: list[Class], row: Value) -> dict[str, tuple[str, int]] | None:
        """The names in `Meta.fields`, with their places."""
        for ancestor in reversed(lineage):
            for meta in statements(ancestor.node):
                if isinstance(meta, ir.Type) and meta.name == "Meta":
                    fields = attributes(meta).get("fields")
                    if not fields or not isinstance(fields.value, ir.Items):
                        return None
                    return {ir.literal(entry) or "": (ancestor.body.path, entry.line) for entry in fields.value.items}
        return None

    def _declared(self, kind: Class, name: str, node: ir.Assign, row: Value, frame: Frame) -> None:
        call = node.value if isinstance(node.value, ir.Call) else ir.Call(node.line, ir.Name(node.line, ""), [])
        called = ir.dotted(call.callee).rpartition(".")[2]
        if called in ("SerializerMethodField", "Method"):
            named = ir.literal(call.option("method_name") or next(iter(call.positional), None))
            self._invoke(kind, named or f"get_{name}", Value("self", code=Instance(kind)), [row], frame, node.line)
            return
        own = [base for field_class in self._classes_in([call.callee], frame) for base in self._bases(field_class)]
        is_key = any(base.rpartition(".")[2] in _BY_KEY for base in (called, *own)) and not call.option("many")
        if is_key or not (called or node.type) or call.option("write_only") or call.option("load_only"):
            return
        source = ir.literal(call.option("source") or call.option("attribute")) or name
        value = row if source == "*" else self._read(row, source, frame, node.line)
        typed = (ir.Name(node.line, word) for word in re.findall(r"\b[A-Z]\w+", node.type))
        if value.deep:
            for nested in self._classes_in([*ir.walk(call), *typed], frame):
                self._dump(nested, value, frame, node.line)
        if called in ("StringRelatedField", "CharField"):
            members.printed(self._tracker, value, frame, node.line)

    def _read(self, value: Value, source: str, frame: Frame, line: int) -> Value:
        for name in source.split("."):
            related = next(marks(value, RELATED), None)
            if related:
                value = queries.called(self._tracker, related, name, frame, line)
            else:
                value = variables.part(self._tracker.walker, value, name, frame, line)
        related = next(marks(value, RELATED), None)
        return queries.called(self._tracker, related, "all", frame, line) if related else value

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

    def _library(self, kind: Class) -> str:
        bases = self._bases(kind)
        return next((name for name, pattern in _LIBRARIES.items() if any(map(pattern.search, bases))), "")

"""Rows that a serialiser reads, as its fields and methods declare."""

from collections.abc import Iterable
from functools import lru_cache

from ....codebase.dataflow.frames import Class, Closure, Frame, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value
from ....codebase.libraries.format.performance import Serialiser
from ....codebase.syntax import ir
from ....codebase.web.models import Relation
from ....codebase.web.models.classes import attributes
from . import members
from .classes import body_of, has_base, instance_of, last_name, option
from .field_lists import Choice, FieldList, chosen_by, field_list
from .marks import RELATED, ROW, ROWS, marks
from .tracker import RowTracker

_MAX_NESTING = 4
_ALL_FIELDS = Choice()


class Serialisers:
    def __init__(self, tracker: RowTracker) -> None:
        self._tracker, self._classes, self._linker = tracker, tracker.classes, tracker.walker.linker
        self._known = tracker.costs.serialisers
        self._open: list[Class] = []
        self._library, self._field_list = lru_cache(None)(self._entry_for), lru_cache(None)(self._fields_of)

    def called(self, site: CallSite) -> Value | None:
        """The result of a library's call that hands rows to a serialiser. None for any other."""
        frame, line = site.frame, site.node.line
        if site.taints and any(site.method in entry.dumps for entry in self._known):
            kind = self._classes.of(site.receiver)
            if kind and (entry := self._library(kind)) and site.method in entry.dumps:
                behind = self._tracker.body(frame).behind(site.node.callee)
                made = next((node for node in behind if isinstance(node, ir.Call)), site.node)
                self.dump(kind, site.argument(0), frame, line, chosen_by(entry, made))
                return UNKNOWN
        entries = [entry for entry in self._known if site.name in entry.appliers]
        rows = next((value for value in (*site.arguments, site.receiver) if value.deep), None) if entries else None
        if rows is None:
            return None
        # The calls before this one have been seen already, unless they had no rows.
        naming = site.node.arguments if rows is site.receiver else site.node.children()
        parts = (part for node in naming for part in self._tracker.body(frame).behind(node))
        kinds = [kind for kind in self._classes.among(parts, frame) if self._library(kind) in entries]
        self._dump_all(kinds, rows, frame, line)
        return UNKNOWN if kinds else None

    def constructed(self, site: CallSite, made: Value) -> None:
        """A call has given an instance, which is a new one if what was called is its class."""
        if not site.taints or not isinstance(made.code, Instance) or not (entry := self._library(made.code.of)):
            return
        kind, callee = made.code.of, site.receiver
        if site.method:
            own = self._linker.member(self._linker.resolved(callee), site.method)
            callee = own or self._linker.named(site.written, site.frame)
        if self._classes.of(callee) is kind:
            given = site.option(entry.row_option) or site.argument(0)
            given = Value(fields=dict(site.keywords.items())) if entry.takes_fields else given
            self.dump(kind, given, site.frame, site.node.line, chosen_by(entry, site.node))

    def returned(self, function: ir.Function, value: Value, frame: Frame) -> None:
        """A route names the serialiser of its response: in its decorator, or else as the type of its result."""
        handling = self._tracker.costs.rows
        for call in function.decorators:
            if not isinstance(call, ir.Call):
                continue
            if declared := option(call, handling.response_options):
                self._dump_all(self._classes.among(ir.walk(declared), frame), value, frame, call.line)
            elif last_name(call) in handling.typed_routes:
                self._dump_all(self._classes.in_type(function.returns, frame), value, frame, function.line)

    def dump(self, kind: Class, value: Value, frame: Frame, line: int, choice: Choice = _ALL_FIELDS) -> None:
        """Hand a row, or each of some rows, to a class if that is a serialiser."""
        entry = self._library(kind) if value.deep else None
        if entry is None or kind in self._open or len(self._open) >= _MAX_NESTING:
            return
        self._open.append(kind)
        try:
            if entry.rows_attribute:
                self._collection(entry, kind, value, frame, line)
            elif value.is_list or any(marks(value, ROWS, RELATED)):
                self._tracker.serialised.add(frame.at(line))
                with self._tracker.looping(value.with_taints(value.deep), frame, line) as row:
                    self._row(entry, kind, row, frame, choice)
            else:
                self._row(entry, kind, value.mapped(lambda taint: taint.through(frame.at(line))), frame, choice)
        finally:
            self._open.pop()

    def _dump_all(self, kinds: Iterable[Class], value: Value, frame: Frame, line: int) -> None:
        for kind in kinds:
            self.dump(kind, value, frame, line)

    def _collection(self, entry: Serialiser, kind: Class, rows: Value, frame: Frame, line: int) -> None:
        if named := self._classes.assignment(kind, entry.item_attribute):
            items = self._classes.among(ir.walk(named[1].value), named[0].body)
        else:
            stem = kind.node.name.removesuffix(entry.ending)
            items = filter(None, (self._classes.named(stem + ending, kind.body) for ending in entry.item_endings))
        self._dump_all(items, rows, frame, line)
        held = rows.mapped(lambda taint: taint.through(frame.at(line)))
        self._classes.invoke(kind, entry.method, instance_of(kind).but(fields={entry.rows_attribute: held}), [], frame)

    def _row(self, entry: Serialiser, kind: Class, row: Value, frame: Frame, choice: Choice) -> None:
        lineage, this = list(self._linker.lineage(kind)), instance_of(kind)
        declared = {name: (home, node) for home in lineage[::-1] for name, node in attributes(home.node).items()}
        if entry.row_attribute:
            # Only what the class does not have itself is read from the row.
            own = {**dict.fromkeys(declared, UNKNOWN), entry.row_attribute: row}
            self._classes.invoke(kind, entry.method, row.but(code=Instance(kind), fields={**own}), [UNKNOWN], frame)
            return
        self._classes.invoke(kind, entry.method, this, [row], frame)
        if entry.method_list:
            for name in self._classes.texts(kind, entry.method_list):
                self._classes.invoke(kind, entry.method_prefix + members.capitalised(name), this, [row], frame)
            return
        if not self._classes.keeps_default(kind, entry.method):
            return
        fields = self._field_list(kind)
        for name, (home, node) in declared.items():
            if fields.has(name) and choice.has(name):
                self._declared(entry, kind, name, node, row, body_of(home, frame))
        relations = {name: one for mark in marks(row, ROW) for name, one in mark.rows.model.relations.items()}
        listed = fields.listed or {}
        if fields.everything:
            listed = {name: fields.everything for name, relation in relations.items() if _is_own_field(relation)}
        for name, (path, line) in listed.items():
            is_key = entry.lists_keys and not fields.is_nested and name in relations and relations[name].has_column
            if name not in declared and fields.has(name) and choice.has(name) and not is_key:
                self._read(entry, row, name, Frame(path, hits=frame.hits, depth=frame.depth), line)

    def _declared(self, entry: Serialiser, kind: Class, name: str, node: ir.Assign, row: Value, frame: Frame) -> None:
        call = node.value if isinstance(node.value, ir.Call) else ir.Call(node.line, ir.Name(node.line, ""), [])
        called, line = last_name(call), node.line
        field = next(iter(self._classes.among([call.callee], frame)), None)
        kinds = [called, *self._classes.bases(field)] if field else [called]
        if not (called or node.type) or has_base(kinds, entry.unread_fields) or option(call, entry.unread_options):
            return
        if has_base(kinds, entry.method_fields):
            self._method_field(entry, kind, name, call, row, frame)
            return
        source = ir.literal(option(call, entry.source_options)) or name
        if has_base(kinds, entry.key_fields) and not call.option(entry.many_option):
            self._read(entry, row, source.rpartition(".")[0], frame, line)
            return
        field = None if field and self._library(field) else field
        value = field and self._classes.invoke(field, entry.field_getter, instance_of(field), [row], frame, line)
        value = value or (row if source == "*" else self._read(entry, row, source, frame, line))
        if not value.deep:
            return
        for nested in [*self._classes.among(ir.walk(call), frame), *self._classes.in_type(node.type, frame)]:
            self.dump(nested, value, frame, line, chosen_by(entry, call))
        if (field or called in entry.text_fields) and call.option(entry.many_option):
            with self._tracker.looping(value, frame, line) as item:
                self._shown(entry, field, item, frame, line)
        elif field or called in entry.text_fields:
            self._shown(entry, field, value, frame, line)

    def _method_field(self, entry: Serialiser, kind: Class, name: str, call: ir.Call, row: Value, frame: Frame) -> None:
        given = call.option(entry.method_option) or next(iter(call.positional), None)
        if isinstance(given, ir.Function):
            self._tracker.walker.calls.invoke(Closure(given, frame), None, [row], frame, call.line)
        else:
            method = ir.literal(given) or entry.method_prefix + name
            self._classes.invoke(kind, method, instance_of(kind), [row], frame, call.line)

    def _shown(self, entry: Serialiser, field: Class | None, value: Value, frame: Frame, line: int) -> None:
        """A field of the repository's own says how a value is shown. The others here turn it into text."""
        if field:
            self._classes.invoke(field, entry.method, instance_of(field), [value], frame, line)
        else:
            members.printed(self._tracker, value, frame, line)

    def _read(self, entry: Serialiser, row: Value, source: str, frame: Frame, line: int) -> Value:
        return members.along(self._tracker, row, source, frame, line, calls=entry.calls_methods)

    def _entry_for(self, kind: Class) -> Serialiser | None:
        """A model is none, whatever its bases are called."""
        if self._tracker.models.defined(kind.body.path, kind.node.name):
            return None
        bases = self._classes.bases(kind)
        return next((entry for entry in self._known if has_base(bases, entry.bases)), None)

    def _fields_of(self, kind: Class) -> FieldList:
        entry = self._library(kind)
        return field_list(entry, list(self._linker.lineage(kind))) if entry else FieldList()


def _is_own_field(relation: Relation) -> bool:
    return relation.has_column or (relation.is_many and not relation.is_implied and not relation.joined_by)

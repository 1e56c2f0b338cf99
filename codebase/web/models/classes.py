"""What a class or a struct declares: by its fields' values, decorators or tags, and by its methods."""

import re
from collections.abc import Iterator

from ...libraries.file_names import FileNames
from ...libraries.format.calls import WordSet
from ...libraries.format.data import ModelSyntax
from ...libraries.orms import Orm
from ...syntax import ir
from .declared import NARROWS, Declared, QueryMethod, Relation
from .eager import EagerLoading
from .relations import reference, relation

_TAG = re.compile(r'(\w+):"([^"]*)"')
_TYPE_NAME = re.compile(r"[\w.]*$")


def statements(kind: ir.Type) -> Iterator[ir.Node]:
    """The statements of a class's body."""
    pending = [kind.body]
    while pending:
        node = pending.pop()
        if type(node) is ir.Group:
            pending += reversed(node.items)
        else:
            yield node


def attributes(kind: ir.Type) -> dict[str, ir.Assign]:
    assigned = (statement for statement in statements(kind) if isinstance(statement, ir.Assign))
    return {assignment.target.id: assignment for assignment in assigned if isinstance(assignment.target, ir.Name)}


def declared_by(kind: ir.Type, orms: list[Orm], names: FileNames, eager: EagerLoading) -> Declared:
    fields, methods = attributes(kind), [node for node in statements(kind) if isinstance(node, ir.Function)]
    readings = [_Reading(kind, orm, names, eager).read(fields, methods) for orm in orms]
    # Without a sign of any ORM it may still be a part of a model, or inherit from one.
    parts = [reading for reading in readings if reading.orm][:1] or readings
    return Declared(
        kind.name,
        kind.line,
        parts[0].orm,
        tuple(found for part in parts for found in part.relations),
        tuple(found for part in parts for found in part.columns),
        tuple(found for part in parts for found in part.always),
        tuple(found for part in parts for found in part.managers),
        tuple(found for part in parts for found in part.query_methods),
        inherits=bool(kind.bases or kind.supertypes or kind.mixins),
    )


class _Reading:
    """A class as one ORM would see it."""

    def __init__(self, kind: ir.Type, orm: Orm, names: FileNames, eager: EagerLoading) -> None:
        self._kind, self._orm, self._syntax, self._names, self._eager = kind, orm, orm.models, names, eager
        self._is_model = any(names.first(orm.models.decorators, _callee(node)) for node in kind.decorators)
        self._relations: list[Relation] = []
        self._columns: list[str] = []
        self._managers: list[tuple[str, tuple[str, ...]]] = []

    def read(self, fields: dict[str, ir.Assign], methods: list[ir.Function]) -> Declared:
        for name, field in fields.items():
            self._field(name, field)
        for method in methods:
            self._method(method)
        return Declared(
            self._kind.name,
            self._kind.line,
            self._orm.name if self._is_model else "",
            tuple(self._relations),
            tuple(self._columns),
            tuple(self._always(fields, methods)),
            tuple(self._managers),
            tuple(self._query_methods(methods)),
        )

    def _field(self, name: str, field: ir.Assign) -> None:
        syntax, written_type = self._syntax, field.type or field.cast
        calls = [(call, "decorator") for call in map(_as_call, field.decorators)]
        calls += [(field.value, "field")] if isinstance(field.value, ir.Call) else []
        for call, form in calls:
            if entry := self._names.first((one for one in syntax.relations if one.form == form), call.callee):
                self._relations.append(relation(entry, syntax, call, name, self._kind.name, written_type))
                self._is_model = True
            elif self._names.first(syntax.columns, call.callee):
                self._columns.append(name)
                self._relations += filter(None, [reference(syntax, name, call, written_type)])
                self._is_model = True
            elif self._names.first(syntax.fields, call.callee):
                self._columns.append(name)
            elif _names_one_of(ir.dotted(call.callee), syntax.query_classes):
                chains = (ir.dotted(part) for part in ir.walk(call) if isinstance(part, ir.Name | ir.Member))
                self._managers.append((name, tuple(chains)))
        if syntax.tags:
            tags = [value for key, value in _TAG.findall(field.tag) if key in syntax.tags]
            self._is_model |= bool(tags)
            if "-" not in tags and (target := _TYPE_NAME.search(written_type)):
                self._relations.append(Relation(name, target[0], written_type.startswith("[]"), may_be_column=True))

    def _method(self, method: ir.Function) -> None:
        syntax = self._syntax
        entries = [entry for entry in syntax.relations if entry.form == "method"]
        last = ir.final_exit(method.body) if entries and not method.parameters else None
        calls: list[ir.Call] = []
        node = last.value if last else None
        while isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
            calls.insert(0, node)
            node = node.callee.owner
        if not calls or not isinstance(node, ir.Name) or node.id not in ("this", "self"):
            return
        called, *rest = map(_last_name, calls)
        # One that runs its query gives rows, and can be neither read as a field nor loaded ahead.
        if rest and self._orm.is_run_by(rest[-1]):
            return
        loads = tuple(sorted(self._eager.loaded_in(method.body)))
        if entry := self._names.first(entries, calls[0].callee):
            found = relation(entry, syntax, calls[0], method.name, self._kind.name)
            is_many = found.is_many and not entry.one_methods.among(rest)
            self._relations.append(found._replace(is_many=is_many, loads=loads))
            self._is_model = True
        elif rest and all(name in syntax.narrowing for name in rest):
            self._relations.append(Relation(method.name, NARROWS + called, True, loads=loads))

    def _always(self, fields: dict[str, ir.Assign], methods: list[ir.Function]) -> Iterator[str]:
        if listed := fields.get(self._syntax.always_field):
            yield from filter(None, map(ir.literal, listed.value.children()))
        for method in methods:
            if method.name in self._syntax.always_methods:
                yield from sorted(self._eager.loaded_in(method))

    def _query_methods(self, methods: list[ir.Function]) -> Iterator[QueryMethod]:
        syntax = self._syntax
        makes_queries = any(_names_one_of(base, syntax.query_classes) for base in self._kind.bases)
        for method in methods:
            if makes_queries or _is_scope(method, syntax):
                name = method.name if makes_queries else method.name.removeprefix(syntax.scope_prefix)
                calls = {_last_name(node) for node in ir.walk(method) if isinstance(node, ir.Call)}
                loads = tuple(sorted(self._eager.loaded_in(method)))
                yield QueryMethod(name[:1].lower() + name[1:], loads, tuple(sorted(calls)))


def _is_scope(method: ir.Function, syntax: ModelSyntax) -> bool:
    is_marked = any(_last_name(_as_call(node)) in syntax.scope_decorators for node in method.decorators)
    return is_marked or (bool(syntax.scope_prefix) and method.name.startswith(syntax.scope_prefix))


def _names_one_of(chain: str, words: WordSet) -> bool:
    return bool(words) and bool(words.among(chain.replace("()", "").split(".")))


def _as_call(decorator: ir.Node) -> ir.Call:
    return decorator if isinstance(decorator, ir.Call) else ir.Call(decorator.line, decorator, [])


def _callee(decorator: ir.Node) -> ir.Node:
    return _as_call(decorator).callee


def _last_name(call: ir.Call) -> str:
    return ir.dotted(call.callee).rpartition(".")[2]

"""The lookups that a framework makes from declarations: a view's model, and the relation fields of its form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .....codebase.libraries.format.security import Records
from .....codebase.semantic.sources import Definition
from .....codebase.syntax import ir
from .....codebase.web.application import Application
from .....codebase.web.handlers import READING_METHODS, Handler
from .....codebase.web.models.classes import attributes, statements
from .....codebase.web.models.ownership import USER, Ownerships, kind_of, names_owner
from .....codebase.web.routes import MountedRoute
from ....core.conventions import CodeSite
from . import words
from .events import Arm, Event, Tie, Use
from .values import CALLER

URL_PARAMETER = re.compile(r"([\w-]*)/?(?:<(?:\w+:)?|\(\?P<|[{:\[])(\w+)")
_KNOWS_CALLER = re.compile(r"\b(user|owne[rd]|perms?|permissions?|request|tenant|access|visible)\b")


class RelationField(NamedTuple):
    """A field in which the sender names another record."""

    form: str
    # The kind that the form saves.
    model: str
    site: CodeSite
    kind: str
    # Where it is dealt with by code that knows of the caller.
    check: CodeSite | None


class _Class(NamedTuple):
    """A class with its ancestors in the repository, nearest first, each with its file."""

    lineage: list[tuple[str, ir.Type]]

    def attribute(self, names: tuple[str, ...]) -> tuple[str, ir.Assign] | None:
        found = ((path, attributes(kind).get(name)) for path, kind in self.lineage for name in names)
        return next(((path, assignment) for path, assignment in found if assignment), None)

    def methods(self) -> Iterator[tuple[str, ir.Function]]:
        return ((path, node) for path, kind in self.lineage for node in statements(kind) if type(node) is ir.Function)

    def with_inner(self) -> "_Class":
        """Options may stand in a class inside it."""
        inner = [(path, node) for path, kind in self.lineage for node in statements(kind) if type(node) is ir.Type]
        return _Class(inner + self.lineage)


class Views:
    def __init__(self, application: Application, ownerships: Ownerships, records: Records) -> None:
        self._application, self._ownerships, self._records = application, ownerships, records
        self._resolver = application.program.resolver

    def lookup(self, handler: Handler, routes: list[MountedRoute], arm: Arm) -> Iterator[Event]:
        """What the actions that a view takes from its framework do with the id in their URL."""
        inherited = [route for route in routes if route.action is None and URL_PARAMETER.search(route.pattern)]
        view = self._view(handler)
        if not inherited or not (declared := view.attribute(self._records.view_models)):
            return
        path, assignment = declared
        name = words.said(URL_PARAMETER.findall(inherited[0].pattern)[-1][1])
        kind = self._kind_in(assignment.value)
        if not kind or kind_of(name) not in ("", "slug", kind):
            return
        here, key = CodeSite(path, assignment.line, ir.dotted(assignment.target)), words.key_named(name)
        if check := self._filter(view, inherited):
            yield Event(Tie(frozenset({CALLER, key})), check, check, (arm,))
        writes = any(route.method not in READING_METHODS for route in inherited if route.method)
        yield Event(Use(key, name, "changes" if writes else "reads", kind), here, here, (arm,))

    def relation_fields(self, handler: Handler, routes: list[MountedRoute]) -> list[RelationField]:
        """Those of the form that a view saves. One that is dealt with by code which knows of no caller is left out."""
        view = self._view(handler)
        named = view.attribute(self._records.view_forms)
        if not named or all(route.method in READING_METHODS for route in routes):
            return []
        path, assignment = named
        definition = self._resolver.definition(path, assignment.value.line, ir.dotted(assignment.value))
        if definition is None:
            return []
        form = self._class(definition)
        declared = form.with_inner().attribute(self._records.form_model)
        model = self._kind_in(declared[1].value) if declared else ""
        methods = [one for one in (*form.methods(), *view.methods()) if one[1].name not in self._records.view_filters]
        found: list[RelationField] = []
        for site, kind in self._choices(form):
            mentions = [mention for path, method in methods if (mention := _mention(path, method, site.word))]
            check = next((place for place, knows_caller in mentions if knows_caller), None)
            if kind != USER and not names_owner(site.word) and (check or not mentions):
                found.append(RelationField(definition.symbol.name, model, site, kind, check))
        return found

    def _choices(self, form: _Class) -> Iterator[tuple[CodeSite, str]]:
        """The fields that choose among all records of a kind."""
        records, options = self._records, form.with_inner()
        own = {name: (path, node) for path, kind in reversed(form.lineage) for name, node in attributes(kind).items()}
        left_out = options.attribute(records.form_leaves_out)
        unwritten = set(map(ir.literal, ir.walk(left_out[1].value))) if left_out else set[str | None]()
        for name, (path, node) in own.items():
            call = node.value
            if type(call) is ir.Call and not any(map(call.option, records.field_is_fixed)):
                choices = next(filter(None, map(call.option, records.field_choices)), None)
                is_librarys = self._resolver.definition(path, call.line, ir.dotted(call.callee)) is None
                if choices and is_librarys and not ir.dotted(choices).endswith("none()"):
                    yield CodeSite(path, node.line, name), self._kind_in(choices)
        named, listed = options.attribute(records.form_model), options.attribute(records.form_fields)
        model = named and self._ownerships.models.resolve(named[0], named[1].value.line, ir.dotted(named[1].value))
        if not model or not listed:
            return
        texts = {ir.literal(node): node.line for node in ir.walk(listed[1].value) if type(node) is ir.Text}
        for name, relation in model.relations.items():
            line = texts.get(name) or (texts.get("__all__") if relation.has_column else None)
            if line and name not in own and name not in unwritten:
                target = model.targets[name]
                yield (
                    CodeSite(listed[0], line, name),
                    USER if target is self._ownerships.models.user else kind_of(target.name),
                )

    def _filter(self, view: _Class, routes: list[MountedRoute]) -> CodeSite | None:
        """A member of the view, or of a class that guards it, that narrows its lookup by the caller."""
        layers = dict.fromkeys(layer for route in routes for layer in self._application.guards.layers_of(route))
        guards = (self._resolver.definition(layer.path, layer.line, layer.name) for layer in layers)
        for kind in (view, *(self._class(guard) for guard in guards if guard)):
            members: list[tuple[str, ir.Node, str]] = [(path, method, method.name) for path, method in kind.methods()]
            members += [(path, node, name) for path, one in kind.lineage for name, node in attributes(one).items()]
            for path, node, name in members:
                code = node.body if type(node) is ir.Function else node
                if name in self._records.view_filters and _KNOWS_CALLER.search(" ".join(map(words.said, _names(code)))):
                    return CodeSite(path, node.line, name)
        return None

    def _kind_in(self, node: ir.Node) -> str:
        kinds = (kind_of(name) for name in ir.dotted(node).split(".") if name[:1].isupper())
        return next((kind for kind in kinds if kind in self._ownerships), "")

    def _view(self, handler: Handler) -> _Class:
        is_class = handler.symbol and handler.symbol.kind == "class" and self._records.view_models
        return self._class(Definition(handler.path, handler.symbol)) if is_class and handler.symbol else _Class([])

    def _class(self, kind: Definition) -> _Class:
        if kind.symbol.kind != "class":
            return _Class([])
        trees = self._application.trees
        found = (
            (path, trees.definition(path, one.line, one.end))
            for path, one in (kind, *self._resolver.hierarchy.ancestors(kind))
        )
        return _Class([(path, node) for path, node in found if type(node) is ir.Type])


def _mention(path: str, method: ir.Function, field: str) -> tuple[CodeSite, bool] | None:
    """Where a method names a field, and whether it knows of the caller."""
    lines = [node.line for node in ir.walk(method.body) if _name(node) in (field, f"{field}_id")]
    if method.name.endswith(f"_{field}") and not method.name.startswith("get_"):
        lines.insert(0, method.line)
    if not lines:
        return None
    said = " ".join(map(words.said, (method.name, *_names(method.body))))
    return CodeSite(path, lines[0], method.name), bool(_KNOWS_CALLER.search(said))


def _names(code: ir.Node) -> Iterator[str]:
    return filter(None, map(_name, ir.walk(code)))


def _name(node: ir.Node) -> str:
    if type(node) is ir.Name:
        return node.id
    if type(node) is ir.Pair:
        return node.key
    text = node.name if type(node) is ir.Member else ir.literal(node) or ""
    return "" if " " in text else text

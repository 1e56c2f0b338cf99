"""The layers that a handler brings with it: its decorators and dependencies, and its class's bases and fields."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..files.families import family_of
from ..program import Program
from ..semantic.sources import Definition
from ..syntax import ir
from ..syntax.lookup import lookup
from .arguments import as_call, last_name, listed
from .frameworks import Frameworks
from .guard_kinds import GuardKinds
from .guard_names import IDENTITY, is_guard_class, purposes_of
from .handlers import Handler
from .layers import Layer, is_carrier, layers_in
from .meanings import resolved
from .routes import MountedRoute, RouteTable
from .targets import Targets
from .trees import shared_trees
from .views import shared_views

_CALL_IN_TYPE = re.compile(r"([\w.]+)\(\s*([\w.]+)")


class Front(NamedTuple):
    live: list[Layer]
    # Those that are written, and have no effect on this route.
    dead: list[Layer]
    # Those of the dead that would work if they stood elsewhere in their list.
    misplaced: tuple[Layer, ...] = ()


class _Declared(NamedTuple):
    layers: list[Layer]
    # The lists of layers that take the place of a base's list of the same name.
    fields: dict[str, list[Layer]]
    dead: list[Layer]


class Decorations:
    def __init__(self, program: Program, known: Frameworks, routes: RouteTable, kinds: GuardKinds) -> None:
        self._program, self._known, self._routes, self._kinds = program, known, routes, kinds
        self._trees = shared_trees(program)
        self._declared: dict[Definition, _Declared] = {}

    def of(self, handler: Handler, route: MountedRoute | None) -> Front:
        if handler.symbol is None:
            return Front([], [])
        own = Definition(handler.path, handler.symbol)
        is_class = handler.symbol.kind == "class"
        view = (route and route.view) or (own if is_class else self._owner(own))
        function = (route and route.action) or (None if is_class else own)
        dispatchers = (Definition(handler.path, symbol) for symbol in handler.dispatchers)
        parts = [self._of(part) for part in (view, *dispatchers, function) if part]
        fields = {name: layers for part in parts for name, layers in part.fields.items()}
        layers = [*self._from_settings(view, function, fields), *self._wrappers(route)] if route else []
        layers += [layer for part in parts for layer in part.layers]
        layers += [layer for own_layers in fields.values() for layer in own_layers]
        live = list(dict.fromkeys(layer for layer in layers if self._works(layer, handler, route)))
        written = (layer for part in parts for own_layers in (part.dead, *part.fields.values()) for layer in own_layers)
        misplaced = [layer for layer in layers if layer not in live and not layer.action]
        misplaced += [layer for part in parts for layer in part.dead]
        return Front(live, [layer for layer in (*layers, *written) if layer not in live], tuple(misplaced))

    def _works(self, layer: Layer, handler: Handler, route: MountedRoute | None) -> bool:
        if route is None:
            return True
        if layer.action:
            return layer.action == (route.route.action or handler.short_name)
        is_decorated = self._known.decorators_wrap and route.kind == "route" and not route.route.handler_line
        if not is_decorated or handler.symbol is None:
            return True
        node = self._node(Definition(handler.path, handler.symbol))
        top = min((decorator.line for decorator in node.decorators), default=node.line) if node else route.route.line
        is_above = layer.path == route.path and top <= layer.line < route.route.line
        # A mark is set on the function itself, wherever it stands.
        return not is_above or self._kinds.is_public(layer)

    def _of(self, definition: Definition) -> _Declared:
        if definition not in self._declared:
            read = self._of_class if definition.symbol.kind == "class" else self._of_function
            self._declared[definition] = read(definition)
        return self._declared[definition]

    def _node(self, definition: Definition) -> ir.Definition | None:
        path, symbol = definition
        node = self._trees.definition(path, symbol.line, symbol.end)
        return node if node and node.line == symbol.line else None

    def _owner(self, method: Definition) -> Definition | None:
        symbols = lookup(self._program, method.path).named(method.symbol.parent)
        return next((Definition(method.path, symbol) for symbol in symbols if symbol.kind == "class"), None)

    def _of_function(self, function: Definition) -> _Declared:
        found, node = _Declared([], {}, []), self._node(function)
        if node:
            self._add_decorators(function.path, node, found)
        if isinstance(node, ir.Function):
            for parameter in node.parameters:
                found.layers.extend(self._injected(function.path, parameter))
        return found

    def _injected(self, path: str, parameter: ir.Parameter) -> Iterator[Layer]:
        """What fills a parameter: a carrier in its default, in its type, or in the alias that is its type."""
        calls = (extra for extra in parameter.extras if isinstance(extra, ir.Call) and is_carrier(extra, self._known))
        yield from layers_in(calls, path, self._known)
        places = [(path, parameter.line, parameter.type)]
        if self._known.decorators_wrap and parameter.type.isidentifier():
            for file, symbol in resolved(self._program, path, parameter.line, parameter.type).known[:1]:
                lines = self._program.lines(file)[symbol.line - 1 : symbol.end] if symbol.kind == "constant" else []
                places += [(file, number, text) for number, text in enumerate(lines, start=symbol.line)]
        for file, line, text in places:
            carried = (name for callee, name in _CALL_IN_TYPE.findall(text) if self._known.carriers.spelled(callee))
            yield from (Layer(name, file, line) for name in carried)

    def _add_decorators(self, path: str, node: ir.Definition, found: _Declared) -> None:
        fields = self._known.layer_fields
        for call in map(as_call, node.decorators):
            layers = layers_in([call], path, self._known)
            if (word := last_name(call.callee)) in fields:
                found.fields[word] = layers
                continue
            found.layers.extend(layers)
            for argument in [] if is_carrier(call, self._known) else call.arguments:
                given = listed([argument.value if isinstance(argument, ir.Pair) else argument])
                names = layers_in((one for one in given if not isinstance(one, ir.Text)), path, self._known)
                if isinstance(argument, ir.Pair) and argument.key in fields:
                    found.fields[argument.key] = names
                else:
                    found.layers.extend(layer for layer in names if is_guard_class(layer.name))

    def _of_class(self, kind: Definition) -> _Declared:
        found, views = _Declared([], {}, []), shared_views(self._program, family_of(kind.path))
        for base in reversed([kind, *self._program.resolver.hierarchy.ancestors(kind)]):
            if not isinstance(node := self._node(base), ir.Type):
                continue
            self._add_decorators(base.path, node, found)
            is_behind_view = False
            for layer in (Layer(name, base.path, node.line) for name in node.bases):
                entry = self._kinds.declared(layer)
                (found.dead if is_behind_view and entry and entry.comes_first else found.layers).append(layer)
                is_behind_view = is_behind_view or self._is_view(layer)
            for member in views.own_members(base):
                path, symbol = member
                if symbol.name in self._known.layer_fields and (assigned := self._trees.assignment(path, symbol.line)):
                    found.fields[symbol.name] = layers_in([assigned.value], path, self._known)
                elif symbol.name in self._known.layer_fields and (method := self._node(member)):
                    # What a call in the list makes is limited to some actions, and is read with the routers.
                    items = listed([last.value] if (last := ir.final_exit(method.body)) else [])
                    plain = (item for item in items if not isinstance(item, ir.Call))
                    found.fields[symbol.name] = layers_in(plain, path, self._known)
                elif symbol.kind == "field" and self._known.decorators_wrap:
                    # A dependency of the whole class, as in `user: User = Depends(current_user)`.
                    text = self._program.lines(path)[symbol.line - 1]
                    carried = (
                        name for callee, name in _CALL_IN_TYPE.findall(text) if self._known.carriers.spelled(callee)
                    )
                    found.layers.extend(Layer(name, path, symbol.line) for name in carried)
                elif symbol.name in self._known.before and symbol.kind == "method":
                    found.layers.extend(self._of(member).layers)
                    # The class's own is a part of its handlers' code.
                    if base != kind and self._asks_who_calls(member):
                        found.layers.append(Layer(symbol.qualified, path, symbol.line))
        return found

    def _asks_who_calls(self, method: Definition) -> bool:
        """One that only refuses another's record lets strangers make new ones."""
        uses = lookup(self._program, method.path).uses_in(method.symbol.line, method.symbol.end)
        return any(IDENTITY in purposes_of(use.name) for use in uses)

    def _is_view(self, base: Layer) -> bool:
        views = shared_views(self._program, family_of(base.path))
        own = resolved(self._program, base.path, base.line, base.name).known
        entries = [*self._kinds.entries(self._known.views, base), *(one for kind in own for one in views.entries(kind))]
        return any(entry.methods for entry in entries)

    def _from_settings(
        self, view: Definition | None, function: Definition | None, fields: dict[str, list[Layer]]
    ) -> Iterator[Layer]:
        """Settings list much middleware that only has a guard's name, so a pack has to know those that count."""
        table = self._known.settings
        for entry in (row.entry for row in table.rows if row.entry.unless not in fields):
            if not (layers := self._routes.setting(entry.key)):
                continue
            marks = (
                (one for layer in self._of(function).layers for one in self._kinds.entries(table, layer))
                if function
                else ()
            )
            bases = shared_views(self._program, family_of(view.path)).inherited(table, view) if view else []
            if not entry.names or entry in (*marks, *(one for one, _ in bases)):
                yield from (
                    one for one in layers if self._kinds.declared(one) or (entry.names and self._kinds.purposes(one))
                )

    def _wrappers(self, mounted: MountedRoute) -> tuple[Layer, ...]:
        """Those in the variable that the route names, as in `show = cached(checked(_show))`."""
        route = mounted.route
        likely = (
            resolved(self._program, mounted.path, route.handler_line, route.handler).likely
            if route.handler_line
            else []
        )
        holder = next((found for found in likely if found.symbol.kind == "constant"), None)
        target = Targets(self._program, mounted.path).held(holder) if holder else None
        return target.layers if target else ()

"""Classes whose methods are entry points: views, resources and services."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..files.roles import role_of
from ..files.words import words_of
from ..libraries.format import web
from ..libraries.format.names import fits, last_part, spellings
from ..program import Program
from ..semantic.sources import Definition
from ..syntax import ir
from ..syntax.facts import Symbol
from ..syntax.lookup import grouped, lookup
from .arguments import all_given, as_call, given, is_true, methods_in, texts
from .frameworks import E, Frameworks, Table, frameworks, name_test, normalised
from .meanings import own_names, resolved, rows_for, text_of
from .protos import remote_service
from .sketch import SKETCH
from .trees import shared_trees


class Action(NamedTuple):
    method: str
    name: str
    # None when a library's base has it.
    definition: Definition | None
    # What follows the registered path.
    suffix: str = ""


class Views:
    def __init__(self, program: Program, known: Frameworks) -> None:
        self._program, self._known = program, known
        self._members: dict[Definition, dict[str, Definition]] = {}
        self._by_parent: dict[str, dict[str, list[Symbol]]] = {}
        self._decorated: dict[str, dict[int, list[ir.Function]]] = {}

    def inherited(self, table: Table[E], kind: Definition) -> list[tuple[E, str]]:
        """The entries that name an ancestor of a class, each with that name."""
        hierarchy, found = self._program.resolver.hierarchy, list[tuple[E, str]]()
        for name in map(normalised, hierarchy.library_bases(kind)):
            found += [(row.entry, name) for row in (*table.qualified(name), *table.written(last_part(name)))]
        for base in hierarchy.ancestors(kind):
            rows = (*table.own(own_names(base)), *table.written(base.symbol.name))
            found += [(row.entry, base.symbol.name) for row in rows]
        return found

    def entries(self, kind: Definition) -> list[web.View]:
        return [entry for entry, _ in self.inherited(self._known.views, kind)]

    def is_whole(self, kind: Definition) -> bool:
        entries = self.entries(kind) or [entry for entry in self._for_any if self._has_any(kind, entry.methods)]
        return not entries or any(entry.is_whole for entry in entries)

    def actions(self, kind: Definition) -> list[Action]:
        """The methods that answer when a class is given as a route's handler."""
        members, entries = self.members(kind), self.entries(kind)
        provided = {name for entry in entries for name in entry.provides}
        methods = {name: verb for entry in entries or self._for_any for name, verb in entry.methods.items()}
        found = [
            Action(verb, name, self.method(kind, name))
            for name, verb in methods.items()
            if name in members or name in provided
        ]
        return found if found or entries else list(self._named_for_methods(members))

    def of_module(self, files: list[str]) -> list[Action]:
        """The functions that answer when a module is given as a route's handler."""
        symbols = (Definition(path, symbol) for path in files for symbol in self._program.outline(path).symbols)
        return list(self._named_for_methods({one.symbol.name: one for one in symbols if not one.symbol.parent}))

    def of_resource(self, kind: Definition, resource: web.Resource, path: str) -> list[Action]:
        members = self.members(kind)
        provided = {name for entry in self.entries(kind) for name in entry.provides}
        found = [
            Action(address.rpartition(" ")[0], name, self.method(kind, name), address.rpartition(" ")[2])
            for name, addresses in resource.actions.items()
            if name in members or name in provided
            for address in addresses
        ]
        found += self._extra_actions(kind, resource.extra) if resource.extra else []
        fields = (text_of(self._program, members[field]) for field in resource.id_fields if field in members)
        key = next(filter(None, fields), resource.id) or _singular(path)
        return [action._replace(suffix=action.suffix.replace("<id>", key)) for action in found]

    def method(self, kind: Definition, name: str) -> Definition | None:
        member = self.members(kind).get(name)
        return member if member and member.symbol.kind != "field" else None

    def members(self, kind: Definition) -> dict[str, Definition]:
        """Its methods and fields, and those of its ancestors in the repository."""
        if kind not in self._members:
            lineage = [kind, *self._program.resolver.hierarchy.ancestors(kind)]
            self._members[kind] = {one.symbol.name: one for base in reversed(lineage) for one in self.own_members(base)}
        return self._members[kind]

    def own_members(self, kind: Definition) -> list[Definition]:
        path, symbol = kind
        inside = lookup(self._program, path).symbols.between(symbol.line, symbol.end)
        found = [Definition(path, member) for member in inside if member.parent == symbol.name]
        if any(member.symbol.kind == "method" for member in found):
            return found
        # A language may write methods apart from their type, in any file of its package.
        files = dict.fromkeys([path, *self._program.resolver.sources.package(path)])
        return found + [Definition(file, method) for file in files for method in self._methods_in(file, symbol.name)]

    def remote_methods(self, kind: Definition, service: str) -> tuple[str, list[Definition]]:
        """A service's name with its package, and the methods by which a class implements it."""
        methods = [member for member in self.members(kind).values() if member.symbol.kind == "method"]
        if declared := remote_service(self._program, service, [method.symbol.name for method in methods]):
            written = (method for method in methods if role_of(method.path) == "source")
            return declared.name, [method for method in written if declared.has(method.symbol.name)]
        own = self.own_members(kind)
        return service, [method for method in methods if method in own and method.symbol.name[:1].isupper()]

    def methods_named(self, kind: Definition, patterns: Iterable[str]) -> list[Definition]:
        is_named = name_test(patterns)
        return [one for name, one in self.members(kind).items() if one.symbol.kind == "method" and is_named(name)]

    def listed_by(self, kind: Definition, name: str) -> list[Definition]:
        """The methods that the texts in one of a class's methods name."""
        lister = self.method(kind, name)
        node = lister and shared_trees(self._program).definition(lister.path, lister.symbol.line, lister.symbol.end)
        return list(filter(None, (self.method(kind, text) for text in texts(node))))

    def field_text(self, kind: Definition, names: Iterable[str]) -> str:
        """What the first of some fields is given."""
        members = self.members(kind) if names else {}
        found = (members[name] for name in names if name in members and members[name].symbol.kind != "method")
        assignments = (shared_trees(self._program).assignment(path, symbol.line) for path, symbol in found)
        return " ".join(next((text for one in assignments if one for text in texts(one.value)), "").split())

    def is_callable(self, kind: Definition) -> bool:
        """Whether it has a method by which any class answers."""
        return any(self._has_any(kind, entry.methods) for entry in self._for_any)

    def limit(self, function: Definition) -> list[str]:
        """The HTTP methods to which a function's decorators limit it."""
        for entry, call in self._decorators(function):
            if isinstance(entry, web.MethodLimit):
                return methods_in(all_given(call, entry.methods)) or entry.method.split()
        return []

    def _extra_actions(self, kind: Definition, extra: web.ExtraActions) -> Iterator[Action]:
        for name, member in self.members(kind).items():
            for call in (call for entry, call in self._decorators(member) if entry is extra):
                address = extra.one if is_true(call.option(extra.is_one)) else extra.all
                default, _, suffix = address.rpartition(" ")
                suffix = suffix.replace("<name>", ir.literal(given(call, extra.path)) or name)
                methods = methods_in(all_given(call, extra.methods)) or [default]
                yield from (Action(method, name, member, suffix) for method in methods)

    def _decorators(self, function: Definition) -> Iterator[tuple[web.Named, ir.Call]]:
        path, symbol = function
        if path not in self._decorated:
            root = self._program.result(SKETCH, path).root
            nodes = (node for node in ir.everything(root) if type(node) is ir.Function) if root else ()
            self._decorated[path] = grouped(nodes, lambda node: [node.line] if node.decorators else [])
        for node in self._decorated[path].get(symbol.line, ()):
            for call in map(as_call, node.decorators):
                resolution = resolved(self._program, path, call.line, ir.dotted(call.callee))
                yield from ((row.entry, call) for row in rows_for(self._known.decorators, resolution))

    def _named_for_methods(self, members: dict[str, Definition]) -> Iterator[Action]:
        """With no pack to go by, the methods that are called `get`, or like `on_get` and are given a request."""
        for name, member in members.items():
            *before, verb = [word.upper() for word in words_of(name)] or [""]
            if verb in web.HTTP_METHODS and member.symbol.kind in ("method", "function") and len(before) < 2:
                answering = self._program.result(SKETCH, member.path).answering
                if (not before and member.symbol.kind == "method") or member.symbol.line in answering:
                    yield Action(verb, name, member)

    def _has_any(self, kind: Definition, names: Iterable[str]) -> bool:
        return any(name in self.members(kind) for name in names)

    def _methods_in(self, path: str, owner: str) -> list[Symbol]:
        if path not in self._by_parent:
            methods = (symbol for symbol in self._program.outline(path).symbols if symbol.kind == "method")
            self._by_parent[path] = grouped(methods, lambda symbol: [symbol.parent])
        return self._by_parent[path].get(owner, [])

    @cached_property
    def _for_any(self) -> list[web.View]:
        return [row.entry for row in self._known.views.rows if not row.entry.names and not row.entry.written]


def shared_views(program: Program, family: str) -> Views:
    return program.remembered((Views, family), lambda: Views(program, frameworks(program.packs, family)))


def starred(patterns: Iterable[str], name: str) -> str:
    """What the `*` stands for in the pattern that a name fits. Without one it is the whole name."""
    for spelling in (last_part(spelling) for pattern in patterns for spelling in spellings(pattern)):
        if spelling.count("*") == 1 and fits(spelling, name):
            start, _, end = spelling.partition("*")
            return name.removeprefix(start).removesuffix(end)
    return name


def nested(path: str, sign: str) -> str:
    """`photos.tags` gives `photos/{photo}/tags`."""
    folder, slash, last = path.rpartition("/")
    *outer, inner = last.split(sign) if sign else [last]
    return folder + slash + "".join(f"{name}/{{{_singular(name)}}}/" for name in outer) + inner


def _singular(path: str) -> str:
    last = re.split(r"[/.]", path.rstrip("/"))[-1].replace("-", "_")
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"ies$", "y", last))

"""What one file may have to say about entry points, as far as its own text shows.

Whether `api.get("/notes", show)` is a route depends on what `api` and `show` are, which other files may decide. So this
analysis only looks for such *candidates*. A file that has any keeps its tree, without the bodies of the functions that
have none. That is small and is cached by content, and `wiring.py` reads it with the resolver at hand.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar, cast

from msgspec.structs import replace

from ..libraries.format import web
from ..libraries.format.names import last_part
from ..libraries.loading import Packs
from ..syntax import ir
from ..syntax.analysis import Analysis, Tree
from . import arguments
from .arguments import as_call, begins_as_url, given, last_name, may_be_handler, receiver_name
from .frameworks import CallEntry, Frameworks, frameworks, name_test, normalised
from .signatures import Receiver, may_take_request, receiver_of, takes_request, type_name

N = TypeVar("N", bound=ir.Node)


class Sketch(NamedTuple):
    root: ir.Child | None = None
    receivers: tuple[Receiver, ...] = ()
    # The lines, in order, of the functions whose parameters allow that they are given a request.
    answering: tuple[int, ...] = ()
    # What the file's imports are called where they come from, if that is something else.
    aliases: dict[str, str] = {}
    # The names that stand for a whole module or for its default export, each with the module.
    modules: dict[str, str] = {}


def _sketch(tree: Tree, packs: Packs) -> Sketch:
    if not tree.family:
        return Sketch()
    known, nodes = frameworks(packs, tree.family), defaultdict[type[ir.Node], list[Any]](list)
    for node in ir.everything(tree.root):
        nodes[type(node)].append(node)
    functions: list[ir.Function] = sorted(nodes[ir.Function], key=lambda function: function.line)
    answering = [function for function in functions if may_take_request(function, known)]
    receivers = (function for function in answering if function.name and takes_request(function, known))
    candidates = _Candidates(known, nodes)
    is_kept = bool(candidates.found) or has_directive(tree.root, known.files)
    return Sketch(
        _Pruner(candidates.found).copy(tree.root) if is_kept else None,
        tuple(map(receiver_of, receivers)),
        tuple(function.line for function in answering),
        candidates.aliases if is_kept else {},
        _modules(nodes[ir.Import]) if is_kept else {},
    )


SKETCH = Analysis("sketch", Sketch, _sketch, takes_packs=True)


def has_directive(root: ir.Node, entries: Iterable[web.FileRoutes]) -> bool:
    while type(root) is ir.Group and root.items:
        root = root.items[0]
    return type(root) is ir.Text and any(entry.directive and entry.directive == ir.literal(root) for entry in entries)


def named_route(call: ir.Call) -> ir.Node | None:
    """What a decorator that no pack knows is given under a keyword such as `route_name`."""
    pairs = (argument for argument in call.arguments if type(argument) is ir.Pair)
    return next((pair.value for pair in pairs if pair.key.startswith("route") and ir.literal(pair.value)), None)


def is_procedure(node: ir.Node, known: Frameworks) -> bool:
    if type(node) is not ir.Call or last_name(node.callee) not in known.procedures:
        return False
    return any(map(known.is_builder, ir.dotted(node.callee).split(".")[:2]))


def is_procedure_router(call: ir.Call, known: Frameworks) -> bool:
    return last_name(call.callee) in known.procedure_routers and list(map(type, call.arguments)) == [ir.Record]


class _Candidates:
    def __init__(self, known: Frameworks, nodes: dict[type[ir.Node], list[Any]]) -> None:
        self._known = known
        self.aliases = _aliases(nodes[ir.Import])
        self._routers: set[str] = set()
        self.found: list[ir.Node] = []
        for assign in nodes[ir.Assign]:
            self._assignment(assign)
        for function in nodes[ir.Function]:
            self._function(function)
        for call in nodes[ir.Call]:
            self._call(call)
        self.found += filter(self._is_class, nodes[ir.Type])
        self.found += filter(self._is_pair, nodes[ir.Pair])
        self.found += [row for row in nodes[ir.Items] if arguments.pairing(row.items, known)]
        self.found += [row for row in nodes[ir.Record] if arguments.pairing(arguments.keyed_items(row), known)]
        passed_on = [one for one in nodes[ir.Import] if one.is_export]
        if nodes[ir.Export] or passed_on:
            is_route = name_test(name for entry in known.files for name in entry.exports if name != "*")
            self.found += [export for export in nodes[ir.Export] if any(map(is_route, export.names))]
            self.found += [one for one in passed_on if any(is_route(name) for name in one.bound if name != "default")]

    def _assignment(self, node: ir.Assign) -> None:
        known, name = self._known, last_name(node.target)
        is_named = name in known.lists or name in known.bundles or name in known.setting_keys
        if is_named or is_procedure(node.value, known) or (name in known.maps and type(node.value) is ir.Record):
            self.found.append(node)
        elif type(node.value) is ir.Call:
            rows = known.calls.ending_in(self._word(node.value.callee))
            if any(isinstance(row.entry, web.Router | web.Group) for row in rows):
                self._routers.add(ir.dotted(node.target))

    def _function(self, node: ir.Function) -> None:
        routers = [parameter for parameter in node.parameters if self._known.pack_of_router(type_name(parameter))]
        self._routers.update(parameter.name for parameter in routers)
        self.found += [node.body] if routers or has_directive(node.body, self._known.files) else []
        self.found += [decorator for decorator in node.decorators if self._is_decorator(as_call(decorator))]

    def _is_class(self, node: ir.Type) -> bool:
        known = self._known
        if any(self._is_decorator(as_call(decorator)) for decorator in node.decorators):
            return True
        marks = [*node.bases, *node.supertypes, *(ir.dotted(as_call(mark).callee) for mark in node.decorators)]
        if any(known.services.ending_in(last_part(mark.lstrip("*").partition("[")[0])) for mark in marks):
            return True
        methods = (method for method in node.body.children() if type(method) is ir.Function)
        return bool(marks) and any(known.is_service_method(method.name) for method in methods)

    def _is_pair(self, node: ir.Pair) -> bool:
        if node.key in self._known.setting_keys or (node.key in self._known.maps and type(node.value) is ir.Record):
            return True
        if (node.key, last_name(node.value)) in self._known.providers:
            return True
        is_row = node.key[:1] == "/" and may_be_handler(node.value)
        return is_row or is_procedure(node.value, self._known)

    def _is_decorator(self, call: ir.Call) -> bool:
        text = ir.literal(next(iter(call.positional), None))
        if (text and arguments.is_url(text)) or named_route(call):
            return True
        return any(
            not isinstance(entry, web.Registration) or entry.kind != "route" or entry.relative or not text
            for entry, _, _ in self._known.decorators.ending_in(self._word(call.callee))
        )

    def _call(self, call: ir.Call) -> None:
        known, callee = self._known, call.callee
        entries = self._entries(call) if known.calls.ending_in(self._word(callee)) else []
        if entries:
            self.found.append(call)
            # It may do nothing but hand its router on.
            if any(isinstance(entry, web.Group | web.Mount) for entry in entries):
                self.found += [argument.body for argument in call.arguments if type(argument) is ir.Function]
        elif is_procedure_router(call, known) or (known.bundles and ir.dotted(callee) in known.bundles):
            self.found.append(call)
        elif type(callee) is ir.Call and len(call.arguments) == 1:
            self.found += [call] if self._is_decorator(callee) else []
        elif arguments.pairing(call.arguments, known) and not self._is_request(call):
            self.found.append(call)

    def _entries(self, call: ir.Call) -> list[CallEntry]:
        table, word, chain = self._known.calls, self._word(call.callee), ir.dotted(call.callee)
        is_member = type(call.callee) is ir.Member
        owner = chain.rpartition(".")[0].rpartition(".")[2]
        spelling = f"{self.aliases.get(owner, owner)}.{word}" if is_member else word
        found = [row.entry for row in table.qualified(spelling)]
        found += [row.entry for row in table.written(chain) if not _is_plain_router(row.entry, call)]
        # The methods of an object whose type only the resolver knows.
        found += [
            entry
            for entry, _, is_own in table.ending_in(word)
            if entry.names and (is_own or (isinstance(entry, web.Registration) and entry.kind != "route"))
        ]
        if is_member and (members := table.members(word)) and not self._is_request(call):
            receiver, has_url = receiver_name(chain), any(map(begins_as_url, call.arguments))
            is_router = receiver in self._routers or self._is_router(receiver.rpartition(".")[2])
            found += [
                entry
                for entry, _, _ in members
                if has_url or is_router or (isinstance(entry, web.OnRouter) and entry.any_receiver)
            ]
        return [entry for entry in found if not isinstance(entry, web.Registration) or _may_register(entry, call)]

    def _is_router(self, name: str) -> bool:
        return self._known.is_router_variable(name) or bool(self._known.pack_of_current(name))

    def _is_request(self, call: ir.Call) -> bool:
        return self._known.is_client("", receiver_name(ir.dotted(call.callee)))

    def _word(self, callee: ir.Node) -> str:
        return self.aliases.get(callee.id, callee.id) if type(callee) is ir.Name else last_name(callee)


def _aliases(imports: list[ir.Import]) -> dict[str, str]:
    bound = ((name, own or last_part(normalised(one.module))) for one in imports for name, own in one.bound.items())
    return {name: original for name, original in bound if name != original}


def _modules(imports: list[ir.Import]) -> dict[str, str]:
    return {name: one.module for one in imports for name, own in one.bound.items() if not own or name == one.default}


def _is_plain_router(entry: CallEntry, call: ir.Call) -> bool:
    """Pages have routers too. One with no prefix and no layers matters only where routes are put on it."""
    return isinstance(entry, web.Router) and given(call, (*entry.prefix, *entry.layers)) is None


def _may_register(entry: web.Registration, call: ir.Call) -> bool:
    handler, path = given(call, entry.handler), given(call, entry.path)
    if entry.kind != "route" or not entry.path or (entry.options and path is None):
        return may_be_handler(handler) or (entry.takes_map and handler is not None)
    if handler is None or path is None or handler is path:
        return False
    text = ir.literal(path)
    return entry.relative or text in (None, "", "*") or begins_as_url(path)


class _Pruner:
    def __init__(self, candidates: list[ir.Node]) -> None:
        self._kept = set(map(id, candidates))
        self._lines = sorted(candidate.line for candidate in candidates)

    def copy(self, node: N) -> N:
        if type(node) is ir.Name or type(node) is ir.Constant:
            return node
        changed: dict[str, object] = {}
        for name in node.__struct_fields__:
            value = getattr(node, name)
            if name == "body" and type(node) is ir.Function and not self._has_candidate(node):
                changed[name] = ir.Group(node.line, [])
            elif isinstance(value, ir.Node):
                changed[name] = self.copy(value)
            elif isinstance(value, list):
                items = cast("list[object]", value)
                changed[name] = [self.copy(item) if isinstance(item, ir.Node) else item for item in items]
        return replace(node, **changed)

    def _has_candidate(self, function: ir.Function) -> bool:
        first = bisect_left(self._lines, min(function.line, function.body.line))
        is_near = first < len(self._lines) and self._lines[first] <= function.end
        return is_near and not self._kept.isdisjoint(map(id, ir.everything(function.body)))

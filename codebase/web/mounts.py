"""Reading one file's routers, groups, middleware and mounts. `registrations.py` adds the entry points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Generic, Literal, NamedTuple

from msgspec.structs import replace

from ..files.families import family_of
from ..libraries.format import web
from ..program import Program
from ..syntax import ir
from .arguments import (
    all_given,
    begins_as_url,
    chained,
    given,
    is_true,
    is_url,
    last_name,
    listed,
    may_be_handler,
    methods_in,
    pattern_of,
    receiver_name,
    split_method,
    texts,
)
from .frameworks import CallEntry, E, Table, frameworks
from .inline_checks import InlineChecks
from .layers import Layer, is_carrier, layers_in
from .meanings import resolved, rows_for, text_of
from .routers import DEFAULT_EXPORTS, LATEST, OWN_FIELD, TOP, Link, LinkKind, Mount, Router, Wiring, joined
from .selectors import selectors_in
from .signatures import type_name
from .sketch import SKETCH, is_procedure_router
from .trees import shared_trees
from .unrolling import unrolled

_IN_DEVELOPMENT = re.compile(r"(?i)^([\w.]+\.)?debug$|== (dev|development|local)$|!= prod(uction)?$")
_NAMES_PREFIX = re.compile(r"(?i)(prefix|path|base|url)$")
_FORMAT = re.compile(r"%[sdv]")
_KEYWORD = re.compile(r"<(\w+)>")
_EXTENDS_LIST = frozenset({"append", "extend", "insert", "push"})
# What is called on a result that is waited for.
_TAKES_RESULT = frozenset({"then", "catch", "subscribe", "pipe"})
_NO_RESULT = frozenset({"_", "err"})
_DEEPEST = 4
# Loops over tables may be nested.
_MOST_COPIES = 1000


class Match(NamedTuple, Generic[E]):
    entry: E
    pack: str
    # Whether the callee is known to be the entry's, is only spelled so, or has a receiver of which nothing is known.
    certainty: Literal["sure", "spelled", "unknown"]
    is_member: bool = False


@dataclass(eq=False)
class Scope:
    # That of the function that holds it.
    line: int
    outer: "Scope | None" = None
    # Each local variable, with its router if it holds one.
    routers: dict[str, Router | None] = field(default_factory=dict[str, Router | None])
    parameters: set[str] = field(default_factory=set[str])
    # What was assigned to each, with the line on which that ended.
    values: dict[str, list[tuple[int, ir.Node]]] = field(default_factory=dict[str, list[tuple[int, ir.Node]]])
    own_object: str = "self"

    def holder(self, name: str) -> "Scope | None":
        return self if name in self.routers else self.outer.holder(name) if self.outer else None


class MountReader:
    def __init__(self, program: Program, path: str) -> None:
        self.program, self.path, self.known = program, path, frameworks(program.packs, family_of(path))
        self.wiring, self.top = Wiring(), Scope(TOP)
        self.scope, self.around = self.top, Router()
        # The name of the class that is being read.
        self.owner: str = ""
        # It marks what is mounted in a branch that production does not take.
        self.branch: list[Layer] = []
        self._aliases = program.result(SKETCH, path).aliases
        self._imported = self.known.imported_among(entry.module for entry in program.facts(path).imports)
        self._values: dict[int, Router | None] = {}
        # Nodes are remembered by their ids, so copies have to stay alive.
        self._unrolled: list[ir.Node] = []
        self._inline = InlineChecks(program, path, self.known)
        self._application: Router | None = None
        self.bind("", self.around, self.top)

    def register(
        self, match: Match[web.Registration], call: ir.Call, owner: Router | None, *, is_used: bool
    ) -> Router | None:
        raise NotImplementedError

    def infer(self, node: ir.Call | ir.Items | ir.Pair, owner: Router | None) -> Router | None:
        raise NotImplementedError

    def define(self, node: ir.Definition) -> None:
        raise NotImplementedError

    def keyed(self, name: str, node: ir.Pair | ir.Assign) -> None:
        """Something that stands under a name, as a procedure does."""
        raise NotImplementedError

    # Expressions

    def read(self, node: ir.Node, *, is_used: bool = True) -> Router | None:
        """Return the router that an expression gives. Each node takes effect once, however often it is asked for."""
        if id(node) in self._values:
            return self._values[id(node)]
        router = None
        match node:
            case ir.Call() | ir.Loop() if len(self._unrolled) < _MOST_COPIES and (
                bodies := unrolled(node, self.earlier)
            ):
                self._unrolled += bodies
                for body in bodies:
                    self.read(body, is_used=False)
            case ir.Call():
                router = self._call(node, is_used=is_used)
            case ir.Name() | ir.Member():
                return self._held(node)
            case ir.Spread(items=[only]):
                router = self.read(only)
            case ir.Items() | ir.Operation(operator="+"):
                router = self._collection(node)
            case ir.Group(items=[ir.Assign(target=ir.Name(id=name)), *_]) if name.endswith(ir.CHAIN_SO_FAR):
                for item in node.items:
                    router = self.read(item, is_used=False)
            case ir.Definition():
                self.define(node)
            case ir.Default(items=[only]):
                if exported := self.read(only, is_used=False):
                    self.bind(DEFAULT_EXPORTS[0], exported, self.top)
            case ir.Group():
                for item in node.items:
                    self.read(item, is_used=False)
            case _:
                router = self._statement(node)
        self._values[id(node)] = router
        return router

    def _statement(self, node: ir.Node) -> Router | None:
        match node:
            case ir.Assign():
                self._assign(node)
            case ir.Pair():
                self._note(node.key, node)
                return self.infer(node, None)
            case ir.Exit() if router := self.read(node.value):
                self.wiring.routers.setdefault(self.scope.line, {})[f"return {node.line}"] = router
            case ir.Import() if self.around.mounts:
                self.link("module", node.module, node.line, self.mount_on(self.around, node.line))
            case ir.Loop(item=ir.Name(id=name)):
                self.scope.routers[name] = self.read(node.source)
                self.scope.values[name] = [(0, node.source)] if type(node.source) in (ir.Items, ir.Name) else []
                self.read(node.body, is_used=False)
            case ir.Loop(item=ir.Items(items=[ir.Name(), ir.Name(id=name)])):
                self.scope.routers[name] = None
                self.read(node.source, is_used=False)
                self.read(node.body, is_used=False)
            case ir.Branch() if _IN_DEVELOPMENT.search(_spelled(node.test)):
                outer, self.branch = self.branch, [Layer("in development", self.path, node.line)]
                self.read(node.then, is_used=False)
                self.branch = outer
                self.read(node.otherwise, is_used=False)
            case _:
                for child in node.children():
                    self.read(child, is_used=False)
        return None

    def _held(self, node: ir.Name | ir.Member) -> Router | None:
        name = self._variable(node)
        if holder := self.scope.holder(name):
            return holder.routers[name]
        if isinstance(node, ir.Member):
            owner = self.read(node.owner)
            return owner if node.name in self.known.same_router else None
        if pack := self.known.pack_of_current(self._aliases.get(name, name)):
            self.around.pack = pack
            return self.around
        return None

    def _collection(self, node: ir.Items | ir.Operation) -> Router | None:
        """A list that holds a route, or another such list, is a router."""
        if isinstance(node, ir.Items) and (row := self.infer(node, None)):
            return row
        has_routes = False
        for item in node.children():
            router = self.read(item)
            has_routes |= router is not None and (router.role == "list" or _is_loose(router, item))
        if not has_routes:
            return None
        collected = Router(role="list")
        for item in node.children():
            self.mount(item, self.mount_on(collected, item.line))
        return collected

    def _assign(self, node: ir.Assign) -> None:
        if type(node.target) is ir.Items and isinstance(node.value, ir.Call):
            # Any of a call's several results may be the router or the handler.
            for target in (item for item in node.target.items if isinstance(item, ir.Name | ir.Member)):
                if last_name(target) not in _NO_RESULT:
                    self._assign(replace(node, target=target))
            self.read(node.value)
            return
        name, word = self._variable(node.target), last_name(node.target)
        self._note(name, node)
        if isinstance(node.target, ir.Member) and isinstance(node.target.owner, ir.Call):
            # A field of the route that the call makes.
            self.read(node.target.owner, is_used=False)
        if word in self.known.bundles and isinstance(node.value, ir.Items):
            self._bundle(node.value)
        router = self.read(node.value, is_used=not ir.is_temporary(name))
        is_outer = "." in name or (node.extends and self.scope.holder(name))
        scope = (self.scope.holder(name) or self.top) if is_outer else self.scope
        earlier = scope.routers.get(name)
        is_list = word in self.known.lists or (earlier is not None and earlier.role == "list" and node.extends)
        if is_list and (node.extends or router is None or router.role != "list"):
            router = earlier if node.extends and earlier else Router(role="list")
            self.mount(node.value, self.mount_on(router, node.line))
        if router is None:
            if "." not in name:
                scope.values.setdefault(name, []).append((node.end or node.line, node.value))
                scope.routers |= {} if scope is self.top or earlier else {name: None}
            return
        if router.role == "list" and isinstance(node.value, ir.Call) and "." not in name:
            scope.values.setdefault(name, []).append((node.end or node.line, node.value))
        is_continued = earlier is not None and (earlier.role == "list" or name in self.wiring.borrowed)
        if earlier and is_continued and earlier is not router and not earlier.mounts:
            earlier.mounts.append(Mount(router, self.path, LATEST))
        self.bind(name, router, scope)
        if self.owner and scope.line == TOP and scope is not self.top:
            self.bind(OWN_FIELD + name, router, self.top)

    def _bundle(self, names: ir.Node) -> None:
        pairs = (pair for pair in names.children() if isinstance(pair, ir.Pair))
        self.wiring.bundles |= {pair.key: self.layers(pair.value) for pair in pairs}

    def _note(self, name: str, node: ir.Pair | ir.Assign) -> None:
        if name in self.known.setting_keys:
            self.wiring.settings.setdefault(name, []).extend(self.layers(node.value))
        self.keyed(name, node)

    # Calls

    def _call(self, call: ir.Call, *, is_used: bool) -> Router | None:
        callee, owner = call.callee, None
        if is_procedure_router(call, self.known):
            return self.infer(call, None)
        if isinstance(callee, ir.Member):
            owner = self.read(callee.owner, is_used=callee.name in _TAKES_RESULT)
            if callee.name in _EXTENDS_LIST and self._extends_list(call, callee.owner, owner):
                return None
        if self.known.bundles and call.arguments and ir.dotted(callee) in self.known.bundles:
            name = ir.literal(call.arguments[0])
            self._bundle(
                ir.Items(call.line, [ir.Pair(call.line, name, call.arguments[-1])]) if name else call.arguments[0]
            )
            return owner
        for match in self.matches(self.known.calls, call, owner):
            if router := self._apply(match, call, owner, is_used=is_used):
                for argument in call.arguments:
                    self.read(argument)
                if isinstance(match.entry, web.Registration) and match.entry.chains and router.mounts:
                    return router.mounts[0].parent
                return router
        inferred = None if is_used and _wraps_handler(call) else self.infer(call, owner)
        return inferred or self._pass(call, owner, is_used=is_used)

    def matches(self, table: Table[E], call: ir.Call, owner: Router | None) -> Iterator[Match[E]]:
        """The entries that a call may be, the likeliest first."""
        word, is_member = last_name(call.callee), isinstance(call.callee, ir.Member)
        if not table.ending_in(word if is_member else self._aliases.get(word, word)):
            return
        chain = ir.dotted(call.callee)
        resolution = resolved(self.program, self.path, call.line, chain)
        yield from (Match(row.entry, row.pack, "sure") for row in rows_for(table, resolution))
        pack = (owner.pack if owner else "") or self.known.pack_of_router(resolution.library.rpartition(".")[0])
        receiver = receiver_name(chain)
        if not pack and self.known.is_client(resolution.library, receiver):
            return
        is_router = owner is not None or self.known.is_router_variable(receiver.rpartition(".")[2])
        rows = table.members(word) if is_member else []
        for entry, own, is_own in sorted(rows, key=lambda row: self._preference(row.pack, pack)):
            is_spelled = is_router or is_own or (isinstance(entry, web.OnRouter) and entry.any_receiver)
            yield Match(entry, pack or own, "sure" if pack else "spelled" if is_spelled else "unknown", is_member=True)
        yield from (Match(row.entry, row.pack, "spelled") for row in table.written(chain))

    def _preference(self, pack: str, wanted: str) -> tuple[bool, ...]:
        return pack != wanted, pack not in self._imported, pack not in self.known.standard

    def _apply(self, match: Match[CallEntry], call: ir.Call, owner: Router | None, *, is_used: bool) -> Router | None:
        entry = match.entry
        if isinstance(entry, web.Registration):
            return self.register(Match(entry, *match[1:]), call, owner, is_used=is_used)
        if match.certainty == "unknown" and not any(map(begins_as_url, call.arguments)):
            return None
        if isinstance(entry, web.Router):
            return None if owner else self._make(entry, match, call, is_used=is_used)
        if isinstance(entry, web.Group):
            return self._group(entry, match, call, owner)
        if isinstance(entry, web.Middleware):
            return self._middleware(entry, match, call, owner)
        return self._mounting(entry, match, call, owner)

    def _make(self, entry: web.Router, match: Match[CallEntry], call: ir.Call, *, is_used: bool) -> Router | None:
        chain = ir.dotted(call.callee)
        router = Router(self.text(given(call, entry.prefix)), self.layers(*all_given(call, entry.layers)))
        if match.certainty == "sure":
            router.pack = match.pack
        elif (own := self.program.resolver.definition(self.path, call.line, chain)) and own.symbol.kind != "class":
            if not is_used or any(map(self.read, call.arguments)):
                return None
            self.link("name", chain, call.line, self.mount_on(router, LATEST))
        elif own and (kind := shared_trees(self.program).definition(own.path, own.symbol.line, own.symbol.end)):
            # A subclass may give every router of its kind the same dependencies.
            carriers = (node for node in ir.walk(kind) if isinstance(node, ir.Call) and is_carrier(node, self.known))
            router.layers += layers_in(carriers, own.path, self.known)
        if entry.suffix:
            before = self.read(node) if (node := given(call, entry.after)) else None
            suffix = _KEYWORD.sub(lambda word: self.text(call.option(word[1])), entry.suffix)
            router.prefix = joined(before.prefix if before else "", router.prefix, suffix)
        for held in all_given(call, entry.holds):
            self.mount(held, self.mount_on(router, call.line))
        for parent in all_given(call, entry.on)[:1]:
            if isinstance(parent, ir.Name | ir.Member):
                router.mounts.append(self.mount_on(self.router_named(parent), call.line))
        return router

    def _group(self, entry: web.Group, match: Match[CallEntry], call: ir.Call, owner: Router | None) -> Router | None:
        prefix, url, body = given(call, entry.prefix), given(call, entry.path), given(call, entry.body)
        if isinstance(prefix, ir.Function | ir.Record):
            prefix = None
        if body is prefix or (isinstance(body, ir.Items | ir.Text) and not entry.takes_files):
            body = None
        has_url = any(map(begins_as_url, call.positional[:1])) and not entry.takes_files
        if (has_url and not (prefix or url)) or (entry.path and len(call.positional) != 1):
            return None
        if isinstance(url, ir.Record):
            return None
        if entry.body and entry.layers and not entry.takes_files and not isinstance(body, ir.Function):
            body = None
        is_changed = owner is not None and not (body or url) and owner.role in ("route", "complete")
        if owner and is_changed and not (prefix and owner.role == "route"):
            router = owner
        elif entry.in_place:
            router = self.receiver(match, call, owner)
        else:
            parent = self.receiver(match, call, owner)
            router = Router("", [], [Mount(parent, self.path, call.line)], parent.pack)
            router.url, router.methods, router.controller = parent.url, [*parent.methods], parent.controller
            router.namespace = parent.namespace
        router.prefix = (self.text(prefix) if prefix else entry.default_prefix) or router.prefix
        router.namespace = "\\".join(filter(None, [router.namespace, *texts(*all_given(call, entry.namespace))]))
        router.layers += [Layer(last_name(call.callee), self.path, call.line)] if entry.is_layer else []
        router.url = self.text(url) if url else router.url
        router.layers += self.layers(*all_given(call, entry.layers, prefix, body))
        router.methods += methods_in(all_given(call, entry.methods))
        router.without += [layer.name for layer in self.layers(*all_given(call, entry.without))]
        router.only += texts(*all_given(call, entry.only))
        router.skips += texts(*all_given(call, entry.skips))
        for controller in self.layers(*all_given(call, entry.controller))[:1]:
            router.controller = controller.name
        if isinstance(body, ir.Function):
            self._within(router, body, receiver_name(ir.dotted(call.callee)))
            router.role = "complete"
        elif body and entry.takes_files:
            for file in texts(body):
                self.link("file", file, call.line, self.mount_on(router, call.line))
        elif body:
            self.mount(body, self.mount_on(router, call.line))
        return router

    def _middleware(
        self, entry: web.Middleware, match: Match[CallEntry], call: ir.Call, owner: Router | None
    ) -> Router | None:
        if entry.selects:
            return self._select(entry, call)
        first = given(call, entry.under) if len(call.positional) > 1 else None
        under = first if first and self._is_prefix(first) else None
        nodes, prefixes = all_given(call, entry.layers, under), list(map(self.text, listed([under] if under else [])))
        if entry.holds_for == "its class":
            own = Router("", self.layers(*nodes), role="route")
            own.only, own.skips = texts(*all_given(call, entry.only)), texts(*all_given(call, entry.skips))
            self.wiring.own.setdefault(self.owner, []).append(own)
            return own
        if owner and owner.role == "complete":
            owner.layers += self.layers(*nodes)
            return owner
        if entry.holds_for == "all controllers":
            self.wiring.before_controllers += self.layers(*nodes)
            return Router()
        match = match._replace(is_member=match.is_member or owner is not None)
        parent = self.receiver(match, call, owner)
        since = call.line if entry.holds_for == "later routes" else 0
        for prefix, node in product(prefixes or [""], nodes):
            if not (entry.mounts and self.read(node)):
                parent.layers += [layer._replace(under=prefix, since=since) for layer in self.layers(node)]
            if entry.mounts and not isinstance(node, ir.Function):
                self.mount(node, self.mount_on(parent, call.line, prefix))
        return parent

    def _select(self, entry: web.Middleware, call: ir.Call) -> Router:
        only = selectors_in(all_given(call, entry.selects), self.text, are_prefixes=True)
        spared = (node for link in chained(call, entry.spared_by) for node in link.positional)
        spares = selectors_in(spared, self.text, are_prefixes=False)
        layers = self.layers(*(node for link in chained(call, entry.given_to) for node in link.positional))
        self.wiring.before_controllers += [layer._replace(only=only, spares=spares) for layer in layers]
        return Router()

    def _mounting(
        self, entry: web.Mount, match: Match[CallEntry], call: ir.Call, owner: Router | None
    ) -> Router | None:
        prefix, layers = given(call, entry.prefix), self.layers(*all_given(call, entry.layers))
        if entry.versions_if:
            if any(last_name(part) == entry.versions_if for part in ir.walk(call)) or not call.arguments:
                self.wiring.version = self.text(given(call, entry.version))
            return Router()
        if entry.folder:
            if not (folder := self._folder(given(call, entry.folder))):
                return None
            # The prefix stands among the options that are passed on to each file.
            pairs = (part for part in ir.walk(call) if isinstance(part, ir.Pair) and part.key in entry.prefix)
            parent = self.receiver(match, call, owner)
            mount = self.mount_on(parent, call.line, self.text(next((pair.value for pair in pairs), None)))
            is_flat = any(not is_true(node) for node in all_given(call, entry.names_folders))
            self.wiring.links.append(Link("plugins", folder, call.line, mount, hooks=entry.hooks, is_flat=is_flat))
            return parent
        if entry.controllers:
            application = self._all_controllers(call.line)
            application.prefix = self.text(prefix)
            excluded = selectors_in(all_given(call, entry.excludes), self.text, are_prefixes=False)
            application.unprefixed = tuple(split_method(one)[1] for one in excluded)
            return application
        if isinstance(onto := given(call, entry.onto), ir.Name | ir.Member):
            own = self.receiver(match, call, owner)
            own.mounts.append(self.mount_on(self.router_named(onto), call.line))
            return own
        if not (inner := all_given(call, entry.router, prefix)):
            return None
        parent = self.receiver(match, call, owner) if match.is_member else Router(role="list")
        mount = self.mount_on(parent, call.line, self.text(prefix), *layers)
        for node in inner if web.REST in entry.router else inner[:1]:
            self.mount(node, mount._replace(replaces_prefix=entry.replaces_prefix), takes_modules=entry.takes_modules)
        return parent

    def _folder(self, node: ir.Node | None) -> str:
        """Its path from the file's own folder, however that is joined to it."""
        return "/".join(part.strip("/") for part in texts((node and self.earlier(node)) or node))

    def _pass(self, call: ir.Call, owner: Router | None, *, is_used: bool) -> Router | None:
        """A function that is given a router adds routes to it or wraps it. One that is given routes keeps them."""
        callee, passed, loose = call.callee, list[Router](), list[Router]()
        if not isinstance(callee, ir.Member | ir.Name):
            self.read(callee)
        for argument in call.arguments:
            if router := self.read(argument):
                (loose if _is_loose(router, argument) else passed).append(router)
        if loose:
            parent = owner if owner and owner.role != "route" else Router(role="list")
            for router in loose:
                router.mounts.append(self.mount_on(parent, call.line))
            return parent
        routers = [router for router in passed if router.role != "list"]
        for rank, router in enumerate(routers):
            kind, name = ("module", callee.module) if isinstance(callee, ir.Import) else ("call", ir.dotted(callee))
            mount = self.mount_on(router, call.line)
            self.wiring.links.append(Link(kind, name, call.line, mount, rank=(rank, len(routers))))
        if is_used and len(passed) == len(call.arguments) == 1:
            passed[0].layers.append(Layer(ir.dotted(callee), self.path, call.line))
            return passed[0]
        return owner

    def _extends_list(self, call: ir.Call, variable: ir.Node, owner: Router | None) -> bool:
        if owner is None:
            routers = ((self.read(argument), argument) for argument in call.arguments)
            if not any(router and _is_loose(router, argument) for router, argument in routers):
                return False
            owner, name = Router(role="list"), self._variable(variable)
            self.bind(name, owner, self.scope.holder(name) or self.top)
        if owner.role == "list":
            for argument in call.arguments:
                self.mount(argument, self.mount_on(owner, call.line))
        return owner.role == "list"

    # Mounts

    def mount(
        self,
        node: ir.Node,
        mount: Mount,
        instead_of: Router | None = None,
        *,
        takes_modules: bool = False,
        depth: int = 0,
    ) -> None:
        if isinstance(node, ir.Function):
            self._within(Router(mounts=[mount], pack=mount.parent.pack), node, "")
        elif router := self.read(node):
            router.mounts += [] if router is mount.parent else [mount]
        elif isinstance(node, ir.Items | ir.Operation | ir.Spread | ir.Branch):
            # A text after the routes is their namespace.
            for at, item in enumerate(node.children()):
                self.mount(item, mount, takes_modules=takes_modules and not at, depth=depth)
        elif isinstance(node, ir.Import):
            self.link("module", node.module, node.line, mount)
        elif isinstance(node, ir.Text) and takes_modules:
            self.link("module", self.text(node).replace(".", "/"), node.line, mount)
        elif depth < _DEEPEST and (earlier := self.earlier(node)):
            self.mount(earlier, mount, instead_of, takes_modules=takes_modules, depth=depth + 1)
        elif isinstance(node, ir.Name | ir.Member | ir.Call):
            self.wiring.links.append(Link("name", ir.dotted(node).removesuffix("()"), node.line, mount, instead_of))
            if isinstance(node, ir.Call):
                for wrapped in node.positional[-1:]:
                    if isinstance(wrapped, ir.Name | ir.Member | ir.Call) and not self.read(wrapped):
                        behind = mount._replace(layers=(*mount.layers, *self.layers(node)))
                        self.mount(wrapped, behind, instead_of, depth=depth)

    def mount_on(self, parent: Router, line: int, prefix: str = "", *layers: Layer) -> Mount:
        return Mount(parent, self.path, line, prefix, (*self.branch, *layers))

    def link(self, kind: LinkKind, name: str, line: int, mount: Mount) -> None:
        self.wiring.links.append(Link(kind, name, line, mount))

    def _all_controllers(self, line: int) -> Router:
        if self._application is None:
            self._application = Router()
            self.link("controllers", "", line, Mount(self._application, self.path, line))
        return self._application

    # Variables

    def enter(self, function: ir.Function, first: Router | None = None) -> Scope:
        """A new scope with a function's parameters. A closure's routers belong to the function around it."""
        is_apart = first is None and (function.name or self.scope.line == TOP)
        line, own = function.line if is_apart else self.scope.line, function.receiver or self.scope.own_object
        scope = Scope(line, self.scope, own_object=own)
        for parameter in function.parameters:
            scope.parameters.add(parameter.name)
            scope.routers[parameter.name] = None
            if first and parameter is function.parameters[0]:
                scope.routers[parameter.name] = first
            elif self.known.pack_of_router(written := type_name(parameter)):
                library = resolved(self.program, self.path, parameter.line, written).library
                self.bind(parameter.name, Router(pack=self.known.pack_of_router(library), role="parameter"), scope)
        return scope

    def _within(self, router: Router, function: ir.Function, receiver: str) -> None:
        outer = self.around, self.scope
        self.around, self.scope = router, self.enter(function, router)
        if receiver and not function.parameters and self.scope.holder(receiver):
            self.scope.routers[receiver] = router
        self._values[id(function)] = None
        self.read(function.body)
        self.around, self.scope = outer

    def receiver(self, match: Match[web.Named], call: ir.Call, owner: Router | None) -> Router:
        """The router on which a call registers."""
        if not match.is_member or not isinstance(call.callee, ir.Member):
            return self.around
        router = owner or self.router_named(call.callee.owner)
        if router.role == "route" and router.mounts:
            router = router.mounts[0].parent
        if match.certainty == "sure":
            router.pack = router.pack or match.pack
        return router

    def router_named(self, node: ir.Node) -> Router:
        """One that the file does not make is a parameter, or is borrowed from another file."""
        if router := self.read(node):
            return router
        if isinstance(node, ir.Member) and node.name in self.known.same_router and self.is_local(node.owner):
            return self.router_named(node.owner)
        name, router = self._variable(node), Router()
        if holder := self.scope.holder(name):
            router.role = "parameter" if name in holder.parameters else "router"
            self.bind(name, router, holder)
        elif "(" not in name and "?" not in name:
            self.wiring.borrowed.setdefault(name, node.line)
            self.bind(name, router, self.top)
        return router

    def bind(self, name: str, router: Router, scope: Scope) -> None:
        scope.routers[name] = self.wiring.routers.setdefault(scope.line, {})[name] = router
        if router.role == "parameter" and name in scope.parameters:
            router.position = list(scope.routers).index(name)

    def is_local(self, node: ir.Node) -> bool:
        name = self._variable(node)
        return name != "this" and self.scope.holder(name) not in (None, self.top)

    def earlier(self, node: ir.Node) -> ir.Node | None:
        """What a variable was last given above a line."""
        scope = (self.scope.holder(node.id) or self.top) if isinstance(node, ir.Name) else None
        values = scope.values.get(ir.dotted(node), []) if scope else []
        return next((value for end, value in reversed(values) if end < node.line), None)

    def _variable(self, node: ir.Node) -> str:
        """A field has one name in all methods."""
        head, dot, rest = ir.dotted(node).partition(".")
        return f"this{dot}{rest}" if head == self.scope.own_object else head + dot + rest

    # Texts and layers

    def layers(self, *nodes: ir.Node) -> list[Layer]:
        found: list[Layer] = []
        for node in listed(nodes):
            if isinstance(node, ir.Function):
                found += self._inline.of(node.line, node.end)
            else:
                found += self._configured(node) or layers_in([node], self.path, self.known, self.earlier)
        return found

    def _configured(self, node: ir.Node) -> list[Layer]:
        """A variable that holds a library's guard, whose options may turn it off or spare some paths."""
        if not (self.known.unless and isinstance(node, ir.Name | ir.Member)):
            return []
        name = ir.dotted(node)
        holders = (found.path for found in resolved(self.program, self.path, node.line, name).known)
        files = {*holders, *self._files_of(name), *([self.path] if self.earlier(node) else [])}
        modules = (entry.module for file in sorted(files) for entry in self.program.facts(file).imports)
        if not (rows := [row for module in modules for row in self.known.guards.qualified(module)]):
            return []
        value, path = self.value_of(node)
        made = layers_in([value], path, self.known)[:1] if isinstance(value, ir.Call) else []
        own = Layer(name, self.path, node.line)
        return [own._replace(spares=("/*",) if rows[0].entry.unless in one.switches else one.spares) for one in made]

    def _files_of(self, name: str) -> list[str]:
        """Those of the module that a name stands for, as a whole or by its default export."""
        module = self.program.result(SKETCH, self.path).modules.get(name)
        return self.program.modules.files(self.path, module) if module else []

    def value_of(self, node: ir.Node) -> tuple[ir.Node, str]:
        """What a variable holds, and the file in which that is written. Anything else stands for itself."""
        value, trees = self.earlier(node) or node, shared_trees(self.program)
        if not isinstance(node, ir.Name | ir.Member) or isinstance(value, ir.Call | ir.Items):
            return value, self.path
        for file in self._files_of(ir.dotted(node))[:1]:
            for one in ir.walk(trees.root(file)):
                is_default = isinstance(one, ir.Assign) and ir.dotted(one.target) in DEFAULT_EXPORTS
                if (is_default or isinstance(one, ir.Default)) and isinstance(one.children()[0], ir.Call | ir.Items):
                    return one.children()[0], file
        for file, symbol in resolved(self.program, self.path, node.line, ir.dotted(node)).known[-1:]:
            if assignment := trees.assignment(file, symbol.line):
                return assignment.value, file
        return value, self.path

    def text(self, node: ir.Node | None, depth: int = 0) -> str:
        """With `$name` for what is known only at run time."""
        if node is None or isinstance(node, ir.Constant):
            return pattern_of(node) or ""
        if isinstance(node, ir.Text) or (isinstance(node, ir.Operation) and node.operator == "+"):
            parts = node.parts if isinstance(node, ir.Text) else node.operands
            return "".join(part if isinstance(part, str) else self.text(part, depth) for part in parts)
        if depth < _DEEPEST and isinstance(earlier := self.earlier(node), ir.Text | ir.Operation):
            return self.text(earlier, depth + 1)
        if isinstance(node, ir.Call) and _FORMAT.search(template := ir.literal(given(node, (0,))) or ""):
            values = iter(node.positional[1:])
            return _FORMAT.sub(lambda _: self.text(next(values, None), depth), template)
        name = ir.dotted(node)
        found = (text_of(self.program, one) for one in resolved(self.program, self.path, node.line, name).likely)
        return next((text for text in found if text is not None), f"${name.removesuffix('()')}")

    def _is_prefix(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Name | ir.Member):
            return not self.read(node) and bool(_NAMES_PREFIX.search(last_name(node)) or is_url(self.text(node)))
        if type(node) is ir.Items:
            return bool(node.items) and all(map(begins_as_url, node.items))
        return isinstance(node, ir.Text | ir.Operation) or pattern_of(node) is not None


def _is_loose(router: Router, node: ir.Node) -> bool:
    """Whether an expression makes routes that are on no router yet."""
    return router.role in ("route", "list") and not router.mounts and not isinstance(node, ir.Name | ir.Member)


def _wraps_handler(call: ir.Call) -> bool:
    """In `strip(show, "/notes")` the URL is not where the handler is served."""
    if not isinstance(call.callee, ir.Name) or not call.callee.id[:1].islower() or len(call.positional) < 2:
        return False
    first, second = call.positional[:2]
    return may_be_handler(first) and not methods_in([first]) and begins_as_url(second)


def _spelled(test: ir.Node) -> str:
    if isinstance(test, ir.Operation) and test.operator in ("==", "!="):
        return f" {test.operator} ".join(ir.literal(operand) or ir.dotted(operand) for operand in test.operands)
    return ir.dotted(test)

"""Reading one file's entry points: calls, decorators, rows of tables, classes, procedures and exports."""

from ..files.families import family_of
from ..files.roles import stem_of
from ..libraries.format import web
from ..libraries.format.names import last_part
from ..program import Program
from ..semantic.sources import Definition
from ..syntax import ir
from ..syntax.lookup import lookup
from . import arguments
from .arguments import all_given, as_call, given, is_url, last_name, listed, method_in, methods_in, receiver_name, texts
from .endpoints import Endpoint, EntryKind, Route
from .file_routes import exports_of, middleware_for
from .frameworks import name_test
from .guard_names import purposes_in_front
from .layers import Layer, layers_in
from .meanings import resolved, rows_for
from .mounts import Match, MountReader, Scope
from .routers import LATEST, Mount, Router
from .signatures import may_take_request
from .sketch import has_directive, is_procedure, is_procedure_router, named_route
from .targets import Target, Targets
from .views import Action, nested, shared_views, starred

_PATHS = (ir.Text, ir.Name, ir.Member, ir.Operation, ir.Call)


class RegistrationReader(MountReader):
    def __init__(self, program: Program, path: str) -> None:
        super().__init__(program, path)
        self.targets, self._views = Targets(program, path, self.earlier), shared_views(program, family_of(path))
        # The methods that a decorator on their class has made entry points of.
        self._run: set[Definition] = set()

    # Calls

    def register(
        self, match: Match[web.Registration], call: ir.Call, owner: Router | None, *, is_used: bool
    ) -> Router | None:
        entry = match.entry
        call, described_in = self._with_options(call, entry)
        handler = given(call, entry.handler)
        if handler is None:
            return None
        if entry.kind != "route":
            return self._register_other(match, call, handler, owner)
        if entry.takes_map:
            single = match._replace(entry=entry.model_copy(update={"takes_map": False, "path": (0,), "handler": (1,)}))
            for pair in (pair for pair in handler.children() if isinstance(pair, ir.Pair)):
                row = ir.Call(pair.line, call.callee, [ir.Text(pair.line, [pair.key]), pair.value])
                self.register(single, row, owner, is_used=is_used)
            return owner
        around = owner.mounts[0].parent if owner and owner.role == "route" and owner.mounts else owner
        has_own_url = bool(entry.path) and not (around and around.url is not None)
        paths = _paths(call, entry, handler) if has_own_url else []
        if (has_own_url and not paths) or not (has_own_url or around):
            return None
        if not all(self._is_path(path, match) for path in paths):
            return None
        if entry.relative and _names_the_route(call, paths):
            return None
        urls = [self.text(path) for path in paths] or [(around and around.url) or ""]
        inner = self.read(handler) if entry.mounts else None
        # A wrapper such as one that strips a prefix is a router only if what it is given turns out to be one.
        is_wrapper = inner is not None and inner.role == "list" and match.is_member and self._wraps_no_router(handler)
        if inner and not is_wrapper:
            inner.mounts.append(self._handing_over(match, call, owner, urls[0]))
            return inner.mounts[-1].parent
        target = self.targets.in_namespace(handler, around.namespace) if around and around.pack else None
        target = target or self.targets.of(handler, around.controller if around else "")
        is_fixed = all(ir.literal(path) is not None for path in paths)
        if target is None or not self._is_handler(target, match, call, is_fixed=is_fixed, is_used=is_used):
            return None
        parent = self.receiver(match, call, owner)
        methods = all_given(call, entry.methods, handler, *paths)
        nodes = [one for node in all_given(call, entry.layers, handler, *paths, *methods) for one in self._opened(node)]
        layers = self.layers(*nodes) if described_in == self.path else layers_in(nodes, described_in, self.known)
        is_for_all = not (methods or method_in(last_name(call.callee))) and all(url.endswith("*") for url in urls)
        if entry.chains and is_for_all and purposes_in_front(ir.dotted(handler).removesuffix("()")):
            # A guard in the place of the handler passes the request on to the routes that follow.
            layers += self.layers(handler)
            parent.layers += [layer._replace(under=url, since=call.line) for url in urls for layer in layers]
            return self._leaf(parent, call.line)
        router = self._leaf(parent if match.is_member else None, call.line, *layers, *target.layers)
        router.methods = methods_in(methods) or [*parent.methods]
        if resource := entry.resource:
            router.only, router.skips = (texts(*all_given(call, slots)) for slots in (resource.only, resource.skips))
            urls = [nested(url, resource.nesting) for url in urls]
        for url in urls:
            method, pattern = arguments.split_method(url)
            self._add(
                router, _route(method or method_in(last_name(call.callee)), pattern, call.line, target), target, entry
            )
        if entry.mounts and not (target.inline or target.kind or self.targets.answers(target)):
            self.mount(handler, self._handing_over(match, call, owner, urls[0], router), router)
            if is_wrapper:
                lines = {node.line for node in ir.walk(self.earlier(handler) or handler)}
                links = self.wiring.links
                links[:] = [link._replace(instead_of=router) if link.line in lines else link for link in links]
        return router

    def _wraps_no_router(self, node: ir.Node) -> bool:
        if isinstance(value := self.earlier(node), ir.Call) and (held := self.read(node)) and held.role == "list":
            node = value
        if isinstance(node, ir.Call) and node.positional:
            return all(map(self._wraps_no_router, node.positional))
        return isinstance(node, ir.Function | ir.Text) or not self.read(node)

    def _with_options(self, call: ir.Call, entry: web.Registration) -> tuple[ir.Call, str]:
        """The call with its options written out, and the file in which they stand."""
        if (node := given(call, entry.options)) is None:
            return call, self.path
        value, path = self.value_of(node)
        value = next(iter(value.positional), value) if isinstance(value, ir.Call) else value
        return ir.Call(call.line, call.callee, [value if one is node else one for one in call.arguments]), path

    def _opened(self, node: ir.Node) -> list[ir.Node]:
        """The layers in a variable's list, or in an object of options, which also holds schemas and the like."""
        value = earlier if isinstance(earlier := self.earlier(node), ir.Items) else node
        if not isinstance(value, ir.Record):
            return [value]
        pairs = (pair for pair in arguments.keyed_items(value) if isinstance(pair, ir.Pair))
        return [pair.value for pair in pairs if self.known.is_layers_key(pair.key.lower())]

    def _is_path(self, path: ir.Node, match: Match[web.Registration]) -> bool:
        if (text := ir.literal(path)) is None:
            return match.certainty != "unknown" or arguments.begins_as_url(path)
        is_loose = match.entry.relative or text in ("", "*")
        return is_url(text) or (is_loose and match.certainty != "unknown")

    def _is_handler(
        self, target: Target, match: Match[web.Registration], call: ir.Call, *, is_fixed: bool, is_used: bool
    ) -> bool:
        """A client's call has the same shape as a registration, but it is given data and its result is used."""
        if match.certainty == "unknown":
            return self._answers(target)
        head = target.name.partition(".")[0]
        is_passed_on = head in ("this", "self") or self.is_local(ir.Name(call.line, head))
        if match.certainty == "sure":
            return is_fixed or target.is_code or not is_passed_on
        if target.is_code and not target.is_guess:
            return is_fixed or self._answers(target)
        is_taken = call.is_awaited or (is_used and match.is_member)
        if not is_fixed or is_taken:
            return False
        return target.is_code or target.is_called or (target.definition is None and not is_passed_on)

    def _answers(self, target: Target) -> bool:
        if kind := target.kind:
            return bool(self._views.entries(kind) or self._views.actions(kind))
        return bool(self._in_module(target)) or (not target.is_guess and self.targets.answers(target))

    def _in_module(self, target: Target) -> list[Action]:
        is_named = bool(target.name and target.line) and not (target.is_code or target.is_called)
        return (
            self._views.of_module(self.program.resolver.modules(self.path, target.line, target.name))
            if is_named
            else []
        )

    def _handing_over(
        self, match: Match[web.Registration], call: ir.Call, owner: Router | None, url: str, route: Router | None = None
    ) -> Mount:
        """The mount for a router that stands in a handler's place."""
        prefix = url if match.entry.mounts == "under the path" else ""
        if route and not match.is_member:
            # The route's own router is what its list will hold.
            return self.mount_on(route, call.line, prefix)
        parent = self.receiver(match, call, owner) if match.is_member else Router(role="list")
        if not match.entry.path and parent.mounts:
            # Its group only chooses the requests, and takes nothing off their URLs.
            parent = parent.mounts[0].parent
        return self.mount_on(parent, call.line, prefix)

    def _register_other(
        self, match: Match[web.Registration], call: ir.Call, handler: ir.Node, owner: Router | None
    ) -> Router | None:
        entry, path = match.entry, given(call, match.entry.path)
        target = self.targets.of(handler) if path is not handler else None
        if target is None or (entry.kind == "event" and not ir.literal(path)):
            return None
        router = Router("", [*target.layers], role="route")
        kind = target.kind or self.targets.class_of(handler)
        if entry.is_service:
            return self._register_service(entry, call, kind, router) if kind else None
        if kind and entry.runs:
            self._add_runs(router, entry, call, kind)
            return router
        if not target.is_code or target.is_guess:
            return None
        address = self._address(entry, call, target.name.rpartition(".")[2])
        route = _route(
            entry.method, address.replace("<class>", target.name or last_name(call.callee)), call.line, target
        )
        self._add(router, route._replace(kind=entry.kind), target)
        if entry.kind == "event" and isinstance(call.callee, ir.Member):
            # A connection's events are behind the middleware of the server that accepted it.
            server = owner or self.router_named(call.callee.owner)
            router.mounts.append(self.mount_on(server, LATEST))
            if route.pattern in self.known.connection_events and target.inline:
                self.mount(target.inline, self.mount_on(server, LATEST))
            return server
        return router

    def _register_service(self, entry: web.Registration, call: ir.Call, kind: Definition, router: Router) -> Router:
        service = starred((*entry.names, *entry.written), last_name(call.callee))
        service, methods = self._views.remote_methods(kind, service)
        for method in methods:
            address = _filled(entry.address, service=service, method=method.symbol.name)
            self._add_method(router, entry.kind, address, call.line, kind, method)
        for node in all_given(call, entry.on):
            if server := self.read(node) if web.REST in entry.on else self.router_named(node):
                router.mounts.append(self.mount_on(server, call.line))
        return router

    def _add_runs(self, router: Router, entry: web.Registration, call: ir.Call, kind: Definition) -> None:
        for method in self._views.methods_named(kind, entry.runs):
            self._run.add(method)
            address = self._address(entry, call, method.symbol.name).replace("<class>", kind.symbol.name)
            self._add_method(router, entry.kind, address, call.line, kind, method)

    def _address(self, entry: web.Registration, call: ir.Call, method: str) -> str:
        receiver = receiver_name(ir.dotted(call.callee)).rpartition(".")[2]
        names = (ir.literal(node) or _own_name(node) for node in listed(all_given(call, entry.path)[:1]))
        # A command's name is followed by its arguments.
        links = (texts(*link.positional[:1]) for link in arguments.chained(call, *entry.named_by))
        own = ", ".join(filter(None, names)) or " ".join(text.partition(" ")[0] for link in links for text in link)
        return own or _filled(entry.address, method=method or receiver, receiver=receiver)

    # What no pack describes

    def infer(self, node: ir.Call | ir.Items | ir.Pair, owner: Router | None) -> Router | None:
        """A URL that is paired with a function or a class that can be given requests."""
        if isinstance(node, ir.Record) and (procedures := self._keyed_record(node)):
            return procedures
        if isinstance(node, ir.Call) and is_procedure_router(node, self.known):
            return self.read(node.arguments[0]) or self._procedure_router(node.arguments[0])
        if isinstance(node, ir.Pair):
            is_row = node.key[:1] == "/" and arguments.may_be_handler(node.value)
            pairing = arguments.Pairing(node.key, [node.value], [], []) if is_row else None
            self.read(node.value)
        elif isinstance(node, ir.Call):
            if isinstance(node.callee, ir.Call) and len(node.positional) == 1:
                target = self.targets.of(node.positional[0]) if self._routes_of(node.callee) else None
                return target and self._decorate(node.callee, target, node.line)
            pairing = None if node.is_awaited else arguments.pairing(node.arguments, self.known)
        else:
            items = arguments.keyed_items(node) if isinstance(node, ir.Record) else node.items
            pairing = arguments.pairing(items, self.known)
        targets = filter(None, map(self.targets.of, pairing.handlers if pairing else ()))
        if pairing is None or (target := next(filter(self._answers, targets), None)) is None:
            return None
        method, pattern = arguments.split_method(pairing.url)
        parent = None
        if isinstance(node, ir.Call):
            chain = ir.dotted(node.callee)
            if self.known.is_client(resolved(self.program, self.path, node.line, chain).library, receiver_name(chain)):
                return None
            method = method or method_in(last_name(node.callee))
            if isinstance(node.callee, ir.Member) and not last_name(node.callee).endswith("Route"):
                parent = self.receiver(Match(web.Named(), "", "unknown", is_member=True), node, owner)
        router = self._leaf(parent or owner, node.line, *self.layers(*pairing.layers), *target.layers)
        router.methods = pairing.methods
        self._add(router, _route(method, pattern, node.line, target), target)
        for child in node.children():
            self.read(child)
        return router

    def _infer_decorated(self, function: ir.Function, target: Target) -> None:
        for call in (decorator for decorator in function.decorators if isinstance(decorator, ir.Call)):
            name, first = named_route(call), ir.literal(next(iter(call.positional), None)) or ""
            if name or (is_url(first) and may_take_request(function, self.known)):
                resolution = resolved(self.program, self.path, call.line, ir.dotted(call.callee))
                if not self.known.is_client(resolution.library, ""):
                    url = self.text(name) or first
                    route = Route(method_in(last_name(call.callee)), "", function.name, call.line, function.end)
                    router = self._leaf(self.around, call.line)
                    pairs = (pair for pair in call.arguments if isinstance(pair, ir.Pair) and "method" in pair.key)
                    router.methods = methods_in(pair.value for pair in pairs)
                    self._add(router, route._replace(pattern=url if is_url(url) else f"${url}"), target)

    # Definitions

    def define(self, node: ir.Definition) -> None:
        outer = self.scope, self.around, self.owner
        symbols = lookup(self.program, self.path).symbols.between(node.line, node.line)
        symbol = next((symbol for symbol in symbols if symbol.name == node.name), None)
        definition = symbol and Definition(self.path, symbol)
        target, calls = Target(node.name, 0, definition, is_code=True), list(map(as_call, node.decorators))
        prefixing = [call for call in calls if self._is_prefixed(node, call)]
        placed = [self._decorate(call, target, node.end) for call in calls if all(call is not one for one in prefixing)]
        if isinstance(node, ir.Function):
            hooks = [call for call in calls if self._is_hook(node, call)]
            if not any(placed) and not hooks:
                self._infer_decorated(node, target)
            if has_directive(node.body, self.known.files):
                own = target if definition else Target("", node.line, inline=node, is_code=True)
                route = _route("", node.name or stem_of(self.path), node.line, own)
                self._add(Router(role="route"), route._replace(kind="procedure", end=node.end), own)
            self.scope = self.enter(node)
        else:
            self.scope, self.owner = Scope(self.scope.line, self.scope), node.name
            for part in (part for call in calls for part in ir.walk(call) if isinstance(part, ir.Record)):
                self._provide(part)
        known = len(self.wiring.endpoints)
        self.read(node.body)
        if isinstance(node, ir.Type) and definition:
            if prefixing and known == len(self.wiring.endpoints) and self._views.is_callable(definition):
                # With no routes in it, the class itself is the handler.
                self.around = outer[1]
                for call in prefixing:
                    self._decorate(call, target, node.line)
            self._prefix_by_base(definition, len(self.wiring.endpoints) - known)
            self._serve(node, definition)
        self.scope, self.around, self.owner = outer

    def _is_prefixed(self, node: ir.Definition, call: ir.Call) -> bool:
        entries = [match.entry for match in self.matches(self.known.decorators, call, None)]
        controller = next((entry for entry in entries if isinstance(entry, web.Controller)), None)
        if controller is None or (isinstance(node, ir.Function) and self._routes_of(call)):
            return False
        paths = (path for path in listed(all_given(call, controller.prefix)) if isinstance(path, _PATHS))
        router = Router(self.text(next(paths, None)))
        if controller.version:
            router.version = next(iter(arguments.texts(given(call, controller.version))), "")
        if isinstance(node, ir.Function):
            router.mounts.append(self.mount_on(self.around, call.line))
        else:
            self.wiring.controllers.append(router)
        self.around = router
        return True

    def _prefix_by_base(self, kind: Definition, routes: int) -> None:
        """`routes` is how many of the latest were registered in the class."""
        entries = self._views.inherited(self.known.decorators, kind) if routes else []
        for entry in [entry for entry, _ in entries if isinstance(entry, web.Controller) and entry.path][:1]:
            parent, latest = Router(entry.path), reversed(self.wiring.endpoints.values())
            for router in [next(latest) for _ in range(routes)]:
                while router.mounts and router.mounts[0].parent is not parent and router.role in ("route", "list"):
                    router = router.mounts[0].parent
                router.mounts += [] if router.mounts else [self.mount_on(parent, kind.symbol.line)]

    def _owner_of(self, decorator: ir.Call) -> Router | None:
        return self.read(decorator.callee.owner) if isinstance(decorator.callee, ir.Member) else None

    def _routes_of(self, decorator: ir.Call) -> list[Match[web.Registration]]:
        matches = self.matches(self.known.decorators, decorator, self._owner_of(decorator))
        return [Match(match.entry, *match[1:]) for match in matches if isinstance(match.entry, web.Registration)]

    def _decorate(self, call: ir.Call, target: Target, end: int) -> Router | None:
        for match in self._routes_of(call):
            entry = match.entry
            if entry.within and not name_test(entry.within)(self.owner):
                continue
            route = Route(method_in(last_name(call.callee)), "", target.name, call.line, end, target.line, entry.kind)
            layers = (*self.layers(*all_given(call, entry.layers)), *target.layers)
            if entry.kind != "route":
                is_called = entry.kind in ("procedure", "resolver") and self.around in self.wiring.controllers
                router = self._leaf(self.around if is_called else None, call.line, *layers)
                if target.kind and entry.runs:
                    self._add_runs(router, entry, call, target.kind)
                    return router
                address = self._address(entry, call, target.name).replace("<class>", self.owner)
                self._add(router, route._replace(method=entry.method, pattern=address), target)
                return router
            paths = _paths(call, entry, None)
            is_sure = match.certainty == "sure"
            if not (paths or (entry.relative and match.certainty != "unknown")):
                continue
            if all(is_sure if ir.literal(path) is None else self._is_path(path, match) for path in paths) or all(
                arguments.begins_as_url(path) or ir.literal(path) == "" or entry.relative for path in paths
            ):
                router = self._leaf(self.receiver(match, call, self._owner_of(call)), call.line, *layers)
                router.methods = methods_in(all_given(call, entry.methods, *paths))
                for url in [self.text(path) for path in paths] or [""]:
                    self._add(router, route._replace(pattern=url), target, entry)
                return router
        return None

    def _is_hook(self, function: ir.Function, call: ir.Call) -> bool:
        owner = self._owner_of(call)
        for match in self.matches(self.known.decorators, call, owner):
            if isinstance(match.entry, web.Middleware):
                below = (other for other in function.decorators if other.line > call.line)
                layers = [*self.layers(*below), Layer(function.name, self.path, function.line)]
                self.receiver(match, call, owner).layers += layers
                return True
        return False

    def _serve(self, node: ir.Type, kind: Definition) -> None:
        """The methods that a base class, an interface or a decorator makes entry points of."""
        table = self.known.services
        folders = self.known.service_folders.intersection(self.path.split("/"))
        if not table.rows or not (node.bases or node.supertypes or node.decorators or folders):
            return
        found = [(row.entry, node.name) for row in table.rows if row.entry.folder in folders]
        found += self._views.inherited(table, kind)
        marks = [(ir.dotted(call.callee), call.line) for call in map(as_call, node.decorators)]
        for chain, line in marks:
            rows = rows_for(table, resolved(self.program, self.path, line, chain))
            found += [(row.entry, chain) for row in rows]
        # A generated base is not read, so only its spelling is known.
        for name in (last_part(base.lstrip("*")) for base in (*node.bases, *node.supertypes, *dict(marks))):
            found += [(row.entry, name) for row in table.written(name)]
        taken = (
            {method for method in self._views.own_members(kind) if method in self._run} if found else set[Definition]()
        )
        for entry, base in found:
            if entry.within and not name_test(entry.within)(node.name):
                continue
            is_served, service = name_test(entry.methods), starred((*entry.names, *entry.written), last_part(base))
            methods = self._views.own_members(kind)
            if entry.is_remote:
                service, remote = self._views.remote_methods(kind, service)
                methods = [method for method in methods if method in remote]
            if entry.listed_by:
                methods = self._views.listed_by(kind, entry.listed_by)
            template = self._views.field_text(kind, entry.address_fields).partition(" ")[0] or entry.address
            for method in methods:
                if method.symbol.kind == "method" and is_served(method.symbol.name) and method not in taken:
                    taken.add(method)
                    name, line = starred(entry.methods, method.symbol.name), method.symbol.line
                    address = _filled(template, service=service, method=name, file=stem_of(self.path))
                    line = line if method.path == self.path else node.line
                    self._add_method(
                        Router(role="route"), entry.kind, address.replace("<class>", node.name), line, kind, method
                    )

    def keyed(self, name: str, node: ir.Pair | ir.Assign) -> None:
        value = node.value
        if name in self.known.maps and isinstance(value, ir.Record):
            self._add_map(name.lower(), value)
        if not isinstance(value, ir.Call) or not (entry := self.known.procedures.get(last_name(value.callee))):
            return
        parts = ir.dotted(value.callee).split(".")
        sizes = [size for size in (1, 2) if self.known.is_builder(parts[size - 1])] if len(parts) > 1 else []
        if sizes and value.positional:
            links = [link for link in ir.walk(value.callee) if isinstance(link, ir.Call)]
            added = (
                one for link in reversed(links) if last_name(link.callee) in entry.layers for one in link.arguments
            )
            builder = Layer(".".join(parts[: sizes[0]]), self.path, min(part.line for part in ir.walk(value.callee)))
            layers = [builder, *self.layers(*added)]
            self._values[id(value)] = self._add_procedure(parts[-1], name, node.line, value.positional[-1], layers)

    def _keyed_record(self, record: ir.Record) -> Router | None:
        """An object may provide a layer, hold maps of resolvers, or be a router of procedures."""
        pairs = [pair for pair in record.items if isinstance(pair, ir.Pair)]
        self._provide(record)
        if any(pair.key in self.known.maps and isinstance(pair.value, ir.Record) for pair in pairs):
            for pair in (pair for pair in pairs if pair.key not in self.known.maps and pair.key[:1].isupper()):
                self._add_map("", pair.value, of_type=pair.key)
        return self._procedure_router(record) if any(is_procedure(one.value, self.known) for one in pairs) else None

    def _provide(self, record: ir.Node) -> None:
        pairs = [pair for pair in record.children() if isinstance(pair, ir.Pair)]
        for entry in filter(None, (self.known.providers.get((pair.key, last_name(pair.value))) for pair in pairs)):
            layers = self.layers(*(pair.value for pair in pairs if pair.key in entry.layers))
            self.wiring.before_controllers += [layer._replace(presumed=entry.checks) for layer in layers]

    def _procedure_router(self, record: ir.Node) -> Router:
        router = Router()
        for item in record.children():
            self.read(item)
            key, value = (item.key, item.value) if isinstance(item, ir.Pair) else (last_name(item), item)
            mount = self.mount_on(router, item.line, key)._replace(is_key=True)
            if isinstance(value, ir.Record) and not self.read(value):
                self._procedure_router(value).mounts.append(mount)
            elif not isinstance(value, ir.Function):
                self.mount(value, mount)
        return router

    def _add_map(self, method: str, record: ir.Node, of_type: str = "") -> None:
        """Operations, or with `of_type` the resolvers of that type's fields."""
        if isinstance(record, ir.Record):
            for pair in arguments.keyed_items(record):
                if not isinstance(pair, ir.Pair) or pair.key.startswith("__"):
                    continue
                # A subscription is an object, of which the first function is what a client starts.
                parts = arguments.keyed_items(pair.value) if isinstance(pair.value, ir.Record) else [pair]
                handler = next((part.value for part in parts if isinstance(part, ir.Pair)), pair.value)
                if not of_type:
                    self._add_procedure(method, pair.key, pair.line, handler, [])
                elif (target := self.targets.of(handler)) and target.is_code:
                    route = _route("", f"{of_type}.{pair.key}", pair.line, target)
                    self._add(Router("", [*target.layers], role="route"), route._replace(kind="resolver"), target)

    def _add_procedure(self, method: str, name: str, line: int, handler: ir.Node, layers: list[Layer]) -> Router | None:
        if (target := self.targets.of(handler)) is None:
            return None
        router = Router("", [*layers, *target.layers], role="route")
        self._add(router, _route(method, name, line, target)._replace(kind="procedure"), target)
        return router

    # Files

    def export(self, root: ir.Node, entry: web.FileRoutes, url: str) -> None:
        """The entry points of a file whose place, or whose first line, makes its exports such."""
        before = middleware_for(self.program, self.path, entry)
        for name, target, line in exports_of(root, entry.exports, self.targets):
            if entry.kind != "route" and not target.is_code:
                continue
            method, own = name if name in web.HTTP_METHODS else "", target.definition
            route = _route(method, "" if entry.kind == "route" else name, line, target)._replace(kind=entry.kind)
            if own and own.path == self.path and not target.layers:
                is_wrapped = own.symbol.kind == "constant"
                route = route._replace(line=own.symbol.line, end=own.symbol.end, handler_line=line * is_wrapped)
            self._add(Router(url, [*before, *target.layers], role="route"), route, target)
            self.wiring.is_placed = True

    # Endpoints

    def _leaf(self, parent: Router | None, line: int, *layers: Layer) -> Router:
        """The router of one registration. Without a parent it waits for the list that it stands in."""
        mounts = [Mount(parent, self.path, line)] if parent else []
        return Router("", [*self.branch, *layers], mounts, parent.pack if parent else "", "route")

    def _add(self, router: Router, route: Route, target: Target, entry: web.Registration | None = None) -> None:
        if actions := self._in_module(target):
            for method, name, function, _ in actions:
                inner = Target(f"{target.name}.{name}", target.line, function, is_code=True)
                self._add(router, route._replace(method=method, handler=inner.name), inner)
            return
        kind, own = target.kind, target.definition
        actions = self._actions(kind, router, route, target, entry) if kind and route.kind == "route" else []
        if kind is None or not actions:
            if own and route.kind == "route" and not (router.methods or route.method):
                router.methods = self._views.limit(own) or (entry.method.split() if entry else [])
            self.wiring.endpoints[Endpoint(self.path, route, *(own or (self.path, None)))] = router
            return
        is_whole = self._views.is_whole(kind) and not (entry and entry.resource and not self._views.entries(kind))
        for action in actions:
            pattern = route.pattern.rstrip("/") + action.suffix.removesuffix("/.") if action.suffix else route.pattern
            leading = route._replace(method=action.method or route.method, pattern=pattern, action=action.name)
            handler = kind if is_whole else action.definition or kind
            self.wiring.endpoints[Endpoint(self.path, leading, *handler, kind, action.definition)] = router

    def _actions(
        self, kind: Definition, router: Router, route: Route, target: Target, entry: web.Registration | None
    ) -> list[Action]:
        if entry and entry.resource:
            return self._views.of_resource(kind, entry.resource, route.pattern)
        if target.actions:
            return [Action(method, name, self._views.method(kind, name)) for method, name in target.actions]
        allowed = router.methods or route.method.split()
        return [action for action in self._views.actions(kind) if not allowed or action.method in ("", *allowed)]

    def _add_method(
        self, router: Router, kind: EntryKind, address: str, line: int, view: Definition, method: Definition
    ) -> None:
        route = Route("", address, method.symbol.qualified, line, line, kind=kind)
        self.wiring.endpoints[Endpoint(self.path, route, *method, view)] = router


def _route(method: str, pattern: str, line: int, target: Target) -> Route:
    if target.inline:
        return Route(method, pattern, "", line, target.inline.end)
    return Route(method, pattern, target.name, line, line, target.line)


def _paths(call: ir.Call, entry: web.Registration, handler: ir.Node | None) -> list[ir.Node]:
    nodes = all_given(call, entry.path, handler)
    paths = listed(nodes if web.REST in entry.path else nodes[:1])
    # A decorator may map each language to its path.
    paths = [path.value if isinstance(path, ir.Pair) and handler is None else path for path in paths]
    return [path for path in paths if isinstance(path, _PATHS) or arguments.pattern_of(path)]


def _names_the_route(call: ir.Call, paths: list[ir.Node]) -> bool:
    """Whether what was taken for a relative path is a name, since the URL comes next."""
    first, second, *_ = [*call.positional, None, None]
    return paths == [first] and not arguments.begins_as_url(first) and arguments.begins_as_url(second)


def _own_name(node: ir.Node) -> str:
    return last_name(node.owner if isinstance(node, ir.Member) and node.name == "class" else node)


def _filled(template: str, **words: str) -> str:
    for name, word in words.items():
        template = template.replace(f"<{name}>", word)
    return template

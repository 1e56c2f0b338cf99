"""One file's routers: which routes each holds, where it is mounted, and what middleware stands in front of it.

A *router* holds routes and *layers*, which are what a request passes on its way: middleware, dependencies, wrappers.
A *mount* hangs one router under another, perhaps with a prefix and more layers. So

    api = express.Router()
    api.use(requireLogin)
    api.get("/notes", listNotes)
    app.use("/v1", api)

gives the router `api`, with the layer `requireLogin`, one route, and a mount on `app` with the prefix `/v1`.
A router that is in another file is only noted by its name here, and `linking.py` links the files.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..syntax import ir
from ..syntax.facts import Route
from ..syntax.lookup import grouped
from ..syntax.routes import MAKES_ROUTER, bound_method, decorated_route, registered_route

# Calls that give a part of a router, with a prefix or middleware of its own.
_NARROWS = frozenset({"Group", "group", "Route", "PathPrefix", "prefix", "middleware", "With"})
# Calls that put middleware or another router on a router.
_ADDS = frozenset({"use", "Use", "add_middleware"})
_MOUNTS = frozenset({"include_router", "register_blueprint", "add_subapp", "add_routes", "mount", "Mount", "register"})
_HANDLES = frozenset({"Handle", "Handler"})
_FOR_ALL_CONTROLLERS = frozenset({"setGlobalPrefix", "useGlobalGuards"})
# A file that calls none of these and has no routes need not be read.
WIRING_CALLS = _ADDS | _MOUNTS | _HANDLES | _FOR_ALL_CONTROLLERS | {"include", "group", "Group", "before_request"}
OWN_FIELD = "this."
# Where Laravel gives names to middleware.
BUNDLES = frozenset({"middlewareGroups", "middlewareAliases", "routeMiddleware"})

_CONTROLLER = frozenset({"Controller", "RequestMapping", "Route"})
_HOOKS = frozenset({"before_request", "before_app_request", "middleware"})
_PREFIX_OPTIONS = ("prefix", "url_prefix")
_LAYER_OPTIONS = ("dependencies", "middleware", "middlewares", "preHandler", "onRequest")
_INJECTORS = frozenset({"Depends", "Security"})
# Express's middleware is often wrapped, so that its rejections are passed on.
_CATCHES = re.compile(r"(?i)^((express|catch|wrap)?async(handler|wrap(per)?|middleware)?|catcherrors?|wrap)$")
_IN_DEVELOPMENT = re.compile(r"(?i)^([\w.]+\.)?debug$|== (dev|development|local)$|!= prod(uction)?$")


class Layer(NamedTuple):
    """Middleware, a dependency or a wrapper."""

    name: str
    path: str
    line: int
    # It holds only for URLs that begin so.
    under: str = ""
    # It holds only for what is registered from this line on.
    since: int = 0


class OwnLayer(NamedTuple):
    """What a controller's constructor puts in front of only some of its actions, or of all but those."""

    controller: str
    layer: Layer
    actions: tuple[str, ...] = ()
    is_only: bool = False


class Mount(NamedTuple):
    parent: "Router"
    path: str
    line: int
    prefix: str = ""
    layers: tuple[Layer, ...] = ()


class Link(NamedTuple):
    """A mount whose router may be in another file."""

    # How the router is named: by a variable or a function, as a function that is given the parent, by its module or
    # its file's path, or as all the controllers of the application.
    kind: Literal["name", "call", "module", "file", "controllers"]
    name: str
    line: int
    mount: Mount


@dataclass(eq=False)
class Router:
    prefix: str = ""
    layers: list[Layer] = field(default_factory=list[Layer])
    mounts: list[Mount] = field(default_factory=list[Mount])
    # Each route has a router of its own, for what is chained to it.
    route: Route | None = None
    methods: list[str] = field(default_factory=list[str])

    def layers_at(self, pattern: str) -> list[Layer]:
        """Those that hold for a URL. It is for use once all routers are linked."""
        url = joined(pattern) + "/"
        prefixes = (url[: at + 1] for at, character in enumerate(url) if character == "/")
        return [self.layers[at] for at in sorted(at for prefix in prefixes for at in self._by_prefix.get(prefix, ()))]

    @cached_property
    def _by_prefix(self) -> dict[str, list[int]]:
        return grouped(range(len(self.layers)), lambda at: [joined(self.layers[at].under.rstrip("*"), "/")])


class Wiring:
    def __init__(self, path: str, root: ir.Node, constant: Callable[[int, str], str]) -> None:
        """`constant` gives the text of a name on some line that is used as a prefix."""
        self._path, self._constant = path, constant
        # By the function that holds them, or "", and their name. The name "" is for routes without a receiver.
        self.routers: dict[tuple[str, str], Router] = {("", ""): Router()}
        # The names of routers that the file uses and does not make, each with the line of its first use.
        self.borrowed: dict[str, int] = {}
        self.routes: dict[Route, Router] = {}
        self.controllers: list[Router] = []
        self.links: list[Link] = []
        # Names that stand for several layers.
        self.bundles: dict[str, list[Layer]] = {}
        self.own: list[OwnLayer] = []
        self._function, self._class = "", ""
        self._around: Router = self.routers["", ""]
        self._bound: dict[str, Router | None] = {}
        self._results: dict[str, ir.Node] = {}
        # It marks what is mounted in a branch that production does not take.
        self._branch: list[Layer] = []
        self._read(root)

    def _read(self, node: ir.Node) -> Router | None:
        """Return the router that an expression gives."""
        match node:
            case ir.Call():
                return self._call(node)
            case ir.Name() | ir.Member() if "(" not in (name := ir.dotted(node)) or ir.is_temporary(name):
                return self._bound.get(name) or self.routers.get(("", name))
            case ir.Assign(value=ir.Items(items=entries)) if ir.dotted(node.target) in BUNDLES:
                self.bundles |= {
                    entry.key: self._layers(entry.value) for entry in entries if isinstance(entry, ir.Pair)
                }
            case ir.Assign(value=ir.Record(items=entries)) if ir.dotted(node.target) == "module.exports":
                named = ((entry.key, self._read(entry.value)) for entry in entries if isinstance(entry, ir.Pair))
                self.routers |= {("", key): router for key, router in named if router}
            case ir.Assign(value=ir.Items() | ir.Operation()) if not self._function:
                self._within(self.routers.setdefault(("", ir.dotted(node.target)), Router()), node.value)
            case ir.Assign():
                if router := self._read(node.value):
                    self._bound[ir.dotted(node.target)] = router
                    # A field outlives the method that sets it.
                    is_field = ir.dotted(node.target).startswith(OWN_FIELD)
                    self.routers["" if is_field else self._function, ir.dotted(node.target)] = router
                elif isinstance(node.value, ir.Call):
                    self._results[ir.dotted(node.target)] = node.value
            case ir.Import() if self._around.mounts:
                self.links.append(Link("module", node.module, node.line, Mount(self._around, self._path, node.line)))
            case ir.Definition():
                self._define(node)
            case ir.Branch() if _IN_DEVELOPMENT.search(_spelled(node.test)):
                outer, self._branch = self._branch, [Layer("in development", self._path, node.line)]
                self._read(node.then)
                self._branch = outer
                self._read(node.otherwise)
            case _:
                for child in node.children():
                    self._read(child)
        return None

    def _within(self, router: Router, node: ir.Node) -> None:
        outer = self._around, self._bound
        self._around = router
        if isinstance(node, ir.Function):
            self._bound = self._bound | {parameter.name: router for parameter in node.parameters[:1]}
        self._read(node.body if isinstance(node, ir.Function) else node)
        self._around, self._bound = outer

    def _define(self, node: ir.Definition) -> None:
        outer = self._function, self._class, self._around, self._bound
        route = decorated_route(node) if isinstance(node, ir.Function) else None
        for decorator in node.decorators:
            callee = decorator.callee if isinstance(decorator, ir.Call) else decorator
            if route and isinstance(decorator, ir.Call) and decorator.line == route.line:
                self._place(route, self._receiver(callee)).methods = texts(decorator.option("methods"))
            elif isinstance(callee, ir.Member) and callee.name in _HOOKS:
                others = [layer for other in node.decorators if other is not decorator for layer in self._layers(other)]
                self._receiver(callee).layers += [*others, Layer(node.name, self._path, node.line)]
            elif isinstance(node, ir.Type) and isinstance(decorator, ir.Call) and ir.dotted(callee) in _CONTROLLER:
                self._around = Router("".join(texts(decorator)[:1]))
                self.controllers.append(self._around)
        if isinstance(node, ir.Function):
            self._function = node.name or self._function
            self._bound = self._bound | dict.fromkeys(parameter.name for parameter in node.parameters)
        else:
            self._class = node.name
        self._read(node.body)
        self._function, self._class, self._around, self._bound = outer

    def _receiver(self, callee: ir.Node, known: Router | None = None) -> Router:
        name = ir.dotted(callee.owner) if isinstance(callee, ir.Member) else ""
        if ("", name) not in self.routers:
            # An application's `app.router` is the application.
            name = name.removesuffix(".router")
        router = known or self._bound.get(name) or self.routers.get(("", name))
        if name in ("", "Route", "web") and name not in self._bound:
            return self._around
        if router is None:
            if name not in self._bound:
                self.borrowed.setdefault(name, callee.line)
            router = self.routers.setdefault((self._function if name in self._bound else "", name), Router())
        return router.mounts[0].parent if router.route else router

    def _call(self, call: ir.Call) -> Router | None:
        callee, given = ir.dotted(call.callee), call.positional
        verb = callee.rpartition(".")[2]
        owner = self._read(call.callee.owner if isinstance(call.callee, ir.Member) else call.callee)
        first = given[0] if given and (isinstance(given[0], ir.Text) or len(given) > 1) else None
        if owner and owner.route and verb == "middleware":
            owner.layers += self._layers(*given)
        elif owner and owner.route and verb == "Methods":
            owner.methods += texts(*given)
        elif route := registered_route(call, callee, {callee.partition(".")[0]}):
            router = self._place(route, self._receiver(call.callee, owner))
            # In `router.route("/x").get(auth, show)` the pattern is not among the arguments.
            middleware = given[:-1] if ir.literal(given[0]) is None else given[1:-1]
            router.layers += self._layers(*middleware) + self._wrappers(given[-1])
            if verb in _HANDLES:
                self._hand_over(call, router.mounts[0].parent)
            return router
        elif first and isinstance(inner := given[-1], ir.Call) and ir.dotted(inner.callee) == "include":
            mount = Mount(self._around, self._path, call.line, self._text(first))
            self._mount(inner.positional[0] if inner.positional else inner, mount)
        elif callee.startswith("this.middleware") and self._class:
            self._own(call)
        elif verb in _NARROWS and isinstance(call.callee, ir.Member):
            return self._narrow(call, verb, self._receiver(call.callee, owner))
        elif verb in _ADDS | _MOUNTS | _HANDLES and isinstance(call.callee, ir.Member):
            self._add(call, verb, self._receiver(call.callee, owner))
        elif verb in _FOR_ALL_CONTROLLERS:
            mount = Mount(Router(), self._path, call.line, "".join(texts(*given[:1])), tuple(self._layers(*given)))
            self.links.append(Link("controllers", "", call.line, mount))
        elif MAKES_ROUTER.search(callee) and not owner:
            return Router(self._prefix(call), self._optional_layers(call))
        else:
            return self._pass(call) or owner
        return owner

    def _place(self, route: Route, parent: Router) -> Router:
        self.routes[route] = Router("", [*self._branch], [Mount(parent, self._path, route.line)], route)
        return self.routes[route]

    def _narrow(self, call: ir.Call, verb: str, parent: Router) -> Router:
        given = [argument for argument in call.positional if not isinstance(argument, ir.Function)]
        has_prefix = verb not in ("middleware", "With", "group") and bool(given)
        layers = self._optional_layers(call)
        if verb != "group":
            layers += self._layers(*(given[1:] if has_prefix else given))
        router = Router(self._text(given[0]) if has_prefix else self._prefix(call), layers)
        router.mounts.append(Mount(parent, self._path, call.line))
        for last in call.positional[-1:]:
            if isinstance(last, ir.Function):
                self._within(router, last)
            elif verb == "group":
                mount = Mount(router, self._path, call.line)
                self.links += [Link("file", file, call.line, mount) for file in texts(last)]
        return router

    def _add(self, call: ir.Call, verb: str, parent: Router) -> None:
        given = call.positional
        if verb in _HANDLES:
            return self._hand_over(call, parent)
        is_prefix = len(given) > 1 and (isinstance(given[0], ir.Text) or verb in ("add_subapp", "mount", "Mount"))
        prefix, given = (self._text(given[0]), given[1:]) if is_prefix else (self._prefix(call), given)
        if verb in _ADDS:
            since = 0 if verb == "add_middleware" else call.line
            parent.layers += [layer._replace(under=prefix, since=since) for layer in self._layers(*given)]
        for argument in given:
            self._mount(
                argument, Mount(parent, self._path, call.line, prefix, (*self._branch, *self._optional_layers(call)))
            )
        return None

    def _hand_over(self, call: ir.Call, parent: Router) -> None:
        """`net/http` gives the inner router the whole URL, unless a prefix is stripped."""
        for given in call.positional[-1:]:
            handler = given if self._bound.get(ir.dotted(given)) else self._results.get(ir.dotted(given), given)
            calls = [node for node in ir.walk(handler) if isinstance(node, ir.Call) and node.positional]
            stripped = [
                inner_call.positional[0] for inner_call in calls if ir.dotted(inner_call.callee).endswith("StripPrefix")
            ]
            mount = Mount(parent, self._path, call.line, "".join(map(self._text, stripped)))
            layers = self._wrappers(handler)
            for depth, wrapped in enumerate([handler, *(wrapper.positional[-1] for wrapper in calls)]):
                if not isinstance(wrapped, ir.Function):
                    self._mount(wrapped, mount._replace(layers=tuple(layers[:depth])))

    def _mount(self, node: ir.Node, mount: Mount) -> None:
        match node:
            case ir.Items(items=[ir.Text() | ir.Name() as module, ir.Text()]):
                self._mount(module, mount)
            case ir.Member(name="urls") if ir.dotted(node.owner).lower().endswith("router"):
                self._mount(node.owner, mount)
            case ir.Items():
                self._within(Router(mounts=[mount]), node)
            case ir.Import() | ir.Text():
                module = node.module if isinstance(node, ir.Import) else self._text(node).replace(".", "/")
                self.links.append(Link("module", module, node.line, mount))
            case _:
                if not isinstance(node, ir.Call) and (router := self._read(node)):
                    router.mounts.append(mount)
                else:
                    self.links.append(Link("name", ir.dotted(node).removesuffix("()"), node.line, mount))

    def _pass(self, call: ir.Call) -> Router | None:
        """A function that is given a router either adds routes to it or wraps it."""
        callee, passed = ir.dotted(call.callee), [self._read(argument) for argument in call.arguments]
        for router in filter(None, passed):
            self.links.append(Link("call", callee, call.line, Mount(router, self._path, call.line)))
        if len(passed) == 1 and passed[0]:
            passed[0].layers.append(Layer(callee, self._path, call.line))
            return passed[0]
        return None

    def _own(self, call: ir.Call) -> None:
        verb = ir.dotted(call.callee).rpartition(".")[2]
        if isinstance(call.callee, ir.Member) and verb in ("only", "except"):
            limit = {"actions": tuple(texts(*call.arguments)), "is_only": verb == "only"}
            self.own = [own._replace(**limit) if own.layer.line == call.callee.owner.line else own for own in self.own]
        else:
            is_only = call.option("only") is not None
            actions = tuple(texts(call.option("only"), call.option("except")))
            self.own += [OwnLayer(self._class, layer, actions, is_only) for layer in self._layers(*call.positional[:1])]

    def _layers(self, *nodes: ir.Node) -> list[Layer]:
        found: list[Layer] = []
        for node in nodes:
            if isinstance(node, ir.Items | ir.Pair | ir.ElseIfChain):
                found += self._layers(*node.children())
            elif isinstance(node, ir.Branch):
                found += self._layers(node.then, node.otherwise)
            elif method := bound_method(node):
                found += self._layers(method)
            elif isinstance(node, ir.Call) and _hands_on(ir.dotted(node.callee)):
                found += self._layers(*node.positional[:1])
            elif isinstance(node, ir.Name | ir.Member | ir.Call | ir.Text):
                name = ir.literal(node) or ir.dotted(node).removesuffix("()").removesuffix(".class")
                found.append(Layer(name, self._path, node.line))
        return found

    def _wrappers(self, handler: ir.Node) -> list[Layer]:
        if isinstance(handler, ir.Call) and handler.positional and not bound_method(handler):
            return self._layers(handler) + self._wrappers(handler.positional[-1])
        return []

    def _optional_layers(self, call: ir.Call) -> list[Layer]:
        return self._layers(*filter(None, map(call.option, _LAYER_OPTIONS)))

    def _prefix(self, call: ir.Call) -> str:
        return "".join(map(self._text, filter(None, map(call.option, _PREFIX_OPTIONS))))

    def _text(self, node: ir.Node) -> str:
        if isinstance(node, ir.Text | ir.Operation):
            parts = node.parts if isinstance(node, ir.Text) else node.operands
            return "".join(part if isinstance(part, str) else self._text(part) for part in parts)
        return self._constant(node.line, ir.dotted(node))


def _hands_on(callee: str) -> bool:
    return callee in _INJECTORS or _CATCHES.search(callee.rpartition(".")[2]) is not None


def _spelled(test: ir.Node) -> str:
    if isinstance(test, ir.Operation) and test.operator in ("==", "!="):
        return f" {test.operator} ".join(ir.literal(operand) or ir.dotted(operand) for operand in test.operands)
    return ir.dotted(test)


def texts(*nodes: ir.Node | None) -> list[str]:
    return [text for node in nodes if node for part in ir.walk(node) if (text := ir.literal(part))]


def joined(*parts: str) -> str:
    """A URL's pattern from its prefixes. Django's regular expressions lose their anchors."""
    kept = [part for part in (piece.removeprefix("^").removesuffix("$") for piece in parts) if part]
    return re.sub("/{2,}", "/", "/" + "/".join(kept))

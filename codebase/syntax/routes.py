"""Recognising where a web framework is told which function answers which URL."""

import re
from collections.abc import Container

from . import ir
from .facts import Route

_VERBS = "get|post|put|patch|delete|head|options"
_DECORATOR = re.compile(
    rf"^(?:\w+\.)+({_VERBS}|route|api_route|websocket)$|^({_VERBS})$|^(Get|Post|Put|Patch|Delete|Request)Mapping$"
    r"|^(Get|Post|Put|Patch|Delete|Route)$"
)
# Receivers are limited to routers' usual names, since HTTP clients and caches have a `get` as well.
_ROUTER = r"(?:\w*[rR]outer|\w*[aA]pp|\w*[sS]erver|fastify|api|web|Route|\w*[gG]roup|\w*[mM]ux|s?r|[eg]|v\d)"
_REGISTRATION = re.compile(
    rf"^(?:[\w.]+\.)?{_ROUTER}(?:\.\w+\(\))*\.(?:add_)?((?i:{_VERBS}|all|any))$"
    rf"|^[\w.()]+\.({_VERBS.upper()})$|^\w*router\.(register)$"
    r"|^(?:[\w.]+\.)?(HandleFunc|Handle|add_url_rule|add_api_route)$|^(path|re_path|url)$"
)
# Calls whose result is a router, whatever it is then named.
MAKES_ROUTER = re.compile(
    r"(^|\.)(\w*Router|Blueprint|FastAPI|Flask|Application|RouteTableDef|NewServeMux|Subrouter|Group|express|Hono)$"
    r"|^(gin|echo|fiber)\.(New|Default)$"
)
_METHOD_PREFIX = re.compile(r"^([A-Z]+) +(.*)")
_NOT_HANDLERS = re.compile(r"^(include|http\.StripPrefix)\(\)$")


def decorated_route(function: ir.Function) -> Route | None:
    """Read `@app.get("/x")` and its kin, or a function that a framework finds by the name `GET`."""
    for decorator in function.decorators:
        if isinstance(decorator, ir.Call) and (match := _DECORATOR.match(ir.dotted(decorator.callee))):
            pattern = next((found for part in ir.walk(decorator) if (found := ir.literal(part)) is not None), "")
            # `@mock.patch("a.b")` has the same shape as `@app.patch("/a")`.
            first = ir.literal(next(iter(decorator.arguments), None))
            if (match[1] or match[2]) and (first is None or first[:1] not in ("", "/")):
                continue
            return Route(_method(match), pattern, function.name, decorator.line, function.end)
    if function.name.isupper() and re.fullmatch(_VERBS, function.name.lower()):
        return Route(function.name, "", function.name, function.line, function.end)
    return None


def registered_route(call: ir.Call, callee: str, routers: Container[str] = ()) -> Route | None:
    """Read `router.get("/x", handler)` and its kin. `routers` are the variables that are known to hold one."""
    # Few calls are given a text, and that is quicker to see than whether the name fits.
    if ".route()" not in callee and (len(call.arguments) < 2 or ir.Text not in map(type, call.arguments)):
        return None
    receiver, dot, rest = callee.partition(".")
    match = _REGISTRATION.match(f"router.{rest}" if dot and receiver in routers else callee)
    given = [*_chained_pattern(call), *call.positional] if match else []
    if match is None or len(given) < 2 or (pattern := ir.literal(given[0])) is None:
        return None
    method, handler = _method(match), given[-1]
    if prefixed := _METHOD_PREFIX.match(pattern):
        method, pattern = prefixed[1], prefixed[2]
    if _NOT_HANDLERS.match(ir.dotted(handler)):
        return None
    while isinstance(handler, ir.Call) and (inner := _wrapped(handler)):
        handler = inner
    match handler:
        case ir.Function():
            return Route(method, pattern, "", call.line, handler.end)
        case ir.Items(items=[ir.Member(owner=controller), ir.Text() as action]):
            name, named = f"{ir.dotted(controller)}.{ir.literal(action)}", action
        case ir.Text() if "@" in (written := ir.literal(handler) or ""):
            name, named = written.rpartition("\\")[2].replace("@", "."), handler
        case ir.Name() | ir.Member() | ir.Call():
            name = ir.dotted(handler).removesuffix("()").removesuffix(".as_view").removesuffix(".class")
            named = handler
        case _:
            return None
    return Route(method, pattern, name, call.line, call.line, named.line)


def bound_method(node: ir.Node) -> ir.Node | None:
    """`Notes.show` for `Notes.show.bind(this)`."""
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Member) and node.callee.name == "bind":
        return node.callee.owner
    return None


def _wrapped(call: ir.Call) -> ir.Node | None:
    """The last argument of a wrapper that may be a function, and is not an option or a spread list of middleware."""
    candidates = [node for node in call.positional if not isinstance(node, ir.Spread | ir.Record | ir.Constant)]
    return bound_method(call) or next(reversed(candidates or call.positional), None)


def _chained_pattern(call: ir.Call) -> list[ir.Node]:
    """In `router.route("/x").get(a).post(b)` the pattern is given once."""
    while isinstance(call.callee, ir.Member) and isinstance(call.callee.owner, ir.Call):
        call = call.callee.owner
        if ir.dotted(call.callee).endswith(".route"):
            return call.positional[:1]
    return []


def _method(match: re.Match[str]) -> str:
    word = next(group for group in match.groups() if group).lower()
    return word.upper() if re.fullmatch(_VERBS, word) else ""

"""Recognising, from one file alone, the functions that are given a request or a client's event."""

import re
from itertools import pairwise

from . import ir
from .facts import Receiver
from .routes import decorated_route

_REQUEST_NAMES = frozenset({"request", "req"})
_REQUEST_TYPE = re.compile(r"(^|[.*\\]|Http|HttpServlet|Next|Api|Fastify)Request$|(gin|echo)\.Context$|fiber\.Ctx$")
_EVENT = re.compile(r"(?i)(socket|ws|io)\.on$")


def takes_request(function: ir.Function) -> bool:
    """Going by a parameter's type, or where it has none, by its name."""
    return any(
        _REQUEST_TYPE.search(parameter.type) if parameter.type else parameter.name in _REQUEST_NAMES
        for parameter in function.parameters
    )


def may_handle_requests(function: ir.Function) -> bool:
    """For analyses that see one file. Only the table in `web/handlers.py` knows the routes in other files."""
    return takes_request(function) or decorated_route(function) is not None


def request_receiver(function: ir.Function) -> Receiver | None:
    if function.name and takes_request(function):
        return Receiver(function.name, function.line, function.end, forwards=_forwards(function))
    return None


def event_receiver(call: ir.Call, callee: str) -> Receiver | None:
    """Read `socket.on("save", function)` and its kin."""
    if len(call.arguments) == 2 and isinstance(function := call.arguments[1], ir.Function) and _EVENT.search(callee):
        event = ir.literal(call.arguments[0])
        return Receiver(event, call.line, function.end, is_event=True) if event else None
    return None


def _forwards(function: ir.Function) -> tuple[str, ...]:
    """Calls that are given nothing but the function's own parameters, and after which it ends."""
    parameters = {parameter.name for parameter in function.parameters}
    last: list[ir.Node] = []
    for node in ir.everything(function.body):
        if isinstance(node, ir.Exit):
            last.append(node.value)
        elif type(node) is ir.Group:
            last += [statement for statement, after in pairwise(node.items) if isinstance(after, ir.Exit)]
    block = function.body
    while type(block) is ir.Group and block.items:
        block = block.items[-1]
    calls = [node for node in (*last, block) if isinstance(node, ir.Call) and node.arguments]
    passing = [call for call in calls if parameters.issuperset(map(ir.dotted, call.arguments))]
    return tuple(ir.dotted(call.callee).rpartition(".")[2] for call in passing)

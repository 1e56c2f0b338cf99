"""Telling from a function alone whether it is given requests."""

import re
from itertools import pairwise
from typing import NamedTuple

from ..libraries.format import web
from ..syntax import ir
from .arguments import as_call, given, is_url, last_name, method_in
from .endpoints import Route
from .frameworks import Frameworks

_TYPE = re.compile(r"[*&?\\]*(?:[\w.]+\\)*([\w.]+)")


class Receiver(NamedTuple):
    """A function that is given a request."""

    name: str
    line: int
    end: int
    # The functions to which it leaves the answer.
    forwards: tuple[str, ...] = ()


def type_name(parameter: ir.Parameter) -> str:
    """Without pointers, namespaces and type arguments."""
    match = _TYPE.match(parameter.type)
    return match[1] if match else ""


def takes_request(function: ir.Function, known: Frameworks) -> bool:
    """Going by a parameter's type, or where it has none, by its name."""
    return any(
        any(map(known.is_request_type, _spellings(parameter)))
        if parameter.type
        else known.is_request_name(parameter.name)
        for parameter in function.parameters
    )


def may_take_request(function: ir.Function, known: Frameworks) -> bool:
    """A looser test, for a function that is paired with a path."""
    return takes_request(function, known) or any(
        known.is_request_name(parameter.name)
        or known.may_be_request_name(parameter.name)
        or any(map(known.may_be_request_type, _spellings(parameter)))
        for parameter in function.parameters
    )


def decorated_route(function: ir.Function, known: Frameworks) -> Route | None:
    """For analyses that see one file: the first decorator that is spelled as a route's."""
    for call in map(as_call, function.decorators):
        word = last_name(call.callee)
        members = known.decorators.members(word) if isinstance(call.callee, ir.Member) else []
        for entry in (*known.decorators.spelled(ir.dotted(call.callee)), *(row.entry for row in members)):
            if isinstance(entry, web.Registration) and entry.kind == "route":
                pattern = ir.literal(given(call, entry.path))
                if (pattern is not None and (not pattern or is_url(pattern))) or (entry.relative and not members):
                    return Route(method_in(word), pattern or "", function.name, call.line, function.end)
    return None


def may_handle_requests(function: ir.Function, known: Frameworks) -> bool:
    """For analyses that see one file. Only the table in `handlers.py` knows the routes in other files."""
    return takes_request(function, known) or decorated_route(function, known) is not None


def receiver_of(function: ir.Function) -> Receiver:
    return Receiver(function.name, function.line, function.end, _forwards(function))


def _spellings(parameter: ir.Parameter) -> tuple[str, ...]:
    name = type_name(parameter)
    return (name, name.rpartition(".")[2]) if name else ()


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

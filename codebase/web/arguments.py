"""Picking out what a call is given, and telling paths, methods and handlers by their shape."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..files.words import words_of
from ..libraries.format.web import HTTP_METHODS, REST, Slots
from ..syntax import ir
from .frameworks import Frameworks

_URL = re.compile(r"(?:[A-Z]+ +)?\^?/(?!/)")
_METHOD_PREFIX = re.compile(r"([A-Z]+) +(.*)")
_LONGEST_ROW = 6


class Pairing(NamedTuple):
    """A call or a row of a table that has a URL and something that may be its handler."""

    url: str
    handlers: list[ir.Node]
    methods: list[str]
    layers: list[ir.Node]


def as_call(decorator: ir.Node) -> ir.Call:
    return decorator if isinstance(decorator, ir.Call) else ir.Call(decorator.line, decorator, [])


def last_name(node: ir.Node) -> str:
    return node.name if type(node) is ir.Member else node.id if type(node) is ir.Name else ""


def receiver_name(chain: str) -> str:
    """What a chain of calls begins with: `this.router` for `this.router.use().get`."""
    return chain.partition("(")[0].rpartition(".")[0]


def given(call: ir.Call, slots: Slots) -> ir.Node | None:
    return next(iter(all_given(call, slots)), None)


def all_given(call: ir.Call, slots: Slots, *taken: ir.Node | None) -> list[ir.Node]:
    """`taken` are the arguments that other keys have claimed."""
    found: list[ir.Node] = []
    positional = call.positional if slots else []
    for slot in slots:
        if slot == REST:
            found += positional
        elif isinstance(slot, int):
            found += positional[slot:][:1] if slot >= -len(positional) else []
        elif (option := _option(call, slot)) is not None:
            found.append(option)
    return [node for node in found if all(node is not other for other in taken)]


def listed(nodes: Iterable[ir.Node]) -> list[ir.Node]:
    """With each list's items in its place."""
    return [item for node in nodes for item in (node.items if type(node) is ir.Items else [node])]


def texts(*nodes: ir.Node | None) -> list[str]:
    return [text for node in nodes if node for part in ir.walk(node) if (text := ir.literal(part))]


def is_true(node: ir.Node | None) -> bool:
    return isinstance(node, ir.Constant) and node.text.lower() == "true"


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def begins_as_url(node: ir.Node | None) -> bool:
    if type(node) is ir.Operation and node.operator == "+":
        return begins_as_url(node.operands[0])
    return type(node) is ir.Text and any(isinstance(part, str) and is_url(part) for part in node.parts[:1])


def pattern_of(node: ir.Node | None) -> str | None:
    """The text of a regular expression that is written between slashes."""
    if type(node) is ir.Constant and node.text.startswith("/"):
        return node.text[1:].rpartition("/")[0].replace("\\/", "/")
    return None


def chained(call: ir.Call, *members: str) -> list[ir.Call]:
    """The earlier calls of some members in a chain, the first one first."""
    found, node = list[ir.Call](), call.callee
    while isinstance(node, ir.Member) and isinstance(node.owner, ir.Call):
        found += [node.owner] if last_name(node.owner.callee) in members else []
        node = node.owner.callee
    return found[::-1]


def split_method(pattern: str) -> tuple[str, str]:
    """`GET /notes` has both a method and a path."""
    prefixed = _METHOD_PREFIX.fullmatch(pattern)
    return (prefixed[1], prefixed[2]) if prefixed else ("", pattern)


def method_in(name: str) -> str:
    """The HTTP method in a name such as `add_get`, `PostMapping` or `MethodPut`."""
    words = ("DELETE" if word == "del" else word.upper() for word in words_of(name))
    return next((word for word in words if word in HTTP_METHODS), "")


def methods_in(nodes: Iterable[ir.Node]) -> list[str]:
    """Those that are given as texts, as constants or as lists of either."""
    found: list[str] = []
    for node in listed(nodes):
        if (text := ir.literal(node)) is not None:
            found += [word for word in re.split(r"[,| ]+", text.upper()) if word in HTTP_METHODS]
        elif "method" in (chain := ir.dotted(node)).lower() and (method := method_in(last_name(node))):
            found += [method] if chain[-1] != ")" else []
    return list(dict.fromkeys(found))


def may_be_handler(node: ir.Node | None) -> bool:
    if type(node) is ir.Items:
        return bool(node.items) and may_be_handler(node.items[0])
    if type(node) is ir.Operation and node.operator == "&" and len(node.operands) == 1:
        return may_be_handler(node.operands[0])
    return type(node) in (ir.Function, ir.Name, ir.Member, ir.Call)


def pairing(parts: list[ir.Node], known: Frameworks) -> Pairing | None:
    """`parts` are a call's arguments, or the items of a tuple or an object."""
    if len(parts) < 2 or not any(begins_as_url(part.value if type(part) is ir.Pair else part) for part in parts):
        return None
    positional = [part for part in parts if type(part) is not ir.Pair]
    keyed = [(key.lower(), value) for key, value in _entries(parts)]
    # A row may begin with a name and a method.
    paths = [
        *positional[: 3 if methods_in(positional[1:2]) else 2],
        *(value for key, value in keyed if known.is_path_key(key)),
    ]
    urls = [text for node in paths if (text := ir.literal(node)) and is_url(text)]
    layers = [value for key, value in keyed if known.is_layers_key(key)]
    handlers = [value for key, value in keyed if known.is_handler_key(key) and not known.is_layers_key(key)]
    handlers = list(filter(may_be_handler, [*handlers, *reversed(positional)]))
    if not urls or not handlers or len(positional) > _LONGEST_ROW:
        return None
    return Pairing(urls[0], handlers, methods_in([*positional, *(v for key, v in keyed if "method" in key)]), layers)


def keyed_items(record: ir.Record) -> list[ir.Node]:
    """With a pair for each bare name and each method, which are their own keys."""
    return [_with_key(item) for item in record.items]


def _with_key(item: ir.Node) -> ir.Node:
    if type(item) is ir.Name:
        return ir.Pair(item.line, item.id, item)
    return ir.Pair(item.line, item.name, item) if type(item) is ir.Function else item


def _entries(parts: list[ir.Node]) -> Iterator[tuple[str, ir.Node]]:
    """Also those of an object of options among them."""
    for part in parts:
        if type(part) is ir.Pair:
            inner = keyed_items(part.value) if type(part.value) is ir.Record else []
            yield from ((pair.key, pair.value) for pair in (part, *inner) if type(pair) is ir.Pair)


def _option(call: ir.Call, name: str) -> ir.Node | None:
    records = (argument for argument in call.arguments if type(argument) is ir.Record)
    pairs = (item for record in records for item in keyed_items(record) if type(item) is ir.Pair)
    return call.option(name) or next((pair.value for pair in pairs if pair.key == name), None)

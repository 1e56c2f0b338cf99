"""Marks: the lines of one file that conventions count and that its facts do not hold. They are cached by content."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...codebase.libraries.conventions import Names, meanings
from ...codebase.libraries.format.conventions import Meaning
from ...codebase.libraries.loading import Packs
from ...codebase.syntax import ir, strings
from ...codebase.syntax.analysis import Analysis, Tree
from ...codebase.syntax.text_forms import NEVER, text_forms

MarkKind = Literal[
    "variable", "global", "raw field", "clean field", "message", "checked", "dropped", "status", "console", "log"
]

_COMPOUND = re.compile(r"[a-z0-9](_[a-zA-Z]|[A-Z])")
_MESSAGE_PREFIX = re.compile(r"[\w./-]+(?=: )")
_ERROR_VARIABLE = re.compile(r"^err$|Err$")
_RESPONSE = re.compile(r"(?i)response(\(\))?(\.json)?$")
_COMMON_STATUSES = frozenset({"400", "401", "403", "404", "500"})
_WRITES = re.compile(r"(?i)print|write|puts")
_LOG_CALL = re.compile(r"(?i)^(self\.|this\.)?(s?log|logger)\.(debug|info|warn|warning|error|exception)$")
_MARKED_NODES = frozenset({ir.Index, ir.Call})
_BINDING, _DEFINING = frozenset({ir.Assign, ir.Parameter}), frozenset({ir.Function, ir.Type})


class Mark(NamedTuple):
    kind: MarkKind
    name: str
    line: int
    detail: str = ""


def _read(tree: Tree, packs: Packs) -> tuple[Mark, ...]:
    names, returns_errors = meanings(packs, tree.family), text_forms(tree.family).returns_error != NEVER
    marks: list[Mark] = []
    variables: dict[str, Mark] = {}
    pending: list[tuple[ir.Node, bool]] = [(tree.root, False)]
    while pending:
        node, is_local = pending.pop()
        if type(node) is ir.Name:
            if node.id.startswith("_") and node.id.isupper():
                marks.append(Mark("global", node.id, node.line))
            continue
        if type(node) is ir.Member:
            pending.append((node.owner, is_local))
            continue
        if returns_errors:
            marks += _error_results(node)
        if type(node) in _MARKED_NODES:
            marks += _marks(node, names)
        elif is_local and type(node) in _BINDING and _COMPOUND.search(name := _bound(node)):
            variables.setdefault(name, Mark("variable", name, node.line))
        if type(node) in _DEFINING:
            is_local = type(node) is ir.Function
        for child in reversed(node.children()):
            pending.append((child, is_local))
    return (*variables.values(), *marks)


MARKS = Analysis("marks", tuple[Mark, ...], _read, ("agents", "codebase", "config"), takes_packs=True)


def _bound(node: ir.Node) -> str:
    """The name that a node introduces. Those unpacked from a record were chosen by whoever made it."""
    if type(node) is ir.Assign:
        return node.target.id if type(node.target) is ir.Name else ""
    return node.name if type(node) is ir.Parameter else ""


def _error_results(node: ir.Node) -> Iterator[Mark]:
    if isinstance(node, ir.Assign) and isinstance(node.value, ir.Call):
        last = node.target.items[-1] if isinstance(node.target, ir.Group) and node.target.items else node.target
        if (name := ir.dotted(last)) == "_" or _ERROR_VARIABLE.search(name):
            yield Mark("dropped" if name == "_" else "checked", ir.dotted(node.value.callee), node.value.line)
    elif type(node) is ir.Group:
        # A call that stands by itself drops all of its results.
        calls = (item for item in node.items if isinstance(item, ir.Call) and isinstance(item.callee, ir.Member))
        yield from (Mark("dropped", ir.dotted(call.callee), call.line, "alone") for call in calls)


def _marks(node: ir.Node, names: Names[Meaning]) -> Iterator[Mark]:
    match node:
        case ir.Index():
            yield from _field(node.owner, node.key, names)
        case ir.Call():
            callee = ir.dotted(node.callee)
            first, meant = next(iter(node.arguments), None), names.of_chain(callee)
            if isinstance(node.callee, ir.Member) and node.callee.name == "get":
                yield from _field(node.callee.owner, first, names)
            if "makes_error" in meant and (text := ir.literal(first)) and text[0] != "%":
                prefix = _MESSAGE_PREFIX.match(text)
                yield Mark("message", callee, node.line, prefix[0] if prefix else "")
            if first and _WRITES.search(callee) and "console_streams" in names.of_chain(ir.dotted(first)):
                yield Mark("console", callee, node.line)
            if first and "encoders" in meant and ir.dotted(first) == "w":
                yield Mark("status", callee, node.line)
            built = strings.build(first, {}) if first and _LOG_CALL.search(callee) else None
            # Numbers are safe in SQL, so a built text does not list them among its values.
            is_spliced = built is not None and (bool(built.values) or isinstance(first, ir.Call))
            if is_spliced or (built and node.arguments[1:]):
                yield Mark("log", callee, node.line, "spliced" if is_spliced else "apart")
            if "status_responses" in meant or _RESPONSE.search(callee):
                given = (*node.positional, node.option("status"), node.option("status_code"))
                for status in {value.text for value in given if isinstance(value, ir.Constant)} & _COMMON_STATUSES:
                    yield Mark("status", callee, node.line, status)
        case _:
            return


def _field(owner: ir.Node, key: ir.Node | None, names: Names[Meaning]) -> Iterator[Mark]:
    if isinstance(owner, ir.Member):
        name = ir.dotted(owner)
        if "cleaned" in names.of_chain(name):
            yield Mark("clean field", name, owner.line)
        elif "body" in names.of_chain(name):
            yield Mark("raw field", name, owner.line, ir.literal(key) or "")

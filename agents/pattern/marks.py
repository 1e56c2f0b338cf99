"""Marks: the lines of one file that conventions count and that its facts do not hold. They are cached by content."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...codebase.files.words import words_of
from ...codebase.libraries.conventions import Names, approaches, meanings
from ...codebase.libraries.format.conventions import Approach, Meaning
from ...codebase.libraries.loading import Packs
from ...codebase.syntax import ir, strings
from ...codebase.syntax.analysis import Analysis, Tree
from ...codebase.syntax.text_forms import NEVER, text_forms

MarkKind = Literal[
    "variable",
    "global",
    "raw field",
    "clean field",
    "message",
    "checked",
    "dropped",
    "status",
    "console",
    "log",
    "output",
    "handler",
    "idle handler",
]
# In the detail of a dropped error: its call is a statement, and it runs after something else has failed.
STANDS_ALONE, IN_FAILURE = "alone", "in failure"
# The detail of an idle handler around code that only lets go of something.
_TIDYING = "tidying"

_COMPOUND = re.compile(r"[a-z0-9](_[a-zA-Z]|[A-Z])")
_MESSAGE_PREFIX = re.compile(r"[\w./-]+(?=: )")
_ERROR_VARIABLE = re.compile(r"^err$|Err$")
_RESPONSE = re.compile(r"(?i)response(\(\))?(\.json)?$")
_COMMON_STATUSES = frozenset({"400", "401", "403", "404", "500"})
_WRITES = re.compile(r"(?i)print|write|puts")
_LOG_CALL = re.compile(r"(?i)^(self\.|this\.)?(s?log|logger)\.(debug|info|warn|warning|error|exception)$")
_CHANGES = re.compile(r"(?i)create|update|upsert|insert|save|store|persist|delete|remove|revoke|commit")
_STORES = re.compile(r"save|insert|upsert|commit|persist|(bulk_)?(create|update)")
_LETS_GO = re.compile(r"(?i)close|stop|dispose|disconnect|destroy|quit|kill|abort|cancel|release|unlink|rollback|clean")
_OUTPUTS: frozenset[Meaning] = frozenset({"prints", "loggers", "command_output"})
_MARKED_NODES = frozenset({ir.Index, ir.Call})
_BINDING, _DEFINING = frozenset({ir.Assign, ir.Parameter}), frozenset({ir.Function, ir.Type})


class Mark(NamedTuple):
    kind: MarkKind
    name: str
    line: int
    detail: str = ""

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


def is_write(function: str) -> bool:
    """Whether a function is named for changing stored data."""
    return any(map(_CHANGES.fullmatch, words_of(function)[:1]))


def _read(tree: Tree, packs: Packs) -> tuple[Mark, ...]:
    names, returns_errors = meanings(packs, tree.family), text_forms(tree.family).returns_error != NEVER
    logging = approaches(packs, tree.family, "logging")
    marks: list[Mark] = []
    after_failure: set[int] = set()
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
            if type(node) is ir.Branch and _tests_error(node.test):
                inside = ir.everything(node.then)
                after_failure.update(one.line for one in inside if type(one) is ir.Call)
                marks.append(Mark("handler" if _acts(inside) else "idle handler", "", node.test.line))
            marks += _error_results(node, after_failure)
        if type(node) is ir.Try:
            marks += _handlers(node)
        elif type(node) is ir.Call and _is_output(node, names, logging):
            marks.append(Mark("output", ir.dotted(node.callee), node.line))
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


def _is_output(call: ir.Call, names: Names[Meaning], logging: Names[Approach]) -> bool:
    """Whether a call may turn out to print or to log. A bare `print()` may as well send a page to a printer."""
    callee = ir.dotted(call.callee)
    if not call.arguments and "." not in callee:
        return False
    meant = (*names.of_chain(callee), *names.possible(callee))
    return "log" in callee.lower() or not _OUTPUTS.isdisjoint(meant) or bool(logging.of_chain(callee))


def _tests_error(test: ir.Node) -> bool:
    return type(test) is ir.Operation and test.operator == "!=" and ir.dotted(test.operands[0]) == "err"


def _acts(nodes: list[ir.Node]) -> bool:
    return any(type(node) is ir.Call or (type(node) is ir.Exit and node.kind == "raise") for node in nodes)


def _handlers(attempt: ir.Try) -> Iterator[Mark]:
    """An idle handler neither calls nor raises. It is named for a method in the attempt that changes data, if any."""
    for position, arm in enumerate(attempt.items):
        if type(arm) is not ir.Arm:
            continue
        if _acts(ir.everything(arm)):
            yield Mark("handler", "", arm.line)
            continue
        tried = (node for part in attempt.items[:position] if type(part) is not ir.Arm for node in ir.walk(part))
        calls = [node for node in tried if type(node) is ir.Call]
        names = [ir.dotted(call.callee).rpartition(".")[2] for call in calls]
        writes = (name for call, name in zip(calls, names, strict=True) if _stores(call, name))
        yield Mark("idle handler", next(writes, ""), arm.line, _TIDYING if any(map(_LETS_GO.match, names)) else "")


def _stores(call: ir.Call, name: str) -> bool:
    """Fewer names count than for `is_write`, since the call may be a library's, as `createElement` is."""
    return type(call.callee) is ir.Member and _STORES.fullmatch(name) is not None


def _error_results(node: ir.Node, after_failure: set[int]) -> Iterator[Mark]:
    def dropped(call: ir.Call, how: str = "") -> Mark:
        detail = f"{how} {IN_FAILURE}" if call.line in after_failure else how
        return Mark("dropped", ir.dotted(call.callee), call.line, detail)

    if isinstance(node, ir.Assign) and isinstance(node.value, ir.Call):
        last = node.target.items[-1] if isinstance(node.target, ir.Group) and node.target.items else node.target
        if (name := ir.dotted(last)) == "_":
            yield dropped(node.value)
        elif _ERROR_VARIABLE.search(name):
            yield Mark("checked", ir.dotted(node.value.callee), node.value.line)
    elif type(node) is ir.Group:
        # A call that stands by itself drops all of its results.
        calls = (item for item in node.items if isinstance(item, ir.Call) and isinstance(item.callee, ir.Member))
        yield from (dropped(call, STANDS_ALONE) for call in calls)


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

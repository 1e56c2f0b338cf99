"""How a string was put together: its fixed text, and the values spliced into it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import ir

HOLE = "\ue000"

_FORMAT_FUNCTIONS = frozenset({"fmt.Sprintf", "sprintf", "vsprintf", "String.format", "util.format", "format"})
# Calls that hand their first argument on as the same text.
_WRAPPERS = frozenset({"text", "sa.text", "sqlalchemy.text", "dedent", "textwrap.dedent", "DB.raw", "str"})
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*([a-zA-Z%])")
_BRACE_FIELD = re.compile(r"\{[^{}]*\}")
_NUMERIC_FIELDS = "dfi"
_MAX_PARTS = 200
_WRITE = re.compile(r"\s*(insert|update|delete|replace)\b", re.IGNORECASE)
SQL = re.compile(
    r"^[\s(]*(select\s.*\bfrom\s|select\s+(\d|count|exists)|insert\s+(or\s+\w+\s+|ignore\s+)?into\s|replace\s+into\s"
    r"|update\s+\S+\s+(\w+\s+)?set\s|delete\s+from\s|with\s+\w+.*\bas\s*\()",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Built:
    parts: tuple[str | ir.Node, ...]

    @property
    def text(self) -> str:
        """The fixed text, with HOLE where a value goes."""
        return "".join(part.replace(HOLE, "") if isinstance(part, str) else HOLE for part in self.parts)

    @property
    def values(self) -> list[ir.Node]:
        return [part for part in self.parts if isinstance(part, ir.Node)]

    @property
    def is_sql(self) -> bool:
        return SQL.match(self.text[:2000]) is not None

    @property
    def is_write(self) -> bool:
        return _WRITE.match(self.text) is not None


def build(node: ir.Node, known: Mapping[str, Built]) -> Built | None:
    """Describe a string expression, given the string variables in scope. Return None for any other expression."""
    match node:
        case ir.Text():
            return _concatenate(node.parts, known)
        case ir.Name() | ir.Member():
            return known.get(ir.dotted(node))
        case ir.Group(items=[only]) if not isinstance(node, ir.Items):
            return build(only, known)
        case ir.Operation(operator="+"):
            built = [build(operand, known) for operand in node.operands]
            return _joined(node.operands, built) if any(built) else None
        case ir.Operation(operator="%", operands=[template, values]):
            return _fill(template, values.items if isinstance(values, ir.Items) else [values], _PERCENT_FIELD, known)
        case ir.Call(arguments=[first, *rest]) if ir.dotted(node.callee) in _FORMAT_FUNCTIONS:
            return _fill(first, rest, _PERCENT_FIELD, known)
        case ir.Call(arguments=[first, *_]) if ir.dotted(node.callee) in _WRAPPERS:
            return build(first, known)
        case ir.Call(callee=ir.Member(name="format", owner=template)):
            return _fill(template, node.arguments, _BRACE_FIELD, known)
        case ir.Call(callee=ir.Member(name="strip" | "trim", owner=inner)):
            return build(inner, known)
        case _:
            return None


def remember(assignment: ir.Assign, known: dict[str, Built]) -> None:
    """Update the string variables in scope with an assignment."""
    if not isinstance(assignment.target, ir.Name | ir.Member):
        return
    name = ir.dotted(assignment.target)
    if assignment.extends and name in known:
        known[name] = _concatenate([*known[name].parts, assignment.value], known)
    elif not assignment.extends and (built := build(assignment.value, known)):
        known[name] = built
    else:
        known.pop(name, None)


def _concatenate(pieces: list[str | ir.Node], known: Mapping[str, Built]) -> Built:
    return _joined(pieces, [None if isinstance(piece, str) else build(piece, known) for piece in pieces])


def _joined(pieces: Sequence[str | ir.Node], built: list[Built | None]) -> Built:
    parts: list[str | ir.Node] = []
    for piece, inner in zip(pieces, built, strict=True):
        parts += inner.parts if inner else [piece.text if isinstance(piece, ir.Constant) else piece]
    return Built(tuple(parts[:_MAX_PARTS]))


def _fill(template: ir.Node, values: list[ir.Node], field: re.Pattern[str], known: Mapping[str, Built]) -> Built | None:
    outline = build(template, known)
    if outline is None:
        return None
    remaining = [value.value if isinstance(value, ir.Pair) else value for value in values]
    pieces: list[str | ir.Node] = []
    for part in outline.parts:
        if not isinstance(part, str):
            pieces.append(part)
            continue
        position = 0
        for match in field.finditer(part):
            verb = match[1] if match.groups() else "s"
            if verb != "%" and remaining:
                value = remaining.pop(0)
                pieces += [part[position : match.start()], "0" if verb in _NUMERIC_FIELDS else value]
                position = match.end()
        pieces.append(part[position:])
    return _concatenate(pieces, known)

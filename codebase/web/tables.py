"""How code is registered: as an entry of a list, a map or a switch, or by being handed to a call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..files.families import family_of
from ..files.roles import stem_of
from ..program import Program
from ..semantic.sources import Definition
from ..syntax import ir
from ..syntax.facts import Symbol
from .trees import SyntaxTrees

_DOTTED_PATH = re.compile(r"\w+(?:[.:]\w+)+")
_LABEL_TEXTS = 3


class TableEntry(NamedTuple):
    # Its key, or else its first texts. Empty when it has neither.
    label: str
    line: int
    end: int
    # A whole module is given as a symbol without a name.
    target: Definition | None


def table_in(holder: Definition, program: Program) -> list[TableEntry]:
    """The longest table in a constant, a field or a function."""
    path, symbol = holder
    tables = [
        _rows(node)
        for node in ir.walk(SyntaxTrees(program).root(path))
        if isinstance(node, ir.Items | ir.Switch) and symbol.line <= node.line <= symbol.end
    ]
    rows = max(tables, key=len, default=list[ir.Node]())
    return [
        TableEntry(_label(row), row.line, max(part.line for part in ir.walk(row)), _target(path, row, program))
        for row in rows
    ]


def handed_over(path: str, line: int, program: Program) -> list[Definition]:
    """The functions that the calls on a line are given, or that a callback which they are given calls."""
    calls = (
        node for node in ir.walk(SyntaxTrees(program).root(path)) if isinstance(node, ir.Call) and node.line == line
    )
    named: list[ir.Node] = []
    for argument in (argument for call in calls for argument in call.arguments):
        given = argument.value if isinstance(argument, ir.Pair) else argument
        if isinstance(given, ir.Function):
            named += [node.callee for node in ir.walk(given) if isinstance(node, ir.Call)]
        elif isinstance(given, ir.Name | ir.Member):
            named.append(given)
    found = (program.resolver.definition(path, node.line, ir.dotted(node)) for node in named)
    return list(dict.fromkeys(one for one in found if one and one.symbol.kind in ("function", "method")))


def _rows(table: ir.Group) -> list[ir.Node]:
    if isinstance(table, ir.Switch):
        return [case for case in table.items if isinstance(case, ir.Case) and case.labels]
    return list(table.items)


def _label(row: ir.Node) -> str:
    if isinstance(row, ir.Pair) and row.key:
        return row.key
    if isinstance(row, ir.Case):
        return ", ".join(ir.literal(label) or ir.dotted(label) for label in row.items[: row.labels])
    texts = [text for part in ir.walk(row) if (text := ir.literal(part))]
    return ", ".join(texts[:_LABEL_TEXTS])


def _target(path: str, row: ir.Node, program: Program) -> Definition | None:
    parts = row.items[row.labels :] if isinstance(row, ir.Case) else [row]
    return next((found for part in parts for node in ir.walk(part) for found in _named(path, node, program)), None)


def _named(path: str, node: ir.Node, program: Program) -> Iterator[Definition]:
    if isinstance(node, ir.Name | ir.Member):
        chain = ir.dotted(node)
        known = program.resolver.resolve(path, node.line, chain).known
        yield from (found for found in known if found.symbol.kind != "field" and found.path != path)
        yield from (found for found in known if found.symbol.kind in ("class", "function", "method"))
        if isinstance(node, ir.Name) and not known:
            modules = sorted(file for file in program.imports.imported_by(path) if stem_of(file) == chain)
            yield from (_whole(module, program) for module in modules)
    elif (text := ir.literal(node)) and _DOTTED_PATH.fullmatch(text):
        *module, name = re.split("[.:]", text)
        for found in program.resolver.definitions(name, family_of(path)):
            if f"/{'/'.join(module)}/" in f"/{found.path.rpartition('.')[0]}/":
                yield found


def _whole(path: str, program: Program) -> Definition:
    lines = program.lines(path)
    first = next((number for number, text in enumerate(lines, start=1) if text.strip()), 1)
    return Definition(path, Symbol("", "constant", first, len(lines)))

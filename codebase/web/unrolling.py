"""A loop over a table that is written out stands for its body once for each row."""

from collections.abc import Callable, Sequence
from typing import cast

from msgspec.structs import replace

from ..syntax import ir
from .arguments import keyed_items

_MOST_ROWS = 200
_GIVE_PAIRS = ("items", "entries")


def unrolled(node: ir.Node, earlier: Callable[[ir.Node], ir.Node | None]) -> list[ir.Node]:
    """The bodies, with each row's values in the place of the loop's variables. For any other node there are none."""
    match node:
        case ir.Call(callee=ir.Member(name="forEach", owner=source), arguments=[ir.Function() as function]):
            names = {one.name: one.keys[:1] for one in function.parameters if one.position == 0}
            body, needs_records = function.body, False
        case ir.Loop(item=ir.Name(id=name), source=source, body=body):
            names, needs_records = {name: ()}, True
        case ir.Loop(item=ir.Record() as pattern, source=source, body=body):
            pairs = (pair for pair in keyed_items(pattern) if isinstance(pair, ir.Pair))
            names, needs_records = {ir.dotted(pair.value): (pair.key,) for pair in pairs}, True
        case ir.Loop(item=ir.Items(items=parts) | ir.Group(items=parts), source=source, body=body):
            entries = _taken_apart(source, earlier) if list(map(type, parts)) == [ir.Name, ir.Name] else []
            return [_substituted(body, dict(zip(map(ir.dotted, parts), entry, strict=True))) for entry in entries]
        case _:
            return []
    table = earlier(source) or source
    rows = table.items if type(table) is ir.Items and len(table.items) <= _MOST_ROWS else []
    if any(isinstance(row, ir.Spread) or (needs_records and not isinstance(row, ir.Record)) for row in rows):
        return []
    bindings = ({name: _field(row, keys[0]) if keys else row for name, keys in names.items()} for row in rows)
    return [_substituted(body, values) for values in bindings]


def _taken_apart(source: ir.Node, earlier: Callable[[ir.Node], ir.Node | None]) -> list[Sequence[ir.Node]]:
    """Each key of a map with its value. A map whose keys are URLs is a table of routes by itself."""
    if isinstance(source, ir.Call) and isinstance(source.callee, ir.Member) and source.callee.name in _GIVE_PAIRS:
        source = next(iter(source.positional), source.callee.owner)
    rows = table.items if isinstance(table := earlier(source) or source, ir.Items) else []
    pairs = [row for row in rows if isinstance(row, ir.Pair) and not row.key.startswith("/")]
    return [(ir.Text(pair.line, [pair.key]), pair.value) for pair in pairs if len(pairs) == len(rows) <= _MOST_ROWS]


def _field(row: ir.Node, key: str) -> ir.Node | None:
    pairs = keyed_items(row) if isinstance(row, ir.Record) else []
    return next((pair.value for pair in pairs if isinstance(pair, ir.Pair) and pair.key == key), None)


def _substituted(node: ir.Node, values: dict[str, ir.Node | None]) -> ir.Node:
    if isinstance(node, ir.Name):
        return values.get(node.id) or node
    if isinstance(node, ir.Member) and isinstance(row := values.get(ir.dotted(node.owner)), ir.Record):
        return _field(row, node.name) or ir.Constant(node.line, "undefined")
    changed: dict[str, object] = {}
    for name in node.__struct_fields__:
        if isinstance(value := getattr(node, name), ir.Node):
            changed[name] = _substituted(value, values)
        elif isinstance(value, list):
            items = cast("list[object]", value)
            changed[name] = [_substituted(item, values) if isinstance(item, ir.Node) else item for item in items]
    return replace(node, **changed)

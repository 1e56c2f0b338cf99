"""What a query, and the names around it, say about how many rows there are."""

import re
from functools import lru_cache

from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir
from .expressions import last_name, links

_WORD = r"(?:^|[_.]|(?<=[a-z])(?=[A-Z]))"
_KEY = re.compile(rf"(.*?)_*{_WORD}(?i:id|uuid|pk)$")


@lru_cache(maxsize=100)
def _ending(nouns: WordSet, before: str, after: str) -> re.Pattern[str]:
    return re.compile(rf"{before}(?i:(?:{'|'.join(map(re.escape, nouns)) or '(?!)'}){after})$")


def names_records(costs: Performance, name: str) -> bool:
    return _ending(costs.records, _WORD, "(?:s|_?ids|_?list)").search(name) is not None


def holds_records(costs: Performance, table: str) -> bool:
    return _ending(costs.records, "", "s?").search(table) is not None


def names_a_handful(costs: Performance, name: str) -> bool:
    return _ending(costs.handfuls, _WORD, "s?(?:_?(?:ids|names|list|registry|class(?:es)?))?").search(name) is not None


def table_of(costs: Performance, query: ir.Call) -> str:
    """The model of `client.order.findMany()`, `Order.objects.all()` or `db.query(Order).all()`."""
    if isinstance(query.callee, ir.Member) and query.callee.name in costs.table_methods:
        return last_name(query.callee.owner)
    start = [link for link in links(query) if isinstance(link, ir.Call)][-1]
    if last_name(start.callee) == "table" and (named := ir.literal(next(iter(start.arguments), None))):
        return named
    return next(
        (name for name in map(last_name, ir.walk(start)) if name[:1].isupper() and name != last_name(start.callee)), ""
    )


def names_a_container(costs: Performance, name: str) -> bool:
    return _ending(costs.containers, _WORD, "").search(name) is not None


def limit_of(costs: Performance, query: ir.Call) -> ir.Node | None:
    """What says how many rows a query asks for, if it asks for a page. That may be the call itself."""
    for link in links(query):
        if isinstance(link, ir.Call):
            if isinstance(link.callee, ir.Member) and link.callee.name in costs.limits:
                return link.arguments[0] if len(link.positional) == len(link.arguments) == 1 else link
            if option := next(filter(None, map(link.option, costs.limit_options)), None):
                return option
    return None


def relation_in(costs: Performance, query: ir.Call) -> ir.Member | None:
    """`order.lines` in `order.lines().get()`."""
    members = [link for link in links(query) if isinstance(link, ir.Member)][1:]
    is_on_row = not ir.dotted(query)[:1].isupper()
    plural = (member for member in reversed(members) if member.name.endswith("s") and member.name not in costs.builders)
    return next((member for member in plural if f"{member.name}()" in ir.dotted(query)), None) if is_on_row else None


def is_for_one_row(costs: Performance, query: ir.Call) -> bool:
    """As in `filter(pk=key)` and `filter(Order.id == key)`."""
    calls = [link for link in links(query) if isinstance(link, ir.Call)]
    if any(call.option(key) for call in calls for key in costs.key_options):
        return True
    tests = (test for call in calls for test in call.arguments if isinstance(test, ir.Operation))
    own = tuple(f".{table_of(costs, query)}.{key}" for key in costs.key_options)
    return any(_conditions(test) and f".{ir.dotted(test.operands[0])}".endswith(own) for test in tests)


def owners_in(costs: Performance, query: ir.Call) -> list[str]:
    """The records that a query asks for the rows of: `team` for `filter(team_id=team.id)`."""
    found: list[str] = []
    for part in ir.walk(query):
        for column, value in _conditions(part):
            if (key := _KEY.match(column)) and key[1]:
                found.append(key[1])
            elif names_a_container(costs, column) or (column and last_name(value) in (column, "self", "instance")):
                found.append(column)
    return found


def _conditions(part: ir.Node) -> list[tuple[str, ir.Node]]:
    """The column that a part of a query compares with one value, and that value."""
    match part:
        case ir.Pair(key=column, value=value) if not isinstance(value, ir.Constant | ir.Items):
            return [(column, value)]
        # With a model's column on both sides it is a join.
        case ir.Operation(operator="==", operands=[ir.Member(name=column), value]):
            return [] if ir.dotted(value)[:1].isupper() else [(column, value)]
        case ir.Call(callee=ir.Member(name="where"), arguments=[first, *_, value]):
            return [(ir.literal(first) or "", value)]
        case _:
            return []

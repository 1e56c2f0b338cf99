"""What a query, and the names around it, say about how many rows there are."""

import re
from functools import lru_cache

from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir
from .expressions import last_name

_WORD = r"(?:^|[_.]|(?<=[a-z])(?=[A-Z]))"
_OWNER = re.compile(rf"{_WORD}(?i:id|uuid|pk|user|owner)$")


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
    return next((part.id for part in ir.walk(query) if isinstance(part, ir.Name) and part.id[:1].isupper()), "")


def is_limited(costs: Performance, query: ir.Call) -> bool:
    """Whether a query asks for a page of rows, or for one by its key."""
    methods = (part.removesuffix("()") for part in ir.dotted(query).split(".")[1:] if part.endswith("()"))
    return any(map(query.option, costs.limit_options)) or any(method in costs.limits for method in methods)


def is_for_one_owner(query: ir.Call) -> bool:
    """Whether a query has a condition on a key, as in `filter(team_id=team.id)`."""
    for part in ir.walk(query):
        match part:
            case ir.Pair(key=column, value=value) if not isinstance(value, ir.Constant):
                pass
            case ir.Operation(operator="==", operands=[ir.Member(name=column), value]):
                # With a model's column on both sides it is a join.
                column = "" if ir.dotted(value)[:1].isupper() else column
            case ir.Call(callee=ir.Member(name="where"), arguments=[first, _, *_]):
                column = ir.literal(first) or ""
            case _:
                continue
        if _OWNER.search(column):
            return True
    return False

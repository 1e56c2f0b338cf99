"""What the names in a piece of code say about how much data there is."""

import re

from ....codebase.syntax import ir
from .expressions import last_name

_WORD = r"(?:^|[_.]|(?<=[a-z])(?=[A-Z]))"
# Things that pile up as a product is used.
_RECORD = (
    "row|record|user|order|customer|product|invoice|transaction|payment|post|comment|article|email|account"
    "|subscriber|contact|document|ticket|employee|booking"
)
# Things that somebody sets up, of which there are a handful.
_FEW = (
    "field|column|option|setting|config|plugin|language|locale|role|permission|type|kind|status|statuse|categor(?:y|ie)"
    "|header|provider|model|table|section|flag|currenc(?:y|ie)|countr(?:y|ie)|handler|resolver|listener"
)
_RECORDS = re.compile(rf"{_WORD}(?i:(?:{_RECORD})(?:s|_?ids|_?list))$")
_RECORD_TABLE = re.compile(rf"(?i)(?:{_RECORD})s?$")
_HANDFUL = re.compile(rf"{_WORD}(?i:(?:{_FEW})s?(?:_?(?:ids|names|list|registry|class(?:es)?))?)$")
_OWNER = re.compile(rf"{_WORD}(?i:id|uuid|pk|user|owner)$")
_PAGE = re.compile(r"(?i)\.(limit|take|forPage|paginate)\(\)")


def names_records(name: str) -> bool:
    return _RECORDS.search(name) is not None


def names_a_handful(name: str) -> bool:
    return _HANDFUL.search(name) is not None


def table_of(query: ir.Call) -> str:
    """The model of `prisma.order.findMany()`, `Order.objects.all()` or `db.query(Order).all()`."""
    if isinstance(query.callee, ir.Member) and query.callee.name == "findMany":
        return last_name(query.callee.owner)
    return next((part.id for part in ir.walk(query) if isinstance(part, ir.Name) and part.id[:1].isupper()), "")


def holds_records(table: str) -> bool:
    return _RECORD_TABLE.search(table) is not None


def is_limited(query: ir.Call) -> bool:
    """Whether a query asks for a page of rows, or for one by its key."""
    return any(query.option(name) for name in ("take", "limit", "pk", "id")) or bool(_PAGE.search(ir.dotted(query)))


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

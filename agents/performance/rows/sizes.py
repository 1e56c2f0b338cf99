"""How many rows a query may give, and so how sure it is that a query for each of them matters."""

from typing import NamedTuple

from ....codebase.files.words import parts
from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.format.performance import Performance
from .. import rules
from .tracing import RowAccess

# A list of at most so many rows is short even where it is shown.
_SHORT_PAGE = 10


class Size(NamedTuple):
    confidence: float
    # A sentence for the finding.
    reason: str = ""


def size_of(access: RowAccess, costs: Performance) -> Size:
    form = access.form
    if _ends_in(access.model, costs.rows.set_up):
        return Size(rules.DOUBTFUL, "By their name, there are few such rows.")
    if access.reader == "table":
        # Few people see one, so only what a line mends is worth their time.
        return Size(rules.LIKELY if access.kind in ("lazy", "count") else rules.DOUBTFUL)
    if form.limit:
        confidence = rules.PLAUSIBLE if form.limit <= _SHORT_PAGE else rules.LIKELY
        return Size(confidence, f"The query gives at most {form.limit} rows.")
    if form.relation:
        is_long = access.reader == "serialiser" or _ends_in(form.parent, costs.containers)
        return Size(rules.LIKELY if is_long else rules.PLAUSIBLE)
    return Size(rules.SURE)


def _ends_in(model: str, nouns: WordSet) -> bool:
    return any(word in nouns or word.removesuffix("s") in nouns for word in parts(model)[-1:])

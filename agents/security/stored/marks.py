"""The taints of stored fields, and probes. Both are of the kind that input has, so that all sinks and checks apply."""

from ....codebase.dataflow.values import PART, Step, Taint, Value
from .. import rules

# In `Taint.safe`. What was read is a member of the field, which then has to hold a structure.
MEMBER = "member"
# The code has put tags around it, and so takes it for plain text.
IN_MARKUP = "in markup"
# It begins a link.
IN_LINK = "in link"
_PROBE = "probe"


def field_taint(owner: str, field: str, at: Step) -> Taint:
    chain = f"{owner}.{field}"
    return Taint(rules.INPUT, (chain,), chain, (at,), frozenset({PART}))


def probe(holder: str, parameter: str, position: int = 0) -> Taint:
    """Its origin is the function or the template. Of too many taints it is the first to go."""
    return Taint(rules.INPUT, (f"{parameter}:{position}",), holder, (), frozenset({PART, _PROBE}), 0.1)


def position_of(taint: Taint) -> int:
    """That of a probe's parameter among the arguments."""
    return int(taint.place[0].rpartition(":")[2])


def is_probe(taint: Taint) -> bool:
    return _PROBE in taint.safe


def without_probes(value: Value) -> Value:
    return value.mapped(lambda taint: None if is_probe(taint) else taint)

"""What a comparison proves about the values in it."""

from ..syntax import ir
from .policy import Policy
from .scalars import are_equal
from .values import NO_PROOFS, UNKNOWN, Checked, Proofs, Value, both, constant, negated

SIGNS = frozenset({"==", "!=", "<>", "is", "is not", "in", "not in", "<", "<=", ">", ">="})
_NEGATIONS = {"!=": "==", "<>": "==", "is not": "is", "not in": "in"}
# How the result of `indexOf` or `find` is asked whether the text was found.
_FOUND = {(">", -1): True, (">=", 0): True, ("<", 0): False}


def compared(sign: str, left: Value, right: Value, policy: Policy) -> Value:
    if sign in _NEGATIONS:
        return negated(compared(_NEGATIONS[sign], left, right, policy))
    if sign == "in":
        return contained(left, right, policy)
    if sign in ("==", "is"):
        is_reversed = left.constant is not ... or (right.taints and (policy.is_marked(right) or not left.taints))
        return _equal(right, left, policy) if is_reversed else _equal(left, right, policy)
    found = _FOUND.get((sign, right.constant)) if type(right.constant) is int else None
    return UNKNOWN if found is None else Value(proofs=left.proofs) if found else negated(Value(proofs=left.proofs))


def unless_empty(value: Value, node: ir.Node, policy: Policy) -> Value:
    """A variable or a field as a test. Where it is false it holds nothing, as in `if order and order not in ORDERS`."""
    is_plain = type(node) in (ir.Name, ir.Member, ir.Index) and not (value.code or value.fields or value.text)
    if not is_plain or not policy.is_marked(value) or value.proofs is not NO_PROOFS:
        return value
    return value.but(proofs=Proofs(if_false=policy.fixed(value)))


def contained(item: Value, collection: Value, policy: Policy) -> Value:
    if isinstance(item.constant, str) and isinstance(collection.constant, str):
        return constant(item.constant in collection.constant)
    if isinstance(item.constant, str) and collection.taints:
        return Value(proofs=Proofs(if_false=policy.lacks(collection, item.constant)))
    if item.taints and not _is_as_free(collection, item, policy):
        return Value(proofs=Proofs(if_true=policy.fixed(item)))
    return UNKNOWN


def _is_as_free(other: Value, value: Value, policy: Policy) -> bool:
    """Whether comparing a value with another shows nothing, since that is no more trusted."""
    return policy.is_marked(other) if policy.is_marked(value) else bool(other.deep)


def _equal(value: Value, other: Value, policy: Policy) -> Value:
    if (known := are_equal(value, other)) is not None:
        return constant(known)
    fixed: Checked = {} if _is_as_free(other, value, policy) else policy.fixed(value)
    if other.constant is True:
        return Value(proofs=Proofs(both(fixed, value.proofs.if_true), value.proofs.if_false))
    if other.constant in (None, False, "", -1):
        if value.truth and other.constant != -1:
            return constant(False)
        result = negated(value.but(truth=None))
        return Value(proofs=Proofs(both(fixed, result.proofs.if_true), result.proofs.if_false))
    return Value(proofs=Proofs(if_true=fixed)) if fixed else UNKNOWN

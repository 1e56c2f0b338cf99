"""What is known of a value: which keys it comes from, and what sort of thing it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .....codebase.syntax import ir
from .....codebase.web.models.ownership import names_owner
from . import words

# Among origins: who is logged in, and all keys at once.
CALLER, EVERY_KEY = "@caller", "@every"
_MOST_FIELDS = 40
_LONGEST_TEXT = 600

# An `open request` has its input as members. `writing` is a query that will change the rows which it finds.
# An `answer` is that of a comparison between origins.
Role = Literal["", "request", "open request", "input", "body", "constant", "self", "writing", "answer"]
Origins = frozenset[str]


@dataclass(eq=False)
class Closure:
    function: ir.Function
    path: str
    variables: dict[str, "Value"]


class Value(NamedTuple):
    # The keys that it is or holds as they were sent, and the origins through which it was found.
    given: Origins = frozenset()
    found: Origins = frozenset()
    role: Role = ""
    # The kind of which it is the model, a query or records.
    kind: str = ""
    # The words of the field as which it was read.
    name: str = ""
    text: str = ""
    # What is spread into it stands under an empty name.
    fields: tuple[tuple[str, "Value"], ...] = ()
    code: Closure | None = None

    @property
    def origins(self) -> Origins:
        return self.given | self.found

    @property
    def keys(self) -> Origins:
        return self.origins - {CALLER}

    @property
    def is_request(self) -> bool:
        return self.role in ("request", "open request")

    @property
    def is_input(self) -> bool:
        return self.role in ("input", "body")

    @property
    def has_input(self) -> bool:
        return self.is_request or self.is_input or any(field.has_input for _, field in self.fields)


NOTHING, CONSTANT, REQUEST = Value(), Value(role="constant"), Value(role="request")
INPUT, BODY, THE_CALLER = Value(role="input"), Value(role="body"), Value(found=frozenset({CALLER}))


def key(name: str) -> Value:
    """`name` is in words."""
    return Value(given=frozenset({words.key_named(name)}), name=name)


def record(fields: Iterable[tuple[str, Value]], kind: str = "") -> Value:
    kept = tuple(dict.fromkeys(fields))[:_MOST_FIELDS]
    whole = joined(value for _, value in kept)
    return Value(whole.given, whole.found, kind=kind, fields=kept)


def joined(values: Iterable[Value]) -> Value:
    """What is made of several values, or is one of them."""
    result = NOTHING
    for value in values:
        if result is NOTHING or result is CONSTANT:
            result = result if value is NOTHING else value
        elif value is not NOTHING and value is not CONSTANT and value != result:
            roles: list[Role] = [one.role for one in (result, value) if one.role not in ("", "constant")]
            text = result.text if value.text in result.text else f"{result.text} {value.text}"
            result = Value(
                result.given | value.given,
                result.found | value.found,
                roles[0] if roles else "",
                result.kind or value.kind,
                value.name if value.given and not result.given else result.name or value.name,
                text[:_LONGEST_TEXT],
                tuple(dict.fromkeys(result.fields + value.fields))[:_MOST_FIELDS],
                result.code or value.code,
            )
    return result


def either(first: Value, second: Value) -> Value:
    """A key with the caller's own id as its default is still the caller's choice."""
    value = joined((first, second))
    is_defaulted = any(one.given and not one.found and not one.fields for one in (first, second))
    return value._replace(found=frozenset()) if is_defaulted and value.found else value


def member(owner: Value, written: str) -> Value:
    name = words.said(written)
    if owner.fields:
        if own := [value for field, value in owner.fields if field == name]:
            return joined(own)
        if spread := [value for field, value in owner.fields if not field]:
            return joined(member(value, written) for value in spread)
        if not owner.kind:
            return Value(name=name)
    if owner.is_request:
        return _of_request(owner, name)
    if owner.is_input:
        if words.BODY.search(name):
            return BODY
        return owner if words.INPUT.search(name) else key(name)._replace(text=owner.role)
    if owner.given and not owner.fields and not owner.found:
        if words.ID.search(owner.name):
            return NOTHING
        return key(f"{owner.name} id" if name in ("id", "pk") else name)
    if owner.found:
        return Value(found=owner.found, name=f"{owner.name} id" if name == "id" and owner.name else name)
    if words.CALLER.search(name) or (owner.role == "self" and words.MAY_BE_CALLER.search(name)):
        return THE_CALLER
    if words.REQUEST.search(name):
        return REQUEST
    if owner.role == "self" and name in ("kwargs", "validated data", "cleaned data"):
        return INPUT
    if owner.name in ("g", "locals", "session", "state") and words.MAY_BE_CALLER.search(name):
        return THE_CALLER
    return Value(kind=owner.kind, name=name)


def _of_request(request: Value, name: str) -> Value:
    if words.BODY.search(name):
        return BODY
    if words.INPUT.search(name):
        return INPUT
    if words.CARRIER.search(name):
        return request
    if request.role == "open request" and not (words.CALLER.search(name) or name in ("user", "session")):
        return key(name)
    if name in ("method", "path", "error", "files", "file"):
        return NOTHING
    # Anything else was put there by middleware.
    return THE_CALLER


def as_owner(value: Value, column: str, *, is_parent: bool = False) -> Value:
    """What the server chose to hold against an owner's or a parent's column is the caller's, by whatever name."""
    is_servers = not value.origins and value.role != "constant" and not value.kind
    return THE_CALLER if is_servers and (is_parent or names_owner(column)) else value

"""The shape of what is known about a language's libraries. The entries are in `dialects/`.

A pattern is searched for in a chain of names with imports resolved, such as `subprocess.run` or
`sqlite3.connect().execute`. For a method it is also tried on the call as it is written.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import Value
from .rules import INPUT, Fault

NEVER = r"(?!)"
# A confidence that keeps a finding out of the default report.
UNSURE = 0.3

Picker = Callable[[CallSite], Sequence[Value]]


class Source(NamedTuple):
    chain: str
    kind: str = INPUT
    # The hazards that it cannot cause.
    safe: frozenset[str] = frozenset()
    confidence: float = 0.9


class Sink(NamedTuple):
    fault: Fault
    callee: str
    # The values that must not be tainted.
    picks: Picker
    fix: str = ""
    confidence: float = 1.0


class Store(NamedTuple):
    """A variable, a field or an entry that must not be given a tainted value."""

    fault: Fault
    target: str
    fix: str = ""
    confidence: float = 1.0


class UnsafeSetting(NamedTuple):
    """A variable or an option that is unsafe with some value. An option's target is like `requests.get().verify`."""

    fault: Fault
    target: str
    is_unsafe: Callable[[Value], bool]
    fix: str = ""


class UnsafeCall(NamedTuple):
    fault: Fault
    callee: str
    # How sure it is that this call is a fault. 0 when it is none.
    confidence: Callable[[CallSite], float]
    fix: str = ""


class Sanitiser(NamedTuple):
    """Its result is its argument, less some hazards."""

    callee: str
    hazards: tuple[str, ...]


class Check(NamedTuple):
    """When it answers yes, its arguments are free of some hazards."""

    callee: str
    hazards: tuple[str, ...]


class Render(NamedTuple):
    callee: str
    # The position of the template's name. Its variables follow.
    position: int = 0


@dataclass(frozen=True, eq=False)
class Dialect:
    # A parameter is the request by its name or by its type, and anything else by its chain.
    request_names: str = NEVER
    request_types: str = NEVER
    requests: str = NEVER
    # Members of the request: those that hold a caller's data, those that the route mostly fixes, and the request again.
    inputs: str = NEVER
    route_inputs: str = NEVER
    relays: str = NEVER
    # Members that all look in the same fields, so that a check through one holds for the others.
    same_fields: str = NEVER
    # Calls that return a caller's data when they are given the request.
    readers: str = NEVER
    # Annotations that fill a parameter from the request, and whether a handler's plain parameters are filled too.
    bindings: str = NEVER
    url_parameters: bool = False
    sources: tuple[Source, ...] = ()
    sinks: tuple[Sink, ...] = ()
    stores: tuple[Store, ...] = ()
    settings: tuple[UnsafeSetting, ...] = ()
    unsafe_calls: tuple[UnsafeCall, ...] = ()
    sanitisers: tuple[Sanitiser, ...] = ()
    checks: tuple[Check, ...] = ()
    renders: tuple[Render, ...] = ()
    # Calls whose result holds all of their arguments, those whose result holds a part, and those that join paths.
    carriers: str = NEVER
    cutters: str = NEVER
    path_joiners: str = NEVER
    # Calls that make a map of the variables that they name.
    packers: str = NEVER
    # Calls that decode their receiver or first argument into their last.
    fillers: str = NEVER
    # Calls whose result holds nothing of their arguments, and those that raise unless their argument is harmless.
    harmless: str = NEVER
    converters: str = NEVER
    # Calls that never return, and those whose result is never null, such as an error or a schema.
    stops: str = NEVER
    objects: str = NEVER
    # Tests as functions: whether the first argument holds the second, begins with it, or is one of its items.
    holds: str = NEVER
    begins: str = NEVER
    is_among: str = NEVER
    # By rule: the fix in this language's terms.
    fixes: dict[str, str] = field(default_factory=dict[str, str])


def is_on(value: Value | None) -> bool:
    return value is not None and value.constant in (True, "true")


def is_off(value: Value | None) -> bool:
    return value is not None and value.constant in (False, "0", "false")


def is_named(pattern: str) -> Callable[[Value | None], bool]:
    """Whether a value is a text or a library's constant that fits a pattern, or a list that holds one."""

    def fits(value: Value | None) -> bool:
        own = (value, *value.fields.values()) if value else ()
        return any(
            re.search(pattern, candidate.constant if isinstance(candidate.constant, str) else candidate.chain)
            for candidate in own
        )

    return fits

"""Pairing a call's arguments with a function's parameters."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ..syntax import ir
from . import variables
from .containers import item_of, listed
from .frames import Class, Closure, Elsewhere, Frame, Instance
from .linking import CALLED
from .policy import CallSite
from .values import UNKNOWN, Value, joined
from .walker import Walker

_WRAPPERS = re.compile(r"\b(Optional|Annotated|[Ll]ist|Array|None|null|undefined)\b")
_TYPE = re.compile(r"[A-Za-z_][\w.]*")
_NUMBER = re.compile(r"(?i)u?int(eger|\d*)|float\d*|double|long|number|bool(ean)?|decimal|(uuid\.)?uuid\d?|time\.\w+")


@lru_cache(maxsize=4096)
def type_name(written: str) -> str:
    """The type without what wraps it, as `User` in `Optional[User]` or `[]*User`."""
    match = _TYPE.search(_WRAPPERS.sub("", written))
    return match[0] if match else ""


@lru_cache(maxsize=4096)
def is_number(written: str) -> bool:
    """Whether a declared type cannot hold free text."""
    return _NUMBER.fullmatch(type_name(written)) is not None and not re.search(r"\bstr(ing)?\b", written)


def as_declared(value: Value, written: str, walker: Walker) -> Value:
    """A value in a variable of a declared type. A number keeps only the taints that a number can carry."""
    return Value(taints=walker.policy.computed(value.deep)) if value.deep and is_number(written) else value


def self_name(closure: Closure) -> str:
    """The name by which a function knows its object."""
    function = closure.node
    first = function.parameters[0].name if function.parameters else ""
    return function.receiver or (first if closure.owner and first in ("self", "cls") else "this")


def bound(closure: Closure, site: CallSite, walker: Walker) -> dict[str, Value]:
    parameters = [parameter for parameter in closure.node.parameters if parameter.name != self_name(closure)]
    offset = len(closure.node.parameters) - len(parameters)
    left_over = {key: value for key, value in site.keywords.items() if all(key != own.name for own in parameters)}
    given: dict[str, Value] = {}
    for parameter in parameters:
        position = parameter.position - offset
        if parameter.is_rest:
            rest = listed(site.arguments[position:]) if site.arguments[position:] else UNKNOWN
            value = joined([Value(fields=dict(left_over.items())) if left_over else rest, *site.spread])
        elif position < len(site.arguments):
            value = site.arguments[position]
        elif parameter.name in site.keywords:
            value = site.keywords[parameter.name]
        elif site.spread:
            value = joined(own.fields.get(parameter.name) or item_of(own).loosened() for own in site.spread)
        else:
            default = parameter.extras[-1] if parameter.extras and not parameter.keys else None
            is_plain = isinstance(default, ir.Constant) or ir.literal(default) is not None
            value = walker.value(default, site.frame) if default and is_plain else UNKNOWN
        for key in parameter.keys:
            value = variables.part(walker, value, key, site.frame, site.node.line)
        given[parameter.name] = value
    return given


def instance_of(parameter: ir.Parameter, value: Value, frame: Frame, walker: Walker) -> Value:
    """A parameter's value, with its name and its declared class where nothing better is known."""
    code = value.code or (None if parameter.keys else declared(parameter.type, frame, walker))
    if code is value.code and (value.chain or value.constant is not ...):
        return value
    return value.renamed(value.chain or parameter.name, code)


def declared(written: str, frame: Frame, walker: Walker) -> Instance | Elsewhere | None:
    name = type_name(written)
    code = walker.linker.named(name, frame).code if name and (not name.islower() or "." in name) else None
    if isinstance(code, Class):
        return Instance(code)
    return replace(code, names=(*code.names, CALLED)) if isinstance(code, Elsewhere) else None

"""Where taints begin: the request and its parts, a handler's parameters, and other sources."""

import re
from typing import NamedTuple, cast

from msgspec.structs import replace

from ...codebase.dataflow.frames import Closure, Frame, Instance
from ...codebase.dataflow.linking import Linker
from ...codebase.dataflow.naming import Naming
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.signatures import type_name
from ...codebase.dataflow.values import DOUBTED, PART, Key, Proofs, Step, Taint, Value, constant
from ...codebase.libraries.format.security import Source
from ...codebase.libraries.format.written import is_like
from ...codebase.syntax import ir
from ...codebase.web.signatures import decorated_route
from . import fields, rules
from .conditions import mentions
from .knowledge import Knowledge, RequestKinds, hazards

# In `Taint.safe`: a parameter that is filled from the URL if its function turns out to answer a route.
IF_ROUTED = "if routed"
# In `Taint.safe`: the path or the host of the request's own URL, which the route and the server mostly fix.
OWN_ADDRESS = "own address"
# In `Taint.safe`: it came with a socket's event. Where there is a page to show it on, the server has sent it.
FROM_EVENT = "from an event"

# A request's state says which frameworks' it may be.
_REQUEST = Taint(rules.REQUEST, (rules.REQUEST,), "", state=())
# The member that stands for all those that look in the same fields.
_FIELDS = "input"
_ONLY_A_PART = frozenset({PART})
_CALLBACK = re.compile(r"(?i)^(callback|cb|ack|done|next|fn)$")
_ERROR = re.compile(r"(^|\.)([eE]rr(or)?[A-Z_]|ERR(OR)?_)\w*$")
_WORD = re.compile(r"\w+")


class Filled(NamedTuple):
    """A parameter that the table of entry points knows a caller to fill."""

    # The line of its function.
    line: int
    name: str
    is_from_url: bool


def obtained(known: Knowledge, naming: Naming, value: Value, at: Step, function: ir.Node | None = None) -> Value:
    if value.chain == "__name__":
        # What a file does when it is run is not a choice that some setting makes.
        return constant("__main__")
    source = known.source(naming.of(value), value.chain)
    if source is None:
        return value
    if not isinstance(source, Source):
        return value if holds_request(value) else value.but(chain=rules.REQUEST, taints=(_REQUEST,), code=None)
    if source.near and not (function and mentions(function, lambda text: is_like(source.near, text))):
        return value
    is_error = source.kind == rules.SECRET and _ERROR.search(value.chain)
    if is_error or any(taint.kind == source.kind for taint in value.taints):
        return value
    return value.but(taints=(*value.taints, _taint(source, value.chain, at)))


def returned(source: Source, site: CallSite) -> Value:
    """The result of a call that is a source. One that is given a key returns a part of what was sent."""
    taint = _taint(source, f"{site.chain or site.written}()", site.frame.at(site.node.line))
    is_part = source.kind == rules.INPUT and site.arguments
    return Value(taints=(taint.part(site.argument(-1).text) if is_part else taint,))


def holds_request(value: Value) -> bool:
    return any(taint.kind == rules.REQUEST for taint in value.taints)


def from_request(known: Knowledge, request: Value, name: str, at: Step, *, is_called: bool = False) -> Value:
    """A member of the request."""
    member, chain = known.request_member(_kinds(request), name, is_called), f"request.{name}{'()' if is_called else ''}"
    if member.holds == "request":
        return Value(
            rules.REQUEST, tuple(replace(one, state=()) for one in request.taints if one.kind == rules.REQUEST)
        )
    if not member.holds:
        return Value(chain)
    safe: set[str] = set()
    place = (_FIELDS,) if member.has_same_fields else (name,)
    if member.has_same_fields and not is_called:
        # Where all accessors look in the same fields, a property that is read is one of those fields.
        place = (_FIELDS, name)
        safe.add(PART)
    if member.holds == "address":
        safe.add(OWN_ADDRESS)
    # A redirect to it takes visitors back to where they came from.
    if "referrer" in known.members(name):
        safe.add(rules.REDIRECT)
    if member.is_upload:
        safe.add(rules.PATH)
    return _input(request, chain, place, frozenset(safe), at)


def fields_of(known: Knowledge, request: Value, at: Step) -> Value:
    """What a function reads from the request that it is given."""
    name = _FIELDS if known.request_member(_kinds(request), _FIELDS, True).has_same_fields else "Param"
    return _input(request, f"request.{name}()", (name,), frozenset(), at)


def part(known: Knowledge, linker: Linker, owner: Value, key: Key, own: Value, at: Step) -> Value:
    if holds_request(owner):
        return from_request(known, owner, str(key), at)
    holds = {kind for start in (owner.chain, owner.taints[0].origin) for kind in known.members(f"{start}.{key}")}
    if "query" in holds and any(OWN_ADDRESS in taint.safe for taint in owner.taints):
        return own.mapped(lambda taint: replace(taint, safe=taint.safe - {OWN_ADDRESS, PART}))
    if "same" in holds or ("same_on_object" in holds and owner.code):
        return owner.but(chain=own.chain, fields={})
    kept = tuple(taint for taint in own.taints if taint.kind in (rules.INPUT, rules.RANDOM) or str(key).startswith("["))
    if not kept or ("nothing" in holds and "chosen" not in holds):
        return own.but(taints=())
    if isinstance(code := linker.resolved(owner).code, Instance):
        kept = fields.as_declared(known, linker, code.of, str(key), kept)
    if "own_address" in holds and "chosen" not in holds:
        kept = tuple(taint.without([OWN_ADDRESS]) for taint in kept)
    if "host" in holds or "last_name" in holds:
        kept = tuple(taint.without([rules.PATH]) for taint in kept)
    if "referrer" in holds:
        kept = tuple(taint.without([rules.REDIRECT]) for taint in kept)
    # An address without a host stays on this site.
    proofs = Proofs(if_false={taint.place: frozenset({rules.REDIRECT}) for taint in owner.taints})
    return own.but(taints=kept, proofs=proofs if "host" in holds else own.proofs)


def parameter(
    known: Knowledge, naming: Naming, closure: Closure, own: ir.Parameter, value: Value, frame: Frame
) -> Value:
    function, at = closure.node, frame.at(own.line)
    if (kinds := _request_kinds(known, own, naming.of(value))) is not None:
        return Value(rules.REQUEST, (replace(_REQUEST, state=kinds),))
    if own.keys and _is_taken_from_request(known, function, own.keys[0]):
        safe = _ONLY_A_PART if len(own.keys) > 1 else frozenset[str]()
        return value.but(taints=(Taint(rules.INPUT, (rules.REQUEST, *own.keys), own.name, (at,), safe, 0.9),))
    if fields.has_fixed_form(known, own.type, own.extras):
        return value
    safe = _filled_from_request(known, closure, own)
    place = (f"{own.name}:{own.line}",)
    if safe is not None:
        return value.but(taints=(Taint(rules.INPUT, place, own.name, (at,), safe, 0.9),))
    return obtained(known, naming, value.but(taints=(Taint(rules.PARAMETER, place, own.name, (at,)),)), at)


def filled(known: Knowledge, entry: Filled, own: ir.Parameter, value: Value, at: Step) -> Value:
    # Where only text is filled from the URL, a class stands for a record that the framework has loaded.
    is_loaded = entry.is_from_url and known.url_parameters == "text" and value.code is not None
    if is_loaded or fields.has_fixed_form(known, own.type, own.extras):
        return value
    safe = {PART, IF_ROUTED} if entry.is_from_url else {PART}
    if own.keys and known.is_a("validated_key", own.keys[0]):
        safe.add(DOUBTED)
    taint = Taint(rules.INPUT, (f"{own.name}:{own.line}",), own.name, (at,), frozenset(safe), 0.9)
    return value.but(taints=(taint,))


def is_request(known: Knowledge, own: ir.Parameter) -> bool:
    """Going by how it is written."""
    return _request_kinds(known, own, ()) is not None


def _request_kinds(known: Knowledge, own: ir.Parameter, types: tuple[str, ...]) -> RequestKinds | None:
    if own.keys:
        return () if len(own.keys) == 1 and known.is_request_key(own.keys[0]) else None
    if own.type in ("", "any"):
        return known.request_kinds((), "", own.name)
    written = type_name(own.type.rpartition("\\")[2])
    return known.request_kinds(types, written, "") if written else None


def _kinds(request: Value) -> RequestKinds:
    return next((cast(RequestKinds, taint.state) for taint in request.taints if taint.kind == rules.REQUEST), ())


def _input(request: Value, chain: str, place: tuple[str, ...], safe: frozenset[str], at: Step) -> Value:
    own, origin = (taint for taint in request.taints if taint.kind == rules.REQUEST), chain.removesuffix("()")
    return Value(chain, tuple(Taint(rules.INPUT, taint.place + place, origin, (at,), safe, 0.9) for taint in own))


def _taint(source: Source, chain: str, at: Step) -> Taint:
    origin = chain.rpartition(".")[2] if source.kind == rules.SECRET else chain.lstrip("?.")
    return Taint(
        source.kind, (chain,), source.called or origin, (at,), frozenset(hazards(source.safe)), source.confidence
    )


def _is_taken_from_request(known: Knowledge, function: ir.Function, key: str) -> bool:
    if not known.is_a("request_key", key):
        return known.is_a("page_key", key)
    return known.is_a("handler", function.name) or any(known.is_a("response", own.name) for own in function.parameters)


def _filled_from_request(known: Knowledge, closure: Closure, own: ir.Parameter) -> frozenset[str] | None:
    """The hazards that a parameter cannot cause when the framework fills it with a caller's data, and else None."""
    function, extras = closure.node, [ir.dotted(extra) for extra in own.extras]
    is_text = type_name(own.type).lower() in ("", "str", "string", "any")
    if any(known.is_a("binding", extra) for extra in extras):
        names = (node.id for extra in own.extras for node in ir.walk(extra) if isinstance(node, ir.Name))
        is_whole = type_name(own.type).lower() in ("", "any") and not any(extra.children()[1:] for extra in own.extras)
        if any(known.is_a("converter", name) for name in names):
            return None
        return frozenset() if is_whole else _ONLY_A_PART
    if closure.given_to and known.is_a("event", closure.given_to):
        return None if _CALLBACK.match(own.name) else frozenset({FROM_EVENT})
    if own.is_rest or not (known.url_parameters == "all" or (known.url_parameters and is_text)):
        return None
    if any(known.is_a("injected", word) for word in _WORD.findall(" ".join([own.type, *extras]))):
        return None
    if route := decorated_route(function, known.web):
        return _filled_from_route(route.pattern, own)
    takes_request = any(is_request(known, parameter) for parameter in function.parameters)
    is_action = closure.owner is not None and known.is_a("controller", closure.owner.node.name)
    return frozenset({PART, IF_ROUTED}) if is_text and (takes_request or is_action) else None


def _filled_from_route(pattern: str, parameter: ir.Parameter) -> frozenset[str] | None:
    """The same for a function whose decorator gives its route. None when the route converts the parameter."""
    name, kind = re.escape(parameter.name), type_name(parameter.type)
    if re.search(rf"<(int|float|uuid):{name}>", pattern):
        return None
    safe: set[str] = set() if kind == "dict" else {PART}
    # A segment of a URL ends at the next slash.
    if re.search(rf"<(string:)?{name}>|\{{{name}\}}", pattern):
        safe |= {rules.ONE_NAME, rules.REDIRECT}
    elif re.search(rf"<(?!path:)[^<>]+:{name}>", pattern):
        # The application's own converter has let it pass.
        safe.add(DOUBTED)
    if kind == "bytes":
        safe.add(rules.PATH)
    return frozenset(safe)

"""Where taints begin: the request and its parts, a handler's parameters, and other sources."""

import re
from functools import cache, lru_cache

from msgspec.structs import replace

from ...codebase.dataflow.frames import Class, Closure, Frame, Instance
from ...codebase.dataflow.linking import Linker
from ...codebase.dataflow.signatures import is_number, type_name
from ...codebase.dataflow.values import DOUBTED, PART, Key, Proofs, Step, Taint, Value, constant
from ...codebase.syntax import ir
from ...codebase.syntax.routes import decorated_route
from . import rules
from .catalogue import Dialect, Source
from .prefilter import Patterns
from .value_tests import HOST_PARTS, is_strict

# In `Taint.safe`: a parameter that is filled from the URL if its function turns out to answer a route.
IF_ROUTED = "if routed"
# In `Taint.safe`: the path or the host of the request's own URL, which the route and the server mostly fix.
OWN_ADDRESS = "own address"

_REQUEST = Taint(rules.REQUEST, (rules.REQUEST,), "")
_ONLY_A_PART = frozenset({PART})
_RESPONSES = frozenset({"res", "response", "reply"})
_EVENTS = re.compile(r"(?i)(socket|ws)\.on$")
_PAGE = re.compile(r"^(GET|POST|PUT|PATCH|DELETE|getServerSideProps|\w*Page)$")
_INJECTED = re.compile(r"Depends|Security\(|(Dep|Session|User|Service|Tasks|Response|Socket)\b")
_PIPES = re.compile(r"^Parse\w+Pipe")
_CALLBACK = re.compile(r"(?i)^(callback|cb|ack|done|next|fn)$")
# What the server decides, such as where it has put an upload.
FIXED_MEMBERS = re.compile(
    r"^(length|size|count|port|scheme|protocol|ok|[vV]alid|[mM]ethod|errors|REMOTE_ADDR"
    r"|getRealPath|getPathname|tempFilePath|tmp_name|temporary_file_path|hashName|guessExtension)$"
)
_ROUTE_MEMBERS = frozenset({"Path", "pathname", "host", "origin", "HTTP_HOST", "Host"})
_SAME_DATA = frozenset({"cleaned_data", "validated_data", "data", "value", "current", "searchParams"})
_TEXT_FIELD = re.compile(r"(Char|Text|URL|String|JSON|File|Dict|List|Email|TextArea|Hidden)Field\(\)$|(^|\.)Field\(\)$")
# A redirect to it takes visitors back to where they came from.
_REFERRER = re.compile(r"(?i)^(http_)?referr?er$")
# Django, Go and Laravel take the folders out of an upload's name.
_UPLOADS = frozenset({"FILES", "FormFile", "file()"})
_PATTERN = re.compile(r"""\b(?:pattern|regex)=r?(["'])(.*?)\1""")
_VALIDATOR = re.compile(r"(^|[._])validat(or|es)\(\)$")
_ERROR = re.compile(r"(^|\.)([eE]rr(or)?[A-Z_]|ERR(OR)?_)\w*$")
_CHOICE = re.compile(r"^Literal\b|^['\"]|Enum$")


@lru_cache(maxsize=50_000)
def _source(dialect: Dialect, chain: str) -> Source | None:
    fitting = _chains(dialect).fitting(chain)
    if dialect.requests in fitting:
        return Source("", rules.REQUEST)
    return next((source for source in dialect.sources if source.chain in fitting), None)


@cache
def _chains(dialect: Dialect) -> Patterns:
    return Patterns([dialect.requests, *(source.chain for source in dialect.sources)])


def obtained(dialect: Dialect, value: Value, at: Step) -> Value:
    if value.chain == "__name__":
        # What a file does when it is run is not a choice that some setting makes.
        return constant("__main__")
    source = _source(dialect, value.chain)
    if source is None or any(taint.kind == source.kind for taint in value.taints):
        return value
    if source.kind == rules.REQUEST:
        return value.but(chain=rules.REQUEST, taints=(_REQUEST,), code=None)
    if source.kind == rules.SECRET and _ERROR.search(value.chain):
        return value
    origin = value.chain.rpartition(".")[2] if source.kind == rules.SECRET else value.chain.lstrip("?.")
    taint = Taint(source.kind, (value.chain,), origin, (at,), source.safe, source.confidence)
    return value.but(taints=(*value.taints, taint))


def from_request(dialect: Dialect, request: Value, name: str, at: Step, *, is_called: bool = False) -> Value:
    """A member of the request."""
    own = [taint for taint in request.taints if taint.kind == rules.REQUEST]
    if re.search(dialect.relays, name):
        return Value(rules.REQUEST, tuple(own))
    member = f"{name}()" if is_called else name
    is_route = re.search(dialect.route_inputs, name) is not None
    if not is_route and not re.search(dialect.inputs, name):
        return Value(f"request.{member}")
    safe: set[str] = set()
    if not is_called and re.search(dialect.same_fields, "input"):
        # Where all accessors look in the same fields, a property that is read is one of those fields.
        place = ("input", name)
        safe.add(PART)
    else:
        place = ("input",) if re.search(dialect.same_fields, name) else (name,)
    if is_route:
        safe.add(OWN_ADDRESS)
    if _REFERRER.match(name):
        safe.add(rules.REDIRECT)
    if member in _UPLOADS:
        safe.add(rules.PATH)
    taints = (Taint(rules.INPUT, taint.place + place, f"request.{name}", (at,), frozenset(safe), 0.9) for taint in own)
    return Value(f"request.{member}", tuple(taints))


def part(dialect: Dialect, linker: Linker, owner: Value, key: Key, own: Value, at: Step) -> Value:
    if any(taint.kind == rules.REQUEST for taint in owner.taints):
        return from_request(dialect, owner, str(key), at)
    if key in ("searchParams", "query", "search") and any(OWN_ADDRESS in taint.safe for taint in owner.taints):
        return own.mapped(lambda taint: replace(taint, safe=taint.safe - {OWN_ADDRESS, PART}))
    if key in _SAME_DATA and (key != "data" or owner.code):
        return owner.but(chain=own.chain, fields={})
    kept = tuple(taint for taint in own.taints if taint.kind in (rules.INPUT, rules.RANDOM) or str(key).startswith("["))
    is_upload = key == "path" and any(taint.origin.startswith("request.file") for taint in kept)
    if not kept or is_upload or FIXED_MEMBERS.match(str(key)):
        return own.but(taints=())
    if isinstance(code := linker.resolved(owner).code, Instance):
        kept = _as_declared(linker, code.of, str(key), kept)
    if key in _ROUTE_MEMBERS:
        kept = tuple(taint.without([OWN_ADDRESS]) for taint in kept)
    if key in HOST_PARTS or _is_of_last_name(owner, key):
        kept = tuple(taint.without([rules.PATH]) for taint in kept)
    if _REFERRER.match(str(key)):
        kept = tuple(taint.without([rules.REDIRECT]) for taint in kept)
    # An address without a host stays on this site.
    proofs = Proofs(if_false={taint.place: frozenset({rules.REDIRECT}) for taint in owner.taints})
    return own.but(taints=kept, proofs=proofs if key in HOST_PARTS else own.proofs)


def parameter(dialect: Dialect, closure: Closure, own: ir.Parameter, value: Value, frame: Frame) -> Value:
    function, at = closure.node, frame.at(own.line)
    if is_request(dialect, own):
        return Value(rules.REQUEST, (_REQUEST,))
    if own.keys and own.keys[0] in ("query", "body", "params", "headers", "cookies", "searchParams"):
        is_handler = _RESPONSES.intersection(parameter.name for parameter in function.parameters) or _PAGE.match(
            function.name
        )
        if is_handler or own.keys[0] == "searchParams":
            safe = _ONLY_A_PART if len(own.keys) > 1 else frozenset[str]()
            return value.but(taints=(Taint(rules.INPUT, (rules.REQUEST, *own.keys), own.name, (at,), safe, 0.9),))
    if is_number(own.type) or _CHOICE.search(own.type) or _has_fixed_form(own.type, own.extras):
        return value
    safe = _filled_from_request(dialect, closure, own)
    place = (f"{own.name}:{own.line}",)
    if safe is not None:
        return value.but(taints=(Taint(rules.INPUT, place, own.name, (at,), safe, 0.9),))
    return obtained(dialect, value.but(taints=(Taint(rules.PARAMETER, place, own.name, (at,)),)), at)


def is_request(dialect: Dialect, own: ir.Parameter) -> bool:
    if own.keys:
        return own.keys in (("req",), ("request",))
    return _names_request(dialect, own.name, own.type)


@lru_cache(maxsize=50_000)
def _names_request(dialect: Dialect, name: str, written_type: str) -> bool:
    if written_type not in ("", "any"):
        return re.search(dialect.request_types, type_name(written_type)) is not None
    return re.search(dialect.request_names, name) is not None


def _filled_from_request(dialect: Dialect, closure: Closure, own: ir.Parameter) -> frozenset[str] | None:
    """The hazards that a parameter cannot cause when the framework fills it with a caller's data, and else None."""
    function, extras = closure.node, [ir.dotted(extra) for extra in own.extras]
    is_text = type_name(own.type).lower() in ("", "str", "string", "any")
    if any(re.search(dialect.bindings, extra) for extra in extras):
        names = (node.id for extra in own.extras for node in ir.walk(extra) if isinstance(node, ir.Name))
        is_whole = type_name(own.type).lower() in ("", "any") and not any(extra.children()[1:] for extra in own.extras)
        if any(map(_PIPES.match, names)):
            return None
        return frozenset() if is_whole else _ONLY_A_PART
    if _EVENTS.search(closure.given_to):
        return None if _CALLBACK.match(own.name) else frozenset()
    if not dialect.url_parameters or own.is_rest or _INJECTED.search(" ".join([own.type, *extras])):
        return None
    if route := decorated_route(function):
        return _filled_from_route(route.pattern, own)
    takes_request = any(is_request(dialect, parameter) for parameter in function.parameters)
    is_action = closure.owner is not None and closure.owner.node.name.endswith("Controller")
    return frozenset({PART, IF_ROUTED}) if is_text and (takes_request or is_action) else None


def _filled_from_route(pattern: str, parameter: ir.Parameter) -> frozenset[str] | None:
    """The same for a function whose decorator gives its route. None when the route converts the parameter."""
    name, kind = re.escape(parameter.name), type_name(parameter.type)
    if re.search(rf"<(int|float|uuid):{name}>", pattern):
        return None
    safe: set[str] = set() if kind == "dict" else {PART}
    # A segment of a URL ends at the next slash.
    if re.search(rf"<(string:)?{name}>|\{{{name}\}}", pattern):
        safe |= {rules.PATH, rules.REDIRECT}
    if kind == "bytes":
        safe.add(rules.PATH)
    return frozenset(safe)


def _as_declared(linker: Linker, kind: Class, name: str, taints: tuple[Taint, ...]) -> tuple[Taint, ...]:
    """A form or a model of the request says which of its fields hold free text."""
    written = next((ancestor.body.types[name] for ancestor in linker.lineage(kind) if name in ancestor.body.types), "")
    field = linker.inherited(kind, name)
    members = [node for ancestor in linker.lineage(kind) for node in _members(ancestor.node.body)]
    default = [member.value for member in members if isinstance(member, ir.Assign) and ir.dotted(member.target) == name]
    if is_number(written) or _CHOICE.search(written) or _has_fixed_form(written, default[:1]):
        return ()
    if field and field.chain.endswith("Field()") and not _TEXT_FIELD.search(field.chain):
        return ()
    choices = linker.resolved(linker.named(type_name(written), kind.body)).code if written else None
    if isinstance(choices, Class) and any(map(_CHOICE.search, choices.node.bases)):
        return ()
    is_checked = any(linker.inherited(kind, f"{verb}_{name}") for verb in ("clean", "validate"))
    is_checked |= any(
        isinstance(call, ir.Call) and _VALIDATOR.search(ir.dotted(call)) and name in map(ir.literal, call.arguments)
        for member in members
        if isinstance(member, ir.Function)
        for call in member.decorators
    )
    return tuple(taint.without([DOUBTED]) for taint in taints) if is_checked else taints


def _members(body: ir.Node) -> list[ir.Node]:
    return [inner for item in body.items for inner in _members(item)] if isinstance(body, ir.Group) else [body]


def _has_fixed_form(written: str, defaults: list[ir.Node]) -> bool:
    """Whether a declaration has a strict `pattern`, in its type or in its default."""
    if not written and not defaults:
        return False
    options = (
        default.option(name) for default in defaults if isinstance(default, ir.Call) for name in ("pattern", "regex")
    )
    patterns = [*filter(None, map(ir.literal, options)), *(text for _, text in _PATTERN.findall(written))]
    return any(map(is_strict, patterns))


def _is_of_last_name(owner: Value, key: Key) -> bool:
    """Whether a part is a path's last name or its extension, neither of which holds a slash."""
    if key in (1, -1):
        return all(taint.place[-1] == "[splitext]" for taint in owner.taints)
    return key == "suffix" or (key in ("name", "stem") and owner.chain.endswith("Path()"))

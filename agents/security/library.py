"""What calls into libraries do with the taints on their arguments."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ...codebase.dataflow import variables
from ...codebase.dataflow.containers import key_of
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import (
    DOUBTED,
    HARMLESS,
    PART,
    UNKNOWN,
    Proofs,
    Taints,
    Value,
    constant,
    gathered,
    ruled_out,
)
from ...codebase.syntax.strings import HOLE
from . import origins, rules, value_tests
from .catalogue import Dialect, Render, Sink, UnsafeCall
from .prefilter import Patterns

# Methods whose result is all of their receiver, in another form, and those whose result holds nothing of it.
_KEEPS = re.compile(
    r"(?i)^([lr]?strip|trim\w*|(to)?(lower|upper)(case)?|casefold|title|(de|en)code|(to)?string|copy|clone|(to_?)?dict"
    r"|model_dump|items|entries|getvalue|read|json|text|all|toArray|geturl|absolute|normalize|query|pipe)$"
)
_ANSWERS = re.compile(
    r"(?i)^(is_?\w+|has\w*|count|len|length|ends_?with|r?index\w*|r?find|some|every|equals\w*|close)$"
)
# That a file exists says nothing about where its path leads.
_FILE_EXISTS = re.compile(r"(?i)^(path|file|dir)_?exists(Sync)?$")
_REPLACES = frozenset({"replace", "replaceAll", "Replace", "ReplaceAll", "str_replace", "sub", "preg_replace"})
_SPECIAL = re.compile(r"""[<>'";&\[]|\\\.\\\.|\\D""")
_INSPECTS = re.compile(r"(?i)^_*(validate|verify|assert|safeParse|(check|ensure|require)(?!(?-i:[a-z])))")
_CLEANS = re.compile(r"(?i)saniti[sz]e|escape|clean|safe|purif")
# The functions that join paths without resolving `..`.
_KEEPS_DOT_DOT = re.compile(r"os\.path\.join$|Path$|joinpath$|_path$")
_KEPT_KINDS = (rules.INPUT, rules.RANDOM, rules.SECRET, rules.QUOTED)


class CalleeFacts(NamedTuple):
    """All that a dialect says about one callee."""

    sinks: tuple[Sink, ...]
    unsafe: tuple[UnsafeCall, ...]
    renders: tuple[Render, ...]
    sanitises: tuple[str, ...]
    checks: tuple[str, ...]
    # The name of the first of the dialect's other patterns that fits.
    role: str


_ROLES = (
    "stops",
    "objects",
    "packers",
    "readers",
    "fillers",
    "converters",
    "path_joiners",
    "carriers",
    "cutters",
    "harmless",
)


@lru_cache(maxsize=50_000)
def _known(dialect: Dialect, names: tuple[str, ...]) -> CalleeFacts:
    fits = {pattern for name in names for pattern in _callees(dialect).fitting(name)}.__contains__
    return CalleeFacts(
        tuple(sink for sink in dialect.sinks if fits(sink.callee)),
        tuple(call for call in dialect.unsafe_calls if fits(call.callee)),
        tuple(render for render in dialect.renders if fits(render.callee)),
        tuple(hazard for sanitiser in dialect.sanitisers if fits(sanitiser.callee) for hazard in sanitiser.hazards),
        tuple(hazard for check in dialect.checks if fits(check.callee) for hazard in check.hazards),
        next((role for role in _ROLES if fits(getattr(dialect, role))), ""),
    )


@cache
def _callees(dialect: Dialect) -> Patterns:
    entries = (*dialect.sinks, *dialect.unsafe_calls, *dialect.renders, *dialect.sanitisers, *dialect.checks)
    return Patterns([*(entry.callee for entry in entries), *(getattr(dialect, role) for role in _ROLES)])


def known(dialect: Dialect, site: CallSite) -> CalleeFacts:
    is_alike = not site.method or site.chain == site.written
    return _known(dialect, (site.chain,) if is_alike else (site.chain, site.written))


def result(dialect: Dialect, site: CallSite, walker: Interpreter) -> Value | None:
    """Return None for a call that the dialect does not describe."""
    entry, state = known(dialect, site), site.frame.state
    if entry.role == "stops":
        state.ended = True
        return UNKNOWN
    if entry.role == "objects":
        return Value(truth=True)
    if site.name == "promisify" and site.arguments:
        return site.argument(0)
    if entry.role == "packers":
        return Value(
            fields={
                argument.text: state.vetted(state.values.get(argument.text, UNKNOWN)) for argument in site.arguments
            }
        )
    if data := _from_request(dialect, site, entry, walker):
        return _filled(site, data, walker) if entry.role == "fillers" else data
    taints = gathered((site.receiver.taints if site.method else (), site.taints))
    if not taints:
        return Value(fields=dict(site.keywords.items())) if site.name.endswith("Parser") and site.keywords else None
    if entry.checks:
        return Value(proofs=Proofs(ruled_out(Value(taints=taints), *entry.checks)))
    if entry.sanitises:
        return _rebuilt(taints, *entry.sanitises)
    if (test := value_tests.tested(site, dialect, walker.policy)) is not None:
        return test
    if site.name in _REPLACES:
        return _replaced(site, taints)
    if entry.role == "converters" or (entry.role == "harmless" and not site.receiver.taints) or _converts(site):
        state.check(ruled_out(site.argument(0), HARMLESS) if entry.role == "converters" else {})
        return Value(taints=walker.policy.computed(taints))
    return _carried(site, entry.role, taints, walker)


def unknown(site: CallSite) -> Value:
    """A method of tainted data gives tainted data. Any other call may be a sanitiser or a test."""
    own, given = site.receiver.taints if site.method else (), site.taints
    if (_ANSWERS.match(site.method) and not given) or origins.FIXED_MEMBERS.match(site.method):
        return UNKNOWN
    if own and _KEEPS.match(site.method):
        return site.receiver.but(chain="", proofs=Proofs())
    if _FILE_EXISTS.match(site.name):
        return UNKNOWN
    inputs = Value(taints=tuple(taint for taint in given if taint.kind == rules.INPUT))
    if _INSPECTS.match(site.name) or site.written.lower().endswith("schema.parse"):
        site.frame.state.check(ruled_out(inputs, DOUBTED))
    parts = tuple(taint.part(site.method) for taint in own if taint.kind in (rules.INPUT, rules.RANDOM))
    doubted = tuple(taint.part("~").without([DOUBTED]) for taint in inputs.taints if DOUBTED not in taint.safe)
    random = tuple(taint for taint in given if taint.kind == rules.RANDOM)
    if not (parts or doubted or random or inputs.taints):
        return UNKNOWN
    return Value(taints=gathered((parts, doubted, random)), proofs=Proofs(ruled_out(inputs, DOUBTED)))


def as_named(dialect: Dialect, site: CallSite, value: Value) -> Value:
    """Trust the name of a function of the repository's that says it sanitises or checks, whatever its body showed."""
    hazards = known(dialect, site).sanitises
    if not hazards and _CLEANS.search(site.name):
        hazards = (DOUBTED,)
    if _INSPECTS.match(site.name) or re.match(r"(?i)_*(is|allow|can)", site.name):
        # It answers a question about its arguments, and what it tests is not always understood.
        doubt = ruled_out(Value(taints=tuple(taint for taint in site.taints if taint.kind == rules.INPUT)), DOUBTED)
        if _INSPECTS.match(site.name):
            site.frame.state.check(doubt)
        elif value.truth is None:
            value = value.but(proofs=Proofs({**doubt, **value.proofs.if_true}, value.proofs.if_false))
    return value.mapped(lambda taint: taint.without(hazards)) if hazards else value


def _from_request(dialect: Dialect, site: CallSite, entry: CalleeFacts, walker: Interpreter) -> Value | None:
    at = site.frame.at(site.node.line)
    if site.method and any(taint.kind == rules.REQUEST for taint in site.receiver.taints):
        data, keys = origins.from_request(dialect, site.receiver, site.method, at, is_called=True), site.arguments
    elif entry.role == "readers" and site.arguments:
        request = walker.policy.obtained(Value("request()"), site.frame, at.line)
        given = site.argument(0) if any(taint.kind == rules.REQUEST for taint in site.argument(0).taints) else request
        name = "input" if re.search(dialect.same_fields, "input") else "Param"
        data = origins.from_request(dialect, given, name, at, is_called=True)
        keys = [argument for argument in site.arguments if argument is not given]
    else:
        return None
    if site.name.startswith(("validate", "only", "safe")):
        site.frame.state.check(value_tests.validated(site, data))
        return data.mapped(lambda taint: taint.without([PART]))
    if not keys or entry.role == "fillers" or keys[0].shape or not data.taints:
        return data
    return (
        variables.item(walker, data, keys[0], site.frame, at.line)
        if key_of(keys[0]) is not None
        else _cut(data.taints, keys[0].chain)
    )


def _carried(site: CallSite, role: str, taints: Taints, walker: Interpreter) -> Value | None:
    if role == "fillers" and site.arguments:
        return _filled(site, Value(taints=site.receiver.taints or site.argument(0).taints), walker)
    if role == "path_joiners":
        return _joined_path(site, walker)
    if role == "carriers" and not site.receiver.taints:
        live = [argument for argument in site.given if argument.deep]
        if len(site.given) == 1 and not live[0].shape:
            return Value(taints=_kept(live[0].deep), text=live[0].text)
        return live[0].but(chain="") if len(site.given) == 1 else Value(taints=_kept(taints))
    return _cut(_kept(taints), site.name) if role == "cutters" else None


def _joined_path(site: CallSite, walker: Interpreter) -> Value:
    parts = [site.receiver, *site.given] if site.receiver.deep else site.given
    separated = [piece for part in parts for piece in (constant("/"), part)][1:]
    path = walker.concatenated(separated, site.frame, site.node.line)
    safe: list[str] = []
    if not _KEEPS_DOT_DOT.search(site.chain):
        safe.append(value_tests.NORMALISED)
    # Cleaning a path that begins at the root drops every `..`, so it is safe once a folder is put before it.
    if site.name == "Clean" and site.argument(0).text == f"/{HOLE}":
        safe.append(DOUBTED)
    return path.mapped(lambda taint: taint.without(safe)).but(chain="")


def _filled(site: CallSite, data: Value, walker: Interpreter) -> Value:
    if site.node.positional:
        target = data.but(code=site.argument(-1).code).mapped(lambda taint: taint.without([PART]))
        variables.bind(walker, site.node.positional[-1], target, site.frame, site.node.line)
    return UNKNOWN


def _replaced(site: CallSite, taints: Taints) -> Value:
    """Removing or escaping a character rules out the hazards that need it. Removing `..` can be bypassed."""
    texts = [argument for argument in site.arguments if not argument.deep]
    old = texts[0].text if texts else ""
    if site.name in ("sub", "preg_replace") or (texts and texts[0].constant is ...):
        literal = re.fullmatch(r"/\\?(.)/g", old)
        hazards = value_tests.needing(literal[1]) if literal else [HARMLESS] if "[^" in old or "\\W" in old else []
        if not hazards and (not old or _SPECIAL.search(old)):
            hazards = [DOUBTED]
    else:
        hazards = value_tests.needing(old) if ".." not in old else []
    return _rebuilt(taints, *hazards).but(text=site.receiver.text)


def _converts(site: CallSite) -> bool:
    kind = site.keywords.get("type")
    return kind is not None and kind.chain in ("int", "float")


def _rebuilt(taints: Taints, *hazards: str) -> Value:
    return Value(taints=_kept(taints)).mapped(lambda taint: taint.without(hazards))


def _cut(taints: Taints, how: str) -> Value:
    return Value(taints=tuple(taint.part(f"[{how}]") for taint in taints))


def _kept(taints: Taints) -> Taints:
    return tuple(taint for taint in taints if taint.kind in _KEPT_KINDS)

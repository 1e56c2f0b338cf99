"""What calls into libraries do with the taints on their arguments."""

import re

from msgspec.structs import replace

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
from . import characters, origins, rules, value_tests
from .helpers import found_by_id, inspects
from .knowledge import Callee, Knowledge, hazards

# That a file exists says nothing about where its path leads.
_FILE_EXISTS = re.compile(r"(?i)^(path|file|dir)_?exists(Sync)?$")
_KEPT_KINDS = (rules.INPUT, rules.RANDOM, rules.SECRET, rules.QUOTED)


def result(known: Knowledge, callee: Callee, site: CallSite, walker: Interpreter) -> Value | None:
    """Return None for a call that no pack describes."""
    effects, state = callee.effects, site.frame.state
    if callee.sources:
        return origins.returned(callee.sources[0], site)
    if "stops" in effects:
        state.ended = True
        return UNKNOWN
    if "makes_object" in effects and "inspects" not in effects:
        return Value(truth=True)
    if "wraps" in effects and site.arguments:
        return site.argument(0)
    if "packs_variables" in effects:
        return Value(fields={name.text: state.vetted(state.values.get(name.text, UNKNOWN)) for name in site.arguments})
    if data := _from_request(known, callee, site, walker):
        return _filled(site, data, walker) if "fills" in effects else data
    if "is_any" in effects and site.argument(0).proofs.if_true:
        return Value(proofs=site.argument(0).proofs)
    taints = gathered((site.receiver.taints if site.method else (), site.taints))
    if not taints:
        if "compiles" in effects:
            return Value(text=site.argument(0).text)
        return Value(fields=dict(site.keywords.items())) if "configures" in effects and site.keywords else None
    if "maps" in effects and (cleared := _cleared_by_function(known, site)):
        return _rebuilt(taints, *cleared)
    if "refuses_numbers" in effects:
        return Value(proofs=Proofs(if_false=ruled_out(site.argument(0), HARMLESS)))
    if callee.checks:
        return _checked(callee, site, taints)
    if callee.sanitises:
        return _rebuilt(taints, *callee.sanitises)
    if (test := value_tests.tested(site, callee, walker.policy)) is not None:
        return test
    if "replaces" in effects or "replaces_pattern" in effects:
        return _replaced(callee, site, taints)
    if "keeps" in effects and site.receiver.taints and site.receiver.chain.startswith(f"{rules.REQUEST}."):
        # It is the framework's method, whatever namesakes the repository has.
        return unknown(known, callee, site)
    if "converts" in effects:
        state.check(ruled_out(site.argument(0), HARMLESS))
        return Value(taints=walker.policy.computed(taints))
    if (carried := _carried(callee, site, taints, walker)) is not None:
        return carried
    is_dropped = ("drops" in effects and not site.receiver.taints) or _is_converted(known, site)
    if not is_dropped:
        return None
    # A name that a record is looked up by is seldom `..`.
    names = Value(taints=tuple(taint for taint in taints if rules.ONE_NAME in taint.safe))
    state.check(ruled_out(names, rules.doubted(rules.PATH)))
    return found_by_id(site, Value(taints=walker.policy.computed(taints)))


def unknown(known: Knowledge, callee: Callee, site: CallSite) -> Value:
    """A method of tainted data gives tainted data. Any other call may be a sanitiser or a test."""
    own, given = site.receiver.taints if site.method else (), site.taints
    if site.method and (("answers" in callee.effects and not given) or "nothing" in known.members(site.method)):
        return UNKNOWN
    if own and "keeps" in callee.effects:
        return site.receiver.but(chain="", proofs=Proofs())
    if _FILE_EXISTS.match(site.name):
        return UNKNOWN
    inputs = Value(taints=tuple(taint for taint in given if taint.kind == rules.INPUT))
    if inspects(callee, site):
        site.frame.state.check(ruled_out(inputs, DOUBTED))
    parts = tuple(taint.part(site.method) for taint in own if taint.kind in (rules.INPUT, rules.RANDOM))
    doubted = tuple(taint.part("~").without([DOUBTED]) for taint in inputs.taints if DOUBTED not in taint.safe)
    random = tuple(taint for taint in given if taint.kind == rules.RANDOM)
    if not (parts or doubted or random or inputs.taints):
        return UNKNOWN
    return Value(taints=gathered((parts, doubted, random)), proofs=Proofs(ruled_out(inputs, DOUBTED)))


def _checked(callee: Callee, site: CallSite, taints: Taints) -> Value:
    cleared = hazards(hazard for check in callee.checks for hazard in check.clears)
    passed = ruled_out(Value(taints=taints), *cleared)
    if not any(check.raises for check in callee.checks):
        return Value(proofs=Proofs(passed))
    site.frame.state.check(passed)
    return _rebuilt(taints, *cleared)


def _from_request(known: Knowledge, callee: Callee, site: CallSite, walker: Interpreter) -> Value | None:
    at = site.frame.at(site.node.line)
    if site.method and origins.holds_request(site.receiver):
        data, keys = origins.from_request(known, site.receiver, site.method, at, is_called=True), site.arguments
    elif "reads_request" in callee.effects and site.arguments:
        # Without arguments, the same function may give the request itself.
        implied = walker.policy.obtained(Value(f"{site.chain}()"), site.frame, at.line)
        request = next(filter(origins.holds_request, site.arguments), implied)
        data, keys = origins.fields_of(known, request, at), [key for key in site.arguments if key is not request]
    else:
        return None
    if "validates" in callee.effects:
        site.frame.state.check(value_tests.validated(known, site.argument(-1), data))
        return data.mapped(lambda taint: taint.without([PART]))
    if not keys or "fills" in callee.effects or keys[0].shape or not data.taints or origins.holds_request(data):
        return data
    if key_of(keys[0]) is None:
        return _cut(data.taints, keys[0].chain)
    return variables.item(walker, data, keys[0], site.frame, at.line)


def _carried(callee: Callee, site: CallSite, taints: Taints, walker: Interpreter) -> Value | None:
    effects = callee.effects
    if "fills" in effects and site.arguments:
        return _filled(site, Value(taints=site.receiver.taints or site.argument(0).taints), walker)
    if "joins_paths" in effects or "resolves_paths" in effects:
        return _joined_path(callee, site, walker)
    if "common_folder" in effects:
        # It says nothing about a path that may still hold `..`.
        return Value(taints=tuple(one.part(value_tests.FOLDER) for one in taints if value_tests.NORMALISED in one.safe))
    if "opens_archive" in effects:
        # What made the archive's own name safe does nothing for the names in it.
        entries = (taint.part("[archive]") for taint in taints if taint.kind == rules.INPUT)
        return Value(taints=tuple(replace(taint, safe=taint.safe & {PART, DOUBTED}) for taint in entries))
    if "passes" in effects and not site.receiver.taints:
        live = [argument for argument in site.given if argument.deep]
        if len(site.given) == 1 and not live[0].shape:
            return Value(taints=_kept(live[0].deep), text=live[0].text)
        return live[0].but(chain="") if len(site.given) == 1 else Value(taints=_kept(taints))
    return _cut(_kept(taints), site.name) if "cuts" in effects else None


def _joined_path(callee: Callee, site: CallSite, walker: Interpreter) -> Value:
    parts = [site.receiver, *site.given] if site.receiver.deep else site.given
    separated = [piece for part in parts for piece in (constant("/"), part)][1:]
    path = walker.concatenated(separated, site.frame, site.node.line)
    safe = [value_tests.NORMALISED] if "resolves_paths" in callee.effects else []
    # Cleaning a path that begins at the root drops every `..`, so it is safe once a folder is put before it.
    if "cleans_path" in callee.effects and site.argument(0).text == f"/{HOLE}":
        safe.append(DOUBTED)
    return path.mapped(lambda taint: taint.without(safe)).but(chain="")


def _filled(site: CallSite, data: Value, walker: Interpreter) -> Value:
    if site.node.positional:
        target = data.but(chain="", code=site.argument(-1).code).mapped(lambda taint: taint.without([PART]))
        variables.bind(walker, site.node.positional[-1], target, site.frame, site.node.line)
    return UNKNOWN


def _replaced(callee: Callee, site: CallSite, taints: Taints) -> Value:
    """Removing or escaping a character rules out the hazards that need it. Removing `..` can be bypassed."""
    is_pattern = "replaces_pattern" in callee.effects
    # A compiled pattern is the receiver, which leaves one argument fewer.
    is_compiled = is_pattern and bool(site.method) and len(site.arguments) < 3 and not site.receiver.deep
    texts = [site.receiver] if is_compiled else [argument for argument in site.arguments if not argument.deep]
    old = texts[0].text if texts else ""
    if is_pattern or (texts and texts[0].constant is ...):
        literal = re.fullmatch(r"/\\?(.)/g", old)
        cleared = (literal and value_tests.needing(literal[1])) or characters.without_matches(old)
    else:
        cleared = value_tests.needing(old) if ".." not in old else []
    return _rebuilt(taints, *cleared).but(text="" if is_compiled else site.receiver.text)


def _cleared_by_function(known: Knowledge, site: CallSite) -> tuple[str, ...]:
    """As by `map(int, ids)`."""
    names = (value.text or value.chain for value in site.arguments if not value.deep)
    for callee in (known.callee((name,), (name,), "") for name in names if name):
        if callee.sanitises or callee.effects & {"converts", "drops"}:
            return callee.sanitises or (HARMLESS,)
    return ()


def _is_converted(known: Knowledge, site: CallSite) -> bool:
    """As by `type=int`."""
    converters = (value.chain for name, value in site.keywords.items() if known.is_a("type_option", name))
    return any("converts" in known.callee((chain,), (chain,), "").effects for chain in converters)


def _rebuilt(taints: Taints, *cleared: str) -> Value:
    return Value(taints=_kept(taints)).mapped(lambda taint: taint.without(cleared))


def _cut(taints: Taints, how: str) -> Value:
    """A piece of a secret, or the name under which it is kept, is no secret."""
    return Value(taints=tuple(taint.part(f"[{how}]") for taint in taints if taint.kind != rules.SECRET))


def _kept(taints: Taints) -> Taints:
    return tuple(taint for taint in taints if taint.kind in _KEPT_KINDS)

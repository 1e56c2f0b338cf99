"""What a test on a value rules out, such as `name.isalnum()` or `url.startswith(BASE)`."""

import re

from ...codebase.dataflow.conditions import contained
from ...codebase.dataflow.policy import CallSite, Policy
from ...codebase.dataflow.values import DOUBTED, HARMLESS, Checked, Proofs, Value, both, ruled_out
from . import rules
from .catalogue import Dialect

# In `Taint.safe`: a path in which `..` has been resolved, so that its beginning says where it leads.
NORMALISED = "normalised"
HOST_PARTS = frozenset({"netloc", "hostname", "host", "origin", "Host", "Hostname"})

_NEEDED: tuple[tuple[re.Pattern[str], tuple[str, ...]], ...] = (
    (re.compile(r"\.\.|^[/\\]+$"), (rules.PATH,)),
    (re.compile(r"^['\"]+$"), (rules.XPATH, rules.CODE, "quoted sql")),
    (re.compile(r"^[<>]+$"), (rules.HTML,)),
    (re.compile(r"^:?//$"), (rules.REDIRECT,)),
)
_HOLDS = frozenset({"includes", "contains", "has", "indexOf", "find", "Contains", "hasOwnProperty", "containsKey"})
_BEGINS = frozenset({"startswith", "startsWith"})
_MATCHES = re.compile(r"^(test|(full)?match|matches|search|Match(String)?|preg_match)$")
_ANCHORED = re.compile(r"^\W?\^.*(\$|\\[zZ])\W?\w*$", re.DOTALL)
_ANYTHING = re.compile(r"(?<!\\)\.[*+]")
_FIXED_HOST = re.compile(r"^(\w+://[^/]+/|/\w)")
_RULES = re.compile(
    r"(^|\|)(in:|integer|int\b|numeric|boolean|uuid|ulid|alpha|date|digits|exists:|ip\b|regex:)|Rule\.(in|enum)"
)


def fixed(value: Value) -> Checked:
    """An address whose host is known leads to no stranger, and a path whose folder is known to no other."""
    folders = {taint.place[:-1]: frozenset({rules.PATH}) for taint in value.taints if taint.place[-1] == "parent"}
    hosts = (taint.place[:-1] for taint in value.taints if taint.place[-1] in HOST_PARTS)
    return both(
        ruled_out(value, HARMLESS), {**folders, **dict.fromkeys(hosts, frozenset({rules.HOST, rules.REDIRECT}))}
    )


def is_strict(pattern: str) -> bool:
    """Whether a regular expression allows only a fixed form."""
    return _ANCHORED.match(pattern) is not None and not _ANYTHING.search(pattern)


def needing(text: str) -> list[str]:
    """The hazards that cannot do without a text."""
    return [hazard for pattern, hazards in _NEEDED if pattern.search(text) for hazard in hazards]


def tested(site: CallSite, dialect: Dialect, policy: Policy) -> Value | None:
    """The result of a call that is a test, or None for any other."""
    first, second = site.argument(0), site.argument(1)
    if re.search(dialect.is_among, site.written):
        return contained(first, second, policy)
    if re.search(dialect.holds, site.written):
        return contained(second, first, policy)
    if site.method in _HOLDS and len(site.arguments) == 1 and not first.code and not first.shape:
        return contained(first, site.receiver, policy) if site.method != "find" or site.receiver.deep else None
    if re.search(dialect.begins, site.written):
        return _begins(first, second)
    if site.method in _BEGINS:
        return _begins(site.receiver, first)
    return _matches(site) if _MATCHES.match(site.name) else None


def validated(site: CallSite, data: Value) -> Checked:
    """The fields that a table of validation rules limits to numbers or to known values."""
    checked: Checked = {}
    for key, own in site.argument(-1).fields.items():
        if any(_RULES.search(rule.text or rule.chain) for rule in (own, *own.fields.values())):
            checked = both(checked, {taint.part(key).place: frozenset({HARMLESS}) for taint in data.taints})
    return checked


def _begins(value: Value, prefix: Value) -> Value:
    if prefix.deep:
        return Value()
    is_place = prefix.constant is ... or _FIXED_HOST.match(prefix.text)
    resolved = Value(taints=tuple(taint for taint in value.taints if NORMALISED in taint.safe))
    if_true = both(ruled_out(resolved, rules.PATH), ruled_out(value, rules.HOST, rules.REDIRECT) if is_place else {})
    refused = {"//": (rules.REDIRECT,), "..": (rules.PATH,)}.get(prefix.text.rstrip("\\").replace("../", ".."), ())
    return Value(proofs=Proofs(if_true, ruled_out(value, *refused)))


def _matches(site: CallSite) -> Value | None:
    """A pattern for the whole value allows only a fixed form. One for a part may be a list of what is forbidden."""
    values = [site.receiver, *site.arguments[:2]]
    subject = next((value for value in values if value.taints), None)
    pattern = max((value.text for value in values if not value.deep), key=len, default="")
    if subject is None or (site.name == "search" and not site.chain.startswith("re.")):
        return None
    groups = Value(taints=tuple(taint.part("~").without([DOUBTED]) for taint in subject.taints))
    is_whole = not pattern or site.name in ("fullmatch", "matches") or _ANCHORED.match(pattern)
    is_whole = is_whole or (site.chain.startswith("re.") and site.name == "match" and pattern.endswith("$"))
    if is_whole:
        proofs = Proofs(ruled_out(subject, DOUBTED if _ANYTHING.search(pattern) else HARMLESS))
    else:
        proofs = Proofs(if_false=ruled_out(subject, DOUBTED))
    return Value(taints=groups.taints, proofs=proofs)

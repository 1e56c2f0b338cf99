"""What a test on a value rules out, such as `name.isalnum()` or `url.startswith(BASE)`."""

import re

from ...codebase.dataflow.conditions import contained
from ...codebase.dataflow.policy import CallSite, Policy
from ...codebase.dataflow.values import DOUBTED, HARMLESS, Checked, Proofs, Value, both, ruled_out
from ...codebase.syntax.strings import HOLE
from . import characters, rules
from .knowledge import Callee, Knowledge

# In `Taint.safe`: a path in which `..` has been resolved, so that its beginning says where it leads.
NORMALISED = "normalised"
# In `Taint.place`: the folder that holds a path.
FOLDER = "[folder]"

_NEEDED: tuple[tuple[re.Pattern[str], tuple[str, ...]], ...] = (
    (re.compile(r"\.\.|^[/\\]+$|^\.$"), (rules.PATH,)),
    (re.compile(r"^['\"]+$"), (rules.XPATH, rules.CODE, rules.QUOTED_SQL)),
    (re.compile(r"^[<>]+$"), (rules.HTML,)),
    (re.compile(r"^:?//$"), (rules.REDIRECT,)),
    (re.compile(r"^\($"), (rules.LDAP,)),
)
_FIXED_HOST = re.compile(r"^(\w+://[^/]+/|/\w)")


def fixed(known: Knowledge, value: Value) -> Checked:
    """An address whose host is known leads to no stranger, and a path whose folder is known to no other."""
    wholes: dict[tuple[str, ...], frozenset[str]] = {}
    for place in (taint.place for taint in value.taints):
        if place[-1] == FOLDER or "folder" in known.members(place[-1]):
            wholes[place[:-1]] = frozenset({rules.PATH})
        elif "host" in known.members(place[-1]):
            wholes[place[:-1]] = frozenset({rules.HOST, rules.REDIRECT})
    return both(ruled_out(value, HARMLESS), wholes)


def among_folders(known: Knowledge, folder: Value, folders: Value) -> Checked:
    """What is checked when a fixed folder is one of those that hold a path."""
    paths = (taint.place[:-1] for taint in folders.taints if "folders" in known.members(taint.place[-1]))
    return {} if folder.deep else dict.fromkeys(paths, frozenset({rules.PATH}))


def needing(text: str) -> list[str]:
    """The hazards that cannot do without a text."""
    return [hazard for pattern, hazards in _NEEDED if pattern.search(text) for hazard in hazards]


def tested(site: CallSite, callee: Callee, policy: Policy) -> Value | None:
    """The result of a call that is a test, or None for any other."""
    first, second, effects = site.argument(0), site.argument(1), callee.effects
    if "is_among" in effects:
        return contained(first, second, policy)
    if "contains" in effects:
        return contained(second, first, policy)
    asks_receiver = "receiver_contains" in effects or ("receiver_finds" in effects and site.receiver.deep)
    if asks_receiver and site.method and len(site.arguments) == 1 and not first.code and not first.shape:
        return contained(first, site.receiver, policy)
    if "begins" in effects:
        return _begins(first, second, policy)
    if "receiver_begins" in effects:
        return _begins(site.receiver, first, policy)
    return _matches(site, callee) if effects & {"matches", "matches_start", "matches_whole"} else None


def validated(known: Knowledge, table: Value, data: Value) -> Checked:
    """What a table of validation rules checks: numbers and known values, and in doubt, the repository's own rules."""
    checked: Checked = {}
    for key, own in table.fields.items():
        listed = (own, *own.fields.values())
        written = (rule.partition(":")[0] for entry in listed for rule in (entry.text or entry.chain).split("|"))
        if any(known.is_a("strict_rule", rule) for rule in written):
            cleared = HARMLESS
        elif any(entry.code for entry in listed):
            cleared = DOUBTED
        else:
            continue
        checked = both(checked, {taint.part(key).place: frozenset({cleared}) for taint in data.taints})
    return checked


def same_host(known: Knowledge, operands: list[Value]) -> Checked:
    """What is checked when an address has the host to which the request was sent, which is input too."""
    hosts = [operand for operand in operands if any("host" in known.members(one.place[-1]) for one in operand.taints)]
    return both(*(fixed(known, host) for host in hosts)) if len(hosts) == 2 else {}


def _begins(value: Value, prefix: Value, policy: Policy) -> Value:
    if policy.is_marked(prefix):
        return Value()
    is_place = prefix.constant is ... or _FIXED_HOST.match(prefix.text)
    resolved = Value(taints=tuple(taint for taint in value.taints if NORMALISED in taint.safe))
    if_true = both(ruled_out(resolved, rules.PATH), ruled_out(value, rules.HOST, rules.REDIRECT) if is_place else {})
    start = prefix.text.rstrip("\\" + HOLE).replace("../", "..")
    refused = {"//": (rules.REDIRECT,), "..": (rules.PATH,)}.get(start, ())
    return Value(proofs=Proofs(if_true, ruled_out(value, *refused)))


def _matches(site: CallSite, callee: Callee) -> Value | None:
    """A pattern for the whole value allows only a fixed form. One for a part may be a list of what is forbidden."""
    values = [site.receiver, *site.arguments[:2]]
    subject = next((value for value in values if value.taints), None)
    pattern = max((value.text for value in values if not value.deep), key=len, default="")
    if subject is None:
        return None
    groups = Value(taints=tuple(taint.part("~").without([DOUBTED]) for taint in subject.taints))
    is_whole = not pattern or "matches_whole" in callee.effects or characters.is_anchored(pattern)
    is_whole = is_whole or ("matches_start" in callee.effects and pattern.endswith(("$", "\\Z")))
    if is_whole:
        proofs = Proofs(ruled_out(subject, *characters.after_matching(pattern)))
    else:
        proofs = Proofs(if_false=ruled_out(subject, *characters.without_matches(pattern)))
    return Value(taints=groups.taints, proofs=proofs)

"""What a test on a value rules out, such as `name.isalnum()` or `url.startswith(BASE)`."""

import re

from ...codebase.dataflow.conditions import contained
from ...codebase.dataflow.policy import CallSite, Policy
from ...codebase.dataflow.values import DOUBTED, HARMLESS, Checked, Proofs, Value, both, ruled_out
from ...codebase.syntax.strings import HOLE
from . import rules
from .knowledge import Callee, Knowledge

# In `Taint.safe`: a path in which `..` has been resolved, so that its beginning says where it leads.
NORMALISED = "normalised"
# In `Taint.place`: the folder that holds a path.
FOLDER = "[folder]"

_NEEDED: tuple[tuple[re.Pattern[str], tuple[str, ...]], ...] = (
    (re.compile(r"\.\.|^[/\\]+$"), (rules.PATH,)),
    (re.compile(r"^['\"]+$"), (rules.XPATH, rules.CODE, rules.QUOTED_SQL)),
    (re.compile(r"^[<>]+$"), (rules.HTML,)),
    (re.compile(r"^:?//$"), (rules.REDIRECT,)),
)
# By character, the hazards that may need it.
_HELPED_BY = {
    "'\"": (rules.SQL, rules.SHELL, rules.CODE, rules.HTML, rules.XPATH),
    "<>": (rules.HTML, rules.SHELL, rules.CODE),
    ";&|$`": (rules.SQL, rules.SHELL, rules.CODE, rules.HTML),
    "*({": (rules.LDAP, rules.CODE),
    "/\\:@": (rules.PATH, rules.HOST, rules.REDIRECT),
}
# Where a pattern means characters themselves: in a class, after a backslash, or because they have no other meaning.
_MEANT = re.compile(r"""\[((?>(?:\\.|[^\]\\])*))\]|(\\\W|[<>'";&`])""")
_ESCAPE = re.compile(r"\\(\\)|\\")
# A class by its name, or printable characters by their codes.
_UNSPELLED = re.compile(rf"\\[DSp]|\\(x|u00)[2-7]|\[:|{HOLE}")
_ANCHORED = re.compile(r"^\W?\^.*(\$|\\[zZ])\W?\w*$", re.DOTALL)
_ANYTHING = re.compile(r"(?<!\\)\.[*+]")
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


def is_strict(pattern: str) -> bool:
    """Whether a regular expression allows only a fixed form."""
    return _ANCHORED.match(pattern) is not None and not _ANYTHING.search(pattern)


def needing(text: str) -> list[str]:
    """The hazards that cannot do without a text."""
    return [hazard for pattern, hazards in _NEEDED if pattern.search(text) for hazard in hazards]


def doubts(pattern: str) -> list[str]:
    """What is in doubt once a pattern's matches are replaced: the hazards that may need one of its characters."""
    if not pattern or _UNSPELLED.search(pattern):
        return [DOUBTED]
    meant = "".join(_ESCAPE.sub(r"\1", inside + alone) for inside, alone in _MEANT.findall(pattern))
    hazards = [hazard for characters, own in _HELPED_BY.items() if set(characters) & set(meant) for hazard in own]
    return [rules.doubted(hazard) for hazard in (*hazards, *([rules.PATH] if ".." in meant else []))]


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
        return _begins(first, second)
    if "receiver_begins" in effects:
        return _begins(site.receiver, first)
    return _matches(site, callee) if effects & {"matches", "matches_start", "matches_whole"} else None


def validated(known: Knowledge, site: CallSite, data: Value) -> Checked:
    """The fields that a table of validation rules limits to numbers or to known values."""
    checked: Checked = {}
    for key, own in site.argument(-1).fields.items():
        written = (rule for listed in (own, *own.fields.values()) for rule in (listed.text or listed.chain).split("|"))
        if any(known.is_a("strict_rule", rule.partition(":")[0]) for rule in written):
            checked = both(checked, {taint.part(key).place: frozenset({HARMLESS}) for taint in data.taints})
    return checked


def _begins(value: Value, prefix: Value) -> Value:
    if prefix.deep:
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
    is_whole = not pattern or "matches_whole" in callee.effects or _ANCHORED.match(pattern)
    is_whole = is_whole or ("matches_start" in callee.effects and pattern.endswith(("$", "\\Z")))
    if is_whole:
        proofs = Proofs(ruled_out(subject, DOUBTED if _ANYTHING.search(pattern) else HARMLESS))
    else:
        proofs = Proofs(if_false=ruled_out(subject, DOUBTED))
    return Value(taints=groups.taints, proofs=proofs)

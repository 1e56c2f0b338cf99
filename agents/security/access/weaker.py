"""Entry points that demand less of their caller than others that do no more harm.

A *witness* is another entry point with a check that the judged one lacks, while that has none of its own in its place.
If creating a user takes an administrator, that is a witness against a handler that deletes one for whoever is signed
in. Its *lax* siblings lack the check too, and speak for it. Few witnesses are needed against a *blind* handler, which
makes no use of who is calling and so cannot be keeping to the caller's own records.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....codebase.files.words import parts
from ....codebase.syntax.lookup import grouped, nearest
from ....codebase.web.clearance import Demand, Level
from ....config.wording import code
from ...core.results import Finding
from .entries import Entry
from .rules import MISSING_AUTHORIZATION

_LIKELY, _DOUBTFUL = 0.6, 0.3
_MOST_PER_WITNESS, _MOST_SIBLINGS = 2, 40
# Any function that is given the caller may refuse, and only one with such a word is there to do so.
_ABOUT_RIGHTS = re.compile(
    r"\b(can\w*|may|is|has|check\w*|verify|ensure|assert|require\w*|guard\w*|allow\w*|den(y|ies)|authori[sz]\w+|perm\w*"
    r"|access\w*|admin\w*|staff|super\w*|roles?|own\w*|member\w*|rights?|scopes?|polic\w+|gate|manage\w*)\b"
)
_TO_READ = frozenset("view read show see list".split())
_TO_WRITE = frozenset("update edit change write delete destroy remove manage modify".split())
_LOADS = re.compile(r"^([A-Z]\w+)\.(objects|query|where|find\w*|all)\b")


class _Bar(NamedTuple):
    """What it takes to report."""

    witnesses: int
    # How many of them outweigh one lax sibling.
    per_lax: int


class _Bars(NamedTuple):
    # Against a blind handler that writes, and one that only reads.
    writing: _Bar
    reading: _Bar | None
    # Against one that changes a record and uses its caller, perhaps only to note who it was.
    knowing: _Bar
    # Against any, where all witnesses take an administrator.
    by_role: _Bar


class _Group(NamedTuple):
    members: list[Entry]
    # Follows "handlers".
    which: str
    bars: _Bars


_NO_LAX = 1000
_OF_RESOURCE = _Bars(_Bar(1, 0), _Bar(3, _NO_LAX), _Bar(3, _NO_LAX), _Bar(4, _NO_LAX))
_OF_FILE = _Bars(_Bar(2, 2), _Bar(4, _NO_LAX), _Bar(3, _NO_LAX), _Bar(4, _NO_LAX))
_OF_PREFIX = _Bars(_Bar(3, 4), None, _Bar(8, 8), _Bar(6, 12))
_OF_ADMIN_AREA = _Bars(_Bar(2, 2), _Bar(3, 3), _Bar(3, 3), _Bar(3, 3))
_OF_MODEL = _Bar(8, 2)
_ADMIN_AREA = re.compile(r"(?i)/admin(istration)?/$")


def weaker(entries: list[Entry]) -> Iterator[tuple[Entry, Finding]]:
    siblings = _Siblings([entry for entry in entries if not entry.is_open])
    found = [(entry, finding) for entry in siblings.entries if (finding := next(siblings.findings(entry), None))]
    found = [(entry, finding) for entry, finding in found if entry.does_work]
    # Many that lack one witness's check mostly have another, which was not understood.
    crowds = Counter(finding.trace[-1] for _, finding in found if not finding.cause)
    for entry, finding in found:
        if crowds[finding.trace[-1]] > _MOST_PER_WITNESS:
            finding.confidence = _DOUBTFUL
        yield entry, finding


class _Siblings:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._positions = {entry: position for position, entry in enumerate(entries)}
        self._by_resource = grouped(entries, lambda entry: [entry.resource])
        self._by_file = grouped(entries, lambda entry: [entry.path])
        self._by_prefix = grouped(entries, lambda entry: entry.prefixes)

    def findings(self, entry: Entry) -> Iterator[Finding]:
        """From the nearest siblings to the farthest."""
        yield from self._with_right_to_read(entry)
        if entry.clearance.refuses or entry.least.level == Level.ADMINISTRATOR or _has_own_gate(entry):
            return
        # A page elsewhere may show a small part of the resource.
        namesakes = self._near(entry, self._by_resource[entry.resource])
        namesakes = [one for one in namesakes if entry.effect != "reads" or one.path == entry.path]
        groups = [
            _Group(namesakes, "for the same resource", _OF_RESOURCE),
            _Group(self._near(entry, self._by_file[entry.path]), "in its file", _OF_FILE),
        ]
        for prefix in reversed(entry.prefixes):
            bars = _OF_ADMIN_AREA if _ADMIN_AREA.search(prefix) else _OF_PREFIX
            groups.append(_Group(self._near(entry, self._by_prefix[prefix]), f"under {code(prefix)}", bars))
        for group in groups:
            if witnesses := _telling_witnesses(entry, group):
                yield _finding(entry, witnesses, group.which)
        yield from self._of_model(entry)

    def _near(self, entry: Entry, group: list[Entry]) -> list[Entry]:
        return nearest(group, self._positions[entry], self._positions.__getitem__, _MOST_SIBLINGS)

    def _of_model(self, entry: Entry) -> Iterator[Finding]:
        """A login where nearly all that load the same model take a role."""
        if entry.least.level != Level.USER or not _is_blind(entry):
            return
        for model in self._models(entry):
            others = [other for other in self._near(entry, self._by_model[model]) if other.least.level >= Level.USER]
            witnesses = [other for other in others if _is_role(other) and _outranks(other, entry)]
            lax = [other for other in others if other not in witnesses]
            # Those that lack it may have been written together, and lack it together.
            if all(other.path == entry.path for other in lax) and _meets(_OF_MODEL, witnesses, lax):
                finding = _finding(entry, witnesses, f"that load {code(model)}")
                finding.cause = f"{entry.path} {model}"
                yield finding

    def _with_right_to_read(self, entry: Entry) -> Iterator[Finding]:
        """A change that asks for the right to read, where its siblings ask in the same way for the right to write."""
        held = entry.least
        if entry.effect != "changes" or entry.is_personal or not _TO_READ.intersection(parts(held.text)):
            return
        rights = [demand for demand in entry.clearance.asked if demand.level > Level.USER]
        if held.level != Level.PERMITTED or any(not _TO_READ.intersection(parts(one.text)) for one in rights):
            return
        if any(_TO_WRITE.intersection(parts(one.text)) for one in rights):
            return
        groups = self._by_resource[entry.resource], self._by_file[entry.path]
        for other in dict.fromkeys(other for group in groups for other in self._near(entry, group)):
            wanted = other.least
            if other.effect == "changes" and _TO_WRITE.intersection(parts(wanted.text)) and _is_like(held, wanted):
                evidence = entry.application.program.evidence
                model = evidence(wanted.path, wanted.line)
                message = f"changes data, and only asks for {code(held.text)}. "
                message += f"{code(other.label)} asks for {code(wanted.text)}."
                fix = f"Ask for the right to change it, as {code(model.place)} does."
                more = (evidence(held.path, held.line), model)
                yield entry.finding(MISSING_AUTHORIZATION, message, _LIKELY, fix, more=more)
                return

    @cached_property
    def _by_model(self) -> dict[str, list[Entry]]:
        return grouped(self.entries, self._models)

    def _models(self, entry: Entry) -> list[str]:
        return sorted(self._queried.intersection(name.partition(".")[0] for name in _names(entry)))

    @cached_property
    def _queried(self) -> set[str]:
        return {match[1] for entry in self.entries for name in _names(entry) if (match := _LOADS.match(name))}


def _telling_witnesses(entry: Entry, group: _Group) -> list[Entry]:
    """Empty when they are too few."""
    others = [other for other in group.members if other is not entry]
    witnesses = [other for other in others if _outranks(other, entry)]
    if not witnesses:
        return []
    lax = [other for other in others if other not in witnesses and not _has_own_gate(other)]
    lax = [other for other in lax if other.least.level <= entry.least.level]
    like = [other for other in witnesses if other.effect == entry.effect]
    bars, is_blind = group.bars, _is_blind(entry)
    if all(map(_is_role, witnesses)) and _meets(bars.by_role, witnesses, lax) and (like or entry.effect != "reads"):
        return witnesses if bars is _OF_ADMIN_AREA or not entry.is_personal else []
    if entry.is_personal or (entry.least.level == Level.ANYONE and (entry.effect == "reads" or not is_blind)):
        return []
    if entry.effect == "reads":
        # What a caller may see is often decided where records are loaded, so it takes one and the same check.
        is_uniform = len(like) > 1 and len({other.least.text for other in like}) == 1
        return witnesses if is_blind and is_uniform and bars.reading and _meets(bars.reading, witnesses, lax) else []
    # That others may read, or act on what is their own, does not speak for a blind change.
    lax = [one for one in lax if one.effect != "reads" and not one.is_personal and (_is_blind(one) or not is_blind)]
    if not is_blind:
        witnesses = [other for other in witnesses if _names_right(other)]
        if entry.effect != "changes":
            # A check in a handler's body is mostly about a record, and a new one has no owner yet.
            witnesses = [other for other in witnesses if other.least == other.clearance.in_front]
        return witnesses if like and _meets(bars.knowing, witnesses, lax) else []
    if entry.effect == "changes" or (entry.effect == "creates" and like):
        return witnesses if _meets(bars.writing, witnesses, lax) else []
    # Users may often hand in or set off what only staff can read, change or delete.
    return (
        witnesses
        if entry.least.level and _meets(_Bar(max(bars.writing.witnesses, 3), _NO_LAX), witnesses, lax) and entry.stores
        else []
    )


def _names_right(witness: Entry) -> bool:
    """A guard that is given no right may just tie a record to the caller, as a handler can by itself."""
    return _is_role(witness) or re.search(r"[(:]|\bcan|_required$", witness.least.text) is not None


def _meets(bar: _Bar, witnesses: list[Entry], lax: list[Entry]) -> bool:
    return len(witnesses) >= max(bar.witnesses, bar.per_lax * len(lax))


def _has_own_gate(entry: Entry) -> bool:
    """Whether its own code turns away some of those whom its guards let in."""
    floor = min(entry.least.level, Level.USER)
    return any(
        gate.level > floor and gate.path == entry.path and entry.line <= gate.line <= entry.end
        for gate in entry.clearance.gates
    )


def _outranks(witness: Entry, entry: Entry) -> bool:
    """Whether it is sure to make a check that the entry lacks, and the entry makes none that it does not make too."""
    demand, floor = witness.least, min(entry.least.level, Level.USER)
    if demand.level <= floor or demand.level < entry.least.level:
        return False
    shared = {_key(gate) for gate in witness.clearance.gates} - {_key(demand)}
    return all(gate.level <= floor or _key(gate) in shared for gate in entry.clearance.gates)


def _key(demand: Demand) -> tuple[str, str]:
    return demand.path, demand.text


def _is_blind(entry: Entry) -> bool:
    return not entry.clearance.knows_caller and not entry.is_personal


def _is_role(entry: Entry) -> bool:
    """Whether it demands something of the caller alone, whatever the record."""
    return entry.least.level == Level.ADMINISTRATOR


def _is_like(one: Demand, other: Demand) -> bool:
    def rest(demand: Demand) -> list[str]:
        return [word for word in parts(demand.text) if word not in _TO_READ and word not in _TO_WRITE][:2]

    return rest(one) == rest(other)


def _names(entry: Entry) -> list[str]:
    return [use.name for _, use in entry.application.handlers.uses_in(entry.path, entry.line, entry.end)]


def _finding(entry: Entry, witnesses: list[Entry], which: str) -> Finding:
    usual = Counter(other.least.text for other in witnesses)
    witness = max(
        witnesses, key=lambda one: (one.effect == entry.effect, usual[one.least.text], one.path == entry.path)
    )
    demand = witness.least
    model = entry.application.program.evidence(demand.path, demand.line)
    lacks = "checks no right of its caller's" if entry.least.level else "has no guard"
    message = f"{lacks}, while {code(witness.label)} checks {code(demand.text)}."
    if len(witnesses) > 1:
        message += f" {len(witnesses)} handlers {which} make such a check."
    is_comparison = re.search(r"[=!]=| in ", demand.text) is not None
    is_stated = is_comparison or _is_role(witness) or _ABOUT_RIGHTS.search(" ".join(parts(demand.text)))
    # Which of two permissions a handler should take is its author's choice.
    confidence = _LIKELY if is_stated and entry.least.level < Level.PERMITTED else _DOUBTFUL
    fix = f"Make the check that {code(model.place)} makes."
    return entry.finding(MISSING_AUTHORIZATION, message, confidence, fix, more=(model,))

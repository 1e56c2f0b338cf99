"""Which members of a list meet a question's condition.

A condition may have alternatives, as in "throttle or cap". Each is met by using a capability that it names, by
defining a function that is named in its words, or else by having its *key term* in the code: the term that best tells
the members apart. Comments and imports do not count.
"""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of
from ....codebase.search.lookup import rarity
from ....codebase.search.query import Term
from ....codebase.semantic.calls import Reference
from ....config.wording import code, counted, listed
from . import vocabulary
from .abilities import asked_in, explained_by, users
from .fit import Fit
from .listing import Listing, Member, site
from .question import terms_of, whole_expressions

# A term that the list as a whole accounts for this well, or that this share of its members has, sets no condition.
_ACCOUNTED_FOR, _NEARLY_ALL = 0.55, 0.9
# A word that is less rare than this is all over the repository, and tells members apart only as a name that they share.
_RARE = 2.0
_NO_CODE = re.compile(r"\s*(?:#|//|/?\*|import\b|from\b|use\b)|.*\brequire\(")
_SWITCHED_OFF = re.compile(r"(?i)(?:[=:]|\breturn)\s*(?:false|none|null|nil|\[\])[;,]?\s*$")
_OPTS_OUT = re.compile(r"(?:skip|no|disable|without|exempt)\b|.*\bexempt$")
_NAME = re.compile(r"\w+")
_LONGEST_LINE, _MOST_ELSEWHERE = 300, 20


class _Trait(NamedTuple):
    """What some members do, or the names that they have. `lines` has its place, by each member's position."""

    does: str
    names: list[str]
    lines: dict[int, tuple[str, int]]
    explained: frozenset[str]
    # Whether only a word speaks for it, and no name that most of them share.
    is_weak: bool = False


def narrowed(listing: Listing, fit: Fit, codebase: Codebase, condition: str) -> Listing:
    """The list as it is, when nothing in the condition tells its members apart."""
    degrees = fit.degrees(listing)
    by_structure = _by_capability(listing, fit, codebase, condition) or _by_function(listing, condition, codebase)
    traits = list(by_structure)
    unmet: list[Term] = []
    for alternative in [] if traits else vocabulary.ALTERNATIVES.split(condition):
        terms = [term for term in terms_of(alternative, codebase) if degrees.get(term.label, 0) < _ACCOUNTED_FOR]
        traits += _by_key_term(listing, terms, codebase)
        unmet += [term for term in terms if len(term.own) == 1]
    if not traits:
        said = listed(f'"{term.label}"' for term in unmet)
        return replace(listing, doubt=f"Nothing in their code tells them apart by {said}.") if unmet else listing
    lines = {at: place for trait in reversed(traits) for at, place in trait.lines.items()}
    having = [_at(member, *lines[at]) for at, member in enumerate(listing.members) if at in lines]
    lacking = [member for at, member in enumerate(listing.members) if at not in lines]
    names = listed((code(name) for trait in traits for name in trait.names), 3).replace(" and ", " or ")
    wording = f"have {names} in their code" if names else " or ".join(trait.does for trait in traits)
    is_negated = fit.question.is_negated
    is_weak = all(trait.is_weak for trait in traits) or (not by_structure and bool(asked_in(condition, codebase)))
    elsewhere = {} if is_negated else _elsewhere(listing, traits, codebase)
    missed = sum(map(len, elsewhere.values()))
    return replace(
        listing,
        members=lacking if is_negated else having,
        rest=having if is_negated else lacking,
        beside=elsewhere,
        remark=f"It is used in {counted(missed, 'more place')}, given below." if missed else listing.remark,
        condition=f"do not {wording}" if is_negated else wording,
        doubt="Only a word tells these from the others. Name the function that they would call." if is_weak else "",
        explained=listing.explained.union(*(trait.explained for trait in traits)),
    )


def _elsewhere(listing: Listing, traits: list[_Trait], codebase: Codebase) -> dict[str, list[Member]]:
    """What calls the members' shared function without being in the list may be what the list missed."""
    name = next((name for trait in traits for name in trait.names[:1]), "")
    # A single word means the same everywhere only as a decorator.
    kinds = ("call", "decorator", "base") if len(words.parts(name)) > 1 else ("decorator",)
    spans = [span for member in listing.members for span in member.spans]
    calls = [
        site(Reference(path, use), codebase)
        for path in (codebase.holding(name) if name else [])
        if role_of(path) == "source"
        for use in codebase.facts(path).uses
        if use.kind in kinds and use.last == name
        if not any(span.path == path and span.first <= use.line <= span.last for span in spans)
    ]
    return {f"Other uses of {code(name)}": calls} if len(calls) <= _MOST_ELSEWHERE else {}


def _at(member: Member, path: str, line: int) -> Member:
    """A member whose own name meets the condition stays where it is."""
    return member._replace(path=path, line=line, also=None, is_quoted=True) if line else member


def _by_capability(listing: Listing, fit: Fit, codebase: Codebase, condition: str) -> list[_Trait]:
    traits: list[_Trait] = []
    for capability in asked_in(condition, codebase):
        sites = users(capability, codebase)
        lines = {
            at: (site.path, site.line)
            for at, member in enumerate(listing.members)
            for site in reversed(sites)
            if any(span.path == site.path and span.first <= site.line <= span.last for span in member.spans)
        }
        if lines and listing.source != "capability":
            traits.append(_Trait(capability.does, [], lines, explained_by(capability, fit.question)))
    return traits


def _by_function(listing: Listing, condition: str, codebase: Codebase) -> list[_Trait]:
    """Some have a `health_check` of their own, and the rest make do with a default."""
    terms = [term for term in terms_of(condition, codebase) if len(term.own) == 1]
    defining: dict[str, dict[int, tuple[str, int]]] = {}
    for at, member in enumerate(listing.members):
        for path, first, last in member.spans:
            for symbol in codebase.outline(path).symbols:
                if symbol.kind in ("function", "method") and first <= symbol.line <= last:
                    defining.setdefault(symbol.name, {}).setdefault(at, (path, symbol.line))
    held = {
        name: [at for at, term in enumerate(terms) if term.own[0] in words.stems(name)]
        for name, lines in defining.items()
        if 1 < len(lines) < _NEARLY_ALL * len(listing.members)
    }
    # The condition's first words are its point, and the later ones only qualify that.
    name = min(held, key=lambda name: (-len(held[name]), held[name], -len(defining[name])), default="")
    if len(held.get(name, ())) < 2:
        return []
    return [
        _Trait(f"define their own {code(name)}", [], defining[name], frozenset(terms[at].label for at in held[name]))
    ]


def _by_key_term(listing: Listing, terms: list[Term], codebase: Codebase) -> list[_Trait]:
    found = [(term, _mentions(listing.members, term, codebase)) for term in whole_expressions(terms)]
    # Some member or other has any word in its code, so one is too few unless it is named for it.
    telling = [
        (term, own)
        for term, own in found
        if len(own) < _NEARLY_ALL * len(listing.members)
        if len(own) > 1 or any(term.strength_in(words.stems(listing.members[at].label)) for at in own)
    ]
    if not telling:
        return []
    term, mentions = max(telling, key=lambda pair: rarity(codebase, pair[0]) * math.log(2 + len(pair[1])) ** 0.5)
    counts = Counter(name for own in mentions.values() for name in own)
    shared = [
        name
        for name, count in counts.most_common()
        if len(words.parts(name)) > 1 and 2 * count >= len(mentions) and count > 1
    ]
    if not shared and rarity(codebase, term) < _RARE:
        return []
    # A name that has a second word of the condition is the thing itself, as `log_activity` is for "log an activity".
    single = [other for other in terms if len(other.own) == 1]
    whole = [name for name in shared if sum(other.strength_in(words.stems(name)) > 0 for other in single) > 1]
    if whole and counts[whole[0]] < len(mentions):
        mentions = {at: {whole[0]: own[whole[0]]} for at, own in mentions.items() if whole[0] in own}
    elif shared:
        # Beside a name that most of them have, the bare word is a message's or a comment's.
        mentions = {at: own for at, own in mentions.items() if any(len(words.parts(name)) > 1 for name in own)}
    # Each member is shown by the name that most of them share. A single word may be only a message's.
    chosen = {at: max(own, key=lambda name: (len(words.parts(name)) > 1, counts[name])) for at, own in mentions.items()}
    names = [name for name, _ in Counter(chosen.values()).most_common()]
    lines = {at: mentions[at][name] for at, name in chosen.items()}
    explained = frozenset(other.label for other in terms if set(other.own) <= set(term.own))
    sharing = counts[names[0]]
    is_shared = 2 * sharing > len(mentions) and sharing > (1 if len(words.parts(names[0])) > 1 else 2)
    return [_Trait("", names, lines, explained, is_weak=not is_shared)]


def _mentions(members: list[Member], term: Term, codebase: Codebase) -> dict[int, dict[str, tuple[str, int]]]:
    """By a member's position: the names in its code that have the term, each with its first place."""
    holders = {path for phrase in term.phrases for path in codebase.index.holding("body", phrase)}
    # A stem is the start of its word, but for its last letter.
    starts = {phrase[0][: max(3, len(phrase[0]) - 1)] for phrase in term.phrases}
    found: dict[int, dict[str, tuple[str, int]]] = {}
    for at, member in enumerate(members):
        for path, first, last in (span for span in member.spans if span.path in holders):
            for number, line in enumerate(codebase.lines(path)[first - 1 : last], start=first):
                text = line[:_LONGEST_LINE]
                if any(start in text.lower() for start in starts) and (name := _name_in(text, term)):
                    found.setdefault(at, {}).setdefault(name, (path, number))
    return found


def _name_in(line: str, term: Term) -> str:
    if _NO_CODE.match(line) or _SWITCHED_OFF.search(line) or not term.strength_in(words.stems(line)):
        return ""
    names = [name for name in _NAME.findall(line) if term.strength_in(words.stems(name))]
    if any(_OPTS_OUT.match(" ".join(words.parts(name))) for name in names) and not _OPTS_OUT.match(term.label):
        return ""
    return max(names, key=lambda name: term.strength_in(words.stems(name)), default=term.label)

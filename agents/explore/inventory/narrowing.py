"""Which members of a list meet a question's condition.

A condition may have alternatives, as in "throttle or cap". Each is met by using a capability that it names, or else by
having its *key term* in the code: the term that best tells the members apart. Comments and imports do not count.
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
from ....config.wording import code, listed
from . import vocabulary
from .abilities import asked_in, explained_by, users
from .fit import BARELY, Fit
from .listing import Listing, Member, site
from .question import terms_of, whole_expressions

# A term that the list as a whole accounts for this well, or that this share of its members has, sets no condition.
_ACCOUNTED_FOR, _NEARLY_ALL = 0.55, 0.9
# A word that is less rare than this is all over the repository, and tells members apart only as a name that they share.
_RARE = 2.0
_NO_CODE = re.compile(r"\s*(?:#|//|/?\*|import\b|from\b|use\b)|.*\brequire\(")
_SWITCHED_OFF = re.compile(r"(?i)(?:[=:]|\breturn)\s*(?:false|none|null|nil|\[\])[;,]?\s*$")
_NAME = re.compile(r"\w+")
_LONGEST_LINE, _MOST_ELSEWHERE = 300, 20


class _Trait(NamedTuple):
    """What some members do, or the names that they have. `lines` has its place, by each member's position."""

    does: str
    names: list[str]
    lines: dict[int, tuple[str, int]]
    explained: frozenset[str]


def narrowed(listing: Listing, fit: Fit, codebase: Codebase, condition: str) -> Listing:
    """The list as it is, when nothing in the condition tells its members apart."""
    degrees = fit.degrees(listing)
    by_capability = _by_capability(listing, fit, codebase, condition)
    traits = list(by_capability)
    unmet: list[Term] = []
    for alternative in [] if traits else vocabulary.ALTERNATIVES.split(condition):
        terms = [term for term in terms_of(alternative, codebase) if degrees.get(term.label, 0) < _ACCOUNTED_FOR]
        traits += _by_key_term(listing, terms, codebase)
        unmet += [term for term in terms if len(term.own) == 1 and degrees.get(term.label, 0) < BARELY]
    if not traits:
        said = listed(f'"{term.label}"' for term in unmet)
        return (
            replace(listing, remark=f"That is all of them: their code does not divide them by {said}.")
            if unmet
            else listing
        )
    lines = {at: place for trait in reversed(traits) for at, place in trait.lines.items()}
    having = [_at(member, *lines[at]) for at, member in enumerate(listing.members) if at in lines]
    lacking = [member for at, member in enumerate(listing.members) if at not in lines]
    names = listed((code(name) for trait in traits for name in trait.names), 3).replace(" and ", " or ")
    wording = f"have {names} in their code" if names else " or ".join(trait.does for trait in traits)
    is_negated = fit.question.is_negated
    has_names = any(len(words.words_of(name)) > 1 and " " not in name for trait in traits for name in trait.names)
    is_weak = not by_capability and (bool(asked_in(condition)) or not has_names)
    return replace(
        listing,
        members=lacking if is_negated else having,
        rest=having if is_negated else lacking,
        beside={} if is_negated else _elsewhere(listing, traits, codebase),
        condition=f"do not {wording}" if is_negated else wording,
        doubt="Only a word tells these from the others. Name the function that they would call." if is_weak else "",
        explained=listing.explained.union(*(trait.explained for trait in traits)),
    )


def _elsewhere(listing: Listing, traits: list[_Trait], codebase: Codebase) -> dict[str, list[Member]]:
    """What calls the members' shared function without being in the list may be what the list missed."""
    name = next((name for trait in traits for name in trait.names[:1] if len(words.parts(name)) > 1), "")
    spans = [span for member in listing.members for span in member.spans]
    calls = [
        site(Reference(path, use), codebase)
        for path in (codebase.holding(name) if name else [])
        if role_of(path) == "source"
        for use in codebase.facts(path).uses
        if use.kind in ("call", "decorator", "base") and use.last == name
        if not any(span.path == path and span.first <= use.line <= span.last for span in spans)
    ]
    return {f"Other uses of {code(name)}": calls} if len(calls) <= _MOST_ELSEWHERE else {}


def _at(member: Member, path: str, line: int) -> Member:
    """A member whose own name meets the condition stays where it is."""
    return member._replace(path=path, line=line, is_quoted=True) if line else member


def _by_capability(listing: Listing, fit: Fit, codebase: Codebase, condition: str) -> list[_Trait]:
    traits: list[_Trait] = []
    for capability in asked_in(condition):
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


def _by_key_term(listing: Listing, terms: list[Term], codebase: Codebase) -> list[_Trait]:
    found = [(term, _mentions(listing.members, term, codebase)) for term in whole_expressions(terms)]
    # Some member or other has any word, so one is too few.
    telling = [(term, own) for term, own in found if 1 < len(own) < _NEARLY_ALL * len(listing.members)]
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
    # Each member is shown by the name that most of them share. A single word may be only a message's.
    chosen = {at: max(own, key=lambda name: (len(words.parts(name)) > 1, counts[name])) for at, own in mentions.items()}
    names = [name for name, _ in Counter(chosen.values()).most_common()]
    lines = {at: mentions[at][name] for at, name in chosen.items()}
    explained = frozenset(other.label for other in terms if set(other.own) <= set(term.own))
    return [_Trait("", names, lines, explained)]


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
    return max(names, key=lambda name: term.strength_in(words.stems(name)), default=term.label)

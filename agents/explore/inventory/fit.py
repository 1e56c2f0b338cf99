"""How well a list fits a question.

Each of the question's terms is *accounted for* to some degree, from 0 to 1: fully by the list's own name, less by the
names and the comment around that, and less again by the share of its members that have the term. A list's *coverage*
is the weighted mean of those degrees. Its score is that, less for a name that says more than was asked, for a size that
makes no list, and for a source that does not give what the question wants.
"""

import math
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_tooling
from ....codebase.search.query import Term
from .listing import Listing, Member, Source
from .question import Question, is_loose_pair
from .vocabulary import LIGHT_WORDS

_BY_OWNER, _BY_DESCRIPTION, _BY_MEMBERS_NAMES, _BY_MEMBERS_CODE, _BY_CONDITION = 0.7, 0.45, 0.55, 0.4, 0.9
# What is left of a score when no word of the name was asked for, when the head is not accounted for at all, and when
# no member lies in the part of the repository that the question is about.
_UNASKED_NAME, _OTHER_THINGS, _OUT_OF_SCOPE = 0.7, 0.5, 0.5
_ASKED_FOR, _IN_CLIENT = 0.4, 0.75
# A term that a list accounts for less than this is not answered by it.
_BARELY = 0.3
_PIECES, _MEMBERS_SAMPLED = 3000, 30
_MANY_FILES = 25
# For a question about things, and for one about places.
_SUITS: dict[Source, tuple[float, float]] = {
    "calls": (0.45, 1.0),
    "reads": (0.3, 0.75),
    "namesakes": (0.38, 0.85),
    "marks": (0.95, 1.0),
    "capability": (1.15, 1.15),
    "classes": (1.0, 0.6),
    "table": (0.9, 0.4),
    "folder": (0.85, 0.45),
}


class Fit:
    def __init__(self, question: Question, codebase: Codebase) -> None:
        self.question, self._codebase = question, codebase
        self._pieces: dict[str, dict[str, list[tuple[int, int]]]] = {}
        self._openings = {phrase[0] for term in question.terms for phrase in term.phrases}

    def touches(self, text: str) -> bool:
        return not self._openings.isdisjoint(words.stems(text))

    def is_telling(self, name: str) -> bool:
        """Whether a name has a word of the asking sentence that not just any name has."""
        terms = (term for term in self.question.terms if term.label in self.question.asked)
        return any(term.own not in LIGHT_WORDS and _strength(term, words.stems(name)) for term in terms)

    def asked_share(self, name: str) -> float:
        """The share of a name's words that the question has."""
        return self._share(words.stems(name))

    def terms_in(self, name: str) -> list[str]:
        return [term.label for term in self.question.terms if _strength(term, words.stems(name))]

    def of_name(self, name: str) -> float:
        """The weight of the terms in a name, less when it has other words too."""
        stems = words.stems(name)
        return self._weight_in(stems) * self._precision(stems) if self.touches(name) else 0.0

    def of_member(self, member: Member) -> float:
        weights = self.question.weights
        in_code = sum(weights[term.label] for term in self.question.terms if self._holds(member, term))
        return in_code + self._weight_in(words.stems(f"{member.label} {member.path} {member.text}"))

    def degrees(self, listing: Listing) -> dict[str, float]:
        """By the label of each term."""
        members = listing.members[:: 1 + len(listing.members) // _MEMBERS_SAMPLED]
        names = [words.stems(f"{member.label} {member.path} {member.text}") for member in members]
        name, owner, description = map(words.stems, (listing.name, listing.owner, listing.description))
        found: dict[str, float] = {}
        for term in self.question.terms:
            parts = (
                _strength(term, name),
                _BY_OWNER * _strength(term, owner),
                _BY_DESCRIPTION * _strength(term, description),
                _BY_MEMBERS_NAMES * fmean(_strength(term, own) for own in names),
                _BY_MEMBERS_CODE * fmean(self._holds(member, term) for member in members),
                _BY_CONDITION * (term.label in listing.explained),
            )
            found[term.label] = 1 - math.prod(1 - part for part in parts)
        return found

    def _coverage(self, listing: Listing) -> float:
        return self._mean(self.degrees(listing), self.question.terms)

    def score(self, listing: Listing) -> float:
        question = self.question
        suits = _SUITS.get(listing.source, (1.0, 1.0))[question.wanted != "things"]
        if listing.source == "reads" and question.is_of_reading:
            suits = 1.0
        precision = self._precision(words.stems(listing.name))
        if listing.source == "capability":
            precision = _OTHER_THINGS if question.head and question.is_selective and not self.is_head(listing) else 1.0
        # A client repeats the server's words, and has timers and listeners of its own.
        if question.scope != "frontend" and all(layer_of(path) == "clients" for path in listing.paths):
            suits *= _IN_CLIENT
        in_scope = any(question.covers(path) and not is_tooling(path) for path in listing.paths)
        degrees = self.degrees(listing)
        # A list of other things than the head names is no answer, however well it meets the condition.
        is_of_head = _OTHER_THINGS + (1 - _OTHER_THINGS) * self._mean(degrees, question.head) if question.head else 1.0
        coverage = self._mean(degrees, question.terms)
        if listing.source == "capability":
            # The code need not have any of the words by which it was asked for.
            coverage = max(coverage, _ASKED_FOR)
        return coverage * is_of_head * suits * precision * _size(listing) * (1.0 if in_scope else _OUT_OF_SCOPE)

    def is_head(self, listing: Listing) -> bool:
        """Whether a capability is what the question wants a list of, and not its condition."""
        return any(term.label in listing.explained for term in self.question.head)

    def gain(self, whole: Listing, part: Listing) -> float:
        """By how much a list's score grows when a part of it is found to meet the condition."""
        return self._coverage(replace(whole, explained=part.explained)) / (self._coverage(whole) or 1)

    def unanswered(self, listing: Listing) -> float:
        """The share, by weight, of the asking sentence's words that a list hardly accounts for."""
        missed = {label: float(degree < _BARELY) for label, degree in self.degrees(listing).items()}
        question = self.question
        return self._mean(
            missed, [term for term in question.terms if term.label in question.asked and not is_loose_pair(term)]
        )

    def _mean(self, degrees: dict[str, float], terms: list[Term]) -> float:
        weights = {term.label: self.question.weights.get(term.label, 0.0) for term in terms}
        # That a list has two words together speaks for it, but that it lacks them says nothing new.
        whole = sum(weights[term.label] for term in terms if not is_loose_pair(term))
        return sum(weight * degrees.get(label, 0.0) for label, weight in weights.items()) / (whole or 1)

    def _weight_in(self, stems: tuple[str, ...]) -> float:
        return sum(self.question.weights[term.label] * _strength(term, stems) for term in self.question.terms)

    def _precision(self, stems: tuple[str, ...]) -> float:
        return _UNASKED_NAME + (1 - _UNASKED_NAME) * self._share(stems)

    def _share(self, stems: tuple[str, ...]) -> float:
        return fmean(stem in self._openings for stem in stems) if stems else 0.0

    def _holds(self, member: Member, term: Term) -> bool:
        """Whether a term stands in the functions that a member is in or is made of."""
        if term.label not in self._pieces:
            pieces = self._pieces[term.label] = defaultdict(list)
            for hit in self._codebase.index.find("piece", [term.phrases], _PIECES, ("source", "template")):
                pieces[hit.path].append((hit.line, hit.end))
        pieces = self._pieces[term.label]
        return any(
            first <= span.last and span.first <= last
            for span in member.spans
            for first, last in pieces.get(span.path, ())
        )


def _strength(term: Term, stems: tuple[str, ...]) -> float:
    return term.strength_in(stems) / term.weight if stems else 0.0


def _size(listing: Listing) -> float:
    """Whoever asks for a list expects several members, and not half of the repository."""
    if listing.source == "capability":
        return 1.0
    members = [*listing.members, *listing.rest]
    files = len({member.path for member in members})
    spread = min(1.0, 0.55 + 0.15 * files) if listing.source != "table" or files > 1 else 0.8
    if listing.source == "classes" and len(members) > 1:
        return spread**0.5
    crowd = (_MANY_FILES / len(listing.paths)) ** 0.15 if listing.source in ("calls", "reads") else 1.0
    return spread * min(1.0, crowd) * min(1.0, 0.4 + 0.2 * len(members))

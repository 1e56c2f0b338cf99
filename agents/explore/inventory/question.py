"""A request for a list, taken apart.

In "We're moving hosts. Which monitor types open a raw socket?", the second sentence *asks*. Its *head* is "monitor
types": what the list is a list of. Its *condition* is "open a raw socket". The first sentence is context, whose words
count for less. A head such as "places" names nothing in the code, so there the condition alone says what to list.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.libraries.capabilities import capabilities
from ....codebase.libraries.conventions import spoken
from ....codebase.search.lookup import rarity
from ....codebase.search.query import SYNONYM_WEIGHT, Term, parse_query
from ....codebase.search.vocabulary import STOP_WORDS
from ....routing.subject import Subject
from . import vocabulary

Wanted = Literal["things", "places", "entry points", "operations"]

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n+")
_TOKEN = re.compile(r"[\w/]+(?:['\u2019.]\w+)*|[,;:(?]")
_HEAD_WEIGHT, _CONTEXT_WEIGHT, _PROSE_WEIGHT, _PAIR_WEIGHT = 1.6, 0.35, 0.4, 0.4
# What another form of a word counts for, and a word that half of all names could have.
_FORM_WEIGHT, _LIGHT_WEIGHT = 0.85, 0.6
_MOST_TERMS = 24
# Later in the condition, a "without" belongs to some noun, as in "blocked for users without a plan".
_NEGATION_WITHIN = 4


@dataclass(frozen=True)
class Question:
    # The sentence that asks.
    sentence: str
    # That, after the sentence before it if it refers back, as "Where are they all?" does.
    topic: str
    wanted: Wanted
    # The head as it is written, and its terms if it names things.
    noun: str
    head: list[Term]
    condition: str
    # Whether it asks for some of the head's things, as "which" does, and whether for those that fail the condition.
    is_selective: bool
    is_negated: bool
    # All terms that some file has, and by label how much each counts.
    terms: list[Term]
    weights: dict[str, float]
    # The labels of those that stand in the sentence that asks.
    asked: frozenset[str]
    # The words of the head and the condition that no code has, and that are no usual words for asking.
    unknown: list[str]
    # The part of the repository that it is about: `backend`, `frontend`, a family of languages, or a folder's path.
    scope: str

    def says(self, phrase: str) -> bool:
        return words.contains(words.stems(self.sentence), words.stems(phrase))

    @property
    def is_of_reading(self) -> bool:
        return self.wanted != "things" and any(map(self.says, vocabulary.READING))

    def covers(self, path: str) -> bool:
        if self.scope in ("backend", "frontend"):
            return (layer_of(path) == "clients") == (self.scope == "frontend")
        return not self.scope or family_of(path) == self.scope or path.startswith(self.scope)


def read_question(subject: Subject, codebase: Codebase) -> Question:
    prose = vocabulary.BUILT_IN.sub("", vocabulary.RULED_OUT.sub("", subject.prose))
    sentences = _SENTENCE_END.split(prose)
    sentence = max(sentences, key=_asking)
    before = sentences[: sentences.index(sentence)][-1:] if vocabulary.REFERS_BACK.search(sentence) else []
    topic = " ".join([*before, sentence])
    tokens = _TOKEN.findall(sentence)
    lowered = [token.lower() for token in tokens]
    opener = next((at for at, token in enumerate(lowered) if token in vocabulary.OPENERS), 0)
    start, end = _head(lowered, opener)
    head, condition = " ".join(tokens[start:end]), " ".join(tokens[end:])
    wanted = _wanted(lowered[opener:start], lowered[start:end], spoken(codebase.libraries).get("event", []))
    heads = terms_of(head, codebase) if wanted == "things" else []
    asked = terms_of(" . ".join([head, condition, *before]), codebase)
    weights: dict[str, float] = {}
    terms: dict[tuple[str, ...], Term] = {}
    for group, weight in ((heads, _HEAD_WEIGHT), (asked, 1.0), (terms_of(prose, codebase), _CONTEXT_WEIGHT)):
        for term in group:
            if term.own not in terms and len(terms) < _MOST_TERMS:
                terms[term.own], weights[term.label] = term, weight * _worth(term, codebase)
    narrowing = vocabulary.END_OF_CONDITION.split(condition)[0]
    return Question(
        sentence=sentence,
        topic=topic,
        wanted=wanted,
        noun=head,
        head=heads,
        condition=narrowing,
        is_selective="which" in lowered[opener:start] or not vocabulary.NARROWERS.isdisjoint(lowered[end : end + 1]),
        is_negated=vocabulary.NEGATION.search(" ".join(narrowing.split()[:_NEGATION_WITHIN])) is not None,
        terms=list(terms.values()),
        weights=weights,
        asked=frozenset(term.label for term in asked),
        unknown=[
            word
            for word in subject.unknown_words
            if word in f"{head} {narrowing}" and not _is_of_asking(word, codebase)
        ],
        scope=_scope(lowered[opener:], codebase),
    )


def terms_of(text: str, codebase: Codebase) -> list[Term]:
    """The words of a text that may stand in the code. Two count as one only where the code has them together."""
    own_name = words.parts(codebase.root.name)
    plain = " ".join(
        "." if token.lower() in vocabulary.EMPTY_WORDS or [token.lower()] == own_name else _regular(token)
        for token in _TOKEN.findall(text)
    )
    terms = (_widened(term) for term in parse_query(plain).headline if term.label.strip(". ").lower() not in STOP_WORDS)
    nouns = [token for token in _TOKEN.findall(text) if token.lower() in vocabulary.NOT_EMPTY]
    terms = [*terms, *(_widened(Term(noun, {words.stems(noun): 1.0})) for noun in nouns)]
    return [term for term in terms if any(codebase.index.count("piece", phrase) for phrase in term.phrases)]


def is_loose_pair(term: Term) -> bool:
    """Two words that stood side by side, and are not known to be one expression."""
    return term.weight < 1


def whole_expressions(terms: list[Term]) -> list[Term]:
    """Where "rate limit" was said, neither of its words stands for it."""
    inside = {stem for term in terms if len(term.own) > 1 and not is_loose_pair(term) for stem in term.own}
    return [term for term in terms if len(term.own) > 1 or inside.isdisjoint(term.own)]


def _worth(term: Term, codebase: Codebase) -> float:
    """A word that no name in the code has is rare because it is prose, and not because it is telling."""
    is_in_names = any(codebase.index.count(field, phrase) for phrase in term.phrases for field in ("names", "location"))
    worth = math.sqrt(rarity(codebase, term)) * (1.0 if is_in_names else _PROSE_WEIGHT)
    if term.own in vocabulary.LIGHT_WORDS:
        return worth * _LIGHT_WEIGHT
    return worth * _PAIR_WEIGHT if is_loose_pair(term) else worth


def _is_of_asking(word: str, codebase: Codebase) -> bool:
    about_access = (vocabulary.OPEN, vocabulary.LOGIN, vocabulary.DEMAND, vocabulary.NEGATION, vocabulary.INHERITING)
    if any(pattern.search(word) for pattern in about_access) or word.lower() in vocabulary.EMPTY_WORDS:
        return True
    usual = [
        *vocabulary.ABOUT_OPERATIONS,
        *vocabulary.PLACES,
        *(f"{one.asked} {one.also}" for one in capabilities(codebase.libraries).values()),
        *(name for names in spoken(codebase.libraries).values() for name in names),
    ]
    stems = words.stems(word)
    return bool(vocabulary.kin(stems)) or set(stems) <= {stem for text in usual for stem in words.stems(text)}


def _regular(token: str) -> str:
    return vocabulary.IRREGULAR.get(token.lower(), token)


def _widened(term: Term) -> Term:
    kin = {phrase: term.weight * SYNONYM_WEIGHT for phrase in vocabulary.kin(term.own) if phrase not in term.phrases}
    forms = {phrase: term.weight * _FORM_WEIGHT for phrase in vocabulary.forms(term.label) if phrase != term.own}
    return replace(term, phrases=term.phrases | kin | forms)


def _asking(sentence: str) -> tuple[bool, int]:
    tokens = [token.lower() for token in _TOKEN.findall(sentence)]
    has_subject = any(token.isalpha() and token not in STOP_WORDS | vocabulary.EMPTY_WORDS for token in tokens)
    opens = not vocabulary.OPENERS.isdisjoint(tokens[:1])
    return has_subject, 2 * (not vocabulary.OPENERS.isdisjoint(tokens)) + opens + ("?" in tokens)


def _head(tokens: list[str], opener: int) -> tuple[int, int]:
    """It ends with a plural, with a noun that is known, or before a word of grammar."""
    start = opener
    while start < len(tokens) and tokens[start] in vocabulary.BEFORE_HEAD:
        start += 1
    for at in range(start, len(tokens)):
        token, following = tokens[at], "".join(tokens[at + 1 : at + 2])
        if (
            token.removesuffix("s") in vocabulary.KNOWN_HEADS
            and following.removesuffix("s") not in vocabulary.KNOWN_HEADS
        ):
            return start, at + 1
        if token in vocabulary.AFTER_HEAD or not token[0].isalnum():
            return start, at
        if (
            token.endswith("s")
            and not token.endswith(("ss", "us", "is", "'s"))
            and following not in vocabulary.KIND_WORDS
        ):
            return start, at + 1
    return start, len(tokens)


def _wanted(opening: list[str], head: list[str], of_events: list[str]) -> Wanted:
    noun = "".join(head[-1:]).removesuffix("s")
    is_handled = noun in ("handler", "event") and not vocabulary.OF_OPERATIONS.union(of_events).isdisjoint(head)
    if noun in vocabulary.OPERATIONS or is_handled:
        return "operations"
    if noun in vocabulary.WAYS_IN:
        return "entry points"
    is_about_doing = "where" in opening and not {"are", "is"}.intersection(opening)
    is_place = noun in vocabulary.PLACES | vocabulary.DOERS or head[-2:] == ["call", "sites"]
    return "places" if is_place or not head or is_about_doing else "things"


def _scope(tokens: list[str], codebase: Codebase) -> str:
    for token in tokens:
        folder = f"{token.strip('/')}/"
        if "/" in token[1:] and any(path.startswith(folder) for path in codebase.files):
            return folder
    return next((vocabulary.SCOPES[token] for token in tokens if token in vocabulary.SCOPES), "")

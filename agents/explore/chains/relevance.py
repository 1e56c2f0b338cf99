"""How much each unit has to do with a request, word by word."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_tooling, role_of, stem_of
from ....codebase.libraries.backends import DATABASE, backends
from ....codebase.search.lookup import rarity
from ....codebase.search.query import Term, parse_query
from ....codebase.search.ranking import rank_text
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import Unit
from ....routing.subject import Subject
from .wording import BYWAYS, EFFECT_WORDS, EVERYDAY, KIN, NARRATION, PAST, PLAIN

# How strongly a word speaks for a unit, by where it stands.
_IN_NAME, _IN_OWNER, _IN_FILE_NAME, _IN_FOLDER, _IN_DEEDS, _IN_BODY = 0.8, 0.55, 0.5, 0.3, 0.5, 0.6
# In a body of this many words, a word that stands once has half its strength.
_USUAL_BODY = 150
# A function of fewer lines is more likely an accessor than a step.
_SHORT, _TINY = 10, 0.45
# What is left to a unit that is no plain function, to one that only makes or undoes, and to a client's when unasked.
_NO_FUNCTION, _INCIDENTAL, _UNASKED_CLIENT = 0.55, 0.65, 0.75
# What search's best file gains, and what a name loses when none of its words was asked for.
_BY_RANK, _EXACT = 0.6, 0.25
# Rare words are mostly a story's colour, so rarity counts only within narrow bounds.
_MOST_TERMS, _LEAST_RARITY, _MOST_RARITY = 30, 0.8, 2.7
# Factors for the weight of a word, and how well another spelling stands for it.
_PAIR, _UNNAMED, _EVERYDAY, _PROPER = 0.6, 0.3, 0.35, 1.3
_SYNONYM, _KINDRED = 0.85, 0.6
_FILES, _FIRST_FILES, _PIECES, _WEIGHTIEST = 30, 5, 40, 3
_RULED_OUT = re.compile(r"(?i)[,(;] ?not (?:the )?[\w-]+")
_SERVER_ONLY = re.compile(
    r"(?i)\b(?:back[ -]?end|server)(?:[ -]side)? only\b|\b(?:on|in) the (?:server|back[ -]?end)\b|server-side"
)
_OF_CLIENTS = re.compile(r"(?i)\b(?:browser|front[ -]?end|ui|web (?:app|player|client)|client|screen|tab|editor)\b")
_SECOND_QUESTION = re.compile(r"(?i)\w,? and (?:then )?(?:how|what|where|when|which|who)\b")
# As in Last.fm and Draw.io, which code spells as one word.
_DOTTED_BRAND = re.compile(r"\b([A-Z][a-z]+)\.([a-z]{2})\b")


class Word(NamedTuple):
    label: str
    # Its spellings as stems between spaces, each with how well it stands for the word.
    spellings: tuple[tuple[str, float], ...]
    # The weights of a request's words add up to 1.
    weight: float
    # Where it stands in the request, from -1 at the start to 1 at the end.
    place: float


class Relevance:
    def __init__(self, subject: Subject, codebase: Codebase, graph: HopGraph) -> None:
        self._codebase, self._graph, self._units = codebase, graph, graph.units
        known = (backend for backend in backends(codebase.libraries) if backend.purpose == DATABASE and backend.dialect)
        databases = " ".join(name for backend in known for name in backend.names)
        self._effect_words = EFFECT_WORDS | {"database": f"{EFFECT_WORDS['database']} {databases}"}
        text = _SERVER_ONLY.sub(" ", _RULED_OUT.sub(" ", " ".join(subject.text[: len(subject.prose)].split())))
        text = re.sub(r"\w+", lambda word: PAST.get(word[0], word[0]), text)
        self._text = text = _DOTTED_BRAND.sub(lambda brand: brand[1] + brand[2].title(), text)
        self.has_two_parts = _SECOND_QUESTION.search(text) is not None
        typed = re.search(rf"(?i)\b{re.escape(codebase.root.name)}((?: [a-z-]+){{1,2}})", subject.prose)
        self._typed = set(words.stems(typed[1]) if typed else ())
        self._clients = (
            1.0 if _OF_CLIENTS.search(text) else 0.0 if _SERVER_ONLY.search(subject.prose) else _UNASKED_CLIENT
        )
        self._terms = [_with_kin(term) for term in parse_query(text).headline if NARRATION.isdisjoint(term.own)]
        places = {term.label: 2 * at / max(1, len(self._terms) - 1) - 1 for at, term in enumerate(self._terms)}
        worth = {term.label: self._worth(term) for term in self._terms[: 2 * _MOST_TERMS]}
        self._terms = sorted((term for term in self._terms if worth.get(term.label)), key=lambda t: -worth[t.label])
        del self._terms[_MOST_TERMS:]
        total = sum(worth[term.label] for term in self._terms)
        self.words = [
            Word(term.label, _spellings(term), worth[term.label] / total, places[term.label]) for term in self._terms
        ]
        ranking = rank_text(codebase, text)
        self.files = [path for path in ranking.scores if role_of(path) == "source"][:_FILES]
        self._ranks = {path: rank for rank, path in enumerate(self.files)}
        self.stems = {stem for term in self._terms for phrase in term.phrases for stem in phrase}
        self._strengths: dict[Unit, list[tuple[int, float]]] = {}

    def candidates(self) -> list[Unit]:
        """The units of the files that search finds, and those that the index finds by their names or their text."""
        found = [unit for path in self.files if not self._graph.is_aside(path) for unit in self._units[path].all]
        groups = [term.phrases for term in self._terms]
        for field in ("title", "piece"):
            hits = self._codebase.index.find(field, groups, _PIECES, ("source",))
            found += [self._units[hit.path].at(hit.line) for hit in sorted(hits, key=lambda hit: (hit.path, hit.line))]
        return list(dict.fromkeys(found))

    def strengths(self, unit: Unit) -> list[tuple[int, float]]:
        """The positions in `words` of those that a unit has, each with a strength of up to 1."""
        if unit not in self._strengths:
            self._strengths[unit] = self._match(unit)
        return self._strengths[unit]

    def of(self, unit: Unit) -> float:
        own = sum(self.words[at].weight * strength for at, strength in self.strengths(unit))
        return own * (1 + _BY_RANK / math.sqrt(1 + self._ranks.get(unit.path, 10 * _FILES) / 2))

    def admits(self, unit: Unit) -> bool:
        """False for a client's code when only the server is asked about, and for a tool that search does not find."""
        if is_tooling(unit.path) and self._ranks.get(unit.path, _FILES) >= _FIRST_FILES:
            return False
        return bool(self._clients) or layer_of(unit.path) != "clients"

    def is_called_for(self, unit: Unit) -> bool:
        """Whether it is the command that the request types out after the program's name, as in `git remote add`."""
        title = words.stems(self._graph.title(unit))
        if not title or not self._typed.issuperset(title):
            return False
        entry = self._graph.ends.entry(unit)
        return entry is not None and not entry.is_route

    def is_contrary(self, unit: Unit) -> bool:
        """Whether it undoes something or is a side door, in a story that does not speak of that."""
        title = words.stems(self._graph.title(unit))
        return any(group.isdisjoint(self.stems) and not group.isdisjoint(title) for group in BYWAYS)

    def coverage(self, units: Iterable[Unit]) -> float:
        """The share of the request's words that some units have between them."""
        best: dict[int, float] = {}
        for at, strength in (found for unit in units for found in self.strengths(unit)):
            best[at] = max(best.get(at, 0.0), strength)
        return sum(self.words[at].weight * strength for at, strength in best.items())

    def lacking(self, units: Iterable[Unit]) -> list[str]:
        """The request's telling words that none of some units has in any spelling, the weightiest first."""
        had = {at for unit in units for at, _ in self.strengths(unit)}
        weighty = enumerate(self.words[:_WEIGHTIEST])
        labels = (word.label for at, word in weighty if at not in had and " " not in word.label)
        return [label for label in labels if not EVERYDAY.issuperset(words.stems(label))]

    def lean(self, unit: Unit) -> float:
        """Below 0 when it has the request's first words, and above when it has the last. Stories are told in order."""
        return sum(self.words[at].weight * self.words[at].place * strength for at, strength in self.strengths(unit))

    def _worth(self, term: Term) -> float:
        """A word that names nothing is more likely the asker's than the code's, however rare it is."""
        index = self._codebase.index
        if not any(index.find("piece", [{phrase: 1.0}], 1, ("source",)) for phrase in term.phrases):
            return 0.0
        is_name = any(index.find(field, [term.phrases], 1, ("source",)) for field in ("names", "location"))
        own = Term(term.label, {term.own: 1.0}) if index.count("body", term.own) else term
        worth = (_LEAST_RARITY + min(_MOST_RARITY, rarity(self._codebase, own))) * (1 if is_name else _UNNAMED)
        if len(term.own) > 1 and " " in term.label:
            return worth * _PAIR * (_EVERYDAY if EVERYDAY.issuperset(term.own) else 1)
        # A part of a longer name counts through that.
        if not re.search(rf"\b{re.escape(term.label)}\b", self._text):
            return worth * _EVERYDAY
        is_quoted = self._text.count("`", 0, self._text.find(term.label)) % 2
        if is_quoted or (not term.label.islower() and not self._text.startswith(term.label)):
            return worth * _PROPER
        return worth * (_EVERYDAY if EVERYDAY.issuperset(term.own) else 1)

    def _standing(self, unit: Unit) -> float:
        """How likely a unit of its sort is to be a step in a story, whatever its words."""
        if self._graph.is_accessor(unit):
            return 0.0
        sort = 1.0
        if unit.kind not in ("function", "handler") or self._graph.is_component(unit):
            sort = _NO_FUNCTION
        elif self._graph.is_constructor(unit) or self.is_contrary(unit):
            sort = _INCIDENTAL
        size = _TINY + (1 - _TINY) * min(1.0, (unit.end - unit.line) / _SHORT)
        return sort * size * (self._clients if layer_of(unit.path) == "clients" else 1.0)

    def _match(self, unit: Unit) -> list[tuple[int, float]]:
        if self._graph.is_aside(unit.path):
            return []
        body = words.stems("\n".join(text for _, text in self._units[unit.path].own_lines(unit)))
        name = words.stems(self._graph.title(unit))
        places = (
            (_spaced(name), _IN_NAME),
            (_spaced(words.stems(unit.owner)), _IN_OWNER),
            (_spaced(words.stems(stem_of(unit.path))), _IN_FILE_NAME),
            (_spaced(words.stems(unit.path.rpartition("/")[0])), _IN_FOLDER),
        )
        does = " ".join(self._effect_words[effect.kind] for effect in self._graph.ends.effects(unit))
        urls = " ".join(route.pattern for route in self._graph.ends.routes(unit)[:1])
        deeds = _spaced(words.stems(f"{does} {urls}"))
        # Of `import_url` and `import_url_bulk`, the one with no further word is meant.
        telling = [stem for stem in name if stem not in PLAIN]
        exactness = sum(stem in self.stems for stem in telling) / len(telling) if telling else 0.5
        text, half = _spaced(body), 0.5 + 0.5 * len(body) / _USUAL_BODY
        found: list[tuple[int, float]] = []
        for at, word in enumerate(self.words):
            named, count = _IN_DEEDS if word.spellings[0][0] in deeds else 0.0, 0.0
            for spelling, fit in word.spellings:
                named = max(named, *(fit * strength if spelling in place else 0 for place, strength in places))
                count += fit * text.count(spelling)
            if named or count:
                found.append((at, min(1.0, named + (1 - named / 2) * _IN_BODY * count / (count + half))))
        standing = self._standing(unit) * (1 - _EXACT * (1 - exactness)) if found else 0.0
        return [(at, standing * strength) for at, strength in found]


def _with_kin(term: Term) -> Term:
    kin = (stem for group in KIN if len(term.own) == 1 and term.own[0] in group for stem in group)
    own = {phrase: max(weight, _SYNONYM * term.weight) for phrase, weight in term.phrases.items()}
    return Term(term.label, own | {(stem,): _KINDRED for stem in kin if (stem,) not in own})


def _spellings(term: Term) -> tuple[tuple[str, float], ...]:
    return tuple((_spaced(phrase), weight / term.weight) for phrase, weight in term.phrases.items())


def _spaced(stems: tuple[str, ...]) -> str:
    return f" {' '.join(stems)} "

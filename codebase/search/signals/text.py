"""Signals from the words that a file shares with the task."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...files import words
from ...files.roles import Role
from ..corpus import Corpus
from ..index import Field, Hit
from ..lookup import rarity
from ..query import Query, Term, without_urls
from .scale import PRODUCT, Signals, relative, saturated

_TERMS = 60
_FILE_HITS, _PIECE_HITS = 600, 900
# A message is looked for in runs of this many words, and one that many files hold is no clue.
_RUN, _RUNS, _MOST_HOLDERS = 4, 60, 6
_MESSAGE = re.compile(r"(?i:error|warning|exception|panic|fatal)\w*\W+(.{15,300})|[\"\u201c']([^\"\u201d'\n]{20,200})")


@dataclass
class Words:
    # The task's most telling terms, and their rarities by label.
    terms: list[Term]
    rarities: dict[str, float]
    signals: Signals = field(default_factory=Signals)
    # By path: the stretches that match, best first.
    pieces: dict[str, list[Hit]] = field(default_factory=dict[str, list[Hit]])
    # By path: a run of words from a message in the task that stands in the file.
    quoted: dict[str, tuple[str, ...]] = field(default_factory=dict[str, tuple[str, ...]])

    def terms_among(self, stems: tuple[str, ...]) -> list[Term]:
        """The terms that may stand in a text, going by their first words."""
        return [self.terms[at] for at in sorted({at for stem in stems for at in self._starting.get(stem, ())})]

    @cached_property
    def _starting(self) -> dict[str, list[int]]:
        positions: defaultdict[str, list[int]] = defaultdict(list)
        for at, term in enumerate(self.terms):
            for phrase in term.phrases:
                positions[phrase[0]].append(at)
        return positions


def by_words(codebase: Corpus, query: Query, roles: tuple[Role, ...]) -> Words:
    index = codebase.index
    present = [term for term in query.terms if any(index.count("body", phrase) for phrase in term.phrases)]
    rarities = {term.label: rarity(codebase, term) for term in (*query.headline, *query.terms)}
    telling = sorted(present, key=lambda term: -term.weight * rarities[term.label])[:_TERMS]
    found = Words(
        [*telling, *(term for term in query.headline if term.label not in {t.label for t in telling})], rarities
    )
    asked: dict[tuple[Field, tuple[str, ...]], dict[str, float]] = {}

    def files(where: Field, terms: Sequence[Term]) -> dict[str, float]:
        if (name := (where, tuple(f"{term.label} {term.weight}" for term in terms))) not in asked:
            hits = index.find(where, [term.phrases for term in terms], _FILE_HITS, roles)
            asked[name] = relative({hit.path: hit.score for hit in hits})
        return asked[name]

    found.signals = {
        "first line in text": files("body", query.headline),
        "prose in text": files("body", query.prose),
        "prose in path": files("location", query.prose),
        "words in symbol names": files("names", telling),
        **_functions(codebase, found, telling, roles),
        "message in text": _messages(codebase, query, found),
    }
    return found


def _functions(codebase: Corpus, found: Words, terms: list[Term], roles: tuple[Role, ...]) -> Signals:
    groups = [term.phrases for term in terms]
    # Tests have most of the functions, and would crowd the others out of one list.
    kinds = [roles] if roles else [PRODUCT, ("test", "docs", "config", "migration", "other")]
    bodies = [hit for roles in kinds for hit in codebase.index.find("piece", groups, _PIECE_HITS // len(kinds), roles)]
    titles = [hit for roles in kinds for hit in codebase.index.find("title", groups, _PIECE_HITS // len(kinds), roles)]
    # The two fields have scales of their own.
    ratio = bodies[0].score / titles[0].score / 2 if bodies and titles else 1.0
    scores: defaultdict[tuple[str, int, int], float] = defaultdict(float)
    for hit, weight in [*((hit, 1.0) for hit in bodies), *((hit, ratio) for hit in titles)]:
        scores[hit.path, hit.line, hit.end] += weight * hit.score
    for place in sorted(scores, key=lambda place: (-scores[place], place)):
        found.pieces.setdefault(place[0], []).append(Hit(scores[place], *place))
    several = {path: sum(hit.score / n for n, hit in enumerate(hits[:8], 1)) for path, hits in found.pieces.items()}
    return {
        "best function": relative({path: hits[0].score for path, hits in found.pieces.items()}),
        "several functions": relative(several),
    }


def _messages(codebase: Corpus, query: Query, found: Words) -> dict[str, float]:
    """Errors and quoted texts have values filled in, so it is their runs of words that are looked for."""
    messages = (words.stems(error or quoted) for error, quoted in _MESSAGE.findall(without_urls(query.text)))
    runs = dict.fromkeys(message[at : at + _RUN] for message in messages for at in range(len(message) - _RUN + 1))
    scores: defaultdict[str, float] = defaultdict(float)
    for run in list(runs)[:_RUNS]:
        hits = codebase.index.find("body", [{run: 1.0}], _MOST_HOLDERS + 1, (*PRODUCT, "translation"))
        if len(hits) > _MOST_HOLDERS:
            continue
        for hit in hits:
            scores[hit.path] += 1 / len(hits)
            found.quoted.setdefault(hit.path, run)
    return saturated(scores)

"""Exact questions to the index: how rare a word is, and where something that a task names is."""

import math

from ..files import words
from ..files.roles import role_of
from ..semantic.sources import Definition
from ..syntax.facts import Symbol
from .corpus import Corpus
from .query import Query, Term

# A name that more files than this define, such as `save`, points nowhere.
MAX_DEFINITIONS = 5
_TERMS_LOOKED_UP = 12
_FILES_LOOKED_IN = 80


def rarity(codebase: Corpus, term: Term) -> float:
    """The inverse document frequency of a term's commonest spelling."""
    count = max(codebase.index.count("body", phrase) for phrase in term.phrases)
    return math.log(1 + codebase.index.size / (1 + count))


def definitions(codebase: Corpus, name: str, most: int | None = None) -> list[Definition]:
    """Return none when more than `most` files define the name."""
    if most is not None and codebase.index.count("defined", (name,)) > most:
        return []
    paths = codebase.index.holding("defined", (name,))
    symbols = ((path, symbol) for path in paths for symbol in codebase.outline(path).symbols)
    return [Definition(path, symbol) for path, symbol in symbols if symbol.name == name]


def named_things(codebase: Corpus, query: Query) -> list[tuple[Term, str, Symbol]]:
    """Classes in source files whose whole name is one of the task's terms."""
    found: list[tuple[Term, str, Symbol]] = []
    for term in query.terms[:_TERMS_LOOKED_UP]:
        hits = codebase.index.find("names", [{term.own: 1.0}], _FILES_LOOKED_IN)
        classes = [
            (term, hit.path, symbol)
            for hit in hits
            if role_of(hit.path) == "source"
            for symbol in codebase.outline(hit.path).symbols
            if symbol.kind == "class" and not symbol.parent and words.stems(symbol.name) == term.own
        ]
        found += classes if len(classes) <= MAX_DEFINITIONS else []
    return found

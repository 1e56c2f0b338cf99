"""Exact questions to the index: how rare a word is, and where something that a task names is."""

import math

from . import words
from .codebase import Codebase
from .facts import Symbol
from .query import Query, Term
from .roles import role_of

# A name that more files than this define, such as `save`, points nowhere.
MAX_DEFINITIONS = 5
_TERMS_LOOKED_UP = 12
_FILES_LOOKED_IN = 80


def rarity(codebase: Codebase, term: Term) -> float:
    """The inverse document frequency of a term's commonest spelling."""
    count = max(codebase.index.count("body", phrase) for phrase in term.phrases)
    return math.log(1 + codebase.index.size / (1 + count))


def definitions(codebase: Codebase, name: str) -> list[tuple[str, Symbol]]:
    stems = words.stems(name)
    paths = codebase.index.holding("names", stems) if stems else []
    holders = set(codebase.index.holding("identifiers", (name,))) if paths else set[str]()
    return [(p, symbol) for p in paths if p in holders for symbol in codebase.facts(p).symbols if symbol.name == name]


def named_things(codebase: Codebase, query: Query) -> list[tuple[Term, str, Symbol]]:
    """Classes in source files whose whole name is one of the task's terms."""
    found: list[tuple[Term, str, Symbol]] = []
    for term in query.terms[:_TERMS_LOOKED_UP]:
        hits = codebase.index.find("names", [{term.own: 1.0}], _FILES_LOOKED_IN)
        classes = [
            (term, hit.path, symbol)
            for hit in hits
            if role_of(hit.path) == "source"
            for symbol in codebase.facts(hit.path).symbols
            if symbol.kind == "class" and not symbol.parent and words.stems(symbol.name) == term.own
        ]
        found += classes if len(classes) <= MAX_DEFINITIONS else []
    return found


def named_files(codebase: Codebase, query: Query) -> dict[str, float]:
    """Files that the prompt names, each with its share of the mention. `README` needs no suffix."""
    found: dict[str, float] = {}
    for written in query.paths:
        tail = "/" + written.removeprefix("./").lstrip("/")
        matches = [path for path in codebase.files if f"/{path}".endswith(tail)]
        # A traceback's absolute path ends with the repository's own.
        matches = matches or sorted((path for path in codebase.files if tail.endswith(f"/{path}")), key=len)[-1:]
        found |= dict.fromkeys(matches, 1 / max(1, len(matches)))
    labels = {term.label.upper() for term in query.terms}
    top_level = (path for path in codebase.files if "/" not in path and role_of(path) in ("docs", "config"))
    return found | {p: 1.0 for p in top_level if p[:1].isupper() and p.partition(".")[0].upper() in labels}

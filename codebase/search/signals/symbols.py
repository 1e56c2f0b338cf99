"""Signals for the symbols of one file."""

import math
from collections import defaultdict
from typing import NamedTuple

from ...files import words
from ...syntax.facts import Symbol, symbol_at
from ..corpus import Corpus
from .gathering import Gathered

_TERMS = 20
_PIECES = 500
_LONG_LINES = 200


class SymbolSignals(NamedTuple):
    # Those that something in the task points to.
    candidates: list[Symbol]
    signals: dict[str, dict[Symbol, float]]


def by_symbol(codebase: Corpus, found: Gathered, path: str) -> SymbolSignals:
    symbols, place = codebase.outline(path).symbols, words.stems(path)
    # Every symbol of `status_page.py` is about status pages, so a word of the path does not tell them apart.
    terms = [term for term in found.words.terms if not term.strength_in(place)]
    bodies: defaultdict[Symbol, float] = defaultdict(float)
    holders: dict[int, Symbol | None] = {}
    size = sum(symbol.kind != "field" for symbol in symbols)
    if not size:
        terms = []
    for term in terms[:_TERMS]:
        scores: dict[Symbol, float] = {}
        for hit in codebase.index.find("piece", [term.phrases], _PIECES, path=path):
            if hit.line not in holders:
                holders[hit.line] = symbol_at(symbols, hit.line)
            if symbol := holders[hit.line]:
                scores.setdefault(symbol, hit.score)
        for symbol, score in scores.items():
            # Nor does a word that most of this file's functions have.
            bodies[symbol] += score * math.log(1 + size / len(scores)) / math.log(1 + size)
    names: dict[Symbol, float] = {}
    covered: dict[Symbol, float] = {}
    for symbol in symbols:
        stems = words.stems(symbol.name)
        if held := [term for term in found.words.terms_among(stems) if term.strength_in(stems)]:
            covered[symbol] = min(1.0, sum(len(term.own) == 1 for term in held) / len(stems))
            if own := [term for term in held if not term.strength_in(place)]:
                names[symbol] = sum(term.strength_in(stems) * found.words.rarities[term.label] for term in own)
    named = [s for s in symbols if s.name in found.query.names or s.qualified == found.mentions.defined.get(path)]
    framed = [symbol for symbol in [symbol_at(symbols, found.mentions.frames.get(path, 0))] if symbol]
    pointed = {*bodies, *names, *named, *framed, *(symbol for symbol, share in covered.items() if share == 1)}
    candidates = [symbol for symbol in symbols if symbol in pointed]
    lengths = {symbol: min(_LONG_LINES, symbol.end - symbol.line) for symbol in candidates if symbol.kind != "class"}
    signals = {
        "words in its body": {symbol: math.log1p(score) for symbol, score in bodies.items()},
        "words in its name": {symbol: math.log1p(score) for symbol, score in names.items()},
        "name made of the words": covered,
        "named": dict.fromkeys(named, 1.0),
        "in the stack trace": dict.fromkeys(framed, 1.0),
        "long": {symbol: math.log1p(length) for symbol, length in lengths.items()},
        **{f"is a {kind}": {s: 1.0 for s in candidates if s.kind == kind} for kind in ("class", "field", "constant")},
    }
    return SymbolSignals(candidates, signals)

"""The best files for a task, each with the symbols in it that match and the reason why it is there."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import BaseModel

from . import words
from .codebase import Codebase
from .evidence import Evidence
from .facts import Symbol, symbol_at
from .query import Query, parse_query
from .ranking import Ranking, rank
from .reasons import reason_for
from .roles import Role
from .signals import Gathered

_SYMBOLS_PER_FILE = 3
# A symbol or a stretch is listed when it scores at least this share of the best in its file.
_SHARE = 0.7
# Every symbol of `status_page.py` is about status pages, so a word of the path hardly tells them apart.
_WORD_OF_PATH = 0.25
_KIND_WEIGHTS = {"field": 0.6, "constant": 0.7}
_LINES_READ, _CHARACTERS_READ = 500, 400


class SymbolRef(BaseModel):
    name: str
    line: int


class File(BaseModel):
    """A file that matters to a task."""

    path: str
    reason: str
    symbols: list[SymbolRef]
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Match:
    file: File
    # The chance that this is the file that the task is about, or 0 for one that was not found by search.
    score: float
    symbols: tuple[Symbol, ...]
    # The first and last lines of the stretches that matched best.
    spans: tuple[tuple[int, int], ...]

    @property
    def path(self) -> str:
        return self.file.path


def search(codebase: Codebase, prompt: str | Query, limit: int, roles: tuple[Role, ...] = ()) -> list[Match]:
    ranking = rank(codebase, parse_query(prompt) if isinstance(prompt, str) else prompt, roles, limit)
    return [explain(codebase, ranking, path) for path in list(ranking.scores)[:limit]]


def explain(codebase: Codebase, ranking: Ranking, path: str) -> Match:
    found = ranking.gathered
    lines, pieces = codebase.lines(path), found.words.pieces.get(path, [])
    strong = [piece for piece in pieces if piece.score >= _SHARE * pieces[0].score][:_SYMBOLS_PER_FILE]
    symbols = _symbols(found, path, codebase.outline(path).symbols)
    first, last = (strong[0].line, strong[0].end) if strong else (1, min(len(lines), _LINES_READ))
    filled = [number for number in range(first, min(last, len(lines)) + 1) if lines[number - 1].strip()]
    if symbols:
        line = symbols[0].line
    else:
        line = max(filled, key=lambda number: _worth(found, lines[number - 1][:_CHARACTERS_READ]), default=0)
    file = File(
        path=path,
        reason=reason_for(codebase, ranking, path, symbols, "\n".join(lines[first - 1 : last])),
        symbols=[SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols],
        evidence=codebase.evidence(path, line) if line else None,
    )
    return Match(file, ranking.scores.get(path, 0.0), symbols, tuple((piece.line, piece.end) for piece in strong))


def _symbols(found: Gathered, path: str, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    """Rank a file's symbols by their bodies and their names, in equal parts, and by whether the task points at them."""
    pieces, query = found.words.pieces.get(path, []), found.query
    scores: defaultdict[Symbol, float] = defaultdict(float)
    for piece in pieces:
        if symbol := symbol_at(symbols, piece.line):
            scores[symbol] = max(scores[symbol], piece.score / pieces[0].score)
    by_name = {symbol: _worth(found, symbol.name, path) for symbol in symbols}
    # Where no name has more than the path's words, the best of them is still a poor match.
    best_name = max((_worth(found, symbol.name) for symbol in symbols if by_name[symbol]), default=1.0)
    things, framed = {term.own for term in found.words.terms}, symbol_at(symbols, found.mentions.frames.get(path, 0))
    for symbol, worth in by_name.items():
        is_thing = symbol.kind == "class" and words.stems(symbol.name) in things
        is_named = symbol.name in query.names or symbol.qualified == found.mentions.defined.get(path)
        scores[symbol] += worth / best_name + 0.3 * is_thing + 2 * is_named + (symbol == framed)
        scores[symbol] *= _KIND_WEIGHTS.get(symbol.kind, 1.0)
    order = sorted((symbol for symbol in scores if scores[symbol]), key=lambda symbol: (-scores[symbol], symbol.line))
    return tuple(symbol for symbol in order if scores[symbol] >= _SHARE * scores[order[0]])[:_SYMBOLS_PER_FILE]


def _worth(found: Gathered, text: str, path: str = "") -> float:
    stems, place = words.stems(text), words.stems(path)
    return sum(
        strength * found.words.rarities[term.label] * (_WORD_OF_PATH if term.strength_in(place) else 1.0)
        for term in found.words.terms_among(stems)
        if (strength := term.strength_in(stems))
    )

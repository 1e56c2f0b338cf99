"""The best files for a task, each with the symbols in it that match and the reason why it is there."""

import math
from dataclasses import dataclass

from pydantic import BaseModel

from ...config.weights import load_weights
from ..files import words
from ..files.evidence import Evidence
from ..files.roles import Role
from ..syntax.facts import Symbol
from .corpus import Corpus
from .query import Query, parse_query
from .ranking import Ranking, rank, rank_text
from .reasons import reason_for
from .signals import Gathered
from .signals.gathering import OF_ANY_KIND
from .signals.symbols import by_symbol

_SYMBOLS_PER_FILE = 3
# A stretch is listed with this share of the best score in its file, and a symbol with this share of the best chance.
_STRETCH_SHARE, _SYMBOL_SHARE = 0.7, 0.45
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
    # The model that picked it, if one did.
    model: str | None = None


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


def search(codebase: Corpus, prompt: str | Query, limit: int, roles: tuple[Role, ...] = ()) -> list[Match]:
    if isinstance(prompt, str) and not roles and limit <= OF_ANY_KIND:
        ranking = rank_text(codebase, prompt)
    else:
        ranking = rank(codebase, parse_query(prompt) if isinstance(prompt, str) else prompt, roles, limit)
    return [explain(codebase, ranking, path) for path in list(ranking.scores)[:limit]]


def explain(codebase: Corpus, ranking: Ranking, path: str, symbol_share: float = _SYMBOL_SHARE) -> Match:
    found = ranking.gathered
    lines, pieces = codebase.lines(path), found.words.pieces.get(path, [])
    symbols = _symbols(codebase, found, path, symbol_share)
    inside = [piece for piece in pieces if any(symbol.line <= piece.line <= symbol.end for symbol in symbols)] or pieces
    strong = [piece for piece in inside if piece.score >= _STRETCH_SHARE * inside[0].score][:_SYMBOLS_PER_FILE]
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


def _symbols(codebase: Corpus, found: Gathered, path: str, share: float) -> tuple[Symbol, ...]:
    (candidates, signals), weights = by_symbol(codebase, found, path), load_weights("symbol")
    scores = {
        symbol: sum(weights[name] * signal.get(symbol, 0) for name, signal in signals.items()) for symbol in candidates
    }
    order = sorted(scores, key=lambda symbol: (-round(scores[symbol], 4), symbol.line))[:_SYMBOLS_PER_FILE]
    return tuple(symbol for symbol in order if math.exp(scores[symbol] - scores[order[0]]) >= share)


def _worth(found: Gathered, text: str) -> float:
    stems = words.stems(text)
    return sum(term.strength_in(stems) * found.words.rarities[term.label] for term in found.words.terms_among(stems))

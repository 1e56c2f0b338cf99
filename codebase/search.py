"""The best files for a task, each with the symbols in it that match and the reason why it is there."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import BaseModel

from . import words
from .codebase import Codebase
from .evidence import Evidence
from .facts import Facts, Symbol
from .query import Query, parse_query
from .ranking import Ranking, rank
from .roles import Role

_SYMBOLS_PER_FILE = 3
# A symbol or a stretch is listed when it scores at least this share of the best in its file.
_SHARE = 0.7
# Every symbol of `status_page.py` is about status pages, so a word of the path hardly tells them apart.
_WORD_OF_PATH = 0.25
_KIND_WEIGHTS = {"field": 0.6, "constant": 0.7}
_LINES_READ = 500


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
    score: float
    symbols: tuple[Symbol, ...]
    # The first and last lines of the stretches that matched best.
    spans: tuple[tuple[int, int], ...]

    @property
    def path(self) -> str:
        return self.file.path


def search(codebase: Codebase, prompt: str | Query, limit: int, roles: tuple[Role, ...] = ()) -> list[Match]:
    ranking = rank(codebase, parse_query(prompt) if isinstance(prompt, str) else prompt, roles)
    return [_explain(codebase, ranking, path) for path in list(ranking.scores)[:limit]]


def _explain(codebase: Codebase, ranking: Ranking, path: str) -> Match:
    lines, pieces = codebase.lines(path), ranking.pieces.get(path, [])
    strong = [piece for piece in pieces if piece.score >= _SHARE * pieces[0].score][:_SYMBOLS_PER_FILE]
    symbols = _symbols(ranking, path, codebase.facts(path))
    first, last = (strong[0].line, strong[0].end) if strong else (1, min(len(lines), _LINES_READ))
    filled = [number for number in range(first, min(last, len(lines)) + 1) if lines[number - 1].strip()]
    line = symbols[0].line if symbols else max(filled, key=lambda n: _worth(ranking, lines[n - 1][:400]), default=0)

    in_path = _labels(ranking, path, [])
    in_names = _labels(ranking, " . ".join(symbol.name for symbol in symbols), in_path)
    in_text = _labels(ranking, "\n".join(lines[first - 1 : last]), in_path + in_names)
    reasons = ["named in the task"] if path in ranking.named else []
    reasons += [f"defines `{symbol.name}`" for symbol in symbols if symbol.name in ranking.query.names][:1]
    places = (("path", in_path), ("symbol names", in_names), ("text", in_text))
    reasons += [f"{', '.join(labels)} in its {where}" for where, labels in places if labels]
    file = File(
        path=path,
        reason="; ".join(reasons) or "its text shares words with the task",
        symbols=[SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols],
        evidence=codebase.evidence(path, line) if line else None,
    )
    return Match(file, ranking.scores[path], symbols, tuple((piece.line, piece.end) for piece in strong))


def _symbols(ranking: Ranking, path: str, facts: Facts) -> tuple[Symbol, ...]:
    """Rank a file's symbols by their bodies and their names, in equal parts."""
    pieces, query = ranking.pieces.get(path, []), ranking.query
    scores: defaultdict[Symbol, float] = defaultdict(float)
    for piece in pieces:
        if symbol := facts.symbol_at(piece.line):
            scores[symbol] = max(scores[symbol], piece.score / pieces[0].score)
    by_name = {symbol: _worth(ranking, symbol.name, path) for symbol in facts.symbols}
    best_name = max(by_name.values(), default=0.0) or 1.0
    for symbol, worth in by_name.items():
        is_thing = symbol.kind == "class" and any(term.own == words.stems(symbol.name) for term in query.terms)
        scores[symbol] += worth / best_name + 0.3 * is_thing + 2 * (symbol.name in query.names)
        scores[symbol] *= _KIND_WEIGHTS.get(symbol.kind, 1.0)
    order = sorted((symbol for symbol in scores if scores[symbol]), key=lambda symbol: (-scores[symbol], symbol.line))
    return tuple(symbol for symbol in order if scores[symbol] >= _SHARE * scores[order[0]])[:_SYMBOLS_PER_FILE]


def _worth(ranking: Ranking, text: str, path: str = "") -> float:
    stems, place = words.stems(text), words.stems(path)
    return sum(
        strength * ranking.rarities[term.label] * (_WORD_OF_PATH if term.strength_in(place) else 1.0)
        for term in ranking.query.terms
        if (strength := term.strength_in(stems))
    )


def _labels(ranking: Ranking, text: str, said: list[str]) -> list[str]:
    """The rarest of the task's words that stand in a text, leaving out those that another label covers."""
    stems = words.stems(text)
    found = [term for term in ranking.query.terms if term.strength_in(stems)]
    covered = {stem for label in said for stem in words.stems(label)}
    labels: list[str] = []
    for term in sorted(found, key=lambda each: (-len(each.own), -ranking.rarities[each.label])):
        if not covered.issuperset(term.own):
            covered.update(term.own)
            labels.append(f'"{term.label}"')
    return labels[:3]

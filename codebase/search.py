"""Ranking files, and the symbols in them, for a task."""

import math
from collections import defaultdict
from dataclasses import dataclass

from pydantic import BaseModel

from . import words
from .codebase import Codebase
from .evidence import Evidence
from .facts import Symbol
from .index import Field, Hit
from .query import Query, Term, parse_query
from .roles import Role, role_of

# Each field's BM25 score is divided by that field's best, then weighted.
FIELD_WEIGHTS: dict[Field, float] = {"body": 1.0, "piece": 0.9, "location": 0.7, "names": 0.6}
NAMED_FILE = 3.0
DEFINES_NAMED_SYMBOL = 1.5
# For a class whose whole name is a word of the task, as `Invoice` is of "export invoices".
DEFINES_NAMED_THING = 0.7
# How much a kind of file counts when the task does not speak of that kind.
ROLE_WEIGHTS: dict[Role, float] = {
    "source": 1.0,
    "template": 0.75,
    "config": 0.55,
    "test": 0.5,
    "docs": 0.5,
    "style": 0.45,
    "migration": 0.45,
    "other": 0.35,
    "translation": 0.25,
    "generated": 0.1,
}
ROLE_ASKED_FOR = 1.05
_CANDIDATES = 400
_TERMS_LOOKED_UP = 12
_FILES_LOOKED_IN = 80
_SYMBOLS_PER_FILE = 3
# A symbol is listed when it scores at least this share of the best in its file.
_SYMBOL_SHARE = 0.6
# A name that this many files define, such as `save`, points nowhere.
_MAX_DEFINITIONS = 5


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
    # Whether the task's words stand in its path, in its symbols' names, or in both.
    fields: frozenset[Field] = frozenset()

    @property
    def path(self) -> str:
        return self.file.path


def search(codebase: Codebase, prompt: str | Query, limit: int, roles: tuple[Role, ...] = ()) -> list[Match]:
    query = parse_query(prompt) if isinstance(prompt, str) else prompt
    scores: defaultdict[str, float] = defaultdict(float)
    pieces: defaultdict[str, list[Hit]] = defaultdict(list)
    for field, weight in FIELD_WEIGHTS.items():
        hits = codebase.index.find(
            field, [term.phrases for term in query.terms], _CANDIDATES * (3 if field == "piece" else 1)
        )
        best: dict[str, float] = {}
        for hit in hits:
            best.setdefault(hit.path, hit.score * _role_weight(hit.path, query))
            if field == "piece":
                pieces[hit.path].append(hit)
        top = max(best.values(), default=0.0)
        for path, score in best.items():
            scores[path] += weight * score / top
    named = named_files(codebase, query)
    for path, share in named.items():
        scores[path] += NAMED_FILE * share
    for name in query.names:
        defined = definitions(codebase, name)
        for path in {path for path, _ in defined} if len(defined) <= _MAX_DEFINITIONS else ():
            scores[path] += DEFINES_NAMED_SYMBOL * _role_weight(path, query) / len(defined)
    things = named_things(codebase, query)
    for path in {path for _, path, _ in things}:
        scores[path] += DEFINES_NAMED_THING * max(term.weight for term, each, _ in things if each == path)
    ranked = sorted(
        (path for path in scores if not roles or role_of(path) in roles), key=lambda p: (-round(scores[p], 4), p)
    )
    weights = {term.label: rarity(codebase, term) for term in query.terms}
    return [
        _explain(codebase, query, weights, path, scores[path], pieces[path], path in named) for path in ranked[:limit]
    ]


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
        found += classes if len(classes) <= _MAX_DEFINITIONS else []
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


def _role_weight(path: str, query: Query) -> float:
    role = role_of(path)
    return ROLE_ASKED_FOR if role in query.roles else ROLE_WEIGHTS[role]


def _explain(
    codebase: Codebase, query: Query, weights: dict[str, float], path: str, score: float, pieces: list[Hit], named: bool
) -> Match:
    def worth(text: str) -> float:
        stems = words.stems(text)
        return sum(term.strength_in(stems) * weights[term.label] for term in query.terms)

    facts, lines = codebase.facts(path), codebase.lines(path)
    strong = [piece for piece in pieces if piece.score >= _SYMBOL_SHARE * pieces[0].score][:_SYMBOLS_PER_FILE]
    ranks: defaultdict[Symbol, float] = defaultdict(float)
    for piece in pieces:
        if symbol := facts.symbol_at(piece.line):
            ranks[symbol] = max(ranks[symbol], piece.score / pieces[0].score)
    by_name = {symbol: worth(symbol.name) for symbol in facts.symbols}
    best_name = max(by_name.values(), default=0.0) or 1.0
    for symbol, value in by_name.items():
        ranks[symbol] += value / best_name * (0.7 if symbol.kind == "field" else 1.0) + 2 * (symbol.name in query.names)
        ranks[symbol] += 0.5 * (symbol.kind == "class" and any(t.own == words.stems(symbol.name) for t in query.terms))
    order = sorted((symbol for symbol in ranks if ranks[symbol] > 0), key=lambda symbol: (-ranks[symbol], symbol.line))
    symbols = tuple(symbol for symbol in order if ranks[symbol] >= _SYMBOL_SHARE * ranks[order[0]])[:_SYMBOLS_PER_FILE]

    first, last = (strong[0].line, strong[0].end) if strong else (1, len(lines))
    candidates = [number for number in range(first, min(last, len(lines)) + 1) if lines[number - 1].strip()]
    line = symbols[0].line if symbols else max(candidates[:500], key=lambda n: worth(lines[n - 1][:400]), default=0)

    in_path = _labels(query, weights, path)
    in_names = _labels(query, weights, " . ".join(symbol.name for symbol in symbols), in_path)
    in_text = _labels(query, weights, "\n".join(lines[first - 1 : last]), in_path + in_names)
    reasons = ["named in the task"] if named else []
    reasons += [f"defines `{symbol.name}`" for symbol in symbols if symbol.name in query.names][:1]
    places = (("path", in_path), ("symbol names", in_names), ("text", in_text))
    reasons += [f"{', '.join(labels)} in its {where}" for where, labels in places if labels]
    file = File(
        path=path,
        reason="; ".join(reasons) or "its text shares words with the task",
        symbols=[SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols],
        evidence=codebase.evidence(path, line) if line else None,
    )
    by_field: dict[Field, list[str]] = {"location": in_path, "names": in_names}
    spans = tuple((piece.line, piece.end) for piece in strong)
    return Match(file, score, symbols, spans, frozenset(field for field, labels in by_field.items() if labels))


def _labels(query: Query, weights: dict[str, float], text: str, said: list[str] | None = None) -> list[str]:
    """The rarest of the task's words that stand in a text, leaving out those that another label covers."""
    stems = words.stems(text)
    found = sorted((t for t in query.terms if t.strength_in(stems)), key=lambda t: (-len(t.own), -weights[t.label]))
    covered = {stem for label in said or () for stem in words.stems(label)}
    labels: list[str] = []
    for term in found:
        if not covered.issuperset(term.own):
            covered.update(term.own)
            labels.append(f'"{term.label}"')
    return labels[:3]

"""From signals to the chance that a file is the one that a task is about."""

from dataclasses import dataclass

from ...config.weights import load_weights
from ..files.roles import Role
from .corpus import Corpus
from .query import Query, parse_query
from .signals import Gathered, gather
from .signals.scale import shares


@dataclass(frozen=True)
class Ranking:
    gathered: Gathered
    # Best first. They add up to 1.
    scores: dict[str, float]

    def points(self, path: str) -> dict[str, float]:
        """What each signal adds to a file's score."""
        return _points(self.gathered, path)


def rank(codebase: Corpus, query: Query, roles: tuple[Role, ...] = (), least: int = 0) -> Ranking:
    gathered = gather(codebase, query, roles, least)
    totals = {p: sum(_points(gathered, p).values()) + gathered.offsets.get(p, 0.0) for p in gathered.candidates}
    chances = shares(totals)
    return Ranking(gathered, {p: chances[p] for p in sorted(totals, key=lambda p: (-round(totals[p], 4), p))})


def rank_text(codebase: Corpus, text: str) -> Ranking:
    """Routing ranks a prompt, and then whoever names its files does. The second time is free."""
    return codebase.remembered(("ranking", text), lambda: rank(codebase, parse_query(text)))


def _points(gathered: Gathered, path: str) -> dict[str, float]:
    weights = load_weights("search")
    return {name: weights[name] * signal[path] for name, signal in gathered.signals.items() if path in signal}

"""Bringing different kinds of evidence to one scale."""

import math
from collections.abc import Mapping

from ...files.roles import Role, role_of

# By path. A file that is left out has 0.
Signal = Mapping[str, float]
Signals = dict[str, Signal]

# The kinds of file that make up the product itself.
PRODUCT: tuple[Role, ...] = ("source", "template", "style")
_BEYOND_THE_BEST = 0.3


def relative(scores: Signal) -> dict[str, float]:
    """As a share of the best of the product's files. Docs and tests, which talk as tasks do, cannot run away."""
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    best = scores[next((path for path in order if role_of(path) in PRODUCT), order[0])] if order else 0.0
    return {
        path: score / best if score <= best else 1 + _BEYOND_THE_BEST * math.log(score / best)
        for path, score in scores.items()
        if best
    }


def saturated(scores: Signal, half: float = 1.0) -> dict[str, float]:
    return {path: score / (score + half) for path, score in scores.items()}


def shares(scores: Signal) -> dict[str, float]:
    """The softmax: chances that add up to 1."""
    best = max(scores.values(), default=0.0)
    odds = {path: math.exp(score - best) for path, score in scores.items()}
    total = sum(odds.values())
    return {path: weight / total for path, weight in odds.items()}

"""Telling which of today's findings were known before. Each known one accounts for one finding and no more."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..core.results import Finding
from .results import Known

# Copies of one fault share a fingerprint. Pair them by the closest place first, so that the right copy is called new.
_TIERS: tuple[Callable[[Known | Finding], Hashable], ...] = (
    lambda finding: (finding.path, finding.symbol, finding.line),
    lambda finding: (finding.path, finding.symbol),
    lambda finding: finding.symbol or finding.path,
    lambda finding: finding.path,
    lambda _: None,
)


class Matched(NamedTuple):
    # The known one that each finding stands for, by the finding's position.
    pairs: dict[int, Known]
    gone: list[Known]


def match(findings: Sequence[Finding], known: Sequence[Known], may_have_moved: Callable[[Known], bool]) -> Matched:
    """A known finding can be paired with one in another file only if `may_have_moved` says so."""
    pairs: dict[int, Known] = {}
    left = list(known)
    for tier in _TIERS:
        waiting: defaultdict[Hashable, deque[Known]] = defaultdict(deque)
        for candidate in left:
            waiting[
                candidate.fingerprint, tier(candidate), None if may_have_moved(candidate) else candidate.path
            ].append(candidate)
        for position, finding in enumerate(findings):
            fitting = (waiting.get((finding.fingerprint, tier(finding), path)) for path in (finding.path, None))
            if position not in pairs and (same := next(filter(None, fitting), None)):
                pairs[position] = same.popleft()
        left = [known for same in waiting.values() for known in same]
    return Matched(pairs, sorted(left, key=lambda known: (known.path, known.line, known.rule)))

"""Telling which of today's findings were known before. Each known one accounts for one finding and no more."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..core.results import Finding
from .results import Known

# Copies of one fault are paired by what they still share, so that the copy which is called new is the new one.
_TIERS: tuple[Callable[[Known | Finding], Hashable], ...] = (
    lambda each: (each.path, each.symbol, each.line),
    lambda each: (each.path, each.symbol),
    lambda each: each.symbol or each.path,
    lambda each: each.path,
    lambda each: None,
)


class Matched(NamedTuple):
    # The known one that each finding stands for, by the finding's position.
    pairs: dict[int, Known]
    gone: list[Known]


def match(findings: Sequence[Finding], known: Sequence[Known], may_have_moved: Callable[[Known], bool]) -> Matched:
    """A known one that may well be where it was cannot account for a finding in another file."""
    pairs: dict[int, Known] = {}
    left = list(known)
    for tier in _TIERS:
        waiting: defaultdict[Hashable, deque[Known]] = defaultdict(deque)
        for each in left:
            waiting[each.fingerprint, tier(each), None if may_have_moved(each) else each.path].append(each)
        for position, finding in enumerate(findings):
            fitting = (waiting.get((finding.fingerprint, tier(finding), path)) for path in (finding.path, None))
            if position not in pairs and (same := next(filter(None, fitting), None)):
                pairs[position] = same.popleft()
        left = [each for same in waiting.values() for each in same]
    return Matched(pairs, sorted(left, key=lambda each: (each.path, each.line, each.rule)))

"""What the packs in force say about the cost of calls."""

from functools import lru_cache

from .format.calls import merged
from .format.performance import Performance
from .loading import Packs


@lru_cache(maxsize=50)
def costs(packs: Packs, family: str) -> Performance:
    """All the `[performance]` sections of one family of languages, as one."""
    return merged([Performance(), *(pack.performance for pack in packs.of(family))])

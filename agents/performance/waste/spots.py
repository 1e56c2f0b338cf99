"""A finding before it has a file."""

from typing import NamedTuple


class Spot(NamedTuple):
    rule: str
    line: int
    called: str
    message: str
    confidence: float
    trace: tuple[int, ...]
    fix: str = ""

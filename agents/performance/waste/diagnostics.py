"""What a check reports. It holds lines and no path, so that it can be cached by the content of its file."""

from typing import NamedTuple


class Diagnostic(NamedTuple):
    rule: str
    line: int
    called: str
    message: str
    confidence: float
    trace: tuple[int, ...]
    fix: str = ""

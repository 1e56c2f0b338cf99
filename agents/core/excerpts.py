"""The few lines of code that an answer shows."""

from ...codebase.codebase import Codebase
from .results import Excerpt

MOST_LINES = 10


def excerpt(path: str, line: int, codebase: Codebase, size: int = MOST_LINES) -> Excerpt:
    """Some lines around one, kept inside the function that holds it."""
    lines, holder = codebase.lines(path), codebase.outline(path).symbol_at(line)
    first, last = (holder.line, holder.end) if holder and holder.end > holder.line else (1, len(lines))
    start = max(first, min(line - size // 3, last - size + 1))
    end = min(last, start + size - 1)
    while start < line and not lines[start - 1].strip():
        start += 1
    while end > line and not lines[end - 1].strip():
        end -= 1
    return Excerpt(path=path, start=start, end=end, text="\n".join(lines[start - 1 : end]))


def is_current(shown: Excerpt, codebase: Codebase) -> bool:
    return shown.text == "\n".join(codebase.lines(shown.path)[shown.start - 1 : shown.end])

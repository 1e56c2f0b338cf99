"""Reading strings that are escaped as in JSON, while knowing where each character was written."""

import re
from bisect import bisect_right
from collections.abc import Iterable

_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["'\\/nrt])|",?""")
_MEANINGS = {"n": "\n", "r": "\n", "t": "\t"}


class Unescaped:
    """Some parts of a text with their escapes undone. Each part, and each string in a part, begins a line."""

    def __init__(self, source: str, parts: Iterable[tuple[int, int]]) -> None:
        pieces: list[str] = []
        # Where each piece starts, in `text` and in the source.
        self._starts, self._origins, size = list[int](), list[int](), 0
        for piece, origin in (piece for start, end in parts for piece in _pieces(source, start, end)):
            pieces.append(piece)
            self._starts.append(size)
            self._origins.append(origin)
            size += len(piece)
        self.text = "".join(pieces).removesuffix("\n")

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of `text` was written. It never splits an escape."""
        return self._origin(start), self._origin(end)

    def _origin(self, offset: int) -> int:
        at = bisect_right(self._starts, offset) - 1
        return self._origins[at] + offset - self._starts[at]


def _pieces(source: str, start: int, end: int) -> Iterable[tuple[str, int]]:
    for found in _ESCAPE.finditer(source, start, end):
        yield source[start : found.start()], start
        yield _character(found[0]), found.start()
        start = found.end()
    yield source[start:end], start
    yield "\n", end


def _character(written: str) -> str:
    if written.startswith('"'):
        return "\n"
    return chr(int(written[2:], 16)) if written[1] == "u" else _MEANINGS.get(written[1], written[1])

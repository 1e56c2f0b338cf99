"""Holding another program's words against a file whose secrets it saw."""

import re
from pathlib import Path

from ....config.credentials import MASK
from ....config.text import decode
from .masking import masked

# A message may hold only a part of a value. This many characters in a row count as one.
_PIECE = 12


class Original:
    """A file as it is on disk. It answers questions, and gives out none of its text."""

    def __init__(self, root: Path, path: str) -> None:
        try:
            text = decode((root / path).read_bytes()) or ""
        except OSError:
            text = ""
        self._lines = ["".join(line.split()) for line in text.split("\n")]
        values = (text[run.start() : run.end()] for run in re.finditer(f"{MASK}+", masked(text, path).text))
        self._pieces = {value[at : at + _PIECE] for value in values for at in range(max(len(value) - _PIECE, 0) + 1)}

    def has(self, snippet: str, line: int | None = None) -> bool:
        """Whether the snippet stands on that line, or without one, on any. White space does not count."""
        wanted = "".join(snippet.split())
        return any(wanted in text for text in (self._lines[line - 1 : line] if line else self._lines))

    def without_secrets(self, words: str) -> str:
        """Mask the file's secrets in a text where nothing else may mark them as such."""
        characters = list(words)
        for size in set(map(len, self._pieces)):
            for at in range(len(words) - size + 1):
                if words[at : at + size] in self._pieces:
                    characters[at : at + size] = MASK * size
        return "".join(characters)

"""What a model may do: search, read and follow references, in the indexed files alone."""

import json
import threading
from collections.abc import Callable
from typing import NamedTuple

from ...cache.keys import content_hash
from ...codebase.codebase import Codebase
from ...config.errors import InputError
from ..core import lookups
from .allowance import TOOL_ROUNDS, ModelFault

_FILES_FOUND, _LINES_READ = 6, 120
# The most that one tool result, and all of them together, may hold: as multiples of the room for the agent's report.
_ONE, _ALL = 0.4, 1.5


class Lookup(NamedTuple):
    """A call and the hash of its result. An answer holds for as long as its lookups give the same."""

    tool: str
    # As JSON.
    arguments: str
    digest: str


class Toolbox:
    def __init__(self, codebase: Codebase, characters: int) -> None:
        self._codebase, self.room, self._left = codebase, int(characters * _ONE), int(characters * _ALL)
        self._rounds, self._lock = 0, threading.Lock()
        self.made: dict[Lookup, str] = {}

    @property
    def functions(self) -> list[Callable[..., str]]:
        return [self.search, self.read, self.references]

    def search(self, query: str) -> str:
        """Find the files and symbols that best match some words."""
        return self._call("search", query=query, limit=_FILES_FOUND)

    def read(self, path: str, start: int = 1) -> str:
        """Show numbered lines of a file, from line `start`. The path is relative to the repository."""
        return self._call("read", path=path, start=max(start, 1), end=max(start, 1) + _LINES_READ - 1)

    def references(self, name: str) -> str:
        """Show where a function, a class or `Class.method` is defined and used."""
        return self._call("symbol", name=name)

    def next_round(self) -> None:
        self._rounds += 1
        if self._rounds > TOOL_ROUNDS:
            raise ModelFault(f"the model was still calling tools after {TOOL_ROUNDS} rounds. Try a stronger model")

    def transcript(self) -> str:
        return "\n\n".join(f"{lookup.tool} {lookup.arguments}\n{text}" for lookup, text in self.made.items())

    def still_gives(self, lookup: Lookup) -> bool:
        return self._looked_up(lookup.tool, lookup.arguments)[0] == lookup

    def _call(self, tool: str, **given: str | int) -> str:
        with self._lock:
            if self._left <= 0:
                return "No more lookups. Reply with your notes now."
            lookup, text = self._looked_up(tool, json.dumps(given))
            self.made[lookup], self._left = text, self._left - len(text)
            if self._rounds >= TOOL_ROUNDS - 1:
                return f"{text}\nThat was the last round. Reply with your notes now."
            return text

    def _looked_up(self, tool: str, arguments: str) -> tuple[Lookup, str]:
        try:
            found = lookups.BY_NAME[tool](self._codebase, **json.loads(arguments))
            places = (file.evidence for file in found.files if file.evidence and not found.result.text)
            text = "\n".join([found.summary, found.result.text, *(f"{at.place}  {at.quote}" for at in places)])
        except InputError as error:
            text = f"Refused: {error}"
        text = text[: self.room].encode(errors="replace").decode()
        return Lookup(tool, arguments, content_hash(text.encode())), text

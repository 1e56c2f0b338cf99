"""How many items a loop may have, by what its own file shows and what other files add."""

import re
from functools import cache, cached_property
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.words import stems
from ...codebase.syntax.lookup import lookup
from ...codebase.web.models import Models
from .effects import MAX_CALL_DEPTH, READER, Effects
from .waste import Growth, Size

_KEYS = re.compile(r"(^|_|(?<=[a-z])(?=[A-Z]))(?i:ids|uuids|pks|id_?list)$")


class Extent(NamedTuple):
    # From 0, where nothing shows that it grows, to 3. A loop that is known to be short has -1.
    weight: int
    # A sentence for the finding.
    reason: str


SHORT = Extent(-1, "The loop seems to be short.")
_UNKNOWN = Extent(0, "Nothing shows how long the loop is.")
_OF_ONE = Extent(1, "The loop goes through the rows that belong to one record.")
_RECORDS = Extent(2, "By its names, the loop goes through stored records.")
_PAGE = Extent(3, "The loop goes through a page of rows.")
_ROWS = Extent(3, "The loop goes through loaded rows, whose number grows with the data.")


class Extents:
    def __init__(self, codebase: Codebase, models: Models, effects: Effects) -> None:
        self._codebase, self._models, self._effects = codebase, models, effects
        self.of = cache(self._of)

    def _of(self, path: str, size: Size) -> Extent:
        if size.growth <= Growth.FEW:
            return SHORT
        is_loaded = size.growth == Growth.LOADED or any(self._loads(path, *call) for call in size.calls)
        has_rows = is_loaded or size.has_rows or any(map(self._names_rows, size.names))
        if size.growth == Growth.PART:
            return _OF_ONE if has_rows else _UNKNOWN
        if is_loaded:
            return _PAGE if size.is_page else _ROWS
        return _RECORDS if has_rows or size.growth == Growth.NAMED else _UNKNOWN

    def _loads(self, path: str, line: int, chain: str) -> bool:
        """Whether a call is a read, or a function that is named for reading and leads to one."""
        for use in lookup(self._codebase, path).uses_in(line, line):
            if use.kind == "call" and use.name == chain:
                found = self._effects.path(path, use, MAX_CALL_DEPTH if READER.match(use.last) else 0)
                return found is not None and not found.is_spared
        return False

    def _names_rows(self, name: str) -> bool:
        return bool(_KEYS.search(name)) or any(stems(name)[start:] in self._model_names for start in range(3))

    @cached_property
    def _model_names(self) -> set[tuple[str, ...]]:
        return {stems(model.name) for model in self._models.all} - {()}

"""The products between which an application may choose, and how code that is written for one gives itself away."""

import re
from functools import cache, lru_cache
from typing import NamedTuple, get_args

from ..files import words
from .format.hosting import Purpose
from .format.texts import expanded
from .selection import Selection

DATABASE: Purpose = "database"


class Backend(NamedTuple):
    title: str
    # What it is for. Those of one purpose can stand in for one another.
    purpose: Purpose
    # Its names in requests, in code and in packages, each as lower-case words.
    names: tuple[str, ...]
    # Text that only it understands.
    dialect: tuple[str, ...]
    # The tables in which a database describes itself.
    catalogues: tuple[str, ...]

    def is_named_in(self, text: str) -> bool:
        return _naming(self.names).search(words.spaced(text)) is not None or bool(_naming(self.names).search(text))

    @property
    def in_dialect(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_marker, self.dialect)))


def _marker(text: str) -> str:
    """Whole words only. One in small letters may have capitals, and `Str::uuid()` is no cast."""
    pattern = re.sub(r"^(?=\w)|(?<=[^\W_])$", r"\\b", re.escape(text)) + (r"(?!\()" if text.startswith("::") else "")
    return f"(?i:{pattern})" if text.islower() and not text.startswith("::") else pattern


@cache
def _naming(names: tuple[str, ...]) -> re.Pattern[str]:
    spelled = "|".join("[ _./-]?".join(map(re.escape, name.split())) for name in names)
    return re.compile(rf"(?i)(?<![a-z\d])(?:{spelled})\d?(?![a-z\d])")


@lru_cache(maxsize=10)
def backends(libraries: Selection) -> list[Backend]:
    """By purpose, and within that those first whose dialect is known."""
    found = [
        Backend(
            entry.title,
            entry.purpose,
            tuple(name.lower() for name in (entry.title, *expanded(entry.names))),
            tuple(expanded(entry.dialect)),
            tuple(expanded(entry.catalogues)),
        )
        for pack in libraries.all()
        for entry in pack.backends
    ]
    return sorted(found, key=lambda backend: (get_args(Purpose).index(backend.purpose), not backend.dialect))

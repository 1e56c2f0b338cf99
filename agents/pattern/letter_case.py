"""The case in which names are written."""

import re
from functools import lru_cache

from ...codebase.files.words import words_of

_CASES = (
    ("snake_case", re.compile(r"[a-z][a-z0-9]*(_+[a-z0-9]+)*_+[a-z][a-z0-9]*(_+[a-z0-9]+)*")),
    ("UPPER_CASE", re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")),
    ("kebab-case", re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+")),
    ("camelCase", re.compile(r"[a-z][a-z0-9]*[A-Z][A-Za-z0-9]*")),
    ("PascalCase", re.compile(r"[A-Z][A-Z0-9]*[a-z][A-Za-z0-9]*")),
    ("Mixed_Case", re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]+(_[A-Za-z0-9]+)*_[A-Za-z][A-Za-z0-9_]*")),
)


@lru_cache(maxsize=50_000)
def case_of(name: str) -> str:
    """Empty for a name that fits several cases, such as one word in small letters."""
    bare = name.strip("_$#")
    return next((case for case, pattern in _CASES if pattern.fullmatch(bare)), "")


def respelled(name: str, case: str) -> str:
    first, *rest = [word.lower() for word in words_of(name)] or [name]
    humps = "".join(word.capitalize() for word in rest)
    spellings = {
        "camelCase": first + humps,
        "PascalCase": first.capitalize() + humps,
        "UPPER_CASE": "_".join([first, *rest]).upper(),
    }
    lead = name[: len(name) - len(name.lstrip("_"))]
    return lead + spellings.get(case, ("-" if case == "kebab-case" else "_").join([first, *rest]))

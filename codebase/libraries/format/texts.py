"""Patterns for text that is not parsed. A *text* is plain but for `{a,b}`. A *marker* is a text of whole words, in
which one `*` may stand for any letters and digits, and `MODEL` for the name of a data model.
"""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from .names import as_list, spellings

MODEL = "MODEL"
# Without a limit, a marker from a repository's pack could take very long on a line that is one word.
_LETTERS, _NAME = r"[^\W_]{0,60}", r"(\w{1,60})"


def expanded(patterns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(spelling for pattern in patterns for spelling in spellings(pattern)))


def _text(pattern: str) -> str:
    if not all(spelling.strip() for spelling in spellings(pattern)):
        raise ValueError("this would be found everywhere, since it is empty")
    return pattern


def _marker(pattern: str) -> str:
    if any(spelling.count("*") > 1 or spelling.count(MODEL) > 1 for spelling in spellings(_text(pattern))):
        raise ValueError(f"this may hold only one `*` and one `{MODEL}`")
    return pattern


Text = Annotated[str, AfterValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
Markers = Annotated[tuple[Annotated[str, AfterValidator(_marker)], ...], BeforeValidator(as_list)]


def expression(marker: str, after: str = "") -> str:
    """The regular expression for one spelling. `after` is that of a character which has to stand before it."""
    start = marker[: 0 if marker.startswith(("*", MODEL)) else 1]
    rest = re.escape(marker[len(start) :]).replace(r"\*", _LETTERS).replace(MODEL, _NAME)
    # A search is many times quicker when the expression begins with a letter, so it looks back from there.
    first, is_word = re.escape(start), not start or re.match(r"\w", start)
    behind = f"(?<={after}{first})" if after else rf"(?<!\w{first})" if is_word else ""
    return first + behind + rest + (r"\b" if marker[-1].isalnum() else "")


def any_of(markers: Iterable[str]) -> str:
    return "|".join(map(expression, expanded(markers))) or "(?!)"

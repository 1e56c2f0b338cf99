"""A name under all its spellings: `max_retries`, `maxRetries`, `--max-retries` and `APP_MAX_RETRIES` are one name."""

import re
from functools import lru_cache

from ..files import words
from ..files.roles import is_foreign, role_of
from .corpus import Corpus

# A longer line is data that a tool wrote.
_LINE_CHARACTERS = 1000
_COMMENT_SIGNS = ("//", "#", "* ", "/*", "<!--", "-- ")


def holders(name: str, codebase: Corpus) -> list[str]:
    """The files that may spell a name. The index cannot tell it from the same words in a sentence."""
    parts = words.parts(name)
    phrases = dict.fromkeys(filter(None, (words.stems(" ".join(parts)), words.stems("".join(parts)))))
    found = {path for phrase in phrases for path in codebase.index.holding("body", phrase)}
    return sorted(path for path in found if role_of(path) != "generated" and not is_foreign(path))


def lines_spelling(name: str, path: str, codebase: Corpus) -> list[int]:
    """It may be a part of a longer name, as `slack` is of `addSlackUrl`, but never of a longer word."""
    pattern = _pattern(name)
    return [
        number
        for number, text in enumerate(codebase.lines(path), start=1)
        if len(text) <= _LINE_CHARACTERS and pattern.search(text) and spells(name, text)
    ]


def spells(name: str, text: str) -> bool:
    matches = _pattern(name).finditer(text)
    return any(_is_edge(text, match.start()) and _is_edge(text, match.end()) for match in matches)


def respelled(text: str, old: str, new: str) -> str:
    """Put a new name where an old one stands, in the same case."""
    parts = words.parts(new)

    def respell(match: re.Match[str]) -> str:
        plural = match["plural"]
        if match[0][0].isupper():
            return new[0].upper() + new[1:] + plural
        return next((mark for mark in "-_" if mark in match[0]), "").join(parts) + plural

    return _pattern(old).sub(respell, text)


def is_comment(text: str) -> bool:
    stripped = text.lstrip()
    return stripped.startswith(_COMMENT_SIGNS) and not stripped.startswith("#[")


@lru_cache(maxsize=1000)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("[-_.]?".join(map(re.escape, words.parts(name))) + "(?P<plural>(?-i:s?))", re.IGNORECASE)


def _is_edge(text: str, at: int) -> bool:
    """Whether one word ends and another begins between two characters."""
    before, after = text[at - 1 : at] if at else "", text[at : at + 1]
    if not (before.isalpha() and after.isalpha()):
        return True
    return after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())

"""A name under all its spellings: `max_retries`, `maxRetries`, `--max-retries` and `APP_MAX_RETRIES` are one name.

`spells` says whether a text has the name at all. `Spellings` also says how: whole, in an accessor or in a longer name.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ..files import words
from ..files.roles import is_foreign, role_of
from .corpus import Corpus

# A longer line is data that a tool wrote.
_LINE_CHARACTERS = 1000
_ACCESSOR_PREFIXES = ("get", "set", "is", "has", "with", "where")
_ACCESSOR_SUFFIXES = ("attribute", "display")
_MEMBER_BEFORE = (".", "->", "::", "__", ":", "@")
_SHOWN_OR_STYLED = re.compile(r"(?:class|className|label|title|placeholder)=.$")
_QUOTES = "\"'`"
_KEY_AFTER = re.compile(r"[?!]?:(?!:)|=(?!=)|=>|__")


def holders(name: str, codebase: Corpus) -> list[str]:
    """The files that may spell a name. The index cannot tell it from the same words in a sentence."""
    return sorted(
        path for path in _having_words(name, codebase) if role_of(path) != "generated" and not is_foreign(path)
    )


def lines_spelling(name: str, path: str, codebase: Corpus) -> list[int]:
    """It may be a part of a longer name, as `slack` is of `addSlackUrl`, but never of a longer word."""
    longest = max(words.parts(name), key=len, default="").lower()
    return [
        number
        for number, text in enumerate(codebase.lines(path), start=1)
        if longest in text.lower() and len(text) <= _LINE_CHARACTERS and spells(name, text)
    ]


def spells(name: str, text: str) -> bool:
    matches = _pattern(name).finditer(text)
    return any(_is_edge(text, match.start()) and _is_edge(text, match.end()) for match in matches)


def without(names: list[str], text: str) -> str:
    for name in names:
        text = _pattern(name).sub(" ", text)
    return text


def respelled(text: str, old: str, new: str) -> str:
    """Put a new name where an old one stands, in the same case."""
    parts = words.parts(new)

    def respell(match: re.Match[str]) -> str:
        plural = match["plural"]
        if match[0][0].isupper():
            return new[0].upper() + new[1:] + plural
        return next((mark for mark in "-_" if mark in match[0]), "").join(parts) + plural

    return _pattern(old).sub(respell, text)


class Spelling(NamedTuple):
    # The whole identifier, which begins at `start`.
    text: str
    start: int
    fit: Literal["same", "accessor", "longer"]


class Spellings:
    def __init__(self, word: str, *, is_exact: bool = False) -> None:
        """Functions and classes are not renamed on their way through the layers, so for them `is_exact` is set."""
        self.word, self.parts, self._is_exact = word, words.parts(word) or [word], is_exact
        self.is_compound = len(self.parts) > 1
        self._pattern = re.compile(
            re.escape(word) if is_exact else "[_-]?".join(map(re.escape, self.parts)), 0 if is_exact else re.IGNORECASE
        )

    def holders(self, codebase: Corpus) -> list[str]:
        """The files that may have a spelling."""
        loosely = () if self._is_exact else _having_words(self.word, codebase)
        return sorted({*codebase.holding(self.word), *loosely})

    def best_in(self, text: str) -> Spelling | None:
        found = [spelling for match in self._pattern.finditer(text) if (spelling := self._spelling(match, text))]
        order = ("same", "accessor", "longer")
        return min(found, key=lambda one: (order.index(one.fit), not is_member(one, text)), default=None)

    def count_in(self, text: str) -> int:
        return len(self._pattern.findall(text))

    def is_same(self, name: str) -> bool:
        return self._pattern.fullmatch(name.lstrip("$#")) is not None

    def _spelling(self, match: re.Match[str], text: str) -> Spelling | None:
        start, end = match.span()
        # Two underscores join the steps of a lookup, as in `order__paid_at__lt`.
        while start and _is_word(text[start - 1]) and not text.endswith("__", 0, start):
            start -= 1
        while end < len(text) and _is_word(text[end]) and not text.startswith("__", end):
            end += 1
        whole = text[start:end]
        if (start, end) == match.span():
            is_hyphenated = text.endswith("-", 0, start) or re.match(r"-\w", text[end : end + 2]) is not None
            is_flag = text.endswith("--", 0, start) and not text.startswith("-", end)
            return Spelling(whole, start, "same") if self.is_compound or is_flag or not is_hyphenated else None
        parts = words.parts(whole)
        if self._is_exact or not words.contains(tuple(parts), tuple(self.parts)):
            return None
        inner = parts[1:] if parts[0] in _ACCESSOR_PREFIXES else parts
        if self.parts in (parts, inner) or (inner[:-1] == self.parts and inner[-1] in _ACCESSOR_SUFFIXES):
            return Spelling(whole, start, "accessor")
        return Spelling(whole, start, "longer") if self.is_compound else None


def _is_word(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def is_member(spelling: Spelling, text: str) -> bool:
    """Whether it is written as a member, a key or a whole string is, and not as a variable or a word of a sentence."""
    before, after = text[: spelling.start], text[spelling.start + len(spelling.text) :]
    is_quoted = before[-1:] != "" and before[-1] in _QUOTES and after[:1] == before[-1]
    if is_quoted and _SHOWN_OR_STYLED.search(before[-20:]):
        return False
    return is_quoted or before.endswith((*_MEMBER_BEFORE, "--")) or _KEY_AFTER.match(after) is not None


def _having_words(name: str, codebase: Corpus) -> set[str]:
    parts = words.parts(name)
    phrases = dict.fromkeys(filter(None, (words.stems(" ".join(parts)), words.stems("".join(parts)))))
    return {path for phrase in phrases for path in codebase.index.holding("body", phrase)}


@lru_cache(maxsize=1000)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("[-_.]?".join(map(re.escape, words.parts(name))) + "(?P<plural>(?-i:s?))", re.IGNORECASE)


def _is_edge(text: str, at: int) -> bool:
    """Whether one word ends and another begins between two characters."""
    before, after = text[at - 1 : at] if at else "", text[at : at + 1]
    if not (before.isalpha() and after.isalpha()):
        return True
    return after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())

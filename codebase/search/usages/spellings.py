"""The ways in which one name is written in different languages and layers."""

import re
from typing import Literal, NamedTuple

from ...files import words
from ..corpus import Corpus

_ACCESSOR_PREFIXES = ("get", "set", "is", "has", "with", "where")
_ACCESSOR_SUFFIXES = ("attribute", "display")
_MEMBER_BEFORE = (".", "->", "::", "__", ":", "@")
_SHOWN_OR_STYLED = re.compile(r"(?:class|className|label|title|placeholder)=.$")
_QUOTES = "\"'`"
_KEY_AFTER = re.compile(r"[?!]?:(?!:)|=(?!=)|=>|__")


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
        stems = words.stems(self.word)
        loosely = codebase.index.holding("body", stems) if stems and not self._is_exact else []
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

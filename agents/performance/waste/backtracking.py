"""Finding a text on which a regular expression takes exponential time.

The pattern becomes an automaton with a state for each character that it matches, and an edge for each way of getting
from one to the next. It is exponential when one text leads from a state back to itself in two ways, and the match can
still fail afterwards. Whatever the reader does not understand is taken to be safe.
"""

import re
import string
import warnings
from collections import deque
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\(?:x\w\w|u\w{4}|.)|\((?:\?(?:P?<\w+>|<?[=!]|.))?|(?:[*+?]|\{\d+,?\d*\})[?+]?|.",
    re.DOTALL,
)
_QUANTIFIER = re.compile(r"(?:([*+?])|\{(\d{1,6})(,?)(\d{0,6})\})\??")
_UNREAD = re.compile(r"\\[1-9pPkKQGhHRXc]|\[\^?\]$|\[.*\[:|\(\?[^:<=!P]|\(\?P$|[*+?]|\{\d")
_END = "\uffff"
# In the order in which they are preferred in an example.
_ALPHABET = string.ascii_letters + string.digits + " " + string.punctuation + "\t\r\n\x00é中"
_ENDINGS = ("!", "", " !", "a!", "0!", "\n!", "\x00")
_MAX_LENGTH, _MAX_STATES, _MAX_STEPS = 2_000, 400, 30_000
# From this many repetitions on, a limit no longer helps.
_MANY = 30


class Attack(NamedTuple):
    start: str
    repeated: str
    end: str


class _Part(NamedTuple):
    first: list[int]
    last: list[int]
    may_be_empty: bool


class _UnreadError(Exception):
    pass


_NOTHING = _Part([], [], True)


def attack_on(pattern: str, flags: str = "", *, merges_choices: bool = False) -> Attack | None:
    """`merges_choices` is for an engine that turns `a|[b-c]` into one class, which cannot backtrack."""
    if len(pattern) > _MAX_LENGTH or not re.search(r"\)\s*[*+{]", pattern):
        return None
    try:
        found = _Automaton(pattern, flags, merges_choices).attack()
    except (_UnreadError, RecursionError):
        return None
    return None if found and "m" in flags and "\n" in "".join(found) else found


@lru_cache(maxsize=2_000)
def _characters(token: str, flags: str) -> frozenset[str]:
    options = (re.IGNORECASE if "i" in flags else 0) | (re.DOTALL if "s" in flags else 0)
    try:
        with warnings.catch_warnings(action="ignore"):
            return frozenset(re.findall(token, _ALPHABET, options))
    except (re.error, ValueError) as error:
        raise _UnreadError from error


class _Automaton:
    def __init__(self, pattern: str, flags: str, merges_choices: bool) -> None:
        self._tokens: list[str] = _TOKEN.findall(pattern)
        while "x" in flags and "#" in self._tokens:
            start = self._tokens.index("#")
            del self._tokens[start : [*self._tokens, "\n"].index("\n", start)]
        self._tokens = [*(token for token in self._tokens if not ("x" in flags and token.isspace())), ")"]
        self._flags, self._merges_choices = flags, merges_choices
        self._at = self._steps = self._lookarounds = 0
        self._matches: list[frozenset[str]] = []
        # With one entry for each way, so a state may be listed twice.
        self._next: list[list[int]] = []
        whole = self._joined(self._state(frozenset()), self._choice())
        self._final = set(whole.last)
        if self._at != len(self._tokens) - 1:
            raise _UnreadError

    def attack(self) -> Attack | None:
        starts, pending = {0: ""}, deque([0])
        while pending:
            state = pending.popleft()
            if repeated := self._two_ways_round(state):
                for end in _ENDINGS:
                    if self._fails(starts[state] + repeated * 4 + end + _END):
                        return Attack(starts[state], repeated, end)
            for following in self._next[state]:
                if following not in starts and (character := _example(self._matches[following])):
                    starts[following] = starts[state] + character
                    pending.append(following)
        return None

    def _two_ways_round(self, state: int) -> str:
        texts = {(state, state, False): ""}
        pending = deque(texts)
        while pending and (state, state, True) not in texts:
            one, other, has_parted = pair = pending.popleft()
            self._spend(len(self._next[one]) * len(self._next[other]))
            for way, left in enumerate(self._next[one]):
                for other_way, right in enumerate(self._next[other]):
                    step = (left, right, has_parted or way != other_way)
                    if step not in texts and (character := _example(self._matches[left] & self._matches[right])):
                        texts[step] = texts[pair] + character
                        pending.append(step)
        return texts.get((state, state, True), "")

    def _fails(self, text: str) -> bool:
        """A match that ends anywhere may stop the search, so none must."""
        states = {0}
        for character in text:
            self._spend(len(states))
            states = {target for state in states for target in self._next[state] if character in self._matches[target]}
            if states & self._final:
                return False
        return True

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or len(self._next) > _MAX_STATES or self._at >= len(self._tokens):
            raise _UnreadError

    def _peek(self) -> str:
        self._spend(1)
        return self._tokens[self._at]

    def _state(self, characters: frozenset[str]) -> _Part:
        self._matches.append(characters)
        self._next.append([])
        return _Part([len(self._next) - 1], [len(self._next) - 1], False)

    def _joined(self, one: _Part, other: _Part) -> _Part:
        self._spend(len(one.last) * len(other.first))
        for state in one.last:
            self._next[state] += other.first
        first = one.first + other.first if one.may_be_empty else one.first
        last = one.last + other.last if other.may_be_empty else other.last
        return _Part(first, last, one.may_be_empty and other.may_be_empty)

    def _choice(self) -> _Part:
        start, parts = self._at, [_NOTHING]
        while (token := self._peek()) != ")":
            if token == "|":
                self._at += 1
                parts.append(_NOTHING)
            else:
                parts[-1] = self._joined(parts[-1], self._repeat())
        first, written = [state for part in parts for state in part.first], self._tokens[start : self._at]
        is_plain = len(written) == 2 * len(parts) - 1 == 2 * len(first) - 1 and "." not in written
        if self._merges_choices and is_plain and not any(atom.startswith("[^") for atom in written):
            return self._state(frozenset[str]().union(*(self._matches[state] for state in first)))
        return _Part(first, [state for part in parts for state in part.last], any(part.may_be_empty for part in parts))

    def _repeat(self) -> _Part:
        start, lookarounds = self._at, self._lookarounds
        copies = [self._atom()]
        if (quantifier := _QUANTIFIER.fullmatch(self._peek())) is None:
            return copies[0]
        sign, low, comma, high = quantifier.groups()
        least = int(sign == "+") if sign else int(low)
        most = (1 if sign == "?" else _MANY) if sign else int(high or _MANY) if comma else least
        is_endless = most >= _MANY and bool(sign or comma)
        # An assertion is how a pattern tells its alternatives apart.
        if is_endless and self._lookarounds > lookarounds:
            raise _UnreadError
        while len(copies) < (least if is_endless else most):
            self._at = start
            copies.append(self._atom())
        self._at += 1
        if is_endless:
            self._joined(copies[-1], copies[-1])
        result = _NOTHING
        for place, copy in reversed(list(enumerate(copies))):
            result = self._joined(copy, result)
            result = result._replace(may_be_empty=result.may_be_empty or place >= least)
        return result

    def _atom(self) -> _Part:
        token = self._peek()
        self._at += 1
        if _UNREAD.match(token):
            raise _UnreadError
        if token in ("$", r"\Z", r"\z"):
            return self._state(frozenset(_END))
        if token[0] != "(" and token not in ("^", r"\A", r"\b", r"\B"):
            return self._state(_characters(token, self._flags))
        inner = self._choice() if token[0] == "(" else None
        self._at += inner is not None
        if inner is None or token[-1] in "=!":
            self._lookarounds += 1
            return _NOTHING
        return inner


@lru_cache(maxsize=2_000)
def _example(characters: frozenset[str]) -> str:
    return next((character for character in _ALPHABET if character in characters), "")

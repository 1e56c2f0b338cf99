"""The kind of a request, by a linear classifier over its words. `benchmarks/kinds.py` fits the weights."""

import json
import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

from ..codebase.files import words
from .speech import Utterance
from .word_classes import classes_by_stem

RequestKind = Literal[
    "explain", "impact", "diagnose", "change", "upgrade", "inventory", "assess", "review", "locate", "other"
]
KINDS: tuple[RequestKind, ...] = get_args(RequestKind)
ASK_FOR_EDITS: tuple[RequestKind, ...] = ("change", "upgrade")
NEED_NO_RESEARCH: tuple[RequestKind, ...] = ("locate", "other")

WEIGHTS_FILE = Path(__file__).parent / "kind-weights.json"

_SENTENCE_END = re.compile(r"(?<=[.?!:;])\s+|\n+")
# What stands for a word of a certain shape. The first that fits wins.
_SHAPES = (
    ("QUOTED", r'"[^"\n]*"|\u201c[^\u201d\n]*\u201d'),
    ("CODE", r"`[^`\n]*`"),
    ("OPTION", r"(?<![\w-])--[\w-]+"),
    ("ERROR", r"\b\w+(?:Error|Exception)\b"),
    ("STATUS", r"\b[45]\d\ds?\b"),
    ("VERSION", r"\bv?\d+(?:\.[\dx]+)+\b|\bv\d+\b"),
    ("NUMBER", r"\b\d+\b"),
    ("PATH", r"(?<!\S)\S*/\S*[\w/]"),
    ("NAME", r"\b\w+(?:(?:[._]|::|->)\w+)+(?:\(\))?|\b[A-Za-z][a-z\d]+[A-Z]\w*(?:\(\))?"),
    ("WORD", r"[^\W\d]+(?:['\u2019]\w+)?"),
    ("SIGN", r"->|[?,]"),
)
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SHAPES))
_CHARACTERS_READ = 1500
_OPENING = 3
_BEFORE_A_VERB = frozenset(("", ",", "and", "you", "to", "just", "pleas"))
_ARTICLES = frozenset(("the", "a", "an", "our", "all"))


def features(utterance: Utterance) -> set[str]:
    """Words and pairs of words, how sentences open, and what the first and the last sentence say."""
    prose = utterance.prose
    if len(prose) > _CHARACTERS_READ:
        prose = f"{prose[: _CHARACTERS_READ // 2]}\n{prose[-_CHARACTERS_READ // 2 :]}"
    sentences = [tokens for sentence in _SENTENCE_END.split(prose) if (tokens := list(_tokens(sentence)))]
    length = sum(map(len, sentences))
    found = {f"length {length.bit_length()}", f"sentences {min(len(sentences), 3)}"}
    if utterance.error:
        found.add("pasted error")
    if utterance.has_pasted_lines:
        found.add("pasted lines")
    classes = classes_by_stem()
    sentences = list(map(_with_nouns_marked, sentences))
    for position, tokens in enumerate(sentences):
        # The same sentence with each word's class in its place.
        general = [classes.get(token, (token,))[0] for token in tokens]
        named = {name for token in tokens for name in classes.get(token, ())}
        places = ["any", *(["first"] if position == 0 else []), *(["last"] if position == len(sentences) - 1 else [])]
        mood = "asks" if tokens[-1] == "?" else "states"
        found.update(tokens, named, (f"{mood}: {token}" for token in (*tokens, *named)))
        found.update(f"{place} {mood}" for place in places)
        # Whatever its verb, an order goes on with an article.
        if mood == "states" and set(tokens[1:2]) & _ARTICLES:
            found.update(f"{place} orders" for place in places)
        for spelling in (tokens, general):
            found.update(map(" ".join, pairwise(spelling)))
            found.update(opening for place in places for opening in _openings(place, spelling))
    return found


def odds(utterance: Utterance) -> dict[RequestKind, float]:
    """Each kind's log-odds, but for a constant."""
    weights, found = _weights(), features(utterance)
    rows = [weights[feature] for feature in found if feature in weights]
    return {
        kind: weights[""].get(kind, 0.0) + sum(row.get(kind, 0.0) for row in rows) / scale(len(found)) for kind in KINDS
    }


def likeliest(by_kind: dict[RequestKind, float]) -> RequestKind:
    return max(by_kind, key=lambda kind: by_kind[kind])


def scale(count: int) -> float:
    """A long request has more features, and each says less."""
    return math.sqrt(count) / 4


def _with_nouns_marked(tokens: list[str]) -> list[str]:
    """ "List the users" and "a list of users" ask for one. "The user list" is a part of the program."""
    padded = ["", *tokens, ""]
    return [
        "LIST" if token == "list" and before not in _BEFORE_A_VERB and after != "of" else token
        for before, token, after in zip(padded, tokens, padded[2:], strict=False)
    ]


def _openings(which: str, tokens: list[str]) -> Iterator[str]:
    return (f"{which}: {' '.join(tokens[:size])}" for size in range(1, _OPENING + 1))


def _tokens(sentence: str) -> Iterator[str]:
    for match in _TOKEN.finditer(sentence):
        if match.lastgroup == "WORD":
            word = match[0].lower().replace("\u2019", "'")
            if word.endswith("n't"):
                yield from (word[:-3], "not")
            else:
                yield from words.stems(word)
        else:
            yield match[0] if match.lastgroup == "SIGN" else match.lastgroup or ""


@cache
def _weights() -> dict[str, dict[str, float]]:
    """By feature and kind. The empty feature is the bias."""
    return json.loads(WEIGHTS_FILE.read_bytes())["weights"]

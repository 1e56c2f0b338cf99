"""Comparing what people write: lists, headings and near copies."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from ...codebase.files import words
from ...codebase.search.vocabulary import STOP_WORDS
from .patterns import REPEATS

T = TypeVar("T")

_ITEM = re.compile(r"^[ \t]*(?:[-*+\N{BULLET}]|\d{1,2}[.)])[ \t]+(?:\[[ xX]\][ \t]*)?(\S.*)", re.MULTILINE)
_HEADING = re.compile(r"^(?:#{1,4} +(.+)|\*\*([^*\n]{3,40})\*\*:? *)$", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SHARED = 0.6


def prose(text: str) -> str:
    return _FENCED.sub("", text)


def items(text: str) -> list[str]:
    return [item.strip() for item in _ITEM.findall(prose(text))]


def headings(text: str) -> list[str]:
    """Without what follows a colon or a dash, which names the thing that is reported on."""
    found = (
        re.split(r":| [-\N{EM DASH}] | \(| for ", hashed or bold)[0].strip(" *")
        for hashed, bold in _HEADING.findall(prose(text))
    )
    return list(dict.fromkeys(filter(None, found)))


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_][^\W_]+", text.lower()) if word not in STOP_WORDS]


def stems(text: str) -> frozenset[str]:
    return frozenset(words.stems(" ".join(content_words(text))))


def mentions(text: str, phrase: str) -> bool:
    wanted = words.stems(phrase)
    return bool(wanted) and words.contains(words.stems(text), wanted)


def alike(things: Iterable[tuple[T, frozenset[str]]]) -> list[list[T]]:
    """Group things that share most of their features with a group's first. Only repeated ones are returned."""
    groups: list[tuple[frozenset[str], list[T]]] = []
    holding: dict[str, list[int]] = {}
    for thing, features in things:
        shared = Counter(at for feature in features for at in holding.get(feature, ()))
        fitting = (at for at, count in shared.items() if count >= _SHARED * max(len(features), len(groups[at][0])))
        if (at := min(fitting, default=None)) is not None:
            groups[at][1].append(thing)
            continue
        for feature in features:
            holding.setdefault(feature, []).append(len(groups))
        groups.append((features, [thing]))
    return [members for _, members in groups if len(members) >= REPEATS]


def usual(lists: list[list[str]]) -> list[str]:
    """The entries that most of the lists have, as they were first written."""
    spelled: dict[frozenset[str], str] = {}
    counts = Counter[frozenset[str]]()
    for entries in lists:
        own = {stems(entry): entry for entry in entries}
        counts.update(own.keys())
        spelled |= {key: entry for key, entry in own.items() if key not in spelled}
    return [entry for key, entry in spelled.items() if key and 2 * counts[key] > len(lists)]


def bullets(entries: Iterable[str], mark: str = "-") -> str:
    return "\n".join(f"{mark} {' '.join(entry.split())}" for entry in dict.fromkeys(entries))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.strip()}\n{fence}"

"""From a pattern for chains of names to the words of which every matching chain holds one.

`^hashlib\\.(md5|sha1)$` gives `.md5.` and `.sha1.`, where a dot stands for the edge of a name. The last name is
preferred, since earlier ones often come from a variable that was set elsewhere.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from typing import Any

# Python's own reader of patterns has no public name. A property test holds it to what is assumed here.
_PARSER = import_module("re._parser")
_MOST_TEXTS = 400
_SHORTEST = 3
_EDGE = re.compile(r"[\W]+")

Node = tuple[Any, Any]


def cues_of(pattern: str) -> frozenset[str]:
    """In lower case. A pattern that needs no particular word gives the empty text, which every name holds."""
    found = _needed(_PARSER.parse(pattern))
    return frozenset({""}) if found is None else frozenset(found)


class Patterns:
    """Many patterns, of which a chain is tried only against those whose cues it holds."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._cues = {pattern: cues_of(pattern) for pattern in patterns}
        cues = {cue for own in self._cues.values() for cue in own}
        self._whole = {cue for cue in cues if cue.count(".") == 2}
        self._parts = re.compile(_any_of(cues - self._whole))
        self._candidates = lru_cache(100_000)(self._cued_by)

    def fitting(self, chain: str) -> set[str]:
        cued = {pattern for name in _EDGE.split(chain) for pattern in self._candidates(name)}
        return {pattern.pattern for pattern in cued if pattern.search(chain)}

    def may_fit(self, name: str) -> bool:
        """Whether a chain with this name in it may fit a pattern that it would not fit without."""
        edged = _edged(name)
        return edged in self._whole or self._parts.search(edged) is not None

    def _cued_by(self, name: str) -> tuple[re.Pattern[str], ...]:
        edged, cued = _edged(name), self._cues.items() if self.may_fit(name) else ()
        return tuple(re.compile(pattern) for pattern, cues in cued if any(cue in edged for cue in cues))


def _any_of(texts: Iterable[str]) -> str:
    """Grouped by their first letters, so that a search can skip ahead and tries few of them at each place."""
    groups = groupby(sorted(texts), lambda text: text[:1])
    ways = [f"{re.escape(first)}(?:{'|'.join(re.escape(text[1:]) for text in own)})" for first, own in groups]
    return "|".join(ways) if ways else "(?!)"


def _edged(name: str) -> str:
    return f".{name.lower().strip('$#')}."


def _needed(nodes: Iterable[Node]) -> set[str] | None:
    best: set[str] | None = None
    run = {""}
    for node in (*nodes, (None, None)):
        texts = _texts(node)
        if texts is not None and len(run) * len(texts) <= _MOST_TEXTS:
            run = {start + end for start in run for end in texts}
            continue
        names = {_last_name(text) for text in run}
        best = best if "" in names else names
        # Where the node only ends a name that has begun, the beginning tells more.
        if ("" in names or any(name.endswith(".") for name in names)) and (inner := _needed_inside(node)) is not None:
            best = inner
        run = {""}
    return best


def _needed_inside(node: Node) -> set[str] | None:
    kind, value = str(node[0]), node[1]
    if kind == "SUBPATTERN":
        return _needed(value[-1])
    ways = [_needed(branch) for branch in value[1]] if kind == "BRANCH" else [None]
    return None if None in ways else {word for way in ways if way for word in way}


def _texts(node: Node) -> set[str] | None:
    """All texts that a node matches, when they are few."""
    kind, value = str(node[0]), node[1]
    match kind:
        case "LITERAL":
            return {chr(value).lower()}
        case "AT":
            return {"" if str(value) == "AT_NON_BOUNDARY" else "."}
        case "ASSERT" | "ASSERT_NOT" | "FAILURE":
            # `(?!)` matches nothing.
            return {""} if value and (kind == "ASSERT" or len(value[1])) else set()
        case "SUBPATTERN":
            return _in_a_row(value[-1])
        case "IN":
            return _one_of([member] for member in value)
        case "BRANCH":
            return _one_of(value[1])
        case "MAX_REPEAT" if value[:2] == (0, 1):
            return _one_of(([], value[2]))
        case _:
            return None


def _in_a_row(nodes: Iterable[Node]) -> set[str] | None:
    run = {""}
    for node in nodes:
        if (texts := _texts(node)) is None or len(run) * len(texts) > _MOST_TEXTS:
            return None
        run = {start + end for start in run for end in texts}
    return run


def _one_of(ways: Iterable[Iterable[Node]]) -> set[str] | None:
    found = [_in_a_row(way) for way in ways]
    return None if None in found else {text for texts in found if texts for text in texts}


def _last_name(text: str) -> str:
    """With the edges that are known. Empty when nothing in the text is telling."""
    dotted = _EDGE.sub(".", text)
    spans = [(max(0, word.start() - 1), word.end() + 1) for word in re.finditer(r"\w+", dotted)]
    names = (dotted[start:end] for start, end in reversed(spans))
    return next((name for name in names if len(name.strip(".")) >= _SHORTEST or name.count(".") == 2), "")

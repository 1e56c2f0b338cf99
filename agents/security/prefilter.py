"""A prefilter for patterns: the literals of which every chain that matches a pattern has to hold one.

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


def required_literals(pattern: str) -> frozenset[str]:
    """In lower case. A pattern that needs no particular word gives the empty text, which every name holds."""
    found = _needed(_PARSER.parse(pattern))
    return frozenset({""}) if found is None else frozenset(found)


class Patterns:
    """Many patterns, of which a chain is tried only against those whose literals it holds."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._literals = {pattern: required_literals(pattern) for pattern in patterns}
        literals = {literal for own in self._literals.values() for literal in own}
        self._whole = {literal for literal in literals if literal.count(".") == 2}
        self._parts = re.compile(_any_of(literals - self._whole))
        self._candidates = lru_cache(100_000)(self._candidates_for)

    def fitting(self, chain: str) -> set[str]:
        candidates = {pattern for name in _EDGE.split(chain) for pattern in self._candidates(name)}
        return {pattern.pattern for pattern in candidates if pattern.search(chain)}

    def may_fit(self, name: str) -> bool:
        """Whether a chain with this name in it may fit a pattern that it would not fit without."""
        edged = _edged(name)
        return edged in self._whole or self._parts.search(edged) is not None

    def _candidates_for(self, name: str) -> tuple[re.Pattern[str], ...]:
        if not self.may_fit(name):
            return ()
        edged = _edged(name)
        return tuple(
            re.compile(pattern)
            for pattern, literals in self._literals.items()
            if any(literal in edged for literal in literals)
        )


def _any_of(texts: Iterable[str]) -> str:
    """Grouped by their first letters, so that a search can skip ahead and tries few of them at each place."""
    groups = groupby(sorted(texts), lambda text: text[:1])
    alternatives = [f"{re.escape(first)}(?:{'|'.join(re.escape(text[1:]) for text in own)})" for first, own in groups]
    return "|".join(alternatives) if alternatives else "(?!)"


def _edged(name: str) -> str:
    """A name as the literals spell it, with a dot at each edge."""
    return f".{name.lower().strip('$#')}."


def _needed(nodes: Iterable[Node]) -> set[str] | None:
    """The literals of a parsed pattern, taken from its last run of nodes that match only a few fixed texts."""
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
    alternatives = [_needed(branch) for branch in value[1]] if kind == "BRANCH" else [None]
    if None in alternatives:
        return None
    return {literal for literals in alternatives if literals for literal in literals}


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


def _one_of(alternatives: Iterable[Iterable[Node]]) -> set[str] | None:
    found = [_in_a_row(alternative) for alternative in alternatives]
    return None if None in found else {text for texts in found if texts for text in texts}


def _last_name(text: str) -> str:
    """With the edges that are known. Empty when nothing in the text is telling."""
    dotted = _EDGE.sub(".", text)
    spans = [(max(0, word.start() - 1), word.end() + 1) for word in re.finditer(r"\w+", dotted)]
    names = (dotted[start:end] for start, end in reversed(spans))
    return next((name for name in names if len(name.strip(".")) >= _SHORTEST or name.count(".") == 2), "")

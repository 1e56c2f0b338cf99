"""How code keeps something in one process or on one machine, where a second instance would not see it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..files.families import family_of
from ..files.lines import LONGEST_LINE, enclosing, indentation, is_comment
from .format.hosting import StateKind
from .format.texts import expanded
from .selection import Selection

MEMORY, CONNECTIONS, LOCKS = "In memory", "Open connections", "Locks"
# What answers call each kind of state that packs describe.
TITLES: dict[StateKind, str] = {
    "connections": CONNECTIONS,
    "caches": "Caches and sessions",
    "timers": "Timers and schedulers",
    "locks": LOCKS,
    "files": "Local files",
}
_EMPTY_COLLECTION = {
    "python": re.compile(
        r"(?:self\.)?(?P<name>\w+)(?:: [^=]+)? = "
        r"(?:\{\}|\[\]|(?:\w+\.)?(?:dict|set|list|defaultdict|deque|OrderedDict|Queue|\w*Cache)\()"
    ),
    "javascript": re.compile(
        r"(?:\w+ )*(?:this\.)?#?(?P<name>\w+)(?:: [^=]+)? = (?:\{ ?\}|\[\]|new \w*(?:Map|Set|Cache)\b)"
    ),
    "go": re.compile(r"(?:var )?(?P<name>\w+) +(?:= *)?(?:make\()?\*?(?:map\[|[\w.]*(?:Map|Cache)\b(?!\()|chan )"),
    "java": re.compile(r".* (?P<name>\w+) = new (?:Concurrent)?Hash(?:Map|Set)"),
}
_CHANGE = (
    r"\b{0}(?:\[[^\]]+\] ?(?:=(?!=)|\+[+=])|\.(?:set|add|push|append|put|setdefault|Store|LoadOrStore)\()|\b{0} <- "
)
_IN_A_BROWSER = re.compile(r"(?<![\w.])(?:window\.\w|document\.(?:query|getElement)|localStorage\.|HTMLElement\b)")
_OPENS_A_CLASS = re.compile(r"(?:\w+ )*(?:class|type) (\w+)")
_OPENS_A_CONSTRUCTOR = re.compile(r"\s*(?:def __init__|constructor)\(")
# A class of such a name is made once, and so is one that guards its fields with a lock.
_LONG_LIVED = re.compile(
    r"(?i)(service|srv|server|gateway|manager|registry|store|hub|cache|api|handler|broker|pool|queue|scheduler|limiter"
    r"|tracker|bus|middleware|worker|thread)$"
)


class State(NamedTuple):
    kind: str
    line: int
    # The variable that holds it, if there is one.
    name: str = ""


@lru_cache(maxsize=10)
def _markers(libraries: Selection) -> list[tuple[str, str]]:
    packs = libraries.all()
    return [
        (title, marker)
        for kind, title in TITLES.items()
        for marker in expanded(text for pack in packs for text in pack.process_state.get(kind, ()))
    ]


def state_in(path: str, lines: list[str], libraries: Selection) -> Iterator[State]:
    text = "\n".join(lines)
    if family_of(path) == "javascript" and _IN_A_BROWSER.search(text):
        return
    present = [(kind, marker) for kind, marker in _markers(libraries) if marker in text]
    has_a_lock = any(kind == LOCKS for kind, _ in present)
    collection = _EMPTY_COLLECTION.get(family_of(path))
    for number, line in enumerate(lines, start=1):
        kind = next((kind for kind, marker in present if marker in line), "")
        match = collection.match(line, indentation(line), LONGEST_LINE) if collection else None
        if match and _outlives_a_request(lines, number, has_a_lock) and _is_changed(match, lines):
            yield State(MEMORY, number, match["name"])
        elif kind and not is_comment(line, path):
            yield State(kind, number)


def _outlives_a_request(lines: list[str], line: int, has_a_lock: bool) -> bool:
    around = [text for text in enclosing(lines, line) if not text.startswith("var (")]
    if around and _OPENS_A_CONSTRUCTOR.match(around[0]) and lines[line - 1].lstrip().startswith(("self.", "this.")):
        around = around[1:]
    is_local = lines[line - 1].lstrip().startswith(("const ", "let "))
    owner = _OPENS_A_CLASS.match(around[0]) if around and not is_local else None
    return not around or bool(owner and (has_a_lock or "static " in lines[line - 1] or _LONG_LIVED.search(owner[1])))


def _is_changed(declaration: re.Match[str], lines: list[str]) -> bool:
    """A table that is filled at the top of its file is the same in every process. An object's map always changes."""
    name = declaration["name"]
    if declaration.start() and not declaration[0].endswith(("[]", "list(")) and "= map[" not in declaration[0]:
        return True
    change = re.compile(_CHANGE.format(re.escape(name)))
    return any(name in text and indentation(text) and change.search(text, 0, LONGEST_LINE) for text in lines)

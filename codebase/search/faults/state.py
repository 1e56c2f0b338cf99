"""The state that a line touches, and the other lines that write it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...files.families import family_of
from ...files.roles import role_of
from ...web.hops.units import Unit, Units
from ..corpus import Corpus

# A member that is neither called nor a lock.
_STATE = re.compile(r"(?:(?P<owner>[\w)\]]+)\??(?:\.|->)|(?P<own>@))(?P<name>[A-Za-z_]\w*)\b(?!\s*\(|\.R?(?:Unl|L)ock)")
_VARIABLE = re.compile(r"(?<![\w.>])[A-Za-z_]\w*")
_CHANGES = "append|extend|insert|push|pop|shift|splice|add|put|set|update|setdefault|remove|discard|delete|clear"
_WRITE = (
    r"{state}(?:\[[^\]]*\])* *(?:[-+|&?]{{0,2}}=(?![=>~])|\+\+|--|<<)"
    rf"|{{state}}(?:\.|->)(?:{_CHANGES})\("
    r"|\b(?:delete|del|unset)[ (]+[\w$.>-]*?{state}"
)
_TAKES_LOCK = re.compile(r"(?i)\.(?:lock|acquire)\(|\bsynchronized?\b|\bwith .*(?:lock|mutex)")
_GIVES_LOCK_UP = re.compile(r"(?i)^(?!\s*defer\b).*\.(?:unlock|release)\(")
_OWN_OBJECT = ("self", "this", "cls")
_MOST_NAMES, _MOST_HOLDERS, _MOST_WRITERS = 4, 25, 8


class Write(NamedTuple):
    unit: Unit
    line: int
    name: str
    # Whether its own function has taken a lock by then. A caller may hold one too.
    is_locked: bool


def writers(unit: Unit, lines: list[int], units: Units, corpus: Corpus) -> list[Write]:
    """Each function that changes a field or a global of some lines, once. What is written all over says nothing."""
    found: list[Write] = []
    for name, pattern, paths in islice(_state(unit, lines, units, corpus), _MOST_NAMES):
        writing = re.compile(_WRITE.format(state=pattern))
        own: dict[Unit, Write] = {}
        for path in paths:
            for number, text in enumerate(corpus.lines(path), start=1):
                if name in text and writing.search(units[path].text(number)):
                    writer = units[path].at(number)
                    write = Write(writer, number, name, _is_locked(writer, number, units))
                    is_new = writer not in own or (own[writer].is_locked and not write.is_locked)
                    if writer != unit and writer.kind in ("function", "handler") and is_new:
                        own[writer] = write
        found += own.values() if len(own) <= _MOST_WRITERS else ()
    return found


def _state(unit: Unit, lines: list[int], units: Units, corpus: Corpus) -> Iterator[tuple[str, str, list[str]]]:
    """Each name, with how a write spells it and the files in which that spelling means it."""
    file, path = units[unit.path], unit.path
    text, head = "\n".join(map(file.text, lines)), file.text(unit.line)
    for member in {found["name"]: found for found in _STATE.finditer(text)}.values():
        name, owner = member["name"], member["owner"]
        # Go names the object at hand as it likes.
        is_own = member["own"] or owner in _OWN_OBJECT or head.startswith(f"func ({owner} ")
        holders = [
            holder
            for holder in corpus.holding(name)
            if role_of(holder) == "source" and family_of(holder) == family_of(path)
        ]
        fields = (found.symbol.kind == "field" for found in corpus.resolver.definitions(name, family_of(path)))
        if not is_own and len(holders) <= _MOST_HOLDERS and sum(fields) == 1:
            yield name, rf"(?:\.|->){name}\b", holders
        elif is_own:
            yield name, rf"(?:\.|->|@){name}\b", [path]
    variables = {symbol.name for symbol in corpus.outline(path).symbols if symbol.kind in ("constant", "field")}
    for name in dict.fromkeys(_VARIABLE.findall(text)):
        if name in variables:
            yield name, rf"(?<![\w.>]){name}\b", [path]


def _is_locked(unit: Unit, line: int, units: Units) -> bool:
    for number in range(line, unit.line - 1, -1):
        text = units[unit.path].text(number)
        if _GIVES_LOCK_UP.search(text):
            return False
        if _TAKES_LOCK.search(text):
            return True
    return False

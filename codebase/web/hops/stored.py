"""Data that one unit stores and another picks up: a model, a table or a field that both name."""

import re

from ...files import words
from .units import Unit, Units

# Each alternative has one group, which is the name.
_STORES = re.compile(
    r"""(?:INSERT INTO|UPDATE) +["`]?(\w+)|\.(?:insertInto|updateTable)\(["'](\w+)"""
    r"|(\w+)(?:\.objects\.|::)(?:\w+_or_|bulk_)?create\b|\b(?:prisma|db|tx)\.(?:client\.)?(\w+)\.(?:create|upsert|update)"
    r"|(\w+)(?:\.|->)save\(|(?:\.|->)([a-z]+(?:_[a-z]|[A-Z])\w*)(?:\[[^\]]*\])? = "
)
_READS = re.compile(
    r"""\bFROM +["`]?(\w+)|\.selectFrom\(["'](\w+)|(\w+)\.(?:objects\.(?:filter|get|all|exclude)|query)\b"""
    r"|(\w+)::(?:where|query|find)|\b(?:prisma|db|tx)\.(?:client\.)?(\w+)\.find|\b(?:query|select)\((?:\w+\.)?([A-Z]\w+)"
    r"|(?:\.|->)([a-z]+(?:_[a-z]|[A-Z])\w*)\b(?!\(| = |\[[^\]]*\] = )"
)

# Names as they are written, by their stems.
Data = dict[tuple[str, ...], str]


def stored_by(unit: Unit, units: Units) -> Data:
    return _named(_STORES, unit, units)


def read_by(unit: Unit, units: Units) -> Data:
    return _named(_READS, unit, units)


def _named(pattern: re.Pattern[str], unit: Unit, units: Units) -> Data:
    found: Data = {}
    for _, text in units[unit.path].own_lines(unit):
        for name in map("".join, pattern.findall(text)):
            found.setdefault(words.stems(name), name)
    return found

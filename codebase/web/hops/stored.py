"""Data that one unit stores and another picks up: a model, a table or a field that both name."""

import re

from ...files import words
from .units import Unit, Units
from .vocabulary import Vocabulary

# Names as they are written, by their stems.
Data = dict[tuple[str, ...], str]


def stored_by(unit: Unit, units: Units, vocabulary: Vocabulary) -> Data:
    return _named(vocabulary.stores, unit, units)


def read_by(unit: Unit, units: Units, vocabulary: Vocabulary) -> Data:
    return _named(vocabulary.reads, unit, units)


def _named(pattern: re.Pattern[str], unit: Unit, units: Units) -> Data:
    found: Data = {}
    for _, text in units[unit.path].own_lines(unit):
        for name in filter(None, map("".join, pattern.findall(text))):
            found.setdefault(words.stems(name), name)
    return found

"""The errors in a report: their messages, the names in them, and what code that fails in that way looks like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..traces import without_frames

_MOST_ERRORS, _LINE_LENGTH, _LEVEL_LENGTH = 5, 500, 14
_LEAST_WORDS = 3
# A level or the class of an exception, where a log or a person puts one before a message.
_MARK = re.compile(
    r"\b(?P<kind>[A-Z]\w{0,60}(?:Error|Exception)\b|Error(?=:)|Exception(?=:))"
    r"|\b(?:ERROR|ERRO?|FATAL|CRITICAL|CRIT|WARN|WARNING|SEVERE)\b"
    r"""|\b(?:panic|[Ff]atal error|error|fatal):|\blevel["=: ]+(?:error|fatal|warn)"""
)
_LOGGED = re.compile(r"^[ \t]*\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d|^[ \t]*\[?\d\d:\d\d:\d\d", re.MULTILINE)
_VALUE = re.compile(r"\w*\d\w*")
# Logs put their own fields before a message, and one error wraps another.
_BETWEEN_MESSAGES = re.compile(r""": | - |\] |\||\t| {2,}|\b\w+="|" \w+=|": ?"|", ?"|\. (?=[A-Z])| (?:in|at) /""")
_MEMBER = re.compile(r"\b([A-Z]\w*)(?:\.|::|#|->)(\w+)|\b(\w+)\(\)|'(\w+)' object has no|for an instance of (\w+)")
_CHECK = re.compile(r"""(?i)[=!]==? *["'`]|["'] (?:not )?in \w|(?:contains|includes?\??|startswith|match\w*)\(.*["']""")
_RACE = re.compile(r"(?i)concurrent ?(?:map|modification)|data race|changed size during|mutated during")
_SLOW = re.compile(r"(?i)\b(?:slow\w*|sluggish|n\+1|takes? (?:ages|forever|(?:\w+ )?\d+ ?(?:s|sec|min))\w*)\b")


class Shape(NamedTuple):
    """What a line that raises some error has."""

    pattern: re.Pattern[str]
    # The member or the key that the error names. Empty for an index that is out of range.
    name: str


# From what an error says, with a name as its group, to the code that uses that name.
_SHAPES = (
    (r"(?:no attribute|reading|property|undefined method|member function) [`'\"]?(\w{2,})['\"(]", r"(?:\.|->){}\b"),
    (r"\.(\w{2,}) is not a function", r"\.{}\("),
    (r"(?:KeyError\]?:|array key|Undefined index:) ['\"]?(\w{2,})", r"""\[["']{}["']\]|pop\(["']{}["']\)"""),
    (r"(?:[Ii]ndex out of (?:range|bounds)|IndexOutOfBounds|array key 0)()", r"[\w)\]]\[-?\d\]"),
)


class Error(NamedTuple):
    # The class of the exception, if it has one.
    kind: str
    # The line from its level or its class on.
    text: str

    @property
    def messages(self) -> list[str]:
        """The parts that a program may have written as one string, longest first."""
        rest = _MARK.sub("|", self.text)
        parts = (part.strip(" \"'[]") for part in _BETWEEN_MESSAGES.split(rest))
        # What follows a quotation mark is usually a value.
        parts = dict.fromkeys(own for part in parts for own in (part, part.partition('"')[0].rstrip(" \\")))
        return sorted((part for part in parts if len(part.split()) >= _LEAST_WORDS), key=len, reverse=True)

    @property
    def names(self) -> list[tuple[str, str]]:
        """The functions and classes that it names, each after its class or an empty text."""
        return [(owner, "".join(name)) for owner, *name in _MEMBER.findall(self.text)]


def errors_in(text: str) -> list[Error]:
    """A log's first few errors, of which those that differ only in numbers are one, or else its last lines."""
    # A log is full of warnings.
    marked = sorted(_lines_from(_MARK, text), key=lambda line: "warn" in line[:_LEVEL_LENGTH].lower())
    errors: dict[str, Error] = {}
    for line in marked or reversed(list(_lines_from(_LOGGED, text))):
        if len(errors) < _MOST_ERRORS and (key := _VALUE.sub("", line)) not in errors:
            kind = next((found["kind"] for found in _MARK.finditer(line) if found["kind"]), "")
            errors[key] = Error(kind, without_frames(line))
    return list(errors.values())


def _lines_from(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    """The rest of each line, from where a pattern first stands in it."""
    position = 0
    while match := pattern.search(text, position):
        line = text[match.start() : match.start() + _LINE_LENGTH].partition("\n")[0]
        position = match.start() + len(line)
        yield line


def shapes_in(text: str) -> Iterator[Shape]:
    for said, written in _SHAPES:
        if found := re.search(said, text):
            yield Shape(re.compile(written.replace("{}", found[1])), found[1])


def is_check(line: str) -> bool:
    """Whether a line of code with a message in it looks for that message, and does not write it."""
    return _CHECK.search(line) is not None


def is_race(text: str) -> bool:
    """Whether it says that something was changed while it was being read."""
    return _RACE.search(text) is not None


def is_about_speed(text: str) -> bool:
    return _SLOW.search(text) is not None

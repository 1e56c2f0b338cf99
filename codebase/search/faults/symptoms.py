"""The words in which people report faults, and those of the code that usually causes them."""

import re
from typing import NamedTuple

from ...files import words

# In code, these stand where a fault is handled and not where it arises.
REPORTING = frozenset(
    words.stems(
        "error exception traceback fatal fails failure crash log warning says shows gives gets got goes seems "
        "fine ok right wrong never sometimes"
    )
)


# What languages and servers say of any fault of a kind.
_STOCK_MESSAGES = (
    "runtime error",
    "invalid memory address or nil pointer dereference",
    "http: panic serving",
    "'NoneType' object (?:has no attribute|is not \\w+)",
    "(?:list |tuple |string )?index out of range",
    "cannot read propert(?:y|ies) of (?:undefined|null)(?: \\(reading)?",
    "call to a member function",
    "internal server error",
    "no such file or directory",
    "most recent call last",
)
_STOCK_MESSAGE = re.compile("|".join(_STOCK_MESSAGES), re.IGNORECASE)


class Cause(NamedTuple):
    # What the code deals with.
    topic: str
    symptom: str
    code: str


_CAUSES = (
    Cause("a cache", r"restart|stale|hard refresh|out of date|outdated", "cache memoize etag"),
    Cause(
        "time zones",
        r"hours? (?:off|ahead|behind|late|early)|wrong (?:day|time|date)|by (?:a|one) day",
        "tz utc timezone",
    ),
    Cause("encodings", r"garbl|mojibake|umlaut|accent|non-ascii|unicode|utf-?8|emoji", "decode encode charset ascii"),
    Cause("timeouts", r"\bhangs?\b|never (?:returns|finishes)", "timeout deadline"),
    Cause("locks or transactions", r"same (?:moment|time)|deadlock|concurrent|\brace\b", "lock mutex transaction tx"),
    Cause(
        "permissions",
        r"else's|(?:other|another) \w+'s|no (?:permission|access)",
        "permission owner authorize forbidden",
    ),
)


def without_stock_messages(report: str) -> str:
    return _STOCK_MESSAGE.sub("", report)


def usual_causes(report: str) -> list[Cause]:
    return [cause for cause in _CAUSES if re.search(cause.symptom, report, re.IGNORECASE)]

"""The words in which people report faults, and those of the code that usually causes them."""

import re
from typing import NamedTuple

from ...files import words
from .errors import Error

# In code, these stand where a fault is handled and not where it arises.
REPORTING = frozenset(
    words.stems(
        "error exception traceback fatal fails failure crash log warning says shows gives gets got goes seems "
        "fine ok right wrong never sometimes slow"
    )
)
# What people name when a fault is in the page or the app before them, and when it is behind that.
_OF_A_CLIENT = frozenset(
    words.stems(
        "click button dialog modal scroll drag tab hover dropdown menu reload phone mobile safari firefox chrome "
        "browser typing paste editor sidebar keyboard screen popup icon form cursor ipad iphone slider"
    )
)
_OF_A_SERVER = frozenset(
    words.stems(
        "api 400 401 403 404 500 logs database sql server worker email mail webhook cron schedule import restart "
        "docker container endpoint sync notification notify security postgres mysql sqlite job token sso oidc ldap"
    )
)
_WORDS_OF_A_SIDE, _CHARACTERS_READ = 2, 2000

# What languages and servers say of any fault of a kind, and how people pass a report on.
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
    r"\b(?:(?:user|customer|bug) report:|reports (?:of|that)\b|(?:user|customer)s? (?:says?|reports?|complains?)\b)",
    r"\b(?:time|level)=\S+|\bmsg=",
)
_EXAMPLE_HOST = re.compile(r"\bexample\.(?:com|org|net)\b")
_STOCK_MESSAGE = re.compile("|".join(_STOCK_MESSAGES), re.IGNORECASE)
_TIME = re.compile(r"\d\d:\d\d:\d\d")
_TIME_WITHIN, _LONG_LOG = 80, 10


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


def telling_part(report: str, errors: list[Error]) -> str:
    """A report without stock messages and made-up hosts and, if it has a long log, with only the errors of that."""
    lines = report.split("\n")
    own = [line for line in lines if not _TIME.search(line[:_TIME_WITHIN])]
    if len(lines) - len(own) > _LONG_LOG:
        report = "\n".join([*own[:1], *(error.text for error in errors), *own[1:]])
    return _EXAMPLE_HOST.sub(" ", _STOCK_MESSAGE.sub("", report))


def leaning_to_client(report: str) -> float:
    """From -1 for a report that speaks of a server to 1 for one that speaks of what is on the screen."""
    said = set(words.stems(report[:_CHARACTERS_READ]))
    client, server = (min(_WORDS_OF_A_SIDE, len(said & side)) for side in (_OF_A_CLIENT, _OF_A_SERVER))
    return (client - server) / _WORDS_OF_A_SIDE


def usual_causes(report: str) -> list[Cause]:
    return [cause for cause in _CAUSES if re.search(cause.symptom, report, re.IGNORECASE)]

"""Pattern in an audit: the few lines that depart from what nearly all code around them does."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..codebase.codebase import Codebase
from ..codebase.languages import family_of
from ..codebase.references import Reference
from ..codebase.roles import is_script
from . import approaches
from .findings import Rule
from .results import Finding
from .wording import code

# A convention is strong when it has this share of the nearest folder that has this many uses.
STRONG_SHARE = 0.9
STRONG_USES = 20


@dataclass(frozen=True)
class _Departure:
    rule: Rule
    topic: str
    # The approaches that are worse than the topic's others. A repository may mix the rest as it likes.
    lesser: re.Pattern[str]
    # Paths in which they are right.
    at_home: re.Pattern[str]
    what: str


_DEPARTURES = (
    _Departure(
        Rule(
            "print-for-logging",
            "pattern",
            "low",
            None,
            "Output that bypasses the logger",
            "Send it through the logger, or remove it if it was for debugging.",
        ),
        "logging",
        re.compile(r"`(print|println|fmt\.Print\w*|System\.out\.println)\(\)`|`console`"),
        re.compile(r"(?i)(^|[/_.-])log(ger|ging)?s?[/_.-]"),
        "This writes straight to the console",
    ),
    _Departure(
        Rule(
            "sql-built-from-strings",
            "pattern",
            "low",
            89,
            "SQL built from strings, where the rest binds its values",
            "Keep the text fixed and bind the values.",
        ),
        approaches.DATA_ACCESS,
        re.compile(approaches.SPLICED_SQL),
        re.compile(r"(?i)migrat|schema"),
        "This builds SQL from strings",
    ),
)
RULES = tuple(departure.rule for departure in _DEPARTURES)


def scan(codebase: Codebase, paths: list[str]) -> Iterator[tuple[Finding, bool]]:
    """Yield each use of a lesser approach, and whether a strong convention stands against it."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        families[family_of(path)].append(path)
    for departure in _DEPARTURES:
        for kin in families.values():
            kept = [path for path in kin if not is_script(path) and not departure.at_home.search(path)]
            yield from _against(departure, codebase, kept)


def _against(departure: _Departure, codebase: Codebase, paths: list[str]) -> Iterator[tuple[Finding, bool]]:
    uses = approaches.tally(codebase, approaches.TOPIC_NAMED[departure.topic], paths)
    by_folder: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for approach, references in uses.items():
        for folder in (folder for each in references for folder in _folders(each.path)):
            by_folder[folder][approach] += 1
    for path, use in (each for name in uses if departure.lesser.fullmatch(name) for each in uses[name]):
        around = codebase.facts(path).symbol_at(use.line)
        folder = next((each for each in _folders(path) if by_folder[each].total() >= STRONG_USES), "")
        total = by_folder[folder].total()
        usual, support = by_folder[folder].most_common(1)[0]
        is_strong = total >= STRONG_USES and support >= STRONG_SHARE * total and not departure.lesser.fullmatch(usual)
        example = max(uses[usual], key=lambda each: _closeness(each, path))
        place, model = codebase.evidence(path, use.line), codebase.evidence(example.path, example.use.line)
        where = code(f"{folder}/") if folder else "the repository"
        message = f"{departure.what}, while {support} of {total} places in {where} use {usual}."
        fix = f"{departure.rule.fix} See {code(model.place)}."
        # Code that runs at start-up talks to whoever started it, and takes no input from callers.
        yield (
            departure.rule.found(place, use.last, message, 0.7, [place], fix),
            is_strong and around is not None and around.name != "main",
        )


def _folders(path: str) -> Iterator[str]:
    """From the nearest to the repository itself."""
    while path:
        path = posixpath.dirname(path)
        yield path


def _closeness(reference: Reference, path: str) -> int:
    return len(posixpath.commonpath([reference.path, path]))

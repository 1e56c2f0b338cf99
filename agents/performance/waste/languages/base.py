"""What the rules need to know about a language and its libraries."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ...rules import LIKELY

# What code wants of the rows or lines that it loads.
Purpose = Literal["count", "test", "first", "filter", "find", "page", "top", "total"]
NEVER = re.compile(r"(?!)")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Loader:
    """A call that returns all rows or lines. `chain` matches it as spelled from its origin."""

    names: frozenset[str]
    chain: re.Pattern[str]
    fixes: dict[Purpose, str]
    # The methods of its result that work in memory.
    methods: frozenset[str] = frozenset()
    is_file: bool = False
    # Whether indexing it asks the database for one row.
    is_lazy: bool = False
    fills_argument: bool = False
    # For a name that arrays and helpers have too.
    is_awaited: bool = False


@dataclass(frozen=True)
class CostlyCall:
    """A library call that blocks or takes long. `names` are its last names, by which a file's calls are indexed."""

    names: frozenset[str]
    callee: re.Pattern[str]
    fix: str
    # For the message, as in "compiles the same pattern".
    does: str
    # The confidence in a request's handler, and in another async function or a loop. Zero is no finding.
    in_handler: float
    elsewhere: float
    # Whether it is costly only when it is given a file.
    parses: bool
    # How many of its arguments decide the costly part. None is all.
    arguments: int | None


def costly(
    owners: str,
    names: str,
    fix: str = "",
    does: str = "",
    *,
    in_handler: float = LIKELY,
    elsewhere: float = LIKELY,
    parses: bool = False,
    arguments: int | None = None,
) -> CostlyCall:
    """`owners` is a pattern for all that comes before the name."""
    callee = re.compile(rf"^(?:{owners})\.?(?:{'|'.join(names.split())})$")
    return CostlyCall(words(names), callee, fix, does, in_handler, elsewhere, parses, arguments)


@dataclass(frozen=True)
class RegexEngine:
    """A matcher of regular expressions that backtracks."""

    calls: CostlyCall
    has_raw_strings: bool = False
    has_delimiters: bool = False
    merges_choices: bool = False


@dataclass(frozen=True, kw_only=True)
class LanguageProfile:
    loaders: tuple[Loader, ...]
    # Calls that return as much as a database, a file or a service holds.
    loads: re.Pattern[str]
    # The names of linear searches, and for those that are functions the place of the list among the arguments.
    searches: frozenset[str]
    search_functions: dict[str, int] = field(default_factory=dict[str, int])
    search_fix: str
    sorts: frozenset[str]
    # Calls that return a list, and calls that copy two into one.
    lists: re.Pattern[str] = NEVER
    joins: re.Pattern[str]
    copy_fix: str
    # What makes an empty map that outlives a request, and the names by which a method reaches one of its class.
    maps: re.Pattern[str] = NEVER
    class_aliases: tuple[str, ...] = ()
    unbounded_memoisers: tuple[str, ...] = ()
    cache_fix: str = ""
    # Names that only a browser has.
    browser_globals: tuple[str, ...] = ()
    engine: RegexEngine | None = None
    # Costliest first.
    blocking: tuple[CostlyCall, ...] = ()
    # Whether handlers that are not async run on the event loop too.
    has_one_thread: bool = False
    fetches: re.Pattern[str] = NEVER
    # Queries that each take their own connection.
    pooled_reads: re.Pattern[str] = NEVER
    # How to await several requests at once.
    together: str = ""
    setups: tuple[CostlyCall, ...]

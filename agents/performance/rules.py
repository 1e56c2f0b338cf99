"""The rules. A severity is the one on a request's path."""

from ...config.settings import Severity
from ..core.findings import Rule

# The less often its code is run, the surer a finding has to be to stay in view: see `reach`.
SURE, LIKELY = 0.8, 0.6
# Enough where a request that reads leads to it, and enough only where there are no routes to tell by.
PLAUSIBLE, POSSIBLE = 0.55, 0.5
# The pattern is there, but nothing shows that the data is large or that anyone waits.
DOUBTFUL = 0.35
# By the words that packs have for them.
CONFIDENCES = {"sure": SURE, "likely": LIKELY, "doubtful": DOUBTFUL, "never": 0.0}


def _rule(name: str, severity: Severity, cwe: int | None, title: str, fix: str) -> Rule:
    return Rule(name, "performance", severity, cwe, title, fix)


RULES = (
    LAZY := _rule("lazy-relation", "medium", 1073, "A relation loaded for each row", "Load it with the rows."),
    DEFEATED := _rule("defeated-prefetch", "medium", 1073, "Loaded rows asked for again", "Read the loaded rows."),
    QUERY_IN_LOOP := _rule(
        "query-in-loop",
        "medium",
        1050,
        "A query for each item of a collection",
        "Load the rows once before the loop, and look them up by key.",
    ),
    REPEATED := _rule(
        "repeated-query", "medium", 1050, "The same query for each item", "Run it once, before the loop."
    ),
    WRITE_IN_LOOP := _rule(
        "write-in-loop",
        "low",
        1050,
        "A write for each item of a collection",
        "Send the rows in one statement, or in batches.",
    ),
    TABLE := _rule("whole-table", "medium", 1049, "Rows loaded only to be dropped", "Let the database answer."),
    FILE := _rule("whole-file", "low", 400, "File loaded only to be dropped", "Read it line by line."),
    CACHE := _rule("growing-cache", "medium", 401, "Cache that only grows", "Bound it, or evict from it."),
    SEARCH := _rule("search-in-loop", "medium", 407, "List searched for each item", "Use a set or a map."),
    SORT := _rule(
        "sort-in-loop",
        "medium",
        1050,
        "List sorted for each item",
        "Sort once: before the loop or, if the loop adds to the list, after it.",
    ),
    COPY := _rule("copied-accumulator", "low", 407, "Accumulator copied for each item", "Add to it in place."),
    REGEX := _rule(
        "exponential-regex",
        "medium",
        1333,
        "Regular expression with exponential backtracking",
        "Leave one way to match each turn of the repeated group: drop the inner quantifier, make the separator "
        "required, or make the alternatives start differently.",
    ),
    BLOCKING := _rule("blocking-call", "medium", 1322, "Blocking call on the event loop", "Await its async form."),
    SERIAL := _rule("serial-requests", "low", None, "Independent requests in a row", "Await them together."),
    PER_ITEM := _rule("request-per-item", "medium", 1050, "Request awaited for each item", "Await them together."),
    SETUP := _rule("repeated-setup", "low", 1176, "Costly work repeated unchanged", "Do it once and keep the result."),
)
ABOUT_QUERIES = (LAZY, DEFEATED, QUERY_IN_LOOP, REPEATED, WRITE_IN_LOOP, TABLE)

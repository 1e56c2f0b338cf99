"""Pattern's rules, by topic."""

from ...config.settings import Severity
from ..core.findings import Rule

# The topic of each rule, by its id.
TOPICS: dict[str, str] = {}
RULES: list[Rule] = []
# The topic of the rules that count calls without knowing what they are for.
IDIOMS = "idioms"
# A form is a part of a rule whose findings are measured apart from its others.
LOST_WRITE, UNTRANSLATED, PRINTED_FAILURE = "write", "translation", "failure"


def _rule(topic: str, name: str, title: str, fix: str, severity: Severity = "low", cwe: int | None = None) -> Rule:
    TOPICS[name] = topic
    RULES.append(Rule(name, "pattern", severity, cwe, title, fix))
    return RULES[-1]


NAME_CASE = _rule("naming", "name-case", "A name in another case than its kind", "Rename it and its uses.")
UPWARD_IMPORT = _rule(
    "layering",
    "import-against-layers",
    "An import against the direction of the layers",
    "Move what both need into the lower layer, or have the caller pass it in.",
)
REQUEST_BELOW = _rule(
    "layering",
    "request-in-data-layer",
    "The request in a layer that otherwise knows nothing of it",
    "Read the request in the handler and pass plain values.",
)
ENVIRONMENT = _rule(
    "layering",
    "environment-outside-config",
    "An environment variable read outside the configuration",
    "Read it where the other settings are read, and use that setting here.",
)
GENERIC_ERROR = _rule(
    "error handling",
    "generic-error",
    "A generic error, where the rest raises the project's own",
    "Raise a type that callers can catch.",
)
SWALLOWED_ERROR = _rule(
    "error handling",
    "swallowed-error",
    "An error that is dropped, where the rest handles it",
    "Handle it, log it or pass it on.",
    cwe=390,
)
ABRUPT_EXIT = _rule(
    "error handling", "abrupt-exit", "A panic or an exit, where the rest reports errors", "Give the caller an error."
)
ERROR_PREFIX = _rule(
    "error handling", "error-prefix", "An error message without its package's prefix", "Add the prefix."
)
RESPONSE_BY_HAND = _rule(
    "error handling", "response-by-hand", "A response made by hand, where the rest uses helpers", "Use the helper."
)
PRINT = _rule(
    "logging",
    "print-for-logging",
    "Output that bypasses the logger",
    "Send it through the logger, or remove it if it was for debugging.",
)
SECOND_LOGGER = _rule("logging", "second-logger", "Another logger than the rest uses", "Use the same logger.")
LOG_FORMAT = _rule(
    "logging",
    "log-format",
    "Values spliced into a log message, where the rest passes them",
    "Keep the message fixed and pass the values as arguments.",
)
SPLICED_SQL = _rule(
    "data access",
    "sql-built-from-strings",
    "SQL built from strings, where the rest binds its values",
    "Keep the text fixed and bind the values.",
    cwe=89,
)
STRAY_QUERY = _rule(
    "data access",
    "query-outside-data-layer",
    "A query in a layer that otherwise makes none",
    "Move the query to where the others are, and call that.",
)
UNVALIDATED = _rule(
    "validation",
    "unvalidated-input",
    "A handler that skips the validation of its siblings",
    "Validate the input before using it.",
    "medium",
    20,
)
RAW_INPUT = _rule(
    "validation", "raw-input", "Input read raw, where the rest reads it checked", "Read it the way the others do."
)
UNSCOPED_QUERY = _rule(
    "authentication",
    "unscoped-query",
    "A query that is not limited to its owner, as the rest is",
    "Add the owner to the query's condition.",
    "medium",
    639,
)
ARGUMENT_FORM = _rule(
    IDIOMS, "argument-form", "An argument in another form than the other calls give", "Give it as they do."
)
MISSING_STEP = _rule(IDIOMS, "missing-step", "A step left out that the rest takes", "Add the step.")
BYPASSED_HELPER = _rule(
    IDIOMS, "bypassed-helper", "A direct call, where the rest goes through the project's own", "Use the helper."
)
TEST_BASE = _rule("tests", "test-base-class", "A test with another base class than the rest", "Extend that class.")
TEST_STYLE = _rule("tests", "test-style", "A test written in another style than the rest", "Write it as they are.")


def _retired(name: str, title: str, severity: Severity = "low", cwe: int | None = None) -> Rule:
    advice = "Nothing reports this now. Settings, comments and baselines may still name it."
    return Rule(name, "pattern", severity, cwe, f"Retired: {title}", advice, retired=True)


RETIRED = (
    _retired("name-suffix", "a name without the ending that its kind has"),
    _retired("name-spelling", "a name spelled unlike the rest"),
    _retired("file-name", "a file named unlike its siblings"),
    _retired("missing-base-class", "a class without its siblings' base class"),
    _retired("misplaced-code", "code outside the place where its kind lives"),
    _retired("sql-beside-orm", "SQL text, where the rest uses an ORM"),
    _retired("missing-guard", "a handler without its siblings' guard, which Security reports", "medium", 862),
    _retired("key-scheme", "a key outside the scheme of the others"),
)

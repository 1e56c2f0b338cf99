"""How far each rule can be trusted, from the labels that its findings got in applications that it was not built on."""

from typing import NamedTuple

from ..core.results import CONFIDENT

# A finding that is true but not worth fixing counts for this much of one that is.
_TRIVIAL_WORTH = 1 / 3
# So many worthless findings are added to each count, so that a few good ones prove little.
_DOUBT = 2
_TOLERATED_WRONG = 1 / 5
_LEAST, _UNRELIABLE = 0.1, 0.4


class Counts(NamedTuple):
    would_fix: int = 0
    trivial: int = 0
    wrong: int = 0

    @property
    def confidence(self) -> float:
        worth = (self.would_fix + _TRIVIAL_WORTH * self.trivial) / (sum(self) + _DOUBT)
        ceiling = _UNRELIABLE if self.wrong > _TOLERATED_WRONG * sum(self) else 1
        return round(min(max(worth, _LEAST), ceiling), 2)


# By rule and form: the findings in benchmarks/conventions.csv that are still reported. A test holds the two together.
COUNTS: dict[tuple[str, str], Counts] = {
    ("abrupt-exit", ""): Counts(3, 10, 20),
    ("argument-form", ""): Counts(0, 3, 2),
    ("argument-form", "translation"): Counts(49, 1, 0),
    ("bypassed-helper", ""): Counts(0, 6, 4),
    ("environment-outside-config", ""): Counts(0, 9, 13),
    ("generic-error", ""): Counts(5, 79, 5),
    ("import-against-layers", ""): Counts(1, 46, 6),
    ("log-format", ""): Counts(0, 6, 0),
    ("missing-step", ""): Counts(6, 3, 14),
    ("name-case", ""): Counts(0, 75, 10),
    ("print-for-logging", ""): Counts(3, 12, 9),
    ("print-for-logging", "failure"): Counts(18, 8, 3),
    ("raw-input", ""): Counts(2, 7, 4),
    ("request-in-data-layer", ""): Counts(0, 3, 3),
    ("second-logger", ""): Counts(2, 1, 2),
    ("sql-built-from-strings", ""): Counts(0, 10, 3),
    ("swallowed-error", ""): Counts(12, 67, 16),
    ("swallowed-error", "write"): Counts(18, 4, 0),
    ("test-base-class", ""): Counts(0, 0, 2),
    ("test-style", ""): Counts(0, 16, 15),
    ("unscoped-query", ""): Counts(0, 0, 1),
    ("unvalidated-input", ""): Counts(1, 3, 7),
}
# The rules with a form that is shown by default.
TRUSTED = frozenset(rule for (rule, _), counts in COUNTS.items() if counts.confidence >= CONFIDENT)


def confidence(rule: str, form: str) -> float:
    return COUNTS.get((rule, form), Counts()).confidence

"""Pattern in an audit: the few lines that depart from what nearly all code around them does."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...config.wording import code
from ..core.conventions import Departure
from ..core.findings import Rule
from ..core.identity import fingerprint_of
from ..core.results import CONFIDENT, Finding
from . import (
    arguments,
    bypasses,
    catalogue,
    data_access,
    errors,
    layering,
    logs,
    missing_steps,
    naming,
    precision,
    swallowed,
    testing,
    validation,
)
from .survey import Survey

RULES = tuple(catalogue.RULES)
# Each check, with the rules that it reports.
_CHECKS: tuple[tuple[Callable[[Survey], Iterable[Departure]], tuple[Rule, ...]], ...] = (
    (logs.channels, (catalogue.PRINT, catalogue.SECOND_LOGGER)),
    (logs.in_commands, (catalogue.PRINT,)),
    (logs.formats, (catalogue.LOG_FORMAT,)),
    (swallowed.departures, (catalogue.SWALLOWED_ERROR,)),
    (arguments.departures, (catalogue.ARGUMENT_FORM,)),
    (naming.departures, (catalogue.NAME_CASE,)),
    (layering.departures, (catalogue.UPWARD_IMPORT, catalogue.REQUEST_BELOW, catalogue.ENVIRONMENT)),
    (
        errors.departures,
        (catalogue.GENERIC_ERROR, catalogue.ABRUPT_EXIT, catalogue.ERROR_PREFIX, catalogue.RESPONSE_BY_HAND),
    ),
    (data_access.departures, (catalogue.SPLICED_SQL, catalogue.STRAY_QUERY, catalogue.UNSCOPED_QUERY)),
    (validation.departures, (catalogue.UNVALIDATED, catalogue.RAW_INPUT)),
    (testing.departures, (catalogue.NAME_CASE, catalogue.TEST_BASE, catalogue.TEST_STYLE, catalogue.MISSING_STEP)),
    (missing_steps.departures, (catalogue.MISSING_STEP,)),
    (bypasses.departures, (catalogue.BYPASSED_HELPER,)),
)
# Whoever told a linter to let a line be has decided on it. A comment after the line above is about that one.
_SILENCES_LINTER = re.compile(
    r"\A\s*(#|//|/\*).*(lint-disable|[a-z][-:]ignore\b|nolint)|(#|//|/\*).*(lint[-:] ?disable|noqa|nolint).*\Z"
)
# Within one file, the findings of each of these are copies of one another.
_REPEATED = (catalogue.PRINT, catalogue.SECOND_LOGGER, catalogue.GENERIC_ERROR, catalogue.STRAY_QUERY)


def scan(
    codebase: Codebase, rules: Collection[str], paths: list[str], tests: Iterable[str] = ()
) -> Iterator[tuple[Finding, bool]]:
    """Yield each departure from some rules, and whether a strong convention stands against it.

    Each language is counted apart.
    """
    families: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for position, given in enumerate((paths, tests)):
        for path in given:
            families[family_of(path)][position].append(path)
    for family, (own, own_tests) in families.items():
        # Several groups of siblings may speak against one line. The first that is strong is named.
        kept: dict[tuple[str, str, int], Departure] = {}
        for departure in _departures(Survey(codebase, family, own, own_tests), rules):
            key = departure.rule.id, departure.site.path, departure.site.line
            if key not in kept or (departure.is_due and not kept[key].is_due):
                kept[key] = departure
        # A rule that knows what the line is for says it better than one that only counts.
        explained = {departure.site[:2] for departure in kept.values() if departure.is_due and not _is_idiom(departure)}
        for departure in kept.values():
            finding = _finding(codebase, departure)
            # What is shown by default must not depend on whether the other rules ran.
            gives_way = _is_idiom(departure) and departure.site[:2] in explained and finding.confidence < CONFIDENT
            yield finding, departure.is_due and not gives_way


def _is_idiom(departure: Departure) -> bool:
    return catalogue.TOPICS[departure.rule.id] == catalogue.IDIOMS


def _departures(survey: Survey, rules: Collection[str]) -> Iterator[Departure]:
    for check, reported in _CHECKS:
        if any(rule.id in rules for rule in reported):
            for departure in (departure for departure in check(survey) if departure.rule.id in rules):
                is_meant = departure.is_due and _SILENCES_LINTER.search(survey.text_up_to(departure.site))
                yield departure._replace(is_due=False) if is_meant else departure


def _finding(codebase: Codebase, departure: Departure) -> Finding:
    rule, site = departure.rule, departure.site
    place, fix = codebase.evidence(site.path, site.line), departure.fix or rule.fix
    if departure.is_due and (examples := departure.norm.examples(site.path)):
        model = codebase.evidence(examples[0].path, examples[0].line)
        fix += f" See {code(model.place)}."
    confidence = precision.confidence(rule.id, departure.form)
    finding = rule.found(place, site.word, departure.message, confidence, [place], fix)
    finding.cause = site.path if rule in _REPEATED else departure.cause
    finding.fingerprint = fingerprint_of(rule.id, departure.subject) if departure.subject else ""
    return finding

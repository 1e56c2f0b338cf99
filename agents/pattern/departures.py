"""Pattern in an audit: the few lines that depart from what nearly all code around them does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...config.wording import code
from ..core.conventions import Departure
from ..core.identity import fingerprint_of
from ..core.results import Finding
from . import (
    arguments,
    bypasses,
    catalogue,
    construction,
    data_access,
    dependencies,
    errors,
    guards,
    layering,
    layout,
    logs,
    missing_steps,
    naming,
    scripts,
    testing,
    validation,
    variable_names,
)
from .classes import Classes
from .survey import Survey

RULES = tuple(catalogue.RULES)
_CONFIDENCE = 0.7


def scan(codebase: Codebase, paths: list[str], tests: Iterable[str] = ()) -> Iterator[tuple[Finding, bool]]:
    """Yield each departure, and whether a strong convention stands against it. Each language is counted apart."""
    families: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for position, given in enumerate((paths, tests)):
        for path in given:
            families[family_of(path)][position].append(path)
    for family, (own, own_tests) in families.items():
        # Several groups of siblings may speak against one line. The first that is strong is named.
        kept: dict[tuple[str, str, int], Departure] = {}
        for departure in _departures(Survey(codebase, family, own, own_tests)):
            key = departure.rule.id, departure.site.path, departure.site.line
            if key not in kept or (departure.is_due and not kept[key].is_due):
                kept[key] = departure
        # A rule that knows what the line is for says it better than one that only counts.
        explained = {departure.site[:2] for departure in kept.values() if departure.is_due and not _is_idiom(departure)}
        for departure in kept.values():
            yield (
                _finding(codebase, departure),
                departure.is_due and not (_is_idiom(departure) and departure.site[:2] in explained),
            )


def _is_idiom(departure: Departure) -> bool:
    return catalogue.TOPICS[departure.rule.id] == catalogue.IDIOMS


def _departures(survey: Survey) -> Iterator[Departure]:
    classes, handlers, imports = Classes(survey), survey.application.handlers, layering.Imports(survey)
    yield from naming.departures(survey, classes, handlers)
    yield from layout.departures(survey, classes, handlers)
    yield from layering.departures(survey, handlers, imports)
    yield from errors.departures(survey)
    yield from logs.departures(survey)
    yield from data_access.departures(survey, handlers)
    yield from validation.departures(survey, handlers)
    yield from guards.departures(survey.application)
    yield from testing.departures(survey)
    yield from scripts.departures(survey)
    yield from dependencies.departures(survey, imports)
    yield from variable_names.departures(survey)
    yield from arguments.departures(survey)
    yield from missing_steps.departures(survey)
    yield from bypasses.departures(survey, classes)
    yield from construction.departures(survey, classes)


def _finding(codebase: Codebase, departure: Departure) -> Finding:
    rule, site = departure.rule, departure.site
    place, fix = codebase.evidence(site.path, site.line), departure.fix or rule.fix
    if departure.is_due and (examples := departure.norm.examples(site.path)):
        model = codebase.evidence(examples[0].path, examples[0].line)
        fix += f" See {code(model.place)}."
    finding = rule.found(place, site.word, departure.message, _CONFIDENCE, [place], fix)
    finding.fingerprint = fingerprint_of(rule.id, departure.subject) if departure.subject else ""
    return finding

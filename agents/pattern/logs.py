"""Logging: output that goes round the logger, or through a second one, and how values get into messages."""

import re
from collections import Counter
from collections.abc import Iterator

from ...codebase.libraries import conventions
from ...codebase.syntax.lookup import lookup
from ...config.wording import code, listed
from ..core import approaches
from ..core.conventions import Census, CodeSite, Departure
from . import catalogue
from .errors import MAY_EXIT
from .survey import Survey, site_of

_LOGGER_ITSELF = re.compile(r"(?i)(^|[/_.-])log(ger|ging)?s?[/_.-]")
_PRINTS = "the console"


def departures(survey: Survey) -> Iterator[Departure]:
    yield from _channels(survey)
    census = Census(
        CodeSite(path, mark.line, mark.name.rpartition(".")[2], mark.detail) for path, mark in survey.marks("log")
    )
    for site in census.of("spliced"):
        norm, is_due = census.judge(site, strict=True)
        message = f"This builds its message from values, while {norm.share('log calls')} pass them as arguments."
        yield Departure(catalogue.LOG_FORMAT, site, norm, message, is_due)


def _channels(survey: Survey) -> Iterator[Departure]:
    sites = survey.sites_doing("prints", _PRINTS, "call")
    sites += [
        CodeSite(path, mark.line, mark.name.rpartition(".")[2], _PRINTS) for path, mark in survey.marks("console")
    ]
    for path in survey.served:
        stated = (
            CodeSite(path, line, "", _PRINTS) for line, _ in survey.text_matches(survey.forms.print_statement, path)
        )
        sites += [site for site in stated if not _streams(survey, site)]
    through_library = [
        site_of(path, use, code(use.name.partition(".")[0])) for path, use in survey.doing("loggers", "call")
    ]
    libraries, taken = {site.way for site in through_library}, {site[:3] for site in through_library}
    sites += through_library + [site for site in _by_approach(survey) if site[:3] not in taken]
    # Printing where it is right is no sign that the repository allows it elsewhere.
    sites = [site for site in sites if site.way != _PRINTS or _is_in_running_program(survey, site)]
    census = Census(site for site in sites if not _LOGGER_ITSELF.search(site.path))
    for site in census.of(*libraries):
        norm, is_due = census.judge(site)
        if norm.way not in (site.way, _PRINTS):
            message = f"This logs through {site.way}, while {norm.share('places')} use {norm.way}."
            is_due = is_due and _is_in_running_program(survey, site)
            yield Departure(catalogue.SECOND_LOGGER, site, norm, message, is_due, fix=f"Use {norm.way}.")
    # Against printing, one logger counts as much as another.
    labels = {site[:3]: site.way for site in census.sites}
    either = Census(site if site.way == _PRINTS else site._replace(way="logger") for site in census.sites)
    for site in either.of(_PRINTS):
        norm, is_due = either.judge(site)
        usual = listed(way for way, _ in Counter(labels[other[:3]] for other in norm.following).most_common(2))
        message = f"This writes straight to the console, while {norm.share('places')} use {usual}."
        yield Departure(catalogue.PRINT, site, norm, message, is_due)


def _by_approach(survey: Survey) -> Iterator[CodeSite]:
    """The calls that the topic of logging counts."""
    topic = approaches.TOPIC_NAMED["logging"]
    described = conventions.approaches(survey.codebase.packs, survey.family, topic.name)
    for name, references in survey.uses.items():
        fitting = described.of_chain(name)
        if fitting or "log" in name.lower():
            for path, use in references:
                way = conventions.label_of(fitting, name, use) or (
                    topic.classify and topic.classify(use, survey.family)
                )
                if way and use.kind == "call":
                    yield site_of(path, use, _PRINTS if fitting and fitting[0].console else way)


def _streams(survey: Survey, site: CodeSite) -> bool:
    """Whether what a function prints is the response."""
    return any("stream" in use.name.lower() or survey.means(use.name, "streams") for use in survey.calls_around(site))


def _is_in_running_program(survey: Survey, site: CodeSite) -> bool:
    """Code that starts or ends the program talks to whoever started it."""
    around = lookup(survey.codebase, site.path).symbol_at(site.line)
    return around is not None and not MAY_EXIT.search(around.name)

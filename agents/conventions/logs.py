"""Logging: output that goes round the logger, or through a second one."""

import re
from collections.abc import Iterator

from .. import approaches
from ..wording import code
from . import catalogue
from .dialects import compiled
from .errors import MAY_EXIT
from .norms import Census, Departure, Site
from .survey import Survey, site_of

_CONSOLE = re.compile(r"`(print|println|fmt\.Print\w*|System\.out\.println)\(\)`|`console`")
_LOGGER_ITSELF = re.compile(r"(?i)(^|[/_.-])log(ger|ging)?s?[/_.-]")
# In a function that calls one of these, what is printed is the response.
_STREAMS = re.compile(r"(?i)stream|^(ob_\w+|header|flush)$")
_PRINTS = "the console"


def departures(survey: Survey) -> Iterator[Departure]:
    libraries: set[str] = set()
    sites = survey.sites(survey.dialect.prints, _PRINTS, "call")
    sites += [Site(path, mark.line, mark.name.rpartition(".")[2], _PRINTS) for path, mark in survey.marks("console")]
    for path in survey.served:
        stated = (Site(path, line, "", _PRINTS) for line, _ in survey.written(survey.dialect.print_statement, path))
        sites += [site for site in stated if not any(_STREAMS.search(use.name) for use in survey.calls_around(site))]
    classify, library = approaches.TOPIC_NAMED["logging"].classify, compiled(survey.dialect.loggers)
    for path, use in survey.using(r"(?i)log|print|console|zap", "call"):
        way = classify(use, survey.family)
        if match := library.search(use.name):
            libraries.add(way := code(next(filter(None, match.groups()))))
        if way:
            sites.append(site_of(path, use, _PRINTS if _CONSOLE.fullmatch(way) else way))
    census = Census(site for site in sites if not _LOGGER_ITSELF.search(site.path))
    for site in census.of(_PRINTS, *libraries):
        norm, is_due = census.judge(site)
        around = survey.codebase.facts(site.path).symbol_at(site.line)
        # Code that starts or ends the program talks to whoever started it.
        is_due = is_due and norm.way != _PRINTS and around is not None and not MAY_EXIT.search(around.name)
        if site.way == _PRINTS:
            message = f"This writes straight to the console, while {norm.share('places')} use {norm.way}."
            yield Departure(catalogue.PRINT, site, norm, message, is_due)
        elif site.way != norm.way:
            message = f"This logs through {site.way}, while {norm.share('places')} use {norm.way}."
            yield Departure(catalogue.SECOND_LOGGER, site, norm, message, is_due, fix=f"Use {norm.way}.")

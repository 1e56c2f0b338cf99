"""Data access: how queries are written, and which layers make them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...codebase.libraries.backends import backends
from ...codebase.syntax.lookup import lookup
from ...config.wording import code
from ..core import approaches
from ..core.conventions import Census, CodeSite, Departure, split
from . import catalogue
from .layering import DATA_LAYER
from .layout import homes
from .survey import Survey, site_of

_SCHEMA = re.compile(r"(?i)migrat|schema")
SQL = "SQL"
# Statements that ask about the database itself.
_PROBE = re.compile(r"(?i)select\s+(1\s*;?[\"'`]|version\(\))|information_schema")
# Where the connection is made and the schema kept.
_CONNECTS = re.compile(r"(?i)(^|/)(db|database)[/.]")
_STATEMENT_LINES = 6
_OWNER = re.compile(r"(?i)(user|owner|tenant|account|team|org)_?id")


def query_sites(survey: Survey) -> list[CodeSite]:
    """Every query, with its approach as the data access topic names it."""
    queries = survey.codebase.queries
    ways = dict.fromkeys(survey.doing("raw_sql"), SQL)
    for path in survey.served:
        ways |= {(path, use): SQL for use, query in queries.in_file(path) if query.is_sql}
        ways |= {(path, use): way for use, way in approaches.data_access(queries, path)}
    return [site_of(*at, way) for at, way in ways.items() if at[1].kind == "call" and not _SCHEMA.search(at[0])]


def means_of(query: CodeSite) -> str:
    """The ORM, or SQL however its text is made."""
    return SQL if query.way in (approaches.SPLICED_SQL, approaches.BOUND_SQL) else query.way


def departures(survey: Survey) -> Iterator[Departure]:
    sites = query_sites(survey)
    census = Census(site for site in sites if site.way != SQL)
    spliced: set[CodeSite] = set()
    for site in census.of(approaches.SPLICED_SQL):
        norm, is_due = census.judge(site)
        around = lookup(survey.codebase, site.path).symbol_at(site.line)
        # Code that runs at start-up takes no input from callers.
        is_due = is_due and around is not None and around.name != "main"
        if is_due:
            spliced.add(site)
        message = f"This builds SQL from strings, while {norm.share('places')} use {norm.way}."
        yield Departure(catalogue.SPLICED_SQL, site, norm, message, is_due)
    sites = [site._replace(way=means_of(site)) for site in sites if site not in spliced and not _is_probe(survey, site)]
    yield from _unscoped(survey)
    yield from _stray(survey, sites)


def _is_of_other_database(survey: Survey, site: CodeSite) -> bool:
    return any(survey.means(use.name, "other_databases") for use in survey.calls_around(site))


def _is_probe(survey: Survey, site: CodeSite) -> bool:
    text = survey.text_at(site, _STATEMENT_LINES).lower()
    catalogues = (table for backend in backends(survey.codebase.libraries) for table in backend.catalogues)
    return _PROBE.search(text) is not None or any(table.lower() in text for table in catalogues)


def _unscoped(survey: Survey) -> Iterator[Departure]:
    """A function that is told whose rows it is about, and whose SQL does not say so."""
    querying = {reference.path for uses in survey.uses.values() for reference in uses if reference.use.sql}
    by_owner: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in sorted(querying):
        for signature in survey.usage(path).signatures:
            site = CodeSite(path, signature.line, signature.name)
            owners = [match[1].lower() for name, _ in signature.parameters if (match := _OWNER.fullmatch(name))]
            if owners and (around := survey.function_at(site)) and any(use.sql for use in survey.calls_around(site)):
                body = survey.text_at(site._replace(line=site.line + 1), around.end - site.line - 1)
                is_scoped = re.search(rf"(?i)\b{owners[0]}_id\b|\b(from|update|into)\s+\W?{owners[0]}s?\b", body)
                by_owner[f"{owners[0]}_id"].append(site._replace(way="scoped" if is_scoped else ""))
    for column, sites in by_owner.items():
        norm = split(column, "", sites, lambda site: bool(site.way))
        for site in norm.outnumbered:
            usual = norm.share("functions that are given one")
            message = f"{code(site.word)} does not limit its query by {code(column)}, as {usual} do."
            yield Departure(catalogue.UNSCOPED_QUERY, site, norm, message, norm.is_strict, site.word)


def _stray(survey: Survey, sites: list[CodeSite]) -> Iterator[Departure]:
    by_way: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in sites:
        by_way[site.way].append(site)
    for way, alike in by_way.items():
        for norm in (home for home in homes(survey, alike) if DATA_LAYER.search(home.way)):
            for site in (site for site in norm.departing if not _CONNECTS.search(site.path)):
                message = (
                    f"This queries the database itself, while {norm.support:,} of {norm.total:,} queries "
                    f"with {way} are in {code(norm.way)}."
                )
                is_due = norm.is_strict and not _is_of_other_database(survey, site)
                yield Departure(catalogue.STRAY_QUERY, site, norm, message, is_due)

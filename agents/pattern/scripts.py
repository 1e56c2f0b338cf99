"""Scripts are free of what binds the rest, but a framework's commands are held against one another."""

from collections import defaultdict
from collections.abc import Iterator

from ...codebase.files.roles import is_script
from ...config.wording import code
from ..core.conventions import UNANIMOUS, CodeSite, Departure, Norm, commonest
from . import catalogue
from .data_access import SQL, is_of_other_database, means_of, query_sites
from .survey import Survey, site_of


def departures(survey: Survey) -> Iterator[Departure]:
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    for path in filter(is_script, survey.paths):
        for group in survey.groups(path):
            if group.endswith("/"):
                kinds[group].append(path)
    for group, paths in kinds.items():
        if len(paths) > UNANIMOUS:
            yield from _output(survey, group, paths)
            yield from _queries(Survey(survey.codebase, survey.family, paths, with_scripts=True), group)


def _queries(commands: Survey, group: str) -> Iterator[Departure]:
    """Only statements whose text is at hand count, since the upkeep of a database takes SQL of other kinds."""
    texts = {site_of(*reference)[:2] for uses in commands.uses.values() for reference in uses if reference.use.sql}
    sites = query_sites(commands)
    orm = commonest(group, [site for site in sites if means_of(site) != SQL])
    norm = Norm(orm.way, group, orm.following, [site for site in sites if site[:2] in texts])
    for site in norm.outnumbered:
        message = f"This runs SQL text, while {norm.share('queries')} use {norm.way}."
        is_apart = is_of_other_database(commands, site)
        yield Departure(catalogue.RAW_SQL, site, norm, message, norm.is_near_unanimous(UNANIMOUS, 1) and not is_apart)


def _output(survey: Survey, group: str, paths: list[str]) -> Iterator[Departure]:
    """What is printed cannot be captured by a test or silenced by the caller."""
    calls = [(path, use) for path in paths for use in survey.codebase.facts(path).uses if use.kind == "call"]
    written = [site_of(path, use, use.name) for path, use in calls if survey.means(use.name, "command_output")]
    printed = [site_of(path, use) for path, use in calls if use.name == "print" or survey.means(use.name, "prints")]
    printed += [
        CodeSite(path, line, "")
        for path in paths
        for line, _ in survey.text_matches(survey.forms.print_statement, path)
    ]
    norm = Norm("", group, written, printed)
    for site in norm.outnumbered:
        message = f"This writes straight to the console, while {norm.share('places')} use the command's output."
        yield Departure(
            catalogue.PRINT, site, norm, message, norm.is_near_unanimous(UNANIMOUS), fix=f"Use {code(written[0].way)}."
        )

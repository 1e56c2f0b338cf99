"""Scripts are free of what binds the rest, but a framework's commands are held against one another."""

from collections import defaultdict
from collections.abc import Iterator

from ...codebase.files.roles import is_script
from ...config.wording import code
from ..core.conventions import UNANIMOUS, CodeSite, Departure, Norm, commonest
from . import catalogue
from .data_access import OTHER_DATABASE, SQL, means_of, query_sites
from .survey import Survey, site_of
from .vocabularies import compiled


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
        is_apart = any(OTHER_DATABASE.search(use.name) for use in commands.calls_around(site))
        yield Departure(catalogue.RAW_SQL, site, norm, message, norm.is_near_unanimous(UNANIMOUS, 1) and not is_apart)


def _output(survey: Survey, group: str, paths: list[str]) -> Iterator[Departure]:
    """What is printed cannot be captured by a test or silenced by the caller."""
    output, prints = compiled(survey.vocabulary.command_output), compiled(survey.vocabulary.prints)
    calls = [(path, use) for path in paths for use in survey.codebase.facts(path).uses if use.kind == "call"]
    written = [site_of(path, use, use.name) for path, use in calls if output.search(use.name)]
    printed = [site_of(path, use) for path, use in calls if use.name == "print" or prints.search(use.name)]
    printed += [
        CodeSite(path, line, "")
        for path in paths
        for line, _ in survey.text_matches(survey.vocabulary.print_statement, path)
    ]
    norm = Norm("", group, written, printed)
    for site in norm.outnumbered:
        message = f"This writes straight to the console, while {norm.share('places')} use the command's output."
        yield Departure(
            catalogue.PRINT, site, norm, message, norm.is_near_unanimous(UNANIMOUS), fix=f"Use {code(written[0].way)}."
        )

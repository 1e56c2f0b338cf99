"""Where things are taken from: the module of an imported name, and the client for requests to other services."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...config.wording import code
from ..core.conventions import ENOUGH_PLACES, UNANIMOUS, CodeSite, Departure, Norm, commonest, folders
from . import catalogue
from .layering import Imports
from .survey import Survey


def departures(survey: Survey, imports: Imports) -> Iterator[Departure]:
    yield from _modules(survey)
    yield from _clients(survey, imports)


def _is_namesake(survey: Survey, odd: CodeSite, usual: CodeSite, homes: set[str]) -> bool:
    """Another thing of the same name: one that the project defines itself, or another library's class."""
    theirs, ours = (survey.codebase.modules.files(site.path, site.way) for site in (odd, usual))
    return not ours and (not homes.isdisjoint(theirs) or (not theirs and odd.word[:1].isupper()))


def _modules(survey: Survey) -> Iterator[Departure]:
    """A name, such as `settings`, that one file takes from another package than all the others do."""
    by_name: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.served:
        for entry in survey.codebase.facts(path).imports:
            if not entry.module.startswith("."):
                for name in entry.names:
                    by_name[name].append(CodeSite(path, entry.line, name, entry.module))
    for name, sites in by_name.items():
        if len(sites) > ENOUGH_PLACES and (norm := commonest("", sites)).support > len(norm.departing):
            # The project's own class of that name has to import the library's.
            homes = {path for path, _ in survey.named(name)}
            for site in norm.departing:
                is_kin = site.way.startswith(norm.way.partition("/")[0])
                if site.path not in homes and not is_kin and not _is_namesake(survey, site, norm.following[0], homes):
                    usual = f"{norm.share('imports')} take it from {code(norm.way)}"
                    message = f"This takes {code(name)} from {code(site.way)}, while {usual}."
                    is_due = norm.is_near_unanimous(ENOUGH_PLACES, 1)
                    yield Departure(
                        catalogue.BYPASSED_HELPER, site, norm, message, is_due, name, "Import it from there."
                    )


def _clients(survey: Survey, imports: Imports) -> Iterator[Departure]:
    """The project's own client is a file that uses a library's, and that many import. It has the limits and checks."""
    direct = survey.sites_doing("http_clients", "", "call")
    makers = {site.path for site in direct}
    users = [
        (target, site)
        for path in survey.served
        if makers
        for target, site in imports.of(path).items()
        if target in makers
    ]
    counts = Counter(target for target, _ in users)
    own = {folders(target)[0] for target, count in counts.items() if count >= UNANIMOUS}
    if own:
        client = counts.most_common(1)[0][0]
        strays = [site for site in direct if folders(site.path)[0] not in own]
        used = Norm(client, "", [site for target, site in users if target == client], [])
        norm = Norm(client, "", used.following, [site for site in strays if used.reaches(site.path)])
        for site in norm.departing:
            message = f"This sends a request itself, while {norm.share('places')} go through {code(client)}."
            yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, norm.is_near_unanimous(UNANIMOUS))

"""Authentication and authorisation: each route's guards, and the routes that lack those of their siblings."""

from collections import defaultdict

from pydantic import TypeAdapter

from ....cache.keys import key
from ....codebase.codebase import Codebase
from ....codebase.files.families import family_of
from ....config.version import fingerprint
from ...core.results import Finding, GuardedRoute
from ...pattern.survey import Survey
from .guarding import Guarding
from .rules import MISSING_AUTHORIZATION, MISSING_OWNERSHIP_CHECK, findings
from .sources import Sources

RULES = (MISSING_AUTHORIZATION, MISSING_OWNERSHIP_CHECK)

_SURVEY = TypeAdapter(tuple[list[GuardedRoute], list[tuple[Finding, str]]])

__all__ = ["RULES", "survey"]


def survey(codebase: Codebase, paths: list[str]) -> tuple[list[GuardedRoute], list[Finding]]:
    """Each language is judged apart. Findings of low confidence are included."""
    name = key(
        "access", paths=paths, files=codebase.snapshot.digest, version=fingerprint("agents", "codebase", "config")
    )
    # It takes all routes to judge one, so every prompt about the same files would repeat this.
    if stored := codebase.caches.facts.get(name, _SURVEY) if codebase.uses_cache else None:
        return stored[0], [each.model_copy(update={"called": called}) for each, called in stored[1]]
    routes, found = _survey(codebase, paths)
    if codebase.uses_cache and codebase.is_whole:
        codebase.caches.facts.put(name, (routes, [(each, each.called) for each in found]), _SURVEY)
    return routes, found


def _survey(codebase: Codebase, paths: list[str]) -> tuple[list[GuardedRoute], list[Finding]]:
    families: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        families[family_of(path)].append(path)
    routes, found = list[GuardedRoute](), list[Finding]()
    for family, own in families.items():
        if any(codebase.facts(path).routes for path in own):
            guarding = Guarding(Sources(Survey(codebase, family, own)))
            routes += guarding.routes()
            found += findings(guarding)
    return routes, found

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
    routes, found = codebase.caches.facts.get_or_compute(
        name if codebase.uses_cache else None,
        _SURVEY,
        lambda: _survey(codebase, paths),
        keep=lambda _: codebase.is_whole,
    )
    return routes, [finding.model_copy(update={"called": called}) for finding, called in found]


def _survey(codebase: Codebase, paths: list[str]) -> tuple[list[GuardedRoute], list[tuple[Finding, str]]]:
    """A finding's JSON leaves out `called`, so that is stored beside it."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        families[family_of(path)].append(path)
    routes, found = list[GuardedRoute](), list[Finding]()
    for family, own in families.items():
        if any(codebase.facts(path).routes for path in own):
            guarding = Guarding(Sources(Survey(codebase, family, own)))
            routes += guarding.routes()
            found += findings(guarding)
    return routes, [(finding, finding.called) for finding in found]

"""Authentication and authorisation: each route's guards, and the routes that lack those of their siblings."""

from collections import defaultdict

from ....codebase.codebase import Codebase
from ....codebase.languages import family_of
from ...conventions.survey import Survey
from ...results import Finding, GuardedRoute
from .guarding import Guarding
from .rules import MISSING_AUTHORIZATION, MISSING_OWNERSHIP_CHECK, findings
from .sources import Sources

RULES = (MISSING_AUTHORIZATION, MISSING_OWNERSHIP_CHECK)

__all__ = ["RULES", "survey"]


def survey(codebase: Codebase, paths: list[str]) -> tuple[list[GuardedRoute], list[Finding]]:
    """Each language is judged apart. Findings of low confidence are included."""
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

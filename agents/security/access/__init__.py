"""Authentication and authorisation: each route's guards, and the routes that lack those of their siblings."""

from typing import NamedTuple

from pydantic import TypeAdapter

from ....cache.keys import key
from ....codebase.codebase import Codebase
from ....codebase.web.application import Applications
from ....config.version import fingerprint
from ...core.results import Finding, GuardedRoute, Observation
from .guarding import Guarding
from .rights import with_rights
from .rules import MISSING_AUTHORIZATION, findings
from .unchecked import MISSING_OWNERSHIP_CHECK, Survey

RULES = (MISSING_AUTHORIZATION, MISSING_OWNERSHIP_CHECK)

__all__ = ["RULES", "Access", "survey"]


class Access(NamedTuple):
    routes: list[GuardedRoute]
    # Those of low confidence too.
    findings: list[Finding]
    # The code that could not be checked, and why.
    gave_up: list[Observation]


_CALLED = ("procedure", "handler")
_STORED = TypeAdapter(tuple[Access, list[str]])


def survey(codebase: Codebase, paths: list[str]) -> Access:
    """Each language is judged apart."""
    name = key(
        "access",
        paths=paths,
        files=codebase.snapshot.digest,
        packs=codebase.packs.digest,
        version=fingerprint("agents", "codebase", "config"),
    )
    # It takes all routes to judge one, so every prompt about the same files would repeat this.
    access, calls = codebase.caches.facts.get_or_compute(
        name if codebase.uses_cache else None,
        _STORED,
        lambda: _survey(codebase, paths),
        keep=lambda _: codebase.is_whole,
    )
    pairs = zip(access.findings, calls, strict=True)
    return access._replace(findings=[finding.model_copy(update={"called": called}) for finding, called in pairs])


def _survey(codebase: Codebase, paths: list[str]) -> tuple[Access, list[str]]:
    """A finding's JSON leaves out `called`, so those are stored beside the findings."""
    access = Access([], [], [])
    for application in Applications(codebase, paths).values():
        if application.handlers.endpoints or any(one.route.kind in _CALLED for one in application.handlers.entries):
            guarding = Guarding(application)
            access.routes.extend(guarding.routes())
            records = Survey(application)
            access.findings.extend(with_rights(application, records.beside(findings(guarding))))
            access.gave_up.extend(records.gave_up())
            access.gave_up.extend(guarding.gave_up())
    return access, [finding.called for finding in access.findings]

"""Which handlers may do without the check against cross-site requests."""

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.syntax.lookup import lookup
from ...codebase.web.application import Applications
from ...codebase.web.handlers import READING_METHODS
from ..core.results import Finding
from .rules import NO_CSRF_CHECK


def without_needed_exemptions(codebase: Codebase, findings: list[Finding]) -> list[Finding]:
    return [one for one in findings if one.rule != NO_CSRF_CHECK.rule.id or not _is_harmless(codebase, one)]


def _is_harmless(codebase: Codebase, exemption: Finding) -> bool:
    """Another site cannot send a token, a signature or a password that it does not know, nor read an answer."""
    path, line = exemption.path, exemption.line
    application = Applications(codebase, codebase.paths("source")).get(family_of(path))
    marks = (
        [use for use in lookup(codebase, path).uses_in(line, line) if use.kind == "decorator"] if application else []
    )
    function = codebase.facts(path).holder(marks[0]) if marks else None
    if application is None or function is None:
        return False
    routes = [route for route in application.routes.all if route.code and route.code[:2] == (path, function.line)]
    clearances = [application.clearances.of(route) for route in routes]
    if application.clearances.reader.of(path, function.line, function.end).verifies:
        return True
    return bool(routes) and all(
        clearance.is_behind_token or route.has_credential or set(route.method.split(", ")) <= READING_METHODS
        for route, clearance in zip(routes, clearances, strict=True)
    )

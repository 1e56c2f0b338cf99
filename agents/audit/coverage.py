"""What an audit was blind to."""

from ...codebase.codebase import Codebase
from ...codebase.libraries.unknown import WEB_FRAMEWORKS, unknown_frameworks
from ...codebase.web.application import Applications
from ...config.patterns import matches
from ..core.coverage import code_files, is_large, unread_among
from ..core.results import AgentRun
from .results import AuditCoverage
from .scope import Scope


def coverage_of(codebase: Codebase, scope: Scope, runs: list[AgentRun]) -> AuditCoverage:
    paths = [path for path in code_files(codebase) if not matches(scope.settings.exclude, path)]
    unread, frameworks = unread_among(paths, runs), unknown_frameworks(codebase)
    routes = Applications(codebase, scope.paths).endpoints
    unresolved = sum(bool(found.route.handler) and found.handler is None for found in routes)
    sees_no_way_in = unresolved == len(routes) and not WEB_FRAMEWORKS.keys().isdisjoint(frameworks)
    return AuditCoverage(
        unread=unread,
        has_large_gap=is_large(unread, len(paths)) or sees_no_way_in,
        unknown_frameworks=frameworks,
        entry_points=len(routes),
        unresolved_entry_points=unresolved,
    )

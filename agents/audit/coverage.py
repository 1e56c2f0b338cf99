"""What an audit was blind to."""

from ...codebase.codebase import Codebase
from ...codebase.libraries.in_force import undescribed
from ...codebase.web.application import Applications
from ...config.patterns import matches
from ..core.coverage import code_files, is_large, unread_among
from ..core.results import AgentRun
from .results import AuditCoverage
from .scope import Scope


def coverage_of(codebase: Codebase, scope: Scope, runs: list[AgentRun]) -> AuditCoverage:
    paths = [path for path in code_files(codebase) if not matches(scope.settings.exclude, path)]
    unread, frameworks = unread_among(paths, runs), undescribed(codebase, codebase.packs)
    tables = (application.routes.entry_points for application in Applications(codebase, scope.paths).values())
    entries = {(found.path, found.route): found for table in tables for found in table}.values()
    unresolved = sum(found.handler is None for found in entries)
    is_served = any(found.handler for found in entries if found.kind in ("route", "procedure", "event"))
    sees_no_way_in = not is_served and any(pack.kind == "web framework" for pack in frameworks)
    return AuditCoverage(
        unread=unread,
        has_large_gap=is_large(unread, len(paths)) or sees_no_way_in,
        unknown_frameworks=[pack.name for pack in frameworks],
        entry_points=len(entries),
        unresolved_entry_points=unresolved,
    )

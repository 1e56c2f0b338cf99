"""Performance's part in an audit."""

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...codebase.web.models.index import is_schema
from ...config.settings import AuditSettings
from ..core.agent import AuditFindings
from .agent import examine


def scan(codebase: Codebase, paths: list[str], settings: AuditSettings) -> AuditFindings:
    findings, gave_up = examine(codebase, paths)
    return AuditFindings(findings, gave_up)


def also_reads(path: str, codebase: Codebase, settings: AuditSettings) -> bool:
    return role_of(path) == "template" or is_schema(path)

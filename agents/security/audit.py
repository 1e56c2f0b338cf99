"""Security's part in an audit."""

from ...cache.snapshot import is_withheld
from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...config.patterns import matches
from ...config.settings import AuditSettings
from ..core.agent import AuditFindings
from .agent import examine
from .secrets import may_hold_secrets


def scan(codebase: Codebase, paths: list[str], settings: AuditSettings) -> AuditFindings:
    findings, gave_up, routes = examine(codebase, paths)
    return AuditFindings(findings, gave_up, routes)


def also_reads(path: str, codebase: Codebase, settings: AuditSettings) -> bool:
    """It reads a file as a template, or for its secrets."""
    # `--since` asks about an earlier commit's files. One of no known kind that is gone today is most likely binary.
    is_text = path in codebase.files or role_of(path) != "other" or is_withheld(path)
    return is_text and may_hold_secrets(path) and not matches(settings.exclude, path)

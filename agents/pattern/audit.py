"""Pattern's part in an audit: departures in code and in tests, and an assistant's agents that do not delegate."""

import re

from ...codebase.codebase import Codebase
from ...config.patterns import matches
from ...config.plugins import Plugins, shows_a_plugin
from ...config.settings import AuditSettings
from ..core.agent import AuditFindings
from ..core.left_out import TESTS, reason_to_leave
from . import delegation, departures

_FIXTURES = re.compile(r"(^|/)(testdata|fixtures|__mocks__)/")


def scan(codebase: Codebase, paths: list[str], settings: AuditSettings) -> AuditFindings:
    tests = [path for path in codebase.paths("test") if _is_styled_test(path, settings)]
    plugins = Plugins(codebase.root)
    agent_files = [
        path
        for path in codebase.files
        if delegation.is_agent_file(path, plugins) and not matches(settings.exclude, path)
    ]
    found = [*departures.scan(codebase, paths, tests), *delegation.scan(codebase, agent_files)]
    return AuditFindings(
        findings=[finding for finding, is_due in found if is_due],
        dormant=[finding for finding, is_due in found if not is_due],
    )


def also_reads(path: str, codebase: Codebase, settings: AuditSettings) -> bool:
    is_agent = delegation.is_agent_file(path, Plugins(codebase.root))
    return is_agent or shows_a_plugin(path) or _is_styled_test(path, settings)


def _is_styled_test(path: str, settings: AuditSettings) -> bool:
    """Whether a file is left out as a test. Pattern still compares it with the style of the other tests."""
    return reason_to_leave(path, settings) == TESTS and not _FIXTURES.search(path)

"""Pattern's part in an audit: departures in code and in tests, and an assistant's agents that do not delegate."""

import re

from ...codebase.codebase import Codebase
from ...config.patterns import matches
from ...config.plugins import Plugins, shows_a_plugin
from ...config.settings import AuditSettings
from ..core.agent import AuditFindings
from ..core.left_out import TESTS, reason_to_leave
from . import catalogue, delegation, departures, precision
from .outsiders import is_licence, outsiders

_FIXTURES = re.compile(r"(^|/)(testdata|fixtures|__mocks__)/")


def scan(codebase: Codebase, paths: list[str], settings: AuditSettings) -> AuditFindings:
    """A rule runs only if some of its findings could be shown."""
    every = frozenset(rule.id for rule in catalogue.RULES)
    rules = every if settings.low_confidence else precision.TRUSTED
    skipped = frozenset(path for path in outsiders(codebase, paths) if not matches(settings.include, path))
    own = [path for path in paths if path not in skipped]
    tests = [path for path in codebase.paths("test") if settings.low_confidence and _is_styled_test(path, settings)]
    plugins = Plugins(codebase.root)
    agent_files = [
        path
        for path in codebase.files
        if delegation.is_agent_file(path, plugins) and not matches(settings.exclude, path)
    ]
    found = [*departures.scan(codebase, rules, own, tests), *delegation.scan(codebase, agent_files)]
    return AuditFindings(
        findings=[finding for finding, is_due in found if is_due],
        dormant=[finding for finding, is_due in found if not is_due],
        skipped_rules=(every - rules) | {rule.id for rule in catalogue.RETIRED},
        skipped_paths=skipped,
    )


def also_reads(path: str, codebase: Codebase, settings: AuditSettings) -> bool:
    is_agent = delegation.is_agent_file(path, Plugins(codebase.root))
    return is_agent or shows_a_plugin(path) or is_licence(path) or _is_styled_test(path, settings)


def _is_styled_test(path: str, settings: AuditSettings) -> bool:
    """Whether a file is left out as a test. Pattern still compares it with the style of the other tests."""
    return reason_to_leave(path, settings) == TESTS and not _FIXTURES.search(path)

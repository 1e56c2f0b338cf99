"""Which files an audit reads."""

import re
from collections import Counter
from dataclasses import dataclass

from ...codebase.codebase import Codebase
from ...codebase.files.roles import Role, role_of
from ...codebase.syntax.extract import FACTS
from ...codebase.syntax.languages import language_of
from ...codebase.syntax.usage import USAGE
from ...config.patterns import matches
from ...config.settings import AuditSettings
from .. import performance
from ..pattern.delegation import is_agent_file
from ..pattern.marks import MARKS
from ..security.secrets import may_hold_secrets
from ..security.tracing import FLOWS

_ANALYSES = tuple(dict.fromkeys((FACTS, FLOWS, MARKS, USAGE, *performance.ANALYSES)))
_GENERATED = "generated or vendored"
_FIXTURES = re.compile(r"(^|/)(testdata|fixtures|__mocks__)/")
_LEFT_OUT: dict[Role, str] = {
    "test": "tests",
    "migration": "migrations",
    "translation": "translations",
    "generated": _GENERATED,
}


@dataclass(frozen=True)
class Scope:
    paths: list[str]
    reused: int
    left_out: dict[str, int]
    # Left out for what they hold, which nobody could tell from their paths.
    generated: list[str]
    # Left out, except that Pattern reads them for their style.
    tests: list[str]
    # Left out, except that Security may find faults in them.
    beside: list[str]
    # An assistant's agents, which Pattern checks for delegation.
    agents: list[str]


def reason_to_leave(path: str, settings: AuditSettings) -> str | None:
    """Return None for a file to audit, and an empty text for one that is no code at all."""
    role = role_of(path)
    if language_of(path) is None:
        return "in a language that is not parsed" if role == "source" else ""
    if matches(settings.exclude, path):
        return "excluded"
    if role == "source" or matches(settings.include, path):
        return None
    return _LEFT_OUT.get(role, "documentation or configuration")


def is_styled_test(path: str, settings: AuditSettings) -> bool:
    """Whether a file is left out as a test. Pattern still holds it against the style of the other tests."""
    return reason_to_leave(path, settings) == _LEFT_OUT["test"] and not _FIXTURES.search(path)


def is_beside(path: str, settings: AuditSettings) -> bool:
    """Whether Security reads a file that is not audited as code: as a template, or for its secrets."""
    is_apart = may_hold_secrets(path) and reason_to_leave(path, settings) is not None
    return is_apart and not matches(settings.exclude, path)


def styled_tests(codebase: Codebase, settings: AuditSettings) -> list[str]:
    return [path for path in codebase.paths("test") if is_styled_test(path, settings)]


def agent_files(codebase: Codebase, settings: AuditSettings) -> list[str]:
    found = (path for path in codebase.files if is_agent_file(path, codebase.files))
    return [path for path in found if not matches(settings.exclude, path)]


def read_scope(codebase: Codebase, settings: AuditSettings, use_cache: bool) -> Scope:
    """Parse what has to be parsed. After this the agents read no file, except to quote it."""
    reasons = {path: reason_to_leave(path, settings) for path in codebase.files}
    candidates = [path for path, reason in reasons.items() if reason is None]
    reused = codebase.prepare(candidates, _ANALYSES, use_cache=use_cache, keep_trees=True)
    generated = [path for path in candidates if codebase.facts(path).generated and not matches(settings.include, path)]
    reasons |= dict.fromkeys(generated, _GENERATED)
    paths = [path for path in candidates if reasons[path] is None]
    left_out = dict(Counter(filter(None, reasons.values())).most_common())
    beside = [path for path in (*codebase.files, *codebase.withheld) if is_beside(path, settings)]
    tests, agents = styled_tests(codebase, settings), agent_files(codebase, settings)
    return Scope(paths, len(reused.intersection(paths)), left_out, generated, tests, beside, agents)

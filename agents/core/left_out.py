"""Which files an audit does not treat as source, and why."""

import re

from ...codebase.files.contents import Contents
from ...codebase.files.roles import Role, role_of
from ...codebase.syntax.languages import language_of
from ...config.patterns import matches
from ...config.settings import AuditSettings

TESTS, GENERATED = "tests", "generated or vendored"
_REASONS: dict[Role, str] = {
    "test": TESTS,
    "migration": "migrations",
    "translation": "translations",
    "generated": GENERATED,
}
HEAD_LINES = 40
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_SERVED = re.compile(r"(^|/)(static|public|assets|wwwroot)/")
# A release's banner, or the wrapper that lets any module system load a library.
_RELEASED = re.compile(r"/\*!|@lic(ense|start)\b|(?m:^\s*(/?\*|//).*\bv?\d+\.\d+\.\d+\b)")
_BUNDLED = re.compile(r"\bdefine\.amd\b|__webpack_require__|\(this && this\.__\w+\)")


def is_copied_script(contents: Contents, path: str) -> bool:
    """Whether a script's first lines show it to be a library's release, or a bundler's output."""
    if not path.endswith(_SCRIPT_SUFFIXES):
        return False
    head = "\n".join(contents.lines(path)[:HEAD_LINES])
    return bool(_BUNDLED.search(head) or (_SERVED.search(path) and _RELEASED.search(head)))


def reason_to_leave(path: str, settings: AuditSettings) -> str | None:
    """Return None for a file to audit, and an empty text for one that is no code at all."""
    role = role_of(path)
    if language_of(path) is None:
        return "in a language that is not parsed" if role == "source" else ""
    if matches(settings.exclude, path):
        return "excluded"
    if role == "source" or matches(settings.include, path):
        return None
    return _REASONS.get(role, "documentation or configuration")

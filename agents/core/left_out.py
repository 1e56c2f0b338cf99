"""Which files an audit does not treat as source, and why."""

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

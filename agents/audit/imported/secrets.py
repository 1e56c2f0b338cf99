"""Results about secrets, whose values must reach no report."""

import re

from ...core.owasp import SECRETS
from .sarif import Result

_SCANNERS = re.compile(r"leaks|trufflehog|secret|ggshield|gitguardian|kingfisher|nosey ?parker", re.IGNORECASE)
_RULES = re.compile(
    r"(^|[._/])secrets?([._/]|$)|hard.?coded[\w-]*(secret|password|credential|key|token)", re.IGNORECASE
)
_KEYWORDS = "export|const|let|var|val|final|static|private|public|protected|readonly|[Ss]tring|if|elif|assert|def|-"
# All that is sure to stand before a value: the first name that is set, or a call as far as its first string.
_LEAD = re.compile(
    r"-----BEGIN [A-Z ]+-----|(?:ENV|ARG) \w+|[\w.$ =]+[({\[]$"
    r"|(?:[\w.$ ]+= *)?[\w.$ ]+\((?>(?:[A-Za-z_][\w.]*|[ ,=(])*)(?<=[ ,=(])(?=[\"'`])"
    rf"|(?:(?:{_KEYWORDS}) +)*[<\"']?[\w$.@-]+(?:\[[\"'][\w-]+[\"']\])?[\"']? *(?:==|[:=>])(?!=*$)"
)
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{12}|[A-Za-z]{32}")


def is_secret(tool: str, result: Result, cwes: list[int], tags: list[str]) -> bool:
    names = (result.rule_id, result.rule.text("name"), *tags)
    return bool(SECRETS.intersection(cwes) or _SCANNERS.search(tool) or any(map(_RULES.search, names)))


def before_value(quote: str, snippet: str) -> str:
    """Scanners' columns often point at the line's start or end, so they are not trusted. A quote is never empty."""
    lead = match[0] if (match := _LEAD.match(quote)) else ""
    # Some scanners' snippet is the value itself.
    if snippet.strip() and snippet.strip() != quote:
        lead = lead.partition(snippet.strip())[0]
    return _RANDOM.split(lead)[0].rstrip() or quote[:1]

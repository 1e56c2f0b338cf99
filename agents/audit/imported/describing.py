"""A scanner's result in the terms of a finding."""

import re
import textwrap
from collections.abc import Callable
from contextlib import suppress

from ....codebase.files.evidence import Evidence
from ....config.settings import Severity
from ....config.wording import code
from ...core.findings import ADVISORY
from ...core.owasp import SECRETS, SUPPLY_CHAIN, category_of
from ...core.results import CONFIDENT, Finding
from ...rules import imported_rule
from .packages import Package, fixed_versions, is_about_dependency, package_of
from .sarif import Json, Result
from .secrets import before_value, is_secret

# GitHub's bands.
_SCORES: tuple[tuple[float, Severity], ...] = ((9, "critical"), (7, "high"), (4, "medium"), (0.1, "low"))
_LEVELS: dict[str, Severity] = {"error": "high", "warning": "medium", "note": "low", "none": "info"}
# All are at least CONFIDENT, because whoever imports a result has asked to see it.
_PRECISIONS = {"very-high": 0.9, "high": 0.8, "low": CONFIDENT}
_USUAL_CONFIDENCE = 0.6
_CWE = re.compile(r"\bcwe[-:/ ]*0*([1-9]\d{0,4})\b", re.IGNORECASE)
_HARD_CODED_CREDENTIALS = 798
# ruff gives no CWEs. These are for its rules about secrets, and about faults that Security also finds.
_RUFF = {
    "S105": 259, "S106": 259, "S107": 259, "S102": 95, "S307": 95, "S301": 502, "S506": 502, "S308": 79, "S704": 79,
    "S324": 327, "S501": 295, "S602": 78, "S605": 78, "S608": 89, "S610": 89, "S611": 89,
}  # fmt: skip
_LINK = re.compile(r"(?<!\\)\[([^\[\]]+)\]\(\d+\)")
_MOST_CHARACTERS = 300


def finding_of(
    tool: str, result: Result, place: Evidence, trace: list[Evidence], without_secrets: Callable[[str], str]
) -> Finding:
    own, rule, package = result.own, result.rule, package_of(result)
    tags = [tag.text() for entry in (own, rule) for tag in entry.items("properties", "tags")]
    cwes = _cwes(tool, result, tags)
    is_dependency = is_about_dependency(result)
    link = rule.text("helpUri") if re.fullmatch(r"https?://\S{1,300}", rule.text("helpUri")) else ""
    if package:
        message, fix = _about_package(result, package)
    elif not is_dependency and is_secret(tool, result, cwes, tags):
        message, fix = _title(result), "If it is a real secret, replace it, and read the new one from the environment."
        cwes = [*(cwe for cwe in cwes if cwe in SECRETS), _HARD_CODED_CREDENTIALS]
        place, trace = place.model_copy(update={"quote": before_value(place.quote, result.spot.snippet)}), []
    else:
        # Trivy writes a form, of which one line is the message.
        stated = re.search(r"^Message: (.+)", result.message, re.MULTILINE)
        message = _LINK.sub(r"\1", stated[1] if stated else result.message).strip() or _title(result)
        # Semgrep fills the code that matched into both.
        message, fix = without_secrets(message), without_secrets(own.text("fixes", 0, "description", "text"))
    cwe, score = next(iter(cwes), None), _score(result)
    is_security = is_dependency or cwe or score or "security" in tags or "bandit" in rule.text("properties", "kind")
    level = own.text("level") or ("none" if own.text("kind") not in ("", "fail") else "")
    by_level = _LEVELS.get(level or rule.text("defaultConfiguration", "level"), "medium")
    if tool == "ruff" and by_level == "high":
        # It calls every result an error, down to an unused import.
        by_level = "medium" if cwe else "low"
    precision = own.text("properties", "issue_confidence") or rule.text("properties", "precision")
    return Finding(
        id="",
        agent="security" if is_security else "pattern",
        rule=imported_rule(tool, result.rule_id),
        severity=score or by_level,
        confidence=_PRECISIONS.get(precision.lower(), _USUAL_CONFIDENCE),
        cwe=cwe,
        owasp=SUPPLY_CHAIN if is_dependency else next(filter(None, map(category_of, cwes)), None),
        message=sentence(message),
        fix=f"{sentence(fix)} {f'See {link}' if link else ''}".strip() or "See the scanner's page on this rule.",
        trace=list(dict.fromkeys([*(step for step in trace if step != place), place])),
        sources=[],
        tools=[tool],
        **place.model_dump(),
    )


def sentence(text: str) -> str:
    short = textwrap.shorten(text[: 10 * _MOST_CHARACTERS], _MOST_CHARACTERS, placeholder=" …")
    return f"{short}." if short and not short.endswith((".", "!", "?", "…")) else short


def _cwes(tool: str, result: Result, tags: list[str]) -> list[int]:
    taxa = [*result.own.items("taxa"), *(entry.at("target") for entry in result.rule.items("relationships"))]
    names = [*tags, *(f"{entry.text('toolComponent', 'name')} {entry.text('id')}" for entry in taxa)]
    names += [entry.text() for entry in result.rule.items("properties", "cwe")]
    implied = [_RUFF[result.rule_id]] if tool == "ruff" and result.rule_id in _RUFF else []
    return [int(number) for name in names for number in _CWE.findall(name)] + implied


def _score(result: Result) -> Severity | None:
    """A score of 0 stands for an unknown one."""
    for entry in (result.own, result.rule):
        value = str(entry.at("properties", "security-severity").value).lower()
        with suppress(ValueError, StopIteration):
            return next(
                name for least, name in _SCORES if value == name or (value[:1].isdigit() and float(value) >= least)
            )
    return None


def _title(result: Result) -> str:
    """The rule in words that hold nothing from the code. Trivy's full description is the line that matched."""
    short = result.rule.text("shortDescription", "text")
    if short.strip() and "{" not in short and result.rule_id not in short:
        return short
    name = result.rule.text("name") or result.rule.text("properties", "name") or result.rule_id
    return re.sub(r"[-_]", " ", name.rpartition(".")[2]).capitalize()


def _about_package(result: Result, package: Package) -> tuple[str, str]:
    advisory = match[0] if (match := ADVISORY.search(result.rule_id)) else result.rule_id
    title = _advisory_title(result.rule, advisory)
    subject = f"{code(package.name)} {package.version}".strip()
    versions = fixed_versions(result, package)
    fix = f"Upgrade it. Fixed in {versions}" if versions else "The scanner names no version that fixes it"
    return f"{subject} has {advisory}: {title}" if title else f"{subject} has {advisory}", fix


def _advisory_title(rule: Json, advisory: str) -> str:
    """Grype's short description only repeats the advisory and the package."""
    short = rule.text("shortDescription", "text").removeprefix(f"{advisory}: ")
    return short if short and advisory not in short else rule.text("fullDescription", "text").partition(". ")[0]

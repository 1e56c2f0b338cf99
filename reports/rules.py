"""The rules and the packs in force."""

from fnmatch import fnmatchcase
from itertools import groupby

from ..agents.core.findings import Rule
from ..agents.core.owasp import category_of
from ..codebase.libraries.in_force import PackInForce
from ..config.settings import AuditSettings
from ..config.wording import code, counted, listed
from .outline import Item, Outline, Section


def rules_outline(rules: list[Rule], packs: list[PackInForce]) -> Outline:
    sections = [
        Section(agent.title(), [], rows=[(rule.id, rule.severity, rule.title) for rule in own])
        for agent, own in groupby(rules, lambda rule: rule.agent)
    ]
    rows = [(pack.name, pack.language, ", ".join(pack.sections) or "only its name", pack.path or "") for pack in packs]
    footer = "Other built-in packs hold wherever their library is imported. `hybridflow rules ID` explains a rule."
    headline = f"{counted(len(rules), 'rule')}, and {counted(len(packs), 'pack')} for this repository."
    return Outline(headline, [], [*sections, Section("Packs", [], rows=rows)], [Item(footer, tone="quiet")])


def rule_outline(rule: Rule, settings: AuditSettings) -> Outline:
    labels = [rule.agent.title(), rule.severity, f"CWE-{rule.cwe}" if rule.cwe else "", category_of(rule.cwe) or ""]
    overrides = [
        Item(f"{override.severity.capitalize()} in {listed(map(code, override.paths)) or 'all files'}.")
        for override in settings.overrides
        if not override.rules or any(fnmatchcase(rule.id, named) for named in override.rules)
    ]
    silence = Item(f"Put `hybridflow: ignore[{rule.id}]` and a reason in a comment on the line.")
    sections = [
        Section("The fix", [Item(rule.fix)]),
        Section("In this repository", overrides),
        Section("To silence one finding", [silence]),
    ]
    return Outline(f"{code(rule.id)}: {rule.title}", [Item(", ".join(filter(None, labels)), tone="quiet")], sections)

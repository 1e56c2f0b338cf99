"""Every rule, by its id, and the ids of other scanners' rules."""

import re

from .core.findings import Rule
from .registry import REGISTRY

RULES: dict[str, Rule] = {rule.id: rule for agent in REGISTRY.values() for rule in agent.rules}


def imported_rule(tool: str, rule: str) -> str:
    """Such as `bandit/B608`. Baselines hold these. Semgrep's name changes with the licence, which is left out."""
    prefix = re.sub(r"\W+", "-", re.sub(r" (oss|pro)$", "", tool.lower())).strip("-")
    return f"{prefix or 'scanner'}/{'-'.join(rule.split())[:200]}"


def tool_of(rule: str) -> str:
    """What stands before the slash of an imported rule. Empty for one of ours."""
    return rule.partition("/")[0] if "/" in rule else ""

"""Every rule, by its id."""

from . import departures, performance
from .findings import Rule
from .security import catalogue

RULES: dict[str, Rule] = {rule.id: rule for rule in (*catalogue.RULES, *performance.RULES, *departures.RULES)}

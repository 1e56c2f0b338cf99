"""`rules`."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from ..agents.rules import RULES
from ..cache.git import find_root
from ..codebase.codebase import Codebase
from ..codebase.libraries.in_force import packs_in_force
from ..config.errors import InputError, suggest
from ..config.home import Home
from ..config.settings import Settings
from ..reports.rules import rule_outline, rules_outline
from .options import Format, Repo
from .terminal import print_json, print_outline


def rules(
    rule: Annotated[str | None, Parameter(help="The id of a rule to explain, such as sql-injection.")] = None,
    /,
    *,
    repo: Repo = None,
    format: Format = "text",
) -> None:
    """List the rules and the library packs in force, or explain one rule."""
    if rule is not None and rule not in RULES:
        raise InputError(f"There is no rule called {rule!r}. {suggest(rule.lower(), RULES)}")
    root, home = find_root(repo), Home.locate()
    settings = Settings.load(home, root)
    codebase = Codebase.open(root, home, settings)
    shown, packs = [RULES[rule]] if rule else list(RULES.values()), packs_in_force(codebase, codebase.packs)
    if format == "json":
        print_json({"rules": list(map(asdict, shown)), "packs": [pack.model_dump() for pack in packs]})
    else:
        print_outline(rule_outline(RULES[rule], settings.audit) if rule else rules_outline(shown, packs))

"""Pattern: a repository's conventions, learned by counting, and the code that departs from them."""

from ...codebase.syntax.usage import USAGE
from ..core.agent import Agent, Auditor
from . import audit, catalogue, delegation, departures
from .agent import pattern
from .marks import MARKS
from .new_files import check_new_files

AGENT = Agent(
    pattern,
    reads=("source", "test"),
    reads_all_tests=True,
    rules=(*departures.RULES, *delegation.RULES, *catalogue.RETIRED),
    auditor=Auditor(audit.scan, analyses=(MARKS, USAGE), also_reads=audit.also_reads),
    check_step=check_new_files,
    model_question="notes",
    follows_up="conflicts",
)

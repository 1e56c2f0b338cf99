"""Performance: queries that multiply with the rows, and other wasted memory, work and waiting."""

from ..core.agent import Agent, Auditor
from ..core.cross_checks import against_findings
from . import audit
from .agent import ANALYSES, examine, performance
from .rules import RULES

__all__ = ["AGENT", "ANALYSES", "RULES", "examine"]

AGENT = Agent(
    performance,
    reads=("source", "template"),
    rules=RULES,
    auditor=Auditor(audit.scan, analyses=ANALYSES, also_reads=audit.also_reads, priority=1),
    check_step=against_findings,
    model_question="findings",
    follows_up="leads",
)

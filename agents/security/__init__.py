"""Security: faults that a caller can use, each with the path that leads to it."""

from ...codebase.syntax.usage import USAGE
from ...codebase.web.models import DECLARED
from ..core.agent import Agent, Auditor
from ..core.cross_checks import against_findings
from . import audit
from .agent import RULES, examine, security
from .tracing import FLOWS

__all__ = ["AGENT", "RULES", "examine"]

AGENT = Agent(
    security,
    reads=("source", "template"),
    rules=RULES,
    auditor=Auditor(audit.scan, analyses=(FLOWS, USAGE, DECLARED), also_reads=audit.also_reads, priority=2),
    check_step=against_findings,
    model_question="findings",
    follows_up="leads",
    is_slow=True,
)

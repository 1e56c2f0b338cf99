"""What hybridflow calls its things on a Prefect server. Stored deployments depend on these, so they do not change."""

from ...cache.keys import content_hash

POOL = "hybridflow"
AUDIT_QUEUE, RESEARCH_QUEUE = "audits", "research"
AUDIT_ENTRY = "hybridflow.flows.deployed.scheduled_audit"
ASK_FLOW, ASK_ENTRY = "ask", "hybridflow.flows.deployed.ask"
NEW_FINDINGS = "hybridflow.audit.new-findings"
# Tags: on every scheduled audit, on one that cron started (Prefect sets it), and on one from `schedule run`.
SCHEDULED, BY_CRON, ON_REQUEST = "scheduled-audit", "auto-scheduled", "on-request"


def schedule_tag(name: str) -> str:
    return f"schedule:{name}"


def record_key(schedule: str, location: str) -> str:
    return f"hybridflow-record-{_digest(schedule, location)}"


def secret_name(schedule: str, location: str) -> str:
    return f"hybridflow-git-{_digest(schedule, location)}"


def _digest(schedule: str, location: str) -> str:
    return content_hash(f"{schedule}\0{location}".encode(errors="replace"))[:20]

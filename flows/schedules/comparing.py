"""What a scheduled audit remembers on the server, and how it tells others that something is new."""

import uuid
from datetime import UTC, datetime

from ...agents.audit.composing import Earlier
from ...agents.audit.results import Audit, Comparison, Known
from ...config.settings import SEVERITIES
from ...reports.outline import printable
from ...routing.router import Document
from ..engine import artifacts
from ..engine.server import Server
from . import names

_FINDINGS_IN_AN_EVENT = 10


class Record(Document):
    """The findings of a schedule's last complete audit of one repository."""

    at: datetime
    branch: str | None = None
    findings: list[Known]


def last_audit(server: Server, schedule: str, location: str) -> list[Earlier]:
    """Empty before the first."""
    return [
        Earlier(
            Comparison(
                kind="schedule",
                against=f"{record.at:%Y-%m-%d %H:%M} UTC" + (f" on `{record.branch}`" if record.branch else ""),
            ),
            record.findings,
        )
        for record in artifacts.latest(server, names.record_key(schedule, location), Record)
    ]


def remember(server: Server, schedule: str, location: str, record: Record) -> None:
    description = f"What the schedule `{schedule}` last found in one repository. Without it, all findings are new."
    artifacts.replace(server, names.record_key(schedule, location), record, description)


def announce(server: Server, run_id: str, schedule: str, audit: Audit) -> None:
    gravest = max((finding.severity for finding in audit.findings), key=SEVERITIES.index)
    fields = {"id", "rule", "severity", "path", "line", "message"}
    event = {
        "id": str(uuid.uuid4()),
        "occurred": datetime.now(UTC).isoformat(),
        "event": names.NEW_FINDINGS,
        "resource": {
            "prefect.resource.id": f"hybridflow.schedule.{schedule}",
            "prefect.resource.name": schedule,
            "hybridflow.repository": printable(audit.repository),
            "hybridflow.severity": gravest,
        },
        "related": [{"prefect.resource.id": f"prefect.flow-run.{run_id}", "prefect.resource.role": "flow-run"}],
        "payload": {
            "schema": 1,
            "schedule": schedule,
            "repository": printable(audit.repository),
            "summary": audit.summary,
            "run_url": audit.run_url,
            "new": len(audit.findings),
            "fixed": len(audit.fixed),
            "remaining": len(audit.remaining),
            "findings": [finding.model_dump(include=fields) for finding in audit.findings[:_FINDINGS_IN_AN_EVENT]],
        },
    }
    server.call("/events", [event])


def skip_overdue(server: Server, run_id: str) -> None:
    """After downtime every missed run is due at once. This one stands for them all."""
    deployment = server.call(f"/flow_runs/{run_id}")["deployment_id"]
    if not deployment:
        return
    overdue = {
        "deployment_id": {"any_": [deployment]},
        "tags": {"all_": [names.BY_CRON]},
        "state": {"type": {"any_": ["SCHEDULED"]}},
        "expected_start_time": {"before_": datetime.now(UTC).isoformat()},
    }
    state = {"type": "CANCELLED", "name": "Skipped", "message": "One run catches up for all that were missed."}
    for run in list(server.every("/flow_runs/filter", {"flow_runs": overdue})):
        server.call(f"/flow_runs/{run['id']}/set_state", {"state": state})

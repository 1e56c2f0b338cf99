"""When a schedule last stored its record of a repository.

Prefect Cloud deletes old artifacts and runs, and keeps variables. So a variable tells a lost record from a first audit.
"""

from datetime import datetime
from http import HTTPStatus

from ...agents.audit.results import Audit
from ..engine.server import Server, ServerRefused
from . import names


def mark(server: Server, schedule: str, location: str, at: datetime) -> None:
    name, value = _name(schedule, location), f"{at:%Y-%m-%d %H:%M} UTC"
    try:
        server.call(f"/variables/name/{name}", {"value": value}, method="PATCH")
    except ServerRefused as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        server.call("/variables/", {"name": name, "value": value})


def last_mark(server: Server, schedule: str, location: str) -> str | None:
    found = server.call("/variables/filter", {"variables": {"name": {"any_": [_name(schedule, location)]}}})
    return str(found[0]["value"]) if found else None


def without_record(audit: Audit, marked: str) -> Audit:
    """The summary says it too, because that is all that `runs` and a notification show."""
    summary = f"{audit.summary} Not compared: the record of {marked} is gone from the server."
    note = (
        "These findings may be old ones, and fixed ones cannot be named. The record is an artifact, which Prefect "
        "Cloud deletes when its retention period ends. Run the schedule more often than that."
    )
    return audit.model_copy(update={"summary": summary, "notes": [*audit.notes, note]})


def _name(schedule: str, location: str) -> str:
    return names.record_key(schedule, location).replace("-", "_")

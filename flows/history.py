"""Past runs, as the server has them."""

import re
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import count, islice
from typing import Any

from pydantic import BaseModel

from ..codebase.syntax.parsed import Progress
from ..config.errors import InputError
from . import naming
from .engine.server import Server
from .schedules import names

_ENDED = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
_POLL_SECONDS = 0.5
_POLLS_PER_CHECK = 10
_SEARCHED_FOR_A_PREFIX = 2000
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Run(BaseModel):
    id: str
    name: str
    flow: str
    state: str
    message: str | None
    started: datetime | None
    seconds: float
    schedule: str | None
    repository: str | None
    url: str


def recent(server: Server | None, limit: int, schedule: str | None = None) -> list[Run]:
    """Newest first. Runs that are not due yet are no history."""
    if server is None:
        return []
    tags = [naming.TAG, *([names.schedule_tag(schedule)] if schedule else [])]
    condition = {"tags": {"all_": tags}, "expected_start_time": {"before_": datetime.now(UTC).isoformat()}}
    found = server.every("/flow_runs/filter", {"flow_runs": condition, "sort": "START_TIME_DESC"}, limit)
    return _runs(server, islice(found, limit))


def find(server: Server | None, given: str) -> Run:
    """`given` is an id, the start of one, or the run's address in the UI."""
    wanted = given.partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    if server and _ID.fullmatch(wanted):
        found = by_id(server, [wanted])
    else:
        found = [run for run in recent(server, _SEARCHED_FOR_A_PREFIX) if wanted and run.id.startswith(wanted)]
    if len(found) != 1:
        problem = f"{len(found)} runs begin with {given!r}" if found else f"There is no run {given!r}"
        raise InputError(f"{problem}. `hybridflow runs` lists their ids.")
    return found[0]


def wait_for(server: Server, ids: list[str], progress: Progress, obstacle: Callable[[], str | None]) -> str | None:
    """Wait until the runs have ended, or until `obstacle` says why they will not. Return what it said."""
    condition = {"flow_runs": {"id": {"any_": ids}, "state": {"type": {"not_any_": _ENDED}}}}
    for poll in count():
        if not (left := server.call("/flow_runs/count", condition)):
            break
        if poll % _POLLS_PER_CHECK == 0 and (reason := obstacle()):
            return reason
        progress(f"Waiting for {left} of {len(ids)} audits")
        time.sleep(_POLL_SECONDS)
    return None


def by_id(server: Server, ids: list[str]) -> list[Run]:
    return _runs(server, server.every("/flow_runs/filter", {"flow_runs": {"id": {"any_": ids}}, "sort": "NAME_ASC"}))


def _runs(server: Server, found: Iterable[dict[str, Any]]) -> list[Run]:
    runs = list(found)
    query = {"flows": {"id": {"any_": sorted({run["flow_id"] for run in runs})}}}
    flows = {flow["id"]: flow["name"] for flow in server.every("/flows/filter", query)}
    return [
        Run(
            id=run["id"],
            name=run["name"],
            flow=flows.get(run["flow_id"], ""),
            # It waits for an answer, whether or not it has kept its process.
            state="Paused" if run["state_type"] == "PAUSED" else run["state_name"] or "",
            message=run["state"] and run["state"]["message"],
            started=run["start_time"] or run["expected_start_time"],
            seconds=round(run["estimated_run_time"], 1),
            schedule=run["parameters"].get("schedule"),
            repository=run["parameters"].get("repository"),
            url=server.run_url(run["id"]),
        )
        for run in runs
    ]

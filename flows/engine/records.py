"""Putting answers that needed no flow in the UI, now or when the engine next starts."""

import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import Timeout
from pydantic import ValidationError

from ...agents.results import Brief
from ...config.errors import EngineError
from ...config.home import Home, private_folder, write_atomically
from ...reports.brief import artifact_markdown
from ...routing.router import Document
from .. import naming
from . import artifacts
from .control import Engine
from .server import Server, ServerRefused

# Someone who never needs the engine should not fill their disk with records for it.
MAX_WAITING = 500


class Record(Document):
    id: str
    at: datetime
    flow: str
    name: str
    state: str
    tags: list[str]
    parameters: dict[str, str]
    brief: Brief


def record(brief: Brief, root: Path, home: Home) -> None:
    """The answer has been given by now, so failing to record it is no error."""
    entry = Record(
        id=uuid.uuid4().hex,
        at=datetime.now(UTC),
        flow=f"ask-{brief.route.path}",
        name=naming.run_name(brief.prompt),
        state="Cached" if brief.cached else "Completed" if brief.complete else "Incomplete",
        tags=naming.run_tags(f"path:{brief.route.path}", brief.repository, brief.branch) + ["cached"] * brief.cached,
        parameters=naming.parameters(brief.prompt, root),
        brief=brief,
    )
    with suppress(EngineError, OSError):
        if theirs := Server.from_environment():
            _send(entry, theirs)
            return
        engine = Engine(home)
        private_folder(engine.folder)
        folder = private_folder(engine.folder / "waiting")
        write_atomically(folder / f"{time.time_ns()}-{entry.id}.json", entry.model_dump_json())
        for oldest in sorted(folder.glob("*.json"))[:-MAX_WAITING]:
            oldest.unlink(missing_ok=True)
        if server := engine.running():
            send_waiting(engine, server)


def send_waiting(engine: Engine, server: Server, *, wait: bool = False) -> None:
    """When another process is at it, leave it to that one, or with `wait`, see it finished."""
    with suppress(Timeout), engine.lock("waiting").acquire(blocking=wait):
        for path in sorted(engine.folder.glob("waiting/*.json")):
            try:
                _send(Record.model_validate_json(path.read_bytes()), server)
                path.unlink(missing_ok=True)
            except FileNotFoundError:
                continue
            except (ValidationError, ServerRefused) as error:
                if isinstance(error, ServerRefused) and error.status != 422:
                    raise
                path.replace(path.with_suffix(".rejected"))


def _send(entry: Record, server: Server) -> None:
    state = {"type": "FAILED" if entry.state == "Incomplete" else "COMPLETED", "name": entry.state}
    run = server.call(
        "/flow_runs/",
        {
            "flow_id": server.call("/flows/", {"name": entry.flow})["id"],
            "name": entry.name,
            "tags": entry.tags,
            "parameters": entry.parameters,
            "idempotency_key": entry.id,
            "state": state | {"message": f"Answered at {entry.at:%Y-%m-%d %H:%M:%S} UTC, without a flow."},
        },
    )
    artifacts.attach(server, run["id"], "brief", artifact_markdown(entry.brief), artifacts.Outcome(brief=entry.brief))

"""Sending the records of answers to a server."""

from contextlib import suppress

from filelock import Timeout
from pydantic import ValidationError

from ...reports.brief import artifact_markdown
from . import artifacts
from .control import Engine
from .record import AnswerRecord
from .server import Server, ServerRefused


def send_waiting(engine: Engine, server: Server, *, wait: bool = False) -> None:
    """When another process is at it, leave it to that one, or with `wait`, see it finished."""
    with suppress(Timeout), engine.lock("waiting").acquire(blocking=wait):
        for path in sorted(engine.folder.glob("waiting/*.json")):
            try:
                send(AnswerRecord.model_validate_json(path.read_bytes()), server)
                path.unlink(missing_ok=True)
            except FileNotFoundError:
                continue
            except (ValidationError, ServerRefused) as error:
                if isinstance(error, ServerRefused) and error.status != 422:
                    raise
                path.replace(path.with_suffix(".rejected"))


def send(entry: AnswerRecord, server: Server) -> None:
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

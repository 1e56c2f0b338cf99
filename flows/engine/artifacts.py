"""Documents that are kept on the Prefect server, where every worker and every later version can read them."""

import json
from typing import Any, TypeVar

from pydantic import ValidationError

from ...agents.audit.results import Audit
from ...agents.core.results import Brief
from ...config.documents import is_later
from ...config.errors import StorageError
from ...routing.router import Document
from .server import Server

Stored = TypeVar("Stored", bound=Document)

_TYPE = "result"
_SECONDS = 120.0


class Outcome(Document):
    """What a run came to."""

    brief: Brief | None = None
    audit: Audit | None = None


def attach(server: Server, run_id: str, key: str, markdown: str, outcome: Outcome) -> None:
    """Give a run its result twice: for people in the UI, and whole for `runs show`."""
    _post(server, outcome, flow_run_id=run_id, description="The result as JSON, for `hybridflow runs show`.")
    server.call(
        "/artifacts/", {"key": key, "type": "markdown", "data": markdown, "flow_run_id": run_id}, timeout=_SECONDS
    )


def outcome_of(server: Server, run_id: str) -> Outcome:
    found = _find(server, {"flow_run_id": {"any_": [run_id]}}, 1)
    return _read(found[0], Outcome) if found else Outcome()


def add(server: Server, key: str, document: Document, description: str) -> None:
    """It belongs to no run, so deleting old runs leaves it alone."""
    _post(server, document, key=key, description=description)


def replace(server: Server, key: str, document: Document, description: str) -> None:
    """The old one goes only when the new one is safe."""
    older = _find(server, {"key": {"any_": [key]}}, 10)
    add(server, key, document, description)
    for artifact in older:
        server.call(f"/artifacts/{artifact['id']}", method="DELETE")


def latest(server: Server, key: str, model: type[Stored], most: int = 1) -> list[Stored]:
    """Newest first."""
    return [_read(artifact, model) for artifact in _find(server, {"key": {"any_": [key]}}, most)]


def _post(server: Server, document: Document, **fields: str) -> None:
    # As text, because PostgreSQL's JSON cannot hold every character that a source line can.
    server.call("/artifacts/", {"type": _TYPE, "data": document.model_dump_json(), **fields}, timeout=_SECONDS)


def _find(server: Server, condition: dict[str, object], most: int) -> list[dict[str, Any]]:
    query = {"artifacts": condition | {"type": {"any_": [_TYPE]}}, "sort": "CREATED_DESC", "limit": most}
    return server.call("/artifacts/filter", query, timeout=_SECONDS)


def _read(artifact: dict[str, Any], model: type[Stored]) -> Stored:
    data = artifact["data"]
    try:
        return model.model_validate_json(data if isinstance(data, str) else json.dumps(data))
    except ValidationError as error:
        is_newer = any(problem["loc"] == ("schema",) and is_later(problem["input"]) for problem in error.errors())
        fix = "A newer hybridflow wrote it. Upgrade this one." if is_newer else "Delete it in the UI to start afresh."
        raise StorageError(f"The artifact {artifact['key'] or artifact['id']} cannot be read. {fix}") from error

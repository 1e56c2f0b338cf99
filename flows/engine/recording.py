"""Answers that needed no flow. Each is left as a file, which the engine puts in the UI as soon as it can."""

import os
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ...agents.core.results import Brief
from ...config.errors import HybridflowError
from ...config.home import Home, private_folder, write_atomically
from .. import naming
from .record import AnswerRecord

# Someone who never needs the engine should not fill their disk with records for it.
MAX_WAITING = 500


def record(brief: Brief, root: Path, home: Home) -> None:
    """The answer has been given by now, so failing to record it is no error."""
    tags = naming.run_tags(f"path:{brief.route.path}", brief.repository, brief.branch)
    entry = AnswerRecord(
        id=uuid.uuid4().hex,
        at=datetime.now(UTC),
        flow=f"ask-{brief.route.path}",
        name=naming.run_name(brief.prompt),
        state="Cached" if brief.cached else "Completed" if brief.complete else "Incomplete",
        tags=[*tags, "cached"] if brief.cached else tags,
        parameters=naming.parameters(brief.prompt, root),
        brief=brief,
    )
    with suppress(HybridflowError, OSError):
        if os.environ.get("PREFECT_API_URL", "").strip():
            from .remote import Remote
            from .sending import send

            if theirs := Remote.from_environment():
                send(entry, theirs)
            return
        private_folder(home.engine)
        folder = private_folder(home.engine / "waiting")
        write_atomically(folder / f"{time.time_ns()}-{entry.id}.json", entry.model_dump_json(), is_precious=False)
        for oldest in sorted(folder.glob("*.json"))[:-MAX_WAITING]:
            oldest.unlink(missing_ok=True)

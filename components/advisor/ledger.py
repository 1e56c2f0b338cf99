"""What was found, suggested, accepted and dismissed in a repository."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ...config.documents import check_schema
from ...config.home import aside, write_atomically
from ...routing.router import Document
from . import history
from .results import Suggestion

FILE = "ledger.json"


class LedgerEntry(BaseModel):
    name: str
    state: Literal["detected", "issued", "accepted", "dismissed"] = "detected"
    # The last that was shown, so that accepting it needs no transcripts.
    suggestion: Suggestion | None = None


class Ledger(Document):
    # By each pattern's key.
    records: dict[str, LedgerEntry] = {}


@contextmanager
def opened(folder: Path, notes: list[str]) -> Generator[Ledger]:
    """Changes are stored unless the block fails. A damaged file is set aside, with a note."""
    path, ledger = folder / FILE, Ledger()
    with history.lock(folder):
        if path.exists():
            try:
                ledger = Ledger.model_validate_json(path.read_bytes())
            except ValidationError as error:
                if (first := error.errors()[0])["loc"] == ("schema",):
                    check_schema(first["input"], path)
                moved = path.replace(aside(path))
                notes.append(f"The advisor's records were damaged, and were set aside as {moved}.")
        before = ledger.model_dump()
        yield ledger
        if ledger.model_dump() != before:
            write_atomically(path, json.dumps(ledger.model_dump(), indent=1) + "\n")

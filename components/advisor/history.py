"""The prompts that hybridflow was given in a repository, kept on this machine for the advisor."""

import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ...cache.keys import content_hash
from ...codebase.files.secrets import masked
from ...config.errors import StorageError
from ...config.home import Home, aside, private_folder, write_atomically
from ...config.text import decode
from .events import HISTORY, MOST_CHARACTERS, Event, Place, Session

KEPT = 500
FILE = "history.jsonl"
# The same words again within this time are a second try, or the hook and a tool seeing one prompt.
_RETRY = timedelta(minutes=10)
# A longer pause begins another session.
_PAUSE = timedelta(hours=1)
_LOCK_SECONDS = 1


class Entry(NamedTuple):
    line: int
    at: datetime
    prompt: str
    # The assistant's name for its session, where the hook saw the prompt.
    session: str


def folder_of(home: Home, root: Path) -> Path:
    return home.data / "advisor" / content_hash(bytes(root))


def lock(folder: Path, seconds: float = -1) -> FileLock:
    private_folder(folder.parent)
    return FileLock(private_folder(folder).with_suffix(".lock"), timeout=seconds)


def add(folder: Path, prompt: str, session: str = "") -> None:
    """Someone is waiting for an answer, so a history that cannot be written is no error."""
    now, text = datetime.now(UTC), masked(prompt[: 2 * MOST_CHARACTERS]).text[:MOST_CHARACTERS]
    with suppress(OSError, StorageError), lock(folder, _LOCK_SECONDS):
        lines = _lines(folder)
        if not all(map(_is_whole, lines)):
            shutil.copy(folder / FILE, aside(folder / FILE))
            lines = list(filter(_is_whole, lines))
            write_atomically(folder / FILE, "".join(f"{line}\n" for line in lines))
        last = _entry(0, lines[-1]) if lines else None
        if not (last and last.prompt == text and now - last.at < _RETRY):
            row = json.dumps({"schema": 1, "at": now.isoformat(timespec="seconds"), "prompt": text, "session": session})
            write_atomically(folder / FILE, "".join(f"{line}\n" for line in [*lines, row][-KEPT:]))


def read(folder: Path) -> tuple[list[Entry], int]:
    """Return the entries, and how many lines could not be read as one."""
    entries = [_entry(number, line) for number, line in enumerate(_lines(folder), start=1)]
    return [entry for entry in entries if entry], entries.count(None)


def sessions(entries: list[Entry]) -> list[Session]:
    found: list[Session] = []
    for before, entry in zip([None, *entries], entries, strict=False):
        if before is None or entry.at - before.at > _PAUSE:
            found.append([])
        is_command = entry.prompt.startswith("/") and "/" not in entry.prompt.split()[0][1:]
        place = Place(HISTORY, entry.line, entry.at.isoformat())
        # These turns are negative, so that they cannot clash with a transcript's.
        if is_command:
            found[-1].append(Event("skill", entry.prompt, place, -entry.line))
        found[-1].append(Event("prompt", entry.prompt, place, -entry.line))
    return found


def _lines(folder: Path) -> list[str]:
    try:
        data = (folder / FILE).read_bytes()
    except FileNotFoundError:
        return []
    return (decode(data) or data.decode(errors="replace")).splitlines()


def _is_whole(line: str) -> bool:
    """Whether a line is undamaged. One that a later version wrote is, although `_entry` cannot read it."""
    try:
        return not line.strip() or isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _entry(number: int, line: str) -> Entry | None:
    try:
        row = json.loads(line)
        at = datetime.fromisoformat(row["at"]).astimezone(UTC)
        return Entry(number, at, str(row["prompt"]), str(row["session"])) if row["schema"] == 1 else None
    except (ValueError, KeyError, TypeError):
        return None

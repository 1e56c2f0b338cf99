"""The check of the engine's database before Prefect opens it."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

_FILE = "prefect.db"


def set_aside_if_damaged(folder: Path) -> Path | None:
    """Return the folder to which the database and its journal went. Prefect then begins a new one."""
    if not (folder / _FILE).is_file() or _is_sound(folder / _FILE):
        return None
    moved = folder / f"damaged-{time.time_ns()}"
    moved.mkdir()
    # The database goes last, since an old journal beside a new one would damage that too.
    for path in sorted(folder.glob(f"{_FILE}*"), reverse=True):
        path.replace(moved / path.name)
    return moved


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute("pragma quick_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        # A full disk or a lock is no damage, and Prefect will name it.
        return not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))

"""A repository's files with their stamps. It is quick to import, so that it can start before the rest."""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import git
from .working_tree import list_files


class Listing(NamedTuple):
    paths: list[str]
    # For each path. Empty for one that is gone, cannot be reached or is behind a link.
    stamps: list[str]
    # Files and folders that are not among the paths, each with the reason.
    unread: dict[str, str]
    branch: str | None
    commit: str | None
    shallow_boundary: str


_begun: dict[Path, Callable[[], Listing]] = {}


def stamp_of(status: os.stat_result) -> str:
    """The change time catches an edit that restores size and modification time. Windows has none."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def link_test(root: Path) -> Callable[[str], bool]:
    """Return a test of whether a path leads through a link to a folder."""

    @cache
    def is_linked(folder: str) -> bool:
        return bool(folder) and (is_linked(folder.rpartition("/")[0]) or os.path.islink(f"{root}/{folder}"))  # noqa: PTH114

    return lambda path: is_linked(path.rpartition("/")[0])


def list_repository(root: Path) -> Listing:
    return _begun.pop(root)() if root in _begun else _list(root)


def _list(root: Path) -> Listing:
    (paths, unread), is_behind_a_link, top = list_files(root), link_test(root), f"{root}/"

    def stamp(path: str) -> str:
        try:
            return "" if is_behind_a_link(path) else stamp_of(os.lstat(top + path))
        except OSError:
            return ""

    return Listing(paths, list(map(stamp, paths)), unread, *git.head(root), git.shallow_boundary(root))


def list_ahead(root: Path) -> None:
    """Start on another core what the next `list_repository` returns. A thread would fight for the interpreter.

    It forks, so it is only for a process whose other threads hold no lock.
    """
    if not hasattr(os, "fork"):
        return
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            # Whoever reads the parent's output must not have to wait for this process.
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            os.close(reading)
            with open(writing, "wb") as pipe:  # noqa: PTH123
                pipe.write(marshal.dumps(tuple(_list(root))))
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> Listing:
        with open(reading, "rb") as pipe:  # noqa: PTH123
            data = pipe.read()
        os.waitpid(child, 0)
        with suppress(EOFError, ValueError):
            return Listing(*marshal.loads(data))
        # Whatever went wrong there goes wrong here again, with its message.
        return _list(root)

    _begun[root] = result

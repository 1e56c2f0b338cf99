"""A repository's files with their stamps."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import git
from .working_tree import list_files

STAMP_PARTS = 4


class Listing(NamedTuple):
    paths: list[str]
    # For each path. Empty for one that is gone, cannot be reached or is behind a link.
    stamps: list[str]
    # Files and folders that are not among the paths, each with the reason.
    unread: dict[str, str]
    branch: str | None
    commit: str | None
    shallow_boundary: str


def stamp_of(status: os.stat_result) -> str:
    """The change time catches an edit that restores size and modification time. Windows has none."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def link_test(root: Path) -> Callable[[str], bool]:
    """Return a test of whether a path leads through a link to a folder."""

    @cache
    def is_linked(folder: str) -> bool:
        return bool(folder) and (is_linked(folder.rpartition("/")[0]) or os.path.islink(f"{root}/{folder}"))  # noqa: PTH114

    return lambda path: is_linked(path.rpartition("/")[0])


def list_repository(root: Path, expected: Iterable[str] = ()) -> Listing:
    """The `expected` paths, such as those of the last time, are looked at while git is still listing."""
    is_behind_a_link, top = link_test(root), f"{root}/"

    def stamp(path: str) -> str:
        try:
            return "" if is_behind_a_link(path) else stamp_of(os.lstat(top + path))
        except OSError:
            return ""

    with ThreadPoolExecutor() as beside:
        listed, head = beside.submit(list_files, root), beside.submit(git.head, root)
        boundary = beside.submit(git.shallow_boundary, root)
        early = {path: stamp(path) for path in expected}
    paths, unread = listed.result()
    stamps = [early.get(path) or stamp(path) for path in paths]
    return Listing(paths, stamps, unread, *head.result(), boundary.result())

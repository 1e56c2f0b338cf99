"""Which files make up a repository, and which of its parts are not there to read."""

import os
import tempfile
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..config.errors import InputError
from . import git

SPARSE = "outside the sparse checkout"
NOT_CHECKED_OUT = "a submodule that is not checked out"
OTHER_CHECKOUT = "another checkout"
CLOSED = "the folder cannot be read"
# Tools' folders, which people leave untracked whether or not they remembered to ignore them.
_NEVER_SOURCE = ("node_modules/", ".venv/", "venv/", "__pycache__/", ".tox/", ".mypy_cache/", ".pytest_cache/")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in _NEVER_SOURCE))
# How `ls-files -t` marks a file that git does not expect on disk.
_SKIP_WORKTREE = "S"


class Files(NamedTuple):
    paths: list[str]
    # The reason for each file or folder that is left unread. A folder ends in a slash.
    unread: dict[str, str]


def list_files(root: Path) -> Files:
    """The tracked paths and the untracked ones that are not ignored, with those of submodules."""
    if not git.is_repository(root):
        return _in_plain_folder(root)
    with ThreadPoolExecutor(1) as beside:
        walking = beside.submit(git.run, root, *_UNTRACKED)
        staged = _output(root, git.run(root, "ls-files", "-z", "--stage", "-t"))
    if not staged:
        # A folder that its surrounding repository ignores was still named on purpose.
        if git.prefix(root) and git.run(root, "check-ignore", "--quiet", ".")[0] == 0:
            return _in_plain_folder(root)
        if git.head(root)[1] and not git.own_file(root, "index").exists():
            raise InputError(
                f"{root} has commits but no index, so git cannot say which files it tracks. "
                "Run `git checkout` if it was cloned without its files, and otherwise `git reset`."
            )
    # In git's order, which sorts faster than a set's.
    tracked: dict[str, None] = {}
    links: set[str] = set()
    unread = _closed(walking.result())
    for entry in staged:
        about, _, path = entry.partition("\t")
        if about.startswith(git.SUBMODULE_MODE, 2):
            links.add(path + "/")
        elif about.startswith(_SKIP_WORKTREE) and not os.path.lexists(root / path):
            unread[path] = SPARSE
        else:
            tracked[path] = None
    untracked, checkouts = _split_off_checkouts(root, _output(root, walking.result()), tracked)
    # `git add` makes a link of any checkout that it meets. Only those that `.gitmodules` names are submodules.
    submodules = links & git.submodules(root) if links else links
    present = {folder for folder in submodules if _is_checkout(root / folder)}
    unread |= dict.fromkeys(checkouts | links, OTHER_CHECKOUT) | dict.fromkeys(submodules, NOT_CHECKED_OUT)
    return _with_nested(root, Files([*tracked, *untracked], unread), present)


def folders_of(path: str) -> list[str]:
    """`a/b/c.py` and `a/b/` both give `a/` and `a/b/`."""
    return [path[: at + 1] for at, character in enumerate(path) if character == "/"]


def _in_plain_folder(root: Path) -> Files:
    """It may hold several repositories. Each is read once, however many worktrees of it are there too."""
    with tempfile.TemporaryDirectory() as scratch:
        # An empty repository elsewhere lets git apply its own ignore rules to a plain folder.
        git.run(Path(scratch), "init", "--quiet", "--bare", "--template=")
        walk = git.run(root, f"--git-dir={scratch}", "--work-tree=.", *_UNTRACKED)
    paths, checkouts = _split_off_checkouts(root, _output(root, walk), ())
    stores = {folder: git.own_file(root / folder, "objects") for folder in checkouts}
    mains = {(root / folder / ".git/objects").resolve(): folder for folder in checkouts}
    read = {folder for folder, store in stores.items() if mains.get(store, folder) == folder}
    return _with_nested(root, Files(paths, _closed(walk) | dict.fromkeys(checkouts, OTHER_CHECKOUT)), read)


def _with_nested(root: Path, outer: Files, folders: Collection[str]) -> Files:
    paths, unread = list(outer.paths), {path: why for path, why in outer.unread.items() if path not in folders}
    for folder in folders:
        inner = list_files(root / folder)
        paths += [folder + path for path in inner.paths]
        unread |= {folder + path: why for path, why in inner.unread.items()}
    return Files(sorted(paths), dict(sorted(unread.items())))


def _split_off_checkouts(root: Path, untracked: Iterable[str], tracked: Collection[str]) -> tuple[list[str], set[str]]:
    """git stops at a checkout by itself, but not at a worktree that lost its repository, as when that was moved."""

    @cache
    def is_checkout(folder: str) -> bool:
        return _is_checkout(root / folder) and not any(path.startswith(folder) for path in tracked)

    holders = {path: next(filter(is_checkout, folders_of(path)), "") for path in untracked}
    return [path for path, holder in holders.items() if not holder], set(filter(None, holders.values()))


def _is_checkout(folder: Path) -> bool:
    return git.has_dot_git(folder) and not folder.is_symlink()


def _output(root: Path, result: tuple[int, str, str]) -> list[str]:
    status, output, errors = result
    if status != 0:
        raise git.refusal(root, errors)
    return list(filter(None, output.split("\0")))


def _closed(walk: tuple[int, str, str]) -> dict[str, str]:
    named = (line.partition("could not open directory '")[2] for line in walk[2].splitlines())
    return {rest.rpartition("'")[0]: CLOSED for rest in named if rest}

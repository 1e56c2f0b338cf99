"""A repository's files as they are on disk, each with the hash of its content."""

import os
import stat
import time
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ..config.errors import InputError
from ..config.limits import MAX_FILE_BYTES, MAX_FILES
from ..config.patterns import matches
from ..config.text import decode
from ..config.version import fingerprint
from .caches import IN_REPOSITORY
from .keys import content_hash, key
from .listing import STAMP_PARTS, link_test, list_repository, stamp_of
from .store import Store
from .working_tree import CLOSED, SPARSE, folders_of

WITHHELD = "may hold secrets"
BINARY = "binary"
_SECRET_NAMES = (".env", ".netrc", ".npmrc", ".pypirc", "id_rsa", "id_ed25519")
_SECRET_SUFFIXES = (".pem", ".key", ".p12", ".pfx")
_SAMPLE_SUFFIXES = (".example", ".sample", ".template", ".dist")
# File systems round their clocks. A file this fresh could change again and keep its stamp.
_SETTLE_NANOSECONDS = 2_500_000_000
# Paths with their stamps, and their hashes or BINARY. Two long texts load far faster than thousands of entries.
_STAMPS = TypeAdapter(tuple[str, str])
_FILES_PER_CHANGE = 500


class Skipped(BaseModel):
    path: str
    reason: str
    # A lasting reason, such as being binary, is no failure. Being unreadable is one.
    lasting: bool = True
    # Of a file that was read in part: what was not, such as `a syntax error in lines 3-9`.
    parts: list[str] = []


@dataclass(frozen=True)
class Snapshot:
    root: Path
    branch: str | None
    commit: str | None
    files: dict[str, str]
    skipped: list[Skipped]
    # All that the repository has besides `files`: what is skipped, excluded or not checked out.
    unread: frozenset[str] = field(default_factory=frozenset[str])
    shallow_boundary: str = ""

    @property
    def history(self) -> tuple[str | None, str]:
        """For the key of whatever draws on earlier commits. Deepening a clone adds some and keeps the last."""
        return self.commit, self.shallow_boundary

    def is_absent(self, path: str) -> bool:
        """Whether a file may be in the repository although it is not on disk, as outside a sparse checkout."""
        return not self.unread.isdisjoint((path, *folders_of(path))) and not os.path.lexists(self.root / path)

    @cached_property
    def digest(self) -> str:
        skipped = (f"{entry.path}\0{entry.reason}" for entry in self.skipped)
        return content_hash("\0".join([*self.files, *self.files.values(), "", *skipped]).encode(errors="replace"))


def take_snapshot(root: Path, exclude: tuple[str, ...], store: Store) -> Snapshot:
    """Hash the text files of `root`. The store remembers the hashes of files that have not been touched."""
    stamps_key = key("stamps", root=str(root), version=fingerprint("cache", "config"))
    stored = store.get(stamps_key, _STAMPS) or ("", "")
    known = dict(zip(stored[0].split("\0"), stored[1].split("\0"), strict=False))
    expected = (name.rsplit(":", STAMP_PARTS)[0] for name in known)
    paths, current, unlisted, branch, commit, shallow_boundary = list_repository(root, expected)
    wanted = [
        (path, stamp)
        for path, stamp in zip(paths, current, strict=True)
        if not path.startswith(IN_REPOSITORY) and not (exclude and matches(exclude, path))
    ]
    if len(wanted) > MAX_FILES:
        raise InputError(f"{root} has {len(wanted):,} files and the limit is {MAX_FILES:,}. Give --repo a subfolder.")
    # By path and stamp. Only a file with no reason to be skipped unread is here.
    settled: dict[str, str] = {}
    files: dict[str, str] = {}
    skipped = _as_skipped(root, {path: reason for path, reason in unlisted.items() if not matches(exclude, path)})
    settled_before, is_behind_a_link = time.time_ns() - _SETTLE_NANOSECONDS, link_test(root)
    for path, stamp in wanted:
        if digest := known.get(name := f"{path}:{stamp}"):
            settled[name] = digest
        else:
            try:
                status = os.lstat(full := f"{root}/{path}")
                if reason := "behind a link" if is_behind_a_link(path) else _reason_to_skip(path, status):
                    skipped.append(Skipped(path=path.encode(errors="replace").decode(), reason=reason))
                    continue
                data = Path(full).read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                skipped.append(Skipped(path=path, reason=f"cannot be read: {error.strerror}", lasting=False))
                continue
            digest = BINARY if decode(data) is None else content_hash(data)
            if os.name == "posix" and status.st_ctime_ns < settled_before:
                settled[f"{path}:{stamp_of(status)}"] = digest
        if digest == BINARY:
            skipped.append(Skipped(path=path, reason=BINARY))
        else:
            files[path] = digest
    # An entry that is out of date matches no file, so a few changes are not worth a write.
    if len(settled.keys() - known.keys()) > len(settled) // _FILES_PER_CHANGE:
        store.put(stamps_key, ("\0".join(settled), "\0".join(settled.values())), _STAMPS, is_hot=True)
    excluded = set(paths).difference(path for path, _ in wanted) if len(wanted) < len(paths) else ()
    unread = frozenset([*unlisted, *excluded, *(entry.path for entry in skipped)])
    return Snapshot(root, branch, commit, files, skipped, unread, shallow_boundary)


def _as_skipped(root: Path, reasons: dict[str, str]) -> list[Skipped]:
    """A sparse checkout may lack most of a huge repository, so a folder that is not there stands for its files."""

    @cache
    def is_missing(folder: str) -> bool:
        return not os.path.lexists(root / folder)

    folded = {
        next(filter(is_missing, folders_of(path)), path) if reason == SPARSE else path: reason
        for path, reason in reasons.items()
    }
    return [
        Skipped(path=path.encode(errors="replace").decode(), reason=reason, lasting=reason != CLOSED)
        for path, reason in folded.items()
    ]


def _reason_to_skip(path: str, status: os.stat_result) -> str | None:
    if not path.isascii() and path.encode(errors="replace").decode() != path:
        return "its name is not UTF-8"
    if not stat.S_ISREG(status.st_mode):
        return "a link" if stat.S_ISLNK(status.st_mode) else "not a regular file"
    if status.st_size > MAX_FILE_BYTES:
        return f"over {MAX_FILE_BYTES // 1_000_000} MB"
    return WITHHELD if is_withheld(path) else None


def is_withheld(path: str) -> bool:
    """Whether a file's name says that it is there to hold secrets."""
    name = path.rpartition("/")[2]
    is_local_environment = name.startswith(".env.") and not any(suffix in name for suffix in _SAMPLE_SUFFIXES)
    return name in _SECRET_NAMES or name.endswith(_SECRET_SUFFIXES) or is_local_environment

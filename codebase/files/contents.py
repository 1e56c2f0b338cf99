"""The text of a repository's files at one moment, with its secrets masked."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from ...cache.caches import Caches
from ...cache.keys import content_hash, key
from ...cache.snapshot import WITHHELD, Snapshot
from ...config.limits import MAX_QUOTE_CHARACTERS
from ...config.text import decode
from ...config.version import fingerprint
from .evidence import Evidence
from .families import family_of
from .roles import Role, role_of
from .secrets import MASK, Secret, masked, quotable

# By path: the file's hash and its secrets.
_SECRETS = TypeAdapter(dict[str, tuple[str, tuple[Secret, ...]]])


class Loaded(NamedTuple):
    # With its secrets masked.
    text: str
    # The hash of the bytes that were read, which may differ from the snapshot's. Empty when the file has gone.
    hash: str
    secrets: tuple[Secret, ...]


def load(root: Path, path: str) -> Loaded:
    """All file text is read here, so that no other code sees an unmasked secret. A deleted file reads as empty."""
    try:
        data = (root / path).read_bytes()
    except OSError:
        return Loaded("", "", ())
    text, secrets = masked(decode(data) or "", path)
    return Loaded(text, content_hash(data), secrets)


class Contents:
    def __init__(self, snapshot: Snapshot, caches: Caches) -> None:
        self.snapshot = snapshot
        self.caches = caches
        # Files that no longer matched the snapshot when they were read. Results that saw them are not cached.
        self.changed: set[str] = set()
        # False once a run has prepared its files without the cache.
        self.uses_cache = True
        self._lines: dict[str, list[str]] = {}
        self._paths: dict[tuple[tuple[Role, ...], str | None], list[str]] = {}

    @property
    def root(self) -> Path:
        return self.snapshot.root

    @property
    def files(self) -> dict[str, str]:
        """Content hashes by path."""
        return self.snapshot.files

    @cached_property
    def withheld(self) -> frozenset[str]:
        """Files such as `.env`, which the snapshot leaves out. Only their secrets are looked for, and quoted."""
        return frozenset(entry.path for entry in self.snapshot.skipped if entry.reason == WITHHELD)

    @property
    def is_whole(self) -> bool:
        """Whether every file could be read, and was as the snapshot has it."""
        return not self.changed and all(entry.lasting for entry in self.snapshot.skipped)

    def paths(self, *roles: Role, family: str | None = None) -> list[str]:
        if (found := self._paths.get((roles, family))) is None:
            wanted = (path for path in self.files if role_of(path) in roles)
            found = self._paths[roles, family] = [path for path in wanted if family in (None, family_of(path))]
        return found.copy()

    def lines(self, path: str) -> list[str]:
        """Only files of the snapshot can be read, so no path or link leads out of the repository."""
        return self._read(path) if path in self.files else []

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def may_hold(self, path: str, quote: str) -> bool:
        """Whether a file has some text, even if it is skipped or excluded. One that is not on disk may have any."""
        if path in self.files:
            return quote in self.text(path)
        if self.snapshot.is_absent(path):
            return True
        # Unlike `Path.is_file`, this does not raise for a folder that cannot be entered.
        return os.path.isfile(self.root / path) and quote in load(self.root, path).text  # noqa: PTH113

    def has_any(self, path: str, spellings: Iterable[Sequence[str]]) -> bool:
        """Whether a file has all the pieces of one of some spellings. It takes far less time than reading its lines."""
        try:
            data = (self.root / path).read_bytes() if path in self.files else b""
        except OSError:
            return False
        return any(all(piece.encode(errors="replace") in data for piece in pieces) for pieces in spellings)

    def evidence(self, path: str, line: int) -> Evidence:
        """A quote ends before a secret. If the line holds only a secret, as in a private key, quote the line above."""
        lines = self._read(path)
        while 1 < line <= len(lines) and MASK in lines[line - 1] and not quotable(lines[line - 1]):
            line = next((above for above in range(line - 1, 0, -1) if lines[above - 1].strip()), 1)
        quote = quotable("".join(lines[line - 1 : line]))
        return Evidence(path=path, line=line, quote=quote[:MAX_QUOTE_CHARACTERS])

    def confirms(self, evidence: Evidence) -> bool:
        lines = self._read(evidence.path)
        return (
            bool(evidence.quote.strip())
            and MASK not in evidence.quote
            and 1 <= evidence.line <= len(lines)
            and evidence.quote in lines[evidence.line - 1]
        )

    def secrets(self, paths: Iterable[str]) -> dict[str, tuple[Secret, ...]]:
        """The secrets of those files that have any. One cache entry holds the results for the whole repository."""
        name = key("secrets", root=str(self.root), version=fingerprint("codebase", "config"))
        stored = (self.caches.facts.get(name, _SECRETS) if self.uses_cache else None) or {}
        known = {path: entry for path, entry in stored.items() if self.files.get(path) == entry[0]}
        found: dict[str, tuple[Secret, ...]] = {}
        for path in paths:
            if path in known:
                found[path] = known[path][1]
            elif path in self.files or path in self.withheld:
                _, digest, found[path] = load(self.root, path)
                if digest == self.files.get(path):
                    known[path] = (digest, found[path])
                elif path in self.files:
                    self.changed.add(path)
        if self.uses_cache and known != stored:
            self.caches.facts.put(name, known, _SECRETS)
        return {path: secrets for path, secrets in found.items() if secrets}

    def _read(self, path: str) -> list[str]:
        if path not in self._lines and (path in self.files or path in self.withheld):
            text, digest, _ = load(self.root, path)
            if digest != self.files.get(path, digest):
                self.changed.add(path)
            self._lines[path] = text.split("\n")
        return self._lines.get(path, [])

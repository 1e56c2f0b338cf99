"""A store of JSON text whose failure never fails a run: whatever goes wrong is a miss."""

import os
import shutil
import sqlite3
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast
from weakref import WeakSet

import diskcache
from diskcache.core import MODE_RAW
from pydantic import TypeAdapter

from ..config.home import private_folder

T = TypeVar("T")

_LOCK_WAIT_SECONDS = 20
_NEVER_IN_A_FILE = 2**30


class _NoPickles(diskcache.Disk):
    """diskcache unpickles any row that is marked as a pickle, even under its JSONDisk. This refuses them."""

    def get(self, key: Any, raw: bool) -> Any:  # noqa: ANN401
        return key if raw else ""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:  # noqa: ANN401
        return value if mode == MODE_RAW else None

    def remove(self, file_path: str) -> None:
        """Values live in the database, so a row that names a file to delete was not written by us."""


class _Cache(Protocol):
    """The part of diskcache.Cache that is used here, with types."""

    def get(self, key: str) -> object: ...
    def set(self, key: str, value: bytes, expire: float | None) -> bool: ...
    def transact(self) -> AbstractContextManager[None]: ...
    def iterkeys(self) -> Iterable[object]: ...
    def expire(self) -> int: ...
    def cull(self) -> int: ...
    def volume(self) -> int: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Codec(Generic[T]):
    """Takes the place of a `TypeAdapter` for a value that is not stored as it is."""

    # None, or a `ValueError`, is a miss.
    read: Callable[[bytes], T | None]
    # None when the value cannot be stored.
    write: Callable[[T], bytes | None]


class Store:
    def __init__(self, folder: Path, megabytes: float, lifetime_seconds: float | None = None) -> None:
        self.folder, self.megabytes = folder, megabytes
        self._limit = int(megabytes * 1_000_000)
        self._lifetime = lifetime_seconds
        self._cache: _Cache | None = None
        self._opening = threading.Lock()
        _STORES.add(self)

    def __reduce__(self) -> tuple[type["Store"], tuple[object, ...]]:
        """Another process makes a connection of its own."""
        return Store, (self.folder, self.megabytes, self._lifetime)

    def get_or_compute(
        self,
        key: str | None,
        shape: TypeAdapter[T] | Codec[T],
        compute: Callable[[], T],
        *,
        keep: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """The stored value, or else a new one, which is stored if `keep` accepts it. Without a key, only compute.

        `keep` runs after `compute`, because only reading a file shows that it has changed since the snapshot.
        """
        if key is None:
            return compute()
        if isinstance(shape, TypeAdapter):
            shape = Codec[T](shape.validate_json, partial(shape.dump_json, by_alias=True))
        stored = self.read(key, shape.read)
        if stored is not None:
            return stored
        value = compute()
        if keep(value) and (document := shape.write(value)) is not None:
            self.put_many({key: document})
        return value

    def get(self, key: str, shape: TypeAdapter[T]) -> T | None:
        return self.read(key, shape.validate_json)

    def read(self, key: str, reader: Callable[[bytes], T]) -> T | None:
        """`reader` raises `ValueError` for JSON that is damaged."""
        value = self._attempt(lambda cache: cache.get(key)) if self.folder.is_dir() else None
        try:
            return reader(zlib.decompress(value)) if isinstance(value, bytes) else None
        except (ValueError, zlib.error):
            return None

    def has(self, key: str) -> bool:
        return self.folder.is_dir() and self._attempt(lambda cache: cache.get(key)) is not None

    def put(self, key: str, value: T, shape: TypeAdapter[T], *, is_hot: bool = False) -> None:
        """A hot value is one that every command reads. It is not compressed."""
        self.put_many({key: shape.dump_json(value, by_alias=True)}, level=0 if is_hot else 1)

    def put_many(self, documents: Mapping[str, bytes], level: int = 1) -> None:
        """Store JSON documents in one transaction."""
        packed = {key: zlib.compress(document, level) for key, document in documents.items()}

        def write(cache: _Cache) -> None:
            with cache.transact():
                for key, value in packed.items():
                    cache.set(key, value, expire=self._lifetime)
            cache.cull()

        if packed:
            self._attempt(write)

    def counts(self) -> Counter[str]:
        """Live entries by level."""

        def count(cache: _Cache) -> Counter[str]:
            cache.expire()
            return Counter(str(key).partition(":")[0] for key in cache.iterkeys())

        return (self._attempt(count) if self.folder.is_dir() else None) or Counter()

    def size(self) -> int:
        return (self._attempt(lambda cache: cache.volume()) if self.folder.is_dir() else None) or 0

    def disconnect(self) -> None:
        """The next use connects again."""
        if self._cache is not None:
            with suppress(sqlite3.Error):
                self._cache.close()

    def clear(self) -> None:
        self.disconnect()
        self._cache = None
        shutil.rmtree(self.folder, ignore_errors=True)

    def _attempt(self, action: Callable[[_Cache], T]) -> T | None:
        try:
            return action(self._open())
        except (diskcache.Timeout, OSError):
            return None
        except sqlite3.DatabaseError as error:
            # A database that is busy, read-only or out of space is sound. After damage, the next write starts afresh.
            name: str = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY_DBMOVED")):
                # Another process may have cleared it.
                self.disconnect()
                self._cache = None
            elif not name.startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_IOERR")):
                self.clear()
            return None

    def _open(self) -> _Cache:
        with self._opening:
            if self._cache is None:
                opened = diskcache.Cache(
                    str(private_folder(self.folder)),
                    timeout=_LOCK_WAIT_SECONDS,
                    disk=_NoPickles,
                    size_limit=self._limit,
                    cull_limit=0,
                    # Opening writes, and would wait for the disk. What a power cut damages is a miss.
                    sqlite_synchronous=0,
                    disk_min_file_size=_NEVER_IN_A_FILE,
                )
                self._cache = cast(_Cache, opened)
            return self._cache


_STORES = WeakSet[Store]()
# SQLite loses track of its locks when a connection is carried into a copy of the process.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: [store.disconnect() for store in _STORES])

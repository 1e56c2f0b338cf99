"""Reading and parsing many files, on all cores when there are enough of them."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from ..cache.keys import content_hash
from ..config.text import decode
from .extract import extract
from .facts import FACTS, Facts
from .index import Entry, make_entry
from .languages import language_of
from .roles import role_of

# Starting the processes costs about as much as parsing this many files.
_WORTH_A_POOL = 250
_MAX_PROCESSES = 8
_BATCH = 24


class Job(NamedTuple):
    path: str
    hash: str
    known: Facts | None


class Parsed(NamedTuple):
    entry: Entry
    # JSON, when the file had to be parsed.
    facts: bytes | None


def is_parsed(path: str) -> bool:
    return language_of(path) is not None and role_of(path) not in ("generated", "translation")


def load(root: Path, path: str) -> tuple[str, str]:
    """Return a file's text and the hash of what was really read. A file that has gone is empty, with no hash."""
    try:
        data = (root / path).read_bytes()
    except OSError:
        return "", ""
    return decode(data) or "", content_hash(data)


def read_all(root: Path, jobs: list[Job], *, processes: bool) -> Iterator[Parsed]:
    read = partial(_read, root)
    cores = min(_MAX_PROCESSES, os.cpu_count() or 1)
    if not processes or cores == 1 or sum(job.known is None and is_parsed(job.path) for job in jobs) < _WORTH_A_POOL:
        yield from map(read, jobs)
        return
    pool = ProcessPoolExecutor(cores, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(read, jobs, chunksize=_BATCH)
    finally:
        pool.shutdown(cancel_futures=True)


def _read(root: Path, job: Job) -> Parsed:
    text, digest = load(root, job.path)
    facts = job.known if digest == job.hash else None
    if facts is not None or not is_parsed(job.path):
        return Parsed(make_entry(job.path, digest, text, facts or Facts()), None)
    facts = extract(job.path, text)
    return Parsed(make_entry(job.path, digest, text, facts), FACTS.dump_json(facts))

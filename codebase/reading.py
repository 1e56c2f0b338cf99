"""Reading and parsing many files, on all cores when there are enough of them."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..cache.keys import content_hash
from ..config.errors import HybridflowError
from ..config.limits import OBJECTS_PER_COLLECTION
from ..config.text import decode
from .analysis import Analysis, parse
from .entries import Entry, make_entry
from .extract import OUTLINE
from .facts import Outline
from .languages import language_of
from .languages.plain import plain_symbols
from .roles import is_foreign, role_of
from .secrets import Secret, masked

Given = TypeVar("Given")
Result = TypeVar("Result")

# Starting the processes costs about as much as parsing this many files.
WORTH_A_POOL = 250
_MAX_PROCESSES = 8
_BATCH = 24


class Job(NamedTuple):
    path: str
    hash: str
    known: Outline | None


class Loaded(NamedTuple):
    # With its secrets masked.
    text: str
    # Of what was really read. Empty when the file has gone.
    hash: str
    secrets: tuple[Secret, ...]


def is_parsed(path: str) -> bool:
    return language_of(path) is not None and role_of(path) not in ("generated", "translation")


def load(root: Path, path: str) -> Loaded:
    """The only way to a file's text, so that nothing else ever holds a secret. A file that has gone is empty."""
    try:
        data = (root / path).read_bytes()
    except OSError:
        return Loaded("", "", ())
    text, secrets = masked(decode(data) or "", path)
    return Loaded(text, content_hash(data), secrets)


def read_entry(root: Path, job: Job) -> tuple[Entry, bytes | None]:
    """Return a file's entry for the index and, when it had to be parsed, its outline as JSON."""
    if role_of(job.path) == "generated" or is_foreign(job.path):
        return make_entry(job.path, job.hash, "", Outline()), None
    text, digest, _ = load(root, job.path)
    if not is_parsed(job.path):
        return make_entry(job.path, digest, text, Outline(plain_symbols(job.path, text))), None
    if job.known is not None and digest == job.hash:
        return make_entry(job.path, digest, text, job.known), None
    outline = OUTLINE.run(parse(job.path, text, skim=True))
    return make_entry(job.path, digest, text, outline), OUTLINE.shape.dump_json(outline)


def analyse(root: Path, analyses: Sequence[Analysis[Any]], path: str) -> tuple[str, list[bytes]]:
    """Parse a file once for all analyses. Return its hash, and each result as JSON."""
    text, digest, _ = load(root, path)
    tree = parse(path, text)
    return digest, [analysis.shape.dump_json(analysis.run(tree)) for analysis in analyses]


def each(work: Callable[[Given], Result], jobs: Sequence[Given], *, processes: bool) -> Iterator[Result]:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not processes or usable == 1:
        yield from map(work, jobs)
        return
    from multiprocessing import get_context  # A warm run needs no processes, and need not wait for their modules.

    pool = futures.ProcessPoolExecutor(min(_MAX_PROCESSES, usable), get_context("spawn"), _serve_parent)
    try:
        yield from pool.map(work, jobs, chunksize=_BATCH)
    except futures.BrokenExecutor as error:
        raise HybridflowError("A process that was parsing files died. Check the free memory and try again.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it. A pool's processes would outlive one that is killed."""
    from multiprocessing import parent_process

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(OBJECTS_PER_COLLECTION)

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()

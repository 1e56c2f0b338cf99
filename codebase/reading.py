"""Reading and parsing many files, each by itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..cache.keys import content_hash
from ..config.text import decode
from .analysis import Analysis, parse
from .entries import Entry, make_entry
from .extract import OUTLINE
from .facts import Outline
from .languages import language_of
from .languages.plain import plain_symbols
from .packing import pack
from .roles import is_foreign, role_of
from .secrets import Secret, masked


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


class Analysed(NamedTuple):
    hash: str
    # All as JSON.
    results: list[bytes]
    tree: bytes | None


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
    return make_entry(job.path, digest, text, outline), OUTLINE.write(outline)


def analyse(root: Path, analyses: Sequence[Analysis[Any]], keeps_tree: bool, path: str) -> Analysed:
    """Parse a file once for all analyses."""
    text, digest, _ = load(root, path)
    tree = parse(path, text)
    results = [analysis.write(analysis.run(tree)) for analysis in analyses]
    return Analysed(digest, results, pack(tree) if keeps_tree else None)

"""Reading one file for the index. This runs in other processes too."""

from pathlib import Path
from typing import NamedTuple

from ..files.contents import load
from ..files.own_reports import is_own_report
from ..files.roles import is_foreign, role_of
from ..syntax.analysis import parse
from ..syntax.extract import OUTLINE
from ..syntax.facts import Outline
from ..syntax.languages.plain import plain_symbols
from ..syntax.reading import is_parsed
from .entries import Entry, make_entry, report_entry


class Job(NamedTuple):
    path: str
    hash: str
    known: Outline | None


def read_entry(root: Path, job: Job) -> tuple[Entry, bytes | None]:
    """Return a file's entry for the index and, when it had to be parsed, its outline as JSON."""
    if role_of(job.path) == "generated" or is_foreign(job.path):
        return make_entry(job.path, job.hash, "", Outline()), None
    text, digest, _ = load(root, job.path)
    if is_own_report(text):
        return report_entry(job.path, digest), None
    if not is_parsed(job.path):
        return make_entry(job.path, digest, text, Outline(plain_symbols(job.path, text))), None
    if job.known is not None and digest == job.hash:
        return make_entry(job.path, digest, text, job.known), None
    outline = OUTLINE.run(parse(job.path, text, skim=True))
    return make_entry(job.path, digest, text, outline), OUTLINE.write(outline)

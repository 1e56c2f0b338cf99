"""What the repository, and the shape of a prompt, say about a task's size. Without evidence, nothing."""

import posixpath
import re
from collections.abc import Iterator

from pydantic import BaseModel, TypeAdapter

from ..cache.keys import key
from ..codebase.codebase import Codebase
from ..codebase.files.roles import role_of
from ..codebase.search.lookup import definitions
from ..codebase.search.query import parse_query
from ..codebase.search.ranking import rank_text
from ..config.version import fingerprint
from .speech import Speech

# Points, from this many: source files that mention a named symbol, folders that hold a likely file, and lines in
# the likeliest.
WIDE_USE = ((50, 7.0), (25, 5.0), (10, 2.0))
SPREAD = ((5, 2.0), (3, 1.0))
LARGE_FILE = ((1000, 1.0),)
# A file is likely while it has this share of the best one's chance.
LIKELY_SHARE = 0.2
PINPOINTED, SMALL_EDIT = -2.0, -3.0
FROM_SEARCH = ("spread", "large_file")
_SMALL_EDITS = ("typo", "misspelling", "spelling mistake", "label should", "this variable", "bump the version")
_FILES_WEIGHED = 20
_NAMES_LOOKED_UP = 10
_MAX_DEFINITIONS = 2
# Names that are spelled as ordinary words: a capital in mid-sentence, or what a verb such as "rename" is done to.
_PLAIN_NAME = re.compile(r"(?<=[a-z] )([A-Z][a-z]+)\b|\b(?i:rename|deprecate|signature of) (?:the )?(\w+)")
_A_LINE = re.compile(r"\w\.[a-z]{1,4}(?::|#L)\d+|\bline \d+")


class Signal(BaseModel):
    name: str
    value: float
    reason: str


_SIGNALS = TypeAdapter(list[Signal])


def repository_signals(task: str, codebase: Codebase) -> list[Signal]:
    """They are cached, so that a repeated prompt does not open the index."""
    version = fingerprint("routing", "codebase", "config")
    snapshot = codebase.snapshot
    signals_key = key("signals", task=task, files=snapshot.digest, commit=snapshot.commit, version=version)

    def compute() -> list[Signal]:
        return [*filter(None, [_wide_use(task, codebase)]), *_from_search(task, codebase)]

    return codebase.caches.results.get_or_compute(signals_key, _SIGNALS, compute, keep=lambda _: codebase.is_whole)


def small_edit(asked: Speech) -> Signal | None:
    said = asked.find(_SMALL_EDITS)
    return Signal(name="small_edit", value=SMALL_EDIT, reason=f'"{said}" is a small edit') if said else None


def pinpointed(prose: str) -> Signal | None:
    """Someone who can name the line has done most of the research. A pasted traceback does not count."""
    found = _A_LINE.search(prose)
    return Signal(name="pinpointed", value=PINPOINTED, reason="the task names a line") if found else None


def _wide_use(task: str, codebase: Codebase) -> Signal | None:
    headline = task.strip().partition("\n")[0][:1000]
    names = [*parse_query(headline).names, *("".join(found) for found in _PLAIN_NAME.findall(headline))]
    counts = {
        name: sum(role_of(path) == "source" for path in codebase.index.holding("identifiers", (name,)))
        for name in names[:_NAMES_LOOKED_UP]
    }
    for name, count in sorted(counts.items(), key=lambda item: -item[1]):
        if points := _points(count, WIDE_USE):
            defined = sum(role_of(path) == "source" for path, _ in definitions(codebase, name))
            if 0 < defined <= _MAX_DEFINITIONS:
                return Signal(
                    name="widely_used_symbol", value=points, reason=f"`{name}` appears in {count} source files"
                )
    return None


def _from_search(task: str, codebase: Codebase) -> Iterator[Signal]:
    scores = list(rank_text(codebase, task).scores.items())[:_FILES_WEIGHED]
    likely = [path for path, score in scores if score >= LIKELY_SHARE * scores[0][1] and role_of(path) == "source"]
    folders = len(set(map(posixpath.dirname, likely)))
    if points := _points(folders, SPREAD):
        yield Signal(name="spread", value=points, reason=f"the likely files lie in {folders} folders")
    lines = len(codebase.lines(likely[0])) if likely else 0
    if points := _points(lines, LARGE_FILE):
        yield Signal(name="large_file", value=points, reason=f"`{likely[0]}` has over 1,000 lines")


def _points(count: int, steps: tuple[tuple[int, float], ...]) -> float:
    return next((points for least, points in steps if count >= least), 0.0)

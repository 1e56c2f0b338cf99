"""What the index is told about a file."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..files import words
from ..files.roles import role_of, stem_of
from ..syntax.analysis import is_minified
from ..syntax.facts import Outline

WORD = re.compile(r"[^\W\d]\w*")
# Stands in the index in place of a role.
OWN_REPORT = "report"
_PIECE_LINES = 60
# Every file has these keywords, and they would drown tasks about importing data or about packages.
_DECLARING_WORD = re.compile(r"\n(?:import|export|package)(?= )| import(?<=\w import)(?= [\w(*])")


class Piece(NamedTuple):
    line: int
    end: int
    # The words of the name of the function or class that begins it, and those of its text.
    title: str
    text: str


class Entry(NamedTuple):
    path: str
    hash: str
    lines: int
    fields: dict[str, str]
    pieces: list[Piece]


def make_entry(path: str, digest: str, text: str, outline: Outline) -> Entry:
    role = role_of(path)
    if is_minified(text):
        text, outline = "", Outline()
    body = words.searchable(_DECLARING_WORD.sub(_line_break, f"\n{text}")[1:])
    identifiers = set(WORD.findall(words.unglued(" ".join(set(text.split())))))
    # With `pagerduty` beside `Pager Duty`, either spelling of a name finds the other.
    humped = (name for name in identifiers if not name.islower() and not name[1:].islower() and "_" not in name)
    joined = {name.lower() for name in humped if len(name) > 2}
    modules = {stem_of(entry.module.rstrip("/")) for entry in outline.imports}
    fields = {
        "role": role,
        "location": words.searchable(path.rpartition(".")[0] or path),
        "names": words.searchable(" ".join(symbol.name for symbol in outline.symbols)),
        "body": body + "\n" + " ".join(sorted(name for name in joined if name.upper() not in identifiers)),
        "identifiers": " ".join(sorted(identifiers)),
        "defined": " ".join(sorted({name for symbol in outline.symbols for name in (symbol.name, symbol.qualified)})),
        "imported": " ".join(sorted(modules.union(name for entry in outline.imports for name in entry.names))),
    }
    lines = body.split("\n")
    pieces = list(_pieces(outline, lines)) if text and role != "translation" else []
    return Entry(path, digest, len(lines), fields, pieces)


def report_entry(path: str, digest: str) -> Entry:
    """For a file that hybridflow wrote. It quotes the code and the requests, so it would match them all."""
    return Entry(path, digest, 1, {"role": OWN_REPORT}, [])


def _line_break(match: re.Match[str]) -> str:
    return "\n" if match[0][0] == "\n" else ""


def _pieces(outline: Outline, lines: list[str]) -> Iterator[Piece]:
    """Cut a file where functions, classes and routes begin, and cut long stretches again."""
    titles = {symbol.line: symbol.qualified for symbol in outline.symbols if symbol.kind not in ("field", "constant")}
    for start, stop in pairwise(sorted({1, *titles, *outline.handlers, len(lines) + 1})):
        title = words.searchable(titles.get(start, ""))
        for first in range(start, stop, _PIECE_LINES):
            last = min(first + _PIECE_LINES, stop) - 1
            yield Piece(first, last, title if first == start else "", "\n".join(lines[first - 1 : last]))

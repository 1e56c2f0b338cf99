"""The lines that have some text as it stands: an event's name, a flag or a URL."""

import re
from collections.abc import Iterable, Iterator

from ...files import words
from ...files.lines import LONGEST_LINE, is_comment
from ...files.roles import is_foreign, role_of
from ..corpus import Corpus
from .finder import Usage

_FILES_READ = 400
_PARAMETER = re.compile(r"[{<:(\[*$]|^\d+$")
# A parameter's value: a word, an interpolation, or a string that ends and begins again.
_VALUE = r"""(?:[^/\s"'`]+|\$?\{[^}]*\}+|["'`] *[+.][^/]*?)"""
_END = r"""/?(?=["'`?#)\s]|\$\{|$)"""


def lines_with(codebase: Corpus, pattern: re.Pattern[str], phrases: Iterable[str]) -> Iterator[tuple[str, int]]:
    """The lines that match, apart from comments. Only files that have the words of one of the phrases are read."""
    stems = [stem for stem in map(words.stems, phrases) if stem]
    paths = sorted({path for phrase in stems for path in codebase.index.holding("body", phrase)})
    worth_reading = (path for path in paths if role_of(path) != "generated" and not is_foreign(path))
    for path in sorted(worth_reading, key=lambda path: role_of(path) in ("test", "docs"))[:_FILES_READ]:
        for number, text in enumerate(codebase.lines(path), start=1):
            if pattern.search(text, 0, LONGEST_LINE) and not is_comment(text, path):
                yield path, number


def url_usages(codebase: Corpus, url: str) -> list[Usage]:
    """Clients keep a prefix such as `/api/v1` in one place, so a line that has only the URL's end is a possible use."""
    segments = [segment for segment in url.strip("^$").split("/") if segment]
    fixed = [at for at, segment in enumerate(segments) if not _PARAMETER.search(segment)]
    if not fixed:
        return []
    pieces = [re.escape(segment) if at in fixed else _VALUE for at, segment in enumerate(segments)]
    first = next((at for at in fixed if not re.fullmatch(r"api|v\d+|rest", segments[at])), fixed[-1])
    whole = re.compile(r"(?<![\w-])" + "/".join(pieces) + _END)
    # One word between quotes is no URL.
    slash = "/" if first == len(segments) - 1 else "/?"
    prefix, rest = "/".join(pieces[:first]), "/".join(pieces[first:])
    tail = re.compile(rf"""(?:["'`}}]{slash}|(?<![.-])/{prefix}/?){rest}{_END}""")
    found: list[Usage] = []
    for path, line in lines_with(codebase, tail, [segments[fixed[-1]]]):
        is_whole = whole.search(codebase.lines(path)[line - 1], 0, LONGEST_LINE) or len(fixed) - fixed.index(first) > 1
        found.append(Usage(path, line, "named" if is_whole else "possible", url))
    return found

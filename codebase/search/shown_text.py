"""Where a text that users see comes from: the line that holds it and, for a translation, the code that shows it."""

import re
from typing import NamedTuple

from ..files import words
from ..files.evidence import Evidence
from ..files.roles import role_of
from .corpus import Corpus

_KEY = re.compile(r"""^\s*["']?(?P<key>[\w.-]+)["']?\s*(?::|=>?)""")
_SHOWING_ROLES = ("source", "template")
_FILES_READ = 40


class ShownText(NamedTuple):
    text: str
    written: Evidence
    # For a text in a translation file: its key, and the lines that ask for it.
    key: str = ""
    used: tuple[Evidence, ...] = ()


def places_of_text(text: str, corpus: Corpus) -> list[ShownText]:
    found: list[ShownText] = []
    stems = words.stems(text)
    for path in corpus.index.holding("body", stems)[:_FILES_READ] if stems else []:
        if role_of(path) not in (*_SHOWING_ROLES, "translation"):
            continue
        for number, line in enumerate(corpus.lines(path), start=1):
            if text.casefold() in line.casefold():
                entry = _KEY.match(line) if role_of(path) == "translation" else None
                key = entry["key"] if entry else ""
                found.append(ShownText(text, corpus.evidence(path, number), key, _uses_of(key, corpus)))
    return found


def _uses_of(key: str, corpus: Corpus) -> tuple[Evidence, ...]:
    if not (stems := words.stems(key)):
        return ()
    asking = re.compile(rf"""["'`.:]{re.escape(key)}(?![\w.-])""")
    paths = [path for path in corpus.index.holding("body", stems) if role_of(path) in _SHOWING_ROLES]
    return tuple(
        corpus.evidence(path, number)
        for path in paths[:_FILES_READ]
        for number, line in enumerate(corpus.lines(path), start=1)
        if asking.search(line)
    )

"""Where a text that users see comes from: the line that holds it and, for a translation, the code that shows it.

A place *fits* a text in one of three ways, and only the places of the best fit are given:

- `whole`: a string or an element is the text, and no more.
- `part`: it has the text among other words.
- `filled`: it becomes the text when values are put in, as `No user {name} in this team` does.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from ..files import words
from ..files.evidence import Evidence
from ..files.roles import is_foreign, role_of
from .corpus import Corpus
from .translations import SHOWING_ROLES, files_with, has_originals_as_keys, is_catalogue, key_at, uses_of

Fit = Literal["whole", "part", "filled"]

_ROLES = (*SHOWING_ROLES, "translation", "config")
_LONGEST_TEXT, _LONGEST_LINE = 400, 1000
_MOST_PLACES, _MOST_MATCHES, _NEAR_FILES, _FOREIGN_FILES = 20, 200, 12, 4
_ENDINGS = " .!?:\u2026\u3002"
# Between two words a line may break, and a string may end and begin again.
_GAP = r"""(?:\s|&nbsp;|["'][ +.\\]*\n[\s+.]*f?["'])"""
_QUOTE = r"""(?:\\?["'\u2018\u2019\u201c\u201d]|&\#?\w+;)"""
_OPENS = re.compile(r"""(?:["'`>}]|^\s*[\w.-]+\s*[:=]|^)\s*$""")
_CLOSES = re.compile(rf"""[{_ENDINGS}]*(?:["'`<{{]|\s*$)""")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|<!--|\{#)")
_STRING = re.compile(r""""((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|`([^`]+)`|(?:>|^\s*[\w.-]+:|^)([^<>"]+)""")
_PLACEHOLDER = re.compile(r"[$#]?\{+[^{}]*\}+|%(?:\(\w+\)|\d\$)?[a-z]|(?<!\w)[:$]\w+|<[^<>]*>|\\[nt]")
_LEAST_FIXED_WORDS = 3


class ShownText(NamedTuple):
    text: str
    written: Evidence
    # For a text in a translation file: its key, and the lines that ask for it.
    key: str = ""
    used: tuple[Evidence, ...] = ()
    fit: Fit = "whole"


class _Place(NamedTuple):
    path: str
    line: int
    fit: Fit
    is_same_case: bool = True


def places_of_text(text: str, corpus: Corpus) -> list[ShownText]:
    """Those that some code shows come first."""
    found: dict[tuple[str, str | int], ShownText] = {}
    for path, line, fit, _ in _best_places(text[:_LONGEST_TEXT].strip(_ENDINGS), corpus)[:_MOST_PLACES]:
        key = key_at(path, line, corpus) if is_catalogue(path) else ""
        # One key stands in the catalogue of each language.
        if (identity := ("", key) if key else (path, line)) not in found:
            used = _shown_by(key, corpus) if has_originals_as_keys(path) else uses_of(key, corpus)
            found[identity] = ShownText(text, corpus.evidence(path, line), key, used, fit)
    asking = {place.place for shown in found.values() for place in shown.used}
    kept = [shown for shown in found.values() if shown.written.place not in asking and shown.written.quote]
    return sorted(kept, key=lambda shown: bool(shown.key) and not shown.used)


def _best_places(text: str, corpus: Corpus) -> list[_Place]:
    stems = words.stems(text)
    if not stems:
        return []
    places = _spelling(text, _showing(files_with(stems, _ROLES, corpus)), corpus)
    if not places:
        hits = corpus.index.find("body", [{pair: 1.0} for pair in pairwise(stems)], _NEAR_FILES, _ROLES)
        near = _showing([hit.path for hit in hits])
        places = _spelling(text, near, corpus) or _spelling(text, _foreign_files(text, corpus), corpus)
        places = places or _filled(stems, near, corpus)
    # The code itself holds the original of a gettext entry.
    return [place for place in places if not has_originals_as_keys(place.path)] or places


def _showing(paths: list[str]) -> list[str]:
    """English comes first among the catalogues."""
    kept = [path for path in paths if is_catalogue(path) or role_of(path) in SHOWING_ROLES]
    return sorted(kept, key=lambda path: (is_catalogue(path) and "en" not in words.parts(path), len(path), path))


def _foreign_files(text: str, corpus: Corpus) -> list[str]:
    """The index leaves them out. JSON may spell their letters as escapes."""
    pieces = re.findall(r"\w+", text)
    spellings = [pieces, [json.dumps(piece)[1:-1] for piece in pieces]]
    holding = (path for path in corpus.files if is_foreign(path) and corpus.has_any(path, spellings))
    return list(islice(holding, _FOREIGN_FILES))


def _spelling(text: str, paths: list[str], corpus: Corpus) -> list[_Place]:
    pattern = _pattern(text)
    places = [place for path in paths for place in _matches(pattern, text, path, corpus)]
    whole = [place for place in places if place.fit == "whole"]
    return list(dict.fromkeys([place for place in whole if place.is_same_case] or whole or places))


def _pattern(text: str) -> re.Pattern[str]:
    is_cjk = words.has_cjk(text)
    body = (_GAP + ("*" if is_cjk else "+")).join("".join(map(_character, word)) for word in text.split())
    return re.compile(body if is_cjk else rf"(?<!\w){body}(?!\w)", re.IGNORECASE)


def _character(character: str) -> str:
    if character in "\"'\u2018\u2019\u201c\u201d":
        return _QUOTE
    if character == "&":
        return "&(?:amp;)?"
    return re.escape(character) if character.isascii() else rf"(?:{character}|\\u{ord(character):04x})"


def _matches(pattern: re.Pattern[str], text: str, path: str, corpus: Corpus) -> Iterator[_Place]:
    content, lines = corpus.text(path), corpus.lines(path)
    line, counted = 1, 0
    for match in islice(pattern.finditer(content), _MOST_MATCHES):
        line, counted = line + content.count("\n", counted, match.start()), match.start()
        if len(lines[line - 1]) > _LONGEST_LINE or _COMMENT.match(lines[line - 1]):
            continue
        before = content[content.rfind("\n", 0, match.start()) + 1 : match.start()]
        after = content[match.end() : match.end() + _LONGEST_LINE].partition("\n")[0]
        is_whole = _OPENS.search(before) is not None and _CLOSES.match(after) is not None
        yield _Place(path, line, "whole" if is_whole else "part", match[0].split() == text.split())


def _filled(stems: tuple[str, ...], paths: list[str], corpus: Corpus) -> list[_Place]:
    """The strings whose fixed words make up most of a text."""
    sizes: dict[_Place, int] = {}
    least, said = max(_LEAST_FIXED_WORDS, len(stems) // 2), set(stems)
    for path in paths:
        for number, line in enumerate(corpus.lines(path), start=1):
            lowered = line.lower()
            # A stem is nearly always the start of its word, so most lines are spared the stemmer.
            if len(line) > _LONGEST_LINE or sum(stem[:-1] in lowered for stem in said) < least or _COMMENT.match(line):
                continue
            fixed = (words.stems(_PLACEHOLDER.sub(" ", "".join(groups))) for groups in _STRING.findall(line))
            if (size := max((len(own) for own in fixed if _is_within(own, stems)), default=0)) >= least:
                sizes[_Place(path, number, "filled")] = size
    most = max(sizes.values(), default=0)
    return [place for place, size in sizes.items() if size == most]


def _is_within(fixed: tuple[str, ...], stems: tuple[str, ...]) -> bool:
    remaining = iter(stems)
    return all(stem in remaining for stem in fixed)


def _shown_by(original: str, corpus: Corpus) -> tuple[Evidence, ...]:
    text = original[:_LONGEST_TEXT].strip(_ENDINGS)
    places = _spelling(text, files_with(words.stems(text), SHOWING_ROLES, corpus), corpus)
    return tuple(corpus.evidence(place.path, place.line) for place in places)

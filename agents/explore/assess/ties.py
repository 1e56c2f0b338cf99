"""The code that is written for today's database, store, queue or other choice."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import is_migration, layer_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.backends import BACKENDS, DATABASE, Backend
from ....codebase.libraries.pins import pins_in
from ....codebase.search.usages import lines_with
from ....codebase.search.vocabulary import STOP_WORDS
from ....config.wording import code, counted, listed
from ...core.focus import Focus
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import Lines, by_file, evidence_of, size_of

_TIED = r"(?:tied to|coupled to|assumes?|assuming|hard-?(?:coded|wired)(?: to| for)?|specific to|locked into|baked in)"
_TIED_TO = re.compile(rf"(?i)\b{_TIED} (?:the |an? )?[`'\"]?([A-Za-z][\w-]+)")
_IS_LEFT = re.compile(rf"(?i)\b(?:{_TIED}|from|off|instead of|rather than|replac\w+|drop\w*|without|rid of|swap\w*)$")
_ANYTHING = re.compile("")
_FILES_SHOWN, _BESIDE_SHOWN, _PINS_SHOWN, _WORDS_BEFORE = 12, 4, 4, 3
# A word that more source files have is no choice, but the application's own subject.
_COMMON = 60


class Ties(NamedTuple):
    backend: Backend
    lines: Lines
    # How often each piece of its dialect is written.
    dialect: Counter[str]


def word_ties(focus: Focus, codebase: Codebase) -> Answer | None:
    """The request itself says what today's choice is: "How much of it is tied to English?"."""
    for word in _TIED_TO.findall(focus.subject.prose)[:2]:
        if word.lower() in STOP_WORDS or any(backend.is_named_in(word) for backend in BACKENDS):
            continue
        pattern = re.compile(rf"(?<![A-Za-z])(?i:{re.escape(word)})(?![a-z])")
        used, asides = listing.split(by_file(lines_with(codebase, pattern, [word])), codebase)
        if 0 < len(used) <= _COMMON:
            used = _ranked(used, word, focus)
            return Answer(
                summary=f"{code(word)} is written on {size_of(used)}, starting with {code(next(iter(used)))}"
                f"{_besides(asides)}.",
                certainty="likely",
                claims=[*_file_claims(f"Names {word}", used, codebase), *_aside_claims(asides, codebase)],
                unfollowed=[Observation(text="Code that assumes it without naming it.", evidence=[])],
                is_exhaustive=True,
            )
    return None


def backend_ties(focus: Focus, codebase: Codebase) -> Answer | None:
    text = focus.subject.prose
    named = [backend for backend in BACKENDS if backend.is_named_in(text)]
    purposes = [backend.purpose for backend in named] or [one.purpose for one in BACKENDS if f"{one.purpose}s" in text]
    if not purposes:
        return None
    left = [backend for backend in named if _is_left(backend, text)]
    purpose = (left or named)[0].purpose if named else purposes[0]
    every = [_ties(backend, codebase) for backend in BACKENDS if backend.purpose == purpose]
    present = [ties for ties in every if listing.split(ties.lines, codebase)[0]]
    if not present:
        return None
    # What the request leaves, or else the commonest of those that it does not ask for.
    present.sort(
        key=lambda ties: (
            ties.backend not in left,
            not _pins(ties.backend, codebase),
            ties.backend in named,
            -len(ties.lines),
        )
    )
    return _answer(present[0], present[1:], named, focus, codebase)


def _is_left(backend: Backend, text: str) -> bool:
    said = text.split()
    before = (
        " ".join(said[max(0, at - _WORDS_BEFORE) : at]) for at, word in enumerate(said) if backend.is_named_in(word)
    )
    return any(map(_IS_LEFT.search, before))


def _ties(backend: Backend, codebase: Codebase) -> Ties:
    found, dialect = list[tuple[str, int]](), Counter[str]()
    spellings = [*backend.names, *(f"{name}{digit}" for name in backend.names for digit in "23")]
    for path, line in lines_with(codebase, _ANYTHING, spellings):
        text = codebase.lines(path)[line - 1]
        if role_of(path) != "other" and backend.is_named_in(text[:200]):
            found.append((path, line))
    if backend.dialect and _pins(backend, codebase) + found:
        pattern = re.compile("|".join(map(re.escape, backend.dialect)))
        for path, line in lines_with(codebase, pattern, [marker for marker in backend.dialect if marker[0] != ":"]):
            if role_of(path) in ("source", "migration"):
                found.append((path, line))
                dialect.update(backend.dialect_in(codebase.lines(path)[line - 1]))
    return Ties(backend, by_file(sorted(found)), dialect)


def _pins(backend: Backend, codebase: Codebase) -> list[tuple[str, int]]:
    pins = pins_in(codebase)
    own = (package for package in pins.packages if backend.is_named_in(package.name))
    return [(pin.evidence.path, pin.evidence.line) for package in own for pin in pins.of(package)]


def _answer(today: Ties, others: list[Ties], named: list[Backend], focus: Focus, codebase: Codebase) -> Answer:
    backend, pinned = today.backend, by_file(_pins(today.backend, codebase))
    used, asides = listing.split({path: own for path, own in today.lines.items() if path not in pinned}, codebase)
    used = _ranked(used, backend.title, focus)
    claims = _file_claims(f"Tied to {backend.title}", used, codebase)
    if today.dialect:
        counts = listed((f"{code(marker.strip('( '))} ({count})" for marker, count in today.dialect.most_common()), 8)
        claims.append(Claim(heading=f"Tied to {backend.title}", text=f"Its own SQL: {counts}.", evidence=[]))
    if backend.purpose == DATABASE and (migrations := list(filter(is_migration, codebase.files))):
        asides.pop("migration", None)
        claims.append(_migrations(migrations, today, codebase))
    claims += listing.file_claims("Packages", pinned, codebase, _PINS_SHOWN, quotes=True)
    rivals = {other.backend: listing.split(other.lines, codebase)[0] for other in others}
    rivals = {other: lines for other, lines in rivals.items() if other in named or _pins(other, codebase)}
    for other, lines in rivals.items():
        shown = dict(list(_ranked(lines, other.title, focus).items())[:_BESIDE_SHOWN])
        text = f"{other.title}, on {size_of(lines)}:"
        claims.append(Claim(heading="Already here", text=text, evidence=evidence_of(shown, codebase)))
    start = f", starting with {code(next(iter(used)))}" if used else ""
    already = f"; {listed(other.title for other in rivals)} can be found here already" if rivals else ""
    return Answer(
        summary=f"{backend.title} is named or assumed on {size_of(used)}{start}{already}.",
        certainty="likely",
        claims=[*claims, *listing.aside_claims(asides, codebase)],
        unfollowed=[
            Observation(text=f"Code that relies on how {backend.title} behaves without naming it.", evidence=[])
        ],
        is_exhaustive=len(used) > _BESIDE_SHOWN,
    )


def _migrations(paths: list[str], today: Ties, codebase: Codebase) -> Claim:
    tied = {path: today.lines[path][:1] for path in reversed(paths) if path in today.lines}
    text = f"{counted(len(paths), 'file')} in {listing.folders_of(paths)}."
    text += f" {len(tied)} of them name it or use its own SQL, such as" if tied else ""
    return Claim(heading="Migrations", text=text, evidence=evidence_of(dict(list(tied.items())[:1]), codebase))


def _ranked(lines: Lines, name: str, focus: Focus) -> Lines:
    """By how many lines are tied, and by how well the file fits the rest of the request."""
    scores = focus.ranking.scores if focus.ranking else {}
    ranks = {path: at for at, path in enumerate(scores)}

    def weight(path: str) -> float:
        is_named_for_it = words.contains(words.stems(path), words.stems(name) or ("",))
        is_code = role_of(path) == "source" and layer_of(path) != "clients"
        fit = 2 / math.sqrt(1 + ranks[path]) if path in ranks else 0
        return math.log(1 + len(lines[path])) + fit + is_named_for_it + is_code

    return {path: lines[path] for path in sorted(lines, key=lambda path: (-round(weight(path), 3), path))}


def _file_claims(heading: str, lines: Lines, codebase: Codebase) -> list[Claim]:
    return list(listing.file_claims(heading, lines, codebase, _FILES_SHOWN, quotes=True))


def _aside_claims(asides: dict[str, Lines], codebase: Codebase) -> list[Claim]:
    """What a migration made is still in the database."""
    migrations = asides.get("migration", {})
    others = {kind: lines for kind, lines in asides.items() if kind != "migration"}
    return [*_file_claims("Migrations", migrations, codebase), *listing.aside_claims(others, codebase)]


def _besides(asides: dict[str, Lines]) -> str:
    return f", and in {listing.asides_counted(asides)}" if asides else ""
